// Tells sidecars and contacts files from a visitor's other files, also under the names that browsers save copies by.

export const nameOf = (path) => path.split("/").pop();
export const stemOf = (path) => path.replace(/\.[^./]*$/, "");

/** By kind, what the jobs expect its name to end in. */
export const COMPANIONS = { sidecar: ".rig.json", contacts: ".contacts.json" };

const COMPANION = /^(?<stem>.*)\.(?<kind>rig|contacts)(?![a-z])[^./]*\.json(\.txt)?$/i; // x.rig (1).json, x.rig-2.json
const plain = (stem) =>
  stem
    .normalize()
    .toLowerCase()
    .replace(/\.(glb|gltf|vrma?|bvh)$/, "")
    .replace(/ ?\(\d+\)$/, "");

/** `[companions, others]`: a list of `{kind, name, stem, blob}`, and a Map of the remaining files. */
export function sortOut(files) {
  const companions = [...files].flatMap(([path, blob]) => {
    const { stem, kind } = path.match(COMPANION)?.groups ?? {};
    return kind ? { kind: kind.toLowerCase() === "rig" ? "sidecar" : "contacts", name: nameOf(path), stem, blob } : [];
  });
  return [companions, new Map([...files].filter(([path]) => !COMPANION.test(path)))];
}

export const isNamedFor = (file, { stem }) => plain(nameOf(stem)) === plain(nameOf(file));

/**
 * One of each kind at most: the one that lies beside `file` under its name, else the last that is named for it, else
 * the only one if `file` is the only thing that it can be for.
 */
export function companionsOf(file, companions, isAlone) {
  return Object.entries(COMPANIONS).flatMap(([kind, suffix]) => {
    const all = companions.filter((each) => each.kind === kind);
    const beside = (stem) => all.findLast((each) => each.stem === stem && each.name === nameOf(stem) + suffix);
    const named = beside(file) ?? beside(stemOf(file)) ?? all.findLast((each) => isNamedFor(file, each));
    return named ?? (isAlone && all.length === 1 ? all : []);
  });
}
