"""Directs a hand, a paw or a muzzle: to a place, onto a body or a prop, along a rail, or in strokes."""

from collections.abc import Sequence
from dataclasses import replace
from math import cos, inf, pi, sin
from typing import TYPE_CHECKING

from rigproof.maths.easing import beside, mix, smoothstep
from rigproof.maths.vectors import (
    FORWARD,
    UP,
    ZERO,
    Vec,
    add,
    along,
    dot,
    from_euler,
    lerp,
    reject,
    rotate,
    scale,
    sub,
    unit,
    unrotate,
)
from rigproof.perform.actor.body_plan import BodyPlan
from rigproof.perform.actor.goals import MUZZLE, Attachment, LimbGoal, slot_of
from rigproof.perform.actor.state import TICK
from rigproof.perform.direction.obstacles import gap_to_way
from rigproof.perform.direction.rail import nearest_on, rail_of
from rigproof.perform.places import moves, point_of
from rigproof.perform.score import actions as do
from rigproof.perform.score.score import Score

if TYPE_CHECKING:
    from rigproof.perform.direction.director import Demand, Director

RAIL_LEAD = 0.2  # metres before `scale` that a hand slides ahead of the body's middle
RAIL_EASE = 0.15  # metres over which its fingers follow a bend in the rail
RAIL_OVERRUN = 0.02  # metres past a rail's end at which it lets go
ON_THE_FLOOR_M = 0.06
STEP_UP_SECONDS = 4.0  # the longest that a body takes to bring its muzzle to a target
STROKE_REACH_SECONDS = 0.6
HEAD_IN_THE_WAY = 0.2  # metres before `scale` from a head to the line of a reach: half of it, and of the shoulders
STROKE_DOWN = 0.62  # the fraction of a stroke's time for which the hand is on the body
STROKE_LIFT = 0.05  # metres, on its way back
STROKES = {"head": (0.065, 0.01), "neck": (0.17, 0.03), "hips": (0.16, 0.0)}  # from and to, along the part
LONG_STROKE = (0.13, -0.08)  # on any other. All are metres before `scale`.
PALM_ABOVE_FLOOR = {"down": 0.0, "up": 2.0, "in": 2.0, "forward": 4.5}  # in halves of a hand's thickness


def reach(director: "Director", choice: do.Reach) -> None:
    goal = LimbGoal(act="rest")  # until a rail is beside it
    if choice.to is not None:
        goal = LimbGoal(_fixed_point(director, choice), palm=choice.palm)
    if isinstance(choice.to, str) and moves(choice.to, director.scene):
        goal = _onto(director, choice, choice.to, goal)
    elif goal.point and choice.limb in do.HEAD_LIMBS:
        is_low = goal.point[1] - director.scene.terrain.height(*goal.point[::2]) < ON_THE_FLOOR_M
        goal = replace(goal, touches=choice.to if isinstance(choice.to, str) else "floor" if is_low else "place")
    if choice.limb in do.HEAD_LIMBS and (walk := director.open.get("travel")) and walk.done:
        director.close("travel")  # the body may now step up, away from where that walk ended
    director.place_limb(choice, replace(goal, manner=choice.manner, brow=choice.limb == "head"))


def steer_reach(director: "Director", demand: "Demand[do.Reach]", time: float) -> None:
    if (choice := demand.choice).along is not None:
        _slide(director, choice, rail_of(director.scene.score, choice.along))
    elif choice.limb in do.HEAD_LIMBS and (late := time - choice.at - choice.over) >= 0.0:
        demand.done |= director.state.actors[director.who].muzzle.touching or late > STEP_UP_SECONDS


def reach_ends(choice: do.Reach) -> float | None:
    """A muzzle's reach ends when it gets there, since the body may have to step up."""
    return None if choice.limb in do.HEAD_LIMBS and choice.falls_short is None else choice.at + choice.over


