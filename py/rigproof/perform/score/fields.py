"""The kinds of value that a score's keys take, and how a key states its meaning and its range."""

import re
from dataclasses import field
from typing import Annotated, Any, Literal

from rigproof.formats.schema import Form
from rigproof.model.solids import Point

MAX_DISTANCE_M = 2000.0  # from the origin: beyond it the 32-bit floats of a .glb cannot hold a paw to 1 mm
MAX_SECONDS = 3600.0
_COLOUR = r"^#[0-9a-fA-F]{6}$"

Body = Literal["dog", "person"]
Spot = tuple[float, float]  # x and z, on whatever floor is there
Span = tuple[float, float]  # from and to, along one axis
Position = Annotated[Spot | Point, Form("a place", 'Give each name a place: {"mat": [x, z], "lamp": [x, y, z]}.')]
_Place = Spot | Point | str  # a name is a target, a prop, an actor, or "actor.part"
Place = Annotated[_Place, Form("a place", "Write [x, z], [x, y, z] or a name.")]
Waypoint = Annotated[_Place, Form("a place", "Write a list of places, each [x, z], [x, y, z] or a name.")]
Rail = Annotated[
    tuple[Point, ...] | str, Form("a rail", "Write the name of a wall or of scenery, or [[x, y, z], [x, y, z]].")
]
Direction = Annotated[  # radians run from +Z towards +X
    _Place | float, Form("a direction", 'Write "+x", "-x", "+z", "-z", radians, or a place to face: [x, z] or a name.')
]

AXES: dict[str, Spot] = {"+x": (1.0, 0.0), "-x": (-1.0, 0.0), "+z": (0.0, 1.0), "-z": (0.0, -1.0)}


def key(description: str, low: float | None = None, high: float | None = None) -> dict[str, Any]:
    """A field's metadata, which `formats.schema` enforces and the published schema repeats."""
    bounds = {name: bound for name, bound in (("ge", low), ("le", high)) if bound is not None}
    return {"description": description, **bounds}


def after_key() -> Any:
    return field(default="", metadata=key("The id of a choice. This begins when that has ended, in place of `at`."))


def delay_key() -> Any:
    return field(default=0.0, metadata=key("Seconds to wait after that choice has ended.", 0, MAX_SECONDS))


def colour_key(description: str) -> dict[str, Any]:
    form = Form("a colour", 'Write it as "#rrggbb".', lambda text: text is None or re.fullmatch(_COLOUR, text))
    return {"description": f'{description}, as "#rrggbb".', "pattern": _COLOUR, "form": form}
