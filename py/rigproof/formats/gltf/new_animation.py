"""A clip added to a file as one more animation. Nothing that the file had is changed or renumbered."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from rigproof.formats.gltf.editor import Draft
from rigproof.formats.gltf.entry import Entry
from rigproof.formats.gltf.nodes import write_transform
from rigproof.formats.gltf.write import on_one_side
from rigproof.maths.arrays import Floats
from rigproof.model import Clip, Skeleton


def add_animation(
    draft: Draft,
    skeleton: Skeleton,
    clip: Clip,
    times: Floats,
    translated: Iterable[int],
    rotated: Iterable[int],
    stepped: bool = False,
) -> Entry:
    """Keys those nodes at `times`, in seconds. A track that holds still gets two keys; the first track always gets all,
    so that the clip's rate can be read from the file.
    """
    animation: dict[str, Any] = {"name": clip.name, "channels": [], "samplers": []}
    entry = draft.root.at("animations", number := draft.append("animations", animation))
    tracks = [(node, "translation", clip.translations[:, node]) for node in translated]
    tracks += [(node, "rotation", on_one_side(clip.rotations[:, node])) for node in rotated]
    for index, (node, path, values) in enumerate(tracks):
        if "matrix" in (holder := draft.root.at("nodes", node)):  # glTF cannot animate a node with a matrix
            write_transform(holder, skeleton.translations[node], skeleton.rotations[node], skeleton.scales[node])
        stored = values.astype("<f4")
        is_still = bool(index and len(times) > 2 and (stored == stored[0]).all())
        keys = [0, -1] if is_still else slice(None)
        animation["channels"].append({"sampler": index, "target": {"node": node, "path": path}})
        animation["samplers"].append(sampler := {"interpolation": "STEP" if stepped else "LINEAR"})
        _store(draft, Entry(entry.file, sampler), "input", ("times", number, is_still), times[keys, None])
        _store(draft, Entry(entry.file, sampler), "output", (path, number, node), stored[keys])
    return entry


def _store(draft: Draft, sampler: Entry, key: str, how: tuple[str | int, ...], values: np.ndarray) -> None:
    draft.rewrite(sampler, key, how, lambda: values)
