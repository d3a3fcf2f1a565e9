"""Measures a person's gait from the paths of its joints alone, so that a performance and a capture are judged alike."""

from dataclasses import dataclass

import numpy as np

from rigproof.formats.bvh import read_bvh

ROLES = ("UpperLeg", "LowerLeg", "Foot", "Toes", "UpperArm", "LowerArm", "Hand")
CMU_NAMES = ("UpLeg", "Leg", "Foot", "ToeBase", "Arm", "ForeArm", "Hand")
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
    knee_at_strike: float
    knee_loaded: float  # its greatest bend in the first third of the cycle
    knee_wobble: float  # the most by which it straightens again, between the other heel's strike and its deepest bend
    knee_in_swing: float
    elbow_behind: float  # its bend when the hand is farthest back
    elbow_ahead: float
    arm_out: float  # seen from the front: of the upper arm from the vertical, on average
    hips_rise_m: float
    hips_sway_m: float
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
    hip, knee, ankle, toes, shoulder, elbow, wrist = (joints["left" + role] for role in ROLES)
    way = (hip[-1] - hip[0]) * (1, 0, 1)
    ahead = way / np.linalg.norm(way)

    def swing(bone):
        return np.degrees(np.arctan2(bone @ ahead, -bone[:, 1]))

    def turn(role):
        across = joints["left" + role] - joints["right" + role]
        return across @ ahead / np.linalg.norm(across, axis=-1)

    upper, lower = (np.linalg.norm(bone, axis=-1) for bone in (knee - hip, ankle - knee))
    bend, flex = _bend(hip, knee, ankle), _bend(shoulder, elbow, wrist)
    thigh, foot = swing(knee - hip), swing(toes - ankle)
    strikes = _heel_strikes((ankle - hip) @ ahead, fps)
    stride = np.diff(ankle[strikes] @ ahead).mean()
    flat = np.median(foot[strikes[:-1] + np.diff(strikes) // 5])
    cycle, left = slice(*strikes[-2:]), np.cross((0, 1, 0), ahead)
    knees, hips, hand = bend[cycle], (hip + joints["rightUpperLeg"])[cycle] / 2, (wrist - shoulder)[cycle] @ ahead
    folding, sway = knees[len(knees) // 2 : knees.argmax() + 1], hips @ left
    return Gait(
        speed=np.linalg.norm(way) * fps / (len(hip) - 1),
        stride_m=stride,
        stride_legs=stride / (upper + lower).mean(),
        thigh_behind=-thigh.min(),
        thigh_ahead=thigh.max(),
        least_knee=bend.min(),
        knee_at_strike=knees[0],
        knee_loaded=knees[: len(knees) // 3].max(),
        knee_wobble=(np.maximum.accumulate(folding) - folding).max(initial=0.0),
        knee_in_swing=knees.max(),
        elbow_behind=flex[cycle][hand.argmin()],
        elbow_ahead=flex[cycle][hand.argmax()],
        arm_out=np.degrees(np.arctan2((elbow - shoulder) @ left, (shoulder - elbow)[:, 1]))[cycle].mean(),
        hips_rise_m=np.ptp(hips[:, 1]),
        hips_sway_m=np.ptp(sway - np.linspace(sway[0], sway[-1], len(sway))),
        toes_up=(foot[strikes] - flat).mean(),
        arm_to_thigh=np.corrcoef(swing(elbow - shoulder), thigh)[0, 1],
        shoulders_to_pelvis=np.corrcoef(turn("UpperArm"), turn("UpperLeg"))[0, 1],
    )


def _bend(root, middle, end):
    upper, lower = middle - root, end - middle
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(upper, lower), axis=-1), np.sum(upper * lower, axis=-1)))


def _heel_strikes(lead, fps):
    """The frames at which the ankle is farthest ahead of the hip."""
    near = round(0.25 * fps)
    peaks = [
        frame for frame in range(1, len(lead) - 1) if lead[frame] == lead[max(0, frame - near) : frame + near].max()
    ]
    return np.array(peaks)
