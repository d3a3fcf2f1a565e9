"""Adds the nodes and meshes of a score's models to a recording of their stand-ins."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rigproof.maths.arrays import Floats
from rigproof.maths.transforms import plain
from rigproof.model import Clip, Marker, Model, Skeleton
from rigproof.perform.cast.closing import closed, openings
from rigproof.perform.cast.model_file import PlacedModel, placed_skeleton
from rigproof.perform.cast.posing import own_clip
from rigproof.perform.cast.prop_model import moved_to
from rigproof.perform.cast.wiring import MARKED
from rigproof.perform.performance import Performance
from rigproof.perform.stage.furnishing import on_the_floor, yaw_of

CLOSING_PASSES = 2  # a hand may lie on a head that the first one moved


def dressed(bare: Performance, details: Mapping[str, Floats]) -> Performance:
    """`details` are by actor, as `own_clip` takes them."""
    posed: dict[str, Clip] = {}
    moved, performance = bare, _dressed(bare, details, posed)
    for done in range(CLOSING_PASSES):
        if not (left_open := list(openings(bare, performance, not done))):
            break
        for opening in left_open:
            moved = closed(moved, opening)
            posed.pop(opening.who, None)
        performance = _dressed(moved, details, posed)
    return performance


def _dressed(bare: Performance, details: Mapping[str, Floats], posed: dict[str, Clip]) -> Performance:
    """`posed` has the clips that are already posed, by actor, and is given the others."""
    skeletons, clips, placed = [bare.model.skeleton], [bare.clip], []
    for name, player in bare.scene.players.items():
        if casting := player.casting:
            file, first = bare.score.files.models[bare.score.actors[name].model or ""], sum(map(_size, skeletons))
            anchors = [casting.anchors[role] for role in (*player.limbs, *MARKED)]
            markers = [(anchor.label, anchor.node, anchor.frame[3]) for anchor in anchors]
            skeletons.append(placed_skeleton(name, file, casting.placement, markers))
            if name not in posed:
                posed[name] = own_clip(bare, name, file, skeletons[-1], details[name])
            clips.append(posed[name])
            placed.append(PlacedModel(name, file, range(first, first + _size(skeletons[-1]))))
    carriers = {}
    for name, described in bare.score.modelled.items():
        file, first = bare.score.files.models[described.model or ""], sum(map(_size, skeletons))
        placement = bare.score.files.placements[name]
        if prop := bare.scene.props.get(name):
            carriers[first] = prop.node
        else:
            placement = moved_to(placement, on_the_floor(described, bare.scene.terrain), yaw_of(described))
        skeletons.append(own := placed_skeleton(f"{name.replace('.', '_')}_part", file, placement, ()))
        clips.append(
            Clip(
                "",
                bare.clip.fps,
                *(np.tile(each, (bare.clip.frames, 1, 1)) for each in (own.translations, own.rotations)),
            )
        )
        placed.append(PlacedModel(name, file, range(first, first + _size(own))))
    clip = Clip(bare.clip.name, bare.clip.fps, *(_joined(clips, key, 1) for key in ("translations", "rotations")))
    firsts = np.cumsum([0, *map(_size, skeletons)]).tolist()
    parents = [
        up if up < 0 else up + first for each, first in zip(skeletons, firsts, strict=False) for up in each.parents
    ]
    parents = [carriers.get(node, up) for node, up in enumerate(parents)]
    names = tuple(name for each in skeletons for name in each.names)
    skeleton = Skeleton(names, tuple(parents), clip.translations[0], clip.rotations[0], _joined(skeletons, "scales", 0))
    skins = tuple(part.mesh for each in placed for part in each.graft.parts)
    model = Model(skeleton, bare.model.meshes + skins, bare.model.solids)
    return _with_own_contacts(replace(bare, model=model, clip=clip, placed=tuple(placed), skins=skins))


def _size(skeleton: Skeleton) -> int:
    return len(skeleton.names)


def _joined(parts: Sequence[Any], key: str, axis: int) -> Floats:
    return np.concatenate([getattr(part, key) for part in parts], axis=axis)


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
