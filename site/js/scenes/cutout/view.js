// Moves the pictures that the page came with to wherever Python says the parts are.

import { Handle } from "../handles.js";
import { keepHistory } from "../history.js";
import { CutoutFiles } from "./files.js";
import { CutoutFindings } from "./findings.js";

const TURN_DEG = 90;

export async function createView(scene) {
  const response = await fetch(scene.dataset.source, { cache: "no-cache" }).catch(() => null);
  if (!response?.ok) throw new Error("Could not download the drawing. Check the connection.");
  return new CutoutView(scene, await response.text());
}

const panel = (kind) => document.querySelector(`[data-panel="${kind}"]`);

class CutoutView {
  #handles = new Map();
  #states = {};
  #chosen; // the part that turns

  constructor(scene, source) {
    this.scene = scene;
    this.source = source;
    this.stage = scene.querySelector(".stage");
    this.dial = scene.querySelector('[name="rotation"]');
  }

  connect(openScene) {
    const python = openScene("cutout", this, this.source, Boolean(panel("family")));
    this.python = python;
    this.findings = new CutoutFindings(this.scene, python);
    this.history = keepHistory(this.scene, {
      save: () => python.save(),
      restore: (text) => python.restore(text),
      reset: () => python.reset(),
    });
    this.files = new CutoutFiles(this.scene, python, this.findings);
    new ResizeObserver(() => this.#showHandles()).observe(this.stage);
    this.#listenForTurns();
    return this.history.linked;
  }

  /** From Python: the pictures of a drawing that has just been opened. They are its own markup, never the file's. */
  replace(json) {
    for (const [kind, markup] of Object.entries(JSON.parse(json))) if (panel(kind)) panel(kind).innerHTML = markup;
    for (const handle of this.#handles.values()) handle.element.remove();
    this.#handles.clear();
    this.#states = {};
    this.#chosen = undefined;
    this.history.forget();
    this.history.moveOn();
  }

  /** From Python: what has moved. */
  draw(json) {
    const { panels, handles } = JSON.parse(json);
    Object.assign(this.#states, handles);
    this.#showHandles();
    for (const [kind, { transforms, marks }] of Object.entries(panels)) {
      for (const part of panel(kind).querySelectorAll(`[data-${kind}]`)) {
        part.setAttribute("transform", transforms[part.dataset[kind]]);
      }
      panel(kind).querySelector(".marks").innerHTML = marks;
    }
    if (panels.placed) this.findings?.partsMoved();
  }

  /** From Python: a file to download. */
  deliver(bytes, suffix) {
    this.files.deliver(bytes, suffix);
  }

  /** From a picture's pixels to the stage's. */
  #toStage(kind) {
    const { left, top } = this.stage.getBoundingClientRect();
    const { a, b, c, d, e, f } = panel(kind).firstElementChild.getScreenCTM();
    return new DOMMatrix([a, b, c, d, e - left, f - top]);
  }

  #showHandles() {
    const toStage = { placed: this.#toStage("placed"), mounted: this.#toStage("mounted") };
    for (const [name, state] of Object.entries(this.#states)) {
      const { x, y } = toStage[state.panel].transformPoint({ x: state.at[0], y: state.at[1] });
      const handle = this.#handles.get(name) ?? this.#addHandle(name, state.panel);
      handle.show({ ...state, x, y });
      handle.element.dataset.end = state.end;
    }
    this.#showRotation();
  }

  #addHandle(name, kind) {
    const handle = new Handle(this.scene, name, name.replaceAll("_", " "), (x, y) => {
      const point = this.#toStage(kind).inverse().transformPoint({ x, y });
      this.python.drag(name, point.x, point.y);
    });
    this.#handles.set(name, handle);
    if (kind !== "placed") return handle;
    this.#chosen ??= name;
    handle.element.classList.add("part");
    handle.element.addEventListener("focus", () => {
      this.#chosen = name;
      this.#showRotation();
    });
    return handle;
  }

  #showRotation() {
    const { rotation } = this.#states[this.#chosen];
    const isSameTurn = (this.dial.valueAsNumber - rotation) % 360 === 0; // or 180° would jump to the other end
    if (!isSameTurn) this.dial.value = rotation;
    this.dial.setAttribute("aria-valuetext", `${Math.round(rotation)}°`);
    this.dial.previousElementSibling.textContent = `Turn ${this.#chosen.replaceAll("_", " ")}`;
  }

  #listenForTurns() {
    const turn = (degrees) => {
      this.python.turn(this.#chosen, degrees);
      this.scene.querySelector(".scene-bar output").value = this.#states[this.#chosen].sentence;
    };
    this.scene.querySelector('[data-action="turn"]').addEventListener("click", () => {
      this.history.remember();
      turn(TURN_DEG);
    });
    let sliding = false;
    this.dial.addEventListener("input", () => {
      if (!sliding) this.history.remember();
      sliding = true;
      turn(this.dial.valueAsNumber - this.#states[this.#chosen].rotation);
    });
    this.dial.addEventListener("change", () => {
      sliding = false;
    });
  }
}
