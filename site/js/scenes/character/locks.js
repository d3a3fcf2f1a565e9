// The takes of each version's clips, original and locked. They are kept, so that a visitor can go from clip to clip.

import { playable } from "./player.js";
import { runOn } from "./source.js";

const worked = new WeakMap(); // by a version's files

function workOn({ files }) {
  if (!worked.has(files)) worked.set(files, { original: new Map(), locked: new Map(), file: null });
  return worked.get(files);
}

function run(job, version, clip, signal) {
  const options = { file: version.options.file };
  return playable(runOn({ ...version, options }, `clip_jobs.${job}`, { clip }, signal));
}

/** `{original, locked}`, as far as they have been made. `clip` is its name, or null for the one clip of a .bvh. */
export function takesOf(version, clip) {
  const { original, locked } = workOn(version);
  return { original: original.get(clip), locked: locked.get(clip) };
}

export async function measure(version, clip, signal) {
  const { original } = workOn(version);
  if (!original.has(clip)) original.set(clip, await run("measure", version, clip, signal));
  return original.get(clip);
}

/** Each lock starts from the file that the last one wrote. Returns that file, as `{bytes, format}`. */
export async function lock(version, clips, signal) {
  const work = workOn(version);
  for (const clip of [...clips].filter((each) => !work.locked.has(each))) {
    const written = work.file && [[version.options.file, new Blob([work.file.bytes])]];
    const take = await run(
      "lock",
      { ...version, files: new Map([...version.files, ...(written ?? [])]) },
      clip,
      signal,
    );
    work.file = { bytes: take.locked, format: take.format };
    work.locked.set(clip, Object.assign(take, { locked: null }));
  }
  return work.file;
}
