// The review room's buttons and keys.

const SLOW = 0.25;
const FASTEST = 4;
const FIELDS = "input:not([type=checkbox], [type=file]), textarea, select, [contenteditable], dialog";
const PRESSED_BY_SPACE = "button, summary, input";

const KEYS = {
  " ": "play",
  j: "backwards",
  k: "pause",
  l: "forwards",
  i: "in",
  o: "out",
  x: "loop",
  s: "slow",
  "+": "zoom-in",
  "=": "zoom-in",
  "-": "zoom-out",
  0: "fit",
};
const SHIFTED_KEYS = { x: "clear" };
const STEPS = {
  arrowleft: ["frame", -1],
  arrowright: ["frame", 1],
  ",": ["contact", -1],
  ".": ["contact", 1],
  "[": ["finding", -1],
  "]": ["finding", 1],
};
// These scroll the page, unless the timeline has the focus.
const SLIDER_STEPS = {
  arrowup: ["contact", -1],
  arrowdown: ["contact", 1],
  pageup: ["second", -1],
  pagedown: ["second", 1],
};
const SLIDER_KEYS = { home: "start", end: "end" };

export function attachControls(element, timeline, room) {
  const button = (action) => timeline.element.querySelector(`[data-action="${action}"]`);
  const actions = actionsOf(timeline, room, button("slow"));

  timeline.element.addEventListener("click", (event) => {
    const { action, step, by } = event.target.closest("button")?.dataset ?? {};
    if (step) room.step(by, Number(step));
    else actions[action]?.();
  });
  // After a click, Space should play, and not press the same button again.
  element.addEventListener("click", (event) => {
    const clicked = event.detail > 0 && event.target.closest(".timeline button, .chips button");
    if (clicked) timeline.tracks.focus({ preventScroll: true, focusVisible: false });
  });
  document.addEventListener("keydown", (event) => {
    if (!isForTheRoom(event)) return;
    const [key, onSlider] = [event.key.toLowerCase(), event.target === timeline.tracks];
    const [by, way] = STEPS[key] ?? (onSlider ? SLIDER_STEPS[key] : null) ?? [];
    const action =
      actions[(event.shiftKey ? SHIFTED_KEYS[key] : null) ?? KEYS[key] ?? (onSlider ? SLIDER_KEYS[key] : null)];
    if (!by && !action) return;
    event.preventDefault();
    if (by) room.step(by === "frame" && event.shiftKey ? "second" : by, way);
    else if (!event.repeat) action();
  });

  offerFullScreen(element, room);

  room.addEventListener("rate", () => {
    const unusual = room.rate < 0 || room.rate > 1;
    button("play").textContent = room.rate ? "Pause" : "Play";
    if (unusual) room.say(`${Math.abs(room.rate)}×${room.rate < 0 ? " backwards" : ""}`);
  });
  room.addEventListener("range", () => {
    button("loop").setAttribute("aria-pressed", room.range !== null);
    button("clear").setAttribute("aria-disabled", room.range === null);
    button("clear").lastElementChild.textContent = room.range?.join("–") ?? "clear";
    button("clear").ariaLabel = room.range ? `Clear the range ${room.range.join("–")}` : button("clear").title;
  });
  button("more").addEventListener("click", () => {
    button("more").setAttribute("aria-expanded", element.toggleAttribute("data-more"));
  });
  timeline.addEventListener("limbs", () => {
    button("limbs").hidden = !timeline.lanes.querySelector("[data-folds]");
    button("limbs").setAttribute("aria-pressed", !timeline.folded);
  });
  timeline.addEventListener("view", () => {
    for (const action of ["zoom-out", "fit"]) button(action).setAttribute("aria-disabled", !timeline.zoomed);
    button("earlier").setAttribute("aria-disabled", timeline.start <= room.first);
    button("later").setAttribute("aria-disabled", timeline.start + timeline.span >= room.end);
  });
}

/** An iPhone allows full screen only for a video element. */
function offerFullScreen(element, room) {
  const [button, main, video] = ["[data-full]", ".room-main", "video"].map((each) => element.querySelector(each));
  if (!button) return;
  button.hidden = !main.requestFullscreen && !video?.webkitEnterFullscreen;
  button.addEventListener("click", () => {
    if (main.requestFullscreen) main.requestFullscreen().catch(() => room.say("The browser refused the full screen."));
    else video.webkitEnterFullscreen();
  });
}

function isForTheRoom({ target, key, altKey, ctrlKey, metaKey, defaultPrevented }) {
  const typedWithAlt = altKey && "[]".includes(key); // as on many keyboards that are not English
  if (defaultPrevented || metaKey || ((altKey || ctrlKey) && !typedWithAlt)) return false;
  return !target.closest?.(key === " " ? `${FIELDS}, ${PRESSED_BY_SPACE}` : FIELDS);
}

function actionsOf(timeline, room, slowButton) {
  let pace = 1;
  const shuttle = (way) => room.play(way * (room.rate * way > 0 ? Math.min(2 * Math.abs(room.rate), FASTEST) : pace));
  return {
    play: () => (room.rate ? room.pause() : room.play(pace)),
    pause: () => room.pause(),
    forwards: () => shuttle(1),
    backwards: () => shuttle(-1),
    start: () => room.seek(room.first),
    end: () => room.seek(room.end - 1),
    in: () => room.setRange([room.frame, room.range?.[1] >= room.frame ? room.range[1] : room.end - 1]),
    out: () => room.setRange([room.range?.[0] <= room.frame ? room.range[0] : room.first, room.frame]),
    loop: () => {
      if (!room.range) room.setRange([timeline.start, Math.ceil(timeline.start + timeline.span) - 1]);
      room.play(pace);
    },
    clear: () => room.setRange(null),
    limbs: () => timeline.fold(!timeline.folded),
    slow: () => {
      pace = pace === 1 ? SLOW : 1;
      slowButton.setAttribute("aria-pressed", pace === SLOW);
      if (room.rate) room.play(Math.sign(room.rate) * pace);
    },
    "zoom-in": () => timeline.zoom(2),
    "zoom-out": () => timeline.zoom(1 / 2),
    fit: () => timeline.look(room.first, Infinity),
    earlier: () => timeline.look(timeline.start - timeline.span / 2),
    later: () => timeline.look(timeline.start + timeline.span / 2),
  };
}
