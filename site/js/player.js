// A host without Range requests cannot seek a video, and on an iPhone may not play it. A copy in memory can.

const copies = new WeakMap();

/** Resolves once `video` has a source that can be sought. Its place and whether it plays are kept. */
export function makeSeekable(video) {
  if (!copies.has(video)) copies.set(video, copyIfNeeded(video));
  return copies.get(video);
}

async function copyIfNeeded(video) {
  try {
    const response = await fetch(video.src, { headers: { Range: "bytes=0-1" }, cache: "no-store" });
    if (response.status !== 200) return;
    const copy = URL.createObjectURL(await response.blob());
    const { currentTime, paused } = video;
    video.src = copy;
    video.currentTime = currentTime;
    if (!paused) video.play().catch(() => {});
  } catch {
    copies.delete(video); // offline for now: the next seek tries again
  }
}

for (const video of document.querySelectorAll("video")) {
  for (const event of ["seeking", "error"]) video.addEventListener(event, () => makeSeekable(video));
}
