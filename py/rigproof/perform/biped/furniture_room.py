"""A free forearm gives way to tables, seats and objects, with its hand and any weapon in that.

They move as one stick that turns about the elbow, so hanging fingers draw back and a long blade tips up.
"""

from math import cos, hypot, sqrt
from typing import NamedTuple

from rigproof.maths.easing import smoothstep
from rigproof.maths.vectors import (
    UP,
    ZERO,
    Quat,
    Vec,
    add,
    along,
    cross,
    distance,
    dot,
    from_euler,
    from_rotation_vector,
    length,
    multiply,
    rotate,
    scale,
    sub,
    unit,
    unrotate,
)
from rigproof.perform.actor.body_plan import LimbPlan
from rigproof.perform.actor.state import Hand
from rigproof.perform.locomotion.context import StepContext
from rigproof.perform.stage.footprint import Footprint
from rigproof.perform.stage.furnishing import Furnishing
from rigproof.perform.stage.seat import SeatProp

ROOM = 0.05  # metres before `scale`: from so near to furniture, it begins to give way
FORESIGHT_SECONDS = 0.2  # of its body's travel, for which it also makes room
UPWARD = 0.5  # the slope at which it leaves the side of a thing: what is long then rides up over it
HOMEWARD = 0.7  # likewise towards its shoulder, or it could be caught on the far side
LEVER = 0.7  # of the forearm: a push that is this far from the elbow turns it as much as it moves it
GIVE_RATE, RETURN_RATE = 20.0, 4.0  # a second: of the room that it lacks, and of the way that it has given
TOP_SPEED = 1.5  # metres a second
MAX_MOVE, MAX_TURN = 0.6, 1.4  # of the upper arm, and radians: beyond them an arm would be cramped
MAX_BEND = 2.1  # radians to which it folds an elbow: a tighter one swings wildly for a small move of the wrist
ONSET_SECONDS = 0.2  # of an act, in which it begins to give way: it may start from touching something
ARRIVING = 0.4  # the last of its way to an object, in which it ceases to give way
STILL = 1e-4  # metres and radians


class Nearness(NamedTuple):
    """Of the part of a forearm or a hand that has least room."""

    depth: float  # metres, into the room that it should leave
    place: Vec
    arm: Vec  # from the elbow to there
    out: Vec  # a direction


def round_furniture(now: StepContext, limb: LimbPlan, hand: Hand, wrist: Vec, rotation: Quat) -> tuple[Vec, Quat]:
    """Takes the place of a wrist and the rotation of its hand, and returns better ones."""
    if not (blocks := _furniture(now)) and hand.giving == (ZERO, ZERO):
        return wrist, rotation
    body, forearm = from_euler(now.actor.heading), rotate(rotation, (0.0, -limb.lower, 0.0))
    elbow, (move, turn) = sub(wrist, forearm), (rotate(body, each) for each in hand.giving)
    nearest = _deepest(now, limb, blocks, add(elbow, move), multiply(from_rotation_vector(turn), rotation))
    move, turn = _given(now, limb, hand, (move, turn), nearest)
    move, turn = _at_most(move, MAX_MOVE * limb.upper), _at_most(turn, MAX_TURN)
    if length(move) + length(turn) < STILL:
        hand.giving = ZERO, ZERO
        return wrist, rotation
    hand.giving = unrotate(body, move), unrotate(body, turn)
    share = 1.0 if hand.act == "rest" else smoothstep((1.0 - hand.progress) / ARRIVING)
    turned = from_rotation_vector(scale(turn, share))
    line = sub(add(along(elbow, move, share), rotate(turned, forearm)), hand.shoulder)
    folded = sqrt(limb.upper**2 + limb.lower**2 + 2.0 * limb.upper * limb.lower * cos(MAX_BEND))
    far = max(length(line), min(folded, distance(wrist, hand.shoulder)))
    return along(hand.shoulder, unit(line), far), multiply(turned, rotation)


def _given(now: StepContext, limb: LimbPlan, hand: Hand, given: tuple[Vec, Vec], nearest: Nearness) -> tuple[Vec, Vec]:
    """The move and the turn, a tick later."""
    depth, lever = nearest.depth * smoothstep(hand.elapsed / ONSET_SECONDS), LEVER * limb.lower
    if hand.act == "hold":  # on its way to an object it goes up and over, and keeps its aim
        shift, torque = unit(add(nearest.out, UP)), ZERO
    else:  # the elbow hangs from its shoulder, so it moves only on the level
        x, _, z = sub(hand.shoulder, nearest.place)
        way = unit(along(nearest.out, unit((x, 0.0, z)), HOMEWARD))
        shift, torque = (way[0], 0.0, way[2]), scale(cross(nearest.arm, way), 1.0 / lever)
    push = min(GIVE_RATE * depth, TOP_SPEED) * now.dt / max(dot(shift, shift) + dot(torque, torque), 0.5)
    kept = 1.0 - RETURN_RATE * now.dt * max(0.0, 1.0 - 2.0 * depth / (ROOM * now.plan.scale))
    return along(scale(given[0], kept), shift, push), along(scale(given[1], kept), torque, push / lever)


def _at_most(change: Vec, most: float) -> Vec:
    return scale(change, most / max(length(change), most))


def _deepest(now: StepContext, limb: LimbPlan, blocks: list[Footprint], elbow: Vec, rotation: Quat) -> Nearness:
    """Each part is widened to cover where it is and where its body is about to take it."""
    actor, room, deepest = now.actor, ROOM * now.plan.scale, Nearness(0.0, ZERO, ZERO, UP)
    spin = cross(scale(UP, actor.turn_rate), sub(elbow, (actor.x, 0.0, actor.z)))
    coming = scale(add((actor.velocity[0], 0.0, actor.velocity[1]), spin), FORESIGHT_SECONDS / 2)
    elbow, wider = add(elbow, coming), length(coming)
    reach = limb.lower + max(limb.extent, limb.wrist_radius) + room + wider
    blocks = [each for each in blocks if each.top > elbow[1] - reach and each.covers(*elbow[::2], reach)]
    for own, radius in _balls(limb) if blocks else ():
        x, y, z = add(elbow, point := rotate(rotation, own))
        for block in blocks:
            if (rise := block.top + radius + room - y) > deepest.depth and y + radius > block.bottom:
                out_x, out_z = block.push_out(x, z, radius + room + wider)
                if (back := hypot(out_x, out_z)) > deepest.depth:
                    out = UP if rise < back else unit((out_x, UPWARD * back, out_z))
                    deepest = Nearness(min(rise, back), (x, y, z), point, out)
    return deepest


def _balls(limb: LimbPlan) -> list[tuple[Vec, float]]:
    """From the elbow, in the hand's space, with their radii."""
    wrist, thick = (0.0, -limb.lower, 0.0), max(limb.girth, limb.middle_radius)
    forearm = [(ZERO, thick), (scale(wrist, 0.5), thick), (wrist, limb.wrist_radius)]
    return forearm + [(add(wrist, point), 0.0) for point in limb.bulk]


def _furniture(now: StepContext) -> list[Footprint]:
    """Each is taken to be solid, since a hand that went under a table could not rise again."""
    found = [prop.footprint(now.prop_states[name]) for name, prop in now.props.items() if isinstance(prop, Furnishing)]
    found += [prop.backrest for prop in now.props.values() if isinstance(prop, SeatProp) and prop.seat.back]
    return [each for each in found if each]
