"""The film's story, beat by beat, as the written file has it."""

import math

import numpy as np
import pytest

from support.scores.performing import example, example_score

TWO_FRAMES = 2 / 24


@pytest.fixture(scope="module")
def film():
    return example("threshold")


def test_it_has_768_frames_and_every_proof_passes(film):
    assert len(film.world) == 768
    assert {finding.status for finding in film.findings.values()} == {"pass"}
    assert film.findings.keys() >= {"door_causes", "chin_on_paws", "falls_short", "touch", "wave"}
    assert "3,072 dog leg chains" in film.findings["bend_side"].message


def test_the_dog_is_about_one_and_three_quarter_legs_long(film):
    dog = next(mesh for mesh in film.result.performance.model.meshes if mesh.name == "dog_mesh")
    trunk = [film.names.index(f"dog_{role}") for role in ("hips", "spine", "chest")]
    x = dog.positions[np.isin(dog.joint_nodes[dog.joints[:, 0]], trunk), 0]
    assert np.ptp(x) / film.path("dog_leftLowerArm")[0, 1] == pytest.approx(1.75, abs=0.15)


def test_it_retreats_crouching_with_scrabbling_claws_then_raises_its_head(film):
    spine, head = film.path("dog_spine"), film.path("dog_head")
    before, after = film.frame(1.0), film.frame(2.3)
    assert spine[after, 0] - spine[before, 0] > 0.6
    assert spine[before, 1] - spine[after, 1] > 0.07
    assert head[after, 1] < spine[after, 1]
    assert np.allclose(film.yaw("dog_spine")[before:after], -math.pi / 2, atol=0.1)
    assert sum(1.0 < time < 2.3 for time in film.times(sound="claws")) >= 8
    assert head[film.frame(2.9), 1] - head[after, 1] > 0.15


def test_it_refuses_head_first_through_facing_the_camera(film):
    body, head = (film.yaw("dog_hips") + film.yaw("dog_chest")) / 2, film.yaw("dog_head")
    assert body[film.frame(3.42)] == pytest.approx(-math.pi / 2, abs=0.05)
    assert head[film.frame(3.55)] - body[film.frame(3.55)] > 0.7
    assert body[film.frame(3.7)] < 0 < body[film.frame(3.8)] < 0.5
    assert body[film.frame(4.2)] == pytest.approx(math.pi / 2, abs=0.06)


def test_turning_steps_swing_in_about_a_seventh_of_a_second(film):
    swings = []
    for part in ("left_fore", "right_fore", "left_hind", "right_hind"):
        plants = film.times(part=part, state="plant")
        lifts = [time for time in film.times(part=part, state="lift") if 3.42 <= time < 4.1 or 8.1 <= time < 8.75]
        swings += [min(time for time in plants if time > lift) - lift for lift in lifts]
    assert len(swings) > 12
    assert np.mean(swings) == pytest.approx(0.14, abs=0.025)


def test_it_looks_back_at_the_limit_of_its_neck_and_turns_round(film):
    held = film.frame(7.9)
    hips, chest, head = (film.yaw(f"dog_{role}") for role in ("hips", "chest", "head"))
    assert chest[held] - head[held] == pytest.approx(2.35, abs=0.001)
    assert hips[held] - chest[held] == pytest.approx(0.30, abs=0.01)
    assert film.yaw("dog_spine")[film.frame(8.85)] == pytest.approx(-math.pi / 2, abs=0.15)


def test_its_head_goes_down_before_its_body_travels(film):
    head, spine = film.path("dog_head"), film.path("dog_spine")
    assert head[film.frame(14.42), 1] - head[film.frame(14.71), 1] > 0.1
    assert abs(spine[film.frame(14.71), 0] - spine[film.frame(14.0), 0]) < 0.01
    assert spine[film.frame(14.71), 0] - spine[film.frame(15.0), 0] > 0.04


def test_it_lies_across_the_sill_front_first_and_its_chin_stays(film):
    chest, hips = (film.times(actor="dog", part=part, state="bear_weight")[-1] for part in ("chest", "hips"))
    assert 23.79 < chest < hips < film.times(sound="sigh")[0] < 26.4
    assert film.path("dog_muzzle")[-1, 0] < 0.40 < 0.56 < film.path("dog_hips")[-1, 0]
    gaps = film.data("residuals")["chin_gap_m"]["dog"]
    assert gaps[film.frame(27.1)] > 0.1
    assert np.abs(gaps[film.frame(28.0) :]).max() < 0.01


def test_its_head_turns_into_the_room_as_it_lifts(film):
    before, after = film.frame(26.4), film.frame(27.1)
    assert film.path("dog_head")[after, 1] > film.path("dog_head")[before, 1] + 0.08
    assert abs(film.yaw("dog_head")[after] - film.yaw("dog_head")[before]) > 0.8
    assert math.sin(film.yaw("dog_head")[after]) < -0.95


