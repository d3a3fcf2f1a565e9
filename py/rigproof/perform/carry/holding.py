"""Hands and mouths go to objects, close on them and take them along.

In a tick, `reach_for` comes before a holder's body moves, `lead` before the arms do, and `follow_holders` last.
The hands go where the object is wanted, and the object then goes where the first of them really is.
"""

from collections.abc import Mapping
from math import atan2, hypot, inf, pi, sin, sqrt

from rigproof.maths.easing import beside, clamp, follow, mix, relative, smoothstep
from rigproof.maths.vectors import (
    FORWARD,
    Vec,
    add,
    along,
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
from rigproof.perform.actor.body_plan import BodyPlan
from rigproof.perform.actor.goals import MUZZLE, HoldGoal, LimbGoal
from rigproof.perform.actor.state import TICK, ActorState, Contact
from rigproof.perform.biped.hips import CROUCH_DROP
from rigproof.perform.carry.grips import CLOSES_WITHIN, beside_other_hands, choose_grips, clear_of
from rigproof.perform.locomotion.context import StepContext
from rigproof.perform.sampling import place_of, put_end_at
from rigproof.perform.stage.furnishing import tops_of
from rigproof.perform.stage.item import Grip, ItemProp, ItemState, Pose

HOLDING = -2  # the `take` of a limb that holds; a score's takes count from 1
PALMS_ABOVE_HIPS = 0.2  # metres before `scale`
BASE_ABOVE_HIPS = (-0.02, 0.13)  # likewise, at least: standing, and over a lap
AT_EASE = 0.88  # of an arm's length: from a shoulder to a wrist that carries, at most
ASIDE = 0.1  # likewise: one carrying hand goes out and down, clear of the head, as the trunk bows for the other
ON_TOP = 0.7  # the rise of the back of a hand that lies on top of what it holds
FULL_BOW = 0.8  # radians, at which it has done so
STEADY_SECONDS = 0.3  # in which the arms take up the rise and fall of a step
ON_THE_WAY = 0.93  # of an arm's length, in the middle of a move: a character's own shoulder may be a little farther
HOP = 0.05  # metres by which a move arches, to clear the edge of a table
OVER_A_TOP, LIFTS_WITHIN = 0.04, 0.15  # metres: what is carried is so far above a top, once it is so near to it
LIFTING_SLOPE = 0.6  # metres that it may be lower, for each metre that it is farther off
TALL_MOVE = 0.4  # metres up or down: the legs make such a move, so the hands keep time with them
SQUAT_FROM, SQUAT_DEPTH, MAX_SQUAT = 0.82, 0.54, 1.4  # the height, before `leg_scale`, at which the knees begin to bend

Holders = Mapping[str, StepContext]  # by actor


def reach_for(now: StepContext) -> None:
    """Aim the limbs of each hold, and ask the legs for the squat that its destination needs."""
    for goal in now.goals.holds:
        prop, state = now.props[goal.prop], now.prop_states[goal.prop]
        assert isinstance(prop, ItemProp)
        if not any(grip.actor == now.name for grip in state.grips):
            facing = 0.0 if goal.at_once else now.actor.heading - state.yaw
            grips = choose_grips(now.name, now.plan, prop, goal.limbs, facing, goal.shared)
            if len(state.held) == len(goal.limbs) == 1:
                grips = iter([clear_of(state.held[0], next(grips), now.plan, prop)])
            is_crowded = len(state.held) > 1 and not goal.shared
            state.grips += tuple(beside_other_hands(grip, now.plan, prop) if is_crowded else grip for grip in grips)
        own = [grip for grip in state.grips if grip.actor == now.name]
        is_held = state.is_held_by(now.name)
        _aim(now, goal, own, state.wanted if is_held and state.move[0] else (state.position, state.rotation))
        base = goal.place if is_held and state.move[0] else None if goal.at_once else state.position
        height = (base[1] + own[0].point[1] - now.actor.floors[0][0]) / now.plan.leg_scale if base else SQUAT_FROM
        depth = round(clamp((SQUAT_FROM - height) / SQUAT_DEPTH, 0.0, MAX_SQUAT), 2)
        now.squat = max(now.squat or (0.0, 0.0), (depth, goal.over))


def _aim(now: StepContext, goal: HoldGoal, grips: list[Grip], pose: Pose) -> None:
    limbs, leads = dict(now.goals.limbs), now.prop_states[goal.prop].grips[0].actor == now.name
    for grip in grips:
        point = add(pose[0], rotate(pose[1], grip.point))
        if grip.limb != MUZZLE:
            limbs[grip.limb] = LimbGoal(point, "hold", goal.over, HOLDING, rotation=multiply(pose[1], grip.rotation))
        elif not goal.at_once and (not grip.closed or goal.place or not leads):
            point = add(goal.place, rotate(pose[1], grip.point)) if grip.closed and goal.place else point
            limbs[MUZZLE] = LimbGoal(point, "hold", goal.over, HOLDING - goal.take)
    now.goals = now.goals.but(limbs=limbs)


def _goal(now: StepContext, prop: str) -> HoldGoal | None:
    return next((goal for goal in now.goals.holds if goal.prop == prop), None)


def lead(prop: ItemProp, state: ItemState, holders: Holders) -> list[Contact]:
    """Open the grips that no goal asks for, and send the hands to where the object is wanted."""
    kept = tuple(g for g in state.grips if (goal := _goal(holders[g.actor], prop.name)) and g.limb in goal.limbs)
    events = [Contact(grip.actor, grip.limb, "release", prop.name) for grip in state.held if grip not in kept]
    state.grips = kept
    names = [name for name in dict.fromkeys(grip.actor for grip in kept) if state.is_held_by(name)]
    goals = {grip.actor: goal for grip in kept if (goal := _goal(holders[grip.actor], prop.name))}
    if names and len(names) > goals[names[0]].shared:
        carriers = [holders[name] for name in names[: 1 + goals[names[0]].shared]]
        state.wanted = _on_its_way(prop, state, carriers, goals[names[0]])  # the trunks lean towards this
        reached = _within_reach(state, holders, state.wanted)
    else:
        state.wanted = reached = state.position, state.rotation
        state.move = "", 0
    for name, goal in goals.items():
        own = [grip for grip in kept if grip.actor == name]
        if goal.at_once and name not in names:  # before the film, the object comes to the hands
            state.wanted = state.position, state.rotation = _carried(state, holders[name], own)
            state.on = ""
        _aim(holders[name], goal, own, reached if name in names else (state.position, state.rotation))
    return events


def _on_its_way(prop: ItemProp, state: ItemState, carriers: list[StepContext], goal: HoldGoal) -> Pose:
    now = carriers[0]
    origin, body = (now.actor.x, now.actor.floors[0][0], now.actor.z), from_euler(now.actor.heading)
    poses = [_carried(state, each, [grip for grip in state.grips if grip.actor == each.name]) for each in carriers]
    end = lerp(poses[0][0], poses[-1][0], 0.5)
    end = end[0], max(end[1], _over_tops(now, prop, end)), end[2]
    if state.move != (now.name, goal.take):
        state.move, state.progress, state.level = (now.name, goal.take), 0.0, (end[1], 0.0)
        state.start = unrotate(body, sub(state.position, origin)), multiply(inverse(body), state.rotation)
    state.level = follow(state.level, end[1], STEADY_SECONDS, TICK)
    state.progress = min(1.0, state.progress + TICK / goal.over)
    end, turned = goal.place or (end[0], state.level[0], end[2]), poses[0][1]
    start = add(origin, rotate(body, state.start[0]))
    return _arc(start, end, state.progress), slerp(multiply(body, state.start[1]), turned, smoothstep(state.progress))


def _over_tops(now: StepContext, prop: ItemProp, base: Vec) -> float:
    """The least height at which a person carries an object's base: it is lifted in time for a table that is as high."""
    (x, _, z), lowest, radius = base, -inf, hypot(prop.size[0], prop.size[2]) / 2
    for _, top in tops_of(now.props, now.prop_states, but=prop.name) if now.plan.arms else ():
        if top.top < now.chest[0][1] + now.plan.offset("neck")[1]:
            away = max(0.0, top.gap(x, z) - radius - LIFTS_WITHIN)
            lowest = max(lowest, top.top + OVER_A_TOP - LIFTING_SLOPE * away)
    return lowest


def _arc(start: Vec, end: Vec, progress: float) -> Vec:
    """It rises before it travels, and travels before it sinks."""
    early, late = smoothstep(progress / 0.7), smoothstep((progress - 0.3) / 0.7)
    up, across = (early, late) if end[1] > start[1] else (late, early)
    tall = smoothstep(abs(end[1] - start[1]) / TALL_MOVE - 0.5)
    x, _, z = lerp(start, end, across)
    hop = min(HOP, 0.3 * distance(start, end)) * (1.0 - tall) * sin(pi * progress) ** 2
    return x, mix(start[1], end[1], mix(up, smoothstep(progress), tall)) + hop, z


def _carried(state: ItemState, now: StepContext, grips: list[Grip]) -> Pose:
    """Level, in front of the waist. A squat that is only for this object does not count."""
    actor, plan, grip = now.actor, now.plan, grips[0]
    turned = from_euler(actor.heading - grip.facing)
    if grip.limb == MUZZLE:
        return _from_limb(plan, actor, grip)
    palm = rotate(from_euler(-grip.facing), grip.point)
    left, aside = 0.0, 0.0
    if len(grips) == 1:
        arm = next(arm for arm in plan.arms if arm.name == grip.limb)
        aside = ASIDE * plan.scale * smoothstep(length(actor.hands[1 - _arm(plan, grip)].lean) / FULL_BOW)
        left = 1.15 * plan.bones.offsets[arm.nodes.root][0] - palm[0] + arm.side * aside
    chest = add(now.chest[0], rotate(now.chest[1], scale(plan.offset("neck"), 0.8)))
    ahead = relative(chest[0] - actor.x, chest[2] - actor.z, actor.heading)[1] + grip.ahead
    x, z = beside(actor.x, actor.z, actor.heading, left, ahead)
    crouches = float(now.goals.posture == "crouch")
    hips = actor.root[1] + CROUCH_DROP * plan.leg_scale * max(0.0, actor.crouch.value - crouches) * bool(now.squat)
    standing, lap = (each * plan.trunk_scale for each in BASE_ABOVE_HIPS)
    lowest = mix(standing, lap, smoothstep(2.0 * max(actor.rear.value, crouches * actor.crouch.value)))
    return (x, hips + max(_palm_height(plan, grip, palm, len(grips)) - palm[1], lowest) - aside, z), turned


def _palm_height(plan: BodyPlan, grip: Grip, palm: Vec, hands: int) -> float:
    """Above the hips. `palm` is from the object's base. Short arms carry it higher, so that the body need not stoop."""
    arm, height = plan.arms[_arm(plan, grip)], PALMS_ABOVE_HIPS * plan.trunk_scale
    _, shoulder, forward = add(add(plan.offset("spine"), plan.offset("chest")), plan.bones.offsets[arm.nodes.root])
    if hands == 1 and rotate(grip.rotation, FORWARD)[1] > ON_TOP:  # a forearm that rose to it would go through it
        height = min(height, shoulder - arm.upper - arm.sole - 0.5 * arm.girth)
    reach, far = AT_EASE * plan.holding * (arm.upper + arm.lower), grip.ahead + palm[2] - arm.pastern - forward
    return max(height, shoulder - sqrt(reach**2 - min(far, 0.95 * reach) ** 2))


def _within_reach(state: ItemState, holders: Holders, pose: Pose) -> Pose:
    """The nearest pose that every holding arm can reach."""
    position, rotation = pose
    for grip in 3 * [grip for grip in state.held if grip.limb != MUZZLE]:
        now, arm = holders[grip.actor], _arm(holders[grip.actor].plan, grip)
        nodes, offsets = now.plan.arms[arm].nodes, now.plan.bones.offsets
        shoulder = add(now.chest[0], rotate(now.chest[1], offsets[nodes.root]))
        wrist = add(position, rotate(rotation, sub(grip.point, rotate(grip.rotation, offsets[nodes.end]))))
        hand = now.actor.hands[arm]
        reach = mix(
            hand.reach, min(hand.reach, ON_THE_WAY * now.plan.holding * hand.arm), sin(pi * state.progress) ** 0.5
        )
        if (excess := distance(shoulder, wrist) - reach) > 0.0:
            position = along(position, unit(sub(shoulder, wrist)), excess)
    return position, rotation


def _arm(plan: BodyPlan, grip: Grip) -> int:
    return [arm.name for arm in plan.arms].index(grip.limb)


def _limb_pose(plan: BodyPlan, actor: ActorState, grip: Grip) -> Pose:
    """What is in a mouth hangs level, and turns with the head."""
    node = plan.roles[grip.limb]
    if grip.limb != MUZZLE:
        return place_of(plan, actor, node), actor.rotations[node]
    x, _, z = rotate(actor.rotations[node], (-1.0, 0.0, 0.0))
    return place_of(plan, actor, node), from_euler(atan2(x, z) + pi / 2)


def _from_limb(plan: BodyPlan, actor: ActorState, grip: Grip) -> Pose:
    point, rotation = _limb_pose(plan, actor, grip)
    rotation = multiply(rotation, inverse(grip.rotation))
    return sub(point, rotate(rotation, grip.point)), rotation


def follow_holders(prop: ItemProp, state: ItemState, holders: Holders) -> list[Contact]:
    """Move the object with its holders, and close each grip that has arrived."""
    before, events = state.position, list[Contact]()
    if state.move[0] or (state.held and not state.on):
        keep_in_grip(state, {name: (now.plan, now.actor) for name, now in holders.items()})
        if state.on:
            events.append(Contact(prop.name, "base", "release", state.on))
        state.velocity, state.on, state.riding = scale(sub(state.position, before), 1.0 / TICK), "", None
    grips = []
    for grip in state.grips:
        now = holders[grip.actor]
        if not grip.closed and (grip.limb == MUZZLE or _has_eased_in(now, grip)):
            point, rotation = _limb_pose(now.plan, now.actor, grip)
            point = unrotate(state.rotation, sub(point, state.position))
            if distance(point, grip.point) <= CLOSES_WITHIN:
                grip = grip._replace(point=point, rotation=multiply(inverse(state.rotation), rotation), closed=True)
                events.append(Contact(grip.actor, grip.limb, "grip", prop.name, "grasp", 0.5))
        grips.append(grip)
    state.grips = tuple(grips)
    return events


def _has_eased_in(now: StepContext, grip: Grip) -> bool:
    hand = now.actor.hands[_arm(now.plan, grip)]
    return hand.act == "hold" and hand.elapsed >= hand.over - 1e-9


def keep_in_grip(state: ItemState, bodies: Mapping[str, tuple[BodyPlan, ActorState]]) -> None:
    """Put the object in the first grip that is closed, and the other hands on the object."""
    first, *others = state.held
    state.position, state.rotation = _from_limb(*bodies[first.actor], first)
    for grip in (grip for grip in others if grip.limb != MUZZLE):
        plan, actor = bodies[grip.actor]
        arm, hand = plan.arms[_arm(plan, grip)], actor.hands[_arm(plan, grip)]
        hand.rotation = multiply(state.rotation, grip.rotation)
        actor.rotations[arm.nodes.wrist] = actor.rotations[arm.nodes.end] = hand.rotation
        put_end_at(plan, actor, arm, add(state.position, rotate(state.rotation, grip.point)))
        hand.end = place_of(plan, actor, arm.nodes.end)
