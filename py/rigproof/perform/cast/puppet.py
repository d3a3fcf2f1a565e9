"""Poses a character's own bones from its stand-in's, with each limb solved onto the stand-in's contact point.

Numbers are floats, for one step of the live scene, or batches with a value for each frame of a film.
A `turn` is a bone's rotation from the character's rest pose, in the world.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rigproof.kinematics.two_bone_core import MAX_EXTENSION, nearest_reach, place_limb
from rigproof.maths.affine import Affine, point_from
from rigproof.maths.scalars import atan2, clamp, larger, sin
from rigproof.maths.vectors import (
    IDENTITY,
    LEFT,
    ZERO,
    Quat,
    Vec,
    add,
    along,
    between,
    cross,
    dot,
    from_axis_angle,
    inverse,
    length,
    lerp,
    multiply,
    normalize,
    rotate,
    scale,
    sub,
    unit,
    unrotate,
)

TRAVEL = -1  # in place of a stand-in's node: the body's place and heading on the floor
FOLD_ROOM = 1.02  # times the nearest that a leg can reach: one leg's shift must not undo another's
FORE_SHARE = 0.42  # of each foreleg in placing a back that bends: they stand straighter, and the nose must arrive
FOREARM_TWIST = 0.7  # radians that a forearm takes of a quarter turn of its hand, so that the wrist is not wrung


class Joint(NamedTuple):
    """A node of the file that the stand-in moves. Those between two joints keep their rest pose."""

    node: int
    follows: int  # a node of the stand-in
    bind: Quat  # the inverse of that node's rotation when it lies as the character rests
    carrier: int  # the joint that it hangs from in the body, or -1
    offset: Vec  # from its carrier, at rest
    above: int  # the joint that it hangs from in the file, or -1
    before: Quat  # its local rotation is `before`, then its turn against `above`, then `after`
    after: Quat
    into_parent: Affine | None  # from its offset from `above` to its translation; None if that never changes


class PuppetLimb(NamedTuple):
    joints: tuple[int, ...]  # the upper bone, the lower one, and any beyond
    contact: Vec  # from the last of them, at rest
    root: int  # nodes of the stand-in
    end: int
    bends: float
    walks: bool


class Finger(NamedTuple):
    """One bone of it. A quadruped's jaw shuts in the same way."""

    node: int
    hand: int
    rest: Quat
    axis: Vec  # in its own space
    flat: float  # radians from rest
    closed: float
    clawed: float


@dataclass(frozen=True)
class Puppet:
    joints: tuple[Joint, ...]  # each after its carrier
    back: tuple[int, ...]  # on four legs: those between the girdles, ending with the one that carries the forelegs
    limbs: tuple[PuppetLimb, ...]  # in the plan's order
    fingers: tuple[Finger, ...]
    riders: tuple[int, ...] = ()  # joints that move as one with their carrier, though the file hangs them elsewhere


class FilePose(NamedTuple):
    """Local transforms by the file's node numbers, under the casting's `placement`. The same nodes in every step."""

    rotations: dict[int, Quat]
    translations: dict[int, Vec]


def pose_puppet(puppet: Puppet, places: Sequence[Vec], rotations: Sequence[Quat], curls: Sequence[float]) -> FilePose:
    """`places` and `rotations` are those of the stand-in's nodes in the world, and `curls` are `ActorState.curls`."""
    joints, heading = puppet.joints, normalize((0.0, rotations[0][1], 0.0, rotations[0][3]))
    turns = [heading if each.follows == TRAVEL else multiply(rotations[each.follows], each.bind) for each in joints]
    at = _placed(joints, turns)
    if puppet.back:
        _lay_back(puppet, turns, at, places)
        at = _placed(joints, turns)
    wrists = [_wrist(joints, limb, turns, places[limb.end]) for limb in puppet.limbs]
    shift = _shift(puppet, at, places, wrists)
    at = [add(place, shift) for place in at]
    for limb, wrist in zip(puppet.limbs, wrists, strict=True):
        _solve(joints, limb, turns, at, wrist, rotate(rotations[limb.root], LEFT))
    for index in puppet.riders:
        turns[index] = turns[carrier := joints[index].carrier]
        at[index] = add(at[carrier], rotate(turns[carrier], joints[index].offset))
    pose = FilePose({}, {})
    for index, joint in enumerate(joints):
        if joint.follows == TRAVEL:
            at[index] = add((places[0][0], 0.0, places[0][2]), rotate(heading, joint.offset))
    for joint, turn, place in zip(joints, turns, at, strict=True):
        above, origin = (IDENTITY, ZERO) if joint.above < 0 else (turns[joint.above], at[joint.above])
        pose.rotations[joint.node] = multiply(multiply(joint.before, multiply(inverse(above), turn)), joint.after)
        if joint.into_parent:
            pose.translations[joint.node] = point_from(joint.into_parent, unrotate(above, sub(place, origin)))
    closing = [larger(curl, 0.0) for curl in curls]
    for node, hand, rest, axis, flat, closed, clawed in puppet.fingers:
        angle = flat + (closed - flat) * closing[hand] + (clawed - flat) * (closing[hand] - curls[hand])
        pose.rotations[node] = multiply(rest, from_axis_angle(axis, angle))
    return pose


