// Moves the SVG that the page came with to wherever Python says the parts are.

import { Handle } from "./handles.js";

const TURN_DEG = 90;

export async function createView(scene) {
  const response = await fetch(scene.dataset.source, { cache: "no-cache" }).catch(() => null);
  if (!response?.ok) throw new Error("Could not download the drawing. Check the connection.");
  const source = await response.text();
  const svg = scene.querySelector("svg");
  const stage = svg.parentElement;
  const handles = new Map();
  let python;
  let parts;
  let chosen;

  /** From the picture's pixels to the stage's. */
  function toStage() {
    const { left, top } = stage.getBoundingClientRect();
    const { a, b, c, d, e, f } = svg.getScreenCTM();
    return new DOMMatrix([a, b, c, d, e - left, f - top]);
  }

  function addHandle(name) {
    const handle = new Handle(scene, name, name.replaceAll("_", " "), (x, y) => {
      const point = toStage().inverse().transformPoint({ x, y });
      python.drag(name, point.x, point.y);
    });
    handle.element.addEventListener("focus", () => {
      chosen = handle.element;
    });
    handles.set(name, handle);
    chosen ??= handle.element;
    return handle;
  }

  function paint() {
    const matrix = toStage();
    for (const [name, part] of Object.entries(parts)) {
      const set = (kind, attribute, value) =>
        svg.querySelector(`[data-${kind}="${name}"]`).setAttribute(attribute, value);
      set("placed", "transform", part.placed);
      set("mounted", "transform", part.mounted);
      set("gap", "d", `M${part.joint}L${part.joint_end}`);
      set("joint-end", "cx", part.joint_end[0]);
      set("joint-end", "cy", part.joint_end[1]);
      const { x, y } = matrix.transformPoint({ x: part.centre[0], y: part.centre[1] });
      const tag = `${part.end}, ${part.residual.toFixed(0)} px`;
      const handle = handles.get(name) ?? addHandle(name);
      handle.show({ x, y, residual: part.residual, status: part.status, tag, sentence: part.message });
      handle.element.dataset.end = part.end;
    }
  }

  return {
    draw(json) {
      parts = JSON.parse(json);
      paint();
    },

    connect(openScene) {
      python = openScene("cutout", this, source);
      new ResizeObserver(paint).observe(stage);
      scene.querySelector('[data-action="reset"]').addEventListener("click", () => python.reset());
      scene.querySelector('[data-action="turn"]').addEventListener("click", () => {
        python.turn(chosen.dataset.target, TURN_DEG);
        scene.querySelector("output").value = handles.get(chosen.dataset.target).sentence;
      });
    },
  };
}
