// What the pages' rules say of pairs of cuts, which arrive as JSON on standard input.

import { readFileSync } from "node:fs";
import * as changes from "../../../site/js/compare/changes.js";
import { match } from "../../../site/js/compare/matching.js";
import { follow, momentOf } from "../../../site/js/notes/moments.js";

const answers = JSON.parse(readFileSync(0, "utf8")).map(({ a, b, notes }) => {
  const pairs = match(a.outline, b.outline);
  const frames = changes.starts(a.outline, b.outline, pairs);
  const steps = changes.lineUp(a.outline, b.outline, frames);
  const remembering = notes.map((note) => ({ moment: momentOf(note, a.outline), ...note }));
  return {
    frames,
    steps,
    by_frame: changes.frameForFrame(a.outline, b.outline),
    choices: changes.momentChanges(a.outline, b.outline, pairs),
    findings: changes.findingChanges(a.standings, b.standings),
    bodies: changes.bodyChanges(a.bodies, b.bodies, steps, a.outline.kind === "clip"),
    notes: remembering,
    followed: remembering.map((note) => follow(note, b.outline)),
  };
});
process.stdout.write(JSON.stringify(answers));
