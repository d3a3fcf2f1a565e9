// The review room of a film or a clip: a screen, a timeline and an inspector on one playhead. Its markup is room.html.

import { attachInspector } from "./inspector.js";
import { Playhead } from "./playhead.js";
import { attachControls } from "./room-controls.js";
import { attachGestures } from "./timeline/gestures.js";
import { indexLane, marksIn, nextStop, stopsOf } from "./timeline/lanes.js";
import { Timeline } from "./timeline/timeline.js";

const NOTES = { kind: "notes", name: "notes", title: "notes", group: "", curves: [], limit: null };
const WORST_FIRST = ["fail", "warn", "waived", "skipped", "pass"];
const REST_MS = 200; // the address waits for this: Safari refuses a page that rewrites it many times a second

/** A playhead with a timeline's lanes. It also fires "clip" (another timeline), "notes", "say", and "note" on a tap. */
class Room extends Playhead {
  /** Shows a timeline in place of the one before. The screen must be ready to show its frames. */
  load(timeline, frame = timeline.opens ?? timeline.first) {
    this.setSpan(timeline, frame);
    Object.assign(this, { frames: timeline.frames, clip: timeline.clip, stops: stopsOf(timeline) });
    this.lanes = [...timeline.lanes, { ...NOTES, marks: [] }].map(indexLane);
    this.limbs = this.lanes.filter((lane) => lane.limb).map((lane) => lane.title);
    this.fire("clip");
    this.fire("range");
    this.seek(frame);
  }

  seek(frame) {
    this.say("");
    super.seek(frame);
  }

  play(rate) {
    this.say("");
    super.play(rate);
  }

  /** Seeks, and says what was found there, or that the frame is not to be had. */
  visit(frame) {
    this.seek(frame);
    const found = this.lanes.filter((lane) => lane.kind === "findings").flatMap((lane) => marksIn(lane, frame));
    found.sort((a, b) => WORST_FIRST.indexOf(a.state) - WORST_FIRST.indexOf(b.state));
    if (this.frame === frame) this.say(found.map((mark) => mark.text).join("\n"));
    else this.say(`Frame ${frame} is not here: these are frames ${this.first} to ${this.end - 1}.`);
  }

  /** `by` is "frame", "second", "contact" or "finding", and `way` is 1 or -1. */
  step(by, way) {
    const stride = { frame: 1, second: Math.round(this.fps) }[by];
    const frame = stride ? this.frame + way * stride : nextStop(this.stops[by], this.frame, way);
    if (frame === undefined) this.say(`No ${way > 0 ? "later" : "earlier"} ${by}.`);
    else if (by === "finding") this.visit(frame);
    else this.seek(frame);
  }

  showNotes(notes) {
    const marks = notes.map(({ id, first, last, resolved, text }) => {
      return { id, first, end: (last ?? first) + 1, state: resolved ? "resolved" : "open", text, label: text };
    });
    this.lanes[this.lanes.length - 1] = indexLane({ ...NOTES, marks: marks.sort((a, b) => a.first - b.first) });
    this.fire("notes");
  }

  /** A line by the lanes, until the next seek. */
  say(text) {
    this.fire("say", text);
  }
}

/**
 * Opens the page's room at the frame that the address names. `Playhead` says what a screen is. Where there are several
 * clips, `openClip(name)` resolves to whether it has loaded that one.
 */
export function openRoom(screen, openClip) {
  const element = document.querySelector("[data-room]");
  const room = Object.assign(new Room(screen), { picture: element.querySelector(".picture"), openClip });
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

/**
 * `#frame=N` leads to a frame, and follows the playhead whenever that comes to rest. Other keys there are kept. In a
 * room of several clips, which has `openClip`, so does `clip=NAME`.
 */
function linkToAddress(element, room) {
  const place = () => `${room.frame} ${room.clip}`;
  let linked = place();
  const open = async () => {
    const [frame, clip] = [frameIn(location.hash), new URLSearchParams(location.hash.slice(1)).get("clip")];
    if (room.openClip && clip !== null && clip !== room.clip && !(await room.openClip(clip))) return;
    if (frame !== null) room.visit(frame);
    linked = place();
  };
  const write = () => {
    if (room.rate || place() === linked) return;
    const keys = new URLSearchParams([...new URLSearchParams(location.hash.slice(1))].filter(([, value]) => value));
    linked = place();
    if (room.openClip) keys.set("clip", room.clip);
    keys.set("frame", room.frame);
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
  let waiting;
  const writeAtRest = () => {
    clearTimeout(waiting);
    waiting = setTimeout(write, REST_MS);
  };
  for (const type of ["pointerup", "keyup", "click"]) addEventListener(type, write);
  for (const type of ["rate", "clip"]) room.addEventListener(type, () => setTimeout(write));
  room.addEventListener("frame", writeAtRest);
  addEventListener("hashchange", open);
  open();
}
