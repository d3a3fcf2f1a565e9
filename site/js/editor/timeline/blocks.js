// The timeline, with each choice as a block on it: drag it to move it, and its right end to stretch it.

import { attachGestures } from "../../review/timeline/gestures.js";
import { Timeline } from "../../review/timeline/timeline.js";
import { lengthKey, moved, secondsOf, stretched } from "../score/changes.js";
import { lane, layOut } from "./layout.js";

const SLIP_PX = 5; // a finger that moves less has tapped
const GRIP_PX = 18; // of a block's right end, and at most a third of it
const PX_A_SECOND = 64; // at the least, in the first view of a score
const ARROWS = { ArrowLeft: -1, ArrowRight: 1 };

export class Blocks {
  #editor;
  #layer;
  #blocks = new Map(); // by path
  #held = null;

  constructor(editor, element) {
    this.#editor = editor;
    this.timeline = new Timeline(element, editor.reel);
    this.#layer = element.querySelector(".blocks");
    editor.reel.load(1, 1, [lane("blocks", "")]); // until there is a take
    if (matchMedia("(pointer: coarse)").matches) this.timeline.fold(true);
    attachGestures(this.timeline, editor.reel);
    this.timeline.addEventListener("view", () => this.#place());
    new ResizeObserver(() => this.#place()).observe(this.timeline.tracks);
    this.#layer.addEventListener("pointerdown", (event) => this.#takeHold(event));
    this.#layer.addEventListener("mousedown", (event) => event.stopPropagation()); // or the tracks take the focus
    this.#layer.addEventListener("keydown", (event) => this.#key(event));
    this.#layer.addEventListener("click", (event) => event.detail === 0 && this.#open(this.#blockOf(event)));
  }

  /** `score` is that of the take on show. */
  load(score, { fps, count }, spans, provedLanes) {
    const { timeline } = this;
    const { lanes, blocks } = layOut(score, fps, count, spans, provedLanes);
    const view = timeline.zoomed ? [timeline.start, timeline.span] : null;
    const before = this.#blocks;
    this.#blocks = new Map(blocks.map((block) => [`${block.path}`, block]));
    for (const [key, { element }] of before) if (!this.#blocks.has(key)) element.remove();
    for (const [key, block] of this.#blocks) {
      block.element = before.get(key)?.element ?? this.#layer.appendChild(document.createElement("button"));
      block.stretches = Boolean(lengthKey(score, block.path));
      Object.assign(block.element, { type: "button", textContent: block.label, title: block.label });
      Object.assign(block.element.dataset, { block: key, first: block.first, last: block.last });
      block.element.toggleAttribute("data-stretches", block.stretches);
      block.element.ariaLabel = `${block.who ?? ""} ${block.label}, at ${secondsOf(block.first, fps)} s`.trim();
    }
    this.#editor.reel.load(fps, count, lanes);
    if (view) timeline.look(...view);
    this.#place();
  }

  /** As much round the playhead as leaves the blocks wide enough to read. */
  lookAtPlayhead() {
    const { reel } = this.#editor;
    const span = (reel.fps * this.timeline.tracks.clientWidth) / PX_A_SECOND;
    this.timeline.look(reel.frame - span / 4, span);
  }

  showSelected(path) {
    for (const [key, { element }] of this.#blocks) element.ariaPressed = String(key === `${path}`);
  }

  #place() {
    const { start, span, lanes } = this.timeline;
    const rows = [...lanes.querySelectorAll("[data-lane]")].map((name) => name.offsetTop);
    for (const block of this.#blocks.values()) {
      const { first, end } = this.#held?.element === block.element ? this.#held : block;
      const [left, right] = [first, end].map((frame) => (100 * (frame - start)) / span);
      block.element.hidden = (right < 0 || left > 100) && block.element !== document.activeElement;
      Object.assign(block.element.style, {
        left: `${left}%`,
        width: `${right - left}%`,
        paddingLeft: `calc(${Math.min(Math.max(-left, 0), right - left)}% + 4px)`, // its label stays in view
        top: `${rows[block.row]}px`,
      });
    }
  }

  #blockOf({ target }) {
    return this.#blocks.get(target.dataset.block);
  }

  #open(block) {
    this.#editor.reel.seek(block.path[0] === "cameras" ? block.first : block.last);
    this.#editor.select(block.path);
  }

  #takeHold(down) {
    const block = this.#blockOf(down);
    if (!block || down.button !== 0 || !down.isPrimary) return;
    down.stopPropagation();
    const { right, width } = block.element.getBoundingClientRect();
    const stretching = block.stretches && right - down.clientX < Math.min(GRIP_PX, width / 3);
    const over = new AbortController();
    const listen = (type, listener) => block.element.addEventListener(type, listener, { signal: over.signal });
    let by = null;
    block.element.setPointerCapture(down.pointerId);
    listen("pointermove", ({ clientX }) => {
      if (by === null && Math.abs(clientX - down.clientX) < SLIP_PX) return;
      const frames = Math.round(this.timeline.frameAt(clientX) - this.timeline.frameAt(down.clientX));
      const [least, most] = stretching
        ? [block.first + 2 - block.end, Infinity]
        : [-block.first, this.#editor.reel.end - 1 - block.first];
      by = Math.min(Math.max(frames, least), most);
      this.#held = { element: block.element, first: block.first + (stretching ? 0 : by), end: block.end + by };
      this.#place();
    });
    for (const type of ["pointerup", "pointercancel"]) {
      listen(type, () => {
        over.abort();
        this.#held = null;
        if (type === "pointerup" && by === null) this.#open(block);
        else if (type === "pointerup" && by) this.#change(block, stretching, by, block.end);
        this.#place();
      });
    }
  }

  #change(block, stretching, frames, end) {
    const { fps } = this.#editor.reel;
    const { path, first } = block;
    const edit = (text) =>
      stretching
        ? stretched(text, path, [first / fps, block.last / fps], (end + frames) / fps)
        : moved(text, path, secondsOf(frames, fps));
    if (!this.#editor.edit(edit, { fromTimeline: true })) return;
    if (!stretching) block.first += frames;
    [block.last, block.end] = [(stretching ? end : block.last) + frames, block.end + frames];
  }

  /** The arrows move it by a frame, and with Shift stretch it. */
  #key(event) {
    const [block, way] = [this.#blockOf(event), ARROWS[event.key]];
    if (event.key === "Delete" || event.key === "Backspace") this.#editor.remove(block.path);
    else if (!way || event.altKey || event.metaKey) return;
    else if (!event.shiftKey || block.stretches) this.#change(block, event.shiftKey, way, block.last);
    event.preventDefault();
  }
}
