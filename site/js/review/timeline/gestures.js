// Mouse, wheel and fingers on the timeline.

const DRAG_PX = { touch: 10, other: 4 };
const REACH_PX = { touch: 16, other: 7 }; // from which a tap finds a finding or a note
const WHEEL_PX_TO_DOUBLE = 240;
const LINE_PX = 30;
const SCROLL_REST_MS = 400;

const byPointer = (sizes, event) => sizes[event.pointerType] ?? sizes.other;

export function attachGestures(timeline, room) {
  const { lanes, tracks } = timeline;
  const fingers = new Map(); // where each pointer that is down is, from left to right
  let gesture = null;

  lanes.addEventListener("pointerdown", (event) => {
    if (event.button > 1) return;
    if (event.isPrimary) fingers.clear();
    lanes.setPointerCapture(event.pointerId);
    fingers.set(event.pointerId, event.clientX);
    if (fingers.size > 1) gesture = pinch(timeline, fingers);
    else if (event.button === 1) gesture = pan(timeline, event);
    else gesture = event.shiftKey ? choose(timeline, room, event) : scrub(timeline, room, event);
  });
  lanes.addEventListener("mousedown", (event) => {
    event.preventDefault();
    tracks.focus({ preventScroll: true, focusVisible: false });
  });
  lanes.addEventListener("pointermove", (event) => {
    if (fingers.has(event.pointerId)) {
      fingers.set(event.pointerId, event.clientX);
      gesture?.move(event);
    } else {
      tracks.title = timeline.markAt(event, REACH_PX.other).mark?.text ?? "";
    }
  });
  for (const type of ["pointerup", "pointercancel"]) {
    lanes.addEventListener(type, (event) => {
      if (fingers.delete(event.pointerId) && type === "pointerup") gesture?.lift?.(event);
      gesture = null;
    });
  }
  attachWheel(timeline);
}

/**
 * A finger may be about to scroll the page. It scrubs once it has gone sideways, or when it lifts. A lane's name is at
 * no frame: a tap there moves nothing, and an actor's folds or unfolds its limbs.
 */
function scrub(timeline, room, down) {
  let dragged = false;
  const onName = down.clientX < timeline.tracks.getBoundingClientRect().left;
  const seek = (event) => room.seek(frameInView(timeline, event));
  const atOnce = down.pointerType !== "touch" && !onName;
  if (atOnce) seek(down);
  return {
    move(event) {
      dragged ||= Math.abs(event.clientX - down.clientX) > byPointer(DRAG_PX, event);
      if (dragged || atOnce) seek(event);
    },
    lift(event) {
      if (onName && !dragged) {
        if (down.target.matches("[data-folds]")) timeline.fold(!timeline.folded);
        return;
      }
      const { lane, mark } = dragged ? {} : timeline.markAt(event, byPointer(REACH_PX, event));
      if (mark && lane.kind === "findings") {
        room.visit(mark.first);
      } else if (mark && lane.kind === "notes") {
        room.seek(mark.first);
        room.dispatchEvent(new CustomEvent("note", { detail: mark.id }));
      } else {
        seek(event);
      }
    },
  };
}

function frameInView(timeline, { clientX }) {
  return Math.floor(
    Math.min(Math.max(timeline.frameAt(clientX), timeline.start), timeline.start + timeline.span - 1e-6),
  );
}

function choose(timeline, room, down) {
  const from = frameInView(timeline, down);
  return {
    move(event) {
      room.seek(frameInView(timeline, event));
      room.setRange([from, room.frame]);
    },
  };
}

function pan(timeline, down) {
  const held = timeline.frameAt(down.clientX);
  return { move: (event) => timeline.look(timeline.start + held - timeline.frameAt(event.clientX)) };
}

/** The frames under two fingers stay under them, which both zooms and pans. */
function pinch(timeline, fingers) {
  const measure = () => {
    const [one, other] = fingers.values();
    return { middle: (one + other) / 2, apart: Math.max(Math.abs(one - other), 2 * REACH_PX.touch) };
  };
  const [began, span] = [measure(), timeline.span];
  const held = timeline.frameAt(began.middle);
  return {
    move() {
      const { middle, apart } = measure();
      timeline.look(timeline.start, (span * began.apart) / apart);
      timeline.look(timeline.start + held - timeline.frameAt(middle));
    },
  };
}

/** The wheel zooms, and pans sideways. A page that is being scrolled past the timeline is left to scroll. */
function attachWheel(timeline) {
  let scrolledAt = -Infinity;
  addEventListener("scroll", (event) => {
    scrolledAt = event.timeStamp;
  });
  const onWheel = (event) => {
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : LINE_PX;
    const [across, down] = event.shiftKey ? [event.deltaX || event.deltaY, 0] : [event.deltaX, event.deltaY];
    if (Math.abs(across) > Math.abs(down)) {
      timeline.look(timeline.start + (timeline.span * across * unit) / timeline.tracks.clientWidth);
    } else {
      const scrolls = event.timeStamp - scrolledAt < SCROLL_REST_MS || (down > 0 && !timeline.zoomed);
      if (scrolls && !event.ctrlKey) return;
      timeline.zoom(2 ** ((-down * unit) / WHEEL_PX_TO_DOUBLE), timeline.frameAt(event.clientX));
    }
    event.preventDefault();
  };
  timeline.lanes.addEventListener("wheel", onWheel, { passive: false });
}
