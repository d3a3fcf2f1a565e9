"""The .stk drawing: a stick figure's parts, each drawn on its own. Pixels and degrees, Y down."""

import difflib
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from rigproof.errors import InputError, suggest
from rigproof.formats.foreign import refuse_foreign
from rigproof.formats.text import JsonFile, KeyPath, decode_text, read_json, write_json

VERSION = 1
MAX_BYTES = 32 * 2**20
MAX_NUMBER = 1e9  # far beyond any canvas, and small enough that no product of two overflows

Point = tuple[float, float]

PART_NAMES = (
    "head",
    "torso",
    *(
        f"{side}_{segment}_{limb}"
        for limb in ("arm", "leg")
        for segment in ("upper", "lower")
        for side in ("left", "right")
    ),
)

_COLOUR = re.compile(r"#(?:[0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})|[a-z]{3,20}|(?:rgb|hsl)a?\([0-9.,%/ deg]+\)", re.I)
_BINARY = re.compile(r"[\x00-\x08\x0e-\x1f]")


@dataclass(frozen=True)
class Shape:
    points: tuple[Point, ...]
    closed: bool = False
    fill: str = "none"
    stroke: str = "#000000"
    width: float = 1.0


@dataclass(frozen=True)
class Part:
    name: str
    shapes: tuple[Shape, ...]
    rotation: float = 0.0  # clockwise on screen
    scale: Point = (1.0, 1.0)
    guide_offset: Point | None = None  # from the guide joint to the centre of the part; None in old files


@dataclass(frozen=True)
class GuideOverride:
    direction: Point | None = None
    length: float | None = None


@dataclass(frozen=True)
class Drawing:
    parts: Mapping[str, Part]
    guide: Mapping[str, GuideOverride]


def read_stk(data: bytes, file: str) -> Drawing:
    if len(data) > MAX_BYTES:
        raise InputError(file, f"the drawing is over {MAX_BYTES >> 20} MB", "Simplify its outlines.")
    refuse_foreign(data, file)
    start = decode_text(data[:256])
    if _BINARY.search(start) or start.startswith("x"):  # "x" opens a zlib stream
        cure = "Pivot's format shares only the suffix. Rigproof reads .stk drawings that are JSON."
        raise InputError(file, "this is a binary .stk, as Pivot Animator saves", cure)
    source = read_json(data, file)
    top = _table(source, (), source.value, ("version", "parts", "guide"))
    _check_version(source, top.get("version", VERSION))
    if not top.get("parts"):
        raise source.error(("parts",), "there are no parts", 'A drawing needs "parts", such as "head" and "torso".')
    parts, guide = (_by_part(source, key, top.get(key) or {}) for key in ("parts", "guide"))
    return Drawing(
        {name: _part(source, name, entry) for name, entry in parts.items()},
        {name: _override(source, ("guide", name), entry) for name, entry in guide.items()},
    )


def write_stk(drawing: Drawing) -> bytes:
    """Only what we read: another program's keys, which may hold a local path or a note, are left behind."""
    parts = {name: asdict(part) for name, part in drawing.parts.items()}
    guide = {name: asdict(override) for name, override in drawing.guide.items()}
    return write_json({"version": VERSION, "parts": parts, "guide": guide})


def _check_version(source: JsonFile, version: Any) -> None:
    if _number(source, ("version",), version) > VERSION:
        cause = f"this is a version {version} drawing, and this Rigproof reads up to version {VERSION}"
        raise source.error(("version",), cause, "Update Rigproof.")


def _by_part(source: JsonFile, key: str, value: Any) -> dict[str, Any]:
    table = _table(source, (key,), value, ())
    for name in table:
        if name not in PART_NAMES:
            raise source.error((key, name), f'there is no part called "{name}"', suggest(name, PART_NAMES))
    return table


