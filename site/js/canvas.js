// What every three.js view on a page needs: a renderer, its size, and a camera that orbits.

import * as THREE from "three";

const MAX_PIXEL_RATIO = 2;

export function makeRenderer() {
  const canvas = document.createElement("canvas");
  const context = canvas.getContext("webgl2", { antialias: true, stencil: true });
  if (!context) throw new Error("This view needs WebGL 2, which this browser does not offer.");
  const renderer = new THREE.WebGLRenderer({ canvas, context, stencil: true });
  renderer.setPixelRatio(Math.min(devicePixelRatio, MAX_PIXEL_RATIO));
  return renderer;
}

/** Keeps the picture the size of `stage`, and draws it now, after a resize and after a lost context comes back. */
export function fitTo(stage, renderer, camera, draw) {
  function fit() {
    const { clientWidth, clientHeight } = stage;
    if (!clientHeight) return;
    renderer.setSize(clientWidth, clientHeight, false);
    camera.aspect = clientWidth / clientHeight;
    camera.updateProjectionMatrix();
    draw();
  }
  new ResizeObserver(fit).observe(stage);
  renderer.domElement.addEventListener("webglcontextrestored", draw);
  fit();
}

/** The wheel, and a finger that moves up or down, still scroll the page. */
export function orbit(camera, canvas) {
  const controls = Object.assign(new THREE.OrbitControls(camera, canvas), { enableZoom: false, enablePan: false });
  canvas.style.touchAction = "pan-y";
  return controls;
}
