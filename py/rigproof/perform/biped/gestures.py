"""Where a hand is as it points, waves or beckons."""

from math import cos, sin, tau

from rigproof.maths.easing import clamp, smoothstep
from rigproof.maths.vectors import FORWARD, Quat, Vec, add, along, distance, from_euler, rotate, sub, unit
from rigproof.perform.actor.body_plan import LimbPlan
from rigproof.perform.actor.goals import LimbGoal
from rigproof.perform.actor.state import Hand
from rigproof.perform.locomotion.context import StepContext
from rigproof.perform.stage.prop import hand_rotation

POINTING = 0.97  # of the arm's length
WAVING_ELBOW, BECKONING_ELBOW = unit((0.75, -0.3, 0.55)), unit((0.25, -0.6, 0.76))  # a left one, from its shoulder
WAVE = (0.15, 0.42)  # radians of the forearm outward from upright: on average, and either way
BECKON = (0.5, 0.5)  # and above level
HAND_LAG = 0.9  # radians of the beat by which the hand trails the forearm


def gesture(now: StepContext, limb: LimbPlan, hand: Hand, goal: LimbGoal) -> tuple[Vec, Quat]:
    """The palm's place and rotation."""
    body = from_euler(now.actor.heading)
    if hand.act == "point":
        target = goal.point or add(hand.shoulder, rotate(body, FORWARD))
        x, y, z = way = unit(sub(target, hand.shoulder), rotate(body, FORWARD))
        full, room = limb.upper + limb.lower, distance(target, hand.shoulder) - now.plan.hand_length * now.plan.scale
        rotation = hand_rotation(way, add((-limb.side * z, 0.0, limb.side * x), rotate(body, (0.0, -0.4, 0.4 * y))))
        wrist = along(hand.shoulder, way, clamp(room, 0.5 * full, POINTING * full))
    else:
        beats = (hand.elapsed - hand.over) / goal.beat
        size = smoothstep(2.0 * beats + 1.0) * smoothstep(2.0 * (goal.times - beats) + 1.0)
        swings = size * sin(tau * beats), size * sin(tau * beats - HAND_LAG)
        own = (_beckoning if hand.act == "beckon" else _waving)(*swings)
        elbow, forearm, fingers, palm = (rotate(body, (limb.side * x, y, z)) for x, y, z in own)
        wrist = along(along(hand.shoulder, elbow, limb.upper), forearm, limb.lower)
        rotation = hand_rotation(fingers, palm)
    return add(wrist, rotate(rotation, now.plan.bones.offsets[limb.nodes.end])), rotation


def _waving(swing: float, trailing: float) -> tuple[Vec, Vec, Vec, Vec]:
    """Of a left arm, in heading space: the ways of its upper arm, its forearm, its fingers and its palm."""
    arm, hand = WAVE[0] + WAVE[1] * swing, WAVE[0] + 1.4 * WAVE[1] * trailing
    return WAVING_ELBOW, unit((sin(arm), cos(arm), 0.25)), (sin(hand), cos(hand), 0.0), FORWARD


def _beckoning(swing: float, trailing: float) -> tuple[Vec, Vec, Vec, Vec]:
    arm, hand = BECKON[0] + BECKON[1] * swing, BECKON[0] + 0.3 + 1.3 * BECKON[1] * trailing
    return BECKONING_ELBOW, (0.0, sin(arm), cos(arm)), (0.0, sin(hand), cos(hand)), (-0.3, cos(hand), -sin(hand))
