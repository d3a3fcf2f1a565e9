"""A take moved as a whole: onto the ground, into place or along its way. Whatever else moves in it goes along."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rigproof.contacts.findings import MAX_DEPTH
from rigproof.contacts.footwork import Footwork, find_footwork
from rigproof.contacts.lock.apply import move_node
from rigproof.contacts.root_conversion import SWAY, belt_path, carried, carriers, root_path, to_root_motion
from rigproof.contacts.soles import HORIZONTAL
from rigproof.kinematics.hierarchy import lineage
from rigproof.maths.arrays import Floats, length
from rigproof.maths.transforms import UP
from rigproof.model import Clip, Marker
from rigproof.rig.bones import root_bone
from rigproof.rig.rig import Rig

ON_THE_FLOOR = 0.01  # of a leg
ROUNDING = 1e-4  # of a leg: a smaller move is not made


def floor_of(work: Footwork) -> float | None:
    """The height that its feet stand on, wherever its mesh stands at rest. None if they never stand."""
    if work.edits.ground is not None:
        return work.edits.ground
    if work.rig.floor is not None:
        work = find_footwork(replace(work.rig, floor=None), work.clip, work.edits)
    return work.ground if any(len(foot.contacts) for foot in work.feet.values()) else None


def leeway(work: Footwork) -> float:
    """In metres: a floor this near to zero is there. A keyed mesh's heels and toes are seldom all on one level."""
    return (ON_THE_FLOOR if work.rig.floor is None else MAX_DEPTH) * work.rig.leg_length


def lifted(rigs: Sequence[Rig], clip: Clip, metres: float) -> Clip:
    """A root bone goes along only if that brings it nearer to the height that it rests at."""
    rig, offset, path = rigs[0], np.tile(metres * UP, (clip.frames, 1)), None
    if (root := root_bone(rig)) is not None:
        astray = rig.trace(clip, [Marker(root)])[0] - rig.basis @ rig.rest[root, :3, 3]
        height = float(np.median(astray[:, 1]))
        path = astray * HORIZONTAL + offset * (abs(height + metres) < abs(height))
    return _with_the_rest(rigs, clip, carried(rig, clip, offset, path), offset)


def in_place(rigs: Sequence[Rig], work: Footwork) -> Clip:
    """A capture has no place of its own, so it is put over the origin."""
    offset = -root_path(work)
    if work.rig.legs[0].clearance is None and np.ptp(offset, axis=0).any():
        start = (work.hips[0] + offset[0]) * HORIZONTAL
        offset -= start * (length(start) > SWAY * work.rig.leg_length)
    return _with_the_rest(rigs, work.clip, carried(work.rig, work.clip, offset, None), offset)


def with_root_motion(rigs: Sequence[Rig], work: Footwork, on_the_hips: bool) -> Clip:
    """`on_the_hips` is for a format that has no root bone."""
    belt = belt_path(work)
    return _with_the_rest(
        rigs, work.clip, carried(work.rig, work.clip, belt, None) if on_the_hips else to_root_motion(work), belt
    )


def _with_the_rest(rigs: Sequence[Rig], old: Clip, new: Clip, offset: Floats) -> Clip:
    """`new` has the first body moved by `offset`. Other bodies, and animated props and handles, follow it."""
    rig, parents, least = rigs[0], rigs[0].skeleton.parents, ROUNDING * rigs[0].leg_length
    above = {node for each in carriers(rig) for node in lineage(parents, each)}
    done = set(carriers(rig)) - {root_bone(rig)}
    tops = {node for other in rigs[1:] for node in carriers(other)}
    moving = np.ptp(old.translations, axis=0).any(axis=1)
    for node in rig.skeleton.order:
        if parents[node] in done:
            done.add(node)
        elif node not in above and (moving[node] or node in tops):
            done.add(node)
            was, now = (rig.trace(each, [Marker(node)])[0] for each in (old, new))
            move_node(rig, new, node, was + offset - now)
    scales = np.abs(rig.basis @ np.concatenate([rig.rest[:, :3, :3], np.eye(3)[None]])[list(parents)]).max(axis=(1, 2))
    same = np.abs(new.translations - old.translations).max(axis=(0, 2)) * scales < least
    new.translations[:, same] = old.translations[:, same]
    return new
