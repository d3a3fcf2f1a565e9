"""What was measured of a character, as plain numbers that can be stored as JSON, and the body plan made from them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

from rigproof.maths.affine import Affine
from rigproof.maths.easing import follow, mix
from rigproof.maths.vectors import Quat, Vec
from rigproof.model import Capsule
from rigproof.perform.actor.body_plan import BodyPlan, LimbPlan, Scales, Tail
from rigproof.perform.biped.arm_swing import propped
from rigproof.perform.biped.hands import pose_arms
from rigproof.perform.biped.person import person_sized
from rigproof.perform.cast.puppet import Puppet
from rigproof.perform.locomotion.context import StepContext
from rigproof.perform.quadruped.dog import dog_sized, for_a_character
from rigproof.perform.score.fields import Body, Span
from rigproof.perform.stage.item import ItemProp

SIZED_BODIES = {"dog": dog_sized, "person": person_sized}
CURLS = {"rest": 0.42, "reach": 0.12}  # of the fingers of a hand in the air, by act; flat for the others
RUNNING_CURL = 0.9
MAX_HOOKED_SPIN = 0.3  # radians: a hand that has turned further no longer has its fingers over the edge
EDGE_CURL = 0.55  # with the palm on an edge, whose far side they must clear
BALL_CURL, BALL_FIT = 0.8, 0.55  # round a ball that fits it, and the width of that in hand's lengths
CURL_SECONDS = 0.12

Plan = TypeVar("Plan", BodyPlan, LimbPlan)


class Placement(NamedTuple):
    """Takes a file's space to metres, with +Y up and the model facing +Z."""

    translation: Vec
    rotation: Quat
    scale: float


class Anchor(NamedTuple):
    """Where a node of the stand-in lies in the character."""

    label: str  # the node's name, without the actor's
    node: int  # of the file
    frame: Affine  # in that node's space


@dataclass(frozen=True, kw_only=True)
class Casting:
    """Lengths are metres, at the actor's size."""

    body: Body
    placement: Placement
    scales: Scales
    sizes: Mapping[str, float]  # fields of `BodyPlan`
    limbs: Mapping[str, Mapping[str, float]]  # by limb, fields of `LimbPlan`. An arm that cannot act is left out.
    offsets: Mapping[str, Vec]  # by role
    instep: Span
    heel: float  # behind the contact point
    tail: Tail
    footprint: Span
    bumpers: tuple[Vec, ...]
    capsules: tuple[Capsule, ...]  # on the stand-in's nodes, and never drawn: they are for framing and shadows
    anchors: Mapping[str, Anchor]  # by role
    puppet: Puppet
    unasked_height: float | None = None  # the model's own, where the score gives it none
    bulks: Mapping[str, tuple[Vec, ...]] = field(default_factory=dict)  # by arm: see `LimbPlan.bulk`


def cast_plan(casting: Casting) -> BodyPlan:
    """The stand-in."""
    base = SIZED_BODIES[casting.body](casting.scales)
    legs, arms = (
        tuple(_changed(limb, casting.limbs[limb.name]) for limb in limbs if limb.name in casting.limbs)
        for limbs in (base.legs, base.arms)
    )
    arms = tuple(replace(arm, bulk=casting.bulks.get(arm.name, ())) for arm in arms)
    offsets = [casting.offsets.get(role, own) for role, own in zip(base.bones.names, base.bones.offsets, strict=True)]
    for limb in legs + arms:
        _lay_out(limb, offsets)
    behind, ahead = map(max, base.locomotion.shin_room, casting.footprint)
    toes = max(casting.footprint[1], base.locomotion.footprint[1])  # the margins of a foothold are fractions of this
    footprint = casting.footprint[0], toes if casting.body == "person" else casting.footprint[1]
    room = replace(base.locomotion, footprint=footprint, shin_room=(behind, ahead), bumpers=casting.bumpers)
    if casting.body == "dog":
        room = for_a_character(room, base.scale)
    return replace(
        _changed(base, casting.sizes),
        step_arms=_pose_arms_and_fingers if arms else None,
        solids=partial(_own_capsules, casting.capsules),
        bones=replace(base.bones, offsets=offsets),
        legs=legs,
        arms=arms,
        locomotion=room,
        instep=casting.instep,
        heel=(casting.heel, 0.0),
        tail=casting.tail,
    )


def _changed(plan: Plan, changes: Mapping[str, Any]) -> Plan:
    return replace(plan, **changes)


def _lay_out(limb: LimbPlan, offsets: list[Vec]) -> None:
    nodes = limb.nodes
    offsets[nodes.middle], offsets[nodes.wrist] = (0.0, -limb.upper, 0.0), (0.0, -limb.lower, 0.0)
    if nodes.walks:
        offsets[nodes.end - 1], offsets[nodes.end] = (0.0, -limb.pastern, 0.0), (0.0, -limb.sole, limb.toe_pad)
    else:
        offsets[nodes.end] = (offsets[nodes.end][0], -limb.pastern, -limb.sole)


def _own_capsules(capsules: tuple[Capsule, ...], _plan: BodyPlan, _colour: str | None) -> list[Capsule]:
    return list(capsules)


def _round_a_ball(now: StepContext, arm: LimbPlan) -> float:
    """The curl of a holding hand: less on a larger ball, and on a smaller, lest its fingers reach what that lies on."""
    prop = next((now.props[goal.prop] for goal in now.goals.holds if arm.name in goal.limbs), None)
    if not (isinstance(prop, ItemProp) and prop.shape == "ball"):
        return 0.0
    fit = prop.size[0] / (BALL_FIT * now.plan.hand_length * now.plan.scale)
    return BALL_CURL * min(fit, 1.0 / fit)


def _pose_arms_and_fingers(now: StepContext) -> None:
    """Fingers stay open on the way to a grip, and lie flat on a floor."""
    pose_arms(now)
    for arm, hand in enumerate(now.actor.hands):
        curl = CURLS.get(hand.act, 0.0) if hand.elapsed > 0.5 * hand.over and not hand.touching else 0.0
        if hand.act == "rest":
            curl *= mix(1.0, RUNNING_CURL / CURLS["rest"], now.actor.flight[0]) * (1.0 - propped(now, arm))
        if hand.act == "grip" and hand.touching:
            curl = EDGE_CURL if hand.on_edge else 1.0 if hand.hooked and abs(hand.spin) < MAX_HOOKED_SPIN else -1.0
        if hand.act == "hold" and hand.progress > 0.9 and (now.plan.knuckles or 0.0) > 0.0:  # or it holds by a finger
            curl = _round_a_ball(now, now.plan.arms[arm])
        hand.curl = follow(hand.curl, curl, CURL_SECONDS, now.dt) if now.time > 0.0 else (curl, 0.0)
