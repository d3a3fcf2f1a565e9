"""What a locked file holds besides its motion, and what goes along with it."""

import json
import subprocess
from collections import Counter

import numpy as np
import pytest

from rigproof.findings import overall
from rigproof.formats.bvh import read_bvh
from rigproof.formats.gltf import read_gltf
from rigproof.jobs.contacts import contacts
from rigproof.jobs.lock import Companions, lock
from rigproof.tools import programs
from support.accuracy.motion_figures import read_clip
from support.clips.clip_samples import Z_UP, Motion, drifts, measured
from support.gltf.gltf_samples import Sample
from support.paths import FAULT_FILES, NODE_MODULES, NODE_SCRIPTS

SLIDING = Motion.walk(travel=1.2)


def as_found(report, name):
    edits, sidecar = report.companions
    return contacts(report.data, name, edits=edits, sidecar=sidecar)


@pytest.mark.parametrize("part", ["all", "hips", "ankles"])
def test_channels_that_point_to_a_node_are_read_and_locked_and_stay_one_each(part):
    data = (FAULT_FILES / f"walk_pointer_{part}.glb").read_bytes()
    written = lock(data, "a.glb").data
    assert max(drifts(measured(data))) == pytest.approx(0.112, abs=0.001)
    assert max(drifts(measured(written))) < 0.001
    targets = [channel["target"] for channel in Sample(written).json["animations"][0]["channels"]]
    pointers = Counter(
        each["extensions"]["KHR_animation_pointer"]["pointer"]
        if each["path"] == "pointer"
        else f"/nodes/{each['node']}/{each['path']}"
        for each in targets
    )
    assert set(pointers.values()) == {1}


@pytest.mark.parametrize("pointer", ["/materials/0/alphaCutoff", "/nodes/0/weights", "/nodes/999/rotation", ""])
def test_a_pointer_to_anything_else_moves_no_node_and_is_kept(pointer):
    sample = Sample(SLIDING.glb())
    channel = {
        "sampler": 0,
        "target": {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}},
    }
    sample.json["animations"][0]["channels"].append(channel)
    written = lock(sample.glb(), "a.glb").data
    assert read_gltf(written, "a.glb").animations[0].other_channels == 1
    assert channel in Sample(written).json["animations"][0]["channels"]


@pytest.mark.parametrize(("name", "bodies"), [("walk_mixamo.glb", 1), ("two_walkers.glb", 2)])
def test_a_bvh_made_from_gltf_has_names_that_three_js_plays(name, bodies):
    report = lock((FAULT_FILES / name).read_bytes(), name, to="bvh")
    document = read_bvh(report.data, "a.bvh")
    names = {joint.name: node for node, joint in enumerate(document.joints) if not joint.is_end}
    assert len(names) == sum(not joint.is_end for joint in document.joints)
    assert [overall(each.findings) for each in (*report.clips, *as_found(report, "a.bvh").clips)] == [
        "pass"
    ] * 2 * bodies
    if not (NODE_MODULES / "three").is_dir():
        pytest.skip("three.js is not installed; tests/run installs it")
    player = [
        *programs.node(),
        NODE_SCRIPTS / "play_bvh_in_three.mjs",
        str(50 / 30),
    ]
    played = json.loads(subprocess.run(player, input=report.data, capture_output=True, check=True).stdout)["places"]
    expected = document.clip.world(document.skeleton)[50, list(names.values()), :3, 3]
    assert np.array([played[each] for each in names]) == pytest.approx(expected, abs=1e-3)


def test_a_name_that_is_made_distinct_does_not_take_anothers():
    names = {"Neck": "Spine", "Chest": "Spine_2", "Head": "a[0]/b c"}
    skeleton = read_clip(
        lock(SLIDING.renamed(lambda name: names.get(name, name)).glb(), "a.glb", to="bvh").data, "a.bvh"
    )[0]
    assert skeleton.names[1:5] == ("Spine", "Spine_2", "Spine_3", "a_0_b_c")


def test_a_leg_of_one_bone_keeps_its_length_in_a_bvh(corpus):
    report = lock((corpus / "characters/kenney_mini_female_a.glb").read_bytes(), "a.glb", clip="walk", to="bvh")
    skeleton = read_clip(report.data, "a.bvh")[0]
    bone = skeleton.translations[skeleton.names.index("leg-left_End")]
    assert np.linalg.norm(bone) == pytest.approx(report.clips[0].before.work.rig.leg_length, rel=0.01)


