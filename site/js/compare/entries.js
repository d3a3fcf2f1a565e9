// What changed, as entries of a list. Each has a `word`, a `title`, a `detail`, and the `side` and `frame` it goes to.

import { quantity } from "../page/measures.js";

const RUN = 3; // this many that moved by the same time are one entry, which unfolds
const STATES = { worse: "fail", better: "pass" };

const words = (name) => name.replaceAll("_", " ");

export function momentEntries(changes, [a, b]) {
  const entries = changes.map((each) => {
    const shift = each.a === null || each.b === null ? 0 : each.b / b.fps - each.a / a.fps;
    const moved =
      Math.abs(shift) > 0.005 ? `${Number(Math.abs(shift).toFixed(2))} s ${shift > 0 ? "later" : "earlier"}` : "";
    const keys = each.keys.map(({ key, a: was, b: is }) => `${words(key)}: ${was ?? "default"} → ${is ?? "default"}`);
    const title = `${each.who} ${words(each.do)}${each.id ? ` (${each.id})` : ""}`;
    const place = each.b === null ? { side: 0, frame: each.a } : { side: 1, frame: each.b };
    const seconds = place.frame / [a, b][place.side].fps;
    return { word: each.change, title, detail: [...keys, moved].filter(Boolean).join("; "), seconds, ...place };
  });
  return entries.sort((one, other) => one.seconds - other.seconds);
}

export function findingEntries(changes) {
  return changes.map(({ change, id, a, b }) => {
    const side = [change === "worse" ? 1 : 0, 1, 0].find((each) => Number.isInteger([a, b][each]?.finding.frame));
    const detail = `${a?.words ?? "none"} → ${b?.words ?? "none"}. ${b ? "B" : "A"}: ${(b ?? a).finding.message}`;
    return { word: change, title: words(id), detail, side, frame: [a, b][side]?.finding.frame };
  });
}

export function bodyEntries(changes) {
  return changes.map(({ who, part, apart_m: apart, frames }) => {
    return {
      word: "differs",
      title: `${who} ${part}`.trim(),
      detail: `by ${quantity(apart, "m")}`,
      side: 1,
      frame: frames[1],
    };
  });
}

export function noteEntries(notes, side) {
  return notes.map(({ first, text = "", resolved, critic, answers, followed }) => {
    const detail = [critic, followed?.gone && "its moment is gone", ...answers.map((each) => `“${each.text ?? ""}”`)];
    return {
      word: resolved ? "resolved" : "open",
      title: text,
      detail: detail.filter(Boolean).join(" · "),
      side,
      frame: first ?? undefined,
    };
  });
}

/** For the lane of changes. Every choice after an inserted beat has moved, which would only fill it. */
export function marksOf(entries, positionOf) {
  const timed = entries.filter(({ word, frame }) => word !== "moved" && frame !== undefined);
  return timed.map((entry) => {
    const text = `${entry.title}: ${entry.word}${entry.detail && `, ${entry.detail}`}`;
    return { state: STATES[entry.word] ?? "change", first: positionOf(entry), end: positionOf(entry) + 1, text };
  });
}

/** Fills a `[data-changes]` section. `positionOf(entry)` is on the playhead. */
export function showEntries(section, entries, positionOf) {
  const copyOf = (name) => document.querySelector(`[data-item="${name}"]`).content.firstElementChild.cloneNode(true);
  const item = (entry) => {
    const element = copyOf("change");
    const [badge, link] = [element.querySelector(".status"), element.querySelector("a")];
    element.dataset.change = badge.textContent = entry.word;
    badge.dataset.status = STATES[entry.word] ?? "";
    element.querySelector("b").textContent = entry.title;
    element.querySelector(".quiet").textContent = entry.detail;
    if (entry.frame === undefined) return element;
    link.href = `#frame=${positionOf(entry)}`;
    element.querySelector("[data-where]").textContent = `${"AB"[entry.side]} ${entry.frame}`;
    return element;
  };
  const folded = (run) => {
    const element = copyOf("run");
    element.querySelector("summary").textContent = `${run.length} moved, all ${run[0].detail}`;
    element.querySelector("ul").append(...run.map(item));
    return element;
  };
  const runs = new Map();
  for (const entry of entries) {
    const key = entry.word === "moved" ? entry.detail : entry;
    if (!runs.has(key)) runs.set(key, []);
    runs.get(key).push(entry);
  }
  section
    .querySelector("ul")
    .replaceChildren(...[...runs.values()].flatMap((run) => (run.length >= RUN ? folded(run) : run.map(item))));
  section.querySelector("[data-none]").hidden = entries.length > 0;
}
