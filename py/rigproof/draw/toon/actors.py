"""Capsules that move, and how long each may stay where it was drawn."""

from collections.abc import Iterator

import numpy as np

from rigproof.draw.camera import Lens
from rigproof.draw.tiles import Indices, Mask, Singles
from rigproof.draw.toon.capsule_shadows import Shade
from rigproof.draw.toon.capsules import Capsules, Projection, Surface
from rigproof.draw.toon.compiled import ONE, ZERO, Single, compiled, single
from rigproof.draw.toon.ink import INK_LIFT_PX
from rigproof.draw.toon.plate import Plate
from rigproof.draw.toon.subject import ActorCapsules
from rigproof.maths.arrays import Floats

CATCH_UP_EVERY = 4  # frames

# How far each may move before it is redrawn. The softer its edge, the less the lag shows.
FIGURE_HOLD_PX, SHADOW_HOLD_PX, GROUND_SHADE_HOLD_PX = 0.3, 0.8, 1.5
COLOUR_HOLD = 1 / 255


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
        plate, lift = self._plate, single(INK_LIFT_PX / self._plate.lens.focal_px)
        for surface in self._projection.surfaces(wanted) if self._projection else ():
            _hide(surface.tiles, surface.distance, surface.cover, surface.ink, lift, plate.cosines, plate.depths)
            yield surface

    def _project(self, changed: Mask, stale: Mask) -> None:
        """Mark as stale every tile in which a changed capsule shows or showed."""
        plate, capsules, ends = self._plate, self._capsules, self._hold.ends
        light = plate.light_on(ends.reshape(1, -1, 3)).reshape(*ends.shape[:2], -1)
        posed = Capsules(ends, capsules.radii, self._colours, capsules.groups, light)
        before, self._projection = self._projection, Projection(posed, plate.lens, plate.grid)
        for tile, capsule in (each.pairs for each in (before, self._projection) if each):
            stale[tile[changed[capsule]]] = True


@compiled
def _hide(
    tiles: Indices, distance: Singles, cover: Singles, ink: Singles, lift: Single, cosines: Singles, depths: Singles
) -> None:
    """Leave of a figure's cover and ink the fraction that is in front of the set."""
    quarter = single(0.25)
    for row in range(len(tiles)):
        cosine, behind = cosines[tiles[row]], depths[tiles[row]]
        for p in range(len(cosine)):
            depth = distance[row, p] * cosine[p] * (ONE - lift if ink[row, p] > single(0.3) else ONE)
            shown = (quarter if depth < behind[0, p] else ZERO) + (quarter if depth < behind[1, p] else ZERO)
            shown += (quarter if depth < behind[2, p] else ZERO) + (quarter if depth < behind[3, p] else ZERO)
            cover[row, p] *= shown
            ink[row, p] *= shown
