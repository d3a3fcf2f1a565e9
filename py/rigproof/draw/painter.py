"""Frames of a model made of solids: the set's plate, the figures' shadows on it, and the figures."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from rigproof.draw.capsules import Capsules, Surface, surfaces
from rigproof.draw.lens import Lens
from rigproof.draw.lighting import Lighting
from rigproof.draw.plate import Plate
from rigproof.draw.tiles import (
    LOCAL_X,
    LOCAL_Y,
    PIXELS_TO_SAMPLES,
    PROBES_TO_SAMPLES,
    Bytes,
    Singles,
    levels_of,
    samples_of,
)
from rigproof.kinematics.rotations import Floats
from rigproof.model.solids import Box, Capsule, Solid, srgb

INK = np.array([0.075, 0.055, 0.06], dtype=np.float32)[:, None, None]
GROUND_SHADE = 0.42  # the share of the sky's light that a figure takes from the ground under it
FAR_LIMB_DARKNESS = 0.30
RING_SIZE = 0.42  # of the radius of the limb that it is on
INK_LIFT_PX = 14  # ink is drawn this much nearer than it is, so that the floor does not cut a paw's outline
FIGURE_BLUR_M = 0.07  # of the edge of the set's shadows on a figure
SMALLEST_SHADOW_M = 0.04  # a capsule that stands out from a larger one by less adds nothing to its shadow
KEY_DIRECTION = (0.42, -0.72, 0.55)  # right, down, towards the eye


@dataclass(frozen=True)
class DrawnLimb:
    """A limb is darker while it is on the far side of its body, and has rings at its joints."""

    nodes: tuple[int, ...]
    rings: tuple[int, ...]
    body: int  # the node that it hangs from, whose +X is the body's left
    side: int  # 1 on the left, -1 on the right


@dataclass(frozen=True)
class Subject:
    solids: tuple[Solid, ...]
    still_nodes: Collection[int]  # boxes on these are drawn only once
    limbs: tuple[DrawnLimb, ...] = ()
    unseen: frozenset[Box] = frozenset()  # these only block light


class Painter:
    """Draws one subject through one lens. A frame depends on its own pose alone, whatever was drawn before it."""

    def __init__(self, subject: Subject, lens: Lens, lighting: Lighting, world: Floats) -> None:
        boxes = [solid for solid in subject.solids if isinstance(solid, Box)]
        fixed = [box for box in boxes if box.node in subject.still_nodes]
        moving = [box for box in boxes if box.node not in subject.still_nodes]
        self.lens, self.lighting = lens, lighting
        self._plate = Plate(fixed, moving, subject.unseen, lens, lighting, world)
        x, y = self._plate.grid.centres[..., None]
        off_axis_px = np.hypot(x + LOCAL_X - lens.width / 2, y + LOCAL_Y - lens.height / 2)
        self._cosines = 1 / np.hypot(1, off_axis_px / lens.focal_px)
        self._figures = _Figures([solid for solid in subject.solids if isinstance(solid, Capsule)], subject.limbs)

    def frame(self, world: Floats) -> Bytes:
        """The pose with these (nodes, 4, 4) world matrices, as yuv420p planes."""
        plate, figures = self._plate, self._figures
        plate.pose(world)
        ends = figures.ends(world, self.lens)
        levels = plate.levels.copy()
        samples = self._shadowed(ends[:, figures.casters], figures.radii[:, figures.casters], levels)
        colours = figures.colours(world, self.lens)
        for surface in surfaces(
            Capsules(ends, figures.radii, colours, figures.groups, self._light_on(ends)), self.lens, plate.grid
        ):
            shown = self._unhidden(surface)
            cover, ink = surface.cover * shown, surface.ink * shown
            rgb = self._shaded(surface)
            rgb *= cover - ink
            rgb += INK * ink
            behind = samples.of(surface.tiles)
            behind *= (1 - cover) @ PIXELS_TO_SAMPLES
            behind += samples_of(rgb)
            levels[surface.tiles] = levels_of(behind)
        return plate.grid.planes(levels)

    def _shadowed(self, ends: Floats, radii: Floats, levels: Bytes) -> "_Patched":
        """Darken `levels` where the figures' shadows fall, and give the samples of the plate with them."""
        plate = self._plate
        shadows = [receivers.shade(ends, radii) for receivers in plate.receivers]
        touched = np.zeros(plate.grid.count, dtype=bool)
        for tiles, _ in shadows:
            touched[tiles] = True
        rows, samples = np.cumsum(touched) - 1, plate.samples[touched]
        for layer, (tiles, dark) in enumerate(shadows):
            samples[rows[tiles]] -= plate.layers[layer, tiles] * (
                dark * (1 if layer else GROUND_SHADE) @ PROBES_TO_SAMPLES
            )
        levels[touched] = levels_of(samples)
        return _Patched(plate.samples, touched, rows, samples)

    def _light_on(self, ends: Floats) -> Floats:
        """For each source, at each end of each capsule: its strength, and that times the way to it in view space."""
        carried = [np.zeros((*ends.shape[:2], 0))]
        for index, source in enumerate(self.lighting.sources):
            passed = self._plate.light_at(index, ends.reshape(-1, 3).astype(np.float32), FIGURE_BLUR_M)
            strength = (source.falloff(ends) * passed.reshape(ends.shape[:2]))[..., None]
            carried += [strength, strength * (source.toward(ends) @ self.lens.axes.T * (1, 1, -1))]
        return np.dstack(carried)

    def _unhidden(self, surface: Surface) -> Singles:
        """The share of each pixel in which the figure is in front of the set."""
        depth = surface.distance * self._cosines[surface.tiles]
        depth *= 1 - (surface.ink > 0.3) * np.float32(INK_LIFT_PX / self.lens.focal_px)
        shown = np.ones(depth.shape, dtype=np.float32)
        doubtful = np.flatnonzero(
            ((depth > self._plate.nearest[surface.tiles, None]) & (surface.cover > 0)).any(axis=1)
        )
        in_front = depth[doubtful, None] < self._plate.depths[surface.tiles[doubtful]]
        shown[doubtful] = in_front.sum(axis=1, dtype=np.float32) / 4
        return shown

    def _shaded(self, surface: Surface) -> Singles:
        """Two tones from the key, a soft turn from the sky, and a bright side towards each source."""
        normal = surface.normal
        facing = np.tensordot(np.array(KEY_DIRECTION, dtype=np.float32), normal, axes=1)
        amounts = [0.80 + 0.14 * facing, np.clip(facing * 2.4 + 0.45, 0.45, 1)]
        for strength, x, y, z in surface.carried.reshape(-1, 4, *facing.shape):
            toward = x * normal[0] + y * normal[1] + z * normal[2]
            amounts.append(np.minimum(np.maximum(toward * 1.3 + strength * 0.3, strength * 0.12), strength * 0.72))
        colours = [self.lighting.ambient, self.lighting.fill, *(source.colour for source in self.lighting.sources)]
        light = np.tensordot(np.array(colours, dtype=np.float32).T, np.array(amounts), axes=1)
        light *= surface.colour + np.float32(0.03)  # even black fur has a sheen
        return np.asarray(light.clip(0, 1, out=light), dtype=np.float32)


