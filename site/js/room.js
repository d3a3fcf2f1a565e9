// The review room of a film or a clip: a screen, a timeline and an inspector on one playhead. Its markup is room.html.

import { attachInspector } from "./inspector.js";
import { Room } from "./playhead.js";
import { attachControls } from "./room-controls.js";
import { Timeline } from "./timeline.js";
import { attachGestures } from "./timeline-gestures.js";

/** Opens the page's room at the frame that the address names. `Room` says what a screen is. */
export function openRoom(screen) {
  const element = document.querySelector("[data-room]");
  const room = new Room(element.querySelector(".picture"), screen);
  const says = element.querySelector(".room-says");
  element.dataset.room = "open";
  room.addEventListener("say", ({ detail }) => {
    if (says.textContent !== detail) says.textContent = detail;
  });
  const timeline = new Timeline(element.querySelector("[data-timeline]"), room);
  attachGestures(timeline, room);
  attachControls(element, timeline, room);
  attachInspector(element.querySelector(".inspector"), room);
  screen.connect?.(room);
  room.load(JSON.parse(element.querySelector(":scope > script").textContent));
  linkToAddress(element, room);
  return room;
}

function frameIn(hash) {
  const named = new URLSearchParams(hash.slice(1)).get("frame");
  return /^\d+$/.test(named) ? Number(named) : null;
}

/** `#frame=N` leads to a frame, and follows the playhead whenever that comes to rest. Other keys there are kept. */
function linkToAddress(element, room) {
  let linked = room.frame;
  const open = (frame) => {
    if (frame === null) return;
    room.visit(frame);
    linked = room.frame;
  };
  const write = () => {
    if (room.rate || room.frame === linked) return;
    const keys = new URLSearchParams([...new URLSearchParams(location.hash.slice(1))].filter(([, value]) => value));
    linked = room.frame;
    keys.set("frame", linked);
    history.replaceState(null, "", `#${keys}`);
  };
  document.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || !getSelection().isCollapsed) return;
    const row = event.target.closest("a, button, summary") ? null : event.target.closest("[data-finding]");
    const link = event.target.closest('a[href^="#frame="]') ?? row?.querySelector('a[href^="#frame="]');
    if (!link) return;
    event.preventDefault();
    room.visit(frameIn(link.hash));
    element.scrollIntoView({ block: "start" });
    element.querySelector(".tracks").focus({ preventScroll: true });
  });
  // Not on every frame: Safari refuses a page that rewrites its address many times a second.
  for (const type of ["pointerup", "keyup", "click"]) addEventListener(type, write);
  room.addEventListener("rate", () => setTimeout(write));
  addEventListener("hashchange", () => open(frameIn(location.hash)));
  open(frameIn(location.hash));
}
