"""Poses an arm onto a palm's place, within the limits of its shoulder and its wrist."""

from math import atan2, copysign, cos, sin, sqrt

from rigproof.kinematics.two_bone_core import MAX_EXTENSION, LimbPoints, place_limb
from rigproof.maths.easing import clamp, follow, mix, smoothstep
from rigproof.maths.vectors import (
    FORWARD,
    LEFT,
    Quat,
    Vec,
    add,
    along,
    angle_between,
    between,
    cross,
    distance,
    dot,
    from_axis_angle,
    from_euler,
    length,
    lerp,
    multiply,
    rotate,
    scale,
    side_of,
    sub,
    unit,
    unrotate,
)
from rigproof.perform.actor.body_plan import SHOULDER_MIDDLE, SHOULDER_SWING, WRIST_BEND, LimbPlan
from rigproof.perform.actor.state import AT_REST, Hand
from rigproof.perform.locomotion.context import StepContext
from rigproof.perform.locomotion.limb_ik import DOWN, MAX_SPLAY, pose_bones, swivelled

EASY_REACH = unit((0.3, -0.75, 0.6))  # in the chest's space, the middle of a left arm's range
EASY_ELBOW = side_of(EASY_REACH, (0.5, -0.35, -0.75))  # and where its elbow then is: down and back
DROOP = 0.9  # against 1 for that: how much the elbow of a raised arm hangs by its own weight
DROOP_SECONDS = 0.2  # in which that comes and goes, or the elbow would flick as an arm is dropped
TUCKED = (-0.3, -1.0, -0.1)  # likewise, the elbow of a short shove
SEATED_TUCK = 0.55  # of the way there, for an arm that rests on a knee
TUCK_SECONDS = 0.2
MAX_SWIVEL = 1.45  # radians that an elbow goes round from where it is easy: the upper arm turns no farther
ELBOW_ROOM = 2.5  # times an elbow's radius: it starts to give way this far from a wall or a prop
COMFORT = 0.92  # of the arm's length: the trunk leans to keep a target this near
BRACE_SECONDS = 0.35
DODGE_SECONDS = 0.16
MAX_DODGE = 1.5  # the tangent of the greatest angle by which an elbow turns away from a wall
INSIDE_LIMIT = 0.03  # radians, so that a limit still holds at a frame between two ticks
FINGER_GIVE = 0.007  # metres that fingertips press in before they lift the palm off
EASY_WRIST = 1.42  # radians of bend that cause no strain
IDLE_WRIST = 1.0  # the most, for a hand that has nothing to fit itself to
LOOSE_WRIST = 0.25  # radians by which it bends less on its way to press, than under the load
EASY_SHOULDER = 1.9  # likewise, of swing
SPIN_RATE = 8.0  # radians a second
SPIN_WITHIN = 1.15  # arm's lengths: from farther off it is too early to tell how the arm will lie
WRIST_PASSES = 5  # a hand that gives way moves its wrist, and so the forearm that it gave way to


def solve_arm(now: StepContext, limb: LimbPlan, hand: Hand, wrist: Vec, rotation: Quat) -> float:
    """At the shoulder's limit the hand falls short. At the wrist's it tips about its palm, or onto its fingertips.

    Returns the metres by which those lift the palm off what it presses.
    """
    palm = now.plan.bones.offsets[limb.nodes.end]
    point, back = add(wrist, rotate(rotation, palm)), rotate(rotation, FORWARD)
    fingers = (now.plan.hand_length * now.plan.scale - limb.pastern) * hand.presses
    hand.bracing = follow(hand.bracing, float(hand.presses and not hand.on_edge), BRACE_SECONDS, now.dt)
    goal = now.goals.limbs.get(limb.name)
    hand.flare = follow(hand.flare, float(bool(goal and goal.on and goal.on.on_skin)), BRACE_SECONDS, now.dt)
    tuck = SEATED_TUCK * now.actor.rear.value if hand.act == "rest" else float(hand.stroke is not None)
    hand.tuck = follow(hand.tuck, tuck, TUCK_SECONDS, now.dt)
    raised = smoothstep(1.6 + 2.0 * unit(sub(wrist, hand.shoulder), DOWN)[1])
    hand.droop = follow(hand.droop, raised, DROOP_SECONDS, now.dt)
    solved, lifted = _solve(now, limb, hand, wrist), 0.0
    _dodge(now, limb, hand, solved)
    most = WRIST_BEND - LOOSE_WRIST * sqrt(1.0 - hand.progress) * hand.presses
    for passes_left in reversed(range(WRIST_PASSES + 1)):
        limit = most + (0.0 if passes_left else 0.6 * INSIDE_LIMIT)  # the last pass would move the palm
        give = _back_within(rotate(rotation, DOWN), sub(solved.end, solved.middle), limit)
        if give is None:
            break
        rotation = multiply(give, rotation)
        if passes_left:
            lifted = max(0.0, -fingers * dot(rotate(rotation, DOWN), back) - FINGER_GIVE)
            solved = _solve(now, limb, hand, sub(along(point, back, lifted), rotate(rotation, palm)))
    _keep_pose(now, limb, hand, solved.end, _relaxed(now, hand, rotation, sub(solved.end, solved.middle)))
    return lifted


