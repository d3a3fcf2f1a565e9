// What lies under a pixel of the stage.

import * as THREE from "three";

const NEAR_PX = 26; // of a joint, or of a small prop's middle

const gap = (viewport, point, { x, y }) => {
  const shown = viewport.pixelOf(point);
  return Math.hypot(shown.x - x, shown.y - y);
};

/** The nearest, as `{name, middle}`. */
export function propAt({ viewport, scene, frame }, pixel) {
  const { position } = viewport.camera;
  const ahead = viewport.pointUnder(pixel.x, pixel.y, viewport.controls.target).sub(position).normalize();
  const hits = scene.props.flatMap(({ name, node, bounds }) => {
    const box = new THREE.Box3().setFromArray(bounds.flat());
    const middle = box.getCenter(new THREE.Vector3()).applyMatrix4(frame.nodes[node]);
    const ray = new THREE.Ray(position.clone(), ahead.clone()).applyMatrix4(frame.nodes[node].clone().invert());
    return ray.intersectsBox(box) || gap(viewport, middle, pixel) < NEAR_PX ? { name, middle } : [];
  });
  return hits.sort((a, b) => a.middle.distanceTo(position) - b.middle.distanceTo(position))[0];
}

/** The name of the one with the nearest joint, leaving out the actor `but`. */
export function actorAt({ viewport, frame }, pixel, but) {
  const gaps = frame.actors.map(({ name, nodes }) => {
    const joints = frame.nodes.slice(...nodes).map((node) => new THREE.Vector3().setFromMatrixPosition(node));
    return { name, gap: Math.min(...joints.map((joint) => gap(viewport, joint, pixel))) };
  });
  return gaps.filter((each) => each.gap < NEAR_PX && each.name !== but).sort((a, b) => a.gap - b.gap)[0]?.name;
}
