// The three.js picture of a jointed figure on boards. It draws what it is handed and solves nothing.
//
// Each joint's part is rigid, so there is no skinning; the floor is level, so a shadow is the figure pressed flat.
// Both keep a frame cheap on a phone, and where WebGL is drawn in software.

import * as THREE from "three";

const INK = 0x1a1412;
const OUTLINE_M = 0.004;
const SHADOW_LIFT_M = 0.001;
const SUN = new THREE.Vector3(0.9, 3, 1.8);

// biome-ignore format: one row of the matrix a line
const ONTO_FLOOR = new THREE.Matrix4(
  1, -SUN.x / SUN.y, 0, 0,
  0, 0, 0, SHADOW_LIFT_M,
  0, -SUN.z / SUN.y, 1, 0,
  0, 0, 0, 1,
);

// The stencil darkens each pixel once, however many parts lie over it.
const SHADOW = new THREE.MeshBasicMaterial({
  color: INK,
  opacity: 0.3,
  transparent: true,
  depthWrite: false,
  side: THREE.DoubleSide, // a flat matrix has no handedness, so three.js cannot tell which side is the front
  forceSinglePass: true,
  stencilWrite: true,
  stencilFunc: THREE.EqualStencilFunc,
  stencilZPass: THREE.IncrementStencilOp,
});
const COAT = new THREE.MeshLambertMaterial({ vertexColors: true, fog: false });
const OUTLINE = new THREE.MeshBasicMaterial({ color: INK, side: THREE.BackSide, fog: false });

/** `surface` holds typed arrays from Python: positions, normals, colours (sRGB) and triangles. */
function geometryOf(surface) {
  const geometry = new THREE.BufferGeometry();
  const colours = new THREE.BufferAttribute(surface.colours, 3);
  const colour = new THREE.Color();
  for (let vertex = 0; vertex < colours.count; vertex++) {
    colour.fromBufferAttribute(colours, vertex).convertSRGBToLinear();
    colour.toArray(colours.array, vertex * 3);
  }
  geometry.setAttribute("position", new THREE.BufferAttribute(surface.positions, 3));
  geometry.setAttribute("normal", new THREE.BufferAttribute(surface.normals, 3));
  geometry.setAttribute("color", colours);
  return geometry.setIndex(new THREE.BufferAttribute(surface.triangles, 1));
}

export class World {
  scene = new THREE.Scene();
  #parts = [];

  constructor(haze, floor, parts) {
    this.scene.background = new THREE.Color(haze);
    this.scene.fog = new THREE.Fog(haze, 3.5, 8);
    const sun = new THREE.DirectionalLight(0xffe6c7, 1.6);
    sun.position.copy(SUN);
    this.scene.add(sun, new THREE.HemisphereLight(0xeef0ff, 0xb8a590, 2));
    this.scene.add(new THREE.Mesh(geometryOf(floor), new THREE.MeshBasicMaterial({ vertexColors: true })));
    for (const part of parts) this.#addPart(part);
  }

  #addPart(surface) {
    const geometry = geometryOf(surface);
    const grown = surface.positions.map((x, index) => x + OUTLINE_M * surface.normals[index]);
    const swollen = geometry.clone().setAttribute("position", new THREE.BufferAttribute(grown, 3));
    const meshes = [new THREE.Mesh(geometry, COAT), new THREE.Mesh(swollen, OUTLINE), new THREE.Mesh(geometry, SHADOW)];
    for (const mesh of meshes) mesh.matrixAutoUpdate = false;
    this.scene.add(...meshes);
    this.#parts.push(meshes);
  }

  /** A line from a limb's end to a target that it does not reach. Returns what moves it. */
  addGapLine() {
    const material = new THREE.MeshBasicMaterial({ color: 0xffb02e, depthTest: false, fog: false });
    const line = new THREE.Mesh(new THREE.CylinderGeometry(0.004, 0.004, 1, 6).rotateX(Math.PI / 2), material);
    line.renderOrder = 1;
    this.scene.add(line);
    return (from, to, visible) => {
      line.visible = visible;
      line.position.lerpVectors(from, to, 0.5);
      line.scale.z = from.distanceTo(to);
      line.lookAt(to);
    };
  }

  /** `matrices` starts with each part's matrix, column by column. */
  pose(matrices) {
    for (const [index, [coat, outline, shadow]] of this.#parts.entries()) {
      outline.matrix.copy(coat.matrix.fromArray(matrices, index * 16));
      shadow.matrix.multiplyMatrices(ONTO_FLOOR, coat.matrix);
      for (const mesh of [coat, outline, shadow]) mesh.matrixWorldNeedsUpdate = true;
    }
  }
}
