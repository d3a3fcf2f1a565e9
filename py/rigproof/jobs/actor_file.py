"""One actor of a performance as a file of its own, with the performance as a clip."""

from dataclasses import replace

import numpy as np

from rigproof.contacts.events import Event, is_heel_strike
from rigproof.formats.gltf import Decoders, write_glb
from rigproof.formats.gltf.editor import Draft
from rigproof.formats.gltf.entry import Entry
from rigproof.formats.gltf.new_animation import add_animation
from rigproof.formats.gltf.nodes import shown_nodes, write_transform
from rigproof.formats.gltf.skins import drop_wrong_skeleton
from rigproof.formats.gltf.vertices import expand_draco, normalise_weights
from rigproof.jobs import retarget_events
from rigproof.maths.arrays import Floats
from rigproof.model import Clip, Model, Skeleton, mesh_of
from rigproof.perform.cast.model_file import ModelFile, PlacedModel
from rigproof.perform.performance import Performance

SAME_SIZE = 1e-6  # a model that was scaled or turned by less than this is left as it is


def actor_glb(performance: Performance, actor: str, decoders: Decoders | None = None) -> bytes:
    """It moves as on the stage. Its nodes have their own names, and its contacts are events in the clip's `extras`.

    A cast actor is its own file with one more clip, so it keeps its other clips, morph targets and extensions.
    """
    placed = next((each for each in performance.placed if each.name == actor), None)
    events = [
        replace(each, node=each.node.removeprefix(f"{actor}_")) for each in performance.events if each.actor == actor
    ]
    draft, entry = (
        _cast(performance, placed, events, _valid(placed.file, decoders)) if placed else _built_in(performance, actor)
    )
    timed = retarget_events.timed_events(tuple(events), _times(performance.clip), 0, loops=False)
    for each, event in zip(timed, events, strict=True):  # an engine plays a step when the film does
        each["footfall"] = bool(event.sound) and (event.state == "plant" or is_heel_strike(event.part, event.state))
    entry.value["extras"] = {retarget_events.KEY: {"version": retarget_events.VERSION, "events": timed}}
    return draft.pack()


def _valid(file: ModelFile, decoders: Decoders | None) -> Draft:
    """With the weights that it was proved with, and no wrong root on a skin: an engine may refuse either fault."""
    draft = Draft(file.glb, file.path, None, decoders)
    if file.has_loose_weights:
        skinned = [primitive for primitive in draft.primitives() if "JOINTS_0" in primitive.child("attributes")]
        expand_draco(draft, skinned)
        for primitive in skinned:
            normalise_weights(draft, primitive, bind_the_rest=True)
    for skin in draft.root.children("skins"):
        drop_wrong_skeleton(draft, skin)
    return draft


def _times(clip: Clip) -> Floats:
    return np.arange(clip.frames) / clip.fps


def _built_in(performance: Performance, actor: str) -> tuple[Draft, Entry]:
    whole, nodes, bones = (
        performance.model,
        performance.scene.players[actor].nodes,
        performance.scene.plans[actor].bones,
    )
    clip = Clip(
        "performance",
        performance.clip.fps,
        performance.clip.translations[:, nodes],
        performance.clip.rotations[:, nodes],
    )
    skeleton = Skeleton(
        tuple(bones.names), tuple(bones.parents), clip.translations[0], clip.rotations[0], np.ones((len(nodes), 3))
    )
    solids = [replace(solid, node=solid.node - nodes[0]) for solid in whole.solids if solid.node in nodes]
    draft = Draft(write_glb(Model(skeleton, (mesh_of(actor, solids, skeleton),)), [clip]), f"{actor}.glb")
    return draft, draft.root.at("animations", 0)


def _cast(performance: Performance, placed: PlacedModel, events: list[Event], draft: Draft) -> tuple[Draft, Entry]:
    """Gives each of `events` the bone that carries its contact point, since the file has no node there."""
    skeleton, whole = placed.file.saved, performance.model.skeleton
    nodes, taken = (
        placed.nodes[1 : 1 + len(skeleton.names)],
        {each.name() for each in draft.root.children("animations")},
    )
    name = next(
        each for each in ("performance", *(f"performance ({n + 2})" for n in range(len(taken)))) if each not in taken
    )
    clip = Clip(
        name, performance.clip.fps, performance.clip.translations[:, nodes], performance.clip.rotations[:, nodes]
    )
    casting = performance.scene.players[placed.name].casting
    assert casting
    bones = {anchor.label: skeleton.names[anchor.node] for anchor in casting.anchors.values()}
    events[:] = [replace(each, node=bones[each.node]) for each in events]
    top = placed.nodes[0]
    if abs(whole.scales[top, 0] - 1) > SAME_SIZE or np.abs(whole.rotations[top, :3]).max() > SAME_SIZE:
        _hang_from(draft, skeleton, whole.translations[top], whole.rotations[top], whole.scales[top])
    translated = np.flatnonzero((clip.translations != skeleton.translations).any(axis=(0, 2))).tolist()
    rotated = np.flatnonzero((clip.rotations != skeleton.rotations).any(axis=(0, 2))).tolist()
    return draft, add_animation(draft, skeleton, clip, _times(clip), translated, rotated)


def _hang_from(draft: Draft, skeleton: Skeleton, translation: Floats, rotation: Floats, scale: Floats) -> None:
    """A new root, which takes the character to metres and stands it up."""
    roots = [node for node, parent in enumerate(skeleton.parents) if parent < 0]
    shown = sorted(set(roots) & set(shown_nodes(draft.root, skeleton)))
    top = draft.append("nodes", {"name": "performance", "children": shown})
    write_transform(draft.root.at("nodes", top), translation, rotation, scale)
    for scene in draft.root.children("scenes"):
        if set(shown) & set(scene.items("nodes")):
            scene.value["nodes"] = [top, *(node for node in scene.items("nodes") if node not in shown)]
