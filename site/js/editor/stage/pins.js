// Square handles that place whatever is selected. A drag changes where the score puts it.

import * as THREE from "three";
import { Handle } from "../../scenes/handles.js";
import { rounded, withKeys } from "../score/changes.js";
import { floorAt } from "../score/new-entries.js";
import { valueAt } from "../score/text-edits.js";
import { watchGesture } from "./gesture.js";

const UP = new THREE.Vector3(0, 1, 0);
const AHEAD_M = 0.55; // from a thing to the pin that turns it
const THINNEST_M = 0.02;
const AXES = { "+x": Math.PI / 2, "-x": -Math.PI / 2, "+z": 0, "-z": Math.PI };

const isPlace = (value) => Array.isArray(value) && value.length > 1 && value.every(Number.isFinite);
const shifted = (place, { x, y, z }) =>
  (place.length === 2 ? [x, z] : [x, y, z]).map((by, axis) => rounded(place[axis] + by));

/** Each is `{name, label, point, keys(by)}`, where `keys` are the entry's once the pin has moved by that vector. */
function pinsOf(score, path) {
  const entry = valueAt(score, path);
  if (!entry || path[0] === "cameras") return [];
  const pointOf = (place) =>
    new THREE.Vector3(place[0], place.length > 2 ? place[1] : floorAt(score, ...place), place.at(-1));
  const moving = (name, label, ...keys) => {
    const place = (key) => entry[key] ?? [0, 0];
    const moved = (by) => Object.fromEntries(keys.map((key) => [key, shifted(place(key), by)]));
    return { name, label, point: pointOf(place(keys[0])), floats: name === "to" && entry.to.length > 2, keys: moved };
  };
  if (path[0] === "choices") return isPlace(entry.to) ? [moving("to", "Where to", "to")] : [];
  if (isPlace(entry.hinge) && isPlace(entry.latch)) {
    return [moving("place", `Place ${path[1]}`, "hinge", "latch"), moving("latch", "Its free edge", "latch")];
  }
  if (isPlace(entry.x) && isPlace(entry.z)) return blockPins(entry);
  if (!isPlace(entry.position ?? (path[0] === "actors" && [0, 0]))) return [];
  const place = moving("place", path[0] === "actors" ? `Where ${path[1]} starts` : `Place ${path[1]}`, "position");
  const heading = AXES[entry.facing] ?? entry.facing ?? (path[0] === "actors" ? AXES["+x"] : 0);
  if (!Number.isFinite(heading)) return [place];
  const ahead = new THREE.Vector3(0, 0, AHEAD_M).applyAxisAngle(UP, heading);
  const keys = (by) => ({ facing: rounded(Math.atan2(ahead.x + by.x, ahead.z + by.z)) });
  return [place, { name: "facing", label: "Which way it faces", point: place.point.clone().add(ahead), keys }];
}

function blockPins({ x, z, y, top = y?.[0] ?? 0 }) {
  const pin = (name, label, ends) => {
    const middle = (span) => (span[ends[0]] + span[ends.at(-1)]) / 2;
    const moved = (span, by) => {
      const [low, high] = span.map((metres, end) => metres + (ends.includes(end) ? by : 0)).sort((a, b) => a - b);
      return [rounded(low), rounded(Math.max(high, low + THINNEST_M))];
    };
    const keys = (by) => ({ x: moved(x, by.x), z: moved(z, by.z) });
    return { name, label, point: new THREE.Vector3(middle(x), top, middle(z)), keys };
  };
  return [pin("place", "Place it", [0, 1]), pin("low", "A corner", [0]), pin("high", "A corner", [1])];
}

export class Pins {
  #editor;
  #pins = new Map(); // by path and name

  constructor(editor) {
    this.#editor = editor;
    editor.addEventListener("show", () => this.#update());
    editor.stage.addEventListener("draw", () => this.#show());
  }

  #update() {
    const { draft, selected, stage } = this.#editor;
    const before = this.#pins;
    const placed = () => JSON.stringify([...this.#pins].map(([key, { point }]) => [key, point]));
    const was = placed();
    this.#pins = new Map();
    for (const pin of selected?.length && draft.score ? pinsOf(draft.score, selected) : []) {
      const key = [...selected, pin.name].join("/");
      this.#pins.set(key, Object.assign(before.get(key) ?? this.#made(key, pin.label), pin, { path: selected }));
    }
    for (const [key, { handle }] of before) if (!this.#pins.has(key)) handle.element.remove();
    if (placed() !== was) stage.viewport.requestDraw();
  }

  #made(key, label) {
    const { stage } = this.#editor;
    const pin = { dragged: null };
    const letGo = () => {
      pin.dragged = null;
      stage.viewport.requestDraw();
    };
    pin.handle = new Handle(stage.element, key, label, (x, y) => {
      if (!moved()) return;
      pin.dragged = stage.viewport.pointUnder(x, y, pin.point, pin.floats ? undefined : UP);
      if (!pin.floats) pin.dragged.y = pin.point.y;
      stage.viewport.requestDraw();
    });
    const drop = () => {
      const keys = pin.dragged && pin.keys(pin.dragged.sub(pin.point));
      letGo();
      if (keys) this.#editor.edit((text) => withKeys(text, pin.path, keys));
    };
    const moved = watchGesture(pin.handle, { tap: () => this.#editor.select(pin.path), drop, cancel: letGo });
    pin.handle.element.dataset.kind = key.endsWith("/facing") ? "facing" : "pin";
    return pin;
  }

  #show() {
    const { viewport } = this.#editor.stage;
    for (const { handle, label, point, dragged } of this.#pins.values()) {
      const at = viewport.pixelOf(dragged ?? point);
      handle.show({
        ...at,
        away: !viewport.shows(dragged ?? point),
        residual: 0,
        status: "placed",
        tag: label,
        reading: "",
        sentence: label,
      });
    }
  }
}
