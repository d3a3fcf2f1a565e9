import json
import pickle
from dataclasses import replace

import numpy as np
import pytest

from rigproof.browser.character import gate_jobs
from rigproof.browser.character.aiming import Aimer
from rigproof.character.hold.prop import RIFLE
from rigproof.examples.characters import biped
from rigproof.formats.gltf import read_gltf, write_glb
from support.accuracy.posed_characters import Posed, assert_poses_well
from support.characters.rig_families import CREATURES, FAMILIES, creature, humanoid
from support.driving.uploads import upload_from_disk, upload_of
from support.gltf.gltf_faults import FAULTS, planted

COURIER = write_glb(biped("#3f8f8a"))


def of_model(model):
    return Posed(upload_of({"a.glb": write_glb(model)}))


@pytest.mark.parametrize("family", FAMILIES)
def test_every_family_of_rig_is_posed_by_role(family):
    it = of_model(humanoid(family, "", 45).model)
    assert set(it.start) == {"leftHand", "rightHand", "leftFoot", "rightFoot", "hips", "gaze"}
    assert_poses_well(it)


@pytest.mark.parametrize("name", CREATURES)
def test_creatures_are_posed(name):
    assert_poses_well(of_model(creature(name).model))


@pytest.mark.parametrize("fault", ["on its back", "100x", "0.01x", "backwards", "mirrored"])
def test_a_character_is_posed_as_it_lies_in_its_file(fault):
    it = Posed(upload_of({"a.glb": planted(read_gltf(COURIER, "a.glb"), FAULTS[fault][0])}))
    assert it.rig.facing == pytest.approx(FAULTS[fault][0][:, 2] / np.abs(FAULTS[fault][0]).max())
    assert_poses_well(it)


@pytest.mark.parametrize(
    ("name", "loose_feet"), [("quaternius_knight.glb", True), ("khronos_fox.glb", False), ("godette.vrm", False)]
)
def test_other_peoples_characters_are_posed(corpus, name, loose_feet):
    it = Posed(upload_from_disk(corpus / "characters" / name), name)
    assert len(it.start) == 6
    assert any(limb.loose for limb in it.rig.limbs) == loose_feet
    assert_poses_well(it)


@pytest.mark.parametrize("model", [biped("#3f8f8a"), creature("dragon").model], ids=["biped", "quadruped"])
@pytest.mark.parametrize("pull", [(0, 3, 0), (3, 0, 0), (0, -3, 0), (-1, 1, 2)])
def test_the_hips_stop_before_a_planted_foot_moves(model, pull):
    it = of_model(model)
    handles, world = it.written({"hips": it.start["hips"] + pull})
    assert handles["hips"].status == "limit"
    assert handles["hips"].residual > 1
    assert all(it.near(it.end(world, leg), leg.end.placed(it.rest)) for leg in it.legs)


def test_out_of_reach_the_arm_is_straight_and_the_residual_is_the_gap():
    it = of_model(biped("#3f8f8a"))
    (arm,) = (limb for limb in it.rig.limbs if limb.role == "leftHand")
    handles, world = it.written({"leftHand": (2.0, 1.5, 1.0)})
    shoulder, elbow, hand = world[list(arm.nodes), :3, 3]
    assert np.linalg.norm(np.cross(elbow - shoulder, hand - elbow)) < 1e-6
    assert handles["leftHand"].status == "short"
    assert handles["leftHand"].residual == pytest.approx(np.linalg.norm(hand - (2.0, 1.5, 1.0)))


def degrees_between(one, other):
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(one, other)), one @ other))


def limb_of(it, role):
    return next(limb for limb in it.rig.limbs if limb.role == role)


def assert_a_lifted_foot_keeps_clear_of_its_shin(it):
    leg = limb_of(it, "leftFoot")
    length = np.linalg.norm(it.rest[leg.hip, :3, 3] - it.start["leftFoot"])
    ahead = np.linalg.solve(it.rest[leg.ankle, :3, :3], it.rig.facing)

    def ankle_angle(world):
        return degrees_between(world[leg.ankle, :3, :3] @ ahead, world[leg.knee, :3, 3] - it.end(world, leg))

    for back, up in [(0.5, 0.5), (0.4, 0.8), (0.9, 1.2), (-0.7, 0.7)]:
        _, world = it.written({"leftFoot": it.start["leftFoot"] + length * (up * it.rig.up - back * it.rig.facing)})
        assert abs(ankle_angle(world) - ankle_angle(it.rest)) < 33


@pytest.mark.parametrize("fault", [None, "on its back", "mirrored"])
def test_a_lifted_foot_turns_with_its_shin(fault):
    data = planted(read_gltf(COURIER, "a.glb"), FAULTS[fault][0]) if fault else COURIER
    assert_a_lifted_foot_keeps_clear_of_its_shin(Posed(upload_of({"a.glb": data})))


