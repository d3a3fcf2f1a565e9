"""A pose arrives on any skeleton as the same pose."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

from rigproof.maths.arrays import turn_between, units
from rigproof.maths.quaternions import from_matrix, to_matrix
from rigproof.model import Clip
from rigproof.model.springs import Constraint, SpringChain, SpringJoint, Springs
from rigproof.retarget.source import analyse
from rigproof.retarget.transfer import refusal, retarget_clip
from rigproof.rig.bones import root_bone
from support.characters.generated_bodies import generated_body
from support.characters.rig_families import FAMILIES, creature, humanoid
from support.clips.clip_samples import Motion, turn, with_loose_feet
from support.clips.transfers import (
    family,
    limb_angles_deg,
    path,
    rolled,
    sole_errors,
    source_of,
    target_of,
    vertices,
    walking,
)


def posed(target, **turns):
    """A source of three still frames, from a target whose bones are unrotated at rest. Each turn is (axis, degrees)."""
    skeleton = target.rig.skeleton
    translations, rotations = (np.tile(each, (3, 1, 1)) for each in (skeleton.translations, skeleton.rotations))
    for role, how in turns.items():
        rotations[:, target.rig.roles[role]] = from_matrix(turn(*how))
    return analyse(target.rig, Clip("pose", 30.0, translations, rotations))


def turned_deg(target, clip, name):
    """Of a node in the world, from its rest pose, in the first frame."""
    node = target.rig.skeleton.names.index(name)
    relative = clip.world(target.rig.skeleton, 0)[node, :3, :3] @ target.rig.rest[node, :3, :3].T
    return np.degrees(np.arccos(np.clip((np.trace(relative) - 1) / 2, -1, 1)))


@pytest.mark.parametrize(("name", "arms_down_deg"), list(zip(FAMILIES, [0, 45, 80] * 4, strict=False)))
def test_limbs_point_as_the_sources_do_in_every_family_of_rig_and_rest_pose(name, arms_down_deg):
    target = family(name, arms_down_deg=arms_down_deg)
    assert limb_angles_deg(walking(), target, retarget_clip(walking(), target, raw=True).clip).max() < 0.1
    result = retarget_clip(walking(), target)
    assert max(sole_errors(walking(), target, result)) < 0.015


def test_a_body_given_its_own_pose_is_unchanged():
    target = family("mixamo")
    source = posed(target, spine=("X", 20), head=("Y", 30), leftLowerArm=("Y", -70), rightIndexProximal=("Z", 50))
    assert np.allclose(
        retarget_clip(source, target, raw=True).clip.world(target.rig.skeleton),
        source.clip.world(target.rig.skeleton),
        atol=1e-6,
    )


def test_bone_roll_changes_no_vertex():
    plain, turned = family("unreal", arms_down_deg=0), target_of(rolled(humanoid("unreal").model, 3))
    first, second = (vertices(each, retarget_clip(walking(), each, raw=True).clip) for each in (plain, turned))
    assert np.abs(first - second).max() < 1e-4
    assert max(sole_errors(walking(), turned, retarget_clip(walking(), turned))) < 0.015


@pytest.mark.parametrize(("axis", "degrees", "scale"), [("Y", 180, 1.0), ("Y", 90, 100.0), ("X", 90, 0.01)])
def test_it_walks_the_way_that_it_faces_in_any_unit_and_is_not_mirrored(axis, degrees, scale):
    model, placing = humanoid("vroid").model, turn(axis, degrees)
    rotations, scales = model.skeleton.rotations.copy(), model.skeleton.scales.copy()
    rotations[0], scales[0] = from_matrix(placing), scale
    placed, plain = (
        target_of(replace(model, skeleton=replace(model.skeleton, rotations=rotations, scales=scales))),
        family("vroid"),
    )
    first, second = (
        retarget_clip(walking(), each, raw=True).clip.world(each.rig.skeleton)[..., :3, 3] for each in (plain, placed)
    )
    assert np.abs(second @ placing / scale - first).max() < 2e-3
    assert max(sole_errors(walking(), placed, retarget_clip(walking(), placed))) < 0.015


def test_a_zero_pose_with_every_bone_along_one_axis_gives_the_same_walk():
    walk, target = Motion.walk(cycles=2.0), family("mixamo")
    bones = [walk.skeleton.translations[each[0]] if each else (0.0, 1.0, 0.0) for each in walk.skeleton.children]
    source = source_of(walk.in_frames(turn_between(np.eye(3)[0], units(np.array(bones)))).bvh())
    first, second = (vertices(target, retarget_clip(each, target).clip) for each in (walking(), source))
    assert np.linalg.norm(first - second, axis=-1).max() < 0.06


def test_a_z_up_capture_in_inches_gives_the_same_walk():
    source = source_of(Motion.walk(cycles=2.0).bvh(unit=0.0254, axes=turn("X", 90)))
    first, second = (
        vertices(family("mixamo"), retarget_clip(each, family("mixamo")).clip) for each in (walking(), source)
    )
    assert np.abs(first - second).max() < 2e-3


def test_a_long_spine_shares_the_bend_of_a_short_one():
    target = family("unreal", arms_down_deg=0)
    clip = retarget_clip(posed(family("cats"), spine=("X", 20), chest=("X", 25), head=("X", 30)), target, raw=True).clip
    bends = [
        turned_deg(target, clip, name) for name in ("pelvis", *(f"spine_0{n}" for n in range(1, 6)), "neck_02", "head")
    ]
    assert bends[0] < 0.1 and bends[5] == pytest.approx(45, abs=0.1) and bends[-1] == pytest.approx(75, abs=0.1)
    assert np.diff(bends[:6]).min() > -0.1 and np.diff(bends[:6]).max() < 20


def test_fingers_bend_where_both_have_them_and_are_unkeyed_where_the_source_has_none():
    target, finger = family("unreal", arms_down_deg=0), "leftIndexIntermediate"
    result = retarget_clip(posed(family("mixamo"), **{finger: ("Z", -60)}), target, raw=True)
    assert turned_deg(target, result.clip, "index_02_l") == pytest.approx(60, abs=2)
    assert target.rig.roles[finger] not in retarget_clip(walking(), target).rotated


@pytest.mark.parametrize(
    ("name", "twist", "hand"),
    [("unreal", "lowerarm_twist_01_l", "hand_l"), ("rigify", "DEF-forearm.L.001", "DEF-hand.L")],
)
def test_a_twist_bone_takes_its_share_of_the_wrists_roll(name, twist, hand):
    target = family(name, arms_down_deg=0)
    clip = retarget_clip(posed(family("mixamo"), leftHand=("X", 80)), target).clip
    assert turned_deg(target, clip, hand) == pytest.approx(80, abs=2)
    assert turned_deg(target, clip, twist) == pytest.approx(40, abs=3)


@pytest.mark.parametrize(
    ("name", "near", "far"),
    [("unreal", "upperarm_twist_01_l", "upperarm_twist_02_l"), ("daz", "lShldrBend", "lShldrTwist")],
)
def test_an_upper_arm_rolls_less_at_the_shoulder(name, near, far):
    target = family(name, arms_down_deg=0)
    clip = retarget_clip(posed(family("mixamo"), leftUpperArm=("X", 80)), target).clip
    assert turned_deg(target, clip, near) < turned_deg(target, clip, far) - 15


def test_spring_bones_and_constrained_bones_are_left_unkeyed():
    model = humanoid("unreal", "twin tails").model
    hair, twist, hand = map(model.skeleton.names.index, ("Hair1.L", "lowerarm_twist_01_l", "hand_l"))
    springs = Springs((SpringChain("hair", (SpringJoint(hair),)),), constraints=(Constraint(twist, hand, "roll"),))
    assert twist in retarget_clip(walking(), target_of(model)).rotated
    assert not {hair, twist} & {*retarget_clip(walking(), target_of(model, springs)).rotated}


@pytest.mark.parametrize("travel", ["keep", "in_place"])
@pytest.mark.parametrize("bone", ["foot", "ball"])
def test_feet_and_toes_that_hang_from_the_root_follow_their_legs(bone, travel):
    model, plain = humanoid("unreal").model, family("unreal", arms_down_deg=0)
    parents, offsets = list(model.skeleton.parents), model.skeleton.translations.copy()
    nodes = [model.skeleton.names.index(f"{bone}_{side}") for side in "lr"]
    for node in nodes:
        parents[node], offsets[node] = 0, plain.rig.rest[node, :3, 3]
    loose = target_of(replace(model, skeleton=replace(model.skeleton, parents=tuple(parents), translations=offsets)))
    result = retarget_clip(walking(), loose, travel)
    world = result.clip.world(loose.rig.skeleton)[..., :3, 3]
    for node in nodes:
        spans = np.linalg.norm(world[:, node] - world[:, model.skeleton.parents[node]], axis=-1)
        assert np.ptp(spans) < 1e-4 and node in result.translated


def test_a_source_whose_feet_hang_from_its_root_gives_the_same_walk():
    source, target = source_of(with_loose_feet(Motion.walk(cycles=2.0)).glb()), family("mixamo")
    assert np.median(limb_angles_deg(walking(), target, retarget_clip(source, target).clip)) < 5


@pytest.mark.parametrize("zero_pose", range(3))
def test_a_quadruped_walks_as_another_does(zero_pose):
    source = source_of(generated_body(zero_pose, legs=4, wings=False).glb())
    target = target_of(generated_body(10 + zero_pose, legs=4, wings=False, zero_pose="standing").model)
    assert max(sole_errors(source, target, retarget_clip(source, target))) < 0.03


def test_a_knee_that_points_backward_goes_on_doing_so():
    target = target_of(generated_body(2, legs=2, knees=-1, wings=False, zero_pose="standing").model)
    result = retarget_clip(walking(), target)
    hip, knee, ankle = (path(target.rig, result.clip, "left" + part) for part in ("UpperLeg", "LowerLeg", "Foot"))
    assert (np.cross(knee - hip, ankle - knee) @ target.rig.axes[0]).max() < 0
    assert max(sole_errors(walking(), target, result)) < 0.03


def test_a_clip_is_refused_across_kinds_of_body():
    pig = target_of(creature("block pig").model).rig
    assert refusal(walking().rig, pig) == "the clip is of a biped and the character is a quadruped"
    assert not refusal(pig, pig)


def test_root_motion_scales_with_the_legs():
    target = family("vroid", chibi=True)
    result, ratio = retarget_clip(walking(), target), target.rig.leg_length / walking().rig.leg_length
    was, now = (path(*each, "hips")[:, 2] for each in ((walking().rig, walking().clip), (target.rig, result.clip)))
    assert ratio < 0.5 and np.ptp(now) == pytest.approx(ratio * np.ptp(was), rel=0.01)
    assert result.speed == pytest.approx(np.ptp(now) * result.clip.fps / (len(now) - 1), rel=0.01)


@pytest.mark.parametrize(("made", "travel"), [(0.0, "keep"), (1.0, "in_place")])
def test_in_place_it_stays_there_closes_its_loop_and_reports_its_speed(made, travel):
    source, target = walking(travel=made), family("vroid", chibi=True)
    result = retarget_clip(source, target, travel)
    world = result.clip.world(target.rig.skeleton)
    assert np.ptp(path(target.rig, result.clip, "hips")[:, 2]) < 0.01 and np.abs(world[0] - world[-1]).max() < 1e-3
    assert result.speed == pytest.approx(retarget_clip(walking(), target).speed, rel=0.02)
    assert max(sole_errors(source, target, result)) < 0.03


@pytest.mark.parametrize("made", [0.0, 1.0])
def test_root_motion_lies_on_the_root_bone_which_stays_level(made):
    source, target = walking(travel=made), family("unreal", arms_down_deg=0)
    result, root = retarget_clip(source, target, "root_motion"), root_bone(target.rig)
    steps = np.diff(result.clip.translations[:, root], axis=0) * result.clip.fps
    assert target.rig.label(root) == "root" and root in result.translated and not result.belt.any()
    assert np.allclose(steps, (0, 0, result.speed), atol=1e-3) and result.speed > 0.5
    assert np.ptp(result.clip.translations[:, target.rig.roles["hips"], 2]) < 0.02
    assert np.allclose(to_matrix(result.clip.rotations[:, root]), np.eye(3))
    assert max(sole_errors(source, target, result)) < 0.015


def test_only_the_listed_nodes_change_and_a_pickled_pair_gives_the_same_clip():
    target = family("rigify", arms_down_deg=0)
    result, skeleton = retarget_clip(walking(), target), target.rig.skeleton
    for keys, rest, listed in (
        (result.clip.rotations, skeleton.rotations, result.rotated),
        (result.clip.translations, skeleton.translations, result.translated),
    ):
        assert np.allclose(np.delete(keys - rest, listed, axis=1), 0)
    again = retarget_clip(*pickle.loads(pickle.dumps((walking(), target))))
    assert np.array_equal(again.clip.rotations, result.clip.rotations)


@pytest.mark.parametrize("frames", [1, 2, 3])
def test_a_clip_may_be_a_single_pose(frames):
    source, target = source_of(Motion.walk().frames(slice(frames)).glb()), family("mixamo")
    result = retarget_clip(source, target, "root_motion")
    assert result.clip.frames == frames and abs(vertices(target, result.clip)[..., 1].min() - result.floor) < 0.01


def test_a_finger_that_hangs_from_the_forearm_by_a_bone_of_its_own_stays_with_the_hand():
    model = humanoid("unreal").model
    forearm, hand, palm, knuckle = map(model.skeleton.names.index, ("lowerarm_l", "hand_l", "ik_hand_l", "index_01_l"))
    parents, offsets = list(model.skeleton.parents), model.skeleton.translations.copy()
    parents[palm], parents[knuckle], offsets[palm] = forearm, palm, offsets[hand]
    names = tuple(name.replace("ik_hand_l", "palm_l") for name in model.skeleton.names)
    target = target_of(
        replace(model, skeleton=replace(model.skeleton, names=names, parents=tuple(parents), translations=offsets))
    )
    clip = retarget_clip(posed(family("mixamo"), leftHand=("Z", 50)), target, raw=True).clip
    assert turned_deg(target, clip, "palm_l") == pytest.approx(50, abs=2)
