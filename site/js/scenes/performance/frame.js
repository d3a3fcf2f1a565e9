// Reads the array that Python fills each frame, in the order in which rigproof.browser.performance.scene packs it.

import * as THREE from "three";

const UNSCALED = new THREE.Vector3(1, 1, 1);
const TRUNK = { hips: 0, chest: 2, head: 4 }; // among an actor's nodes

const place = new THREE.Vector3();
const turn = new THREE.Quaternion();
const vectors = (...names) => Object.fromEntries(names.map((name) => [name, new THREE.Vector3()]));

export class Frame {
  #setUp;

  constructor(setUp, length) {
    this.#setUp = setUp;
    this.floats = new Float32Array(length);
    this.nodes = Array.from({ length: setUp.actors.at(-1).nodes[1] }, () => new THREE.Matrix4());
    this.targets = setUp.targets.map((target) => ({ ...target, ...vectors("point", "end", "guide", "anchor") }));
    this.actors = setUp.actors.map((actor) => ({ ...actor, ...vectors(...Object.keys(TRUNK)) }));
    this.names = setUp.actors.map((actor) => actor.name);
    this.doors = setUp.doors.map((name) => ({ name }));
  }

  read() {
    const { floats } = this;
    let at = 0;
    for (const node of this.nodes) {
      node.compose(place.fromArray(floats, at), turn.fromArray(floats, at + 3), UNSCALED);
      at += 7;
    }
    for (const target of this.targets) {
      for (const vector of [target.point, target.end, target.guide, target.anchor]) {
        vector.fromArray(floats, at);
        at += 3;
      }
      target.residual = floats[at++];
      target.status = this.#setUp.statuses[floats[at++]];
    }
    for (const actor of this.actors) {
      actor.floor = floats[at++];
      actor.heading = floats[at++];
      actor.down = floats[at++] > 0;
      for (const part in TRUNK) actor[part].setFromMatrixPosition(this.nodes[actor.nodes[0] + TRUNK[part]]);
      actor.poseAt = at;
      if (actor.cast) at += 4 * actor.cast.turned.length + 3 * actor.cast.moved.length;
    }
    for (const door of this.doors) {
      door.angle = floats[at++];
      door.word = this.#setUp.door_words[floats[at++]];
      door.force = floats[at++];
    }
    this.targets.at(-1).label = this.targets[floats[at]].pole;
  }

  actorOf(node) {
    return this.actors.find((actor) => node < actor.nodes[1]);
  }

  /** The joints and the handles of these actors. */
  pointsOf(names) {
    const actors = this.actors.filter((actor) => names.includes(actor.name));
    const nodes = actors.flatMap((actor) => this.nodes.slice(...actor.nodes));
    const handles = this.targets.filter((target) => names.includes(target.actor)).map((target) => target.point);
    return [...nodes.map((node) => new THREE.Vector3().setFromMatrixPosition(node)), ...handles];
  }
}
