// The dog scene's camera, handles and clock. Python steps the dog, fills `frame` and calls `draw`.

import * as THREE from "three";
import { fitTo, makeRenderer, orbit } from "./canvas.js";
import { Handle } from "./handles.js";
import { World } from "./world.js";

const FLOATS_PER_TARGET = 8; // target, end, residual, status: as rigproof.browser.dog_scene packs them
const MAX_DRAG_M = 5; // from the camera: near the horizon a ray meets the floor absurdly far away
const FOLLOW_HALF_LIFE_S = 0.2;
const SETTLED_M = 0.002;

function distanceInWords(metres) {
  return metres < 0.01 ? `${(metres * 1000).toFixed(1)} mm` : `${(metres * 100).toFixed(1)} cm`;
}

class DogView {
  frame = null; // the one array that crosses from Python each frame
  #renderer = makeRenderer();
  #camera = new THREE.PerspectiveCamera();
  #targets = [];
  #lastTick = null;
  #controls;
  #python;
  #setUp;
  #world;

  constructor(scene, onCrash) {
    this.scene = scene;
    this.stage = scene.querySelector(".stage");
    this.onCrash = onCrash;
  }

  connect(openScene) {
    this.stage.querySelector(".still").after(this.#renderer.domElement);
    this.#python = openScene("dog", this);
    fitTo(this.stage, this.#renderer, this.#camera, () => this.draw());
    this.scene.querySelector('[data-action="reset"]').addEventListener("click", () => {
      this.#controls.reset();
      this.#python.reset();
    });
  }

  /** Called by Python, once. */
  build(json, floor, ...parts) {
    const setUp = JSON.parse(json);
    this.#setUp = setUp;
    this.frame = new Float32Array(parts.length * 16 + setUp.targets.length * FLOATS_PER_TARGET);
    this.#world = new World(setUp.haze, floor, parts);
    this.#targets = setUp.targets.map((target) => this.#addTarget(target));
    this.#camera.fov = setUp.fov_deg;
    this.#camera.position.fromArray(setUp.camera);
    this.#controls = Object.assign(orbit(this.#camera, this.#renderer.domElement), { maxPolarAngle: 1.45 });
    this.#controls.target.fromArray(setUp.look_at);
    this.#controls.update();
    this.#controls.saveState();
    this.#controls.addEventListener("change", () => this.#wake());
  }

  /** Called by Python, after it has filled `frame`. */
  draw() {
    this.#world.pose(this.frame);
    this.#camera.updateMatrixWorld();
    const { clientWidth, clientHeight } = this.stage;
    for (const [index, target] of this.#targets.entries()) {
      const at = this.frame.length - (this.#targets.length - index) * FLOATS_PER_TARGET;
      target.point.fromArray(this.frame, at);
      target.end.fromArray(this.frame, at + 3);
      const [residual, status] = [this.frame[at + 6], this.#setUp.statuses[this.frame[at + 7]]];
      const { x, y } = target.point.clone().project(this.#camera);
      target.moveLine(target.end, target.point, status === "short");
      target.handle.show({
        x: ((1 + x) * clientWidth) / 2,
        y: ((1 - y) * clientHeight) / 2,
        residual,
        status,
        tag: status === "short" ? `${distanceInWords(residual)} short` : target.label,
        sentence: `${target.label}: ${status}. Residual ${distanceInWords(residual)}.`,
      });
      target.handle.element.dataset.end = target.end.toArray().map((metres) => metres.toFixed(4));
    }
    this.#renderer.render(this.#world.scene, this.#camera);
  }

  #addTarget({ name, label, level, named }) {
    const target = {
      label,
      level,
      point: new THREE.Vector3(),
      end: new THREE.Vector3(),
      moveLine: this.#world.addGapLine(),
    };
    target.handle = new Handle(this.scene, name, label, (x, y) => {
      this.#python.drag(name, ...this.#pointUnder(x, y, target.point, level));
      this.#wake();
    });
    target.handle.element.toggleAttribute("data-named", named);
    target.handle.element.addEventListener("lostpointercapture", () => this.#wake());
    return target;
  }

  /** A level target slides over the floor; any other moves in the upright plane that faces the camera. */
  #pointUnder(x, y, through, level) {
    const caster = new THREE.Raycaster();
    const screen = new THREE.Vector2((2 * x) / this.stage.clientWidth - 1, 1 - (2 * y) / this.stage.clientHeight);
    caster.setFromCamera(screen, this.#camera);
    const normal = level ? new THREE.Vector3(0, 1, 0) : this.#camera.getWorldDirection(new THREE.Vector3()).setY(0);
    const plane = new THREE.Plane().setFromNormalAndCoplanarPoint(normal.normalize(), through);
    const distance = Math.min(caster.ray.distanceToPlane(plane) ?? MAX_DRAG_M, MAX_DRAG_M);
    return caster.ray.at(distance, new THREE.Vector3()).toArray();
  }

  /** The clock runs only while something moves, so a scene at rest costs nothing. */
  #wake() {
    if (this.#lastTick !== null) return;
    this.#lastTick = performance.now();
    requestAnimationFrame(() => this.#tick());
  }

  #tick() {
    const now = performance.now();
    const seconds = (now - this.#lastTick) / 1000;
    this.#lastTick = now;
    try {
      const following = this.#follow(seconds);
      if (this.#python.tick(seconds) || following) requestAnimationFrame(() => this.#tick());
      else this.#lastTick = null;
    } catch (error) {
      this.onCrash(error);
    }
  }

  /** Brings the dog back to the middle, but never from under a finger. */
  #follow(seconds) {
    if (this.stage.querySelector(".handle[data-held]")) return false;
    const body = this.#targets.find((target) => target.level).point;
    const [x, , z] = this.#setUp.look_at;
    const gap = new THREE.Vector3(body.x + x, 0, body.z + z).sub(this.#controls.target).setY(0);
    if (gap.length() < SETTLED_M) return false;
    gap.multiplyScalar(1 - 0.5 ** (seconds / FOLLOW_HALF_LIFE_S));
    this.#controls.target.add(gap);
    this.#camera.position.add(gap);
    return true;
  }
}

export async function createView(scene, onCrash) {
  return new DogView(scene, onCrash);
}
