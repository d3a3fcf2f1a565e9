// Drag handles over a scene, for mouse, finger, pen and arrow keys. Positions are CSS pixels within the stage.
// A handle fires "grab", which bubbles, before each drag or run of key presses, and "release" after a drag.

const KEY_STEP_PX = 8;
const KEY_PAUSE_MS = 800; // presses closer together than this are one move, and are undone together
const EDGE_PX = 22; // half a handle: one that stuck out of the stage could not be taken hold of again
const TAG_PX = { across: 90, up: 56 }; // nearer an edge than this, a tag moves aside to stay in the picture
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const handleOf = new WeakMap();
const sizes = new WeakMap();
const measure = (stage) => sizes.set(stage, { width: stage.clientWidth, height: stage.clientHeight });
// Created before any viewport's observer, so it runs first and the sizes are current when a view redraws.
const sizing = new ResizeObserver((entries) => {
  for (const { target } of entries) measure(target);
});

/** Kept by an observer, because asking the stage after each handle has moved would lay the page out each time. */
function stageSize(stage) {
  if (!sizes.get(stage)?.height) {
    measure(stage);
    sizing.observe(stage);
  }
  return sizes.get(stage);
}

export class Handle {
  #x = 0;
  #y = 0;
  #grip = [0, 0]; // from the pointer to the centre, so that taking hold does not move the handle
  #nudge = [0, 0]; // from the centre to the target, where the handle is kept clear of the stage's edge
  #pointer = null;
  #lastKeyMs = Number.NEGATIVE_INFINITY;
  #written = {};

  /** `move(x, y)` is called with each place that the user asks for; the scene answers by calling `show`. */
  constructor(scene, name, label, move) {
    this.layer = scene.querySelector(".handles");
    this.readout = scene.querySelector(".scene-bar output");
    this.element = document.createElement("button");
    this.element.type = "button";
    this.element.className = "handle";
    this.element.dataset.target = name;
    this.element.setAttribute("aria-label", `${label}: drag, or use the arrow keys`);
    this.tag = this.element.appendChild(document.createElement("span"));
    this.name = this.tag.appendChild(document.createElement("b"));
    this.layer.append(this.element);
    handleOf.set(this.element, this);
    this.#listen(move);
  }

  get held() {
    return this.#pointer !== null;
  }

  /**
   * `tag` stands by the handle, over any `reading`; `sentence` goes below the scene once this has had the focus.
   * `away` says that neither the target nor its part is in the picture: at the edge, a touch would fetch it from afar.
   */
  show({ x, y, away = false, residual, status, tag, reading, sentence }) {
    [this.#x, this.#y] = this.#inside(x, y);
    const { element } = this;
    const nudge = [x - this.#x, y - this.#y];
    if (!this.held) this.#nudge = nudge.every((px) => Math.abs(px) <= EDGE_PX) ? nudge : [0, 0];
    element.toggleAttribute("data-away", away);
    const was = this.#written;
    const place = `${this.#x.toFixed(2)}px ${this.#y.toFixed(2)}px`;
    const now = { place, residual: residual.toFixed(6), status, tag, reading, edge: this.#edge() };
    if (now.place !== was.place) element.style.translate = now.place;
    if (now.residual !== was.residual) element.dataset.residual = now.residual;
    if (status !== was.status) element.dataset.status = status;
    if (tag !== was.tag) this.name.textContent = tag;
    if (reading !== was.reading) this.tag.dataset.reading = reading;
    if (now.edge !== was.edge) element.dataset.edge = now.edge;
    const isTold = document.activeElement === element || this.readout.value === this.sentence;
    if (isTold && sentence !== this.sentence) this.readout.value = sentence;
    this.#written = now;
    this.sentence = sentence;
  }

  #edge() {
    const { width } = stageSize(this.layer.parentElement);
    const side = this.#x < TAG_PX.across ? "left" : this.#x > width - TAG_PX.across ? "right" : "";
    return this.#y < TAG_PX.up ? `${side} top` : side;
  }

  #inside(x, y) {
    const { width, height } = stageSize(this.layer.parentElement);
    return [Math.min(Math.max(x, EDGE_PX), width - EDGE_PX), Math.min(Math.max(y, EDGE_PX), height - EDGE_PX)];
  }

  /** Handles are wider than the gap between two paws, so the one on top is not always the one that was meant. */
  #nearestFree({ clientX, clientY }) {
    const { left, top } = this.layer.getBoundingClientRect();
    const gap = (handle) => Math.hypot(left + handle.#x - clientX, top + handle.#y - clientY);
    const handles = [...this.layer.children].map((element) => handleOf.get(element));
    const free = handles.filter((handle) => handle && !handle.held && handle.element.offsetParent);
    return free.sort((a, b) => gap(a) - gap(b)).find((handle) => gap(handle) < 2 * EDGE_PX);
  }

  #fire(name) {
    this.element.dispatchEvent(new Event(name, { bubbles: true }));
  }

  #takeHold(event) {
    this.#fire("grab");
    this.#pointer = event.pointerId;
    this.#grip = [this.#x - event.pageX, this.#y - event.pageY];
    this.element.setPointerCapture(event.pointerId);
    this.element.focus({ preventScroll: true });
    this.element.toggleAttribute("data-held", true);
  }

  #letGo(event) {
    if (event.pointerId !== this.#pointer) return;
    this.#pointer = null;
    this.element.toggleAttribute("data-held", false);
    this.#fire("release");
  }

  #listen(move) {
    const { element } = this;
    element.addEventListener("pointerdown", (event) => {
      const nearest = event.button === 0 && this.#nearestFree(event);
      if (nearest) nearest.#takeHold(event);
    });
    element.addEventListener("mousedown", (event) => event.preventDefault()); // or the focus goes to the topmost
    element.addEventListener("contextmenu", (event) => this.held && event.preventDefault()); // from a long press
    for (const end of ["pointerup", "lostpointercapture"]) element.addEventListener(end, (event) => this.#letGo(event));
    element.addEventListener("pointermove", (event) => {
      if (event.pointerId !== this.#pointer) return;
      const [x, y] = this.#inside(event.pageX + this.#grip[0], event.pageY + this.#grip[1]);
      move(x + this.#nudge[0], y + this.#nudge[1]);
    });
    element.addEventListener("keydown", (event) => {
      const arrow = ARROWS[event.key];
      if (!arrow || event.altKey || event.metaKey) return;
      event.preventDefault();
      if (event.timeStamp - this.#lastKeyMs > KEY_PAUSE_MS) this.#fire("grab");
      this.#lastKeyMs = event.timeStamp;
      const step = KEY_STEP_PX * (event.shiftKey ? 4 : 1);
      [this.#x, this.#y] = this.#inside(this.#x + arrow[0] * step, this.#y + arrow[1] * step);
      move(this.#x, this.#y);
    });
    element.addEventListener("focus", () => {
      this.readout.value = this.sentence;
    });
  }
}
