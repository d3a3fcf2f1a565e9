// The edits that a director makes, each from one text of the score to the next.

import { listed, mentions, namesIn } from "./names.js";
import { formsOf, kindsAt } from "./schema.js";
import { add, read, renameKey, set, valueAt } from "./text-edits.js";

const ROOM_AFTER_S = 4; // a film grows to run at least this long after a choice begins
const SHORTEST_S = 0.1;

export const rounded = (number, decimals = 2) => Number(number.toFixed(decimals));

/** To a frame, in as few decimals as tell it from its neighbours. */
export const secondsOf = (frames, fps) => rounded(frames / fps, fps > 50 ? 3 : 2);

/** `keys` are new values for the entry at `path`; undefined removes one. */
export const withKeys = (text, path, keys) =>
  Object.entries(keys).reduce((now, [key, value]) => set(now, [...path, key], value), text);

function lastingUntil(text, seconds) {
  return read(text).seconds < seconds ? set(text, ["seconds"], Math.ceil(seconds)) : text;
}

/** It goes after the last choice that begins no later. Returns the text, and the path of the choice. */
export function withChoice(text, choice, lastsS = 0) {
  const choices = listed(read(text).choices);
  const found = choices.findLastIndex((each) => !each.after && (each.at ?? 0) <= choice.at);
  const before = found < 0 ? choices.length - 1 : found;
  const added = add(text, ["choices"], choice, before);
  return [lastingUntil(added, choice.at + Math.max(lastsS + 1, ROOM_AFTER_S)), ["choices", before + 1]];
}

/** In place of the one that cuts in the same frame, if there is one. */
export function withCamera(text, camera, fps) {
  const cameras = listed(read(text).cameras);
  const same = cameras.findIndex(({ at = 0, after }) => !after && Math.round(at * fps) === Math.round(camera.at * fps));
  if (same >= 0)
    return [
      withKeys(text, ["cameras", same], { ...camera, at: cameras[same].at, follow: undefined }),
      ["cameras", same],
    ];
  return [add(text, ["cameras"], camera), ["cameras", cameras.length]];
}

/** The choices of an actor who was alone need not have said who. */
export function withActor(text, name, actor) {
  const score = read(text);
  const [first] = namesIn(score.actors);
  const named = (now, choice, index) => (choice.who ? now : set(now, ["choices", index, "who"], first));
  return set(listed(score.choices).reduce(named, text), ["actors", name], actor);
}

/** Later by `byS` seconds. One that follows another choice keeps doing so, by another delay. */
export function moved(text, path, byS) {
  const score = read(text);
  const entry = valueAt(score, path);
  const key = entry.after ? "delay" : "at";
  const { minimum = 0 } = formsOf(kindsAt(score, path, entry)[0].properties[key])[0] ?? {};
  const now = Math.max(minimum, rounded((entry[key] ?? 0) + byS, 3));
  const keys = { [key]: now };
  if (typeof entry.until === "number") keys.until = rounded(entry.until + now - (entry[key] ?? 0), 3);
  if (entry.over === 0 && now > 0) keys.over = undefined; // only an opening pose takes no time
  return withKeys(text, path, keys);
}

/** The key that says how long the entry lasts, if it has one. */
export function lengthKey(score, path) {
  const { properties = {} } = kindsAt(score, path, valueAt(score, path))[0] ?? {};
  return path[0] === "choices" ? ["until", "over"].find((key) => key in properties) : undefined;
}

/** A choice's `over`, as given or by default. */
export const overOf = (entry) =>
  entry.over ?? (entry.do && kindsAt({}, ["choices", 0], entry)[0].properties.over?.default) ?? undefined;

/** It runs from `firstS` to `lastS`, and is to end at `endS`. An action may walk first, so `over` is not all of that. */
export function stretched(text, path, [firstS, lastS], endS) {
  const score = read(text);
  const lasts = (seconds) => Math.max(seconds + endS - lastS, SHORTEST_S);
  const keys =
    lengthKey(score, path) === "until"
      ? { until: rounded(firstS + lasts(lastS - firstS)), speed: undefined }
      : { over: rounded(lasts(overOf(valueAt(score, path)) ?? lastS - firstS)) };
  return lastingUntil(withKeys(text, path, keys), endS);
}

/**
 * An actor or a prop takes with it whatever names it. What came after a choice stays where it was in time:
 * `beginsAt(entry)` gives that, in seconds.
 */
export function without(text, path, beginsAt) {
  const score = read(text);
  const isNamed = path[0] === "actors" || path[0] === "props";
  const uses = isNamed ? mentions(score, path[1]) : [];
  const isChoiceOrLine = ([list]) => ["choices", "voices", "cues"].includes(list);
  const going = new Map(
    [path, ...uses.filter(isChoiceOrLine).map((use) => use.slice(0, 2))].map((own) => [`${own}`, own]),
  );
  const ids = [...going.values()].flatMap((own) => valueAt(score, own).id ?? []);
  let now = uses.reduce((sofar, use) => (isChoiceOrLine(use) ? sofar : set(sofar, use, undefined)), text);
  for (const [list, entries] of Object.entries(score)) {
    for (const [index, entry] of listed(entries).entries()) {
      if (!ids.includes(entry.after)) continue;
      now = withKeys(now, [list, index], { at: beginsAt(entry), after: undefined, delay: undefined });
    }
  }
  return [...going.values()].reverse().reduce((sofar, own) => set(sofar, own, undefined), now);
}

/** An actor or a prop, wherever it is named. */
export function renamed(text, path, name) {
  const score = read(text);
  const rename = (now, use) => set(now, use, name + valueAt(score, use).slice(path[1].length));
  return renameKey(mentions(score, path[1]).reduce(rename, text), path, name);
}
