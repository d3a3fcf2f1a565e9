"""Each proof fails when its fault is planted in a sound performance, and names the frame and the node."""

import json
from dataclasses import replace

import numpy as np
import pytest

from rigproof.contacts import pops
from rigproof.formats.gltf import write_glb
from rigproof.jobs.perform import write_and_prove
from rigproof.maths.quaternions import from_axis_angle, multiply
from rigproof.perform.proofs import gather, prove
from rigproof.perform.recording import record
from rigproof.perform.validation import read_score

X, Y = (1, 0, 0), (0, 1, 0)
SCORE = {
    "seconds": 7,
    "stage": {"floors": [{"x": [-3, 4], "z": [-3, 2]}], "walls": [{"x": [-3, 4], "y": [0, 2.4], "z": [-1.55, -1.45]}]},
    "props": {"door": {"hinge": [-1, -1.5], "latch": [-1.9, -1.5], "opens": "-z"}},
    "actors": {"dog": {"body": "dog"}, "Ada": {"body": "person", "position": [-1.6, -1.05], "facing": "-z"}},
    "choices": [
        {"at": 1, "who": "dog", "do": "walk", "to": [1.2, 0], "until": 3},
        {"at": 3.5, "who": "dog", "do": "lie"},
        {"at": 4.5, "who": "dog", "do": "rest_chin"},
        {"at": 2, "who": "Ada", "do": "push", "limb": "left_hand", "prop": "door"},
    ],
}


@pytest.fixture(scope="module")
def solved():
    return record(read_score(json.dumps(SCORE).encode(), "score.json"))


class Spoiled:
    def __init__(self, solved):
        self.solved, self.names, clip = solved, solved.scene.names, solved.clip
        self.translations, self.rotations = clip.translations.copy(), clip.rotations.copy()
        self.events = list(solved.events)

    def move(self, node, frames, by):
        self.translations[frames, self.names.index(node)] += by

    def turn(self, node, frames, axis, angle):
        own = self.rotations[frames, self.names.index(node)]
        self.rotations[frames, self.names.index(node)] = multiply(own, from_axis_angle(axis, angle))

    def failure(self, id):
        """The fault is in the file alone: the performance that the solver reports is still the sound one."""
        performance = replace(self.solved, events=tuple(self.events))
        clip = replace(performance.clip, translations=self.translations, rotations=self.rotations)
        evidence = gather(performance, write_glb(performance.model, [clip]))
        finding = next(finding for finding in prove(evidence) if finding.id == id)
        assert finding.status == "fail"
        assert finding.cure
        return finding


@pytest.fixture
def spoiled(solved):
    return Spoiled(solved)


def test_the_unspoiled_performance_passes(solved):
    assert {finding.status for finding in write_and_prove(solved).findings} == {"pass"}


def test_a_creep_of_a_tenth_of_a_millimetre_a_frame_adds_up_to_drift(spoiled):
    spoiled.move("Ada_hips", slice(100, 121), np.outer(np.arange(21), (1e-4, 0, 0)))
    finding = spoiled.failure("planted_drift")
    assert (finding.measured, finding.frame) == (pytest.approx(0.002, abs=1e-5), 120)
    assert finding.message.startswith("Ada's ")
    assert "foot slides 2 mm" in finding.message


def test_a_leg_that_never_reaches_its_lock_has_no_drift_but_is_caught(spoiled):
    spoiled.move("Ada_hips", slice(None), (0, 0.02, 0))
    assert spoiled.failure("planted_reach").measured == 2 * 168
    assert spoiled.failure("footing").measured == pytest.approx(0.02, abs=1e-5)


@pytest.mark.parametrize(
    ("joint", "angle"),
    [("dog_leftLowerArm", 1.4), ("dog_rightLowerLeg", -2.4), ("Ada_leftLowerLeg", -0.8), ("Ada_rightLowerArm", 1.2)],
)
def test_a_joint_bent_through_straight_is_inverted(spoiled, joint, angle):
    spoiled.turn(joint, slice(5, 8), X, angle)
    finding = spoiled.failure("bend_side")
    assert (finding.measured, finding.frame, finding.node) == (3, 5, joint)


@pytest.mark.parametrize(
    ("turned", "axis", "angle", "blamed"),
    [
        ("dog_leftLowerLeg", X, 1.9, "dog_leftLowerLeg"),
        ("dog_neck", X, -0.6, "dog_neck"),
        ("dog_neck", X, 1.5, "dog_neck"),
        ("dog_head", Y, 1.4, "dog_head"),
        ("Ada_head", Y, -1.4, "Ada_head"),
        ("Ada_rightHand", X, -1.8, "Ada_rightHand"),
        ("Ada_rightUpperArm", X, 1.3, "Ada_rightUpperArm"),
    ],
)
def test_a_joint_past_its_limit(spoiled, turned, axis, angle, blamed):
    spoiled.turn(turned, 9, axis, angle)
    finding = spoiled.failure("joint_limits")
    assert (finding.frame, finding.node) == (9, blamed)


@pytest.mark.parametrize("bow", [1.3, 1.57, 1.9], ids=["nearly level", "level", "past the level"])
def test_a_head_is_held_to_its_limit_on_a_chest_that_faces_the_floor(spoiled, bow):
    spoiled.turn("Ada_spine", slice(8, 10), X, bow)
    spoiled.turn("Ada_neck", slice(8, 10), X, -bow)
    spoiled.turn("Ada_head", 8, Y, 1.1)
    spoiled.turn("Ada_head", 9, Y, 1.4)
    finding = spoiled.failure("joint_limits")
    assert (finding.measured, finding.frame, finding.node) == (1, 9, "Ada_head")


