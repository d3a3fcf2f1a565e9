"""The live scene of any film: its actors and doors, moved by dragging in place of a score, on the same stepper."""

from array import array
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any

from rigproof.browser.performance.door_drag import DOOR_WORDS, door_reading, is_swinging
from rigproof.browser.performance.drag_goals import (
    PATIENCE_S,
    DragGoals,
    dragged,
    from_film,
    goals_for,
    laid_down,
    stopped_if_stuck,
)
from rigproof.browser.performance.handle_status import Reading, read, read_pole, statuses_of
from rigproof.browser.performance.links import read_pose, write_pose
from rigproof.browser.performance.poles import Ring, Transforms, ring_of, swivel_towards
from rigproof.browser.performance.prop_drag import able, actor_for, carried_on, chore_for, read_prop
from rigproof.browser.performance.targets import POLE, targets_of
from rigproof.errors import ArgumentError, suggest
from rigproof.maths.vectors import Vec, distance
from rigproof.perform.actor.goals import Goals
from rigproof.perform.actor.state import ActorState
from rigproof.perform.snapshots import resume, retimed, scene_of
from rigproof.perform.stepper import State, step

if TYPE_CHECKING:
    from rigproof.perform.cast.puppet import FilePose

FPS = 60
MAX_STEPS_A_TICK = 15  # a slow device runs in slow motion, and builds up no backlog
REST_AFTER_S = 1.0  # of stillness, before the scene stops: idle breathing would keep the page busy for ever
GIVE_UP_S = 30.0  # after the last drag the scene stops, even if an actor still jitters against a wall
BLINK_S = 0.25  # the scene does not come to rest in the middle of a blink


