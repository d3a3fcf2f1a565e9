"""A converted file opened afresh with its companions, as `contacts` would open it, and measured against its input."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rigproof.contacts.editing.wishes import Wishes
from rigproof.contacts.edits import Edits
from rigproof.findings import Finding
from rigproof.formats.bvh import BvhDocument
from rigproof.formats.gltf import GltfDocument
from rigproof.formats.input_file import InputFile
from rigproof.jobs import convert_proofs as proofs
from rigproof.jobs.clip_files import ClipFile
from rigproof.jobs.clip_opening import Opened
from rigproof.jobs.clip_writing import Written
from rigproof.jobs.contact_edits import label
from rigproof.jobs.contacts import ClipReport, measure
from rigproof.jobs.convert_takes import is_retimed
from rigproof.jobs.convert_writing import Edited, Target, contacts_file
from rigproof.jobs.lock_companions import Companions, carried_sidecar, reopened
from rigproof.model import Clip

SAME_SCALE = 0.001  # a unit that is read this near to the input's needs no word


@dataclass(frozen=True)
class ConvertedClip:
    name: str  # in the input
    before: tuple[ClipReport, ...]  # what `contacts` finds in the input, for each of its figures
    after: tuple[ClipReport, ...]  # and in the written file
    findings: tuple[Finding, ...]  # one for each edit, then `pose` and `harm`

    def to_json(self) -> dict[str, Any]:
        reports = {"before": self.before[0].to_json(), "after": self.after[0].to_json()}
        return {"name": self.name, "findings": [finding.to_json() for finding in self.findings], **reports}


@dataclass(frozen=True, eq=False)
class Conversion:
    source: InputFile
    given: Opened
    wishes: Wishes
    edited: Mapping[int, Edited]
    written: Written
    to: Target
    output: str
    present: Companions  # beside the output
    keeps_others: bool

    def measured(self) -> tuple[tuple[ConvertedClip, ...], tuple[Finding, ...], Companions]:
        """A contacts file goes with it only where it would be misread without: in its unit, or as a loop."""
        back, carried = self._opened({}, {})
        reading, said = self._reading(back.clips), self._said(back.clips)
        if contacts_file(self.output, reading, said):
            back, carried = self._opened(reading, said)
        clips = {number: self._clip(number, back) for number in self.edited}
        if mistaken := {number: names for number, clip in clips.items() if (names := self._mistaken(number, clip))}:
            said |= {name: replace(said[name], loop=self.wishes.loop) for names in mistaken.values() for name in names}
            back, carried = self._opened(reading, said)
            clips |= {number: self._clip(number, back) for number in mistaken}
        return tuple(clips.values()), tuple(self._of_the_file(back.clips)), carried

    def _opened(self, reading: Mapping[str, Any], said: Mapping[str, Edits]) -> tuple[Opened, Companions]:
        opened, written = self.given.clips, self.written
        has_own_map = self.to == "vrma" and written.numbers is not None
        sidecar = (
            None
            if has_own_map
            else carried_sidecar(self.source.sidecar, opened, written, "bvh" if self.to == "bvh" else "glb")
        )
        carried = Companions(contacts_file(self.output, reading, said), sidecar)
        return reopened(written, self.output, carried, self.present, self.source.decoders)

    def _reading(self, back: ClipFile) -> dict[str, Any]:
        """A file that was not put into metres with Y up has the input's unit and axis."""
        opened, given = self.given.clips, self.given.reading
        if self.written.basis is not None or not back.rigs:
            return {}
        units = (
            {"units": opened.metres}
            if given.units or given.height or abs(math.log(back.metres / opened.metres)) > SAME_SCALE
            else {}
        )
        return units | ({"up": opened.up} if back.up != opened.up else {})

    def _number(self, number: int) -> int:
        """In the written file."""
        return number if self.keeps_others and self.written.numbers is None else list(self.edited).index(number)

    def _said(self, back: ClipFile) -> dict[str, Edits]:
        """What was said of the input's clips, by their labels in the written file."""
        opened, said, stays = self.given.clips, {}, self.keeps_others and self.written.numbers is None
        for number in range(len(opened.names)) if stays else self.edited:
            for index, (own, rig) in enumerate(zip(opened.rigs, back.rigs, strict=False)):
                if number in self.edited:
                    editor = self.edited[number].editor
                    edits = editor.take.moved_edits(editor.edits[index])
                    edits = replace(edits, loop=None) if "loop" in editor.told.keys() - editor.refused else edits
                else:
                    edits = self.given.said.edits(opened, opened.names[number], own, opened.clip(number, False).frames)
                feet = {leg.role: edits.feet[leg.role] for leg in rig.legs if leg.role in edits.feet}
                said[label(back.names[self._number(number)], rig.name)] = replace(edits, feet=feet)
        return said

    def _mistaken(self, number: int, clip: ConvertedClip) -> list[str]:
        """The figures that are not seen as the loop they were made, or seen as a broken one and never meant as any."""
        editor = self.edited[number].editor
        if "loop" in editor.refused or self.present.edits is not None:
            return []
        if "loop" in editor.told:
            return [now.label for now in clip.after if now.work and not now.work.loop]
        is_cut = "trim" in editor.told and is_retimed(self.edited[number].loaded, editor.take)
        return [
            now.label
            for was, now in zip(clip.before, clip.after, strict=False)
            if was.work
            and (is_cut or not was.work.loop)
            and any(each.id == "seam" and each.status == "fail" for each in now.findings)
        ]

    def _clip(self, number: int, back: Opened) -> ConvertedClip:
        opened, editor, place = self.given.clips, self.edited[number].editor, self._number(number)
        before = tuple(
            measure(
                opened,
                number,
                replace(self.given.said, rules=[each for each in self.given.said.rules if not each.waiver]),
                whole=False,
            )
        )
        after = tuple(measure(back.clips, place, back.said, whole=False))
        is_reduced = self.to == "vrma" and self.written.numbers is not None
        pose = proofs.pose(
            opened, editor.take.clip, self.written, back.clips, self._read_back(number, back.clips), is_reduced
        )
        findings = (*proofs.of_edits(editor, self.wishes, after[0]), pose, proofs.harm(before, after, self.wishes))
        return ConvertedClip(opened.names[number], before, after, findings)

    def _read_back(self, number: int, back: ClipFile) -> Clip:
        """On the frames of its take."""
        if isinstance(back.document, BvhDocument):
            return back.document.clip
        loaded, take, animation = (
            self.edited[number].loaded,
            self.edited[number].editor.take,
            back.document.animations[self._number(number)],
        )
        restarts = self.wishes.fps or is_retimed(loaded, take) or self.written.numbers is not None
        times = np.arange(take.clip.frames) / take.clip.fps + (0.0 if restarts else loaded.begins)
        return Clip(
            take.clip.name,
            take.clip.fps,
            *animation.poses(back.skeleton, times, 0.02 / take.clip.fps + 1e-7 * times[-1]),
        )

    def _of_the_file(self, back: ClipFile) -> Iterator[Finding]:
        opened, old, new = self.given.clips, self.given.clips.document, back.document
        notes = [note.replace("--fps", "--source-fps") for note in opened.notes]
        if isinstance(old, GltfDocument) and isinstance(new, GltfDocument) and self.written.numbers is None:
            notes += map(str, old.missing_textures)
            if old.model.meshes:
                yield proofs.same_meshes(old, new)
        if lost := proofs.losses(opened, [each.editor for each in self.edited.values()], self.written, self.to):
            yield Finding("lost", "warn", f"A .{self.to} file does not hold: {'; '.join(lost)}.")
        if opened.rigs and (opened.scale.status == "warn" or isinstance(old, BvhDocument)):
            yield opened.scale
        if notes:
            yield Finding("read", "warn", " ".join(notes))
