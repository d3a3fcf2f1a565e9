"""`retargets/NAME/`: the clip room, with each clip's source beside the character."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from rigproof.disk import files
from rigproof.disk.roster import expected_of
from rigproof.findings import WORST_FIRST
from rigproof.publish.kinds.clip.pages import pages
from rigproof.publish.kinds.task import BuildResult, BuildTask
from rigproof.publish.sources import Source
from rigproof.publish.subject import Options, Subject

__all__ = ["make", "pages", "settings"]

MAX_CELLS = 5000  # of the table; beyond that it shows the worst clips only


def settings(source: Source, options: Options) -> object:
    expected = replace(expected_of(source.path, source.shown, options.flags), retargets=())
    pairings = [(each.key, each.rule) for each in source.pairings]
    return expected, files.read_sidecar(source.path, source.shown), pairings, options.downloads


def make(task: BuildTask) -> BuildResult:
    from rigproof.publish.kinds.retarget.files import fill

    return fill(task)


@dataclass(frozen=True)
class Table:
    """Characters by clips, the worst of each first."""

    clips: Sequence[str]  # labels
    rows: Sequence[tuple[Subject, Sequence[dict[str, Any] | None]]]  # None where it did not get that clip
    left_out: int  # clips


def table_of(subjects: Sequence[Subject]) -> Table:
    def key(clip: dict[str, Any]) -> tuple[str, str]:
        return clip["source_file"], clip["source_name"]

    def badness(clips: Sequence[dict[str, Any]]) -> tuple[list[int], list[float]]:
        counts = [-sum(clip["status"] == status for clip in clips) for status in WORST_FIRST[:2]]
        return counts, min(list(clip["badness"]) for clip in clips)

    columns: dict[tuple[str, str], list[dict[str, Any]]] = {}
    for clip in (clip for subject in subjects for clip in subject.facts["clips"]):
        columns.setdefault(key(clip), []).append(clip)
    shown = sorted(columns, key=lambda each: badness(columns[each]))[: max(MAX_CELLS // len(subjects), 1)]
    rows = []
    for subject in sorted(subjects, key=lambda each: badness(each.facts["clips"])):
        own = {key(clip): clip for clip in subject.facts["clips"]}
        rows.append((subject, [own.get(each) for each in shown]))
    return Table([name.rpartition("|")[2] or name for _, name in shown], rows, len(columns) - len(shown))
