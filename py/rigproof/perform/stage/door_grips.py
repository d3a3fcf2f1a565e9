"""Where and how a hand takes a door, and what it then asks of it. Angles of the door are radians open."""

from math import acos, asin, atan2, copysign, cos, dist, hypot, sin, sqrt
from typing import TYPE_CHECKING

from rigproof.maths.easing import clamp, smoothstep
from rigproof.maths.vectors import (
    FORWARD,
    Quat,
    Vec,
    along,
    distance,
    dot,
    from_euler,
    lerp,
    rotate,
    scale,
    sub,
    unit,
    unrotate,
)
from rigproof.perform.actor.body_plan import BodyPlan
from rigproof.perform.actor.goals import LimbGoal
from rigproof.perform.actor.state import TICK, ActorState, Hand
from rigproof.perform.stage.prop import fingers_on_upright, hand_rotation

if TYPE_CHECKING:  # that module imports this one
    from rigproof.perform.stage.door import DoorProp

AJAR = 0.15  # at which fingers fit round the edge
PINCH = 0.22  # likewise, a whole hand
OVERHANG = 0.008  # metres by which knuckles pass the edge
SHOVE_DROP = 0.04  # metres below the shoulder, of a hand that shoves
GRIP_DROPS = (0.1, 0.24, 0.345)  # and of a grip that pushes, pulls, or is behind the back
SHOVE_BEHIND = 0.08  # metres outward from the shoulder, so that the elbow hangs under the hand
SHORT_SHOVE = 0.158  # metres: its stroke, as a shoulder goes back no farther
CORNER = (0.4, 1.3)  # radians from the edge towards the face, between which a hand lies across their corner
TWIST_GAIN = 0.2  # of an arm's length: what a turn of the trunk adds to a reach behind the back
GRIP_COMFORT = 0.95  # of it: a gripped door is drawn along to keep the hand this near
FORESIGHT_SECONDS = 0.05  # by which it is drawn ahead of a walker, since it lags the hand
SWING_RATE = 1.2  # radians a second at which a gripped door is moved to its angle
SWING_EASE = 6.0  # a second: the fraction of the way left by which a gripped door nears its angle


def choose(leaf: "DoorProp", angle: float, hand: Hand, actor: ActorState, plan: BodyPlan, goal: LimbGoal) -> None:
    """By the edge, on the actor's side of the leaf."""
    body, out = leaf.measure(angle, actor.root)
    hand.face, grips = 1.0 if out > 0.0 else -1.0, hand.act == "grip"
    is_ahead = unrotate(from_euler(actor.heading), scale(leaf.normal(angle), -hand.face))[2] > -0.3
    narrowest, shoulder = min(angle, angle if goal.angle is None else goal.angle), leaf.measure(angle, hand.shoulder)[0]
    hand.on_edge = grips and not is_ahead and narrowest > PINCH and shoulder > body
    if hand.on_edge:
        _trail(leaf, angle, hand)
    elif not grips and not is_ahead:
        _shove_behind(leaf, hand, actor, plan, shoulder + copysign(SHOVE_BEHIND * plan.scale, shoulder - body))
    else:
        _on_the_face(leaf, hand, plan, is_ahead, shoulder > body)
        if grips and plan.knuckles is not None and narrowest > AJAR and _can_hook(leaf, angle, hand, actor):
            hand.along, hand.hooked = leaf.width + OVERHANG - max(plan.knuckles, 2.0 * OVERHANG), True
            hand.on_door = _flat(leaf, hand, (0.0, 0.15, 1.0))


def _trail(leaf: "DoorProp", angle: float, hand: Hand) -> None:
    """An arm that goes back on the side of the edge trails nearly straight, with its palm turned in."""
    hand.along = leaf.width
    far = dist(leaf.palm_at(angle, hand)[::2], hand.shoulder[::2]) / hand.arm - TWIST_GAIN
    hand.height = leaf.on_leaf(hand.shoulder[1] - hand.arm * sqrt(clamp(1.0 - far * far, 0.15, 0.8)))


def _shove_behind(leaf: "DoorProp", hand: Hand, actor: ActorState, plan: BodyPlan, from_hinge: float) -> None:
    upright = actor.root[1] + distance(hand.shoulder, actor.root)
    hand.along = clamp(from_hinge, 0.2 * leaf.width, leaf.lever(hand))
    hand.height = leaf.on_leaf(upright - SHOVE_DROP * plan.scale)
    hand.on_door, hand.stroke = _flat(leaf, hand, (0.0, 1.0, -0.3)), SHORT_SHOVE * plan.scale


