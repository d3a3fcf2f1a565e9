"""Bipeds that are not built as a person is, or that carry things: each acts, and its mesh keeps out of the stage."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from rigproof.errors import InputError
from rigproof.formats.gltf import read_gltf, write_glb
from rigproof.jobs.actor_file import actor_glb
from rigproof.maths.quaternions import from_axis_angle
from rigproof.maths.vectors import angle_between
from rigproof.model import Capsule, mesh_of
from rigproof.model.mesh import join
from rigproof.perform.biped import hands
from rigproof.perform.cast import clearing, draping, posing
from rigproof.perform.proofs import soles
from support.characters.rig_families import rig_of
from support.gltf.gltf_samples import Sample
from support.scores.casts import folder, made
from support.scores.performing import Take

TRUNK = """Root - 0,0,0:0 0; Hips ^ 0,.92,0:.12; Spine ^ 0,1.05,0:.11; Chest ^ 0,1.25,0:.11; Neck ^ 0,1.45,0:.04
Head ^ 0,1.58,0:.1; Shoulder.{} Chest .04,1.4,0:.04; UpperArm.{} ^ .19,1.4,0:.04; Forearm.{} ^ .47,1.4,-.01:.03"""
HAND = "; Hand.{} ^ .72,1.4,0:.025; Hand_end.{} ^ .86,1.4,0:0 0\n"
FAN = "".join(
    f"; {name}1.{{}} Forearm.{{}} .72,1.4,0:.02; {name}2.{{}} ^ .8,1.4,{z}:.01; {name}3.{{}} ^ .85,1.4,{z}:.01"
    for name, z in (("Index", 0.03), ("Middle", 0), ("Pinky", -0.03))
)
THIGH = "\nThigh.{} Hips .1,.88,0:.07; "
FOOT = "; Foot.{} ^ .1,.04,0:.04; Foot_end.{} ^ .1,.04,.14:0 0\n"
LEG = THIGH + "Shin.{} ^ .1,.47,.02:.05" + FOOT
BODIES = {
    "plain": TRUNK + HAND + LEG,
    "hocked": TRUNK
    + FAN
    + THIGH
    + """MidLeg.{} ^ .1,.58,.2:.04; LowerLeg.{} ^ .1,.34,-.1:.03; FootBack.{} ^ .1,.04,.02:.02
    Shoe.{} Root .1,.04,0:.04; Shoe_end.{} ^ .1,.04,.14:0 0""",
    "pegged": TRUNK + HAND + THIGH + "Shin.{} ^ .1,.47,.02:.012; Foot.{} ^ .1,.012,0:0 0",
    "bird": TRUNK + HAND + THIGH + "Shin.{} ^ .1,.47,-.2:.05" + FOOT,
    "caped": TRUNK + HAND + LEG + "Cape1 Chest 0,1.4,-.16:.02; Cape2 ^ 0,.9,-.2:.02; Cape3 ^ 0,.4,-.22:0 0",
    "short-armed": TRUNK.replace(".47,1.4", ".38,1.4") + HAND.replace(".72", ".55").replace(".86", ".69") + LEG,
    "snouted": TRUNK.replace("1.58,0:.1;", "1.58,0:.1; Snout ^ 0,1.6,.1:.1; Snout_end ^ 0,1.6,.5:0 0;") + HAND + LEG,
    "laden": TRUNK + HAND + LEG + "Pack.{} Chest 0,1.1,-.15:.1; Pack_end.{} ^ .3,1.1,-.15:0 0",
    "spurred": TRUNK + HAND + LEG + "Spur.{} Shin.{} .1,.025,0:.02; Spur_end.{} ^ .1,.025,-.12:0 0",
}
WALK = [{"do": "walk", "to": [0.8, 0]}]
TABLE = {"kind": "object", "shape": "table", "size": [0.7, 0.8, 1.4], "position": [0.9, 0]}
BALL = {"kind": "object", "shape": "ball", "size": [0.1, 0.1, 0.1], "position": [0.7, 0]}
SIT = [{"do": "sit", "over": 0.9}]


@cache
def model_of(body):
    return rig_of(BODIES[body]).model


def acted(model, choices, seconds, **more):
    score = {"seconds": seconds, "actors": {"A": {"model": "a.glb"}}, "choices": choices, **more}
    return Take(score, folder({"a.glb": model if isinstance(model, bytes) else write_glb(model)}))


def complaints(take):
    return [take.findings[id].message for id in take.failed]


def skin(take, frame):
    return join([each for each in take.model.meshes if take.names[each.joint_nodes[0]][:2] == "A_"]).skinned(
        take.world[frame]
    )


def holding(model, end):
    """A file with a rigid staff from the right hand to a point in that hand's space."""
    staff = mesh_of("Staff", [Capsule(0, (-0.1, 0, 0), end, 0.01, 0.01, "#c08060")], model.skeleton)
    sample = Sample(write_glb(replace(model, meshes=(*model.meshes, replace(staff, rigid=True)))))
    nodes = sample.json["nodes"]
    del nodes[-1]["skin"]
    sample.json["scenes"][0]["nodes"].remove(len(nodes) - 1)
    nodes[model.skeleton.names.index("Hand.R")]["children"].append(len(nodes) - 1)
    return sample.glb()


