// The Add menu: actors, props and floors, and a way to select what is on the stage already.

import { withActor } from "../score/changes.js";
import { freshName, listed, namesIn } from "../score/names.js";
import { freeSpot, newFloor, newProp, newWall } from "../score/new-entries.js";
import { choicesAt, schemaAt, titled, wordsOf } from "../score/schema.js";
import { add, read, set } from "../score/text-edits.js";
import { button, group } from "./elements.js";
import { titleOf } from "./panel.js";

/** Clear of the others, as near as can be to what the view looks at. */
function spotFor({ stage }, score) {
  const onFloor = ({ x, z }) => [x, z];
  return freeSpot(score, onFloor(stage.controls.target), stage.frame?.actors.map(({ hips }) => onFloor(hips)) ?? []);
}

/** An edit that adds an actor with these keys. */
export const newActor = (editor, wanted, keys) => (text) => {
  const score = read(text);
  const name = freshName(score, wanted);
  return [withActor(text, name, { ...keys, position: spotFor(editor, score), facing: "+z" }), ["actors", name]];
};

const newPropOf = (editor, kind) => (text) => {
  const score = read(text);
  const path = ["props", freshName(score, kind.word)];
  return [set(text, path, newProp(kind, spotFor(editor, score))), path];
};

export const newModelProp = (editor, wanted, model) => (text) => {
  const score = read(text);
  const path = ["props", freshName(score, wanted)];
  return [set(text, path, { kind: "object", model, position: spotFor(editor, score) }), path];
};

/** The first floor that is written replaces the one that lay under the action, so that one is written too. */
const newBlock = (editor, list, make) => (text) => {
  const needsGround = list === "floors" && !listed(read(text).stage?.floors).length;
  const ground = editor.stage.scene?.set.score.stage.floors[0];
  const floored = needsGround && ground ? add(text, ["stage", list], ground) : text;
  const score = read(floored);
  const index = listed(score.stage?.[list]).length;
  return [add(floored, ["stage", list], make(score, spotFor(editor, score))), ["stage", list, index]];
};

export function showAddMenu(editor, pickFile) {
  const score = editor.draft.score ?? {};
  const adding = (word, edit) => button(titled(word), () => editor.edit(edit, { placing: true }), { add: word });
  const bodies = wordsOf(schemaAt({}, ["actors", "", "body"]));
  const paths = [
    [],
    ...["actors", "props"].flatMap((key) => namesIn(score[key]).map((name) => [key, name])),
    ...["floors", "walls"].flatMap((key) => listed(score.stage?.[key]).map((_, index) => ["stage", key, index])),
  ];
  editor.panel.showMenu(
    "Add",
    group("An actor", [
      ...bodies.map((body) => adding(body, newActor(editor, body, { body }))),
      button("Your character…", pickFile),
    ]),
    group("A prop or a floor", [
      ...choicesAt(["props", ""]).map((kind) => adding(kind.word, newPropOf(editor, kind))),
      adding("floor", newBlock(editor, "floors", newFloor)),
      adding("wall", newBlock(editor, "walls", newWall)),
    ]),
    group(
      "Or change",
      paths.map((path) => button(titleOf(score, path), () => editor.select(path), { select: path })),
    ),
  );
}
