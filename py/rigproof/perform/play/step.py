"""One tick of an actor who plays a clip, or is blending out of one.

A clip moves the whole body in place of the plan's own step, or else the upper body on top of that step. At each change
the pose that was showing coasts to a stop as the new one fades in, and the legs are solved onto the feet again.
"""

from dataclasses import replace
from math import copysign, exp, hypot
from operator import mul

from rigproof.maths.easing import beside, follow, smoothstep
from rigproof.maths.vectors import (
    IDENTITY,
    LEFT,
    ZERO,
    Quat,
    Vec,
    add,
    along,
    between,
    from_euler,
    inverse,
    lerp,
    multiply,
    normalize,
    rotate,
    slerp,
    sub,
    unrotate,
)
from rigproof.perform.actor.goals import ClipGoal
from rigproof.perform.actor.state import AT_REST, UNMOVED, Fade, Foot, Playing
from rigproof.perform.locomotion.context import StepContext
from rigproof.perform.play.feet import come_down, follow_foot, stand_over_feet
from rigproof.perform.play.standing import stand_on_feet
from rigproof.perform.sampling import place_of, put_end_at

COAST_SECONDS = 0.07  # in which a pose that is fading out loses its motion
FLOOR_SECONDS = 0.25
CURL_SECONDS = 0.1


def step_playing(now: StepContext) -> None:
    """In place of `BodyPlan.step`."""
    actor, goal = now.actor, now.goals.clip
    old = actor.playing or Playing()
    mode = (goal.take, goal.whole, _moved_nodes(now, goal)) if goal else (0, False, ())
    if mode != (old.take, old.whole, old.nodes):
        nodes = tuple(sorted({*mode[2], *old.nodes, *(old.fade.nodes if old.fade else ())}))
        over = max(goal.blend if goal else 0.0, old.blend if old.whole or not goal else 0.0)
        old = Playing(*mode, blend=over, fade=_fade_from(now, old, nodes, over, mode[1]))
    before = actor.root, tuple(actor.rotations), (actor.x, actor.z, actor.heading)
    actor.playing = replace(old, blend=goal.blend if goal else old.blend, before=before)
    if goal and goal.whole:
        _follow(now, goal)
    else:
        now.plan.step(now)


def finish_playing(now: StepContext) -> None:
    """In place of `BodyPlan.step_arms`."""
    actor, goal, playing = now.actor, now.goals.clip, now.actor.playing
    assert playing
    if not playing.whole and now.plan.step_arms:
        now.plan.step_arms(now)
    if goal and not goal.whole:
        turn = from_euler(actor.heading - goal.pose.path[2])
        for node in playing.nodes:
            actor.rotations[node] = normalize(multiply(turn, goal.pose.rotations[node]))
    fade = playing.fade and _faded(now, playing.fade)
    posed_at = actor.root
    if playing.moves_legs:
        stand_on_feet(now)
    _note_hands(now, playing)
    actor.playing = replace(playing, fade=fade, pulled=sub(actor.root, posed_at)) if goal or fade else None


def _moved_nodes(now: StepContext, goal: ClipGoal) -> tuple[int, ...]:
    """The upper body is all but the legs and what carries them. A busy hand keeps its arm, and the trunk under it."""
    plan, parents = now.plan, now.plan.bones.parents
    if goal.whole:
        return tuple(range(len(parents)))
    busy = [arm for arm in plan.arms if (own := now.goals.limbs.get(arm.name)) and own.act != "rest"]
    kept = set[int]()
    for node in (limb.nodes.end for limb in (*plan.legs, *busy)):
        while node >= 0:
            kept.add(node)
            node = parents[node]
    return tuple(node for node in range(len(parents)) if node not in kept)


def _in_body(root: Vec, rotations: tuple[Quat, ...], place: Vec) -> tuple[Vec, list[Quat]]:
    body = from_euler(place[2])
    return unrotate(body, sub(root, (place[0], 0.0, place[1]))), [multiply(inverse(body), each) for each in rotations]


def _fade_from(now: StepContext, old: Playing, nodes: tuple[int, ...], over: float, to_a_clip: bool) -> Fade:
    """A clip for the whole body sets off at its own speed, so the pose that it takes over from stays behind."""
    actor, place = now.actor, (now.actor.x, now.actor.z, now.actor.heading)
    moving = sub(actor.root, (actor.velocity[0] * now.dt, 0.0, actor.velocity[1] * now.dt)) if to_a_clip else actor.root
    was, rotations, was_at = old.before or (moving, tuple(actor.rotations), place)
    root, pose = _in_body(actor.root, tuple(actor.rotations), place)
    was, earlier = _in_body(was, rotations, place if to_a_clip else was_at)
    spins = tuple(multiply(each, inverse(before)) for each, before in zip(pose, earlier, strict=True))
    fade = Fade(nodes, over, 0.0, root, sub(root, was), tuple(pose), spins, place if to_a_clip else None)
    return _taken_over(now, fade) if old.whole and not to_a_clip else fade


def _taken_over(now: StepContext, fade: Fade) -> Fade:
    """The performer takes over at no more than a walk. The rest of a clip's speed coasts away with its pose."""
    actor, (x, z) = now.actor, now.actor.velocity
    come_down(now)
    kept = min(1.0, now.plan.locomotion.walk_speed / max(hypot(x, z), 1e-9))
    actor.velocity = x * kept, z * kept
    lost = unrotate(from_euler(actor.heading), (x, 0.0, z))
    coasts = (1.0 - kept) * COAST_SECONDS  # the performer stands where that ends, or the body would slide back
    actor.x, actor.z = actor.x + coasts * x, actor.z + coasts * z
    stand_over_feet(now)
    root = _in_body(actor.root, (), (actor.x, actor.z, actor.heading))[0]
    return replace(fade, root=root, drift=along(fade.drift, lost, (1.0 - kept) * now.dt))


