"""A subject's capsules as arrays, ready to be posed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rigproof.draw.camera import Lens
from rigproof.draw.tiles import Indices, Mask, Singles
from rigproof.draw.toon.capsule_shadows import Shade
from rigproof.draw.toon.capsules import INK_LIFT_PX, Capsules, Projection, Surface
from rigproof.draw.toon.plate import Plate
from rigproof.maths.arrays import Floats
from rigproof.model.solids import Capsule, srgb

FAR_LIMB_DARKNESS = 0.30
RING_SIZE, RING_LIFT = 0.42, 2.0  # of the radius of the limb that it is on
SMALLEST_SHADOW_M = 0.04  # a capsule that stands out from a larger one by less adds nothing to its shadow
CATCH_UP_EVERY = 4  # frames

# How far each may move before it is redrawn. The softer its edge, the less the lag shows.
FIGURE_HOLD_PX, SHADOW_HOLD_PX, GROUND_SHADE_HOLD_PX = 0.3, 0.8, 1.5
COLOUR_HOLD = 1 / 255


@dataclass(frozen=True)
class DrawnLimb:
    """A limb is darker while it is on the far side of its body, and each of its bones is outlined."""

    nodes: tuple[int, ...]  # from its root to its end
    rings: tuple[int, ...]  # the joints that are marked
    body: int  # the node that it hangs from, whose +X is the body's left
    side: int  # 1 on the left, -1 on the right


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


class LastDrawn:
    """Where some capsules were last drawn. One stays there until it has moved enough, so that its tiles are kept.

    A node's capsules move together, which keeps a marking in its place. Slow nodes all catch up on the same frames:
    at their own times they would leave no tile untouched.
    """

    def __init__(self, ends: Floats, nodes: Indices, lens: Lens, tolerance_px: float) -> None:
        self.ends, self._nodes, self._lens, self._tolerance_px, self._age = ends.copy(), nodes, lens, tolerance_px, 0

    def follow(self, ends: Floats) -> Mask:
        """Which capsules have been moved."""
        self._age += 1
        allowed_px = self._tolerance_px / (1 if self._age % CATCH_UP_EVERY else CATCH_UP_EVERY)
        allowed_m = self._lens.to_view(ends)[..., 2] * (allowed_px / self._lens.focal_px)
        strayed = np.zeros(self._nodes.max(initial=0) + 1, dtype=bool)
        strayed[self._nodes[(((ends - self.ends) ** 2).sum(axis=-1) > allowed_m**2).any(axis=0)]] = True
        moved = np.take(strayed, self._nodes)
        self.ends[:, moved] = ends[:, moved]
        return moved


class MovingCapsules:
    """Capsules over a plate that holds still: what the renderer asks of them."""

    def __init__(self, capsules: ActorCapsules, plate: Plate, world: Floats) -> None:
        self._plate, self._capsules, lens = plate, capsules, plate.lens
        ends, casters, nodes = capsules.ends(world, lens), capsules.casters, capsules.nodes
        self._hold, self._colours = LastDrawn(ends, nodes, lens, FIGURE_HOLD_PX), capsules.colours(world, lens)
        self.shades = [Shade(receivers, capsules.radii[:, casters]) for receivers in plate.receivers]
        self._shade_holds = [
            LastDrawn(ends[:, casters], nodes[casters], lens, SHADOW_HOLD_PX if layer else GROUND_SHADE_HOLD_PX)
            for layer in range(len(self.shades))
        ]
        self._projection: Projection | None = None

    def follow(self, world: Floats, stale: Mask) -> Indices:
        capsules, lens, first = self._capsules, self._plate.lens, self._projection is None
        ends, colours = capsules.ends(world, lens), capsules.colours(world, lens)
        changed = self._hold.follow(ends) | (np.abs(colours - self._colours) > COLOUR_HOLD).any(axis=1) | first
        if changed.any():
            self._colours[changed] = colours[changed]
            self._project(changed, stale)
        shaded = [np.zeros(0, np.intp)]
        for shade, hold in zip(self.shades, self._shade_holds, strict=True):
            if (moved := hold.follow(ends[:, capsules.casters]) | first).any():
                shaded.append(shade.cast(hold.ends, moved))
        return np.concatenate(shaded)

    def surfaces(self, wanted: Mask) -> Iterator[Surface]:
        for surface in self._projection.surfaces(wanted) if self._projection else ():
            shown = _unhidden(self._plate, surface)
            yield replace(surface, cover=surface.cover * shown, ink=surface.ink * shown)

    def _project(self, changed: Mask, stale: Mask) -> None:
        """Mark as stale every tile in which a changed capsule shows or showed."""
        plate, capsules, ends = self._plate, self._capsules, self._hold.ends
        light = plate.light_on(ends.reshape(1, -1, 3)).reshape(*ends.shape[:2], -1)
        posed = Capsules(ends, capsules.radii, self._colours, capsules.groups, light)
        before, self._projection = self._projection, Projection(posed, plate.lens, plate.grid)
        for tile, capsule in (each.pairs for each in (before, self._projection) if each):
            stale[tile[changed[capsule]]] = True


def _unhidden(plate: Plate, surface: Surface) -> Singles:
    """The fraction of each pixel in which the figure is in front of the set."""
    depth = surface.distance * plate.cosines[surface.tiles]
    depth *= 1 - (surface.ink > 0.3) * np.float32(INK_LIFT_PX / plate.lens.focal_px)
    shown: Singles = np.ones(depth.shape, dtype=np.float32)
    doubtful = np.flatnonzero(((depth > plate.nearest[surface.tiles, None]) & (surface.cover > 0)).any(axis=1))
    in_front = depth[doubtful, None] < plate.depths[surface.tiles[doubtful]]
    shown[doubtful] = in_front.sum(axis=1, dtype=np.float32) / 4
    return shown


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
