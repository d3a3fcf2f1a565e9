"""A stepper's state as JSON, and snapshots from which a performance resumes at any frame.

A snapshot is the state at one frame, and how the goals change in each of the ticks up to the next snapshot.
"""

from collections.abc import Callable, Mapping
from dataclasses import asdict, fields, replace
from typing import Any

from rigproof.errors import ArgumentError
from rigproof.formats.schema import plain, restore
from rigproof.maths.vectors import scale
from rigproof.perform.actor.goals import FrameGoals, Goals
from rigproof.perform.actor.state import TICK, ActorState, Contact
from rigproof.perform.scene import Scene, build_scene, floored_stage
from rigproof.perform.score.score import Score
from rigproof.perform.stepper import State, next_frame

VERSION = 1
SNAPSHOT_EVERY = 120  # frames: the most that are stepped through to reach any one


def save_state(state: State) -> dict[str, Any]:
    """`state` as plain JSON. The scene is left out: it is built again from its score."""
    return state_json(state, asdict)


def state_json(state: State, write: Callable[[Any], Any] = plain) -> dict[str, Any]:
    """By default a field that has its default is left out. Every prop is stored under the key "doors"."""
    actors, props = ({name: write(own) for name, own in each.items()} for each in (state.actors, state.props))
    saved = {"version": VERSION, "seconds": state.time, "tick": TICK, "actors": actors, "doors": props}
    if state.ticks:
        saved["ticks"] = [state_json(each, write) for each in state.ticks]
        saved["waiting"] = [list(event) for event in state.latest.events]
    return saved


def load_state(scene: Scene, saved: dict[str, Any]) -> State:
    """The state that `save_state` gave as `saved`, in a `scene` built from the same score. It steps on identically."""
    try:
        if saved["version"] > VERSION:
            raise ArgumentError(f"saved is of version {saved['version']}, and this Rigproof reads up to {VERSION}")
        actors = {name: restore(ActorState, _with_lying_feet(saved["actors"][name])) for name in scene.plans}
        props = {name: restore(type(prop.start()), saved["doors"][name]) for name, prop in scene.props.items()}
        time, ticks = float(saved["seconds"]), None
        if "ticks" in saved:
            before, after = (load_state(scene, each) for each in saved["ticks"])
            if not (before.time < after.time and time - TICK < before.time <= time + TICK):
                raise ValueError("its ticks are not those of its time")
            ticks = before, replace(after, events=tuple(Contact(*event) for event in saved["waiting"]))
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise ArgumentError(f"saved is not a state of this scene ({error})") from None
    if any(len(actors[name].rotations) != len(plan.roles) for name, plan in scene.plans.items()):
        raise ArgumentError("saved is not a state of this scene (its actors have other bodies)")
    if "tick" not in saved:
        for actor in actors.values():
            _count_in_ticks(actor, scene.dt / TICK)
    return State(scene, time, actors, props, ticks=ticks)


class Snapshots:
    """Give `note` to `record`. `by_frame` then holds plain JSON."""

    def __init__(self) -> None:
        self.by_frame: dict[int, dict[str, Any]] = {}
        self._frames = 0
        self._goals: Mapping[str, Goals] = {}

    def note(self, state: State, asked: FrameGoals) -> None:
        first, by_tick = self._frames - self._frames % SNAPSHOT_EVERY, []
        for goals in asked.ticks:
            changes = {name: _changes(old, goals[name]) for name, old in self._goals.items()}
            by_tick.append({name: own for name, own in changes.items() if own})
            self._goals = goals
        if first == self._frames:
            self.by_frame[first] = state_json(state) | {"goals": plain(self._goals), "changes": []}
        else:
            self.by_frame[first]["changes"].append(by_tick)
        self._frames += 1


def bare_score(score: Score) -> Any:
    """As plain JSON, what a scene needs to step: no choices, picture or sound, and scenery only to put things on."""
    stage, has_items = floored_stage(score), any(prop.kind == "object" for prop in score.props.values())
    stage = replace(stage, scenery=stage.scenery if has_items else (), models=())
    return plain(Score(seconds=score.seconds, fps=score.fps, stage=stage, props=score.props, actors=score.actors))


def scene_of(bare: Any) -> Scene:
    return build_scene(restore(Score, bare))


def resume(scene: Scene, snapshot: dict[str, Any], frames_on: int = 0) -> tuple[State, dict[str, Goals]]:
    """The state `frames_on` frames after the snapshot, exactly as performed, and the goals that led to it."""
    state, asked = load_state(scene, snapshot), {name: dict(snapshot["goals"][name]) for name in scene.plans}
    if not 0 <= frames_on <= len(snapshot["changes"]):
        raise ArgumentError(f"frames_on must be from 0 to {len(snapshot['changes'])}, not {frames_on}")
    goals: dict[str, Goals] = {name: restore(Goals, own) for name, own in asked.items()}
    coming = (changes for frame in snapshot["changes"] for changes in frame)

    def direct(_: State) -> Mapping[str, Goals]:
        for name, own in next(coming).items():
            asked[name] |= own
            goals[name] = restore(Goals, asked[name])
        return goals

    for _ in range(frames_on):
        state = next_frame(state, direct)
    return state, goals


def retimed(state: State, fps: int) -> State:
    """The same pose, to be stepped at another frame rate. Its clock moves on to the latest tick."""
    scene = replace(state.scene, dt=1 / fps)
    ticks = state.ticks and (replace(state.ticks[0], scene=scene), replace(state.ticks[1], scene=scene))
    return State(scene, state.latest.time, state.actors, state.props, ticks=ticks)


def _count_in_ticks(actor: ActorState, ticks_a_frame: float) -> None:
    """A state that was saved with no "tick" counts in the frames of its score."""
    for foot in actor.feet:
        left = foot.steps - foot.done
        foot.done = round(foot.done * ticks_a_frame)
        foot.steps = foot.done + (left and max(1, round(left * ticks_a_frame)))
    for hand in actor.hands:
        hand.move, hand.start_move = scale(hand.move, 1 / ticks_a_frame), scale(hand.start_move, 1 / ticks_a_frame)


def _with_lying_feet(actor: dict[str, Any]) -> dict[str, Any]:
    """A state with a "sprawl" has that for both hind legs, in place of each foot's "lying"."""
    own = {name: value for name, value in actor.items() if name not in ("sprawl", "hinds_yaw")}
    if actor.get("sprawl", [0])[0]:
        lying = {"planted": False, "lies": True, "lying": actor["sprawl"]}
        own["feet"] = [foot if leg % 2 else foot | lying for leg, foot in enumerate(actor["feet"])]
    return own


def _changes(old: Goals, new: Goals) -> dict[str, Any]:
    if old is new:
        return {}
    values = ((each.name, getattr(new, each.name)) for each in fields(new))
    return {name: plain(value) for name, value in values if value != getattr(old, name)}
