// The three.js picture of a film's set and actors, in the film's look. It draws what it is handed and solves nothing.

import * as THREE from "three";
import { backdrop } from "./backdrop.js";
import { Figures } from "./capsules.js";
import { Light } from "./light.js";
import { Piece } from "./set.js";

const INK_PX = 1.25; // CSS pixels
const CUT_BEHIND_M = 0.3; // of a wall that is cut away: its trim goes with it

export class World {
  #scene = new THREE.Scene();
  #view = { cutaway: { value: 0 }, focus: { value: 0 } };
  #ink = { value: 0 };
  #setIsStale = true;
  #light;
  #figures;
  #costumes;
  #doors;
  #screens;
  #furniture; // the nodes of the props that are no doors, which never fade

  /** `set` is a film's live/set.json, and `costumes` is a Map, by actor, of those of three/toon/meshes.js. */
  constructor(set, capsules, costumes) {
    this.#light = new Light(set.light);
    const nodes = [...new Set(set.boxes.map((box) => box.node))];
    const own = (boxes, node) => boxes.filter((box) => box.node === node).sort(smallestFirst);
    this.#doors = nodes
      .map((node) => new Piece(own(set.boxes, node), own(set.casters, node), this.#light, this.#view, this.#scene))
      .filter((piece) => piece.node);
    this.#figures = new Figures(capsules, this.#light, this.#ink, this.#scene);
    this.#costumes = costumes;
    this.#furniture = set.furniture ?? [];
    for (const costume of costumes.values()) costume.addTo(this.#scene, this.#light, this.#ink);
    this.#screens = set.screens.map((bounds) => screenOf(bounds, set.boxes));
    this.#scene.add(backdrop(set.light));
  }

  /** Compiles the shaders and uses each once, while Python is starting: a driver finishes one only on first use. */
  async prepare(renderer, camera) {
    if (renderer.extensions.has("KHR_parallel_shader_compile")) await this.#compile(renderer, camera);
    for (const map of this.#maps()) map.draw(renderer, camera);
    renderer.render(this.#scene, camera);
  }

  /** After a lost context, which takes the shadow maps with it. */
  forgetShadows() {
    this.#setIsStale = true;
  }

  /** `frame` is a scenes/performance/frame.js Frame, and `focus` the distance to what is looked at. */
  draw(renderer, camera, frame, focus, height) {
    this.#figures.pose(frame.nodes, (node) => frame.actorOf(node).floor, camera.position);
    const dressed = frame.actors.filter(({ name }) => this.#costumes.has(name));
    for (const { name, cast, poseAt } of dressed) this.#costumes.get(name).pose(cast, frame.floats, poseAt);
    const pieces = [...this.#costumes.values()].filter(({ node }) => node !== undefined);
    const bases = pieces.map((piece) => piece.place(frame.nodes[piece.node]));
    const eachBall = (visit) => {
      for (const [index, { node, radius }] of pieces.entries()) if (node) visit(bases[index].clone(), 1.5 * radius);
      this.#figures.eachBall(visit);
      for (const { name, hips } of dressed) visit(hips.clone(), this.#costumes.get(name).radius);
    };
    for (const door of this.#doors) if (door.place(frame.nodes[door.node])) this.#setIsStale = true;
    for (const source of this.#light.sources) {
      if (source.aim(eachBall) || this.#setIsStale) source.set.draw(renderer, camera);
      source.figures.draw(renderer, camera);
    }
    this.#setIsStale = false;
    this.#clearTheView(camera, frame);
    this.#view.focus.value = focus;
    this.#ink.value = (2 * INK_PX) / height;
    renderer.render(this.#scene, camera);
  }

  dispose() {
    for (const map of this.#maps()) map.target.dispose();
    for (const scene of [this.#scene, ...this.#maps().map((map) => map.scene)]) {
      for (const { geometry, material } of scene.children) for (const part of [geometry, material]) part.dispose();
    }
  }

  #compile(renderer, camera) {
    const compiling = this.#maps().map((map) => {
      renderer.setRenderTarget(map.target);
      return renderer.compileAsync(map.scene, camera);
    });
    renderer.setRenderTarget(null);
    return Promise.all([...compiling, renderer.compileAsync(this.#scene, camera)]);
  }

  #maps() {
    return this.#light.sources.flatMap((source) => [source.set, source.figures]);
  }

  /** A wall that hides an actor is cut away with all that is nearer, as in a film's shot. It still blocks the light. */
  #clearTheView(camera, frame) {
    const eye = camera.position;
    const ahead = new THREE.Vector3().setFromMatrixColumn(camera.matrixWorld, 0).cross(camera.up).negate();
    const parts = frame.actors.flatMap((actor) => partsToShow(actor, frame.nodes));
    const hides = (box) => parts.some((part) => isBetween(box, eye, part));
    // The shader cuts each board by its own middle, which beside a doorway is far from the wall's.
    const hiding = this.#screens
      .filter(({ whole }) => hides(whole))
      .flatMap(({ whole, boards }) => [whole, ...boards.filter(hides)]);
    const depths = hiding.map((box) => box.getCenter(new THREE.Vector3()).sub(eye).dot(ahead));
    this.#view.cutaway.value = Math.max(-1e6, ...depths) + CUT_BEHIND_M;
    for (const door of this.#doors.filter(({ node }) => !this.#furniture.includes(node))) {
      const inward = door.seen.matrix.clone().invert();
      const local = (point) => point.clone().applyMatrix4(inward);
      door.faint = parts.some((part) => isBetween(door.bounds, local(eye), local(part)));
    }
  }
}

/** A wall, and the boxes that it is drawn as. */
function screenOf(bounds, boxes) {
  const whole = new THREE.Box3().setFromArray(bounds);
  const boxOf = ({ centre, size }) =>
    new THREE.Box3().setFromCenterAndSize(new THREE.Vector3(...centre), new THREE.Vector3(...size));
  const own = boxes.filter(({ cuts, centre }) => cuts && whole.containsPoint(new THREE.Vector3(...centre)));
  return { whole, boards: own.map(boxOf) };
}

/** The trunk; and of one who sits or lies, the limbs too, since they then reach far from it. */
function partsToShow({ hips, chest, head, down, nodes: [first, end] }, nodes) {
  if (!down) return [hips, chest, head];
  return nodes.slice(first, end).map((node) => new THREE.Vector3().setFromMatrixPosition(node));
}

/** The ground is drawn last, only where nothing else was drawn. */
function smallestFirst(one, other) {
  return one.size[0] * one.size[2] - other.size[0] * other.size[2];
}

function isBetween(box, eye, point) {
  const hit = new THREE.Ray(eye, point.clone().sub(eye).normalize()).intersectBox(box, new THREE.Vector3());
  return hit !== null && hit.distanceTo(eye) < point.distanceTo(eye);
}
