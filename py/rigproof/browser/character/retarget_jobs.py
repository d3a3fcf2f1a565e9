"""The worker's jobs that put another file's clips on the character. Each takes the options of the character check."""

from dataclasses import replace
from typing import Any

from rigproof.browser.character.clip_jobs import played
from rigproof.browser.character.to_json import shown_findings
from rigproof.browser.upload import Upload
from rigproof.errors import InputError
from rigproof.findings import quantity
from rigproof.formats.companions import CONTACTS_SUFFIX
from rigproof.formats.unsupported import refuse_other_kind
from rigproof.jobs.check import expect
from rigproof.jobs.clip_files import Reading
from rigproof.jobs.parcel import Parcel
from rigproof.jobs.retarget import Pair, RetargetReport, Treatment, retarget_file
from rigproof.jobs.retarget_library import read_library
from rigproof.jobs.retarget_playback import shown
from rigproof.retarget.transfer import Travel

PREFIX = "motion:"  # of the paths of the motion's files, which may have the same names as the character's


def names(upload: Upload, motion: str, **_: Any) -> dict[str, Any]:
    refuse_other_kind("retarget", motion)
    if not (found := read_library(_motion(upload, motion), Reading(), ()).names):
        raise InputError(motion, "it has no animation to put on the character", "Choose a file with clips in it.")
    return {"names": found}


def play(upload: Upload, **options: Any) -> dict[str, Any]:
    """The take is of the written file."""
    report, (pair, *_) = _retargeted(upload, **options)
    clip = pair.report
    facts = {"Frames": str(clip.frames), "Rate": f"{clip.fps:.4g} fps"}
    facts["In-place speed" if clip.in_place else "Speed"] = quantity(round(clip.speed_m_s, 2), "m/s")
    told = {"status": clip.status, "findings": shown_findings(clip.findings), "facts": facts}
    return told | {"licence": report.licence} | played(pair.target.rig, shown(pair)[1])


def write(upload: Upload, **options: Any) -> dict[str, Any]:
    report, _ = _retargeted(upload, **options)
    return {"model": report.data, "left_out": [*map(str, report.unusable)]}


def _retargeted(
    upload: Upload,
    file: str,
    motion: str,
    clip: str | None,
    travel: Travel,
    height: float | None = None,
    forward: str | None = None,
) -> tuple[RetargetReport, list[Pair]]:
    library = read_library(_motion(upload, motion), Reading(), None if clip is None else [clip])
    return retarget_file(Parcel(upload.open(file), None, expect(height, forward)), library, Treatment(travel))


def _motion(upload: Upload, file: str) -> Parcel:
    given = {path.removeprefix(PREFIX): each for path, each in upload.files.items() if path.startswith(PREFIX)}
    own = replace(upload, files=given)
    return Parcel(own.open(file), own.companion(file, CONTACTS_SUFFIX))
