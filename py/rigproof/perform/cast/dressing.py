"""Adds the cast's own nodes and meshes to a recording of their stand-ins."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rigproof.maths.arrays import Floats
from rigproof.maths.quaternions import from_matrix, normalize
from rigproof.maths.transforms import plain
from rigproof.model import Clip, Marker, Model, Skeleton
from rigproof.perform.cast.model_file import PlacedModel, placed_skeleton
from rigproof.perform.cast.puppet import pose_puppet
from rigproof.perform.cast.secondary import add_secondary_motion
from rigproof.perform.cast.wiring import MARKED
from rigproof.perform.performance import Performance
from rigproof.perform.scene import Player

BLOCK_FRAMES = 768  # posed at a time, which bounds the memory of a long film


def dressed(bare: Performance, curls: Mapping[str, Floats]) -> Performance:
    """`curls` are (frames, hands), by actor."""
    skeletons, clips, placed = [bare.model.skeleton], [bare.clip], []
    for name, player in bare.scene.players.items():
        if casting := player.casting:
            file, first = bare.score.files.models[bare.score.actors[name].model or ""], sum(map(_size, skeletons))
            anchors = [casting.anchors[role] for role in (*player.limbs, *MARKED)]
            markers = [(anchor.label, anchor.node, anchor.frame[3]) for anchor in anchors]
            skeletons.append(placed_skeleton(name, file, casting.placement, markers))
            clips.append(_posed(bare, player, skeletons[-1], curls[name]))
            own = slice(1, 1 + _size(file.model.skeleton))
            add_secondary_motion(
                file.model, replace(clips[-1], **{key: each[:, own] for key, each in _tracks(clips[-1])})
            )
            placed.append(PlacedModel(name, file, range(first, first + _size(skeletons[-1]))))
    clip = Clip(bare.clip.name, bare.clip.fps, *(_joined(clips, key, 1) for key in ("translations", "rotations")))
    firsts = np.cumsum([0, *map(_size, skeletons)]).tolist()
    parents = [
        up if up < 0 else up + first for each, first in zip(skeletons, firsts, strict=False) for up in each.parents
    ]
    names = tuple(name for each in skeletons for name in each.names)
    skeleton = Skeleton(names, tuple(parents), clip.translations[0], clip.rotations[0], _joined(skeletons, "scales", 0))
    skins = tuple(part.mesh for each in placed for part in each.graft.parts)
    model = Model(skeleton, bare.model.meshes + skins, bare.model.solids)
    return _with_own_contacts(replace(bare, model=model, clip=clip, placed=tuple(placed), skins=skins))


def _size(skeleton: Skeleton) -> int:
    return len(skeleton.names)


def _tracks(clip: Clip) -> list[tuple[str, Any]]:
    return [("translations", clip.translations), ("rotations", clip.rotations)]


def _joined(parts: Sequence[Any], key: str, axis: int) -> Floats:
    return np.concatenate([getattr(part, key) for part in parts], axis=axis)


def _posed(bare: Performance, player: Player, own: Skeleton, curls: Floats) -> Clip:
    assert player.casting
    frames, puppet = bare.clip.frames, player.casting.puppet
    clip = Clip("", bare.clip.fps, np.tile(own.translations, (frames, 1, 1)), np.tile(own.rotations, (frames, 1, 1)))
    for first in range(0, frames, BLOCK_FRAMES):
        block = slice(first, first + BLOCK_FRAMES)
        world = bare.clip.world(bare.model.skeleton, block)[:, player.nodes]
        places, turns = (_batches(each) for each in (world[..., :3, 3], from_matrix(world[..., :3, :3])))
        pose = pose_puppet(puppet, places, turns, list(curls[block].T))
        for node, rotation in pose.rotations.items():
            clip.rotations[block, 1 + node] = normalize(np.stack(np.broadcast_arrays(*rotation), axis=-1))
        for node, translation in pose.translations.items():
            clip.translations[block, 1 + node] = np.stack(np.broadcast_arrays(*translation), axis=-1)
    return clip


def _batches(values: Floats) -> list[Any]:
    """From (frames, nodes, components): for each node, a tuple with an array for each component."""
    return [tuple(node) for node in np.ascontiguousarray(values.transpose(1, 2, 0))]


def _with_own_contacts(performance: Performance) -> Performance:
    """A cast actor's events are where its own markers are."""
    skeleton, events = performance.model.skeleton, performance.events
    nodes = {skeleton.names[node]: node for each in performance.placed for node in each.nodes}
    named = sorted({event.node for event in events} & nodes.keys())
    paths = dict(
        zip(named, performance.clip.trace(skeleton, [Marker(nodes[name]) for name in named], np.eye(3)), strict=True)
    )
    moved = (
        replace(each, position=plain(paths[each.node][each.frame])) if each.node in paths else each for each in events
    )
    return replace(performance, events=tuple(moved))
