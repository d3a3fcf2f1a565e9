"""A character file as an actor: it is measured, moved and written whole, and proved on its own mesh."""

import json
import pickle
import subprocess
import sys
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from rigproof.errors import InputError
from rigproof.examples.skirted import skirted_files
from rigproof.formats.gltf import read_gltf, write_glb
from rigproof.formats.gltf.container import unpack
from rigproof.formats.schema import plain, restore
from rigproof.jobs.actor_file import actor_glb
from rigproof.jobs.perform import write_and_prove
from rigproof.jobs.score_files import load_files
from rigproof.maths.quaternions import from_axis_angle
from rigproof.maths.triangles import nearest_triangles
from rigproof.model.mesh import join
from rigproof.perform import Goals, build_scene, start, step
from rigproof.perform.cast import measure
from rigproof.perform.cast.casting import Casting, cast_plan
from rigproof.perform.cast.live import file_pose
from rigproof.perform.cast.model_file import placed_skeleton
from rigproof.perform.validation import read_score
from support.characters import furnished_character
from support.characters.rig_families import humanoid
from support.characters.skirts import character_of
from support.clips.retarget_project import stretched
from support.command_line import in_process
from support.gltf.gltf_samples import Sample
from support.node.gltf_peers import ask_peers
from support.scores.casts import folder, made
from support.scores.performing import Take, example_score

DOOR = {"door": {"hinge": [2.05, 0.8], "latch": [2.05, -0.1], "opens": "-x", "angle": 0.0}}
AJAR = {"door": {"hinge": [0.3, 0.6], "latch": [0.3, -0.3], "opens": "+x", "angle": 0.25}}
ERRAND = [
    {"do": "walk", "to": [1.5, 0], "until": 2},
    {"at": 2.3, "do": "grip", "limb": "right_hand", "prop": "door"},
    {"at": 3.2, "do": "release", "limb": "right_hand"},
    {"at": 3.6, "do": "sit"},
    {"at": 4.8, "do": "bear_weight", "limb": "left_hand", "to": [1.15, -0.35]},
]
NAP = [{"do": "trot", "to": [1.5, 0]}, {"at": 2, "do": "lie"}, {"at": 3, "do": "rest_chin"}]
STROLL = [{"do": "walk", "to": [1, 0]}]


def score_of(model, choices=STROLL, seconds=1.5, actor=None, **more):
    return {"seconds": seconds, "actors": {"Ada": {"model": model, **(actor or {})}}, "choices": choices, **more}


def cast(model, choices=STROLL, seconds=1.5, files=None, **more):
    return Take(score_of(model, choices, seconds, **more), folder(files or {}))


def loaded(score, files=None):
    return load_files(read_score(json.dumps(score, indent=1).encode(), "score.json"), folder(files or {}))


@cache
def errand():
    return cast("ada.glb", ERRAND, 6, props=DOOR)


@cache
def nap():
    return cast("hound.glb", NAP, 5)


def skin(take, frame):
    """Ada's mesh in performance.glb, and where its vertices are."""
    mesh = join([each for each in take.model.meshes if take.names[each.joint_nodes[0]].startswith("Ada_")])
    return mesh, mesh.skinned(take.world[frame])


def complaints(take):
    return [take.findings[id].message for id in take.failed]


@pytest.mark.parametrize("performed", [errand, nap])
def test_a_model_acts_and_passes_every_proof_on_its_own_mesh(performed):
    assert complaints(performed()) == []
    assert performed().findings.keys() >= {"sole_skate", "sole_height"}


def test_its_nodes_keep_their_names_after_the_actors_and_its_bones_their_lengths():
    take, own = errand(), humanoid("mixamo").model.skeleton
    assert {f"Ada_{name}" for name in own.names} < set(take.names)
    assert len(set(take.names)) == len(take.names)
    assert all(name.startswith(("Ada_", "stage", "door")) for name in take.names)
    for name, parent, offset in zip(own.names[1:], own.parents[1:], own.translations[1:], strict=True):
        lengths = np.linalg.norm(take.path(f"Ada_{name}") - take.path(f"Ada_{own.names[parent]}"), axis=1)
        assert lengths == pytest.approx(np.linalg.norm(offset), abs=1e-5)


