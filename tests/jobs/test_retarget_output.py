"""The written file: the character's own parts untouched, and clips that other programs play."""

import json
import shutil
import subprocess
from dataclasses import replace

import DracoPy
import numpy as np
import pytest

from rigproof.decoders import DECODERS
from rigproof.disk.input_file import read_input
from rigproof.errors import ArgumentError, InputError
from rigproof.examples.clips import CYCLE_SECONDS, STANCE, as_centimetre_bvh, walk
from rigproof.formats.gltf import read_gltf, write_glb
from rigproof.jobs.contacts import contacts
from rigproof.jobs.convert import convert
from rigproof.jobs.retarget import retarget
from rigproof.model import Model
from rigproof.publish.runtime import programs
from support.characters.furnished_character import furnished, vrm_0, vrm_1
from support.clips.retarget_project import WALK, courier, library, quadruped, stretched
from support.gltf.gltf_samples import Sample
from support.node.gltf_peers import ask_peers
from support.paths import PROJECT

SECONDS = (0.2, 0.7)
IMPORT_IN_BLENDER = """
import json, sys, bpy, numpy
numpy.bool = bool  # Debian's importer still uses this name, which its NumPy has dropped
bpy.context.scene.render.fps = 30
bpy.ops.import_scene.gltf(filepath=sys.argv[-1])
(rig,) = (each for each in bpy.data.objects if each.type == "ARMATURE")
bpy.context.scene.frame_set(21)
print("PLACES", json.dumps({bone.name: list(rig.matrix_world @ bone.head) for bone in rig.pose.bones}))
"""


def compressed():
    sample = Sample(courier())
    mesh = read_gltf(courier(), "a.glb").model.meshes[0]
    skin = {"JOINTS_0": mesh.joints.astype("u2"), "WEIGHTS_0": mesh.weights.astype("f4")}
    skin = {key: np.pad(values, ((0, 0), (0, 4 - values.shape[1]))) for key, values in skin.items()}
    data = DracoPy.encode(
        mesh.positions, mesh.triangles, preserve_order=True, generic_attributes=dict(enumerate(skin.values(), 10))
    )
    ids = {"POSITION": DracoPy.decode(data).get_attribute_by_type(0)["unique_id"], "JOINTS_0": 10, "WEIGHTS_0": 11}
    primitive = sample.primitive
    primitive["attributes"] = {key: primitive["attributes"][key] for key in ids}
    for accessor in (*primitive["attributes"].values(), primitive["indices"]):
        del sample.json["accessors"][accessor]["bufferView"]
    primitive["extensions"] = {"KHR_draco_mesh_compression": {"bufferView": sample.view(data), "attributes": ids}}
    sample.json["extensionsUsed"] = sample.json["extensionsRequired"] = ["KHR_draco_mesh_compression"]
    return sample


def as_vrm(sample):
    extensions = sample.json["extensions"]
    sample.json["extensionsUsed"] = list(extensions)
    if "VRM" in extensions:
        extensions["VRM"] |= {"meta": {"licenseName": "CC0"}, "materialProperties": []}
    else:
        extensions["VRMC_vrm"]["meta"] = {"authors": ["Ann"], "licenseUrl": "https://vrm.dev/licenses/1.0/"}
        extensions["VRMC_springBone"]["specVersion"] = "1.0"
    return sample


@pytest.fixture(scope="module")
def pairs():
    """By name: a character, and that character with the walk."""
    given = {"full.glb": furnished(), "new.vrm": as_vrm(vrm_1()), "old.vrm": as_vrm(vrm_0()), "draco.glb": compressed()}
    given = {name: sample.glb() for name, sample in given.items()}
    return {
        name: (data, retarget(WALK, "walk.bvh", data, name, decoders=DECODERS).data) for name, data in given.items()
    }


def stored(sample, view):
    """Of a meshopt view, its compressed bytes."""
    view = view.get("extensions", {}).get("EXT_meshopt_compression", view)
    return bytes(sample.data[view.get("byteOffset", 0) :][: view["byteLength"]])


