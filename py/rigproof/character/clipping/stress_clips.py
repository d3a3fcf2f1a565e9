"""The motions that a garment is tested in: the character's own clips, or a generated run, slide and dash.

Those are posed by role and scaled to its legs, in degrees about the body's axes: X to its left, Y up, Z ahead.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from rigproof.character.character import Character
from rigproof.formats.gltf import Animation
from rigproof.maths.arrays import Floats, dots, lengths, turn_between, units
from rigproof.maths.easing import smoothstep
from rigproof.maths.quaternions import from_axis_angle, to_matrix
from rigproof.maths.transforms import rigid
from rigproof.model import Clip, Model, Skeleton
from rigproof.rig.retarget import ROOT, PoseTransfer, RolePose
from rigproof.rig.rig import Rig
from rigproof.rig.roles import LEG, SIDES
from rigproof.rig.springs.constraints import apply_constraints
from rigproof.rig.springs.simulate import STEPS_PER_S, bones_of

SETTLING_STEPS = 40  # from the rest pose into a clip's first, and for standing springs to come to rest
MAX_CLIP_S = 10.0
MAX_TRANSFORMS = 300_000  # steps times nodes, of all the clips that are played: about 40 MB
STRIDE_DEG = 40.0  # clips in which no thigh turns this far do not try a garment
START_S = 0.35  # from standing into the move
LEG_ROLES = tuple(side + part for side in SIDES for part in LEG)


@dataclass(frozen=True)
class _Gait:
    """A leg's angles are evenly spaced through one stride, from the moment that its foot lands."""

    stride_s: float
    speed: float  # leg lengths a second
    lean: float
    arm_swing: float
    hip: tuple[float, ...]  # forwards of the pelvis
    knee: tuple[float, ...]
    ankle: tuple[float, ...]  # toes down


_RUN = _Gait(
    0.7,
    4.2,
    10,
    35,
    (34, 20, -4, -18, -4, 28, 54, 50),
    (18, 42, 28, 22, 72, 102, 78, 34),
    (0, -16, -8, 24, 18, 6, 0, 0),
)
_DASH = _Gait(
    0.5, 7.5, 28, 55, (46, 24, -6, -20, 2, 44, 76, 68), (32, 44, 24, 24, 88, 118, 92, 48), (4, -16, 4, 30, 20, 4, 0, 0)
)
# Feet first and leaning back: the right leg out in front, the left knee up and to the side.
_SLIDE = {"lean": -48.0, "curl": 26.0, "twist": 0.0}
_SLIDE |= {"leftHip": 62.0, "leftKnee": 92.0, "leftAnkle": 16.0, "leftSpread": 14.0}
_SLIDE |= {"rightHip": 34.0, "rightKnee": 8.0, "rightAnkle": 14.0, "rightSpread": 3.0}
_SLIDE |= {"leftArm": -45.0, "leftElbow": 20.0, "rightArm": 45.0, "rightElbow": 45.0, "flight": 0.0}

_PARENTS = {"hips": ROOT, "spine": "hips", "head": "spine"} | {
    side + part: side + parent if parent[0].isupper() else parent
    for side in SIDES
    for part, parent in (
        *(("UpperLeg", "hips"), ("LowerLeg", "UpperLeg"), ("Foot", "LowerLeg")),
        *(("UpperArm", "spine"), ("LowerArm", "UpperArm"), ("Hand", "LowerArm")),
    )
}

Angles = dict[str, Floats]


@dataclass(frozen=True, eq=False)
class Take:
    clip: Clip  # at STEPS_PER_S
    lead_in: int = 0  # steps that are played but not measured
    animation: Animation | None = None  # None for a generated move

    @property
    def title(self) -> str:
        return f'"{self.clip.name}"' if self.animation else f"a generated {self.clip.name}"