def test_a_straight_limb_is_past_its_limit(spoiled):
    spoiled.rotations[9, spoiled.names.index("Ada_leftLowerLeg")] = (0, 0, 0, 1)
    assert spoiled.failure("joint_limits").node == "Ada_leftLowerLeg"


def test_a_bone_stretched_by_a_millimetre(spoiled):
    spoiled.move("dog_leftHand", 12, (0, -0.001, 0))
    finding = spoiled.failure("bone_lengths")
    assert (finding.measured, finding.frame, finding.node) == (1, 12, "dog_leftHand")


def test_a_head_that_snaps_round_pops(spoiled):
    spoiled.turn("dog_head", slice(10, None), Y, 0.3)
    assert spoiled.failure("pops").frame == 10


def turning_dog(fps):
    choices = [{"at": 0.2, "do": "turn", "to": "-x", "over": 0.7}]
    score = {"seconds": 1.5, "fps": fps, "actors": {"dog": {"body": "dog"}}, "choices": choices}
    return record(read_score(json.dumps(score).encode(), "score.json"))


def test_at_a_low_frame_rate_a_quick_step_is_no_pop_but_a_leg_that_jumps_in_one_is():
    solved = turning_dog(12)
    assert pops(solved.clip.world(solved.model.skeleton)[..., :3, 3]).any()
    assert next(each for each in write_and_prove(solved).findings if each.id == "pops").status == "pass"
    spoiled = Spoiled(solved)
    last = [event for event in solved.events if event.state == "plant"][-1]
    spoiled.move(
        solved.scene.names[solved.scene.players["dog"].limbs[last.part].root], slice(last.frame, None), (0, 1, 0)
    )
    assert spoiled.failure("pops").frame == last.frame


def test_at_a_high_frame_rate_a_jump_that_two_frames_share_is_a_pop():
    spoiled = Spoiled(turning_dog(120))
    spoiled.turn("dog_head", slice(161, None), Y, 0.2)
    spoiled.turn("dog_head", slice(162, None), Y, 0.2)
    assert spoiled.failure("pops").frame in (161, 162)


@pytest.mark.parametrize(
    ("node", "by", "what"),
    [
        ("dog_hips", (0, -0.02, 0), "the floor"),
        ("dog_hips", (0, 0, -1.4), "a wall"),
        ("Ada_hips", (0.1, 0, -0.35), "the door"),
    ],
)
def test_a_body_through_a_floor_a_wall_or_a_door(spoiled, node, by, what):
    spoiled.move(node, 4, by)
    finding = spoiled.failure("penetration")
    assert finding.frame == 4
    assert f"into {what}, at 0.17 s" in finding.message


def test_a_chin_that_hovers(spoiled):
    spoiled.turn("dog_neck", slice(150, None), X, -0.08)
    assert spoiled.failure("chin_on_paws").frame >= 150


def test_a_step_that_is_dragged_along_the_floor(spoiled):
    lift, plant = [event for event in spoiled.events if event.node == "dog_left_fore"][1:3]
    swing = slice(lift.frame, plant.frame)
    heights = spoiled.solved.tracks["dog", "left_fore"].targets[swing, 1]
    spoiled.move("dog_hips", swing, np.outer(heights, (0, -0.9, 0)))
    assert spoiled.failure("swing_clearance").measured >= 1


def test_both_fores_in_the_air(spoiled):
    own = [event for event in spoiled.events if event.node == "dog_left_fore"]
    twin = [replace(event, part="right_fore", node="dog_right_fore") for event in own[1:3]]
    spoiled.events = sorted(spoiled.events + twin, key=lambda event: event.frame)
    assert spoiled.failure("support").frame == own[1].frame


def test_a_hop_that_the_contacts_do_not_admit_to(spoiled):
    spoiled.move("Ada_hips", slice(20, 23), (0, 0.05, 0))
    assert spoiled.failure("support").frame == 20


def test_a_runner_may_fly_but_not_float():
    score = {"seconds": 3, "actors": {"Ada": {"body": "person"}}, "choices": [{"do": "run", "to": [12, 0]}]}
    running = Spoiled(record(read_score(json.dumps(score).encode(), "score.json")))
    assert {finding.status for finding in write_and_prove(running.solved).findings} == {"pass"}
    as_a_walk = tuple(replace(each, choice=replace(each.choice, do="walk")) for each in running.solved.demands)
    assert Spoiled(replace(running.solved, demands=as_a_walk)).failure("support").frame < 30
    running.events = [event for event in running.events if not (event.state == "plant" and 36 <= event.frame < 56)]
    assert 40 < running.failure("support").frame < 60


def test_too_many_forced_steps(spoiled):
    forced = [event for event in spoiled.events if event.state == "lift"][::4]
    spoiled.events = [replace(event, state="release") if event in forced else event for event in spoiled.events]
    assert spoiled.failure("forced_releases").measured > 0.2


@pytest.mark.parametrize(("first", "way"), [(10, -1), (62 + 8, -1), (140, 1)], ids=["opens", "speeds up", "shuts"])
def test_a_door_that_moves_by_itself(spoiled, first, way):
    spoiled.turn("door", slice(first, None), Y, way * 0.01 * np.minimum(np.arange(168 - first), 5))
    assert spoiled.failure("door_causes").frame == first + 1


def test_a_walk_that_ends_somewhere_else(spoiled):
    spoiled.move("dog_hips", slice(None), (0.3, 0, 0))
    assert spoiled.failure("arrival").measured > 0.2


def test_a_hand_that_never_gets_to_the_door_leaves_the_door_with_no_cause(spoiled):
    spoiled.move("Ada_hips", slice(None), (0, 0, 0.1))
    assert spoiled.failure("reach").measured > 0.03
    assert spoiled.failure("door_causes").node == "door_edge"
