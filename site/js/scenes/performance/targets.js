// The handles of the Threshold scene: where a drag lands in the world, and what each one says.

import * as THREE from "three";
import { quantity } from "../../page/measures.js";
import { isBehind, onBall } from "../../three/viewport.js";
import { describe, Guides } from "../guides.js";
import { Handle } from "../handles.js";

const FAR_PX_A_METRE = 100; // below this scale, full-size handles would hide a dog
const SIDE_ON = 0.55; // a limb is dragged in its body's own plane while that faces the camera at least this squarely

export class Targets {
  #scene;
  #viewport;
  #frame;
  #guides;

  /** `drag(name, point)` and `hold(name, held)` go to Python. */
  constructor(scene, viewport, frame, { drag, hold }) {
    [this.#scene, this.#viewport, this.#frame] = [scene, viewport, frame];
    this.#guides = new Guides(scene);
    for (const target of frame.targets) {
      const { name } = target;
      target.handle = new Handle(scene, name, target.label, (x, y) => drag(target, this.#pointFor(target, x, y)));
      target.handle.element.dataset.kind = target.kind;
      target.gap = this.#guides.add("gap");
      if (target.kind === "gaze" || target.kind === "pole") target.stem = this.#guides.add("stem");
      target.radius = target.point.distanceTo(target.guide);
      target.handle.element.addEventListener("grab", () => {
        target.far = isBehind(target.end, target.guide, viewport.camera.position);
      });
      // A grab comes before the handle knows whether it is held: the arrow keys grab too.
      target.handle.element.addEventListener("grab", () => queueMicrotask(() => hold(name, target.handle.held)));
      target.handle.element.addEventListener("release", () => hold(name, false));
    }
  }

  get held() {
    return this.#frame.targets.some((target) => target.handle.held);
  }

  /** `distance` is from the camera to what it looks at. */
  show(distance) {
    const { camera, height } = this.#viewport;
    const pixelsAMetre = (height * camera.projectionMatrix.elements[5]) / (2 * distance);
    this.#scene.toggleAttribute("data-far", pixelsAMetre < FAR_PX_A_METRE);
    const shown = (point) => this.#viewport.pixelOf(point);
    const door = this.#frame.doors.find((each) => each.word !== "at rest") ?? this.#frame.doors[0];
    for (const target of this.#frame.targets) {
      const { handle, status } = target;
      const at = shown(target.point);
      const missed = status !== "reached" && status !== "planted" && status !== "stepping";
      target.gap(missed && shown(target.end), at);
      target.stem?.(shown(target.anchor), missed ? shown(target.end) : at);
      const away = !this.#viewport.shows(target.point) && !this.#viewport.shows(target.end);
      handle.show({ ...at, away, ...words(target, door) });
      write(
        handle.element,
        "data-end",
        target.end.toArray().map((metres) => metres.toFixed(4)),
      );
      write(handle.element, "aria-label", `${target.label}: drag, or use the arrow keys`);
    }
    if (!door) return;
    write(this.#scene, "data-door", door.word);
    write(this.#scene, "data-door-angle", door.angle.toFixed(4));
  }

  remove() {
    for (const { handle } of this.#frame.targets) handle.element.remove();
    this.#guides.remove();
  }

  #pointFor({ kind, point, guide, radius, far }, x, y) {
    const { camera } = this.#viewport;
    const ahead = camera.getWorldDirection(new THREE.Vector3());
    const under = (normal, through = point) => this.#viewport.pointUnder(x, y, through, normal);
    const round = (size) => onBall(under(ahead, guide), camera.position, new THREE.Sphere(guide, size), far);
    if (kind === "gaze") return round(radius);
    if (kind === "pole") return round(point.distanceTo(guide)).sub(guide).setLength(point.distanceTo(guide)).add(guide);
    if (kind === "body") return overFloor(under(ahead), point, ahead);
    if (Math.abs(guide.dot(ahead)) > SIDE_ON) return under(guide);
    return under(Math.abs(ahead.y) > 0.8 ? ahead : ahead.setY(0).normalize());
  }
}

/**
 * Up the screen is away from the camera. A body's handle is about as high as the camera, so the level plane through it
 * is seen edge on, and one pixel on that plane would be a whole stride.
 */
function overFloor(point, from, ahead) {
  const moved = point.sub(from);
  const rise = Math.max(-ahead.y, 0.35);
  const level = Math.hypot(ahead.x, ahead.z);
  const away = new THREE.Vector3(ahead.x / level, 0, ahead.z / level);
  const upScreen = moved.y * level - moved.dot(away) * ahead.y;
  return moved
    .projectOnPlane(away)
    .setY(0)
    .addScaledVector(away, upScreen / rise)
    .add(from);
}

function words({ label, status, residual }, door) {
  const said = describe(label, status, residual);
  if (status !== "pushing")
    return door?.word === "coasts" ? { ...said, sentence: `${said.sentence} The ${door.name} coasts.` } : said;
  if (door.word === "at rest") return { ...describe(label, `on the ${door.name}`, residual), status };
  const reading = `${door.force.toFixed(0)} N: the ${door.name} ${door.word}`;
  return { ...said, reading, sentence: `${label}: pushing with ${reading}. Residual ${quantity(residual, "m")}.` };
}

function write(element, name, value) {
  const text = String(value);
  if (element.getAttribute(name) !== text) element.setAttribute(name, text);
}
