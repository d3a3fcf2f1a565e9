"""Footfalls of a gait with flight: a run or a gallop.

No leg waits for another. A foot lifts when it has been left behind, and stays up until its turn on the gait's clock.
"""

from math import hypot

from rigproof.maths.easing import clamp, follow
from rigproof.maths.vectors import add, distance
from rigproof.perform.locomotion.context import StepContext
from rigproof.perform.locomotion.swing import home_after, lift

CYCLE_POWER = -0.2  # of the speed: a runner's cadence rises only a little with it
STANCE_POWER = 0.4  # likewise, for the distance that the body passes over a foot
LONGEST_STANCE = 1.06  # of that distance at the gait's own speed: a leg reaches no farther
SWING_RANGE = (0.6, 1.25)  # of the usual swing: how far a leg hurries or lingers to get in time
FIRST_SWING = 0.55  # of a cycle, until a foot that is still down at take-off lands again
FLIGHT_SECONDS = (0.55, 0.3)  # in which a body leaves a runner's posture, and takes it up


def choose_gait(now: StepContext) -> None:
    """A body that is asked to run takes off once it is fast enough, and goes on running until it has slowed."""
    actor, run = now.actor, now.plan.locomotion.run
    speed = hypot(*actor.velocity)
    running = speed > run.least * (0.9 if actor.running else 1.0) and (actor.running or now.goals.run)
    if running and not actor.running:
        _start_clock(now)
    actor.running = running
    actor.flight = follow(actor.flight, float(running), FLIGHT_SECONDS[running], now.dt)
    if actor.flight[0]:
        actor.cycle = (actor.cycle + now.dt / _cycle_seconds(now)) % 1.0


def lift_running(now: StepContext) -> None:
    actor, run = now.actor, now.plan.locomotion.run
    speed, cycle = hypot(*actor.velocity), _cycle_seconds(now)
    stance = run.stance * min((speed / now.plan.locomotion.gait("run").speed) ** STANCE_POWER, LONGEST_STANCE)
    actor.stance, actor.strain, actor.stepping = stance / speed, 0.0, False
    usual = cycle - actor.stance
    for leg, foot in enumerate(actor.feet):
        if not foot.planted or foot.landed:
            continue
        x, z, _ = home_after(now, leg, 0.5 * now.dt)
        behind = hypot(x - foot.point[0], z - foot.point[2]) / ((1.0 - run.lead) * stance)
        if behind > 1.0 or (behind > 0.5 and run.tiptoe and _is_spent(now, leg)):
            late = (run.landings[leg] - actor.cycle - usual / cycle + 0.5) % 1.0 - 0.5
            lift(now, leg, round(usual * clamp(1.0 + late * cycle / usual, *SWING_RANGE) / now.dt))


def _is_spent(now: StepContext, leg: int) -> bool:
    """In the next tick the leg would not reach its foot, even on tiptoe. A short foot comes to that early."""
    limb, foot, (x, z) = now.plan.legs[leg], now.actor.feet[leg], now.actor.velocity
    hip = add(foot.root, (x * now.dt, -limb.sole, z * now.dt))
    return distance(hip, foot.point) > limb.upper + limb.lower + now.plan.locomotion.run.tiptoe * limb.pastern


def _cycle_seconds(now: StepContext) -> float:
    locomotion = now.plan.locomotion
    speed = max(hypot(*now.actor.velocity), locomotion.run.least)
    return float(locomotion.run.cycle * (speed / locomotion.gait("run").speed) ** CYCLE_POWER)


def _start_clock(now: StepContext) -> None:
    """In time with the foot that lands next; or, if all are down, with the one that lifts next."""
    feet, cycle = now.actor.feet, _cycle_seconds(now)
    if up := [leg for leg, foot in enumerate(feet) if not foot.planted]:
        leg = min(up, key=lambda leg: feet[leg].steps - feet[leg].done)
        left = (feet[leg].steps - feet[leg].done) * now.dt / cycle
    else:
        leg, left = now.actor.next_leg, FIRST_SWING
    now.actor.cycle = now.plan.locomotion.run.landings[leg] - left
