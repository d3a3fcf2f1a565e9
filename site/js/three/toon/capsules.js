// The actors: the film's tapered capsules, inked and cel-shaded as in rigproof.draw.toon.renderer, and their contact
// shadows. One small mesh serves every capsule; a shader stretches it between two balls.

import * as THREE from "three";
import { figureLight, INK_COLOUR } from "./figure-light.js";
import { material, mesh } from "./glsl.js";

const STRIDE = 12; // floats of a capsule: two balls, its colour, and the height of the floor under it
// By radius: corners round a capsule, and rings on each cap. Coarse facets would break up the trunk's markings.
const DETAIL = [
  { from: 0.05, coat: [32, 8], ink: [20, 6] },
  { from: 0.02, coat: [16, 5], ink: [14, 5] },
  { from: 0, coat: [8, 3], ink: [8, 3] },
];
const FAR_LIMB_DARKNESS = 0.3;

const PLACED = `
  in vec3 position; // the cosine and sine of the way round, and the fraction of the way from one pole to the other
  in vec4 start, end, paint;
  vec3 normal;
  vec4 ball;
  vec3 placed() {
    vec3 step = end.xyz - start.xyz;
    float span = length(step);
    vec3 axis = span > 1e-5 ? step / span : vec3(0., 1., 0.);
    vec3 across = normalize(cross(axis, abs(axis.y) < .9 ? vec3(0., 1., 0.) : vec3(1., 0., 0.)));
    float seam = asin(clamp((start.w - end.w) / max(span, 1e-5), -.99, .99));
    float latitude = position.z < 1.5 ? mix(-1.5708, seam, position.z) : mix(seam, 1.5708, position.z - 2.);
    normal = cos(latitude) * (position.x * across + position.y * cross(axis, across)) + sin(latitude) * axis;
    ball = position.z < 1.5 ? start : end;
    return ball.xyz + ball.w * normal;
  }`;

function capsuleShape(around, rings) {
  const points = [];
  const index = [];
  for (let ring = 0; ring < 2 * rings; ring++) {
    const along = (ring % rings) / (rings - 1) + (ring < rings ? 0 : 2);
    for (let step = 0; step < around; step++) {
      points.push(Math.cos((2 * Math.PI * step) / around), Math.sin((2 * Math.PI * step) / around), along);
      const [here, next] = [ring * around + step, ring * around + ((step + 1) % around)];
      if (ring > 0 && ring < 2 * rings - 1) index.push(here, next, next + around);
      if (ring < 2 * rings - 2) index.push(here, next + around, here + around);
    }
  }
  return { points, index };
}

const QUAD = { points: [-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0], index: [0, 1, 2, 0, 2, 3] };

function coatOf(light) {
  return material({
    shared: `${light.glsl}
      passed vec3 seen; flat passed vec3 colour;
      ${light.each((_, n) => `passed vec2 shine${n};`)}`,
    vertex: `${PLACED}
      void main() {
        vec3 world = placed();
        seen = mat3(viewMatrix) * normal;
        colour = paint.rgb + .03;
        ${light.each(
          (_, n) => `
          shine${n} = vec2(falloff${n}(world) * pastSet${n}(chart${n}(world)), dot(normal, toward${n}(world)));`,
        )}
        gl_Position = projectionMatrix * viewMatrix * vec4(world, 1.);
      }`,
    fragment: `
      void main() {
        ${figureLight(light, "normalize(seen)")}
        pixel = vec4(lit * colour, 1.);
      }`,
    uniforms: light.uniforms,
  });
}

/** The inside of a capsule that is a little larger shows as its outline. */
function inkOf(ink) {
  return material({
    vertex: `${PLACED}
      uniform float ink;
      void main() {
        vec3 world = placed();
        world += normal * min(ink * distance(world, cameraPosition) / projectionMatrix[1][1], .3 * ball.w);
        world += normalize(world - cameraPosition) * .5 * max(ball.w - .03, 0.); // or every crease of a trunk is inked
        gl_Position = projectionMatrix * viewMatrix * vec4(world, 1.);
      }`,
    fragment: `void main() { pixel = ${INK_COLOUR}; }`,
    uniforms: { ink },
    side: THREE.BackSide,
  });
}

