"""The footfall planner: when each foot lifts.

Every foot has a home under the body. A leg lifts when its home, predicted a moment ahead, has left its lock, and lands
a little past where home will be. While the body travels, the legs take their turns in the gait's order.
"""

from collections.abc import Sequence
from math import copysign, hypot
from typing import NamedTuple

from rigproof.maths.easing import clamp, mix, relative, wrap
from rigproof.perform.locomotion.context import StepContext
from rigproof.perform.locomotion.footholds import foothold
from rigproof.perform.locomotion.running import choose_gait, lift_running
from rigproof.perform.locomotion.swing import (
    LOOK_AHEAD_SECONDS,
    QUICKEST_REACH_SECONDS,
    begin_swing,
    hold,
    home_after,
    lift,
    swing,
    turned_out,
)
from rigproof.perform.score.fields import Spot

MAX_STANCE_SECONDS = 1.3
MAX_FOOT_TWIST = 0.6  # radians between a planted foot and the body
BACKWARDS_STRIDE = 0.6  # of the usual stride, when backing away


class Rhythm(NamedTuple):
    stance: float  # seconds
    swing_steps: int


def move_feet(now: StepContext, homes: tuple[Spot, ...]) -> None:
    """Advance the feet that are in the air. `homes` are left of and ahead of the body's middle."""
    actor, dt = now.actor, now.dt
    for foot, new, old in zip(actor.feet, homes, actor.homes, strict=True):
        foot.drift = (new[0] - old[0]) / dt, (new[1] - old[1]) / dt
    actor.homes = homes
    if actor.jump:  # which moves the feet itself
        return
    choose_gait(now)
    for leg, foot in enumerate(actor.feet):
        foot.landed = False
        if foot.held:
            hold(now, leg, now.goals.limbs.get(now.plan.legs[leg].name))
        elif not foot.is_down:
            swing(now, leg)


def lift_feet(now: StepContext) -> None:
    """Lift whichever legs are due. This comes after the legs are solved, when it is known which feet are down."""
    actor, locomotion = now.actor, now.plan.locomotion
    if actor.jump:
        return
    if now.goals.limbs:
        _lift_for_goals(now)
    if actor.running:
        lift_running(now)
        return
    speed, spin = hypot(*actor.velocity), abs(actor.turn_rate) * locomotion.turn_radius
    errors = [_error(now, leg) for leg in range(len(actor.feet))]
    actor.strain = max(errors) / (locomotion.trail + (speed + spin) * LOOK_AHEAD_SECONDS)
    travelling = speed > max(0.08 * locomotion.walk_speed, 0.5 * spin)
    if travelling or max(errors) > locomotion.slack:
        rhythm = _rhythm(
            now, max(speed, 0.9 * _coming_pace(now)), spin, max([hypot(*foot.drift) for foot in actor.feet])
        )
        actor.stance = rhythm.stance
        if travelling:
            _lift_in_turn(now, rhythm, errors, speed + spin)
        else:
            _settle(now, rhythm, errors)
    actor.stepping = travelling


def release(now: StepContext, leg: int) -> None:
    """Lift a foot that its leg can no longer reach, at once and whatever the other feet are doing."""
    begin_swing(now.actor.feet[leg], round(1.3 * now.plan.locomotion.swing[0] / now.dt))
    swing(now, leg)
    now.report(now.plan.legs[leg].name, "release", "floor")
    now.actor.next_leg, now.actor.beat = (leg + 1) % len(now.actor.feet), 0.0


def _coming_pace(now: StepContext) -> float:
    """Metres a second for which the next steps are timed."""
    return min(now.actor.pace, now.plan.locomotion.run.run_up) if now.goals.run else now.actor.pace


