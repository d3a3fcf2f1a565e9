"""The proof that no body enters another: on the capsules of a built-in actor, and on the skinned mesh of a cast one."""

from collections.abc import Iterator
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from rigproof.findings import Finding
from rigproof.maths.arrays import Floats, lengths, units
from rigproof.maths.graph import Ints
from rigproof.maths.triangles import enclosure, nearest_triangles
from rigproof.model import Capsule
from rigproof.perform.proofs.clearance import balls_of
from rigproof.perform.proofs.evidence import BLOCK_FRAMES, Evidence
from rigproof.perform.proofs.wording import Proof, called

MAX_OVERLAP_M = 0.02
FLESH_M = 0.45  # before `scale`: no part of a body, with its hat and its coat, is farther from a joint
SHALLOW_M = 0.01  # a point that cannot be deeper than this in a mesh is not tested against its triangles
SUSPECTS = 12  # points of one frame that are, those that may be deepest
ENCLOSED = 0.6  # the winding number; a little over a half, so that the mouth of a sleeve is outside
_SLABS = units(np.array([axis for axis in product((-1.0, 0.0, 1.0), repeat=3) if axis > (0, 0, 0)]))

OVERLAP = Proof(
    "overlap",
    "m",
    "No body goes more than {limit} into another.",
    "{part} goes {amount} into {what}, at {when}.",
    "Give them more room at that moment, or have one of them wait.",
)


class Overlap(NamedTuple):
    depth: float = 0.0
    frame: int | None = None
    node: int | None = None
    other: int | None = None


class Part(NamedTuple):
    """What one node carries, through some frames: balls along its capsules, or vertices."""

    node: int
    centres: Floats  # (frames, balls, 3)
    radii: Floats
    capsules: list[Capsule]  # none, of a mesh


def overlap(evidence: Evidence) -> list[Finding]:
    """No finding for a score with one actor."""
    if len(evidence.scene.players) < 2:
        return []
    gauge = _Gauge(evidence)
    blocks = (slice(first, first + BLOCK_FRAMES) for first in range(0, len(evidence.points), BLOCK_FRAMES))
    for block, world in evidence.worlds() if evidence.skins else ((block, np.zeros(0)) for block in blocks):
        for one, other, rows in _meetings(evidence, block):
            gauge.measure(one, other, block.start + rows, world[rows] if evidence.skins else world)
    depth, frame, node, other_node = gauge.worst
    what = "" if other_node is None else called(evidence.scene, other_node)[1]
    return [OVERLAP.finding(evidence.scene, depth, MAX_OVERLAP_M, frame, node, what=what)]


def _meetings(evidence: Evidence, block: slice) -> Iterator[tuple[str, str, Ints]]:
    """Each two actors, with the frames of the block in which the boxes round them meet."""
    boxes = {}
    for name, player in evidence.scene.players.items():
        joints = evidence.points[block, player.nodes.start : player.nodes.stop]
        flesh = FLESH_M * player.scale * (1.0 if player.casting else 0.5)
        boxes[name] = joints.min(axis=1) - flesh, joints.max(axis=1) + flesh
    for (one, (low, high)), (other, (least, most)) in combinations(boxes.items(), 2):
        if len(rows := np.flatnonzero(((low < most) & (least < high)).all(axis=1))):
            yield one, other, rows