@pytest.mark.parametrize("performed", [errand, nap])
def test_an_events_node_and_position_are_on_the_sole_or_the_palm(performed):
    take = performed()
    contacts = [each for each in take.events if each["state"] in ("plant", "grip") or each["part"] == "left_hand"]
    assert len(contacts) > 5
    for event in contacts:
        mesh, points = skin(take, event["frame"])
        assert take.path(event["node"])[event["frame"]] == pytest.approx(event["position"], abs=1e-4)
        assert np.linalg.norm(nearest_triangles(np.array([event["position"]]), points[mesh.triangles])[0]) < 0.012


def test_fingers_close_round_an_edge_claw_at_a_shut_door_and_lie_flat_on_the_floor():
    def spread(take, side, seconds):
        wrist, tip = (take.path(f"Ada_mixamorig7:{side}{bone}") for bone in ("Hand", "HandMiddle4"))
        return np.linalg.norm(tip - wrist, axis=1)[take.frame(seconds)]

    ajar = cast("ada.glb", [{"do": "grip", "limb": "right_hand", "prop": "door"}], 1, props=AJAR)
    assert complaints(ajar) == []
    flat = spread(errand(), "Left", 5.9)
    assert spread(ajar, "Right", 0.9) < 0.7 * flat < spread(errand(), "Right", 3.1) < 0.9 * flat


@pytest.mark.parametrize("model", ["toppled.glb", "mirrored.glb", "centimetres.glb"])
def test_a_model_in_any_unit_or_orientation_performs_as_the_upright_one(model):
    scaled = {"mirrored.glb": (-1, 1, 1), "centimetres.glb": (100, 100, 100)}
    files = {}
    for name, scale in scaled.items():
        sample = Sample(made("courier.glb"))
        root = sample.append("nodes", {"scale": scale, "children": [0]})
        sample.json["scenes"][0]["nodes"] = [root, *sample.json["scenes"][0]["nodes"][1:]]
        files[name] = sample.glb()
    actor = {"height": 1.5}
    upright, other = (cast(each, files=files, actor=actor) for each in ("courier.glb", model))
    for marker in ("Ada_left_foot", "Ada_right_hand", "Ada_muzzle"):
        assert other.path(marker) == pytest.approx(upright.path(marker), abs=0.005)
    found = skin(other, 20)[1]
    assert found[:, 1].max() == pytest.approx(1.5, abs=0.04)


def test_limbs_that_are_not_parented_to_each_other_stay_together():
    take = cast("flat.glb")
    assert complaints(take) == []
    assert np.ptp(skin(take, -1)[1], axis=0) == pytest.approx((0.4, 1.75, 0.55), abs=0.2)


def test_a_sidecar_beside_the_model_is_read():
    names = humanoid("mixamo").model.skeleton.names
    sidecar = {"version": 1, "roles": {"head": next(name for name in names if name.endswith("Neck")), "neck": None}}
    files = {"cast/a.glb": made("ada.glb"), "cast/a.rig.json": json.dumps(sidecar).encode()}
    assert loaded(score_of("cast\\a.glb"), files).files.castings["Ada"].anchors["head"].label.endswith("Neck")


