// The labels of a scene's handles, and thin lines from a limb to its target or from a handle to its joint.

import { quantity } from "../page/measures.js";

const SVG = "http://www.w3.org/2000/svg";

/** What `Handle.show` says of a target. `state` is one such as "planted", "short" or "at a limit". */
export function describe(label, state, residual) {
  const gap = quantity(residual, "m");
  const reading = state === "short" ? `${gap} short` : `${state}, ${gap}`;
  const status = state === "at a limit" || state.startsWith("blocked") ? "limit" : state;
  return { residual, status, tag: label, reading, sentence: `${label}: ${state}. Residual ${gap}.` };
}

export class Guides {
  #sheet = document.createElementNS(SVG, "svg");

  constructor(scene) {
    this.#sheet.classList.add("guides");
    this.#sheet.ariaHidden = "true";
    scene.querySelector(".handles").prepend(this.#sheet);
  }

  /** Returns `move(from, to)`, which takes stage pixels. With no `from` the line is hidden. */
  add(kind) {
    const line = this.#sheet.appendChild(document.createElementNS(SVG, "path"));
    line.dataset.guide = kind;
    const pixel = ({ x, y }) => `${x.toFixed(1)} ${y.toFixed(1)}`;
    return (from, to) => {
      const path = from ? `M${pixel(from)}L${pixel(to)}` : "";
      if (line.getAttribute("d") !== path) line.setAttribute("d", path);
    };
  }

  remove() {
    this.#sheet.remove();
  }
}
