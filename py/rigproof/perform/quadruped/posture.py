"""A quadruped's posture: how far each end is down, how its back bends, and where that puts its paws."""

from math import copysign, cos, hypot, sin, sqrt, tanh

from rigproof.maths.easing import beside, clamp, follow, mix, relative, smoothstep
from rigproof.maths.vectors import Vec
from rigproof.perform.actor.body_plan import BodyPlan
from rigproof.perform.locomotion.context import StepContext
from rigproof.perform.locomotion.limb_ik import JOINT_PADDING
from rigproof.perform.locomotion.root_motion import shuffle_clear
from rigproof.perform.score.fields import Spot

FORE, HIND = (1, 3), (0, 2)  # legs, in the plan's order
FLAT = -1.56  # the tilt of a pastern that lies on the floor
# Of the front and the rear: on elbows, and on knees, which would buckle. Lengths are metres before the plan's scales.
CROUCH_DROP = ((0.125, 0.10), (0.03, 0.10))
LYING_SHIFT = 0.12  # the body settles this far back, over its hind paws
LYING_ROOM = 0.26  # about its chest and its pelvis, for elbows and stifles
EAR_ROOM = 1.6  # times half the width of its head, for ears that flick and a chin that goes to one paw
HAUNCHES_FOLDED = 0.85  # of the way down: where the hips wait for the chest
MAX_BEND = 1.0  # radians between the pelvis and the chest, in a turn
LYING_BEND = 0.22  # radians that a lying body curves
BEND_FROM_LEGS = 0.4  # of the bend of a look back, away from the side to which the legs lie
LEG_ACROSS = 0.25  # of the way out, of the hind legs
GATHERING = 0.55  # of the time to get up, in which the paws come back under the hips
GATHER_SECONDS = (0.3, 0.5)  # at least and at most; a bigger body takes longer
GATHERS_OVER = (0.1, 0.4)  # seconds in which the homes come in: with the hind paws lying over, and on their soles
NARROWER = (0.2, 0.1)  # of its height, the most that a chest is lower on its side: over elbows, and over knees
DOZING_TIP = (0.25, 0.3)  # radians, likewise
STRADDLE = 0.4  # of what a chest over knees sinks for the nose, by which each hoof goes aside
FOREHAND = (1.0, 0.42)  # likewise ahead: of a back that is one bone, and of one whose chest can tip
SITTING_ARCH, SITTING_PITCH = 0.12, 0.6  # radians that the back rounds, and that the chest points up


def take_posture(now: StepContext) -> None:
    """Down: the haunches fold as the forepaws walk out, the chest lands, and the hips settle. Up: forelegs first."""
    actor, dt, posture, over = now.actor, now.dt, now.goals.posture, max(now.goals.posture_over, 0.3)
    lies, grounded = float(posture == "lie"), float(posture in ("lie", "sit"))
    fores, hinds = (gathering_seconds(now) * actor.feet[leg].lies for leg in (FORE[0], HIND[0]))
    gathers = abs(actor.sprawl_side) * (1.0 - grounded)
    actor.gathers = actor.gathers.towards(gathers, GATHERS_OVER[actor.feet[HIND[0]].lying.value < 0.5], dt)
    actor.crouch = actor.crouch.towards(float(posture == "crouch"), over, dt)
    stays = 0.4 * hinds * (1.0 - grounded)  # or the hips would dip again as the hind legs pass under them
    actor.paws_out = actor.paws_out.towards(lies, (0.55 if lies and actor.sprawl_side else 0.62) * over, dt, stays)
    lands = 0.8 if not lies else 0.62 if actor.sprawl_side else 0.7
    actor.front = actor.front.towards(lies, max(lands * over, 1.4 * fores), dt, 0.3 * fores)
    if lies and actor.sprawl_side:  # its hips wait at the height from which they roll
        actor.rear = actor.rear.towards(1.0, 0.52 * over, dt)
    elif lies and actor.front.value < 0.9 and actor.rear.value <= HAUNCHES_FOLDED:
        actor.rear = actor.rear.towards(HAUNCHES_FOLDED, 0.6 * over, dt)
    elif lies:
        actor.rear = actor.rear.towards(1.0, 0.48 * over, dt)
    else:
        rear_waits = 0.0 if grounded else max(0.32 * over, 0.55 * hinds)
        actor.rear = actor.rear.towards(grounded, max(over - rear_waits, 1.15 * hinds), dt, rear_waits)
    now.report_weight("chest", actor.front.value, over)
    now.report_weight("hips", actor.rear.value * mix(1.0, _settled(now, HIND), ready_to_roll(now)), over)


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
    actor, plan, posture = now.actor, now.plan, now.goals.posture
    if not (actor.rear.value or actor.paws_out.value or posture in ("lie", "sit")):
        actor.tail_side = actor.head_side = actor.sprawl_side = 0.0
    elif not actor.head_side:
        behind, ahead = _room_left(now, -plan.spine), _room_left(now, plan.locomotion.bumpers[-1][1])
        goes_left = behind < 0.0 or (not behind and plan.lies_on_its_side)
        actor.tail_side = actor.tail_side or (1.0 if goes_left else -1.0)
        actor.head_side = copysign(1.0, ahead) if ahead else -actor.tail_side