def test_japanese_joint_names_are_kept():
    text = lock((FAULT_FILES / "shift_jis.bvh").read_bytes(), "a.bvh").data.decode()
    assert all(f"JOINT {name}\n" in text for name in ("上半身", "首", "頭"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_leading_comment_is_kept(encoding, line_end):
    notice = "# © 2021 Zoë's studio\n// MOTION may not be resold {ever}\n"
    data = (notice + Motion.walk(cycles=1).bvh().decode()).replace("\n", line_end).encode(encoding)
    assert lock(data, "a.bvh").data.decode().startswith(notice + "HIERARCHY\n")
    asset = Sample(lock(data, "a.bvh", to="glb").data).json["asset"]
    assert asset["copyright"] == "© 2021 Zoë's studio\nMOTION may not be resold {ever}"


def test_a_file_that_needs_no_companion_gets_none():
    assert lock(SLIDING.bvh(), "a.bvh", fps=30).companions == Companions()


@pytest.mark.parametrize(("kind", "to"), [("bvh", "bvh"), ("bvh", "glb"), ("glb", "glb"), ("glb", "bvh")])
def test_the_sidecar_goes_along_and_names_the_same_bones(kind, to):
    """It swaps the sides, which nothing else would."""
    motion = SLIDING.renamed(lambda name: f"rig:{name}")
    parts = {"UpperLeg": "UpLeg", "LowerLeg": "Leg", "Foot": "Foot", "Toes": "ToeBase"}
    sides = {"left": "Right", "right": "Left"}
    roles = {side + role: f"rig:{other}{bone}" for side, other in sides.items() for role, bone in parts.items()}
    sidecar = json.dumps({"version": 1, "notes": "mine", "roles": roles}).encode()
    report = lock(getattr(motion, kind)(), f"a.{kind}", to=to, sidecar=sidecar)
    assert as_found(report, f"b.{to}").to_json()["clips"][0]["feet"]["leftFoot"]["node"][4:] == "RightToeBase"
    assert json.loads(report.companions.sidecar)["notes"] == "mine"
    assert (report.companions.sidecar == sidecar) == ((kind, to) != ("glb", "bvh"))


def test_a_sidecars_axes_turn_with_the_file():
    sidecar = b'{"up": "+Z", "facing": "-Y"}'
    report = lock(SLIDING.bvh(axes=Z_UP), "a.bvh", to="glb", sidecar=sidecar)
    assert json.loads(report.companions.sidecar) == {"up": "+Y", "facing": "+Z"}


@pytest.mark.parametrize(("kind", "to"), [("bvh", "bvh"), ("bvh", "glb"), ("glb", "glb"), ("glb", "bvh")])
def test_what_the_contacts_file_says_goes_along(kind, to):
    said = {"clips": {"walk": {"ground": 0.001, "feet": {"leftFoot": {"free": [[33, 53]]}}}}}
    edits = json.dumps(said | ({"units": "cm", "up": "Z"} if kind == "bvh" else {})).encode()
    data = SLIDING.bvh(axes=Z_UP) if kind == "bvh" else SLIDING.glb()
    report = lock(data, f"walk.{kind}", to=to, output=f"out/other.{to}", edits=edits)
    [clip] = as_found(report, f"other.{to}").clips
    assert overall(report.findings) == overall(clip.findings) == "pass"
    assert (clip.work.ground, clip.work.rig.leg_length) == pytest.approx((0.001, 0.85), abs=1e-4)
    assert [each.drift_m > 0.1 for each in clip.work.feet["leftFoot"].listed() if each.free] == [True]


def test_units_given_as_an_option_go_along():
    report = lock(SLIDING.bvh(), "a.bvh", units=0.012)
    assert as_found(report, "a.bvh").metres_per_unit == 0.012


def test_a_companion_that_lies_beside_the_output_counts():
    report = lock(SLIDING.bvh(), "a.bvh", present=Companions(edits=b'{"ground": 0.1}'))
    assert "`penetration`" in report.clips[0].finding("harm").message
    assert overall(report.findings) == "fail"
