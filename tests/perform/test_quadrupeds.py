"""Quadrupeds of unlike builds, as the written file has them."""

import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from rigproof.formats.gltf import write_glb
from rigproof.jobs.contact_lanes import contact_marks
from rigproof.jobs.perform import write_and_prove
from rigproof.maths.arrays import dots, units
from rigproof.perform import Goals, load_state, save_state, start, step
from support.characters.rig_families import rig_of
from support.scores.casts import HOUND, folder
from support.scores.performing import Take, example, example_score, read_back, solo

WALK_AND_REST = [
    {"at": 0.5, "do": "walk", "to": [1, 0]},
    {"at": 2.6, "do": "turn", "to": "-x", "over": 0.8},
    {"at": 3.6, "do": "lie"},
    {"at": 5, "do": "rest_chin"},
]
SNIFF = {"do": "reach", "limb": "muzzle", "manner": "sniff"}


def cast(model, choices, seconds, files=None, **more):
    actors = {"dog": {"model": model, "height": 0.64, "facing": "+x"}}
    return Take({"seconds": seconds, "actors": actors, "choices": choices, **more}, folder(files or {}))


@cache
def rested(model):
    return cast(model, WALK_AND_REST, 6.5)


def complaints(take):
    return [take.findings[id].message for id in take.failed]


def bones(take, *names):
    return np.diff([take.path(f"dog_{name}") for name in names], axis=0)


def knee_side(take, frames, *names):
    """Above 0 where the middle of three joints points ahead, on a body that faces +X."""
    return -np.cross(*bones(take, *names))[frames, 2]


@pytest.mark.parametrize("model", ["pony.glb", "mastiff.glb"])
def test_it_walks_turns_and_lies_down_with_every_proof_held(model):
    assert complaints(rested(model)) == []


def test_a_ponys_knees_point_ahead_and_its_hocks_back_and_a_dogs_elbows_back():
    walking = slice(0, 60)
    assert knee_side(rested("pony.glb"), walking, "UpperArm.L", "Forearm.L", "Hand.L").min() > 0
    assert knee_side(rested("pony.glb"), walking, "Thigh.L", "Shin.L", "Foot.L").max() < 0
    assert knee_side(rested("mastiff.glb"), walking, "UpperArm.L", "Forearm.L", "Wrist.L").max() < 0


def test_legs_that_were_made_straight_stand_straight():
    upper, lower = bones(rested("pony.glb"), "UpperArm.L", "Forearm.L", "Hand.L")[:, 0]
    assert np.linalg.norm(upper + lower) / (np.linalg.norm(upper) + np.linalg.norm(lower)) > 0.96


def test_a_tail_that_was_made_curled_stays_over_the_back():
    x, y, _ = bones(rested("mastiff.glb"), "Tail1", "Tail4")[0, 0]
    assert (x > 0, y > 0.15) == (True, True)


def test_it_lies_propped_on_its_elbows_and_sinks_as_it_rests_its_chin():
    take = rested("hound.glb")
    propped, resting = (take.path("dog_chest")[take.frame(seconds), 1] for seconds in (4.9, 6.3))
    assert propped - resting > 0.02
    assert take.path("dog_Forearm.L")[take.frame(4.9), 1] < 0.06
    assert complaints(take) == []


def test_it_lies_on_one_side_with_its_hind_legs_out_to_the_other_and_half_open():
    take = rested("hound.glb")
    left, right = ((take.path(f"dog_{side}_hind") - take.path("dog_hips"))[-1, 2] for side in ("left", "right"))
    assert left * right > 0
    assert min(abs(left), abs(right)) > 0.1
    assert left * (take.path("dog_chin") - take.path("dog_chest"))[-1, 2] > 0
    for side in "LR":
        thigh, shin = bones(take, f"Thigh.{side}", f"Shin.{side}", f"Hock.{side}")[:, -1]
        assert thigh @ shin / np.linalg.norm(thigh) / np.linalg.norm(shin) > np.cos(np.radians(120))


