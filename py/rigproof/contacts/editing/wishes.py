"""The edits that were asked for, checked."""

import math
import re
from dataclasses import dataclass

from rigproof.errors import ArgumentError
from rigproof.formats.bvh.read import MIN_FPS
from rigproof.formats.gltf.animations import MAX_FPS

_END = r"\s*(?:(\d{1,9}(?:[.,]\d{0,9})?|[.,]\d{1,9})\s*(s?))?\s*"
_TRIM = re.compile(f"{_END}:{_END}", re.IGNORECASE | re.ASCII)


@dataclass(frozen=True)
class Trim:
    """Frames run up to, not including, the last, as in `build --frames`. In seconds both ends are kept."""

    first: float
    last: float  # infinite for the clip's end
    in_seconds: bool

    @classmethod
    def read(cls, text: str) -> "Trim":
        """Frames, as "10:90", "10:" or ":90". With an "s" or a decimal point at either end, both are seconds."""
        if not (match := _TRIM.fullmatch(text)) or not (match[1] or match[3]):
            raise ArgumentError(f'trim must be frames such as 10:90, or seconds such as 0.5s:3s, not "{text[:40]}"')
        first, last = (
            float(end.replace(",", ".")) if end else idle for end, idle in ((match[1], 0.0), (match[3], math.inf))
        )
        if first >= last:
            raise ArgumentError(f"trim must end after it begins, and {first:g}:{last:g} keeps nothing")
        return cls(first, last, bool(re.search("[.,sS]", text)))

    def frames(self, fps: float) -> tuple[float, float]:
        """The first and the last that are kept."""
        return (self.first * fps, self.last * fps) if self.in_seconds else (self.first, self.last - 1)


@dataclass(frozen=True)
class Wishes:
    """In the order in which they are carried out."""

    trim: Trim | None = None
    despike: bool = False
    mirror: bool = False
    loop: bool = False
    fps: float | None = None
    in_place: bool = False
    root_motion: bool = False
    ground: bool = False

    def __post_init__(self) -> None:
        if self.in_place and self.root_motion:
            raise ArgumentError("in place and root motion undo each other. Give one of them")
        if self.fps is not None and not MIN_FPS <= self.fps <= MAX_FPS:
            raise ArgumentError(f"fps must be from {MIN_FPS:g} to {MAX_FPS:g}, not {self.fps:g}")

    @property
    def needs_a_body(self) -> bool:
        return self.mirror or self.in_place or self.root_motion or self.ground