def _rhythm(now: StepContext, speed: float, spin: float, drift: float) -> Rhythm:
    locomotion, goals, dt = now.plan.locomotion, now.goals, now.dt
    if spin and goals.turn_rate and locomotion.lifts_one_foot:  # the first step must be on time
        spin = max(spin, min(goals.turn_rate, 2.0 * abs(now.actor.turn_left)) * locomotion.turn_radius)
    pace = max(speed + spin, drift, 1e-6)
    stride = mix(*locomotion.stance, min(1.0, pace / locomotion.full_stride))
    turning = spin / pace
    stride *= BACKWARDS_STRIDE if goals.backwards else 1.0 - 0.42 * turning
    stance = min(stride * now.actor.stride[0] / pace, MAX_STANCE_SECONDS)
    haste = min(1.0, 1.6 * turning + 0.65 * drift / pace) * min(
        1.0, locomotion.haste + 1.1 * pace / locomotion.walk_speed
    )
    haste = haste if pace > 0.05 else 0.45
    if now.actor.rear.rate > 0.0 and locomotion.lifts_one_foot:  # its feet must be in place before its hips are low
        haste = 1.0
    longest = mix(locomotion.swing[1], locomotion.swing[0], haste)
    slow, fast = locomotion.gait(goals.gait).duty
    swing_over_stance = mix(1.0 / slow, 1.0 / fast, clamp(pace / locomotion.walk_speed - 0.7, 0.0, 1.0)) - 1.0
    swing_steps = round(max(min(longest, swing_over_stance * stance), locomotion.swing[0]) / dt)
    return Rhythm(max(stance, swing_steps * dt), swing_steps)


def phase_gaps(phases: Sequence[float], clashes: Sequence[Sequence[int]], swing: float) -> list[float]:
    """For each leg, the fraction of a cycle since the leg before it lifted. `swing` is a fraction of a cycle too.

    A leg lifts late if it must wait for that leg to land. The next leg still lifts at its own phase.
    """
    gaps, late = [1.0 - phases[-1]], 0.0
    for leg in range(1, len(phases)):
        due = phases[leg] - phases[leg - 1] - late
        late = swing - due if swing > due and leg - 1 in clashes[leg] else 0.0
        gaps.append(due + late)
    gaps[0] -= late
    return gaps


def _error(now: StepContext, leg: int) -> float:
    """Metres from a planted foot to where it would be put now. A twisted foot counts as a misplaced one."""
    foot, locomotion = now.actor.feet[leg], now.plan.locomotion
    if not foot.planted:
        return 0.0
    x, z, heading = home_after(now, leg, LOOK_AHEAD_SECONDS)
    error = hypot(x - foot.point[0], z - foot.point[2])
    if error > locomotion.slack and not now.actor.stepping:  # home may be on an edge, where no foot can stand
        x, _, z = foothold(now, x, z, heading, foot.point)
        error = hypot(x - foot.point[0], z - foot.point[2])
    return max(error, locomotion.slack * abs(wrap(turned_out(now, leg, heading) - foot.yaw)) / MAX_FOOT_TWIST)


def _is_free(now: StepContext, leg: int) -> bool:
    feet = now.actor.feet
    return (
        feet[leg].planted
        and not feet[leg].landed
        and all(feet[other].is_down for other in now.plan.locomotion.clashes[leg])
    )


