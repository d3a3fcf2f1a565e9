"""The set as one camera sees it, kept as a layer for each light so that a shadow only has to scale one of them."""

from collections.abc import Sequence, Set
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from rigproof.draw.camera import Lens
from rigproof.draw.lighting import SKYLIGHT, Lighting, Reals, Source
from rigproof.draw.tiles import (
    LOCAL_X,
    LOCAL_Y,
    PIXELS,
    PIXELS_TO_SAMPLES,
    PROBE_PIXELS,
    PROBES_TO_SAMPLES,
    SAMPLES,
    Bytes,
    Grid,
    Indices,
    Mask,
    Singles,
    flat_samples,
    samples_of,
)
from rigproof.draw.toon.backdrop import backdrop
from rigproof.draw.toon.box_shadows import BoxShadows, open_sky
from rigproof.draw.toon.boxes import FARTHEST_M, Boxes
from rigproof.draw.toon.capsule_shadows import Receivers
from rigproof.draw.toon.compiled import compiled
from rigproof.draw.toon.faces import Drawn, Faces, draw_faces
from rigproof.draw.toon.painting import to_levels
from rigproof.draw.toon.probes import moved_onto, probes_of
from rigproof.maths.arrays import Floats
from rigproof.model.solids import Box

if TYPE_CHECKING:
    from rigproof.draw.toon.meshes.scenery import Scenery

FIGURE_BLUR_M = 0.07  # of the edge of the set's shadows on a figure
TILES_AT_ONCE = 2048  # bounds the working memory of a large picture


