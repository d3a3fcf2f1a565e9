"""A biped's hands: at rest, reaching, bearing weight, patting, and on a prop."""

from math import exp, pi, sin

from rigproof.maths.easing import clamp, mix, smoothstep
from rigproof.maths.vectors import (
    LEFT,
    UP,
    ZERO,
    Quat,
    Vec,
    add,
    along,
    cross,
    distance,
    from_euler,
    inverse,
    length,
    lerp,
    multiply,
    rotate,
    scale,
    slerp,
    sub,
    unit,
    unrotate,
)
from rigproof.perform.actor.body_plan import LimbPlan
from rigproof.perform.actor.goals import LimbGoal
from rigproof.perform.actor.state import TICK, Hand
from rigproof.perform.biped.arm import leave_hanging, solve_arm, spun_to_suit
from rigproof.perform.biped.arm_swing import at_rest, follow_leg, hangs_freely
from rigproof.perform.biped.furniture_room import round_furniture
from rigproof.perform.biped.gestures import gesture
from rigproof.perform.biped.hand_room import above_the_floor, clear_of_walls, held_aside
from rigproof.perform.biped.palms import arch_over, keep_touch, laid_on, over_the_coat, round_the_face
from rigproof.perform.carry.hand_paths import DRAWN_BACK, is_handed_over, round_the_object
from rigproof.perform.locomotion.context import StepContext
from rigproof.perform.locomotion.limb_ik import DOWN
from rigproof.perform.stage.prop import fingers_on_upright, hand_rotation

AT_REST = LimbGoal(act="rest", over=0.5)
TOUCH_DISTANCE = 0.002  # metres between a palm and what it touches
FOLLOW_THROUGH_SECONDS = 0.2  # a hand stays out this long after a prop has left it
COAST_SECONDS = 0.08  # in which a hand loses the motion of its last act
UNLOCKED = 0.98  # of an arm's length: a short shove ends before the elbow locks
ROUND_THE_SIDE = 0.3  # of it: by so much the hand bows out on its way to a shove behind the back
PAT_HEIGHT = 0.11  # metres
DETOUR = 0.2  # metres by which a hand that leaves a prop goes out of its way
QUICKEST_ACT_SECONDS = 0.08

Placed = tuple[Vec, Quat]  # of a palm


def begin_acts(now: StepContext) -> None:
    for limb, hand in zip(now.plan.arms, now.actor.hands, strict=True):
        goal = now.goals.limbs.get(limb.name, AT_REST)
        if (goal.act, goal.take) != hand.asked:
            hand.asked = (goal.act, goal.take)
            _begin(now, limb, hand, goal)
        if hand.act == "push" and goal.point is not None:  # its point and its force may change in every step
            prop, state = now.prop(hand.prop)
            prop.move_grip(state, hand, goal.point)
            hand.aim, hand.force = prop.grip_point(state, hand), goal.force
        hand.elapsed += now.dt


