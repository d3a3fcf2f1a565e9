"""`rigproof compare`: two films or two clips, lined up, and what changed from the first to the second."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from rigproof.findings import overall
from rigproof.jobs.compare_changes import (
    Change,
    body_changes,
    finding_changes,
    frame_for_frame,
    line_up,
    moment_changes,
    starts,
)
from rigproof.jobs.compare_cuts import Cut, clip_bodies, clip_outline, film_bodies, film_outline
from rigproof.jobs.compare_matching import Pair, match
from rigproof.jobs.compare_standings import standings

if TYPE_CHECKING:
    from rigproof.jobs.contacts import ClipReport
    from rigproof.jobs.perform import Performed

FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class Comparison:
    a: Cut
    b: Cut
    frames: Sequence[Pair]  # where each choice or plant that both have begins
    choices: Sequence[Change]
    findings: Sequence[Change]
    bodies: Sequence[Change]

    def to_json(self) -> dict[str, Any]:
        return {
            "version": FORMAT_VERSION,
            "kind": self.a.outline["kind"],
            "status": overall(self.b.findings),
            "frames": [list(pair) for pair in self.frames],
            "choices": list(self.choices),
            "findings": [_finding_json(each) for each in self.findings],
            "bodies": list(self.bodies),
        }


def _finding_json(change: Change) -> dict[str, Any]:
    """B's finding, with A's as `before`."""
    old, new = (change[side] and change[side]["finding"] for side in "ab")
    absent = {"id": change["id"], "status": "skipped", "message": "B has nothing of this kind to measure."}
    return {"change": change["change"], **(new or absent), "before": old}


def film_cut(performed: "Performed") -> Cut:
    return Cut(film_outline(performed.performance), performed.findings, film_bodies(performed.performance))


def clip_cut(reports: Sequence["ClipReport"]) -> Cut:
    """`reports` has one for each figure of a whole clip."""
    return Cut(clip_outline(reports), [each for report in reports for each in report.findings], clip_bodies(reports))


def compare(a: Cut, b: Cut, by_frame: bool = False) -> Comparison:
    """Both are films, or both clips. `by_frame` compares the bodies in frames of the same number."""
    pairs = match(a.outline, b.outline)
    frames = starts(a.outline, b.outline, pairs)
    steps = frame_for_frame(a.outline, b.outline) if by_frame else line_up(a.outline, b.outline, frames)
    return Comparison(
        a,
        b,
        frames,
        moment_changes(a.outline, b.outline, pairs),
        finding_changes(standings(a.findings), standings(b.findings)),
        body_changes(a.bodies, b.bodies, steps, from_start=a.outline["kind"] == "clip"),
    )
