// Where each choice and camera of a score lies on the timeline, and the lanes that hold them.

import { overOf } from "../score/changes.js";
import { listed, namesIn, whoOf } from "../score/names.js";
import { inWords } from "../score/schema.js";

const GUESS_S = 1; // the length of a choice until it has been performed
const SHORTEST_S = 0.7; // a block is drawn at least this long, to be taken hold of

export const lane = (kind, name) => ({ kind, name, title: name, group: "", marks: [], curves: [], limit: null });

/** `[first, last]` frames. The take that was `proved` knows them for each choice that it has too. */
export function spansOf(score, fps, proved) {
  const known = new Map(
    listed(proved?.score.choices).map((each, index) => [JSON.stringify(each), proved.spans[index]]),
  );
  const ends = new Map();
  const spanOf = (entry) => {
    const startS = entry.after ? (ends.get(entry.after) ?? 0) / fps + (entry.delay ?? 0) : (entry.at ?? 0);
    const endS = entry.until ?? startS + (overOf(entry) ?? GUESS_S);
    const span = known.get(JSON.stringify(entry)) ?? [startS, endS].map((seconds) => Math.round(seconds * fps));
    if (entry.id) ends.set(entry.id, span[1]);
    return span;
  };
  return new Map(
    [score.choices, score.cameras, score.voices, score.cues].flatMap(listed).map((each) => [each, spanOf(each)]),
  );
}

function labelOf(choice) {
  const named = [choice.prop, choice.on, choice.clip, choice.to].find((each) => typeof each === "string");
  return named ? `${inWords(choice.do)} ${named}` : inWords(choice.do);
}

/** Blocks are `{path, label, first, last, end, row}`: drawn up to `end`, in the lane with the index `row`. */
export function layOut(score, fps, frames, spans, provedLanes) {
  const [lanes, blocks] = [[], []];
  const addRows = (name, own) => {
    const ends = [0];
    for (const block of own.sort((a, b) => a.first - b.first)) {
      const free = ends.findIndex((end) => end <= block.first);
      const row = free < 0 ? ends.length : free;
      ends[row] = block.end;
      blocks.push({ ...block, row: lanes.length + row });
    }
    lanes.push(...ends.map((_, row) => (row ? { ...lane("blocks", ""), group: name } : lane("blocks", name))));
  };
  const findings = provedLanes.filter(({ kind, marks }) => kind === "findings" && marks.length);
  lanes.push(...findings);
  const choices = listed(score.choices).map((choice, index) => {
    const [first, last] = spans.get(choice);
    const end = Math.max(last, first + SHORTEST_S * fps);
    return { path: ["choices", index], who: whoOf(score, choice), label: labelOf(choice), first, last, end };
  });
  for (const name of namesIn(score.actors)) {
    addRows(
      name,
      choices.filter(({ who }) => who === name),
    );
    lanes.push(...provedLanes.filter(({ group }) => group === name));
  }
  lanes.push(...provedLanes.filter(({ kind, group, marks }) => kind === "contacts" && !group && marks.length));
  const cuts = listed(score.cameras).map((camera) => spans.get(camera)[0]);
  const cameras = cuts.map((first, index) => {
    const end = Math.max(Math.min(frames, ...cuts.filter((cut) => cut > first)), first + 1);
    return {
      path: ["cameras", index],
      label: `camera ${score.cameras[index].name || index + 1}`,
      first,
      last: end,
      end,
    };
  });
  if (cameras.length) addRows("cameras", cameras);
  return { lanes, blocks };
}
