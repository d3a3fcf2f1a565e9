"""What a performance says of its touches, for the code that measures them or closes them on a character's skin."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rigproof.perform.direction.director import Demand
from rigproof.perform.direction.reaching import stroked_part
from rigproof.perform.performance import Performance
from rigproof.perform.scene import Scene
from rigproof.perform.score import actions as do


def touched_part(scene: Scene, choice: do.Choice) -> tuple[str, str] | None:
    """The actor and the part that a choice means to touch, if it does."""
    if isinstance(choice, do.Stroke):
        return stroked_part(choice.to)
    if isinstance(choice, do.Reach) and isinstance(choice.to, str) and choice.falls_short is None:
        name, _, part = choice.to.partition(".")
        return (name, part or "head") if name in scene.plans else None
    return None


def span(performance: Performance, demand: Demand[Any], seconds: float = 0.0) -> NDArray[np.bool_]:
    """The frames for which a choice holds, from so many seconds after it began."""
    frames, first = np.arange(performance.clip.frames), demand.first + round(seconds * performance.score.fps)
    return np.asarray((frames >= first) & (frames <= (len(frames) if demand.last is None else demand.last)))


def claimed(performance: Performance, demand: Demand[Any]) -> NDArray[np.bool_]:
    """Those of them in which the events have its limb touching. A nudge touches only at each bump."""
    frames, bumps = np.zeros(performance.clip.frames, dtype=np.bool_), getattr(demand.choice, "manner", "") == "nudge"
    for event in performance.events:
        if (event.actor, event.part) == (demand.who, demand.choice.limb) and event.frame >= demand.first:
            frames[event.frame : event.frame + 1 if bumps else None] = event.state in ("touch", "grip")
    return frames & span(performance, demand)
