"""A BVH or glTF file opened for its motion: its clips, the rigs in them, and what had to be assumed."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from posixpath import commonprefix

from rigproof.errors import ArgumentError, InputError, suggest
from rigproof.findings import Finding
from rigproof.formats.bvh import BvhDocument, is_bvh, read_bvh
from rigproof.formats.bvh.hierarchy import POSITIONS
from rigproof.formats.bvh.read import MAX_FPS, MIN_FPS
from rigproof.formats.gltf import Animation, GltfDocument
from rigproof.formats.gltf.container import unpack
from rigproof.formats.gltf.keyed_clip import KeyedClip
from rigproof.formats.input_file import InputFile
from rigproof.jobs.clip_units import metres_in, settle_scale
from rigproof.maths.arrays import Floats
from rigproof.maths.axes import AXES, nearest_axis
from rigproof.model import Clip, Skeleton
from rigproof.rig.measure import in_metres, rigs_in, rigs_of_clip, up_in, upright
from rigproof.rig.rig import Rig
from rigproof.rig.sidecar import read_sidecar, sidecar_file
from rigproof.rig.zero_pose import sketch_of

SPARSE_FPS = 10.0  # keys farther apart than this are poses, and the motion lies between them
SPARSE_CURVE_FPS = 23.0  # likewise, for CUBICSPLINE keys


@dataclass(frozen=True)
class Reading:
    """The options for reading a file. One that is None is found from the file."""

    units: float | None = None  # metres in one of the file's units
    height: float | None = None  # of the body, in metres
    up: str | None = None  # an axis, as "+Z"
    fps: float | None = None  # of a BVH file

    @classmethod
    def checked(
        cls,
        units: str | float | None = None,
        height: float | None = None,
        up: str | None = None,
        fps: float | None = None,
    ) -> "Reading":
        if height is not None and not 1e-6 < height < 1e6:
            raise ArgumentError(f"height must be a positive number of metres, not {height}")
        if fps is not None and not MIN_FPS <= fps <= MAX_FPS:
            raise ArgumentError(f"fps must be from {MIN_FPS:g} to {MAX_FPS:g}, not {fps:g}")
        if units is not None and height is not None:
            raise ArgumentError("units and height both set the scale. Give one of them")
        axis = None if up is None else ("+" + up.upper().replace("−", "-"))[-2:]
        if up is not None and (axis not in AXES or len(up) > 2):
            raise ArgumentError(f'up must be an axis, such as Y or Z, not "{up}"')
        return cls(None if units is None else metres_in(units), height, axis, fps)

    def over(self, other: "Reading") -> "Reading":
        scale = self if self.units or self.height else other
        return Reading(scale.units, scale.height, self.up or other.up, self.fps or other.fps)


@dataclass(frozen=True, eq=False)
class ClipFile:
    document: BvhDocument | GltfDocument
    names: tuple[str, ...]  # of its clips, each different
    rigs: tuple[Rig, ...]
    metres: float  # in one of its units
    up: str
    scale: Finding  # says how those two were settled
    notes: tuple[str, ...] = ()  # what was wrong with it or with the files beside it, and how that was taken
    rate_is_given: bool = False

    @property
    def skeleton(self) -> Skeleton:
        return self.document.skeleton if isinstance(self.document, BvhDocument) else self.document.model.skeleton

    @property
    def upright(self) -> Floats:
        return upright(self.up)

    @property
    def movable(self) -> frozenset[int] | None:
        """The nodes whose translation the file can animate; None for all."""
        if isinstance(self.document, BvhDocument):
            joints = enumerate(self.document.joints)
            return frozenset(node for node, joint in joints if set(POSITIONS) <= set(joint.channels))
        vrma = self.document.vrma
        return frozenset(node for role, node in vrma.bones.items() if role == "hips") if vrma else None

    def clip(self, number: int, whole: bool = True) -> Clip:
        """Unless it is `whole`, a glTF clip is sampled as it is read. That suits measuring, and not editing."""
        if isinstance(self.document, BvhDocument):
            return self.document.clip
        animation = self.document.animations[number]
        if whole:
            return replace(animation.clip(self.skeleton, sampling_rate(animation)), name=self.names[number])
        return KeyedClip(self.names[number], animation, self.skeleton, sampling_rate(animation))

    def chosen(self, name: str | Sequence[str] | None) -> list[int]:
        """All its clips, or those named. Blender's "Armature|Walk" answers to "walk" too."""
        if name is None:
            return list(range(len(self.names)))
        names, file = [name] if isinstance(name, str) else name, self.document.file
        return [find_clip(each, self.names, lambda cause, cure: InputError(file, cause, cure)) for each in names]


