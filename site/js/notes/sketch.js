// A layer over the picture that shows and takes notes' drawings. Points are fractions of its width and height.

const MIN_STEP = 0.004;

export const pathOf = (strokes) =>
  strokes.map((points) => (points.length > 0 ? `M${points.join("L")}h0` : "")).join("");

export class Sketch {
  strokes = []; // of the note being written
  #shown = [];

  /** `onStroke` is called as each stroke begins, and `onDone` when the drawer has finished. */
  constructor(layer, picture, { onStroke, onDone }) {
    this.layer = layer;
    this.svg = layer.querySelector("svg");
    picture.append(layer);
    layer.querySelector('[data-action="done"]').addEventListener("click", onDone);
    layer.querySelector('[data-action="erase"]').addEventListener("click", () => {
      this.strokes.pop();
      this.#paint();
    });
    // The picture below may play or orbit on a touch.
    for (const type of ["pointerdown", "click"]) layer.addEventListener(type, (event) => event.stopPropagation());
    this.#listen(onStroke);
  }

  get active() {
    return this.layer.hasAttribute("data-active");
  }

  set active(on) {
    this.layer.toggleAttribute("data-active", on);
  }

  /** Strokes of saved notes. */
  show(strokes) {
    if (strokes.length === 0 && this.#shown.length === 0) return;
    this.#shown = strokes;
    this.#paint();
  }

  begin(strokes) {
    this.strokes = [...strokes];
    this.#paint();
  }

  #paint() {
    const path = pathOf([...this.#shown, ...this.strokes]);
    for (const line of this.svg.children) line.setAttribute("d", path);
  }

  #pointOf({ clientX, clientY }) {
    const { left, top, width, height } = this.svg.getBoundingClientRect();
    const fractions = [(clientX - left) / width, (clientY - top) / height];
    return fractions.map((fraction) => Math.round(1000 * Math.min(Math.max(fraction, 0), 1)) / 1000);
  }

  #listen(onStroke) {
    const drawing = new Map(); // by pointer
    this.svg.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      onStroke();
      this.svg.setPointerCapture(event.pointerId);
      drawing.set(event.pointerId, [this.#pointOf(event)]);
      this.strokes.push(drawing.get(event.pointerId));
      this.#paint();
    });
    this.svg.addEventListener("pointermove", (event) => {
      const stroke = drawing.get(event.pointerId);
      const [x, y] = this.#pointOf(event);
      if (!stroke || Math.hypot(x - stroke.at(-1)[0], y - stroke.at(-1)[1]) < MIN_STEP) return;
      stroke.push([x, y]);
      this.#paint();
    });
    this.svg.addEventListener("lostpointercapture", (event) => drawing.delete(event.pointerId));
  }
}