def _begin(now: StepContext, limb: LimbPlan, hand: Hand, goal: LimbGoal) -> None:
    if hand.touching:
        now.report(limb.name, "release", hand.touches)
    body = from_euler(now.actor.heading)
    hand.on_edge &= hand.touching
    hand.aside, hand.giving = ZERO, (ZERO, ZERO)
    hand.start, hand.start_lean = unrotate(body, sub(hand.end, hand.shoulder)), unrotate(body, hand.lean)
    hand.detour, hand.along, hand.spin, hand.hooked, hand.stroke = ZERO, None, 0.0, False, None
    if hand.prop and hand.touching and not (hand.led or goal.led):
        prop, state = now.prop(hand.prop)
        hand.detour = unrotate(body, scale(prop.way_off(state, hand), DETOUR))
    elif (hand.act == "hold") != (goal.act == "hold") and is_handed_over(now, goal.point or hand.end):
        hand.detour = scale(DRAWN_BACK, DETOUR)
    elif goal.on and goal.on.on_skin and goal.on.part == "head":
        hand.detour = round_the_face(now, limb, hand, goal)
    hand.arch = unrotate(body, arch_over(now, hand, goal))
    hand.start_move = unrotate(body, scale(hand.move, 0.8))
    hand.start_rotation = multiply(inverse(body), hand.rotation)
    hand.by_object = "hold" in (hand.act, goal.act)
    hand.led, hand.on = goal.led, ""
    hand.act, hand.prop, hand.force, hand.touching, hand.elapsed = goal.act, goal.prop, goal.force, False, 0.0
    hand.over, hand.builds = act_seconds(goal), goal.builds
    if goal.prop:
        prop, state = now.prop(goal.prop)
        prop.choose_grip(state, hand, now.actor, now.plan, goal)
        fingers = now.plan.hand_length * now.plan.scale - limb.pastern + limb.sole + TOUCH_DISTANCE
        hand.height = max(hand.height, now.actor.floors[0][0] + fingers)
        hand.aim = prop.grip_point(state, hand)
        if hand.act == "push" or hand.on_edge:  # it goes round by the side to what is behind the back
            behind = smoothstep(-unrotate(body, unit(sub(hand.aim, hand.shoulder)))[2])
            hand.arch = _round_the_side(now, limb, hand, (0.1 if hand.on_edge else ROUND_THE_SIDE) * behind)


def _round_the_side(now: StepContext, limb: LimbPlan, hand: Hand, share: float) -> Vec:
    """A `Hand.arch` of this share of the arm, or as much as a door's frame leaves room for."""
    wide = add(hand.aim, rotate(from_euler(now.actor.heading), (limb.side * share * hand.arm, 0.0, 0.0)))
    return limb.side * distance(hand.aim, now.terrain.stop_at_walls(hand.aim, wide, 2.0 * limb.middle_radius)), 0.0, 0.0


def act_seconds(goal: LimbGoal) -> float:
    """That a hand takes to ease into its goal, or for one pat: a whole number of ticks."""
    return round(max(QUICKEST_ACT_SECONDS, goal.over / (goal.times if goal.act == "pat" else 1)) / TICK) * TICK


def pose_arms(now: StepContext) -> None:
    for arm, thigh in enumerate(now.thighs):
        _pose_arm(now, arm, now.chest, thigh)


def _pose_arm(now: StepContext, arm: int, chest: Placed, thigh: tuple[Vec, Vec]) -> None:
    """`thigh` is the hip and the knee of the same side."""
    limb, hand, actor = now.plan.arms[arm], now.actor.hands[arm], now.actor
    before = sub(hand.end, hand.shoulder)
    hand.shoulder = add(chest[0], rotate(chest[1], now.plan.bones.offsets[limb.nodes.root]))
    palm = now.plan.bones.offsets[limb.nodes.end]
    follow_leg(now, arm)
    hand.point, rotation = _target(now, arm, thigh)
    if hand.presses:
        rotation = spun_to_suit(now, limb, hand, rotation)
    point, fraction = hand.point, hand.progress
    if hand.act == "reach" and not now.goals.limbs[limb.name].normal:
        point = now.terrain.stop_at_walls(hand.shoulder, point, 0.6 * now.plan.hand_length * now.plan.scale)
    if fraction < 1.0:
        body, to_palm = from_euler(actor.heading), rotate(rotation, palm)
        hand.start = add(hand.start, hand.start_move)
        hand.start_move = scale(hand.start_move, exp(-now.dt / COAST_SECONDS))
        start = rotate(body, hand.start)
        way = sub(sub(point, to_palm), hand.shoulder)
        end = along(to_palm, way, hand.arm / max(length(way), hand.arm))  # as near as it will get
        point = add(hand.shoulder, _arc_about_shoulder(start, end, fraction, body, limb.side * (not hand.on_edge)))
        point = along(point, rotate(body, hand.detour), now.plan.scale * sin(pi * fraction**0.65))
        point = along(point, rotate(body, hand.arch), 4.0 * fraction * (1.0 - fraction))
        rotation = slerp(multiply(body, hand.start_rotation), rotation, fraction)
    wrist = above_the_floor(now, limb, hand, free := sub(point, rotate(rotation, palm)), rotation)
    if hand.act == "rest" and fraction > 0.0:  # not while it follows through
        wrist = held_aside(now, limb, hand, wrist, rotation)
    elif fraction < 1.0:
        wrist = over_the_coat(now, hand, now.goals.limbs.get(limb.name, AT_REST), wrist, rotation)
    if fraction < 1.0 and hand.by_object:
        wrist = round_the_object(now, limb, hand, wrist, rotation)
    elif (fraction < 1.0 or actor.jump) and not hand.led:
        wrist = clear_of_walls(now, hand, limb.sole + 1.5 * limb.wrist_radius * sin(pi * fraction), wrist, rotation)
    if fraction > 0.0 and (hand.act == "rest" or (hand.act == "hold" and fraction < 1.0)):
        wrist, rotation = round_furniture(now, limb, hand, wrist, rotation)
    hangs = wrist == free and hangs_freely(now, arm) and leave_hanging(now, limb, hand, wrist, rotation)
    lifted = 0.0 if hangs else solve_arm(now, limb, hand, wrist, rotation)
    hand.move = sub(sub(hand.end, hand.shoulder), before) if before != ZERO else ZERO
    if fraction == 1.0 and not hangs:
        _update_contact(now, limb, hand, lifted)


