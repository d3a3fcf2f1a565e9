"""Where the top and the bottom of a part of an actor are expected in the picture, column by column."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from rigproof.draw.camera import Lens
from rigproof.draw.framing import Shot, lens_at
from rigproof.draw.tiles import runs
from rigproof.film.proofs.regions import TRUNK, Regions
from rigproof.maths.arrays import Floats
from rigproof.maths.graph import Ints
from rigproof.model.mesh import Mesh, join
from rigproof.perform.performance import Performance

# The top (-1) or bottom (1) in each of some columns; infinitely far inside where the part is not.
Edge = Callable[[Floats, int], Floats]
ON_TRUNK, ON_HEAD, ELSEWHERE = range(3)
UNDER_EARS = 0.75  # this much of the outline over the middle of a skull may be ears


class Silhouettes(NamedTuple):
    trunk: Edge
    head: Edge
    whole: Edge
    head_across: tuple[float, float]  # from its left to its right
    crown: float  # the row of the top of the skull


@dataclass(frozen=True, eq=False)
class Skin:
    """A cast actor's mesh through some frames. Its proxy capsules are too rough to find a line of ink by."""

    mesh: Mesh
    parts: Ints  # for each triangle
    worlds: Floats  # (frames, joints, 4, 4)
    lenses: Sequence[Lens]  # by frame

    def at(self, frame: int, skull: Floats) -> Silhouettes:
        """`skull` is the proxy's disc. Ears stand out of a head's outline, so the crown is where most of that is."""
        x, y, _ = self.lenses[frame].project(self.mesh.blended(self.worlds[frame])).T
        lines = [np.array([x[sides], y[sides]]) for sides in self._sides]
        trunk, head, whole = (partial(_line_edge, own) for own in lines)
        tops = head(skull[0] + skull[2] * np.linspace(-0.5, 0.5, 9), -1)
        if not np.isfinite(tops).any():
            return Silhouettes(trunk, head, whole, (0.0, 0.0), np.nan)
        crown = float(np.quantile(tops[np.isfinite(tops)], UNDER_EARS))
        return Silhouettes(trunk, head, whole, (lines[1][0].min(), lines[1][0].max()), crown)

    @cached_property
    def _sides(self) -> list[Ints]:
        """(2, sides): the ends of the triangles' sides, in the trunk, the head and the whole."""
        chosen = (
            self.mesh.triangles[wanted] for wanted in (self.parts == ON_TRUNK, self.parts == ON_HEAD, slice(None))
        )
        return [
            np.unique(np.sort(own[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)), axis=0).T.astype(np.intp) for own in chosen
        ]


def skin_of(performance: Performance, shots: Sequence[Shot], actor: str, frames: range) -> Skin | None:
    """None for a built-in body."""
    casting, skeleton = performance.scene.players[actor].casting, performance.model.skeleton
    if casting is None:
        return None
    placed = next(each for each in performance.placed if each.name == actor)
    mesh = join([part.mesh for part in placed.graft.parts])
    parts = {placed.first + anchor.node: ELSEWHERE for anchor in casting.anchors.values()}
    for part, roles in ((ON_TRUNK, TRUNK), (ON_HEAD, [role for role in casting.anchors if _is_of_head(role)])):
        parts |= {placed.first + casting.anchors[role].node: part for role in roles}
    of_node = np.array([*parts.values(), ELSEWHERE])[skeleton.nearest_above(list(parts))]
    of_vertex = of_node[
        mesh.joint_nodes[np.take_along_axis(mesh.joints, mesh.weights.argmax(axis=1)[:, None], 1)[:, 0]]
    ]
    worlds = performance.clip.world(skeleton, slice(frames.start, frames.stop))[:, mesh.joint_nodes]
    lenses = [lens_at(shots, frame) for frame in frames]
    own_joints = replace(mesh, joint_nodes=np.arange(len(mesh.joint_nodes), dtype=np.int32))
    return Skin(own_joints, of_vertex[mesh.triangles].min(axis=1), worlds, lenses)


def _is_of_head(role: str) -> bool:
    return role in ("head", "jaw", "muzzle", "chin")


def of_capsules(regions: Regions, at: int) -> Silhouettes:
    head = regions.head[at]
    across = ((head[:, 0] - head[:, 2]).min(), (head[:, 0] + head[:, 2]).max())
    trunk, top, whole = (partial(_disc_edge, discs) for discs in (regions.trunk[at], head, regions.whole[at]))
    return Silhouettes(trunk, top, whole, across, regions.skull[at, 0, 1] - regions.skull[at, 0, 2])


def _disc_edge(discs: Floats, columns: Floats, side: int) -> Floats:
    squared = discs[:, 2] ** 2 - (columns[:, None] - discs[:, 0]) ** 2
    outward = np.where(squared > 0, side * discs[:, 1] + np.sqrt(np.abs(squared)), -np.inf)
    return np.asarray(side * outward.max(axis=1))


def _line_edge(lines: Floats, columns: Floats, side: int) -> Floats:
    """`lines` are (x and y, two ends, lines), and `columns` are in order."""
    (x0, x1), (y0, y1) = lines
    first, last = np.searchsorted(columns, np.minimum(x0, x1)), np.searchsorted(columns, np.maximum(x0, x1))
    line, step = runs(last - first)
    column, outward = first[line] + step, np.full(len(columns), -np.inf)
    y = y0[line] + (y1 - y0)[line] * (columns[column] - x0[line]) / (x1 - x0)[line]
    np.maximum.at(outward, column, side * y)
    return np.asarray(side * outward)
