"""The way of a hand to an object and back: round the object, and over whatever it stands on."""

from math import pi, sin

from rigproof.maths.easing import smoothstep
from rigproof.maths.vectors import FORWARD, UP, ZERO, Quat, Vec, add, along, distance, dot, rotate, unrotate
from rigproof.perform.actor.body_plan import LimbPlan
from rigproof.perform.actor.state import Hand
from rigproof.perform.locomotion.context import StepContext

BOW = 0.1  # metres, before `scale`, by which a hand comes in, and leaves, along the line of its palm
CLEARANCE = 0.03  # likewise, by which it is higher on the way
RISEN_BY = 0.6  # of the way to an object: from there on, a hand is as high as its grip
DRAWN_BACK = (0.0, 0.3, -0.7)  # in its body's space, how a giver's or a taker's hand goes round the object
SHARED_WITHIN = 0.3  # metres between two hands on one small thing


def is_handed_over(now: StepContext, point: Vec) -> bool:
    """Does someone else hold an object, close by this point?"""
    return any(
        grip.actor != now.name and distance(add(own.position, rotate(own.rotation, grip.point)), point) < SHARED_WITHIN
        for own in now.prop_states.values()
        for grip in getattr(own, "held", ())
    )


def round_the_object(now: StepContext, limb: LimbPlan, hand: Hand, wrist: Vec, rotation: Quat) -> Vec:
    """It rises before it goes in, and comes out before it sinks: fingers pass no lower than they lie on the grip."""
    goal, size = now.goals.limbs.get(limb.name), now.plan.scale
    if goal and goal.rotation and hand.act == "hold":
        near, palm, there = hand.progress, hand.point[1], goal.rotation
    else:
        near, palm, there = 1.0 - hand.progress, hand.shoulder[1] + hand.start[1], hand.start_rotation
    bow = sin(pi * near**1.7) * size
    level = palm - rotate(there, now.plan.bones.offsets[limb.nodes.end])[1] + _lowest(limb, there) + CLEARANCE * bow
    lift = max(0.0, level - wrist[1] - _lowest(limb, rotation)) * smoothstep(near / RISEN_BY)
    return along(along(wrist, UP, lift), rotate(rotation, FORWARD), BOW * bow)


def _lowest(limb: LimbPlan, rotation: Quat) -> float:
    """The height of a hand's lowest point above its wrist."""
    up = unrotate(rotation, UP)
    return min(dot(point, up) for point in (ZERO, *limb.bulk))
