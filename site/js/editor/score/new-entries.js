// What a new choice, prop or floor starts as. Its keys come from the schema; only their first values are here.

import { rounded } from "./changes.js";
import { listed, namesFor, namesIn, propsOfKind } from "./names.js";
import { formsOf, inWords, takes, wordsOf } from "./schema.js";

export const EMPTY_STAGE = `{
  "version": 1,
  "title": "My scene",
  "seconds": 8,
  "stage": {
    "floors": [
      {"name": "ground", "x": [-5, 5], "z": [-5, 5], "boards": 0.3}
    ]
  },
  "actors": {
    "person": {"body": "person", "position": [-0.7, 0], "facing": 0.6},
    "dog": {"body": "dog", "position": [0.8, 0.3], "facing": -1.1}
  },
  "choices": []
}
`;

const SIZES_M = { seat: [0.9, 0.45, 0.4], other: [0.14, 0.14, 0.14] };
const DOOR_M = 0.9;
const CLEAR_M = 0.9; // between a new thing and the others
const FOR_DOORS = ["grip", "push"]; // the other actions that need a prop need an object

/** A choice with every key that it must have. `near` is `{spot, point}`, just ahead of the actor. Throws if it cannot. */
export function newChoice({ word, form }, who, at, near, known) {
  const choice = { at, who, do: word };
  const required = [...new Set([...form.required, ...(word === "wave" ? [] : ["to"])])].filter(
    (key) => key in form.properties && !(key in choice),
  );
  for (const key of required) choice[key] = firstValue(key, form, choice, near, known);
  const lacking = required.find((key) => choice[key] === undefined);
  const cure =
    { clip: "Open a clip’s file first.", prop: "Add one first." }[lacking] ?? "Add an actor or a prop first.";
  if (lacking) throw new Error(`To ${inWords(word)} needs ${lacking === "to" ? "a target" : `a ${lacking}`}. ${cure}`);
  return choice;
}

function firstValue(key, form, choice, near, known) {
  const schema = form.properties[key];
  const names = [...wordsOf(schema), ...namesFor(key, schema, choice, known)];
  if (takes(schema, "array")) return form.required.includes("limb") ? near.point : near.spot;
  if (key === "prop")
    return propsOfKind(known.score, ...(FOR_DOORS.includes(choice.do) ? ["door", "gate"] : ["object"]))[0];
  if (key === "limb") return names.find((name) => name.startsWith("right")) ?? names[0];
  return key === "clip" ? names.at(-1) : (names[0] ?? formsOf(schema)[0].minimum);
}

export function newProp({ word, form }, [x, z]) {
  const known = {
    position: [x, z],
    size: SIZES_M[word] ?? SIZES_M.other,
    hinge: [rounded(x - DOOR_M / 2), z],
    latch: [rounded(x + DOOR_M / 2), z],
    opens: "-z",
  };
  return { kind: word, ...Object.fromEntries(Object.entries(known).filter(([key]) => key in form.properties)) };
}

const about = (middle, half) => [rounded(middle - half), rounded(middle + half)];

/** A step up from the floor that is there. */
export const newFloor = (score, [x, z]) => ({
  x: about(x, 0.6),
  z: about(z, 0.4),
  top: rounded(floorAt(score, x, z) + 0.15),
  colour: "#b9a58a",
});

export function newWall(score, [x, z]) {
  return { x: about(x, 1), y: about(floorAt(score, x, z) + 0.6, 0.6), z: about(z, 0.06) };
}

const floorsAt = (score, x, z) =>
  listed(score.stage?.floors).filter(
    (each) => each.x?.[0] <= x && x <= each.x[1] && each.z?.[0] <= z && z <= each.z[1],
  );

export function floorAt(score, x, z) {
  const tops = floorsAt(score, x, z).map(({ top = 0 }) => top);
  return tops.length ? Math.max(...tops) : 0;
}

/** The nearest spot to `[x, z]` that has a floor, and room round it. */
export function freeSpot(score, [x, z], alsoTaken) {
  const things = [score.actors, score.props].flatMap((group) => namesIn(group).map((name) => group[name]));
  const taken = [...alsoTaken, ...things.map((each) => each.position ?? each.latch ?? [0, 0])];
  for (let turn = 0; turn < 400; turn++) {
    const [radius, angle] = [0.25 * Math.sqrt(turn), 2.4 * turn]; // a sunflower's spiral
    const spot = [rounded(x + radius * Math.sin(angle), 1), rounded(z + radius * Math.cos(angle), 1)];
    const isFloored = !listed(score.stage?.floors).length || floorsAt(score, ...spot).length;
    if (isFloored && taken.every((own) => Math.hypot(own[0] - spot[0], own.at(-1) - spot[1]) > CLEAR_M)) return spot;
  }
  return [rounded(x), rounded(z)];
}
