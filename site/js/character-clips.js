// The mode in which a clip is measured, locked and played: as given or locked, on one playhead.

import * as THREE from "three";
import { Playhead, prefersStill } from "./character-playhead.js";
import { nameOf, stemOf } from "./character-source.js";
import { Take } from "./character-take.js";
import { Figure } from "./figure.js";
import { runJob } from "./jobs.js";
import { saveFile } from "./saving.js";
import { discard } from "./studio.js";

const ASKEW_RAD = 1.2; // feet slide along the way that they walk, so look from the side
const LIKELY_FIRST = [/walk$/i, /walk/i, /run/i];

export class Clips {
  #version;
  #takes = {}; // "given" and, once there is one, "locked"
  #take = null;
  #playhead;
  #entered = false;
  #trails;

  /** `attempt(doing, work)` runs `work(signal)` in place of whatever is under way. */
  constructor(scene, stage, report, attempt) {
    Object.assign(this, { stage, report, attempt });
    const form = scene.querySelector('[data-tools="clips"]');
    this.parts = form.elements;
    this.#playhead = new Playhead(form, stage.wake);
    const { clip, lock, given, locked } = this.parts;
    clip.addEventListener("change", () => this.#ask());
    lock.addEventListener("click", () => attempt("Locking the feet", (signal) => this.#lock(signal)));
    for (const button of [given, locked]) button.addEventListener("click", () => this.#show(button.name));
    scene.querySelector('[data-report="clip"]').addEventListener("click", ({ target: { dataset } }) => {
      if (dataset.seek) this.#seek(Number(dataset.seek));
      if (dataset.save) this.#save(dataset.save);
    });
  }

  /** `names` are those of a character's clips; a .bvh has one clip, and none is given. */
  know(version, names = []) {
    this.#version = version;
    this.#takes = {};
    this.#take = null;
    const { clip } = this.parts;
    clip.replaceChildren(...names.map((name) => new Option(name, name)));
    clip.value = LIKELY_FIRST.map((kind) => names.find((name) => kind.test(name))).find(Boolean) ?? names[0];
    clip.parentElement.hidden = names.length === 0;
  }

  enter() {
    this.#entered = true;
    this.#show(this.#takes.locked ? "locked" : "given", true);
    if (!this.#take) this.#ask();
    else this.#playOnce();
  }

  leave() {
    this.#entered = false;
    this.#playhead.play("");
    this.stage.figure?.stand(new THREE.Matrix4());
    this.stage.restoreStudio();
  }

  step(seconds) {
    const take = this.#take;
    if (!take?.play) return false;
    const frame = this.#playhead.advance(seconds);
    this.stage.studio.slide(this.#trails.position.copy(take.pose(this.stage.figure, frame)));
    return this.#playhead.playing;
  }

  async measure(signal) {
    const given = await this.#run("measure", signal);
    if (!this.stage.figure && given.play) this.stage.show(new Figure(given.skeleton), given.bounds, given.forward);
    this.#takes = { given };
    this.#playhead.seek(given.first ?? 0);
    this.#show("given", true);
    this.#playOnce();
  }

  #ask() {
    this.#takes = {};
    this.#show("given");
    this.attempt(`Measuring ${this.parts.clip.value}`, (signal) => this.measure(signal));
  }

  async #lock(signal) {
    this.#takes.locked = await this.#run("lock", signal);
    const hadFocus = document.activeElement === this.parts.lock;
    this.#show("locked");
    if (hadFocus) this.parts.locked.focus({ preventScroll: true });
    if (!this.#playhead.playing) this.#playOnce();
  }

  async #run(job, signal) {
    const { files, options } = this.#version;
    const clip = this.parts.clip.length ? this.parts.clip.value : null;
    return new Take(await runJob(`character.clip_jobs.${job}`, files, { file: options.file, clip }, signal));
  }

  #show(which, anew = false) {
    const { stage, parts } = this;
    const take = this.#takes[which] ?? null;
    const locked = Boolean(this.#takes.locked);
    this.#take = take;
    this.report.showClip(take, locked);
    if (take && !parts.clip.length) this.report.title(nameOf(this.#version.options.file), take.status, take.status);
    parts.lock.hidden = locked || !take?.play;
    parts.play.parentElement.hidden = !take?.play;
    for (const button of [parts.given, parts.locked]) {
      Object.assign(button, { hidden: !locked, ariaPressed: String(button.name === which) });
    }
    if (!this.#entered) return;
    if (this.#trails) discard(this.#trails);
    stage.readout.value = take?.play ? "Green footprints hold still, and red ones slide." : "";
    if (!take?.play) return;
    if (anew) stage.borrowStudio(take.bounds, take.matrix, take.forward, ASKEW_RAD);
    this.#trails = take.trails();
    stage.extras.add(this.#trails);
    this.#playhead.span = take;
    stage.figure.rest();
    stage.wake();
  }

  #playOnce() {
    if (this.#entered && this.#take.play && !prefersStill.matches) this.#playhead.play("once");
  }

  #seek(frame) {
    this.#playhead.seek(frame);
    this.stage.element.scrollIntoView({ block: "nearest" });
  }

  #save(what) {
    const { file } = this.#version.options;
    const { given, locked } = this.#takes;
    const stem = stemOf(nameOf(file));
    if (what === "edits") saveFile(`${stem}.contacts.json`, given.edits);
    else saveFile(`${stem}-locked.${/\.vrm$/i.test(file) ? "vrm" : locked.format}`, locked.locked);
  }
}