def _faded(now: StepContext, fade: Fade) -> Fade | None:
    """Blends the pose. Returns the fade for the next tick."""
    actor, elapsed = now.actor, fade.elapsed + now.dt
    x, z, heading = fade.place or (actor.x, actor.z, actor.heading)
    body = from_euler(heading)
    new, coasted = smoothstep(elapsed / fade.over), COAST_SECONDS * (1.0 - exp(-elapsed / COAST_SECONDS)) / now.dt
    assert actor.playing
    shares, before = dict.fromkeys(fade.nodes, new), (actor.playing.before or (ZERO, actor.rotations))[1]
    legs = zip(now.plan.legs, actor.feet, strict=True) if 0 in fade.nodes else ()
    landed = {leg.nodes: _landed(foot, actor.playing.whole) for leg, foot in legs}
    for nodes, share in landed.items():  # toes are flat by the time that they land
        shares[nodes.end - 1] = shares[nodes.end] = max(new, share)
    for node, share in shares.items():
        old = multiply(body, multiply(slerp(IDENTITY, fade.spins[node], coasted), fade.rotations[node]))
        actor.rotations[node] = _blended(old, actor.rotations[node], share, before[node])
    for nodes, share in landed.items():  # and the foot behind them is not on its edge
        level = between(*(rotate(actor.rotations[node], LEFT) for node in (nodes.wrist, nodes.end)))
        actor.rotations[nodes.wrist] = multiply(slerp(IDENTITY, level, share), actor.rotations[nodes.wrist])
    if 0 in fade.nodes:
        actor.root = lerp(add((x, 0.0, z), rotate(body, along(fade.root, fade.drift, coasted))), actor.root, new)
    return replace(fade, elapsed=elapsed) if elapsed < fade.over else None


def _landed(foot: Foot, follows_a_clip: bool) -> float:
    """From 0 to 1: how far it has come down from where a clip has it. It stays 1 through the performer's own steps."""
    if foot.planted or not (follows_a_clip or foot.fading_arc):
        return 1.0
    return smoothstep(foot.done / max(foot.air, 1))


def _blended(old: Quat, new: Quat, share: float, before: Quat) -> Quat:
    """By the way that passes near to `before`. The shorter way would change sides as the two pass a half turn apart."""
    first, second = (copysign(weight, sum(map(mul, each, before))) for each, weight in ((old, 1 - share), (new, share)))
    x, y, z, w = (first * a + second * b for a, b in zip(old, new, strict=True))
    return normalize((x, y, z, w))


def _follow(now: StepContext, goal: ClipGoal) -> None:
    """The whole body takes the clip's pose, and its own state is kept ready to go on from there."""
    actor, pose, playing, turn = now.actor, goal.pose, now.actor.playing, from_euler(goal.origin[2])
    assert playing

    def placed(point: Vec, floor: float = 0.0) -> Vec:
        return add((goal.origin[0], floor, goal.origin[1]), rotate(turn, point))

    (x, z), heading = beside(*goal.origin, *pose.path[:2]), goal.origin[2] + pose.path[2]
    actor.velocity = (x - actor.x) / now.dt, (z - actor.z) / now.dt
    actor.x, actor.z, actor.heading, actor.turn_rate = x, z, heading, 0.0
    actor.rotations = [normalize(multiply(turn, each)) for each in pose.rotations]
    offsets = playing.feet or (None,) * len(actor.feet)
    feet = [follow_foot(now, leg, placed(pose.feet[leg]), pose, each) for leg, each in enumerate(offsets)]
    actor.playing = replace(playing, feet=tuple(feet))
    floor = sum(foot.support for foot in actor.feet) / len(actor.feet)
    actor.floors = (follow(actor.floors[0], floor, FLOOR_SECONDS, now.dt),) * 2
    actor.root = placed(pose.root, actor.floors[0][0])
    _let_go(now)


def _let_go(now: StepContext) -> None:
    actor = now.actor
    for part in actor.down:
        now.report_weight(part, 0.0, 1.0)
    actor.crouch = actor.front = actor.rear = actor.paws_out = UNMOVED
    actor.kneel, actor.knee, actor.apart, actor.jump = UNMOVED, 0, False, None
    actor.running, actor.flight, actor.stepping, actor.strain, actor.waited = False, AT_REST, False, 0.0, 0.0
    actor.tail_trail = (actor.heading,) * len(actor.tail_trail)
    for arm, hand in zip(now.plan.arms, actor.hands, strict=True):
        if hand.touching:
            now.report(arm.name, "release", hand.touches)
        hand.on = ""
        hand.act, hand.prop, hand.touching, hand.lean, hand.move = "rest", "", False, ZERO, ZERO


def _note_hands(now: StepContext, playing: Playing) -> None:
    """A hand that the clip moves has no target of its own. One that touches something stays on it."""
    actor, plan, goal = now.actor, now.plan, now.goals.clip
    for index, (arm, hand) in enumerate(zip(plan.arms, actor.hands, strict=True)):
        if hand.touching:
            put_end_at(plan, actor, arm, hand.end)
        elif hand.act == "rest":
            hand.point = place_of(plan, actor, arm.nodes.end)
        if playing.whole:
            hand.end, hand.shoulder = hand.point, place_of(plan, actor, arm.nodes.root)
            hand.rotation = actor.rotations[arm.nodes.end]
        if goal and goal.pose.curls and arm.nodes.end in playing.nodes:
            hand.curl = follow(hand.curl, goal.pose.curls[index], CURL_SECONDS / (1 + 2 * (not playing.whole)), now.dt)