def takes_of(character: Character, always_generated: bool = False) -> list[Take]:
    """Its clips, the liveliest first; and where none of them is a stride, a run, a slide and a dash."""
    skeleton = character.model.skeleton
    legs = {node for role, node in character.roles.items() if role.endswith("UpperLeg")} or set(skeleton.order)
    moving = [animation for animation in character.document.animations if animation.span[1] > animation.span[0]]
    turns = {animation: _widest_turn(animation, skeleton, legs) for animation in moving}
    takes, room = list[Take](), MAX_TRANSFORMS // len(skeleton.names)
    for animation in sorted(moving, key=lambda animation: -turns[animation]):
        steps = int(min(animation.span[1] - animation.span[0], MAX_CLIP_S) * STEPS_PER_S + 0.5) + 1
        if steps <= room or not takes:
            takes.append(_own(animation, skeleton, min(steps, max(room, 2))))
            room -= takes[-1].clip.frames
    if can_run(character) and (always_generated or max(turns.values(), default=0.0) < STRIDE_DEG):
        takes += map(Take, generated_moves(character))
    return takes


def standing(skeleton: Skeleton) -> Clip:
    rest = (np.tile(each, (SETTLING_STEPS, 1, 1)) for each in (skeleton.translations, skeleton.rotations))
    return Clip("rest", STEPS_PER_S, *rest)


def unsprung(model: Model, clip: Clip) -> Floats:
    """World matrices as a player has them before its springs move, which override any keys on their joints."""
    skeleton, clip = model.skeleton, replace(clip, rotations=clip.rotations.copy())
    apply_constraints(skeleton, model.springs.constraints, clip)
    swung = [bone.joint.node for bone in bones_of(model.springs, skeleton)]
    clip.rotations[:, swung] = skeleton.rotations[swung]
    return clip.world(skeleton)


def _widest_turn(animation: Animation, skeleton: Skeleton, nodes: set[int]) -> float:
    """From the rest pose, in degrees."""
    tracks = (track for track in animation.tracks if track.path == "rotation" and track.node in nodes)
    cosines = [np.abs(units(track.values) @ skeleton.rotations[track.node]).min() for track in tracks]
    return float(np.degrees(2 * np.arccos(min([1.0, *cosines]))))


def _own(animation: Animation, skeleton: Skeleton, steps: int) -> Take:
    """A jump into the first pose would put limbs through the garment, so the joints turn into it from rest."""
    times = animation.span[0] + np.maximum(np.arange(-SETTLING_STEPS, steps), 0) / STEPS_PER_S
    translations, rotations, scales = animation.poses(skeleton, times)
    first = rotations[0] * np.where(dots(rotations[0], skeleton.rotations) < 0, -1.0, 1.0)[:, None]
    blend = smoothstep(np.arange(SETTLING_STEPS) / (SETTLING_STEPS / 2))[:, None, None]
    rotations[:SETTLING_STEPS] = units(skeleton.rotations + blend * (first - skeleton.rotations))
    return Take(Clip(animation.name, STEPS_PER_S, translations, rotations, scales), SETTLING_STEPS, animation)


def can_run(character: Character) -> bool:
    return character.bone_map.body == "biped" and all(role in character.roles for role in ("hips", *LEG_ROLES))


def generated_moves(character: Character) -> tuple[Clip, ...]:
    """Each starts from the rest pose and has root motion."""
    run, dash, slide = (np.arange(round(seconds * STEPS_PER_S)) / STEPS_PER_S for seconds in (1.4, 1.1, 1.4))
    down = smoothstep((slide - 0.5) / 0.3)
    sliding = {key: (1 - down) * value + down * _SLIDE.get(key, value) for key, value in _striding(_RUN, slide).items()}
    sliding["speed"] = sliding["speed"] * (1 - smoothstep((slide - 0.8) / 0.7))
    moves = {"run": _striding(_RUN, run), "slide": sliding, "dash": _striding(_DASH, dash)}
    return tuple(_performed(character.rig, name, angles) for name, angles in moves.items())


def _striding(gait: _Gait, times: Floats) -> Angles:
    phase, still = times / gait.stride_s, np.ones(len(times))
    angles = {"lean": 0.5 * gait.lean * still, "curl": 0.5 * gait.lean * still, "speed": gait.speed * still}
    angles |= {"twist": 7 * np.cos(2 * np.pi * (phase + 0.15)), "flight": np.cos(2 * np.pi * (phase - 0.43)) ** 2}
    for side, own in zip(SIDES, (phase, phase + 0.5), strict=True):
        swing = -np.cos(2 * np.pi * (own + 0.15))
        angles |= {side + "Hip": _looped(gait.hip, own), side + "Knee": _looped(gait.knee, own)}
        angles |= {side + "Ankle": _looped(gait.ankle, own), side + "Spread": 0 * still}
        angles |= {side + "Arm": gait.arm_swing * swing - 10, side + "Elbow": 88 + 12 * swing}
    return angles


