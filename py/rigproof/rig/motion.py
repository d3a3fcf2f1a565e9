"""A clip read by role, so that it no longer depends on its skeleton, and its pose put on another body."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from rigproof.maths.arrays import Floats, crosses, dots, lengths, turn_between, units
from rigproof.model import Clip
from rigproof.rig.bones import PELVIS, Bones, limb_roles
from rigproof.rig.posed import Posed, between_thighs, turned
from rigproof.rig.reach import reach_limb

ALIGNED = 0.9999  # cosine: a bone within a degree of its next joint points at it

_OPTIONAL = ("Metacarpal", "Proximal", "Intermediate", "Distal", "jaw")  # left unkeyed where the source has none


@dataclass(frozen=True, eq=False)
class Motion:
    """In its body's space: see `Bones`."""

    bones: Bones
    rotations: Mapping[str, Floats]  # (frames, 3, 3), of each bone from the T-pose
    joints: Mapping[str, Floats]  # (frames, 3)
    ends: Mapping[str, Floats]  # (frames, 3): where each limb ends, by its role

    @property
    def hips(self) -> Floats:
        """(frames, 3): between the tops of the thighs."""
        return between_thighs(self.joints)


def read_motion(bones: Bones, clip: Clip, start: int = 0) -> Motion:
    """The frames before `start` are no part of the motion, and take its first pose."""
    rig, into_body = bones.rig, bones.to_body[:3, :3]
    tips = {limb.role: limb.end for limb in rig.limbs if limb.role in bones.ends and limb.role not in bones}
    nodes = sorted({bone.node for bone in bones.by_name.values()} | {tip.node for tip in tips.values()})
    axes, origins = np.empty((len(nodes), 3, 3, clip.frames)), np.empty((len(nodes), 3, clip.frames))
    for block, linear, origin in clip.world_blocks(rig.skeleton, set(nodes), set(nodes), into_body):
        axes[..., block], origins[..., block] = [linear[node] for node in nodes], [origin[node] for node in nodes]
    axes[..., :start], origins[..., :start] = axes[..., start, None], origins[..., start, None]
    places = [nodes.index(bone.node) for bone in bones.by_name.values()]
    joints = dict(zip(bones.by_name, origins[places].mT, strict=True))
    ends = {role: joints[role] for role in bones.ends if role in joints}
    for role, (node, offset) in tips.items():
        ends[role] = (origins[nodes.index(node)] + np.array(offset) @ axes[nodes.index(node)]).T
    axes /= np.maximum(np.sqrt(np.einsum("nijf,nijf->njf", axes, axes)), 1e-30)[:, None]
    at_rest = units((into_body @ rig.rest[nodes, :3, :3]).mT)[places]
    from_t_pose = at_rest @ [bone.frame for bone in bones.by_name.values()]
    stacked = (from_t_pose.mT[:, None] @ axes[places]).transpose(0, 3, 1, 2)
    motion = Motion(bones, rotations := dict(zip(bones.by_name, stacked, strict=True)), joints, ends)
    for role in ends:
        rotations |= _pointed(motion, role)
    return motion


def _pointed(motion: Motion, role: str) -> dict[str, Floats]:
    """A limb's bones point at their next joints, even where helper bones or a loose foot bend it between them."""
    bones, rotations = motion.bones, {}
    names = [name for name in bones.of_limb(role) if name != role]
    onward = [*((bones[name].joint, motion.joints[name]) for name in names[1:]), (bones.ends[role], motion.ends[role])]
    for name, (at_rest, now) in zip(names, onward, strict=False):
        own = turned(motion.rotations[name], units(at_rest - bones[name].joint) @ bones[name].frame)
        if dots(own, true := units(now - motion.joints[name])).min() < ALIGNED:
            rotations[name] = turn_between(own, true) @ motion.rotations[name]
    return rotations


def copy_pose(motion: Motion, bones: Bones, hips: Floats) -> Posed:
    """The same rotations on another body, with the point between its thighs on the path `hips`."""
    wanted = dict(motion.rotations) | _trunk(motion, bones)
    for role in bones.ends.keys() & motion.ends.keys():
        wanted |= _limb(motion, bones, role)
    rotations: dict[str, Floats] = {}
    for name, bone in bones.by_name.items():
        if name in bones.twists or name in bones.strays:
            continue
        if name in wanted:
            rotations[name] = wanted[name] @ bone.frame.T
        elif not name.endswith(_OPTIONAL) or any(each in wanted for each in bones.below(name)):
            rotations[name] = rotations[bone.parent]
    posed = Posed(bones, rotations, hips)
    for role in sorted((bones.bird_legs ^ motion.bones.bird_legs) & bones.ends.keys() & motion.ends.keys()):
        _fold_own_way(motion, posed, role)
    return posed