def _relaxed(now: StepContext, hand: Hand, rotation: Quat, forearm: Vec) -> Quat:
    """A hand with nothing to fit itself to comes into line with its forearm; halfway, if it lies on a knee."""
    actor, is_idle = now.actor, hand.act in ("rest", "wave", "beckon", "point")
    is_idle &= hand.progress > 0.1 or hand.idle[0] > 0.1  # one that has pressed first gets clear
    idle = is_idle * (not actor.propped.value) * (1.0 - 0.5 * min(1.0, max(actor.rear.value, actor.crouch.value)))
    hand.idle = follow(hand.idle, idle, TUCK_SECONDS, now.dt)
    give = _back_within(rotate(rotation, DOWN), forearm, mix(WRIST_BEND + INSIDE_LIMIT, IDLE_WRIST, hand.idle[0]))
    return multiply(give, rotation) if give else rotation


def leave_hanging(now: StepContext, limb: LimbPlan, hand: Hand, wrist: Vec, rotation: Quat) -> bool:
    """Keep an arm as it hangs, unless that strains its shoulder or leaves its elbow no room. Says whether it did."""
    upper = rotate(now.actor.rotations[limb.nodes.root], DOWN)
    x, y, z = along(hand.shoulder, upper, limb.upper)
    is_easy = dot(upper, shoulder_middle(now.chest[1], limb.side)) > cos(EASY_SHOULDER)
    if not is_easy or any(now.push_out(x, z, _elbow_room(limb), y, y)):
        return False
    hand.bracing = hand.flare = hand.tuck = hand.dodge = hand.droop = AT_REST  # they have all but settled
    _keep_pose(now, limb, hand, wrist, rotation)
    return True


def _keep_pose(now: StepContext, limb: LimbPlan, hand: Hand, wrist: Vec, rotation: Quat) -> None:
    palm = rotate(rotation, now.plan.bones.offsets[limb.nodes.end])
    hand.rotation, hand.end, hand.pivot = rotation, add(wrist, palm), add(hand.shoulder, palm)
    hand.reach = _next_reach(limb, distance(wrist, hand.shoulder))
    now.actor.rotations[limb.nodes.wrist] = now.actor.rotations[limb.nodes.end] = rotation


def spun_to_suit(now: StepContext, limb: LimbPlan, hand: Hand, rotation: Quat) -> Quat:
    """A palm must stay flat on what it presses. If that strains the wrist, the fingers turn the arm's way.

    The strain is that of the arm once it is there, so a hand turns on its way.
    """
    spun = multiply(rotation, from_euler(0.0, 0.0, hand.spin))
    if hand.on_edge or hand.stroke or distance(hand.pivot, hand.point) > SPIN_WITHIN * hand.arm:
        return spun
    wrist = sub(hand.point, rotate(spun, now.plan.bones.offsets[limb.nodes.end]))
    fingers = rotate(spun, DOWN)
    pole = _pole(now, limb, hand, wrist, scale(fingers, -1.0), hangs=0.0)
    there = place_limb(
        hand.shoulder, wrist, pole, limb.upper, limb.lower, max_extension=MAX_EXTENSION if hand.touching else COMFORT
    )
    bend = angle_between(fingers, sub(there.end, there.middle))
    if strain := smoothstep((bend - EASY_WRIST) / (WRIST_BEND + 0.1 - EASY_WRIST)):
        across = unrotate(spun, unit(sub(hand.point, hand.shoulder)))[0]
        hand.spin += SPIN_RATE * strain * clamp(6.0 * across, -1.0, 1.0) * now.dt
    return spun


def elbow_direction(arm: Vec, side: float) -> Vec:
    """The pole: down and back, rotated with the arm. A fixed one would be undefined for an arm that points along it."""
    x, y, z = rotate(between(EASY_REACH, (side * arm[0], arm[1], arm[2])), EASY_ELBOW)
    return side * x, y, z


def shoulder_middle(chest: Quat, side: float) -> Vec:
    """In the world."""
    return rotate(chest, (side * SHOULDER_MIDDLE[0], SHOULDER_MIDDLE[1], SHOULDER_MIDDLE[2]))


