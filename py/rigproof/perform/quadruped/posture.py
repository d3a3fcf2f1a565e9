"""A quadruped's posture: how far each end is down, how its back bends, and where that puts its paws."""

from math import copysign, cos, hypot, sin, tanh

from rigproof.maths.easing import beside, clamp, follow, mix, relative
from rigproof.maths.vectors import Vec
from rigproof.perform.actor.body_plan import BodyPlan
from rigproof.perform.locomotion.context import StepContext
from rigproof.perform.locomotion.root_motion import shuffle_clear
from rigproof.perform.score.fields import Spot

CROUCH_DROP = (0.125, 0.10)  # of the front and the rear, in metres before the plan's scales, as are the lengths below
LYING_SHIFT = 0.12  # the body settles this far back, over its hind paws
LYING_ROOM = 0.26  # about its chest and its pelvis, for elbows and stifles
EAR_ROOM = 1.6  # times half the width of its head, for ears that flick and a chin that goes to one paw
HAUNCHES_FOLDED = 0.85  # of the way down: where the hips wait for the chest
MAX_BEND = 1.0  # radians between the pelvis and the chest, in a turn
LYING_BEND = 0.22  # radians that a lying body curves
HAUNCHES_WAITING = 0.5  # of the way down: where they wait for a hind paw to step across
SPRAWL_SECONDS = 0.25  # in which the paws are sent out, or back
QUICKEST_SPRAWL_SECONDS = 0.95  # a body that drops any sooner has no time for those steps
HIP_ROLL = 0.75  # radians, of a pelvis that lies on one hip
SPRAWL_YAW = 0.3  # radians that hind paws point out, when they lie to one side
HOCKS = ((0.8, -0.45), (0.92, 0.3))  # of the sprawl, aside of its hip and ahead: the upper one, and the lower
SITTING_ARCH, SITTING_PITCH = 0.12, 0.6  # radians that the back rounds, and that the chest points up


def take_posture(now: StepContext) -> None:
    """Down: the haunches fold as the forepaws walk out, the chest lands, and the hips settle. Up: forelegs first."""
    actor, dt, posture, over = now.actor, now.dt, now.goals.posture, max(now.goals.posture_over, 0.3)
    lies, grounded = float(posture == "lie"), float(posture in ("lie", "sit"))
    actor.crouch = actor.crouch.towards(float(posture == "crouch"), over, dt)
    actor.paws_out = actor.paws_out.towards(lies, 0.62 * over, dt)
    actor.front = actor.front.towards(lies, (0.8 - 0.1 * lies * (not _has_time_to_sprawl(now))) * over, dt)
    stays_out = actor.sprawl_side and (grounded or actor.rear.value > HAUNCHES_FOLDED)
    actor.sprawl = actor.sprawl.towards(float(bool(stays_out)), SPRAWL_SECONDS, dt)
    if grounded and actor.rear.value <= HAUNCHES_WAITING and _has_yet_to_cross(now):
        actor.rear = actor.rear.towards(HAUNCHES_WAITING, 0.4 * over, dt)
    elif lies and actor.front.value < 0.9 and actor.rear.value <= HAUNCHES_FOLDED:
        actor.rear = actor.rear.towards(HAUNCHES_FOLDED, 0.6 * over, dt)
    elif lies:
        actor.rear = actor.rear.towards(1.0, 0.48 * over, dt)
    else:
        rear_waits = 0.0 if grounded else 0.32 * over
        actor.rear = actor.rear.towards(grounded, over - rear_waits, dt, rear_waits)
    now.report_weight("chest", actor.front.value, over)
    now.report_weight("hips", actor.rear.value, over)


def _has_time_to_sprawl(now: StepContext) -> bool:
    return bool(now.plan.sprawl) and now.goals.posture == "lie" and now.goals.posture_over >= QUICKEST_SPRAWL_SECONDS


def _has_yet_to_cross(now: StepContext) -> bool:
    """Is the paw that will lie underneath still on its own side? Its leg could not pass under hips that are down."""
    actor, foot = now.actor, now.actor.feet[2 if now.actor.sprawl_side > 0.0 else 0]
    left, _ = relative(foot.point[0] - actor.root[0], foot.point[2] - actor.root[2], actor.heading)
    return bool(actor.sprawl_side) and actor.sprawl_side * left < 0.0 and actor.front.value < 1.0


