// Which two cuts the address names, and their files. rigproof.publish.compare writes the list and the files.

import { address } from "../page/runtime.js";
import { download } from "../review/clip/chunks.js";

export const SIDES = ["a", "b"];
export const listed = JSON.parse(document.querySelector("[data-cuts]").textContent);
export const asked = () => new URLSearchParams(location.hash.slice(1));
export const hashOf = (keys) => `#${keys}`.replaceAll("%2F", "/");

const bare = (path) => path.replace(/^[./]+|\/*(index\.html)?$/g, "");

/** The clips of the page at `path`, or its film. The name of its file will do too. */
function cutsAt(path) {
  const byPage = listed.filter(({ url }) => bare(url) === bare(path));
  return byPage.length > 0 ? byPage : listed.filter(({ file }) => file === path);
}

function sharedLetters(one, other) {
  return [...`${one}\0`].findIndex((letter, index) => letter !== [...other][index]);
}

/** The likeliest other cut of it: one with a clip of that name, and then the one whose file has the nearest name. */
export function partnerOf(cut) {
  const score = (each) => 1000 * (cut.label !== "" && each.clip === cut.clip) + sharedLetters(each.file, cut.file);
  const others = listed.filter((each) => each.kind === cut.kind && each !== cut);
  const elsewhere = others.filter(({ url }) => url !== cut.url);
  return (elsewhere.length > 0 ? elsewhere : others).sort((one, other) => score(other) - score(one))[0] ?? cut;
}

/** `{pair, trouble}`. Whatever the address leaves open or gets wrong is chosen for it, and `trouble` says what was wrong. */
export function chosenPair() {
  const keys = asked();
  const troubles = [];
  const named = SIDES.map((side) => {
    const [path, clip] = [keys.get(side), keys.get(`${side}_clip`)];
    const cuts = path ? cutsAt(path) : [];
    const own = clip === null ? cuts : cuts.filter((each) => [each.clip, each.label].includes(clip));
    if (path && own.length === 0) troubles.push(`This site has no film or clip “${cuts.length > 0 ? clip : path}”.`);
    return own.length > 0 ? own : cuts;
  });
  const namesake = (cuts, others) => cuts.find(({ clip }) => others.some((each) => each.clip === clip)) ?? cuts[0];
  let a = namesake(...named);
  const b = namesake(named[1], a ? [a] : []) ?? partnerOf(a ?? listed[0]);
  if (a && a.kind !== b.kind) troubles.push("A film is compared with a film, and a clip with a clip.");
  if (a?.kind !== b.kind) a = partnerOf(b);
  return { pair: [a, b], trouble: troubles.join(" ") };
}

/** The address's keys for two entries of the list. */
export function keysOf(pair) {
  const keys = asked();
  for (const [index, side] of SIDES.entries()) {
    keys.set(side, pair[index].url);
    if (pair[index].label) keys.set(`${side}_clip`, pair[index].clip);
    else keys.delete(`${side}_clip`);
  }
  return keys;
}

export async function loadCut(entry) {
  return { ...entry, ...(await (await download(address(entry.data))).json()) };
}

/** Null where the motion is not published. */
export async function loadBodies({ bodies }) {
  if (!bodies.every(Boolean)) return null;
  const [about, places] = await Promise.all(bodies.map((path) => download(address(path))));
  return { ...(await about.json()), places: new Float32Array(await places.arrayBuffer()) };
}
