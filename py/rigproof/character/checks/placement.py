"""The findings `posture`, `scale`, `facing` and `mirror`: how the whole character is placed in the world."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rigproof.character.checks.proportions import is_distorted
from rigproof.findings import Finding, Status, quantity
from rigproof.maths.arrays import angle_deg, unit
from rigproof.maths.axes import AXES, WORLD_UP, nearest_axis
from rigproof.maths.quaternions import from_axis_angle, rotate
from rigproof.rig.bone_map.orientation import SIDECAR, SNAP_DEG, Stance, has_tail
from rigproof.rig.bone_map.resolve import BoneMap
from rigproof.rig.rest_pose import RestPose
from rigproof.rig.size import (
    HEIGHT_TOLERANCE,
    POSSIBLE_SIZE_M,
    TYPICAL_SIZE_M,
    UNIT_LEEWAY,
    USUAL_SIZE_M,
    extents,
    likely_unit,
    own_axes,
)

MAX_TILT_DEG = SNAP_DEG  # correct bipeds lean up to 15°
MAX_TURN_DEG = 45.0  # a fighting stance may be 30° off; past this, another axis is nearer
MAX_BREADTH = {"biped": 2.0, "quadruped": 3.0}  # of the height; a T-pose is about 1, a horse with its tail 2
MIN_OUTWARDNESS = -0.15  # a toon outline is an inside-out copy of the body, which brings it to about 0

_SWAPPED = "Its sides are named the wrong way round: the bones called left are on the character's own right."


def check_posture(bone_map: BoneMap, lying_clips: Sequence[str] = ()) -> Finding:
    """Does the character stand up in the world? Measured on its body: a bounding box does not show which way is up."""
    stance = bone_map.stance
    if stance.up is None:
        return Finding.skipped("posture", "It has no legs, and rests on no side, so nothing shows which way is up.")
    tilt = angle_deg(stance.up, WORLD_UP)
    measure = f"up, from {stance.up_from}, points along {nearest_axis(stance.up)}"
    if stance.clip is not None:
        measure += f' in the clip "{stance.clip}" (its rest pose is not usable)'
    cure = "Run `rigproof fix` to stand it up."
    finding = Finding.at_most("posture", tilt, MAX_TILT_DEG, f"It stands upright: {measure}.", unit="°", cure=cure)
    if finding.status == "fail" and not stance.up_is_sure:
        cure = _sidecar_fix("up", "+Y", nearest_axis(stance.up))
        message = f"It may be tipped over: {measure}. {stance.doubt or 'It has no legs to confirm that.'}"
        return replace(finding, status="warn", message=message, cure=cure)
    if finding.status == "fail":
        if nearest_axis(stance.up) == "+Y":
            return replace(finding, message=f"It leans over: up, from {stance.up_from}, is {tilt:.0f}° from +Y.")
        return replace(finding, message=f"It {_lying(stance, tilt)}: {measure}, not +Y.")
    if lying_clips:
        message = f"It stands at rest, but lies down throughout {listed(lying_clips)}."
        cure = "That is right for a sleep or a death. Any other clip was exported with another up axis."
        return replace(finding, status="warn", message=message, cure=cure)
    return finding


def is_placed_right(stance: Stance, forward: str) -> bool:
    """True unless its up or its facing is measurably wrong."""
    stands = stance.up is None or angle_deg(stance.up, WORLD_UP) <= MAX_TILT_DEG
    return stands and (stance.facing is None or angle_deg(stance.facing, AXES[forward]) <= MAX_TURN_DEG)


def _sidecar_fix(key: str, right: str, measured: str) -> str:
    other = "the axis that it is" if measured == right else f'"{measured}"'
    return (
        f'Look at it, and settle it in a NAME.rig.json beside the file: "{key}": "{right}" if it is right as it is, '
        f"or {other} for `rigproof fix` to turn it."
    )


def listed(names: Sequence[str], most: int = 4) -> str:
    quoted = [f'"{name}"' for name in names[:most]] + [f"{len(names) - most} more"] * (len(names) > most)
    return joined(quoted)


def joined(words: Sequence[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def _lying(stance: Stance, tilt: float) -> str:
    if tilt > 135:
        return "is upside down"
    if tilt < 60:
        return "leans over"
    if stance.facing is None:
        return "lies down"
    return {"+Y": "lies on its back", "-Y": "lies on its face"}.get(nearest_axis(stance.facing), "lies on its side")


def check_scale(rest: RestPose, bone_map: BoneMap, height: float | None) -> Finding:
    tall, *others = extents(rest, bone_map.stance).tolist()
    if not rest.has_mesh:
        return Finding.skipped("scale", f"It has no mesh to measure. Its bones are {quantity(tall, 'm')} tall.")
    size = _against_usual(bone_map, tall, max(others)) if height is None else _against_wanted(tall, height)
    return size if size.status == "fail" else check_breadth(rest, bone_map) or size


def check_breadth(rest: RestPose, bone_map: BoneMap) -> Finding | None:
    """None if its proportions are normal. A tail, a wing or a held sword may stick out, which only warns."""
    if bone_map.body == "other" or not rest.has_mesh or not bone_map.stance.up_is_sure:
        return None
    tall, *others = extents(rest, bone_map.stance).tolist()
    limit = MAX_BREADTH["quadruped" if has_tail(rest, bone_map.nodes, bone_map.stance.upright) else bone_map.body]
    if not tall or max(others) <= limit * tall:
        return None
    message = f"It is {quantity(tall, 'm')} tall but {quantity(max(others), 'm')} across"
    if not is_distorted(rest, bone_map, own_axes(bone_map.stance)[1 + np.argmax(others)]):
        message += ". That is right for spread wings, a long body or a held prop."
        return Finding("scale", "warn", message, max(others) / tall, limit, "×")
    cure = "Look for a scale that differs between the axes, or for stray vertices far from the body."
    return Finding(
        "scale", "fail", f"{message}: out of proportion for a {bone_map.body}.", max(others) / tall, limit, "×", cure
    )


def _against_wanted(tall: float, height: float) -> Finding:
    """The reported limit is the upper or the lower bound, whichever side the height is on."""
    limit = height * (1 + np.copysign(HEIGHT_TOLERANCE, tall - height))
    stated = f"It is {quantity(tall, 'm')} tall"
    if abs(tall - height) <= HEIGHT_TOLERANCE * height:
        return Finding("scale", "pass", f"{stated}, within {HEIGHT_TOLERANCE:.0%} of {height:g} m.", tall, limit, "m")
    message = f"{stated}, {quantity(tall / height, '×')} the {height:g} m that it should be."
    cure = f"Run `rigproof fix --height {height:g}`." if tall else "It is flat: look for a scale of zero."
    return Finding("scale", "fail", message + _unit_hint(tall, height, 1.1), tall, limit, "m", cure)


def _against_usual(bone_map: BoneMap, tall: float, across: float) -> Finding:
    size, word = (across, "long") if bone_map.body == "other" and across > tall else (tall, "tall")
    usual, possible = USUAL_SIZE_M[bone_map.body], POSSIBLE_SIZE_M[bone_map.body]
    stated, large = f"It is {quantity(size, 'm')} {word}", size > usual[0]
    if usual[0] <= size <= usual[1]:
        return Finding(
            "scale", "pass", f"{stated}, a usual size. Give --height for an exact check.", size, usual[1], "m"
        )
    cure = "Run `rigproof fix` with its real size as --height. If the size is meant, say so with --height."
    if possible[0] <= size <= possible[1]:
        message = f"{stated}, which is unusually {'large' if large else 'small'}."
        return Finding("scale", "warn", message, size, usual[large], "m", cure)
    why = _unit_hint(size, TYPICAL_SIZE_M[bone_map.body], UNIT_LEEWAY)
    why = why or f" That is {quantity(size / TYPICAL_SIZE_M['biped'], '×')} the height of a person."
    return Finding(
        "scale", "fail", f"{stated}, far too {'big' if large else 'small'}.{why}", size, possible[large], "m", cure
    )


def _unit_hint(size: float, expected: float, leeway: float) -> str:
    guess = likely_unit(size, expected, leeway)
    return f" {guess[1]}; it would then be {quantity(size * guess[0], 'm')}." if guess else ""


def check_facing(bone_map: BoneMap, forward: str, note: str = "") -> Finding:
    """Measured as if the character were stood up by the shortest rotation, so that one fault fails one finding.

    `note` says why `forward` is not the one that was asked for.
    """
    finding = _facing(bone_map, forward)
    if not note:
        return finding
    cure = finding.cure.partition(" If your engine")[0] or "Turn it in your engine: every VRM loader expects this."
    status: Status = "fail" if finding.status == "fail" else "warn"
    return replace(finding, status=status, message=f"{finding.message} {note}", cure=cure)


def _facing(bone_map: BoneMap, forward: str) -> Finding:
    stance = bone_map.stance
    if stance.facing is None:
        return Finding.skipped("facing", "Neither its bones nor its mesh show which way it faces.")
    upright = stance.upright
    axis = unit(np.cross(upright, WORLD_UP))
    if angle_deg(upright, WORLD_UP) > 179:
        return Finding.skipped("facing", "It is upside down: which way it will face depends on how it is turned over.")
    facing = rotate(from_axis_angle(axis, np.radians(angle_deg(upright, WORLD_UP))), stance.facing)
    turn, now = angle_deg(facing, AXES[forward]), nearest_axis(facing)
    opening = "Once stood up, it" if axis.any() else "It"
    cure = f"Run `rigproof fix` to turn it to {forward}. If your engine wants {now}, give --forward {now}."
    message = f"{opening} faces {now} (seen from {stance.facing_from})."
    finding = Finding.at_most("facing", turn, MAX_TURN_DEG, message, unit="°", cure=cure)
    if finding.status == "pass":
        return finding
    if stance.clip is not None and stance.facing_from != SIDECAR:
        return Finding.skipped("facing", f'It heads {now} in the clip "{stance.clip}", and a clip may head anywhere.')
    way = "backwards" if turn > 135 else "sideways"
    message = f"{opening} faces {way}: {now}, not {forward} (seen from {stance.facing_from})."
    disputed = bool(stance.against) and (way == "backwards" or not stance.may_turn)
    if stance.facing_is_sure and not disputed:
        return replace(finding, message=message)
    doubt = f"But {joined(stance.against)} would have it face the other way." if disputed else "The evidence is weak."
    status: Status = "fail" if stance.facing_is_sure and way == "sideways" else "warn"
    return replace(
        finding, status=status, message=f"{message} {stance.doubt or doubt}", cure=_sidecar_fix("facing", forward, now)
    )


def is_wholly_mirrored(rest: RestPose) -> bool:
    """Would one reflection fix it? In a body of rigid parts, one part of each pair may stay mirrored."""
    return rest.mirrored_fraction > (0.5 if all(mesh.rigid for mesh in rest.body_meshes) else 0.99)


def check_mirror(rest: RestPose, bone_map: BoneMap) -> Finding:
    """A mirrored rigid part only warns: it is how artists make the second of a pair, and engines allow for it."""
    share, skeleton = 100 * rest.mirrored_fraction, rest.skeleton
    if share > 0:
        negative = [node for node in skeleton.order if np.prod(np.sign(skeleton.scales[node])) < 0]
        moving = next((node for node in negative[:50] if rest.mass[rest.below(node)].any()), None)
        name = None if moving is None else rest.label(moving)
        where = f'on "{name}"' if name else "in its bind matrices"
        message = f"A negative scale {where} mirrors {quantity(share, '%', beyond=0)} of it."
        harmless = share <= 50 and all(mesh.rigid for mesh in rest.body_meshes)
        cure = "Make that scale positive, or apply it and recalculate the normals; then export it again."
        if is_wholly_mirrored(rest):
            cure = "Run `rigproof fix` to take the mirror out."
        return Finding("mirror", "warn" if harmless else "fail", message, share, 0.0, "%", cure, node=name)
    if rest.outwardness < MIN_OUTWARDNESS:
        message = "Its faces point inwards, as they do when a mirror is baked in without flipping them."
        cure = "Recalculate the normals (in Blender: Mesh > Normals > Recalculate Outside), and check left and right."
        return Finding("mirror", "warn", message + f" {_SWAPPED}" * bone_map.sides_swapped, cure=cure)
    if bone_map.sides_swapped:
        cure = "Retargeted clips will play mirrored. Swap the names, or run `rigproof fix --rename-bones`."
        return Finding("mirror", "warn", _SWAPPED, cure=cure)
    holders = dict.fromkeys(int(mesh.joint_nodes[0]) for mesh in rest.model.meshes if mesh.rigid)
    if props := [rest.label(node) for node in holders if np.linalg.det(rest.world[node]) < 0]:
        cure = "That is fine for the second of a pair. Otherwise make the scale positive, and export it again."
        message = f"A negative scale mirrors {listed(props)}, but not the body."
        return Finding("mirror", "warn", message, len(props), 0, cure=cure, node=props[0])
    return Finding("mirror", "pass", "No negative scale moves it, and no side is named wrongly.", 0.0, 0.0, "%")