def _placed(joints: Sequence[Joint], turns: Sequence[Quat]) -> list[Vec]:
    """From the first joint. Below a limb's root they are not yet right."""
    at: list[Vec] = []
    for joint in joints:
        at.append(ZERO if joint.carrier < 0 else add(at[joint.carrier], rotate(turns[joint.carrier], joint.offset)))
    return at


def _girdle(limbs: Sequence[PuppetLimb], at: Sequence[Vec], places: Sequence[Vec]) -> tuple[Vec, Vec]:
    """The middle of a pair of legs' roots: the character's, and the stand-in's."""
    left, right = limbs
    return lerp(at[left.joints[0]], at[right.joints[0]], 0.5), lerp(places[left.root], places[right.root], 0.5)


def _lay_back(puppet: Puppet, turns: list[Quat], at: Sequence[Vec], places: Sequence[Vec]) -> None:
    """A real spine runs above the stand-in's, and bends elsewhere. Tilt it to bring the shoulders into line."""
    (hind, hind_wanted), (fore, fore_wanted) = (_girdle(puppet.limbs[end::2], at, places) for end in (0, 1))
    chest = at[puppet.back[-1]]
    tilt = between(unit(sub(chest, hind)), unit(sub(sub(fore_wanted, sub(fore, chest)), hind_wanted)))
    for index in puppet.back[:-1]:
        turns[index] = multiply(tilt, turns[index])


def _wrist(joints: Sequence[Joint], limb: PuppetLimb, turns: Sequence[Quat], contact: Vec) -> Vec:
    """Where the lower bone must end."""
    if len(limb.joints) == 2:
        return contact
    place = sub(contact, rotate(turns[limb.joints[-1]], limb.contact))
    for index in limb.joints[3:]:
        place = sub(place, rotate(turns[joints[index].carrier], joints[index].offset))
    return place


def _bones(joints: Sequence[Joint], limb: PuppetLimb) -> tuple[Vec, Vec]:
    """The upper and the lower one, at rest."""
    return joints[limb.joints[1]].offset, joints[limb.joints[2]].offset if len(limb.joints) > 2 else limb.contact


def _shift(puppet: Puppet, at: Sequence[Vec], places: Sequence[Vec], wrists: Sequence[Vec]) -> Vec:
    """Puts the trunk where the stand-in's is, and then as near to each foot, or as far, as its leg needs."""
    legs, shift = [limb for limb in puppet.limbs if limb.walks], ZERO
    shares = (0.5 - FORE_SHARE, FORE_SHARE) * 2 if puppet.back else (1.0 / len(legs),) * len(legs)
    for leg, share in zip(legs, shares, strict=True):
        shift = along(shift, sub(places[leg.root], at[leg.joints[0]]), share)
    for leg, wrist in zip(legs, wrists, strict=False):
        (upper, lower), way = _bones(puppet.joints, leg), sub(wrist, add(at[leg.joints[0]], shift))
        (a, b), far = (length(upper), length(lower)), length(way)
        shift = along(shift, way, 1.0 - clamp(far, FOLD_ROOM * nearest_reach(a, b), MAX_EXTENSION * (a + b)) / far)
    return shift


def _solve(joints: Sequence[Joint], limb: PuppetLimb, turns: list[Quat], at: list[Vec], wrist: Vec, hinge: Vec) -> None:
    (first, second, *beyond), (upper, lower) = limb.joints, _bones(joints, limb)
    root = at[first]
    solved = place_limb(root, wrist, scale(cross(sub(wrist, root), hinge), limb.bends), length(upper), length(lower))
    shin = unit(sub(solved.end, solved.middle))
    turns[first] = multiply(between(unit(rotate(turns[first], upper)), unit(sub(solved.middle, root))), turns[first])
    turns[second] = multiply(between(unit(rotate(turns[second], lower)), shin), turns[second])
    at[second] = solved.middle
    if beyond and not limb.walks:  # by the sine of the twist, which has no jump at a half turn
        x, y, z, w = multiply(turns[beyond[0]], inverse(turns[second]))
        twist = FOREARM_TWIST * sin(2.0 * atan2(dot((x, y, z), shin), w))
        turns[second] = multiply(from_axis_angle(shin, twist), turns[second])
    for index in beyond:
        carrier = joints[index].carrier
        at[index] = add(at[carrier], rotate(turns[carrier], joints[index].offset))