def _arc_about_shoulder(start: Vec, end: Vec, fraction: float, body: Quat, side: float) -> Vec:
    """A hand travels in an arc. On its way to or from behind the back, it bows out round the hip."""
    behind = clamp(-3.0 * min(unrotate(body, start)[2], unrotate(body, end)[2]), 0.0, 1.0)
    bow = side * 0.1 * behind * distance(start, end) * sin(pi * fraction)
    straight = along(lerp(start, end, fraction), rotate(body, LEFT), bow)
    return scale(unit(straight, DOWN), mix(length(straight), mix(length(start), length(end), fraction), 0.6))


def _target(now: StepContext, arm: int, thigh: tuple[Vec, Vec]) -> Placed:
    limb, hand = now.plan.arms[arm], now.actor.hands[arm]
    goal = now.goals.limbs.get(limb.name, AT_REST)
    if hand.prop:
        prop, state = now.prop(hand.prop)
        return prop.grip_point(state, hand), prop.grip_rotation(state, hand)
    if goal.point and goal.rotation:
        return goal.point, goal.rotation
    if hand.act == "pat":
        return _on_thigh(now, limb, hand, thigh, goal.times)
    if hand.act in ("point", "wave", "beckon"):
        return gesture(now, limb, hand, goal)
    if hand.act == "rest" or goal.point is None:
        return at_rest(now, arm, thigh)
    if goal.normal:
        return goal.point, laid_on(now, hand, goal)
    return _reaching(now, limb, hand, goal.point, "down" if hand.act == "bear_weight" else goal.palm)


def _reaching(now: StepContext, limb: LimbPlan, hand: Hand, point: Vec, palm: str) -> Placed:
    """The fingers point along the reach, and level off near a floor."""
    body, floor = from_euler(now.actor.heading), now.terrain.height(point[0], point[2])
    left, up, ahead = unrotate(body, sub(point, hand.shoulder))
    ahead += 0.25 * now.plan.scale
    if hand.act == "bear_weight":  # a shoulder that passes over its hand must not spin that round
        ahead = max(ahead, 0.15 * now.plan.scale)
    x, y, z = rotate(body, unit((left, up, ahead)))
    level = 1.0 if hand.act == "bear_weight" else 1.0 - smoothstep((point[1] - floor - 0.06) / 0.25)
    away_x, away_z = now.terrain.push_out(point[0], point[2], limb.sole, point[1] + limb.sole, point[1] + limb.sole)
    if hand.act == "bear_weight" and (away_x or away_z):
        up, aside = fingers_on_upright(hand, point[1])
        out = scale(unit((-away_z, 0.0, away_x)), limb.side * aside)
        return point, hand_rotation(along(out, UP, up), (-away_x, 0.0, -away_z))
    if palm == "forward":
        return point, hand_rotation((0.3 * x, 1.0, 0.3 * z), (x, 0.0, z))
    facing_way = DOWN if palm == "down" else UP if palm == "up" else (-limb.side * z, 0.0, limb.side * x)
    return point, hand_rotation((x, 0.7 * y * (1.0 - level), z), facing_way)