def _on_the_face(leaf: "DoorProp", hand: Hand, plan: BodyPlan, is_ahead: bool, is_by_the_edge: bool) -> None:
    """`is_by_the_edge` if this is the arm on that side, whose fingers cannot point there with ease."""
    fingers = plan.hand_length * plan.scale - plan.arms[0].pastern
    hand.along = min(leaf.lever(hand), leaf.width - fingers)  # whichever way they turn, they pass the frame
    if hand.act == "grip":
        pushing, pulling, behind = GRIP_DROPS
        drop = (pulling if hand.face > 0.0 else pushing) if is_ahead else behind
        slant = -0.1 if is_by_the_edge else 0.85
    else:
        drop, slant = SHOVE_DROP, 0.2
    hand.height = leaf.on_leaf(hand.shoulder[1] - drop * plan.scale)
    up, aside = fingers_on_upright(hand, hand.height, slant)
    hand.on_door = _flat(leaf, hand, (0.0, up, aside) if is_ahead else (0.0, -1.0, 0.6))


def _flat(leaf: "DoorProp", hand: Hand, fingers: Vec) -> Quat:
    """Of a palm on its face of the leaf, in the leaf's space."""
    return hand_rotation(fingers, (-hand.face * leaf.swing, 0.0, 0.0))


def _can_hook(leaf: "DoorProp", angle: float, hand: Hand, actor: ActorState) -> bool:
    """Fingers go round the edge, but not behind the back, nor on an arm that comes from beyond that edge."""
    arm = unit(sub(leaf.palm_at(angle, hand), hand.shoulder))
    return all(dot(arm, rotate(from_euler(yaw), FORWARD)) > -0.3 for yaw in (leaf.yaw(angle), actor.heading))


def across_corner(leaf: "DoorProp", angle: float, hand: Hand) -> Quat:
    """Of a hand on the edge, in the leaf's space. It is in line with its arm, which so stays clear of the leaf."""
    x, y, z = unrotate(from_euler(leaf.yaw(angle)), unit(sub(leaf.palm_at(angle, hand), hand.shoulder)))
    through = -hand.face * leaf.swing
    slant = clamp(atan2(z, through * x), *CORNER)
    return hand_rotation((through * cos(slant), y, sin(slant)), (through * sin(slant), 0.0, -cos(slant)))


def swung(hand: Hand, angle: float) -> float:
    """A tick's change of the angle that a hand wants, on its way to this one."""
    most = SWING_RATE * TICK * smoothstep(hand.pressed / 0.3)
    return clamp(SWING_EASE * TICK * (angle - hand.wanted_angle), -most, most)


def drawn(leaf: "DoorProp", hand: Hand, actor: ActorState, room: float) -> float:
    """Likewise, to keep the door within reach; but `room` metres from the hips, and a hand out of its frame."""
    angle, pivot = hand.wanted_angle, along(hand.pivot, (actor.velocity[0], 0.0, actor.velocity[1]), FORESIGHT_SECONDS)
    way = sub(leaf.palm_at(angle, hand), pivot)
    excess = max(hypot(*way) - GRIP_COMFORT * hand.arm, 0.0)
    change = -excess * dot(unit(way), leaf.normal(angle)) / leaf.width
    if hand.on_edge:
        change = max(change, SWING_EASE * TICK * (PINCH - angle))
    ahead, out = leaf.measure(angle, actor.root)
    if (far := hypot(ahead, out)) >= leaf.width + room:
        return change
    if far * far - room * room < leaf.width**2:
        clear = asin(room / max(far, room))
    else:  # only the edge can meet the hips
        clear = acos(min(1.0, (far * far + leaf.width**2 - room * room) / (2.0 * far * leaf.width)))
    towards = copysign(1.0, out)
    spare = max((abs(atan2(out, ahead)) - clear) * SWING_EASE, -SWING_RATE) * TICK
    return towards * min(towards * change, spare)


def way_off(leaf: "DoorProp", angle: float, hand: Hand) -> Vec:
    """Straight back off an edge; round that, if the arm is hooked over it; otherwise back out of the doorway."""
    if hand.on_edge:
        return scale(leaf.normal(angle), 0.2 * hand.face)
    hooked = 1.0 - smoothstep(dot(unit(sub(hand.shoulder, hand.end)), leaf.normal(angle)) * hand.face / 0.5)
    back = scale(leaf.normal(0.0 if hand.face < 0.0 else angle), hand.face)
    return lerp(back, rotate(from_euler(leaf.yaw(angle)), FORWARD), hooked)
