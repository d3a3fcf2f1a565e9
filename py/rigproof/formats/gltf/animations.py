"""A file's animations: their keys as stored, and sampled into clips."""

import re
from collections.abc import Container
from dataclasses import dataclass

import numpy as np

from rigproof.errors import ArgumentError, InputError, suggest
from rigproof.formats.gltf.accessors import WIDTHS, Accessors
from rigproof.formats.gltf.entry import Entry
from rigproof.formats.gltf.limits import MAX_CLIP_TRANSFORMS
from rigproof.maths.arrays import Floats
from rigproof.maths.easing import smoothstep
from rigproof.maths.quaternions import normalize
from rigproof.model import Clip, Skeleton

DEFAULT_FPS = 30.0  # for a single pose, and for keys that lie on no grid
MAX_FPS = 1000.0  # keys at a higher rate mark an instant jump, and do not set the frame rate
ON_GRID = 0.02  # how far a key may lie from a frame, in frames, on top of float32 rounding

_COMMON_FPS = (24.0, 30.0, 25.0, 60.0, 50.0, 120.0)
_WIDTHS = {"translation": 3, "rotation": 4, "scale": 3}
_POINTER = re.compile(r"/nodes/([0-9]{1,9})/(translation|rotation|scale)")
_INTERPOLATIONS = ("LINEAR", "STEP", "CUBICSPLINE")


@dataclass(frozen=True, eq=False)
class Track:
    node: int
    path: str  # "translation", "rotation" or "scale"
    interpolation: str
    times: Floats  # (keys,), seconds, never decreasing
    stored: Floats  # (keys, width); a cubic spline has three rows a key: in-tangent, value, out-tangent

    @property
    def values(self) -> Floats:
        return self.stored[1::3] if self.interpolation == "CUBICSPLINE" else self.stored

    def sample(self, times: Floats, snap: float = 0.0) -> Floats:
        """A time within `snap` seconds of a key gets that key's value. Beyond the keys, the nearest one holds."""
        values = self.values
        before = np.maximum(np.searchsorted(self.times, times + snap, side="right") - 1, 0)
        after = np.minimum(before + 1, len(self.times) - 1)
        span, since = (self.times[after] - self.times[before])[:, None], (times - self.times[before])[:, None]
        between = (span > 0) & (since > snap)
        if self.interpolation == "STEP" or not between.any():
            sampled = values[before]
        else:
            sampled = self._blend(before, after, np.where(between, since / np.where(between, span, 1.0), 0.0), span)
        return normalize(sampled) if self.path == "rotation" else sampled

    def _blend(self, before: np.ndarray, after: np.ndarray, t: Floats, span: Floats) -> Floats:
        start, end = self.values[before], self.values[after]
        if self.interpolation == "CUBICSPLINE":
            leaving, arriving = self.stored[3 * before + 2] * span, self.stored[3 * after] * span
            eased = smoothstep(t)
            return np.asarray(start + eased * (end - start) + t * (t - 1) * ((t - 1) * leaving + t * arriving))
        if self.path != "rotation":
            return np.asarray(start + t * (end - start))
        start, end = normalize(start), normalize(end)
        cosine = np.sum(start * end, axis=1, keepdims=True)
        angle = np.maximum(np.arccos(np.minimum(np.abs(cosine), 1.0)), 1e-9)
        return np.asarray((np.sin((1 - t) * angle) * start + np.sin(t * angle) * np.copysign(1, cosine) * end) / angle)


