// The picture of "Your character": one figure in a studio, drawn when something has changed.

import * as THREE from "three";
import { fitTo, makeRenderer, onStage, orbit, pointUnder, viewControls } from "./canvas.js";
import { frameLoop } from "./clock.js";
import { Bones } from "./figure.js";
import { stageSize } from "./handles.js";
import { axisNamed, discard, FOV_DEG, frame, Studio } from "./studio.js";

const ROOM_TO_REACH = 1.06; // of the figure's radius

export class Stage {
  #renderer = makeRenderer();
  #camera = new THREE.PerspectiveCamera(FOV_DEG);
  #mode = null;
  canvas = this.#renderer.domElement;
  controls = orbit(this.#camera, this.canvas);
  extras = new THREE.Group(); // what the mode adds
  figure = null;

  constructor(scene, onCrash) {
    this.element = scene.querySelector(".stage");
    this.readout = scene.querySelector(".scene-bar output");
    this.#renderer.shadowMap.enabled = true;
    this.canvas.hidden = true;
    this.element.querySelector(".still").after(this.canvas);
    this.wake = frameLoop(this.element, (seconds) => this.#draw(seconds), onCrash);
    fitTo(this.element, this.#renderer, this.#camera, () => this.#draw(0));
    this.controls.addEventListener("change", this.wake);
    viewControls(scene, this.controls, () => Math.atan2(this.studio?.forward.x ?? 0, this.studio?.forward.z ?? 1));
  }

  /** `bounds` are two corners, and `forward` is an axis such as "+Z". */
  show(figure, bounds, forward, askew) {
    this.clear();
    const box = new THREE.Box3(...bounds.map((corner) => new THREE.Vector3(...corner)));
    box.setFromCenterAndSize(
      box.getCenter(new THREE.Vector3()),
      box.getSize(new THREE.Vector3()).multiplyScalar(ROOM_TO_REACH),
    );
    this.figure = figure;
    this.studio = new Studio(box, axisNamed(forward));
    this.bones = new Bones(figure, this.studio.size);
    this.studio.add(figure, this.bones, this.extras);
    this.canvas.hidden = false;
    frame(this.studio, this.controls, askew);
  }

  clear() {
    this.enter(null);
    if (this.figure) discard(this.studio);
    this.figure = null;
    this.canvas.hidden = true;
  }

  /** A mode has `enter()`, `leave()`, and `step(seconds)`, which poses the figure and says whether it goes on moving. */
  enter(mode) {
    this.#mode?.leave();
    this.#mode = null;
    for (const extra of [...this.extras.children]) discard(extra);
    this.element.querySelector(".handles").replaceChildren();
    if (!mode) return;
    this.figure.rest();
    this.bones.visible = !this.figure.hasMesh;
    this.#mode = mode;
    mode.enter();
    this.#draw(0); // now, so that the handles are in place even while the stage is out of view
    this.wake();
  }

  /** In the stage's pixels. */
  pixelOf(point) {
    const { width, height } = stageSize(this.element);
    return onStage(point, this.#camera, width, height);
  }

  pointUnder(x, y, through) {
    return pointUnder(x, y, this.#camera, this.element, through);
  }

  #draw(seconds) {
    if (!this.#mode) return false;
    this.#camera.updateMatrixWorld();
    const moving = this.#mode.step(seconds);
    if (this.bones.visible) this.bones.follow();
    this.#renderer.render(this.studio, this.#camera);
    return moving;
  }
}
