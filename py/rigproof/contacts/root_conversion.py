"""A clip that plays in place made into one with root motion, and back.

Godot and Unity take root motion from one bone, which moves level along the ground while the hips sway over it.
"""

import numpy as np

from rigproof.contacts.footwork import Footwork
from rigproof.contacts.soles import HORIZONTAL
from rigproof.kinematics.hierarchy import lineage
from rigproof.maths.arrays import Floats, lengths
from rigproof.maths.series import smoothed
from rigproof.model import Clip, Marker
from rigproof.rig.bones import root_bone
from rigproof.rig.pose import into
from rigproof.rig.rig import Rig

SWAY = 0.25  # of a leg: hips that stay this near a steady line sway about it
STRIDE_SECONDS = 0.5  # each way: the mean over a stride has no sway left in it
STILL = 1e-3  # of a leg: a root bone that moves less carries no motion


def root_path(work: Footwork) -> Floats:
    """(frames, 3), in metres: where the clip takes the body along the ground. It is zero if it plays in place."""
    rig, frames, hips = work.rig, work.clip.frames, work.hips * HORIZONTAL
    if (root := root_bone(rig)) is not None and rig.skeleton.children[root]:
        path = (rig.trace(work.clip, [Marker(root)])[0] - rig.basis @ rig.rest[root, :3, 3]) * HORIZONTAL
        carries_the_hips = lengths(hips - path - (hips - path)[0]).max() < lengths(hips - hips[0]).max()
        if np.ptp(path, axis=0).max() > STILL * rig.leg_length and carries_the_hips:
            path[: work.start] = path[work.start]
            return np.asarray(path)
    at_rest = rig.basis @ rig.rest[[leg.hip for leg in rig.legs], :3, 3].mean(axis=0) * HORIZONTAL
    start = hips[0] - at_rest if lengths(hips[0] - at_rest) > rig.leg_length else np.zeros(3)
    steady = np.outer(np.linspace(0.0, 1.0, frames), hips[-1] - hips[0])
    if np.ptp(hips, axis=0).max() < 2 * SWAY * rig.leg_length or work.root_velocity is not None:
        return np.asarray(start + np.zeros_like(steady))
    if work.loop is not None or lengths(hips - hips[0] - steady).max() < SWAY * rig.leg_length:
        return np.asarray(start + steady)
    return np.asarray(start + smoothed(hips, round(STRIDE_SECONDS * work.clip.fps * work.slowed)) - hips[0])


def belt_path(work: Footwork) -> Floats:
    """(frames, 3), in metres: where a clip that plays in place would take the body. It is zero for any other."""
    velocity = np.zeros(3) if work.root_velocity is None else work.root_velocity
    return np.outer(np.maximum(np.arange(work.clip.frames) - work.start, 0) / work.clip.fps, velocity)


def to_root_motion(work: Footwork) -> Clip:
    """If the rig has no root bone and no node above its hips, they carry the motion."""
    return carried(work.rig, work.clip, belt := belt_path(work), root_path(work) + belt)


def carried(rig: Rig, clip: Clip, offset: Floats, path: Floats | None) -> Clip:
    """The body moved by `offset`, with its root bone so far from its rest as `path` says. Both are in metres."""
    root, skeleton, translations = root_bone(rig), rig.skeleton, clip.translations.copy()
    moves = dict.fromkeys(carriers(rig, clip), offset)
    if root is not None:
        astray = (rig.trace(clip, [Marker(root)])[0] - rig.basis @ rig.rest[root, :3, 3]) * HORIZONTAL
        own = -astray if path is None else path - astray
        moves = {node: own if node == root else offset - own for node in moves}
    above = {skeleton.parents[node] for node in moves} - {-1}
    for block, linear, _ in clip.world_blocks(skeleton, set(), above, rig.basis):
        for node, move in moves.items():
            translations[block, node] += into(np.moveaxis(linear[skeleton.parents[node]], -1, 0), move[block])
    return Clip(clip.name, clip.fps, translations, clip.rotations, clip.scales)


def carriers(rig: Rig, clip: Clip | None = None) -> list[int]:
    """The nodes whose translations `carried` changes: the root bone, and the tops of the body below it.

    A joint outside the body, such as an IK handle, is one of them if the clip moves it.
    """
    root, parents = root_bone(rig), rig.skeleton.parents
    offsets = rig.skeleton.translations[None] if clip is None else clip.translations
    moved = [node for node in rig.nodes if (offsets[:, node] != rig.skeleton.translations[node]).any()]
    lines = [lineage(parents, node) for node in (*rig.roles.values(), *rig.main_joints, *moved)]
    if root is None:
        return list(dict.fromkeys(line[0] for line in lines))
    return [root, *dict.fromkeys(line[line.index(root) + 1] for line in lines if root in line[:-1])]
