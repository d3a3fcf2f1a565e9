"""`rigs/NAME/`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from rigproof.disk import files
from rigproof.disk.roster import expected_of
from rigproof.publish.kinds.task import BuildResult, BuildTask, Page
from rigproof.publish.sources import Source
from rigproof.publish.subject import Options, Subject


def settings(source: Source, options: Options) -> object:
    expected = replace(expected_of(source.path, source.shown, options.flags), retargets=())
    return expected, files.read_sidecar(source.path, source.shown), options.downloads


def make(task: BuildTask) -> BuildResult:
    from rigproof.disk.character_file import CharacterFile
    from rigproof.publish.kinds.rig.files import rig_files

    character = CharacterFile(task.parcel.source, task.parcel.expected, deep=True)
    written, facts = rig_files(character, task.options.downloads)
    files.write_files(task.folder, written)
    upright_biped = character.report.body == "biped" and character.report.up == "+Y"
    task.write_card("front.png" if upright_biped else "side.png")
    return BuildResult(character.report.findings, facts)


def pages(subject: Subject, folder: Path, site: Sequence[Subject]) -> Iterator[Page]:
    clips = next((each for each in site if each.kind == "clips" and each.file == subject.file), None)
    yield Page("rig", {"clips": clips})
