// node swing_live.mjs < JOB: poses a costume as the live scene does, and prints every node's place in each pose.
import { readFileSync } from "node:fs";
import * as THREE from "three";
import { SecondaryMotion } from "../../../site/js/three/secondary-motion.js";

const { skeleton, springs, casting, turned, moved, poses } = JSON.parse(readFileSync(0, "utf8"));
const figure = new THREE.Group();
figure.quaternion.fromArray(casting.placement[1]);
figure.scale.setScalar(casting.placement[2]);
const nodes = skeleton.parents.map(() => new THREE.Object3D());
for (const [number, node] of nodes.entries()) {
  (nodes[skeleton.parents[number]] ?? figure).add(node);
  node.position.fromArray(skeleton.rest, 10 * number);
  node.quaternion.fromArray(skeleton.rest, 10 * number + 3);
  node.scale.fromArray(skeleton.rest, 10 * number + 7);
}
const motion = new SecondaryMotion(Object.assign(figure, { nodes }), springs);
let spent = 0;
const places = poses.map(([rotations, translations], frame) => {
  for (const [index, node] of turned.entries()) nodes[node].quaternion.fromArray(rotations[index]);
  for (const [index, node] of moved.entries()) nodes[node].position.fromArray(translations[index]);
  const began = performance.now();
  motion.follow(nodes[turned[0]], frame / 60);
  spent += frame ? performance.now() - began : 0;
  figure.updateMatrixWorld();
  return nodes.map(({ matrixWorld }) => matrixWorld.elements.slice(12, 15));
});
console.log(JSON.stringify({ places, milliseconds: spent / (poses.length - 1) }));
