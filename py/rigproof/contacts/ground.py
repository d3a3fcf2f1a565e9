"""Feet against the ground: what is a stair, and what sinks or floats."""

from dataclasses import dataclass

import numpy as np

from rigproof.contacts.detection import SAME_LEVEL, TOUCH
from rigproof.contacts.footwork import Foot, Footwork
from rigproof.maths.arrays import Floats, lengths
from rigproof.maths.series import Flags, flags_of, median, runs_of

LOWEST_STAIR = 0.11  # of a leg: a level nearer the ground than this is more likely a fault than a step
SAME_PLACE = 0.12  # of a leg: the ground has one height within this
LEAST_TILT, MOST_TILT = 0.004, 0.025  # of a floor that is meant to be level: a quarter of a degree to one and a half
TILT_WAY = 2.0  # legs: a shorter path does not show a tilt
TILT_PLANTS = 40  # that it is read from, at most


@dataclass(frozen=True, eq=False)
class Levels:
    """One foot's heights in metres. Under a plant there is a stair, or else the ground."""

    under: Floats  # (plants,)
    stairs: Flags  # (plants,): that is not the ground
    depth: Floats  # (frames,) below what is under it
    hover: Floats  # (frames,) of a plant above what is under it


def levels_of(work: Footwork) -> dict[str, Levels]:
    size, levels, climbs, grounds = work.rig.leg_length, {}, _climbs(work), _grounds(work)
    unreached = sorted(level for foot in work.feet.values() if climbs for level in _unreached(foot, work.ground))
    for role, foot in work.feet.items():
        supports, height, ground = foot.supports, foot.sole.height, grounds[role]
        beneath, stairs = ground[foot.plants.sum(axis=1) // 2], np.zeros(len(supports), dtype=bool)
        if climbs:
            stairs |= (np.abs(supports - beneath) > LOWEST_STAIR * size) | _on_a_slope(supports, size)
        stairs &= work.edits.ground is None or supports > work.ground
        if unreached:
            near = np.searchsorted(unreached, supports[:, None] + np.array([-0.5, 0.5]) * SAME_LEVEL * size)
            stairs &= near[:, 0] == near[:, 1]
        under = np.where(stairs, supports, beneath)
        for step in work.edits.steps:
            under = np.where(np.abs(supports - step) < np.abs(supports - under), step, under)
        floor, hover = np.minimum(ground, min(work.edits.steps, default=np.inf)), np.zeros(len(height))
        edges = [*foot.plants[:, 0].tolist(), len(height)]
        floor[: edges[0]] = np.minimum(floor[: edges[0]], under[:1].min(initial=np.inf))
        for index, (start, stop) in enumerate(foot.plants.tolist()):
            floor[start:stop], hover[start:stop] = under[index], supports[index] - under[index]
            floor[stop : edges[index + 1]] = min(
                under[index], under[index + 1] if index + 1 < len(under) else floor[-1]
            )
        on_edges = flags_of(foot.plants[under > beneath + LOWEST_STAIR * size], len(height))
        if on_edges.any():  # a heel or a toe may hang over the edge of a step or a rung
            height = np.where(
                on_edges, np.maximum(foot.sole.heights[foot.sole.leg.bearing].max(axis=0), height), height
            )
        levels[role] = Levels(under, under != beneath, floor - height, hover)
    return levels


def _grounds(work: Footwork) -> dict[str, Floats]:
    """Its height under each foot in each frame. A captured floor is often a little tilted along the path walked."""
    feet, size = work.feet.values(), work.rig.leg_length
    level = dict.fromkeys(work.feet, np.full(work.clip.frames, work.ground))
    supports = np.concatenate([foot.supports for foot in feet])
    if (
        work.edits.ground is not None
        or work.rig.floor is not None
        or work.root_velocity is not None
        or len(supports) < 4
    ):
        return level
    places = np.concatenate([foot.sole.points[0, foot.plants.sum(axis=1) // 2, ::2] for foot in feet])
    some = slice(None, None, len(supports) // TILT_PLANTS + 1)
    places, supports = places[some], supports[some]
    apart = lengths(places - places[:, None])
    one, other = divmod(int(apart.argmax()), len(places))
    if apart[one, other] < TILT_WAY * size:
        return level
    way = (places[one] - places[other]) / apart[one, other]
    along = places @ way
    far = along - along[:, None] > size / 2
    tilt = float(median((supports - supports[:, None])[far] / (along - along[:, None])[far]))
    base = float(median(supports - tilt * along))
    if not LEAST_TILT < abs(tilt) < MOST_TILT or median(np.abs(supports - base - tilt * along)) > SAME_LEVEL / 4 * size:
        return level
    return {role: base + tilt * (foot.sole.points[0, :, ::2] @ way) for role, foot in work.feet.items()}


def airborne(work: Footwork) -> Flags:
    """The frames in which nothing bears, and the whole body is clear of the ground."""
    feet, frames = work.feet.values(), work.clip.frames
    clear = work.ground + TOUCH * work.rig.leg_length
    aloft = work.paths[:, :, 1].min(axis=0) > clear
    for foot in feet:
        aloft &= ~flags_of(foot.contacts, frames) & (foot.sole.height > clear)
    for support in work.supports.values():
        aloft &= ~flags_of(support.runs, frames)
    return np.asarray(aloft)


def _climbs(work: Footwork) -> bool:
    """A clip that keeps to one level has no stairs: if that is not the ground, it is too high or too low."""
    supports = np.concatenate([foot.supports for foot in work.feet.values()])
    return len(supports) > 0 and np.ptp(supports) > LOWEST_STAIR * work.rig.leg_length


def _on_a_slope(supports: Floats, size: float) -> Flags:
    """Three plants in a row that each lie above the last, or each below, are on a ramp or on low steps."""
    ways = np.sign(np.diff(supports)) * (np.abs(np.diff(supports)) > SAME_LEVEL * size)
    return flags_of(runs_of(ways[1:] * ways[:-1] > 0) + np.array([0, 2]), len(supports))


def _unreached(foot: Foot, ground: float) -> Floats:
    """The heights that a foot comes to from near the ground without taking a step, or through its own support."""
    size, ball, height, supports = foot.sole.size, foot.sole.points[0, :, ::2], foot.sole.height, foot.supports.tolist()
    edges, pairs = [0, *foot.plants.ravel().tolist(), len(ball)], []
    for index, support in enumerate(supports):
        earlier, start, stop, later = edges[2 * index : 2 * index + 4]
        for way in (np.arange(start, earlier - 1, -1), np.arange(stop - 1, later)):
            strayed = np.maximum.accumulate(lengths(ball[way] - ball[way[0]]))
            if (lowest := height[way[strayed < SAME_PLACE / 2 * size]].min()) < support - 1.5 * SAME_LEVEL * size:
                pairs.append((lowest, support))
        if index + 1 < len(supports) and strayed[-1] < SAME_PLACE * size:
            pairs += [(support, supports[index + 1])] * (abs(supports[index + 1] - support) > SAME_LEVEL * size)
    pairs = [pair for pair in pairs if min(abs(level - ground) for level in pair) < 2 * LOWEST_STAIR * size]
    return np.array([max(pair, key=lambda level: abs(level - ground)) for pair in pairs])
