"""The set as one camera sees it, kept as a layer for each light so that a shadow only has to scale one of them."""

from collections.abc import Sequence, Set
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
    Grid,
    Indices,
    Mask,
    Singles,
    flat_samples,
    levels_of,
    samples_of,
)
from rigproof.draw.toon.backdrop import backdrop
from rigproof.draw.toon.box_shadows import BoxShadows, open_sky, probe_blurs
from rigproof.draw.toon.boxes import FARTHEST_M, Boxes, Coverage, Faces, cover
from rigproof.draw.toon.capsule_shadows import Receivers
from rigproof.maths.arrays import Floats
from rigproof.model.solids import Box

if TYPE_CHECKING:
    from rigproof.draw.toon.meshes.scenery import Scenery

OFF_SURFACE_M = 0.004  # probes float by this much, so that a face does not shadow itself
HAZE_M = 22.0  # beyond what the camera looks at: the distance over which the ground fades into the backdrop
FIGURE_BLUR_M = 0.07  # of the edge of the set's shadows on a figure
TILES_AT_ONCE = 2048  # bounds the working memory of a large picture

_PROBES_APART = np.hypot(*(axis[PROBE_PIXELS, None] - axis[PROBE_PIXELS] for axis in (LOCAL_X, LOCAL_Y)))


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
        self._backdrop = np.zeros((count, SAMPLES), dtype=np.float32)
        self._has_backdrop = np.zeros(count, dtype=bool)
        self._beyond = np.zeros((count, SAMPLES), dtype=np.float32)  # what shows of the backdrop
        self._paint = np.zeros((layers, count, SAMPLES), dtype=np.float32)  # surfaces in full light
        self._reach = np.zeros((layers, count, 16), dtype=np.float32)  # light at the probes, past the fixed boxes
        self._passed = np.ones((layers, count, 16), dtype=np.float32)  # its fraction that passes the moving ones
        self._probes = np.zeros((layers, count, 16, 3), dtype=np.float32)
        self.upward = np.zeros((count, 16), dtype=np.float32)  # how squarely each probe faces the sky
        self._blurs = np.zeros(count, dtype=np.float32)
        self.layers = np.zeros((layers, count, SAMPLES), dtype=np.float32)
        self.samples = np.zeros((count, SAMPLES), dtype=np.float32)
        self.levels = np.zeros((count, SAMPLES), dtype=np.uint8)
        self.depths = np.zeros((count, 4, PIXELS), dtype=np.float32)  # metres, at four places in each pixel
        self.nearest = np.zeros(count, dtype=np.float32)
        x, y = self.grid.centres[..., None]
        slope_x, slope_y = (
            (x + LOCAL_X - lens.width / 2) / lens.focal_px,
            (y + LOCAL_Y - lens.height / 2) / lens.focal_px,
        )
        self.cosines = 1 / np.sqrt(1 + slope_x**2 + slope_y**2)  # each pixel's depth per metre from the eye
        self._corners: Floats | None = None  # of the moving boxes, as they were last drawn
        self._under_moving = np.zeros(count, dtype=bool)
        faces = Faces.seen(self._fixed, lens)
        for tiles in _portions(~self._under_moving):
            self._draw(faces, tiles)
        self._farthest_fixed = self.depths.max(axis=(1, 2))
        self._unmixed = np.ones(count, dtype=bool)
        self.pose(world)

    def pose(self, world: Floats, hold_px: float = 0.0) -> bool:
        """Draw the moving boxes again if they have moved by more than `hold_px`, and say if they had."""
        moving = Boxes.posed(self._moving, world)
        slack_m = hold_px * self.lens.focus_m / self.lens.focal_px
        if self._corners is not None and np.abs(moving.corners - self._corners).max(initial=0) <= slack_m:
            return False
        self._corners = moving.corners
        self._moving_shadows = [BoxShadows.of(moving, source) for source in self.lighting.sources]
        under = np.zeros(self.grid.count, dtype=bool)
        shown = Boxes.posed(self._seen_moving, world)
        under[Faces.seen(shown, self.lens).before(self.grid.centres, self._farthest_fixed)] = True
        stale, self._under_moving = under | self._under_moving, under
        faces = Faces.seen(self._fixed.joined(shown), self.lens)
        for tiles in _portions(stale):
            self._draw(faces, tiles)
        for layer, shadows in enumerate(self._moving_shadows, start=1):
            for tiles in _portions(self._reach[layer].any(axis=1)):
                passed = shadows.light_at(self._probes[layer, tiles], self._blurs[tiles])
                stale[tiles] |= (passed != self._passed[layer, tiles]).any(axis=1)
                self._passed[layer, tiles] = passed
        stale, self._unmixed = stale | self._unmixed, np.zeros_like(stale)
        for tiles in _portions(stale):
            layers = self._paint[:, tiles] * ((self._reach[:, tiles] * self._passed[:, tiles]) @ PROBES_TO_SAMPLES)
            samples = layers.sum(axis=0) + self._beyond[tiles]
            self.layers[:, tiles], self.samples[tiles], self.levels[tiles] = layers, samples, levels_of(samples)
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
        paints = flat_samples(self._face_colours(faces))
        normals = np.zeros((self.grid.count, 16, 3), dtype=np.float32)
        self._paint[:, tiles], self._beyond[tiles], self.depths[tiles] = 0, 1, FARTHEST_M
        probe_depths = np.full((self.grid.count, 16), FARTHEST_M, dtype=np.float32)
        for seen in cover(faces, self.grid, tiles):
            self._fill(seen, paints)
            normals[seen.tiles], probe_depths[seen.tiles] = self._surface_at_probes(seen, faces)
        if self._scenery:
            self._draw_scenery(self._scenery, tiles, normals, probe_depths)
        self.nearest[tiles] = self.depths[tiles].min(axis=(1, 2))
        self._show_backdrop(tiles[self._beyond[tiles].max(axis=1) > 0])
        self._light(tiles, normals[tiles], probe_depths[tiles])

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

    def _fill(self, seen: Coverage, paints: Singles) -> None:
        depths = 1 / seen.nearness
        self.depths[seen.tiles] = depths.transpose(1, 0, 2)
        fractions = seen.fractions * np.clip(1 - (depths.min(axis=0) - self.lens.focus_m - 4) / HAZE_M, 0, 1) ** 2
        self._beyond[seen.tiles] = np.maximum(1 - fractions.sum(axis=0), 0) @ PIXELS_TO_SAMPLES
        weights = (fractions * seen.pencil) @ PIXELS_TO_SAMPLES
        self._paint[:, seen.tiles] = (paints[:, seen.faces] * weights).sum(axis=1)

    def _surface_at_probes(self, seen: Coverage, faces: Faces) -> tuple[Singles, Singles]:
        """The normal and depth of the face that covers most of each probe's pixel."""
        fractions = seen.fractions[..., PROBE_PIXELS]
        face = seen.faces[fractions.argmax(axis=0), np.arange(len(seen.tiles))[:, None]]
        x, y = self._probe_pixels(seen.tiles)
        a, b, c = (column[face] for column in faces.nearness.T)
        nearness = np.maximum((a * x + b * y + c) * (fractions.max(axis=0) > 0), 1 / FARTHEST_M)
        # In a corner the face's plane may already be inside its neighbour at the pixel's centre.
        nearest = seen.nearness[..., PROBE_PIXELS].max(axis=0)
        nearness = np.where(nearest < 1.02 * nearness, np.maximum(nearest, nearness), nearness)
        return faces.normals[face].astype(np.float32), (1 / nearness).astype(np.float32)

    def _probe_pixels(self, tiles: Indices) -> tuple[Singles, Singles]:
        x, y = self.grid.centres[:, tiles, None]
        return x + LOCAL_X[PROBE_PIXELS], y + LOCAL_Y[PROBE_PIXELS]

    def _show_backdrop(self, tiles: Indices) -> None:
        if len(new := tiles[~self._has_backdrop[tiles]]):
            self._backdrop[new] = backdrop(self.lens, self.lighting, self.grid.centres[:, new])
            self._has_backdrop[new] = True
        self._beyond[tiles] *= self._backdrop[tiles]

    def _light(self, tiles: Indices, normals: Singles, depths: Singles) -> None:
        x, y = self._probe_pixels(tiles)
        rays = np.stack([x * depths, y * depths, depths], axis=-1) @ self.lens.rays.T.astype(np.float32)
        points = rays + np.array(self.lens.eye, dtype=np.float32) + normals * np.float32(OFF_SURFACE_M)
        solid = depths < FARTHEST_M / 2
        self._blurs[tiles], self.upward[tiles] = probe_blurs(points), np.maximum(normals[..., 1], 0)
        self._reach[0, tiles] = open_sky(self._bulk, points, normals)
        self.receivers[0].place(tiles, points, solid)
        for layer, (source, shadows) in enumerate(zip(self.lighting.sources, self._fixed_shadows, strict=True), 1):
            facing = solid & (np.einsum("tpi,tpi->tp", normals, source.toward(points)) > 0)
            lit = np.flatnonzero(facing.any(axis=1))
            probes, reach = _moved_onto(points, facing), np.zeros_like(depths)
            reach[lit] = source.falloff(probes[lit]) * shadows.light_at(probes[lit], self._blurs[tiles[lit]])
            self._probes[layer, tiles], self._reach[layer, tiles] = probes, reach
            self.receivers[layer].place(tiles, probes, reach > 0.01)


def _moved_onto(points: Singles, wanted: Mask) -> Singles:
    """Put each of the (tiles, 16, 3) probes where the nearest wanted one of its tile is.

    A probe on a face that a light cannot reach would otherwise bleed its darkness onto the lit face beside it.
    """
    mixed, moved = np.flatnonzero(wanted.any(axis=1) & ~wanted.all(axis=1)), points.copy()
    nearest = (_PROBES_APART + ~wanted[mixed, None] * np.float32(100)).argmin(axis=2)
    moved[mixed] = points[mixed[:, None], nearest]
    return moved


def _facing(source: Source, normals: Reals, points: Reals) -> Floats:
    """How squarely a face meets the light. Grazing light is favoured: it is what lies on a floor."""
    cosine = np.einsum("fi,fi->f", normals, source.toward(points))
    return np.asarray(np.clip(cosine / 0.12, 0, 1) * (0.8 + 0.2 * cosine))


def _portions(chosen: Mask) -> list[Indices]:
    tiles = np.flatnonzero(chosen)
    return [tiles[at : at + TILES_AT_ONCE] for at in range(0, len(tiles), TILES_AT_ONCE)]