@pytest.mark.parametrize("model", ["hound.glb", "pony.glb"])
def test_its_paws_leave_their_soles_and_lie_still_on_their_sides(model):
    take, lying = rested(model), slice(rested(model).frame(5.3), None)
    for paw in (f"dog_{side}_{end}" for side in ("left", "right") for end in ("fore", "hind")):
        swing, lies = contact_marks([event for event in take.events if event["node"] == paw], len(take.world))[-2:]
        assert (swing.state, lies.state, lies.end) == ("swing", "touch", len(take.world))
        sole = units(take.world[-1, take.names.index(paw), :3, 1])
        assert abs(sole[1]) < 0.2 or (model == "hound.glb" and "fore" in paw)  # whose chest hardly rolls
        assert take.path(paw)[lying, 1].max() < 0.05
        assert np.ptp(take.path(paw)[lying, ::2], axis=0).max() < 0.003


@pytest.mark.parametrize("model", ["hound.glb", "mastiff.glb", "pony.glb"])
def test_contacts_finds_no_paw_dragged_in_a_slow_roll(model):
    take = cast(model, [{"do": "lie", "over": 2}, {"at": 3.2, "do": "stand", "over": 1.6}], 5, fps=60)
    assert read_back(take.result, "dog") == []


@pytest.mark.parametrize("fps", [24, 60])
def test_contacts_finds_no_paw_scuffing_in_as_a_dog_gallops(fps):
    take = solo("dog", {"at": 0.3, "do": "run", "to": [8, 0]}, seconds=4, actor={"facing": "+x"}, fps=fps)
    assert read_back(take.result, "dog") == []


def test_a_lying_ponys_neck_stays_up_as_it_looks_at_the_floor():
    looks = [{"at": 2, "do": "carry", "head": -1}, {"at": 2, "do": "look", "to": [0.7, 0]}]
    take = cast("pony.glb", [{"do": "lie"}, *looks], 3.5)
    neck, head = take.path("dog_Neck"), take.path("dog_Head")
    rises = units(head - neck)[:, 1]
    assert rises[-1] > rises[0] - 0.15


def test_its_forepaws_stay_down_until_its_hips_are():
    take = rested("hound.glb")
    rolls, hips = take.times(node="dog_left_fore", state="lift")[-1], take.path("dog_hips")[:, 1]
    waiting = hips[take.frame(take.times(node="dog_left_hind", state="lift")[-1])]
    assert hips[take.frame(rolls)] < (waiting + hips[-1]) / 2


@pytest.mark.parametrize(("model", "height"), [("hound.glb", 0.4), ("pony.glb", 0.64)])
@pytest.mark.parametrize("rising", [{"do": "stand", "over": 0.6}, {"do": "stand", "over": 1}, {"do": "sit"}])
def test_no_knee_or_elbow_snaps_across_as_it_gets_up(model, height, rising):
    actors = {"dog": {"model": model, "height": height}}
    take = Take({"seconds": 3.4, "fps": 60, "actors": actors, "choices": [{"do": "lie"}, rising | {"at": 2}]})
    assert complaints(take) + read_back(take.result, "dog") == []


@pytest.mark.parametrize("changes", [{0.5: "stand"}, {0.8: "stand"}, {1: "stand"}, {1.65: "crouch", 2.09: "lie"}])
def test_no_paw_jumps_when_a_roll_is_cut_short(changes):
    choices = [{"do": "lie"}, *({"at": at, "do": do} for at, do in changes.items())]
    assert complaints(cast("hound.glb", choices, max(changes) + 1.2)) == []


@pytest.mark.parametrize("side", ["left", "right"])
def test_a_lying_horse_keeps_its_hooves_still_as_it_dozes_and_looks_back(corpus, side):
    files = {"horse.glb": (corpus / "characters/m2m_horse.glb").read_bytes()}
    choices = [{"do": "lie"}, {"at": 2, "do": "rest_chin"}, {"at": 3.2, "do": "look_back", "side": side}]
    take = cast("horse.glb", choices, 4.2, files)
    for hoof in ("dog_left_fore", "dog_right_fore"):
        assert np.ptp(take.path(hoof)[take.frame(2) :, ::2], axis=0).max() < 0.003


