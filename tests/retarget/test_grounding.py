"""What bears on the ground in a clip does so on the character's own mesh."""

from dataclasses import replace

import numpy as np
import pytest

from rigproof.contacts import plants_of
from rigproof.contacts.footwork import MAX_DRIFT
from rigproof.examples.characters import biped
from rigproof.formats.gltf import read_gltf, write_glb
from rigproof.formats.input_file import InputFile
from rigproof.formats.roster import Expected
from rigproof.jobs.check import examine
from rigproof.jobs.clip_files import Reading, open_clips
from rigproof.retarget.source import analyse
from rigproof.retarget.target import prepare
from rigproof.retarget.transfer import retarget_clip
from rigproof.rig.sidecar import Sidecar
from support.characters.rig_families import humanoid, rig_of
from support.clips.clip_samples import Motion, failed, measured, skinned, standing, swivelling
from support.clips.transfers import family, path, sole_errors, source_of, target_of, vertices, walking

BLOCK_MAN = """root - 0,0,0:0 0; torso ^ 0,.5,0:.2; head ^ 0,.9,0:.2; top ^ 0,1.2,0:0 0
    arm_{} torso .25,.8,0:.06; arm_end_{} ^ .65,.8,0:0 0; leg_{} root .12,.45,0:.08; leg_end_{} ^ .12,.08,0:0 0"""


def in_big_boots():
    model = humanoid("mixamo", chibi=True).model
    [mesh], size = model.meshes, np.array([1.6, 1.0, 2.0])
    ankles = np.sign(mesh.positions[:, :1]) * (0.09, 0.0, 0.0)
    is_foot = np.array(["Foot" in name or "Toe" in name for name in model.skeleton.names])[mesh.joints[:, :1]]
    boots = np.where(is_foot, ankles + (mesh.positions - ankles) * size, mesh.positions)
    return target_of(replace(model, meshes=(replace(mesh, positions=boots),)))


def at_rest(hips_m):
    still = standing(seconds=0.5)
    translations = np.tile(still.skeleton.translations, (still.clip.frames, 1, 1))
    translations[:, 0, 1] = hips_m
    return still.edited(
        translations=translations, rotations=np.tile(still.skeleton.rotations, (still.clip.frames, 1, 1))
    )


def both(motion, bone, degrees):
    return motion.turned("Left" + bone, "X", degrees).turned("Right" + bone, "X", degrees)


def lowest(target, result, role):
    """(frames,), in legs above the floor: of what a bone carries, with a hand's fingers."""
    node = target.rig.roles[role]
    heights = vertices(target, result.clip, target.rest.below(node) if role.endswith("Hand") else [node])[..., 1]
    return (heights.min(axis=1) - result.floor) / target.rig.leg_length


@pytest.mark.parametrize(
    "body", [lambda: target_of(biped("#808080")), lambda: family("vroid", chibi=True), in_big_boots]
)
def test_soles_hold_still_where_copied_rotations_do_not(body):
    source, target = walking(travel=1.15), body()
    assert max(sole_errors(source, target, retarget_clip(source, target, raw=True))) > 0.05
    assert max(sole_errors(source, target, retarget_clip(source, target))) < 0.015


def test_big_boots_keep_the_roll_from_heel_to_toe_and_never_go_through_the_floor():
    target = in_big_boots()
    result = retarget_clip(walking(), target)
    start, stop = walking().footwork.feet["rightFoot"].plants[1]
    was, now = (
        (path(*each, "rightToes") - path(*each, "rightFoot"))[start:stop]
        for each in ((walking().rig, walking().clip), (target.rig, result.clip))
    )
    was, now = (np.degrees(np.arctan2(each[:, 1], each[:, 2])) for each in (was, now))
    assert np.ptp(was) > 20 and np.ptp(now - was) < 2
    assert vertices(target, result.clip)[..., 1].min() > result.floor - 0.015 * target.rig.leg_length


def test_a_leg_with_no_knee_holds_its_sole_too():
    target = target_of(rig_of(BLOCK_MAN).model)
    assert target.rig.legs[0].knee is None
    assert max(sole_errors(walking(), target, retarget_clip(walking(), target))) < 0.03


def test_soles_stand_on_steps_that_scale_with_the_legs():
    source, target = walking(cycles=3.0, rise=0.16), family("vroid", chibi=True)
    result = retarget_clip(source, target)
    assert max(sole_errors(source, target, result)) < 0.015
    assert {event.on for event in result.events} == {"floor", "step"}


def test_a_foot_that_turns_on_its_heel_does_not_skate():
    source, target = source_of(swivelling().bvh()), family("mixamo")
    assert max(sole_errors(source, target, retarget_clip(source, target))) < 0.015


