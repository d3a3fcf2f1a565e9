// Joints, targets and contacts over the film. film/overlay.py has put them through the film's own cameras.

import { marksIn } from "../timeline/lanes.js";

const TRAIL_SECONDS = 1; // before the frame, and after it
const NEAREST_M = 0.05; // nothing nearer to the camera is drawn
// The same on a light and a dark page: they lie on the film, and each has a dark edge.
const COLOURS = { bone: "#ffffff", target: "#5fd8ff", contact: "#7dff9b", residual: "#ff6b7a", trail: "#ffd84d" };
const EDGE = "#000000a0";

/** `buttons` switch the layers. The points are fetched when the first is pressed. */
export function attachOverlay(canvas, buttons, room, screen) {
  const layers = new Set();
  let overlay = null;
  let asked = false;

  const draw = () => {
    const { clientWidth: width, clientHeight: height } = canvas;
    canvas.toggleAttribute("data-empty", layers.size === 0);
    if (!overlay || layers.size === 0 || screen.shown === null) return;
    const size = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
    if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
    const pen = canvas.getContext("2d");
    pen.setTransform(size[0] / width, 0, 0, size[1] / height, 0, 0);
    pen.clearRect(0, 0, width, height);
    pen.lineCap = pen.lineJoin = "round";
    const at = (point, frame = screen.shown) => placeOf(overlay, point, frame, width, height);
    const trailAt = (limb, frame) =>
      overlay.moving ? seenFrom(overlay, limb, frame, screen.shown, width, height) : at(overlay.limbs[limb].end, frame);
    const view = { pen, at, trailAt, overlay, room, frame: screen.shown, unit: Math.max(1, width / 560) };
    for (const [name, drawLayer] of Object.entries(LAYERS)) if (layers.has(name)) drawLayer(view);
    canvas.dataset.shown = screen.shown;
  };
  const load = async () => {
    asked = true;
    try {
      overlay = await fetchOverlay(canvas.dataset.source);
      draw();
    } catch {
      asked = false;
      room.say("The overlays could not be loaded. Press one to try again.");
    }
  };

  for (const button of buttons) {
    button.addEventListener("click", () => {
      const { overlay: name } = button.dataset;
      if (!layers.delete(name)) layers.add(name);
      button.setAttribute("aria-pressed", layers.has(name));
      if (!asked) load();
      draw();
    });
  }
  screen.addEventListener("shown", () => layers.size && draw());
  new ResizeObserver(draw).observe(canvas);
}

async function fetchOverlay(address) {
  const overlay = await (await fetch(address)).json();
  const floats = (name) => overlay.moving && new Float32Array(decoded(overlay.moving[name]));
  return { ...overlay, points: new Int16Array(decoded(overlay.points)), ends: floats("ends"), views: floats("views") };
}

function decoded(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let n = 0; n < text.length; n++) bytes[n] = text.charCodeAt(n);
  return bytes.buffer;
}

/** Where a limb's end was in the frame `then`, seen through the camera as it is in the frame `now`. */
function seenFrom({ ends, views, limbs, first_frame }, limb, then, now, width, height) {
  const end = ends.subarray(3 * ((then - first_frame) * limbs.length + limb));
  const [x, y, depth] = [0, 4, 8].map((row) => {
    const view = views.subarray(12 * (now - first_frame) + row);
    return view[0] * end[0] + view[1] * end[1] + view[2] * end[2] + view[3];
  });
  return depth > NEAREST_M ? [(x / depth) * width, (y / depth) * height] : null;
}

/** In pixels of the page, or null for a point behind the camera. */
function placeOf({ points, nodes, limbs, first_frame, steps, unseen }, point, frame, width, height) {
  const index = 2 * ((frame - first_frame) * (nodes.length + limbs.length) + point);
  return points[index] === unseen ? null : [(points[index] * width) / steps, (points[index + 1] * height) / steps];
}

function stroke({ pen, unit }, path, colour, width) {
  for (const [style, grown] of [
    [EDGE, 1.5],
    [colour, 0],
  ]) {
    pen.strokeStyle = style;
    pen.lineWidth = width * unit + grown;
    pen.stroke(path);
  }
}

function lines(pairs) {
  const path = new Path2D();
  for (const [from, to] of pairs.filter(([from, to]) => from && to)) {
    path.moveTo(...from);
    path.lineTo(...to);
  }
  return path;
}

function rings(places, radius) {
  const path = new Path2D();
  for (const [x, y] of places.filter(Boolean)) {
    path.moveTo(x + radius, y);
    path.arc(x, y, radius, 0, 2 * Math.PI);
  }
  return path;
}

/** A trail ends at a cut: the frames beyond it were seen through another camera. */
function drawTrails(view) {
  const { pen, trailAt, overlay, room, frame } = view;
  const reach = Math.round(TRAIL_SECONDS * room.fps);
  const first = Math.max(frame - reach, room.first, overlay.cuts.findLast((cut) => cut <= frame) ?? 0);
  const last = Math.min(frame + reach, room.end - 1, (overlay.cuts.find((cut) => cut > frame) ?? Infinity) - 1);
  for (const [from, to, strength] of [
    [frame, last, 0.45],
    [first, frame, 1],
  ]) {
    const frames = Array.from({ length: to - from }, (_, n) => from + n);
    const steps = overlay.limbs.flatMap((_, n) => frames.map((each) => [trailAt(n, each), trailAt(n, each + 1)]));
    pen.globalAlpha = strength;
    stroke(view, lines(steps), COLOURS.trail, 1.1);
  }
}

function drawSkeleton(view) {
  const bones = view.overlay.bones.map((ends) => ends.map((node) => view.at(node)));
  stroke(view, lines(bones), COLOURS.bone, 1);
  stroke(view, rings(bones.flat(), 0.6 * view.unit), COLOURS.bone, 1.2);
}

function drawResiduals(view) {
  const gaps = view.overlay.limbs.map(({ end, target }) => [view.at(end), view.at(target)]);
  const apart = ([end, target]) => end && target && Math.hypot(end[0] - target[0], end[1] - target[1]) > 0.5;
  stroke(view, lines(gaps.filter(apart)), COLOURS.residual, 1.8);
}

function drawContacts(view) {
  const { at, overlay, room, frame, unit } = view;
  const marks = room.lanes.flatMap((lane) => marksIn(lane, frame)).filter(({ node }) => overlay.nodes.includes(node));
  const places = marks.map(({ node }) => at(overlay.nodes.indexOf(node)));
  stroke(view, rings(places, 1.3 * unit), COLOURS.contact, 2.8);
}

function drawTargets(view) {
  const places = view.overlay.limbs.map(({ target }) => view.at(target));
  stroke(view, rings(places, 5 * view.unit), COLOURS.target, 1.1);
}

const LAYERS = {
  trails: drawTrails,
  skeleton: drawSkeleton,
  residuals: drawResiduals,
  targets: drawTargets,
  contacts: drawContacts,
};
