"""Single bones turned up or down: a large head, an elbow or a long tail out of the floor, and a knee on to it."""

import numpy as np

from rigproof.contacts.grounding.body import Grounding
from rigproof.maths.arrays import Floats, crosses, lengths, units
from rigproof.maths.quaternions import from_axis_angle, to_matrix
from rigproof.maths.transforms import UP
from rigproof.rig.bones import limb_roles
from rigproof.rig.pads import Pad
from rigproof.rig.reach import reach_limb
from rigproof.rig.roles import SIDES

NECK_BEND, TAIL_BEND = np.radians(35), np.radians(100)  # at most, at one joint
ELBOW_SWIVEL = np.radians(45)
SLOW_RISE = 0.08  # legs a radian: an elbow that rises more slowly is not worth swivelling
STEEP = 0.85  # sine of the steepest that a thigh or shin is turned to, or from
FAR = 0.6  # of the farthest vertex from the joint: turning does little for those that are nearer
LIFT_SECONDS = 0.15  # each way


def lift_head(scene: Grounding) -> None:
    """At the neck; and then at the waist, or a stoop would lift the feet off the floor."""
    posed = scene.posed
    for name in ("head", *posed.bones.chains["spine"].names[:1]) if "head" in scene.pads else ():
        most = np.full(len(posed.hips), NECK_BEND)
        if name != "head" and "trunk" in scene.bearing:
            most *= 1 - scene.bearing["trunk"].weight
        _lift(scene, name, scene.pads["head"], most)


def lift_tail(scene: Grounding) -> None:
    posed = scene.posed
    for name in posed.bones.chains["tail"].names:
        if name in scene.pads:
            behind = units(posed.joint("hips") - posed.joint(posed.bones.chest))
            _lift(scene, name, scene.pads[name], TAIL_BEND, 2 * behind)


def lift_elbows(scene: Grounding) -> None:
    """Each swivels about the line from shoulder to wrist, so that the hand stays where it is."""
    posed, bearings = scene.posed, scene.bearings
    for side in SIDES:
        pad, role = scene.pads.get(side + "Elbow"), side + "Hand"
        if pad is None or bearings.floor is None or not pad.may_reach(posed, floor := scene.level(bearings.floor)):
            continue
        if (depth := bearings.curves.above(floor - pad.underside(posed), LIFT_SECONDS)).any():
            rate = crosses(units(posed.span(role)), posed.joint(side + "LowerArm") - posed.joint(side + "UpperArm"))[
                :, 1
            ]
            swivel = np.clip(depth * rate / (rate**2 + (SLOW_RISE * scene.size) ** 2), -ELBOW_SWIVEL, ELBOW_SWIVEL)
            reach_limb(posed, role, posed.end(role), bearings.curves.smooth(swivel, LIFT_SECONDS))


def place_knees(scene: Grounding) -> None:
    """The thigh turns to put its knee down, and then the shin to put its foot at its height."""
    for side in SIDES:
        knee, foot = scene.bearing.get(side + "Knee"), scene.bearings.feet.get(side + "Foot")
        if knee and foot:
            thigh, shin, _ = limb_roles(side + "Foot")
            _pitch(scene, thigh, scene.posed.joint(shin), scene.rise(side + "Knee", knee) * knee.weight)
            rise = scene.rise(side + "Foot", foot) * foot.weight * knee.weight
            _pitch(scene, shin, scene.posed.end(side + "Foot"), rise)


def _pitch(scene: Grounding, name: str, tip: Floats, rise: Floats) -> None:
    """Turns a bone so that its tip rises by so much. One that is near the vertical cannot."""
    bone = tip - scene.posed.joint(name)
    size, axis = np.maximum(lengths(bone), 1e-9), crosses(units(bone), UP)
    was, wanted = (np.arcsin(np.clip(height / size, -STEEP, STEEP)) for height in (bone[:, 1], bone[:, 1] + rise))
    turn = to_matrix(from_axis_angle(units(axis), scene.bearings.curves.smooth(wanted - was)))
    scene.posed.put(name, turn @ scene.posed.rotations[name])


def _lift(scene: Grounding, name: str, pad: Pad, most: float | Floats, bias: float | Floats = 0.0) -> None:
    """Turns a bone to raise a pad, in the upright plane through the two. `bias` picks it if one is over the other."""
    posed = scene.posed
    if scene.bearings.floor is None or not pad.may_reach(posed, floor := scene.level(scene.bearings.floor)):
        return
    joint, heights = posed.joint(name), pad.along(posed, 1)
    if not (heights < floor).any():
        return
    axis = crosses(units(posed.point(pad.centre, pad.at_rest.mean(axis=0)) - joint) + bias, UP)
    sure, axis = np.minimum(2 * lengths(axis), 1.0), units(axis)
    out = (pad.along(posed, 0) - joint[:, 0]) * axis[:, 2] - (pad.along(posed, 2) - joint[:, 2]) * axis[:, 0]
    up = heights - joint[:, 1]
    radii = np.maximum(np.hypot(out, up), 1e-9)
    needed = np.arcsin(np.clip((floor - joint[:, 1]) / radii, -1.0, 0.0)) - np.arctan2(up, out)
    needed *= (heights < floor) * np.clip((radii / radii.max(axis=0) - FAR) / (1 - FAR) * 2, 0.0, 1.0)
    angle = scene.bearings.curves.above(np.minimum(needed.max(axis=0), most), LIFT_SECONDS)
    posed.turn(name, to_matrix(from_axis_angle(axis, angle * sure)))
