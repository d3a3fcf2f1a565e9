"""What a game needs of a clip, for its animation's `extras`: its speed, and its foot contacts as timed events."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rigproof.contacts.events import ContactState, Event
from rigproof.contacts.footwork import Footwork
from rigproof.contacts.playback import playback
from rigproof.contacts.root_conversion import belt_path, root_path
from rigproof.maths.arrays import Floats, lengths

KEY = "rigproof"  # within `extras`
VERSION = 1


def timed_events(events: tuple[Event, ...], times: Floats, first_frame: int, loops: bool) -> list[dict[str, Any]]:
    """A plant is a `footfall` unless its foot is already down as the clip begins, or was down as the loop ended."""
    last_state = {each.part: each.state for each in sorted(events, key=lambda each: each.frame)}

    def falls(event: Event) -> bool:
        return event.frame > first_frame or (loops and last_state[event.part] != "plant")

    return [
        {"time": round(float(times[each.frame]), 5), "frame": each.frame}
        | {key: value for key, value in each.to_json().items() if key in ("part", "state", "node", "position")}
        | {"footfall": each.state == "plant" and falls(each)}
        for each in sorted(events, key=lambda each: each.frame)
        if each.frame < len(times)
    ]


def restate(animation: dict[str, Any], work: Footwork | None, times: Floats) -> None:
    """What an edited animation's `extras` told a game is no longer true, so it is measured again on `work`."""
    extras = animation.get("extras")
    if not isinstance(extras, dict) or not isinstance(told := extras.get(KEY), dict):
        return
    if work is None:
        del extras[KEY]
        return
    way = lengths(np.diff(root_path(work) + belt_path(work), axis=0)).sum()
    told["in_place"], told["loop"] = work.root_velocity is not None, work.loop is not None
    told["speed_m_s"] = round(float(way) * work.clip.fps / max(work.clip.frames - 1 - work.start, 1), 5)
    told["events"] = timed_events(tuple(_footfalls(work)), times, work.start, told["loop"])


def _footfalls(work: Footwork) -> Iterator[Event]:
    states: tuple[ContactState, ...] = ("plant", "lift")
    for role, track in playback(work).feet.items():
        leg = work.feet[role].sole.leg
        node = work.rig.label(leg.nodes[-1] if leg.ankle is None else leg.ankle)
        for plant in track.plants:
            for frame, state in zip((plant.first, plant.last + 1), states, strict=True):
                if frame < work.clip.frames:
                    x, y, z = track.points[frame].tolist()
                    yield Event(frame, work.rig.name, role, state, node, (x, y, z))
