"""`clips/NAME/`."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from rigproof.disk import files
from rigproof.disk.roster import expected_of
from rigproof.formats.companions import CONTACTS_SUFFIX
from rigproof.formats.roster import ClipRule, Expected
from rigproof.publish.assets import digest
from rigproof.publish.kinds.clip.timeline import clip_timeline
from rigproof.publish.kinds.task import BuildResult, BuildTask, Page
from rigproof.publish.sources import Source
from rigproof.publish.subject import Options, Subject


def settings(source: Source, options: Options) -> object:
    return _beside(source), _rules(source), options.flags.height, options.downloads


def make(task: BuildTask) -> BuildResult:
    from rigproof.publish.kinds.clip.analysis import MotionFile
    from rigproof.publish.kinds.clip.files import fill

    parcel = task.parcel
    return fill(task, MotionFile(parcel.source, parcel.edits, task.options.flags.height, parcel.expected.clips))


def _rules(source: Source) -> tuple[ClipRule, ...]:
    return expected_of(source.path, source.shown, Expected()).clips


def _beside(source: Source) -> tuple[bytes | None, bytes | None]:
    """Its NAME.contacts.json and its NAME.rig.json."""
    return files.read_sidecar(source.path, source.shown, CONTACTS_SUFFIX), files.read_sidecar(source.path, source.shown)


def pages(subject: Subject, folder: Path, site: Sequence[Subject]) -> Iterator[Page]:
    """The review room opens on the worst clip. With several, each also has a page that the room loads it from."""
    clips = subject.facts["clips"]
    rig = next((each for each in site if each.kind == "rigs" and each.file == subject.file), None)
    shared = {"rig": rig, "version": digest(*subject.files.values())}

    def context(clip: dict[str, Any]) -> dict[str, Any]:
        measures = json.loads((folder / "data" / f"{clip['number']}.json").read_bytes())
        return shared | {"clip": clip, "measures": measures, "timeline": clip_timeline(measures)}

    yield Page("clips", context(clips[0]))
    for clip in clips if len(clips) > 1 else ():
        yield Page("one_clip", context(clip), f"{clip['number']}.html")
