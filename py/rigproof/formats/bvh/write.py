"""A clip as a .bvh: over the file that it came from, or afresh."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import starmap

import numpy as np

from rigproof.formats.bvh.euler import to_angles
from rigproof.formats.bvh.hierarchy import POSITIONS, ROTATIONS, Joint, write_hierarchy
from rigproof.formats.bvh.read import BvhDocument, columns
from rigproof.maths.arrays import Floats
from rigproof.maths.quaternions import from_matrix
from rigproof.maths.transforms import nearest_rotation
from rigproof.model import Clip, Skeleton

FRESH_ORDER = (2, 0, 1)  # Z, X, Y: the format's most usual
GIMBAL_ERROR_DEG = 1.0  # by which a rewritten rotation may be off, to keep its curves smooth through 90°
SAME_PLACE, SAME_ANGLE_DEG = 1e-7, 1e-4  # a smaller change is rounding
RIGID = 1e-5  # of the skeleton's size: a joint that moves less than this needs no position channels


def rewrite_bvh(document: BvhDocument, clip: Clip, error_deg: float = GIMBAL_ERROR_DEG) -> bytes:
    """Only channels in which `clip` differs from the document's are written anew. The others keep their text."""
    old, new = document.clip, dict[int, Floats]()
    for node, own in enumerate(columns(document.joints, POSITIONS)):
        for axis, column in own.items():
            shift = clip.translations[:, node, axis] - old.translations[:, node, axis]
            new[column] = np.where(np.abs(shift) > SAME_PLACE, document.values[:, column] + shift, np.nan)
    for node, own in enumerate(columns(document.joints, ROTATIONS)):
        if own and (changed := (clip.rotations[:, node] != old.rotations[:, node]).any(axis=1)).any():
            written = document.values[:, list(own.values())]
            curves = _curves(clip.rotations[:, node], list(own), written, changed[0], error_deg)
            new.update(zip(own.values(), curves.T, strict=True))
    new = {column: curve for column, curve in new.items() if not np.isnan(curve).all()}
    table = np.stack(list(new.values()), axis=1) if new else np.zeros((clip.frames, 0))
    rows = (_patched(row, new, numbers.tolist()) for row, numbers in zip(document.rows, table, strict=True))
    return _file(document.joints, clip.frames, document.frame_time, rows, document.comments)


def on_frames(document: BvhDocument, frames: Sequence[int], fps: float) -> BvhDocument:
    """These of its frames, at that rate: something to rewrite with a clip that was cut or resampled.

    Its comments are left out, as neither three.js nor Blender reads a file that begins with one.
    """
    old, chosen = document.clip, list(frames)
    clip = Clip(old.name, fps, old.translations[chosen], old.rotations[chosen])
    rows, frame_time = [document.rows[frame] for frame in frames], document.frame_time
    frame_time = frame_time if fps == old.fps else f"{1 / fps:.8f}"
    return replace(document, clip=clip, rows=rows, values=document.values[chosen], frame_time=frame_time, comments=())


def with_offsets(document: BvhDocument, clip: Clip) -> BvhDocument:
    """Each joint that has no position channels gets the OFFSET that the clip begins with."""
    is_bone = np.array([set(POSITIONS).isdisjoint(joint.channels) for joint in document.joints])
    changed = is_bone & (clip.translations[0] != document.skeleton.translations).any(axis=1)
    joints = [
        replace(joint, offset=tuple((offset.round(6) + 0.0).tolist())) if is_new else joint
        for joint, offset, is_new in zip(document.joints, clip.translations[0], changed, strict=True)
    ]
    offsets = np.where(changed[:, None], clip.translations[0], document.skeleton.translations)
    return replace(document, joints=joints, skeleton=replace(document.skeleton, translations=offsets))


def suits_every_reader(document: BvhDocument, clip: Clip) -> bool:
    """Can its own hierarchy hold the clip, and do three.js and Blender then both read it as we do?"""
    joints = [(node, joint) for node, joint in enumerate(document.joints) if not joint.is_end]
    names, moves = (
        [joint.name for _, joint in joints],
        (clip.translations != document.skeleton.translations).any(axis=(0, 2)),
    )

    def is_plain(node: int, joint: Joint) -> bool:
        shifts = set(joint.channels) == {*POSITIONS, *ROTATIONS} and not any(joint.offset)
        return shifts or (set(joint.channels) == set(ROTATIONS) and not moves[node])

    return document.skeleton.parents.count(-1) == 1 and _joint_names(names) == names and all(starmap(is_plain, joints))


def _curves(rotations: Floats, axes: list[int], old: Floats, from_first: bool, error_deg: float) -> Floats:
    """New angles, with NaN where the `old` are kept. Frame 0, which may be a T-pose, is kept unless `from_first`."""
    first, start, angles = int(not from_first), np.zeros(3), old.copy()
    start[: len(axes)] = old[first]
    order = [*axes, *(axis for axis in range(3) if axis not in axes)]
    angles[first:] = to_angles(rotations[first:], order, start, error_deg)[:, : len(axes)]
    return np.where(np.abs(angles - old) > SAME_ANGLE_DEG, angles, np.nan)


