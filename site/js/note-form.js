// The form in which a note is written or edited: its text, its frames, its limb and its drawing.

import { Sketch } from "./sketch.js";
import { withStorage } from "./storage.js";

export const framesInWords = (first, last) => (last > first ? `Frames ${first}–${last}` : `Frame ${first}`);

export class NoteForm {
  #editing = null;
  #pinned = null; // the place of a drawing or of a note being edited, which no longer follows the playhead
  #waiting = []; // unfinished notes that an edit has interrupted

  /** `onSave(fields, older)` gets the note, and the one that was edited if any. `room` is null on a page without frames. */
  constructor(panel, room, onSave) {
    this.form = panel.querySelector(".composer");
    this.fields = this.form.elements;
    this.room = room;
    this.onSave = onSave;
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#save();
    });
    this.fields.text.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) this.form.requestSubmit();
    });
    this.#button("cancel").addEventListener("click", () => this.#clear());
    if (room) this.#joinRoom(panel.querySelector('[data-item="sketch"]').content.firstElementChild.cloneNode(true));
    this.#outliveThePage();
    this.form.hidden = false;
  }

  get editing() {
    return this.#editing;
  }

  /** What was being written comes back, on its own frames, once this edit is saved or cancelled. */
  edit(note) {
    if (this.#editing?.id !== note.id) {
      const draft = this.#draft();
      if (draft) this.#waiting.push({ ...draft, pinned: this.room && this.#place() });
      const pinned = { first: note.first ?? null, last: note.last ?? null, clip: note.clip ?? "" };
      this.#fill({ ...note, editing: note, pinned: this.room && pinned });
    }
    this.fields.text.focus();
  }

  /** What the form holds that is not saved, or null. */
  #draft() {
    const [text, limb, drawing] = [this.fields.text.value, this.fields.limb.value, this.sketch?.strokes ?? []];
    const words = ({ text = "", drawing = [] }) => JSON.stringify([text.trim(), drawing]);
    const draft = { text, limb, drawing, editing: this.#editing, pinned: this.#pinned };
    return words(draft) === words(this.#editing ?? {}) ? null : draft;
  }

  #fill({ text = "", limb = "", drawing = [], editing = null, pinned = null } = {}) {
    this.#editing = editing;
    this.#pinned = pinned;
    this.fields.text.value = text;
    if (this.room) {
      this.#offerLimbs(limb);
      this.sketch.begin(drawing);
      this.fields.where.value = this.room.range ? "range" : "frame";
    }
    this.#refresh();
  }

  /** A critic follows a link in the middle of a note, and a phone drops a hidden tab without asking. */
  #outliveThePage() {
    const key = `rigproof-drafts 1 ${location.pathname.replace(/index\.html$/, "")}`;
    this.#waiting = withStorage((kept) => JSON.parse(kept.getItem(key)), "sessionStorage") ?? [];
    if (this.#waiting.length > 0) this.#fill(this.#waiting.pop());
    const keep = () => {
      const drafts = JSON.stringify([...this.#waiting, this.#draft()].filter(Boolean));
      withStorage((kept) => kept.setItem(key, drafts), "sessionStorage");
    };
    document.addEventListener("visibilitychange", keep);
    addEventListener("pagehide", keep);
  }

  #button(action) {
    return this.form.querySelector(`[data-action="${action}"]`);
  }

  #joinRoom(layer) {
    const { room, fields } = this;
    this.sketch = new Sketch(layer, room.picture, { onStroke: () => this.#pin(), onDone: () => this.#draw(false) });
    fields.where.append(new Option("", "frame"), new Option("", "range"), new Option("No frame", "none"));
    fields.text.addEventListener("focus", () => room.pause());
    room.addEventListener("frame", () => this.#refresh());
    room.addEventListener("range", () => {
      fields.where.value = room.range ? "range" : "frame";
      this.#refresh();
    });
    room.addEventListener("clip", () => this.#offerLimbs(this.#pinned ? fields.limb.value : ""));
    this.#button("draw").addEventListener("click", () => this.#draw(!this.sketch.active));
    for (const control of [fields.where, fields.limb, this.#button("draw")]) control.hidden = false;
    this.#offerLimbs("");
    this.#refresh();
  }

  #offerLimbs(chosen = "") {
    const limbs = [...new Set([...this.room.limbs, chosen])].filter(Boolean);
    this.fields.limb.replaceChildren(new Option("Any limb", ""), ...limbs.map((limb) => new Option(limb, limb)));
    this.fields.limb.value = chosen;
  }

  #draw(on) {
    this.sketch.active = on;
    this.#button("draw").setAttribute("aria-pressed", on);
    this.room.pause();
    (on ? this.room.picture : this.form).scrollIntoView({ block: "nearest" });
  }

  #place() {
    if (this.#pinned) return this.#pinned;
    const { frame, range, clip } = this.room;
    const [first, last] = { frame: [frame, frame], range, none: [null, null] }[this.fields.where.value] ?? [
      frame,
      frame,
    ];
    return { first, last, clip };
  }

  #pin() {
    if (this.#place().first === null) {
      this.#pinned = null;
      this.fields.where.value = "frame";
    }
    this.#pinned = { ...this.#place(), ...(this.room.view && { view: this.room.view() }) };
    this.#refresh();
  }

  #refresh() {
    this.#button("cancel").hidden = !this.#editing && !this.#pinned;
    const label = this.#editing ? "Save note" : "Add note";
    if (this.#button("add").textContent !== label) this.#button("add").textContent = label;
    if (!this.room) return;
    const { where } = this.fields;
    const [atFrame, inRange] = where.options;
    const { first, last } = this.#pinned ?? { first: this.room.frame };
    if (this.#pinned) where.value = first === null ? "none" : "frame";
    where.disabled = Boolean(this.#pinned);
    atFrame.text = framesInWords(first, last);
    inRange.disabled = !this.room.range;
    inRange.text = this.room.range ? framesInWords(...this.room.range) : "A range: set one first";
  }

  #save() {
    const text = this.fields.text.value.trim();
    const drawing = this.sketch?.strokes ?? [];
    if (!text && drawing.length === 0) return this.fields.text.focus();
    const note = { text, ...(this.room && { ...this.#place(), limb: this.fields.limb.value, drawing }) };
    const older = this.#editing;
    this.#clear();
    this.onSave(note, older);
  }

  #clear() {
    const wasEditing = this.#editing;
    this.#fill(this.#waiting.pop());
    if (this.room) this.#draw(false);
    if (wasEditing) this.form.dispatchEvent(new Event("abandon"));
  }
}
