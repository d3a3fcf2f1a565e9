// The 3D picture of a clip: its takes side by side, or its source beside it, through one camera that follows and orbits.

import * as THREE from "three";
import { Figure } from "../../three/skinned-model.js";
import { FOV_DEG } from "../../three/studio.js";
import { Viewport, ZOOM_STEP } from "../../three/viewport.js";
import { Chunks, download } from "./chunks.js";
import { Stage } from "./stage.js";
import { TRAIL_S } from "./trails.js";

// Azimuth from the way that the figure faces, and angle down from above, in radians.
const ANGLES = { start: [-1.13, 1.26], side: [-Math.PI / 2, 1.5], front: [0, 1.45], top: [-Math.PI / 2, 0.05] };
const FILLED = 0.9; // the fraction of the picture that the figure and the ground at its feet fill
const FORESHORTENED = 0.3; // how much of the ground's depth shows as height in the first view
const FEET = 0.62; // in leg lengths: half of what the close view shows
const ZOOMS = [0.15, 6];
const REST_MS = 120; // the wait before the chunks round the playhead are fetched

/** Fires "drawn", or "stuck" if a frame cannot be had. `choices` has `takes`, `mesh`, `trails` and `feet`. */
export class ClipView extends EventTarget {
  stage = null;
  #source = null; // the stage of the clip that this one was retargeted from
  #viewport;
  #distance = 1; // at which the figure fits the picture
  #figure = null;
  #frame = 0;
  #opening = null;
  #fetching = false;
  #resting = 0;

