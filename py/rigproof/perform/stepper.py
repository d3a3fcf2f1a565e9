"""The performer: `step(state, goals) -> state`, with no view of the future.

Bodies move in ticks of one fixed length, and frames are sampled from those. So the frame rate changes no performance.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from math import isfinite
from typing import Any, NamedTuple

from rigproof.errors import ArgumentError, suggest
from rigproof.kinematics.two_bone_core import MAX_EXTENSION
from rigproof.maths.easing import beside
from rigproof.maths.vectors import IDENTITY, Quat, Vec, add, distance, rotate
from rigproof.perform.actor.goals import MUZZLE, Goals
from rigproof.perform.actor.state import TICK, ActorState, Contact, Foot, Hand
from rigproof.perform.carry.holding import reach_for
from rigproof.perform.carry.step import items_between, lead_items, move_items
from rigproof.perform.carry.together import in_step
from rigproof.perform.locomotion.context import StepContext
from rigproof.perform.locomotion.crowd import Crowd
from rigproof.perform.locomotion.footholds import foothold
from rigproof.perform.locomotion.jump import advance_jump
from rigproof.perform.locomotion.muzzle import approach, pose_muzzle
from rigproof.perform.places import heading_of
from rigproof.perform.sampling import actor_between, place_of
from rigproof.perform.scene import Scene
from rigproof.perform.stage.footprint import Footprint
from rigproof.perform.stage.prop import Handled
from rigproof.perform.stage.terrain import NO_FLOOR
from rigproof.perform.touch.attach import attach, follows_a_limb, keep_paws

STAND = Goals()
SAME_TIME = 1e-5  # seconds: a frame this near to a tick is that tick


class LimbStatus(NamedTuple):
    end: Vec  # the contact point, in metres in the world
    target: Vec
    residual: float  # metres between the two
    planted: bool


@dataclass(frozen=True, eq=False)
class State:
    """One moment of a scene. `step` never changes it, so an old one is an undo."""

    scene: Scene
    time: float  # seconds
    actors: Mapping[str, ActorState]
    props: Mapping[str, Any]  # the state of each
    events: tuple[Contact, ...] = ()  # of the step that led here
    ticks: "tuple[State, State] | None" = None  # of a frame that is not on a tick: the one before it, and the one after

    @property
    def latest(self) -> "State":
        """The tick from which the next one goes on."""
        return self.ticks[1] if self.ticks else self

    @property
    def doors(self) -> dict[str, Any]:
        """The states of the props that are doors."""
        return {name: self.props[name] for name in self.scene.doors}

    def limbs(self, actor: str) -> dict[str, LimbStatus]:
        """By limb, for the actor of this name."""
        plan, own = self.scene.plans[actor], self.actors[actor]
        ends = [(foot.end, foot.target, foot.planted) for foot in own.feet]
        ends += [(hand.end, hand.point, hand.touching and hand.act == "bear_weight") for hand in own.hands]
        return {
            limb.name: LimbStatus(end, target, distance(end, target), planted)
            for limb, (end, target, planted) in zip(plan.legs + plan.arms, ends, strict=True)
        }

    def rotations(self) -> list[Quat]:
        """Of every node, in the world."""
        rotations = [IDENTITY]
        for name, prop in self.scene.props.items():
            rotations += prop.rotations(self.props[name])
        for actor in self.actors.values():
            rotations += actor.rotations
        return rotations

    def transforms(self) -> list[tuple[Vec, Quat]]:
        """Of every node, in the world: its position in metres, and its rotation as an xyzw quaternion."""
        scene, rotations = self.scene, self.rotations()
        places = list(scene.offsets)
        for name, actor in self.actors.items():
            places[scene.players[name].nodes[0]] = actor.root
        for item in scene.items:
            places[item.node] = self.props[item.name].position
        for node, parent in enumerate(scene.parents):
            if parent >= 0:
                places[node] = add(places[parent], rotate(rotations[parent], places[node]))
        return list(zip(places, rotations, strict=True))

    def locate(self, name: str, part: str) -> Vec:
        """Metres in the world to an actor's part, by role or by limb. For a prop, to its handle."""
        scene = self.scene
        if name in scene.props:
            return scene.props[name].locate(self.props[name])
        return place_of(scene.plans[name], self.actors[name], scene.plans[name].roles[part])


