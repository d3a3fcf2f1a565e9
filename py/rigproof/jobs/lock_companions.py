"""The sidecar and the contacts file of an input, as they must read beside what `lock` or `convert` writes."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from rigproof.formats.bvh import BvhDocument
from rigproof.formats.bvh.read import clip_name
from rigproof.formats.gltf import Decoders
from rigproof.formats.input_file import InputFile
from rigproof.formats.roster import READING_KEYS
from rigproof.formats.text import read_json
from rigproof.jobs.clip_files import ClipFile, Reading
from rigproof.jobs.clip_opening import Opened, open_as_said
from rigproof.jobs.clip_writing import Format, Written
from rigproof.jobs.contact_edits import VERSION, EditsFile, base_name, editable_json, label
from rigproof.maths.axes import AXES, nearest_axis
from rigproof.rig.rig import Rig
from rigproof.rig.roles import ROLES
from rigproof.rig.sidecar import VERSION as SIDECAR_VERSION
from rigproof.rig.sidecar import sidecar_file

_OF_THE_MESH = ("found", "old_names", "role_nodes", "sockets")  # a sidecar's keys that mean nothing for a bare skeleton


class Companions(NamedTuple):
    """The bytes of a file's NAME.contacts.json and NAME.rig.json."""

    edits: bytes | None = None
    sidecar: bytes | None = None

    def over(self, others: "Companions") -> "Companions":
        return Companions(*(other if own is None else own for own, other in zip(self, others, strict=True)))


def reopened(
    written: Written, output: str, carried: Companions, present: Companions, decoders: Decoders | None
) -> tuple[Opened, Companions]:
    """The written file and its companions. A skeleton that has lost its mesh may newly need a sidecar."""

    def opened(carried: Companions) -> tuple[Opened, Companions]:
        edits, sidecar = carried.over(present)
        return open_as_said(InputFile(written.data, output, None, decoders, sidecar), Reading(), edits), carried

    def found(back: Opened) -> int:
        return sum(any(_same_legs(own, each) for each in back.clips.rigs) for own in written.rigs)

    first = opened(carried)
    if carried.over(present).sidecar is not None or found(first[0]) == len(written.rigs):
        return first
    named = opened(carried._replace(sidecar=sidecar_of_roles(written.rigs[0], {})))
    return max(first, named, key=lambda each: found(each[0]))


def _same_legs(one: Rig, other: Rig) -> bool:
    ours, theirs = ({(leg.role, leg.hip, leg.knee, leg.ankle) for leg in each.legs} for each in (one, other))
    return ours == theirs


def as_no_loop(edits: bytes | None, output: str) -> bytes:
    said = (
        {"version": VERSION, "file": base_name(output)} if edits is None else EditsFile.read(edits, output).source.value
    )
    return editable_json(said | {"loop": False})


def carried_sidecar(sidecar: bytes | None, opened: ClipFile, written: Written, to: Format) -> bytes | None:
    """Byte for byte, unless another format gives the joints other names or the file other axes."""
    from_bvh = isinstance(opened.document, BvhDocument)
    if sidecar is None or from_bvh == (to == "bvh"):
        return sidecar
    stored = read_json(sidecar, sidecar_file(opened.document.file)).value
    if not from_bvh:
        kept = {key: value for key, value in stored.items() if key not in _OF_THE_MESH}
        return sidecar_of_roles(written.rigs[0], kept) if written.rigs else None
    axes = {key: axis for key in ("up", "facing") if (axis := ("+" + str(stored.get(key)).upper())[-2:]) in AXES}
    turned = stored | {key: nearest_axis(opened.upright @ AXES[axis]) for key, axis in axes.items()}
    return sidecar if turned == stored else editable_json(turned)


def sidecar_of_roles(rig: Rig, stored: Mapping[str, Any]) -> bytes:
    """`stored`, with the figure's own roles."""
    roles: dict[str, str | None] = {role: None for role, bone in stored.get("roles", {}).items() if bone is None}
    roles |= {role: rig.skeleton.names[node] for role, node in rig.skeleton.roles.items() if role in ROLES}
    body = {"body": "quadruped"} if any(leg.role == "leftHand" for leg in rig.legs) else {}
    return editable_json({"version": SIDECAR_VERSION, **body, **stored, "roles": roles})


def carried_edits(
    edits: bytes | None, reading: Reading, opened: ClipFile, numbers: Sequence[int], to: Format, output: str
) -> bytes | None:
    """What the contacts file and the options said, and the written file cannot say itself. None if that is nothing."""
    said, from_bvh = EditsFile.read(edits, opened.document.file), isinstance(opened.document, BvhDocument)
    baked = from_bvh and to == "glb"  # in metres, with Y up
    given = {} if baked else {key: value for key in READING_KEYS[:3] if (value := getattr(reading, key)) is not None}
    head = {"version": VERSION, "file": base_name(output)}
    if edits is None:
        return editable_json(head | given) if given else None
    rest = {key: value for key, value in said.source.value.items() if key not in (*READING_KEYS, "file")}
    if to == "bvh" and not from_bvh:
        given = given if reading.units or reading.height else given | {"units": "m"}
        rest["clips"] = _of_one_clip(said, opened, numbers[0], output)
    elif from_bvh == (to == "bvh") and reading == said.reading() and len(opened.rigs) < 2:
        return edits
    elif to == "bvh":
        rest["clips"] = _of_one_clip(said, opened, numbers[0], output)
    return editable_json(head | given | rest)


def _of_one_clip(said: EditsFile, opened: ClipFile, number: int, output: str) -> dict[str, Any]:
    """A BVH file holds one clip, which is named after the file."""
    old, new, entries = opened.names[number], clip_name(output), said.entries(opened)
    actors = dict.fromkeys(("", *(rig.name for rig in opened.rigs)))
    return {label(new, actor): entries[label(old, actor)][1] for actor in actors if label(old, actor) in entries}