def _patched(row: str, places: Iterable[int], numbers: list[float]) -> str:
    words = row.split()
    for column, number in zip(places, numbers, strict=True):
        if number == number:  # NaN marks a number that stays
            words[column] = f"{number:.6f}"
    return " ".join(words)


def write_bvh(
    skeleton: Skeleton,
    clip: Clip,
    nodes: Collection[int],
    tips: Mapping[int, Sequence[float]] | None = None,
) -> tuple[bytes, dict[int, int]]:
    """A new BVH file of `nodes` that keeps their world positions; and their numbers in that file.

    BVH has no rest rotation and no scale, so both are baked in. `tips` say where last bones end, each in its own frame.
    three.js adds position channels to a joint's OFFSET, and Blender puts them in its place. So a joint that has them
    gets an OFFSET of zero, and a bone that stretches gets a still joint above it to hold its length at rest.
    """
    order, parents = _depth_first(skeleton, nodes)
    rest, world = skeleton.world()[order], clip.world(skeleton)[:, order]
    names = _joint_names([skeleton.names[node] or f"joint{node}" for node in order] + ["Scene"])
    rotations, points, homes = (
        nearest_rotation(world[..., :3, :3]) @ nearest_rotation(rest[:, :3, :3]).mT,
        world[..., :3, 3],
        rest[:, :3, 3],
    )
    ends = [own[:3, :3] @ (tips or {}).get(node, np.zeros(3)) for node, own in zip(order, rest, strict=True)]
    if parents.count(-1) > 1:  # loaders take one ROOT
        names, parents = [names[-1], *names[:-1]], [-1, *(parent + 1 for parent in parents)]
        rotations, ends = np.insert(rotations, 0, np.eye(3), axis=1), [np.zeros(3), *ends]
        points, homes = np.insert(points, 0, 0.0, axis=1), np.insert(homes, 0, 0.0, axis=0)
    holders = _joint_names([*names, *(f"offset{index}" for index in range(len(parents)))])[len(names) :]
    joints, curves, numbers = list[Joint](), list[Floats](), {-1: -1}
    for index, parent in enumerate(parents):
        back = rotations[:, parent].mT if parent >= 0 else np.eye(3)
        offset = homes[index] - homes[parent] if parent >= 0 else np.zeros(3)
        shift = (back @ (points[:, index] - (points[:, parent] if parent >= 0 else 0.0))[..., None])[..., 0]
        shifts = parent < 0 or np.ptp(shift, axis=0).max() > RIGID * np.ptp(homes)
        offset = offset if shifts else shift[0]
        above, turning = numbers[parent], tuple(ROTATIONS[axis] for axis in FRESH_ORDER)
        if shifts and parent >= 0 and np.ptp(back, axis=0).max() > RIGID and offset.round(6).any():
            joints.append(Joint(holders[index], above, False, tuple(offset.round(6).tolist()), turning))
            curves.append(np.zeros_like(shift))
            above, shift = len(joints) - 1, shift - offset
        numbers[index], offset = len(joints), np.zeros(3) if shifts else offset.round(6)
        joints.append(
            Joint(names[index], above, False, tuple(offset.tolist()), (*(POSITIONS if shifts else ()), *turning))
        )
        if index not in parents:
            joints.append(Joint("", numbers[index], True, tuple((ends[index].round(6) + 0.0).tolist())))
        angles = to_angles(from_matrix(back @ rotations[:, index]), FRESH_ORDER, np.zeros(3))
        curves += [shift] * bool(shifts) + [angles]
    table = np.concatenate(curves, axis=1).round(6) + 0.0
    rows = (" ".join(map("{:.6f}".format, row.tolist())) for row in table)
    placed = dict(zip(order, list(numbers.values())[-len(order) :], strict=True))
    return _file(joints, clip.frames, f"{1 / clip.fps:.8f}", rows), placed


def _joint_names(names: Sequence[str]) -> list[str]:
    """One word each, all different: a loader binds a track by name, and three.js splits a name at : / [ and ]."""
    words = [re.sub(r"[\s{}:/\[\]]+", "_", name) for name in names]
    taken, uses, distinct = set(words), Counter[str](), []
    for word in words:
        uses[word] += 1
        while uses[word] > 1 and f"{word}_{uses[word]}" in taken:
            uses[word] += 1
        distinct.append(word if uses[word] == 1 else f"{word}_{uses[word]}")
    return distinct


def _depth_first(skeleton: Skeleton, nodes: Collection[int]) -> tuple[list[int], list[int]]:
    """The nodes in a file's order, and the place in it of each one's nearest ancestor."""
    order, parents = list[int](), list[int]()
    waiting = [(node, -1) for node in reversed(skeleton.order) if skeleton.parents[node] < 0]
    while waiting:
        node, above = waiting.pop()
        if node in nodes:
            order.append(node)
            parents.append(above)
            above = len(order) - 1
        waiting += [(child, above) for child in reversed(skeleton.children[node])]
    return order, parents


def _file(
    joints: Sequence[Joint], frames: int, frame_time: str, rows: Iterable[str], comments: Sequence[str] = ()
) -> bytes:
    """Always UTF-8, whatever the source file's encoding."""
    lines = [*comments, *write_hierarchy(joints), "MOTION", f"Frames: {frames}", f"Frame Time: {frame_time}", *rows, ""]
    return "\n".join(lines).encode(errors="replace")
