"""The stand-in's neck and head, fitted to a character's."""

from collections.abc import Sequence

import numpy as np

from rigproof.maths.arrays import Floats, lengths
from rigproof.maths.easing import clamp
from rigproof.maths.quaternions import to_matrix
from rigproof.maths.transforms import LEFT
from rigproof.maths.vectors import IDENTITY, Quat, from_euler
from rigproof.perform.cast.puppet import Finger
from rigproof.perform.cast.standing import TINY_M, Fit, Seat

LIPS = 0.3  # of a jaw's length: the front of it, and of the muzzle over it
TEETH = 0.15  # of the vertices there, which may pass one another as the mouth shuts
WIDEST_GAPE = 0.7  # radians
FACE_WIDTH = 0.2  # of the head's: the muzzle and the chin are this near to its middle plane


def head_skin(fit: Fit) -> Floats:
    """Without what swings on springs. Empty where it has no head."""
    body, head = fit.body, fit.body.roles.get("head")
    if head is None or not body.rig.neck:
        return np.zeros((0, 3))
    swinging = {node for chain in body.rest.model.springs.chains for node in chain.nodes}
    return body.skin(set(body.rest.below(head)) - swinging)


def fit_neck(fit: Fit, carrier: int, rotation: Quat = IDENTITY, bones: Sequence[int] = ()) -> None:
    """`rotation` is that of the stand-in's neck, and `bones` override the rig's. A head with no neck turns in place."""
    body, bones = fit.body, bones or fit.body.rig.neck
    if not bones or bones[0] in fit.drives:
        return
    if len(bones) > 1:
        fit.joint(bones[0], "neck", rotation, carrier)
    else:
        fit.seats["neck"] = Seat(carrier, body.at[bones[0]] - (0.0, TINY_M, TINY_M), rotation)
    fit.joint(bones[-1], "head", carrier=bones[0] if len(bones) > 1 else carrier)


def fit_jaw(fit: Fit) -> Floats:
    """Gives a mouth that was made open a way to shut. Returns `head_skin` as it is then."""
    body, skin, jaw = fit.body, head_skin(fit), fit.body.roles.get("jaw")
    if jaw is None or not len(skin) or jaw not in body.rest.below(body.roles["head"]):
        return skin
    lower = body.skin_below(jaw) - body.at[jaw]
    upper = body.skin(set(body.rest.below(body.roles["head"])) - set(body.below(jaw))) - body.at[jaw]
    longest = lengths(lower).max(initial=0.0)
    tip, face = (  # radians above the level, from the hinge
        np.arctan2(*each[(each[:, 2] > 0.0) & (np.abs(lengths(each) - longest) < LIPS * longest), 1:].T)
        for each in (lower, upper)
    )
    if not (len(tip) and len(above := face[face > np.median(tip)])):
        return skin
    gape = clamp(float(np.quantile(above, TEETH) - np.quantile(tip, 1.0 - 2.0 * TEETH)), 0.0, WIDEST_GAPE)
    fit.fingers.append(Finger(jaw, 0, body.local(jaw), body.into(jaw, -LEFT), 0.0, gape, 0.0))
    return np.asarray(np.concatenate([upper, lower @ to_matrix(from_euler(0.0, gape)).T]) + body.at[jaw])


def fit_face(fit: Fit, skin: Floats, chin_ahead: float, droop: float = 0.0) -> None:
    """The muzzle is the foremost of the lower face. The chin is lowest, this fraction of the way out to there.

    `droop` is the slope below the level along which the muzzle leads: a blunt one meets a floor with its lip.
    """
    if "head" not in fit.seats or not len(skin):
        return
    node, joint, _ = fit.seats["head"]
    aside = np.abs(skin[:, 0] - joint[0])
    skin = skin[aside <= max(FACE_WIDTH * np.ptp(skin[:, 0]), aside.min())]
    lower = skin[skin[:, 1] <= skin[:, 1].min() + 0.6 * np.ptp(skin[:, 1])]
    muzzle = lower[(lower[:, 2] - droop * lower[:, 1]).argmax()]
    jaw = lower[lower[:, 2] >= min(joint[2] + chin_ahead * (muzzle[2] - joint[2]), muzzle[2])]
    for role, (_, y, z) in (("muzzle", muzzle), ("chin", jaw[jaw[:, 1].argmin()])):
        fit.seats[role] = Seat(node, np.array([joint[0], y, z]))
