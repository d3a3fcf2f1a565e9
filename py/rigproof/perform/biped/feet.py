"""A biped's feet: where they stand, and how each rolls from heel strike to toe-off."""

from math import acos, asin, atan2, cos, hypot, pi, sin

from rigproof.maths.easing import beside, clamp, mix, relative, smoothstep
from rigproof.maths.vectors import ZERO, Vec, add, sub
from rigproof.perform.actor.body_plan import BodyPlan, LimbPlan
from rigproof.perform.actor.state import ActorState, Foot
from rigproof.perform.locomotion.context import StepContext
from rigproof.perform.locomotion.footfalls import past_home
from rigproof.perform.locomotion.footholds import LEVEL, ON_TIPTOE
from rigproof.perform.locomotion.limb_ik import Ankle, on_the_slope
from rigproof.perform.locomotion.swing import TOES_FIRST, toes_first
from rigproof.perform.score.fields import Spot

TOE_OFF = 1.05  # radians that the heel has risen at the end of a full stride
HEEL_RISE = (0.10, 0.485)  # metres behind its home, before `leg_scale`: where a heel begins to rise, and is at TOE_OFF
STRAIGHT_LEG_ROLL = 0.25  # of that, at least, for a walker, whose heel otherwise rises by what the knee needs
EASY_INSTEP = 0.16  # metres before `leg_scale`: a longer foot rolls by less, or it would fold the knee
MAX_HEEL = 1.2  # radians, on the floor
HEEL_RATE = 2.2  # radians a second at which a planted heel rises or falls, apart from its roll under a moving body
ROLL = 7.0  # radians more, at most, for each metre before `leg_scale` that the body moves at the end of a stride
KNEELING_STANCE = (-0.44, 0.33)  # metres before `leg_scale`: the toes behind the middle, and the other foot's step
TRAILING_KNEE = (0.16, 0.55)  # radians of bend: until the other foot is about to land, and more by toe-off
LEGS_OUT = (0.3, 0.45)  # metres before `leg_scale` that each slides on the floor: the right knee is clear of a reach
CROUCHING_HEELS = (0.25, 0.42)  # radians that each is up: unlike, so that one knee is lower
RUNNING_HEEL = 0.3  # radians more that a runner's foot trails in the air


def homes(now: StepContext) -> tuple[Spot, ...]:
    """The ankles stand just behind the hips. A walker's feet keep nearer to one line than a stander's."""
    plan, actor, seated = now.plan, now.actor, now.actor.paws_out.value
    wide = (0.088 - 0.023 * actor.striding[0]) * plan.girth_scale + 0.02 * seated * plan.scale
    wide += plan.instep[1] * plan.locomotion.toes_out
    left, right = [leg.toe_pad - 0.03 * plan.leg_scale - leg.pastern * sin(leg.rest_tilt) for leg in plan.legs]
    if seated:
        left += seated * _leg_room(now, wide, left, LEGS_OUT[0] * plan.legs_out * plan.leg_scale)
        right += seated * _leg_room(now, -wide, right, LEGS_OUT[1] * plan.legs_out * plan.leg_scale)
    if actor.apart:
        behind, before = (each * plan.leg_scale for each in KNEELING_STANCE)
        behind += plan.legs[0].toe_pad + plan.legs[0].pastern * sin(_kneeling_tilt(plan))
        left, right = (behind, right + before) if actor.knee > 0 else (left + before, behind)
    return (wide, left), (-wide * (1.0 - 0.8 * seated), right)


def _leg_room(now: StepContext, left: float, ahead: float, wanted: float) -> float:
    """Metres of `wanted` by which a sitter's foot can slide out, before a wall or a prop."""
    actor, toes, low = now.actor, now.plan.locomotion.footprint[1], now.actor.floors[0][0] + now.plan.locomotion.climb
    for third in range(3) if now.terrain.walls or now.props else ():
        x, z = beside(actor.x, actor.z, actor.heading, left, ahead + wanted * (third + 1) / 3)
        if any(now.push_out(x, z, max(toes, wanted / 5), low, low)):
            return wanted * third / 3
    return wanted