class Plate:
    """Layer 0 is the light of the sky; each of the lighting's sources has one more.

    `fixed` boxes are drawn once. `moving` ones are drawn again, with their shadows, when their pose changes.
    Those that are `unseen` only block light. `scenery` is drawn with the fixed boxes, without its shadows.
    """

    def __init__(
        self,
        fixed: Sequence[Box],
        moving: Sequence[Box],
        unseen: Set[Box],
        lens: Lens,
        lighting: Lighting,
        world: Floats,
        scenery: "Scenery | None" = None,
    ):
        self._scenery = scenery
        self.lens, self.lighting, self.grid = lens, lighting, Grid(lens.width, lens.height)
        self._moving, self._seen_moving = moving, [box for box in moving if box not in unseen]
        self._fixed = Boxes.posed([box for box in fixed if box not in unseen], world)
        self._bulk, casters = self._fixed.fused(), Boxes.posed(fixed, world).fused()
        self._fixed_shadows = [BoxShadows.of(casters, source) for source in lighting.sources]
        self.receivers = [Receivers(source, self.grid) for source in (SKYLIGHT, *lighting.sources)]
        count, layers = self.grid.count, len(self.receivers)
        self._backdrop = np.empty((count, SAMPLES), dtype=np.float32)
        self._has_backdrop = np.zeros(count, dtype=bool)
        self._beyond = np.empty((count, SAMPLES), dtype=np.float32)  # what shows of the backdrop
        self._paint = np.empty((layers, count, SAMPLES), dtype=np.float32)  # surfaces in full light
        self._reach = np.zeros((layers, count, 16), dtype=np.float32)  # light at the probes, past the fixed boxes
        self._passed = np.ones((layers, count, 16), dtype=np.float32)  # its fraction that passes the moving ones
        self._probes = np.empty((layers, count, 16, 3), dtype=np.float32)
        self.upward = np.zeros((count, 16), dtype=np.float32)  # how squarely each probe faces the sky
        self._blurs = np.zeros(count, dtype=np.float32)
        self.layers = np.empty((layers, count, SAMPLES), dtype=np.float32)
        self.samples = np.empty((count, SAMPLES), dtype=np.float32)
        self.levels = np.empty((count, SAMPLES), dtype=np.uint8)
        self.depths = np.empty((count, 4, PIXELS), dtype=np.float32)  # metres, at four places in each pixel
        self._normals, self._probe_depths = np.empty((count, 16, 3), np.float32), np.empty((count, 16), np.float32)
        self.cosines = _cosines(self.grid, lens.focal_px)
        self._corners: Floats | None = None  # of the moving boxes, as they were last drawn
        self._moving_nodes = sorted({box.node for box in moving})
        self._asked, self._asked_hold_px = np.zeros(0), 0.0  # their last pose: most frames repeat it
        self._under_moving = np.zeros(count, dtype=bool)
        faces = Faces.seen(self._fixed, lens)
        for tiles in _portions(~self._under_moving):
            self._draw(faces, tiles)
        self._farthest_fixed = self.depths.max(axis=(1, 2)) if self._seen_moving else None
        self._unmixed = np.ones(count, dtype=bool)
        self.pose(world)

    def pose(self, world: Floats, hold_px: float = 0.0) -> bool:
        """Draw the moving boxes again if they have moved by more than `hold_px`, and say if they had."""
        if np.array_equal(self._asked, asked := world[self._moving_nodes]) and hold_px >= self._asked_hold_px:
            return False
        moving, self._asked, self._asked_hold_px = Boxes.posed(self._moving, world), asked, hold_px
        slack_m = hold_px * self.lens.focus_m / self.lens.focal_px
        if self._corners is not None and np.abs(moving.corners - self._corners).max(initial=0) <= slack_m:
            return False
        self._corners = moving.corners
        self._moving_shadows = [BoxShadows.of(moving, source) for source in self.lighting.sources]
        under = np.zeros(self.grid.count, dtype=bool)
        shown = Boxes.posed(self._seen_moving, world)
        if self._farthest_fixed is not None:
            under[Faces.seen(shown, self.lens).before(self.grid.centres, self._farthest_fixed)] = True
        stale, self._under_moving = under | self._under_moving, under
        faces = Faces.seen(self._fixed.joined(shown), self.lens)
        for tiles in _portions(stale):
            self._draw(faces, tiles)
        for layer, shadows in enumerate(self._moving_shadows, start=1):
            for tiles in _portions(self._reach[layer].any(axis=1)) if self._moving else ():
                passed = shadows.light_at(self._probes[layer, tiles], self._blurs[tiles])
                stale[tiles] |= (passed != self._passed[layer, tiles]).any(axis=1)
                self._passed[layer, tiles] = passed
        stale, self._unmixed = stale | self._unmixed, np.zeros_like(stale)
        for tiles in _portions(stale):
            light = (np.take(self._reach, tiles, axis=1) * np.take(self._passed, tiles, axis=1)) @ PROBES_TO_SAMPLES
            _mix(tiles, self._paint, light, self._beyond, self.layers, self.samples, self.levels)
        return True

    def light_on(self, points: Floats) -> Floats:
        """For each source, at (groups, n, 3) points: its strength, and that times the way to it in view space."""
        carried, singles = [np.zeros((*points.shape[:2], 0))], points.astype(np.float32)
        blurs = np.full(len(points), FIGURE_BLUR_M, dtype=np.float32)
        for source, fixed, moving in zip(self.lighting.sources, self._fixed_shadows, self._moving_shadows, strict=True):
            passed = fixed.light_at(singles, blurs) * moving.light_at(singles, blurs)
            strength = (source.falloff(points) * passed)[..., None]
            carried += [strength, strength * (source.toward(points) @ self.lens.axes.T * (1, 1, -1))]
        return np.dstack(carried)

    def _draw(self, faces: Faces, tiles: Indices) -> None:
        normals, probe_depths = self._normals, self._probe_depths
        drawn = Drawn(self._paint, self._beyond, self.depths, normals, probe_depths)
        draw_faces(faces, flat_samples(self._face_colours(faces)), self.lens, self.grid, tiles, drawn)
        if self._scenery:
            self._draw_scenery(self._scenery, tiles, normals, probe_depths)
        self._show_backdrop(tiles[(self._beyond[tiles] > 0).any(axis=1)])
        solid = (probe_depths[tiles] < FARTHEST_M / 2).any(axis=1)
        self._leave_unlit(tiles[~solid])
        if solid.any():
            self._light(tiles[solid], normals[tiles[solid]], probe_depths[tiles[solid]])

    def _face_colours(self, faces: Faces) -> Floats:
        """(layers, faces, 3). Each face is one tone, so that planes part cleanly where they meet."""
        return np.asarray(self._lights(faces.normals, faces.centres) * faces.colours)

    def _lights(self, normals: Reals, points: Reals) -> Floats:
        """(layers, n, 3): the full light on surfaces at (n, 3) points."""
        key = -self.lens.axes[2] * 0.6 + self.lens.axes[0] * 0.8
        skyward = 0.80 + 0.20 * normals[:, 1] + 0.09 * (normals @ key) * (1 - normals[:, 1] ** 2)
        lights = [np.outer(skyward, self.lighting.ambient)]
        lights += [np.outer(_facing(source, normals, points), source.colour) for source in self.lighting.sources]
        return np.array(lights)

    def _draw_scenery(self, scenery: "Scenery", tiles: Indices, normals: Singles, probe_depths: Singles) -> None:
        """Over the boxes. It takes the probes of the pixels that it mostly covers."""
        tiles, shown, colour, normal, points, depths = scenery.seen(tiles, self.depths)
        through, nearest = (1 - shown) @ PIXELS_TO_SAMPLES, depths.min(axis=0)
        for layer, light in enumerate(self._lights(normal.reshape(3, -1).T, points.reshape(3, -1).T)):
            paint = samples_of(light.T.reshape(colour.shape).astype(np.float32) * colour * shown)
            self._paint[layer, tiles] = self._paint[layer, tiles] * through + paint
        self._beyond[tiles] *= through
        self.depths[tiles] = np.minimum(self.depths[tiles], depths.transpose(1, 0, 2))
        taken = ((depths < FARTHEST_M).sum(axis=0) >= 2)[:, PROBE_PIXELS]
        normals[tiles] = np.where(taken[..., None], normal[..., PROBE_PIXELS].transpose(1, 2, 0), normals[tiles])
        probe_depths[tiles] = np.where(taken, nearest[:, PROBE_PIXELS], probe_depths[tiles])

    def _show_backdrop(self, tiles: Indices) -> None:
        if len(new := tiles[~self._has_backdrop[tiles]]):
            self._backdrop[new] = backdrop(self.lens, self.lighting, self.grid.centres[:, new])
            self._has_backdrop[new] = True
        self._beyond[tiles] *= self._backdrop[tiles]

    def _leave_unlit(self, tiles: Indices) -> None:
        """No probe of theirs is on a surface. An edge or a pane of glass that shows there has the open sky's light."""
        self._reach[0, tiles], self._reach[1:, tiles], self.upward[tiles] = 1, 0, 0
        for receivers in self.receivers:
            receivers.clear(tiles)

    def _light(self, tiles: Indices, normals: Singles, depths: Singles) -> None:
        points, self._blurs[tiles] = probes_of(self.lens, np.take(self.grid.centres, tiles, axis=1), normals, depths)
        solid, self.upward[tiles] = depths < FARTHEST_M / 2, np.maximum(normals[..., 1], 0)
        self._reach[0, tiles] = open_sky(self._bulk, points, normals)
        self.receivers[0].place(tiles, points, solid)
        for layer, (source, shadows) in enumerate(zip(self.lighting.sources, self._fixed_shadows, strict=True), 1):
            facing = solid & (np.einsum("tpi,tpi->tp", normals, source.toward(points)) > 0)
            lit = np.flatnonzero(facing.any(axis=1))
            probes, reach = moved_onto(points, facing), np.zeros_like(depths)
            reach[lit] = source.falloff(probes[lit]) * shadows.light_at(probes[lit], self._blurs[tiles[lit]])
            self._probes[layer, tiles], self._reach[layer, tiles] = probes, reach
            self.receivers[layer].place(tiles, probes, reach > 0.01)