@pytest.mark.parametrize("model", ["quaternius_wolf.glb", "m2m_horse.glb"])
def test_an_artists_animal_comes_out_of_threshold_with_nothing_for_contacts_to_fail(corpus, model):
    score = example_score("threshold")
    score["actors"]["dog"] |= {"model": model, "height": 0.64}
    take = Take(score, folder({model: (corpus / "characters" / model).read_bytes()}))
    assert read_back(take.result, "dog") == []


def test_a_body_that_is_off_the_floor_with_its_paws_on_their_sides_fails_support():
    performance = rested("hound.glb").result.performance
    translations = performance.clip.translations.copy()
    translations[140:, performance.model.skeleton.names.index("dog_model"), 1] += 0.3
    floating = replace(performance, clip=replace(performance.clip, translations=translations))
    finding = next(each for each in write_and_prove(floating).findings if each.id == "support")
    assert (finding.status, finding.frame) == ("fail", 140)


def test_it_comes_upright_to_give_a_paw_and_then_lies_over_again():
    paw = {"limb": "left_fore"}
    choices = [
        {"do": "lie"},
        paw | {"at": 1.6, "do": "reach", "to": [0.45, 0.12, -0.08]},
        paw | {"at": 2.4, "do": "release"},
    ]
    take = cast("hound.glb", choices, 3.6)
    assert complaints(take) == []
    assert 1.6 < take.times(node="dog_right_fore", state="plant")[-1] < 2 < take.times(node="dog_right_fore")[-1]


def test_a_state_that_was_saved_with_one_sprawl_for_both_hind_legs_lies_on():
    goals = {"dog": Goals(posture="lie")}
    state = start(scene := rested("hound.glb").result.performance.scene)
    for _ in range(48):
        state = step(state, goals)
    saved = json.loads(json.dumps(save_state(state.latest)))
    dog = saved["actors"]["dog"]
    dog |= {"sprawl": [1, 0, 1, 0, 0], "hinds_yaw": -0.3}
    del dog["fores_aside"]
    for foot in dog["feet"]:
        del foot["lies"], foot["lying"]
        foot |= {"planted": True, "rocked": [0, 0, 0]}
    later = step(load_state(scene, saved), goals)
    assert later.actors["dog"].root == pytest.approx(state.actors["dog"].root, abs=0.005)


def test_a_horse_reaches_the_floor_with_its_forelegs_out_and_nearly_straight(corpus):
    files = {"horse.glb": (corpus / "characters/m2m_horse.glb").read_bytes()}
    take = cast("horse.glb", [SNIFF | {"to": [0.6, 0.09, 0]}], 2, files)
    assert complaints(take) == []
    forearm, cannon = bones(take, *(f"front_leg_{bone}_l" for bone in ("upper", "lower", "ankle")))[:, -1]
    assert forearm @ cannon / np.linalg.norm(forearm) / np.linalg.norm(cannon) > np.cos(np.radians(60))


def test_a_walking_horses_knee_is_straight_under_its_weight_and_bends_in_the_air(corpus):
    files = {"horse.glb": (corpus / "characters/m2m_horse.glb").read_bytes()}
    take = cast("horse.glb", [{"do": "walk", "to": [3, 0]}], 2.5, files)
    forearm, cannon = bones(take, *(f"front_leg_{bone}_l" for bone in ("upper", "lower", "ankle")))[:, 24:]
    bends = np.degrees(np.arccos(dots(units(forearm), units(cannon))))
    down = take.path("dog_left_fore")[24:, 1] < 1e-4
    assert np.median(bends[down]) < 35
    assert bends[~down].max() > 60


def test_an_open_mouth_shuts_to_sniff_and_opens_again():
    panting = rig_of(HOUND + "\nJaw Head 0,.69,.46:.012; Jaw_end ^ 0,.6,.57:0 0").model
    choices = [SNIFF | {"at": 0.2, "to": [0.6, 0.3, 0]}, {"at": 1.5, "do": "release", "limb": "muzzle"}]
    take = cast("panting.glb", choices, 2.5, {"panting.glb": write_glb(panting)})
    gapes = np.linalg.norm(bones(take, "Nose", "Jaw_end")[0], axis=1)
    assert gapes[take.frame(1.4)] < 0.7 * gapes[0]
    assert gapes[-1] == pytest.approx(gapes[0], abs=1e-4)
    assert complaints(take) == []


