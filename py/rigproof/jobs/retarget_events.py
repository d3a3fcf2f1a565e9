"""What a game needs of a clip, for its animation's `extras`: its speed, and its foot contacts as timed events."""

from typing import Any

from rigproof.contacts.events import Event
from rigproof.maths.arrays import Floats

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
