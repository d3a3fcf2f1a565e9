"""Mounted parts put together as a figure. This is the layout of pictures only: mounting works bone by bone."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from rigproof.cutout import affine
from rigproof.cutout.guide import Bone
from rigproof.cutout.mounting import Mount
from rigproof.formats.stk import Part, Point
from rigproof.kinematics.rotations import Floats

HEAD_BONE_PX = 190.0  # as drawn; the head has no length of its own
MARGIN_PX = 30.0
BACK_TO_FRONT = ("upper_leg", "lower_leg", "upper_arm", "lower_arm", "torso", "head")


@dataclass(frozen=True)
class Stance:
    """How far the limbs' first joints stand from the torso's line, and which way bones point if not the guide's."""

    shoulder: Point
    hip_px: float
    degrees_out: Mapping[str, float]  # by segment, from straight down


STANDING = Stance((30.0, 34.0), 26.0, {"upper_arm": 38.0, "lower_arm": 14.0, "upper_leg": 14.0, "lower_leg": 4.0})
SPREAD_GUIDE = Stance((90.0, 30.0), 85.0, {})  # far enough apart for a finger to take one part


@dataclass(frozen=True)
class PosedBone:
    joint: Point
    tip: Point
    direction: Point

    @property
    def frame(self) -> Floats:
        """The bone's frame to the screen."""
        return affine.shift(*self.joint) @ affine.onto_y(self.direction).T


def pose(guide: Mapping[str, Bone], stance: Stance) -> dict[str, PosedBone]:
    """The neck is at the origin."""
    posed: dict[str, PosedBone] = {}
    for name, bone in guide.items():
        side, _, segment = name.partition("_")
        out = -1.0 if side == "left" else 1.0
        if segment == "upper_arm":
            joint = affine.apply(posed["torso"].frame, (out * stance.shoulder[0], stance.shoulder[1]))
        elif segment == "upper_leg":
            joint = affine.apply(posed["torso"].frame, (out * stance.hip_px, guide["torso"].length or 0.0))
        else:
            joint = posed[name.replace("lower", "upper")].tip if segment else (0.0, 0.0)
        direction = bone.direction
        if segment in stance.degrees_out:
            direction = affine.apply(affine.turn(-out * stance.degrees_out[segment]), (0.0, 1.0))
        length = bone.length or HEAD_BONE_PX
        posed[name] = PosedBone(joint, (joint[0] + length * direction[0], joint[1] + length * direction[1]), direction)
    return posed


def on_screen(mounts: Mapping[str, Mount], bones: Mapping[str, PosedBone]) -> dict[str, Floats]:
    """Each part's raw points to the screen, in the order in which to paint them."""
    names = [name for segment in BACK_TO_FRONT for name in mounts if name.endswith(segment)]
    return {name: bones[name].frame @ mounts[name].matrix for name in names}


def view_box(placed: Iterable[tuple[Part, Floats]], bones: Iterable[PosedBone]) -> tuple[float, float, float, float]:
    """Left, top, width and height of what holds these parts and bones."""
    clouds = [np.array([point for bone in bones for point in (bone.joint, bone.tip)])]
    for part, matrix in placed:
        clouds.append(
            np.array([point for shape in part.shapes for point in shape.points]) @ matrix[:2, :2].T + matrix[:2, 2]
        )
    points = np.concatenate(clouds)
    (left, top), (right, bottom) = (points.min(axis=0) - MARGIN_PX).tolist(), (points.max(axis=0) + MARGIN_PX).tolist()
    return left, top, right - left, bottom - top
