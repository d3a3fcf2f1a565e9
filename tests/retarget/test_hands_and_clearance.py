"""Hands that meet still meet, and limbs leave the body, on bodies of other builds. Measured on the triangles."""

from dataclasses import replace

import numpy as np
import pytest

from rigproof.jobs.retarget import retarget
from rigproof.maths.triangles import nearest_triangles
from rigproof.model import Marker
from rigproof.retarget.proofs import prove
from rigproof.retarget.shape import measure_shape
from rigproof.retarget.skin import Patch, Placed
from rigproof.retarget.source import analyse
from rigproof.retarget.transfer import retarget_clip
from rigproof.rig.posed import ClipWriter, Posed
from rigproof.rig.reach import reach_limb
from support.characters.figures import FPS, FRAMES, gesture, gesture_clip, target_of

HELD = 15  # a frame in the middle of each gesture
ARMS = ("LowerArm.L", "Hand.L", "LowerArm.R", "Hand.R")


def skin_of(target, clip, frame, bones):
    """The skinned triangles of these bones."""
    mesh, names = target.rest.model.meshes[0], np.array(target.rig.skeleton.names)
    own = np.isin(names[mesh.joint_nodes[mesh.joints[:, 0]]], bones)
    return mesh.skinned(clip.world(target.rig.skeleton, frame))[mesh.triangles[own[mesh.triangles[:, 0]]]]


def gap(target, clip, first, second):
    points = np.unique(skin_of(target, clip, HELD, first).reshape(-1, 3), axis=0)
    return np.linalg.norm(nearest_triangles(points, skin_of(target, clip, HELD, second))[0], axis=1).min()


def depth_in_ball(target, clip, bones, carrier, centre, radius):
    middle = Marker(target.rig.skeleton.names.index(carrier), centre).placed(clip.world(target.rig.skeleton, HELD))
    return radius - np.linalg.norm(skin_of(target, clip, HELD, bones) - middle, axis=-1).min()


def both(source, target):
    return [retarget_clip(source, target, raw=raw).clip for raw in (True, False)]


@pytest.mark.parametrize(
    ("name", "found"),
    [
        ("clap", [("leftHand", "rightHand")]),
        ("hand on hip", [("leftHand", "trunk")]),
        ("arms down", []),
        ("arms up", []),
    ],
)
def test_touches_are_found_but_a_hanging_arm_has_none(name, found):
    touches = gesture(name).touches
    assert [(each.hand, each.part) for each in touches] == found
    assert all(HELD in each.frames and 3 not in each.frames for each in touches)


def test_a_bare_skeleton_shows_its_clap():
    rig = target_of("plain").rig
    touches = analyse(rig, gesture_clip("clap")).with_touches(measure_shape(rig, None)).touches
    assert [each.hands for each in touches] == [("leftHand", "rightHand")]


@pytest.mark.parametrize(("name", "other"), [("clap", ["Hand.R"]), ("hand on hip", ["Hips", "Spine"])])
def test_a_hand_meets_what_it_met_on_broader_shoulders(name, other):
    target = target_of("broad")
    copied, solved = both(gesture(name), target)
    assert gap(target, copied, ["Hand.L"], other) > 0.045
    assert gap(target, solved, ["Hand.L"], other) < 0.015


@pytest.mark.parametrize(
    ("name", "build", "ball"),
    [
        ("arms down", "stout", ("Spine", (0, 0.02, 0), 0.28)),
        ("hand on hip", "stout", ("Spine", (0, 0.02, 0), 0.28)),
        ("clap", "stout", ("Spine", (0, 0.02, 0), 0.28)),
        ("arms up", "big head", ("Head", (0, 0.3, 0), 0.3)),
    ],
)
def test_arms_clear_a_belly_and_a_head_smoothly(name, build, ball):
    target = target_of(build)
    copied, solved = both(gesture(name), target)
    assert depth_in_ball(target, copied, ARMS, *ball) > 0.06
    assert depth_in_ball(target, solved, ARMS, *ball) < 0.03
    joints = [Marker(target.rig.roles[role]) for role in ("leftLowerArm", "leftHand")]
    before, after = (target.rig.trace(clip, joints) for clip in (copied, solved))
    assert np.abs(np.diff(after, 2, axis=1)).max() < 1.5 * np.abs(np.diff(before, 2, axis=1)).max() + 0.01
    assert np.abs(after[:, 0] - after[:, -1]).max() < 1e-3  # the loop stays closed