def step_phase(actor: ActorState) -> float:
    """Of a walker: from 0, as one foot lifts, to 1 as the other does."""
    swung = min([1.0 if foot.planted else foot.done / foot.steps for foot in actor.feet])
    return clamp(2.0 * actor.beat, 0.0, swung)  # the beat hurries on when a stair takes longer


def roll_foot(now: StepContext, leg: int) -> Ankle:
    """The heel of a trailing foot rises about the ball, which stays locked. A leading foot comes down heel first."""
    actor, limb, foot = now.actor, now.plan.legs[leg], now.actor.feet[leg]
    nimble = min(1.0, EASY_INSTEP * now.plan.leg_scale / limb.pastern)
    behind, crouch = -past_home(now, leg), actor.crouch.value
    behind = min(behind, 0.0) if actor.apart else behind  # a kneeler's homes jump, and leave no foot trailing
    trailing = max(0.0, behind - HEEL_RISE[0]) / (HEEL_RISE[1] - HEEL_RISE[0])
    rolled = TOE_OFF * trailing * trailing * mix(STRAIGHT_LEG_ROLL, 1.0, max(actor.flight[0], crouch))
    heel = nimble * min(rolled + CROUCHING_HEELS[leg] * crouch, MAX_HEEL)
    if kneels := actor.apart and actor.knee == limb.side and (behind > -HEEL_RISE[0] or not foot.planted):
        heel = mix(0.6 * nimble, -limb.rest_tilt - _kneeling_tilt(now.plan), actor.kneel.value)
    if not foot.planted:
        heel = _pitch_in_swing(now, foot, heel + toes_first(now, foot), nimble)
        foot.rocked = _rocked_back(now.plan.heel, foot.yaw, -heel) if heel < 0.0 else ZERO
        toes_clear = asin(min(1.0, 0.8 * foot.arc / now.plan.locomotion.footprint[1]))
        return on_the_slope(now, limb, foot, limb.rest_tilt + heel, min(heel, toes_clear))
    was = foot.heel if not foot.done else 0.0 if foot.rock else heel + toes_first(now, foot)
    if behind > 0.0 and not kneels:
        pushing = _pushing_off(now, leg) * smoothstep(behind / HEEL_RISE[0])
        heel = min(max(heel + nimble * _for_a_stair(now, leg), pushing), MAX_HEEL)
    if foot.start[1] > foot.point[1] + LEVEL:
        heel = max(heel, _over_a_riser(now, foot))
    rolling = ROLL * nimble * trailing * hypot(*actor.velocity) / now.plan.leg_scale
    foot.heel, foot.rocked = clamp(heel, was - HEEL_RATE * now.dt, was + (HEEL_RATE * nimble + rolling) * now.dt), ZERO
    return on_the_slope(now, limb, foot, limb.rest_tilt + foot.heel, 0.0)


def _for_a_stair(now: StepContext, leg: int) -> float:
    """Radians that a heel rises to push off for a higher stair."""
    foot, other, locomotion = now.actor.feet[leg], now.actor.feet[1 - leg], now.plan.locomotion
    rise = min(other.support, other.landing[1]) - foot.support
    if rise <= 0.0 or not now.actor.stepping or past_home(now, 1 - leg) <= past_home(now, leg):
        return 0.0
    if now.terrain.ramps and now.terrain.steepest(foot.point[0], foot.point[2], locomotion.stance[1]):
        return 0.0
    return min(rise / locomotion.climb, 0.6)


def _over_a_riser(now: StepContext, foot: Foot) -> float:
    """Radians that a heel stays up, on a tread that is too short for the foot."""
    (x, y, z), behind = foot.point, now.plan.heel[0]
    if now.terrain.ramps and now.terrain.steepest(x, z, behind):
        return 0.0
    rise = now.terrain.height(*beside(x, z, foot.yaw, 0.0, -behind)) - y
    return clamp(atan2(rise, ON_TIPTOE * behind), 0.0, TOES_FIRST + 0.1)