def test_a_leg_of_three_bones_kneels_with_its_loose_shoe_on_and_a_fan_of_fingers_is_a_hand():
    take = acted(model_of("hocked"), [*WALK, {"at": 1.4, "do": "kneel"}], 3.1)
    assert complaints(take) == []
    assert take.findings["kneel"].status == "pass"
    for one, other in (("Shoe.L", "FootBack.L"), ("Index2.L", "Pinky2.L")):
        assert np.ptp(np.linalg.norm(take.path(f"A_{one}") - take.path(f"A_{other}"), axis=1)) < 1e-4
    forearm, hand = (take.world[:, take.names.index(name), :3, 0] for name in ("A_Forearm.L", "A_Middle1.L"))
    assert (forearm * hand).sum(axis=1).min() < 0.98


def test_a_leg_whose_foot_bone_moves_no_skin_stands_on_its_peg():
    assert complaints(acted(model_of("pegged"), WALK, 1.6)) == []


def test_knees_that_bend_backwards_walk_and_are_refused_a_kneel_with_the_reason():
    assert complaints(acted(model_of("bird"), WALK, 1.6)) == []
    with pytest.raises(InputError, match="bend backwards"):
        acted(model_of("bird"), [{"do": "kneel"}], 1)


def test_a_file_that_was_saved_in_mid_stride_acts_as_it_was_bound_and_so_does_the_file_for_an_engine():
    model = model_of("plain")
    rotations = model.skeleton.rotations.copy()
    for bone, angle in (("Thigh.L", -0.4), ("Foot.L", -0.3), ("Shin.R", 0.9), ("Foot.R", 0.4), ("Shoulder.R", 0.3)):
        rotations[model.skeleton.names.index(bone)] = from_axis_angle((1, 0, 0), angle)
    posed = acted(replace(model, skeleton=replace(model.skeleton, rotations=rotations)), WALK, 0.6)
    assert skin(posed, -1) == pytest.approx(skin(acted(model, WALK, 0.6), -1), abs=1e-3)
    alone = read_gltf(actor_glb(posed.result.performance, "A"), "A.glb")
    world = alone.clips()[0].world(alone.model.skeleton, 9)
    assert alone.model.meshes[0].skinned(world) == pytest.approx(skin(posed, 9), abs=1e-3)


def test_a_sitter_is_on_the_floor_with_its_cape_out_of_it(monkeypatch):
    take = acted(model_of("caped"), SIT, 1.6)
    assert complaints(take) == []
    mesh = join([each for each in take.model.meshes if take.names[each.joint_nodes[0]][:2] == "A_"])
    seat = np.isin(mesh.strongest, [take.names.index(f"A_{bone}") for bone in ("Hips", "Thigh.L", "Thigh.R")])
    assert skin(take, -1)[seat, 1].min() == pytest.approx(0, abs=0.005)
    monkeypatch.setattr(draping.Draping, "correct", lambda *_: None)
    assert "penetration" in acted(model_of("caped"), SIT, 1.6).failed


