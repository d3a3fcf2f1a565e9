"""When and where each foot of a posed body comes down and lifts, as events for a game."""

import numpy as np

from rigproof.contacts.events import ContactState, Event
from rigproof.contacts.grounding.body import Grounding
from rigproof.maths.arrays import Floats
from rigproof.maths.series import runs_of
from rigproof.maths.transforms import moved

ON_THE_GROUND = 0.005  # of a leg, above the sole's lowest vertex


def footfalls(scene: Grounding, offset: Floats, stretch: Floats) -> tuple[Event, ...]:
    """In time order. Positions are in metres with Y up: under `stretch`, (4, 4), then plus `offset`, (frames, 3)."""
    bones, events = scene.posed.bones, []
    for role, bearing in scene.bearings.feet.items():
        if role not in scene.pads or not len(runs := runs_of(bearing.held)):
            continue
        frames = np.minimum(runs.ravel(), len(offset) - 1)
        points = np.stack([scene.pads[role].along(scene.posed, axis, frames) for axis in range(3)], axis=-1)
        low = points[..., 1] < points[..., 1].min(axis=0) + ON_THE_GROUND * scene.size
        places = (points * low[..., None]).sum(axis=0) / low.sum(axis=0)[:, None] @ bones.heading.T
        places = moved(stretch, places) + offset[frames]
        node = bones.rig.label(bones[bones.of_limb(role)[-1]].node)
        states: list[ContactState] = ["plant", "lift"]
        for frame, state, (x, y, z) in zip(runs.ravel().tolist(), states * len(runs), places.tolist(), strict=True):
            if frame < len(offset):
                level = scene.scale * bearing.floor[frame - (state == "lift")]
                on = "step" if abs(level) > ON_THE_GROUND * scene.size else "floor"
                events.append(Event(frame, bones.rig.name, role, state, node, (x, y, z), on))
    return tuple(sorted(events, key=lambda event: event.frame))