def test_between_walls_it_folds_its_hind_legs_under_it():
    walls = [{"x": [-2, 2], "y": [0, 1], "z": z} for z in ([-0.5, -0.33], [0.33, 0.5])]
    take = cast("hound.glb", [{"do": "lie"}], 1.5, stage={"floors": [{"x": [-3, 3], "z": [-3, 3]}], "walls": walls})
    assert take.path("dog_left_hind")[-1, 2] * take.path("dog_right_hind")[-1, 2] < 0
    assert complaints(take) == []


def test_it_gets_up_quickly_from_its_hip():
    assert (
        complaints(cast("hound.glb", [{"do": "lie", "over": 1.2}, {"at": 1.7, "do": "stand", "over": 0.52}], 3)) == []
    )


def test_a_foreleg_with_no_pastern_lies_along_the_floor_and_so_does_a_narrow_rump(corpus):
    files = {"fox.glb": (corpus / "characters/khronos_fox.glb").read_bytes()}
    take = cast("fox.glb", [{"do": "lie"}, {"at": 1, "do": "rest_chin"}], 2.2, files)
    assert max(take.path(f"dog_b_Left{bone}")[-1, 1] for bone in ("ForeArm_010", "Hand_011")) < 0.04
    hips = take.names.index("dog_b_Hip_01")
    (mesh,) = (each for each in take.model.meshes if hips in each.joint_nodes)
    on_the_hips = (mesh.joint_nodes[mesh.joints] == hips) & (mesh.weights > 0.5)
    assert mesh.skinned(take.world[-1])[on_the_hips.any(axis=1), 1].min() < 0.025


def test_a_long_wide_body_stops_with_its_nose_on_the_hand_and_lies_clear_of_the_door():
    score = example_score("threshold")
    score["actors"]["dog"] |= {"model": "mastiff.glb", "height": 0.64}
    take = Take(score)
    assert [message for message in complaints(take) if "dog" in message] == []
    sniffing = take.frame(21.5)
    middle = (take.path("dog_hips") + take.path("dog_chest"))[sniffing] / 2
    assert middle[0] > 1.56 + 0.15  # where the score sends it
    assert np.linalg.norm((take.path("dog_muzzle") - take.path("person_right_hand"))[sniffing]) < 0.015


def test_a_walk_that_is_late_is_not_excused_by_a_sniff():
    take = solo("dog", {"do": "walk", "to": [3, 0], "until": 0.6}, SNIFF | {"at": 0.3, "to": [3.5, 0]}, seconds=3.5)
    assert take.times(sound="sniff")
    assert "arrival" in take.failed


def test_it_sniffs_with_its_nose_out_in_front_and_its_back_bowed():
    film = example("threshold")
    hips, spine, chest, head, nose = (
        film.path(f"dog_{role}")[film.frame(21.3)] for role in ("hips", "spine", "chest", "head", "muzzle")
    )
    assert (head - nose)[1] / np.linalg.norm(head - nose) < np.sin(np.radians(72))
    assert spine[1] - (hips[1] + chest[1]) / 2 > 0.02


def test_a_lying_dogs_tail_keeps_away_from_the_hand():
    film = example("threshold")
    assert np.linalg.norm(film.path("dog_tail6")[-1] - film.path("person_right_hand")[-1]) > 0.4


@pytest.mark.parametrize("side", [1, -1])
def test_a_head_turns_no_farther_than_a_wall_lets_it(side):
    wall = {"x": [-2, 2], "y": [0, 2], "z": sorted((0.22 * side, 0.4 * side))}
    stage = {"floors": [{"x": [-3, 3], "z": [-3, 3]}], "walls": [wall]}
    take = solo("dog", {"do": "look", "to": [0.5, 0.6, 2 * side]}, seconds=1, actor={"facing": "+x"}, stage=stage)
    assert complaints(take) == []
    assert 0.1 < side * take.path("dog_muzzle")[-1, 2] < 0.21


@pytest.mark.parametrize("model", ["m2m_horse.glb", "khronos_fox.glb"])
def test_an_artists_animal_holds_every_proof(corpus, model):
    take = cast(model, WALK_AND_REST, 6.5, {model: (corpus / "characters" / model).read_bytes()})
    assert complaints(take) == []
