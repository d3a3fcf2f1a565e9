"""From dragged targets to the stepper's goals. It does for the live scene what the director does for a score."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field, replace
from math import atan2, cos, hypot

from rigproof.browser.performance.door_drag import push_towards
from rigproof.browser.performance.prop_drag import Chore
from rigproof.browser.performance.targets import HANDLING, Target
from rigproof.maths.vectors import FORWARD, Vec, along, sub, unit
from rigproof.perform.actor.goals import MUZZLE, Goals, LimbGoal
from rigproof.perform.actor.state import ActorState
from rigproof.perform.direction.journey import aim_now
from rigproof.perform.stepper import State

CATCH_UP_S = 0.08  # for a limb to catch up with the finger
DRAGGED = -1  # the `take` of a dragged limb; a score's takes count from 1
GLANCE_S = 0.2
FAR_M = 100.0  # the stepper aims from the neck; at this distance the parallax from the skull vanishes
TROT_BEYOND = 0.9  # metres for a body of scale 1, as is the next
BACK_AWAY_WITHIN = 0.55
PATIENCE_S, CREEPING_M = 1.0, 0.07
JOSTLING_M = 0.22  # a body with far to go that covers less in that time is caught in a gap
GETTING_UP_S, GETTING_DOWN_S = 0.6, 1.1


@dataclass(frozen=True)
class DragGoals:
    """What the visitor has asked of one actor. Pose links hold these field names."""

    goals: Goals  # those that hold from step to step
    points: Mapping[str, Vec] = field(default_factory=dict)  # by part: where each target was left
    stuck: bool = False  # it could not get to the body's target, and has stopped
    chore: Chore | None = None  # an object to move, or a seat to sit on


def from_film(goals: Goals) -> DragGoals:
    """An actor keeps its pose from the film, and stops where it is."""
    return DragGoals(goals.halted().but(keeps_clear=True))


def dragged(drags: DragGoals, state: State, target: Target, point: Vec, held: Set[str]) -> DragGoals:
    """Move a target to `point`. Goals that conflict with it are dropped, except for the parts that are `held`."""
    if drags.chore:
        drags = replace(drags, goals=drags.goals.halted())
    goals, plan, stuck = drags.goals, state.scene.plans[target.actor], drags.stuck and target.kind != "body"
    if target.kind == "body":
        goals = _looking_ahead(goals).but(posture="stand", posture_over=GETTING_UP_S, lean=(0.0, 0.0, 0.0))
        goals = goals.but(holds=tuple(replace(hold, place=None, take=DRAGGED) for hold in goals.holds))
        drags = _without(DragGoals(goals, drags.points), {*drags.points, *goals.limbs} - held)
    elif target.kind == "gaze":
        drags = _without(DragGoals(_looking_ahead(goals).but(gaze_over=GLANCE_S), drags.points), {MUZZLE} - held)
    elif target.kind == "muzzle":  # the body steps after it
        drags = _without(DragGoals(_looking_ahead(goals), drags.points), {"body", "gaze"} - held)
    elif target.kind == "paw":
        carriers = plan.locomotion.clashes[[leg.name for leg in plan.legs].index(target.part)]
        drags = _without(drags, ({"body"} | {plan.legs[leg].name for leg in carriers}) - held)
    return DragGoals(drags.goals, {**drags.points, target.part: point}, stuck)


def laid_down(drags: DragGoals, body: str, down: bool) -> DragGoals:
    """A dog lies with its chin on its paws, and a person sits."""
    drags = _without(drags, {*drags.points, *drags.goals.limbs})
    goals = _looking_ahead(drags.goals.halted()).but(posture="stand", posture_over=GETTING_UP_S, swivels={})
    if down:
        goals = goals.but(posture=HANDLING[body].down, posture_over=GETTING_DOWN_S, wag=0.0, seat="")
    return DragGoals(goals.but(chin=goals.posture == "lie"))


def stopped_if_stuck(drags: DragGoals, earlier: ActorState, actor: ActorState) -> DragGoals:
    """A body that has hardly moved in `PATIENCE_S` stops, or it would creep along a wall for minutes."""
    gone = hypot(actor.x - earlier.x, actor.z - earlier.z) + 0.3 * abs(actor.heading - earlier.heading)
    x, _, z = drags.points.get("body", (actor.x, 0.0, actor.z))
    far = hypot(x - actor.x, z - actor.z)
    least = JOSTLING_M if earlier.stepping and far > 2 * JOSTLING_M else CREEPING_M
    rising = earlier.rear.value > 0.0
    return replace(drags, stuck=True) if "body" in drags.points and gone < least and not rising else drags


def goals_for(drags: DragGoals, state: State, actor: str) -> Goals:
    if not drags.points:
        return drags.goals
    goals, limbs = drags.goals, dict(drags.goals.limbs)
    for part, point in drags.points.items():
        if part == "body":
            goals = goals if drags.stuck else _walking(goals, state, actor, point)
        elif part == "gaze":
            skull = state.locate(actor, "head")
            goals = goals.but(gaze=along(skull, unit(sub(point, skull), FORWARD), FAR_M))
        elif part == MUZZLE:
            limbs[part] = LimbGoal(point, over=GLANCE_S, take=DRAGGED, led=True)
        else:
            limbs[part] = push_towards(state, actor, part, point) or LimbGoal(
                point, over=CATCH_UP_S, take=DRAGGED, led=True
            )
    return goals.but(limbs=limbs)


def _walking(goals: Goals, state: State, name: str, point: Vec) -> Goals:
    """A body backs towards what is close behind it, and a dog trots to what is far."""
    actor, plan = state.actors[name], state.scene.plans[name]
    trot = "trot" in plan.locomotion.gaits and hypot(point[0] - actor.x, point[2] - actor.z) > TROT_BEYOND * plan.scale
    speed = plan.locomotion.gait("trot" if trot else "walk").speed
    (to, beyond, pace), _ = aim_now(state, name, (point[0], point[2]), speed)
    x, z = to[0] - actor.x, to[1] - actor.z
    gap = (hypot(x, z) + beyond) / plan.scale
    backwards = gap < BACK_AWAY_WITHIN and cos(atan2(x, z) - actor.heading) < -0.5
    return goals.but(to=to, beyond=beyond, speed=None if pace == 1.0 else pace * speed, backwards=backwards, trot=trot)


def _looking_ahead(goals: Goals) -> Goals:
    return goals.but(gaze=None, look_back=0, chin=False, eyes=1.0)


def _without(drags: DragGoals, parts: Set[str]) -> DragGoals:
    limbs = {name: goal for name, goal in drags.goals.limbs.items() if name not in parts}
    points = {part: point for part, point in drags.points.items() if part not in parts}
    return DragGoals(drags.goals.but(limbs=limbs), points)
