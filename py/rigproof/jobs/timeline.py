"""A review room's timeline, for films and clips alike: lanes of marks and curves."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from itertools import groupby
from typing import Any, Literal

from rigproof.findings import Finding

LaneKind = Literal[
    "beats",  # labelled moments, each lasting until the next
    "contacts",  # holds and swings, whose edges a critic can step along
    "curves",  # drawn as the maximum of its curves, against a limit
    "sounds",
    "findings",
]


@dataclass(frozen=True)
class Mark:
    """`state` picks the look: "swing" and "forced" are arcs, "warn" and "fail" are coloured, the rest are bars."""

    state: str
    first: int
    end: int  # not included
    text: str  # in full, for the inspector and the text equivalent
    label: str = ""  # drawn where there is room
    seen: int | None = None  # the frame at which a beat was measured to begin
    node: str = ""  # the node that is in contact while the mark lasts
    brief: str = ""  # for the inspector, where `text` is too long for it


@dataclass(frozen=True)
class Curve:
    values: Sequence[float]  # one for each frame
    of: str = ""  # the title of the contact lane that it measures
    judged: Sequence[int] | None = None  # 1 in the frames in which the lane's limit applies; None for all of them


@dataclass(frozen=True)
class Lane:
    kind: LaneKind
    name: str
    group: str = ""  # a lane with a group is indented below the lane of that name
    marks: Sequence[Mark] = ()  # in order of their first frames
    curves: Sequence[Curve] = ()
    unit: str = ""
    limit: float | None = None
    limb: bool = False  # a note can be tied to it, and the inspector gives it a row

    @property
    def title(self) -> str:
        return f"{self.group} {self.name}".strip()

    def highest(self, curve: Curve) -> tuple[float, int]:
        """The value, and the first frame that has it."""
        value = max(curve.values)
        return value, curve.values.index(value)

    def excesses(self, curve: Curve) -> list[tuple[int, int]]:
        """The first and last frames of each stretch in which a curve breaks the limit."""
        if self.limit is None:
            return []
        judged = curve.judged or [1] * len(curve.values)
        over = [frame for frame, value in enumerate(curve.values) if value > self.limit and judged[frame]]
        runs = [list(run) for _, run in groupby(enumerate(over), key=lambda pair: pair[1] - pair[0])]
        return [(run[0][1], run[-1][1]) for run in runs]


@dataclass(frozen=True)
class Timeline:
    fps: float
    frames: int
    first: int  # the playhead runs from here
    end: int  # up to here, not included
    lanes: Sequence[Lane]  # the room adds one for notes
    clip: str = ""
    opens: int | None = None  # the frame that the room opens at, where that is not `first`
    loop: tuple[int, int] | None = None  # the first and last frames of looped playback

    def to_json(self) -> dict[str, Any]:
        """What `openRoom` of review/room.js takes."""
        return vars(self) | {"lanes": [_lane_json(lane) for lane in self.lanes]}


def _lane_json(lane: Lane) -> dict[str, Any]:
    marks = [{key: value for key, value in asdict(mark).items() if value not in ("", None)} for mark in lane.marks]
    curves = [vars(curve) | {"values": [value or 0 for value in curve.values]} for curve in lane.curves]
    return vars(lane) | {"title": lane.title, "marks": marks, "curves": curves}


def findings_lane(findings: Iterable[Finding]) -> Lane:
    marks = [
        Mark(each.status, each.frame, each.frame + 1, f"{words(each.id).capitalize()}, {each.status}: {each.message}")
        for each in findings
        if each.frame is not None
    ]
    return Lane("findings", "findings", marks=in_order(marks))


def in_order(marks: Iterable[Mark]) -> list[Mark]:
    return sorted(marks, key=lambda mark: mark.first)


def words(name: str) -> str:
    return name.replace("_", " ")
