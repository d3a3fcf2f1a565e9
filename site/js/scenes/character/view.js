// "Your character": runs the character check in the worker, and joins the report, the stage and its modes.

import { Refusal } from "../../python/jobs.js";
import { lastLine } from "../../python/python.js";
import { Figure } from "../../three/skinned-model.js";
import { keepHistory } from "../history.js";
import { Clips } from "./clips.js";
import { nameOf } from "./companions.js";
import { saveChecked, savePosed } from "./downloads.js";
import { HeatMap, WorstTake } from "./evidence.js";
import { giveExample, onFiles } from "./files.js";
import { Intake, joined, ownMotion, planOfClip } from "./intake.js";
import { readState, writeState } from "./link.js";
import { Modes } from "./modes.js";
import { Motion } from "./motion.js";
import { sendToPorch } from "./porch.js";
import { Report } from "./report.js";
import { Roles } from "./roles.js";
import { SliderPlayhead } from "./slider.js";
import { runOn } from "./source.js";
import { Stage } from "./stage.js";
import { Targets } from "./targets.js";

const HINTS = {
  pose: "Drag a hand, a foot, the hips or the gaze. Arrow keys work too.",
  hold: "Drag the aim. Both hands stay on their grips.",
};
const MODE_AFTER = { grow_chains: "cloth", fit_colliders: "clipping" }; // shows the repair's result
const DOING = {
  repair: "Repairing",
  role: "Correcting",
  wanted: "Checking",
  grow_chains: "Growing chains",
  fit_colliders: "Trying colliders, which can take a minute",
};

const failureOf = (promise) => promise.then(() => null).catch((error) => error);

class CharacterView {
  #intake = new Intake();
  #now = null; // the version on show: { source, edits, targets, motion, version, seen }
  #coming = []; // the plans that are being tried in its place
  #before = null; // the plan of the file that it replaced
  #aside = null; // its mode, while it is hidden because another file is being checked
  #unused = []; // names of companions
  #modes;
  #work = new AbortController();
  #linked = null; // a link's pose, while it waits for its file
  #retry;