def _on_thigh(now: StepContext, limb: LimbPlan, hand: Hand, thigh: tuple[Vec, Vec], times: int) -> Placed:
    """The palm lands at the end of each beat."""
    down, body = unit(sub(thigh[1], thigh[0])), from_euler(now.actor.heading)
    left = rotate(body, LEFT)
    out = unit(along(cross(down, left), left, 0.9 * limb.side))
    beats = min(hand.elapsed / hand.over, times)
    lifted = PAT_HEIGHT * abs(sin(pi * beats)) * now.plan.scale
    spare = 0.85 * (hand.arm + limb.pastern) - distance(hand.shoulder, thigh[0])  # a long arm pats nearer the knee
    point = along(
        along(thigh[0], down, clamp(spare, 0.11 * now.plan.leg_scale, distance(*thigh))),
        out,
        now.plan.thigh_radius + lifted,
    )
    return along(point, down, -0.7 * lifted), hand_rotation(along(down, out, 4.0 * lifted), scale(out, -1.0))


def _update_contact(now: StepContext, limb: LimbPlan, hand: Hand, lifted: float) -> None:
    """Once a hand has eased into its act, begin or end its contact and report that."""
    reached = distance(hand.end, hand.point) <= TOUCH_DISTANCE + lifted
    if hand.touching and hand.prop:  # a prop is lost beyond full extension, not when the elbow lags a frame
        reached = distance(hand.pivot, hand.point) <= hand.arm
        if hand.stroke and (gone := distance(hand.point, hand.aim)) > hand.stroke / 2:
            reached = gone < hand.stroke and distance(hand.pivot, hand.point) < UNLOCKED * hand.arm
    if hand.act == "reach" and (hand.on or now.goals.limbs[limb.name].touches):
        keep_touch(now, limb, hand)
    elif hand.act == "pat":
        beats = hand.elapsed / hand.over
        if abs(beats - round(beats)) < 1e-6 and round(beats) <= now.goals.limbs[limb.name].times:
            now.report(limb.name, "touch", "thigh", "pat", 0.8)
    elif hand.touching and not reached:
        _lose_touch(now, limb, hand)
    elif hand.prop and reached:
        _hold_prop(now, limb, hand)
    elif reached and not hand.touching and hand.act not in ("rest", "hold"):
        thickness = max(2.0 * limb.sole, now.plan.hand_back) + TOUCH_DISTANCE
        on_floor = hand.point[1] - now.terrain.height(hand.point[0], hand.point[2]) < thickness
        hand.touching = on_floor or hand.act == "bear_weight"
        if hand.touching:
            now.report(limb.name, "bear_weight" if hand.act == "bear_weight" else "touch", "floor", "hand", 0.3)


def _lose_touch(now: StepContext, limb: LimbPlan, hand: Hand) -> None:
    if hand.prop:
        was_behind = bool(hand.stroke)
        _begin(now, limb, hand, LimbGoal(act="rest", over=0.7))
        if was_behind:  # there is no room to follow through, and it comes back the way that it went
            hand.start_move = scale(hand.start_move, 0.2)
            hand.arch = _round_the_side(now, limb, hand, 0.6 * ROUND_THE_SIDE)
        hand.elapsed = -FOLLOW_THROUGH_SECONDS
    else:
        hand.touching = False
        now.report(limb.name, "release", "floor")


def _hold_prop(now: StepContext, limb: LimbPlan, hand: Hand) -> None:
    prop, state = now.prop(hand.prop)
    hand.pressed = hand.pressed + now.dt if hand.touching else 0.0
    prop.hold(state, hand, now.goals.limbs[limb.name], now.actor, now.plan)
    if not hand.touching:
        hand.touching = True
        now.report(limb.name, "grip" if hand.act == "grip" else "touch", hand.prop, "hand", 0.4)
