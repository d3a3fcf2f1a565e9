"""The channels of an animation that move no node: morph weights, pointers, and a VRM animation's face."""

from collections.abc import Container, Iterator
from dataclasses import dataclass

from rigproof.formats.gltf.accessors import Accessors
from rigproof.formats.gltf.animations import Track, node_target, read_track
from rigproof.formats.gltf.entry import Entry


@dataclass(frozen=True, eq=False)
class OtherChannel:
    number: int  # in its animation
    track: Track  # its path is "rotation" for a gaze, or else "number"
    names: tuple[str, ...]  # of its morph targets, where the mesh has them


def other_channels(animation: Entry, accessors: Accessors, face_nodes: Container[int]) -> Iterator[OtherChannel]:
    ordered = set[int]()
    for number, channel in enumerate(animation.children("channels")):
        target = node_target(channel)
        if target is None or target[0] in face_nodes:
            node, path = target or (-1, "")
            track = read_track(animation, channel, node, path if path == "rotation" else "number", accessors, ordered)
            yield OtherChannel(number, track, _morph_names(channel.child("target"), track.stored.shape[1]))


def _morph_names(target: Entry, count: int) -> tuple[str, ...]:
    if (
        target.text("path") != "weights"
        or "node" not in target
        or "mesh" not in (node := target.follow("node", "nodes"))
    ):
        return ()
    mesh = node.follow("mesh", "meshes")
    for holder in (mesh, *mesh.children("primitives")):  # Unity's exporters put them on the primitive
        names = extras.get("targetNames") if isinstance(extras := holder.value.get("extras"), dict) else None
        if isinstance(names, list) and len(names) == count:
            return tuple(map(str, names))
    return ()
