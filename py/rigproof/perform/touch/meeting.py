"""Where two who reach for each other meet: a handshake, a paw in a hand, nose to nose."""

from math import cos, dist, sin, tau
from typing import NamedTuple

from rigproof.maths.easing import beside, mix, smoothstep
from rigproof.maths.vectors import Vec, add
from rigproof.perform.locomotion.context import StepContext
from rigproof.perform.score.fields import Spot

ELBOW_DROP = 0.9  # of the upper arm, below the shoulder: hands meet at the height of the elbows
PAW_HEIGHT = 0.72  # of the height of its shoulder
NOSE_HEIGHT = 0.85  # of the height of the chest: a nose that is lowered leads the jaw
EASY_HAND, EASY_PAW = 0.8, 0.76  # of a limb's length: how far out it is held with ease
SHAKE = (0.025, 0.36, 3)  # metres up and down, seconds for each shake, and how many


class Offer(NamedTuple):
    """One side of a meeting."""

    precedence: int  # the lower of two sets the place: a paw has the least range, and a nose can step up to a hand
    origin: Spot
    reach: float  # metres from there
    height: float


def meeting_point(one: StepContext, limb: str, other: StepContext, other_limb: str) -> Vec:
    """The same for both."""
    first, second = sorted((_offer(one, limb), _offer(other, other_limb)))
    share, height = first.reach / (first.reach + second.reach), (first.height + second.height) / 2
    if first.precedence != second.precedence:
        share = min(first.reach / max(dist(first.origin, second.origin), 1e-9), 0.6)
        height = first.height if first.precedence == 0 else second.height
    x, z = mix(first.origin[0], second.origin[0], share), mix(first.origin[1], second.origin[1], share)
    if first.precedence == second.precedence == 1:  # two who face the same way hold hands low, and a little ahead
        abreast = min(first.reach, second.reach) * max(0.0, cos(one.actor.heading - other.actor.heading))
        for each in (one, other):
            x, z = beside(x, z, each.actor.heading, 0.0, 0.15 * abreast)
        height -= 0.35 * abreast
    return x, height, z


def shake(seconds: float) -> float:
    """Metres that two clasped hands rise, this long after they met."""
    height, period, count = SHAKE
    return height * sin(tau * seconds / period) * smoothstep(2.0 * min(seconds / period, count - seconds / period))


def _offer(now: StepContext, name: str) -> Offer:
    actor, plan, floor = now.actor, now.plan, now.actor.floors[0][0]
    limb = next((limb for limb in plan.reaching_limbs if limb.name == name), None)
    if limb is None:
        return Offer(2, (actor.x, actor.z), plan.locomotion.turn_radius, floor + NOSE_HEIGHT * plan.chest_height)
    full = limb.upper + limb.lower + limb.pastern
    if limb.nodes.walks:
        x, y, z = actor.feet[plan.legs.index(limb)].root
        return Offer(0, (x, z), EASY_PAW * full, mix(floor, y, PAW_HEIGHT))
    left, up, _ = add(add(plan.offset("spine"), plan.offset("chest")), plan.bones.offsets[limb.nodes.root])
    shoulder = beside(actor.root[0], actor.root[2], actor.heading, left, 0.0)
    return Offer(1, shoulder, EASY_HAND * full, actor.root[1] + up - ELBOW_DROP * limb.upper)
