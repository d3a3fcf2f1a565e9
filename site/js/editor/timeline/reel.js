// The editor's playhead, with the lanes that the review room's timeline draws.

import { Playhead } from "../../review/playhead.js";
import { indexLane, marksIn } from "../../review/timeline/lanes.js";

export class Reel extends Playhead {
  lanes = [];
  countsSeconds = true; // on its ruler, as a score does
  hasRunOut = false; // while it stops at the end of the film, with nobody asking it to

  /** It goes on playing, if it was. */
  load(fps, frames, lanes) {
    const { range } = this;
    this.setSpan({ fps, first: 0, end: frames }, Math.round((this.frame * fps) / (this.fps ?? fps)));
    Object.assign(this, { frames, lanes: lanes.map(indexLane) });
    if (range) this.setRange(range);
    this.fire("clip");
    this.fire("frame");
  }

  follow(frame) {
    this.hasRunOut = frame >= this.end;
    const goesOn = super.follow(frame);
    this.hasRunOut = false;
    return goesOn;
  }

  /** Seeks, and says what was found there. */
  visit(frame) {
    this.seek(frame);
    const found = this.lanes.filter(({ kind }) => kind === "findings").flatMap((lane) => marksIn(lane, frame));
    if (found.length) this.fire("say", found.map(({ text }) => text).join(" "));
  }
}
