// The score in hand. Its text is the one source of truth: every edit, on the stage or typed, is a new text.

import { read } from "./score/text-edits.js";

const MAX_UNDO = 500;
const TYPING_PAUSE_MS = 800; // keys closer together than this are undone together

/** Fires "change", with how: "edit", "typed", "history" or "open". A state is `{slot, name, text, files}`. */
export class Draft extends EventTarget {
  state = null;
  score = null; // what the text says, or null while it is not JSON
  #past = [];
  #future = [];
  #typedAtMs = -Infinity;

  get canUndo() {
    return this.#past.length > 0;
  }

  get canRedo() {
    return this.#future.length > 0;
  }

  /** Another score. Undo leads back to this one. */
  open(state) {
    this.#go(state, "open");
  }

  /** `files` is a Map of Blobs by path from the score's folder, and is never changed. */
  edit(text, files = this.state.files) {
    if (text !== this.state.text || files !== this.state.files) this.#go({ ...this.state, text, files }, "edit");
  }

  type(text) {
    const goesOn = performance.now() - this.#typedAtMs < TYPING_PAUSE_MS;
    if (goesOn) this.#show({ ...this.state, text }, "typed");
    else this.#go({ ...this.state, text }, "typed");
  }

  undo() {
    this.#move(this.#past, this.#future);
  }

  redo() {
    this.#move(this.#future, this.#past);
  }

  #move(from, to) {
    if (!from.length) return;
    to.push(this.state);
    const state = from.pop();
    this.#show(state, state.slot === this.state.slot ? "history" : "open");
  }

  #go(state, how) {
    if (this.state) this.#past = [...this.#past.slice(1 - MAX_UNDO), this.state];
    this.#future = [];
    this.#show(state, how);
  }

  #show(state, how) {
    [this.state, this.score] = [state, read(state.text)];
    this.#typedAtMs = how === "typed" ? performance.now() : -Infinity;
    this.dispatchEvent(new CustomEvent("change", { detail: how }));
  }
}