@dataclass(frozen=True, eq=False)
class _Patched:
    """Samples of which some tiles have been replaced, without copying the rest."""

    base: Singles
    replaced: np.ndarray
    rows: np.ndarray
    patches: Singles

    def of(self, tiles: np.ndarray) -> Singles:
        samples, replaced = np.take(self.base, tiles, axis=0), self.replaced[tiles]
        samples[replaced] = self.patches[self.rows[tiles[replaced]]]
        return samples


class _Figures:
    """The capsules of a subject as arrays, with a stud added for each ring."""

    def __init__(self, capsules: Sequence[Capsule], limbs: Sequence[DrawnLimb]) -> None:
        rings = [ring for limb in limbs for node in limb.rings if (ring := _ring(node, capsules))]
        drawn = [*capsules, *(ring for ring, _ in rings)]
        self._lifts = np.array([0.0] * len(capsules) + [lift for _, lift in rings])
        self._nodes = np.array([capsule.node for capsule in drawn], dtype=np.intp)
        self._local = np.array([[c.start for c in drawn], [c.end for c in drawn]], dtype=np.float64).reshape(2, -1, 3)
        self._colours = np.array([srgb(capsule.colour) for capsule in drawn]).reshape(-1, 3)
        self._colours[len(capsules) :] = self._colours[len(capsules) :] * 0.9 + 0.14
        self.radii = np.array([[c.start_radius for c in drawn], [c.end_radius for c in drawn]], dtype=np.float64)
        numbers: dict[str | int, int] = {}
        self.groups = np.array([numbers.setdefault(c.group or i, len(numbers)) for i, c in enumerate(drawn)], np.intp)
        self.casters = self._casters()
        limb_of = {node: limb for limb in limbs for node in limb.nodes}
        self._sides = np.array([limb_of[node].side if node in limb_of else 0 for node in self._nodes])
        self._bodies = np.array([limb_of[node].body if node in limb_of else 0 for node in self._nodes], dtype=np.intp)

    def ends(self, world: Floats, lens: Lens) -> Floats:
        matrices = world[self._nodes]
        ends = np.einsum("cij,ecj->eci", matrices[:, :3, :3], self._local) + matrices[:, :3, 3]
        return np.asarray(ends + _toward(lens, ends[0]) * self._lifts[:, None])

    def colours(self, world: Floats, lens: Lens) -> Floats:
        body = world[self._bodies]
        away = -self._sides * np.einsum("ci,ci->c", body[:, :3, 0], _toward(lens, body[:, :3, 3]))
        return np.asarray(self._colours * (1 - FAR_LIMB_DARKNESS * np.clip(away * 1.6, 0, 1))[:, None])

    def _casters(self) -> np.ndarray:
        """The capsules that are not all but inside a larger one on the same node."""
        start, step = self._local[0], self._local[1] - self._local[0]
        offsets = self._local[:, :, None] - start
        t = np.clip((offsets * step).sum(axis=-1) / ((step * step).sum(axis=-1) + 1e-12), 0, 1)
        around = self.radii[0] + t * (self.radii[1] - self.radii[0])
        proud = (np.linalg.norm(offsets - t[..., None] * step, axis=-1) + self.radii[..., None] - around).max(axis=0)
        area = self.radii.sum(axis=0) * (np.linalg.norm(step, axis=-1) + self.radii.sum(axis=0))
        size = np.argsort(np.argsort(area, kind="stable"))
        slight = np.minimum(1.5 * self.radii.max(axis=0), SMALLEST_SHADOW_M)
        inside = (proud < slight) & (self._nodes[:, None] == self._nodes) & (size[:, None] < size)
        return np.flatnonzero(~inside.any(axis=1) & (self._lifts == 0))


def _ring(node: int, capsules: Sequence[Capsule]) -> tuple[Capsule, float] | None:
    """A stud for a joint, and how far to lift it towards the eye so that it lies on the limb's surface."""
    own = [capsule for capsule in capsules if capsule.node == node]
    if not own:
        return None
    bone = min(own, key=lambda capsule: float(np.linalg.norm(capsule.start)))
    radius, origin = bone.start_radius * RING_SIZE, (0.0, 0.0, 0.0)
    return Capsule(node, origin, origin, radius, radius, bone.colour), bone.start_radius * 1.6


def _toward(lens: Lens, points: Floats) -> Floats:
    offsets = np.array(lens.eye) - points
    return np.asarray(offsets / (np.linalg.norm(offsets, axis=-1, keepdims=True) + 1e-9))