def _slide(director: "Director", choice: do.Reach, rail: Sequence[Vec]) -> None:
    """A hand takes a rail as it comes abreast of it, and leaves it at its end."""
    actor, old = director.state.actors[director.who], director.goals.limbs[choice.limb]
    x, z = beside(actor.x, actor.z, actor.heading, 0.0, RAIL_LEAD * director.plan.scale)
    point, way, beyond = nearest_on(rail, x, z)
    if beyond > RAIL_OVERRUN:
        if old.act != "rest":
            director.steer_limb(choice.limb, LimbGoal(act="rest", over=0.6, take=old.take))
        return
    behind, ahead = (nearest_on(rail, x + way[0] * gone, z + way[2] * gone).point for gone in (-RAIL_EASE, RAIL_EASE))
    way = unit(sub(ahead, behind), way)
    fingers = scale(way, 1.0 if dot(way, rotate(from_euler(actor.heading), FORWARD)) >= 0.0 else -1.0)
    name = choice.along if isinstance(choice.along, str) else "rail"
    goal = LimbGoal(point, over=old.over if old.point else max(choice.over, 0.3), take=old.take, touches=name)
    director.steer_limb(choice.limb, replace(goal, normal=unit(reject(UP, way), UP), fingers=fingers))


def stroke(director: "Director", choice: do.Stroke) -> None:
    if "." not in choice.to and _is_nose_on(director, choice.to):
        choice = replace(choice, to=f"{choice.to}.head")
    name, part = stroked_part(choice.to)
    plan, point = director.scene.plans[name], director.state.locate(name, part)
    way = unit(reject(_way_in(director, name, part), _grain(plan, part)), FORWARD)
    on = Attachment(name, part, _along_stroke(plan, part, 0.0), way, on_skin=True)
    director.place_limb(choice, LimbGoal(point, on=on, touches=name, manner="stroke"), stroke_times(choice)[0])


def _is_nose_on(director: "Director", name: str) -> bool:
    """Is it a dog whose head is in the way to its back?"""
    actor = director.state.actors[director.who]
    back, head = (director.state.locate(name, part)[::2] for part in ("spine", "head"))
    plan = director.scene.plans[name]
    return bool(plan.neck_rise) and gap_to_way(head, (actor.x, actor.z), back) < HEAD_IN_THE_WAY * plan.scale


def steer_stroke(director: "Director", demand: "Demand[do.Stroke]", time: float) -> None:
    """With the lie of the coat, and back through the air. The hand stays where the last stroke ends."""
    choice, (lead, each) = demand.choice, stroke_times(demand.choice)
    goal, gone = director.goals.limbs[choice.limb], (time - choice.at - lead) / each
    if goal.on is None or not 0.0 < gone < choice.times:
        return
    phase = gone % 1.0 if gone < choice.times - 1 else min(gone % 1.0, STROKE_DOWN)
    back = max(0.0, phase - STROKE_DOWN) / (1.0 - STROKE_DOWN)
    fraction = smoothstep(phase / STROKE_DOWN) * (0.5 + 0.5 * cos(pi * back))
    offset = _along_stroke(director.scene.plans[goal.on.name], goal.on.part, fraction)
    on = goal.on._replace(offset=offset, lift=STROKE_LIFT * sin(pi * back) ** 1.5)
    director.steer_limb(choice.limb, replace(goal, on=on, touches="" if back else on.name))


def end_strokes(director: "Director", over: float) -> None:
    """A hand that a stroke has left on a body comes away."""
    for limb, demand in list(director.open.items()):
        if isinstance(choice := demand.choice, do.Stroke) and director.time + TICK > choice.at + choice.over:
            director.set_limb(limb, LimbGoal(act="rest", over=over))


def stroke_times(choice: do.Stroke) -> tuple[float, float]:
    """Seconds that the hand takes to get there, and for each stroke."""
    lead = min(STROKE_REACH_SECONDS, 0.4 * choice.over)
    return lead, (choice.over - lead) / (choice.times - 1 + STROKE_DOWN)


def stroked_part(place: str) -> tuple[str, str]:
    """A bare name means the back."""
    name, _, part = place.partition(".")
    return name, part or "spine"


def _grain(plan: BodyPlan, part: str) -> Vec:
    """In a part's space, the way along it that is against the lie of the coat."""
    is_limb = any(limb.nodes.root <= plan.roles[part] <= limb.nodes.end for limb in plan.legs + plan.arms)
    return UP if is_limb or not (plan.neck_rise or part == "head") else FORWARD


def _along_stroke(plan: BodyPlan, part: str, fraction: float) -> Vec:
    is_trunk = part in (*STROKES, "spine", "chest")
    start, end = STROKES.get(part, LONG_STROKE) if is_trunk else (-0.04, -0.16)
    return scale(_grain(plan, part), plan.scale * (mix(start, end, fraction) - 0.12 * (part == "chest")))