/** A blot on the floor under each capsule: the higher the capsule, the wider and fainter. It is darkest round a foot. */
function groundShade() {
  return material({
    shared: `passed vec2 spot; flat passed vec4 one, other;
      float blur(vec4 ball) { return .07 + .3 * max(ball.y - ball.w, 0.); }`,
    vertex: `
      in vec3 position; in vec4 start, end, paint;
      void main() {
        one = start - vec4(0., paint.w, 0., 0.);
        other = end - vec4(0., paint.w, 0., 0.);
        float reach = max(one.w + blur(one), other.w + blur(other)) * step(min(one.y, other.y), .8);
        spot = (one.xz + other.xz) / 2. + vec2(1., -1.) * position.xy * (abs(one.xz - other.xz) / 2. + reach) * sign(reach);
        vec3 world = vec3(spot.x, paint.w, spot.y);
        world += (cameraPosition - world) * .016 / max(cameraPosition.y - world.y, .3); // over a rug or a sill
        gl_Position = projectionMatrix * viewMatrix * vec4(world, 1.);
      }`,
    fragment: `
      void main() {
        vec2 step = other.xz - one.xz;
        vec4 ball = mix(one, other, clamp(dot(spot - one.xz, step) / (dot(step, step) + 1e-6), 0., 1.));
        float near = 1. - smoothstep(0., ball.w + blur(ball), distance(spot, ball.xz));
        float touching = 1. - smoothstep(0., .05, ball.y - ball.w);
        float dark = .3 * max(ball.w / (ball.w + blur(ball)), touching);
        pixel = vec4(0., 0., 0., near * dark * (1. - smoothstep(.4, .8, ball.y)));
      }`,
    transparent: true,
    depthWrite: false,
  });
}

/** Some of the capsules, in one buffer. */
class Batch {
  constructor(capsules) {
    this.capsules = capsules;
    this.buffer = new THREE.InstancedInterleavedBuffer(new Float32Array(capsules.length * STRIDE), STRIDE);
    this.buffer.setUsage(THREE.DynamicDrawUsage);
  }

  geometry({ points, index }) {
    const geometry = new THREE.InstancedBufferGeometry().setIndex(index);
    geometry.instanceCount = this.capsules.length;
    geometry.setAttribute("position", new THREE.Float32BufferAttribute(points, 3));
    for (const [at, name] of ["start", "end", "paint"].entries()) {
      geometry.setAttribute(name, new THREE.InterleavedBufferAttribute(this.buffer, 4, 4 * at));
    }
    return geometry;
  }
}

const point = new THREE.Vector3();
const toEye = new THREE.Vector3();

export class Figures {
  #batches;
  #casters;

  /** `ink` is a uniform: the outline's width, over half the picture's height. */
  constructor(capsules, light, ink, scene) {
    const detailOf = ({ ends }) => DETAIL.find(({ from }) => Math.max(ends[3], ends[7]) >= from);
    this.#casters = new Batch(capsules.filter((capsule) => capsule.casts));
    const shown = capsules.filter((capsule) => !capsule.hidden);
    const blockers = new Batch(shown.filter((capsule) => capsule.casts));
    this.#batches = [this.#casters, blockers];
    const paints = Object.entries({ coat: coatOf(light), ink: inkOf(ink) });
    for (const detail of DETAIL) {
      const batch = new Batch(shown.filter((capsule) => detailOf(capsule) === detail));
      scene.add(...paints.map(([name, paint]) => mesh(batch.geometry(capsuleShape(...detail[name])), paint)));
      this.#batches.push(batch);
    }
    scene.add(mesh(this.#casters.geometry(QUAD), groundShade()));
    const rough = blockers.geometry(capsuleShape(8, 3));
    for (const source of light.sources) source.figures.scene.add(mesh(rough, source.caster(source.figures, PLACED)));
  }

  /** Calls `visit(centre, radius)` for the balls that throw shadows. */
  eachBall(visit) {
    const floats = this.#casters.buffer.array;
    for (let at = 0; at < floats.length; at += STRIDE) {
      for (const end of [at, at + 4]) visit(point.fromArray(floats, end), floats[end + 3]);
    }
  }

  /** `nodes` are world matrices, and `floorUnder(node)` a height. */
  pose(nodes, floorUnder, eye) {
    for (const { capsules, buffer } of this.#batches) {
      for (const [index, capsule] of capsules.entries()) {
        place(capsule, nodes, eye, buffer.array, index * STRIDE);
        buffer.array[index * STRIDE + 11] = floorUnder(capsule.node);
      }
      buffer.needsUpdate = true;
    }
  }
}

/** A joint's stud is lifted toward the eye, onto its limb. A limb on the far side of its body is darker. */
function place({ node, ends, colour, lift, side, body }, nodes, eye, floats, at) {
  for (let end = 0; end < 8; end += 4) {
    point.fromArray(ends, end).applyMatrix4(nodes[node]);
    toEye.subVectors(eye, point).normalize();
    point.addScaledVector(toEye, lift).toArray(floats, at + end);
    floats[at + end + 3] = ends[end + 3];
  }
  const away = -side * point.setFromMatrixColumn(nodes[body], 0).dot(toEye);
  const shade = 1 - FAR_LIMB_DARKNESS * THREE.MathUtils.clamp(1.6 * away, 0, 1);
  for (let channel = 0; channel < 3; channel++) floats[at + 8 + channel] = colour[channel] * shade;
}
