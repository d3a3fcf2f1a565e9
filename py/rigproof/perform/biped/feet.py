"""A biped's feet: where they stand, and how each rolls from heel strike to toe-off."""

from math import asin, cos, hypot, pi, sin

from rigproof.maths.easing import clamp, mix, smoothstep
from rigproof.maths.vectors import ZERO, Vec
from rigproof.perform.actor.state import Foot
from rigproof.perform.locomotion.context import StepContext
from rigproof.perform.locomotion.footfalls import past_home
from rigproof.perform.locomotion.limb_ik import Ankle, on_the_slope
from rigproof.perform.score.fields import Spot

TOE_OFF = 1.05  # radians that the heel has risen at the end of a full stride
HEEL_RISE = (0.10, 0.485)  # metres behind its home, before `leg_scale`: where a heel begins to rise, and is at TOE_OFF
MAX_HEEL = 1.2  # radians, on the floor
HEEL_RATE = 2.2  # radians a second at which a planted heel rises or falls, apart from its roll under a moving body
KNEELING_STANCE = (-0.44, 0.33)  # metres before `leg_scale`: the toes behind the middle, and the other foot's step
RUNNING_HEEL = 0.75  # radians more that a runner's foot trails in the air


def homes(now: StepContext) -> tuple[Spot, ...]:
    """The ankles stand just behind the hips. A walker's feet keep nearer to one line than a stander's."""
    plan, actor, seated = now.plan, now.actor, now.actor.paws_out.value
    wide = (0.095 - 0.025 * actor.striding[0]) * plan.girth_scale + 0.02 * seated * plan.scale
    ahead = plan.instep[1] + (0.22 * seated - 0.03) * plan.leg_scale
    if actor.apart:
        behind, before = (each * plan.leg_scale for each in KNEELING_STANCE)
        return (wide, behind if actor.knee > 0 else ahead + before), (
            -wide,
            ahead + before if actor.knee > 0 else behind,
        )
    return (wide, ahead + 0.1 * seated * plan.leg_scale), (-wide, ahead)


def roll_foot(now: StepContext, leg: int) -> Ankle:
    """The heel of a trailing foot rises about the ball, which stays locked. A leading foot comes down heel first."""
    limb, foot = now.plan.legs[leg], now.actor.feet[leg]
    trailing = max(0.0, -past_home(now, leg) - HEEL_RISE[0]) / (HEEL_RISE[1] - HEEL_RISE[0])
    stair = clamp((now.actor.feet[1 - leg].support - foot.support) / now.plan.locomotion.climb, 0.0, 0.6)
    stair *= now.actor.stepping and past_home(now, 1 - leg) > past_home(now, leg)  # it pushes off for a higher one
    if stair and now.terrain.ramps:
        stair *= not now.terrain.steepest(foot.point[0], foot.point[2], now.plan.locomotion.stance[1])
    heel = min(TOE_OFF * trailing * trailing + 0.3 * now.actor.crouch.value + stair, MAX_HEEL)
    if now.actor.apart and now.actor.knee == limb.side:
        heel = mix(0.6, -limb.rest_tilt, now.actor.kneel.value)
    if foot.planted:
        was = foot.heel if not foot.done else 0.0 if foot.rock else heel + toes_first(now, foot)
        rolling = (
            2.0 * TOE_OFF * trailing * hypot(*now.actor.velocity) / (HEEL_RISE[1] - HEEL_RISE[0]) / now.plan.leg_scale
        )
        foot.heel, foot.rocked = clamp(heel, was - HEEL_RATE * now.dt, was + (HEEL_RATE + rolling) * now.dt), ZERO
        return on_the_slope(now, limb, foot, limb.rest_tilt + foot.heel, 0.0)
    heel = _pitch_in_swing(now, foot, heel + toes_first(now, foot))
    foot.rocked = _rocked_back(now.plan.heel, foot.yaw, -heel) if heel < 0.0 else ZERO
    toes_clear = asin(min(1.0, 0.8 * foot.arc / now.plan.locomotion.footprint[1]))
    return on_the_slope(now, limb, foot, limb.rest_tilt + heel, min(heel, toes_clear))


def toes_first(now: StepContext, foot: Foot) -> float:
    """Radians that the heel is up as a foot lands on a lower stair."""
    if now.terrain.ramps and now.terrain.steepest(foot.landing[0], foot.landing[2], 0.0):
        return 0.0
    return clamp((foot.start[1] - foot.landing[1]) / now.plan.locomotion.climb, 0.0, 0.5)


def _pitch_in_swing(now: StepContext, foot: Foot, landing: float) -> float:
    """Radians that the heel is up, or below 0 that the toes are."""
    fraction, flight = foot.done / foot.air, now.actor.flight[0]
    if fraction > 1.0:
        return -foot.toes_up * (foot.steps - foot.done) / foot.rock
    hangs = 1.5 * min(foot.arc / now.plan.leg_scale, 0.06) + RUNNING_HEEL * flight * sin(pi * min(1.0, fraction / 0.8))
    levelled = smoothstep((fraction - 0.08 - 0.2 * flight) / 0.72)
    toes_up = foot.toes_up * smoothstep(2.2 * fraction - 1.2)
    return mix(foot.heel + hangs, 0.0 if foot.rock else landing, levelled) - toes_up


def _rocked_back(heel: Spot, yaw: float, angle: float) -> Vec:
    """How far the contact point moves as the foot rolls back on its rounded heel, which does not slide."""
    behind, radius = heel
    ahead = behind * (cos(angle) - 1.0) + radius * (sin(angle) - angle)
    return ahead * sin(yaw), behind * sin(angle) + radius * (1.0 - cos(angle)), ahead * cos(yaw)
