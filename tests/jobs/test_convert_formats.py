"""What `convert` writes, in other people's programs; and the findings on it."""

import json
import re
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from rigproof.errors import InputError
from rigproof.examples.characters import example_characters
from rigproof.formats.gltf import read_gltf
from rigproof.jobs import convert as job
from rigproof.jobs.contacts import contacts
from rigproof.jobs.convert import convert
from rigproof.jobs.lock import lock
from rigproof.rig.roles import REQUIRED_BY_VRM
from rigproof.tools import programs
from support.clips.clip_samples import Z_UP, Motion, measured, turn
from support.clips.converting import (
    add_channel,
    converted,
    motion_of,
    places,
    statuses,
    with_a_face_and_a_prop,
)
from support.gltf.gltf_samples import Sample, vertices
from support.node.gltf_peers import ask_peers
from support.paths import FAULT_FILES, NODE_SCRIPTS

WALK = Motion.walk()
NAMES = WALK.skeleton.names
COURIER = example_characters()["courier.glb"]
TIMES = (0.0, 0.5, 1.0)


def stretching():
    translations = WALK.clip.translations.copy()
    translations[:, WALK.node("LeftForeArm")] *= np.linspace(1, 2, len(translations))[:, None]
    return WALK.edited(translations=translations)


def node(script, argument, data=None):
    command = [*programs.node(), NODE_SCRIPTS / script, argument]
    done = subprocess.run(command, input=data, capture_output=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("to", ["glb", "gltf"])
def test_a_character_keeps_its_mesh(to):
    report = convert(COURIER, "courier.glb", to=to)
    assert report.data.startswith(b"glTF" if to == "glb" else b"{")
    assert np.array_equal(*(vertices(read_gltf(data, "a.glb")) for data in (report.data, COURIER)))
    assert statuses(report) == {"mesh": "pass"}


def test_a_character_without_a_clip_gives_its_rest_pose_and_takes_no_edit():
    report = convert(COURIER, "courier.glb", to="bvh")
    assert (motion_of(report.data).clip.frames, statuses(report)["lost"]) == (1, "warn")
    with pytest.raises(InputError, match="no animation to edit"):
        convert(COURIER, "courier.glb", mirror=True)


def test_a_capture_becomes_metres_with_y_up():
    out = motion_of(convert(WALK.bvh(axes=Z_UP), "a.bvh", to="glb").data)
    assert places(out, NAMES) == pytest.approx(WALK.places(), abs=1e-4)


def test_a_chosen_clip_leaves_no_keys_of_the_others_behind():
    report = convert(WALK.glb(WALK.edited(name="again")), "a.glb", clip="again")
    assert [each.name for each in contacts(report.data, "a.glb").clips] == ["again"]
    assert len(report.data) < 1.02 * len(WALK.glb())


def test_what_a_bvh_file_loses_is_said():
    [lost] = (each for each in convert(with_a_face_and_a_prop(WALK), "a.glb", to="bvh").findings if each.id == "lost")
    assert all(word in lost.message for word in ("mesh", "morph weights", "scale"))


def test_a_leading_comment_that_would_stop_three_js_is_left_out_and_repeated():
    report = convert(b"# By us\n" + convert(WALK.glb(), "a.glb", to="bvh").data, "a.bvh")
    assert report.data.startswith(b"HIERARCHY")
    assert any("By us" in each.message for each in report.findings if each.id == "lost")


def test_a_file_that_is_written_wrongly_fails(monkeypatch):
    write = job.write

    def writing(data):
        monkeypatch.setattr(job, "write", lambda *given, **more: replace(write(*given, **more), data=data))

    writing(WALK.turned("LeftLeg", "X", 25.0, [59]).moved((0, 0.2, 0)).glb())
    found = statuses(convert(WALK.glb(), "a.glb", despike=True, ground=True, in_place=True))
    assert found == {"despike": "warn", "travel": "warn", "ground": "fail", "pose": "fail", "harm": "fail"}
    writing(example_characters()["courier_toppled.glb"].replace(np.float32(1).tobytes(), np.float32(0.5).tobytes()))
    assert statuses(convert(COURIER, "a.glb")) == {"mesh": "fail"}


@pytest.mark.parametrize("job", [convert, lock])
def test_the_word_loop_in_the_name_does_not_make_a_walk_a_broken_loop(job):
    report = job(WALK.bvh(), "walk.bvh", output="walk_loop_test.bvh")
    [clip] = contacts(report.data, "walk_loop_test.bvh", edits=report.companions.edits).clips
    assert "fail" not in {each.status for each in (*report.findings, *clip.findings)}


SOURCES = {
    "a.glb": stretching().glb(),
    "six.bvh": stretching().bvh(unit=1, six=True),
    "added.bvh": stretching().bvh(unit=1, six=True, added=True),
}


@pytest.mark.parametrize("name", SOURCES)
def test_three_js_plays_a_bvh_whose_joints_translate(name):
    played = node("play_bvh_in_three.mjs", "2", convert(SOURCES[name], name, to="bvh").data)["places"]
    assert np.array([played[each] for each in NAMES]) == pytest.approx(stretching().places()[60], abs=1e-4)


@pytest.mark.parametrize("name", SOURCES)
def test_a_joint_that_translates_has_no_offset(name):
    """three.js adds position channels to the OFFSET, and Blender puts them in its place. Only so do both agree."""
    text = convert(SOURCES[name], name, to="bvh").data.decode()
    offsets = re.findall(r"OFFSET (.*)\s+CHANNELS .*position", text)
    assert len(offsets) > 1
    assert not np.array([each.split() for each in offsets], dtype=float).any()


def with_a_face(data):
    sample = Sample(data)
    wink, gaze = (sample.append("nodes", {"name": name}) for name in ("wink", "gaze"))
    sample.json["scenes"][0]["nodes"] += [wink, gaze]
    face = {"expressions": {"preset": {"blinkLeft": {"node": wink}}}, "lookAt": {"node": gaze}}
    sample.json["extensions"]["VRMC_vrm_animation"] |= face
    add_channel(sample, {"node": wink, "path": "translation"}, [0, 2], [[0, 0, 0], [1, 0, 0]])
    add_channel(sample, {"node": gaze, "path": "rotation"}, [0], [[0, 0.6, 0, 0.8]])
    return sample.glb()


def avatar_of(vrma):
    """A VRM with the animation's own skeleton, so that its joints must go exactly where the source's did."""
    sample = Sample(vrma)
    humanoid = sample.json["extensions"]["VRMC_vrm_animation"]["humanoid"]
    meta = {"name": "a", "authors": ["a"], "licenseUrl": "https://vrm.dev/licenses/1.0/"}
    sample.json |= {
        "extensionsUsed": ["VRMC_vrm"],
        "extensions": {"VRMC_vrm": {"specVersion": "1.0", "meta": meta, "humanoid": humanoid}},
    }
    del sample.json["animations"]
    return sample.glb()


@pytest.fixture(scope="module")
def vrmas():
    """The last two are of a file whose hips rest at the origin and whose arms hang down, which no player can play."""
    broken = with_a_face((FAULT_FILES / "walk.vrma").read_bytes())
    fresh = convert(WALK.bvh(axes=Z_UP @ turn("Y", 90.0)), "a.bvh", to="vrma").data
    return {
        "fresh.vrma": fresh,
        "mirrored.vrma": convert(with_a_face(fresh), "a.vrma", mirror=True, trim="0.5s:2s").data,
        "mended.vrma": convert(broken, "walk.vrma").data,
        "locked.vrma": lock(broken, "walk.vrma").data,
    }


@pytest.fixture(scope="module")
def played(vrmas, tmp_path_factory):
    folder = tmp_path_factory.mktemp("vrma")
    for name, data in (
        vrmas | {"avatar.vrm": avatar_of(vrmas["fresh.vrma"]), "times.json": json.dumps(TIMES).encode()}
    ).items():
        (folder / name).write_bytes(data)
    return node("play_vrma.mjs", folder)


def test_a_written_vrma_rests_in_a_t_pose_on_the_ground_and_translates_only_its_hips(vrmas):
    for data in vrmas.values():
        document = read_gltf(data, "a.vrma")
        at = {role: document.model.skeleton.world()[each, :3, 3] for role, each in document.vrma.bones.items()}
        assert at["leftHand"] - at["leftUpperArm"] == pytest.approx((0.55, 0, 0), abs=0.005)
        assert 0 <= at["rightFoot"][1] < 0.1
        moved = {track.node for track in document.animations[0].tracks if track.path != "rotation"}
        assert moved - document.vrma.face_nodes == {document.vrma.bones["hips"]}
    assert [each["errors"] for each in ask_peers(list(vrmas.values()))] == [[]] * len(vrmas)


@pytest.mark.parametrize("name", ["fresh.vrma", "mended.vrma"])
def test_three_vrm_animation_plays_it_as_the_source_moved(played, name):
    source = WALK if name == "fresh.vrma" else motion_of((FAULT_FILES / "walk.vrma").read_bytes())
    joints = {
        "head": "Head",
        "leftHand": "LeftHand",
        "rightLowerArm": "RightForeArm",
        "leftFoot": "LeftFoot",
        "rightLowerLeg": "RightLeg",
    }
    got = np.array([[pose[role] for role in joints] for pose in played[name]["poses"]])
    assert got == pytest.approx(places(source, joints.values())[[0, 15, 30]], abs=0.002)
    assert played[name]["warnings"] == []


def test_a_locked_vrma_keeps_its_face_and_a_mirrored_one_winks_and_looks_the_other_way(vrmas, played):
    assert measured(vrmas["locked.vrma"])["findings"]["slide"]["status"] == "pass"
    assert played["locked.vrma"]["expressions"] == {"blinkLeft": [0, 1]}
    assert played["locked.vrma"]["gaze"] == pytest.approx([0, 0.6, 0, 0.8])
    assert played["mirrored.vrma"]["expressions"] == {"blinkRight": pytest.approx(np.linspace(0.25, 1, 46), abs=1e-6)}
    assert played["mirrored.vrma"]["gaze"][:4] == pytest.approx([0, -0.6, 0, 0.8])


def test_a_vrma_is_read_by_its_own_bone_map_whatever_its_names_say(vrmas):
    sample = Sample(vrmas["fresh.vrma"])
    for number, each in enumerate(sample.json["nodes"]):
        each["name"] = f"n{number}"
    bones = sample.json["extensions"]["VRMC_vrm_animation"]["humanoid"]["humanBones"]
    bones["upperChest"] = bones.pop("chest")
    roles = contacts(sample.glb(), "a.vrma").clips[0].work.rig.roles
    assert all(roles[role] == each["node"] for role, each in bones.items())


def test_any_biped_is_locked_to_a_vrma_and_no_quadruped_is_written_as_one():
    report = lock(Motion.walk(travel=1.15).bvh(), "a.bvh", to="vrma")
    assert read_gltf(report.data, "a.vrma").vrma
    assert measured(report.data)["findings"]["slide"]["status"] == "pass"
    with pytest.raises(InputError, match="not a biped"):
        convert((FAULT_FILES / "dog_bones_along_x.bvh").read_bytes(), "dog.bvh", to="vrma")


def test_a_bone_that_stretches_is_a_warning_in_a_vrma():
    assert statuses(converted(stretching(), to="vrma")[1])["pose"] == "warn"


def test_legs_without_knees_get_the_joints_that_vrm_requires(corpus):
    data = (corpus / "characters/kenney_mini_female_a.glb").read_bytes()
    assert set(REQUIRED_BY_VRM) <= set(
        read_gltf(convert(data, "a.glb", to="vrma", clip="walk").data, "a.vrma").vrma.bones
    )
