// The Threshold scene's camera, controls and clock. Python steps the actors and fills the frame; this draws it.

import * as THREE from "three";
import { World } from "../../three/toon/world.js";
import { Viewport } from "../../three/viewport.js";
import { keepHistory } from "../history.js";
import { AdaptiveResolution } from "./adaptive-resolution.js";
import { capsulesOf, castingsOf, dress, excuses } from "./cast.js";
import { Frame } from "./frame.js";
import { follow, shotAt, takeIn, takeShot } from "./framing.js";
import { Moments, OPENING } from "./start-frame.js";
import { Targets } from "./targets.js";
import { Wording } from "./wording.js";

const ORBIT = { maxPolarAngle: 1.53, minDistance: 1.2, maxDistance: 30, enablePan: true, maxTargetRadius: 4 };

class PerformanceView {
  #viewport;
  #controls;
  #resolution;
  #followed = []; // the actors whom the camera keeps in the picture
  #orbiting = false;
  #wanted; // the moment last asked for
  #moments;
  #moment;
  #openScene;
  #python;
  #world;
  #frame;
  #targets;
  #history;
  #wording;
  #aspect; // of the picture, before it was last resized
  #guests = new Map(); // the visitor's own characters, by the actor whom each stands in for on the porch
  #cast = new Map(); // those on show

  constructor(scene, onCrash) {
    this.scene = scene;
    this.#wording = new Wording(scene);
    this.#moments = new Moments(scene);
    const camera = new THREE.PerspectiveCamera(30, 1, 0.2, 90);
    this.#viewport = new Viewport(scene.querySelector(".stage"), camera, (seconds) => this.#tick(seconds), onCrash);
    this.#controls = Object.assign(this.#viewport.controls, ORBIT);
    this.#resolution = new AdaptiveResolution(this.#viewport.renderer);
  }

  /** While Python starts. */
  async prepare() {
    this.#moment = await this.#moments.load(this.#moments.inAddress() ?? OPENING);
    this.#wording.introduce(this.#moment);
    this.#buildWorld();
    await this.#world.prepare(this.#viewport.renderer, this.#viewport.camera);
    return this;
  }

  async connect(openScene) {
    this.#openScene = openScene;
    this.#begin();
    this.#viewport.canvas.addEventListener("webglcontextrestored", () => this.#world.forgetShadows());
    this.#viewport.mount(() => {
      if (this.#viewport.camera.aspect < this.#aspect) this.#takeInAll(); // a phone was turned upright
      this.#aspect = this.#viewport.camera.aspect;
      this.#draw();
    });
    this.#controls.addEventListener("start", () => this.#orbit(true));
    this.#controls.addEventListener("end", () => this.#orbit(false));
    this.#viewport.attachViewControls(this.scene, () => this.#frame.actors[0].heading);
    this.scene.querySelector('[name="view"]').addEventListener("change", () => this.#takeInAll());
    this.scene.addEventListener("guest", ({ detail }) =>
      this.#welcome(detail).catch((error) => this.#wording.say(error.message)),
    );
    await this.#wireButtons();
  }

  /** Called by Python as it starts. Returns the array that it is to fill. */
  build(json, length) {
    this.#frame = new Frame(JSON.parse(json), length);
    return this.#frame.floats;
  }

  #buildWorld() {
    const { film, set, cast } = this.#moment;
    const before = this.#cast;
    this.#cast = film === null ? new Map(this.#guests) : cast;
    this.#world?.dispose();
    for (const [name, { costume }] of before) if (this.#cast.get(name)?.costume !== costume) costume?.release();
    const costumes = [...this.#cast].filter(([, own]) => own.costume).map(([name, own]) => [name, own.costume]);
    this.#world = new World(set, capsulesOf(set, this.#cast), new Map(costumes));
    this.scene.dataset.dressed = costumes.map(([name]) => name).join(" ");
    const hosting = film === null && this.#guests.size > 0;
    this.scene.querySelector('[data-action="dismiss"]')?.toggleAttribute("hidden", !hosting);
    this.scene.querySelector('[data-action="link"]')?.toggleAttribute("hidden", hosting); // a link holds no file
  }

  /** A character from "Your character" takes the place of the porch's actor who has its kind of body. */
  async #welcome(described) {
    const { name } = (await this.#moments.load(OPENING)).set.actors.find(({ body }) => body === described.body);
    const guest = await dress(described, () => described.model);
    await this.#changeGuests(new Map([...this.#guests, [name, guest]]));
    Object.assign(this.scene, { tabIndex: -1 }).focus({ preventScroll: true });
    const size = guest.resized ? ", resized to fit it" : "";
    const welcome = `${guest.file} is on the porch${size}. Drag its body, and it walks.`;
    this.#wording.say([welcome, ...excuses(new Map([[guest.file, guest]]))].join(" "));
  }

  /** The poses of one body mean nothing to another, so there is no way back through Undo. */
  async #changeGuests(guests) {
    this.#guests = guests;
    await this.#goTo(OPENING);
    this.#history.forget();
    this.#history.moveOn();
  }

