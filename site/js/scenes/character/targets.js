// The modes in which handles are dragged. Python's driver solves, and fills one array with the nodes and the targets.

import * as THREE from "three";
import { isBehind, onBall } from "../../three/viewport.js";
import { describe, Guides } from "../guides.js";
import { Handle } from "../handles.js";

const FLOATS_PER_TARGET = 11; // target, end, anchor, residual, status: as rigproof.browser.character.driver packs them
const SIGHTS = new Set(["gaze", "aim"]); // they are directions, so they go round the head or the shoulder

export class Targets {
  #dragged = {};
  #solved = false;
  #shown = [];

  /** `python` is the driver, which this now owns. */
  constructor(scene, stage, python, hint) {
    Object.assign(this, { scene, stage, python, hint });
    this.setUp = JSON.parse(python.set_up());
    this.frame = new Float32Array(this.setUp.floats);
  }

  /** Where each target that was moved lies, by name. */
  get dragged() {
    return this.#dragged;
  }

  set dragged(points) {
    this.#dragged = Object.fromEntries(
      Object.entries(points).filter(([name]) => Object.hasOwn(this.setUp.labels, name)),
    );
    this.#solved = false;
    this.stage.requestDraw();
  }

  enter() {
    const guides = new Guides(this.scene);
    this.#shown = Object.entries(this.setUp.labels).map(([name, label]) => this.#add(name, label, guides));
    this.prop = this.setUp.prop && this.#addProp(this.setUp.prop);
    this.stage.readout.value = this.#shown.length ? this.hint : "No bone has a role that can be posed. Give it roles.";
  }

  leave() {
    this.#shown = [];
  }

  step() {
    if (!this.#solved) this.python.solve(JSON.stringify(this.#dragged), this.frame);
    this.#solved = true;
    const start = this.stage.figure.pose(this.setUp.nodes, this.frame);
    for (const [index, target] of this.#shown.entries()) this.#place(target, start + index * FLOATS_PER_TARGET);
    this.prop?.matrix.fromArray(this.frame, this.frame.length - 16);
  }

  /** The nodes that a pose moves, and their transforms in full precision. */
  pose() {
    return JSON.parse(this.python.pose(JSON.stringify(this.#dragged)));
  }

  destroy() {
    this.python.destroy();
  }

  #add(name, label, guides) {
    const [point, end, anchor] = [new THREE.Vector3(), new THREE.Vector3(), new THREE.Vector3()];
    const target = { name, label, point, end, anchor, gap: guides.add("gap") };
    target.handle = new Handle(this.scene, name, label, (x, y) => {
      this.dragged = { ...this.#dragged, [name]: this.#pointFor(target, x, y).toArray() };
    });
    if (!SIGHTS.has(name)) return target;
    target.handle.element.addEventListener("grab", () => {
      target.ball = new THREE.Sphere(anchor.clone(), this.setUp.reaches[name]); // the anchor moves with the pose
      target.far = isBehind(end, anchor, this.stage.camera.position);
    });
    return Object.assign(target, { stem: guides.add("stem") });
  }

  #pointFor({ point, ball, far }, x, y) {
    const { stage } = this;
    return ball
      ? onBall(stage.pointUnder(x, y, ball.center), stage.camera.position, ball, far)
      : stage.pointUnder(x, y, point);
  }

  #addProp({ positions, colours, triangles }) {
    const geometry = new THREE.BufferGeometry().setIndex(triangles);
    const linear = colours.map((each) => each ** 2.2);
    geometry.setAttribute("position", new THREE.Float32BufferAttribute(positions, 3));
    geometry.setAttribute("color", new THREE.Float32BufferAttribute(linear, 3));
    const prop = new THREE.Mesh(geometry, new THREE.MeshLambertMaterial({ vertexColors: true, flatShading: true }));
    this.stage.extras.add(Object.assign(prop, { matrixAutoUpdate: false, castShadow: true }));
    return prop;
  }

  #place({ label, point, end, anchor, handle, gap, stem }, at) {
    const { frame, stage } = this;
    const [residual, status] = [frame[at + 9], this.setUp.statuses[frame[at + 10]]];
    const [wanted, got, from] = [point, end, anchor].map((each, row) =>
      stage.pixelOf(each.fromArray(frame, at + 3 * row)),
    );
    gap((status === "short" || status === "limit") && got, wanted);
    stem?.(from, got);
    const away = ![point, end, anchor].some((each) => stage.shows(each));
    handle.show({ ...wanted, away, ...describe(label, status === "limit" ? "at a limit" : status, residual) });
    handle.element.dataset.end = end.toArray().map((metres) => metres.toFixed(4));
  }
}
