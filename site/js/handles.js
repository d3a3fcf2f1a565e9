// Drag handles over a scene, for mouse, finger, pen and arrow keys. Positions are CSS pixels within the stage.

const KEY_STEP_PX = 8;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const handleOf = new WeakMap();

export class Handle {
  #x = 0;
  #y = 0;
  #grip = [0, 0]; // from the pointer to the centre, so that taking hold does not move the handle

  /** `move(x, y)` is called with each place that the user asks for; the scene answers by calling `show`. */
  constructor(scene, name, label, move) {
    this.layer = scene.querySelector(".handles");
    this.readout = scene.querySelector("output");
    this.element = document.createElement("button");
    this.element.type = "button";
    this.element.className = "handle";
    this.element.dataset.target = name;
    this.element.ariaLabel = `${label}: drag, or use the arrow keys`;
    this.tag = this.element.appendChild(document.createElement("span"));
    this.layer.append(this.element);
    handleOf.set(this.element, this);
    this.#listen((x, y) => move(...this.#inside(x, y)));
  }

  /** `tag` stands by the handle; `sentence` goes below the scene while this handle has the focus. */
  show({ x, y, residual, status, tag, sentence }) {
    [this.#x, this.#y] = this.#inside(x, y);
    this.element.style.translate = `${this.#x}px ${this.#y}px`;
    this.element.dataset.residual = residual.toFixed(6);
    this.element.dataset.status = status;
    if (this.tag.textContent !== tag) this.tag.textContent = tag;
    this.sentence = sentence;
    if (document.activeElement === this.element && this.readout.value !== sentence) this.readout.value = sentence;
  }

  /** A handle outside the stage could not be taken hold of again. */
  #inside(x, y) {
    const { clientWidth, clientHeight } = this.layer.parentElement;
    return [Math.min(Math.max(x, 4), clientWidth - 4), Math.min(Math.max(y, 4), clientHeight - 4)];
  }

  /** Handles are wider than the gap between two paws, so the one on top is not always the one that was meant. */
  #nearest({ clientX, clientY }) {
    const { left, top } = this.layer.getBoundingClientRect();
    const gap = (handle) => Math.hypot(left + handle.#x - clientX, top + handle.#y - clientY);
    const handles = [...this.layer.children].map((element) => handleOf.get(element));
    return handles.reduce((best, handle) => (gap(handle) < gap(best) ? handle : best));
  }

  #takeHold(event) {
    this.#grip = [this.#x - event.pageX, this.#y - event.pageY];
    this.element.setPointerCapture(event.pointerId);
    this.element.focus({ preventScroll: true });
    this.element.toggleAttribute("data-held", true);
  }

  #listen(move) {
    const { element } = this;
    element.addEventListener("pointerdown", (event) => event.button === 0 && this.#nearest(event).#takeHold(event));
    element.addEventListener("mousedown", (event) => event.preventDefault()); // or the focus goes to the topmost
    element.addEventListener("lostpointercapture", () => element.toggleAttribute("data-held", false));
    element.addEventListener("pointermove", (event) => {
      if (element.hasPointerCapture(event.pointerId)) move(event.pageX + this.#grip[0], event.pageY + this.#grip[1]);
    });
    element.addEventListener("keydown", (event) => {
      const arrow = ARROWS[event.key];
      if (!arrow) return;
      event.preventDefault();
      const step = KEY_STEP_PX * (event.shiftKey ? 4 : 1);
      [this.#x, this.#y] = this.#inside(this.#x + arrow[0] * step, this.#y + arrow[1] * step);
      move(this.#x, this.#y);
    });
    element.addEventListener("focus", () => {
      this.readout.value = this.sentence;
    });
  }
}
