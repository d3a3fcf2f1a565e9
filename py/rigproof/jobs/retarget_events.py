"""What a game needs of a clip, for its animation's `extras`: its speed, and its foot contacts as timed events."""

import math
from collections.abc import Container, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from rigproof.contacts.editing.take import Take
from rigproof.contacts.edits import Edits, FootEdits
from rigproof.contacts.events import ContactState, Event
from rigproof.contacts.footwork import Footwork, find_footwork
from rigproof.contacts.playback import playback
from rigproof.contacts.root_conversion import belt_path, root_path
from rigproof.formats.gltf import GltfDocument
from rigproof.jobs.clip_files import ClipFile
from rigproof.maths.arrays import Floats, lengths

KEY = "rigproof"  # within `extras`
VERSION = 1
FASTEST_M_S = 1000.0  # a stated speed beyond it is a mistake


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


def stated(opened: ClipFile, name: str) -> tuple[bool, float]:
    """What a clip's `extras` say that its feet cannot show: if it is airborne, and its speed in place or else 0."""
    document = opened.document
    if not isinstance(document, GltfDocument) or name not in opened.names:
        return False, 0.0
    match document.json["animations"][opened.names.index(name)].get("extras"):
        case {"rigproof": {"airborne": True}}:
            return True, 0.0
        case {"rigproof": {"in_place": True, "speed_m_s": float(speed)}} if 0 < speed < FASTEST_M_S:
            return False, speed
    return False, 0.0


def restate(animation: dict[str, Any], take: Take, work: Footwork | None, times: Floats) -> None:
    """What an edited animation's `extras` told a game is no longer true. `work` is of the edited `take`."""
    extras = animation.get("extras")
    if not isinstance(extras, dict) or not isinstance(told := extras.get(KEY), dict):
        return
    if work is None:
        del extras[KEY]
        return
    if feet := _stated_plants(told.get("events"), work.feet, math.ceil(take.sources[-1])):
        work = find_footwork(work.rig, work.clip, replace(work.edits, feet=take.moved_edits(Edits(feet=feet)).feet))
    way = lengths(np.diff(root_path(work) + belt_path(work), axis=0)).sum()
    told |= {"in_place": work.root_velocity is not None, "loop": work.loop is not None, "airborne": work.adrift}
    told["speed_m_s"] = round(float(way) * work.clip.fps / max(work.clip.frames - 1 - work.start, 1), 5)
    told["events"] = timed_events(tuple(_footfalls(work)), times, work.start, told["loop"])


def _stated_plants(events: object, roles: Container[str], last: int) -> dict[str, FootEdits]:
    plants: dict[str, list[tuple[int, int]]] = {}
    for event in events if isinstance(events, list) else ():
        match event:
            case {"part": str(role), "state": "plant", "frame": int(frame)} if role in roles and 0 <= frame <= last:
                plants.setdefault(role, []).append((frame, last))
            case {"part": str(role), "state": "lift", "frame": int(frame)} if role in plants and 0 < frame <= last:
                plants[role][-1] = plants[role][-1][0], min(plants[role][-1][1], frame - 1)
    return {role: FootEdits(tuple(own)) for role, own in plants.items()}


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
