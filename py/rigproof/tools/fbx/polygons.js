// Polygons as triangles. Concave ones go through three.js's Earcut.
import { Earcut } from "three/src/extras/Earcut.js";

/** Three corners for each triangle. A corner is a place in `indices`, where each polygon's last index is negative. */
export function triangulate(positions, indices) {
  const corners = [];
  let first = 0;
  for (let last = 0; last < indices.length; last++) {
    if (indices[last] >= 0) continue;
    const flat = last - first > 2 ? flattened(positions, indices.slice(first, last + 1)) : null;
    if (flat && !isConvex(flat)) for (const corner of Earcut.triangulate(flat, [])) corners.push(first + corner);
    else for (let corner = first + 1; corner < last; corner++) corners.push(first, corner, corner + 1);
    first = last + 1;
  }
  return corners;
}

/** The polygon's x and y as seen along the axis nearest to its normal, from the side where it runs anticlockwise. */
function flattened(positions, polygon) {
  const starts = polygon.map((index) => 3 * (index < 0 ? ~index : index));
  let best = { area: 0, x: 0, y: 1 };
  for (let x = 0; x < 3; x++) {
    const y = (x + 1) % 3;
    let area = 0;
    for (let corner = 0, before = starts.at(-1); corner < starts.length; before = starts[corner++]) {
      const start = starts[corner];
      area += (positions[before + x] - positions[start + x]) * (positions[before + y] + positions[start + y]);
    }
    if (Math.abs(area) > best.area) best = area > 0 ? { area, x, y } : { area: -area, x: y, y: x };
  }
  const flat = [];
  for (const start of starts) flat.push(positions[start + best.x], positions[start + best.y]);
  return flat;
}

function isConvex(flat) {
  for (let a = 0; a < flat.length; a += 2) {
    const b = (a + 2) % flat.length;
    const c = (a + 4) % flat.length;
    if ((flat[b] - flat[a]) * (flat[c + 1] - flat[b + 1]) < (flat[b + 1] - flat[a + 1]) * (flat[c] - flat[b])) {
      return false;
    }
  }
  return true;
}