class PerformanceScene:
    """`score` and `snapshot` are plain JSON, from `rigproof.perform.snapshots`, and `cast` is from `costume.py`."""

    state: State
    _earlier: State  # the state against which a walk's progress is measured
    _drags: dict[str, DragGoals]
    _asked: dict[str, Goals]  # the goals that led to `state`
    _pole_target: str  # the target whose limb has the pole
    _pole_point: Vec | None  # while it is being dragged
    _unstepped_s: float
    _since_drag_s: float
    _still_s: float
    _file_pose: "Callable[[State, str, Transforms], FilePose]"  # where there is a cast

    def __init__(
        self, score: Any, snapshot: dict[str, Any], frames_on: int = 0, cast: dict[str, Any] | None = None
    ) -> None:
        if cast:
            from rigproof.browser.performance.stand_ins import cast_scene  # late: a scene with no cast starts sooner

            scene, snapshot = cast_scene(score, snapshot, cast)
        else:
            scene = scene_of(score)
        self._open(*resume(scene, snapshot, frames_on))

    @classmethod
    def at(cls, state: State, goals: Mapping[str, Goals]) -> "PerformanceScene":
        """From a moment of a performance that is at hand, as the editor's is."""
        scene = cls.__new__(cls)
        scene._open(state, goals, with_props=False)
        return scene

    def frame_of(self, state: State, goals: Mapping[str, Goals]) -> "array[float]":
        """Goes to another moment of the same performance, exactly as it was performed."""
        self._go_to(state, {name: DragGoals(own) for name, own in goals.items()})
        return self.frame()

    def _open(self, state: State, goals: Mapping[str, Goals], with_props: bool = True) -> None:
        if any(player.casting for player in state.scene.players.values()):
            from rigproof.perform.cast.live import file_pose  # late: a scene with no cast starts sooner

            self._file_pose = file_pose
        self._first = retimed(state, FPS), {name: from_film(own) for name, own in goals.items()}
        self._targets = targets_of(state.scene)
        self._statuses = statuses_of(state.scene)
        self._props = {f"prop.{name}": name for name in state.scene.props if with_props and able(state.scene, name)}
        self._held: set[str] = set()
        self.reset()

    def set_up(self) -> dict[str, Any]:
        scene, targets = self.state.scene, self._targets
        return {
            "statuses": self._statuses,
            "door_words": DOOR_WORDS,
            "doors": list(scene.doors),
            "actors": [
                {"name": name, "body": player.body, "nodes": (player.nodes.start, player.nodes.stop)}
                | self._posed_nodes(name)
                for name, player in scene.players.items()
            ],
            "targets": [
                *(
                    {"name": name, "kind": own.kind, "actor": own.actor, "label": own.label, "pole": own.pole_label}
                    for name, own in targets.items()
                ),
                *(
                    {"name": name, "kind": "prop", "label": prop[:1].upper() + prop[1:]}
                    for name, prop in self._props.items()
                ),
                {"name": POLE, "kind": POLE, "label": "Pole"},
            ],
        }

    def reset(self) -> None:
        """Back to the first moment, which holds still until something is dragged."""
        limbs = [name for name, target in self._targets.items() if target.limb]
        self._pole_target = "left_hand" if "left_hand" in limbs else limbs[0]
        self._go_to(*self._first)
        self._still_s = REST_AFTER_S

    def save(self) -> str:
        untouched = self.state is self._first[0] and self._drags == self._first[1]
        return "null" if untouched else write_pose(self.state, self._drags)

    def restore(self, text: str) -> None:
        if text == "null":
            self.reset()
        else:
            self._go_to(*read_pose(text, self.state))

    def drag(self, name: str, point: Vec) -> None:
        """A target stays where it was left."""
        if name == POLE:
            self._swivel(point)
        elif prop := self._props.get(name):
            self._send_to(prop, point)
        elif target := self._targets.get(name):
            held = {own.part for each, own in self._targets.items() if each in self._held and own.actor == target.actor}
            point = (point[0], max(point[1], self._floor_under(target.actor, point)), point[2])
            self._drags[target.actor] = dragged(self._drags[target.actor], self.state, target, point, held)
            if POLE not in self._held:
                self._pole_target, self._pole_point = name if target.limb else self._pole_target, None
        else:
            raise ArgumentError(f'name "{name}" is not a target. {suggest(name, [*self._targets, *self._props, POLE])}')
        self._wake()

    def hold(self, name: str, held: bool) -> None:
        """A finger has come down on a target, or has left it."""
        (self._held.add if held else self._held.discard)(name)
        if name == POLE and not held:
            self._pole_point = None

    def lay_down(self, body: str, down: bool) -> None:
        """Lay down, or stand up, every actor that has this kind of body."""
        for name, plan in self.state.scene.plans.items():
            if plan.body == body:
                self._drags[name] = laid_down(self._drags[name], body, down)
        self._wake()

    def advance(self, seconds: float) -> bool:
        """Take the steps that fit in this time. Returns whether there is more to show."""
        dt = self.state.scene.dt
        self._unstepped_s = min(self._unstepped_s + seconds, MAX_STEPS_A_TICK * dt)
        while self._unstepped_s >= dt / 2 and self._awake():
            self._step(dt)
            self._unstepped_s -= dt
        if not self._awake():
            self._unstepped_s = 0.0
        return self._awake()

    def frame(self) -> "array[float]":
        """All that the view needs, in the order in which site/js/scenes/performance/frame.js reads it."""
        state, transforms = self.state, self.state.transforms()
        numbers: list[float] = []
        for place, rotation in transforms:
            numbers += place + rotation
        for target in self._targets.values():
            numbers += _row(
                read(target, self._drags[target.actor].points.get(target.part), state, transforms), self._statuses
            )
        chores = {own.chore.prop: own.chore for own in self._drags.values() if own.chore}
        for prop in self._props.values():
            numbers += _row(read_prop(state, prop, chores.get(prop)), self._statuses)
        numbers += _row(read_pole(self._ring(transforms), self._pole_point), self._statuses)
        for name, actor in state.actors.items():
            down = self._drags[name].goals.posture in ("sit", "lie")
            numbers += (min([foot.support for foot in actor.feet]), actor.heading, down)
            if state.scene.players[name].casting:
                rotations, translations = self._file_pose(state, name, transforms)
                numbers += chain(*rotations.values(), *translations.values())
        for name in state.doors:
            numbers += door_reading(state, name)
        numbers.append(list(self._targets).index(self._pole_target))
        return array("f", numbers)

    def _posed_nodes(self, name: str) -> dict[str, Any]:
        """Of a cast actor: the nodes of its file whose rotations, and whose translations, are in a frame."""
        if not self.state.scene.players[name].casting:
            return {}
        rotations, translations = self._file_pose(self.state, name, self.state.transforms())
        return {"cast": {"turned": list(rotations), "moved": list(translations)}}

    def _send_to(self, prop: str, point: Vec) -> None:
        busy = (name for name, own in self._drags.items() if own.chore and own.chore.prop == prop)
        who = next(busy, None) or actor_for(self.state, prop)
        own = self._drags[who]
        goals = own.goals.but(limbs={}, gaze=None, chin=False)
        self._drags[who] = DragGoals(goals, chore=chore_for(self.state, who, prop, point, own.chore))

    def _step(self, dt: float) -> None:
        for name, own in self._drags.items():
            if own.chore:
                chore, goals = carried_on(
                    own.chore, own.goals, self.state, name, f"prop.{own.chore.prop}" in self._held
                )
                self._drags[name] = replace(own, goals=goals, chore=chore)
        self._asked = {name: goals_for(own, self.state, name) for name, own in self._drags.items()}
        before, self.state = self.state, step(self.state, self._asked)
        earlier, actors = self._earlier, self.state.actors
        if self.state.time - earlier.time >= PATIENCE_S:
            self._drags = {
                name: stopped_if_stuck(own, earlier.actors[name], actors[name]) for name, own in self._drags.items()
            }
            self._earlier = self.state
        self._since_drag_s += dt
        if _moved(before, self.state):
            self._still_s = 0.0
        elif all(actor.blink > BLINK_S for actor in actors.values()):
            self._still_s += dt

    def _go_to(self, state: State, drags: dict[str, DragGoals]) -> None:
        self.state, self._drags = state, dict(drags)
        self._asked = {name: own.goals for name, own in drags.items()}
        self._pole_point = None
        self._unstepped_s = 0.0
        self._wake()

    def _wake(self) -> None:
        self._still_s, self._since_drag_s, self._earlier = 0.0, 0.0, self.state

    def _awake(self) -> bool:
        return self._still_s < REST_AFTER_S and self._since_drag_s < GIVE_UP_S

    def _floor_under(self, name: str, point: Vec) -> float:
        """The floor's height at `point`. Past an edge, or over a ledge too high to climb, that under the actor."""
        own, climb = self.state.actors[name].floors[0][0], self.state.scene.plans[name].locomotion.climb
        floor = self.state.scene.terrain.height(point[0], point[2])
        return floor if abs(floor - own) < 2 * climb else own

    def _ring(self, transforms: Transforms) -> Ring:
        target = self._targets[self._pole_target]
        assert target.limb
        return ring_of(target.limb, self.state.scene.players[target.actor].limbs[target.part], transforms)

    def _swivel(self, point: Vec) -> None:
        actor, _, part, *_, limb = self._targets[self._pole_target]
        assert limb
        shown, drags = self._asked[actor].swivels.get(part, 0.0), self._drags[actor]
        angle = swivel_towards(limb, self._ring(self.state.transforms()), shown, point)
        self._drags[actor] = replace(drags, goals=drags.goals.but(swivels={**drags.goals.swivels, part: angle}))
        self._pole_point = point


def _row(reading: Reading, statuses: list[str]) -> tuple[float, ...]:
    point, end, status, guide, anchor = reading
    return *point, *end, *guide, *anchor, distance(point, end), statuses.index(status)


def _moved(before: State, after: State) -> bool:
    doors = any(map(is_swinging, after.doors.values()))
    items = (distance(after.props[item.name].position, before.props[item.name].position) for item in after.scene.items)
    return (
        doors
        or any(moved > 2e-4 for moved in items)
        or any(_is_busy(actor, before.actors[name]) for name, actor in after.actors.items())
    )


def _is_busy(actor: ActorState, before: ActorState) -> bool:
    travelled = abs(actor.x - before.x) + abs(actor.z - before.z) + abs(actor.heading - before.heading)
    stepping = not all((foot.is_down or foot.held) and not foot.lying.left for foot in actor.feet)
    return (
        travelled > 2e-5
        or stepping
        or actor.crouch.left + actor.rear.left + actor.paws_out.left + actor.chin.left > 0.0
    )
