// Plays a choice that was just made, and leaves the playhead at its end.

import { overOf } from "../score/changes.js";

const STILL = matchMedia("(prefers-reduced-motion: reduce)");

export class Replay {
  path = null; // of the choice, until that is over
  #editor;
  #text;
  #last = null; // its last frame, where its keys say; that of a walk is known once it has been performed

  constructor(editor) {
    const { reel } = editor;
    this.#editor = editor;
    reel.addEventListener("frame", () => reel.rate && this.check());
    reel.addEventListener("rate", () => reel.rate || reel.hasRunOut || this.#end()); // the director has taken over
  }

  ask(path) {
    const { draft, reel } = this.#editor;
    const choice = draft.score.choices[path[1]];
    const mayWalk = choice.prop || choice.on || ["put_down", "give", "sit"].includes(choice.do);
    const seconds = mayWalk ? undefined : overOf(choice);
    [this.path, this.#text] = [path, draft.state.text];
    this.#last = seconds === undefined ? null : reel.frame + Math.round(seconds * reel.fps);
  }

  /** When a take is put on show. */
  begin() {
    if (this.#take && !STILL.matches) this.#editor.reel.play();
  }

  check() {
    const [take, { reel }] = [this.#take, this.#editor];
    const last = take?.proof ? (take.proof.spans[this.path[1]]?.[1] ?? reel.frame) : this.#last;
    if (!take || last === null || (reel.rate && reel.frame < last)) return;
    queueMicrotask(() => reel.seek(last)); // not within the playhead's own tick
    this.#end();
  }

  drop() {
    if (this.path) this.#editor.reel.pause();
    this.path = null;
  }

  get #take() {
    const { take } = this.#editor.performer;
    return this.path && take.state.text === this.#text ? take : null;
  }

  #end() {
    if (!this.path) return;
    this.path = null;
    queueMicrotask(() => this.#editor.dispatchEvent(new Event("state")));
  }
}
