"""`rigproof retarget`: clips and a character in; the character with those clips added, and their proofs, out."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import chain, count

import numpy as np

from rigproof.character.character import Character
from rigproof.character.waivers import waive
from rigproof.errors import ArgumentError, InputError
from rigproof.findings import Finding
from rigproof.formats.bvh.read import clip_name
from rigproof.formats.gltf import Decoders, Fetch, GltfDocument
from rigproof.formats.gltf.editor import Draft
from rigproof.formats.gltf.keyed_clip import KeyedClip
from rigproof.formats.gltf.licence import read_licence
from rigproof.formats.gltf.new_animation import add_animation
from rigproof.formats.input_file import InputFile
from rigproof.formats.roster import ClipRule, Expected
from rigproof.jobs import retarget_events
from rigproof.jobs.check import examine_file
from rigproof.jobs.clip_files import Reading
from rigproof.jobs.contact_edits import EditsFile, base_name
from rigproof.jobs.parcel import Parcel
from rigproof.jobs.retarget_library import Library, LibraryClip, read_library, require_clips
from rigproof.jobs.retarget_report import RetargetedClip, RetargetReport
from rigproof.model import Clip
from rigproof.retarget.hold import fit_prop
from rigproof.retarget.proofs import prove
from rigproof.retarget.target import Target, prepare
from rigproof.retarget.transfer import Retargeted, Travel, refusal, retarget_clip

__all__ = ["RetargetReport", "RetargetedClip", "retarget"]

Blaming = Callable[[str], AbstractContextManager[object]]

ON_A_KEY = 0.02  # of a frame: a time this near to a key is that key's, which has been rounded to 32 bits
_WRITTEN = Clip("", 1.0, np.zeros((0, 0, 3)), np.zeros((0, 0, 4)))  # in place of one that is in the draft, to free it
_SAME_BODY = "Bipeds take the clips of bipeds, and quadrupeds those of quadrupeds."


@dataclass(frozen=True)
class Treatment:
    """What is done to a library's clips besides their transfer."""

    travel: Travel = "keep"
    hold: str | None = None  # the prop that both hands hold

    @classmethod
    def checked(cls, in_place: bool = False, root_motion: bool = False, hold: str | None = None) -> "Treatment":
        if in_place and root_motion:
            raise ArgumentError("a clip is either in place or has root motion. Ask for one of them")
        return cls("in_place" if in_place else "root_motion" if root_motion else "keep", hold)


@dataclass(frozen=True, eq=False)
class Pair:
    """A clip on the character, with what it was made from, for a page that plays both."""

    report: RetargetedClip
    given: LibraryClip
    result: Retargeted  # its `clip` is read back from the written file
    target: Target


def retarget(
    data: bytes,
    file: str,
    onto: bytes,
    onto_file: str,
    *,
    clip: str | Sequence[str] | None = None,
    in_place: bool = False,
    root_motion: bool = False,
    hold: str | None = None,
    edits: bytes | None = None,
    sidecar: bytes | None = None,
    rules: Sequence[ClipRule] = (),
    fetch: Fetch | None = None,
    onto_sidecar: bytes | None = None,
    onto_fetch: Fetch | None = None,
    decoders: Decoders | None = None,
    units: str | float | None = None,
    height: float | None = None,
    up: str | None = None,
    fps: float | None = None,
) -> RetargetReport:
    """Put a file's clips on a character, and prove the written file. Raises InputError where no clip can be put on it.

    data, file and the arguments of `contacts` are of the clips.
    onto, onto_file, onto_sidecar, onto_fetch: the character, as for `check`.
    in_place, root_motion: convert the clips to that. hold: the prop that both hands are to hold.
    """
    treatment, wanted = Treatment.checked(in_place, root_motion, hold), [clip] if isinstance(clip, str) else clip
    motion = Parcel(InputFile(data, file, fetch, decoders, sidecar), edits, Expected(clips=tuple(rules)))
    library = read_library(motion, Reading.checked(units, height, up, fps), wanted)
    require_clips(wanted, library.names, file)
    character = Parcel(InputFile(onto, onto_file, onto_fetch, decoders, onto_sidecar))
    return retarget_file(character, library, treatment)[0]


def retarget_file(character: Parcel, library: Library, treatment: Treatment) -> tuple[RetargetReport, list[Pair]]:
    """As `retarget_libraries`, but it raises InputError where that gives no clip."""
    if not library.clips:
        raise next(iter(library.unusable.values()), no_animation(library.file))
    report, pairs = retarget_libraries(character, [(library, treatment)])
    if not pairs:
        raise [*report.refused.values(), *report.unusable][0]
    return replace(report, unusable=(*library.unusable.values(), *report.unusable)), pairs


def no_animation(file: str) -> InputError:
    return InputError(file, "it has no animation to retarget", "Give the clips first, and the character after --onto.")


