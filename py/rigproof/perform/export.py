"""A performance as performance.glb. The stand-ins of its cast are left out."""

from dataclasses import replace

import numpy as np

from rigproof.formats.gltf import write_glb
from rigproof.model import Model, Skeleton
from rigproof.perform.performance import Performance


def written_nodes(performance: Performance) -> dict[int, int]:
    """The number in the file of each node that is there."""
    stand_ins = {node for player in performance.scene.players.values() if player.casting for node in player.nodes}
    kept = (node for node in range(len(performance.model.skeleton.names)) if node not in stand_ins)
    return {node: number for number, node in enumerate(kept)}


def performance_glb(performance: Performance) -> bytes:
    model, clip, numbers = performance.model, performance.clip, written_nodes(performance)
    if not performance.placed:
        return write_glb(model, [clip])
    kept, old = list(numbers), model.skeleton
    names, parents = tuple(old.names[node] for node in kept), tuple(numbers.get(old.parents[node], -1) for node in kept)
    meshes = tuple(
        replace(mesh, joint_nodes=np.array([numbers[node] for node in mesh.joint_nodes.tolist()], np.int32))
        for mesh in model.meshes[: len(model.meshes) - len(performance.skins)]
    )
    return write_glb(
        Model(Skeleton(names, parents, old.translations[kept], old.rotations[kept], old.scales[kept]), meshes),
        [replace(clip, translations=clip.translations[:, kept], rotations=clip.rotations[:, kept])],
        [each.file.graft.moved(numbers[each.first]) for each in performance.placed],
        _credit(performance),
    )


def _credit(performance: Performance) -> str:
    """What each model says of its authors and its terms, which a copy of it must keep."""
    licences = {each.name: each.file.licence for each in performance.placed}
    lines = {name: (*each.authors, *each.copyright, *each.terms) for name, each in licences.items()}
    return "\n".join(f"{name}: {'; '.join(words)}" for name, words in lines.items() if words)