def _looped(keys: tuple[float, ...], phase: Floats) -> Floats:
    """A Catmull-Rom curve through keys that repeat."""
    whole, t = np.divmod(phase * len(keys), 1.0)
    a, b, c, d = (np.take(keys, whole.astype(np.intp) + step, mode="wrap") for step in (-1, 0, 1, 2))
    return np.asarray(b + 0.5 * t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a))))


def _about(axis: int, degrees: Floats) -> Floats:
    return to_matrix(from_axis_angle(np.eye(3)[axis], np.radians(degrees)))


def _turns(angles: Angles, at: Mapping[str, Floats], begun: Floats) -> dict[str, Floats]:
    """Each role's rotation from rest, relative to its parent's. The head stays nearly level."""
    turns = {
        "hips": _about(1, -angles["twist"]) @ _about(0, angles["lean"]),
        "spine": _about(0, angles["curl"]) @ _about(1, 2 * angles["twist"]),
        "head": _about(1, -angles["twist"]) @ _about(0, -0.6 * (angles["lean"] + angles["curl"])),
    }
    for side, outwards in zip(SIDES, (1, -1), strict=True):
        turns[side + "UpperLeg"] = _about(0, -angles[side + "Hip"]) @ _about(2, outwards * angles[side + "Spread"])
        turns[side + "LowerLeg"] = _about(0, angles[side + "Knee"])
        turns[side + "Foot"] = _about(0, angles[side + "Ankle"])
        if side + "UpperArm" in at and side + "LowerArm" in at:
            rest = units(at[side + "LowerArm"] - at[side + "UpperArm"])
            hanging = units(rest + begun[:, None] * (units(np.array([0.35 * outwards, -1.0, 0.0])) - rest))
            lowered = turn_between(np.broadcast_to(rest, hanging.shape), hanging)
            turns[side + "UpperArm"] = _about(0, -angles[side + "Arm"]) @ lowered
            turns[side + "LowerArm"] = lowered.swapaxes(1, 2) @ _about(0, -angles[side + "Elbow"]) @ lowered
    return turns


def _performed(rig: Rig, name: str, angles: Angles) -> Clip:
    begun = smoothstep(np.arange(len(angles["speed"])) / (START_S * STEPS_PER_S))
    angles = {key: value * begun for key, value in angles.items()}
    at = {role: rig.axes @ rig.rest[node, :3, 3] for role, node in rig.roles.items()}
    root, turns = np.tile(np.eye(4), (len(begun), 1, 1)), _turns(angles, at, begun)
    pose, posed = RolePose(at, root), {ROOT: ROOT}  # a role that the rig lacks is stood in for by its parent
    for role, parent in _PARENTS.items():
        rotation = pose.transforms[posed[parent]][:, :3, :3] @ turns.get(role, np.eye(3))
        posed[role] = pose.rotate(role, posed[parent], rotation)
    leg = float(lengths(at["leftUpperLeg"] - at["leftLowerLeg"]) + lengths(at["leftLowerLeg"] - at["leftFoot"]))
    rise = _grounding(pose, leg) + 0.05 * leg * angles["flight"]
    for role, transform in pose.transforms.items():
        transform[:, 1, 3] += 0.0 if role == ROOT else rise
        transform[:, 2, 3] += np.cumsum(angles["speed"]) * leg / STEPS_PER_S
    return Clip(name, STEPS_PER_S, *PoseTransfer(rig, rigid(rig.axes, np.zeros(3)), pose.parents).local(pose))


def _grounding(pose: RolePose, leg: float) -> Floats:
    """The rise that keeps the lowest of the ankles and the seat on the floor, smoothed over a tenth of a second."""
    floor = min(pose.joints["leftFoot"][1], pose.joints["rightFoot"][1])
    left, right, hips = (pose.joint(role, role)[:, 1] - floor for role in ("leftFoot", "rightFoot", "hips"))
    lowest, window = np.min([left, right, hips - 0.15 * leg], axis=0), np.hanning(11)
    return -np.convolve(np.pad(lowest, 5, mode="edge"), window / window.sum(), mode="valid")
