// A subject's notes: the list, and their place on the timeline and the picture.

import { newId } from "../page/storage.js";
import { NoteChanges } from "./changes.js";
import { ignoreDoublePresses } from "./double-press.js";
import { NoteForm } from "./form.js";
import { noteItem } from "./item.js";
import { inheritedBy, momentOf, placedNotes } from "./moments.js";
import { attachOpenNotes } from "./open-notes.js";
import { keepPicture, publishPictures, smallPicture } from "./pictures.js";
import { attachName } from "./reviewer.js";
import "./review-sharing.js";
import { store } from "./review-store.js";
import { attachUndoBar } from "./undo-bar.js";
import { attachVerdicts } from "./verdicts.js";

const SAID_LETTERS = 140; // of a note that is stepped to, over the picture

class Notes {
  #notes = []; // as `placedNotes` gives them
  #stills = new Map();
  #listed = null; // the notes in the list, as text
  #drawn = []; // those of this clip that have a drawing

  constructor(panel, room) {
    this.panel = panel;
    this.room = room;
    this.list = panel.querySelector('[data-list="notes"]');
    const [published, outlines] = [...panel.querySelectorAll("script")].map((each) => JSON.parse(each.textContent));
    this.outlines = new Map(Object.entries(outlines));
    publishPictures(published);
    store.publish(published);
    const name = attachName(panel.querySelector('[name="critic"]'));
    const offerUndo = attachUndoBar(panel.querySelector(".undo"));
    const onSave = (fields, older) => (older ? this.changes.edit(older, fields) : this.changes.add(fields));
    const onRestored = ({ id }) => this.#itemOf(id)?.focus();
    const remember = (note) => this.#remember(note);
    this.changes = new NoteChanges(panel.dataset, { name, offerUndo, onRestored, remember });
    this.showOpenNotes = attachOpenNotes(panel, room, (note) => this.#visit(note));
    this.form = new NoteForm(panel, room, { onSave, offerUndo });
    attachVerdicts(panel, name, offerUndo);
    ignoreDoublePresses(panel);
    panel.addEventListener("editing", () => this.#showDrawings(), { capture: true });
    store.addEventListener("change", () => this.#show());
    room?.addEventListener("clip", () => this.#show());
    for (const type of ["frame", "view"]) room?.addEventListener(type, () => this.#showDrawings());
    room?.addEventListener("note", ({ detail }) => {
      const { view } = this.#notes.find(({ id }) => id === detail) ?? {};
      if (view) room.setView?.(view);
      this.#itemOf(detail)?.focus();
    });
    this.#show();
  }

  #show() {
    const { notes, verdicts } = store.of(this.panel.dataset.subject);
    const isShown = (entry) => !entry.deleted;
    const inherited = inheritedBy(this.panel.dataset.subject, store.latest().notes, this.outlines);
    this.#notes = placedNotes([...new Set([...notes, ...inherited])], this.panel.dataset.cut, this.outlines);
    const listed = JSON.stringify([this.#notes, this.#notes.some(({ followed }) => followed) && this.room?.clip]);
    // Making the list anew would take the focus away, and lose a click that has begun.
    if (listed !== this.#listed) this.list.replaceChildren(...this.#notes.map((note) => this.#item(note)));
    this.#listed = listed;
    this.showOpenNotes(this.#notes);
    this.panel.querySelector("[data-unseen]").hidden = this.#notes.length > 0 || verdicts.some(isShown);
    this.panel.querySelector(".refused").hidden = !store.refused;
    if (!this.room) return;
    this.#linkToComparison();
    const timed = this.#notes.filter((note) => this.#isOnShow(note));
    const spans = timed.map((note) => ({ ...note, text: note.text ?? "", last: Math.max(note.last ?? 0, note.first) }));
    this.room.showNotes(spans);
    this.#drawn = spans.filter((note) => note.drawing?.length && !note.followed?.gone);
    this.#showDrawings();
  }

  #linkToComparison() {
    const { clip } = this.room;
    const keys = new URLSearchParams({ b: this.panel.dataset.subject, ...(clip && { b_clip: clip }) });
    this.panel.querySelector("[data-compare]").hash = `${keys}`.replaceAll("%2F", "/");
  }

  #showDrawings() {
    if (!this.room) return;
    const { frame } = this.room;
    const edited = this.form.editing?.id;
    const inTheForm = ({ id, replaces }) => id === edited || replaces?.includes(edited);
    const here = this.#drawn.filter((note) => note.first <= frame && frame <= note.last && !inTheForm(note));
    const inRegister = here.filter(({ view }) => !view || (this.room.hasView?.(view) ?? true));
    this.form.sketch.show(inRegister.flatMap((note) => note.drawing));
  }

  #itemOf(id) {
    return this.list.children[this.#notes.findIndex((note) => note.id === id)];
  }

  #item(note) {
    return noteItem(this.panel, note, {
      still: (frame) => this.#isOnShow(note) && this.#still(frame),
      hasFrames: Boolean(this.room),
      go: () => this.#goTo(note),
      resolve: () => this.#itemOf(this.changes.toggleResolved(note.stored).id).focus(),
      edit: () => this.#edit(note),
      answer: (text) => {
        this.changes.answer(note, text);
        this.#itemOf(note.id).focus();
      },
      remove: (entry, answers) => {
        this.changes.delete(entry, answers);
        this.panel.querySelector(".undo button").focus({ preventScroll: true });
      },
    });
  }

  #isOnShow(note) {
    return Number.isInteger(note.first) && (note.clip ?? "") === this.room?.clip;
  }

  /** This cut's picture of a frame. The list is made anew at each change, and asks again. */
  #still(frame) {
    const key = `${frame} ${this.room.clip}`;
    if (!this.#stills.has(key)) this.#stills.set(key, this.room.still(frame, smallPicture));
    return this.#stills.get(key).then((picture) => picture ?? void this.#stills.delete(key));
  }

  /** The note is stored at once, and its picture when that has been drawn. */
  #remember(note) {
    const found = momentOf(note, this.outlines.get(note.clip ?? ""));
    const moment = found && { ...found, page: this.panel.dataset.subject };
    if (!this.#isOnShow(note)) return { moment, picture: undefined };
    const picture = newId();
    keepPicture(picture, this.room.still(note.first, smallPicture));
    return { moment, picture };
  }

  async #visit(note) {
    this.#itemOf(note.id).scrollIntoView({ block: "nearest" });
    if (!this.room || !Number.isInteger(note.first)) return;
    await this.#goTo(note);
    this.room.say(note.text?.slice(0, SAID_LETTERS) ?? "");
  }

  async #goTo(note) {
    const { room } = this;
    await this.form.place.whileLooking(async () => {
      if (note.clip && note.clip !== room.clip) await room.openClip?.(note.clip);
      room.setRange(note.last > note.first ? [note.first, note.last] : null);
      room.seek(note.first);
    });
    if (note.view) room.setView?.(note.view);
    room.picture.scrollIntoView({ block: "nearest" });
  }

  async #edit(note) {
    this.form.edit(note); // first, so that an unfinished note keeps the frame that it was on
    if (this.room && Number.isInteger(note.first)) await this.#goTo(note);
  }
}

/**
 * `room` is null on a page without frames. Otherwise it has `frame`, `range`, `clip`, `limbs`, `picture`, `seek`,
 * `setRange`, `pause`, `say`, `showNotes` and `still(frame, copy)`, which resolves to `copy` of a video or a canvas that
 * shows the frame, or to null. It fires "frame", "range" and "note". A room of several clips also has
 * `openClip` and fires "clip"; one with a camera has `view`, `setView` and `hasView` and fires "view", so that a
 * drawing keeps its viewpoint.
 */
export function attachNotes(room) {
  new Notes(document.querySelector("[data-notes]"), room);
}
