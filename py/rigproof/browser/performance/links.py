"""The scene's state as short text, for undo and for pose links."""

import json
from collections.abc import Mapping
from typing import Any

from rigproof.browser.performance.drag_goals import DragGoals, goals_for
from rigproof.errors import ArgumentError
from rigproof.formats.schema import plain, restore
from rigproof.maths.vectors import IDENTITY
from rigproof.perform.snapshots import load_state, state_json
from rigproof.perform.stepper import State, step

DECIMALS = 5
LARGEST = 1e6  # of any number in a pose


def write_pose(state: State, drags: Mapping[str, DragGoals]) -> str:
    """The rotations, which are most of a state, are left out: one step recomputes them."""
    pose = state_json(state.latest)
    for actor in pose["actors"].values():
        actor["rotations"] = []
    return json.dumps(_rounded(pose | {"wishes": plain(drags)}), separators=(",", ":"))


def read_pose(text: str, like: State) -> tuple[State, dict[str, DragGoals]]:
    """`text` comes from a link and is not trusted. A state that the stepper cannot step from is refused."""
    scene = like.scene
    try:
        pose = _rounded(json.loads(text))
        for name, plan in scene.plans.items():
            pose["actors"][name]["rotations"] = [IDENTITY] * len(plan.roles)
        state, drags = load_state(scene, pose), {name: restore(DragGoals, pose["wishes"][name]) for name in scene.plans}
        posed = state
        for _ in range(2):  # a gaze is aimed from the head, which only the first pass puts in place
            posed = step(state, {name: goals_for(own, posed, name) for name, own in drags.items()})
        return posed, drags
    except ArgumentError:
        raise
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise ArgumentError(f"text is not a pose of this scene ({error})") from None


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _rounded(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_rounded(item) for item in value]
    if not isinstance(value, float | int) or isinstance(value, bool):
        return value
    if not abs(value) < LARGEST:
        raise ValueError(f"{value} is out of range")
    rounded = round(value, DECIMALS)
    return int(rounded) if rounded == int(rounded) else rounded
