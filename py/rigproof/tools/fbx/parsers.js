// three.js's binary and text parsers, held to limits, and made to list objects and templates in the file's order.
import { BinaryParser, TextParser } from "three/addons/loaders/FBXLoader.js";

// site/docs/fbx.md states these.
const MAX_DEPTH = 32;
const MAX_RECORDS = 3_000_000;
const MAX_NUMBERS = 100_000_000;

const MAX_DEFLATE_RATIO = 1032; // the most that zlib can achieve
const ELEMENT_BYTES = { b: 1, c: 1, f: 4, i: 4, d: 8, l: 8 };
const SYNTAX = ",{};"; // the text parser takes these for syntax even between quotes
const STAND_INS = "\uf8f0\uf8f1\uf8f2\uf8f3";

/** Its message is a cause in words for the user, and `kind` picks the fix. */
export class Refusal extends Error {
  constructor(kind, cause) {
    super(cause);
    this.kind = kind;
  }
}

const cutShort = () => new Refusal("damaged", "the file is cut short");

function limit(count, most, what) {
  if (count > most) throw new Refusal("limit", `it is over the limit of ${most.toLocaleString("en")} ${what}`);
}

class Listing {
  objects = [];
  templates = new Map();
  records = 0;
  numbers = 0;

  count(depth, numbers) {
    this.numbers += numbers;
    limit(depth, MAX_DEPTH, "levels of nesting");
    limit(++this.records, MAX_RECORDS, "records");
    limit(this.numbers, MAX_NUMBERS, "numbers");
  }

  note(parent, node, id) {
    const { name: kind, attrName: name, attrType: type } = node;
    if (parent === "Objects") this.objects.push({ kind, id, name, type, node });
    if (kind === "PropertyTemplate") this.templates.set(id, node);
  }
}

export class Binary extends BinaryParser {
  listing = new Listing();
  #depth = 0;
  #isOver = false;

  /** The empty record after the last one ends the content. The footer's length varies, so it is no guide. */
  endOfContent() {
    return this.#isOver;
  }

  parseNode(reader, version) {
    const [start, width] = [reader.getOffset(), version >= 7500 ? 8 : 4];
    if (start + 3 * width >= reader.size()) throw cutShort();
    const end = reader.dv.getUint32(start, true);
    if (end > reader.size()) throw cutShort();
    this.listing.count(++this.#depth, reader.dv.getUint32(start + width, true));
    const node = super.parseNode(reader, version);
    if (node && reader.getOffset() !== end) throw new Error(`the record at byte ${start} has the wrong length`);
    this.#isOver = --this.#depth === 0 && !node;
    return node;
  }

  parseSubNode(name, node, subNode) {
    this.listing.note(name, subNode, subNode.propertyList[0]);
    subNode.singleProperty ||= Array.isArray(subNode.propertyList[0]); // some exporters end it with an empty record
    if (name !== "Objects") super.parseSubNode(name, node, subNode);
  }

  /** An array is only counted now, so that no memory is spent on a file that is over the limits. `load` reads it. */
  parseProperty(reader) {
    const start = reader.getOffset();
    const bytes = ELEMENT_BYTES[String.fromCharCode(reader.dv.getUint8(start))];
    if (!bytes) return super.parseProperty(reader);
    reader.skip(1);
    const [count, isCompressed, stored] = [reader.getUint32(), reader.getUint32(), reader.getUint32()];
    this.listing.count(0, count);
    if (isCompressed && count * bytes > stored * MAX_DEFLATE_RATIO)
      throw new Error(`the array at byte ${start} is short`);
    reader.skip(isCompressed ? stored : count * bytes);
    const load = () => {
      reader.offset = start;
      return super.parseProperty(reader);
    };
    return Object.assign([], { load });
  }
}

export class Text extends TextParser {
  listing = new Listing();

  parse(text) {
    return super.parse(this.#laidOut(text));
  }

  parseNodeAttr(attributes) {
    this.attributes = super.parseNodeAttr(attributes);
    return this.attributes;
  }

  pushStack(node) {
    this.listing.note(this.getCurrentNode()?.name, node, this.attributes.id);
    super.pushStack(node);
  }

  /** The parser goes by tabs and not by braces, and wants each record on one line. */
  #laidOut(text) {
    const lines = [];
    let depth = 0;
    for (const [written] of text.matchAll(/[^\n]+/g)) {
      const line = written
        .replace(/"[^"]*"/g, (quoted) => swapped(quoted, /[,{};]/g, SYNTAX, STAND_INS))
        .replace(/;.*/, "")
        .replace(/^(\s*\w+)-(?=\w+:)/, "$1_")
        .trim();
      if (!line) continue;
      if (line[0] === "}" && --depth < 0) throw new Error("it closes a brace that is not open");
      this.listing.count(depth, commasIn(line));
      if (/^(\w+:|})/.test(line) || !lines.length) lines.push("\t".repeat(depth) + line.replace(/^(\w+:)\s*/, "$1 "));
      else lines[lines.length - 1] += line;
      if (line.endsWith("{")) depth++;
    }
    if (depth > 0) throw cutShort();
    return lines.join("\n");
  }
}

const swapped = (text, pattern, from, to) => text.replace(pattern, (sign) => to[from.indexOf(sign)]);

export const asWritten = (text) => swapped(text, /[\uf8f0-\uf8f3]/g, STAND_INS, SYNTAX);

function commasIn(line) {
  let count = 0;
  for (let at = line.indexOf(","); at >= 0; at = line.indexOf(",", at + 1)) count++;
  return count;
}
