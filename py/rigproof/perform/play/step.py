"""One tick of an actor who plays a clip, or is blending out of one.

A clip moves the whole body in place of the plan's own step, or else the upper body on top of that step. At each change
the pose that was showing coasts to a stop as the new one fades in, and the legs are solved onto the feet again.
"""

from dataclasses import replace
from math import exp, hypot

from rigproof.kinematics.two_bone_core import MAX_EXTENSION
from rigproof.maths.easing import beside, follow, smoothstep
from rigproof.maths.scalars import larger
from rigproof.maths.vectors import (
    IDENTITY,
    LEFT,
    ZERO,
    Quat,
    Vec,
    add,
    along,
    cross,
    from_euler,
    inverse,
    length,
    lerp,
    multiply,
    normalize,
    rotate,
    scale,
    slerp,
    sub,
    unit,
    unrotate,
)
from rigproof.perform.actor.goals import ClipGoal
from rigproof.perform.actor.state import AT_REST, UNMOVED, ActorState, Fade, Playing
from rigproof.perform.locomotion.context import StepContext
from rigproof.perform.locomotion.limb_ik import pose_bones
from rigproof.perform.play.feet import follow_foot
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
        fade = _fade_from(actor, old, nodes, goal.blend if goal else old.blend)
        fade = _slowed(now, fade) if old.whole else fade
        old = Playing(*mode, blend=fade.over, fade=fade)
    actor.playing = replace(old, before=(actor.root, tuple(actor.rotations), (actor.x, actor.z, actor.heading)))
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
    if playing.whole or (playing.fade and 0 in playing.fade.nodes):
        _stand_on_feet(now)
    _note_hands(now, playing)
    actor.playing = replace(playing, fade=fade) if goal or fade else None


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


def _fade_from(actor: ActorState, old: Playing, nodes: tuple[int, ...], over: float) -> Fade:
    shown = actor.root, tuple(actor.rotations), (actor.x, actor.z, actor.heading)
    (root, pose), (was, earlier) = _in_body(*shown), _in_body(*(old.before or shown))
    spins = tuple(multiply(each, inverse(before)) for each, before in zip(pose, earlier, strict=True))
    return Fade(nodes, over, 0.0, root, sub(root, was), tuple(pose), spins)


def _slowed(now: StepContext, fade: Fade) -> Fade:
    """The performer takes over at no more than a walk. The rest of a clip's speed coasts away with its pose."""
    actor, (x, z) = now.actor, now.actor.velocity
    kept = min(1.0, now.plan.locomotion.walk_speed / max(hypot(x, z), 1e-9))
    actor.velocity = x * kept, z * kept
    lost = unrotate(from_euler(actor.heading), (x, 0.0, z))
    return replace(fade, drift=along(fade.drift, lost, (1.0 - kept) * now.dt))


def _faded(now: StepContext, fade: Fade) -> Fade | None:
    """Blends the pose. Returns the fade for the next tick."""
    actor, body, elapsed = now.actor, from_euler(now.actor.heading), fade.elapsed + now.dt
    new, coasted = smoothstep(elapsed / fade.over), COAST_SECONDS * (1.0 - exp(-elapsed / COAST_SECONDS)) / now.dt
    ends = [
        (leg.nodes.end - 1, leg.nodes.end) for leg, foot in zip(now.plan.legs, actor.feet, strict=True) if foot.planted
    ]
    for node in set(fade.nodes).difference(*ends):
        old = multiply(body, multiply(slerp(IDENTITY, fade.spins[node], coasted), fade.rotations[node]))
        actor.rotations[node] = normalize(slerp(old, actor.rotations[node], new))
    if 0 in fade.nodes:
        actor.root = lerp(
            add((actor.x, 0.0, actor.z), rotate(body, along(fade.root, fade.drift, coasted))), actor.root, new
        )
    return replace(fade, elapsed=elapsed) if elapsed < fade.over else None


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
    feet = [follow_foot(now, leg, placed(pose.feet[leg]), pose.down[leg], each) for leg, each in enumerate(offsets)]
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


def _stand_on_feet(now: StepContext) -> None:
    """Brings the body as near to each planted foot as its leg needs, and bends each leg in the plane that it has."""
    actor, plan, rotations = now.actor, now.plan, now.actor.rotations
    wrists = [foot.end for foot in actor.feet]
    for index, leg in enumerate(plan.legs):
        for node in range(leg.nodes.wrist, leg.nodes.end):
            wrists[index] = sub(wrists[index], rotate(rotations[node], plan.bones.offsets[node + 1]))
    for leg, foot, wrist in [*zip(plan.legs, actor.feet, wrists, strict=True)] * 2:
        way = sub(wrist, place_of(plan, actor, leg.nodes.root))
        short = larger(1.0 - (MAX_EXTENSION - 1e-4) * (leg.upper + leg.lower) / length(way), 0.0)
        actor.root = along(actor.root, way, short * (1.0 - smoothstep(foot.arc / (0.1 * plan.leg_scale))))
    for leg, foot, wrist in zip(plan.legs, actor.feet, wrists, strict=True):
        foot.root, hinge = place_of(plan, actor, leg.nodes.root), rotate(rotations[leg.nodes.root], LEFT)
        pole = scale(unit(cross(sub(wrist, foot.root), hinge)), leg.bends)
        pose_bones(now, leg, foot.root, wrist, pole, scale(hinge, leg.side), 0.0)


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