@pytest.mark.parametrize(
    ("model", "actor", "words"),
    [
        ("pegs.glb", {}, '"pegs.glb" cannot act: it has no knees'),
        ("fish.glb", {}, '"fish.glb" cannot act: it has no legs'),
        ("spider.glb", {}, "legs, and is not read as a biped or a quadruped"),
        ("bare.glb", {}, "it has no mesh"),
        ("hound.glb", {"body": "person"}, "stands on four legs, so it cannot be a person"),
        ("ada.glb", {"colour": "#ff0000"}, "colour is for a built-in body"),
        ("nobody.glb", {}, '"nobody.glb", which is missing'),
        ("../ada.glb", {}, "is above the file's own folder"),
        ("/ada.glb", {}, "is an absolute path"),
        ("walk.bvh", {}, "is not a kind of file that goes here"),
    ],
)
def test_what_cannot_be_cast_is_refused_with_the_reason_and_the_line(model, actor, words):
    files = {"bare.glb": write_glb(replace(humanoid("mixamo").model, meshes=())), "../ada.glb": made("ada.glb")}
    with pytest.raises(InputError, match=r"score.json, line \d+, actors.Ada.") as error:
        loaded(score_of(model, actor=actor), files)
    assert words in str(error.value)


def test_an_action_of_the_other_kind_of_body_is_refused():
    with pytest.raises(InputError, match='"trot" is for a dog, and Ada is a person'):
        loaded(score_of("ada.glb", NAP))


def test_a_missing_texture_is_a_warning_and_leaves_no_reference_to_it():
    sample = furnished_character.furnished()
    sample.json["images"] = [{"uri": "coat.png"}]
    take = cast("a.glb", [], 0.1, {"a.glb": sample.glb()})
    assert (take.findings["textures"].status, "coat.png" in take.findings["textures"].message) == ("warn", True)
    assert b"coat.png" not in take.result.files["performance.glb"]


def test_a_body_plan_is_measured_from_the_rig_and_its_mesh():
    character = character_of(made("ada.glb"))
    plan = cast_plan(measure.cast(character.rest, character.rig, 0.875))
    assert (plan.legs[0].upper, plan.arms[1].lower) == pytest.approx((0.2, 0.125), abs=0.003)
    assert plan.arms[0].sole == pytest.approx(0.015, abs=0.003)


def test_a_body_with_no_elbows_walks_and_is_refused_a_hand():
    assert complaints(cast("stiff.glb")) == []
    with pytest.raises(InputError, match="has no pair of arms with elbows"):
        loaded(score_of("stiff.glb", [{"do": "pat", "limb": "left_hand"}]))


def test_springs_swing_and_then_come_to_rest():
    take = cast("skirt.glb", seconds=4, files={"skirt.glb": skirted_files()["courier_skirted.glb"]})
    hips, hem = take.world[:, take.names.index("Ada_Hips")], take.path("Ada_Skirt0_end")
    in_hips = np.einsum("fji,fj->fi", hips[:, :3, :3], hem - hips[:, :3, 3])
    assert np.ptp(in_hips[:30], axis=0).max() > 0.03 > 3 * np.ptp(in_hips[-6:], axis=0).max()


def test_both_files_keep_its_materials_and_textures_and_have_no_validator_error():
    files = {"a.glb": furnished_character.furnished().glb()}
    actors = {"Ada": {"model": "a.glb", "height": 1.5}, "Rex": {"body": "dog"}, "Bo": {"model": "a.glb"}}
    take = Take({"seconds": 0.5, "actors": actors}, folder(files))
    alone = [actor_glb(take.result.performance, name) for name in ("Ada", "Rex")]
    assert [each["errors"] for each in ask_peers([take.result.files["performance.glb"], *alone])] == [[]] * 3
    given = read_gltf(files["a.glb"], "a.glb")
    textured = [mesh for mesh in take.model.meshes if mesh.surface.image]
    assert [mesh.surface.image for mesh in textured] == [given.model.meshes[0].surface.image] * 2
    assert textured[1].surface.uvs == pytest.approx(given.model.meshes[0].surface.uvs)
    written = unpack(alone[0], "Ada.glb")[0].value
    assert written["meshes"][0]["primitives"][0]["targets"] == given.json["meshes"][0]["primitives"][0]["targets"]
    assert [clip["name"] for clip in written["animations"]] == [each.name for each in given.animations] + [
        "performance"
    ]


