// One playhead for the film and its contact lanes. #frame=N opens the page at a frame.

import { makeSeekable } from "./player.js";

const SIDEWAYS_PX = 12;

const timeline = document.querySelector("[data-timeline]");
const video = document.querySelector("video");
const tracks = timeline.querySelector(".tracks");
const [fps, frames, first, end] = ["fps", "frames", "first", "end"].map((key) => Number(timeline.dataset[key]));

const lanes = [...tracks.querySelectorAll("svg")].map((svg) => {
  const touching = new Uint8Array(frames);
  for (const { x, width } of svg.children) touching.fill(1, x.baseVal.value, x.baseVal.value + width.baseVal.value);
  return { touching, name: timeline.querySelector(`span[data-lane="${svg.dataset.lane}"]`) };
});

const clamp = (frame) => Math.min(Math.max(frame, first), end - 1);
let current = first;
let seeksWaiting = 0;
let touchedAt = null;

function show(frame) {
  current = frame;
  timeline.dataset.frame = frame;
  timeline.querySelector("output").value = `Frame\u00a0${frame}, ${(frame / fps).toFixed(2)}\u00a0s`;
  tracks.ariaValueNow = frame;
  tracks.style.setProperty("--at", `${(100 * (frame + 0.5)) / frames}%`);
  for (const { touching, name } of lanes) name.classList.toggle("touching", touching[frame] === 1);
}

async function seek(frame) {
  video.pause();
  video.controls = false; // they would cover the paws; pointing at the picture brings them back
  show(clamp(frame));
  seeksWaiting += 1;
  await makeSeekable(video);
  if (video.preload !== "auto") {
    video.preload = "auto";
    if (video.readyState === HTMLMediaElement.HAVE_NOTHING) video.load();
  }
  seeksWaiting -= 1;
  // The middle of the frame: its first instant shows the one before about one time in three.
  video.currentTime = (current - first + 0.5) / fps;
}

function followVideo() {
  if (seeksWaiting === 0 && video.readyState > HTMLMediaElement.HAVE_NOTHING) {
    show(clamp(first + Math.floor(video.currentTime * fps + 1e-3)));
  }
}

function followWhilePlaying() {
  followVideo();
  if (!video.paused) requestAnimationFrame(followWhilePlaying);
}

function linkToFrame() {
  history.replaceState(null, "", `#frame=${current}`);
}

function openLinkedFrame() {
  const linked = /^#frame=(\d+)$/.exec(location.hash);
  if (linked) seek(Number(linked[1]));
  return linked;
}

function scrub(event) {
  const { left, width } = tracks.getBoundingClientRect();
  seek(Math.floor((frames * (event.clientX - left)) / width));
}

tracks.addEventListener("pointerdown", (event) => {
  tracks.setPointerCapture(event.pointerId);
  // A finger may be about to scroll the page. It scrubs once it has gone sideways, or when it lifts.
  touchedAt = event.pointerType === "touch" ? event.clientX : null;
  if (touchedAt === null) scrub(event);
});
tracks.addEventListener("pointermove", (event) => {
  if (!tracks.hasPointerCapture(event.pointerId)) return;
  if (touchedAt !== null && Math.abs(event.clientX - touchedAt) > SIDEWAYS_PX) touchedAt = null;
  if (touchedAt === null) scrub(event);
});
tracks.addEventListener("pointerup", (event) => {
  if (touchedAt !== null) scrub(event);
  linkToFrame();
});

for (const button of timeline.querySelectorAll("[data-step]")) {
  button.addEventListener("click", () => {
    seek(current + Number(button.dataset.step));
    linkToFrame();
  });
}

document.addEventListener("keydown", (event) => {
  const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!direction || event.altKey || event.ctrlKey || event.metaKey || event.target === video) return;
  event.preventDefault();
  seek(current + direction * (event.shiftKey ? fps : 1));
});
document.addEventListener("keyup", (event) => /^Arrow(Left|Right)$/.test(event.key) && linkToFrame());

// A finding's link works a second time too, when the address does not change.
document.addEventListener("click", (event) => {
  if (!event.target.closest('a[href^="#frame="]')) return;
  video.scrollIntoView({ block: "start" });
  setTimeout(openLinkedFrame);
});
addEventListener("hashchange", openLinkedFrame);
const play = timeline.querySelector('[data-action="play"]');
play.addEventListener("click", () => (video.paused ? video.play().catch(() => {}) : video.pause()));
for (const event of ["play", "pause", "emptied"]) {
  video.addEventListener(event, () => {
    play.textContent = video.paused ? "Play" : "Pause";
  });
}
for (const event of ["pointerenter", "play"]) {
  video.addEventListener(event, () => {
    video.controls = true;
  });
}
video.addEventListener("play", followWhilePlaying);
video.addEventListener("seeked", followVideo);

if (!openLinkedFrame()) show(first);
