// The three.js picture of a skinned figure on boards. It draws what it is handed and solves nothing.

import * as THREE from "three";

const INK = 0x1a1412;
const OUTLINE_M = 0.004;
const SUN_OFFSET = new THREE.Vector3(1.6, 3, 1.8);

function attribute(array, size) {
  return new THREE.BufferAttribute(array, size);
}

/** `surface` holds typed arrays from Python: positions, normals, colours (sRGB) and triangles. */
function geometryOf(surface) {
  const geometry = new THREE.BufferGeometry();
  const colours = attribute(surface.colours, 3);
  const colour = new THREE.Color();
  for (let vertex = 0; vertex < colours.count; vertex++) {
    colour
      .fromBufferAttribute(colours, vertex)
      .convertSRGBToLinear()
      .toArray(colours.array, vertex * 3);
  }
  geometry.setAttribute("position", attribute(surface.positions, 3));
  geometry.setAttribute("normal", attribute(surface.normals, 3));
  geometry.setAttribute("color", colours);
  geometry.setIndex(attribute(surface.triangles, 1));
  return geometry;
}

export class World {
  scene = new THREE.Scene();
  #bones = [];
  #sun = new THREE.DirectionalLight(0xffe6c7, 1.6);

  constructor(sky) {
    this.scene.background = new THREE.Color(sky);
    this.scene.fog = new THREE.Fog(sky, 3.5, 8);
    this.#sun.castShadow = true;
    this.#sun.shadow.mapSize.set(1024, 1024);
    this.#sun.shadow.radius = 4;
    Object.assign(this.#sun.shadow.camera, { left: -1.6, right: 1.6, top: 1.6, bottom: -1.6, near: 1, far: 7 });
    this.scene.add(this.#sun, this.#sun.target, new THREE.HemisphereLight(0xeef0ff, 0xb8a590, 2));
  }

  addFloor(surface) {
    const floor = new THREE.Mesh(geometryOf(surface), new THREE.MeshLambertMaterial({ vertexColors: true }));
    floor.receiveShadow = true;
    this.scene.add(floor);
  }

  /** Each vertex follows the one joint that `surface.joints` names. */
  addFigure(surface, jointCount) {
    const geometry = geometryOf(surface);
    const inFours = (value) => (_, index) => (index % 4 ? 0 : value(index / 4));
    const fours = { length: surface.joints.length * 4 };
    geometry.setAttribute(
      "skinIndex",
      attribute(
        Uint16Array.from(
          fours,
          inFours((i) => surface.joints[i]),
        ),
        4,
      ),
    );
    geometry.setAttribute(
      "skinWeight",
      attribute(
        Float32Array.from(
          fours,
          inFours(() => 1),
        ),
        4,
      ),
    );
    const swollen = geometry.clone();
    swollen.setAttribute(
      "position",
      attribute(
        surface.positions.map((x, i) => x + OUTLINE_M * surface.normals[i]),
        3,
      ),
    );

    this.#bones = Array.from({ length: jointCount }, () => new THREE.Bone());
    const skeleton = new THREE.Skeleton(this.#bones);
    const body = new THREE.SkinnedMesh(geometry, new THREE.MeshLambertMaterial({ vertexColors: true }));
    const outline = new THREE.SkinnedMesh(swollen, new THREE.MeshBasicMaterial({ color: INK, side: THREE.BackSide }));
    body.castShadow = true;
    for (const mesh of [body, outline]) {
      mesh.bind(skeleton, new THREE.Matrix4());
      mesh.frustumCulled = false;
      this.scene.add(mesh);
    }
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

  /** `matrices` starts with each joint's skinning matrix, column by column. The shadows are kept around `centre`. */
  pose(matrices, centre) {
    for (const [joint, bone] of this.#bones.entries()) bone.matrixWorld.fromArray(matrices, joint * 16);
    this.#sun.target.position.copy(centre);
    this.#sun.position.addVectors(centre, SUN_OFFSET);
  }
}