@compiled
def _mix(
    tiles: Indices, paint: Singles, light: Singles, beyond: Singles, layers: Singles, samples: Singles, levels: Bytes
) -> None:
    for row in range(len(tiles)):
        tile = tiles[row]
        total = samples[tile]
        for layer in range(len(layers)):
            own, full, fraction = layers[layer, tile], paint[layer, tile], light[layer, row]
            for s in range(len(total)):
                own[s] = full[s] * fraction[s]
                total[s] = total[s] + own[s] if layer else own[s]
        for s in range(len(total)):
            total[s] += beyond[tile, s]
        to_levels(total, levels[tile])


@lru_cache(maxsize=1)
def _cosines(grid: Grid, focal_px: float) -> Singles:
    """Each pixel's depth per metre from the eye. A camera that moves without zooming keeps them."""
    x, y = grid.centres[..., None]
    slope_x, slope_y = (x + LOCAL_X - grid.width / 2) / focal_px, (y + LOCAL_Y - grid.height / 2) / focal_px
    return np.asarray(1 / np.sqrt(1 + slope_x**2 + slope_y**2), dtype=np.float32)


def _facing(source: Source, normals: Reals, points: Reals) -> Floats:
    """How squarely a face meets the light. Grazing light is favoured: it is what lies on a floor."""
    cosine = np.einsum("fi,fi->f", normals, source.toward(points))
    return np.asarray(np.clip(cosine / 0.12, 0, 1) * (0.8 + 0.2 * cosine))


def _portions(chosen: Mask) -> list[Indices]:
    tiles = np.flatnonzero(chosen)
    return [tiles[at : at + TILES_AT_ONCE] for at in range(0, len(tiles), TILES_AT_ONCE)]
