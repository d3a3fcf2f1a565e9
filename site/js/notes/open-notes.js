// Stepping through the notes that are still open, with two buttons or with N and P.

import { lineOf } from "./item.js";

const FIELDS = "input, textarea, select, [contenteditable], dialog";
const KEYS = { n: 1, p: -1 };

/** `visit(note)` goes to one. Returns `show(notes)`, which takes all the notes in the list's order. */
export function attachOpenNotes(panel, room, visit) {
  const bar = panel.querySelector(".open-notes");
  let notes = [];
  let visited = null;

  const visitedIndex = () => notes.findIndex((note) => lineOf(note) === visited);

  function show(latest = notes) {
    notes = latest;
    const [open, at] = [notes.filter((note) => !note.resolved), visitedIndex()];
    const place = open.indexOf(notes[at]) + 1;
    const words = `${place ? `${place} of ` : ""}${open.length} open`;
    bar.hidden = open.length === 0;
    if (bar.querySelector("span").textContent !== words) bar.querySelector("span").textContent = words;
    for (const [index, item] of [...panel.querySelectorAll("[data-note]")].entries())
      item.ariaCurrent = index === at || null;
  }

  /** From the note that was visited last, until the playhead leaves it; and otherwise from the playhead. */
  function sideOf(note, index, at) {
    if (at >= 0 && (!room || (notes[at].first ?? room.frame) === room.frame || notes[at].first >= room.end))
      return index - at;
    return room ? (note.clip ?? "").localeCompare(room.clip) || (note.first ?? -1) - room.frame || 1 : 1;
  }

  function step(way) {
    const at = visitedIndex();
    const open = notes.map((note, index) => [note, sideOf(note, index, at)]).filter(([note]) => !note.resolved);
    if (way < 0) open.reverse();
    const [next] = open.find(([, side]) => side * way > 0) ?? open[0] ?? [];
    if (!next) return;
    visited = lineOf(next);
    show();
    visit(next);
  }

  for (const button of bar.querySelectorAll("button")) {
    button.addEventListener("click", () => step(Number(button.dataset.openNote)));
  }
  document.addEventListener("keydown", ({ key, target, altKey, ctrlKey, metaKey }) => {
    const way = KEYS[key?.toLowerCase()];
    if (way && !altKey && !ctrlKey && !metaKey && !target.closest?.(FIELDS)) step(way);
  });
  return show;
}
