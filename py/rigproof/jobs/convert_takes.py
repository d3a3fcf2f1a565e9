"""A file's clip read as a take to edit, and edited takes put back into a glTF file."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from rigproof.contacts.editing.mirror import other_side
from rigproof.contacts.editing.take import ON_A_FRAME, Curves, Take
from rigproof.contacts.editing.wishes import Trim, Wishes
from rigproof.errors import InputError
from rigproof.formats.bvh import BvhDocument
from rigproof.formats.gltf import Animation, GltfDocument
from rigproof.formats.gltf.channels import OtherChannel, other_channels
from rigproof.formats.gltf.editor import Draft
from rigproof.formats.gltf.limits import MAX_CLIP_TRANSFORMS
from rigproof.formats.gltf.rekeying import Keys, set_keys
from rigproof.formats.gltf.vrm import VRMA
from rigproof.jobs.clip_files import ClipFile, sampling_rate
from rigproof.model import Clip, Skeleton

CURVE_SAMPLES = 2  # of a spline for each frame that is asked for, so that resampling it cuts no corner


@dataclass(frozen=True, eq=False)
class Loaded:
    """One clip, whole."""

    take: Take
    fps: float  # at which `contacts` counts its frames. The take may be finer, and begin sooner
    frames: int  # likewise
    animation: Animation | None = None  # the tracks that move nodes
    begins: float = 0.0  # seconds
    sided: Mapping[int, tuple[str, ...]] = field(default_factory=dict)  # the names of morph targets, by channel


def load(opened: ClipFile, number: int, draft: Draft | None, wishes: Wishes) -> Loaded:
    document, skeleton = opened.document, opened.skeleton
    if isinstance(document, BvhDocument) or draft is None:
        clip = opened.clip(number)
        return Loaded(Take.of(clip), clip.fps, clip.frames)
    given, face = document.animations[number], document.vrma.face_nodes if document.vrma else frozenset[int]()
    others = list(other_channels(draft.root.at("animations", number), draft.accessors, face))
    moving = replace(given, tracks=tuple(track for track in given.tracks if track.node not in face))
    every = replace(given, tracks=(*moving.tracks, *(each.track for each in others)))
    counted = given if given.span[1] > given.span[0] else every
    fps = sampling_rate(counted)
    rate = fps * math.ceil(sampling_rate(every) / fps - ON_A_FRAME) if _is_finer(others, fps) else fps
    if wishes.fps and not wishes.despike and any(each.interpolation == "CUBICSPLINE" for each in every.tracks):
        rate *= math.ceil(CURVE_SAMPLES * wishes.fps / rate)
    times, snap = every.frame_times(skeleton, rate)
    translations, rotations, scales = moving.poses(skeleton, times, snap)
    scaled = any(track.path == "scale" for track in moving.tracks)
    take = Take(
        Clip(opened.names[number], rate, translations, rotations, scales if scaled else None),
        (times - counted.span[0]) * fps,
        {each.number: _curves(each, times, snap) for each in others},
        frozenset(
            (each.node, each.path)
            for each in moving.tracks
            if each.interpolation == "STEP" and np.ptp(each.values, axis=0).any()
        ),
    )
    sided = {each.number: each.names for each in others if each.names}
    return Loaded(take, fps, len(counted.frame_times(skeleton, fps)[0]), moving, every.span[0], sided)


def _is_finer(others: list[OtherChannel], fps: float) -> bool:
    """Has one of them more keys a second than the body, as lip sync often has?"""
    return any(len(each.track.times) - 2 > np.ptp(each.track.times) * fps for each in others)


def _curves(channel: OtherChannel, times: np.ndarray, snap: float) -> Curves:
    values, kind = channel.track.sample(times, snap), channel.track.path
    values = values[:, None] if kind == "rotation" else values[..., None]
    return Curves(kind, values, np.full(values.shape[1], channel.track.interpolation == "STEP"))


def trimmed(loaded: Loaded, trim: Trim, file: str) -> Take:
    """An end beyond the clip's is the clip's."""
    (first, last), take = trim.frames(loaded.fps), loaded.take
    half = loaded.fps / take.clip.fps / 2
    start, stop = np.searchsorted(take.sources, (first - half if first else -math.inf, last + half)).tolist()
    if start >= stop:
        seconds = (loaded.frames - 1) / loaded.fps
        cause = f'the trim begins after "{take.clip.name}" has ended'
        raise InputError(file, cause, f"It has frames 0 to {loaded.frames - 1}, which last {seconds:.4g} s.")
    return take.cut(start, stop - 1)


def require_room(take: Take, fps: float, file: str) -> None:
    frames, nodes = round(take.clip.frames * fps / take.clip.fps), take.clip.rotations.shape[1]
    if frames * nodes > MAX_CLIP_TRANSFORMS:
        cause = (
            f"at {fps:g} fps, its {frames:,} frames of {nodes:,} nodes are over the limit of {MAX_CLIP_TRANSFORMS:,}"
        )
        raise InputError(file, cause, "Trim it, or choose a lower rate.")


def is_retimed(loaded: Loaded, take: Take) -> bool:
    return take.clip.fps != loaded.take.clip.fps or not np.array_equal(take.sources, loaded.take.sources)


def key_times(loaded: Loaded, take: Take, whole: bool) -> np.ndarray:
    return np.arange(take.clip.frames) / take.clip.fps + (0.0 if whole else loaded.begins)


def store(draft: Draft, number: int, skeleton: Skeleton, loaded: Loaded, take: Take, whole: bool) -> None:
    """Unless `whole`, only the tracks that changed get new keys. If it is, all do, and they begin at zero."""
    times = key_times(loaded, take, whole)
    keys = list(_node_keys(skeleton, loaded, take, whole))
    for channel, curves in take.others.items():
        if whole or (curves.values != loaded.take.others[channel].values).any():
            keys.append(Keys(channel, curves.values.reshape(len(times), -1), bool(curves.stepped.all())))
    set_keys(draft, number, skeleton, times, keys)


def _node_keys(skeleton: Skeleton, loaded: Loaded, take: Take, whole: bool) -> Iterator[Keys]:
    old, new = loaded.take.clip, take.clip
    keyed = {(track.node, track.path) for track in loaded.animation.tracks} if loaded.animation and whole else set()
    for path, rest, was, now in (
        ("translation", skeleton.translations, old.translations, new.translations),
        ("rotation", skeleton.rotations, old.rotations, new.rotations),
        ("scale", skeleton.scales, old.scales, new.scales),
    ):
        for node, is_changed in enumerate(() if now is None else (now != (rest if whole else was)).any(axis=(0, 2))):
            if now is not None and (is_changed or (node, path) in keyed):
                yield Keys((node, path), now[:, node], (node, path) in take.stepped)


def mirror_face(draft: Draft, document: GltfDocument, number: int, take: Take) -> Take:
    """A VRM animation's gaze goes the other way, and a wink to the other eye. The channels are pointed there."""
    if not document.vrma:
        return take
    channels, others = draft.root.at("animations", number).children("channels"), dict(take.others)
    names = {node: name for name, node in document.vrma.expressions.items()}
    for channel, curves in take.others.items():
        target = channels[channel].child("target").value
        if curves.kind == "rotation":
            others[channel] = replace(curves, values=curves.values * (1.0, -1.0, -1.0, 1.0))
        elif (name := names.get(target.get("node", -1))) and (other := other_side(name)) != name:
            target["node"] = _expression_node(draft, name, other)
    return replace(take, others=others)


def _expression_node(draft: Draft, name: str, other: str) -> int:
    """That of the expression on the other side, which is added if the file has only the one."""
    tables = draft.root.child("extensions").child(VRMA).child("expressions")
    table = next(each.value for each in map(tables.child, ("preset", "custom")) if name in each)
    if not isinstance(table.get(other), dict) or "node" not in table[other]:
        table[other] = {"node": draft.append("nodes", {"name": other})}
        for scene in draft.root.children("scenes")[:1]:
            scene.value["nodes"] = [*scene.items("nodes"), table[other]["node"]]
    return int(table[other]["node"])
