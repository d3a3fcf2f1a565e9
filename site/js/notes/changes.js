// What a critic can do to a subject's notes, and how each thing is undone.

import { subjectOf } from "./fingerprints.js";
import { contentOf, placeOf, wordsOf } from "./form.js";
import { store } from "./review-store.js";
import { isAnswer } from "./threads.js";

const CONTENT = ["text", "drawing", "view", "first", "last", "clip", "limb", "cut", "moment", "picture"];

export class NoteChanges {
  /**
   * `name()` gives the critic's, and `onRestored(note)` is called with one that has come back.
   * `remember(fields)` gives the `moment` and the `picture` of a note on those frames of this cut.
   */
  constructor({ subject, cut }, { name, offerUndo, onRestored, remember }) {
    Object.assign(this, { subject, cut, name, offerUndo, onRestored, remember });
  }

  add(fields) {
    const { subject, cut } = this;
    store.add(
      "notes",
      { subject, cut, critic: this.name(), ...fields, ...this.remember(fields), resolved: false },
      [],
      true,
    );
  }

  answer(note, text) {
    const [subject, { cut }] = [this.#ownerOf(note), this];
    store.add("notes", { subject, cut, critic: this.name(), text, answer_to: note.id }, [], true);
  }

  /**
   * Edited text or strokes are signed by the editor, and new frames or strokes belong to the cut on show.
   * `shown` has the frames that the note has followed its moment to, and the entry itself as `stored`.
   */
  edit(shown, fields) {
    const [note, edited] = [shown.stored ?? shown, { ...shown, ...fields }];
    if (contentOf(edited) === contentOf(shown)) return;
    const reworded = wordsOf(edited) !== wordsOf(note);
    const redrawn = wordsOf({ drawing: edited.drawing }) !== wordsOf({ drawing: note.drawing });
    const replaced =
      redrawn || placeOf(edited) !== placeOf(shown) || (note.cut === this.cut && edited.limb !== note.limb);
    const signature = reworded && { critic: this.name() };
    const place = replaced ? { cut: this.cut, ...this.remember(edited) } : { first: note.first, last: note.last };
    const after = this.#change(note, { ...fields, ...signature, ...place }, reworded);
    const keys = after.critic === note.critic ? CONTENT : [...CONTENT, "critic"];
    const before = Object.fromEntries(keys.map((key) => [key, note[key]]));
    this.offerUndo("The note is changed.", () => this.onRestored(this.#change(after, before)));
  }

  toggleResolved(note) {
    return this.#change(note, { resolved: !note.resolved });
  }

  /** The entry that replaces a deleted note holds none of its text. Its answers go and come back with it. */
  delete(note, answers = []) {
    const entries = [...answers, note];
    const gone = new Map(
      entries.map((each) => [each, store.add("notes", { subject: each.subject, deleted: true }, [each])]),
    );
    const restore = (entry) => {
      const heirs = store.heirsOf("notes", gone.get(entry));
      return heirs.find((each) => !each.deleted) ?? store.add("notes", entry, heirs);
    };
    this.offerUndo(`The ${isAnswer(note) ? "answer" : "note"} is deleted.`, () => {
      const back = restore(note);
      for (const answer of answers) restore(answer);
      this.onRestored(back);
      store.sign(this.name(), true);
    });
  }

  /**
   * Meanwhile the note may have been resolved, signed or deleted, here or in another tab, and that version is replaced.
   * One with other words or frames stays beside this one.
   */
  #change(note, fields, isOwn) {
    const heirs = store.heirsOf("notes", note).filter((each) => each.deleted || contentOf(each) === contentOf(note));
    const now = heirs.find((each) => !each.deleted) ?? note;
    return store.add("notes", { ...now, ...fields, subject: this.#ownerOf(note) }, [note, ...heirs], isOwn);
  }

  /** A note that this page shows from a kept earlier cut stays that cut's. */
  #ownerOf(note) {
    return (note.moment?.page === this.subject && subjectOf(note)) || this.subject;
  }
}
