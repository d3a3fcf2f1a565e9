// A screen made of two: side by side, wiped, as an onion skin, or one at a time.

import { ClipPane, FilmPane, openTogether } from "./panes.js";

const HELD_FRAMES = 3; // a video plays by itself only if it is not about to wait for the other

export class PairScreen {
  lineUp = null;
  #room;

  constructor(element, cuts) {
    this.element = element;
    this.panes = cuts.map((cut, side) => new (cut.kind === "film" ? FilmPane : ClipPane)(element.children[side], cut));
    this.labels = [...element.querySelectorAll("[data-own-frame]")];
    if (cuts[0].kind === "clip") openTogether(this.panes);
  }

  connect(room) {
    this.#room = room;
    room.addEventListener("rate", () => this.show(room.frame));
  }

  show(position) {
    const { steps, paces, fps, cuts } = this.lineUp;
    const { rate } = this.#room;
    const jumped = position !== this.#room.frame; // as at the end of a loop
    for (const [side, pane] of this.panes.entries()) {
      const [frame, { first, end, outline }] = [steps[position][side], cuts[side]];
      const soon = steps[position + Math.ceil((HELD_FRAMES * fps) / outline.fps)]?.[side];
      // Slowly, and backwards, there is time to seek every frame.
      const plays = rate >= 1 && !jumped && soon - frame >= HELD_FRAMES - 1;
      pane.show(frame, plays ? rate * paces[side] : 0);
      const waits = !steps[position][2] && [-1, 1].some((way) => steps[position + way]?.[side] === frame);
      this.labels[side].dataset.ownFrame = frame;
      this.labels[side].textContent =
        `frame ${frame}${frame < first || frame >= end ? ", not filmed" : waits ? ", held" : ""}`;
    }
  }
}

/** The buttons that choose how the two are shown, and the slider that wipes or blends. */
export function attachViews(element, controls, initial, onChange) {
  const buttons = [...controls.querySelectorAll("[data-view]")];
  const slider = controls.querySelector('[name="mix"]');
  const mix = () => element.style.setProperty("--mix", slider.value / 100);
  const choose = (view) => {
    element.closest("[data-room]").dataset.view = view;
    slider.disabled = !["wipe", "onion"].includes(view);
    for (const button of buttons) button.ariaPressed = button.dataset.view === view;
  };
  for (const button of buttons) {
    button.addEventListener("click", () => {
      choose(button.dataset.view);
      onChange(button.dataset.view);
    });
  }
  slider.addEventListener("input", mix);
  const handle = element.querySelector(".wiper");
  handle.addEventListener("pointerdown", (event) => handle.setPointerCapture(event.pointerId));
  handle.addEventListener("pointermove", (event) => {
    if (!handle.hasPointerCapture(event.pointerId)) return;
    const { left, width } = element.getBoundingClientRect();
    slider.value = (100 * (event.clientX - left)) / width;
    mix();
  });
  choose(buttons.some(({ dataset }) => dataset.view === initial) ? initial : "side");
  mix();
}
