// The Solvers scene: the same leg three times, side by side. Python solves and fills `floats`; this draws them.

import * as THREE from "three";
import { quantity } from "../../page/measures.js";
import { Viewport } from "../../three/viewport.js";
import { describe, Guides } from "../guides.js";
import { Handle } from "../handles.js";
import { keepHistory } from "../history.js";
import { Leg } from "./leg.js";

const DISTANCE_M = 14; // far enough that all three legs are seen from nearly the same angle
const LOOK_AT = new THREE.Vector3(0.1, -0.26, 0);
const HEIGHT_M = 1.56; // the least height that the picture shows
const COLUMN_M = 0.78; // the least width that it shows for each leg
const MARGIN_M = 0.1; // from a joint to the side of the picture
const FARTHEST_M = 3;

function timeInWords(seconds) {
  return seconds < 0.001 ? `${Math.round(seconds * 1e6)} µs` : `${(seconds * 1e3).toFixed(1)} ms`;
}

class SolversView {
  #viewport;
  #world = new THREE.Scene();
  #target = new THREE.Vector3();
  #floats;
  #setUp;
  #columns;
  #python;

  constructor(scene, onCrash) {
    this.scene = scene;
    this.limits = scene.querySelector('[data-action="limits"]');
    const stage = scene.querySelector(".stage");
    this.#viewport = new Viewport(stage, new THREE.PerspectiveCamera(10, 1, 1, 60), () => this.#tick(), onCrash);
    const key = new THREE.DirectionalLight(0xffe6c7, 1.8);
    key.position.set(1, 2, 2);
    this.#world.add(key, new THREE.HemisphereLight(0xdfe2ff, 0x8a7fa0, 1.8));
    this.#world.background = new THREE.Color(getComputedStyle(stage).backgroundColor);
    Object.assign(this.#viewport.controls, { minDistance: 8, maxDistance: 30 }).target.copy(LOOK_AT);
    this.#viewport.lookFrom(DISTANCE_M, 0.2, 1.36);
    this.#viewport.controls.saveState();
  }

  async connect(openScene) {
    this.#python = openScene("solvers", this);
    this.#viewport.mount();
    this.#viewport.attachViewControls(this.scene, () => Math.PI / 2);
    const history = keepHistory(this.scene, {
      save: () => this.#python.save(),
      restore: (text) => this.#change(() => this.#python.restore(text)),
      reset: () => {
        this.#viewport.controls.reset();
        this.#change(() => this.#python.reset());
      },
    });
    this.limits.addEventListener("click", () => {
      history.remember();
      this.#change(() => this.#python.limit(this.limits.ariaPressed !== "true"));
    });
    await history.linked;
  }

  /** Called by Python as it starts. Returns the array that it is to fill. */
  build(json, length) {
    const guides = new Guides(this.scene);
    this.#setUp = JSON.parse(json);
    this.#columns = this.#setUp.solvers.map((solver) => {
      const leg = new Leg(solver, this.#setUp);
      const handle = new Handle(this.scene, solver.name, `${solver.label}’s target`, (x, y) => this.#drag(leg, x, y));
      const cells = this.scene.querySelectorAll(`[data-solver="${solver.name}"]`);
      handle.element.addEventListener("release", () => this.#viewport.requestDraw());
      this.#world.add(leg);
      return { ...solver, leg, handle, cells, gap: guides.add("gap") };
    });
    this.#floats = new Float32Array(length);
    return this.#floats;
  }

  #change(change) {
    change();
    this.#viewport.drawNow();
  }

  #drag(leg, x, y) {
    const point = this.#viewport.pointUnder(x, y, this.#target.clone().add(leg.position));
    this.#python.drag(...point.sub(leg.position).clampLength(0, FARTHEST_M).toArray());
    this.#viewport.requestDraw();
  }

  #tick() {
    const moving = this.#python.tick();
    const { answers, limited } = this.#read();
    this.#arrange(answers);
    for (const [index, column] of this.#columns.entries()) this.#show(column, answers[index], limited);
    this.limits.ariaPressed = String(limited);
    this.#viewport.render(this.#world);
    return moving;
  }

  /** In the order in which rigproof.browser.solvers.scene packs them. */
  #read() {
    let at = 0;
    const number = () => this.#floats[at++];
    const vector = () => new THREE.Vector3(number(), number(), number());
    const { statuses, joint_states } = this.#setUp;
    this.#target = vector();
    const limited = number() > 0;
    const answers = this.#columns.map(() => ({
      ...{ middle: vector(), end: vector(), hinge: vector() },
      ...{ residual: number(), iterations: number(), seconds: number(), status: statuses[number()] },
      ...{ hipState: joint_states[number()], kneeState: joint_states[number()] },
    }));
    return { answers, limited };
  }

  /**
   * However the camera turns, each leg stays over its own column of the table, unless it would leave the picture there.
   * One that is being dragged stays where it is.
   */
  #arrange(answers) {
    const { camera, controls } = this.#viewport;
    const count = this.#columns.length;
    const slope = Math.max(HEIGHT_M, (count * COLUMN_M) / camera.aspect) / 2 / DISTANCE_M;
    camera.fov = THREE.MathUtils.radToDeg(2 * Math.atan(slope));
    camera.updateProjectionMatrix();
    camera.updateMatrixWorld();
    const half = slope * camera.aspect * controls.getDistance();
    const right = new THREE.Vector3().setFromMatrixColumn(camera.matrixWorld, 0);
    const centre = controls.target.dot(right);
    const places = this.#columns.map(({ leg, handle }, index) => {
      if (handle.held) return leg.position.dot(right);
      const reach = [0, answers[index].middle.dot(right), answers[index].end.dot(right)];
      const [least, most] = [MARGIN_M - half - Math.min(...reach), half - MARGIN_M - Math.max(...reach)];
      return THREE.MathUtils.clamp(((2 * index + 1) / count - 1) * half, centre + least, centre + most);
    });
    if (!this.#columns[1].handle.held) places[1] = (places[0] + places[2]) / 2;
    for (const [index, { leg }] of this.#columns.entries()) leg.position.copy(right).multiplyScalar(places[index]);
  }

  #show({ label, leg, handle, cells, gap }, answer, limited) {
    const { residual, iterations, seconds, status } = answer;
    const shown = (point) => this.#viewport.pixelOf(point.clone().add(leg.position));
    const outcome = answer.hipState === "past its limit" ? `${status}, past the hip’s limit` : status;
    leg.pose(answer, limited);
    gap(status !== "reached" && shown(answer.end), shown(this.#target));
    handle.show({
      ...shown(this.#target),
      ...describe(label, status, residual),
      sentence: `${label}: ${outcome}. Residual ${quantity(residual, "m")}.`,
    });
    handle.element.dataset.end = answer.end.toArray().map((metres) => metres.toFixed(4));
    const figures = {
      status: answer.hipState === "past its limit" ? "breaks a limit" : status,
      residual: quantity(residual, "m"),
      iterations: String(iterations),
      time: timeInWords(seconds),
    };
    for (const cell of cells) cell.textContent = figures[cell.dataset.figure];
  }
}

export function createView(scene, onCrash) {
  return new SolversView(scene, onCrash);
}
