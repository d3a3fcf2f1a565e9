"""A film's contact list as the lanes of its timeline."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

_ENDS = ("lift", "release", "stop")
_HOLDS = ("plant", "grip", "bear_weight", "resist", "give")


@dataclass(frozen=True)
class Span:
    state: str
    first: int
    end: int  # not included


@dataclass(frozen=True)
class Lane:
    actor: str
    part: str
    spans: list[Span] = field(default_factory=list)


def lanes_of(events: Iterable[Mapping[str, Any]], frames: int) -> list[Lane]:
    """A hold lasts until its part's next event. Any other event that ends no hold is a mark one frame long."""
    by_part: dict[tuple[str, str], list[Mapping[str, Any]]] = {}
    for event in events:
        by_part.setdefault((event["actor"], event["part"]), []).append(event)
    lanes = []
    for (actor, part), own in by_part.items():
        lane, holding = Lane(actor, part), False
        for event, end in zip(own, [*(later["frame"] for later in own[1:]), frames], strict=True):
            if event["state"] in _HOLDS:
                lane.spans.append(Span(event["state"], event["frame"], max(end, event["frame"] + 1)))
            elif not (holding and event["state"] in _ENDS):
                lane.spans.append(Span(event["state"], event["frame"], event["frame"] + 1))
            holding = event["state"] in _HOLDS
        lanes.append(lane)
    actors = list(dict.fromkeys(lane.actor for lane in lanes))
    return sorted(lanes, key=lambda lane: actors.index(lane.actor))
