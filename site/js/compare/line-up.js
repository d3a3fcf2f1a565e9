// Two cuts on one playhead: which frame of each is at each position, and their lanes against those positions.

import { frameForFrame, lineUp } from "./changes.js";

const LETTERS = ["A", "B"];
const COLOURS = ["quiet", "accent"];
const FAULTS = ["fail", "warn", "forced"]; // they keep their own colours

export class LineUp {
  /** `frames` pairs the starts of their moments. Without it they go frame for frame. */
  constructor(cuts, frames) {
    const outlines = cuts.map(({ outline }) => outline);
    this.cuts = cuts;
    this.steps = frames ? lineUp(...outlines, frames) : frameForFrame(...outlines);
    this.fps = Math.max(...outlines.map(({ fps }) => fps));
    this.paces = outlines.map(({ fps }) => (frames ? 1 : this.fps / fps)); // of each, against its own speed
    this.positions = outlines.map(({ frames: count }, side) => {
      const positions = new Int32Array(count + 1).fill(this.steps.length);
      // A frame that is held belongs where both cuts move, if there is such a position.
      for (const needed of [0, 1]) {
        for (let at = this.steps.length - 1; at >= 0; at--)
          if (this.steps[at][2] >= needed) positions[this.steps[at][side]] = at;
      }
      return positions;
    });
  }

  positionOf(side, frame) {
    return this.positions[side][Math.min(frame, this.positions[side].length - 1)];
  }

  /** What `room.load` takes. `marks` go in a lane of changes, which the keys for findings step along. */
  timeline(marks) {
    const ends = this.cuts.map(({ first, end }, side) => [
      first && this.positionOf(side, first),
      this.positionOf(side, end),
    ]);
    const changes = { kind: "findings", name: "changes", title: "changes", group: "", curves: [], limit: null };
    const lanes = [...this.#lanes(), { ...changes, marks: [...marks].sort((a, b) => a.first - b.first) }];
    const [first, end] = [Math.min(ends[0][0], ends[1][0]), Math.max(ends[0][1], ends[1][1])];
    return { fps: this.fps, frames: this.steps.length, first, end, clip: "", lanes };
  }

  /** Each of B's lanes lies below A's of the same name. */
  #lanes() {
    const byTitle = new Map();
    for (const [side, { lanes }] of this.cuts.entries()) {
      for (const lane of lanes) byTitle.set(lane.title, [...(byTitle.get(lane.title) ?? []), this.#lane(side, lane)]);
    }
    const groups = [...new Set([...byTitle.values()].map(([lane]) => lane.owner))];
    return [...byTitle.values()].flat().sort((a, b) => groups.indexOf(a.owner) - groups.indexOf(b.owner));
  }

  #lane(side, lane) {
    const marks = lane.marks.map((mark) => {
      const first = this.positionOf(side, mark.first);
      const colour = FAULTS.includes(mark.state) ? undefined : COLOURS[side];
      const isLast = mark.end >= this.cuts[side].outline.frames; // it does not go on while the other cut does
      const end = isLast ? this.positionOf(side, mark.end - 1) + 1 : this.positionOf(side, mark.end);
      return { ...mark, colour, first, end: Math.max(end, first + 1) };
    });
    const [name, title] = [lane.name, lane.title].map((words) => `${LETTERS[side]} ${words}`);
    const group = lane.group && `${LETTERS[side]} ${lane.group}`;
    return { ...lane, name, title, group, marks, limb: false, owner: lane.group || lane.name };
  }
}
