// The buttons and keys that play, step and zoom.

const FIELDS = "input, textarea, select, [contenteditable], .handle";
const ZOOM_KEYS = { "+": 2, "=": 2, "-": 1 / 2 };

export function attachTransport(element, timeline, reel) {
  const [play, clock] = [element.querySelector('[data-action="play"]'), element.querySelector(".clock")];
  const actions = {
    play: () => (reel.rate ? reel.pause() : reel.play()),
    "zoom-in": () => timeline.zoom(2),
    "zoom-out": () => timeline.zoom(1 / 2),
  };
  element.addEventListener("click", ({ target }) => actions[target.closest("button")?.dataset.action]?.());
  reel.addEventListener("rate", () => {
    play.textContent = reel.rate ? "Pause" : "Play";
  });
  const slider = element.querySelector('[type="range"]');
  slider.addEventListener("input", () => reel.seek(slider.valueAsNumber));
  reel.addEventListener("frame", () => {
    Object.assign(slider, { max: reel.end - 1, value: reel.frame });
    clock.textContent = `${(reel.frame / reel.fps).toFixed(2)} s`;
  });
  document.addEventListener("keydown", (event) => {
    const { key, target, shiftKey } = event;
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    if (target.closest(key === " " ? `${FIELDS}, button, summary` : FIELDS)) return;
    const stride = shiftKey ? reel.fps : 1;
    const frame = { ArrowLeft: reel.frame - stride, ArrowRight: reel.frame + stride, Home: 0, End: reel.end }[key];
    if (frame !== undefined) reel.seek(frame);
    else if (key in ZOOM_KEYS) timeline.zoom(ZOOM_KEYS[key]);
    else if (key === " ") actions.play();
    else return;
    event.preventDefault();
  });
}
