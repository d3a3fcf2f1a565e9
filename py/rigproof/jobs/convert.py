"""`rigproof convert`: a character's or a clip's bytes in; the file in another format, edited and measured, out."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rigproof.contacts.editing.editor import Editor, Stage
from rigproof.contacts.editing.twins import bind_pose_of, find_twins
from rigproof.contacts.editing.wishes import Trim, Wishes
from rigproof.errors import ArgumentError, InputError
from rigproof.findings import Finding
from rigproof.formats.bvh import BvhDocument
from rigproof.formats.gltf import Decoders, Fetch, GltfDocument
from rigproof.formats.gltf.animations import DEFAULT_FPS
from rigproof.formats.gltf.editor import Draft
from rigproof.formats.gltf.licence import read_licence
from rigproof.formats.gltf.new_animation import add_animation
from rigproof.formats.input_file import InputFile
from rigproof.formats.roster import ClipRule
from rigproof.jobs.clip_files import ClipFile, Reading
from rigproof.jobs.clip_opening import Opened, open_as_said
from rigproof.jobs.clip_vrma import humanoid_in, is_vrma, playable
from rigproof.jobs.contacts import FORMAT_VERSION, NO_LEGS
from rigproof.jobs.convert_reading import Conversion, ConvertedClip
from rigproof.jobs.convert_takes import load, mirror_face, require_room, trimmed
from rigproof.jobs.convert_writing import TARGETS, Edited, Target, write
from rigproof.jobs.lock_companions import Companions
from rigproof.model import Clip

__all__ = ["ConvertReport", "ConvertedClip", "convert"]

REST_POSE = "rest pose"  # the clip that a character without any is given, for a format that is nothing but a clip


@dataclass(frozen=True)
class ConvertReport:
    file: str
    format: Target
    clips: tuple[ConvertedClip, ...]
    of_the_file: tuple[Finding, ...]  # on its mesh, on how it was read, and on what the format loses
    data: bytes = field(repr=False)
    companions: Companions = field(repr=False)  # to be written beside it
    licence: str = ""  # a warning, where the file's own licence forbids changes

    @property
    def findings(self) -> tuple[Finding, ...]:
        return (*(finding for clip in self.clips for finding in clip.findings), *self.of_the_file)

    def to_json(self) -> dict[str, Any]:
        head = {"version": FORMAT_VERSION, "file": self.file, "format": self.format, "licence": self.licence or None}
        findings = [finding.to_json() for finding in self.of_the_file]
        return head | {"findings": findings, "clips": [clip.to_json() for clip in self.clips]}


def convert(
    data: bytes,
    file: str,
    *,
    to: Target | None = None,
    output: str | None = None,
    present: Companions | None = None,
    clip: str | Sequence[str] | None = None,
    keep_others: bool = False,
    trim: str | None = None,
    fps: float | None = None,
    mirror: bool = False,
    in_place: bool = False,
    root_motion: bool = False,
    loop: bool = False,
    despike: bool = False,
    ground: bool = False,
    edits: bytes | None = None,
    sidecar: bytes | None = None,
    rules: Sequence[ClipRule] = (),
    fetch: Fetch | None = None,
    decoders: Decoders | None = None,
    units: str | float | None = None,
    height: float | None = None,
    up: str | None = None,
    source_fps: float | None = None,
) -> ConvertReport:
    """Write a character or a clip in a format, with edits, and measure what was written. Raises InputError.

    to: "glb", "gltf", "bvh" or "vrma", or "vrm" for a VRM. Otherwise it follows `output`, or else the input.
    output, present: as for `lock`.
    clip: the names of the clips to write, in place of all. keep_others: a glTF file keeps the rest, unedited.
    trim: "10:90" keeps frames 10 to 89, and "0.5s:3s" those seconds. fps: the rate to resample at.
    mirror, in_place, root_motion, loop, despike, ground: the edits of those names.
    source_fps: a BVH file's true rate. The other arguments are those of `contacts`.
    """
    wishes = Wishes(
        None if trim is None else Trim.read(trim), despike, mirror, loop, fps, in_place, root_motion, ground
    )
    options, source = Reading.checked(units, height, up, source_fps), InputFile(data, file, fetch, decoders, sidecar)
    given = open_as_said(source, options, edits, rules)
    to = _format(given.clips, to, output)
    if (ready := _prepared(source, given.clips, to, wishes)) is not source:
        source, given = ready, open_as_said(ready, options, edits, rules)
    opened, document = given.clips, given.clips.document
    chosen = list(dict.fromkeys(opened.chosen(clip)))
    _refuse_unfit(opened, chosen, to, wishes)
    draft = None if isinstance(document, BvhDocument) else source.editor()
    twins = find_twins(opened.rigs, _bind_pose(opened)) if mirror else None
    stage = Stage(
        opened.skeleton, opened.rigs, twins, opened.movable, not is_vrma(opened), isinstance(document, BvhDocument)
    )
    edited = {number: _edited(given, number, draft, stage, wishes) for number in chosen}
    written = write(source, opened, draft, edited, to, keep_others, rekeyed=bool(fps))
    output = output or f"{posixpath.splitext(file)[0]}.{to}"
    conversion = Conversion(source, given, wishes, edited, written, to, output, present or Companions(), keep_others)
    clips, of_the_file, companions = conversion.measured()
    licence = "" if isinstance(document, BvhDocument) else read_licence(document.json).against_changing
    return ConvertReport(file, to, clips, of_the_file, written.data, companions, licence)


def _format(opened: ClipFile, to: str | None, output: str | None) -> Target:
    document = opened.document
    is_vrm = isinstance(document, GltfDocument) and document.vrm is not None
    own = "bvh" if isinstance(document, BvhDocument) else "vrma" if document.vrma else "vrm" if is_vrm else "glb"
    named = to or posixpath.splitext(output or "")[1][1:].lower() or own
    if not (found := next((each for each in TARGETS if each == named), None)):
        raise ArgumentError(f'the format must be glb, gltf, bvh or vrma, not "{named}"')
    if found == "vrm" and not is_vrm:
        raise InputError(document.file, "`convert` does not turn it into a VRM", "Write .glb, or .vrma for its clips.")
    return found


def _prepared(source: InputFile, opened: ClipFile, to: Target, wishes: Wishes) -> InputFile:
    if to == "vrma" and is_vrma(opened):
        return playable(source, opened)
    if not opened.names and wishes != Wishes():
        cure = "Convert it with no edit. `rigproof fix` stands a character on the ground."
        raise InputError(source.file, "it has no animation to edit", cure)
    if opened.names or to not in ("bvh", "vrma"):
        return source
    if not (skeleton := opened.skeleton).names:
        raise InputError(source.file, f"it has no nodes, and a .{to} file is nothing but those", "Write .glb.")
    rest = Clip(REST_POSE, DEFAULT_FPS, skeleton.translations[None], skeleton.rotations[None])
    add_animation(draft := source.editor(), skeleton, rest, np.zeros(1), skeleton.order[:1], ())
    return source.holding(draft.pack())


def _refuse_unfit(opened: ClipFile, chosen: Sequence[int], to: Target, wishes: Wishes) -> None:
    file = opened.document.file
    if to == "bvh" and len(chosen) > 1:
        cure = f"Choose one with --clip, or give -o a folder and --to bvh: {', '.join(opened.names)}."
        raise InputError(file, f"it has {len(chosen)} clips, and a BVH file holds one", cure)
    if to == "vrma" and not is_vrma(opened):
        humanoid_in(opened)
    if wishes.needs_a_body and not opened.rigs:
        raise InputError(file, "no legs were found in it, so it has no sides, no floor and no way", NO_LEGS.cure)


def _bind_pose(opened: ClipFile) -> np.ndarray:
    return bind_pose_of(opened.rigs[0], opened.document.skins if isinstance(opened.document, GltfDocument) else ())


def _edited(given: Opened, number: int, draft: Draft | None, stage: Stage, wishes: Wishes) -> Edited:
    opened, file = given.clips, given.clips.document.file
    loaded = load(opened, number, draft, wishes)
    take = trimmed(loaded, wishes.trim, file) if wishes.trim else loaded.take
    require_room(take, wishes.fps or 0.0, file)
    if wishes.mirror and draft and isinstance(opened.document, GltfDocument):
        take = mirror_face(draft, opened.document, number, take)
    edits = [given.said.edits(opened, take.clip.name, rig, loaded.frames) for rig in opened.rigs]
    editor = Editor(stage, take, edits, loaded.sided)
    if wishes.trim:
        editor.trimmed(loaded.take)
    editor.apply(wishes)
    return Edited(loaded, editor)
