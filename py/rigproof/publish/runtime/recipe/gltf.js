export { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
export { DRACOLoader } from "three/addons/loaders/DRACOLoader.js";
export { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
