// A posed character's VRM constraints and springs, played by three-vrm as they would be in any VRM player.

import * as Constraints from "@pixiv/three-vrm-node-constraint";
import * as Springs from "@pixiv/three-vrm-springbone";
import * as THREE from "three";

const STEP_S = 1 / 60; // as in the film: drag is given per step
const SETTLING_STEPS = 60; // in a first pose, so that hair hangs
const MAX_STEPS = 4; // between two poses
const JUMP_M = 0.5; // a body that has gone farther between two poses was put there, by a reset or a scrub

const vector = (numbers) => new THREE.Vector3(...numbers);

/** The file's sizes and forces are in its own space, so they are scaled and turned with the figure. */
function colliderOf({ node, radius, offset, tail, normal, inside }, figure) {
  const given = { offset: vector(offset), radius: radius * figure.scale.x, inside };
  let shape = new Springs.VRMSpringBoneColliderShapeSphere(given);
  if (tail) shape = new Springs.VRMSpringBoneColliderShapeCapsule({ ...given, tail: vector(tail) });
  if (normal) shape = new Springs.VRMSpringBoneColliderShapePlane({ ...given, normal: vector(normal) });
  const collider = new Springs.VRMSpringBoneCollider(shape);
  figure.nodes[node].add(collider);
  return collider;
}

function* jointsOf({ joints, groups, centre, open_ended }, allGroups, figure) {
  const { nodes, scale, quaternion } = figure;
  for (const [index, joint] of (open_ended ? joints : joints.slice(0, -1)).entries()) {
    const settings = {
      hitRadius: joint.hit_radius * scale.x,
      stiffness: joint.stiffness * scale.x,
      gravityPower: joint.gravity * scale.x,
      gravityDir: vector(joint.gravity_direction).applyQuaternion(quaternion),
      dragForce: joint.drag,
    };
    const own = groups.map((group) => allGroups[group]);
    const made = new Springs.VRMSpringBoneJoint(
      nodes[joint.node],
      nodes[joints[index + 1]?.node] ?? null,
      settings,
      own,
    );
    yield Object.assign(made, { center: nodes[centre] ?? null });
  }
}

function constraintOf({ node, source, kind, weight, axis }, { nodes }) {
  const along = axis.findIndex(Boolean);
  const [Kind, settings] = {
    rotation: [Constraints.VRMRotationConstraint, {}],
    roll: [Constraints.VRMRollConstraint, { rollAxis: "XYZ"[along] }],
    aim: [Constraints.VRMAimConstraint, { aimAxis: (axis[along] > 0 ? "Positive" : "Negative") + "XYZ"[along] }],
  }[kind];
  return Object.assign(new Kind(nodes[node], nodes[source]), settings, { weight });
}

export class SecondaryMotion {
  #figure;
  #springs = new Springs.VRMSpringBoneManager();
  #constraints = new Constraints.VRMNodeConstraintManager();
  #was; // where the body was in the last pose, and when

  /** `figure` is at rest, in its place. The rest is rigproof.model.springs.Springs. */
  constructor(figure, { chains, groups, constraints }) {
    this.#figure = figure;
    const made = groups.map(({ colliders }) => ({ colliders: colliders.map((each) => colliderOf(each, figure)) }));
    for (const chain of chains) for (const joint of jointsOf(chain, made, figure)) this.#springs.addJoint(joint);
    for (const each of constraints) this.#constraints.addConstraint(constraintOf(each, figure));
    figure.updateMatrixWorld();
    this.#constraints.setInitState();
    this.#springs.setInitState();
  }

  /** Call it for each new pose. `body` is a node that travels with the figure. */
  follow(body, seconds) {
    this.#constraints.update();
    this.#figure.updateMatrixWorld();
    const place = new THREE.Vector3().setFromMatrixPosition(body.matrixWorld);
    const jumped = !this.#was || place.distanceTo(this.#was.place) > JUMP_M;
    if (jumped) this.#springs.reset();
    const due = jumped ? SETTLING_STEPS : Math.min(Math.round((seconds - this.#was.seconds) / STEP_S), MAX_STEPS);
    for (let step = 0; step < Math.max(due, 1); step++) this.#springs.update(STEP_S);
    this.#was = { place, seconds };
  }
}