def _pole(now: StepContext, limb: LimbPlan, hand: Hand, wrist: Vec, heel: Vec, hangs: float) -> Vec:
    """`heel` points from the fingers to the heel of a palm that presses: an elbow on that side spares the wrist."""
    chest, line = now.chest[1], unit(sub(wrist, hand.shoulder), DOWN)
    own = unrotate(chest, line)
    out = 2.0 * smoothstep(-2.0 * own[2] - 0.5) * smoothstep(-1.5 * own[1])  # low behind the back, and not up
    easy = rotate(chest, elbow_direction(own, limb.side))
    pole = along(easy, rotate(chest, LEFT), limb.side * out) if out else easy
    pole = along(pole, DOWN, DROOP * hand.droop[0] * (1.0 - max(hand.flare[0], length(heel))))
    if hand.flare[0]:
        pole = along(along(pole, rotate(chest, LEFT), 0.8 * limb.side * hand.flare[0]), DOWN, -0.5 * hand.flare[0])
    pole = along(pole, heel, 0.85 * smoothstep(1.0 + dot(pole, heel)))
    if hangs:
        pole = lerp(pole, side_of(line, hand.pole), hangs)
    if tuck := hand.tuck[0]:
        pole = lerp(pole, rotate(chest, (limb.side * TUCKED[0], *TUCKED[1:])), tuck)
    if hand.dodge[0]:
        pole = along(pole, cross(line, pole), hand.dodge[0])
    return swivelled(now, limb, hand.shoulder, wrist, _within_swivel(pole, line, easy))


def _within_swivel(pole: Vec, line: Vec, easy: Vec) -> Vec:
    across = cross(line, easy)
    swivel = atan2(dot(pole, across), dot(pole, easy))
    if abs(swivel) <= MAX_SWIVEL:
        return pole
    return along(scale(easy, cos(MAX_SWIVEL)), across, copysign(sin(MAX_SWIVEL), swivel))


def _solve(now: StepContext, limb: LimbPlan, hand: Hand, wrist: Vec) -> LimbPoints:
    chest, shoulder = now.chest[1], hand.shoulder
    if (far := distance(wrist, shoulder)) > hand.reach:
        wrist = lerp(shoulder, wrist, hand.reach / far)
    outward = rotate(chest, (limb.side, 0.0, 0.0))
    pole = _pole(now, limb, hand, wrist, rotate(hand.rotation, (0.0, hand.bracing[0], 0.0)), hand.hangs[0])
    solved = pose_bones(now, limb, shoulder, wrist, pole, outward, MAX_SPLAY)
    middle = shoulder_middle(chest, limb.side)
    if (strain := cos(EASY_SHOULDER) - dot(sub(solved.middle, shoulder), middle) / limb.upper) <= 0.0:
        return solved
    pole = along(solved.plane.bend, outward, min(3.5 * strain, 1.2))  # first the elbow swings out
    line = solved.plane.axis
    pole = _within_swivel(pole, line, rotate(chest, elbow_direction(unrotate(chest, line), limb.side)))
    solved = pose_bones(now, limb, shoulder, wrist, pole, outward, MAX_SPLAY)
    if give := _back_within(sub(solved.middle, shoulder), middle, SHOULDER_SWING):
        wrist, pole = add(shoulder, rotate(give, sub(wrist, shoulder))), rotate(give, solved.plane.bend)
        solved = pose_bones(now, limb, shoulder, wrist, pole, outward, 0.0)
    return solved


def _back_within(bone: Vec, middle: Vec, limit: float) -> Quat | None:
    """The rotation that brings a bone back to `limit` radians from `middle`; None if it is within that."""
    excess = angle_between(bone, middle) - limit + INSIDE_LIMIT
    return from_axis_angle(unit(cross(bone, middle), LEFT), excess) if excess > INSIDE_LIMIT / 6 else None


def _dodge(now: StepContext, limb: LimbPlan, hand: Hand, solved: LimbPoints) -> None:
    """Turn an elbow away from a wall or a prop, from the next tick on. It comes back once it has room."""
    (x, y, z), (axis, bend, *_) = solved.middle, solved.plane
    away_x, away_z = now.push_out(x, z, _elbow_room(limb), y, y)
    if away_x or away_z or hand.dodge[0]:
        across, radius = cross(axis, bend), max(dot(sub(solved.middle, hand.shoulder), bend), limb.upper / 3)
        wanted = 0.75 * hand.dodge[0] + 1.5 * (away_x * across[0] + away_z * across[2]) / radius
        hand.dodge = follow(hand.dodge, clamp(wanted, -MAX_DODGE, MAX_DODGE), DODGE_SECONDS, now.dt)


def _elbow_room(limb: LimbPlan) -> float:
    return max(ELBOW_ROOM * limb.middle_radius, limb.middle_radius + limb.girth)


def _next_reach(limb: LimbPlan, reach: float) -> float:
    """The next `Hand.reach`. Near full extension an elbow snaps straight, so a tick may take a third of its bend."""
    full = limb.upper + limb.lower
    bent = max(0.0, 1.0 - (reach / full) ** 2) * 0.45
    return full * min(MAX_EXTENSION, sqrt(1.0 - bent))