def make_room_to_lie(now: StepContext) -> None:
    """A body that is down is wider, and farther back. It shuffles away from a wall that it would settle into."""
    actor, plan = now.actor, now.plan
    if actor.rear.rate <= 0.0 and actor.front.rate <= 0.0:
        return
    fraction = min(1.0, 0.5 + 3.0 * max(actor.front.value, actor.rear.value))  # early, so that the hind paws can follow
    radius = mix(plan.locomotion.bumpers[0][2], LYING_ROOM * plan.scale, fraction)
    for end in (1.0, -1.0):
        shuffle_clear(now, (0.0, end * plan.spine / 2 - LYING_SHIFT * fraction * plan.trunk_scale), radius)
    _, ahead, radius = plan.locomotion.bumpers[-1]
    ahead -= LYING_SHIFT * fraction * plan.trunk_scale
    shuffle_clear(now, (0.0, ahead), mix(radius, max(radius, EAR_ROOM * plan.head_radius), fraction))


def choose_sides(now: StepContext) -> None:
    """As it starts down, each end turns from what is near it. With room, both curl to the same side."""
    actor, plan = now.actor, now.plan
    if not (actor.rear.value or actor.paws_out.value or actor.sprawl.value):
        actor.tail_side = actor.head_side = actor.sprawl_side = 0.0
    elif not actor.head_side:
        behind, ahead = _room_left(now, -plan.spine), _room_left(now, plan.locomotion.bumpers[-1][1])
        actor.tail_side = actor.tail_side or (1.0 if behind < 0.0 or (not behind and plan.sprawl) else -1.0)
        actor.head_side = copysign(1.0, ahead) if ahead else -actor.tail_side
        actor.sprawl_side = -actor.tail_side if _has_time_to_sprawl(now) and _can_sprawl(now, -actor.tail_side) else 0.0
    actor.hinds_yaw = SPRAWL_YAW * sprawled(now)


def sprawled(now: StepContext) -> float:
    """From -1 to 1: how far the hind legs have gone out to the left."""
    return now.actor.sprawl_side * now.actor.sprawl.value * min(1.0, now.actor.rear.value / HAUNCHES_WAITING)


def rolled(now: StepContext) -> float:
    """Radians that the pelvis has gone over onto its right hip. One that sits up from there keeps half."""
    return HIP_ROLL * sprawled(now) * mix(0.5, 1.0, now.actor.front.value) * now.actor.rear.value**2 * now.plan.flex


def _can_sprawl(now: StepContext, side: float) -> bool:
    """Is the floor beside its hips level and free?"""
    actor, plan, floor = now.actor, now.plan, now.actor.feet[0].support
    radius = 0.5 * plan.sprawl + plan.legs[0].pastern
    x, z = beside(actor.x, actor.z, actor.heading, side * (plan.legs[0].home_aside + plan.sprawl), -plan.spine / 2)
    around = [now.terrain.height(x + east, z + south) for east in (-radius, radius) for south in (-radius, radius)]
    is_level = all(abs(height - floor) < plan.legs[0].wrist_radius for height in around)
    return is_level and not any(now.bump(x, z, radius, floor + plan.legs[0].wrist_radius, floor + plan.seat_height))


def _room_left(now: StepContext, ahead: float) -> float:
    """Above 0 if what stands near a spot on its line leaves more room on the left, and below 0 if on the right."""
    actor, locomotion = now.actor, now.plan.locomotion
    radius, low = locomotion.bumpers[-1][1], actor.floors[0][0] + locomotion.climb
    x, z = beside(actor.x, actor.z, actor.heading, 0.0, ahead)
    return relative(*now.bump(x, z, radius, low, low + radius), actor.heading)[0]


def bend_back(now: StepContext) -> None:
    actor, goals = now.actor, now.goals
    wanted = _lying_bend(now)
    if goals.look_back:
        wanted = goals.look_back * goals.bend
    elif actor.turn_rate or actor.turn_left:
        most = 0.1 + 1.2 * abs(actor.turn_left)  # it straightens as the turn ends
        into_turn = MAX_BEND * tanh(clamp(0.36 * actor.turn_rate + 0.08 * actor.turn_left, -most, most))
        into_turn /= 1.0 + 0.5 * hypot(*actor.velocity) / now.plan.locomotion.walk_speed
        wanted += into_turn * (1.0 - actor.rear.value)
    over = 0.25 * clamp(now.plan.trunk_scale / now.plan.leg_scale, 1.0, 1.4)  # a long back outruns short legs
    actor.bend = follow(actor.bend, wanted * now.plan.flex, goals.gaze_over if goals.look_back else over, now.dt)


