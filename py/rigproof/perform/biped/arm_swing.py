"""An arm that has nothing to do: it hangs, swings against its leg, or lies on a knee."""

from math import acos, pi

from rigproof.maths.easing import clamp, follow, mix, relative, smoothstep
from rigproof.maths.vectors import Quat, Vec, add, from_euler, lerp, multiply, rotate, slerp, sub
from rigproof.perform.biped.palms import on_knee
from rigproof.perform.locomotion.context import StepContext

ARM_LAG_SECONDS = 0.14  # in which a hanging arm catches up with the swing of its leg


def follow_leg(now: StepContext, arm: int) -> None:
    """In every tick, so that an arm which is let go finds its swing under way."""
    hand = now.actor.hands[arm]
    hand.swing = follow(hand.swing, _thigh_lead(now, arm), ARM_LAG_SECONDS, now.dt)


def _thigh_lead(now: StepContext, side: int) -> float:
    """About half the angle by which the thigh of this side is ahead of the other, in radians."""
    x, _, z = sub(now.thighs[side][1], now.thighs[1 - side][1])
    ahead = relative(x, z, now.actor.heading)[1] / now.plan.legs[side].upper
    return clamp(0.5 * ahead, -0.6, 0.6) * (0.4 + 0.5 * now.actor.striding[0])


def at_rest(now: StepContext, arm: int, thigh: tuple[Vec, Vec]) -> tuple[Vec, Quat]:
    """Hanging, and swinging against the leg of the same side; or, seated, draped over the knee."""
    actor, limb = now.actor, now.plan.arms[arm]
    full = limb.upper + limb.lower
    low = smoothstep(1.3 * max(actor.rear.value, actor.crouch.value, actor.kneel.value) - 0.2)
    low *= 1.0 - actor.kneel.value * (actor.knee == limb.side)  # a knee that is down is no place for a hand
    if low == 1.0:
        return on_knee(now, arm, thigh)
    flight = actor.flight[0]  # a runner's elbows are bent square
    swing = 0.06 - 0.07 * actor.striding[0] + 0.45 * flight
    swing -= actor.hands[arm].swing[0] * (1.0 + 0.2 * flight) * (1.0 - actor.rear.value)
    swing += actor.jump.arms if actor.jump else 0.0
    hang = from_euler(actor.heading, swing, limb.side * (now.plan.arm_spread + 0.04 * flight))
    reach = mix(0.985 - 0.05 * smoothstep(swing / 0.5), 0.72 - 0.14 * swing, flight)
    rotation = multiply(multiply(hang, from_euler(0.0, acos(reach))), from_euler(limb.side * pi / 2))
    wrist = add(actor.hands[arm].shoulder, rotate(hang, (0.0, -reach * full, 0.0)))
    point = add(wrist, rotate(rotation, now.plan.bones.offsets[limb.nodes.end]))
    if low:
        knee, draped = on_knee(now, arm, thigh)
        point, rotation = lerp(point, knee, low), slerp(rotation, draped, low)
    return point, rotation
