"""An arm that has nothing to do: it hangs, swings against its leg, or lies on a knee."""

from math import cos, hypot, pi, tau

from rigproof.maths.easing import beside, clamp, follow, mix, relative, smoothstep
from rigproof.maths.vectors import Quat, Vec, add, distance, from_euler, lerp, multiply, rotate, slerp, sub
from rigproof.perform.actor.state import ActorState, Hand
from rigproof.perform.biped.feet import step_phase
from rigproof.perform.biped.palms import on_knee
from rigproof.perform.biped.sitting import PROPPING_ARM, propping_spot
from rigproof.perform.locomotion.context import StepContext

ARM_LAG_SECONDS = 0.3  # in which a hanging arm catches up with the swing of its leg
FARTHEST_IN_A_WALK = 0.59  # the `step_phase` at which an arm is sent farthest; it lags, and is there as a heel strikes
FARTHEST_IN_A_RUN = 0.14  # the same, of the cycle: it is there as the foot of its side leaves
DRAPE_SECONDS = 0.4
FOREARM_LAG_SECONDS = 0.025  # by which the forearm follows the upper arm, and the hand the forearm
SWING, MAX_SWING = 0.28, 0.75  # radians, as are the rest: to each side at the walking speed, and at any
ANSWER = 0.2  # for each thigh's length by which its knee is ahead of the other
# Each of the next two is for someone who stands, who walks, and who runs.
SHOULDER = (-0.09, -0.11, -0.3)  # of the upper arm ahead of the vertical, in the middle of its swing
ELBOW = (0.32, 0.54, 1.85)  # of its bend, likewise
ELBOW_SWING = (1.3, 0.3)  # it bends by this fraction of the upper arm's swing ahead: in a walk, and in a run
LEAST_ELBOW = 0.2
SPREAD = (0.025, 0.12)  # by which it hangs out farther than it must: in a walk, and in a run
ACROSS = (0.18, 0.3)  # by which it is turned in, and more for each of its swing ahead: the hand comes to the middle
PALM_TURN = 1.4  # from facing back to facing the thigh
WRIST = 0.14  # by which the hand curls towards the palm
CRAMPED = (0.85, 0.3)  # of the arm's length: a knee that is nearer to the shoulder cramps it, and by this much wholly
DROOP = 0.75  # below the level, of a hand whose forearm lies on a knee
ON_FINGERS = 0.35  # by which a hand that props the body slopes down to the floor
SETTLE_SECONDS = 0.35  # in which an elbow comes to the side where it hangs, or leaves it
BEHIND = (0.0, 0.0, -1.0)


def follow_leg(now: StepContext, arm: int) -> None:
    """In every tick, so that an arm which is let go finds its swing under way."""
    hand = now.actor.hands[arm]
    hand.swing = follow(hand.swing, _wanted_swing(now, arm), ARM_LAG_SECONDS, now.dt)
    low = _lowered(now.actor)
    hand.hangs = follow(
        hand.hangs, (1.0 - low) * hand.progress**2 if hand.act == "rest" else 0.0, SETTLE_SECONDS, now.dt
    )
    if low or hand.cramped[0]:
        nearness = (CRAMPED[0] - distance(now.thighs[arm][1], hand.shoulder) / hand.arm) * (now.goals.posture != "sit")
        slides = smoothstep(nearness / CRAMPED[1]) if nearness > 0.0 and _has_room_ahead(now, hand) else 0.0
        hand.cramped = follow(hand.cramped, slides, DRAPE_SECONDS, now.dt)


def hangs_freely(now: StepContext, arm: int) -> bool:
    """Nothing but its limits could move it from how `at_rest` has posed it. That is most arms, most of the time."""
    actor, hand = now.actor, now.actor.hands[arm]
    is_idle = hand.act == "rest" and hand.hangs[0] > 0.999 and hand.progress == 1.0 and abs(hand.dodge[0]) < 1e-3
    return is_idle and not (_lowered(actor) or actor.propped.value or actor.jump or now.goals.swivels)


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


def _has_room_ahead(now: StepContext, hand: Hand) -> bool:
    x, y, z = hand.shoulder
    return not any(now.bump(*beside(x, z, now.actor.heading, 0.0, 0.9 * hand.arm), 0.3 * hand.arm, y - hand.arm / 2, y))


def _lowered(actor: ActorState) -> float:
    """From 0 to 1: how far the hands have gone to the knees."""
    return smoothstep(1.3 * max(actor.rear.value, actor.crouch.value, actor.kneel.value) - 0.2)


