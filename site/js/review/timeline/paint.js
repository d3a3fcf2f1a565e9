// Paints the ruler and the lanes in view.

import { quantity } from "../../page/measures.js";
import { marksIn } from "./lanes.js";

const TOKENS = ["page", "card", "ink", "quiet", "rule", "accent", "on-accent", "pass", "warn", "fail"];
const COLOUR_OF_STATE = {
  plant: "quiet",
  swing: "quiet",
  effect: "quiet",
  resolved: "quiet",
  choice: "quiet",
  skipped: "quiet",
  shot: "ink",
  cue: "ink",
  resist: "ink",
  stop: "ink",
  pass: "pass",
  forced: "warn",
  warn: "warn",
  waived: "warn",
  fail: "fail",
};
const PAINTED_LAST = ["warn", "fail", "open"];
const TICK_PX = 56; // between the ruler's numbers, at least
const TICK_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1200, 3600];
const MARGIN_PX = 8; // a mark just out of view may reach into it
const THIN_PX = 9; // a lower row has no room for words

export function paintLanes(canvas, room, { start, span }, rows) {
  const { clientWidth: width, clientHeight: height } = canvas;
  if (!width) return;
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const [pen, style] = [canvas.getContext("2d"), getComputedStyle(canvas)];
  const colours = Object.fromEntries(TOKENS.map((name) => [name, style.getPropertyValue(`--${name}`)]));
  const sheet = { pen, colours, width, start, span, x: (frame) => ((frame - start) * width) / span };
  pen.scale(canvas.width / width, canvas.height / height);
  pen.font = `${style.fontSize} ${style.fontFamily}`;
  pen.textBaseline = "middle";
  paintRuler(sheet, room, rows[0].top, height);
  const margin = (MARGIN_PX * span) / width;
  room.lanes.forEach((lane, index) => {
    const row = { ...rows[index], middle: rows[index].top + rows[index].height / 2 };
    if (!lane.group) box(sheet, "rule", 0, row.top, width, 1);
    if (lane.curves.length) paintCurves(sheet, row, lane);
    const marks = marksIn(lane, start - margin, start + span + margin);
    marks.sort((a, b) => PAINTED_LAST.indexOf(a.state) - PAINTED_LAST.indexOf(b.state));
    for (const mark of marks) (PAINTERS[lane.kind] ?? paintBar)(sheet, row, mark);
    for (const mark of marks) if (mark.seen !== undefined) paintOnset(sheet, row, mark);
  });
}

const PAINTERS = { beats: paintBeat, findings: paintFinding, notes: paintNote };
const colourOf = ({ state, colour }) => colour ?? COLOUR_OF_STATE[state] ?? "accent";

function box({ pen, colours }, colour, ...rectangle) {
  pen.fillStyle = colours[colour];
  pen.fillRect(...rectangle);
}

/** As much of a text as fits between two edges, if that is enough to be read. */
function write({ pen, colours, width }, colour, text, from, to, y) {
  const left = Math.max(from, 0) + 3;
  const room = Math.min(to, width) - left - 1;
  if (!text || room < 16) return;
  let [fitting, letters] = [text, Math.min(text.length, Math.floor(room / 3))];
  while (pen.measureText(fitting).width > room && letters > 3) fitting = `${text.slice(0, --letters).trimEnd()}…`;
  if (pen.measureText(fitting).width > room) return;
  pen.fillStyle = colours[colour];
  pen.fillText(fitting, left, y + 0.5);
}