def rolled(now: StepContext, legs: tuple[int, int]) -> float:
    """Radians that the chest or the pelvis, over these legs, has gone onto its right side."""
    return (now.plan.chest_roll if legs == FORE else now.plan.hip_roll) * now.actor.sprawl_side * _settled(now, legs)


def _sprawled(now: StepContext, legs: tuple[int, int]) -> float:
    return max(now.actor.feet[legs[0]].lying.value, now.actor.feet[legs[1]].lying.value)


def _settled(now: StepContext, legs: tuple[int, int]) -> float:
    """From 0 to 1: how far it has sunk onto its side, which it does once the lower leg has passed under it."""
    if not now.actor.sprawl_side:
        return 0.0
    return smoothstep((_sprawled(now, legs) - LEG_ACROSS) / (1.0 - LEG_ACROSS))


def chest_height(now: StepContext) -> float:
    """Of a chest that is down. It is propped until the chin is rested; with no elbows, until it has rolled over."""
    plan, settled = now.plan, _settled(now, FORE)
    narrower = min(1.0 - cos(plan.chest_roll), NARROWER[plan.has_fore_knees]) * settled * plan.flex
    propped = plan.propped * (1.0 - max(now.actor.chin.value, settled * plan.has_fore_knees))
    waits = ready_to_roll(now) * now.actor.paws_out.value * (1.0 - settled)  # or the elbows would flare
    propped += waits * max(0.3 * plan.legs[1].upper - plan.propped, 0.0)
    return plan.chest_radius * (1.0 - narrower) + propped + plan.offset("leftShoulder")[2] * sin(dozing_tip(now))


def dozing_tip(now: StepContext) -> float:
    """A chest on its side tips down about its shoulders as the chin is rested, so that a high neck need not curl."""
    return DOZING_TIP[now.plan.has_fore_knees] * now.actor.chin.value * _settled(now, FORE)


def seat_height(now: StepContext) -> float:
    """Of a pelvis that is down: on its belly, or on one hip, or high enough for a thigh to swing across under it."""
    plan, thigh = now.plan, now.plan.legs[0]
    crossing = max(thigh.upper + JOINT_PADDING * thigh.middle_radius, plan.seat_height, 0.48 * plan.hip_height)
    return mix(mix(plan.seat_height, crossing, ready_to_roll(now)), plan.flank, _settled(now, HIND))


def ready_to_roll(now: StepContext) -> float:
    """From 0 to 1, as a body that will roll over lies down, and until its hind legs are back under it."""
    return abs(now.actor.sprawl_side) * max(now.actor.paws_out.value, smoothstep(_sprawled(now, HIND) / 0.9))


