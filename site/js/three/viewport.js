// A three.js view on a page: its renderer, camera and orbit controls, its size, and drawing on demand.

import * as THREE from "three";

export const ZOOM_STEP = 1.3;
const MAX_PIXEL_RATIO = 2;
const LONGEST_STEP_S = 0.25; // a tab that was hidden does not catch up
// Azimuth from the way that the subject faces, and angle down from above, in radians.
const PRESETS = { front: [0, 1.45], side: [Math.PI / 2, 1.45], back: [Math.PI, 1.45], top: [0, 0.05] };

/** It draws only while something moves and `element` is on screen, so a scene at rest or out of sight costs nothing. */
export class Viewport {
  width = 0; // in CSS pixels
  height = 0;
  #tick;
  #onCrash;
  #redraw = () => {};
  #wanted = false;
  #onScreen = true;
  #lastMs = null; // null while no frame is requested

  /** `tick(seconds)` draws one frame, and returns whether it wants another. `onCrash` gets what it throws. */
  constructor(element, camera, tick, onCrash = reportError) {
    const canvas = document.createElement("canvas");
    const context = canvas.getContext("webgl2", { antialias: true, stencil: true });
    if (!context) throw new Error("This view needs WebGL 2, which this browser does not offer.");
    Object.assign(this, { element, camera, canvas, controls: orbit(camera, canvas) });
    [this.#tick, this.#onCrash] = [tick, onCrash];
    this.renderer = new THREE.WebGLRenderer({ canvas, context, stencil: true });
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, MAX_PIXEL_RATIO));
    this.#resize();
    new ResizeObserver(() => this.#resize()).observe(element);
    new IntersectionObserver((entries) => {
      this.#onScreen = entries.at(-1).isIntersecting;
      if (this.#lastMs === null) this.#requestFrame();
    }).observe(element);
  }

  /** Puts the canvas over the still picture. `redraw` runs now, after a resize and when a lost context comes back. */
  mount(redraw = () => this.drawNow()) {
    this.#redraw = redraw;
    this.element.querySelector(".still, img").after(this.canvas);
    this.canvas.addEventListener("webglcontextrestored", redraw);
    this.controls.addEventListener("change", () => this.requestDraw());
    redraw();
  }

  requestDraw() {
    this.#wanted = true;
    if (this.#lastMs === null) this.#requestFrame();
  }

  /** Also while it is off screen. */
  drawNow() {
    if (this.#tick(0)) this.requestDraw();
  }

  render(scene) {
    this.renderer.render(scene, this.camera);
  }

  /** Puts the camera `distance` from its target. The angles are in radians: from +Z toward +X, and down from above. */
  lookFrom(distance, azimuth, polar) {
    this.camera.position.setFromSphericalCoords(distance, polar, azimuth).add(this.controls.target);
    this.controls.update();
  }

  /**
   * Wires the `view_controls` macro's menu and zoom buttons. `facing()` is the subject's heading in radians from +Z
   * toward +X. The view at the start is the one that `controls.saveState()` last kept.
   */
  attachViewControls(scene, facing) {
    const { controls } = this;
    const menu = scene.querySelector('[name="view"]');
    menu.addEventListener("change", () => {
      const preset = PRESETS[menu.value];
      if (preset) this.lookFrom(controls.getDistance(), preset[0] + facing(), preset[1]);
      else controls.reset();
      menu.value = ""; // the same view can be asked for again after an orbit
    });
    for (const button of scene.querySelectorAll("[data-zoom]")) {
      button.addEventListener("click", () => {
        const distance = controls.getDistance() / ZOOM_STEP ** Number(button.dataset.zoom);
        this.lookFrom(distance, controls.getAzimuthalAngle(), controls.getPolarAngle());
      });
    }
  }

  /** Where a point of the world shows, in CSS pixels from the top left. */
  pixelOf(point) {
    const { x, y } = point.clone().project(this.camera);
    return { x: ((1 + x) * this.width) / 2, y: ((1 - y) * this.height) / 2 };
  }

  /** Whether a point of the world is in the picture. */
  shows(point) {
    const { x, y, z } = point.clone().project(this.camera);
    return Math.max(Math.abs(x), Math.abs(y), Math.abs(z)) <= 1;
  }

  /** The point under a pixel, on the plane through `through` that faces the camera or has the given `normal`. */
  pointUnder(x, y, through, normal = this.camera.getWorldDirection(new THREE.Vector3())) {
    const caster = new THREE.Raycaster();
    caster.setFromCamera(new THREE.Vector2((2 * x) / this.width - 1, 1 - (2 * y) / this.height), this.camera);
    const plane = new THREE.Plane().setFromNormalAndCoplanarPoint(normal, through);
    const farthest = 2 * this.camera.position.distanceTo(through); // near the horizon a ray meets a plane very far away
    return caster.ray.at(Math.min(caster.ray.distanceToPlane(plane) ?? farthest, farthest), new THREE.Vector3());
  }

  #resize() {
    const { clientWidth: width, clientHeight: height } = this.element;
    if (!width || !height) return; // a camera with no aspect would put every point at NaN
    Object.assign(this, { width, height });
    this.renderer.setSize(width, height, false);
    this.camera.aspect = width / height;
    this.camera.updateProjectionMatrix();
    this.#redraw();
  }

  #requestFrame() {
    this.#lastMs = this.#wanted && this.#onScreen ? (this.#lastMs ?? performance.now()) : null;
    if (this.#lastMs !== null) requestAnimationFrame(() => this.#step());
  }

  #step() {
    const now = performance.now();
    const seconds = Math.min((now - this.#lastMs) / 1000, LONGEST_STEP_S);
    this.#lastMs = now;
    this.#wanted = false;
    try {
      if (this.#tick(seconds)) this.#wanted = true;
    } catch (error) {
      this.#wanted = false;
      this.#onCrash(error);
    }
    this.#requestFrame();
  }
}

/** A pinch zooms. A vertical swipe scrolls the page, and so does the wheel until the picture is clicked. */
function orbit(camera, canvas) {
  let clicked = false;
  canvas.addEventListener("pointerdown", (event) => {
    clicked = true;
    if (canvas.parentElement.querySelector("[data-held]")) event.stopImmediatePropagation(); // a handle is held
  });
  canvas.addEventListener("pointerleave", () => {
    clicked = false;
  });
  canvas.addEventListener("wheel", (event) => clicked || event.ctrlKey || event.stopImmediatePropagation(), {
    passive: true,
  });
  const controls = Object.assign(new THREE.OrbitControls(camera, canvas), { enablePan: false });
  canvas.style.touchAction = "var(--gestures, pan-y)";
  return controls;
}

/**
 * Where the ray from `eye` through `point` meets a ball, on its far side or its near one. A ray that misses gives its
 * point nearest to the centre. A target that goes round something can so be pulled toward the viewer too.
 */
export function onBall(point, eye, { center, radius }, far) {
  const ray = new THREE.Ray(eye, point.clone().sub(eye).normalize());
  const nearest = ray.closestPointToPoint(center, new THREE.Vector3());
  const depth = Math.sqrt(Math.max(radius ** 2 - nearest.distanceToSquared(center), 0));
  return nearest.addScaledVector(ray.direction, far ? depth : -depth);
}

/** Whether `point` is clearly on the far side of the ball about `centre` that it lies on. */
export function isBehind(point, centre, eye) {
  return point.clone().sub(centre).normalize().dot(centre.clone().sub(eye).normalize()) > 0.3;
}