/** Seconds, or frame numbers once a second is too wide. */
function paintRuler(sheet, { fps, countsSeconds }, rulerHeight, height) {
  const { start, span, width, x } = sheet;
  const fewest = (TICK_PX * span) / width;
  const inFrames = [1, 2, 5, 10, 20, 50].find((frames) => frames >= fewest && frames < fps && !countsSeconds);
  const every = inFrames ?? fps * (TICK_SECONDS.find((seconds) => seconds * fps >= fewest) ?? Math.ceil(fewest / fps));
  for (let tick = Math.ceil(start / every); tick * every < start + span; tick++) {
    const [left, seconds] = [Math.round(x(tick * every)), Math.round((tick * every) / fps)];
    const time = seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)}:${`${seconds % 60}`.padStart(2, "0")}`;
    box(sheet, "rule", left, 4, 1, height);
    write(sheet, "quiet", inFrames ? `${tick * every}` : time, left, left + TICK_PX, rulerHeight / 2);
  }
}

function paintBar(sheet, row, mark) {
  const [left, right] = [Math.max(sheet.x(mark.first), -MARGIN_PX), Math.min(sheet.x(mark.end), sheet.width + 1)];
  if (row.height < THIN_PX) return paintStrip(sheet, row, mark, left, right);
  if (mark.state === "swing" || mark.state === "forced") return paintSwing(sheet, row, mark);
  const inset = mark.state === "plant" || mark.state === "effect" ? Math.round(row.height * 0.22) : 1.5;
  const thinnest = mark.state === "effect" ? 1 : 2;
  box(sheet, colourOf(mark), left, row.top + inset, Math.max(right - left, thinnest), row.height - 2 * inset + 0.5);
  const cutShort = sheet.pen.measureText(mark.label).width > right - Math.max(left, 0) - 4;
  if (mark.state !== "fail" || !cutShort) write(sheet, "page", mark.label, left, right, row.middle); // it is a number
}

/** In a folded lane a swing is a gap, as in a footfall chart. */
function paintStrip(sheet, row, mark, left, right) {
  if (mark.state !== "swing") box(sheet, colourOf(mark), left, row.top + 1, Math.max(right - left, 1), row.height - 2);
}

function paintSwing({ pen, colours, x }, row, mark) {
  const [left, right, floor] = [x(mark.first), x(mark.end), row.top + row.height * 0.78];
  pen.strokeStyle = colours[mark.state === "forced" ? "warn" : (mark.colour ?? "accent")];
  pen.lineWidth = mark.state === "forced" ? 2.5 : 1;
  pen.beginPath();
  pen.moveTo(left, floor);
  pen.quadraticCurveTo((left + right) / 2, floor - row.height * 1.1, right, floor);
  pen.stroke();
}

function paintBeat(sheet, row, mark) {
  const left = sheet.x(mark.first);
  const clear = mark.seen === undefined ? left : Math.max(left, sheet.x(mark.seen + 0.5) + 3);
  box(sheet, colourOf(mark), left, row.top + 2, mark.state === "choice" ? 1 : 2, row.height - 3);
  write(sheet, colourOf(mark), mark.label, clear + 1, sheet.x(mark.end) - 3, row.middle);
}

/** A dot where a beat was measured to begin, tied to where it was due. */
function paintOnset(sheet, row, { first, seen }) {
  const { pen, x } = sheet;
  box(sheet, "accent", x(first), row.middle, x(seen + 0.5) - x(first), 1);
  pen.beginPath();
  pen.arc(x(seen + 0.5), row.middle + 0.5, 3, 0, 2 * Math.PI);
  pen.fill();
}

/** A status is a shape as well as a colour: a cross fails, a triangle warns, a diamond is the rest. */
function paintFinding({ pen, colours, x }, row, mark) {
  const size = Math.min(row.height / 2 - 2, mark.state === "pass" ? 4 : 6);
  const corners = {
    fail: [-1, -1, 1, 1, 0, 0, 1, -1, -1, 1, 0, 0],
    warn: [0, -1, 1, 1, -1, 1],
  }[mark.state] ?? [0, -1, 1, 0, 0, 1, -1, 0];
  pen.beginPath();
  for (let n = 0; n < corners.length; n += 2) {
    pen.lineTo(x(mark.first + 0.5) + size * corners[n], row.middle + 0.5 + size * corners[n + 1]);
  }
  pen.fillStyle = pen.strokeStyle = colours[colourOf(mark)];
  pen.lineWidth = 2.5;
  if (mark.state === "fail") pen.stroke();
  else pen.fill();
}

/** An open note is filled, and a resolved one is hollow. */
function paintNote(sheet, row, mark) {
  const { pen, colours, x } = sheet;
  const grown = Math.max(0, MARGIN_PX - (x(mark.end) - x(mark.first))) / 2;
  const [left, right] = [x(mark.first) - grown, x(mark.end) + grown];
  box(sheet, mark.state === "open" ? "accent" : "card", left, row.top + 3, right - left, row.height - 5);
  pen.strokeStyle = colours[colourOf(mark)];
  pen.lineWidth = 1;
  pen.strokeRect(left, row.top + 3, right - left, row.height - 5);
  write(sheet, mark.state === "open" ? "on-accent" : "quiet", mark.label, left, right, row.middle);
}

/** A limit is half way up, and the scale bends above it: a hair over the limit and a metre over it both show. */
function paintCurves(sheet, row, lane) {
  const { pen, width, start, span } = sheet;
  const { limit, top } = lane;
  const [floor, tallest] = [row.top + row.height - 1, row.height - 3];
  const rise = (value) => tallest * (limit ? value / (value + limit) : value / (top || 1));
  const layered = limit === null && lane.curves.length > 1; // each shows through the others
  for (const values of layered ? lane.curves.map((curve) => curve.values) : [lane.free, lane.judged]) {
    for (let column = 0; column < width; column++) {
      const value = highest(values, start + (span * column) / width, start + (span * (column + 1)) / width);
      const [isFree, over] = [values === lane.free, limit !== null && value > limit];
      const height = isFree ? rise(value) : Math.max(rise(value), 1);
      pen.globalAlpha = isFree || layered ? 0.3 : over ? 1 : 0.6;
      box(sheet, isFree ? "quiet" : over ? "fail" : "accent", column, floor - height, 1, height);
    }
  }
  pen.globalAlpha = 1;
  if (limit !== null) paintLimit(sheet, row, `limit ${quantity(limit, lane.unit)}`, Math.round(floor - tallest / 2));
}

function paintLimit(sheet, row, label, level) {
  const edge = sheet.width - sheet.pen.measureText(label).width - 6;
  box(sheet, "card", 0, level, edge, 1); // so that the dashes show on a curve that is over it
  for (let dash = 0; dash < edge - 3; dash += 6) box(sheet, "fail", dash, level, 3, 1);
  sheet.pen.globalAlpha = 0.82; // a fault behind the words still shows
  box(sheet, "card", edge, row.middle - 6, sheet.width - edge, 12);
  sheet.pen.globalAlpha = 1;
  write(sheet, "ink", label, edge, sheet.width, row.middle);
}

/** The peak over all frames that a pixel covers, so that a fault of one frame is never lost. */
function highest(values, from, to) {
  let most = 0;
  for (let frame = Math.floor(from); frame < to && frame < values.length; frame++) most = Math.max(most, values[frame]);
  return most;
}
