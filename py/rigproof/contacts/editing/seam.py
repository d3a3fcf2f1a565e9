"""A cycle cut from a take, with its last frame made to repeat its first."""

from dataclasses import replace

import numpy as np

from rigproof.contacts.editing.cycle import Cycle
from rigproof.contacts.editing.take import Curves, Take
from rigproof.contacts.soles import HORIZONTAL
from rigproof.maths.arrays import Floats, length
from rigproof.model import Clip, Skeleton

EASE_SECONDS = 0.15  # on each side of the seam, over which the two paces are brought together


def closed(take: Take, cycle: Cycle, skeleton: Skeleton, basis: Floats, advance: Floats) -> Take:
    """What the ends differ by is spread over the cycle. The body still goes `advance` metres along the ground."""
    first, last = cycle.first, cycle.last
    share = np.linspace(-0.5, 0.5, last - first + 1)[:, None, None]
    kink = _kink_shape(last - first + 1, EASE_SECONDS * take.clip.fps)[:, None, None]
    carried = _carried(take.clip, cycle, skeleton, basis, advance)

    def blended(curves: Curves) -> Floats:
        own, moving = curves.values[first : last + 1].copy(), curves.moving
        kept = carried if curves.values is take.clip.translations else np.zeros(own.shape[1:])
        gap = curves.beside(own[0], own[-1]) + kept - own[-1]
        # Half of the gap goes to each end. A quaternion's sign may change on the way, and its correction follows it.
        flips = np.where(np.sum(own[1:] * own[:-1], axis=-1, keepdims=True) < 0, -1.0, 1.0)
        signs = np.cumprod(np.concatenate([flips[:1] ** 2, flips]), axis=0) if curves.kind == "rotation" else share**0
        lap = np.where(np.sum(own[0] * own[-1], -1, keepdims=True) < 0, -1.0, 1.0) if curves.kind == "rotation" else 1.0
        weights = np.where(share < 0, signs * lap, signs * signs[-1])
        new = own + share * weights * gap
        if first > 0 and last + 1 < len(curves.values):
            paces = [_pace(curves, frame) for frame in (first, last)]
            new += kink * weights * (paces[1] - paces[0] * lap) / 2
        new = curves.valid(new)
        new[-1] = new[0] + kept
        own[-1] = own[0] + kept
        smooth = [index for index in moving if not curves.stepped[index]]
        own[:, smooth] = new[:, smooth]
        return own

    return replace(take.changed(blended), sources=take.sources[first : last + 1])


def _pace(curves: Curves, frame: int) -> Floats:
    before, after = curves.beside(curves.values[[frame - 1, frame + 1]], curves.values[frame])
    return np.asarray((after - before) / 2)


def _kink_shape(count: int, frames: float) -> Floats:
    """It is 0 at both ends and in the middle. It leaves the start with a slope of 1, and meets the end with -1."""
    since = np.arange(float(count))
    rise = since * np.maximum(1 - since / max(min(frames, (count - 1) / 2), 1.0), 0.0) ** 2
    return np.asarray(rise + rise[::-1])


def _carried(clip: Clip, cycle: Cycle, skeleton: Skeleton, basis: Floats, advance: Floats) -> Floats:
    """(nodes, 3): the advance in the parent's frame, for each topmost node that travels with the body; or else 0."""
    carried, below = np.zeros(skeleton.translations.shape), set[int]()
    if not advance.any():
        return carried
    ends = [clip.world(skeleton, frame) for frame in (cycle.first, cycle.last)]
    for node in skeleton.order:
        parent = skeleton.parents[node]
        way = basis @ (ends[1][node, :3, 3] - ends[0][node, :3, 3]) * HORIZONTAL
        if parent in below:
            below.add(node)
        elif length(way - advance) < length(way) and np.ptp(clip.translations[:, node], axis=0).any():
            below.add(node)
            carried[node] = np.linalg.pinv(basis @ (ends[0][parent, :3, :3] if parent >= 0 else np.eye(3))) @ advance
    return carried