def _lift_in_turn(now: StepContext, rhythm: Rhythm, errors: Sequence[float], pace: float) -> None:
    actor, locomotion, count = now.actor, now.plan.locomotion, len(errors)
    swing_seconds = rhythm.swing_steps * now.dt
    cycle = rhythm.stance + swing_seconds
    gaps = phase_gaps(locomotion.gait(now.goals.gait).phases, locomotion.clashes, swing_seconds / cycle)
    if not actor.stepping:  # set off with the foot that is farthest behind; from a square stand, with a forefoot
        if not actor.shifting:
            actor.next_leg = max(range(count), key=lambda leg: errors[leg] + 0.2 * locomotion.slack * (leg % 2))
        actor.beat = gaps[actor.next_leg]
    comfortable = pace * ((1.0 - locomotion.lead) * rhythm.stance + LOOK_AHEAD_SECONDS)
    hurry = (
        1.0
        + 4.0 * max(0.0, max(errors) / max(comfortable, 2.0 * locomotion.slack) - 1.0)
        + 3.0 * max(0.0, actor.strain - 1)
    )
    tick = now.dt / cycle
    actor.beat += tick * hurry
    for _ in range(count):
        leg = actor.next_leg
        overdue = errors[leg] + pace * (now.dt - LOOK_AHEAD_SECONDS) > locomotion.trail
        if actor.beat < gaps[leg] - 0.5 * tick and not overdue:
            break
        if actor.feet[leg].planted:
            waits = errors[leg] < 0.5 * locomotion.slack and not actor.shifting
            if not _is_free(now, leg) or (waits and max(errors) < locomotion.slack):
                break
            if not waits:
                lift(now, leg, min(rhythm.swing_steps, _steps_to_spare(now, leg, errors, max(pace, _coming_pace(now)))))
        actor.beat = clamp(actor.beat - gaps[leg], -0.5 * tick, 0.5 * tick) if hurry < 1.5 else 0.25
        actor.next_leg = (leg + 1) % count


def _steps_to_spare(now: StepContext, leg: int, errors: Sequence[float], pace: float) -> int:
    """The ticks for which the legs that wait for this one can stay down."""
    locomotion = now.plan.locomotion
    room = locomotion.trail - max(copysign(errors[other], _behind(now, other)) for other in locomotion.clashes[leg])
    return int(max(room / pace + LOOK_AHEAD_SECONDS, locomotion.swing[0]) / now.dt + 0.25)


def _behind(now: StepContext, leg: int) -> float:
    """Above 0 if the body is leaving a foot behind, and below if it is still coming up to it."""
    (x, z, _), (foot_x, _, foot_z) = home_after(now, leg, LOOK_AHEAD_SECONDS), now.actor.feet[leg].point
    return (x - foot_x) * now.actor.velocity[0] + (z - foot_z) * now.actor.velocity[1]


def _settle(now: StepContext, rhythm: Rhythm, errors: Sequence[float]) -> None:
    """In place there is no order: the worst-placed foot lifts first, and none lifts that would make it wait."""
    locomotion, feet = now.plan.locomotion, now.actor.feet
    spins = (now.goals.turn_rate or 0.0) > 0.5 * locomotion.turn_rate  # four legs then step in diagonal pairs
    for leg in sorted(range(len(errors)), key=lambda leg: -errors[leg]):
        paired = any(not (foot.planted or foot.done) for foot in feet)  # another foot lifted in this step
        yields = not paired and any(errors[other] > errors[leg] for other in locomotion.clashes[leg])
        if (errors[leg] > locomotion.slack or (paired and spins)) and not yields and _is_free(now, leg):
            lift(now, leg, rhythm.swing_steps)


def _lift_for_goals(now: StepContext) -> None:
    """A paw that a goal wants is lifted as soon as the others can carry the body."""
    for leg, foot in enumerate(now.actor.feet):
        goal = now.goals.limbs.get(now.plan.legs[leg].name)
        if goal is None or goal.act != "reach" or goal.point is None or (foot.held and foot.take == goal.take):
            continue
        if foot.planted:
            if not _is_free(now, leg):
                continue
            now.report(now.plan.legs[leg].name, "lift", "floor")
        begin_swing(foot, round(max(goal.over, QUICKEST_REACH_SECONDS) / now.dt))
        foot.start, foot.held, foot.take, foot.fading_arc = foot.end, True, goal.take, foot.arc


def past_home(now: StepContext, leg: int) -> float:
    """How far a foot is ahead of its home, in metres before `leg_scale`."""
    actor, foot = now.actor, now.actor.feet[leg]
    x, _, z = foot.end if foot.held else foot.point  # a held paw's point may be far out of its reach
    return (relative(x - actor.x, z - actor.z, actor.heading)[1] - actor.homes[leg][1]) / now.plan.leg_scale