def at_rest(now: StepContext, arm: int, thigh: tuple[Vec, Vec]) -> tuple[Vec, Quat]:
    """Hanging, and swinging against the leg of the same side; or, seated, draped over the knee."""
    actor = now.actor
    low = _lowered(actor) * (1.0 - actor.kneel.value * (actor.knee == now.plan.arms[arm].side))  # not one that is down
    placed = _draped(now, arm, thigh) if low == 1.0 else _hanging(now, arm)
    if 0.0 < low < 1.0:
        placed = _between(placed, _draped(now, arm, thigh), low)
    return _between(placed, _on_the_floor(now), weight) if (weight := propped(now, arm)) else placed


def propped(now: StepContext, arm: int) -> float:
    """From 0 to 1: how far a resting hand has gone to the floor."""
    return now.actor.propped.value if arm == PROPPING_ARM else 0.0


def _draped(now: StepContext, arm: int, thigh: tuple[Vec, Vec]) -> tuple[Vec, Quat]:
    """A hand lies on its knee. In a squat that would fold the arm up, so the forearm does, and the hand droops."""
    limb, heading, placed = now.plan.arms[arm], now.actor.heading, on_knee(now, arm, thigh)
    full, knee, shoulder = limb.upper + limb.lower, thigh[1], now.actor.hands[arm].shoulder
    if (cramped := now.actor.hands[arm].cramped[0]) < 1e-4:
        return placed
    left, ahead = relative(knee[0] - shoulder[0], knee[2] - shoulder[2], heading)
    ahead = max(ahead + 0.5 * limb.lower, 0.42 * full) + limb.pastern
    x, z = beside(shoulder[0], shoulder[2], heading, left - 0.25 * limb.side * limb.lower, ahead)
    y = min(knee[1] + now.plan.kneecap, shoulder[1] - 0.55 * full)
    droops = from_euler(heading - 0.45 * limb.side, pi / 2 - DROOP)
    return _between(placed, ((x, y, z), droops), cramped)


def _on_the_floor(now: StepContext) -> tuple[Vec, Quat]:
    """On its fingers, which point out and ahead: a flat palm would bend the wrist too far."""
    shoulder, spot = now.actor.hands[PROPPING_ARM].shoulder, propping_spot(now)
    within = lerp(shoulder, spot, min(1.0, now.actor.hands[PROPPING_ARM].arm / distance(shoulder, spot)))
    return within, from_euler(now.actor.heading - 0.9, pi / 2 - ON_FINGERS)


def _between(start: tuple[Vec, Quat], end: tuple[Vec, Quat], fraction: float) -> tuple[Vec, Quat]:
    return lerp(start[0], end[0], fraction), slerp(start[1], end[1], fraction)


def _hanging(now: StepContext, arm: int) -> tuple[Vec, Quat]:
    """The elbow bends as the arm comes forward, and the forearm and the hand each trail a little.

    It poses the two bones. If the arm is then solved, to some other place, its elbow keeps to the same side.
    """
    actor, limb, hand = now.actor, now.plan.arms[arm], now.actor.hands[arm]
    walks, runs, (back, rate), nodes = actor.striding[0], actor.flight[0], hand.swing, limb.nodes
    thrown, trail = actor.jump.arms if actor.jump else 0.0, FOREARM_LAG_SECONDS * rate
    ahead = mix(mix(SHOULDER[0], SHOULDER[1], walks), SHOULDER[2], runs) - back + thrown
    bend = mix(mix(ELBOW[0], ELBOW[1], walks), ELBOW[2], runs) - LEAST_ELBOW
    bend += limb.carried_bend * (1.0 - runs)
    bend += mix(*ELBOW_SWING, runs) * (0.4 * thrown - back + trail)
    bend = LEAST_ELBOW + 0.5 * (bend + hypot(bend, LEAST_ELBOW))  # it eases into its limit
    upper = from_euler(actor.heading, ahead, limb.side * (now.plan.arm_spread + mix(*SPREAD, runs)))
    upper = multiply(upper, from_euler(-limb.side * (ACROSS[0] - ACROSS[1] * back)))
    lower = multiply(upper, from_euler(0.0, bend))
    actor.rotations[nodes.root], actor.rotations[nodes.middle], hand.pole = upper, lower, rotate(upper, BEHIND)
    rotation = multiply(lower, from_euler(limb.side * PALM_TURN, -WRIST, -limb.side * trail))
    offsets = now.plan.bones.offsets
    wrist = add(add(hand.shoulder, rotate(upper, offsets[nodes.middle])), rotate(lower, offsets[nodes.wrist]))
    return add(wrist, rotate(rotation, offsets[nodes.end])), rotation
