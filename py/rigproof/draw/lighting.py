"""Lights and skies. Colours multiply and add in display space (sRGB), not in linear light."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from rigproof.model.solids import Point

Reals = NDArray[np.floating]  # 32 or 64 bits; results keep the width
Rgb = tuple[float, float, float]


@dataclass(frozen=True)
class Sun:
    """Light from one direction."""

    towards: Point  # unit, from the ground to the light
    colour: Rgb
    spread: float = 0.03  # how far a shadow's edge blurs, per metre from what throws it

    def toward(self, points: Reals) -> Reals:
        return np.broadcast_to(np.array(self.towards, dtype=points.dtype), points.shape)

    def falloff(self, points: Reals) -> Reals:
        return np.ones(points.shape[:-1], dtype=points.dtype)

    def chart(self, points: Reals) -> tuple[Reals, Reals, Reals, Reals]:
        """Points as the light sees them: across, up, metres away, and the chart's units per metre there."""
        flat = points.reshape(-1, 3)
        u, v, away = ((flat @ axis).reshape(points.shape[:-1]) for axis in self._axes.astype(points.dtype))
        return u, v, away, np.ones_like(u)

    @cached_property
    def _axes(self) -> Reals:
        back = np.array(self.towards)
        across = np.cross(back, np.eye(3)[np.argmin(np.abs(back))])
        across /= np.linalg.norm(across)
        return np.array([across, np.cross(back, across), -back])


@dataclass(frozen=True)
class Lamp:
    """Light from one point."""

    position: Point
    colour: Rgb
    reach: float  # metres at which it has fallen to half
    spread: float = 0.016

    def toward(self, points: Reals) -> Reals:
        back = -self._distance(points)
        return np.stack([offset / back for offset in self._offsets(points)], axis=-1)

    def falloff(self, points: Reals) -> Reals:
        return np.asarray(1 / (1 + (self._distance(points) / self.reach) ** 2))

    def chart(self, points: Reals) -> tuple[Reals, Reals, Reals, Reals]:
        """As `Sun.chart`. Stereographic about straight down: a sphere stays a circle in every direction."""
        x, y, z = self._offsets(points)
        away = self._distance(points)
        scale = 1 / np.maximum(away - y, 0.02 * away)
        return x * scale, z * scale, away, scale

    def _distance(self, points: Reals) -> Reals:
        x, y, z = self._offsets(points)
        return np.asarray(np.sqrt(x * x + y * y + z * z) + 1e-4)

    def _offsets(self, points: Reals) -> list[Reals]:
        """Axis by axis, which is several times faster than subtracting a row of three."""
        return [points[..., axis] - self.position[axis] for axis in range(3)]


Source = Sun | Lamp

SKYLIGHT = Sun((0.0, 1.0, 0.0), (1.0, 1.0, 1.0), spread=0.42)  # throws the soft contact shadow under a figure


@dataclass(frozen=True)
class Lighting:
    """A time of day, and what shines in it."""

    zenith: Rgb
    horizon: Rgb
    haze: Rgb  # what the ground and the far trees fade to
    ambient: Rgb  # on a surface that faces the open sky
    fill: Rgb  # added on figures only, from beside the camera, so that they read in any light
    stars: float = 0.0  # their brightness
    sources: tuple[Source, ...] = ()


def sun_at(azimuth: float, elevation: float, colour: Rgb) -> Sun:
    """Azimuth turns from +Z to +X."""
    level = math.cos(elevation)
    return Sun((level * math.sin(azimuth), math.sin(elevation), level * math.cos(azimuth)), colour)