def retarget_libraries(
    character: Parcel, libraries: Sequence[tuple[Library, Treatment]], blaming: Blaming = nullcontext
) -> tuple[RetargetReport, list[Pair]]:
    """Every clip that suits the character's body. Raises InputError only for the character.

    `blaming(name)` may turn another error into an InputError, so that one clip does not cost the others.
    """
    file, (body, target), draft = character.source.file, _prepared(character), character.source.editor()
    taken = {each.name for each in body.document.animations}
    asked = {clip.name for library, _ in libraries for clip in library.clips}
    pairs, refused, unusable = list[Pair](), dict[str, InputError](), list[InputError]()
    for library, given, result in _transferred(body, target, libraries, blaming, refused, unusable):
        taken.add(name := _free_name(given.name, library.file, taken, asked))
        clip = _added(draft, given, result, target, name, library)
        pairs.append(Pair(clip, given, replace(result, clip=_WRITTEN), target))
    report = RetargetReport(file, refused=refused, unusable=tuple({str(each): each for each in unusable}.values()))
    if not pairs:
        return report, []
    data = draft.pack()
    written = InputFile(data, file, None, character.source.decoders).gltf()
    pairs = list(_proved(pairs, written, character.expected, blaming))
    used = {pair.report.source_file for pair in pairs}
    licences = {} if character.expected.owner_allows else {file: read_licence(body.document.json)}
    licences |= {each.file: each.licence for each, _ in libraries if each.file in used and not each.owner_allows}
    warnings = [f"{name}: {each.against_changing}" for name, each in licences.items() if each.against_changing]
    clips, losses = (
        tuple(each.report for each in pairs),
        [*map(str, body.document.missing_textures), *body.document.losses],
    )
    return replace(report, clips=clips, data=data, licences=warnings, losses=losses), pairs


def _transferred(
    body: Character,
    target: Target,
    libraries: Sequence[tuple[Library, Treatment]],
    blaming: Blaming,
    refused: dict[str, InputError],
    unusable: list[InputError],
) -> Iterator[tuple[Library, LibraryClip, Retargeted]]:
    """What is left out is noted in `refused`, by its file, or in `unusable`."""
    file, fitted = body.document.file, cache(partial(fit_prop, body, target.bones))
    for library, treatment in libraries:
        causes = {given: refusal(given.source.rig, target.rig) for given in library.clips}
        if cause := max(causes.values(), default=""):
            refused[library.file] = InputError(library.file, f"it cannot be put on {file}: {cause}", _SAME_BODY)
        suited = [given for given, cause in causes.items() if not cause]
        try:
            hold = fitted(treatment.hold) if treatment.hold is not None and suited else None
        except InputError as error:
            unusable.append(error)
            continue
        for given in suited:
            try:
                with blaming(f"{library.file}, {given.name} on {file}"):
                    result = retarget_clip(given.source, target, treatment.travel, hold=hold)
            except InputError as error:
                unusable.append(error)
            else:
                yield library, given, result


def _prepared(character: Parcel) -> tuple[Character, Target]:
    examined = examine_file(character.source, character.expected)
    rig = examined.character.rig
    if refusal(rig, rig):
        cure = "If it is one, name its bones in a NAME.rig.json beside it. `rigproof check` shows those found."
        raise InputError(character.source.file, "it takes no clip, as it is neither a biped nor a quadruped", cure)
    return examined.character, prepare(rig, examined.character.rest)


def _free_name(name: str, file: str, taken: set[str], asked: set[str]) -> str:
    """Engines find a clip by its name, and keep one of two that share it. No other clip loses its own name for it."""
    if name not in taken:
        return name
    stem = clip_name(file)
    others = (f"{name} ({mark})" for mark in chain([stem] * (stem != name), count(2)))
    return next(each for each in others if each not in taken and each not in asked)


def _added(
    draft: Draft, given: LibraryClip, result: Retargeted, target: Target, name: str, library: Library
) -> RetargetedClip:
    clip, skeleton, work = replace(result.clip, name=name), target.rig.skeleton, given.source.footwork
    entry = add_animation(draft, skeleton, clip, given.times, result.translated, result.rotated, given.stepped)
    in_place, loops, speed = bool(result.belt.any()), work.loop is not None, round(result.speed, 5)
    events = retarget_events.timed_events(result.events, given.times, work.start, loops)
    feet = given.source.bearings.feet.values()
    for_games: dict[str, object] = {"in_place": in_place, "loop": loops, "speed_m_s": speed, "events": events}
    for_games["airborne"] = work.adrift or not (work.supports or any(each.down.any() for each in feet))
    if credit := [*library.licence.authors, *library.licence.copyright, *library.licence.terms]:
        for_games["credit"] = credit
    entry.value["extras"] = {retarget_events.KEY: {"version": retarget_events.VERSION, **for_games}}
    return RetargetedClip(name, library.file, given.name, clip.fps, clip.frames, in_place, loops, speed, tuple(events))


def _proved(pairs: Sequence[Pair], written: GltfDocument, expected: Expected, blaming: Blaming) -> Iterator[Pair]:
    """Each clip is read back from the written file, and only that is measured."""
    skeleton, rules = written.model.skeleton, EditsFile(rules=expected.clips)
    target = pairs[0].target.read_back(written.model)
    for pair, animation in zip(pairs, written.animations[-len(pairs) :], strict=True):
        given, name, fps = pair.given, pair.report.name, pair.report.fps
        translations, rotations, _ = animation.poses(skeleton, given.times, ON_A_KEY / fps)
        result = replace(pair.result, clip=KeyedClip(name, animation, skeleton, fps))  # sampled again only for a page
        try:
            with blaming(f"{written.file}, {name}"):
                proofs = prove(given.source, target, Clip(name, fps, translations, rotations), result.belt, result.hold)
        except InputError as error:
            proofs = [Finding("read", "fail", f"It is written, but not proved. {error}")]
        findings = (*proofs, *given.warnings, *_renamed(pair.report))
        findings = waive(findings, [*given.waivers, *rules.waivers(name)])
        yield replace(pair, report=replace(pair.report, findings=findings), result=result)


def _renamed(clip: RetargetedClip) -> Iterator[Finding]:
    if clip.name != clip.source_name:
        message = f'The name "{clip.source_name}" was taken, so that of {base_name(clip.source_file)} is "{clip.name}".'
        yield Finding("name", "warn", message)
