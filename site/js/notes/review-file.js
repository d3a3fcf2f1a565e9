// A review as a file: JSON in and out, and CSV out. rigproof.formats.review describes the format.

import { isAnswer, threadsOf } from "./threads.js";

export const KINDS = ["notes", "verdicts"];

const FORMAT = "rigproof-review";
const VERSION = 1;
const MAX_BYTES = 20_000_000;
const REQUIRED = { notes: ["id", "subject"], verdicts: ["id", "subject", "critic", "verdict"] };
const COLUMNS = [
  "kind",
  "subject",
  "clip",
  "first",
  "last",
  "limb",
  "critic",
  "status",
  "text",
  "drawing",
  "time",
  "cut",
];

const listOf = (test) => (value) => Array.isArray(value) && value.every(test);
const isText = (value) => typeof value === "string";
const isShare = (value) => typeof value === "number" && value >= 0 && value <= 1;
const isPoint = (value) => listOf(isShare)(value) && value.length === 2;
const isFrame = (value) => value === null || (Number.isInteger(value) && value >= 0 && value < 2 ** 31);
const RULES = [
  [["id", "subject", "cut", "time", "critic", "text", "clip", "limb"], isText],
  [["resolved", "deleted"], (value) => typeof value === "boolean"],
  [["first", "last"], isFrame],
  [["replaces", "fingerprints"], listOf(isText)],
  [["drawing"], listOf(listOf(isPoint))],
  [["verdict"], (value) => ["approved", "needs work"].includes(value)],
];

/** What is wrong with an entry, or nothing. */
export function faultOf(kind, entry) {
  const missing = REQUIRED[kind].find((key) => !entry?.[key]);
  if (missing) return `has no “${missing}”`;
  const wrong = RULES.flatMap(([keys, holds]) => keys.filter((key) => key in entry && !holds(entry[key])));
  return wrong.length > 0 ? `has a wrong “${wrong[0]}”` : "";
}

/** Resolves to `{notes, verdicts}`, or rejects with a sentence. */
export async function readReview(file) {
  const refuse = (why) => new Error(`${file.name}: ${why}`);
  if (file.size > MAX_BYTES) throw refuse(`a review file may have ${MAX_BYTES / 1e6} MB at most.`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.slice(0, 2).join()] ?? "utf-8";
  let review;
  try {
    review = JSON.parse(new TextDecoder(encoding).decode(bytes));
  } catch {
    throw refuse("this is not valid JSON. Import the file that “Save review” wrote, and not the CSV.");
  }
  if (review?.format !== FORMAT) throw refuse("this is not a Rigproof review.");
  if (!Number.isInteger(review.version) || review.version < 1) throw refuse("the version must be a whole number.");
  if (review.version > VERSION) {
    throw refuse(
      `this review is of version ${review.version}, and this site reads up to ${VERSION}. Build it with a newer Rigproof.`,
    );
  }
  for (const kind of KINDS) {
    if (!(kind in review)) review[kind] = [];
    if (!Array.isArray(review[kind])) throw refuse(`“${kind}” must be a list.`);
    for (const [index, entry] of review[kind].entries()) {
      const fault = faultOf(kind, entry);
      if (fault) throw refuse(`${kind}[${index}] ${fault}. Nothing was taken from this file.`);
    }
  }
  return review;
}

/** `pictures` has `[name, picture]`. They are left out from where the file would grow too large to be read again. */
export function asJson({ notes, verdicts }, pictures = []) {
  const lines = (entries) => `[${entries.map((entry) => `\n  ${JSON.stringify(entry)}`).join(",")}\n ]`;
  const said = `{\n "format": "${FORMAT}",\n "version": ${VERSION},\n "notes": ${lines(notes)},\n "verdicts": ${lines(verdicts)}`;
  let spare = 0.99 * MAX_BYTES - new Blob([said]).size;
  const named = pictures.map(([name, picture]) => `\n  ${JSON.stringify(name)}: "${picture}"`);
  const fitting = named.filter((line) => {
    spare -= line.length + 1;
    return spare > 0;
  });
  return `${said}${fitting.length > 0 ? `,\n "pictures": {${fitting.join(",")}\n }` : ""}\n}\n`;
}

export function asCsv({ notes, verdicts }) {
  const rows = [
    ...verdicts.map((each) => ({ ...each, kind: "verdict", status: each.verdict })),
    ...threadsOf(notes)
      .flatMap(({ note, answers }) => [note, ...answers])
      .map((each) => ({
        ...each,
        kind: isAnswer(each) ? "answer" : "note",
        status: isAnswer(each) ? "" : each.resolved ? "resolved" : "open",
        drawing: each.drawing?.length ? "yes" : "",
      })),
  ].filter((row) => !row.deleted);
  const lines = [COLUMNS, ...rows.map((row) => COLUMNS.map((column) => cell(row[column])))];
  return `\ufeff${lines.map((line) => `${line.join(",")}\r\n`).join("")}`; // without the mark, Excel guesses a code page
}

/** A spreadsheet runs a cell that starts like a formula, quoted or not. An apostrophe makes it text. */
function cell(value) {
  if (typeof value !== "string") return value ?? "";
  const text = /^(\s*[=+\-@＝＋－＠]|[\t\r])/.test(value) ? `'${value}` : value;
  return `"${text.replaceAll('"', '""')}"`;
}
