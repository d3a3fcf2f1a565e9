// The keys of one entry of the score as a small form, made from the schema.

import { namesFor } from "../score/names.js";
import { formsOf, inWords, takes, titled, wordsOf } from "../score/schema.js";
import { read, written } from "../score/text-edits.js";
import { element } from "./elements.js";

const ALWAYS_SHOWN = [
  "at",
  "to",
  "on",
  "over",
  "until",
  "position",
  "facing",
  "title",
  "height",
  "size",
  "shape",
  "angle",
  "head",
  "tail",
  "forward",
];
const LEFT_OUT = ["version", "$schema", "kind"];
const ONLY_NAMES = ["who", "limb", "prop", "on", "after", "model", "actor", "follow"];

/** What a field shows: a place is typed without its brackets. */
function shown(value) {
  if (value === undefined || value === null) return "";
  return typeof value === "string" ? value : written(value).replace(/^\[(.*)\]$/, "$1");
}

/** What was typed, as the first form of the key that it fits. What fits none is left for the reader to explain. */
function typed(text, schema, names) {
  if (!text.trim()) return undefined;
  if (names.includes(text) || formsOf(schema).every(({ type }) => type === "string")) return text;
  if (!takes(schema, "array") && /^\s*-?\d*,\d+\s*$/.test(text)) return Number(text.replace(",", "."));
  if ((takes(schema, "number") || takes(schema, "integer")) && Number.isFinite(Number(text))) return Number(text);
  const numbers = text
    .trim()
    .split(/[\s,;]+/)
    .map(Number);
  const isListOfPlaces = formsOf(schema).some(({ items }) => takes(items, "array"));
  if (numbers.every(Number.isFinite)) return isListOfPlaces ? [numbers] : numbers;
  const list = read(`{"list": [${text}]}`)?.list;
  if (!list) return isListOfPlaces ? text.split(",").map((name) => name.trim()) : text.trim();
  return list.length === 1 && !isListOfPlaces ? list[0] : list;
}

function controlFor(key, schema, names, isRequired) {
  const [words, [form]] = [wordsOf(schema), formsOf(schema)];
  if (form.type === "boolean") return element("input", { type: "checkbox" });
  if (key === "colour") return element("input", { type: "color" });
  if ((words.length && formsOf(schema).length === 1) || (ONLY_NAMES.includes(key) && !takes(schema, "array"))) {
    const unset = isRequired ? [] : [new Option(schema.default ? `(${inWords(schema.default)})` : "", "")];
    const options = [...words, ...names].map(
      (word) => new Option(key === "limb" || words.length ? inWords(word) : word, word),
    );
    return element("select", {}, ...unset, ...options);
  }
  const isNumber = formsOf(schema).every(({ type }) => type === "number" || type === "integer");
  const inputMode = isNumber && form.minimum >= 0 ? "decimal" : "text"; // a phone's keypad has no minus
  return element("input", {
    inputMode,
    placeholder: shown(schema.default),
    autocapitalize: "off",
    spellcheck: false,
    autocomplete: "off",
  });
}

/** `change(key, value)` is called with undefined for a field that was emptied. */
export class Form {
  #controls = new Map();

  constructor(kind, entry, known, change) {
    const keys = Object.keys(kind.properties).filter((key) => isField(key, kind.properties[key]));
    const isFirst = (key) => key in entry || kind.required?.includes(key) || ALWAYS_SHOWN.includes(key);
    const fields = (wanted) =>
      element("div", { className: "fields" }, ...wanted.map((key) => this.#field(key, kind, entry, known, change)));
    const others = keys.filter((key) => !isFirst(key));
    const isShort = others.length < 4;
    this.help = element("p", { className: "quiet" }, kind.description);
    const more = !isShort && element("details", {}, element("summary", {}, "More keys"), fields(others));
    this.element = element("div", {}, fields([...keys.filter(isFirst), ...(isShort ? others : [])]), more, this.help);
  }

  /** The field that is being typed in is left alone, unless `all`. */
  show(entry, all) {
    for (const [key, { control, schema }] of this.#controls) {
      const value = entry[key];
      if (control.type === "checkbox") control.checked = Boolean(value ?? schema.default);
      else if (control.type === "color") control.value = value ?? schema.default ?? "#888888";
      else if (all || control !== document.activeElement) control.value = shown(value);
      if (control.selectedIndex < 0) control.append(new Option(shown(value), shown(value), true, true));
    }
  }

  #field(key, kind, entry, known, change) {
    const schema = kind.properties[key];
    const isTag = key === "do";
    const { actions } = known.actors.find(({ name }) => name === entry.who) ?? {};
    const own =
      isTag && actions ? { enum: wordsOf(schema).filter((word) => actions.includes(word)), type: "string" } : schema;
    const names = namesFor(key, schema, entry, known);
    const control = Object.assign(controlFor(key, own, names, kind.required?.includes(key)), { name: key });
    const offers = control.type === "text" && names.length > 0;
    const list = offers && element("datalist", { id: `names-${key}` }, ...names.map((name) => new Option(name)));
    if (list) control.setAttribute("list", list.id);
    control.addEventListener("change", () => {
      const ticked = control.checked === Boolean(schema.default) ? undefined : control.checked;
      change(key, control.type === "checkbox" ? ticked : typed(control.value, schema, names));
    });
    control.addEventListener("focus", () => {
      this.help.textContent = schema.description ? `${titled(key)}: ${schema.description}` : (kind.description ?? "");
    });
    this.#controls.set(key, { control, schema });
    return element(
      "label",
      { title: schema.description ?? "" },
      element("span", { className: "name" }, titled(key)),
      control,
      list,
    );
  }
}

/** Groups of keys and lists of entries are left to the text. */
function isField(key, schema) {
  const holdsEntries = (form) => form.type === "object" || formsOf(form.items).some(({ type }) => type === "object");
  const isFixed = key === "do" && wordsOf(schema).length === 1;
  return !LEFT_OUT.includes(key) && !isFixed && !formsOf(schema).every(holdsEntries);
}