def _lying_bend(now: StepContext) -> float:
    """No body curves away from its own legs: one that would lies straight."""
    side = now.actor.head_side * (now.actor.head_side != -now.actor.sprawl_side)
    return LYING_BEND * side * now.actor.paws_out.value * now.plan.flex


def sitting_shoulder(plan: BodyPlan) -> Spot:
    """Metres above and ahead of the chest's middle."""
    return beside(0.0, 0.0, SITTING_PITCH, plan.shoulder_up, plan.shoulder_ahead)


def girdles(now: StepContext, pitch: float) -> Vec:
    """From the body's middle: how far left both are, how far ahead the chest is, and how far ahead the pelvis."""
    actor, half = now.actor, now.plan.spine / 2 * cos(pitch)
    back, ahead = LYING_SHIFT * now.plan.trunk_scale * actor.rear.value**2, half * cos(actor.bend[0] / 2)
    return half * sin(actor.bend[0] / 2), ahead - back, -ahead - back


def _forepaws_shift(now: StepContext) -> float:
    """Metres ahead. They stay under a sitter's shoulders, and go out where knees would buckle under a low chest."""
    actor, plan, rear = now.actor, now.plan, now.actor.rear.value
    shift = rear * (0.07 * plan.leg_scale + sitting_shoulder(plan)[1] - plan.shoulder_ahead) if rear else 0.0
    if actor.sprawl_side:  # nearer to where they will stand, since it is the hind paws' turn to step as it gets up
        shift += 0.6 * LYING_SHIFT * plan.trunk_scale * rear**2
    if plan.legs[1].bends > 0.0:
        sink = actor.muzzle.sink[0] + 0.08 * actor.muzzle.sink[1]  # as it will be when the step lands
        shift += 0.7 * (sink + 0.7 * CROUCH_DROP[0] * plan.leg_scale * actor.crouch.value) * (1.0 - rear)
    return shift


def homes(now: StepContext, pitch: float = 0.0) -> tuple[Spot, ...]:
    actor, plan = now.actor, now.plan
    out, rear, leg, (hind_leg, fore_leg, *_) = actor.paws_out.value, actor.rear.value, plan.leg_scale, plan.legs
    aside_now, chest, pelvis = girdles(now, pitch)
    bend, apart = actor.bend[0] / 2, 0.07 * leg * abs(actor.bend[0])  # paws that step sideways need room to close up
    standing = fore_leg.home_ahead + _forepaws_shift(now)
    late = max(HAUNCHES_FOLDED**2 - rear**2, 0.0) * abs(actor.sprawl_side)  # hips that wait have yet to draw it back
    laid = plan.lying_fores - 0.5 * LYING_SHIFT * plan.trunk_scale * late
    fore = fore_leg.home_aside * (1.0 - 0.15 * out) + apart * (1.0 - out), mix(standing, laid, out)
    hind = hind_leg.home_aside + mix(0.5 * apart, 0.06 * leg, rear), mix(hind_leg.home_ahead, plan.lying_hinds, rear)
    lying = _lying_bend(now) / 2 if out else 0.0  # paws that are down stay as they lie, when it looks back
    aside = lying * plan.spine / 2
    ends = (
        (
            mix(aside_now, aside, rear),
            pelvis,
            -mix(bend, lying, rear),
            [_hind_home(now, side, *hind) for side in (1, -1)],
        ),
        (mix(aside_now, aside, out), chest, mix(bend, lying, out), [fore, (-fore[0], fore[1])]),
    )
    return tuple([beside(x, z, yaw, *spots[side]) for side in (0, 1) for x, z, yaw, spots in ends])


def _hind_home(now: StepContext, side: float, aside: float, ahead: float) -> Spot:
    """Left of and ahead of the pelvis: where it would be, or out to one side with the other."""
    if not (weight := abs(sprawled(now))):
        return side * aside, ahead
    plan, way = now.plan, now.actor.sprawl_side
    weight *= now.actor.rear.value if side == way else 1.0  # the upper leg goes out as the hips come down
    out, forward = HOCKS[side != way]
    hock = side * plan.offset("leftUpperLeg")[0] + way * out * plan.sprawl, forward * plan.sprawl
    paw = beside(*hock, way * SPRAWL_YAW, 0.0, plan.legs[0].pastern)
    return mix(side * aside, paw[0], weight), mix(ahead, paw[1], weight)
