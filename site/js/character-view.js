// "Your character": takes a file through the gate in the worker, and joins the report, the stage and its modes.

import { Clips } from "./character-clips.js";
import { HeatMap, WorstTake } from "./character-exhibits.js";
import { giveExample, onFiles } from "./character-files.js";
import { readState, writeState } from "./character-link.js";
import { Playhead } from "./character-playhead.js";
import { Report } from "./character-report.js";
import { Roles } from "./character-roles.js";
import { nameOf, Source, stemOf } from "./character-source.js";
import { Stage } from "./character-stage.js";
import { Targets } from "./character-targets.js";
import { Figure } from "./figure.js";
import { keepHistory } from "./history.js";
import { Refusal, runJob } from "./jobs.js";
import { lastLine } from "./python.js";
import { saveFile } from "./saving.js";

const HINTS = {
  pose: "Drag a hand, a foot, the hips or the gaze. Arrow keys work too.",
  hold: "Drag the aim. Both hands stay on their grips.",
};
const MODE_AFTER = { grow_chains: "cloth", fit_colliders: "clipping" }; // a repair's result is shown once it is measured
const DOING = {
  repair: "Repairing",
  role: "Correcting",
  wanted: "Checking",
  grow_chains: "Growing chains",
  fit_colliders: "Trying colliders, which can take a minute",
};

class CharacterView {
  #source = null;
  #now = null; // the version on show: { edits, version, seen }
  #modes = {};
  #work = new AbortController();
  #linked = null; // a link's pose, while it waits for its file
  #awaited = null; // the mode to enter once it is there, unless another is chosen first
  #retry;

