"""How the actors move, measured on the written file. A captured walk goes through the same measures."""

import json
from functools import cache

import numpy as np
import pytest

from rigproof.draw.framing import shots_of
from rigproof.errors import InputError
from rigproof.film.sound.track import track_of
from rigproof.film.sound.waves import RATE
from rigproof.formats.gltf import read_gltf
from rigproof.jobs.actor_file import actor_glb
from rigproof.jobs.contact_lanes import contact_marks
from rigproof.maths.series import runs_of
from rigproof.perform import Actor, Goals, Score, build_scene, load_state, save_state, start, step
from support.paths import FAULT_FILES
from support.scores.gait import CMU_NAMES, ROLES, SIDES, joints_of_capture, joints_of_take, measure_gait
from support.scores.performing import Take, example, solo


@cache
def travelled(body, do, speed, fps=24, seconds=4.6):
    return solo(body, {"do": do, "to": [speed * (seconds - 1.2), 0], "speed": speed}, seconds=seconds, fps=fps)


def gait_of(take, first_s=1.0, last_s=3.6):
    return measure_gait(*joints_of_take(take, "person", first_s, last_s))


def planted(take):
    return np.array([chain["planted"] for chain in take.data("residuals")["chains"] if "hand" not in chain["part"]])


def assert_walks_like_a_person(gait):
    assert 1.45 < gait.stride_legs < 1.9
    assert gait.thigh_behind >= 10
    assert gait.thigh_ahead <= 36
    assert gait.least_knee <= 10
    assert gait.toes_up >= 10
    assert gait.arm_to_thigh <= -0.75
    assert gait.knee_at_strike < 17 < gait.knee_loaded < 32
    assert gait.knee_wobble < 4
    assert 55 < gait.knee_in_swing < 72
    assert gait.elbow_behind < 22 < 45 < gait.elbow_ahead
    assert gait.arm_out < 10
    assert 0.015 < gait.hips_rise_m / gait.stride_m < 0.04
    assert 0.02 < gait.hips_sway_m < 0.06


def test_a_captured_walk_is_within_the_measures(corpus):
    assert_walks_like_a_person(measure_gait(*joints_of_capture(corpus / "motion/cmu_02_01_walk.bvh", 0.05, 2.8)))


def test_a_person_walks_like_the_captured_one():
    take = travelled("person", "walk", 1.25)
    assert take.failed == set()
    assert_walks_like_a_person(gait_of(take))
    assert gait_of(take).shoulders_to_pelvis < -0.8
    assert gait_of(take).hips_rise_m < 0.042


def test_short_legs_walk_alike_at_their_own_speed():
    actor = {"height": 1.1, "proportions": {"legs": 0.8, "girth": 1.2}}
    take = solo("person", {"do": "walk", "to": [3, 0], "speed": 0.95}, seconds=3.2, actor=actor)
    assert take.failed == set()
    assert_walks_like_a_person(gait_of(take, 1.0, 3.2))


def test_a_cast_character_walks_alike():
    actors = {"Ada": {"model": "ada.glb", "height": 1.72}}
    take = Take({"seconds": 3.6, "actors": actors, "choices": [{"do": "walk", "to": [6, 0], "speed": 1.25}]})
    names = dict(zip(ROLES, CMU_NAMES, strict=True))
    joints = {
        side + role: take.path(f"Ada_mixamorig7:{side.title()}{names[role]}")[24:] for side in SIDES for role in ROLES
    }
    assert_walks_like_a_person(measure_gait(joints, take.fps))


def test_the_stride_and_the_swing_of_the_arms_grow_with_the_speed():
    slow, usual, brisk = (gait_of(travelled("person", "walk", speed)) for speed in (0.8, 1.25, 1.7))
    assert slow.stride_m + 0.1 < usual.stride_m < brisk.stride_m - 0.1
    assert slow.elbow_ahead + 4 < usual.elbow_ahead < brisk.elbow_ahead - 4
    assert max(slow.knee_at_strike, brisk.knee_at_strike) < 20


