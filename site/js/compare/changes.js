// What changed from one cut to another. rigproof.jobs.compare_changes has the same rules and explains them, and a test
// holds the two to the same answers.

import { heaviestChain } from "./matching.js";

const MOVED_FRAMES = 0.75;
const PLANT_S = 0.05;
const NOTICEABLE = 0.1;
const APART_M = 0.005;
const LISTED_PARTS = 6;

export function momentChanges(a, b, pairs) {
  const [partners, taken] = [new Map(pairs), new Set(pairs.map(([, j]) => j))];
  const frameS = 1 / Math.min(a.fps, b.fps);
  const change = (word, moment, old, now, keys = []) => {
    const [action, who] = a.kind === "film" ? [moment.do, moment.who] : ["plant", moment.limb];
    return { change: word, do: action, who, id: moment.id, a: old?.first ?? null, b: now?.first ?? null, keys };
  };
  const changes = a.moments.flatMap((old, i) => {
    const now = b.moments[partners.get(i)];
    if (!now) return change("removed", old, old, null);
    const [ours, theirs] = [old, now].map(({ first, last }) => last + 1 - first);
    const resized = a.kind === "clip" && Math.abs(ours / a.fps - theirs / b.fps) > Math.max(PLANT_S, frameS + 1e-6);
    const keys = resized ? [{ key: "frames", a: `${ours}`, b: `${theirs}` }] : altered(old, now);
    if (keys.length > 0) return change("changed", now, old, now, keys);
    return Math.abs(old.first / a.fps - now.first / b.fps) > MOVED_FRAMES * frameS
      ? change("moved", now, old, now)
      : [];
  });
  return [...changes, ...b.moments.flatMap((now, j) => (taken.has(j) ? [] : change("added", now, null, now)))];
}

function altered(old, now) {
  const [ours, theirs] = [old, now].map((each) => ({ who: each.who, do: each.do, ...each.keys }));
  const keys = Object.keys({ ...ours, ...theirs }).filter((key) => ours[key] !== theirs[key]);
  return keys.map((key) => ({ key, a: ours[key] ?? null, b: theirs[key] ?? null }));
}

export function findingChanges(a, b) {
  const changes = Object.keys({ ...b, ...a }).flatMap((id) => {
    const worse = worsening(a[id], b[id]);
    return worse ? { change: worse > 0 ? "worse" : "better", id, a: a[id] ?? null, b: b[id] ?? null } : [];
  });
  return changes.sort((one, other) => (one.change !== "worse") - (other.change !== "worse"));
}

function worsening(old, now) {
  if ([old, now].some((each) => each?.finding.status === "skipped")) return 0;
  if (!old || !now) return (now?.severity ?? 0) - (old?.severity ?? 0);
  const step = now.severity - old.severity || now.count - old.count;
  if (step || old.excess === null || now.excess === null) return step;
  const growth = now.excess - old.excess;
  return Math.abs(growth) > NOTICEABLE * Math.max(1, Math.abs(old.excess), Math.abs(now.excess)) ? growth : 0;
}

export const starts = (a, b, pairs) => pairs.map(([i, j]) => [a.moments[i].first, b.moments[j].first]);

/** For each position of their one playhead: A's frame, B's, and 1 if neither is waiting for the other. */
export function lineUp(a, b, frames) {
  const byA = [...new Map(frames.map((pair) => [`${pair}`, pair])).values()].sort((x, y) => x[0] - y[0] || x[1] - y[1]);
  const byB = [...byA].sort((x, y) => x[1] - y[1] || x[0] - y[0]);
  const chain = heaviestChain(byA.length, byB.length, (i, j) => Number(byA[i] === byB[j]));
  const anchors = [[0, 0], ...chain.map(([i]) => byA[i]), [a.frames, b.frames]];
  const paces = [a.fps, b.fps].map((fps) => fps / Math.max(a.fps, b.fps));
  return anchors.slice(1).flatMap((stop, number) => {
    const start = anchors[number];
    const lengths = stop.map((frame, side) => frame - start[side]);
    const count = Math.ceil(Math.max(...lengths.map((length, side) => length / paces[side])) - 1e-6);
    const gone = (step, side) => {
      if (a.kind !== "clip" || number === chain.length) return step * paces[side];
      return number ? (step * lengths[side]) / count : step * paces[side] + lengths[side] - count * paces[side];
    };
    return Array.from({ length: count }, (_, step) => {
      const frames = [0, 1].map((side) => Math.floor(gone(step, side) + 1e-6));
      return held(start, frames, lengths);
    });
  });
}

export function frameForFrame(a, b) {
  const lengths = [a.frames, b.frames];
  return Array.from({ length: Math.max(...lengths) }, (_, frame) => held([0, 0], [frame, frame], lengths));
}

function held(start, gone, lengths) {
  const moving = gone.every((frames, side) => frames >= 0 && frames < lengths[side]);
  return [
    ...gone.map((frames, side) => start[side] + Math.max(Math.min(frames, lengths[side] - 1), 0)),
    Number(moving),
  ];
}

/** Each of `a` and `b` has `parts`, `leg`, and `places`: three numbers for each part in each frame. */
export function bodyChanges(a, b, allSteps, fromStart) {
  const steps = allSteps.filter(([, , moving]) => moving);
  const place = ({ parts, places }, frame, part, axis) => places[3 * (frame * parts.length + part) + axis];
  let hips;
  const changes = a.parts.flatMap(([who, part], i) => {
    const j = b.parts.findIndex((each) => each[0] === who && each[1] === part);
    if (j < 0 || steps.length === 0) return [];
    const gap = (step, axis) => place(b, step[1], j, axis) * (a.leg / b.leg) - place(a, step[0], i, axis);
    if (part === "hips") hips = gap;
    const origin = (step, axis) => (part !== "hips" ? hips(step, axis) : hips(steps[0], axis) * fromStart);
    let most = { apart_m: 0 };
    for (const step of steps) {
      const [x, y, z] = [gap(step, 0) - origin(step, 0), gap(step, 1), gap(step, 2) - origin(step, 2)];
      const apart = Math.floor(1e4 * Math.sqrt(x * x + y * y + z * z) + 0.5) / 1e4;
      if (apart > most.apart_m) most = { who, part, apart_m: apart, frames: step.slice(0, 2) };
    }
    return most.apart_m >= APART_M ? most : [];
  });
  return changes.sort((one, other) => other.apart_m - one.apart_m).slice(0, LISTED_PARTS);
}