def gathering_seconds(now: StepContext) -> float:
    seconds = clamp(GATHERING * now.goals.posture_over * (now.goals.posture != "lie"), *GATHER_SECONDS)
    return seconds * sqrt(max(now.plan.scale, 1.0))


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
        if goals.look_back * actor.sprawl_side < 0.0:  # any more would drag its paws after it
            wanted *= mix(1.0, BEND_FROM_LEGS, actor.paws_out.value)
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


def bowed(now: StepContext) -> float:
    """From 0 to 1, as the chest goes down for the nose."""
    return smoothstep(now.actor.muzzle.sink[0] / (0.08 * now.plan.leg_scale))


def sitting_shoulder(plan: BodyPlan) -> Spot:
    """Metres above and ahead of the chest's middle."""
    return beside(0.0, 0.0, SITTING_PITCH, plan.shoulder_up, plan.shoulder_ahead)


def girdles(now: StepContext, pitch: float, rear: float) -> Vec:
    """From the body's middle: how far left both are, how far ahead the chest is, and how far ahead the pelvis."""
    half, bend = now.plan.spine / 2 * cos(pitch), now.actor.bend[0] / 2
    back, ahead = LYING_SHIFT * now.plan.trunk_scale * rear**2, half * cos(bend)
    return half * sin(bend), ahead - back, -ahead - back


def _standing_forepaws(now: StepContext, rear: float) -> Spot:
    """Aside of and ahead of the chest. They stay under a sitter's shoulders, and go out where knees would buckle."""
    actor, plan, leg = now.actor, now.plan, now.plan.legs[1]
    shift = rear * (0.07 * plan.leg_scale + sitting_shoulder(plan)[1] - plan.shoulder_ahead) if rear else 0.0
    if not plan.has_fore_knees:
        return leg.home_aside, leg.home_ahead + shift
    sink = (actor.muzzle.sink[0] + 0.08 * actor.muzzle.sink[1]) * (1.0 - rear)  # as it will be when the step lands
    crouch = CROUCH_DROP[True][0] * plan.leg_scale * actor.crouch.value * (1.0 - rear)
    return leg.home_aside + STRADDLE * sink, leg.home_ahead + shift + 3.0 * crouch + mix(*FOREHAND, plan.flex) * sink


def homes(now: StepContext, pitch: float = 0.0) -> tuple[Spot, ...]:
    actor, plan = now.actor, now.plan
    out, rear, leg, hind_leg = actor.paws_out.value, actor.rear.value, plan.leg_scale, plan.legs[0]
    if gathers := actor.gathers.value:
        out, rear, pitch = (each * (1.0 - gathers) for each in (out, rear, pitch))
    aside_now, chest, pelvis = girdles(now, pitch, rear)
    bend, apart = actor.bend[0] / 2, 0.07 * leg * abs(actor.bend[0])  # paws that step sideways need room to close up
    wide, standing = _standing_forepaws(now, rear)
    fore = wide * (1.0 - 0.15 * out) + apart * (1.0 - out), mix(standing, plan.lying_fores, out)
    hind = hind_leg.home_aside + mix(0.5 * apart, 0.06 * leg, rear), mix(hind_leg.home_ahead, plan.lying_hinds, rear)
    lying = _lying_bend(now) / 2 if out else 0.0  # paws that are down stay as they lie, when it looks back
    aside = lying * plan.spine / 2
    ends = (
        (mix(aside_now, aside, rear), pelvis, -mix(bend, lying, rear), hind),
        (mix(aside_now, aside, out), chest, mix(bend, lying, out), fore),
    )
    return tuple([beside(x, z, yaw, side * left, ahead) for side in (1, -1) for x, z, yaw, (left, ahead) in ends])


def lying_girdle(now: StepContext, is_chest: bool) -> Vec:
    """Left of and ahead of the body's middle, and radians from its heading. A look back does not move it."""
    half, bend, end = now.plan.spine / 2, _lying_bend(now) / 2, 1.0 if is_chest else -1.0
    return half * bend, end * half - LYING_SHIFT * now.plan.trunk_scale, end * bend