def heel_and_toes(take):
    """The vertices of each, (frames, 3, vertices), of the person's left foot."""
    mesh = next(mesh for mesh in take.result.performance.model.meshes if mesh.name == "person_mesh")
    nodes, bound = mesh.joint_nodes[mesh.joints[:, 0]], np.c_[mesh.positions, np.ones(len(mesh.positions))]
    parts = [take.names.index(name) for name in ("person_leftFoot", "person_left_foot")]
    return [(take.world[:, at] @ np.linalg.inv(take.world[0, at]) @ bound[nodes == at].T)[:, :3] for at in parts]


@pytest.mark.parametrize("is_played", [False, True])
def test_a_step_sounds_and_its_bar_begins_as_the_heel_strikes(is_played):
    clip = {"do": "play", "clip": "walk.bvh"}
    take = solo("person", clip, seconds=2.5, fps=60) if is_played else travelled("person", "walk", 1.25, fps=60)
    lowest = np.concatenate(heel_and_toes(take), axis=2)[:, 1].min(axis=1)
    swings = [(first, stop) for first, stop in runs_of(lowest > 0.004) if lowest[first:stop].max() > 0.01]
    strikes = [stop for _, stop in swings if stop < len(lowest) - 2]  # the film may end in the middle of one
    assert len(strikes) >= 2
    performance, events = take.result.performance, [each for each in take.events if each["part"] == "left_foot"]
    heard = [each for each in track_of(performance, shots_of(performance), []).contacts if "left" in each.event.part]
    assert [each.start * take.fps / RATE for each in heard] == pytest.approx(strikes, abs=2)
    bars = [mark.first for mark in contact_marks(events, len(lowest)) if mark.state == "plant"]
    assert bars[1:] == [each.event.frame for each in heard]
    alone = read_gltf(actor_glb(performance, "person"), "a.glb").json["animations"][0]["extras"]["rigproof"]["events"]
    assert [each["frame"] for each in alone if each["footfall"] and each["part"] == "left_foot"] == bars[1:]


def test_a_foot_rolls_from_heel_to_toe_and_no_part_of_it_slides():
    take = travelled("person", "walk", 1.25, fps=60)
    heel, toes = heel_and_toes(take)
    for vertices in (heel, toes):
        down = (vertices[1:, 1] < 0.001) & (vertices[:-1, 1] < 0.001)
        assert np.linalg.norm(np.diff(vertices[:, ::2], axis=0), axis=1)[down].max() < 0.001
    heel_down, toes_down = (vertices[:, 1].min(axis=1) < 0.002 for vertices in (heel, toes))
    assert (heel_down & ~toes_down & (toes[:, 1].min(axis=1) > 0.02)).sum() >= 6
    assert (take.path("person_leftFoot")[toes_down, 1] > 0.14).any()


def test_weight_shifts_before_the_first_step_and_settles_after_the_last():
    take = solo("person", {"do": "walk", "to": [1.3, 0]}, seconds=3.4)
    first = next(event for event in take.events if event["state"] == "lift")
    hips = take.path("person_hips")[:, 2]
    assert hips[first["frame"]] * np.sign(first["position"][2]) < -0.02
    last = take.frame(take.times(state="plant")[-1])
    assert abs(hips[last]) > 0.01 > 0.005 > abs(hips[last + 18])


def test_stairs_are_climbed_upright_and_one_at_a_time():
    floors = [{"x": [x, 5], "z": [-1, 1], "top": 0.17 * stair} for stair, x in enumerate((-2, 0.7, 1, 1.3, 1.6))]
    take = solo("person", {"do": "walk", "to": [2.4, 0]}, stage={"floors": floors})
    assert take.failed == set()
    heights = [event["position"][1] for event in take.events if event["state"] == "plant"]
    assert [height for height in heights if 0 < height < 0.6] == pytest.approx([0.17, 0.34, 0.51])
    trunk = take.path("person_neck") - take.path("person_hips")
    assert np.degrees(np.arctan2(trunk[:, 0], trunk[:, 1])).max() < 10
    lower_foot = np.minimum(*(take.path(f"person_{side}_foot")[:, 1] for side in ("left", "right")))
    assert (take.path("person_hips")[:, 1] - lower_foot).min() > 0.82