def _kneeling_tilt(plan: BodyPlan) -> float:
    """Radians from upright, of the foot behind a knee that is down. A shin that is too short cannot stand it up."""
    limb = plan.legs[0]
    return min(acos(clamp((plan.kneecap + 0.8 * limb.lower - limb.sole) / limb.pastern, 0.0, 1.0)), -limb.rest_tilt)


def _pushing_off(now: StepContext, leg: int) -> float:
    """Radians that a trailing heel rises: to keep the knee all but straight, and then to bend it for the swing."""
    actor, limb = now.actor, now.plan.legs[leg]
    foot, walks = actor.feet[leg], actor.striding[0]
    unloaded = 0.6 * actor.running
    if actor.stepping and leg == actor.next_leg:
        unloaded = max(0.0, 1.0 - (1.0 - step_phase(actor)) / mix(0.5, 0.3, walks))
    knee = TRAILING_KNEE[0] + TRAILING_KNEE[1] * unloaded * unloaded * smoothstep(1.5 * walks)
    reach = limb.upper**2 + limb.lower**2 + 2.0 * limb.upper * limb.lower * cos(knee)  # squared
    x, up, z = sub(foot.root, add(foot.point, (0.0, limb.sole, 0.0)))  # from the ball to where the hip was
    left, ahead = relative(x + now.dt * actor.velocity[0], z + now.dt * actor.velocity[1], foot.yaw)
    ahead += limb.toe_pad
    far = hypot(ahead, up)
    folded = acos(clamp((far**2 + left**2 + limb.pastern**2 - reach) / (2.0 * far * limb.pastern), -1.0, 1.0))
    return atan2(ahead, up) - folded - limb.rest_tilt


def landed_ankle(now: StepContext, limb: LimbPlan, foot: Foot) -> Vec:
    """Where the ankle of a foot in the air will be as it first touches."""
    tilt = limb.rest_tilt + (-foot.toes_up if foot.rock else toes_first(now, foot))
    yaw = foot.yaw + foot.turn_left
    x, y, z = add(foot.landing, _rocked_back(now.plan.heel, yaw, foot.toes_up))
    sine, cosine = sin(foot.toes_up), cos(foot.toes_up)
    x, z = beside(x, z, yaw, 0.0, limb.pastern * sin(tilt) - limb.sole * sine - limb.toe_pad * cosine)
    return x, y + limb.sole * cosine - limb.toe_pad * sine + limb.pastern * cos(tilt), z


def _pitch_in_swing(now: StepContext, foot: Foot, landing: float, nimble: float) -> float:
    """Radians that the heel is up, or below 0 that the toes are."""
    fraction, flight = foot.done / foot.air, now.actor.flight[0]
    if fraction > 1.0:
        return -foot.toes_up * float(((foot.steps - foot.done) / foot.rock) ** 1.25)
    hangs = 3.0 * min(foot.arc / now.plan.leg_scale, 0.06) + RUNNING_HEEL * flight * sin(pi * min(1.0, fraction / 0.8))
    levelled = smoothstep((fraction - 0.08 - 0.2 * flight) / 0.72)
    toes_up = foot.toes_up * smoothstep(2.2 * fraction - 1.2)
    return mix(foot.heel + nimble * hangs, 0.0 if foot.rock else landing, levelled) - toes_up


def _rocked_back(heel: Spot, yaw: float, angle: float) -> Vec:
    """How far the contact point moves as the foot rolls back on its rounded heel, which does not slide."""
    behind, radius = heel
    ahead = behind * (cos(angle) - 1.0) + radius * (sin(angle) - angle)
    return ahead * sin(yaw), behind * sin(angle) + radius * (1.0 - cos(angle)), ahead * cos(yaw)
