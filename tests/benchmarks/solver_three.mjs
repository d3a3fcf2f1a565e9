// Runs three.js's CCDIKSolver on the job that solver_peers.py writes to standard input.
import { readFileSync } from "node:fs";
import { Bone, Vector3 } from "three";
import { CCDIKSolver } from "three/addons/animation/CCDIKSolver.js";

const WARM_UP_MS = 400;
const PASSES = 5;
const FREE = 4; // radians: wider than any Euler angle

const job = JSON.parse(readFileSync(0, "utf8"));
const bones = [...job.hinges.map((hinge) => hinge[1]), job.end].map((offset) => {
  const bone = new Bone();
  bone.position.fromArray(offset);
  return bone;
});
bones.reduce((parent, child) => {
  parent.add(child);
  return child;
});
const axes = job.hinges.map((hinge) => new Vector3().fromArray(hinge[2]));
const names = job.hinges.map((hinge) => "xyz"[hinge[2].indexOf(1)]);
const links = job.hinges.map(([, , , low, high], index) => {
  // The hinge's own axis goes first in the Euler order: the middle one cannot pass a quarter turn.
  bones[index].rotation.order = { x: "XYZ", y: "YZX", z: "ZXY" }[names[index]];
  const [rotationMin, rotationMax] = [low ?? -FREE, high ?? FREE].map((end) => axes[index].clone().multiplyScalar(end));
  return { index, rotationMin, rotationMax };
});
const [end, target] = [bones.at(-1), new Bone()];
const ik = { effector: links.length, target: bones.length, links: links.reverse(), iteration: 1, maxAngle: job.turn };
const solver = new CCDIKSolver({ skeleton: { bones: [...bones, target] } }, [ik]);
const reached = new Vector3();

function attempt(start) {
  start.forEach((angle, index) => {
    bones[index].quaternion.setFromAxisAngle(axes[index], angle);
  });
  bones[0].updateMatrixWorld(true);
  for (let step = 0; step < job.steps; step++) {
    solver.update();
    if (reached.setFromMatrixPosition(end.matrixWorld).distanceTo(target.position) <= job.near) return true;
  }
  return false;
}

function solveAll() {
  const began = process.cpuUsage();
  const poses = job.targets.map((point) => {
    target.position.fromArray(point);
    target.updateMatrixWorld(true);
    job.starts.some(attempt);
    return names.map((name, index) => bones[index].rotation[name]);
  });
  const { user, system } = process.cpuUsage(began);
  return { seconds: (user + system) / 1e6, poses };
}

const began = performance.now();
while (performance.now() - began < WARM_UP_MS) solveAll();
const passes = Array.from({ length: PASSES }, solveAll).sort((a, b) => a.seconds - b.seconds);
console.log(JSON.stringify(passes[0]));
