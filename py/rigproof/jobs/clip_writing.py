"""Changed clips written as .bvh or .glb, whichever they came from."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from rigproof.formats.bvh import BvhDocument, read_bvh, rewrite_bvh, write_bvh
from rigproof.formats.gltf import GltfDocument, read_gltf, write_glb
from rigproof.formats.gltf.editor import Draft
from rigproof.formats.gltf.licence import read_licence
from rigproof.formats.gltf.rekeying import rekey
from rigproof.formats.input_file import InputFile
from rigproof.jobs.clip_files import ClipFile
from rigproof.maths.arrays import Floats
from rigproof.maths.quaternions import from_matrix
from rigproof.model import Clip, Model, Skeleton
from rigproof.rig.rig import Rig

Format = Literal["bvh", "glb"]
Changes = Mapping[int, tuple[Clip, Clip]]  # by the clip's number: as it was, and as it is to be


@dataclass(frozen=True, eq=False)
class Written:
    """A file, and the input's figures as they lie in it."""

    data: bytes
    rigs: tuple[Rig, ...]
    numbers: Mapping[int, int] | None = None  # of the input's nodes in it, where those are not their own
    basis: Floats | None = None  # from its space to the input's metres with Y up, where that is not the input's own


def as_bvh(opened: ClipFile, changes: Changes, error_deg: float) -> Written:
    """Of one clip. A rotation may be off by `error_deg` where that evens out its Euler curves."""
    [(_, clip)], document = changes.values(), opened.document
    if isinstance(document, BvhDocument):
        return Written(rewrite_bvh(document, clip, error_deg), opened.rigs)
    return as_new_bvh(opened, clip)


def as_new_bvh(opened: ClipFile, clip: Clip) -> Written:
    """Of a glTF file, only the bodies' joints."""
    document, rigs, old = opened.document, opened.rigs, opened.skeleton
    if isinstance(document, BvhDocument):
        ends = {node: joint for node, joint in enumerate(document.joints) if joint.is_end}
        tips = {joint.parent: clip.translations[0, node].tolist() for node, joint in ends.items()}
        data, numbers = write_bvh(old, clip, set(old.order) - set(ends), tips)
        skeleton = read_bvh(data, document.file, clip.fps).skeleton
        numbers |= {
            node: numbers[joint.parent] + 1 for node, joint in ends.items() if old.children[joint.parent] == (node,)
        }
        unturned = np.tile(np.eye(3), (len(old.order), 1, 1))
        return Written(data, tuple(rig.renumbered(skeleton, numbers, rig.basis, unturned) for rig in rigs), numbers)
    nodes = {node for rig in rigs for node in rig.nodes} or set(opened.skeleton.order)
    nodes |= {mark.node for rig in rigs for leg in rig.legs for mark in leg.sole}
    tips = {leg.sole[0].node: leg.sole[0].offset for rig in rigs for leg in rig.legs}
    data, numbers = write_bvh(opened.skeleton, clip, nodes, tips)
    skeleton, frames = read_bvh(data, document.file, clip.fps).skeleton, opened.skeleton.world()[:, :3, :3]
    return Written(data, tuple(rig.renumbered(skeleton, numbers, rig.basis, frames) for rig in rigs), numbers)


def as_glb(opened: ClipFile, changes: Changes, source: InputFile) -> Written:
    document, rigs = opened.document, opened.rigs
    if isinstance(document, GltfDocument):
        draft = source.editor()
        for number, (old, new) in changes.items():
            rekey(draft, number, document.animations[number], opened.skeleton, old, new)
        return Written(draft.pack(), rigs)
    data = bvh_as_glb(opened, changes[0][1])
    skeleton = read_gltf(data, document.file).model.skeleton
    same, unturned = {node: node for node in skeleton.order}, np.tile(np.eye(3), (len(skeleton.order), 1, 1))
    rigs = tuple(rig.renumbered(skeleton, same, np.eye(3), unturned * opened.metres) for rig in rigs)
    return Written(data, rigs, basis=np.eye(3))


def read_back(written: ClipFile, number: int, like: Clip) -> Clip:
    """The clip that had that number, on the frames that it had."""
    if isinstance(written.document, BvhDocument):
        return replace(written.document.clip, name=like.name, fps=like.fps)
    animation = written.document.animations[number]
    times = animation.span[0] + np.arange(like.frames) / like.fps
    return Clip(like.name, like.fps, *animation.poses(written.skeleton, times, 0.02 / like.fps))


def bvh_as_glb(opened: ClipFile, clip: Clip) -> bytes:
    """In metres with Y up, as glTF must be. The nodes are the file's joints and End Sites, and one skin lists them."""
    old, metres = opened.skeleton, opened.metres
    names, parents, offsets = old.names, old.parents, old.translations * metres
    translations, rotations = clip.translations * metres, clip.rotations
    if opened.up != "+Y" or parents.count(-1) > 1:
        names, parents = (*names, "Scene"), (*(len(parents) if parent < 0 else parent for parent in parents), -1)
        offsets = np.insert(offsets, len(old.names), 0.0, axis=0)
        translations = np.insert(translations, len(old.names), 0.0, axis=1)
        rotations = np.insert(rotations, len(old.names), from_matrix(opened.upright), axis=1)
    skeleton = Skeleton.from_offsets(names, parents, offsets)
    skeleton.rotations[len(old.names) :] = rotations[0, len(old.names) :]
    draft = Draft(write_glb(Model(skeleton), [Clip(clip.name, clip.fps, translations, rotations)]), clip.name)
    draft.append("skins", {"name": clip.name, "joints": list(range(len(names)))})
    if credit := credit_of(opened):
        draft.root.value["asset"]["copyright"] = "\n".join(credit)
    return draft.pack()


def credit_of(opened: ClipFile) -> list[str]:
    """The lines that say who made it and on what terms."""
    if isinstance(opened.document, BvhDocument):
        return [line.lstrip("#/ ") for line in opened.document.comments]
    licence = read_licence(opened.document.json)
    return [*licence.authors, *licence.copyright, *licence.terms]
