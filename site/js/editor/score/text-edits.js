// Changes one value in a score's text. Everything else stays as the author typed it, comments included.
// jsonc-parser finds the places. Its own `modify` lays the neighbours out again and drops their comments.

import { createScanner, findNodeAtLocation, getNodeValue, parseTree } from "jsonc";

// What the command line reads past, besides comments: a code fence, and the odd spaces of a word processor.
const PASSED_OVER = /("(?:[^"\\\n]|\\.)*")|^\s*```\w*|```\s*$|[\u00a0\u200b\ufeff]/g;
const TOKEN = { comma: 5, lineComment: 12, blockComment: 13, lineBreak: 14, space: 15 }; // jsonc-parser's SyntaxKind
const CONTROL_CHARACTER = 16; // its ParseErrorCode for a tab in a string, which the command line allows

const plain = (text) => text.replace(PASSED_OVER, (all, string) => string ?? all.replace(/[^\n]/g, " "));
const treeOf = (text, errors = []) => parseTree(plain(text), errors, { allowTrailingComma: true });
const endOf = (node) => node.offset + node.length;
const spliced = (text, from, to, insert = "") => text.slice(0, from) + insert + text.slice(to);
const lineBefore = (text, offset) => text.slice(text.lastIndexOf("\n", offset - 1) + 1, offset);

/** What the text says. Null unless it is one JSON object, or `leniently` as much as can be made out. */
export function read(text, leniently = false) {
  const errors = [];
  const tree = treeOf(text, errors);
  const isSound = leniently || errors.every(({ error }) => error === CONTROL_CHARACTER);
  return tree?.type === "object" && isSound ? getNodeValue(tree) : null;
}

export const valueAt = (score, path) => path.reduce((value, key) => value?.[key], score);

/** `[from, to]` in the text, or null. */
export function rangeOf(text, path) {
  const node = findNodeAtLocation(treeOf(text), path);
  return node ? [node.offset, endOf(node)] : null;
}

/** On one line, as scores are written. */
export function written(value) {
  if (Array.isArray(value)) return `[${value.map(written).join(", ")}]`;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  const entries = Object.entries(value).filter(([, own]) => own !== undefined);
  return `{${entries.map(([key, own]) => `${JSON.stringify(key)}: ${written(own)}`).join(", ")}}`;
}

/** `undefined` removes the key or the item. What should hold it is made if need be. */
export function set(text, path, value) {
  const tree = treeOf(text);
  const [node, parent] = [path, path.slice(0, -1)].map((each) => findNodeAtLocation(tree, each));
  if (value === undefined) return node ? remove(text, node.parent.type === "property" ? node.parent : node) : text;
  if (node) return spliced(text, node.offset, endOf(node), written(value));
  if (!parent) return set(set(text, path.slice(0, -1), {}), path, value);
  const isEntry = value?.constructor === Object || path.length === 1 || (path.length === 2 && path[0] === "stage");
  return insert(text, parent, parent.children.at(-1), `${JSON.stringify(path.at(-1))}: ${written(value)}`, isEntry);
}

/** Into the list at `path`, after the item with the index `after`. */
export function add(text, path, value, after = -1) {
  const list = findNodeAtLocation(treeOf(text), path);
  if (!list) return add(set(text, path, []), path, value);
  return insert(text, list, list.children.at(after), written(value), true);
}

export function renameKey(text, path, name) {
  const [key] = findNodeAtLocation(treeOf(text), path).parent.children;
  return spliced(text, key.offset, endOf(key), JSON.stringify(name));
}

/** From `offset`: the next comma, if only comments come before it, and the end of the line, if nothing else does. */
function after(text, offset) {
  const scanner = createScanner(plain(text));
  const found = { comma: null, lineEnd: null };
  scanner.setPosition(offset);
  for (let kind = scanner.scan(); Object.values(TOKEN).includes(kind); kind = scanner.scan()) {
    if (kind === TOKEN.comma) found.comma ??= scanner.getTokenOffset();
    if (kind === TOKEN.lineBreak) found.lineEnd ??= scanner.getTokenOffset();
  }
  return found;
}

/** It gets a line of its own where the entry before it has one. */
function insert(text, parent, before, entry, wantsLine) {
  if (!before) return insertFirst(text, parent, entry, wantsLine);
  const [indent, end] = [lineBefore(text, before.offset), endOf(before)];
  if (indent.trim()) return spliced(text, end, end, `, ${entry}`);
  const { comma, lineEnd } = after(text, end);
  if (lineEnd === null || comma > lineEnd) return spliced(text, end, end, `,\n${indent}${entry}`);
  if (comma !== null) return spliced(text, lineEnd, lineEnd, `\n${indent}${entry},`);
  return spliced(spliced(text, lineEnd, lineEnd, `\n${indent}${entry}`), end, end, ",");
}

function insertFirst(text, parent, entry, wantsLine) {
  const [inside, indent] = [parent.offset + 1, /^\s*/.exec(lineBefore(text, parent.offset))[0]];
  if (!wantsLine) return spliced(text, inside, inside, entry);
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const { lineEnd } = after(text, inside);
  if (lineEnd !== null) return spliced(text, lineEnd, lineEnd, `\n${indent}${step}${entry}`);
  return spliced(text, inside, inside, `\n${indent}${step}${entry}\n${indent}`);
}

/** With one comma, and with its line if that leaves it empty. */
function remove(text, node) {
  const before = node.parent.children[node.parent.children.indexOf(node) - 1];
  const own = after(text, endOf(node)).comma;
  const rest = own === null ? text : spliced(text, own, own + 1);
  const [left, right] = [lineBefore(rest, node.offset), /[ \t]*\n?/y];
  right.lastIndex = endOf(node);
  const gap = right.exec(rest)[0];
  const isLast = gap.endsWith("\n") || own === null;
  let [from, to] = [node.offset, endOf(node) + (isLast ? 0 : gap.length)];
  if (!left.trim() && gap.endsWith("\n")) [from, to] = [from - left.length, to + gap.length];
  else if (isLast && left.trim()) from -= left.length - left.trimEnd().length;
  const removed = spliced(rest, from, to);
  const earlier = own === null && before ? after(text, endOf(before)).comma : null;
  return earlier === null ? removed : spliced(removed, earlier, earlier + 1);
}
