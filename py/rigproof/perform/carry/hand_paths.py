"""The way of a hand to an object and back: round the object, and over the table that it stands on."""

from math import pi, sin

from rigproof.maths.easing import smoothstep
from rigproof.maths.vectors import FORWARD, UP, Quat, Vec, add, along, distance, rotate
from rigproof.perform.actor.state import Hand
from rigproof.perform.locomotion.context import StepContext
from rigproof.perform.stage.footprint import Footprint

BOW = 0.1  # metres, before `scale`, by which a hand comes in, and leaves, along the line of its palm
CLEARANCE = 0.06  # likewise, of a wrist or a fingertip over a top
SLOPE = 2.5  # metres that a hand may be below a top, for each metre that it is beside it
FADE = 0.12  # of the move, at each end: there the hand is where it must be
DRAWN_BACK = (0.0, 0.3, -0.7)  # in its body's space, how a giver's or a taker's hand goes round the object
SHARED_WITHIN = 0.3  # metres between two hands on one small thing


def is_handed_over(now: StepContext, point: Vec) -> bool:
    """Does someone else hold an object, close by this point?"""
    return any(
        grip.actor != now.name and distance(add(own.position, rotate(own.rotation, grip.point)), point) < SHARED_WITHIN
        for own in now.prop_states.values()
        for grip in getattr(own, "held", ())
    )


def round_the_object(now: StepContext, hand: Hand, wrist: Vec, rotation: Quat, fraction: float) -> Vec:
    size = now.plan.scale
    bow = sin(pi * fraction**1.7) if hand.act == "hold" else sin(pi * (1.0 - (1.0 - fraction) ** 1.7))
    wrist = along(wrist, rotate(rotation, FORWARD), BOW * size * bow)
    lift, tip = 0.0, add(wrist, rotate(rotation, (0.0, -now.plan.hand_length * size, 0.0)))
    clearance = max(CLEARANCE * size, now.plan.hand_edge + 0.1 * CLEARANCE)
    for _, y, _ in (wrist, tip):
        lift = max(lift, now.actor.floors[0][0] + clearance - y)
    for top in (top for top in _tops(now) if top.top < hand.shoulder[1]):
        for x, y, z in (wrist, tip):
            lift = max(lift, top.top + clearance - SLOPE * max(0.0, top.gap(x, z) - 0.5 * CLEARANCE) - y)
    return along(wrist, UP, lift * smoothstep(fraction / FADE) * smoothstep((1.0 - fraction) / FADE))


def _tops(now: StepContext) -> list[Footprint]:
    """Of the props that an object rests on, and of the stage."""
    props = (prop.footprint(now.prop_states[name]) for name, prop in now.props.items())
    held = {goal.prop for goal in now.goals.holds}
    under = {getattr(state, "on", "") for state in now.prop_states.values()} - held
    tops = [own for name, own in zip(now.props, props, strict=True) if own and name in under]
    for west, east, north, south, top in now.terrain.ledges:
        halves = (east - west) / 2, (south - north) / 2
        tops.append(Footprint(west + halves[0], north + halves[1], 0.0, *halves, top, top))
    return tops
