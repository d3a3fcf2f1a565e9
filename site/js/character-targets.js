// The modes in which handles are dragged. Python's driver solves, and fills one array with the nodes and the targets.

import * as THREE from "three";
import { Handle } from "./handles.js";

const FLOATS_PER_TARGET = 8; // target, end, residual, status: as rigproof.browser.drivers.character packs them
const STATUS_WORDS = { limit: "at a limit" };

function distanceInWords(metres) {
  if (metres >= 1) return `${metres.toFixed(2)} m`;
  return metres < 0.01 ? `${(metres * 1000).toFixed(1)} mm` : `${(metres * 100).toFixed(1)} cm`;
}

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
    this.stage.wake();
  }

  enter() {
    this.#shown = Object.entries(this.setUp.labels).map(([name, label]) => this.#add(name, label));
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
    return false;
  }

  /** The nodes that a pose moves, and their transforms in full precision. */
  pose() {
    return JSON.parse(this.python.pose(JSON.stringify(this.#dragged)));
  }

  destroy() {
    this.python.destroy();
  }

  #add(name, label) {
    const point = new THREE.Vector3();
    const line = new THREE.Line(
      new THREE.BufferGeometry().setFromPoints([point, point]),
      new THREE.LineBasicMaterial({ color: 0xc2410c, depthTest: false }),
    );
    this.stage.extras.add(Object.assign(line, { frustumCulled: false, renderOrder: 20 }));
    const handle = new Handle(this.scene, name, label, (x, y) => {
      this.dragged = { ...this.#dragged, [name]: this.stage.pointUnder(x, y, point).toArray() };
    });
    return { name, label, point, line, handle };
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

  #place({ name, label, point, line, handle }, at) {
    const { frame } = this;
    const [residual, status] = [frame[at + 6], this.setUp.statuses[frame[at + 7]]];
    const gap = distanceInWords(residual);
    point.fromArray(frame, at);
    line.geometry.attributes.position.copyArray(frame.subarray(at, at + 6)).needsUpdate = true;
    line.visible = name === "gaze" || name === "aim" || status === "short" || status === "limit";
    handle.show({
      ...this.stage.pixelOf(point),
      residual,
      status,
      tag: { short: `${gap} short`, limit: STATUS_WORDS.limit }[status] ?? label,
      sentence: `${label}: ${STATUS_WORDS[status] ?? status}. Residual ${gap}.`,
    });
    handle.element.dataset.end = Array.from(frame.subarray(at + 3, at + 6), (metres) => metres.toFixed(4));
  }
}
