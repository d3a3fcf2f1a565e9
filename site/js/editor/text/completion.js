// Completes a score's keys, words and names, from the schema and from the score itself.

import { getLocation } from "jsonc";
import { namesFor } from "../score/names.js";
import { kindsAt, schemaAt, takes, wordsOf } from "../score/schema.js";
import { read, valueAt } from "../score/text-edits.js";

/** A source for CodeMirror. `known()` is what `namesFor` takes. */
export const completing = (known) => (context) => {
  const text = context.state.doc.toString();
  const { path, isAtPropertyKey, previousNode } = getLocation(text, context.pos);
  const isQuoted = text[previousNode?.offset] === '"' && context.pos < previousNode.offset + previousNode.length;
  const begun = isQuoted ? { from: previousNode.offset + 1 } : context.matchBefore(/"?[\w+-]*/);
  if (!isQuoted && !begun.text && !context.explicit) return null;
  const from = begun.from + Number(!isQuoted && begun.text.startsWith('"'));
  const score = read(text, true) ?? {};
  const entry = valueAt(score, path.slice(0, -1));
  const options = isAtPropertyKey ? keysFor(score, path, entry) : valuesFor(path, entry, { ...known(), score });
  const apply = (view, { label, isBare }, start, end) => {
    const { doc } = view.state;
    const opens = doc.sliceString(start - 1, start) === '"';
    const rest = opens ? (/^[^"\n,:}]*"/.exec(doc.sliceString(end, doc.lineAt(end).to))?.[0] ?? "") : "";
    const needsColon = isAtPropertyKey && !/^\s*:/.test(doc.sliceString(end + rest.length, end + rest.length + 9));
    const insert = (isBare ? label : JSON.stringify(label)) + (needsColon ? ": " : "");
    const first = start - Number(opens);
    view.dispatch({
      changes: { from: first, to: end + rest.length, insert },
      selection: { anchor: first + insert.length },
    });
  };
  return { from, options: options.map((option) => ({ ...option, apply })), validFor: /^[\w+-]*$/ };
};

function keysFor(score, path, entry) {
  const keys = new Map(
    kindsAt(score, path.slice(0, -1), entry).flatMap((kind) => Object.entries(kind.properties ?? {})),
  );
  const missing = [...keys].filter(([key]) => key === path.at(-1) || entry?.[key] === undefined);
  return missing.map(([label, { description }]) => ({ label, info: description }));
}

function valuesFor(path, entry, known) {
  const schema = schemaAt(known.score, path);
  if (takes(schema, "boolean")) return ["true", "false"].map((label) => ({ label, isBare: true }));
  const key = path.findLast((each) => typeof each === "string");
  return [...new Set([...wordsOf(schema), ...namesFor(key, schema, entry, known)])].map((label) => ({ label }));
}
