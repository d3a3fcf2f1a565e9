"""Frames of a model: the set's plate, the figures' shadows on it, and the figures, which are capsules or meshes."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from rigproof.draw.camera import Lens
from rigproof.draw.lighting import Lighting
from rigproof.draw.tiles import PROBES_TO_SAMPLES, SAMPLES, TILES_IN_CACHE, Bytes, Indices, Mask, Singles
from rigproof.draw.toon.actors import FIGURE_HOLD_PX, MovingCapsules
from rigproof.draw.toon.capsules import Surface
from rigproof.draw.toon.painting import darken, lay_over, lit, planes_of, store
from rigproof.draw.toon.plate import Plate
from rigproof.draw.toon.subject import ActorCapsules, Subject
from rigproof.maths.arrays import Floats
from rigproof.model.solids import Box, Capsule

if TYPE_CHECKING:
    from rigproof.draw.toon.meshes.subject import SubjectMeshes


class Shadow(Protocol):
    """In one light."""

    falls: Mask  # (tiles,)
    dark: Singles  # (tiles, 16): from 0 to 1, in the tiles where it falls


class Figures(Protocol):
    """All the moving things of one kind."""

    @property
    def shades(self) -> Sequence[Shadow]:
        """One for each of the plate's layers."""

    def follow(self, world: Floats, stale: Mask) -> Indices:
        """Take a pose. Mark as stale the tiles in which the figures change, and give those in which shadows do."""

    def surfaces(self, wanted: Mask) -> Iterator[Surface]:
        """Of the wanted tiles, those in which anything may show. The set already hides what it should."""


class Renderer:
    """Draws one subject through one lens, as yuv420p planes. A pose is (nodes, 4, 4) world matrices."""

    def __init__(self, subject: Subject, lens: Lens, lighting: Lighting, world: Floats) -> None:
        boxes = [solid for solid in subject.solids if isinstance(solid, Box)]
        fixed = [box for box in boxes if box.node in subject.still_nodes]
        moving = [box for box in boxes if box.node not in subject.still_nodes]
        self._meshes = _meshes_of(subject, lens, world)
        scenery = self._meshes.scenery if self._meshes else None
        self._plate = Plate(fixed, moving, subject.unseen, lens, lighting, world, scenery)
        self._capsules = ActorCapsules([solid for solid in subject.solids if isinstance(solid, Capsule)], subject.limbs)

    def frame(self, world: Floats) -> Bytes:
        return next(self.frames([world]))

    def frames(self, worlds: Iterable[Floats]) -> Iterator[Bytes]:
        """Each frame redraws only the tiles that differ from the one before. Nothing carries over between calls."""
        canvas = None
        for world in worlds:
            if self._plate.pose(world, FIGURE_HOLD_PX if canvas else 0) or canvas is None:
                canvas = self._canvas(world)
            canvas.follow(world)
            yield planes_of(self._plate.grid, canvas.levels)

    def _canvas(self, world: Floats) -> "_Canvas":
        plate, meshes = self._plate, self._meshes
        figures: list[Figures] = [MovingCapsules(self._capsules, plate, world)] if len(self._capsules.nodes) else []
        if meshes is None:
            return _Canvas(plate, figures, ())
        return _Canvas(plate, [*figures, *meshes.moving(plate, world)], meshes.scenery_shades(plate))


def _meshes_of(subject: Subject, lens: Lens, world: Floats) -> "SubjectMeshes | None":
    if not (figures := [figure for figure in subject.figures if figure.meshes]):
        return None
    from rigproof.draw.toon.meshes.subject import SubjectMeshes

    return SubjectMeshes(figures, set(subject.still_nodes), lens, world)


class _Canvas:
    """The figures and their shadows over a plate that holds still."""

    def __init__(self, plate: Plate, figures: list[Figures], scenery_shades: Sequence[Shadow]) -> None:
        self._plate, self._figures, count = plate, figures, plate.grid.count
        by_kind = [kind.shades for kind in figures] + ([scenery_shades] if scenery_shades else [])
        self._shades = list(zip(*by_kind, strict=True))  # by light
        self._covered = np.zeros(count, dtype=bool)
        self._paint = np.empty((count, SAMPLES), dtype=np.float32)  # of the figures, in the tiles that they cover
        self._through = np.empty((count, SAMPLES), dtype=np.float32)  # the fraction of the set that shows there
        self.levels = plate.levels.copy()
        for shade in scenery_shades:
            self._compose(np.flatnonzero(shade.falls))

    def follow(self, world: Floats) -> None:
        stale = np.zeros(len(self._covered), dtype=bool)
        shaded = [kind.follow(world, stale) for kind in self._figures]
        if stale.any():
            self._draw_figures(stale)
        for tiles in shaded:
            stale[tiles] = True
        self._compose(np.flatnonzero(stale))

    def _draw_figures(self, stale: Mask) -> None:
        """Every kind of figure is lit here. Where two kinds meet, each pixel has the nearer one over the other."""
        self._covered[stale] = False
        under: list[_Lit] = []
        for kind in self._figures:
            drawn = []
            for surface in kind.surfaces(stale):
                rgb = lit(self._plate.lighting, surface)
                drawn.append(own := _Lit(surface.tiles, rgb, surface.cover, surface.distance))
                if self._covered[own.tiles].any():
                    for other in under:
                        _merge(own, other)
                self._covered[own.tiles] = True
                store(own.tiles, own.rgb, own.cover, self._paint, self._through)
            under = drawn

    def _compose(self, tiles: Indices) -> None:
        plate = self._plate
        for first in range(0, len(tiles), 4 * TILES_IN_CACHE):
            some = tiles[first : first + 4 * TILES_IN_CACHE]
            samples = np.take(plate.samples, some, axis=0)
            # The soft shade comes last and dims whatever light is left, so that it grounds a paw in lamplight too.
            for layer, shades in reversed(list(enumerate(self._shades))):
                rows, dark = _darkest(shades, some)
                darken(samples, rows, dark @ PROBES_TO_SAMPLES, plate.layers[layer], some, layer == 0)
            lay_over(samples, some, self._covered, self._paint, self._through, self.levels)


class _Lit(NamedTuple):
    tiles: Indices
    rgb: Singles  # (3, tiles, 64), times the cover
    cover: Singles
    distance: Singles


def _merge(own: _Lit, other: _Lit) -> None:
    """Put `other` into `own`, in the tiles that they share."""
    _, rows, others = np.intersect1d(own.tiles, other.tiles, assume_unique=True, return_indices=True)
    in_front, ours, theirs = own.distance[rows] < other.distance[others], own.cover[rows], other.cover[others]
    kept, added = np.where(in_front, 1, 1 - theirs), np.where(in_front, 1 - ours, 1)
    own.rgb[:, rows], own.cover[rows] = (
        own.rgb[:, rows] * kept + other.rgb[:, others] * added,
        ours + theirs * (1 - ours),
    )


def _darkest(shades: Sequence[Shadow], tiles: Indices) -> tuple[Indices, Singles]:
    """Those of the tiles on which any of the shadows falls, by their places, and the darkness of their probes."""
    rows = np.flatnonzero(np.any([shade.falls[tiles] for shade in shades], axis=0))
    if len(shades) == 1:
        return rows, np.take(shades[0].dark, tiles[rows], axis=0)
    return rows, np.max([np.where(own.falls[tiles[rows], None], own.dark[tiles[rows]], 0) for own in shades], axis=0)