  constructor(scene, onCrash) {
    this.scene = scene;
    this.stage = new Stage(scene, onCrash);
    this.report = new Report(scene);
    this.roles = new Roles(scene, this.stage, (role, node) => this.#edit({ kind: "role", role, node }));
    this.clips = new Clips(scene, this.stage, this.report, (doing, work) => this.#attempt(doing, work));
    this.playhead = new Playhead(scene.querySelector('[data-tools="clipping"]'), this.stage.wake);
  }

  connect(openScene) {
    this.openScene = openScene;
    const on = (selector, type, act) =>
      this.scene.addEventListener(type, (event) => {
        const control = event.target.closest(selector);
        if (control) act(control, event);
      });
    on("[data-mode]", "click", ({ dataset }) => this.#enter(dataset.mode));
    on("[data-show]", "click", ({ dataset }) => {
      this.#enter(dataset.show);
      this.stage.element.scrollIntoView({ block: "nearest" });
    });
    on('[name="worst"]', "click", () => this.#modes.clipping.showWorst());
    on("[data-repair]", "click", ({ dataset }) => this.#edit({ kind: "repair", option: dataset.repair || undefined }));
    on("[data-download]", "click", ({ dataset }) => this.#download(dataset.download));
    on('[data-action="retry"]', "click", () => this.#retry());
    on('[data-action="stop"]', "click", () => this.#attempt("Stopping", async () => {}));
    on(".wanted", "submit", ({ elements: { height, forward } }, event) => {
      event.preventDefault();
      this.#edit({ kind: "wanted", height: height.valueAsNumber || null, forward: forward.value || null });
    });
    this.history = keepHistory(this.scene, {
      save: () => writeState(this.#state()),
      restore: (text) => this.#restore(readState(text)),
      reset: () => this.#setTargets({}),
    });
    onFiles((files, isExample) => this.#take(files, isExample));
  }

  #take(files, isExample) {
    const source = this.#source?.completedBy(files) ?? new Source(files, isExample);
    const linked = this.#linked?.file === nameOf(source.file) ? this.#linked : null;
    this.#source = source;
    this.#now = this.#linked = null;
    delete this.scene.dataset.showing;
    this.history.forget();
    this.stage.clear();
    this.#dropModes();
    this.report.clear(nameOf(source.file));
    return this.#attempt(`Checking ${nameOf(source.file)}`, (signal) =>
      source.isClip ? this.#showClip(signal) : this.#show(linked?.edits ?? [], linked?.targets, signal),
    );
  }

  #edit(edit) {
    if (this.scene.dataset.check === "working") return; // a second tap on Repair must not repair twice
    this.history.remember();
    const edits = [...this.#now.edits, edit];
    const targets = edit.kind === "repair" ? {} : this.#state().targets; // a repair moves the whole character
    this.#attempt(DOING[edit.option ?? edit.kind], (signal) =>
      this.#show(edits, targets, signal, MODE_AFTER[edit.option] ?? null),
    );
    if (edit.option) this.report.offerToStop();
  }

  /** Gives up what was under way, does `work`, and then goes on with the deep findings. */
  async #attempt(doing, work) {
    this.#work.abort();
    this.#work = new AbortController();
    const { signal } = this.#work;
    this.report.say("working", `${doing}…`);
    this.report.complain("");
    try {
      const refused = await work(signal).then(
        () => false,
        (error) => this.#refuse(error),
      );
      if (this.#now) await this.#deepen(signal);
      signal.throwIfAborted();
      this.report.say(refused ? "failed" : "done", this.#remark());
    } catch (error) {
      if (signal.aborted) return;
      this.report.say("failed");
      this.report.complain(lastLine(error), true);
      this.#retry = () => this.#attempt(doing, work);
    }
  }

  /** To try a refused file again would give the same answer. What was on show stays. */
  #refuse(error) {
    if (!(error instanceof Refusal)) throw error;
    this.report.complain(error.message);
    this.#source.missing = error.missing;
    if (!this.#now) this.report.title(nameOf(this.#source.file), "fail", "unreadable");
    return true;
  }

  #remark() {
    const { trouble } = this.stage.figure ?? {};
    if (trouble) return `Only its bones are shown, as three.js cannot draw it: ${trouble}`;
    return this.#source.others ? "One file is shown at a time. The command line checks a whole folder." : "";
  }

  async #show(edits, targets, signal, awaited = targets?.aim && "hold") {
    const version = await this.#source.version(edits, signal);
    const { files, options } = version;
    const { model, marionette, ...seen } = await runJob("character.gate_jobs.inspect", files, options, signal);
    const sameMesh = this.#now?.version.files.get(this.#now.version.options.file) === files.get(options.file);
    const figure = sameMesh ? null : await Figure.load(seen.skeleton, model);
    signal.throwIfAborted();
    this.stage.enter(null);
    if (figure) this.stage.show(figure, seen.bounds, seen.forward, seen.facts.Body === "biped" ? undefined : 1.1);
    this.#source.missing = seen.missing;
    this.#now = { edits, version, seen: Object.assign(seen, { pending: [...seen.in_motion] }), targets };
    this.#dropModes();
    this.roles.know(seen);
    this.#addMode("roles", this.roles);
    this.#addTargets("pose", marionette);
    this.clips.know(version, seen.clips);
    if (seen.clips.length) this.#addMode("clips", this.clips);
    this.#tell();
    this.scene.querySelector(".tools").hidden = false;
    this.#enter(sameMesh && this.scene.dataset.showing === "roles" ? "roles" : "pose");
    this.#awaited = awaited;
  }

  /** A .bvh is no character: there is no gate, and its one mode needs no button. */
  async #showClip(signal) {
    const version = await this.#source.version([], signal);
    this.clips.know(version);
    await this.clips.measure(signal);
    this.#now = { edits: [], version, seen: { pending: [] } };
    this.#modes.clips = this.clips;
    this.scene.querySelector(".tools").hidden = !this.stage.figure;
    this.#enter("clips");
  }

  async #deepen(signal) {
    const { version, seen } = this.#now;
    while (seen.pending.length) {
      const [finding] = seen.pending;
      this.report.say("deepening", `Measuring the ${finding}…`);
      const answer = await runJob("character.gate_jobs.deepen", version.files, { ...version.options, finding }, signal);
      seen.findings = seen.findings.map((each) => (each.id === finding ? answer.finding : each));
      seen.sidecar = answer.sidecar ?? seen.sidecar;
      seen.pending.shift();
      if (answer.holder) this.#addTargets("hold", answer.holder);
      if (answer.heat) this.#addMode("cloth", new HeatMap(this.stage, answer));
      if (answer.worlds) this.#addMode("clipping", new WorstTake(this.stage, this.playhead, answer));
      if (this.#awaited in this.#modes) this.#enter(this.#awaited);
      this.#tell();
    }
  }

  #tell() {
    const { version, seen } = this.#now;
    this.report.show(nameOf(version.options.file), seen, version, Object.keys(this.#modes));
  }

  #addTargets(name, pickled) {
    const targets = new Targets(this.scene, this.stage, this.openScene("character", pickled), HINTS[name]);
    targets.dragged = this.#now.targets ?? {};
    this.#addMode(name, targets);
  }

  #addMode(name, mode) {
    this.#modes[name] = mode;
    this.scene.querySelector(`[data-mode="${name}"]`).hidden = false;
  }

  #dropModes() {
    for (const mode of Object.values(this.#modes)) mode.destroy?.();
    for (const button of this.scene.querySelectorAll("[data-mode]")) button.hidden = true;
    this.#modes = {};
  }

  #enter(name) {
    this.#awaited = null;
    this.scene.dataset.showing = name;
    for (const button of this.scene.querySelectorAll("[data-mode]"))
      button.ariaPressed = String(button.dataset.mode === name);
    for (const tools of this.scene.querySelectorAll("[data-tools]")) tools.hidden = tools.dataset.tools !== name;
    this.report.turnTo(name === "clips" ? "clip" : "gate");
    if (this.stage.figure) this.stage.enter(this.#modes[name]);
  }

  #download(what) {
    const { version, seen } = this.#now;
    const { file } = version.options;
    const stem = stemOf(nameOf(file));
    if (what === "repaired") return saveFile(nameOf(file), version.files.get(file));
    if (what === "sidecar") return saveFile(`${stem}.rig.json`, seen.sidecar);
    if (this.scene.dataset.check === "working") return;
    const pose = (this.scene.dataset.showing === "hold" ? this.#modes.hold : this.#modes.pose).pose();
    this.#attempt("Writing the pose", async (signal) => {
      const { model } = await runJob("character.pose_jobs.posed", version.files, { file, ...pose }, signal);
      saveFile(`${stem}-posed.glb`, model);
    });
  }

  #state() {
    const targets = { ...this.#modes.pose?.dragged, ...this.#modes.hold?.dragged };
    const { file = "", isExample = false } = this.#source ?? {};
    return { file: nameOf(file), example: isExample, edits: this.#now?.edits ?? [], targets };
  }

  #setTargets(targets) {
    if (this.#now) this.#now.targets = targets;
    for (const mode of [this.#modes.pose, this.#modes.hold]) if (mode) mode.dragged = targets;
  }

  /** A link holds the edits and the targets but never the file, so it may have to wait for that. */
  #restore(state) {
    if (!this.#now || state.file !== nameOf(this.#source.file)) {
      this.#linked = state;
      if (state.example && giveExample(state.file)) return;
      this.scene.querySelector(".progress").textContent = `Choose ${state.file} to see the pose in this link.`;
    } else if (JSON.stringify(state.edits) === JSON.stringify(this.#now.edits)) {
      this.#setTargets(state.targets);
    } else {
      this.#attempt("Going back", (signal) => this.#show(state.edits, state.targets, signal));
    }
  }
}

export async function createView(scene, onCrash) {
  return new CharacterView(scene, onCrash);
}
