// The text beside the stage: progress, the verdict, the findings and what can be done about them.

import { COMPANIONS } from "./companions.js";
import { inWords } from "./roles.js";

const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

function make(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

/** A message as text, in which `this` is set as code. */
const prose = (text) => text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? make("code", part) : part));

/** Whether a fix tells the user to press this button. */
const names = (cure, button) => cure.includes(`ress “${button.textContent}”`);

function frameButton(frame) {
  const button = Object.assign(make("button", `Frame ${frame}`), { type: "button" });
  button.dataset.seek = frame;
  return button;
}

/** Worst first, as on a character's page. One that has the name of a mode leads to it. */
function listFindings(list, findings, modes = []) {
  const pattern = list.closest("[data-scene]").querySelector("template").content.firstElementChild;
  const item = ({ id, status, word, message, cure, measured, limit, frame }) => {
    const row = pattern.cloneNode(true);
    const part = (selector) => row.querySelector(selector);
    row.dataset.finding = id;
    part("h3").textContent = capitalised(inWords(id));
    Object.assign(part(".status"), { textContent: word ?? status }).dataset.status = status;
    part(".cure").before(...prose(message));
    if (frame !== null && status !== "pass" && list.matches("[data-seeks]"))
      part(".cure").before(" ", frameButton(frame));
    part(".cure").append(...prose(cure));
    for (const offer of row.querySelectorAll("[data-repair]")) if (!names(cure, offer)) offer.remove();
    if (modes.includes(id)) Object.assign(part("[data-show]"), { ariaLabel: `Show ${id}` }).dataset.show = id;
    else part("[data-show]").remove();
    if (!part(".offers button")) part(".offers").remove();
    part(".measure").hidden = !measured;
    part(".measure b").textContent = measured;
    part(".measure span").textContent = limit;
    return row;
  };
  list.replaceChildren(...[...findings].sort((a, b) => a.rank - b.rank).map(item));
}

function listFacts(list, facts) {
  const fact = ([term, value]) => make("div", make("dt", term), make("dd", value || "unknown"));
  list.replaceChildren(...Object.entries(facts).map(fact));
}

export class Report {
  constructor(scene) {
    this.scene = scene;
    this.part = (selector) => scene.querySelector(selector);
  }

  /** `state` is "working", "deepening", "done" or "failed". */
  say(state, sentence = "") {
    this.scene.dataset.check = state;
    this.part(".progress").textContent = sentence;
    const stop = this.part('[data-action="stop"]');
    if (stop === document.activeElement) this.part(".verdict").focus({ preventScroll: true });
    stop.hidden = true;
  }

  /** Shows Stop until the next message, and scrolls to it: the slow repairs are started far down the list. */
  offerToStop() {
    const stop = Object.assign(this.part('[data-action="stop"]'), { hidden: false });
    this.part(".outcome").scrollIntoView({ block: "nearest" });
    stop.focus({ preventScroll: true });
  }

  /** For a control that is far down the report, and changes the verdict. */
  bringVerdictIntoView() {
    this.part(".outcome").scrollIntoView({ block: "nearest" });
    this.part(".verdict").focus({ preventScroll: true });
  }

  complain(sentence, canRetry = false) {
    this.part(".trouble").replaceChildren(...(sentence ? prose(sentence) : []));
    this.part('[data-action="retry"]').hidden = !canRetry;
  }

  /** With no verdict, only the name. */
  title(name, status = "", verdict = "", failsInMotion = []) {
    const aside = failsInMotion.length ? `in motion: ${failsInMotion.join(", ")}` : "";
    Object.assign(this.part("[data-in-motion]"), { textContent: aside, hidden: !aside });
    this.scene.dataset.verdict = verdict;
    this.part(".verdict").hidden = false;
    this.part(".verdict b").textContent = name;
    const word = status === "fail" && verdict !== status ? `fail: ${verdict}` : status;
    Object.assign(this.part(".verdict .status"), { textContent: word, hidden: !status }).dataset.status = status;
  }

  clear(name) {
    this.title(name);
    for (const part of this.scene.querySelectorAll(".report, .tools, .in-use, [data-repair]")) part.hidden = true;
  }

