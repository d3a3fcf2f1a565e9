// The mode in which a clip is measured, edited, locked and played: original or locked, on one playhead.

import { saveFile } from "../../page/download.js";
import { Figure } from "../../three/skinned-model.js";
import { ClipEdits } from "./clip-edits.js";
import { nameOf, stemOf } from "./companions.js";
import { lock, measure, takesOf } from "./locks.js";
import { likelyClip, Player } from "./player.js";

export class Clips {
  #source;
  #edits;
  #player;

  /** `attempt(doing, work)` runs `work(signal)` in place of whatever is under way. */
  constructor(scene, stage, report, attempt) {
    Object.assign(this, { stage, report, attempt });
    const form = scene.querySelector('[data-tools="clips"]');
    this.parts = form.elements;
    this.#player = new Player(form, stage);
    this.#edits = new ClipEdits(
      scene,
      (undo) => attempt("Editing the clip", (signal) => this.#edit(undo, signal)),
      (format) => attempt(`Writing the .${format} file`, (signal) => this.#saveAs(format, signal)),
    );
    const { clip, original, locked } = this.parts;
    clip.addEventListener("change", () => {
      this.#edits.show(this.#clip);
      this.#open();
    });
    this.parts.lock.addEventListener("click", () => attempt("Locking the feet", (signal) => this.#lock(signal)));
    for (const button of [original, locked]) button.addEventListener("click", () => this.#show(button.name));
    scene.querySelector('[data-report="clip"]').addEventListener("click", ({ target: { dataset } }) => {
      if (dataset.seek) this.#player.seek(Number(dataset.seek));
      if (dataset.save) this.#save(dataset.save);
    });
  }

  /** The one that `know` will choose: the same as now, where it is of the same file. */
  choice(source, names = []) {
    if (source.isSameFile(this.#source) && names.includes(this.#clip)) return this.#clip;
    return likelyClip(names);
  }

  /** `names` are those of a character's clips; a .bvh has one clip, which has no name. */
  know(source, version, names = []) {
    const [{ clip }, chosen] = [this.parts, this.choice(source, names)];
    this.#source = source;
    this.#edits.know(version);
    this.#player.show(null);
    clip.replaceChildren(...names.map((name) => new Option(name, name)));
    clip.value = chosen;
    clip.parentElement.hidden = names.length === 0;
    this.#markLocked();
    this.#edits.show(this.#clip);
  }

  /** Makes the takes of a clip that `enter` will show, so that it has nothing to ask for. */
  async prepare(source, version, clip, signal) {
    const original = await measure(version, clip, signal);
    if (source.lockedClips.has(clip) && original.play) await lock(version, [clip], signal);
    return original;
  }

  /** Makes and shows the takes of the chosen clip, if they are not there yet. */
  async catchUp(signal) {
    if (this.#isReady) return;
    await this.prepare(this.#source, this.version, this.#clip, signal);
    this.#begin();
  }

  /** For a clip that has no character. */
  showSkeleton() {
    const { play } = this.#takes.original;
    if (play) this.stage.show(new Figure(play.skeleton), play.bounds, play.forward);
  }

  /** The findings alone, for a clip that cannot be played. */
  tell() {
    this.#show("original");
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

  /** The file with its edits. */
  get version() {
    return this.#edits.version;
  }

  get #clip() {
    return this.parts.clip.length ? this.parts.clip.value : null;
  }

  get #takes() {
    return takesOf(this.version, this.#clip);
  }

  get #isReady() {
    const { original, locked } = this.#takes;
    return original && (locked || !original.play || !this.#source.lockedClips.has(this.#clip));
  }

  #open() {
    this.#begin();
    if (!this.#isReady) this.attempt(`Measuring ${this.#clip}`, (signal) => this.catchUp(signal));
  }

  #begin() {
    this.#player.playhead.pause();
    this.#show(this.#takes.locked ? "locked" : "original", true);
    this.#player.playOnce();
  }

  async #lock(signal) {
    const clip = this.#clip;
    await lock(this.version, [clip], signal);
    this.#source.lockedClips.add(clip);
    this.#markLocked();
    if (this.#clip !== clip) return;
    const hadFocus = document.activeElement === this.parts.lock;
    this.#show("locked");
    if (hadFocus) this.parts.locked.focus({ preventScroll: true });
    if (!this.#player.playhead.rate) this.#player.playOnce();
  }

  async #edit(undo, signal) {
    const clip = this.#clip;
    await this.#edits.apply(clip, undo, (version) => this.prepare(this.#source, version, clip, signal), signal);
    const hadFocus = document.activeElement.name === "undo";
    this.#edits.show(this.#clip);
    if (hadFocus) this.#edits.form.querySelector(".primary").focus({ preventScroll: true });
    if (!this.#source.isClip) return this.#begin();
    this.showSkeleton(); // a .bvh may have been given other joints
    if (this.stage.figure) this.stage.enter(this);
    else this.tell();
  }

  async #saveAs(format, signal) {
    const { lockedClips } = this.#source;
    const locked = lockedClips.size ? await lock(this.version, lockedClips, signal) : null;
    await this.#edits.save(this.#clip, format, locked?.bytes, signal);
  }

  #markLocked() {
    for (const option of this.parts.clip.options) {
      option.text = option.value + (this.#source.lockedClips.has(option.value) ? " · locked" : "");
    }
  }

  #show(which, anew = false) {
    const { parts } = this;
    const take = this.#takes[which] ?? null;
    const locked = Boolean(this.#takes.locked);
    const findings = take && [...this.#edits.troubles(this.#clip), ...take.findings];
    this.report.showClip(take && { ...take, findings }, this.#source.lockedClips.size > 0);
    if (take && !parts.clip.length) this.report.title(nameOf(this.version.options.file), take.status, take.status);
    parts.lock.hidden = locked || !take?.play;
    for (const button of [parts.original, parts.locked]) {
      Object.assign(button, { hidden: !locked, ariaPressed: String(button.name === which) });
    }
    this.#player.show(take, anew);
  }

  #save(what) {
    const { file } = this.version.options;
    const stem = stemOf(nameOf(file));
    if (what === "edits") return saveFile(`${stem}.contacts.json`, this.#takes.original.edits);
    this.attempt("Writing the locked file", async (signal) => {
      const { bytes, format } = await lock(this.version, this.#source.lockedClips, signal);
      saveFile(`${stem}-locked.${/\.vrm$/i.test(file) ? "vrm" : format}`, bytes);
    });
  }
}
