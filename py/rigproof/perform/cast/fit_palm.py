"""How a hand that is not flat, such as a mitten, a claw or a fist, lies on a surface."""

import numpy as np

from rigproof.maths.arrays import Floats, lengths, turn_between, units

FIRM_M = 0.007  # a contact point whose skin gives way by more would be left in the air
CURLS_M = 0.012  # by which a contact on the palm may lie off the surface, before one on a finger is better
STANDS_OUT = 0.05  # of the hand's length: skin that is less far beyond the palm's contact is pressed flat
MIDDLE = 0.45  # of that length, from the wrist: the hand's weight bears here
TILTS = np.linspace(-0.5, 0.5, 21)  # tangents, about either axis
STIFFNESS = 0.15  # of that length, that a tilt with a tangent of 1 must gain
NEARNESS = 0.05  # metres that a contact may lie off the surface, for each metre that it is nearer to the palm


def laid_flat(
    skin: Floats, shares: Floats, cuff: float, frame: Floats, contact: Floats, reach: float
) -> tuple[Floats, Floats]:
    """The frame and the contact point of a hand that has been let down on a table, or as given if it lies flat.

    skin: its vertices, from the wrist.
    shares: (2, vertices), of the weight of each: what the hand has with its fingers, and what those have. Skin that
        the forearm shares gives way as the wrist bends, and that of a finger curls away.
    cuff: metres that the forearm's own mesh goes on past the wrist.
    frame: its first column runs along the hand, and its last out of the palm.
    """
    along, across, palm = frame.T
    if len(skin) < 4:
        return frame, contact
    gives, curls = (1.0 - shares[0]) * lengths(skin), CURLS_M * np.minimum(4.0 * shares[1], 1.0)
    is_firm = gives[lengths(skin - contact).argmin()] < FIRM_M
    if is_firm and max((skin @ palm).max(), cuff) - contact @ palm < STANDS_OUT * reach:
        return frame, contact
    pitches, rolls = (each.reshape(-1, 1) for each in np.meshgrid(TILTS, TILTS))
    normals, middle = units(palm + pitches * along + rolls * across), MIDDLE * reach * along
    heights = np.maximum((normals @ skin.T - gives).max(axis=1), cuff) - normals @ middle
    normal = normals[(heights + STIFFNESS * reach * (pitches**2 + rolls**2)[:, 0]).argmin()]
    merits = skin @ normal - NEARNESS * lengths(skin - contact) - 10.0 * np.maximum(gives - FIRM_M, 0.0) - curls
    return turn_between(palm, normal) @ frame, skin[merits.argmax()]
