// Where a score comes from: a link, a film of the site, files of the device, or a draft that the browser kept.

import { unpack } from "../page/packing.js";
import { address } from "../page/runtime.js";
import { nameOf, sortOut, stemOf } from "../scenes/character/companions.js";
import { newActor, newModelProp } from "./panel/add-menu.js";
import { job } from "./performer.js";
import { withKeys } from "./score/changes.js";
import { CHARACTER, CLIP } from "./score/names.js";
import { EMPTY_STAGE } from "./score/new-entries.js";
import { read } from "./score/text-edits.js";
import { slotFor } from "./shelf.js";

const SCORE = /\.jsonc?(\.txt)?$/i;
const USEFUL = /\.(glb|gltf|vrma?|fbx|bvh|bin|json|png|jpe?g|webp|ktx2|tga|bmp)$/i; // of the files in a dropped folder

const stateFor = (name, text, files = new Map()) => ({ slot: slotFor(name, text, files), name, text, files });

export const emptyStage = () => stateFor("score.json", EMPTY_STAGE);

/** `[state, frame]`, or null if the address names no score. A link's score comes with no files, so it reads none. */
export async function inAddress(films) {
  const fields = new URLSearchParams(location.hash.slice(1));
  const frame = /^\d{1,9}$/.test(fields.get("frame")) ? Number(fields.get("frame")) : 0;
  if (fields.has("score")) {
    const text = await unpack(fields.get("score")).catch(() => null);
    if (text === null) throw new Error("The score in this link is damaged or too long. Ask for the link again.");
    return [stateFor("score.json", text.replace(/\r\n?/g, "\n")), frame];
  }
  if (!fields.has("film")) return null;
  const film = films.find(({ name }) => name === fields.get("film"));
  if (!film) throw new Error(`This site has no score of a film named “${fields.get("film")}”.`);
  return [await ofFilm(film), frame];
}

export async function ofFilm({ name, url, version }) {
  const download = async (file) => {
    const response = await fetch(`${address(url)}source/${file}?v=${version}`).catch(() => null);
    if (!response?.ok) throw new Error(`Could not download the film’s ${file}. Check the connection.`);
    return response.blob();
  };
  const [text, listing] = await Promise.all(
    ["score.json", "files.json"].map(async (file) => (await download(file)).text()),
  );
  const files = Object.entries(JSON.parse(listing)).map(async ([path, file]) => [path, await download(file)]);
  return stateFor(`${name}.json`, text, new Map(await Promise.all(files)));
}

/** A score among the files is opened with the others. Without one, they are for the score in hand. */
export async function takeFiles(editor, given) {
  const scores = [...sortOut(given)[1].keys()].filter((path) => SCORE.test(path));
  scores.sort((a, b) => a.split("/").length - b.split("/").length);
  const texts = [];
  for (const name of scores) texts.push((await job("text_of", { name, files: given })).text);
  const index = Math.max(
    texts.findIndex((text) => read(text, true)?.actors),
    0,
  );
  const folder = scores[index]?.replace(/[^/]*$/, "") ?? "";
  const wanted = [...given].filter(([path]) => path.startsWith(folder) && USEFUL.test(path) && !scores.includes(path));
  // A copy: the file itself cannot be read once it has been saved again.
  const copies = wanted.map(async ([path, file]) => [path.slice(folder.length), new Blob([await file.arrayBuffer()])]);
  const files = new Map(await Promise.all(copies));
  if (scores.length) return editor.open(stateFor(nameOf(scores[index]), texts[index], files));
  if (!files.size) throw new Error(`${nameOf([...given.keys()][0])} is not a score, a character or a clip.`);
  return addFiles(editor, files);
}

async function addFiles(editor, added) {
  const { draft, selected } = editor;
  const written = [...draft.state.text.matchAll(/"((?:[^"\\\n]|\\.)*)"/g)].map(([, text]) =>
    nameOf(text.replaceAll("\\\\", "/")).toLowerCase(),
  );
  const unnamed = [...added.keys()].filter((path) => CLIP.test(path) && !written.includes(nameOf(path).toLowerCase()));
  const files = new Map([...draft.state.files, ...added]);
  const [path] = unnamed;
  if (!path) return draft.edit(draft.state.text, files); // those that the score lacked, or newer ones
  const { kind } = CHARACTER.test(path) ? await job("kind_of", { name: path, files }) : { kind: "clip" };
  if (kind === "clip") {
    draft.edit(draft.state.text, files);
    return editor.say(`${nameOf(path)} is ready. Tap an actor, then Play.`);
  }
  const group = kind === "character" ? "actors" : "props";
  const recast = (text) =>
    withKeys(text, selected, {
      model: path,
      body: undefined,
      colour: undefined,
      proportions: undefined,
      size: undefined,
    });
  const fresh =
    kind === "character"
      ? newActor(editor, stemOf(nameOf(path)), { model: path })
      : newModelProp(editor, stemOf(nameOf(path)), path);
  return editor.edit(selected?.[0] === group ? recast : fresh, { files, placing: selected?.[0] !== group });
}
