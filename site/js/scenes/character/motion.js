// The mode in which the clips of another file are put on the character: one plays with its findings, and is saved.

import { saveFile } from "../../page/download.js";
import { nameOf, stemOf } from "./companions.js";
import { likelyClip, Player, playable } from "./player.js";
import { runOn } from "./source.js";

const PREFIX = "motion:"; // keeps the motion's files apart from the character's, as retarget_jobs.py expects

export class Motion {
  #source = null; // of the clips
  #version; // the character's, with the motion's files
  #takes = new Map();
  #player;

  /** `attempt(doing, work)` runs `work(signal)` in place of whatever is under way. */
  constructor(scene, stage, report, attempt) {
    Object.assign(this, { report, attempt, form: scene.querySelector('[data-tools="motion"]') });
    this.parts = this.form.elements;
    this.#player = new Player(this.form, stage);
    for (const menu of [this.parts.added, this.parts.rootMotion]) menu.addEventListener("change", () => this.#open());
    scene.querySelector('[data-report="motion"]').addEventListener("click", ({ target: { dataset } }) => {
      if (dataset.seek) this.#player.seek(Number(dataset.seek));
      if (dataset.saveWith) this.#save(dataset.saveWith === "all" ? null : this.parts.added.value);
    });
  }

  /** `source` has the clips, and `version` is the character's. */
  know(source, version) {
    const given = [...source.files].map(([path, blob]) => [PREFIX + path, blob]);
    if (source !== this.#source) this.parts.added.replaceChildren();
    this.#source = source;
    this.#version = { ...version, files: new Map([...version.files, ...given]) };
    this.#takes = new Map();
  }

  /** Makes and shows the take of the chosen clip, if it is not there yet. */
  async catchUp(signal) {
    const { added, rootMotion } = this.parts;
    if (added.length === 0) {
      const { names } = await this.#run("names", {}, signal);
      added.replaceChildren(...names.map((name) => new Option(name, name)));
      added.value = likelyClip(names);
    }
    const key = this.#key;
    if (this.#takes.has(key)) return;
    this.report.say("working", `Putting ${added.value} on it…`);
    this.#takes.set(key, await playable(this.#run("play", { clip: added.value, travel: rootMotion.value }, signal)));
    this.#show();
  }

  enter() {
    this.#player.enter();
    this.#open();
  }

  leave() {
    this.#player.leave();
  }

  step() {
    this.#player.step();
  }

  get #key() {
    return `${this.parts.rootMotion.value} ${this.parts.added.value}`;
  }

  #run(job, options, signal) {
    return runOn(this.#version, `retarget_jobs.${job}`, { motion: this.#source.file, ...options }, signal);
  }

  #open() {
    this.#show();
    if (!this.#takes.has(this.#key)) this.attempt("Reading the clip", (signal) => this.catchUp(signal));
  }

  #show() {
    const [take, { added, rootMotion }] = [this.#takes.get(this.#key) ?? null, this.parts];
    added.parentElement.hidden = added.length < 2;
    rootMotion.parentElement.hidden = added.length === 0;
    this.report.showMotion(take, nameOf(this.#source.file), added.length);
    this.#player.playhead.pause();
    this.#player.show(take, true);
    this.#player.playOnce();
  }

  /** With that clip, or with all for null. */
  #save(clip) {
    const { file } = this.#version.options;
    const name = `${stemOf(nameOf(file))}-${clip?.split("|").pop() || stemOf(nameOf(this.#source.file))}`;
    this.attempt(clip ? "Writing the file" : "Putting every clip on it", async (signal) => {
      const { model, left_out } = await this.#run("write", { clip, travel: this.parts.rootMotion.value }, signal);
      saveFile(`${name}.${/\.vrm$/i.test(file) ? "vrm" : "glb"}`, model);
      this.report.complain(left_out.join(" "));
    });
  }
}
