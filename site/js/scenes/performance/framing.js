// Keeps the actors in the picture.

import * as THREE from "three";

const ROOM_M = 0.2; // round each joint, to include the body
const FILL = 0.86; // the fraction of the picture that the actors may fill
const FOLLOW_HALF_LIFE_S = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0.001 : 0.2;

/** How far the points reach across and up the picture, where 1 is its edge. */
function extent(camera, points) {
  camera.updateMatrixWorld();
  return new THREE.Box3().setFromPoints(points.map((point) => point.clone().project(camera)));
}

/** The film's view at a frame, where its camera has moved to by then. */
export function shotAt(shots, frame) {
  const shot = shots.findLast(({ first }) => first <= frame);
  return { ...shot, ...shot.moving?.[frame - shot.first] };
}

/** The film's own shot if it holds all the points; otherwise the view from the same side that does. */
export function takeShot(controls, { eye, target, fov_deg }, points) {
  const camera = controls.object;
  camera.fov = fov_deg;
  camera.updateProjectionMatrix();
  camera.position.fromArray(eye);
  camera.lookAt(controls.target.fromArray(target));
  takeIn(controls, points);
  controls.saveState();
}

/** Keeps the direction of the view. It moves only if a point is outside the picture, and no closer than `nearest`. */
export function takeIn(controls, points, nearest = 0) {
  const crowns = points.map((point) => point.clone().setY(point.y + ROOM_M / 2)); // a head rises above its joint
  const { min, max } = extent(controls.object, [...points, ...crowns]);
  if (Math.max(-min.x, -min.y, max.x, max.y) > 0.97 || max.z > 1) fit(controls, points, nearest);
  controls.cursor.copy(controls.target);
  controls.update();
}

function fit({ object: camera, target }, points, nearest) {
  const back = camera.position.clone().sub(target).normalize();
  const turned = points.map((point) => point.clone().applyQuaternion(camera.quaternion.clone().invert()));
  const middle = new THREE.Box3().setFromPoints(turned).getCenter(new THREE.Vector3());
  const slope = FILL * Math.tan(THREE.MathUtils.degToRad(camera.fov / 2));
  const needs = turned.map((point) => {
    const { x, y, z } = point.sub(middle);
    return z + (Math.max(Math.abs(x) / camera.aspect, Math.abs(y)) + ROOM_M / 2) / slope;
  });
  target.copy(middle.applyQuaternion(camera.quaternion));
  camera.position.copy(target).addScaledVector(back, Math.max(nearest, ...needs));
}

/** Slides the camera until the points are inside the picture. Returns whether it has further to go. */
export function follow(controls, points, seconds) {
  const camera = controls.object;
  const { min, max } = extent(camera, points);
  const over = (axis) => Math.max(max[axis] - FILL, 0) + Math.min(min[axis] + FILL, 0);
  const [across, up] = [over("x") * camera.aspect, over("y")];
  if (Math.hypot(across, up) < 0.01 || max.z > 1) return false;
  const metres = controls.getDistance() * Math.tan(THREE.MathUtils.degToRad(camera.fov / 2));
  const slide = new THREE.Vector3(across, up, 0).applyQuaternion(camera.quaternion);
  slide.clampLength(0, 1).multiplyScalar(metres * (1 - 0.5 ** (seconds / FOLLOW_HALF_LIFE_S)));
  for (const place of [camera.position, controls.target, controls.cursor]) place.add(slide);
  return true;
}