class _Gauge:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self.worst = evidence, Overlap()
        self._capsules: dict[int, list[Capsule]] = {}
        for solid in evidence.performance.model.solids:
            if isinstance(solid, Capsule):
                self._capsules.setdefault(solid.node, []).append(solid)
        self._balls = {node: balls_of(own) for node, own in self._capsules.items()}
        self._patches = {
            name: [
                (evidence.scene.players[name].nodes[part], skin.patch(skin.outline(skin.vertices([part]))))
                for part in np.unique(skin.parts[skin.drawn]).tolist()
            ]
            for name, skin in evidence.skins.items()
        }

    def measure(self, one: str, other: str, frames: Ints, world: Floats) -> None:
        """`world` holds the matrices of the file's nodes in those frames, where there is a cast."""
        ones, others = (list(self._parts(name, frames, world)) for name in (one, other))
        (low, high), (least, most) = _boxes(ones), _boxes(others)
        met = np.asarray(((low[:, None] < most) & (least < high[:, None])).all(axis=-1))
        suspects: dict[tuple[str, int], list[tuple[float, float, Floats, int, int]]] = {}  # by mesh and row
        for first, second in np.argwhere(met.any(axis=-1)):
            rows = np.flatnonzero(met[first, second])
            for part, name, solid in ((ones[first], other, others[second]), (others[second], one, ones[first])):
                if solid.capsules:
                    depths = self._in_capsules(part, solid, frames, rows)
                    self._note(depths.max(), frames[rows[depths.argmax()]], part.node, solid.node)
                    continue
                bounds = _in_slabs(part, solid, rows)
                for at, ball in zip(*np.nonzero(bounds > max(self.worst.depth, SHALLOW_M)), strict=True):
                    found = bounds[at, ball], part.radii[ball], part.centres[rows[at], ball], part.node, solid.node
                    suspects.setdefault((name, rows[at]), []).append(found)
        for own in suspects.values():
            own.sort(key=lambda each: -each[0])
        for (name, row), own in sorted(suspects.items(), key=lambda each: -each[1][0][0]):
            if likely := [each[1:] for each in own[:SUSPECTS] if each[0] > self.worst.depth]:
                self._in_mesh(name, frames[row], world[row], likely)

    def _note(self, depth: float, frame: int, node: int, other: int) -> None:
        if not depth <= self.worst.depth:
            self.worst = Overlap(float(depth), int(frame), node, other)

    def _parts(self, name: str, frames: Ints, world: Floats) -> Iterator[Part]:
        if name in self._patches:
            for node, patch in self._patches[name]:
                points = patch.at(world).transpose(0, 2, 1)
                yield Part(node, points, np.zeros(points.shape[1]), [])
            return
        for node in filter(self._balls.__contains__, self.evidence.scene.players[name].nodes):
            (centres, radii), axes = self._balls[node], self.evidence.axes[frames, node].transpose(0, 2, 1)
            yield Part(node, self.evidence.points[frames, node][:, None] + centres @ axes, radii, self._capsules[node])

    def _in_capsules(self, part: Part, solid: Part, frames: Ints, rows: Ints) -> Floats:
        """The depth of the deepest ball, in each of the rows."""
        origins, axes = self.evidence.points[frames[rows], solid.node], self.evidence.axes[frames[rows], solid.node]
        local, depths = (part.centres[rows] - origins[:, None]) @ axes, []
        for capsule in solid.capsules:
            axis, offsets = np.subtract(capsule.end, capsule.start), local - capsule.start
            along = np.clip(offsets @ axis / max(axis @ axis, 1e-30), 0.0, 1.0)
            radius = capsule.start_radius + (capsule.end_radius - capsule.start_radius) * along
            depths.append((radius + part.radii - lengths(offsets - along[..., None] * axis)).max(axis=1))
        return np.asarray(np.max(depths, axis=0))

    def _in_mesh(self, name: str, frame: int, world: Floats, balls: list[tuple[float, Floats, int, int]]) -> None:
        mesh = self.evidence.skins[name].mesh
        corners, centres = mesh.blended(world)[mesh.triangles], np.array([ball[1] for ball in balls])
        gaps = lengths(nearest_triangles(centres, corners)[0])
        for (radius, centre, node, other), gap in zip(balls, gaps, strict=True):
            if radius + gap > self.worst.depth:  # the test for inside is slow
                is_inside = enclosure(centre[None], corners)[0] > ENCLOSED
                self._note(radius + (gap if is_inside else -gap), frame, node, other)


def _boxes(parts: list[Part]) -> tuple[Floats, Floats]:
    """The lowest and the highest corners, as (parts, frames, 3)."""
    low = np.array([(part.centres - part.radii[:, None]).min(axis=1) for part in parts])
    return low, np.array([(part.centres + part.radii[:, None]).max(axis=1) for part in parts])


def _in_slabs(part: Part, solid: Part, rows: Ints) -> Floats:
    """(rows, balls) depths in the slabs that bound a part of a mesh. None is deeper in that part itself."""
    extents, places = solid.centres[rows] @ _SLABS.T, part.centres[rows] @ _SLABS.T
    inside = np.minimum(places - extents.min(axis=1)[:, None], extents.max(axis=1)[:, None] - places)
    return np.asarray(inside.min(axis=-1) + part.radii)
