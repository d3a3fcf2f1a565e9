"""A stretch of one shot, as a job that any worker can draw and encode."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from rigproof.draw.camera import Lens
from rigproof.draw.framing import Shot, lenses_of
from rigproof.draw.lighting import Lighting
from rigproof.draw.render_setup import SKIES, lighting_of, subject_of
from rigproof.draw.tiles import Bytes
from rigproof.draw.toon.subject import Subject
from rigproof.film.encoding import KEYFRAME_EVERY, encode_segment
from rigproof.maths.arrays import Floats
from rigproof.model import Clip, Skeleton
from rigproof.model.solids import Box, Capsule, Solid
from rigproof.perform.performance import Performance

if TYPE_CHECKING:
    from rigproof.draw.toon.renderer import Renderer

SEGMENT_FRAMES = 5 * KEYFRAME_EVERY  # never by the number of cores: the film must not depend on it
ONE_OF_EACH_SOLID = (Box(0, (0, 0, 0), (1, 1, 1), "#ffffff"), Capsule(0, (0, 0, 0), (0, 1, 0), 0.5, 0.5, "#ffffff"))

_kept = threading.local()


@dataclass(frozen=True, eq=False)
class Segment:
    subject: Subject
    lenses: tuple[tuple[Lens, int], ...]  # each with its number of frames
    lighting: Lighting
    skeleton: Skeleton
    clip: Clip  # of these frames alone
    draft: bool


def segments_of(performance: Performance, shots: Sequence[Shot], frames: range, draft: bool) -> Iterator[Segment]:
    clip, lighting = performance.clip, lighting_of(performance.score, shots[0].lens)
    for shot in shots:
        subject, stop = subject_of(performance, shot), min(shot.frames.stop, frames.stop)
        for first in range(max(shot.frames.start, frames.start), stop, SEGMENT_FRAMES):
            part = slice(first, min(first + SEGMENT_FRAMES, stop))
            scales = None if clip.scales is None else clip.scales[part]
            cut = replace(clip, translations=clip.translations[part], rotations=clip.rotations[part], scales=scales)
            lenses = tuple((lens, len(run)) for lens, run in lenses_of([shot], range(part.start, part.stop)))
            yield Segment(subject, lenses, lighting, performance.model.skeleton, cut, draft)


def pictures_of(segment: Segment) -> Iterator[Bytes]:
    worlds = segment.clip.world(segment.skeleton)
    for lens, count in segment.lenses:
        yield from _renderer(segment, lens, worlds[0]).frames(worlds[:count])
        worlds = worlds[count:]


def render_segment(segment: Segment) -> bytes:
    lens, _ = segment.lenses[0]
    return encode_segment(pictures_of(segment), lens.width, lens.height, round(segment.clip.fps), segment.draft)


def load_renderer(solid: Solid) -> None:
    """Draw one solid in a tiny picture, so that Numba and the loops for its kind are loaded, or compiled if new."""
    from rigproof.draw.toon.renderer import Renderer

    lens, world = Lens((0, 0, 3), (0, 0, 0), 30, 16, 16), np.eye(4)[None]
    Renderer(Subject((solid,), (0,)), lens, SKIES["day"], world).frame(world)


def _renderer(segment: Segment, lens: Lens, world: Floats) -> "Renderer":
    """The last one is kept, since drawing the set costs as much as a segment. What it draws is the same either way."""
    from rigproof.draw.toon.renderer import Renderer  # late: only a process that draws waits for Numba

    key = (segment.subject, lens, segment.lighting, world[list(segment.subject.still_nodes)].tobytes())
    if getattr(_kept, "key", None) != key:
        _kept.key = _kept.renderer = None
        _kept.key, _kept.renderer = key, Renderer(segment.subject, lens, segment.lighting, world)
    renderer: Renderer = _kept.renderer
    return renderer
