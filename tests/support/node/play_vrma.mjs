// node play_vrma.mjs FOLDER: three-vrm-animation plays each .vrma in it on avatar.vrm, at the times in times.json.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { VRMLoaderPlugin } from "@pixiv/three-vrm";
import { createVRMAnimationClip, VRMAnimationLoaderPlugin } from "@pixiv/three-vrm-animation";
import { AnimationMixer, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const folder = process.argv[2];
const warnings = [];
console.warn = (text) => /VRMLookAtQuaternionProxy/.test(text) || warnings.push(text);

async function load(name) {
  const loader = new GLTFLoader();
  loader.register((parser) => new VRMLoaderPlugin(parser));
  loader.register((parser) => new VRMAnimationLoaderPlugin(parser));
  return (await loader.parseAsync(new Uint8Array(readFileSync(join(folder, name))).buffer, "")).userData;
}

async function play(name, times) {
  const [{ vrm }, { vrmAnimations }] = [await load("avatar.vrm"), await load(name)];
  const [animation] = vrmAnimations;
  const mixer = new AnimationMixer(vrm.scene);
  mixer.clipAction(createVRMAnimationClip(animation, vrm)).play();
  const poses = times.map((time) => {
    mixer.setTime(time);
    vrm.humanoid.update();
    const bones = Object.entries(vrm.humanoid.rawHumanBones);
    return Object.fromEntries(bones.map(([role, { node }]) => [role, node.getWorldPosition(new Vector3()).toArray()]));
  });
  const expressions = [...animation.expressionTracks.preset].map(([name, { values }]) => [name, [...values]]);
  const gaze = [...(animation.lookAtTrack?.values ?? [])];
  return { poses, expressions: Object.fromEntries(expressions), gaze, warnings: warnings.splice(0) };
}

const times = JSON.parse(readFileSync(join(folder, "times.json")));
const results = {};
for (const name of readdirSync(folder).filter((each) => each.endsWith(".vrma")))
  results[name] = await play(name, times);
console.log(JSON.stringify(results));