  #takeInAll() {
    takeIn(this.#controls, this.#frame.pointsOf(this.#frame.names), this.#controls.getDistance());
  }

  #begin() {
    const { set, bookmark, framesOn, frame } = this.#moment;
    this.#targets?.remove();
    this.#python?.destroy();
    this.#python = this.#openScene("dog", this, JSON.stringify(set.score), bookmark, framesOn, castingsOf(this.#cast));
    this.#frame.read();
    this.#targets = new Targets(this.scene, this.#viewport, this.#frame, {
      drag: (target, point) => this.#drag(target, point),
      hold: (name, held) => this.#act(() => this.#python.hold(name, held)),
    });
    this.#shoot();
    this.scene.dataset.frame = this.#moment.film === null ? "" : frame;
    this.#wording.introduce(this.#moment);
  }

  #shoot() {
    const shot = shotAt(this.#moment.set.shots, this.#moment.frame);
    this.#followed = [];
    takeShot(this.#controls, shot, this.#frame.pointsOf(this.#frame.names));
  }

  async #goTo(wanted) {
    this.#wanted = wanted;
    const moment = await this.#moments.load(wanted);
    if (wanted !== this.#wanted) return;
    this.#moment = moment;
    this.#buildWorld();
    this.#begin();
    this.#draw();
  }

  #wireButtons() {
    const history = keepHistory(this.scene, {
      save: () =>
        JSON.stringify({ film: this.#moment.film, frame: this.#moment.frame, pose: JSON.parse(this.#python.save()) }),
      restore: (text) => this.#restore(JSON.parse(text)),
      reset: () => this.#reset(),
    });
    this.#history = history;
    this.scene.querySelector('[data-action="dismiss"]')?.addEventListener("click", async () => {
      await this.#changeGuests(new Map()).catch((error) => this.#wording.say(error.message));
      this.scene.querySelector('[data-action="reset"]').focus();
      this.#wording.say("The person and the dog are back.");
    });
    for (const button of this.scene.querySelectorAll("[data-lay]")) {
      button.addEventListener("click", () => {
        history.remember();
        this.#act(() => this.#python.lay_down(button.dataset.lay, !button.hasAttribute("data-down")));
      });
    }
    addEventListener("hashchange", () => {
      const wanted = this.#moments.inAddress();
      const isOnShow = wanted?.film === this.#moment.film && wanted.frame === this.#moment.frame && !wanted.problem;
      if (!wanted || isOnShow) return; // Back from another scene of the page keeps the work
      history.remember();
      this.#goTo(wanted).catch((error) => this.#wording.say(error.message));
    });
    return history.linked;
  }

  async #restore({ film, frame, pose }) {
    if (film !== this.#moment.film || frame !== this.#moment.frame) await this.#goTo({ film, frame });
    this.#act(() => this.#python.restore(JSON.stringify(pose)));
    this.#frame.read();
    this.#takeInAll();
    this.#followed = this.#frame.names; // they may be on their way somewhere
    this.#draw();
  }

  #reset() {
    this.#python.restore("null");
    this.#frame.read();
    this.#shoot();
    this.#draw();
  }

  #orbit(orbiting) {
    this.#orbiting = orbiting;
    this.#followed = [];
    this.#viewport.requestDraw();
  }

  #drag(target, point) {
    if (target.kind === "body") this.#followed = [target.actor];
    this.#act(() => this.#python.drag(target.name, point.x, point.y, point.z));
  }

  #act(change) {
    change();
    this.#viewport.requestDraw();
  }

  #tick(seconds) {
    const stepping = this.#python.tick(seconds);
    this.#frame.read();
    const free = this.#followed.length > 0 && !this.#targets.held; // the camera stays still during a drag
    const moving = (free && follow(this.#controls, this.#frame.pointsOf(this.#followed), seconds)) || stepping;
    if (!moving && !this.#targets.held) this.#followed = [];
    this.#resolution.adapt(seconds, moving || this.#orbiting);
    this.#draw();
    return moving;
  }

  #draw() {
    const { renderer, camera, height } = this.#viewport;
    camera.updateMatrixWorld();
    this.#targets.show(this.#controls.getDistance());
    this.#wording.offerPostures(this.#frame.actors);
    this.#world.draw(renderer, camera, this.#frame, this.#controls.getDistance(), height);
  }
}

export function createView(scene, onCrash) {
  return new PerformanceView(scene, onCrash).prepare();
}
