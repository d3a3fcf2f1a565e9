from dataclasses import replace

import numpy as np
import pytest

from rigproof.formats.bvh import read_bvh
from rigproof.formats.gltf import read_gltf
from support.fbx.text_files import apart, opened, vertices_at

# For each file: its reference poses, with their clips and their times from the take's start.
POSES = {
    "maya_kenney_character_7700_binary": {
        "maya_kenney_character_4": (0, 4 / 24),
        "maya_kenney_character_9": (0, 9 / 24),
    },
    "maya_game_sausage_7500_ascii_combined": {
        "maya_game_sausage_wiggle_10": (0, 9 / 24),
        "maya_game_sausage_spin_7": (1, 7 / 24),
        "maya_game_sausage_deform_8": (2, 8 / 24),
    },
    "max_transformed_skin_7500_binary": {"max_transformed_skin_5": (0, 5 / 30), "max_transformed_skin_15": (0, 0.5)},
}


@pytest.mark.parametrize("name", POSES)
def test_skinned_vertices_are_those_of_maya_and_3ds_max(samples, name):
    document = opened((samples / "fbx" / f"{name}.fbx").read_bytes())
    for reference, (clip, seconds) in POSES[name].items():
        lines = (samples / "fbx" / "reference" / f"{reference}.obj").read_text().splitlines()
        expected = np.array([line.split()[1:4] for line in lines if line.startswith("v ")], float) / 100
        expected = expected[:, [0, 2, 1]] * (1, 1, -1) if name.startswith("max") else expected
        assert apart(vertices_at(document, seconds, clip), expected) < 0.001 * np.ptp(expected, axis=0).max()


def test_the_knight_is_its_glb_once_it_too_is_cut_to_four_weights(samples, corpus):
    ours = opened((samples / "fbx/quaternius_knight.fbx").read_bytes())
    theirs = read_gltf((corpus / "characters/quaternius_knight.glb").read_bytes(), "knight.glb")
    cut = [replace(mesh, joints=mesh.joints[:, :4], weights=mesh.weights[:, :4]) for mesh in ours.model.meshes]
    ours = replace(ours, model=replace(ours.model, meshes=tuple(cut)))
    assert [(each.name, each.span) for each in ours.animations] == [
        (each.name, each.span) for each in theirs.animations
    ]
    for clip in (0, 11):
        assert apart(vertices_at(ours, 0.5, clip), vertices_at(theirs, 0.5, clip)) < 1e-4


def test_a_capture_is_its_bvh(samples):
    ours = opened((samples / "fbx/cmu_01_01_jumps_turn.fbx").read_bytes())
    theirs = read_bvh((samples / "motion/cmu_01_01_jumps_turn.bvh").read_bytes(), "jumps.bvh")
    (clip,), names = ours.clips(), ("Hips", "LeftToeBase", "RightHand", "Head")
    assert (clip.frames, clip.fps) == (theirs.clip.frames, pytest.approx(theirs.clip.fps, rel=1e-4))
    first, second = (
        skeleton.world(each.translations[1::50], each.rotations[1::50])[:, [*map(skeleton.names.index, names)], :3, 3]
        for skeleton, each in ((ours.model.skeleton, clip), (theirs.skeleton, theirs.clip))
    )
    errors = np.abs(first - second) / 26  # of its height
    assert np.median(errors) < 1e-4
    assert errors.max() < 0.003  # the exporter left out keys that it took for redundant
