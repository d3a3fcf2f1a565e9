"""Feet as a clip shows them, where its rest pose cannot: how they lie flat, and how toes bend."""

from dataclasses import replace

import numpy as np

from rigproof.contacts.footwork import Footwork
from rigproof.contacts.grounding.bearings import Bearings
from rigproof.maths.arrays import Floats, turn_between, unit
from rigproof.maths.quaternions import from_axis_angle, to_matrix
from rigproof.maths.series import flags_of, median, quantile
from rigproof.maths.transforms import LEFT, UP
from rigproof.rig.motion import Motion, orthonormal

FLATTEST = 0.4  # of a foot's planted frames: those with its heel lowest, in which it is taken to be flat
JITTER_SECONDS = 0.02  # each way: a captured foot flickers, which a long sole would make a pop of
TOE_BEND = np.radians(55)  # at most
TOES_DOWN = 0.05  # of a leg: toes that are higher are straight


def with_true_feet(motion: Motion, work: Footwork, bearings: Bearings) -> Motion:
    """A capture's feet may be rolled and pitched at rest, and its toes are missing or mostly noise."""
    rotations, rig = dict(motion.rotations), work.rig
    for role, bearing in bearings.feet.items() if rig.body == "biped" else ():
        if role not in rotations:
            continue
        toes, is_bare = role.replace("Foot", "Toes"), rig.floor is None
        if is_bare and (radius := int(JITTER_SECONDS * bearings.curves.fps)):
            rotations[role] = orthonormal(bearings.curves.smooth(rotations[role], 2 * radius / bearings.curves.fps))
        if is_bare and (planted := flags_of(work.feet[role].plants, work.clip.frames)).any():
            rotations[role] = rotations[role] @ turn_between(UP, _flat_up(rotations[role][planted, 1]))
        if is_bare or toes not in rotations:
            near = np.clip(1 - (bearing.height - bearing.floor) / (TOES_DOWN * rig.leg_length), 0.0, 1.0)
            pitch = np.arctan2(-rotations[role][:, 1, 2], rotations[role][:, 1, 1])
            bend = np.clip(np.minimum(pitch, np.pi - pitch - TOE_BEND), 0.0, TOE_BEND) * near
            rotations[toes] = rotations[role] @ to_matrix(
                from_axis_angle(LEFT, -bearings.curves.smooth(bend, JITTER_SECONDS))
            )
    return replace(motion, rotations=rotations)


def _flat_up(ups: Floats) -> Floats:
    """Of (frames, 3): the world's up in the foot's frame. It points less forward as the heel rises."""
    return unit(median(ups[ups[:, 2] >= quantile(ups[:, 2], 1 - FLATTEST)]))
