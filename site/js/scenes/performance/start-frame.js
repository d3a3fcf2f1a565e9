// Where the scene starts: its own opening, or the frame of a film that the page's address names.

import { dress, excuses } from "./cast.js";

const VERSION = 1;

export const OPENING = { film: null, frame: 0 };

/** `as` is "text" or "arrayBuffer". */
async function download({ folder, version }, name, as = "text") {
  const response = await fetch(`${folder}${name}?v=${version}`).catch(() => null);
  const body = response?.ok && (await response[as]().catch(() => null));
  if (!body) throw new Error(`Could not download ${name}. Check the connection.`);
  return body;
}

export class Moments {
  #opening;
  #films;
  #cast = { film: null, actors: new Map() }; // the last film's: its other frames need the same models

  constructor(scene) {
    ({ opening: this.#opening, films: this.#films } = JSON.parse(scene.querySelector("[data-films]").dataset.films));
  }

  /** `#frame=N`, or `#film=NAME&frame=N`. Null if the address names neither; with `problem` if it cannot be had. */
  inAddress() {
    const fields = new URLSearchParams(location.hash.slice(1));
    if (!this.#films || !(fields.has("frame") || fields.has("film"))) return null;
    const [name, frame] = [fields.get("film"), fields.get("frame") ?? "0"];
    const film = name === null ? this.#films[0] : this.#films.find((each) => each.name === name);
    const refused = (problem) => ({ ...OPENING, problem });
    if (!film) return refused(name === null ? "This site has no film." : `This site has no film named “${name}”.`);
    if (!film.folder) return refused(`The motion of ${film.title} is not published.`);
    if (!/^\d+$/.test(frame)) return refused(`“${frame}” is not a frame. They run from 0 to ${film.frames - 1}.`);
    return { film: film.name, frame: Math.min(Number(frame), film.frames - 1) };
  }

  /** The set, its cast, the snapshot at or before the frame, and a sentence that says where this is. */
  async load({ film: name, frame, problem }) {
    const film = name === null ? this.#opening : this.#films?.find((each) => each.name === name && each.folder);
    if (!film || !Number.isInteger(frame) || frame < 0 || frame >= film.frames) throw new RangeError("no such frame");
    const set = JSON.parse(await download(film, "set.json"));
    if (set.version > VERSION) throw new Error(`set.json is of version ${set.version}. Load the page again.`);
    const framesOn = frame % set.apart;
    const bookmark = await download(film, `${frame - framesOn}.json`);
    const cast = await this.#castOf(film, set);
    const caption =
      problem ?? (name === null ? "" : `${film.title}, frame ${frame}. Drag anything to go on from here.`);
    const words = { title: film.title, caption: [caption, ...excuses(cast)].join(" ").trim() };
    return { film: name, frame, set, cast, bookmark, framesOn, ...words };
  }

  async #castOf(film, set) {
    if (this.#cast.film === film) return this.#cast.actors;
    const bytes = async ({ model }) => new Uint8Array(await download(film, model, "arrayBuffer"));
    const dressing = Object.entries(set.cast).map(async ([name, own]) => [name, await dress(own, () => bytes(own))]);
    const actors = new Map(await Promise.all(dressing));
    if ([...actors.values()].every(({ model, costume }) => costume || !model)) this.#cast = { film, actors };
    return actors;
  }
}
