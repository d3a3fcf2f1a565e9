// The site's notes and verdicts in this browser. Entries never change, and each has a storage key of its own, so two
// tabs cannot overwrite each other. The store fires "change".

import { faultOf, KINDS } from "./review-file.js";
import { address } from "./runtime.js";

const PREFIX = `rigproof-review 1 ${new URL(address("")).pathname} `; // several sites may share a host

const newId = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(8)), (byte) => byte.toString(16).padStart(2, "0")).join("");

/** The same for equal entries, whatever the order of their keys. */
function textOf(entry) {
  const ordered = (_, value) =>
    value?.constructor === Object
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  return JSON.stringify(entry, ordered);
}

/** An id is not enough for a key: a file edited by hand may give one id to two different entries. */
function keyOf(kind, entry) {
  let hash = 0;
  for (const char of textOf(entry)) hash = (Math.imul(hash, 31) + char.codePointAt(0)) | 0;
  return `${PREFIX}${kind} ${entry.id} ${hash}`;
}

class ReviewStore extends EventTarget {
  refused = false;
  #published = new Map(); // each by key, to [kind, entry]
  #unstored = new Map();

  constructor() {
    super();
    this.#write(`${PREFIX}trial`, "");
    this.#erase(`${PREFIX}trial`);
    addEventListener("storage", ({ key }) => (key === null || key.startsWith(PREFIX)) && this.#changed());
    addEventListener("pageshow", ({ persisted }) => persisted && this.#changed());
  }

  /** Whether leaving the page would lose something. */
  get atRisk() {
    return this.#unstored.size > 0;
  }

  /** Takes entries that came with the site. They are not stored: the site has them. */
  publish(review) {
    for (const kind of KINDS) for (const entry of review[kind]) this.#published.set(keyOf(kind, entry), [kind, entry]);
  }

  /** `{notes, verdicts}` that nothing replaces, deleted ones included, oldest first. */
  latest() {
    const all = [...this.#current().values()].sort(([, a], [, b]) => (a.time ?? "").localeCompare(b.time ?? ""));
    return Object.fromEntries(KINDS.map((kind) => [kind, all.filter(([of]) => of === kind).map(([, entry]) => entry)]));
  }

  /** Stores a new entry in place of the `older` ones, and returns it. */
  add(kind, fields, older = []) {
    const replaces = [...new Set(older.flatMap((entry) => [...(entry.replaces ?? []), entry.id]))];
    const entry = { ...fields, id: newId(), time: new Date().toISOString(), replaces };
    this.#renameTwins(kind, older);
    if (this.#keep(kind, entry)) for (const old of older) this.#erase(keyOf(kind, old));
    this.#changed();
    return entry;
  }

  /** Returns how many of its entries were news. */
  merge(review) {
    const before = this.#current();
    const replaced = replacedBy(before);
    for (const kind of KINDS) for (const entry of review[kind]) if (!replaced.has(entry.id)) this.#keep(kind, entry);
    this.#changed();
    return [...this.#current().keys()].filter((key) => !before.has(key)).length;
  }

  /** A note that was copied by hand shares its original's id, and must not be replaced along with it. */
  #renameTwins(kind, older) {
    const keys = older.map((old) => keyOf(kind, old));
    for (const [key, [of, twin]] of this.#current()) {
      if (of !== kind || keys.includes(key) || !older.some(({ id }) => id === twin.id)) continue;
      this.#keep(kind, { ...twin, id: newId(), replaces: [...(twin.replaces ?? []), twin.id] });
    }
  }

  #current() {
    const all = new Map([...this.#published, ...this.#stored(), ...this.#unstored]);
    const replaced = replacedBy(all);
    return new Map([...all].filter(([, [, entry]]) => !replaced.has(entry.id)));
  }

  #stored() {
    let keys = [];
    try {
      keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
    } catch {
      this.refused = true;
    }
    return keys.flatMap((key) => {
      try {
        const [kind, entry] = JSON.parse(localStorage.getItem(key));
        return faultOf(kind, entry) ? [] : [[key, [kind, entry]]];
      } catch {
        return []; // not ours to mend, and no reason to hide the others
      }
    });
  }

  #keep(kind, entry) {
    const key = keyOf(kind, entry);
    const stored = this.#write(key, JSON.stringify([kind, entry]));
    if (!stored) this.#unstored.set(key, [kind, entry]);
    return stored;
  }

  #write(key, text) {
    try {
      localStorage.setItem(key, text);
      return true;
    } catch {
      this.refused = true;
      return false;
    }
  }

  #erase(key) {
    try {
      localStorage.removeItem(key);
    } catch {
      this.refused = true;
    }
  }

  #changed() {
    this.dispatchEvent(new Event("change"));
  }
}

function replacedBy(entries) {
  return new Set([...entries.values()].flatMap(([, entry]) => entry.replaces ?? []));
}

export const store = new ReviewStore();
