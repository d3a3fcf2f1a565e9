"""A take with left and right changed over."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from rigproof.contacts.editing.take import Take
from rigproof.contacts.editing.twins import Twins
from rigproof.maths.arrays import Floats
from rigproof.maths.quaternions import from_matrix, to_matrix
from rigproof.model import Clip, Marker, Skeleton
from rigproof.rig.rig import Rig

SAME = 1e-6  # of a quaternion, or of the largest coordinate: a smaller change is rounding, and is not made

_SIDE = re.compile(
    r"(?<![a-z])(left|right)(?![a-z])|(Left|Right)(?![a-z])|LEFT|RIGHT|[左右]"
    r"|(?<![A-Za-z])[LRlr](?![A-Za-z])|(?<=[a-z])[LR]$"
)
_SIDES = {"left": "right", "Left": "Right", "LEFT": "RIGHT", "左": "右", "L": "R", "l": "r"}
_OTHER_SIDE = _SIDES | {other: one for one, other in _SIDES.items()}


def mirrored(take: Take, skeleton: Skeleton, twins: Twins, with_lengths: bool) -> Take:
    """Each node moves as its twin did. One that has none, such as a sword in one hand, keeps its own motion.

    `with_lengths`, each bone takes its twin's length too, so that a performer's unequal legs mirror exactly.
    """
    old, parents = take.clip, skeleton.parents
    translations, rotations = old.translations.copy(), old.rotations.copy()
    scales, free = None if old.scales is None else old.scales.copy(), set(twins.free)
    for node, twin in enumerate(twins.nodes):
        if parents[twin] != (twins.nodes[parents[node]] if parents[node] >= 0 else -1):
            continue
        into_parent, own = twins.reflections[parents[node]].T, twins.reflections[node]
        signs, twins_signs = (np.where(skeleton.scales[each] < 0, -1.0, 1.0) for each in (node, twin))
        turns = from_matrix(into_parent @ (to_matrix(old.rotations[:, twin]) * twins_signs) @ own * signs)
        _put(rotations[:, node], turns * np.where((turns * rotations[:, node]).sum(-1, keepdims=True) < 0, -1, 1))
        _put(
            translations[:, node],
            old.translations[:, twin] @ into_parent.T
            if with_lengths
            else _places(old, skeleton, twins, node, node in free),
        )
        if scales is not None and old.scales is not None and skeleton.scales[twin].all():
            stretch = np.abs(old.scales[:, twin] / skeleton.scales[twin])[:, np.abs(own).argmax(axis=0)]
            _put(scales[:, node], skeleton.scales[node] * stretch)
    clip = replace(old, translations=translations, rotations=rotations, scales=scales)
    stepped = frozenset((twins.nodes[node], path) for node, path in take.stepped)
    return replace(take, clip=clip, stepped=stepped, mirrored=not take.mirrored)


def _places(clip: Clip, skeleton: Skeleton, twins: Twins, node: int, is_free: bool) -> Floats:
    """A bone keeps its own length, and what stands still in the scene keeps its place."""
    twin, parent = twins.nodes[node], skeleton.parents[node]
    moves, reflection = clip.translations[:, twin], twins.reflections[parent]
    if is_free and (twin != node or (moves != skeleton.translations[node]).any()):
        return np.asarray(moves @ reflection)
    return np.asarray(skeleton.translations[node] + (moves - skeleton.translations[twin]) @ reflection)


def _put(old: Floats, new: Floats) -> None:
    if np.abs(new - old).max() > SAME * np.abs(old).max():
        old[:] = new


def off_the_mirror(rig: Rig, old: Clip, new: Clip, twins: Twins) -> Floats:
    """(main joints, frames, 3): from each one's place in `new` to the mirror image of its twin, in metres."""
    nodes = rig.main_joints
    mirror = rig.basis @ twins.reflections[-1] @ np.linalg.inv(rig.basis)
    images = rig.trace(old, [Marker(twins.nodes[each]) for each in nodes]) @ mirror
    off = images - rig.trace(new, [*map(Marker, nodes)])
    return np.asarray(off - off.mean(axis=(0, 1)) @ (np.eye(3) - mirror) / 2)  # wherever the mirror stands


def other_side(name: str) -> str:
    """Of a morph target or an expression: "blinkLeft" gives "blinkRight", and "Eye_L" gives "Eye_R"."""
    return _SIDE.sub(lambda match: _OTHER_SIDE[match[0]], name)


def with_sides_swapped(take: Take, names: Mapping[int, Sequence[str]]) -> Take:
    """`names` has those of the curves of some channels. Each takes the values of its other side, where it has one."""
    others = dict(take.others)
    for channel, own in names.items():
        order = [own.index(other) if (other := other_side(name)) in own else at for at, name in enumerate(own)]
        others[channel] = replace(others[channel], values=others[channel].values[:, order])
    return replace(take, others=others)
