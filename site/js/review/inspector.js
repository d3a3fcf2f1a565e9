// This frame's numbers: a row for each limb with a column for each measure, and a line for every other lane.

import { quantity } from "../page/measures.js";
import { marksIn } from "./timeline/lanes.js";

const NOTHING = "–";

export function attachInspector(element, room) {
  let cells = [];
  room.addEventListener("clip", () => {
    const measures = room.lanes.filter((lane) => lane.curves.some((curve) => curve.of));
    const limbs = room.lanes.filter((lane) => lane.limb);
    const others = room.lanes.filter((lane) => !lane.limb && !measures.includes(lane) && isRead(lane));
    cells = [
      [element.querySelector("h2"), (frame) => ({ text: `Frame ${frame} · ${(frame / room.fps).toFixed(2)} s` })],
      ...fillTable(element.querySelector("table"), limbs, measures),
      ...fillList(element.querySelector("dl"), others),
    ];
  });
  room.addEventListener("frame", () => {
    for (const [cell, read] of cells) {
      const { text, over = false } = read(room.frame);
      if (cell.textContent !== text) cell.textContent = cell.title = text;
      cell.classList.toggle("over", over);
    }
  });
}

const isRead = (lane) => lane.kind !== "notes" && lane.marks.length + lane.curves.length > 0;

function add(parent, tag, textContent = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent }));
}

function fillTable(table, limbs, measures) {
  table.replaceChildren();
  table.hidden = limbs.length === 0;
  const head = table.createTHead().insertRow();
  for (const title of ["limb", "contact", ...measures.map((lane) => lane.title)]) add(head, "th", title).scope = "col";
  const body = table.createTBody();
  return limbs.flatMap((limb) => {
    const row = body.insertRow();
    const name = Object.assign(add(row, "th"), { scope: "row", title: limb.title });
    if (limb.group) add(name, "span", limb.group).after(" ");
    name.append(limb.name);
    const curveIn = (lane) => lane.curves.find((curve) => curve.of === limb.title);
    const readers = [readMarks(limb), ...measures.map((lane) => readCurve(lane, curveIn(lane)))];
    return readers.map((read) => [row.insertCell(), read]);
  });
}

function fillList(list, lanes) {
  list.replaceChildren();
  return lanes.map((lane) => {
    add(list, "dt", lane.title);
    return [add(list, "dd"), lane.curves.length ? readCurve(lane, lane.curves[0]) : readMarks(lane)];
  });
}

function readMarks(lane) {
  return (frame) => {
    const marks = marksIn(lane, frame);
    return {
      text: marks.map(({ text, brief }) => brief ?? text).join("; ") || NOTHING,
      over: marks.some(({ state }) => state === "fail"),
    };
  };
}

function readCurve({ unit, limit }, curve) {
  return (frame) => {
    const value = curve?.values[frame];
    if (value === undefined) return { text: NOTHING };
    const over = limit !== null && value > limit && curve.judged?.[frame] !== 0;
    return { text: quantity(value, unit, over ? limit : null), over };
  };
}