def test_one_actor_is_written_alone_and_moves_as_on_the_stage(tmp_path):
    (tmp_path / "toppled.glb").write_bytes(made("toppled.glb"))
    score = score_of("toppled.glb", actor={"height": 1.6})
    (tmp_path / "score.json").write_text(json.dumps(score))
    assert in_process("perform", "score.json", "-o", "out", "--actor", "Ada", cwd=tmp_path).returncode == 0
    alone = read_gltf((tmp_path / "out/Ada.glb").read_bytes(), "Ada.glb")
    world = alone.clips()[0].world(alone.model.skeleton, 30)
    assert alone.model.meshes[0].skinned(world) == pytest.approx(skin(Take(score, made), 30)[1], abs=1e-4)
    events = alone.json["animations"][0]["extras"]["rigproof"]["events"]
    assert {each["node"] for each in events} < set(alone.model.skeleton.names)
    assert (
        'Did you mean "Ada"' in in_process("perform", "score.json", "-o", "out", "--actor", "ada", cwd=tmp_path).stderr
    )
    assert in_process("perform", "score.json", "-o", "toppled.glb", "--actor", "Ada", cwd=tmp_path).returncode == 2
    assert (tmp_path / "toppled.glb").read_bytes() == made("toppled.glb")


def spoilt(performance, bone, change):
    """The findings once the skin that one bone moves has been changed."""
    (placed,) = performance.placed
    (part,), node = (
        placed.file.graft.parts,
        next(i for i, name in enumerate(placed.file.model.skeleton.names) if name.endswith(bone)),
    )
    mesh = change(part.mesh, np.isin(part.mesh.joints[:, 0], [node, *placed.file.model.skeleton.children[node]]))
    file = replace(placed.file, graft=replace(placed.file.graft, parts=(part._replace(mesh=mesh),)))
    findings = write_and_prove(replace(performance, placed=(replace(placed, file=file),))).findings
    return {finding.id for finding in findings if finding.status == "fail"}


def lifted(metres):
    return lambda mesh, own: replace(mesh, positions=mesh.positions + own[:, None] * (0, metres, 0))


def on_the_shin(mesh, own):
    joints, weights = mesh.joints.copy(), mesh.weights.copy()
    joints[own, 1], weights[own, :2] = mesh.joints[own, 0].min() - 1, (0.7, 0.3)
    return replace(mesh, joints=joints, weights=weights)


@pytest.mark.parametrize(
    ("bone", "change", "finding"),
    [
        ("LeftFoot", lifted(0.02), "sole_height"),
        ("LeftFoot", on_the_shin, "sole_skate"),
        ("LeftHand", lifted(0.06), "palm_contact"),
        ("Hips", lifted(-0.15), "penetration"),
    ],
)
def test_a_fault_of_the_mesh_alone_fails_its_proof(bone, change, finding):
    failed = spoilt(errand().result.performance, bone, change)
    assert finding in failed
    assert "planted_drift" not in failed


def test_a_limb_that_is_torn_from_its_stand_in_fails_the_proofs():
    performance = errand().result.performance
    rotations, knee = (
        performance.clip.rotations.copy(),
        performance.model.skeleton.names.index("Ada_mixamorig7:LeftLeg", len(performance.scene.names)),
    )
    rotations[2, knee] = from_axis_angle((1, 0, 0), -0.4)
    findings = write_and_prove(replace(performance, clip=replace(performance.clip, rotations=rotations))).findings
    assert {finding.id for finding in findings if finding.status == "fail"} >= {"bend_side", "planted_drift"}


