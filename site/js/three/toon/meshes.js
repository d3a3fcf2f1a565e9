// A cast character: its own skinned meshes and textures, inked and lit as rigproof.draw.toon lights them in the film.

import * as THREE from "three";
import { Figure } from "../skinned-model.js";
import { figureLight, INK_COLOUR } from "./figure-light.js";
import { material, mesh } from "./glsl.js";

const FLATNESS = 0.6; // how far an unlit or MToon material's normal is turned to the eye: its shading is painted in
const INK_WIDTH = 0.75; // of a capsule's
const INK_BEHIND_M = 0.03; // or every crease and every layer of clothing is inked
const UNPAINTED = [0.8, 0.8, 0.82];
const CLEAR = 0.02; // a blended surface with less alpha is not there

/** Defines `placed()`, which also sets `way`, the normal. A rigid mesh has one bone, its own node. */
function skinning({ attributes }, skinned) {
  const blend = [..."xyzw"].map((slot) => `skinWeight.${slot} * bone(skinIndex.${slot})`).join(" + ");
  return `
    in vec3 position;
    ${attributes.normal ? "in vec3 normal;" : "const vec3 normal = vec3(0.);"}
    ${skinned ? "in vec4 skinIndex, skinWeight;" : ""}
    uniform highp sampler2D bones;
    vec3 way;
    mat4 bone(float number) {
      int side = textureSize(bones, 0).x, first = 4 * int(number);
      ivec2 at = ivec2(first % side, first / side);
      return mat4(${[0, 1, 2, 3].map((column) => `texelFetch(bones, at + ivec2(${column}, 0), 0)`)});
    }
    vec3 placed() {
      mat4 skin = ${skinned ? blend : "bone(0.)"};
      way = mat3(skin) * normal;
      way /= max(length(way), 1e-12);
      return (skin * vec4(position, 1.)).xyz;
    }`;
}

/** Shader text for a glTF material's colour, which stays in display space as all of the film's colours do. */
function colouring({ attributes }, { map, color, opacity, alphaTest, transparent }) {
  const uv = map && (map.channel ? `uv${map.channel}` : "uv");
  const textured = Boolean(map && attributes[uv]);
  const own = color.clone().convertLinearToSRGB().toArray();
  const tint = !textured && !attributes.color && Math.min(...own) > 0.95 ? UNPAINTED : own;
  if (textured) Object.assign(map, { colorSpace: THREE.NoColorSpace }).updateMatrix();
  return {
    shared: "passed vec2 at; passed vec4 tinted;",
    vertex: `
      ${textured ? `in vec2 ${uv};` : ""} ${attributes.color ? "in vec4 color;" : ""}
      uniform vec4 tint; uniform mat3 layout2d;
      void colour() {
        at = ${textured ? `(layout2d * vec3(${uv}, 1.)).xy` : "vec2(0.)"};
        tinted = tint ${attributes.color ? "* vec4(pow(color.rgb, vec3(.4545)), color.a)" : ""};
      }`,
    fragment: `
      uniform sampler2D picture; uniform float cutoff;
      vec4 paint() {
        vec4 own = tinted ${textured ? "* texture(picture, at)" : ""};
        ${alphaTest || transparent ? "if (own.a < cutoff) discard;" : ""}
        return vec4(own.rgb, ${transparent ? "own.a" : "1."});
      }`,
    uniforms: {
      tint: { value: new THREE.Vector4(...tint, opacity) },
      cutoff: { value: transparent ? CLEAR : alphaTest },
      picture: { value: textured ? map : null },
      layout2d: { value: textured ? map.matrix : new THREE.Matrix3() },
    },
  };
}

function coatOf(source, skin, paint, light) {
  const { side, transparent, isMeshBasicMaterial } = source.material;
  const smooth = "(gl_FrontFacing ? way2 : -way2)";
  return material({
    shared: `${light.glsl} ${paint.shared}
      passed vec3 world, way2; ${light.each((_, n) => `passed float strength${n};`)}`,
    vertex: `${skin.glsl} ${paint.vertex}
      void main() {
        world = placed();
        way2 = way;
        colour();
        ${light.each((_, n) => `strength${n} = falloff${n}(world) * pastSet${n}(chart${n}(world));`)}
        gl_Position = projectionMatrix * viewMatrix * vec4(world, 1.);
      }`,
    fragment: `${paint.fragment}
      void main() {
        vec3 facing = normalize(${source.geometry.attributes.normal ? smooth : "cross(dFdx(world), dFdy(world))"});
        facing = mix(facing, transpose(mat3(viewMatrix))[2], ${(isMeshBasicMaterial ? FLATNESS : 0).toFixed(2)});
        vec3 seen = mat3(viewMatrix) * facing;
        ${light.each((_, n) => `vec2 shine${n} = vec2(strength${n}, dot(facing, toward${n}(world)));`)}
        ${figureLight(light, "seen")}
        vec4 own = paint();
        pixel = vec4(lit * (own.rgb + .03), own.a);
      }`,
    uniforms: { ...light.uniforms, ...paint.uniforms, ...skin.uniforms },
    side,
    transparent,
    forceSinglePass: true,
  });
}