def _part(source: JsonFile, name: str, value: Any) -> Part:
    path = ("parts", name)
    entry = _table(source, path, value, ("shapes", "rotation", "scale", "guide_offset"))
    shapes = _list(source, (*path, "shapes"), entry.get("shapes"))
    scale, offset = entry.get("scale", 1), entry.get("guide_offset")
    return Part(
        name,
        tuple(_shape(source, (*path, "shapes", index), shape) for index, shape in enumerate(shapes)),
        _number(source, (*path, "rotation"), entry.get("rotation", 0)),
        _point(source, (*path, "scale"), scale if isinstance(scale, list) else [scale, scale]),
        None if offset is None else _point(source, (*path, "guide_offset"), offset),
    )


def _shape(source: JsonFile, path: KeyPath, value: Any) -> Shape:
    entry = _table(source, path, value, ("points", "closed", "fill", "stroke", "width"))
    points = _list(source, (*path, "points"), entry.get("points"))
    if (closed := entry.get("closed", False)) not in (True, False):
        raise source.error((*path, "closed"), "this is neither true nor false", "Write true or false, without quotes.")
    return Shape(
        tuple(_point(source, (*path, "points", index), point) for index, point in enumerate(points)),
        bool(closed),
        _colour(source, (*path, "fill"), entry.get("fill", Shape.fill)),
        _colour(source, (*path, "stroke"), entry.get("stroke", Shape.stroke)),
        abs(_number(source, (*path, "width"), entry.get("width", Shape.width))),
    )


def _override(source: JsonFile, path: KeyPath, value: Any) -> GuideOverride:
    keys = ("direction", "length")
    entry = _table(source, path, value, keys)
    if unknown := [key for key in entry if key not in keys]:  # ignored, it would leave the default guide in force
        raise source.error((*path, unknown[0]), "a guide bone has no such key", suggest(unknown[0], keys))
    direction = length = None
    if "direction" in entry and not any(direction := _point(source, (*path, "direction"), entry["direction"])):
        raise source.error((*path, "direction"), "this direction points nowhere", "Use [0, 1] for straight down.")
    if "length" in entry and (length := _number(source, (*path, "length"), entry["length"])) <= 0:
        raise source.error((*path, "length"), "a bone needs a length above zero", "Give it in pixels.")
    return GuideOverride(direction, length)


def _table(source: JsonFile, path: KeyPath, value: Any, known: Iterable[str]) -> dict[str, Any]:
    """Other programs' keys are let through, but not one that looks like a slip for a key of ours that is absent."""
    if not isinstance(value, dict):
        raise source.error(path, "an object is needed here", "Write its keys and values between { and }.")
    absent = [key for key in known if key not in value]
    for key in value:
        if key not in known and difflib.get_close_matches(key.casefold(), absent, cutoff=0.8):
            raise source.error((*path, key), f'"{key}" looks misspelt', suggest(key, absent))
    return {key: entry for key, entry in value.items() if entry is not None or key in ("fill", "stroke")}


def _list(source: JsonFile, path: KeyPath, value: Any) -> list[Any]:
    if not isinstance(value, list):
        raise source.error(path, f"a list of {path[-1]} is needed here", "Write it between [ and ].")
    return value


def _point(source: JsonFile, path: KeyPath, value: Any) -> Point:
    if not isinstance(value, list) or len(value) != 2:
        raise source.error(path, "a pair of numbers is needed here", "Write it as [x, y].")
    return _number(source, path, value[0]), _number(source, path, value[1])


def _number(source: JsonFile, path: KeyPath, value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise source.error(path, f"{str(value)[:40]!r} is not a number", "Write a number, without quotes or a unit.")
    if abs(value) > MAX_NUMBER or math.isnan(value):
        raise source.error(path, "this number is out of range", f"Keep it within ±{MAX_NUMBER:,.0f}.")
    return float(value)


def _colour(source: JsonFile, path: KeyPath, value: Any) -> str:
    if value is None or value == "":
        return "none"
    if not isinstance(value, str) or not _COLOUR.fullmatch(value.strip()):
        raise source.error(path, f"{str(value)[:40]!r} is not a colour", 'Write it like "#e8b98a", "navy" or "none".')
    return value.strip()
