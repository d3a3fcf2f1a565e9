// The actors' handles. A drag becomes one choice at the playhead, and a tap selects the actor.

import { Guides } from "../../scenes/guides.js";
import { Targets } from "../../scenes/performance/targets.js";
import { floatsOf, job } from "../performer.js";
import { rounded } from "../score/changes.js";
import { inWords } from "../score/schema.js";
import { watchGesture } from "./gesture.js";
import { actorAt, propAt } from "./picking.js";

const GAZE_M = 2.5; // how far away the place is that a dragged gaze looks at
const PUSH_WITHIN_M = 1.3; // from the chest to a door's middle: a push takes no steps
const SLOWEST_WALK = 0.45; // metres a second, to leave a walk enough of the film
const STEP_S = 0.1; // that a limb follows for, between two answers of the worker

export class Drags {
  #editor;
  #targets = null;
  #lines;
  #held = null; // `{target, point, choice}`

  constructor(editor) {
    this.#editor = editor;
    const guides = new Guides(editor.stage.element);
    this.#lines = { way: guides.add("way"), post: guides.add("stem") };
    editor.stage.addEventListener("scene", () => this.#build());
    editor.stage.addEventListener("draw", () => this.#show());
  }

  #build() {
    const { stage, reel } = this.#editor;
    const focused = document.activeElement.dataset.target;
    const moved = new Map();
    const drag = (target, point) => moved.get(target)() && this.#drag(target, point);
    this.#targets?.remove();
    this.#held = null;
    this.#targets = new Targets(stage.element, stage.viewport, stage.frame, { drag, hold: () => {} });
    for (const target of stage.frame.targets) {
      const tap = () => this.#editor.select(["actors", target.actor]);
      const ifHeld = (then) => () => this.#held?.target === target && then();
      const [drop, cancel] = [ifHeld(() => this.#drop()), ifHeld(() => this.#letGo())];
      moved.set(target, watchGesture(target.handle, { tap, drop, cancel }));
      target.handle.element.addEventListener("grab", () => reel.pause());
      target.handle.element.hidden = !["body", "gaze", "hand", "paw", "muzzle"].includes(target.kind);
      if (target.name === focused) target.handle.element.focus({ preventScroll: true });
    }
  }

  #drag(target, wanted) {
    if (this.#held?.target.handle.held && this.#held.target !== target) return; // one finger writes one choice
    const { stage } = this.#editor;
    const { floor } = stage.frame.actors.find(({ name }) => name === target.actor);
    const [point, isNew] = [wanted.clone().setY(Math.max(wanted.y, floor)), this.#held?.target !== target];
    if (isNew) this.#held = { target, floor, from: target.end.clone() };
    Object.assign(this.#held, { point, choice: this.#choiceFor(target, point, floor) });
    stage.followed = null;
    target.point.copy(point);
    if (isNew && target.kind !== "body") this.#follow(this.#held).catch(() => {}); // the next edit says what is wrong
    stage.viewport.requestDraw();
  }

  /** The limb or the head goes with the finger, as far as it can. */
  async #follow(held) {
    const { performer, reel, stage } = this.#editor;
    const { take } = performer;
    for (let seconds = 0; this.#held === held && !performer.problem; seconds = STEP_S) {
      const asked = { frame: reel.frame, target: held.target.name, point: held.point.toArray(), seconds };
      const { frames } = await job("follow", take.state, asked);
      if (!frames || this.#held !== held || performer.take !== take) return;
      stage.show(take.scene, floatsOf(frames));
      await new Promise(requestAnimationFrame);
    }
  }

  #choiceFor(target, point, floor) {
    const { stage, draft } = this.#editor;
    const pixel = stage.viewport.pixelOf(point);
    const prop = propAt(stage, pixel);
    const kind = prop && (draft.score?.props?.[prop.name]?.kind ?? "door");
    const { actions, inOneHand } = stage.scene.actors.find(({ name }) => name === target.actor);
    const { chest, body } = stage.frame.actors.find(({ name }) => name === target.actor);
    const written = (place) => place.toArray().map((metres) => rounded(metres));
    if (target.kind === "body") {
      return kind === "seat" && body === "person"
        ? { do: "sit", on: prop.name }
        : { do: "walk", to: [rounded(point.x), rounded(point.z)] };
    }
    if (target.kind === "gaze") {
      const way = point.clone().sub(target.guide).normalize();
      const far = Math.min(GAZE_M, way.y < 0 ? (floor - target.guide.y) / way.y : GAZE_M);
      const named = actorAt(stage, pixel, target.actor) ?? (kind === "object" ? prop.name : null);
      return { do: "look", to: named ?? written(way.multiplyScalar(far).add(target.guide)) };
    }
    const limb = target.name.split(".").pop();
    const swings = (kind === "door" || kind === "gate") && prop.middle.distanceTo(chest) < PUSH_WITHIN_M;
    const action = swings ? "push" : kind === "object" ? "pick_up" : null;
    if (!actions.includes(action)) return { do: "reach", limb, to: written(point) };
    return { do: action, limb: swings || inOneHand.includes(prop.name) ? limb : undefined, prop: prop.name };
  }

  #drop() {
    const { target, point, from, choice } = this.#held;
    this.#letGo();
    const lastsS = target.kind === "body" || choice.prop ? point.distanceTo(from) / SLOWEST_WALK + 2 : 0;
    this.#editor.addChoice({ at: this.#editor.now, who: target.actor, ...choice }, { lastsS });
  }

  #letGo() {
    this.#held = null;
    this.#editor.showFrame();
    this.#editor.stage.frame.read(); // the handle goes back to its limb
    this.#editor.stage.viewport.requestDraw();
  }

  #show() {
    const { stage } = this.#editor;
    const { target, point, from, floor, choice } = this.#held ?? {};
    target?.point.copy(point);
    this.#targets.show(stage.controls.getDistance());
    for (const each of stage.frame.targets) {
      const deed = each === target ? inWords(choice.do) : null;
      const named = deed && [choice.prop, choice.on, choice.to].find((place) => typeof place === "string");
      if (deed) each.handle.tag.dataset.deed = named ? `${deed}: ${named}` : deed;
      else delete each.handle.tag.dataset.deed;
    }
    const onFloor = (place) => stage.viewport.pixelOf(place.clone().setY(floor));
    const walks = choice?.do === "walk";
    this.#lines.way(walks && onFloor(from), walks && onFloor(point));
    this.#lines.post(walks && onFloor(point), walks && stage.viewport.pixelOf(point));
  }
}
