"""A file of clips, analysed once for any number of characters."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from rigproof.errors import InputError, suggest
from rigproof.findings import Finding
from rigproof.formats.bvh.read import clip_name
from rigproof.formats.gltf import GltfDocument
from rigproof.formats.gltf.licence import Licence, read_licence
from rigproof.formats.roster import Waiver, is_named
from rigproof.jobs.clip_files import ClipFile, Reading, find_clip
from rigproof.jobs.clip_opening import open_as_said
from rigproof.jobs.contact_edits import EditsFile, label
from rigproof.jobs.contacts import NO_LEGS, read_finding
from rigproof.jobs.parcel import Parcel
from rigproof.maths.arrays import Floats
from rigproof.retarget.shape import Shape, measure_shape
from rigproof.retarget.source import Source, analyse
from rigproof.retarget.transfer import refusal
from rigproof.rig.bones import Bones
from rigproof.rig.measure_bones import measure_bones
from rigproof.rig.mirrored import unmirrored
from rigproof.rig.rig import Rig
from rigproof.rig.roles import opposite


@dataclass(frozen=True, eq=False)
class LibraryClip:
    name: str
    source: Source
    times: Floats  # of its frames, in seconds, as its file has them
    stepped: bool  # its poses are held until the next, and not blended
    warnings: tuple[Finding, ...]  # on how it was read
    waivers: Sequence[Waiver]


@dataclass(frozen=True, eq=False)
class Library:
    """It can be pickled."""

    file: str
    names: tuple[str, ...] = ()  # of all its clips, chosen or not
    clips: tuple[LibraryClip, ...] = ()
    unusable: Mapping[str, InputError] = field(default_factory=dict)  # the chosen clips that cannot be read
    licence: Licence = field(default_factory=Licence)
    owner_allows: bool = False


def read_library(parcel: Parcel, reading: Reading, wanted: Sequence[str] | None = None) -> Library:
    """`wanted` are names or globs of clips; those that this file lacks are passed over. It may have no clips at all."""
    file = parcel.source.file
    opened, said, _ = open_as_said(parcel.source, reading, parcel.edits, parcel.expected.clips)
    names = _names(opened)
    numbers = range(len(names)) if wanted is None else chosen_clips(names, wanted)
    bodies = {rig: measure_bones(unmirrored(rig)) for rig in opened.rigs if not refusal(rig, rig)} if numbers else {}
    if numbers and not bodies:
        cause = refusal(opened.rigs[0], opened.rigs[0]) if opened.rigs else "no legs were found in it"
        raise InputError(file, f"it cannot be retargeted: {cause}", NO_LEGS.cure if not opened.rigs else "")
    model = opened.document.model if isinstance(opened.document, GltfDocument) else None
    shapes = {rig: measure_shape(bones.rig, model) for rig, bones in bodies.items() if rig.body == "biped"}
    clips, unusable = list[LibraryClip](), dict[str, InputError]()
    for number in numbers:
        try:
            clips += _analysed(opened, said, number, bodies, shapes)
        except InputError as error:
            unusable[names[number]] = error
    return Library(file, names, tuple(clips), unusable, _licence(opened), bool(parcel.expected.owner_allows))


def _names(opened: ClipFile) -> tuple[str, ...]:
    """A file's only clip, if it has no name, is named after the file, as a BVH file's is."""
    document = opened.document
    if isinstance(document, GltfDocument) and len(opened.names) == 1 and not document.json["animations"][0].get("name"):
        return (clip_name(document.file),)
    return opened.names


def _licence(opened: ClipFile) -> Licence:
    """A BVH file has only its comments to state one in."""
    if isinstance(opened.document, GltfDocument):
        return read_licence(opened.document.json)
    return Licence(copyright=tuple(line.lstrip("#/ ") for line in opened.document.comments))


def chosen_clips(names: Sequence[str], wanted: Sequence[str]) -> list[int]:
    """A name is taken as `contacts` takes it, or else as a glob."""

    def matches(pattern: str) -> list[int]:
        with suppress(InputError):
            return [find_clip(pattern, names, InputError)]
        return [number for number, name in enumerate(names) if is_named(name, pattern)]

    return list(dict.fromkeys(number for pattern in wanted for number in matches(pattern)))


def require_clips(wanted: Sequence[str] | None, names: Sequence[str], where: str) -> None:
    """Raises InputError unless each of `wanted` is among `names`, which are those of all the files."""
    for pattern in wanted or ():
        if not chosen_clips(names, [pattern]):
            raise InputError(where, f'there is no clip called "{pattern}"', suggest(pattern, names))


def _analysed(
    opened: ClipFile, said: EditsFile, number: int, bodies: Mapping[Rig, Bones], shapes: Mapping[Rig, Shape]
) -> Iterator[LibraryClip]:
    """One for each figure that the clip moves. Where there are several, each is named after its figure."""
    clip, rigs = opened.clip(number, whole=False), list(bodies)
    times, stepped = np.arange(clip.frames) / clip.fps, False
    if isinstance(opened.document, GltfDocument):
        animation = opened.document.animations[number]
        times, keyed = (
            np.minimum(animation.span[0] + times, animation.span[1]),
            {each.node for each in animation.tracks},
        )
        stepped = bool(keyed) and all(track.interpolation == "STEP" for track in animation.tracks)
        rigs = [rig for rig in rigs if keyed.intersection(rig.nodes)] or rigs[:1]
    for rig in rigs:
        edits, bones = said.edits(opened, clip.name, rig, clip.frames), bodies[rig]
        if bones.rig is not rig:  # it is mirrored
            edits = replace(edits, feet={opposite(role): own for role, own in edits.feet.items()})
        source = analyse(bones.rig, clip, edits, bones)
        source = source.with_touches(shapes[rig]) if rig in shapes else source
        read = (opened.scale, read_finding(opened, source.footwork))
        warnings = tuple(each for each in read if each.status in ("warn", "fail"))
        name = label(_names(opened)[number], rig.name if len(rigs) > 1 else "")
        yield LibraryClip(name, source, times, stepped, warnings, said.waivers(clip.name))
