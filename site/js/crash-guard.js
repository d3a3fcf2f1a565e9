// A phone that runs out of memory kills the tab and loads it again. Starting again by itself would loop for ever.

const MARK = "rigproof starting";

function store(work) {
  try {
    return work(localStorage);
  } catch {
    return null; // storage is refused
  }
}

/** Whether a start was cut off. The mark of a tab that is still starting is no crash: that tab holds the lock. */
export async function crashedBefore() {
  if (!store((kept) => kept.getItem(MARK))) return false;
  const held = (await navigator.locks?.query())?.held ?? [];
  return !held.some(({ name }) => name === MARK);
}

let starts = 0;
const unmark = () => store((kept) => kept.removeItem(MARK));

/** Marks the time until `work()` has ended, well or badly. */
export async function guarded(work) {
  starts += 1;
  store((kept) => kept.setItem(MARK, "yes"));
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
