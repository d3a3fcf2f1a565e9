"""`--hold`: the two-handed hold in every frame of the written clip."""

import json
from dataclasses import replace

import numpy as np
import pytest

from rigproof.errors import InputError
from rigproof.examples.clips import as_centimetre_bvh, walk
from rigproof.formats.gltf import read_gltf
from rigproof.jobs.retarget import retarget
from rigproof.maths.quaternions import from_axis_angle, multiply
from rigproof.retarget.hold import fit_prop
from rigproof.retarget.proofs import prove
from rigproof.retarget.transfer import retarget_clip
from support.characters.figures import figure, figure_file, gesture, target_of

WALK = as_centimetre_bvh(*walk(cycles=1.0))
CROSSBOW = {"name": "crossbow", "stock": [0, 0, 0], "grip": [0, -0.05, 0.25], "foregrip": [0, -0.05, 0.4]}
SIDECAR = json.dumps({"version": 1, "prop": CROSSBOW | {"muzzle": [0, 0, 0.6]}}).encode()


def held(prop, build="plain", sidecar=None):
    report = retarget(WALK, "walk.bvh", figure_file(build), "figure.glb", hold=prop, onto_sidecar=sidecar)
    document = read_gltf(report.data, "out.glb")
    skeleton = document.model.skeleton
    paths = document.clips()[-1].world(skeleton)[..., :3, 3]
    return {each.id: each for each in report.clips[0].findings}, dict(
        zip(skeleton.names, paths.swapaxes(0, 1), strict=True)
    )


def test_the_hands_keep_a_level_aim_ahead_while_the_legs_walk():
    found, paths = held("rifle")
    assert {each.status for each in found.values()} <= {"pass", "skipped"}
    assert (found["hold"].status, "hand_gap" in found) == ("pass", False)
    between = paths["Hand.L"] - paths["Hand.R"]
    assert np.ptp(between, axis=0).max() < 0.002
    assert between[0, 2] > 0.15
    assert (paths["Hand.R"][:, 1] > 1.1).all()
    assert np.ptp((paths["Foot.L"] - paths["Foot.R"])[:, 2]) > 0.8


def test_the_sidecars_prop_is_held_by_its_name():
    found, paths = held("Crossbow", sidecar=SIDECAR)
    assert "crossbow" in found["hold"].message
    rifle = held("rifle", sidecar=SIDECAR)[1]
    assert paths["Hand.L"][0, 2] < rifle["Hand.L"][0, 2] - 0.02


def test_an_unknown_prop_is_refused_with_the_nearest_name():
    with pytest.raises(InputError, match=r'no prop called "rifel".*rifle'):
        held("rifel")


def test_arms_too_short_for_the_prop_fail():
    assert held("rifle", "short arms")[0]["hold"].status == "fail"


def test_a_hand_that_leaves_the_prop_fails_with_its_frames():
    source, target = gesture("clap"), target_of("plain")
    hold = fit_prop(figure("plain"), target.bones, "rifle")
    result, node = retarget_clip(source, target, hold=hold), target.rig.skeleton.names.index("LowerArm.L")
    rotations = result.clip.rotations.copy()
    rotations[10:13, node] = multiply(from_axis_angle((0, 0, 1), 0.2), rotations[10:13, node])
    found = prove(source, target, replace(result.clip, rotations=rotations), result.belt, hold)
    words = '"Hand.L" is off the rifle in frames 10–12'
    assert words in next(each.message for each in found if each.id == "hold" and each.status == "fail")