def assert_only_added_to(given, written):
    before, after = Sample(given), Sample(written)
    for key in before.json.keys() - {"buffers", "bufferViews"}:
        kept = after.json[key][: len(before.json[key])] if key in ("accessors", "animations") else after.json[key]
        assert kept == before.json[key], key
    views = zip(before.json["bufferViews"], after.json["bufferViews"], strict=False)
    assert all(stored(before, old) == stored(after, new) for old, new in views)
    assert len(after.json["animations"]) == len(before.json.get("animations", ())) + 1


def places(data, seconds):
    document = read_gltf(data, "a.glb", decoders=DECODERS)
    skeleton = document.model.skeleton
    return skeleton.world(*document.animations[-1].poses(skeleton, np.array(seconds)))[..., :3, 3], document


def test_clips_meshes_and_extensions_keep_their_bytes_and_numbers(pairs):
    for given, written in pairs.values():
        assert_only_added_to(given, written)


def test_the_validator_finds_no_new_error_or_warning(pairs):
    said = ask_peers([data for pair in pairs.values() for data in pair])
    for before, after in zip(said[::2], said[1::2], strict=True):
        assert set(after["errors"]) <= set(before["errors"])
        assert set(after["warnings"]) <= set(before["warnings"])


def played_in_three(files, folder):
    for name, data in files.items():
        (folder / name).write_bytes(data)
    command = [*programs.node(), PROJECT / "tests/support/node/play_retargeted.mjs", folder, *map(str, SECONDS)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr[-3000:]
    played = json.loads(done.stdout)
    for name, data in files.items():
        ours, document = places(data, SECONDS)
        unsprung = [node for node in range(ours.shape[1]) if node not in document.spring_nodes]
        unsprung = [node for node in unsprung if document.model.skeleton.parents[node] not in document.spring_nodes]
        assert np.abs(ours[1] - ours[0]).max() > 0.2
        np.testing.assert_allclose(np.array(played[name]["places"])[:, unsprung], ours[:, unsprung], atol=2e-3)
    return played


def test_three_js_and_three_vrm_play_what_we_measured_and_give_a_game_the_events(pairs, tmp_path):
    played = played_in_three({name: pair[1] for name, pair in pairs.items() if name != "draco.glb"}, tmp_path)
    assert {name: each["version"] for name, each in played.items()} == {
        "full.glb": None,
        "new.vrm": "1",
        "old.vrm": "0",
    }
    assert all(each["clip"] == "walk" and each["userData"]["rigproof"]["events"] for each in played.values())


def test_real_vrm_and_compressed_characters_are_untouched_and_play(corpus, tmp_path):
    names = ("crimsom.vrm", "debug_robot_vrm1.vrm", "valid_aian_f1_meshopt.glb")
    written = {}
    for name in names:
        given = (corpus / "characters" / name).read_bytes()
        written[name] = retarget(WALK, "walk.bvh", given, name, decoders=DECODERS).data
        assert_only_added_to(given, written[name])
    played_in_three(written, tmp_path)


@pytest.mark.skipif(not shutil.which("blender"), reason="Blender is not on PATH")
def test_blender_imports_it_and_poses_it_as_we_do(tmp_path):
    (path := tmp_path / "a.glb").write_bytes(retarget(WALK, "walk.bvh", courier(), "a.glb").data)
    command = ["blender", "--background", "--factory-startup", "--python-expr", IMPORT_IN_BLENDER, "--", path]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert "PLACES" in done.stdout, done.stdout + done.stderr
    theirs = json.loads(done.stdout.partition("PLACES")[2].splitlines()[0])
    (ours,), document = places(path.read_bytes(), [0.7])
    assert len(theirs) > 20
    for name, (x, y, z) in theirs.items():
        assert (x, z, -y) == pytest.approx(ours[document.model.skeleton.names.index(name)], abs=1e-3), name


def test_a_name_that_is_taken_costs_no_clip_and_no_other_its_own_name():
    first = retarget(library("Walk", "Run"), "a.glb", courier(), "hero.glb")
    second = retarget(library("Walk", "Run", "Run (b)"), "b.glb", first.data, "hero.glb")
    names = [each.name for each in read_gltf(second.data, "hero.glb").animations]
    assert names == ["Walk", "Run", "Walk (b)", "Run (2)", "Run (b)"]
    assert [each.status for each in second.findings if each.id == "name"] == ["warn", "warn"]


def test_a_lone_clip_with_no_name_is_named_after_its_file():
    assert [clip.name for clip in retarget(library(""), "a/wave.glb", courier(), "b.glb", clip="wave").clips] == [
        "wave"
    ]


def test_a_clip_keeps_its_times_and_its_steps():
    sample = Sample(library("Late"))
    samplers = sample.json["animations"][0]["samplers"]
    times = (2.5 + np.arange(34) / 12).astype("f4")
    late = sample.accessor(times, min=[float(times[0])], max=[float(times[-1])])
    for sampler in samplers:
        sampler.update(input=late, interpolation="STEP")
    report = retarget(sample.glb(), "a.glb", courier(), "hero.glb")
    (animation,) = read_gltf(report.data, "hero.glb").animations
    assert max((track.times for track in animation.tracks), key=len) == pytest.approx(times, abs=1e-6)
    assert {(track.times[0], track.times[-1], track.interpolation) for track in animation.tracks} == {
        (times[0], times[-1], "STEP")
    }
    assert all(each["time"] == pytest.approx(times[each["frame"]], abs=1e-4) for each in report.clips[0].events)


def test_footfalls_are_timed_as_the_walk_lands_and_a_loop_sounds_each_once():
    report = retarget(as_centimetre_bvh(*walk(cycles=2)), "walk.bvh", courier(), "hero.glb")
    written = read_gltf(report.data, "hero.glb").json["animations"][0]["extras"]["rigproof"]
    assert (written["loop"], written["events"]) == (True, list(report.clips[0].events))
    right = [each for each in written["events"] if each["part"] == "rightFoot"]
    falls = [each["time"] / CYCLE_SECONDS for each in right if each["footfall"]]
    lifts = [each["time"] / CYCLE_SECONDS for each in right if each["state"] == "lift"]
    assert falls == pytest.approx([0.5, 1.5], abs=0.07)
    assert lifts == pytest.approx([STANCE - 0.5, STANCE + 0.5], abs=0.08)
    assert sum(each["footfall"] for each in written["events"]) == 4


def test_the_motions_credit_goes_with_its_clip():
    data = retarget(b"# Copyright 2020 Ann\n" + WALK, "walk.bvh", courier(), "hero.glb").data
    assert read_gltf(data, "a.glb").json["animations"][0]["extras"]["rigproof"]["credit"] == ["Copyright 2020 Ann"]


def test_a_node_with_a_matrix_can_be_animated():
    sample = Sample(courier())
    hips = sample.json["nodes"][sample.node("Hips")]
    hips["matrix"] = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, *hips.pop("translation"), 1]
    plain, with_matrix = (retarget(WALK, "walk.bvh", data, "a.glb").data for data in (courier(), sample.glb()))
    assert "matrix" not in Sample(with_matrix).json["nodes"][sample.node("Hips")]
    np.testing.assert_allclose(places(with_matrix, SECONDS)[0], places(plain, SECONDS)[0], atol=1e-5)