def test_a_runner_flies_with_each_foot_down_a_third_of_the_time():
    take = travelled("person", "run", 3.5, fps=60)
    assert take.failed == set()
    assert gait_of(take, 1.6, 3.2).stride_m == pytest.approx(2.5, abs=0.15)
    down = planted(take)[:, take.frame(1.7) : take.frame(1.7 + 2 * 0.71)]
    assert down.mean(axis=1) == pytest.approx(1 / 3, abs=0.04)
    assert down.sum(axis=0).max() == 1


def test_a_runner_leans_into_the_start_and_carries_the_elbows_bent():
    take = travelled("person", "run", 3.5, fps=60)
    x, y, _ = (take.path("person_neck") - take.path("person_hips")).T
    assert np.degrees(np.arctan2(x, y))[take.frame(0.5)] > 12
    gait = gait_of(take, 1.6, 3.2)
    assert 85 < gait.elbow_behind < gait.elbow_ahead < 130
    assert 15 < gait.knee_at_strike < 35


def test_a_dog_gallops_hinds_then_fores_with_a_back_that_gathers():
    take = travelled("dog", "run", 4)
    assert take.failed == set()
    order = [event["part"] for event in take.events if event["state"] == "plant" and 1.8 < event["frame"] / 24 < 3.2]
    first = order.index("left_hind")
    assert order[first : first + 8] == ["left_hind", "right_hind", "right_fore", "left_fore"] * 2
    assert not planted(take)[:, 40:76].any(axis=0).all()
    hips, spine, chest = (take.path(f"dog_{role}")[40:76, 1] for role in ("hips", "spine", "chest"))
    assert np.ptp(spine - (hips + chest) / 2) > 0.07


@pytest.mark.parametrize("body", ["dog", "person"])
def test_a_run_arrives_when_it_is_told_to(body):
    take = solo(body, {"do": "run", "via": [[3, 0.8]], "to": [6, 0], "until": 3.4}, seconds=3.8)
    assert take.failed == set()
    assert 6 - take.path(f"{body}_spine")[take.frame(2.8), 0] > 0.3


def test_a_run_backwards_is_refused():
    with pytest.raises(InputError, match="a run goes forwards"):
        solo("person", {"do": "run", "to": [3, 0], "backwards": True})


def test_a_walking_dogs_back_blades_and_head_move_with_its_steps():
    take, frames = travelled("dog", "walk", 0.7), slice(30, 78)
    assert np.ptp((take.yaw("dog_chest") - take.yaw("dog_hips"))[frames]) > 0.2
    assert np.ptp((take.path("dog_leftUpperArm") - take.path("dog_leftShoulder"))[frames, 0]) > 0.03
    assert np.ptp((take.path("dog_head") - take.path("dog_neck"))[frames, 1]) > 0.015


@pytest.mark.parametrize(("side", "over"), [("left", None), ("right", 0.8), ("left", 2.5)])
def test_a_dog_turns_with_its_spine_bent_and_never_crosses_its_forelegs(side, over):
    take = solo("dog", {"do": "turn", "to": "-x", "side": side, "over": over}, seconds=3)
    assert take.failed == set()
    assert np.abs(take.yaw("dog_chest") - take.yaw("dog_hips")).max() > 0.45
    left = take.world[:, take.names.index("dog_chest"), :3, 0]
    assert np.sum((take.path("dog_left_fore") - take.path("dog_right_fore")) * left, axis=-1).min() > 0.03


