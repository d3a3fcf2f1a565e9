// The page that compares two films or two clips: the review room, with two pictures as its screen.

import { placedNotes } from "../notes/moments.js";
import { store } from "../notes/review-store.js";
import { address } from "../page/runtime.js";
import { download } from "../review/clip/chunks.js";
import { openRoom } from "../review/room.js";
import { bodyChanges, findingChanges, momentChanges, starts } from "./changes.js";
import { asked, chosenPair, hashOf, keysOf, listed, loadBodies, loadCut, partnerOf, SIDES } from "./cuts.js";
import { bodyEntries, findingEntries, marksOf, momentEntries, noteEntries, showEntries } from "./entries.js";
import { LineUp } from "./line-up.js";
import { match } from "./matching.js";
import { attachViews, PairScreen } from "./screen.js";

const page = document.querySelector("[data-comparison]");
const section = (name) => page.querySelector(`[data-changes="${name}"]`);
const say = (text) => page.querySelector("[data-trouble]").replaceChildren(text);

function remember(key, value) {
  const keys = asked();
  keys.set(key, value);
  history.replaceState(null, "", hashOf(keys));
}

/** Another pair is another page, so that Back returns to this one. */
function offerOthers(pair) {
  const go = (next) => {
    const keys = keysOf(next);
    keys.delete("frame");
    location.hash = hashOf(keys);
  };
  for (const [side, select] of [...page.querySelectorAll(".pair-chooser select")].entries()) {
    const nameOf = ({ kind, title, file, label }) =>
      [file, kind === "film" ? title : label].filter(Boolean).join(" · ");
    select.append(...listed.map((each, index) => new Option(nameOf(each), index, false, each === pair[side])));
    select.addEventListener("change", () => {
      const chosen = listed[select.value];
      const other = chosen.kind === pair[0].kind ? pair[1 - side] : partnerOf(chosen);
      go(side ? [other, chosen] : [chosen, other]);
    });
    const room = page.querySelector(`[data-room-of="${SIDES[side]}"]`);
    room.href = address(pair[side].url.split("/").map(encodeURIComponent).join("/"));
    if (pair[side].label) room.hash = new URLSearchParams({ clip: pair[side].clip });
  }
  page.querySelector('[data-action="swap"]').addEventListener("click", () => go([pair[1], pair[0]]));
  addEventListener("hashchange", () => {
    const now = chosenPair();
    const isOther = now.trouble || now.pair.some((each, side) => each !== pair[side]);
    if (isOther || (asked().get("by") ?? "moment") !== page.dataset.linedUp) location.reload();
  });
}

class Comparison {
  #bodies = null;

  constructor(cuts) {
    const outlines = cuts.map(({ outline }) => outline);
    const pairs = match(...outlines);
    this.cuts = cuts;
    this.frames = starts(...outlines, pairs);
    this.moments = momentEntries(momentChanges(...outlines, pairs), outlines);
    this.findings = findingEntries(findingChanges(...cuts.map(({ standings }) => standings)));
    this.screen = new PairScreen(page.querySelector(".cuts"), cuts);
  }

  /** `bodies` has each cut's, or null for one that is not published. */
  open(bodies) {
    const chooser = page.querySelector('[name="by"]');
    if (bodies.every(Boolean)) this.#bodies = bodies;
    section("bodies").querySelector("[data-withheld]").hidden = Boolean(this.#bodies);
    chooser.value = asked().get("by") === "frame" ? "frame" : "moment";
    page.querySelector("[data-room] > script").textContent = JSON.stringify(this.#lineUp(chooser.value));
    this.room = openRoom(this.screen);
    chooser.addEventListener("change", () => {
      const [, frame] = this.screen.lineUp.steps[this.room.frame];
      this.room.pause();
      remember("by", chooser.value);
      const timeline = this.#lineUp(chooser.value);
      this.room.load(timeline, this.screen.lineUp.positionOf(1, frame));
      this.showNotes();
    });
    store.addEventListener("change", () => this.showNotes());
    this.showNotes();
  }

  #positionOf = ({ side, frame }) => this.screen.lineUp.positionOf(side, frame);

  /** Fills the lists, and returns the timeline. */
  #lineUp(by) {
    const lineUp = new LineUp(this.cuts, by === "frame" ? null : this.frames);
    const bodies = this.#bodies
      ? bodyEntries(bodyChanges(...this.#bodies, lineUp.steps, this.cuts[0].kind === "clip"))
      : [];
    const lists = { moments: this.moments, findings: this.findings, bodies };
    page.dataset.linedUp = by;
    this.screen.lineUp = lineUp;
    for (const [name, entries] of Object.entries(lists)) showEntries(section(name), entries, this.#positionOf);
    section("bodies").querySelector("[data-none]").hidden ||= !this.#bodies;
    const timeline = lineUp.timeline(marksOf(Object.values(lists).flat(), this.#positionOf));
    page.querySelector("[data-room]").style.setProperty("--rows", timeline.lanes.length + 2);
    return timeline;
  }

  showNotes() {
    const sides = this.cuts[0].data === this.cuts[1].data ? [1] : [0, 1];
    const entries = sides.flatMap((side) => {
      const { url, cut, clip, outline } = this.cuts[side];
      const notes = placedNotes(store.of(url).notes, cut, new Map([[clip, outline]]));
      return noteEntries(
        notes.filter((note) => (note.clip ?? "") === clip),
        side,
      );
    });
    showEntries(section("notes"), entries, this.#positionOf);
    section("notes").hidden = entries.length === 0;
    const timed = entries.filter(({ frame }) => frame !== undefined);
    this.room.showNotes(
      timed.map((each) => ({ first: this.#positionOf(each), text: each.title, resolved: each.word === "resolved" })),
    );
  }
}

function describe(cuts) {
  const [{ kind }, all] = [cuts[0], (selector) => [...page.querySelectorAll(selector)]];
  const isAlone = listed.filter((each) => each.kind === kind).length === 1;
  if (isAlone) say(`This is the site’s only ${kind}. To keep an earlier cut, keep a copy of its file in the project.`);
  page.dataset.comparison = kind;
  page.querySelector("[data-room]").style.setProperty("--one", cuts[1].aspect ?? 1);
  for (const [side, name] of all("[data-title]").entries()) name.textContent = cuts[side].label || cuts[side].file;
  for (const words of kind === "clip" ? all("[data-of-clips]") : []) words.textContent = words.dataset.ofClips;
  for (const button of all('[data-by="finding"]')) {
    button.title = button.ariaLabel = button.title.replace("finding", "change");
    button.lastElementChild.textContent = "change";
  }
}

async function start() {
  const { pair, trouble } = chosenPair();
  offerOthers(pair);
  if (trouble) return say(`${trouble} Choose two above.`);
  history.replaceState(null, "", hashOf(keysOf(pair)));
  const cuts = await Promise.all(pair.map(loadCut));
  const bodies = await Promise.all(cuts.map(loadBodies));
  describe(cuts);
  attachViews(page.querySelector(".cuts"), page.querySelector(".pair-views"), asked().get("view"), (view) =>
    remember("view", view),
  );
  new Comparison(cuts).open(bodies);
  if (page.dataset.published) store.publish(await (await download(address(page.dataset.published))).json());
}

start().catch((error) => {
  if (error instanceof TypeError) throw error; // a fault of ours
  say(`A part of this comparison ${error instanceof SyntaxError ? "is damaged. Reload the page" : error.message}.`);
});
