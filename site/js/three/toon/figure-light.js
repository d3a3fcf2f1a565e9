// How every actor is shaded, whether of capsules or of meshes: as in rigproof.draw.toon.renderer.

import { vec3 } from "./glsl.js";

export const INK_COLOUR = "vec4(.075, .055, .06, 1.)";

/**
 * Shader text that defines `lit`. `normal` is in view space. For each source there must be a `shine` with its index:
 * the source's strength, and the cosine between the normal and the way to it.
 */
export function figureLight(light, normal) {
  return `
    float key = dot(${normal}, vec3(.42, .72, .55));
    vec3 lit = ${vec3(light.ambient)} * (.8 + .14 * key) + ${vec3(light.fill)} * clamp(key * 2.4 + .45, .45, 1.);
    ${light.each((source, n) => `lit += ${source.colour} * shine${n}.x * clamp(shine${n}.y * 1.3 + .3, .12, .72);`)}`;
}
