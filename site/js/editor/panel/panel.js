// What is selected: its keys, and for an actor what it can be told to do. On a phone it is a sheet over the page.

import { renamed, withKeys } from "../score/changes.js";
import { freshName, listed, namesIn, whoOf } from "../score/names.js";
import { choicesAt, inWords, kindsAt, titled } from "../score/schema.js";
import { valueAt } from "../score/text-edits.js";
import { button, element, group } from "./elements.js";
import { Form } from "./form.js";

// Giving the key on the left takes away those on the right, which cannot stand beside it.
const REPLACES = {
  until: ["speed"],
  speed: ["until"],
  follow: ["look_at"],
  along: ["to"],
  after: ["at"],
  at: ["after", "delay"],
  model: ["body", "colour", "proportions", "size"],
};

export class Panel {
  #editor;
  #element;
  #form = null;
  #built = ""; // what the form was made for

  constructor(editor, panel) {
    [this.#editor, this.#element] = [editor, panel];
    this.body = panel.querySelector(".panel-body");
    panel.querySelector('[data-action="close"]').addEventListener("click", () => this.close());
    panel.querySelector('[data-action="delete"]').addEventListener("click", () => editor.remove(editor.selected));
    panel.addEventListener("keydown", ({ key }) => key === "Escape" && this.close());
    editor.addEventListener("show", ({ detail }) => this.#update(detail));
  }

  close() {
    const hadFocus = this.#element.contains(document.activeElement);
    this.#element.hidden = true;
    this.#editor.select(null);
    if (hadFocus) this.opener?.focus({ preventScroll: true });
  }

  /** A menu, in place of what was selected. */
  showMenu(title, ...parts) {
    this.#editor.select(null);
    this.#fill(title, false, parts);
  }

  #fill(title, canDelete, parts) {
    const panel = this.#element;
    const isOpening = panel.hidden || panel.querySelector("h2").textContent !== title;
    if (!panel.contains(document.activeElement)) this.opener = document.activeElement;
    const byKeyboard = document.activeElement.matches(":focus-visible:not(input, [contenteditable])");
    const focused = this.body.contains(document.activeElement) && document.activeElement.name;
    panel.querySelector("h2").textContent = title;
    panel.querySelector('[data-action="delete"]').hidden = !canDelete;
    this.body.replaceChildren(...parts.filter(Boolean));
    panel.hidden = false;
    if (isOpening) this.body.scrollTop = 0;
    if (isOpening && byKeyboard) panel.focus({ preventScroll: true });
    else if (focused) this.body.querySelector(`[name="${focused}"]`)?.focus({ preventScroll: true });
  }

  #update(how) {
    const { selected: path, draft, known } = this.#editor;
    const entry = path && draft.score && valueAt(draft.score, path);
    const [kind] = entry ? kindsAt(draft.score, path, entry) : [];
    if (!kind?.properties) {
      if (this.#form) this.#element.hidden = true;
      [this.#form, this.#built] = [null, ""];
      return;
    }
    const names = [
      namesIn(draft.score.actors),
      namesIn(draft.score.props),
      listed(draft.score.choices).map((each) => each?.id),
    ];
    const built = JSON.stringify([path, kind.title, entry.do, entry.who, names, known.files, known.actors]);
    if (built !== this.#built) {
      this.#built = built;
      this.#form = new Form(kind, entry, known, (key, value) => this.#change(path, key, value));
      const canDelete = path.length > 1 && (path[0] !== "actors" || names[0].length > 1);
      this.#fill(titleOf(draft.score, path, entry), canDelete, [...this.#ownParts(path), this.#form.element]);
    }
    this.#form.show(entry, how === "history");
  }

  #change(path, key, value) {
    const replaced = (value === undefined ? [] : (REPLACES[key] ?? [])).map((other) => [other, undefined]);
    this.#editor.edit((text) => withKeys(text, path, { [key]: value, ...Object.fromEntries(replaced) }));
  }

  #ownParts(path) {
    const editor = this.#editor;
    if (path[0] !== "actors" && path[0] !== "props") return [];
    const name = element("input", { name: "its name", value: path[1], autocapitalize: "off", spellcheck: false });
    name.addEventListener("change", () => {
      if (name.value.trim() === path[1]) return;
      const fresh = freshName(editor.draft.score, name.value);
      editor.edit((text) => [renamed(text, path, fresh), [path[0], fresh]]);
    });
    const { actions = [] } = (path[0] === "actors" && editor.known.actors.find((each) => each.name === path[1])) || {};
    const buttons = choicesAt(["choices", 0])
      .filter(({ word }) => actions.includes(word))
      .map((each) =>
        button(titled(each.word), () => editor.tell(path[1], each), { do: each.word }, each.form.description),
      );
    const field = element("label", {}, element("span", { className: "name" }, "Name"), name);
    return [group("Do at the playhead", buttons), element("div", { className: "fields" }, field)];
  }
}

export function titleOf(score, path, entry = valueAt(score, path)) {
  if (!path.length) return "The film";
  if (path[0] === "choices") return `${titled(whoOf(score, entry))}: ${inWords(entry.do)}`;
  if (path[0] === "picture") return "Picture";
  if (typeof path.at(-1) === "string") return titled(path.at(-1));
  const noun = titled(path.at(-2)).replace(/s$/, "");
  return entry.name && path[0] === "stage" ? titled(entry.name) : `${noun} ${entry.name || path.at(-1) + 1}`;
}