def test_a_dog_lies_down_without_a_play_bow():
    take = solo("dog", {"do": "lie"}, seconds=1.5)
    assert (take.path("dog_hips") - take.path("dog_chest"))[:, 1].max() < 0.06


@pytest.mark.parametrize("body", ["dog", "person"])
def test_one_who_waits_glances_and_shifts_unless_told_where_to_look(body):
    free, told = solo(body, seconds=6), solo(body, {"do": "look"}, seconds=6)
    assert np.ptp(free.yaw(f"{body}_head")) > 0.2 > 0.02 > np.ptp(told.yaw(f"{body}_head"))
    assert np.ptp(free.path(f"{body}_hips")[:, 2]) > 0.01


def test_the_arm_that_holds_the_door_is_not_wrenched():
    film = example("threshold")
    upper = film.path("person_leftLowerArm") - film.path("person_leftUpperArm")
    ahead = film.world[:, film.names.index("person_chest"), :3, 2]
    assert np.degrees(np.arcsin(np.sum(upper * ahead, axis=-1) / 0.3)).min() > -50


def test_a_paw_that_fell_short_goes_home_without_a_pop():
    score = json.loads((FAULT_FILES / "paw_release_pops.json").read_bytes())
    assert "pops" not in Take(score).failed


def test_the_frame_rate_changes_no_performance():
    slow, usual, fast = (travelled("person", "walk", 1.25, **rate) for rate in ({"fps": 12}, {}, {"fps": 60}))
    assert np.allclose(slow.world[:55], fast.world[:275:5], atol=1e-5)
    assert np.allclose(slow.world[:55], usual.world[:110:2], atol=1e-5)


@pytest.mark.parametrize("fps", [24, 25, 100])
def test_a_state_saved_between_two_ticks_goes_on_exactly(fps):
    scene, goals = build_scene(Score(seconds=1, fps=fps, actors={"it": Actor(body="dog")})), {"it": Goals(to=(2, 0))}
    state = start(scene)
    for _ in range(13):
        state = step(state, goals)
    assert state.time == pytest.approx(13 / fps)
    loaded = load_state(scene, json.loads(json.dumps(save_state(state))))
    assert loaded.transforms() == state.transforms()
    for _ in range(20):
        state, loaded = step(state, goals), step(loaded, goals)
        assert (loaded.transforms(), loaded.events) == (state.transforms(), state.events)


def test_a_state_saved_in_mid_stride_by_the_first_release_walks_on():
    saved = json.loads((FAULT_FILES / "state_version_1.json").read_bytes())
    actors = {"dog": Actor(body="dog", position=(0, 1)), "Ada": Actor(body="person")}
    state = load_state(build_scene(Score(seconds=1, actors=actors)), saved)
    for _ in range(72):
        before, state = state, step(state, {"dog": Goals(to=(2, 1)), "Ada": Goals(to=(2, 0))})
        moves = np.subtract(*([place for place, _ in each.transforms()] for each in (before, state)))
        assert np.linalg.norm(moves, axis=-1).max() < 0.25
    assert [actor.x for actor in state.actors.values()] == pytest.approx([2, 2], abs=0.01)


def test_a_knee_does_not_jump_in_setting_off_at_a_fast_walk():
    assert not solo("person", {"do": "walk", "to": [4, 0], "speed": 1.9}, seconds=3.2, fps=60).failed


def test_a_child_climbs_the_stairs_of_a_house_and_is_told_its_limit_at_higher_ones():
    def climbing(riser):
        floors = [{"x": [-2, 1], "z": [-1, 1]}, {"x": [1, 3], "z": [-1, 1], "top": riser, "thickness": riser}]
        return solo(
            "person", {"do": "walk", "to": [1.6, 0]}, seconds=4, actor={"height": 0.95}, stage={"floors": floors}
        )

    assert not climbing(0.18).failed
    assert "higher than the 0.19 m" in climbing(0.22).findings["arrival"].message
