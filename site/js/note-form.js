// The form in which a note is written or edited: its text, its frames, its limb and its drawing.

import { Sketch } from "./sketch.js";

export const framesInWords = (first, last) => (last > first ? `Frames ${first}–${last}` : `Frame ${first}`);

export class NoteForm {
  #editing = null;
  #pinned = null; // the place of a drawing or of a note being edited, which no longer follows the playhead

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
    this.form.hidden = false;
  }

  get editing() {
    return this.#editing;
  }

  edit(note) {
    this.#editing = note;
    this.fields.text.value = note.text ?? "";
    if (this.room) {
      this.#offerLimbs(note.limb);
      this.sketch.begin(note.drawing ?? []);
      this.#pinned = { first: note.first ?? null, last: note.last ?? null, clip: note.clip ?? "" };
    }
    this.#refresh();
    this.fields.text.focus();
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
    room.addEventListener("clip", () => this.#offerLimbs(""));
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
    this.#editing = null;
    this.#pinned = null;
    this.fields.text.value = "";
    if (this.room) {
      this.sketch.begin([]);
      this.#draw(false);
      this.fields.where.value = this.room.range ? "range" : "frame";
      this.fields.limb.value = "";
    }
    this.#refresh();
    if (wasEditing) this.form.dispatchEvent(new Event("abandon"));
  }
}
