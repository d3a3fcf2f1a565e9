"""Takes as glTF animations."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rigproof.formats.fbx.geometry import Morph
from rigproof.formats.fbx.nodes import Nodes
from rigproof.formats.fbx.takes import Take
from rigproof.formats.gltf.write import Buffer, on_one_side

STILL = 1e-6  # in metres, or of a quaternion or a scale: less than this is a float32's rounding
_BLOCK = 2**17  # transforms that are worked out at once

_Track = tuple[int, str, NDArray[Any]]  # a node, a path, and (frames, width) values; one frame if it holds still


def write_animation(
    take: Take, nodes: Nodes, unused: set[int], morphs: Mapping[int, Sequence[Morph]], buffer: Buffer
) -> dict[str, Any] | None:
    """Only what differs from the rest pose gets a channel, so a take that never leaves that pose gives None."""
    tracks = [track for track in _node_tracks(take, nodes) if track[0] not in unused]
    tracks += _morph_tracks(take, morphs)
    if not tracks:
        return None
    if len(take.times) > 1 and not any(path != "weights" and len(values) > 1 for _, path, values in tracks):
        node, path, values = next((each for each in tracks if each[1] != "weights"), _at_rest(nodes, unused))
        tracks = [each for each in tracks if each[:2] != (node, path)]
        tracks.append((node, path, np.repeat(values, len(take.times), axis=0)))  # it gives the clip its frames
    inputs, samplers = dict[int, int](), []
    for _, path, values in tracks:
        if len(values) not in inputs:
            inputs[len(values)] = buffer.add(take.times[: len(values)], bounds=True)
        stored = on_one_side(values) if path == "rotation" else values.ravel() if path == "weights" else values
        samplers.append({"input": inputs[len(values)], "output": buffer.add(stored)})
    targets = ({"node": node, "path": path} for node, path, _ in tracks)
    channels = [{"sampler": number, "target": target} for number, target in enumerate(targets)]
    return {"name": take.name, "samplers": samplers, "channels": channels}


def _at_rest(nodes: Nodes, unused: set[int]) -> _Track:
    node = min(set(range(len(nodes.records))) - unused)
    return node, "translation", nodes.skeleton.translations[node, None]


def _node_tracks(take: Take, nodes: Nodes) -> Iterator[_Track]:
    if not take.values:
        return
    skeleton, step = nodes.skeleton, max(_BLOCK // len(nodes.records), 1)
    rests = {"translation": skeleton.translations, "rotation": skeleton.rotations, "scale": skeleton.scales}
    posed = [np.empty((len(take.times), *rest.shape), np.float32) for rest in rests.values()]
    for first in range(0, len(take.times), step):
        block = nodes.pose({key: values[first : first + step] for key, values in take.values.items()})
        for whole, part in zip(posed, block, strict=True):
            whole[first : first + step] = part
    for (path, rest), values in zip(rests.items(), posed, strict=True):
        moves = ~(np.ptp(values, axis=0).max(axis=1) <= STILL)
        for node in np.flatnonzero(moves | (np.abs(values[0] - rest).max(axis=1) > STILL)).tolist():
            yield node, path, values[:, node] if moves[node] else values[:1, node]


def _morph_tracks(take: Take, morphs: Mapping[int, Sequence[Morph]]) -> Iterator[_Track]:
    for node, targets in morphs.items():
        rest = np.array([morph.weight for morph in targets])
        weights = np.tile(rest, (len(take.times), 1))
        for column, morph in enumerate(targets):
            if morph.channel in take.morphs:
                weights[:, column] = morph.weights_at(take.morphs[morph.channel])
        if not (np.abs(weights - rest) <= STILL).all():
            yield node, "weights", weights
