"""New keys for the tracks of an animation that a clip has changed. Every other track keeps its bytes."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from rigproof.formats.gltf.accessors import COMPONENTS, WIDTHS
from rigproof.formats.gltf.animations import Animation, node_target
from rigproof.formats.gltf.editor import Draft
from rigproof.formats.gltf.entry import Entry
from rigproof.formats.gltf.nodes import write_transform
from rigproof.formats.gltf.write import on_one_side
from rigproof.maths.arrays import Floats
from rigproof.model import Clip, Skeleton


class Keys(NamedTuple):
    target: tuple[int, str] | int  # a node and its path, or the number of a channel that is there already
    values: Floats  # (keys, width)
    stepped: bool = False


def rekey(draft: Draft, number: int, animation: Animation, skeleton: Skeleton, old: Clip, new: Clip) -> None:
    """`old` is the animation as sampled. Each changed track gets a key on every frame; a stepped one stays stepped."""
    (first, last), keys = animation.span, []
    steps = {(track.node, track.path) for track in animation.tracks if track.interpolation == "STEP"}
    stepped = all(track.interpolation == "STEP" for track in animation.tracks)
    for path, was, now in (
        ("translation", old.translations, new.translations),
        ("rotation", old.rotations, new.rotations),
    ):
        for node in np.flatnonzero((was != now).any(axis=(0, 2))).tolist():
            moves_in_steps = (node, path) in steps and bool(np.ptp(was[:, node], axis=0).any())
            keys.append(Keys((node, path), now[:, node], stepped or moves_in_steps))
    set_keys(draft, number, skeleton, np.minimum(first + np.arange(new.frames) / new.fps, last), keys)


def set_keys(draft: Draft, number: int, skeleton: Skeleton, times: Floats, keys: Iterable[Keys]) -> None:
    """Gives these tracks of an animation those keys, and a channel where they have none."""
    entry = draft.root.at("animations", number)
    listed = entry.children("channels")
    channels = {node_target(channel): channel.value for channel in listed}
    uses = Counter(channel.value.get("sampler") for channel in listed)
    for target, values, stepped in keys:
        if isinstance(target, int):
            channel = listed[target].value
        else:
            node, path = target
            if "matrix" in (holder := draft.root.at("nodes", node)):  # glTF cannot animate a node with a matrix
                write_transform(holder, skeleton.translations[node], skeleton.rotations[node], skeleton.scales[node])
            channel = channels.get(target) or _new_channel(entry, node, path)
        stored = _as_stored(entry, channel, values)
        sampler = _own_sampler(entry, channel, uses)
        sampler.value["interpolation"] = "STEP" if stepped else "LINEAR"
        _store(draft, sampler, "input", ("times", number), times[:, None])
        _store(draft, sampler, "output", (number, channel["sampler"]), stored)


def _as_stored(animation: Entry, channel: dict[str, Any], values: Floats) -> Floats:
    """Morph weights are one list of numbers, and a pointer to a switch takes integers."""
    target = node_target(Entry(animation.file, channel, root=animation.root))
    if target:
        return on_one_side(values) if target[1] == "rotation" else values
    output = animation.at("samplers", int(channel["sampler"])).follow("output", "accessors")
    kind = "<f8" if output.value.get("normalized") else COMPONENTS[output.integer("componentType")]
    return values.reshape(-1, WIDTHS[output.text("type")]).astype(kind)


def _store(draft: Draft, sampler: Entry, key: str, how: tuple[str | int, ...], values: Floats) -> None:
    draft.rewrite(sampler, key, how, lambda: values)


def _new_channel(animation: Entry, node: int, path: str) -> dict[str, Any]:
    channel = {"sampler": -1, "target": {"node": node, "path": path}}
    animation.value["channels"].append(channel)
    return channel


def _own_sampler(animation: Entry, channel: dict[str, Any], uses: Counter[Any]) -> Entry:
    """The channel's sampler. A new one is made if it has none, or shares it with another channel."""
    samplers = animation.value["samplers"]
    if channel["sampler"] < 0 or uses[channel["sampler"]] > 1:
        uses[channel["sampler"]] -= 1
        channel["sampler"] = len(samplers)
        samplers.append({})
    return animation.at("samplers", int(channel["sampler"]))
