// The form that edits a clip, and the file that its edits make. Each edit starts again from the file as it was given.

import { saveFile } from "../../page/download.js";
import { COMPANIONS, nameOf, stemOf } from "./companions.js";
import { runOn } from "./source.js";

const TICKS = ["mirror", "loop", "despike", "ground"];
const OF_THE_FILE = ["source_fps", "units"]; // these hold for every clip in it
const UNEDITED = { forms: new Map(), reading: {}, results: new Map(), version: null };

const made = new WeakMap(); // by the given version's files

function optionsOf({ first, last, fps, travel, ...ticks }) {
  return {
    trim: first || last ? `${first && Number(first)}:${last && Number(last) + 1}` : null,
    fps: Number(fps) || null,
    ...Object.fromEntries([...TICKS.filter((name) => ticks[name]), travel].filter(Boolean).map((name) => [name, true])),
  };
}

function run(job, version, options, signal) {
  return runOn({ ...version, options: { file: version.options.file } }, `edit_jobs.${job}`, options, signal);
}

/** Under the file's whole name, so that they hide the companions that it was given with. */
function holding(version, { data, ...answer }) {
  const { file } = version.options;
  const companions = Object.entries(COMPANIONS).flatMap(([kind, suffix]) =>
    answer[kind] ? [[file + suffix, new Blob([answer[kind]])]] : [],
  );
  return { ...version, files: new Map([...version.files, [file, new Blob([data])], ...companions]) };
}

export class ClipEdits {
  #given;

  /** `onApply(undo)` and `onSave(format)` are called for its buttons. */
  constructor(scene, onApply, onSave) {
    this.part = scene.querySelector(".edit-clip");
    this.form = this.part.querySelector("form");
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      onApply(false);
    });
    this.form.elements.undo.addEventListener("click", () => onApply(true));
    this.part.addEventListener("click", ({ target: { dataset } }) => dataset.saveAs && onSave(dataset.saveAs));
  }

  know(version) {
    this.#given = version;
    this.form.elements.source_fps.parentElement.hidden = !/\.bvh$/i.test(version.options.file);
  }

  /** The file with its edits. */
  get version() {
    return this.#state.version ?? this.#given;
  }

  get #state() {
    return made.get(this.#given.files) ?? UNEDITED;
  }

  /** What did not go as asked in a clip's edits. */
  troubles(clip) {
    return this.#state.results.get(clip)?.findings ?? [];
  }

  /** Fills the form with a clip's edits. `clip` is its name, or null for the one clip of its file. */
  show(clip) {
    const { forms, reading, results } = this.#state;
    this.form.reset();
    for (const [name, value] of Object.entries({ ...forms.get(clip), ...reading })) {
      this.form.elements[name][TICKS.includes(name) ? "checked" : "value"] = value;
    }
    this.form.elements.undo.hidden = !forms.has(clip);
    this.#tell(results.get(clip)?.changes ?? []);
  }

  /** Nothing changes until `accept(version)` has succeeded too. */
  async apply(clip, undo, accept, signal) {
    const given = this.#given;
    const entries = undo ? [] : [...new FormData(this.form)];
    const [reading, own] = [true, false].map((kind) =>
      Object.fromEntries(entries.filter(([name]) => OF_THE_FILE.includes(name) === kind)),
    );
    const state = { forms: new Map(this.#state.forms).set(clip, own), reading, results: new Map(), version: given };
    if (undo) state.forms.delete(clip);
    if (undo && state.forms.size) state.reading = this.#state.reading;
    let read = { source_fps: Number(state.reading.source_fps) || null, units: state.reading.units || null };
    for (const [each, form] of state.forms) {
      const answer = await run("edit", state.version, { clip: each, ...optionsOf(form), ...read }, signal);
      state.version = holding(state.version, answer);
      state.results.set(each, { findings: answer.findings, changes: answer.changes });
      read = {}; // the written file says it from here on
    }
    await accept(state.version);
    signal.throwIfAborted();
    made.set(given.files, state);
  }

  /** `locked` has the bytes of the file with its locks, if it has any. */
  async save(clip, to, locked, signal) {
    const version = locked ? holding(this.version, { data: locked }) : this.version;
    const { data, changes } = await run("save", version, { clip, to }, signal);
    const { forms, results } = this.#state;
    const words = [stemOf(nameOf(version.options.file)), forms.size && "edited", locked && "locked"];
    this.#tell([...(results.get(clip)?.changes ?? []), ...changes]);
    saveFile(`${words.filter(Boolean).join("-")}.${to}`, data);
  }

  #tell(changes) {
    const item = (textContent) => Object.assign(document.createElement("li"), { textContent });
    this.part.querySelector(".changes").replaceChildren(...changes.map(item));
  }
}