def _fold_own_way(motion: Motion, posed: Posed, role: str) -> None:
    """A leg that bends the other way from the source's copies only where it reaches."""
    bones, (upper, lower, _) = posed.bones, limb_roles(role)
    if lower not in bones:
        return
    at_rest = bones.ends[role] - bones[upper].joint
    if bones.rig.body == "quadruped" and role in bones and role in motion.bones:
        swing, reach = _swing_whole_leg(motion, posed, role)
    else:
        reach, own = (motion.ends[role] - motion.joints[upper]) * (bones.leg / motion.bones.leg), posed.rotations[upper]
        swing = turn_between(turned(own, units(at_rest)), units(reach)) @ own
    posed.put(upper, swing)
    posed.put(lower, swing)
    reach_limb(posed, role, posed.joint(upper) + reach)


def _swing_whole_leg(motion: Motion, posed: Posed, role: str) -> tuple[Floats, Floats]:
    """One leg may end at a hock and the other at a hoof, so it is the change from standing that is copied.

    Poses the foot. Returns the leg's rotation, and the way from its root to its end.
    """
    bones, source, upper = posed.bones, motion.bones, limb_roles(role)[0]
    paw, own_paw = source.below(role)[:2][-1], posed.below(role)[:2][-1]
    was, now = source[paw].joint - source[upper].joint, motion.joints[paw] - motion.joints[upper]
    girdle = posed.rotation(bones[upper].parent)
    swing = turn_between(turned(girdle, units(was)), units(now)) @ girdle
    posed.put(role, swing)
    posed.put(own_paw, motion.rotations[paw] @ bones[own_paw].frame.T)
    longer = (lengths(now) - lengths(was)) * (bones.leg / source.leg)
    return swing, turned(swing, bones.ends[role] - bones[upper].joint) + units(now) * longer[:, None]


def _trunk(motion: Motion, bones: Bones) -> dict[str, Floats]:
    """Each bone of a spine, neck or tail turns as the source does at the same fraction of its length."""
    source, known = motion.bones, motion.rotations
    hips, chest = known["hips"], known[source.chest]
    head, wanted = known.get("head", chest), {}
    for kind, first, last in (("spine", hips, chest), ("neck", chest, head), ("tail", hips, None)):
        own, chain = source.chains[kind], bones.chains[kind]
        if last is None and not own.names:
            continue  # the source has no tail, so this one hangs as it does at rest
        stations, turns = [0.0, *own.stations.tolist(), 1.0], [first, *(known[name] for name in own.names)]
        turns.append(turns[-1] if last is None else last)
        for name, place in zip(chain.names, np.interp(chain.stations, stations, range(len(turns))), strict=True):
            below = min(int(place), len(turns) - 2)
            wanted[name] = blended(turns[below], turns[below + 1], place - below)
    wanted[bones.chest] = chest if bones.chains["spine"].names else blended(hips, chest, 0.5)
    return wanted | {PELVIS: wanted.get("hips", hips), "head": head}


def _limb(motion: Motion, bones: Bones, role: str) -> dict[str, Floats]:
    """What a limb with no middle joint, on either side, needs."""
    upper, lower, _ = limb_roles(role)
    rotation = motion.rotations[upper]
    if lower not in motion.bones:
        return {lower: rotation}
    if lower in bones:
        return {}
    first, whole = (units(end - motion.joints[upper]) for end in (motion.joints[lower], motion.ends[role]))
    return {upper: turn_between(first, whole) @ rotation}


def blended(first: Floats, second: Floats, fraction: float | Floats) -> Floats:
    """A rotation between two, (frames, 3, 3), that are well under half a turn apart."""
    if isinstance(fraction, float) and min(fraction, 1 - fraction) < 1e-3:
        return first if fraction < 0.5 else second
    return orthonormal(first + (second - first) * np.asarray(fraction)[..., None, None])


def orthonormal(means: Floats) -> Floats:
    """The rotations that means of rotations, (frames, 3, 3), stand for."""
    up = units(means[..., 1])
    ahead = units(crosses(means[..., 0], up))
    return np.stack([crosses(up, ahead), up, ahead], axis=-1)
