// The editor's picture: one frame of the take on show, drawn as the live scene draws its own.

import * as THREE from "three";
import { AdaptiveResolution } from "../../scenes/performance/adaptive-resolution.js";
import { capsulesOf, dress } from "../../scenes/performance/cast.js";
import { Frame } from "../../scenes/performance/frame.js";
import { follow, takeIn } from "../../scenes/performance/framing.js";
import { World } from "../../three/toon/world.js";
import { Viewport } from "../../three/viewport.js";
import { rounded } from "../score/changes.js";

const ORBIT = { maxPolarAngle: 1.56, minDistance: 0.5, maxDistance: 60, enablePan: true };
const FOV_DEG = 32;
const HOME = { distance: 5.4, azimuth: 0.15, polar: 1.17, height: 0.7 }; // from above, so that the floor can be aimed at
const MOST_COSTUMES = 8; // that are kept for a later edit

/** Fires "scene" when it has a new `frame`, and "draw" before each picture. */
export class Stage extends EventTarget {
  scene = null; // as Python describes it, with its `cast`
  frame = null;
  followed = null; // the actor whom the view keeps in the picture
  #shot = null; // that is being looked through
  #world;
  #floats;
  #drawn = ""; // what the world was built from
  #costumes = new Map();
  #resolution;
  #moved = false;

  constructor(element, onCrash) {
    super();
    this.element = element;
    const camera = new THREE.PerspectiveCamera(FOV_DEG, 1, 0.1, 200);
    this.viewport = new Viewport(element.querySelector(".stage"), camera, (seconds) => this.#tick(seconds), onCrash);
    this.controls = Object.assign(this.viewport.controls, ORBIT);
    this.#resolution = new AdaptiveResolution(this.viewport.renderer);
    this.viewport.canvas.addEventListener("webglcontextrestored", () => this.#world?.forgetShadows());
    this.viewport.mount();
  }

  /** The scene in an answer of the worker, with its cast's models read. */
  async prepare(answer) {
    const dressing = Object.entries(answer.scene.set.cast).map(async ([name, own]) => {
      const key = JSON.stringify([name, own, answer[`live/${own.model}`]?.length]);
      if (!this.#costumes.has(key)) this.#costumes.set(key, await dress(own, () => answer[`live/${own.model}`]));
      return [name, { ...this.#costumes.get(key), key }];
    });
    const cast = new Map(await Promise.all(dressing));
    for (const key of [...this.#costumes.keys()].slice(0, -MOST_COSTUMES)) this.#costumes.delete(key);
    return { ...answer.scene, cast };
  }

  /** `floats` are one frame. */
  show(scene, floats) {
    const isNew = scene !== this.scene;
    if (!isNew && floats === this.#floats) return;
    this.#floats = floats;
    if (isNew) this.#build(scene);
    this.frame.floats.set(floats);
    this.frame.read();
    if (isNew) this.dispatchEvent(new Event("scene"));
    this.#moved = true;
    this.viewport.requestDraw();
  }

  /** From the side of the film's own `shot`, if it has one: a set may have walls on the others. */
  goHome(shot) {
    const points = this.frame.pointsOf(this.frame.names);
    const middle = new THREE.Box3().setFromPoints(points).getCenter(new THREE.Vector3());
    const azimuth = shot ? Math.atan2(shot.eye[0] - shot.target[0], shot.eye[2] - shot.target[2]) : HOME.azimuth;
    this.controls.target.copy(middle).setY(this.frame.actors[0].floor + HOME.height);
    this.#setFov(FOV_DEG);
    this.viewport.lookFrom(HOME.distance, azimuth, shot ? 1.35 : HOME.polar);
    takeIn(this.controls, points, HOME.distance);
    this.viewport.requestDraw();
  }

  /** `shot` has the `aspect` of the film's picture. With none, the view stays where it is and is free again. */
  lookThrough(shot) {
    this.#shot = shot;
    this.element.toggleAttribute("data-through", Boolean(shot));
    this.controls.maxPolarAngle = shot ? Math.PI : ORBIT.maxPolarAngle;
    if (shot) this.element.style.setProperty("--picture", shot.aspect);
    this.viewport.requestDraw();
  }

  /** The keys of a camera that sees all that the view does. */
  get camera() {
    const [position, lookAt] = [this.viewport.camera.position, this.controls.target];
    const inCentimetres = (point) => point.toArray().map((metres) => rounded(metres));
    const fov = this.#shot?.fov_deg ?? this.viewport.camera.fov;
    return { position: inCentimetres(position), look_at: inCentimetres(lookAt), fov_deg: rounded(fov, 1) };
  }

  #build(scene) {
    const { set, cast } = scene;
    const drawn = JSON.stringify([
      set.boxes,
      set.light,
      set.capsules,
      set.actors,
      [...cast.values()].map(({ key }) => key),
    ]);
    if (drawn !== this.#drawn) {
      this.#world?.dispose();
      for (const [name, { costume }] of this.scene?.cast ?? [])
        if (cast.get(name)?.costume !== costume) costume?.release();
      const costumes = [...cast].filter(([, own]) => own.costume).map(([name, own]) => [name, own.costume]);
      [this.#world, this.#drawn] = [new World(set, capsulesOf(set, cast), new Map(costumes)), drawn];
      this.element.dataset.dressed = costumes.map(([name]) => name).join(" ");
    }
    [this.scene, this.frame] = [scene, new Frame(scene.setUp, scene.length)];
  }

  #setFov(degrees) {
    this.viewport.camera.fov = degrees;
    this.viewport.camera.updateProjectionMatrix();
  }

  /** A stage that is narrower than the film's picture shows more above and below it. */
  #takeShot({ eye, target, fov_deg, aspect }) {
    const { camera } = this.viewport;
    const slope = Math.tan(THREE.MathUtils.degToRad(fov_deg / 2)) * Math.max(aspect / camera.aspect, 1);
    this.#setFov(THREE.MathUtils.radToDeg(2 * Math.atan(slope)));
    camera.position.fromArray(eye);
    camera.lookAt(this.controls.target.fromArray(target));
  }

  #tick(seconds) {
    if (!this.#world) return false;
    const { renderer, camera, height } = this.viewport;
    if (this.#shot) this.#takeShot(this.#shot);
    const follows = !this.#shot && this.frame.names.includes(this.followed);
    const moving = (follows && follow(this.controls, this.frame.pointsOf([this.followed]), seconds)) || this.#moved;
    this.#moved = false;
    this.#resolution.adapt(seconds, moving);
    camera.updateMatrixWorld();
    this.dispatchEvent(new Event("draw"));
    this.#world.draw(renderer, camera, this.frame, this.controls.getDistance(), height);
    return moving && (follows || renderer.getPixelRatio() < this.#resolution.full);
  }
}
