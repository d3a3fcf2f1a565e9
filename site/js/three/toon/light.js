// Lamps, the sun, and their shadows. Each source has two maps: a wide one of the set, drawn again only when a door
// moves, and a tight one of the figures.
//
// Both use the film's projection, the "chart" of rigproof.draw.lighting: one flat map holds all that is below a lamp.

import * as THREE from "three";
import { material, vec3 } from "./glsl.js";

const SET_PX = 1024;
const FIGURES_PX = 512;
const DEPTH_M = 64;
const LAMP_SPAN = 1.25; // of the chart, each way: up to 12° above the lamp
const SUN_SPAN_M = 9;

class ShadowMap {
  scene = new THREE.Scene();
  window = { value: new THREE.Vector3(0, 0, 1) }; // its middle in the chart, and 1 over half its width

  constructor(size) {
    const depthTexture = Object.assign(new THREE.DepthTexture(size, size), {
      compareFunction: THREE.LessEqualCompare,
      minFilter: THREE.LinearFilter,
      magFilter: THREE.LinearFilter,
    });
    this.target = new THREE.WebGLRenderTarget(size, size, { depthTexture, format: THREE.RedFormat });
  }

  draw(renderer, camera) {
    renderer.setRenderTarget(this.target);
    renderer.render(this.scene, camera);
    renderer.setRenderTarget(null);
  }
}

export class Source {
  set = new ShadowMap(SET_PX);
  figures = new ShadowMap(FIGURES_PX);
  #place;
  #across;
  #up;

  constructor({ lamp, place, colour, reach }, index) {
    Object.assign(this, { lamp, index, colour: vec3(colour) });
    this.#place = new THREE.Vector3(...place);
    this.#across = new THREE.Vector3(place[2], 0, -place[0]).normalize();
    this.#up = this.#across.clone().cross(this.#place); // the same handedness as a lamp's chart
    this.chart = lamp ? this.#lampGlsl(vec3(place), reach) : this.#sunGlsl(vec3(place));
    this.uniforms = {
      [`setMap${index}`]: { value: this.set.target.depthTexture },
      [`setWindow${index}`]: this.set.window,
      [`figureMap${index}`]: { value: this.figures.target.depthTexture },
      [`figureWindow${index}`]: this.figures.window,
    };
  }

  /** With `toward`, `falloff`, `pastSet` and `pastFigures`, each followed by this source's index. */
  get glsl() {
    const lookUp = (name, map, size, blur) => `
      uniform sampler2DShadow ${map}Map${this.index};
      uniform vec3 ${map}Window${this.index};
      float ${name}${this.index}(vec3 charted) {
        return soft(${map}Map${this.index}, ${map}Window${this.index}, charted, ${(blur / size).toFixed(6)});
      }`;
    return this.chart + lookUp("pastSet", "set", SET_PX, 1.1) + lookUp("pastFigures", "figure", FIGURES_PX, 1.7);
  }

  /** A material that draws into one of the maps. `vertex` defines `vec3 placed()`. */
  caster(map, vertex, uniforms = {}) {
    return material({
      shared: `${this.chart}\npassed vec3 world;`,
      vertex: `${vertex}
        uniform vec3 window;
        void main() {
          world = placed();
          vec3 charted = chart${this.index}(world);
          gl_Position = vec4((charted.xy - window.xy) * window.z, 2. * charted.z - 1., 1.);
        }`,
      // Straight above a lamp the chart has no place, and a face there would be smeared over all of it.
      fragment: `void main() {
          ${this.lamp && map === this.set ? `if (toward${this.index}(world).y < -.45) discard;` : ""}
          pixel = vec4(1.);
        }`,
      uniforms: { ...uniforms, window: map.window },
      side: THREE.FrontSide, // the chart is a mirror image, so these are the far faces: a lit one never shades itself
      colorWrite: false,
    });
  }

  /** Fits the figures' map round the balls of `eachBall(visit)`. Says whether the map of the set has moved too. */
  aim(eachBall) {
    const bounds = new THREE.Box2();
    const charted = new THREE.Vector2();
    eachBall((centre, metres) => {
      const radius = (metres + 0.08) * this.#chartOf(centre, charted);
      bounds.expandByPoint(charted.subScalar(radius)).expandByPoint(charted.addScalar(2 * radius));
    });
    const [middle, size] = [bounds.getCenter(charted), bounds.getSize(new THREE.Vector2())];
    this.figures.window.value.set(middle.x, middle.y, 2 / Math.max(size.x, size.y));
    const wide = this.set.window.value;
    const span = this.lamp ? LAMP_SPAN : SUN_SPAN_M;
    if (wide.z === 1 / span && (this.lamp || middle.distanceTo(wide) < span / 2)) return false;
    wide.set(this.lamp ? 0 : middle.x, this.lamp ? 0 : middle.y, 1 / span);
    return true;
  }

  /** Returns the chart's units for each metre there. */
  #chartOf(point, charted) {
    if (!this.lamp) {
      charted.set(point.dot(this.#across), point.dot(this.#up));
      return 1;
    }
    const away = point.sub(this.#place).length();
    const scale = 1 / Math.max(away - point.y, 0.02 * away);
    charted.set(point.x * scale, point.z * scale);
    return scale;
  }

  #lampGlsl(place, reach) {
    return `
      vec3 toward${this.index}(vec3 point) { return normalize(${place} - point); }
      float falloff${this.index}(vec3 point) {
        vec3 offset = (point - ${place}) / ${reach.toFixed(3)};
        return 1. / (1. + dot(offset, offset));
      }
      vec3 chart${this.index}(vec3 point) {
        vec3 offset = point - ${place};
        float away = length(offset);
        return vec3(offset.xz / max(away - offset.y, .02 * away), away / ${DEPTH_M}.);
      }`;
  }

  #sunGlsl(towards) {
    const axes = [this.#across, this.#up].map((axis) => `dot(point, ${vec3(axis.toArray())})`);
    return `
      vec3 toward${this.index}(vec3 point) { return ${towards}; }
      float falloff${this.index}(vec3 point) { return 1.; }
      vec3 chart${this.index}(vec3 point) {
        return vec3(${axes}, .5 - dot(point, ${towards}) / ${4 * DEPTH_M}.);
      }`;
  }
}

const SOFT = `
  float soft(sampler2DShadow map, vec3 window, vec3 charted, float blur) {
    vec2 at = (charted.xy - window.xy) * window.z;
    if (max(abs(at.x), abs(at.y)) > .99) return 1.;
    vec3 middle = vec3(.5 + .5 * at, charted.z), one = vec3(.8, .35, 0.) * blur, two = vec3(-one.y, one.x, 0.);
    return .25 * (textureLod(map, middle + one, 0.) + textureLod(map, middle - one, 0.)
      + textureLod(map, middle + two, 0.) + textureLod(map, middle - two, 0.));
  }`;

export class Light {
  constructor({ sources, ...colours }) {
    Object.assign(this, colours);
    this.sources = sources.map((source, index) => new Source(source, index));
    this.uniforms = Object.assign({}, ...this.sources.map((source) => source.uniforms));
    this.glsl = SOFT + this.each((source) => source.glsl);
  }

  /** Shader text, once for each source. */
  each(write) {
    return this.sources.map((source) => write(source, source.index)).join("\n");
  }
}
