// Looking things up in a timeline's lanes, which jobs/timeline.py describes. No look-up reads a whole lane.

/** The number of leading `values`, which rise, that are at most `limit`. */
function countUpTo(values, limit) {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (values[middle] <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** A described lane with what its look-ups need. Marks may overlap, so `reach` is the latest end so far. */
export function indexLane(lane) {
  let latest = 0;
  const reach = lane.marks.map(({ end }) => {
    latest = Math.max(latest, end);
    return latest;
  });
  return { ...lane, reach, firsts: lane.marks.map(({ first }) => first), ...envelopes(lane) };
}

/** Each frame's highest value among the curves that the limit applies to, and among the others. */
function envelopes({ curves }) {
  const frames = curves[0]?.values.length ?? 0;
  const [judged, free] = [new Float64Array(frames), new Float64Array(frames)];
  let top = 0;
  for (const curve of curves) {
    curve.values.forEach((value, frame) => {
      const into = curve.judged?.[frame] === 0 ? free : judged;
      into[frame] = Math.max(into[frame], value);
      top = Math.max(top, value);
    });
  }
  return { judged, free, top };
}

/** The marks that have any frame from `first` to `last`. */
export function marksIn(lane, first, last = first) {
  return lane.marks.slice(countUpTo(lane.reach, first), countUpTo(lane.firsts, last)).filter(({ end }) => end > first);
}

/** The frames that stepping by contact and by finding stops at. */
export function stopsOf({ lanes, first, end }) {
  const stops = (kind, framesOf) => {
    const frames = lanes.filter((lane) => lane.kind === kind).flatMap((lane) => lane.marks.flatMap(framesOf));
    return [...new Set(frames)].filter((frame) => frame >= first && frame < end).sort((a, b) => a - b);
  };
  return {
    contact: stops("contacts", (mark) => (mark.end - mark.first > 1 ? [mark.first, mark.end] : mark.first)),
    finding: stops("findings", (mark) => mark.first),
  };
}

/** The nearest stop after `frame`, or before it where `way` is -1. Undefined where there is none. */
export function nextStop(stops, frame, way) {
  return way > 0 ? stops[countUpTo(stops, frame)] : stops[countUpTo(stops, frame - 1) - 1];
}
