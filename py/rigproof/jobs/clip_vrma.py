"""Clips written as a VRM animation: afresh from any biped, or in the .vrma that they came from."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rigproof.errors import InputError
from rigproof.formats.gltf import GltfDocument
from rigproof.formats.gltf.nodes import write_transform
from rigproof.formats.gltf.rekeying import Keys, set_keys
from rigproof.formats.gltf.write_vrma import write_vrma
from rigproof.formats.input_file import InputFile
from rigproof.jobs.clip_files import ClipFile
from rigproof.jobs.clip_writing import Written, credit_of
from rigproof.maths.quaternions import from_matrix, to_matrix
from rigproof.maths.transforms import moved, nearest_rotation
from rigproof.model import Clip
from rigproof.rig.humanoid import Humanoid, why_no_humanoid
from rigproof.rig.measure_bones import measure_bones
from rigproof.rig.mirrored import unmirrored
from rigproof.rig.rig import Rig

LOWEST_HIPS = 0.25  # of a leg: hips that rest lower than this are not standing on the ground


def humanoid_in(opened: ClipFile) -> Rig:
    """Raises InputError unless the file has one body, and that is a biped."""
    file, rigs = opened.document.file, opened.rigs
    if len(rigs) > 1:
        raise InputError(file, f"it has {len(rigs)} bodies, and a VRM animation holds one", "Export them apart.")
    if why := why_no_humanoid(rigs[0]) if rigs else "no legs were found in it":
        cure = "Write .glb or .bvh; or if it is a biped, name its bones in a NAME.rig.json beside it."
        raise InputError(file, f"a VRM animation is of a biped, and {why}", cure)
    return rigs[0]


def as_vrma(opened: ClipFile, clips: Sequence[Clip]) -> Written:
    bones = measure_bones(unmirrored(humanoid_in(opened)))
    humanoid = Humanoid(bones)
    data = write_vrma(humanoid.skeleton, [*map(humanoid.clip, clips)], "\n".join(credit_of(opened)))
    return Written(data, (), humanoid.numbers, bones.heading)


def is_vrma(opened: ClipFile) -> bool:
    return isinstance(opened.document, GltfDocument) and opened.document.vrma is not None


def playable(source: InputFile, opened: ClipFile) -> InputFile:
    """A .vrma whose hips rest at the origin cannot be played, since players divide by their height.

    It is given a T-pose on the ground to rest in. Its nodes move as they did.
    """
    document, rig = opened.document, next(iter(opened.rigs), None)
    if not isinstance(document, GltfDocument) or not rig or why_no_humanoid(rig) or "hips" not in rig.roles:
        return source
    old, hips = opened.skeleton, rig.roles["hips"]
    if (rig.basis @ old.world()[hips, :3, 3])[1] > LOWEST_HIPS * rig.leg_length:
        return source
    bones, draft = measure_bones(rig), source.editor()
    into_body, frames = (
        nearest_rotation(bones.to_body[:3, :3]),
        {each.node: each.frame for each in bones.by_name.values()},
    )
    new, world = replace(old, translations=old.translations.copy(), rotations=old.rotations.copy()), {-1: np.eye(3)}
    for node in old.order:
        parent = world[old.parents[node]]
        if node in frames:
            wanted = frames[node].T @ into_body @ nearest_rotation(rig.rest[node, :3, :3])
            new.rotations[node] = from_matrix(parent.T @ wanted)
        world[node] = parent @ to_matrix(new.rotations[node])
    above = np.eye(4) if old.parents[hips] < 0 else new.world()[old.parents[hips]]
    new.translations[hips] = moved(np.linalg.pinv(above), Humanoid(bones).skeleton.translations[0] * rig.metre)
    held = [
        (hips, "translation", old.translations[hips]),
        *((node, "rotation", old.rotations[node]) for node in frames),
    ]
    for number, animation in enumerate(document.animations):
        keyed = {(track.node, track.path) for track in animation.tracks}
        keys = [Keys((node, path), value[None]) for node, path, value in held if (node, path) not in keyed]
        set_keys(draft, number, old, np.array(animation.span[:1]), keys)
    for node in {hips, *frames}:
        write_transform(draft.root.at("nodes", node), new.translations[node], new.rotations[node], old.scales[node])
    return source.holding(draft.pack())
