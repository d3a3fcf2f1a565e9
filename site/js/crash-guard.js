// A phone that runs out of memory kills the tab and loads it again. Starting again by itself would loop for ever.

import { withStorage } from "./storage.js";

const MARK = "rigproof starting";

/** Whether a start was cut off. The mark of a tab that is still starting is no crash: that tab holds the lock. */
export async function crashedBefore() {
  if (!withStorage((kept) => kept.getItem(MARK))) return false;
  const held = (await navigator.locks?.query())?.held ?? [];
  return !held.some(({ name }) => name === MARK);
}

let starts = 0;
const unmark = () => withStorage((kept) => kept.removeItem(MARK));

/** Marks the time until `work()` has ended, well or badly. */
export async function guarded(work) {
  starts += 1;
  withStorage((kept) => kept.setItem(MARK, "yes"));
  const working = work();
  navigator.locks?.request(MARK, { mode: "shared" }, () => working).catch(() => {});
  try {
    return await working;
  } finally {
    starts -= 1;
    if (starts === 0) unmark();
  }
}

addEventListener("pagehide", () => starts > 0 && unmark());