/** The inside of a mesh that is a little larger shows as its outline. */
function inkOf(skin, paint, ink) {
  return material({
    shared: paint.shared,
    vertex: `${skin.glsl} ${paint.vertex}
      uniform float ink;
      void main() {
        vec3 world = placed();
        world += way * ${INK_WIDTH} * ink * distance(world, cameraPosition) / projectionMatrix[1][1];
        world += normalize(world - cameraPosition) * ${INK_BEHIND_M};
        colour();
        gl_Position = projectionMatrix * viewMatrix * vec4(world, 1.);
      }`,
    fragment: `${paint.fragment} void main() { if (paint().a < .98) discard; pixel = ${INK_COLOUR}; }`,
    uniforms: { ink, ...paint.uniforms, ...skin.uniforms },
    side: THREE.BackSide,
  });
}

/** Its files are read once, and it can then be put into one world after another. */
export class Costume {
  #figure;
  #parts = [];
  #skeletons;
  #drawn = [];
  #radius;
  #placement;
  #secondary; // of an actor that has springs or constraints
  #posed; // its last pose
  node; // of a prop or of scenery: the scene's node that carries it

  /** `model` is the bytes of a .glb. It throws if three.js cannot draw it. */
  static async load({ skeleton, casting, node, springs }, model) {
    const figure = await Figure.load(skeleton, model);
    if (!figure.hasMesh) throw new Error(figure.trouble ?? "it has no mesh");
    const costume = Object.assign(new Costume(figure, casting.placement), { node });
    if (springs && node === undefined) costume.#swing(springs);
    return costume;
  }

  constructor(figure, [translation, rotation, scale]) {
    this.#figure = figure;
    figure.position.fromArray(translation);
    figure.quaternion.fromArray(rotation);
    figure.scale.setScalar(scale);
    figure.updateMatrix();
    this.#placement = figure.matrix.clone();
    figure.traverse((source) => {
      if (!source.isMesh) return;
      const skeleton = source.skeleton ?? new THREE.Skeleton([source], [new THREE.Matrix4()]);
      if (!skeleton.boneTexture) skeleton.computeBoneTexture();
      this.#parts.push({ source, skeleton });
    });
    this.#skeletons = new Set(this.#parts.map(({ skeleton }) => skeleton));
    this.#update();
    this.#radius = 0.6 * new THREE.Box3().setFromObject(figure, true).getSize(new THREE.Vector3()).length();
  }

  /** It is shown at once, and its springs join in when their code has come. Without that code they stay at rest. */
  #swing(springs) {
    import("../secondary-motion.js")
      .then(({ SecondaryMotion }) => {
        this.#figure.rest();
        this.#secondary = new SecondaryMotion(this.#figure, springs);
      })
      .catch((error) => console.warn(`Springs do not swing: ${error.message}`));
  }

  /** Of a ball round the hips that holds it in any pose, in metres. */
  get radius() {
    return this.#radius;
  }

  /** `ink` is a uniform: the outline's width, over half the picture's height. */
  addTo(scene, light, ink) {
    this.#drawn = this.#parts.flatMap(({ source, skeleton }) => {
      const { geometry } = source;
      const skin = {
        glsl: skinning(geometry, source.isSkinnedMesh),
        uniforms: { bones: { value: skeleton.boneTexture } },
      };
      const paint = colouring(geometry, source.material);
      const own = [coatOf(source, skin, paint, light), inkOf(skin, paint, ink)].map((each) => mesh(geometry, each));
      scene.add(...own);
      for (const lamp of source.material.transparent && source.material.opacity < 0.35 ? [] : light.sources) {
        const caster = Object.assign(lamp.caster(lamp.figures, skin.glsl, skin.uniforms), { side: THREE.DoubleSide });
        lamp.figures.scene.add(mesh(geometry, caster));
      }
      return own.map((each) => [Object.assign(each, { matrixWorldAutoUpdate: false }), skeleton]);
    });
  }

  /** `turned` and `moved` are nodes of the file. Their rotations, and then translations, lie in `floats` from `at`. */
  pose({ turned, moved }, floats, at) {
    const { nodes } = this.#figure;
    for (const [index, node] of turned.entries()) nodes[node].quaternion.fromArray(floats, at + 4 * index);
    for (const [index, node] of moved.entries())
      nodes[node].position.fromArray(floats, at + 4 * turned.length + 3 * index);
    if (this.#secondary) {
      const pose = floats.slice(at, at + 4 * turned.length + 3 * moved.length);
      const isNew = pose.some((number, index) => number !== this.#posed?.[index]); // and not just seen from elsewhere
      if (isNew) this.#secondary.follow(nodes[turned[0]], performance.now() / 1000);
      this.#posed = pose;
    }
    this.#update();
    // three.js takes a mesh's winding, and its place among see-through meshes, from this matrix.
    for (const [each, skeleton] of this.#drawn) each.matrixWorld.fromArray(skeleton.boneMatrices);
  }

  /** Of a prop or of scenery. `matrix` is its node's. */
  place(matrix) {
    const figure = this.#figure;
    matrix.clone().multiply(this.#placement).decompose(figure.position, figure.quaternion, figure.scale);
    this.pose({ turned: [], moved: [] });
    return figure.position.clone();
  }

  /** Frees its textures on the graphics card. They are sent again if it is drawn again. */
  release() {
    for (const skeleton of this.#skeletons) skeleton.boneTexture.dispose();
    for (const { source } of this.#parts) source.material.map?.dispose();
  }

  #update() {
    this.#figure.updateMatrixWorld();
    for (const skeleton of this.#skeletons) skeleton.update();
  }
}
