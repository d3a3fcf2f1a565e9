// A note remembers the choice or the plant that it falls in, and finds it again in a later cut.
//
// It remembers that moment's neighbours too: by itself, a second walk cannot be told from one that was put before it.

import { match } from "../compare/matching.js";
import { threadsOf } from "./threads.js";

const MAX_AROUND = 49; // as in rigproof.jobs.compare_matching, whose `follow` is the twin of this one

/** What a note on these frames of this cut remembers. Undefined if no choice or plant has begun by then. */
export function momentOf({ first, limb }, outline) {
  const own = outline && Number.isInteger(first) && fallenIn(outline, first, limb);
  if (!own) return undefined;
  const { fps, frames, kind, moments } = outline;
  const actors = moments.filter(({ who }) => who === own.who);
  const from = Math.max(actors.indexOf(own) - (MAX_AROUND - 1) / 2, 0);
  const around = actors
    .slice(from, from + MAX_AROUND)
    .map((each) => [each.do, each.id, each.first, each.traits.join(" ")]);
  const inside = kind === "clip" && first <= own.last;
  return { who: own.who, fps, frames, index: actors.indexOf(own) - from, offset: first - own.first, inside, around };
}

/**
 * The latest to begin of those that are under way, or else of all. A note on a limb goes by that limb's own, or else by
 * its actor's longest: a paw is moved by the walk, and not by a glance on the way.
 */
function fallenIn({ kind, moments }, frame, limb) {
  const begun = moments.filter(({ first }) => first <= frame);
  const underWay = ({ last }) => last >= frame;
  const itsOwn = begun.filter((each) => limb && each.limb === limb);
  if (kind === "clip" && itsOwn.length > 0) return itsOwn.at(-1);
  const itsActors = begun.filter((each) => limb?.startsWith(`${each.who} `) && !each.limb).filter(underWay);
  const longest = itsActors.sort((a, b) => a.last - a.first - (b.last - b.first)).at(-1);
  return itsOwn.findLast(underWay) ?? longest ?? begun.findLast(underWay) ?? begun.at(-1);
}

const isText = (value) => typeof value === "string";
const isFrame = (value) => Number.isInteger(value) && value >= 0 && value < 2 ** 31;
const isNeighbour = (each) =>
  Array.isArray(each) && each.length === 4 && each.every((part, n) => (n === 2 ? isFrame : isText)(part));

/** The key may hold anything: a review file keeps the keys that it does not know. */
function isMoment({ who, fps, frames, index, offset, inside, around }) {
  const isRate = typeof fps === "number" && fps >= 1 && fps < 1e4;
  const isListed = Array.isArray(around) && index < around.length && around.length <= MAX_AROUND;
  const areNumbers = [frames, index, offset].every(isFrame);
  return isText(who) && isRate && areNumbers && typeof inside === "boolean" && isListed && around.every(isNeighbour);
}

function pairsOf({ who, fps, frames, around }, outline) {
  const moments = around.map(([action, id, first, traits]) => {
    return { who, do: action, id, first, traits: traits.match(/\S+/g) ?? [] };
  });
  return match({ kind: outline.kind, fps, frames, moments }, outline);
}

/**
 * An earlier cut that is kept under another name takes its notes along, as any renamed file does. These are the ones,
 * with their answers, that were written on `page` and so show there too, if most of what they remember is still there.
 */
export function inheritedBy(page, entries, outlines) {
  const isInherited = ({ subject, clip = "", moment }) => {
    if (subject === page || moment?.page !== page || !isMoment(moment) || !outlines.has(clip)) return false;
    return 2 * pairsOf(moment, outlines.get(clip)).length >= moment.around.length;
  };
  return threadsOf(entries).flatMap(({ note, answers }) => (isInherited(note) ? [note, ...answers] : []));
}

/** The note's `first` and `last` in this cut, or else `gone`, its moment's name. Empty if it remembers none. */
export function follow(note, outline) {
  if (!Number.isInteger(note.first) || !isMoment(note.moment ?? {})) return {};
  const { who, fps, index, offset, inside, around } = note.moment;
  const moment = outline.moments[new Map(pairsOf(note.moment, outline)).get(index)];
  if (!moment) return { gone: `${who} ${around[index][0]}`.trim() };
  const [pace, final] = [outline.fps / fps, outline.frames - 1];
  const first = Math.min(moment.first + Math.round(offset * pace), inside ? moment.last : final);
  return { first, last: Math.min(first + Math.round(Math.max((note.last ?? 0) - note.first, 0) * pace), final) };
}

const followed = new Map(); // by what `follow` reads: the list is made anew at every change

/**
 * A subject's notes in order, on their frames in this cut. Each has `stored`, the entry itself, and its `answers`. One
 * of an earlier cut has `followed`, which `follow` gave. `outlines` is a Map by the clip's name.
 */
export function placedNotes(entries, cut, outlines) {
  const placed = threadsOf(entries).map(({ note, answers }) => {
    const outline = outlines.get(note.clip ?? "");
    if (note.cut === cut) return { ...note, stored: note, answers, followed: null };
    const key = JSON.stringify([cut, Boolean(outline), note.clip, note.first, note.last, note.moment]);
    if (!followed.has(key)) followed.set(key, outline ? follow(note, outline) : {});
    return { ...note, ...followed.get(key), stored: note, answers, followed: followed.get(key) };
  });
  return placed.sort((a, b) => (a.clip ?? "").localeCompare(b.clip ?? "") || (a.first ?? -1) - (b.first ?? -1));
}
