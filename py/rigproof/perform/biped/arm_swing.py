"""An arm that has nothing to do: it hangs, swings against its leg, or lies on a knee."""

from math import cos, hypot, pi, sin, tau

from rigproof.maths.easing import clamp, follow, mix, relative, smoothstep
from rigproof.maths.vectors import Quat, Vec, add, from_euler, lerp, multiply, rotate, slerp, sub
from rigproof.perform.actor.state import ActorState, Hand
from rigproof.perform.biped.feet import step_phase
from rigproof.perform.biped.palms import on_knee
from rigproof.perform.locomotion.context import StepContext

ARM_LAG_SECONDS = 0.3  # in which a hanging arm catches up with the swing of its leg
FARTHEST_IN_A_WALK = 0.59  # the `step_phase` at which an arm is sent farthest; it lags, and is there as a heel strikes
FARTHEST_IN_A_RUN = 0.14  # the same, of the cycle: it is there as the foot of its side leaves
FOREARM_LAG_SECONDS = 0.025  # by which the forearm follows the upper arm, and the hand the forearm
SWING, MAX_SWING = 0.28, 0.75  # radians, as are the rest: to each side at the walking speed, and at any
ANSWER = 0.2  # for each thigh's length by which its knee is ahead of the other
# Each of the next two is for someone who stands, who walks, and who runs.
SHOULDER = (-0.09, -0.11, -0.3)  # of the upper arm ahead of the vertical, in the middle of its swing
ELBOW = (0.32, 0.48, 1.85)  # of its bend, likewise
ELBOW_SWING = (1.05, 0.3)  # it bends by this fraction of the upper arm's swing ahead: in a walk, and in a run
LEAST_ELBOW = 0.2
ACROSS = 0.18  # a forearm that is raised turns towards the middle of the body
PALM_TURN = 1.2  # from facing back to facing the thigh, which it does not quite do
WRIST = 0.14  # by which the hand curls towards the palm
TUCKED = (0.5, 0.2)  # as `Hand.flare` measures it: in a walk, and in a run


def follow_leg(now: StepContext, arm: int) -> None:
    """In every tick, so that an arm which is let go finds its swing under way."""
    hand = now.actor.hands[arm]
    hand.swing = follow(hand.swing, _wanted_swing(now, arm), ARM_LAG_SECONDS, now.dt)


def tucked(actor: ActorState, hand: Hand) -> float:
    """The `Hand.flare` that an arm tends to. It is below 0 for one that hangs, whose elbow stays by the ribs."""
    return -mix(*TUCKED, actor.flight[0]) * (1.0 - _lowered(actor)) if hand.act == "rest" else 0.0


def _wanted_swing(now: StepContext, side: int) -> float:
    """Radians back. In a steady gait an arm is a pendulum in time with it; in a shuffle it answers the thighs."""
    actor = now.actor
    widest = min(SWING * hypot(*actor.velocity) / now.plan.locomotion.walk_speed, MAX_SWING)
    if actor.running:
        return -widest * cos(tau * (actor.cycle - FARTHEST_IN_A_RUN - 0.5 * side))
    x, _, z = sub(now.thighs[side][1], now.thighs[1 - side][1])
    answer = ANSWER * clamp(relative(x, z, actor.heading)[1] / now.plan.legs[side].upper, -1.3, 1.3)
    if not actor.stepping:
        return answer
    in_time = widest * cos(pi * (step_phase(actor) - FARTHEST_IN_A_WALK + (side == actor.next_leg)))
    return mix(answer, in_time, smoothstep(2.0 * actor.striding[0]))


def _lowered(actor: ActorState) -> float:
    """From 0 to 1: how far the hands have gone to the knees."""
    return smoothstep(1.3 * max(actor.rear.value, actor.crouch.value, actor.kneel.value) - 0.2)


def at_rest(now: StepContext, arm: int, thigh: tuple[Vec, Vec]) -> tuple[Vec, Quat]:
    """Hanging, and swinging against the leg of the same side; or, seated, draped over the knee."""
    actor = now.actor
    low = _lowered(actor) * (1.0 - actor.kneel.value * (actor.knee == now.plan.arms[arm].side))  # not one that is down
    if low == 1.0:
        return on_knee(now, arm, thigh)
    point, rotation = _hanging(now, arm)
    if low:
        knee, draped = on_knee(now, arm, thigh)
        point, rotation = lerp(point, knee, low), slerp(rotation, draped, low)
    return point, rotation


def _hanging(now: StepContext, arm: int) -> tuple[Vec, Quat]:
    """The elbow bends as the arm comes forward, and the forearm and the hand each trail a little."""
    actor, limb, hand = now.actor, now.plan.arms[arm], now.actor.hands[arm]
    walks, runs, (back, rate) = actor.striding[0], actor.flight[0], hand.swing
    thrown, trail = actor.jump.arms if actor.jump else 0.0, FOREARM_LAG_SECONDS * rate
    upper = mix(mix(SHOULDER[0], SHOULDER[1], walks), SHOULDER[2], runs) - back + thrown
    elbow = mix(mix(ELBOW[0], ELBOW[1], walks), ELBOW[2], runs) + mix(*ELBOW_SWING, runs) * (
        0.4 * thrown - back + trail
    )
    lower = upper + 0.5 * (elbow + LEAST_ELBOW + hypot(elbow - LEAST_ELBOW, LEAST_ELBOW))  # it eases into its limit
    ahead, down = limb.upper * sin(upper) + limb.lower * sin(lower), limb.upper * cos(upper) + limb.lower * cos(lower)
    spread, across = now.plan.arm_spread + 0.2 * WRIST, ACROSS * (1.0 - cos(lower))
    hang = from_euler(actor.heading, 0.0, limb.side * spread)
    wrist = add(hand.shoulder, rotate(hang, (-limb.side * across * limb.lower, -down, ahead)))
    forearm = from_euler(actor.heading, lower + trail, limb.side * (spread - across - WRIST))
    rotation = multiply(forearm, from_euler(limb.side * PALM_TURN))
    return add(wrist, rotate(rotation, now.plan.bones.offsets[limb.nodes.end])), rotation
