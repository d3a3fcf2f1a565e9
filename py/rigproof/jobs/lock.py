"""`rigproof lock`: a BVH or glTF file's bytes in; the file with its plants pinned, and the verdict on that, out."""

import math
import posixpath
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from rigproof.contacts.lock.proofs import NEW_FAULT
from rigproof.contacts.lock.retry import amended
from rigproof.contacts.lock.search import best_lock, no_lock
from rigproof.contacts.lock.settings import MAX_SHIFT, Terms
from rigproof.contacts.lock.verdict import OF_READING
from rigproof.errors import ArgumentError, InputError
from rigproof.findings import Finding
from rigproof.formats.bvh import BvhDocument
from rigproof.formats.gltf import Decoders, Fetch
from rigproof.formats.gltf.licence import read_licence
from rigproof.formats.input_file import InputFile
from rigproof.formats.roster import ClipRule
from rigproof.jobs.clip_files import Reading
from rigproof.jobs.clip_opening import open_as_said
from rigproof.jobs.clip_vrma import is_vrma, playable
from rigproof.jobs.clip_writing import Format
from rigproof.jobs.contacts import FORMAT_VERSION, measure
from rigproof.jobs.convert import convert
from rigproof.jobs.lock_companions import Companions
from rigproof.jobs.lock_trials import LockedClip, Subject, Trial, Trials

__all__ = ["Companions", "LockFormat", "LockReport", "LockedClip", "lock"]

LockFormat = Format | Literal["vrma"]

MAX_TRIALS = 10  # of writing the file and measuring it
PATIENCE = 4  # trials in a row that mend nothing in a clip, after which it is given up


@dataclass(frozen=True)
class LockReport:
    file: str
    clips: tuple[LockedClip, ...]
    format: LockFormat
    data: bytes = field(repr=False)
    companions: Companions = field(repr=False)  # to be written beside it
    licence: str = ""  # a warning, where the file's own licence forbids changes

    @property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(finding for clip in self.clips for finding in clip.findings)

    def to_json(self) -> dict[str, Any]:
        clips = [clip.to_json() for clip in self.clips]
        return {"version": FORMAT_VERSION, "file": self.file, "licence": self.licence or None, "clips": clips}


def lock(
    data: bytes,
    file: str,
    *,
    to: LockFormat | None = None,
    output: str | None = None,
    present: Companions | None = None,
    max_shift: float = MAX_SHIFT,
    clip: str | Sequence[str] | None = None,
    edits: bytes | None = None,
    sidecar: bytes | None = None,
    rules: Sequence[ClipRule] = (),
    fetch: Fetch | None = None,
    decoders: Decoders | None = None,
    units: str | float | None = None,
    height: float | None = None,
    up: str | None = None,
    fps: float | None = None,
) -> LockReport:
    """Remove foot sliding, and judge the written file as `contacts` would. The other arguments are those of `contacts`.

    to: "bvh", "glb" or "vrma", in place of the input's format. Another body is converted to a .vrma, then locked.
    output: the name that the file will have. present: the companion files that are already beside that name.
    max_shift: the farthest that a foot may move, as a fraction of the leg's length.
    """
    if to not in (None, "bvh", "glb", "vrma"):
        raise ArgumentError(f'to must be "bvh", "glb" or "vrma", not "{to}"')
    check_max_shift(max_shift)
    options = Reading.checked(units, height, up, fps)
    source = InputFile(data, file, fetch, decoders, sidecar)
    opened, said, reading = open_as_said(source, options, edits, rules)
    to = to or ("bvh" if isinstance(opened.document, BvhDocument) else "vrma" if is_vrma(opened) else "glb")
    output = output or f"{posixpath.splitext(file)[0]}.{to}"
    licence = "" if isinstance(opened.document, BvhDocument) else read_licence(opened.document.json).against_changing
    if to == "vrma" and not is_vrma(opened):
        given: dict[str, Any] = {"units": units, "height": height, "up": up, "source_fps": fps}
        made = convert(
            **vars(source), to=to, output=output, clip=clip, edits=edits, rules=said.for_a_lock().rules, **given
        )
        report = lock(
            made.data, output, output=output, present=present, max_shift=max_shift, edits=made.companions.edits
        )
        warnings = [
            each for each in made.findings if each.status in ("warn", "fail") and each.id in ("lost", *OF_READING)
        ]
        return replace(
            report,
            file=file,
            clips=tuple(replace(each, findings=(*each.findings, *warnings)) for each in report.clips),
            licence=licence,
        )
    if to == "vrma" and (mended := playable(source, opened)) is not source:
        source, (opened, said, reading) = mended, open_as_said(mended, options, edits, rules)
    said = said.for_a_lock()
    edits = said.with_rules_written(opened) or (edits if said.source.file else None)
    chosen = opened.chosen(clip)
    if not chosen:
        raise InputError(file, "it has no animation to lock", "Export it with its clips.")
    if to == "bvh" and len(set(chosen)) > 1:
        cure = f"Choose one with --clip: {', '.join(opened.names)}."
        raise InputError(file, f"it has {len(chosen)} clips, and a BVH file holds one", cure)
    trials = Trials(
        opened=opened,
        source=source,
        before={(n, i): report for n in chosen for i, report in enumerate(measure(opened, n, said))},
        to="bvh" if to == "bvh" else "glb",
        output=output,
        reading=reading,
        given=Companions(edits, sidecar),
        present=present or Companions(),
    )
    best = _searched(trials, Terms(max_shift, opened.movable))
    return LockReport(file, tuple(best.clips.values()), to, best.data, best.companions, licence)


def check_max_shift(max_shift: float) -> None:
    if not 0 < max_shift < math.inf:
        raise ArgumentError(f"max shift must be a positive fraction of a leg, such as {MAX_SHIFT}, not {max_shift:g}")


def _searched(trials: Trials, terms: Terms) -> Trial:
    """Lock, write, measure afresh and lock again, until each clip is clean or nothing is left to try."""
    works = {subject: report.work for subject, report in trials.before.items() if report.work}
    locks = {subject: best_lock(work, terms) for subject, work in works.items()}
    best, ranks, stalls = dict(locks), dict[Subject, tuple[float, ...]](), Counter[Subject]()
    trial, pending = trials.run(locks), locks
    for left in reversed(range(MAX_TRIALS)):
        again = {}
        for subject, lock in pending.items():
            clip = trial.clips[subject]
            rank, was = trials.badness(subject, clip), ranks.get(subject, (math.inf,))
            stalls[subject] = 0 if rank[:-1] < was[:2] else stalls[subject] + 1
            if rank < was:
                best[subject], ranks[subject] = lock, rank
            if left and stalls[subject] <= PATIENCE and clip.after.work and any(rank[:-1]):
                new = amended(works[subject], lock, clip.after.work, trials.worsened(subject, clip))
                if new != lock.terms:
                    again[subject] = best_lock(works[subject], new)
        if not again:
            break
        trial, pending = trials.run(best | again, trial), again
    for subject, rank in ranks.items():
        if any(rank[:-1]) and trials.badness(subject, trials.unlocked.clips[subject]) < rank:
            best[subject] = no_lock(works[subject], best[subject].terms, NEW_FAULT)
    return trials.run(best, trial)