  /** Which companions are in use, by kind, and the name of the file `before` this one, if there was one. */
  showWork(companions, edits, before) {
    const corrections = new Set(edits.filter(({ kind }) => kind === "role").map(({ role }) => role)).size;
    const corrected = corrections ? ` ${corrections} role${corrections > 1 ? "s" : ""} corrected here.` : "";
    const left = !companions.contacts && edits.find(({ kind }) => kind === "contacts");
    const sentences = {
      sidecar: (companions.sidecar ? `Sidecar: ${companions.sidecar}.` : "No sidecar given.") + corrected,
      contacts: companions.contacts
        ? `Contacts: ${companions.contacts}.`
        : left && `${left.name} was for the file before its repair.`,
    };
    for (const kind of Object.keys(COMPANIONS)) {
      const line = this.part(`[data-companion="${kind}"]`);
      line.hidden = !sentences[kind];
      line.querySelector("span").textContent = sentences[kind] || "";
      line.querySelector("button").hidden = !companions[kind];
    }
    Object.assign(this.part('[data-action="back"]'), { hidden: !before, textContent: `Back to ${before}` });
    this.part(".in-use").hidden = false;
  }

  /** "character", "clip" or "motion". */
  turnTo(page) {
    for (const each of this.scene.querySelectorAll("[data-report]")) each.hidden = each.dataset.report !== page;
  }

  /** `take` is null while it is being measured. */
  showClip(take, isLocked) {
    listFacts(this.part('[data-report="clip"] .facts'), take?.facts ?? {});
    listFindings(this.part('[data-report="clip"] .findings'), take?.findings ?? []);
    this.part('[data-save="locked"]').hidden = !isLocked;
    this.part('[data-save="edits"]').hidden = !take?.play;
  }

  /** A take of the `count` clips in `file`, on the character. It is null while it is being made, or if it cannot be. */
  showMotion(take, file, count) {
    const part = (selector) => this.part(`[data-report="motion"] ${selector}`);
    part("h3 span").textContent = file;
    Object.assign(part(".status"), { textContent: take?.status ?? "", hidden: !take }).dataset.status =
      take?.status ?? "";
    part(".summary").replaceChildren(...prose(take?.licence ?? ""));
    listFacts(part(".facts"), take?.facts ?? {});
    listFindings(part(".findings"), take?.findings ?? []);
    part('[data-save-with="one"]').hidden = !take;
    Object.assign(part('[data-save-with="all"]'), {
      hidden: !take || count < 2,
      textContent: `With all ${count} clips`,
    });
  }

  /** `[clips, character]`, the names of two files that were opened one after the other; or null. */
  offerToJoin(files) {
    const textContent = files ? `Put ${files[0]} on ${files[1]}` : "";
    Object.assign(this.part('[data-action="join"]'), { hidden: !files, textContent });
  }

  /** `seen` is the result of the character check on `version`. */
  show(name, seen, { changes, options }, modes) {
    const repair = this.part('[data-repair=""]');
    const findings = seen.findings.map((each) => {
      if (seen.pending.includes(each.id)) return { ...each, word: "measuring", message: "", cure: "" };
      return seen.verdict === "rejected" && names(each.cure, repair) ? { ...each, cure: "" } : each;
    });
    const those = (status, moving) =>
      findings.filter((each) => each.status === status && seen.in_motion.includes(each.id) === moving);
    const passed = those("warn", false).length ? "warn" : "pass";
    const failsInMotion = those("fail", true).map((each) => each.id);
    this.title(name, seen.verdict === "pass" ? passed : "fail", seen.verdict, failsInMotion);
    this.part(".summary").replaceChildren(...(seen.verdict === "pass" ? [] : prose(seen.summary)));
    listFacts(this.part('[data-report="character"] .facts'), seen.facts);
    const done = changes?.length === 0 ? ["There was nothing to change."] : (changes ?? []);
    this.part(".changes").replaceChildren(...done.map((change) => make("li", change)));
    listFindings(this.part('[data-report="character"] .findings'), findings, modes);
    this.part('[data-download="repaired"]').hidden = !changes;
    if (repair === document.activeElement && changes) this.part(".verdict").focus({ preventScroll: true });
    repair.hidden = seen.verdict !== "fixable" && !findings.some(({ cure }) => names(cure, repair));
    for (const offer of this.scene.querySelectorAll(".offers [data-repair]"))
      offer.hidden ||= seen.verdict === "rejected";
    const { height, forward } = this.part(".wanted").elements;
    [height.value, forward.value] = [options.height ?? "", options.forward ?? ""];
  }
}
