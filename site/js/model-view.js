// A character's own file in three.js, on a grid in metres, with its bones and clips. It needs no Python.

import * as THREE from "three";
import { DRACOLoader, GLTFLoader, MeshoptDecoder } from "three/gltf";
import { fitTo, makeRenderer, orbit } from "./canvas.js";

const BACKGROUND = 0xdde1e8;
const FOV_DEG = 35;
const ASKEW_RAD = 0.5; // from straight ahead, so that depth shows

function makeLoader() {
  const decoders = new URL("draco/", import.meta.resolve("three/gltf")).href;
  // The published file is self-contained. Whatever address it may still name is never asked for.
  const manager = new THREE.LoadingManager().setURLModifier((url) => (/^(blob|data):/.test(url) ? url : "data:,"));
  return new GLTFLoader(manager)
    .setDRACOLoader(new DRACOLoader().setDecoderPath(decoders))
    .setMeshoptDecoder(MeshoptDecoder);
}

class ModelView {
  #renderer = makeRenderer();
  #camera = new THREE.PerspectiveCamera(FOV_DEG);
  #controls = orbit(this.#camera, this.#renderer.domElement);
  #loader = makeLoader();
  #shown = new Map(); // by address
  #current;

  constructor(scene, onCrash) {
    this.scene = scene;
    this.onCrash = onCrash;
    this.files = scene.querySelector('[name="file"]');
    this.clips = scene.querySelector('[name="clip"]');
  }

  async load() {
    const address = this.files.value;
    if (!this.#shown.has(address)) {
      const response = await fetch(address).catch(() => null);
      if (!response?.ok) throw new Error("Could not download the model. Check the connection.");
      this.#shown.set(address, this.#dress(await this.#loader.parseAsync(await response.arrayBuffer(), "")));
    }
    if (address !== this.files.value) return;
    this.#current = this.#shown.get(address);
    const named = this.#current.clips.map((clip, index) => new Option(clip.name, index));
    this.clips.replaceChildren(new Option("At rest", ""), ...named);
    this.clips.hidden = named.length === 0;
    this.#frame();
    this.#play();
  }

  connect() {
    const canvas = this.#renderer.domElement;
    this.scene.querySelector(".still").after(canvas);
    fitTo(canvas.parentElement, this.#renderer, this.#camera, () => this.#draw());
    this.#controls.addEventListener("change", () => this.#draw());
    canvas.addEventListener("pointerdown", () => {
      this.#controls.enableZoom = true; // until then, the wheel scrolls the page
    });
    this.files.addEventListener("change", () => this.load().catch(this.onCrash));
    this.clips.addEventListener("change", () => this.#play());
  }

  #dress({ scene: model, animations }) {
    model.updateMatrixWorld(true);
    const box = new THREE.Box3().setFromObject(model, true).expandByPoint(new THREE.Vector3());
    const { center, radius } = box.getBoundingSphere(new THREE.Sphere());
    const size = radius || 1;
    const cell = 10 ** Math.floor(Math.log10(size) + 0.3);
    const half = Math.ceil((2 * size) / cell);
    const forward = new THREE.Vector3();
    forward[this.scene.dataset.source[1].toLowerCase()] = this.scene.dataset.source[0] === "-" ? -1 : 1;

    const world = new THREE.Scene();
    world.background = new THREE.Color(BACKGROUND);
    const sun = new THREE.DirectionalLight(0xffffff, 1.6);
    sun.position.copy(forward).add(new THREE.Vector3(0.4, 1.2, 0.3));
    model.traverse((node) => {
      node.frustumCulled = false;
      // With nothing to reflect, metal would be black.
      for (const material of [node.material ?? []].flat()) material.metalness &&= 0;
    });
    world.add(model, sun, new THREE.HemisphereLight(0xffffff, 0x8d8d99, 1.9), new THREE.SkeletonHelper(model));
    world.add(new THREE.GridHelper(2 * half * cell, 2 * half, 0x6b7280, 0xa3aab5));
    world.add(new THREE.ArrowHelper(forward, new THREE.Vector3(0, size / 500, 0), 0.8 * size, 0xa21c82));
    return { world, center, size, cell, forward, clips: animations, mixer: new THREE.AnimationMixer(model) };
  }

  #frame() {
    const { center, size, cell, forward } = this.#current;
    const away = forward.clone().applyAxisAngle(THREE.Object3D.DEFAULT_UP, ASKEW_RAD).setY(0.3);
    this.#camera.position.addVectors(center, away.setLength(size / Math.sin(THREE.MathUtils.degToRad(FOV_DEG / 2))));
    Object.assign(this.#camera, { near: size / 50, far: size * 50 }).updateProjectionMatrix();
    Object.assign(this.#controls, { minDistance: size / 4, maxDistance: size * 12 }).target.copy(center);
    this.#controls.update();
    this.scene.querySelector("output").value = `Squares of ${cell} m. It should face along the arrow.`;
  }

  #play() {
    const { clips, mixer } = this.#current;
    const clip = clips[this.clips.value];
    const start = performance.now();
    mixer.stopAllAction();
    if (clip) mixer.clipAction(clip).play();
    const advance = () => {
      mixer.setTime((performance.now() - start) / 1000);
      this.#draw();
    };
    this.#renderer.setAnimationLoop(clip ? advance : null);
    this.#draw();
  }

  #draw() {
    this.#renderer.render(this.#current.world, this.#camera);
  }
}

export async function createView(scene, onCrash) {
  const view = new ModelView(scene, onCrash);
  await view.load();
  return view;
}