  constructor(scene, onCrash) {
    this.scene = scene;
    this.stage = new Stage(scene, onCrash);
    this.report = new Report(scene);
    this.roles = new Roles(scene, this.stage, (role, node) => this.#edit({ kind: "role", role, node }));
    const attempt = (doing, work) => {
      if (this.#coming.length === 0) this.#attempt(doing, work); // a repair or a file that is on its way goes first
    };
    this.clips = new Clips(scene, this.stage, this.report, attempt);
    this.motion = new Motion(scene, this.stage, this.report, attempt);
    this.#modes = new Modes(scene, this.stage, this.report);
    this.playhead = new SliderPlayhead(scene.querySelector('[data-tools="clipping"]'), () => this.stage.requestDraw());
  }

  connect(openScene) {
    this.openScene = openScene;
    const on = (selector, type, act) =>
      this.scene.addEventListener(type, (event) => {
        const control = event.target.closest(selector);
        if (control) act(control, event);
      });
    on("[data-mode]", "click", ({ dataset }) => this.#modes.enter(dataset.mode));
    on("[data-show]", "click", ({ dataset }) => {
      this.#modes.enter(dataset.show);
      this.stage.element.scrollIntoView({ block: "nearest" });
    });
    on('[name="worst"]', "click", () => this.#modes.all.clipping.showWorst());
    on("[data-repair]", "click", ({ dataset }) => this.#edit({ kind: "repair", option: dataset.repair || undefined }));
    on("[data-download]", "click", ({ dataset }) => this.#download(dataset.download));
    on('[data-action="porch"]', "click", () => {
      if (this.scene.dataset.check === "working") return;
      this.#attempt("Casting", (signal) => sendToPorch(this.#now.version, signal));
    });
    on("[data-remove]", "click", ({ dataset }) => this.#remove(dataset.remove));
    on('[data-action="back"]', "click", () => this.#open("Going back", [this.#before]));
    on('[data-action="join"]', "click", () => this.#open("Checking", [joined(this.#before, this.#edited())]));
    on('[data-action="alone"]', "click", () => this.#open("Checking", [planOfClip(this.#now.motion)]));
    on('[data-action="retry"]', "click", () => this.#retry());
    on('[data-action="stop"]', "click", () => this.#attempt("Stopping", async () => {}));
    on(".wanted", "submit", ({ elements: { height, forward } }, event) => {
      event.preventDefault();
      this.#edit({ kind: "wanted", height: height.valueAsNumber || null, forward: forward.value || null });
      this.report.bringVerdictIntoView();
    });
    this.history = keepHistory(this.scene, {
      save: () => writeState(this.#state()),
      restore: (text) => this.#restore(readState(text)),
      reset: () => this.#setTargets({}),
    });
    onFiles((...given) => this.#take(...given));
  }

  /** What is on show, as a plan of intake.js. */
  #plan() {
    const { source, edits, motion } = this.#now ?? {};
    return source && { source, edits, motion, targets: this.#modes.targets };
  }

  /** What is on show, with the edits of its clips. */
  #edited() {
    return { ...this.#now, version: this.clips.version };
  }

  #take(files, isExample, forClips) {
    const { plans, unused } = this.#intake.take(files, isExample, this.#coming[0] ?? this.#plan(), forClips);
    if (plans.length === 0) return this.report.say("done", `Now choose the character or clip for ${unused[0]}.`);
    const { source } = plans[0];
    const linked = this.#linked?.file === nameOf(source.file) && source !== this.#now?.source ? this.#linked : null;
    if (linked) this.#linked = null;
    else if (!this.#linked) this.history.moveOn();
    const asLinked = linked && { edits: linked.edits.filter((edit) => source.canMake(edit)), targets: linked.targets };
    if (source === this.#now?.source) this.history.remember();
    this.#unused = unused;
    this.#open(`Checking ${nameOf(source.file)}`, [
      ...plans.map((plan) => ({ ...plan, ...asLinked })),
      ...this.#coming,
    ]);
  }

  #edit(edit) {
    if (this.scene.dataset.check === "working") return; // a second tap on Repair must not repair twice
    this.history.remember();
    const plan = { ...this.#plan(), edits: [...this.#now.edits, edit], awaited: MODE_AFTER[edit.option] ?? null };
    if (edit.kind === "repair") plan.targets = {}; // a repair moves the whole character
    this.#open(DOING[edit.option ?? edit.kind], [plan]);
    if (edit.option) this.report.offerToStop();
  }

  #remove(kind) {
    this.history.remember();
    this.#open("Checking", [{ ...this.#plan(), edits: this.#now.edits.filter((edit) => edit.kind !== kind) }]);
  }

  /** Shows the first plan that is accepted, and reports the first refusal. The current file is kept until then. */
  #open(doing, plans) {
    return this.#attempt(doing, async (signal) => {
      let refusal;
      for (const [index, plan] of plans.entries()) {
        this.#coming = plans.slice(index);
        if (plan.source !== this.#now?.source) this.#putAside(nameOf(plan.source.file));
        try {
          await this.#show(plan, signal);
          break;
        } catch (error) {
          if (!(error instanceof Refusal)) throw error;
          plan.source.missing = [...plan.source.missing, ...(error.missing ?? [])];
          refusal ??= error;
          if (!this.#now) this.report.title(nameOf(plan.source.file), "fail", "unreadable");
        }
      }
      if (refusal) throw refusal;
    });
  }

  #putAside(name) {
    this.#aside ??= this.scene.dataset.showing ?? null;
    delete this.scene.dataset.showing;
    this.stage.enter(null);
    this.stage.canvas.hidden = true;
    this.report.clear(name);
  }

  /** Cancels the running work, does `work`, and then measures the slow findings. */
  async #attempt(doing, work) {
    this.#work.abort();
    this.#work = new AbortController();
    const { signal } = this.#work;
    this.#coming = [];
    this.report.say("working", `${doing}…`);
    this.report.complain("");
    try {
      let failure = await failureOf(work(signal));
      signal.throwIfAborted();
      const unsettled = await failureOf(this.#settle(signal));
      signal.throwIfAborted();
      failure ??= unsettled;
      if (failure && !(failure instanceof Refusal)) throw failure;
      if (failure) this.report.complain(failure.message); // to try a refused file again would give the same answer
      if (this.#now) await this.#deepen(signal);
      signal.throwIfAborted();
      this.report.say(failure ? "failed" : "done", this.#remark());
    } catch (error) {
      if (signal.aborted) return;
      this.report.say("failed");
      this.report.complain(lastLine(error), true);
      this.#retry = () => this.#attempt(doing, work);
    }
  }

  /** Shows the previous file again if the new one failed, and measures a clip that had to wait. */
  async #settle(signal) {
    if (this.#aside) this.#present(this.#aside);
    const hadToWait = this.#coming.splice(0).length > 0;
    if (hadToWait) await this.#modes.all[this.#modes.showing]?.catchUp?.(signal);
  }

  #remark() {
    const { trouble } = this.stage.figure ?? {};
    if (trouble) return `Only its bones are shown, as three.js cannot draw it: ${trouble}`;
    if (this.#unused.length > 0) return `Not used: ${this.#unused.splice(0).join(", ")}.`;
    const { source, motion } = this.#now ?? {};
    return source?.others > Number(Boolean(motion))
      ? "One file is shown at a time. The command line checks a whole folder."
      : "";
  }

  /** Every step that can fail runs before the page is changed. */
  async #show({ source, edits, targets, motion, alone, adding = [], awaited = targets?.aim && "hold" }, signal) {
    for (const companion of adding) edits = await source.withCompanion(edits, companion, signal);
    const version = await source.version(edits, signal);
    const answer = source.isClip ? { in_motion: [] } : await runOn(version, "gate_jobs.inspect", {}, signal);
    const { model, rig, ...seen } = answer;
    const isMotion = !alone && seen.has_mesh === false && seen.clips.length > 0 && this.#now?.seen.has_mesh;
    if (isMotion && source !== this.#now.source)
      return this.#show({ ...this.#plan(), motion: ownMotion({ source, version, seen }) }, signal);
    const mode = source === this.#now?.source ? (this.#aside ?? this.scene.dataset.showing) : "pose";
    const forClips = mode === "clips" || adding.some(({ kind }) => kind === "contacts");
    const inClips = source.isClip || (forClips && seen.clips.length > 0);
    if (inClips) await this.clips.prepare(source, version, this.clips.choice(source, seen.clips), signal);
    const sameMesh = this.#hasMeshOf(source, version) && seen.forward === this.#now.seen.forward;
    const figure = sameMesh || source.isClip ? null : await Figure.load(seen.skeleton, model);
    signal.throwIfAborted();

    if (!source.isSameFile(this.#now?.source)) this.#replaceBy(source);
    source.missing = seen.missing ?? [];
    const inMotion = motion && (motion !== this.#now?.motion || mode === "motion");
    this.#now = {
      source,
      edits,
      targets,
      motion,
      version,
      seen: Object.assign(seen, { pending: [...seen.in_motion] }),
    };
    this.stage.enter(null);
    this.#modes.drop();
    this.clips.know(source, version, seen.clips);
    if (source.isClip) {
      this.stage.clear();
      this.clips.showSkeleton();
      this.#modes.add("clips", this.clips, false);
    } else {
      if (figure) this.stage.show(figure, seen.bounds, seen.forward, seen.facts.Body === "biped" ? undefined : 1.1);
      this.roles.know(seen);
      this.#modes.add("roles", this.roles);
      this.#addTargets("pose", rig);
      if (seen.clips.length) this.#modes.add("clips", this.clips);
      if (motion) this.motion.know(motion, version);
      if (motion) this.#modes.add("motion", this.motion);
    }
    this.#present(inMotion ? "motion" : inClips ? "clips" : sameMesh && mode === "roles" ? mode : "pose");
    this.#modes.awaited = awaited;
  }

  #hasMeshOf(source, version) {
    const meshOf = ({ files, options }) => files.get(options.file);
    return source === this.#now?.source && meshOf(version) === meshOf(this.#now.version);
  }

  /** The work on the file before is kept, in case this one is the wrong file. */
  #replaceBy(source) {
    this.#before = this.#now && { ...this.#plan(), alone: true, own: ownMotion(this.#edited()) };
    this.#intake.settle(source.file);
    this.history.forget();
  }

  #present(mode) {
    const { source, version, edits } = this.#now;
    this.#aside = null;
    this.stage.canvas.hidden = !this.stage.figure;
    this.scene.querySelector(".tools").hidden = !this.stage.figure;
    this.report.showWork(version.companions, edits, this.#before && nameOf(this.#before.source.file));
    const both = joined(this.#before, this.#now);
    this.report.offerToJoin(both && [both.motion, both.source].map(({ file }) => nameOf(file)));
    this.scene.querySelector('[data-action="add-clip"]').hidden = source.isClip;
    if (!source.isClip) this.#tell();
    this.#modes.enter(mode);
  }

  async #deepen(signal) {
    const { version, seen } = this.#now;
    while (seen.pending.length) {
      const [finding] = seen.pending;
      this.report.say("deepening", `Measuring the ${finding}…`);
      const answer = await runOn(version, "gate_jobs.deepen", { finding }, signal);
      seen.findings = seen.findings.map((each) => (each.id === finding ? answer.finding : each));
      seen.sidecar = answer.sidecar ?? seen.sidecar;
      seen.pending.shift();
      if (answer.holder) this.#addTargets("hold", answer.holder);
      if (answer.heat) this.#modes.add("cloth", new HeatMap(this.stage, answer));
      if (answer.worlds) this.#modes.add("clipping", new WorstTake(this.stage, this.playhead, answer));
      if (this.#modes.awaited in this.#modes.all) this.#modes.enter(this.#modes.awaited);
      this.#tell();
    }
  }

  #tell() {
    const { version, seen } = this.#now;
    this.report.show(nameOf(version.options.file), seen, version, Object.keys(this.#modes.all));
  }

  #addTargets(name, pickled) {
    const targets = new Targets(this.scene, this.stage, this.openScene("character", pickled), HINTS[name]);
    targets.dragged = this.#now.targets ?? {};
    this.#modes.add(name, targets);
  }

  #download(what) {
    if (what !== "pose") return saveChecked(what, this.#now);
    if (this.scene.dataset.check === "working") return;
    const [{ version }, { all, showing }] = [this.#now, this.#modes];
    const pose = all[showing === "hold" ? "hold" : "pose"].pose();
    this.#attempt("Writing the pose", (signal) => savePosed(version, pose, signal));
  }

  #state() {
    const { targets } = this.#modes;
    const { file = "", isExample = false } = this.#now?.source ?? {};
    return { file: nameOf(file), example: isExample, edits: this.#now?.edits ?? [], targets };
  }

  #setTargets(targets) {
    if (this.#now) this.#now.targets = targets;
    this.#modes.targets = targets;
  }

  /** A link holds the edits and the targets but never the file, so it may have to wait for that. */
  #restore(state) {
    const { source } = this.#now ?? {};
    const edits = state.edits.filter((edit) => source?.canMake(edit));
    if (!source || state.file !== nameOf(source.file)) {
      this.#linked = state;
      if (state.example && giveExample(state.file)) return;
      this.scene.querySelector(".progress").textContent = `Choose ${state.file} to see the pose in this link.`;
    } else if (JSON.stringify(edits) === JSON.stringify(this.#now.edits)) {
      this.#setTargets(state.targets);
    } else {
      this.#open("Going back", [{ source, edits, targets: state.targets }]);
    }
  }
}

export async function createView(scene, onCrash) {
  return new CharacterView(scene, onCrash);
}
