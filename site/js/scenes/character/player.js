// Plays a take on the stage's figure, with the trails of its feet. A take is what `playable` makes of a job's answer.

import * as THREE from "three";
import { basisOf } from "../../three/skinned-model.js";
import { discard } from "../../three/studio.js";
import { SliderPlayhead } from "./slider.js";

const ASKEW_RAD = 1.2; // feet slide along the way that they walk, so look from the side
const prefersStill = matchMedia("(prefers-reduced-motion: reduce)");
const LIKELY_FIRST = [/walk$/i, /walk/i, /run/i];

/** The clip to show first, or null if there are no names. */
export const likelyClip = (names) =>
  LIKELY_FIRST.map((kind) => names.find((name) => kind.test(name))).find(Boolean) ?? names[0] ?? null;

/** It is fetched with the first clip, so that the scene starts without it. */
async function loadModules() {
  const modules = [import("../../review/clip/chunks.js"), import("../../review/clip/trails.js")];
  const loaded = await Promise.all(modules).catch(() => {
    throw new Error("Could not download the clip player. Check the connection, and reload the page.");
  });
  return Object.assign({}, ...loaded);
}

/** A take has the job's findings. One that can be played also has `play`, its Chunks, and `trails()` to draw them. */
export async function playable(job) {
  const [take, { Chunks, Trails }] = await Promise.all([job, loadModules()]);
  if (!take.play) return take;
  const play = Chunks.whole(take.play, take.rows.buffer);
  return { ...take, play, trails: () => new Trails(play, play.takes[0]) };
}

function legendOf({ takes: [{ plants }] }) {
  const anyFree = plants.flat().some(([, , state]) => state === "free");
  return `Green footprints hold still, and red ones slide.${anyFree ? " Violet ones are free to slide." : ""}`;
}

export class Player {
  #take = null;
  #entered = false;
  #trails;

  /** `form` has the `playhead` macro. */
  constructor(form, stage) {
    Object.assign(this, { form, stage, playhead: new SliderPlayhead(form, () => stage.requestDraw()) });
  }

  enter() {
    this.#entered = true;
  }

  leave() {
    this.#entered = false;
    this.playhead.pause();
    this.stage.figure?.stand(new THREE.Matrix4());
    this.stage.restoreStudio();
  }

  step() {
    const [play, { frame }] = [this.#take?.play, this.playhead];
    if (!play) return;
    const followed = this.stage.figure.showFrame(play, frame);
    this.stage.studio.slide(followed, play.ground);
    this.#trails.show(frame, followed);
  }

  /** `take` may be null. Unless it is shown `anew`, the frame and the camera stay. */
  show(take, anew) {
    const { stage, playhead } = this;
    const play = take?.play;
    this.#take = take;
    this.form.elements.play.parentElement.hidden = !play;
    if (!this.#entered) return;
    if (this.#trails) discard(this.#trails);
    stage.readout.value = play ? legendOf(play) : "";
    if (!play) return;
    this.#trails = take.trails();
    this.#trails.prints.material.depthTest = false; // a print is smaller than the shoe that stands on it
    stage.extras.add(this.#trails);
    playhead.load(play);
    if (anew) {
      playhead.seek(play.start);
      stage.borrowStudio(play.bounds, basisOf(play), play.forward, ASKEW_RAD);
    }
    stage.requestDraw();
  }

  playOnce() {
    if (this.#entered && this.#take?.play && !prefersStill.matches) this.playhead.playClip({ repeat: false });
  }

  seek(frame) {
    this.playhead.seek(frame);
    this.stage.element.scrollIntoView({ block: "nearest" });
  }
}
