// node play_retargeted.mjs FOLDER SECONDS...: three.js plays each file's last clip, through three-vrm for a VRM.
// It prints, by file, the clip's name and user data, and where every node is at each of those seconds.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { VRMLoaderPlugin } from "@pixiv/three-vrm";
import { AnimationMixer, Texture, Vector3 } from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const [folder, ...times] = process.argv.slice(2);

async function play(name) {
  const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder);
  loader.register(() => ({ name: "EXT_texture_webp", loadTexture: async () => new Texture() })); // Node has no images
  // The clips are on the file's own bones, which three-vrm would otherwise overwrite from its normalised ones.
  if (name.endsWith(".vrm")) loader.register((parser) => new VRMLoaderPlugin(parser, { autoUpdateHumanBones: false }));
  const gltf = await loader.parseAsync(new Uint8Array(readFileSync(join(folder, name))).buffer, "");
  const [clip, { vrm }, nodes] = [gltf.animations.at(-1), gltf.userData, await gltf.parser.getDependencies("node")];
  const mixer = new AnimationMixer(gltf.scene);
  mixer.clipAction(clip).play();
  const places = times.map((time) => {
    mixer.setTime(Number(time));
    vrm?.update(1 / 60);
    return nodes.map((node) => node.getWorldPosition(new Vector3()).toArray());
  });
  return { clip: clip.name, userData: clip.userData, version: vrm?.meta.metaVersion ?? null, places };
}

const results = {};
for (const name of readdirSync(folder)) results[name] = await play(name);
console.log(JSON.stringify(results));