def find_clip(name: str, names: Sequence[str], error: Callable[[str, str], InputError]) -> int:
    for plain in (str, str.casefold, lambda each: each.rpartition("|")[2].casefold()):
        if len(matches := [number for number, each in enumerate(names) if plain(each) == plain(name)]) == 1:
            return matches[0]
    raise error(f'there is no clip called "{name}"', suggest(name, names))


def clip_names(data: bytes, file: str) -> list[str]:
    """What `contacts` and `lock` call a file's clips. Of a glTF file, only the JSON is read."""
    if is_bvh(data, file):
        return [read_bvh(data, file).clip.name]
    animations = unpack(data, file)[0].children("animations")
    return _distinct([entry.name(f"animation {number}") for number, entry in enumerate(animations)])


def _distinct(names: Sequence[str]) -> list[str]:
    seen, distinct = Counter[str](), []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct


def open_clips(source: InputFile, reading: Reading) -> ClipFile:
    data, file, sidecar = source.data, source.file, source.sidecar
    document: BvhDocument | GltfDocument
    if is_bvh(data, file):
        document = read_bvh(data, file, reading.fps)
        roles = read_sidecar(sidecar, sidecar_file(file), document.skeleton.names)
        names, found = [document.clip.name], rigs_of_clip(document.skeleton, document.clip, roles)
    else:
        document = source.gltf()
        roles = read_sidecar(sidecar, sidecar_file(file), document.model.skeleton.names)
        names = _distinct([animation.name for animation in document.animations])
        found = rigs_in(document, roles) if names else []
    if not found:
        scale = Finding.skipped("scale", "It has no legs to tell its size by.")
        return ClipFile(document, tuple(names), (), reading.units or 1.0, reading.up or "+Y", scale)
    up = reading.up or roles.up or _up(document, found[0])
    clip = document.clip if isinstance(document, BvhDocument) else None
    metres, scale = settle_scale(found[0], reading.units, reading.height, up, clip)
    actors = _distinct([_actor(rig) for rig in found]) if len(found) > 1 else [""]
    rigs = tuple(replace(in_metres(rig, metres, up), name=actor) for actor, rig in zip(actors, found, strict=True))
    notes = document.notes if isinstance(document, BvhDocument) else document.losses
    return ClipFile(document, tuple(names), rigs, metres, up, scale, notes, bool(reading.fps))


def sampling_rate(animation: Animation) -> float:
    """A lock writes straight lines between its frames, so a curve needs enough of them to stay one."""
    rate, curved = animation.key_rate(), any(track.interpolation == "CUBICSPLINE" for track in animation.tracks)
    sparse = rate < (SPARSE_CURVE_FPS if curved else SPARSE_FPS)
    return rate * math.ceil(24 / rate) if sparse else rate


def _up(document: BvhDocument | GltfDocument, rig: Rig) -> str:
    if isinstance(document, BvhDocument):
        return up_in(rig, [document.clip])
    if nearest_axis(rig.up) == "+Y":
        return "+Y"
    return up_in(rig, [sketch_of(animation, document.model.skeleton) for animation in document.animations[:4]])


def _actor(rig: Rig) -> str:
    """What the names of its bones begin with; or else the name of its top bone."""
    names = [rig.label(node) for node in rig.skeleton.order if node in rig.nodes]
    return commonprefix(names).rstrip("_:|. -") or names[0]
