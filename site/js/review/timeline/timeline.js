// The lanes below the picture, and which frames of them are in view. Moving the playhead repaints nothing.

import { marksIn } from "./lanes.js";
import { paintLanes } from "./paint.js";

const FEWEST_FRAMES = 12;
const LEAD = 0.1; // the fraction of the view that stays behind the playhead when the view scrolls
const MOST_OF_WINDOW = 0.35; // of its height: lanes that would take more begin folded, to leave the picture its room

/**
 * Fires "view" when it is zoomed or panned, and "limbs" when it is folded or unfolded. The rows are those of the lanes'
 * names, so the stylesheet sizes them.
 */
export class Timeline extends EventTarget {
  start = 0; // the frame at the left edge, with its fraction
  span = 1; // frames in view
  #room;
  #names = [];
  #painting = 0;
  #wantsFolded = null; // until somebody chooses

  constructor(element, room) {
    super();
    this.#room = room;
    this.element = element;
    for (const part of ["lanes", "tracks", "playhead"]) this[part] = element.querySelector(`.${part}`);
    this.readout = element.querySelector("output");
    room.addEventListener("clip", () => this.#load());
    room.addEventListener("frame", () => this.#showFrame());
    room.addEventListener("range", () => this.#place());
    room.addEventListener("notes", () => this.#repaint());
    new ResizeObserver(() => this.#repaint()).observe(this.tracks);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#repaint());
  }

  get zoomed() {
    return this.span < this.#room.end - this.#room.first;
  }

  get folded() {
    return this.lanes.hasAttribute("data-folded");
  }

  /** Folded, the lanes of an actor's limbs are thin strips below its name. */
  fold(folded) {
    this.#wantsFolded = folded;
    this.#showFolded(folded);
  }

  #showFolded(folded) {
    this.lanes.toggleAttribute("data-folded", folded);
    this.dispatchEvent(new Event("limbs"));
  }

  look(start, span = this.span) {
    const { first, end } = this.#room;
    this.span = Math.min(Math.max(span, FEWEST_FRAMES), end - first);
    this.start = Math.min(Math.max(start, first), end - this.span);
    Object.assign(this.element.dataset, { viewStart: this.start, viewSpan: this.span });
    this.#place();
    this.#repaint();
    this.dispatchEvent(new Event("view"));
  }

  /** The frame `about` keeps its place. Without it that is the playhead, or else the middle. */
  zoom(factor, about = this.#inView(this.#room.frame) ? this.#room.frame + 0.5 : this.start + this.span / 2) {
    const span = Math.max(this.span / factor, FEWEST_FRAMES);
    this.look(about - ((about - this.start) * span) / this.span, span);
  }

  /** With its fraction, and beyond the view for a point beside the tracks. */
  frameAt(clientX) {
    const { left, width } = this.tracks.getBoundingClientRect();
    return this.start + (this.span * (clientX - left)) / width;
  }

  /** The lane at a point, and its mark nearest to that point, if one is within `reach` pixels. */
  markAt({ clientX, clientY }, reach) {
    const lane = this.#room.lanes[this.#names.findIndex((name) => clientY < name.getBoundingClientRect().bottom)];
    if (!lane || clientY < this.readout.getBoundingClientRect().bottom) return {};
    const at = this.frameAt(clientX);
    const gap = ({ first, end }) => Math.max(first - at, at - end, 0);
    const near = marksIn(lane, this.frameAt(clientX - reach), this.frameAt(clientX + reach));
    return { lane, mark: near.sort((a, b) => gap(a) - gap(b) || b.first - a.first)[0] };
  }

  #inView(frame) {
    return frame + 1 > this.start && frame < this.start + this.span;
  }

  #load() {
    const { lanes, fps, frames, first, end } = this.#room;
    const actors = new Set(lanes.filter(({ kind, group }) => kind === "contacts" && group).map(({ group }) => group));
    this.#names = lanes.map(({ kind, name, title, group }) => {
      const element = Object.assign(document.createElement(group ? "span" : "b"), { textContent: name, title });
      element.dataset.lane = kind;
      element.toggleAttribute("data-folds", actors.has(group || title));
      return element;
    });
    this.readout.parentElement.replaceChildren(this.readout, ...this.#names);
    this.#showFolded(false);
    this.#showFolded(this.#wantsFolded ?? this.lanes.offsetHeight > MOST_OF_WINDOW * innerHeight);
    Object.assign(this.element.dataset, { fps, frames, first, end });
    this.tracks.setAttribute("aria-valuemin", first);
    this.tracks.setAttribute("aria-valuemax", end - 1);
    this.look(first, Infinity);
  }

  #showFrame() {
    const { frame, fps, lanes } = this.#room;
    this.element.dataset.frame = frame;
    this.readout.value = frame;
    this.tracks.setAttribute("aria-valuenow", frame);
    this.tracks.setAttribute("aria-valuetext", `Frame ${frame}, ${(frame / fps).toFixed(2)} seconds`);
    lanes.forEach((lane, row) => {
      if (lane.kind !== "contacts") return;
      const touching = marksIn(lane, frame).some(({ state }) => state !== "swing" && state !== "forced");
      this.#names[row].classList.toggle("touching", touching);
    });
    if (this.#inView(frame)) this.#place();
    else this.look(frame - this.span * (frame < this.start ? 1 - LEAD : LEAD));
  }

  #place() {
    const { frame, range } = this.#room;
    const fraction = (frames) => `${(100 * frames) / this.span}%`;
    const chosen = this.tracks.querySelector(".chosen-range");
    this.playhead.style.translate = fraction(frame + 0.5 - this.start);
    chosen.hidden = !range;
    if (!range) return;
    const [from, to] = [Math.max(range[0] - this.start, -1), Math.min(range[1] + 1 - this.start, this.span + 1)];
    Object.assign(chosen.style, { left: fraction(from), width: fraction(Math.max(to - from, 0)) });
  }

  #repaint() {
    cancelAnimationFrame(this.#painting);
    this.#painting = requestAnimationFrame(() => {
      const rows = this.#names.map((name) => ({ top: name.offsetTop, height: name.offsetHeight }));
      paintLanes(this.tracks.querySelector("canvas"), this.#room, this, rows);
    });
  }
}
