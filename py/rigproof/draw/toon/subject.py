"""What a renderer is given to draw, and its capsules as arrays, ready to be posed."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from rigproof.draw.camera import Lens
from rigproof.draw.tiles import Indices
from rigproof.draw.toon.meshes.figure import Figure
from rigproof.maths.arrays import Floats
from rigproof.model.solids import Box, Capsule, Solid, srgb

FAR_LIMB_DARKNESS = 0.30
RING_SIZE, RING_LIFT = 0.42, 2.0  # of the radius of the limb that it is on
SMALLEST_SHADOW_M = 0.04  # a capsule that stands out from a larger one by less adds nothing to its shadow


@dataclass(frozen=True)
class DrawnLimb:
    """A limb is darker while it is on the far side of its body, and each of its bones is outlined."""

    nodes: tuple[int, ...]  # from its root to its end
    rings: tuple[int, ...]  # the joints that are marked
    body: int  # the node that it hangs from, whose +X is the body's left
    side: int  # 1 on the left, -1 on the right


@dataclass(frozen=True)
class Subject:
    solids: tuple[Solid, ...]
    still_nodes: Collection[int]  # boxes and meshes on these are drawn only once
    limbs: tuple[DrawnLimb, ...] = ()
    unseen: frozenset[Box] = frozenset()  # these only block light
    figures: tuple[Figure, ...] = ()


class ActorCapsules:
    """The actors' capsules, with a small sphere added to mark each joint in `DrawnLimb.rings`."""

    def __init__(self, capsules: Sequence[Capsule], limbs: Sequence[DrawnLimb]) -> None:
        rings = [ring for limb in limbs for node in limb.rings if (ring := _ring(node, capsules))]
        drawn = [*capsules, *(ring for ring, _ in rings)]
        self.lifts = np.array([0.0] * len(capsules) + [lift for _, lift in rings])
        self.nodes = np.array([capsule.node for capsule in drawn], dtype=np.intp)
        self.local = np.array([[c.start for c in drawn], [c.end for c in drawn]], dtype=np.float64).reshape(2, -1, 3)
        self.paints = np.array([srgb(capsule.colour) for capsule in drawn]).reshape(-1, 3)
        self.paints[len(capsules) :] = self.paints[len(capsules) :] * 0.9 + 0.14
        self.radii = np.array([[c.start_radius for c in drawn], [c.end_radius for c in drawn]], dtype=np.float64)
        self.groups = _groups(capsules, limbs, len(rings))
        self.casters = self._casters()
        limb_of = {node: limb for limb in limbs for node in limb.nodes}
        self.sides = np.array([limb_of[node].side if node in limb_of else 0 for node in self.nodes])
        self.bodies = np.array([limb_of[node].body if node in limb_of else 0 for node in self.nodes], dtype=np.intp)

    def ends(self, world: Floats, lens: Lens) -> Floats:
        matrices = world[self.nodes]
        ends = np.einsum("cij,ecj->eci", matrices[:, :3, :3], self.local) + matrices[:, :3, 3]
        return np.asarray(ends + _toward(lens, ends[0]) * self.lifts[:, None])

    def colours(self, world: Floats, lens: Lens) -> Floats:
        body = world[self.bodies]
        away = -self.sides * np.einsum("ci,ci->c", body[:, :3, 0], _toward(lens, body[:, :3, 3]))
        return np.asarray(self.paints * (1 - FAR_LIMB_DARKNESS * np.clip(away * 1.6, 0, 1))[:, None])

    def _casters(self) -> Indices:
        """The capsules that are not all but inside a larger one on the same node."""
        start, step, radii = self.local[0], self.local[1] - self.local[0], self.radii
        area = radii.sum(axis=0) * (np.linalg.norm(step, axis=-1) + radii.sum(axis=0))
        rank = np.argsort(np.argsort(area, kind="stable"))
        small, large = np.nonzero((self.nodes[:, None] == self.nodes) & (rank[:, None] < rank))
        offsets, axis = self.local[:, small] - start[large], step[large]
        t = np.clip((offsets * axis).sum(axis=-1) / ((axis * axis).sum(axis=-1) + 1e-12), 0, 1)
        around = radii[0, large] + t * (radii[1, large] - radii[0, large])
        proud = (np.linalg.norm(offsets - t[..., None] * axis, axis=-1) + radii[:, small] - around).max(axis=0)
        casts = self.lifts == 0
        casts[small[proud < np.minimum(1.5 * radii[:, large].max(axis=0), SMALLEST_SHADOW_M)]] = False
        return np.flatnonzero(casts)


def _groups(capsules: Sequence[Capsule], limbs: Sequence[DrawnLimb], rings: int) -> Indices:
    """A limb's two bones and its foot are numbered in a row, so that each is outlined over the next."""
    bones = {
        node: 4 * number + min(place, 2) for number, limb in enumerate(limbs) for place, node in enumerate(limb.nodes)
    }
    others: dict[str | int, int] = {}

    def apart(key: str | int) -> int:
        return others.setdefault(key, 4 * len(limbs) + 2 * len(others))

    groups = [bones[c.node] if c.node in bones else apart(c.group or number) for number, c in enumerate(capsules)]
    return np.array(groups + [apart("ring")] * rings, dtype=np.intp)


def _ring(node: int, capsules: Sequence[Capsule]) -> tuple[Capsule, float] | None:
    """The sphere that marks a joint, and how far to lift it towards the eye so that it lies on the limb's surface."""
    own = [capsule for capsule in capsules if capsule.node == node]
    if not own:
        return None
    bone = min(own, key=lambda capsule: float(np.linalg.norm(capsule.start)))
    radius, origin = bone.start_radius * RING_SIZE, (0.0, 0.0, 0.0)
    return Capsule(node, origin, origin, radius, radius, bone.colour), bone.start_radius * RING_LIFT


def _toward(lens: Lens, points: Floats) -> Floats:
    offsets = np.array(lens.eye) - points
    return np.asarray(offsets / (np.linalg.norm(offsets, axis=-1, keepdims=True) + 1e-9))