def test_what_cannot_be_done_is_refused_by_name():
    skeleton, clip = walk(cycles=1)
    for motion, options, words in (
        (quadruped().glb(), {}, "a.glb: it cannot be put on hero.glb: the clip is of a quadruped"),
        (courier(), {}, "a.glb: it has no animation"),
        (write_glb(Model(skeleton), [replace(clip, name="Walk")]), {"clip": "Wlak"}, 'Did you mean "Walk"'),
    ):
        with pytest.raises(InputError, match=words):
            retarget(motion, "a.glb", courier(), "hero.glb", **options)
    with pytest.raises(ArgumentError, match="either in place or"):
        retarget(WALK, "walk.bvh", courier(), "hero.glb", in_place=True, root_motion=True)


def told_to_games(data):
    return Sample(data).json["animations"][-1]["extras"]["rigproof"]


def test_an_edit_by_convert_leaves_no_stale_events():
    data = retarget(WALK, "walk.bvh", courier(), "a.glb").data
    was, now = told_to_games(data), told_to_games(convert(data, "a.glb", trim="6:", mirror=True, in_place=True).data)
    step, moved = (
        next(each for each in told["events"] if each["footfall"] and each["frame"] > 8) for told in (was, now)
    )
    assert {step["part"], moved["part"]} == {"leftFoot", "rightFoot"}
    assert moved["time"] == pytest.approx(step["time"] - 0.2, abs=0.001)
    assert (was["in_place"], now["in_place"], now["speed_m_s"]) == (False, True, pytest.approx(was["speed_m_s"], 0.1))
    assert told_to_games(convert(data, "a.glb").data) == was


