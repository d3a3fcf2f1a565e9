"""Moments at which a contact begins, changes or ends, and the plants that they mark out."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, Literal, NamedTuple

from rigproof.model.solids import Point

ContactState = Literal["plant", "lift", "release", "touch", "grip", "bear_weight", "resist", "give", "stop"]
Sound = Literal[
    "grasp", "knock", "bounce", "seat", "paw", "claws", "shoe", "pat", "hand", "hinge", "stop", "body", "sigh",
    "sniff", "chew", "rustle",
]  # fmt: skip

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Event:
    frame: int
    actor: str  # or a prop
    part: str
    state: ContactState
    node: str  # its origin is the contact point
    position: Point
    on: str = ""  # what is touched: "floor", "thigh", or a prop's name
    sound: Sound | None = None
    strength: float = 0.0  # from 0 to 1: how hard, and so how loud

    def to_json(self) -> dict[str, Any]:
        position = [round(value, 5) + 0.0 for value in self.position]
        return asdict(self) | {"position": position, "strength": round(self.strength, 2)}


@dataclass(frozen=True)
class Plant:
    """Frames, `first` to `last` inclusive, in which a node must hold still."""

    node: str
    first: int
    last: int


class MeasuredPlant(NamedTuple):
    first: int
    last: int
    drift_m: float
    support_m: float  # the height of what it stands on
    free: bool  # it is meant to slide


def is_heel_strike(part: str, state: str) -> bool:
    """A foot's `touch` is that of its heel. It is on the floor from then, and its `plant` follows once it lies flat."""
    return state == "touch" and part.endswith("_foot")


def plants_of(events: Iterable[Event], frames: int) -> list[Plant]:
    """A plant holds from its frame up to, not including, its node's next `lift` or `release`."""
    since: dict[str, int] = {}
    plants = []
    for event in events:
        if event.state == "plant":
            since.setdefault(event.node, event.frame)
        elif event.state in ("lift", "release") and event.node in since:
            plants.append(Plant(event.node, since.pop(event.node), event.frame - 1))
    plants += [Plant(node, first, frames - 1) for node, first in since.items()]
    return [plant for plant in plants if plant.first <= plant.last]


def contacts_json(events: Iterable[Event], fps: float) -> dict[str, Any]:
    return {"version": FORMAT_VERSION, "fps": fps, "events": [event.to_json() for event in events]}
