"""How high a character's hips are when it sits, found by sitting its mesh down."""

from math import atan2

import numpy as np

from rigproof.maths.arrays import length
from rigproof.maths.transforms import LEFT
from rigproof.maths.vectors import from_axis_angle, multiply
from rigproof.perform.actor.body_plan import SIDES
from rigproof.perform.cast.standing import Fit

ON_A_SEAT, ON_A_FLOOR = (-0.1, -1.5), (0.65, -0.7)  # radians above the level, of the thighs and the shins
SKIRT = 0.25  # of a thigh: skin with bones of its own that is farther below the hips swings clear of a seat
LOWEST = 0.03  # metres before `scale`


def sitting_heights(fit: Fit, scale: float) -> tuple[float, float]:
    """Of the hip joints over a seat, and over a floor."""
    hip, knee, ankle = (float(fit.seats[role].at[1]) for role in ("hips", "leftLowerLeg", "leftFoot"))
    on_a_seat, on_a_floor = _height(fit, *ON_A_SEAT, (knee + hip) / 2), _height(fit, *ON_A_FLOOR, (knee + ankle) / 2)
    return max(on_a_seat, LOWEST * scale), max(on_a_floor, LOWEST * scale)


def _height(fit: Fit, thighs: float, shins: float, lowest: float) -> float:
    """Of the hip joints over the lowest of the seat and the legs, once those are so many radians above the level.

    Skin that is below `lowest` at rest is not sat on.
    """
    body, turned, owners = fit.body, {}, [fit.seats["hips"].node]
    for side, _ in SIDES:
        hip, knee, ankle = (fit.seats[side + part] for part in ("UpperLeg", "LowerLeg", "Foot"))
        upper, lower = (atan2(y, z) for _, y, z in (knee.at - hip.at, ankle.at - knee.at))
        for node, angle in ((hip.node, thighs - upper), (knee.node, shins - lower - thighs + upper)):
            turned[node] = multiply(body.local(node), from_axis_angle(body.into(node, LEFT), -angle))
    drivers = np.array([*fit.drives, -1])[body.rest.skeleton.nearest_above(list(fit.drives))][body.mesh.strongest]
    heights = body.posed({})[:, 1]
    own = np.isin(drivers, [*owners, *turned]) & (heights > lowest) & body.mesh.weighted
    own &= (drivers == body.mesh.strongest) | (heights > hip.at[1] - SKIRT * length(knee.at - hip.at))
    return float(fit.seats["hips"].at[1] - body.posed(turned)[own, 1].min(initial=fit.seats["hips"].at[1]))