def test_so_does_a_foot_that_hangs_outside_its_leg(corpus):
    name = "quaternius_knight.glb"
    assert_a_lifted_foot_keeps_clear_of_its_shin(Posed(upload_from_disk(corpus / "characters" / name), name))


def test_a_hip_and_a_knee_stop_at_their_limits():
    it = of_model(biped("#3f8f8a"))
    leg = limb_of(it, "leftFoot")
    hip = it.rest[leg.hip, :3, 3]
    handles, world = it.written({"leftFoot": hip + np.array([0, 0.3, -0.7])})
    assert degrees_between(world[leg.knee, :3, 3] - hip, it.rest[leg.knee, :3, 3] - hip) == pytest.approx(55, abs=1)
    assert handles["leftFoot"].status == "limit"
    handles, world = it.written({"leftFoot": hip + np.array([0, -0.03, 0])})
    assert degrees_between(hip - world[leg.knee, :3, 3], it.end(world, leg) - world[leg.knee, :3, 3]) > 24.9
    assert handles["leftFoot"].status == "limit"


@pytest.mark.parametrize("fault", [None, "on its back", "mirrored"])
def test_the_trunk_helps_only_a_reach_that_the_arm_cannot_make(fault):
    data = planted(read_gltf(COURIER, "a.glb"), FAULTS[fault][0]) if fault else COURIER
    it = Posed(upload_of({"a.glb": data}))
    arm, other, head = limb_of(it, "leftHand"), limb_of(it, "rightHand"), it.rig.roles["head"]
    shoulder, elbow, hand = it.rest[list(arm.nodes), :3, 3]
    length = np.linalg.norm(elbow - shoulder) + np.linalg.norm(hand - elbow)
    leans = []
    for fraction in np.arange(0.9, 1.3, 0.04):
        goal = shoulder + fraction * length * it.rig.facing
        handles, world = it.written({"leftHand": goal, "rightHand": it.start["rightHand"]})
        assert it.near(it.end(world, arm), goal)
        assert it.near(it.end(world, other), it.start["rightHand"])
        assert [handles[leg.role].status for leg in it.legs] == ["planted"] * 2
        leans.append(np.linalg.norm(world[head, :3, 3] - it.rest[head, :3, 3]))
    assert max(leans[:3]) < 1e-6 < 0.05 < leans[-1]
    assert np.abs(np.diff(leans)).max() < 0.06


def test_a_foot_stays_above_the_floor_and_a_hand_rides_until_it_is_dragged():
    it = of_model(biped("#3f8f8a"))
    down = np.array([0, -0.2, 0])
    dragged = {"hips": it.start["hips"] + down, "leftFoot": it.start["leftFoot"] + down}
    handles, _ = it.written(dragged | {"leftHand": it.start["leftHand"]})
    assert it.near(handles["leftFoot"].end, it.start["leftFoot"])
    assert it.near(handles["leftHand"].end, it.start["leftHand"])
    assert it.near(handles["rightHand"].end, it.start["rightHand"] + down)


def test_a_limb_of_one_bone_points_at_its_target():
    sidecar = json.dumps({"roles": {"leftLowerArm": None, "leftHand": None}}).encode()
    it = Posed(upload_of({"a.glb": COURIER, "a.rig.json": sidecar}))
    (arm,) = (limb for limb in it.rig.limbs if limb.role == "leftHand")
    root = it.rest[arm.nodes[0], :3, 3]
    handles, world = it.written({"leftHand": root + np.array([0, 0, 0.1])})
    assert it.near(it.end(world, arm), root + np.array([0, 0, np.linalg.norm(arm.end.placed(it.rest) - root)]))
    assert handles["leftHand"].status == "limit"


def aimer_of(model):
    return Aimer(pickle.loads(gate_jobs.deepen(upload_of({"a.glb": write_glb(model)}), "a.glb", "hold")["holder"]))


def test_the_prop_points_at_the_aim_until_the_sweep_ends():
    aimer, target = aimer_of(biped("#3f8f8a")), np.array([0.8, 1.9, 1.5])
    pose = aimer.pose({"aim": target})
    muzzle, barrel = pose.prop[:3] @ (*RIFLE.muzzle, 1), pose.prop[:3, 2]
    assert barrel @ (target - muzzle) / np.linalg.norm(target - muzzle) / np.linalg.norm(barrel) > 0.99999
    assert pose.handles["aim"].status == "reached"
    assert aimer.pose({"aim": (0.1, 1.4, -2)}).handles["aim"].status == "limit"


def test_arms_that_are_too_short_for_the_prop_show_the_gap():
    model = biped("#3f8f8a")
    scales = model.skeleton.scales.copy()
    scales[[model.skeleton.names.index(f"UpperArm.{side}") for side in "LR"]] = 0.3
    aim = aimer_of(replace(model, skeleton=replace(model.skeleton, scales=scales))).pose({}).handles["aim"]
    assert aim.status == "short"
    assert aim.residual > 0.02
