"""A palm that lies on a body, a rail or its own knee."""

from rigproof.maths.easing import mix, smoothstep
from rigproof.maths.vectors import (
    FORWARD,
    LEFT,
    UP,
    ZERO,
    Quat,
    Vec,
    along,
    cross,
    distance,
    dot,
    from_euler,
    length,
    lerp,
    reject,
    rotate,
    scale,
    sub,
    unit,
)
from rigproof.perform.actor.body_plan import LimbPlan
from rigproof.perform.actor.goals import LimbGoal
from rigproof.perform.actor.state import Hand
from rigproof.perform.locomotion.context import PARTED_M, TOUCH_M, StepContext
from rigproof.perform.locomotion.limb_ik import DOWN
from rigproof.perform.stage.prop import hand_rotation

ARCH = 0.17  # metres before `scale`
BACK_WIDTH, FINGER_ROOM = 0.2, 0.02  # likewise: so far round its place on a body, a hand keeps so far above it
KNEE_ROOM = (0.45, 0.8)  # of the arm's length, squatting and seated: a knee nearer to the shoulder cramps the arm
SHOULDER_ROOM = 0.33  # of it, ahead and down: with its knee farther back than this, a hand hangs in the air
RESTING_REACH = 0.93  # of it: a hand comes off its knee before the elbow locks
BEFORE_THE_CHEST = 0.25  # of the upper arm, at least
CLEAR_OF_SHOULDER = unit((0.0, -0.6, 0.8))


def laid_on(now: StepContext, hand: Hand, goal: LimbGoal) -> Quat:
    """The fingers go on in the way of the forearm, as far as the surface allows; or up, on one that faces the arm."""
    assert goal.point
    assert goal.normal
    arm, ahead = unit(sub(goal.point, hand.shoulder)), rotate(from_euler(now.actor.heading), FORWARD)
    forearm = along(along(arm, ahead, 0.4), UP, 0.6)
    fingers = along(goal.fingers, forearm, 0.35) if goal.fingers else forearm
    return hand_rotation(unit(reject(fingers, goal.normal), ahead), scale(goal.normal, -1.0))


def arch_over(now: StepContext, hand: Hand, goal: LimbGoal) -> Vec:
    """How far a hand's path bows out from a surface: more, the farther behind that its other end is."""
    if goal.on and goal.on.meets:  # the upper of two hands comes down on the other
        return scale(UP, 0.4 * ARCH * now.plan.scale * (goal.palm == "down"))
    if goal.normal and goal.point:
        normal, behind = goal.normal, dot(sub(goal.point, hand.end), goal.normal)
    elif hand.on:
        normal = rotate(hand.rotation, FORWARD)
        behind = dot(sub(hand.end, now.actor.root), normal) if normal[1] > 0.5 else -2.0 * ARCH * now.plan.scale
    else:
        return ZERO
    return scale(normal, max(0.0, ARCH * now.plan.scale + 0.3 * behind))


def over_the_coat(now: StepContext, hand: Hand, goal: LimbGoal, wrist: Vec, rotation: Quat) -> Vec:
    """A wrist on its way to a body's back, raised so that long fingers do not dip into it before they lie flat."""
    if not (goal.on and goal.on.on_skin and goal.point and goal.normal and goal.normal[1] > 0.5):
        return wrist
    size, lift = now.plan.scale, 0.0
    for point in (wrist, along(wrist, rotate(rotation, DOWN), now.plan.hand_length * size)):
        away = sub(point, goal.point)
        beyond = max(0.0, length(reject(away, goal.normal)) - BACK_WIDTH * size)
        lift = max(lift, FINGER_ROOM * size - dot(away, goal.normal) - beyond)
    return along(wrist, goal.normal, lift * smoothstep(hand.progress / 0.4) * smoothstep((1.0 - hand.progress) / 0.2))


def round_the_face(now: StepContext, limb: LimbPlan, hand: Hand, goal: LimbGoal) -> Vec:
    """A hand that rises to the top of a head first goes out and back, from under the jaw. In its body's space."""
    below = goal.point[1] - hand.end[1] if goal.point else 0.0
    return scale((0.8 * limb.side, 0.0, -0.6), ARCH * smoothstep(below / (ARCH * now.plan.scale)))


def on_knee(now: StepContext, arm: int, thigh: tuple[Vec, Vec]) -> tuple[Vec, Quat]:
    """A resting palm. In a deep squat the knee is near the shoulder, and the hand slides over it and down the shin."""
    limb, leg, knee, shoulder = now.plan.arms[arm], now.plan.legs[arm], thigh[1], now.actor.hands[arm].shoulder
    left, shin = rotate(from_euler(now.actor.heading), LEFT), rotate(now.actor.rotations[leg.nodes.middle], DOWN)
    seated = now.actor.rear.value
    cramped = max(0.0, mix(*KNEE_ROOM, seated) * (limb.upper + limb.lower) - distance(knee, shoulder))
    over = smoothstep(cramped / max(2.0 * leg.middle_radius, 0.5 * seated * limb.lower))
    front = unit(cross(shin, left), UP)
    top = unit(along(along(UP, front, 0.8), cross(unit(sub(knee, thigh[0])), left), 0.2))
    normal = unit(lerp(top, along(front, left, 0.5 * limb.side), 0.8 * over))
    point = along(
        along(knee, shin, mix(0.5, 0.8, seated) * cramped * over), normal, mix(now.plan.kneecap, leg.middle_radius, 0.3)
    )
    away = rotate(from_euler(now.actor.heading), CLEAR_OF_SHOULDER)
    short = SHOULDER_ROOM * (limb.upper + limb.lower) - dot(sub(point, shoulder), away)
    point = along(point, away, max(0.0, short))
    before = rotate(now.chest[1], FORWARD)  # a trunk that twists away takes the hand along
    point = along(point, before, seated * max(0.0, BEFORE_THE_CHEST * limb.upper - dot(sub(point, shoulder), before)))
    if (far := distance(point, shoulder)) > (easy := RESTING_REACH * (limb.upper + limb.lower) + limb.pastern):
        point = lerp(shoulder, point, easy / far)
    return point, hand_rotation(along(cross(left, normal), left, -limb.side * (0.25 + 0.7 * over)), scale(normal, -1.0))


def keep_touch(now: StepContext, limb: LimbPlan, hand: Hand) -> None:
    """Begin or end the contact of a reach with what its goal names, and report that."""
    goal = now.goals.limbs[limb.name]
    on = goal.touches if distance(hand.end, hand.point) < (PARTED_M if hand.on else TOUCH_M) else ""
    if on == hand.on:
        return
    if hand.on:
        now.report(limb.name, "release", hand.on)
    if on and goal.fingers:
        now.report(limb.name, "grip", on, "hand", 0.3)
    elif on:
        now.report(limb.name, "touch", on, "rustle" if goal.manner == "stroke" else "pat", 0.25)
    hand.on, hand.touching, hand.touched_at = on, bool(on), now.time if on else hand.touched_at