def start(scene: Scene) -> State:
    """The state at time 0 of a scene from `build_scene`: every actor standing, and every prop as the score sets it."""
    props = {name: prop.start() for name, prop in scene.props.items()}
    actors = {name: _stand(scene, name, props) for name in scene.plans}
    return State(scene, 0.0, tick(State(scene, -TICK, actors, props), {}).actors, props)


def step(state: State, goals: Mapping[str, Goals]) -> State:
    """The state `1 / fps` seconds after `state`. `goals` are by actor's name; one who has none stands still."""
    for name, own in goals.items():
        _check_goals(state.scene, name, own)
    return next_frame(state, lambda _: goals)


def next_frame(state: State, direct: Callable[[State], Mapping[str, Goals]]) -> State:
    """`step`, with goals that may change in every tick: `direct` is shown each tick, and gives those for the next."""
    scene, time = state.scene, state.time + state.scene.dt
    before, after = state.ticks or (state, state)
    events, waiting = list[Contact](), after.events if state.ticks else ()
    while after.time < time - SAME_TIME:
        before, after = after, tick(after, direct(after))
        events += waiting
        waiting = after.events
    if after.time < time + SAME_TIME:
        return State(scene, after.time, after.actors, after.props, (*events, *waiting))
    events += [event for event in waiting if event.state == "release"]  # that contact has already begun to slip
    after = replace(after, events=tuple(event for event in waiting if event.state != "release"))
    fraction = (time - before.time) / TICK
    actors = {
        name: actor_between(plan, before.actors[name], after.actors[name], fraction)
        for name, plan in scene.plans.items()
    }
    props = {name: prop.between(before.props[name], after.props[name], fraction) for name, prop in scene.props.items()}
    items_between(scene, props, actors)
    return State(scene, time, actors, props, tuple(events), (before, after))


def tick(state: State, goals: Mapping[str, Goals]) -> State:
    """The state one `TICK` after another. The goals are not checked."""
    scene, events = state.scene, list[Contact]()
    props = {name: prop.copy() for name, prop in state.props.items()}
    for name, prop in props.items():
        hands = [hand for actor in state.actors.values() for hand in actor.hands if hand.touching and hand.prop == name]
        events += scene.props[name].step(prop, hands, TICK)
        if not hands:
            scene.props[name].meet(prop, state.props[name], _bodies(state))
    actors, time = {name: actor.copy() for name, actor in state.actors.items()}, state.time + TICK
    contexts, goals = {}, in_step(goals, actors, props) if scene.items else goals
    for name, actor in actors.items():
        plan, own = scene.plans[name], goals.get(name, STAND)
        now = StepContext(name, plan, actor, own, scene.terrain, scene.props, props, time, TICK, [])
        now.crowd = crowd_of(state)
        contexts[name] = now
    _step_bodies(scene, contexts)
    events += lead_items(scene, props, list(contexts.values()))
    _step_limbs(scene, contexts)
    events += [event for now in contexts.values() for event in now.events]
    events += move_items(scene, props, list(contexts.values()))
    return State(scene, time, actors, props, tuple(events))


def _step_bodies(scene: Scene, everyone: Mapping[str, StepContext]) -> None:
    for now in everyone.values():
        attach(scene, now, everyone)
    for now in everyone.values():
        if now.goals.holds:
            reach_for(now)
        approach(now)
        advance_jump(now)
        (_player().step_playing if now.goals.clip or now.actor.playing else now.plan.step)(now)


def _step_limbs(scene: Scene, everyone: Mapping[str, StepContext]) -> None:
    """Heads, then arms, and last whatever is on an arm: so each follows what it touches in the same tick."""
    last = [name for name, now in everyone.items() if follows_a_limb(now, everyone)]
    for group in ([now for name, now in everyone.items() if name not in last], [everyone[name] for name in last]):
        for finish in (pose_muzzle, _pose_arms):
            for now in group:
                attach(scene, now, everyone)
                finish(now)


