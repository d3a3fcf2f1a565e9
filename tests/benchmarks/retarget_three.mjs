// For retarget_speed.py. Reads two skeletons and some clips as one line of JSON, and answers every line with the CPU
// time of SkeletonUtils.retargetClip on all the clips, and if the line is "keys" with its tracks.
import { createInterface } from "node:readline";
import {
  AnimationClip,
  Bone,
  Matrix4,
  QuaternionKeyframeTrack,
  Skeleton,
  SkinnedMesh,
  VectorKeyframeTrack,
} from "three";
import { retargetClip } from "three/addons/utils/SkeletonUtils.js";

function skinned(nodes) {
  const mesh = new SkinnedMesh();
  const bones = new Map();
  for (const { name, parent, translation, rotation, scale } of nodes) {
    const bone = Object.assign(new Bone(), { name });
    bone.position.fromArray(translation);
    bone.quaternion.fromArray(rotation);
    bone.scale.fromArray(scale);
    (bones.get(parent) ?? mesh).add(bone);
    bones.set(name, bone);
  }
  mesh.updateMatrixWorld(true);
  mesh.bind(new Skeleton([...bones.values()]));
  return mesh;
}

function clipOf({ times, tracks }) {
  const kinds = { position: VectorKeyframeTrack, quaternion: QuaternionKeyframeTrack };
  const keyed = tracks.map(({ name, path, values }) => new kinds[path](`.bones[${name}].${path}`, times, values));
  return new AnimationClip("", -1, keyed);
}

let job;
for await (const line of createInterface({ input: process.stdin })) {
  if (!job) {
    const { source, target, clips, options } = JSON.parse(line);
    const offsets = Object.entries(options.localOffsets).map(([name, each]) => [name, new Matrix4().fromArray(each)]);
    options.localOffsets = Object.fromEntries(offsets);
    job = { source: skinned(source), target: skinned(target), clips: clips.map(clipOf), options };
  }
  const start = process.cpuUsage();
  const results = job.clips.map((clip) => retargetClip(job.target, job.source.skeleton, clip, { ...job.options }));
  const { user, system } = process.cpuUsage(start);
  const keys = (clip) => clip.tracks.map(({ name, values }) => ({ name, values: [...values] }));
  console.log(JSON.stringify({ seconds: (user + system) / 1e6, clips: line === "keys" ? results.map(keys) : [] }));
}
