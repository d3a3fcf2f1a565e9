// The words beside the stage: progress, the verdict, the findings and what can be done about them.

import { inWords } from "./character-roles.js";

const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

function make(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

/** A message as text, in which `this` is set as code. */
export const prose = (text) => text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? make("code", part) : part));

/** Worst first, as on a character's page. */
export function listFindings(list, findings) {
  const pattern = list.closest("[data-scene]").querySelector("template").content.firstElementChild;
  const item = ({ id, status, word, message, cure, measured, limit }) => {
    const row = pattern.cloneNode(true);
    const part = (selector) => row.querySelector(selector);
    row.dataset.finding = id;
    part("h3").textContent = capitalised(inWords(id));
    Object.assign(part(".status"), { textContent: word ?? status }).dataset.status = status;
    part(".cure").before(...prose(message));
    part(".cure").append(...prose(cure));
    part(".measure").hidden = !measured;
    part(".measure b").textContent = measured;
    part(".measure span").textContent = limit && `limit ${limit}`;
    return row;
  };
  list.replaceChildren(...[...findings].sort((a, b) => a.rank - b.rank).map(item));
}

export class Report {
  constructor(scene) {
    this.scene = scene;
    this.part = (selector) => scene.querySelector(selector);
  }

  /** `state` is "working", "deepening", "done" or "failed". */
  say(state, sentence = "") {
    this.scene.dataset.check = state;
    this.part(".progress").textContent = state === "failed" ? "" : sentence;
    this.part(".trouble").replaceChildren(...(state === "failed" ? prose(sentence) : []));
    this.part('[data-action="retry"]').hidden = true;
  }

  offerRetry() {
    this.part('[data-action="retry"]').hidden = false;
  }

  /** With no verdict, only the name. */
  title(name, status = "", verdict = "") {
    this.scene.dataset.verdict = verdict;
    this.part(".verdict").hidden = false;
    this.part(".verdict b").textContent = name;
    const word = status === "fail" && verdict !== "fail" ? `fail: ${verdict}` : status;
    Object.assign(this.part(".verdict .status"), { textContent: word, hidden: !status }).dataset.status = status;
  }

  clear(name) {
    this.title(name);
    for (const part of this.scene.querySelectorAll(".report, .tools, [data-repair]")) part.hidden = true;
  }

  /** `seen` is the gate's answer on `version`. */
  show(name, seen, { changes, options }) {
    const findings = seen.findings.map((each) =>
      seen.deep.includes(each.id) ? { ...each, word: "measuring", message: "", cure: "" } : each,
    );
    const has = (status) => findings.some((each) => each.status === status);
    this.title(name, seen.verdict === "pass" ? (has("warn") ? "warn" : "pass") : "fail", seen.verdict);
    this.part('[data-report="gate"]').hidden = false;
    this.part(".summary").replaceChildren(...(seen.verdict === "pass" ? [] : prose(seen.summary)));
    const fact = ([term, value]) => make("div", make("dt", term), make("dd", value || "unknown"));
    this.part(".facts").replaceChildren(...Object.entries(seen.facts).map(fact));
    const done = changes?.length === 0 ? ["There was nothing to change."] : (changes ?? []);
    this.part(".changes").replaceChildren(...done.map((change) => make("li", change)));
    listFindings(this.part('[data-report="gate"] .findings'), findings);
    this.part('[data-download="repaired"]').hidden = !changes;
    this.part('[data-repair=""]').hidden = seen.verdict !== "fixable";
    for (const button of this.scene.querySelectorAll("[data-flag]")) {
      const helps = findings.some(({ cure, message }) => (cure + message).includes(button.dataset.flag));
      button.hidden = !helps || seen.verdict === "rejected";
    }
    const { height, forward } = this.part(".wanted").elements;
    [height.value, forward.value] = [options.height ?? "", options.forward ?? ""];
  }
}
