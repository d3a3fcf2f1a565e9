// The mode in which a clip is measured, locked and played: as given or locked, on one playhead.

import * as THREE from "three";
import { nameOf, stemOf } from "./character-source.js";
import { Take } from "./character-take.js";
import { Figure } from "./figure.js";
import { runJob } from "./jobs.js";
import { saveFile } from "./saving.js";
import { discard } from "./studio.js";

const ASKEW_RAD = 1.2; // feet slide along the way that they walk, so look from the side
const LIKELY_FIRST = [/walk$/i, /walk/i, /run/i];
const still = matchMedia("(prefers-reduced-motion: reduce)");

export class Clips {
  #version;
  #takes = {}; // "given" and, once there is one, "locked"
  #take = null;
  #frame = 0;
  #playing = ""; // or "once", or "loop"
  #entered = false;
  #trails;

  /** `attempt(doing, work)` runs `work(signal)` in place of whatever is under way. */
  constructor(scene, stage, report, attempt) {
    Object.assign(this, { stage, report, attempt });
    const form = scene.querySelector('[data-tools="clips"]');
    this.parts = form.elements;
    const { clip, play, frame, lock, given, locked } = this.parts;
    clip.addEventListener("change", () => this.#ask());
    play.addEventListener("click", () => this.#play(this.#playing ? "" : "loop"));
    frame.addEventListener("input", () => this.#seek(frame.valueAsNumber));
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
    else if (this.#take.play && !still.matches) this.#play("once");
  }

  leave() {
    this.#entered = false;
    this.#play("");
    this.stage.figure?.stand(new THREE.Matrix4());
    this.stage.restoreStudio();
  }

  step(seconds) {
    const take = this.#take;
    if (!take?.play) return false;
    this.#frame += this.#playing ? seconds * take.fps : 0;
    if (this.#frame >= take.frames) this.#frame = this.#playing === "loop" ? take.first : take.frames - 1;
    if (this.#playing === "once" && this.#frame >= take.frames - 1) this.#play("");
    const frame = Math.floor(this.#frame);
    this.stage.studio.slide(this.#trails.position.copy(take.pose(this.stage.figure, frame)));
    this.parts.frame.value = frame;
    this.parts.count.value = frame;
    return Boolean(this.#playing);
  }

  /** Resolves to the take's status. */
  async measure(signal) {
    const given = await this.#run("measure", signal);
    if (!this.stage.figure && given.play) this.stage.show(new Figure(given.skeleton), given.bounds, given.forward);
    this.#takes = { given };
    this.#frame = given.first ?? 0;
    this.#show("given", true);
    this.#play(still.matches || !given.play ? "" : "once");
    return given.status;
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
    if (!this.#playing && !still.matches) this.#play("once");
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
    parts.frame.max = take.frames - 1;
    stage.figure.rest();
    stage.wake();
  }

  #play(how) {
    this.#playing = this.#entered ? how : "";
    if (how && this.#frame >= this.#take.frames - 1) this.#frame = this.#take.first;
    this.parts.play.textContent = this.#playing ? "Pause" : "Play";
    this.stage.wake();
  }

  #seek(frame) {
    this.#frame = frame;
    this.#play("");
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
