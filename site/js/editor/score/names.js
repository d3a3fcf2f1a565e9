// Which keys of a score hold the name of something else in it, and which names they can hold.

import { takes, wordsOf } from "./schema.js";

export const CHARACTER = /\.(glb|gltf|vrm|fbx)$/i;
export const CLIP = /\.(glb|gltf|vrma?|fbx|bvh)$/i;
const FREE_TEXT = ["do", "kind", "id", "after", "name", "note", "text", "label", "limb", "clip", "model", "colour"];

export const namesIn = (group) => Object.keys(group ?? {});
export const listed = (list) => (Array.isArray(list) ? list : []);
export const propsOfKind = (score, ...kinds) =>
  namesIn(score.props).filter((name) => kinds.includes(score.props[name]?.kind ?? "door"));
export const whoOf = (score, choice) => choice?.who || namesIn(score.actors)[0];

/** `known` has the `score`, the paths of its `files`, and its `actors` as Python describes them. */
export function namesFor(key, schema, entry, { score, files, actors }) {
  if (!takes(schema, "string") || (wordsOf(schema).length && !takes(schema, "array"))) return [];
  const cast = namesIn(score.actors);
  if (key === "limb") return actors.find(({ name }) => name === whoOf(score, entry))?.limbs ?? [];
  if (key === "after")
    return listed(score.choices).flatMap((each) => (each?.id && each.id !== entry?.id ? each.id : []));
  if (key === "model" || key === "clip") return files.filter((path) => (key === "clip" ? CLIP : CHARACTER).test(path));
  if (["who", "actor", "follow"].includes(key)) return cast;
  if (key === "prop") return namesIn(score.props);
  if (key === "on") return [...propsOfKind(score, "seat"), "floor"];
  if (FREE_TEXT.includes(key) || key === "title") return [];
  const others = cast.filter((name) => !entry?.do || name !== whoOf(score, entry));
  if (!takes(schema, "array")) return [...others, ...namesIn(score.props)];
  const axes = takes(schema, "number") ? ["+x", "-x", "+z", "-z"] : [];
  return [...others, ...namesIn(score.props), ...namesIn(score.targets), ...axes];
}

/** The paths of the values in `value` that name `name`, or a part of it. */
export function mentions(value, name, path = []) {
  if (typeof value === "string") return value === name || value.startsWith(`${name}.`) ? [path] : [];
  if (value === null || typeof value !== "object") return [];
  const isEntry = path.length > 1; // the keys of "actors" and "props" are names, which may be any word
  return Object.entries(value).flatMap(([key, own]) => {
    if (key === "title" || key === "body" || (isEntry && FREE_TEXT.includes(key))) return [];
    return mentions(own, name, [...path, Array.isArray(value) ? Number(key) : key]);
  });
}

/** `wanted`, or with the first number that makes it new. */
export function freshName(score, wanted) {
  const taken = ["stage", ...[score.actors, score.props, score.targets].flatMap(namesIn)];
  const stem = wanted.replaceAll(".", " ").trim() || "actor";
  let name = stem;
  for (let number = 2; taken.includes(name); number++) name = `${stem} ${number}`;
  return name;
}