  /** `report(text)` says what the picture is waiting for, or "" when it is not. */
  constructor(picture, choices, report) {
    super();
    this.#viewport = new Viewport(picture, new THREE.PerspectiveCamera(FOV_DEG), () => this.#render());
    Object.assign(this, { choices, report, canvas: this.#viewport.canvas });
    this.#viewport.renderer.shadowMap.enabled = true;
    this.#viewport.mount();
  }

  /** Another clip, seen as the last one was. One that is `paired` has its source's files in source/. */
  async open(addressOf, paired = false) {
    const opening = Promise.all([Chunks.open(addressOf), paired && Chunks.open((name) => addressOf(`source/${name}`))]);
    const view = this.stage && this.viewpoint;
    this.#opening = opening;
    const [chunks, source] = await opening;
    if (opening !== this.#opening) return;
    this.#opening = null;
    for (const stage of this.#stages) stage.discard();
    this.stage = new Stage(chunks);
    this.#source = source && new Stage(source);
    if (this.#figure) this.stage.dress(this.#figure);
    this.viewpoint = view ?? [...ANGLES.start, 1];
    this.show(this.#frame);
  }

  async loadMesh(address) {
    const model = new Uint8Array(await (await download(address)).arrayBuffer());
    const figure = await Figure.load(this.stage.bare.skeleton, model);
    if (!figure.hasMesh) throw new Error("cannot be drawn here");
    this.#figure = figure;
    this.stage.dress(figure);
    this.#viewport.requestDraw();
  }

  show(frame) {
    this.#frame = frame;
    if (!this.stage || this.#opening) return;
    if (!this.#has(frame)) return this.#catchUp();
    this.#viewport.requestDraw();
    this.#resting ||= setTimeout(() => this.#fetchAround(), REST_MS);
  }

  /** Resolves to `copy(canvas)` with that frame drawn, or to null. The picture goes on showing its own frame. */
  async still(frame, copy) {
    const { stage } = this;
    if (!stage || frame >= stage.chunks.frames) return null;
    await this.#need(frame).catch(() => {});
    if (stage !== this.stage || this.#opening || !this.#has(frame)) return null;
    this.#render(frame);
    const copied = copy(this.canvas);
    if (frame !== this.#frame) this.#render();
    return copied;
  }

  /** Azimuth, polar angle, and distance as a multiple of the one that fits the figure. */
  get viewpoint() {
    const { controls } = this.#viewport;
    const azimuth = controls.getAzimuthalAngle() - this.stage.chunks.heading;
    return [azimuth, controls.getPolarAngle(), controls.getDistance() / this.#distance];
  }

  /** It also fits the camera to the choices. */
  set viewpoint([azimuth, polar, zoom]) {
    const { camera, controls } = this.#viewport;
    const { distance, target } = this.#fit(this.stage);
    this.#distance = distance;
    Object.assign(camera, { near: distance / 100, far: distance * 50 });
    Object.assign(controls, { minDistance: ZOOMS[0] * distance, maxDistance: ZOOMS[1] * distance });
    controls.target.copy(target);
    this.#viewport.lookFrom(zoom * distance, azimuth + this.stage.chunks.heading, polar);
    this.#viewport.requestDraw();
  }

  lookFrom(angle) {
    this.viewpoint = [...ANGLES[angle], angle === "start" ? 1 : this.viewpoint[2]];
  }

  zoom(steps) {
    this.viewpoint = this.viewpoint.map((part, index) => (index === 2 ? part / ZOOM_STEP ** steps : part));
  }

  get #takes() {
    return this.#source || this.stage.chunks.takes.length > 1 ? this.choices.takes : [0];
  }

  get #stages() {
    return [this.#source, this.stage].filter(Boolean);
  }

  #has(...frames) {
    return this.#stages.every(({ chunks }) => chunks.has(...frames));
  }

  #need(...frames) {
    return Promise.all(this.#stages.map(({ chunks }) => chunks.need(...frames)));
  }

  /** What a camera looks at, and from how far, for that stage's figure to fit its pane. */
  #fit({ chunks: { room, leg } }) {
    const { width, height } = this.#viewport;
    const [tall, wide] = this.choices.feet ? [FEET * leg, Math.max(FEET * leg, 0.6 * room[1])] : room;
    const paneAspect = width / height / this.#takes.length;
    const half = Math.max((tall / 2 + FORESHORTENED * wide) / FILLED, (1.15 * wide) / paneAspect);
    const target = new THREE.Vector3(0, (this.choices.feet ? 0.3 : 0.46) * tall, 0);
    return { target, distance: half / Math.tan(THREE.MathUtils.degToRad(FOV_DEG / 2)) };
  }

  /** It sees the source from the same side as the character, and as large, whatever the size and facing of each. */
  #sourceCamera() {
    const [[azimuth, polar, zoom], { target, distance }] = [this.viewpoint, this.#fit(this.#source)];
    const camera = new THREE.PerspectiveCamera(FOV_DEG, this.#viewport.camera.aspect, distance / 100, distance * 50);
    camera.position.setFromSphericalCoords(zoom * distance, polar, azimuth + this.#source.chunks.heading).add(target);
    camera.lookAt(target);
    return camera;
  }

  /** One chunk at a time, for the latest frame wanted: a drag along a long clip does not fetch all that it passes. */
  async #catchUp() {
    if (this.#fetching) return;
    const [{ stage }, frame] = [this, this.#frame];
    this.#fetching = true;
    this.report("Loading the motion…");
    const error = await this.#need(frame).catch((failure) => failure);
    this.#fetching = false;
    if (!(error instanceof Error) || frame !== this.#frame || stage !== this.stage) return this.show(this.#frame);
    this.report(`This frame ${error.message}.`);
    this.dispatchEvent(new Event("stuck"));
  }

  /** For the trails, and for playing on. */
  #fetchAround() {
    const { chunks } = this.stage;
    const span = [-1, 1].map((way) => this.#frame + way * Math.ceil(TRAIL_S * chunks.fps));
    this.#resting = 0;
    if (this.#opening || this.#fetching || this.#has(...span)) return;
    this.#need(...span).then(
      () => this.#viewport.requestDraw(),
      () => {}, // it is reported if the playhead gets there
    );
  }

  #render(frame = this.#frame) {
    const { stage } = this;
    if (this.#opening || !stage || !this.#has(frame) || frame >= stage.chunks.frames) return;
    const { renderer, camera, width: x, height: y } = this.#viewport;
    const takes = this.#takes;
    camera.aspect = x / takes.length / y;
    camera.updateProjectionMatrix();
    renderer.setScissorTest(true);
    for (const [pane, take] of takes.entries()) {
      const box = [(pane * x) / takes.length, 0, x / takes.length, y];
      renderer.setViewport(...box);
      renderer.setScissor(...box);
      const shown = this.#source ? this.#stages[take] : stage;
      shown.set(frame, this.#source ? 0 : take, this.choices);
      renderer.render(shown, shown === stage ? camera : this.#sourceCamera());
    }
    if (frame === this.#frame) this.dispatchEvent(new CustomEvent("drawn", { detail: { frame, takes } }));
  }
}
