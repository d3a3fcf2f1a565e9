"""The picture as tiles of 8 by 8 pixels, so that NumPy works only where something is, and on many places at once.

A tile's colour is one row of 96 numbers: 64 of luma, then 16 each of the two chromas (BT.709, 4:2:0). They are
stored without their offsets, so that rows add and scale as light does and reach the encoder without conversion.
Light changes slowly, and is worked out at 16 *probes* in a tile.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Singles = NDArray[np.float32]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
Bytes = NDArray[np.uint8]

SIDE = 8
PIXELS = SIDE * SIDE
SAMPLES = 96
HALF_DIAGONAL_PX = 5.0  # from a tile's centre to its farthest pixel's
TILES_IN_CACHE = 256  # drawn at once: their working arrays then fit in a core's own cache

# Pixel centres, from the centre of their tile.
LOCAL_X = np.tile(np.arange(SIDE, dtype=np.float32) - 3.5, SIDE)
LOCAL_Y = np.repeat(np.arange(SIDE, dtype=np.float32) - 3.5, SIDE)

_PROBE_STEPS = np.array([0, 2, 5, 7])
PROBE_PIXELS = (_PROBE_STEPS[:, None] * SIDE + _PROBE_STEPS).ravel()

_HALVE = np.repeat(np.eye(4), 2, axis=0) / 2
_TO_CHROMA = np.kron(_HALVE, _HALVE).astype(np.float32)
_BETWEEN_PROBES = np.array([np.interp(np.arange(SIDE), _PROBE_STEPS, row) for row in np.eye(4)])

# Matrices that take one number per pixel, or per probe, to one per sample.
PIXELS_TO_SAMPLES = np.hstack([np.eye(PIXELS), _TO_CHROMA, _TO_CHROMA]).astype(np.float32)
PROBES_TO_SAMPLES = (np.kron(_BETWEEN_PROBES, _BETWEEN_PROBES) @ PIXELS_TO_SAMPLES).astype(np.float32)

_LUMA = np.array([0.2126, 0.7152, 0.0722])
RGB_TO_YUV = np.array([219 * _LUMA, 224 * (np.eye(3)[2] - _LUMA) / 1.8556, 224 * (np.eye(3)[0] - _LUMA) / 1.5748])
_CHANNEL = np.repeat([0, 1, 2], [64, 16, 16])
OFFSETS = np.array([16.5, 128.5, 128.5], dtype=np.float32)[_CHANNEL]  # the halves round to the nearest level


@dataclass(frozen=True)
class Grid:
    """Tiles are numbered along rows. The last row and column may hang over the picture's edge."""

    width: int
    height: int

    @property
    def columns(self) -> int:
        return -(-self.width // SIDE)

    @property
    def rows(self) -> int:
        return -(-self.height // SIDE)

    @property
    def count(self) -> int:
        return self.rows * self.columns

    @cached_property
    def centres(self) -> Singles:
        """(2, tiles): x and y in pixels."""
        row, column = np.divmod(np.arange(self.count), self.columns)
        return np.array([column * SIDE + SIDE / 2, row * SIDE + SIDE / 2], dtype=np.float32)


def flat_samples(rgb: NDArray[np.floating]) -> Singles:
    """(..., 3) colours, each as the (..., 96) samples of a tile filled with it."""
    return np.take((rgb @ RGB_TO_YUV.T).astype(np.float32), _CHANNEL, axis=-1)


def samples_of(rgb: Singles) -> Singles:
    """(3, tiles, 64) pixels as (tiles, 96) samples."""
    y, u, v = (RGB_TO_YUV.astype(np.float32) @ rgb.reshape(3, -1)).reshape(rgb.shape)
    return np.concatenate([y, u @ _TO_CHROMA, v @ _TO_CHROMA], axis=1)


def levels_of(samples: Singles) -> Bytes:
    return np.asarray(np.clip(samples + OFFSETS, 16, 240), dtype=np.uint8)


def runs(counts: Indices) -> tuple[Indices, Indices]:
    """For runs of these lengths laid end to end: each element's run, and its place in that run."""
    run = np.repeat(np.arange(len(counts)), counts)
    return run, np.arange(len(run)) - (np.cumsum(counts) - counts)[run]


def order_of(numbers: Indices) -> Indices:
    """The stable order of whole numbers from 0 up. NumPy sorts 16-bit keys by radix, in a fraction of the time."""
    return np.argsort(numbers.astype(np.min_scalar_type(numbers.max(initial=0))), kind="stable")


def by_tile(tile_of_pair: Indices) -> tuple[Indices, Indices, Indices]:
    """Sort (tile, shape) pairs: the tiles, where each one's pairs begin and the last one's end, and the order."""
    counts = np.bincount(tile_of_pair)
    tiles = np.flatnonzero(counts > 0)
    return tiles, np.concatenate([[0], np.cumsum(counts[tiles])]), order_of(tile_of_pair)