def _pose_arms(now: StepContext) -> None:
    if now.actor.playing:
        _player().finish_playing(now)
    elif now.plan.step_arms:
        now.plan.step_arms(now)
    if not now.plan.arms:
        keep_paws(now)


@cache
def _player() -> Any:
    from rigproof.perform.play import step  # late: a scene that plays no clip starts sooner

    return step


@lru_cache(maxsize=1)
def crowd_of(state: State) -> Crowd:
    """The directors and the tick that follows them share it."""
    return Crowd(state.scene.plans, state.actors)


def _bodies(state: State) -> Iterator[Footprint]:
    for name in state.actors:
        yield from crowd_of(state).parts(name)


def _handled(scene: Scene) -> list[str]:
    return [name for name, prop in scene.props.items() if isinstance(prop, Handled)]


def _check_goals(scene: Scene, name: str, goals: Goals) -> None:
    if name not in scene.plans:
        raise ArgumentError(f'goals names "{name}", who is not an actor. {suggest(name, scene.plans)}')
    plan, total = scene.plans[name], sum(goals.to or ()) + sum(goals.gaze or ()) + (goals.heading or 0.0)
    for limb, goal in goals.limbs.items():
        if limb not in (usable := [*(each.name for each in plan.reaching_limbs), MUZZLE]):
            raise ArgumentError(f'goals.limbs names "{limb}", which {name} cannot use. {suggest(limb, usable)}')
        if (goal.prop or goal.act in ("grip", "push")) and goal.prop not in (handled := _handled(scene)):
            raise ArgumentError(f'goals.limbs names the prop "{goal.prop}". {suggest(goal.prop, handled)}')
        on = goal.on
        if on and not (on.name in scene.props or (on.name in scene.plans and on.part in scene.plans[on.name].roles)):
            raise ArgumentError(f'goals.limbs is on "{on.name}.{on.part}", which is not in this scene')
        total += sum(goal.point or ())
    for hold in goals.holds:
        if hold.prop not in (items := [item.name for item in scene.items]):
            raise ArgumentError(f'goals.holds names the object "{hold.prop}". {suggest(hold.prop, items)}')
        if not hold.limbs or not {*hold.limbs} <= {*(usable := [arm.name for arm in plan.arms] or ["muzzle"])}:
            raise ArgumentError(f"goals.holds must name limbs of {name} from these: {', '.join(usable)}")
        total += sum(hold.place or ())
    for limb, angle in goals.swivels.items():
        if limb not in (own := scene.players[name].limbs):
            raise ArgumentError(f'goals.swivels names "{limb}", which {name} does not have. {suggest(limb, own)}')
        total += angle
    if not isfinite(total):
        raise ArgumentError(f"goals for {name} hold a number that is not finite")


def _stand(scene: Scene, name: str, props: Mapping[str, Any]) -> ActorState:
    def starting_place(other: str, _: str) -> Vec:
        x, z = scene.score.props[other].spots[-1] if other in scene.props else scene.score.actors[other].position
        return x, 0.0, z

    plan, (x, z) = scene.plans[name], scene.score.actors[name].position
    heading = heading_of(scene.score.actors[name].facing, x, z, scene, starting_place)
    hands = tuple(Hand(MAX_EXTENSION * (arm.upper + arm.lower)) for arm in plan.arms)
    actor = ActorState(x, z, heading, rotations=[IDENTITY] * len(plan.roles), hands=hands)
    now = StepContext(name, plan, actor, STAND, scene.terrain, scene.props, props, 0.0, TICK, [])
    floor = scene.terrain.height(x, z)
    floor = 0.0 if floor == NO_FLOOR else floor
    actor.homes = plan.homes(now)
    points = [foothold(now, *beside(x, z, heading, *home), heading, (x, floor, z)) for home in actor.homes]
    yaws = [heading + leg.side * plan.locomotion.toes_out for leg in plan.legs]
    actor.feet = tuple(Foot(point, yaw, support=point[1]) for point, yaw in zip(points, yaws, strict=True))
    actor.floors = ((min(point[1] for point in points[1::2]), 0.0), (min(point[1] for point in points[::2]), 0.0))
    actor.tail_trail = (heading,) * plan.tail.links
    return actor
