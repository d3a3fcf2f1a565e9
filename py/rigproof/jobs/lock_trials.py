"""Locked clips written as a file, which is then opened and measured afresh, as `contacts` would do it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from rigproof.contacts.lock.proofs import prove_lock
from rigproof.contacts.lock.retry import slides
from rigproof.contacts.lock.search import Lock
from rigproof.contacts.lock.settings import Terms
from rigproof.contacts.lock.verdict import OF_READING, OF_SLIDE, verdict, worsened
from rigproof.contacts.root_motion import is_named_loop
from rigproof.findings import Finding, any_failed
from rigproof.formats.bvh import BvhDocument
from rigproof.formats.bvh.read import clip_name
from rigproof.formats.bvh.write import GIMBAL_ERROR_DEG
from rigproof.formats.input_file import InputFile
from rigproof.jobs.clip_files import ClipFile, Reading
from rigproof.jobs.clip_opening import Opened
from rigproof.jobs.clip_writing import Changes, Format, Written, as_bvh, as_glb, read_back
from rigproof.jobs.contacts import NO_LEGS, ClipReport, measure
from rigproof.jobs.lock_companions import Companions, as_no_loop, carried_edits, carried_sidecar, reopened
from rigproof.model import Clip
from rigproof.rig.rig import Rig

Subject = tuple[int, int]  # the numbers of a clip, and of a figure in it

EXACT_DEG = 0.1  # in place of GIMBAL_ERROR_DEG, where smooth Euler curves through 90° cost a foot its place
_LOST = replace(NO_LEGS, message="Its legs are not found in the written file.")


@dataclass(frozen=True)
class LockedClip:
    before: ClipReport
    after: ClipReport  # what `contacts` finds in the written file
    findings: tuple[Finding, ...]  # the verdict, what a lock promises, and any warnings on reading the input
    shown: ClipReport = field(repr=False)  # `after`, on the frames of `before`: new keys may be sampled at another rate

    def finding(self, id: str) -> Finding | None:
        return next((each for each in self.findings if each.id == id), None)

    def to_json(self) -> dict[str, Any]:
        names = {"name": self.before.name, "actor": self.before.actor}
        findings = [finding.to_json() for finding in self.findings]
        return names | {"findings": findings, "before": self.before.to_json(), "after": self.after.to_json()}


@dataclass(frozen=True, eq=False)
class Trial:
    locks: Mapping[Subject, Lock]
    data: bytes
    companions: Companions
    clips: Mapping[Subject, LockedClip]

    @property
    def failures(self) -> int:
        return sum(each.status == "fail" for clip in self.clips.values() for each in clip.findings)


@dataclass(frozen=True, eq=False)
class Trials:
    """One input, and the file that is to be made of it."""

    opened: ClipFile
    source: InputFile
    before: Mapping[Subject, ClipReport]
    to: Format
    output: str
    reading: Reading
    given: Companions  # the input's
    present: Companions  # beside the output

    def run(self, locks: Mapping[Subject, Lock], last: Trial | None = None) -> Trial:
        """A clip whose locks are those of the `last` trial is not measured again."""
        if last and last.locks == locks:
            return last
        changes = self._changes(locks)
        if self.to == "glb":
            return self._measured(as_glb(self.opened, changes, self.source), locks, last)
        smooth = self._measured(as_bvh(self.opened, changes, GIMBAL_ERROR_DEG), locks, None)
        if not smooth.failures or not isinstance(self.opened.document, BvhDocument):
            return smooth
        if (exact := as_bvh(self.opened, changes, EXACT_DEG)).data == smooth.data:
            return smooth
        return min(smooth, self._measured(exact, locks, None), key=lambda each: each.failures)

    @cached_property
    def unlocked(self) -> Trial:
        """With no lock at all. Another format or name may cost a clip a finding, and no lock is to blame for that."""
        return self.run({})

    def worsened(self, subject: Subject, clip: LockedClip) -> list[Finding]:
        """The findings on the written file that its lock has made worse."""
        worse = worsened(clip.before.findings, clip.after.findings)
        return worse and worsened(self.unlocked.clips[subject].after.findings, worse)

    def badness(self, subject: Subject, clip: LockedClip) -> tuple[float, ...]:
        """Harm done, plants that slide, and last the drift. All but the last are 0 for a clean lock."""
        harms = len(self.worsened(subject, clip))
        harms += any_failed(each for each in clip.findings if each.id not in (*OF_SLIDE, "harm"))
        work, unlocked = clip.after.work, clip.finding("unlocked")
        if work is None or unlocked is None or clip.before.work is None:
            return harms, 1, 0.0
        sliding = len(list(slides(clip.before.work, work)))
        return harms, sliding + (unlocked.measured or 0), float(work.drifts.sum())

    def _changes(self, locks: Mapping[Subject, Lock]) -> Changes:
        changes = {number: (clip, clip) for number, clip in self._clips.items()}
        for (number, _), lock in locks.items():
            old, new = changes[number]
            changes[number] = old, _merged(old, new, lock.clip)
        return changes

    @cached_property
    def _clips(self) -> dict[int, Clip]:
        clips = {number: (report.work.clip if report.work else None) for (number, _), report in self.before.items()}
        return {number: clip or self.opened.clip(number) for number, clip in clips.items()}

    def _measured(self, written: Written, locks: Mapping[Subject, Lock], last: Trial | None) -> Trial:
        (back, said, _), carried = self._reopened(written)
        clips: dict[Subject, LockedClip] = {}
        for number in self._clips:
            subjects = [subject for subject in self.before if subject[0] == number]
            if last and all(last.locks.get(each) is locks.get(each) for each in subjects):
                clips |= {each: last.clips[each] for each in subjects}
                continue
            fresh = list(measure(back, number if self.to == "glb" else 0, said))
            clips |= {each: self._judged(each, written, back, fresh, locks.get(each)) for each in subjects}
        return Trial(dict(locks), written.data, carried, clips)

    def _reopened(self, written: Written) -> tuple[Opened, Companions]:
        """A clip that is no loop does not become one by the word "loop" in the name of its BVH file."""
        edits = carried_edits(self.given.edits, self.reading, self.opened, list(self._clips), self.to, self.output)
        works = [report.work for report in self.before.values() if report.work]
        if self.to == "bvh" and is_named_loop(clip_name(self.output)) and not any(work.loop for work in works):
            edits = as_no_loop(edits, self.output)
        carried = Companions(edits, carried_sidecar(self.given.sidecar, self.opened, written, self.to))
        return reopened(written, self.output, carried, self.present, self.source.decoders)

    def _judged(
        self, subject: Subject, written: Written, back: ClipFile, fresh: list[ClipReport], lock: Lock | None
    ) -> LockedClip:
        before = self.before[subject]
        warnings = [each for each in before.findings if each.id in OF_READING and each.status == "warn"]
        if before.work is None:
            return LockedClip(before, before, (replace(NO_LEGS, id="unlocked", status="fail"), *warnings), before)
        rig = written.rigs[subject[1]]
        replayed = before.work.replayed(rig, read_back(back, subject[0], before.work.clip))
        lost = ClipReport(before.name, before.fps, before.frames, (_LOST,), before.actor)
        after = next((each for each in fresh if each.work and _same_body(rig, each.work.rig)), lost)
        proofs = prove_lock(before.work, replayed, lock.terms if lock else Terms())
        shown = (
            after
            if after.work and after.frames == before.frames
            else replace(lost, work=replayed, findings=after.findings)
        )
        return LockedClip(before, after, (*verdict(before.findings, after.findings, proofs), *warnings), shown)


def _merged(old: Clip, new: Clip, other: Clip) -> Clip:
    """`new`, with the nodes in which `other` differs from `old`: another figure's."""
    if new is old:
        return other
    translations, rotations = new.translations.copy(), new.rotations.copy()
    for into, was, now in (
        (translations, old.translations, other.translations),
        (rotations, old.rotations, other.rotations),
    ):
        into[was != now] = now[was != now]
    return replace(new, translations=translations, rotations=rotations)


def _same_body(one: Rig, other: Rig) -> bool:
    return not {leg.hip for leg in one.legs}.isdisjoint(other.nodes)