def test_the_reach_from_the_sill_straightens_the_arm_and_falls_short(film):
    at = film.frame(2.5)
    shoulder, elbow, wrist = (film.path(f"person_right{bone}")[at] for bone in ("UpperArm", "LowerArm", "Hand"))
    assert math.dist(shoulder, wrist) / (math.dist(shoulder, elbow) + math.dist(elbow, wrist)) > 0.998
    feet = [film.path(f"person_{side}_foot")[at] for side in ("left", "right")]
    assert all(0.28 < x < 0.56 and y > 0.01 for x, y, _ in feet)
    assert film.path("person_hips")[at, 0] < min(x for x, _, _ in feet) - 0.15
    assert film.path("dog_spine")[at, 0] - feet[0][0] == pytest.approx(3.4, abs=0.15)
    assert film.findings["falls_short"].measured > 2


def test_the_door_drifts_nearly_shut_and_its_times_come_out_of_the_simulation(film):
    angles = film.data("residuals")["door_angle_rad"]["door"]
    assert angles[film.frame(5.7)] < 0.2 < angles[film.frame(film.times(on="door", state="release")[0])] - 0.1
    assert film.times(on="door", state="touch") == pytest.approx([5.75], abs=TWO_FRAMES)
    assert film.times(state="give") == pytest.approx([6.12], abs=TWO_FRAMES)
    assert film.times(on="door", state="release")[-1] == pytest.approx(6.33, abs=TWO_FRAMES)
    assert film.times(state="stop") == pytest.approx([7.04], abs=TWO_FRAMES)
    assert np.ptp(angles[film.frame(7.2) :]) == 0


def test_the_hand_goes_down_palm_up_and_stays(film):
    down, node = slice(film.frame(8.2), None), film.names.index("person_right_hand")
    assert np.ptp(film.path("person_right_hand")[down], axis=0).max() < 0.001
    assert film.path("person_right_hand")[-1, 1] < 0.05
    assert (-film.world[down, node, 1, 2] > 0.99).all()


def test_the_first_call_is_a_raised_hand_before_the_dog_shrinks(film):
    hand, shoulder = (film.path(f"person_{node}")[: film.frame(1.0), 1] for node in ("right_hand", "rightUpperArm"))
    assert (hand > shoulder).sum() >= 4
    assert np.ptp(hand) > 0.6


def test_the_hand_is_on_the_door_for_over_half_a_second(film):
    assert film.times(on="door", state="release")[-1] - film.times(on="door", state="touch")[0] > 0.5


def test_the_nose_lands_on_the_palm_in_profile_and_holds(film):
    held = slice(film.frame(20.9), film.frame(21.8))
    nose, palm = film.path("dog_muzzle")[held], film.path("person_right_hand")[held]
    assert np.linalg.norm(nose - palm, axis=1).max() < 0.005
    x, _, z = palm[0] - example_score("threshold")["cameras"][1]["position"]
    assert np.abs(np.cos(film.yaw("dog_head")[held] - math.atan2(x, z))).max() < 0.3


def test_the_free_hand_lies_on_the_shin_with_its_elbow_down(film):
    hand, knee, ankle, shoulder, elbow = (
        film.path(f"person_left{part}")[film.frame(8.2) :]
        for part in ("_hand", "LowerLeg", "Foot", "UpperArm", "LowerArm")
    )
    shin = (ankle - knee) / np.linalg.norm(ankle - knee, axis=1, keepdims=True)
    assert np.linalg.norm(np.cross(hand - knee, shin), axis=1) == pytest.approx(0.056, abs=0.01)  # the knee's radius
    assert (shoulder - elbow)[:, 1].min() > 0.2


def test_the_arm_trails_to_the_door_and_later_shoves_it_from_below(film):
    shoulder, elbow, wrist = (film.path(f"person_left{bone}")[:24] for bone in ("UpperArm", "LowerArm", "Hand"))
    assert np.linalg.norm(wrist - shoulder, axis=1).min() > 0.9 * (0.30 + 0.265)
    assert (shoulder - elbow)[:, 1].min() > 0.08
    shoving = slice(film.frame(5.8), film.frame(6.2))
    elbow, wrist, palm = (film.path(f"person_right{bone}")[shoving, 1] for bone in ("LowerArm", "Hand", "_hand"))
    assert (elbow < wrist).all()
    assert (wrist < palm - 0.05).all()


def test_the_paws_pass_wide_of_the_hand_and_the_lying_dog_leaves_it_in_sight(film):
    hand, eye = film.path("person_right_hand"), np.array(example_score("threshold")["cameras"][1]["position"])
    for paw in ("right_fore", "right_hind"):
        for part in (hand, film.path("person_rightHand")):
            assert np.linalg.norm(film.path(f"dog_{paw}") - part, axis=1).min() > 0.14
    sight = np.linspace(hand[-1], eye, 200)
    for node, radius in (("hips", 0.11), ("rightLowerLeg", 0.08), *((f"tail{link}", 0.04) for link in range(7))):
        assert np.linalg.norm(sight[:, None] - film.path(f"dog_{node}")[film.frame(25.4) :], axis=-1).min() > radius


def test_it_uses_every_contact_state(film):
    states = {"plant", "lift", "release", "touch", "grip", "bear_weight", "resist", "give", "stop"}
    assert {event["state"] for event in film.events} == states
