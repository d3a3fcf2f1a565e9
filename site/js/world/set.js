// The set: boxes with pencilled edges, each face one tone, lit as rigproof.draw.plate lights them.

import * as THREE from "three";
import { material, mesh, vec3 } from "./glsl.js";

const LAND_M = 500; // a box this wide is the land, which throws no shadow
const CASTER_PIECE_M = 0.3; // a lamp's chart bends straight lines, so a long box is cut into pieces for it
const MOST_PIECES = 24;

function geometryOf(boxes, piecesOf) {
  const arrays = { position: [], normal: [], uv: [], paint: [], middle: [] };
  const index = [];
  for (const { centre, size, colour, cuts } of boxes) {
    const box = new THREE.BoxGeometry(...size, ...size.map(piecesOf)).translate(...centre);
    const first = arrays.position.length / 3;
    for (const corner of box.index.array) index.push(first + corner);
    for (const name of ["position", "normal", "uv"]) arrays[name].push(...box.attributes[name].array);
    for (let vertex = 0; vertex < box.attributes.position.count; vertex++) {
      arrays.paint.push(...colour);
      arrays.middle.push(...centre, Number(cuts));
    }
  }
  const geometry = new THREE.BufferGeometry().setIndex(index);
  for (const [name, width] of Object.entries({ position: 3, normal: 3, uv: 2, paint: 3, middle: 4 })) {
    geometry.setAttribute(name, new THREE.Float32BufferAttribute(arrays[name], width));
  }
  return geometry;
}

function paintOf(light, uniforms) {
  return material({
    shared: `${light.glsl}
      passed vec3 world; passed vec2 onFace; passed float depth;
      flat passed vec3 faces; flat passed vec3 colour; flat passed vec3 skylit;`,
    vertex: `
      in vec3 position, normal, paint; in vec2 uv; in vec4 middle;
      uniform float cutaway;
      void main() {
        vec3 right = transpose(mat3(viewMatrix))[0], back = transpose(mat3(viewMatrix))[2];
        world = (modelMatrix * vec4(position, 1.)).xyz;
        faces = mat3(modelMatrix) * normal;
        colour = paint;
        onFace = uv;
        float skyward = .8 + .2 * faces.y + .09 * dot(faces, .6 * back + .8 * right) * (1. - faces.y * faces.y);
        skylit = ${vec3(light.ambient)} * skyward;
        gl_Position = projectionMatrix * viewMatrix * vec4(world, 1.);
        depth = gl_Position.w;
        if (middle.w > 0. && dot(middle.xz - cameraPosition.xz, vec2(right.z, -right.x)) < cutaway) gl_Position *= 0.;
      }`,
    fragment: `
      uniform float focus, opacity;
      void main() {
        vec2 inside = min(onFace, 1. - onFace) / fwidth(onFace);
        vec3 lit = skylit;
        ${light.each(
          (source, n) => `{
            float cosine = dot(faces, toward${n}(world));
            if (cosine > 0.) {
              vec3 charted = chart${n}(world + .012 * faces);
              float share = pastSet${n}(charted);
              if (share > 0.) share *= pastFigures${n}(charted);
              lit += ${source.colour} * (min(cosine / .12, 1.) * (.8 + .2 * cosine) * falloff${n}(world) * share);
            }
          }`,
        )}
        float pencil = 1. - .26 * clamp(1. - min(inside.x, inside.y), 0., 1.);
        float clear = clamp(1. - (depth - focus - 4.) / 22., 0., 1.);
        pixel = vec4(mix(${vec3(light.haze)}, colour * lit * pencil, clear * clear), opacity);
      }`,
    uniforms: { ...light.uniforms, ...uniforms },
  });
}

const PLACED = "in vec3 position; vec3 placed() { return (modelMatrix * vec4(position, 1.)).xyz; }";

/** The boxes of one node: the stage, or a door. `view` holds the uniforms `cutaway` and `focus`. */
export class Piece {
  #opacity = { value: 1 };

  constructor(boxes, light, view, scene) {
    const whole = geometryOf(boxes, () => 1);
    const cut = geometryOf(
      boxes.filter((box) => box.size[0] < LAND_M),
      (metres) => Math.min(Math.ceil(metres / CASTER_PIECE_M), MOST_PIECES),
    );
    whole.computeBoundingBox();
    this.node = boxes[0].node;
    this.bounds = whole.boundingBox;
    this.seen = mesh(whole, paintOf(light, { ...view, opacity: this.#opacity }), this.node ? 1 : 2);
    this.meshes = [this.seen];
    scene.add(this.seen);
    for (const source of light.sources) {
      this.meshes.push(mesh(cut, source.caster(source.set, PLACED)));
      source.set.scene.add(this.meshes.at(-1));
    }
  }

  /** Says whether that has moved it. */
  place(matrix) {
    if (this.seen.matrix.equals(matrix)) return false;
    for (const each of this.meshes) each.matrixWorld.copy(each.matrix.copy(matrix));
    return true;
  }

  /** A door that stands before an actor is seen through. */
  set faint(faint) {
    this.#opacity.value = faint ? 0.3 : 1;
    this.seen.material.blending = faint ? THREE.CustomBlending : THREE.NoBlending;
    this.seen.material.blendSrcAlpha = THREE.OneFactor;
    this.seen.renderOrder = faint ? 9 : 1;
  }
}