def test_a_squatting_thigh_swivels_out_of_a_belly_and_its_foot_stays():
    plain, target = target_of("plain"), target_of("stout")
    still = {name: np.tile(np.eye(3), (FRAMES, 1, 1)) for name in plain.bones.by_name}
    posed = Posed(plain.bones, still, np.tile((0.0, 0.3, -0.25), (FRAMES, 1)))
    for role in ("leftFoot", "rightFoot"):
        reach_limb(posed, role, np.tile(plain.bones.ends[role], (FRAMES, 1)))
    source = analyse(plain.rig, ClipWriter().write(posed, "squat", FPS)[0])
    result = retarget_clip(source, target)
    knees = [
        each.world(target.rig.skeleton, HELD)[target.rig.roles["leftLowerLeg"], 0, 3] for each in both(source, target)
    ]
    assert knees[1] > knees[0] + 0.03
    found = {each.id: each.status for each in prove(source, target, result.clip, result.belt)}
    assert found["skate"] == found["sole_height"] == found["knees"] == "pass"


def test_a_body_that_needs_nothing_keeps_its_arms():
    target = target_of("plain")
    hands = [
        target.rig.trace(clip, [Marker(target.rig.roles["leftHand"])]) for clip in both(gesture("arms up"), target)
    ]
    assert np.abs(hands[0] - hands[1]).max() < 0.005


def test_arms_too_short_to_clap_are_a_finding_with_frames_and_stay_out_of_the_chest():
    source, target = gesture("clap"), target_of("short arms")
    result = retarget_clip(source, target)
    found = {each.id: each for each in prove(source, target, result.clip, result.belt)}
    assert found["hand_gap"].status == "fail"
    assert "the hands meet" in found["hand_gap"].message
    assert "frames 8–22" in found["hand_gap"].message
    assert found["intrusion"].status == "pass"


@pytest.mark.parametrize(
    ("build", "why"), [("plain", ""), ("broad", ""), ("stout", "trunk"), ("big head", "leg"), ("short arms", "arm")]
)
def test_proportions_are_measured(build, why):
    shape = target_of(build).shape
    assert shape.stylised == bool(why)
    assert why in shape.unlike_a_person


def test_a_patch_is_skinned_as_its_mesh_is():
    target, clip, rng = target_of("plain"), gesture_clip("clap"), np.random.default_rng(1)
    mesh = target.rest.model.meshes[0]
    count, vertices = len(mesh.positions), np.arange(0, len(mesh.positions), 97)
    joints = rng.integers(len(mesh.joint_nodes), size=(count, 4), dtype=np.int32)
    mesh = replace(mesh, joints=joints, weights=rng.dirichlet(np.ones(4), count))
    patch = Patch.of_vertices(mesh, vertices)
    points = Placed.of(target.rig, clip, patch.nodes.tolist(), np.array([4, HELD])).points(patch)
    assert np.allclose(points[1], mesh.skinned(clip.world(target.rig.skeleton, HELD))[vertices])


def test_a_large_head_leans_away_from_hands_that_must_meet_and_no_other_does():
    big, plain, ball = target_of("big head"), target_of("plain"), ("Head", (0, 0.3, 0), 0.3)
    copied, solved = both(gesture("high clap"), big)
    assert depth_in_ball(big, copied, ARMS, *ball) > 0.06 > 2 * depth_in_ball(big, solved, ARMS, *ball)
    assert gap(big, solved, ["Hand.L"], ["Hand.R"]) < 0.02
    copied, solved = both(gesture("high clap"), plain)
    head = plain.rig.roles["head"]
    assert solved.world(plain.rig.skeleton, HELD)[head] == pytest.approx(
        copied.world(plain.rig.skeleton, HELD)[head], abs=0.01
    )


def test_an_arm_gets_out_of_the_crease_between_trunk_and_thigh(corpus):
    walk, knight = corpus / "motion/cmu_02_01_walk.bvh", corpus / "characters/quaternius_knight.glb"
    found = retarget(walk.read_bytes(), walk.name, knight.read_bytes(), knight.name).findings
    assert {each.status for each in found if each.id in ("intrusion", "limb_angle", "pops")} == {"pass"}