def test_feet_that_are_rolled_in_a_captures_zero_pose_lie_flat():
    walk = Motion.walk(cycles=2.0)
    frames = np.tile(np.eye(3), (len(walk.skeleton.names), 1, 1))
    frames[[walk.node("LeftFoot"), walk.node("LeftToeBase")]] = [[0.94, -0.342, 0], [0.342, 0.94, 0], [0, 0, 1]]
    target = family("mixamo")
    foot = target.rest.below(target.rig.roles["leftFoot"])
    first, second = (
        vertices(target, retarget_clip(each, target).clip, foot)
        for each in (walking(), source_of(walk.in_frames(frames).bvh()))
    )
    assert np.abs(first - second)[..., 1].max() < 0.01


@pytest.mark.parametrize("written", [Motion.bvh, skinned])
@pytest.mark.parametrize("chibi", [False, True])
def test_on_all_fours_its_hands_and_knees_are_on_the_floor(written, chibi):
    trunk = both(both(at_rest(0.475).turned("Hips", "X", 80.0), "UpLeg", -80.0), "Leg", 95.0)
    source, target = source_of(written(both(trunk, "Arm", -80.0))), family("vroid", chibi=chibi)
    assert {"leftHand", "rightKnee"} <= set(source.footwork.supports)
    result = retarget_clip(source, target)
    knee = np.minimum(lowest(target, result, "rightLowerLeg"), lowest(target, result, "rightUpperLeg"))
    assert np.abs([lowest(target, result, "leftHand"), knee]).max() < 0.03
    assert np.abs(lowest(target, retarget_clip(source, target, raw=True), "leftHand")).min() > 0.03


def test_sitting_on_the_floor_its_seat_is_on_it():
    source, target = source_of(skinned(both(at_rest(0.1), "UpLeg", -90.0))), family("mixamo")
    assert np.abs(lowest(target, retarget_clip(source, target), "hips")).max() < 0.015
    assert np.abs(lowest(target, retarget_clip(source, target, raw=True), "hips")).min() > 0.02


def test_lying_down_a_large_head_stays_out_of_the_floor():
    source, target = source_of(skinned(at_rest(0.1).turned("Hips", "X", -90.0))), family("vroid", chibi=True)
    result = retarget_clip(source, target)
    assert lowest(target, retarget_clip(source, target, raw=True), "head").max() < -0.1
    assert lowest(target, result, "head").min() > -0.01 and np.abs(lowest(target, result, "hips")).max() < 0.05


def test_events_mark_the_sources_plants_at_points_on_the_sole():
    target = family("vroid", chibi=True)
    result = retarget_clip(walking(), target)
    found = sorted((plant.first, plant.last + 1) for plant in plants_of(result.events, result.clip.frames))
    assert found == sorted(tuple(run) for foot in walking().footwork.feet.values() for run in foot.plants.tolist())
    for event in (each for each in result.events if each.state == "plant"):
        ankle = path(target.rig, result.clip, event.part)[event.frame]
        assert abs(event.position[1] - result.floor) < 0.005 and np.linalg.norm(event.position - ankle) < 0.2


@pytest.mark.parametrize("animal", ["m2m_dog", "quaternius_wolf"])
def test_the_foxs_clips_hold_on_other_animals_with_their_tails_above_the_floor(animal, corpus, samples):
    opened = open_clips(InputFile((samples / "motion/m2m_fox.glb").read_bytes(), "fox.glb"), Reading())
    document = read_gltf((corpus / f"characters/{animal}.glb").read_bytes(), "animal.glb")
    character = examine(document, Sidecar(), Expected()).character
    target = prepare(character.rig, character.rest)
    tail = [target.bones[name].node for name in target.bones.chains["tail"].names]
    for number in opened.chosen(["Walk", "Sit"]):
        result = retarget_clip(source := analyse(opened.rigs[0], opened.clip(number)), target)
        assert max(sole_errors(source, target, result)) < 0.03
        assert vertices(target, result.clip, tail)[..., 1].min() > result.floor - 0.05 * target.rig.leg_length


@pytest.mark.parametrize("raw", [False, True])
def test_contacts_agrees_on_the_written_file_though_a_stiff_boot_turns_on_its_tip(raw):
    model = humanoid("mixamo").model
    [mesh], toes = model.meshes, [model.skeleton.names.index(f"mixamorig7:{side}ToeBase") for side in ("Left", "Right")]
    on_toes = np.isin(mesh.joints, toes)
    positions = mesh.positions + np.outer(on_toes[:, 0], (0.0, 0.0, 0.1))
    joints = np.where(on_toes, np.array(model.skeleton.parents)[mesh.joints], mesh.joints)
    model = replace(model, meshes=(replace(mesh, positions=positions, joints=joints),))
    source, target = walking(travel=1.15), target_of(model)
    clip = retarget_clip(source, target, raw=raw).clip
    assert ("slide" in failed(measured(write_glb(target.rest.model, [clip])))) == raw
    for foot in source.footwork.replayed(target.rig, clip).feet.values():
        by_joints = np.linalg.norm(foot.sole.slips(foot.plants), axis=1).max() / target.rig.leg_length
        assert by_joints > MAX_DRIFT and (foot.drifts.max() / target.rig.leg_length > MAX_DRIFT) == raw
