"""Measures a person's gait from the paths of its joints alone, so that a performance and a capture are judged alike."""

from dataclasses import dataclass

import numpy as np

from rigproof.formats.bvh import read_bvh

ROLES = ("UpperLeg", "LowerLeg", "Foot", "Toes", "UpperArm", "LowerArm")
CMU_NAMES = ("UpLeg", "Leg", "Foot", "ToeBase", "Arm", "ForeArm")
CMU_UNIT_M = 0.0564
SIDES = ("left", "right")


@dataclass
class Gait:
    """Angles are degrees, seen from the side."""

    speed: float  # metres a second
    stride_m: float
    stride_legs: float  # a leg is a thigh and a shin
    thigh_behind: float
    thigh_ahead: float
    least_knee: float
    toes_up: float  # at heel strike, against the foot when it is flat
    arm_to_thigh: float  # the correlation of their swings, on one side
    shoulders_to_pelvis: float  # the correlation of their turns


def joints_of_take(take, actor, first_s, last_s):
    frames = slice(take.frame(first_s), take.frame(last_s))
    return {side + role: take.path(f"{actor}_{side}{role}")[frames] for side in SIDES for role in ROLES}, take.fps


def joints_of_capture(path, first_s, last_s):
    document = read_bvh(path.read_bytes(), path.name)
    skeleton, clip = document.skeleton, document.clip
    points = clip.world(skeleton)[round(first_s * clip.fps) : round(last_s * clip.fps), :, :3, 3] * CMU_UNIT_M
    names = {side + role: side.title() + name for side in SIDES for role, name in zip(ROLES, CMU_NAMES, strict=True)}
    return {role: points[:, skeleton.names.index(name)] for role, name in names.items()}, clip.fps


def measure_gait(joints, fps):
    """Of the left side, over a straight stretch of at least two heel strikes."""
    hip, knee, ankle, toes, shoulder, elbow = (joints["left" + role] for role in ROLES)
    way = (hip[-1] - hip[0]) * (1, 0, 1)
    ahead = way / np.linalg.norm(way)

    def swing(bone):
        return np.degrees(np.arctan2(bone @ ahead, -bone[:, 1]))

    def turn(role):
        across = joints["left" + role] - joints["right" + role]
        return across @ ahead / np.linalg.norm(across, axis=-1)

    upper, lower = (np.linalg.norm(bone, axis=-1) for bone in (knee - hip, ankle - knee))
    bend = np.degrees(np.arccos(np.clip(np.sum((knee - hip) * (ankle - knee), axis=-1) / (upper * lower), -1, 1)))
    thigh, foot = swing(knee - hip), swing(toes - ankle)
    strikes = _heel_strikes((ankle - hip) @ ahead, fps)
    stride = np.diff(ankle[strikes] @ ahead).mean()
    flat = np.median(foot[strikes[:-1] + np.diff(strikes) // 5])
    return Gait(
        speed=np.linalg.norm(way) * fps / (len(hip) - 1),
        stride_m=stride,
        stride_legs=stride / (upper + lower).mean(),
        thigh_behind=-thigh.min(),
        thigh_ahead=thigh.max(),
        least_knee=bend.min(),
        toes_up=(foot[strikes] - flat).mean(),
        arm_to_thigh=np.corrcoef(swing(elbow - shoulder), thigh)[0, 1],
        shoulders_to_pelvis=np.corrcoef(turn("UpperArm"), turn("UpperLeg"))[0, 1],
    )


def _heel_strikes(lead, fps):
    """The frames at which the ankle is farthest ahead of the hip."""
    near = round(0.25 * fps)
    peaks = [
        frame for frame in range(1, len(lead) - 1) if lead[frame] == lead[max(0, frame - near) : frame + near].max()
    ]
    return np.array(peaks)