@dataclass(frozen=True, eq=False)
class Animation:
    file: str
    name: str
    tracks: tuple[Track, ...]
    other_channels: int = 0  # those that move no node: morph weights, material pointers

    @property
    def span(self) -> tuple[float, float]:
        """The times of the first and the last key."""
        first = min((track.times[0] for track in self.tracks), default=0.0)
        return float(first), float(max((track.times[-1] for track in self.tracks), default=0.0))

    def poses(
        self, skeleton: Skeleton, times: Floats, snap: float = 0.0, nodes: Container[int] | None = None
    ) -> tuple[Floats, Floats, Floats]:
        """Translations, rotations and scales, (times, nodes, width). With `nodes`, all others stay at rest."""
        rest = {"translation": skeleton.translations, "rotation": skeleton.rotations, "scale": skeleton.scales}
        posed = {path: np.repeat(values[None], len(times), axis=0) for path, values in rest.items()}
        for track in self.tracks:
            if nodes is None or track.node in nodes:
                posed[track.path][:, track.node] = track.sample(times, snap)
        return posed["translation"], posed["rotation"], posed["scale"]

    def clip(self, skeleton: Skeleton, fps: float | None = None) -> Clip:
        """Frame 0 is the first key. With no `fps`, the rate is that of the keys, and frames fall exactly on them."""
        if fps is not None and not 0 < fps < np.inf:
            raise ArgumentError(f"fps must be a positive number, not {fps}")
        rate = fps or self.key_rate()
        translations, rotations, scales = self.poses(skeleton, *self.frame_times(skeleton, rate))
        scaled = any(track.path == "scale" for track in self.tracks)
        return Clip(self.name, rate, translations, rotations, scales if scaled else None)

    def frame_times(self, skeleton: Skeleton, rate: float) -> tuple[Floats, float]:
        """Each frame's time in seconds, and the tolerance within which a frame counts as on a key."""
        first, last = self.span
        slack = _slack(rate, max(abs(first), abs(last)))
        frames = int(np.ceil((last - first - slack) * rate)) + 1
        if frames * len(skeleton.names) > MAX_CLIP_TRANSFORMS:
            cause = f"{frames:,} frames of {len(skeleton.names):,} nodes are over the limit of {MAX_CLIP_TRANSFORMS:,}"
            raise InputError(self.file, cause, "Split it into shorter clips.", f'animation "{self.name}"')
        return first + np.arange(frames) / rate, slack

    def key_rate(self) -> float:
        """The rate of evenly spaced keys; for sparse ones, a common rate on whose frames they all lie."""
        keys = np.sort(np.concatenate([np.zeros(0), *(track.times for track in self.tracks)]))
        keys = keys[np.diff(keys, prepend=-np.inf) > 0.5 / MAX_FPS]
        if len(keys) < 2:
            return DEFAULT_FPS
        since = keys - keys[0]
        even = (len(keys) - 1) / since[-1]
        finest = round(since[-1] / np.diff(keys).min()) / since[-1]
        own = [round(even), round(even, 3), even]
        if even < 1 or (even < min(_COMMON_FPS) / 4 and self._has_curves()):
            own = []  # a few far-apart keys: the curves between them need more frames
        for rate in (*own, *_COMMON_FPS, *([round(finest), finest] if finest > min(_COMMON_FPS) else [])):
            if np.abs(since - np.round(since * rate) / rate).max() <= _slack(rate, np.abs(keys).max()):
                return float(rate)
        return float(min(max(DEFAULT_FPS, np.ceil(even)), MAX_FPS))

    def _has_curves(self) -> bool:
        return any(track.interpolation != "LINEAR" for track in self.tracks)


def node_target(channel: Entry) -> tuple[int, str] | None:
    """The node that a channel moves and the property, named directly or by KHR_animation_pointer; or else None."""
    target = channel.child("target")
    if (path := target.text("path")) in _WIDTHS and "node" in target:
        return target.index("node", "nodes"), path
    pointer = target.extension("KHR_animation_pointer")
    match = _POINTER.fullmatch(pointer.text("pointer", "")) if pointer else None
    return (int(match[1]), match[2]) if match and int(match[1]) < len(channel.root.items("nodes")) else None


def read_animation(animation: Entry, number: int, accessors: Accessors) -> Animation:
    channels, ordered = animation.children("channels"), set[int]()
    targets = ((channel, target) for channel in channels if (target := node_target(channel)))
    tracks = tuple(read_track(animation, channel, *target, accessors, ordered) for channel, target in targets)
    return Animation(animation.file, animation.name(f"animation {number}"), tracks, len(channels) - len(tracks))


def read_track(
    animation: Entry, channel: Entry, node: int, path: str, accessors: Accessors, ordered: set[int]
) -> Track:
    """Any other `path` than a node's has as many numbers a key as are stored. `ordered` are times already checked."""
    if (chosen := channel.integer("sampler")) >= (count := len(animation.items("samplers"))):
        raise channel.error(f"it refers to sampler {chosen}, but there are {count}", key="sampler")
    sampler = animation.at("samplers", chosen)
    interpolation = sampler.text("interpolation", "LINEAR")
    if interpolation not in _INTERPOLATIONS:
        cause = f'"{interpolation[:40]}" is not an interpolation'
        raise sampler.error(cause, suggest(interpolation[:40], _INTERPOLATIONS), "interpolation")
    times = accessors.floats(sampler, "input", 1)[:, 0]
    stored = accessors.floats(sampler, "output", *((_WIDTHS[path],) if path in _WIDTHS else WIDTHS.values()))
    accessors.spend(channel, len(stored))  # counted for each channel, even where they share their keys
    if sampler.integer("input") not in ordered and (times[1:] < times[:-1]).any():
        raise sampler.error("its key times run backwards", key="input")
    ordered.add(sampler.integer("input"))
    rows = len(times) * (3 if interpolation == "CUBICSPLINE" else 1)
    if len(stored) % rows or (path in _WIDTHS and len(stored) != rows):
        raise sampler.error(f"it has {len(times):,} key times but {len(stored):,} values")
    return Track(node, path, interpolation, times, stored.reshape(rows, -1))


def _slack(rate: float, latest: float) -> float:
    return min(ON_GRID / rate + latest * float(np.finfo(np.float32).eps), 0.4 / rate)
