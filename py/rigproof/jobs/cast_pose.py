"""The pose in which a character is measured for casting."""

from dataclasses import replace

import numpy as np

from rigproof.character.character import Character
from rigproof.character.reading import read_character
from rigproof.contacts.editing.twins import bind_pose_of
from rigproof.maths.quaternions import from_matrix
from rigproof.maths.transforms import nearest_rotation


def as_modelled(character: Character) -> Character:
    """A file that was saved in mid-stride has no flat soles and no square shoulders, so it is put in its bind pose."""
    document, rig, skeleton = character.document, character.rig, character.rest.skeleton
    if not rig.legs or (pose := bind_pose_of(rig, document.skins)) is rig.rest:
        return character
    local = np.linalg.pinv(np.concatenate([pose, np.eye(4)[None]])[list(skeleton.parents)]) @ pose
    rotations = from_matrix(nearest_rotation(local[:, :3, :3] * np.where(skeleton.scales < 0, -1.0, 1.0)[:, None]))
    moved = (pose != rig.rest).any(axis=(1, 2))[:, None]
    skeleton = replace(
        skeleton,
        translations=np.where(moved, local[:, :3, 3], skeleton.translations),
        rotations=np.where(moved, rotations, skeleton.rotations),
    )
    bound = replace(document, model=replace(document.model, skeleton=skeleton), animations=())
    rest, bone_map = read_character(bound, character.sidecar, character.forward)
    return replace(character, rest=rest, bone_map=bone_map) if bone_map.nodes == character.bone_map.nodes else character