@pytest.mark.parametrize("model", ["flat.glb", "hound.glb"])
def test_a_step_gives_the_files_own_pose_from_a_casting_that_went_through_json(model):
    score = loaded(score_of(model, []))
    casting, file = score.files.castings["Ada"], score.files.models[model]
    assert restore(Casting, json.loads(json.dumps(plain(casting)))) == casting
    state = start(build_scene(pickle.loads(pickle.dumps(score))))
    for _ in range(15):
        state = step(state, {"Ada": Goals(to=(2.0, 1.0))})
    skeleton, pose = placed_skeleton("", file, casting.placement, ()), file_pose(state, "Ada")
    for own, changes in ((skeleton.rotations, pose.rotations), (skeleton.translations, pose.translations)):
        own[1:][list(changes)] = list(changes.values())
    for limb, status in state.limbs("Ada").items():
        anchor = casting.anchors[limb]
        assert skeleton.world()[1 + anchor.node, :3] @ (*anchor.frame[3], 1) == pytest.approx(status.end, abs=0.002)


def test_a_cast_actor_is_stepped_without_numpy():
    code = """if True:
        import json, sys
        from rigproof.formats.schema import restore
        from rigproof.perform import Actor, Score, build_scene, start
        from rigproof.perform.cast.casting import Casting
        from rigproof.perform.cast.live import file_pose, with_cast
        castings = {"A": restore(Casting, json.load(sys.stdin))}
        score = with_cast(Score(seconds=1, actors={"A": Actor(body="dog")}), castings)
        assert file_pose(start(build_scene(score)), "A").rotations and "numpy" not in sys.modules"""
    casting = plain(errand().result.performance.score.files.castings["Ada"])
    subprocess.run([sys.executable, "-c", code], input=json.dumps(casting), text=True, check=True)


CONTACT_PROOFS = {"planted_drift", "planted_reach", "footing", "sole_skate", "sole_height", "palm_contact", "reach"}


@pytest.mark.parametrize(
    ("person", "dog"),
    [
        ("m2m_human_female.glb", "quaternius_wolf.glb"),
        ("m2m_zombie.glb", "khronos_fox.glb"),
        ("crimsom.vrm", "m2m_dog.glb"),
    ],
)
def test_threshold_is_performed_by_unlike_pairs_with_every_proof_passing(corpus, person, dog):
    score = example_score("threshold")
    score["actors"]["person"] |= {"model": person, "height": 1.72}
    score["actors"]["dog"] |= {"model": dog, "height": 0.64}
    take = Take(score, folder({name: (corpus / "characters" / name).read_bytes() for name in (person, dog)}))
    assert not complaints(take)
    assert {take.findings[id].status for id in CONTACT_PROOFS} == {"pass"}
    assert take.times(state="stop") == pytest.approx([7.04], abs=0.15)  # the door, which the dog then hears


@pytest.mark.parametrize(
    ("model", "scale", "height", "acts_at", "words"),
    [
        ("ada.glb", 3, None, 1.72, "tall, so it is scaled to 1.72 m"),
        ("ada.glb", 3, 1.5, 1.5, None),
        ("ada.glb", 1, None, None, None),
        ("hound.glb", 4, None, 0.64, "at the withers, so it is scaled to"),
        ("hound.glb", 2.4, None, None, "and acts at that size"),
    ],
)
def test_an_unlikely_size_is_never_silent(model, scale, height, acts_at, words):
    files = {"a.glb": stretched(made(model), [scale] * 3)}
    take = cast("a.glb", [], 0.2, files, actor={"height": height} if height else {})
    assert words in take.findings["size"].message if words else "size" not in take.findings
    asked = loaded(score_of("a.glb", actor={"height": acts_at}), files) if acts_at else None
    scale = asked.files.castings["Ada"].placement.scale if asked else 1
    assert np.linalg.norm(take.world[0, take.names.index("Ada_model"), :3, 0]) == pytest.approx(scale)


def test_a_model_under_an_uneven_scale_is_refused():
    with pytest.raises(InputError, match='"Wrapper" is scaled unevenly'):
        loaded(score_of("a.glb"), {"a.glb": stretched(made("ada.glb"), [1.2, 1, 1])})


def test_a_fetch_that_reads_a_folder_needs_no_sidecar_there(tmp_path):
    (tmp_path / "ada.glb").write_bytes(made("ada.glb"))
    assert not Take(score_of("ada.glb"), lambda path: (tmp_path / path).read_bytes()).failed