def _fixed_point(director: "Director", choice: do.Reach) -> Vec:
    """A hand that lies on the floor with its palm up or in has that palm a hand's thickness above it."""
    assert choice.to is not None
    x, y, z = point_of(choice.to, director.scene, director.state.locate)
    if not moves(choice.to, director.scene):
        x, y, z = add((x, y, z), choice.offset)
    if abs(y - director.scene.terrain.height(x, z)) > 1e-6:
        return x, y, z
    if slot_of(choice.limb) == MUZZLE:  # the tip of the nose is not its lowest point
        return x, y + 0.012 * director.plan.head_scale, z
    plan = director.plan
    own = {"up": plan.hand_back, "in": plan.hand_edge}.get(choice.palm, 0.0)
    return x, y + (max(PALM_ABOVE_FLOOR[choice.palm] * plan.arms[0].sole, own) if plan.arms else 0.0), z


def _onto(director: "Director", choice: do.Reach, place: str, goal: LimbGoal) -> LimbGoal:
    scene, (name, _, part) = director.scene, place.partition(".")
    if name in scene.props:
        return replace(goal, on=Attachment(name, "", choice.offset), touches=name)
    plan, part = scene.plans[name], part or "head"
    if choice.falls_short is not None:
        return replace(goal, on=Attachment(name, part))
    if is_answered(scene.score, director.who, choice):
        return replace(goal, on=Attachment(name, part, meets=True), palm=_meeting_palm(choice, part), touches=name)
    ends = {MUZZLE: FORWARD, "chin": (0.0, -1.0, 0.0)}
    ends |= {limb.name: (0.0, -1.0, 0.0) for limb in plan.legs if plan.neck_rise}
    ends |= {limb.name: (0.0, 0.0, -1.0) for limb in plan.arms}
    if part in ends and choice.offset == ZERO:
        return replace(goal, on=Attachment(name, part, way=ends[part]), touches=name)
    way = unit(choice.offset, _way_in(director, name, part))
    inside = lerp(ZERO, plan.offset(MUZZLE), 0.2) if part == "head" else ZERO  # its joint is at the back of the skull
    return replace(goal, on=Attachment(name, part, inside, way, on_skin=True), touches=name)


def _way_in(director: "Director", name: str, part: str) -> Vec:
    """In the part's space, the side on which it is touched: the nearer one, or the top of what lies below a hand."""
    state, plan = director.state, director.scene.plans[name]
    towards = sub(state.locate(director.who, "chest"), state.locate(name, part))
    level, turn = unit((towards[0], 0.0, towards[2]), FORWARD), state.actors[name].rotations[plan.roles[part]]
    if director.plan.arms and plan.neck_rise:
        return unit(along(UP, unrotate(turn, level), 0.2))
    from_above = director.plan.arms and (part == "head" or part.endswith("UpperArm"))
    if from_above and part != "head":  # the outside of the shoulder, so that the fingers miss the neck
        level = along(level, unit(sub(state.locate(name, part), state.locate(name, "neck"))), 1.2)
    return unrotate(turn, unit(along(level, UP, 2.0 if from_above else 0.0)))


def _meeting_palm(choice: do.Reach, part: str) -> do.Palm:
    """Like hands clasp. Otherwise a right hand, or the only one, lies underneath."""
    if part == choice.limb:
        return "forward" if choice.palm == "forward" else "in"
    return "down" if part == "right_hand" else "up"


def is_answered(score: Score, who: str, choice: do.Reach) -> bool:
    """Does the limb that it reaches for reach back, at some time while this one is out, as far as is known?"""
    name, _, part = str(choice.to).partition(".")
    return any(
        isinstance(other, do.Reach)
        and (other.who, other.limb, other.to) == (name, part, f"{who}.{choice.limb}")
        and _overlap(score, choice, other)
        for other in score.choices
    )


def _overlap(score: Score, one: do.Reach, other: do.Reach) -> bool:
    return bool(one.after or other.after) or max(one.at, other.at) < min(_end_of(score, one), _end_of(score, other))


def _end_of(score: Score, choice: do.Reach) -> float:
    """When the next choice for the same limb begins."""
    same = (each for each in score.choices if (each.who, getattr(each, "limb", "")) == (choice.who, choice.limb))
    return min((each.at for each in same if each.at > choice.at), default=inf)
