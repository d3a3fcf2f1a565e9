// Any frame of a film as a picture, without moving the playhead.

import { makeSeekable } from "./seekable.js";

const PATIENCE_MS = 10_000; // a seek that the browser cannot make ends without any event

function happens(video, type) {
  return new Promise((resolve) => {
    video.addEventListener(type, () => resolve(true), { once: true });
    setTimeout(resolve, PATIENCE_MS, false);
  });
}

/** Returns `still(frame, copy)`, which resolves to `copy` of a video that shows the frame, or to null. */
export function stillsOf(video, screen, room) {
  const spare = Object.assign(document.createElement("video"), { muted: true, playsInline: true, preload: "auto" });
  let queue = Promise.resolve();

  async function fromSpare(frame, copy) {
    if (!(await makeSeekable(video))) return null;
    if (spare.src !== video.src) spare.src = video.src;
    if (spare.readyState === spare.HAVE_NOTHING && !(await happens(spare, "loadedmetadata"))) return null;
    spare.currentTime = (frame - room.first + 0.5) / room.fps;
    return (await happens(spare, "seeked")) ? copy(spare) : null;
  }

  return async (frame, copy) => {
    if (frame < room.first || frame >= room.end) return null;
    const isStill = video.paused && !video.seeking && video.readyState >= video.HAVE_CURRENT_DATA;
    if (isStill && screen.shown === frame) return copy(video);
    queue = queue.then(() => fromSpare(frame, copy)).catch(() => null);
    return queue;
  };
}
