"""What each handle shows. Every end is measured by forward kinematics of the pose on screen."""

from math import cos, sin
from typing import NamedTuple

from rigproof.browser.performance.poles import Ring, Transforms
from rigproof.browser.performance.targets import HANDLING, Target
from rigproof.maths.vectors import FORWARD, ZERO, Vec, along, distance, dot, rotate, sub
from rigproof.perform.actor.body_plan import LimbPlan
from rigproof.perform.direction.journey import aim_now
from rigproof.perform.direction.obstacles import stage_obstacles
from rigproof.perform.scene import Scene
from rigproof.perform.stepper import State

STATUSES = ("planted", "stepping", "reached", "short", "on its way", "at a limit", "pushing")

REACHED_M = 0.002
ARRIVED_M = 0.03
STRAIGHT = 0.99  # of a limb's two bones
GAZE_AHEAD_M = 0.42  # how far ahead of the skull an untouched gaze handle sits
FACE_M = 0.14
GAZE_WITHIN = 0.03  # of the distance to the target: about 2°
HEAD_TURNING = 0.05  # radians a second


class Reading(NamedTuple):
    point: Vec  # where the handle is
    end: Vec  # the point on the body that follows it
    status: str
    guide: Vec = ZERO  # the normal of its drag plane; for a pole or a gaze, the centre that it orbits
    anchor: Vec = ZERO  # of a gaze or a pole: the place on the body that it belongs to


def statuses_of(scene: Scene) -> list[str]:
    """`STATUSES`, and then one for each thing that can block a walk."""
    stage = (each.name for who in scene.plans for each in stage_obstacles(scene, who))
    return [*STATUSES, *(f"blocked by {name}" for name in dict.fromkeys([*scene.plans, *scene.props, *stage]))]


def read(target: Target, point: Vec | None, state: State, transforms: Transforms) -> Reading:
    """`point` is where the visitor left the target, if anywhere."""
    if target.limb:
        return _limb(target.actor, target.limb, point, state, transforms)
    if target.kind == "muzzle":
        return _muzzle(target.actor, point, state, transforms)
    return (_body if target.kind == "body" else _gaze)(target.actor, point, state, transforms)


def read_pole(ring: Ring, point: Vec | None) -> Reading:
    """A dragged pole counts as reached anywhere in the half-plane towards which the limb bends."""
    if point is None:
        point = end = along(ring.centre, ring.bend, ring.radius)
    else:
        up = dot(sub(point, ring.centre), ring.axis)
        level = along(ring.centre, ring.axis, up)
        end = along(level, ring.bend, distance(point, level))
    return Reading(
        point, end, "at a limit" if distance(point, end) > 5 * REACHED_M else "reached", ring.centre, ring.middle
    )


def _limb(name: str, limb: LimbPlan, point: Vec | None, state: State, transforms: Transforms) -> Reading:
    actor, plan, nodes = state.actors[name], state.scene.plans[name], state.scene.players[name].limbs[limb.name]
    end, side = transforms[nodes.end][0], (cos(actor.heading), 0.0, -sin(actor.heading))
    if plan.arms:
        hand = actor.hands[limb.side < 0.0]
        arrived = hand.elapsed >= hand.over
        if hand.touching and hand.act in ("push", "bear_weight"):
            return Reading(point or hand.point, end, "pushing" if hand.act == "push" else "planted", side)
        point = point or (hand.point if arrived and hand.act != "rest" else end)
    else:
        foot = next(foot for leg, foot in zip(plan.legs, actor.feet, strict=True) if leg is limb)
        arrived = foot.planted or (foot.held and foot.done == foot.steps)
        if point is None and not foot.held:
            return Reading(end if foot.lies else foot.point, end, "planted" if foot.is_down else "stepping", side)
        point = point or foot.point
    if distance(point, end) <= REACHED_M:
        return Reading(point, end, "reached", side)
    root = transforms[nodes.root][0]
    straight = distance(root, transforms[nodes.wrist][0]) > STRAIGHT * (limb.upper + limb.lower)
    if straight and distance(root, point) > distance(root, end):
        return Reading(point, end, "short", side)
    return Reading(point, end, "at a limit" if arrived else "on its way", side)


def _muzzle(name: str, point: Vec | None, state: State, transforms: Transforms) -> Reading:
    actor, end = state.actors[name], transforms[state.scene.players[name].roles["muzzle"]][0]
    side, going = (cos(actor.heading), 0.0, -sin(actor.heading)), actor.pace > 0.02 or actor.muzzle.weight.left > 0.0
    if point is None or distance(point, end) <= REACHED_M:
        return Reading(point or end, end, "reached", side)
    return Reading(point, end, "on its way" if going or abs(actor.muzzle.sink[1]) > 0.01 else "at a limit", side)


def _body(name: str, point: Vec | None, state: State, transforms: Transforms) -> Reading:
    actor, player = state.actors[name], state.scene.players[name]
    height = transforms[player.roles[HANDLING[player.body].body_handle]][0][1]
    body = (actor.x, height, actor.z)
    wanted = body if point is None else (point[0], height, point[2])
    if distance(wanted, body) <= ARRIVED_M:
        return Reading(wanted, body, "reached")
    going = actor.pace > 0.02 or abs(actor.turn_rate) > 0.05 or actor.rear.left > 0.0
    if going:
        return Reading(wanted, body, "on its way")
    _, blocker = aim_now(state, name, (wanted[0], wanted[2]), 1.0)
    return Reading(wanted, body, f"blocked by {blocker.name}" if blocker else "at a limit")


def _gaze(name: str, point: Vec | None, state: State, transforms: Transforms) -> Reading:
    actor, player = state.actors[name], state.scene.players[name]
    skull, turn = transforms[player.roles["head"]]
    reach = GAZE_AHEAD_M * player.scale if point is None else distance(skull, point)
    seen, eyes = (along(skull, rotate(turn, FORWARD), ahead) for ahead in (reach, FACE_M * player.scale))
    if point is None or distance(point, seen) <= GAZE_WITHIN * reach:
        return Reading(point or seen, seen, "reached", skull, eyes)
    turning = abs(actor.head_yaw[1]) + abs(actor.head_pitch[1]) > HEAD_TURNING
    return Reading(point, seen, "on its way" if turning else "at a limit", skull, eyes)