def test_a_staff_is_carried_clear_of_the_floor_and_is_named_where_it_is_not(monkeypatch):
    model, choices = holding(model_of("plain"), (-0.3, 0, 1.1)), [{"do": "jump"}]
    assert complaints(acted(model, choices, 1.4)) == []
    monkeypatch.setattr(posing, "PASSES", 0)
    found = acted(model, choices, 1.4).findings["penetration"]
    assert (found.status, 'The "Staff" on A\'s right wrist' in found.message) == ("fail", True)


def test_a_staff_is_kept_out_of_a_table_with_no_correction_and_the_other_hand_takes_the_ball(monkeypatch):
    monkeypatch.setattr(posing, "PASSES", 0)
    model, props = holding(model_of("plain"), (-0.1, 0, 0.8)), {"table": TABLE, "ball": BALL}
    take = acted(model, [{"do": "pick_up", "prop": "ball"}], 3.6, props=props)
    assert complaints(take) == []
    assert [event["part"] for event in take.events if event["state"] == "grip"] == ["left_hand"]
    monkeypatch.setattr(hands, "round_furniture", lambda _now, _limb, _hand, *placed: placed)
    assert "penetration" in acted(model, [{"do": "pick_up", "prop": "ball"}], 2.4, props=props).failed


def test_fingers_close_round_a_ball_and_lie_flat_on_a_box():
    def bend(shape):
        choices = [{"do": "pick_up", "prop": "thing", "over": 0}]
        take = acted(made("ada.glb"), choices, 0.2, props={"thing": BALL | {"shape": shape}})
        wrist, *finger = (take.path(f"A_mixamorig7:RightHand{bone}")[-1] for bone in ("", "Middle1", "Middle2"))
        return angle_between(finger[0] - wrist, finger[1] - finger[0])

    assert bend("ball") > bend("box") + 0.5


def test_short_arms_carry_a_crate_upright_with_the_forearms_outside_it():
    crate = {"kind": "object", "size": [0.4, 0.3, 0.4], "position": [1, 0]}
    take = acted(model_of("short-armed"), [{"do": "pick_up", "prop": "crate", "over": 0}], 1, props={"crate": crate})
    assert complaints(take) == []
    assert angle_between(take.path("A_Neck")[-1] - take.path("A_Hips")[-1], (0, 1, 0)) < 0.15


def test_a_long_face_nods_less_than_a_short_one():
    takes = (acted(model_of(body), [{"do": "look", "to": [0.4, 0], "over": 0}], 0.1) for body in ("plain", "snouted"))
    short, long = (-take.world[-1, take.names.index("A_Head"), 1, 2] for take in takes)
    assert 0.2 < long < 0.7 * short


def test_a_wide_pack_is_kept_from_a_wall():
    stage = {"floors": [{"x": [-2, 4], "z": [-2, 2]}], "walls": [{"x": [0.6, 3], "y": [0, 2], "z": [0.29, 0.6]}]}
    assert complaints(acted(model_of("laden"), [{"do": "walk", "to": [1.4, 0]}], 2.6, stage=stage)) == []


def test_a_planted_heel_rises_out_of_the_step_behind_it(monkeypatch):
    stairs = {"x": [0.4, 1.15], "z": [-1, 1], "top": -0.45, "rises_to": 0, "steps": 3, "towards": "-x"}
    floors = [{"x": [-1, 0.4], "z": [-1, 1], "thickness": 0.5}, stairs, {"x": [0.4, 3], "z": [-1, 1], "top": -0.45}]
    score = model_of("spurred"), [{"do": "walk", "to": [1.7, 0]}], 3.6
    assert complaints(acted(*score, stage={"floors": floors})) == []
    monkeypatch.setattr(clearing.FootClearing, "_heel_rises", lambda *_: 0.0)
    assert "penetration" in acted(*score, stage={"floors": floors}).failed


def test_a_coarse_sole_that_pivots_between_its_vertices_does_not_skate_and_one_that_slides_does():
    corners, touching = np.array([[[-3, -2], [4, -1], [3, 5], [-2, 4]]]) / 100, np.ones((1, 4), dtype=bool)
    turned = 0.2 * corners[..., ::-1] * (1, -1)
    assert np.abs(soles._stillest(turned, touching)).max() < 1e-4
    assert soles._stillest(turned * 0 + (0.004, 0), touching) == pytest.approx(np.array([[0.004, 0]]))
    assert np.linalg.norm(soles._stillest(np.add(turned, (0.02, 0)), touching)) > 0.01
