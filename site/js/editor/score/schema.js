// Looks things up in the score's JSON Schema. The editor has no list of its own of actions, props or keys.

import { address } from "../../page/runtime.js";

const TAGS = ["do", "kind"]; // the keys that say which of several kinds an entry is

const flattened = new WeakMap();
let top = {};

export async function loadSchema() {
  const response = await fetch(address("score.schema.json"), { cache: "no-cache" }).catch(() => null);
  if (!response?.ok) throw new Error("Could not download the score’s schema. Check the connection.");
  top = await response.json();
}

/** The forms that a value may take. Null is left out: it only means that the key is not given. */
export function formsOf(schema) {
  if (!schema || typeof schema !== "object") return [];
  if (!flattened.has(schema)) flattened.set(schema, flatten(schema));
  return flattened.get(schema);
}

function flatten(schema) {
  if (schema.$ref) return formsOf(top.$defs[schema.$ref.split("/").pop()]);
  return (schema.anyOf ?? schema.oneOf)?.flatMap(formsOf) ?? (schema.type === "null" ? [] : [schema]);
}

/** The words that it may be, if it is one of a few. */
export const wordsOf = (schema) => formsOf(schema).flatMap((form) => form.enum ?? form.const ?? []);

export const takes = (schema, type) => formsOf(schema).some((form) => form.type === type);

export const tagOf = (form) => TAGS.find((tag) => form.properties?.[tag]);

/** Of several kinds of entry, those that `value` may be. */
function kindsFor(schema, value) {
  const forms = formsOf(schema);
  const own = forms.filter((form) => {
    const key = form.properties?.[tagOf(form)];
    return key && wordsOf(key).includes(value?.[tagOf(form)] ?? key.default);
  });
  return own.length ? own : forms;
}

/** The schema of whatever may stand at `path`. */
export function schemaAt(score, path) {
  let [schema, value] = [top, score];
  for (const key of path) {
    const forms = TAGS.includes(key) ? formsOf(schema) : kindsFor(schema, value);
    const own = (form) =>
      typeof key === "number" ? form.items : (form.properties?.[key] ?? form.additionalProperties);
    const found = forms.map(own).filter(Boolean);
    [schema, value] = [found.length === 1 ? found[0] : { anyOf: found }, value?.[key]];
  }
  return schema;
}

/** The kinds that the entry at `path` may be: one, once it says which. */
export const kindsAt = (score, path, entry) => kindsFor(schemaAt(score, path), entry);

/** Each action, or each kind of prop, as `{word, form}`. */
export const choicesAt = (path) =>
  formsOf(schemaAt({}, path)).flatMap((form) => wordsOf(form.properties[tagOf(form)]).map((word) => ({ word, form })));

export const inWords = (name) => String(name).replaceAll("_", " ");
export const titled = (name) => inWords(name).replace(/^./u, (first) => first.toUpperCase());