@pytest.mark.parametrize("travel", ["root_motion", "in_place"])
def test_soles_hold_under_an_uneven_scale(travel):
    plain = retarget(WALK, "walk.bvh", courier(), "a.glb").clips[0]
    stout = retarget(WALK, "walk.bvh", stretched(courier(), [1.1, 0.9, 1.15]), "a.glb", **{travel: True}).clips[0]
    assert {each.status for each in stout.findings if each.id in ("skate", "sole_height", "limb_angle")} == {"pass"}
    assert stout.speed_m_s == pytest.approx(1.15 * plain.speed_m_s, rel=0.02)
    assert stout.events[0]["position"][0] == pytest.approx(1.1 * plain.events[0]["position"][0], abs=0.005)


def plants_in(data):
    (clip,) = contacts(data, "a.glb").clips
    return sum(len(foot.plants) for foot in clip.work.feet.values())


@pytest.mark.parametrize(
    ("told", "is_planted"),
    [({"airborne": True}, False), ({"airborne": "yes"}, True), ({"in_place": True, "speed_m_s": 1e300}, True)],
)
def test_contacts_finds_no_plant_in_a_clip_that_is_marked_as_airborne(told, is_planted):
    sample = Sample(retarget(WALK, "walk.bvh", courier(), "a.glb", in_place=True).data)
    assert not sample.json["animations"][0]["extras"]["rigproof"]["airborne"]
    sample.json["animations"][0]["extras"]["rigproof"] |= told
    assert bool(plants_in(sample.glb())) == is_planted


def test_contacts_agrees_on_rigid_boots_that_run_on_their_tips_and_on_a_swim(corpus, samples):
    clips = read_input(samples / "motion/quaternius_ual/AnimationLibrary_Godot_Standard.gltf", "clips.gltf")
    witch, names = corpus / "characters/quaternius_witch.glb", ["Jog_Fwd_Loop", "Sprint_Loop", "Swim_Idle_Loop"]
    data = retarget(clips.data, clips.file, witch.read_bytes(), witch.name, clip=names, fetch=clips.fetch).data
    assert not [each for each in contacts(data, "a.glb", clip=names).findings if each.status == "fail"]


def test_a_mirrored_character_takes_a_clip_and_gives_it_on_as_it_looks():
    report = retarget(WALK, "walk.bvh", stretched(courier(), [-1, 1, 1]), "a.glb")
    assert report.clips[0].status == "pass"
    direct = places(retarget(WALK, "walk.bvh", courier(), "a.glb").data, SECONDS)[0]
    for name in ("a.glb", "a.vrma"):
        onward = retarget(convert(report.data, "a.glb", output=name).data, name, courier(), "b.glb").data
        assert places(onward, SECONDS)[0] == pytest.approx(direct, abs=0.05), name
