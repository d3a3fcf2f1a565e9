"""Bodies that touch, gesture, kneel and jump: what the written file shows, and that each proof can fail."""

import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from rigproof.errors import InputError
from rigproof.formats.gltf import write_glb
from rigproof.jobs.contact_lanes import body_lanes, by_owner
from rigproof.maths.quaternions import from_axis_angle, multiply
from rigproof.perform.cast import dressing
from rigproof.perform.proofs import gather, prove
from rigproof.perform.recording import record
from rigproof.perform.snapshots import load_state, save_state
from rigproof.perform.validation import read_score
from support.paths import FAULT_FILES
from support.scores.performing import Take, solo
from support.scores.touching import CAST, KINDS, choice, touching_score

PROOFS = dict.fromkeys(("handshake", "paw", "sniff", "shoulder"), "touch") | {"eat": "muzzle", "gestures": "wave"}
PAIR = {"A": {"body": "person"}, "B": {"body": "dog", "position": [1.2, 0], "facing": "-x"}}


@cache
def performed(kind):
    return Take(touching_score(kind, 0))


def messages(take):
    return [take.findings[id].message for id in take.failed]


def gaps(take, one, other):
    return np.linalg.norm(take.path(one) - take.path(other), axis=1)


@pytest.mark.parametrize("kind", KINDS)
def test_random_scores_hold_for_built_in_and_cast_actors(kind):
    for take in (performed(kind), Take(touching_score(kind, 1, CAST))):
        assert messages(take) == []
        assert take.findings[PROOFS.get(kind, kind)].status == "pass"


def test_a_handshake_is_upright_and_at_the_height_of_the_elbows():
    take = Take(json.loads((FAULT_FILES / "handshake.json").read_bytes()))
    assert messages(take) == []
    assert gaps(take, "A_right_hand", "B_right_hand")[take.frame(1) :].max() < 0.001
    assert take.path("A_right_hand")[-1] == pytest.approx((0, take.path("A_rightLowerArm")[0, 1], 0), abs=0.05)
    assert np.ptp(take.path("A_right_hand")[take.frame(1) :, 1]) > 0.03
    assert max(np.ptp(take.path(f"{who}_head")[:, 1]) for who in "AB") < 0.02


@pytest.mark.parametrize("order", ["AB", "BA"])
@pytest.mark.parametrize("limb", ["muzzle", "left_fore"])
def test_what_is_on_a_moving_hand_follows_it_in_the_same_frame(order, limb):
    height, ahead = (0.55, 0.45) if limb == "muzzle" else (0.3, 0.7)
    choices = [
        choice(0, "A", "reach", limb="right_hand", to=[ahead, height, 0.05], palm="up", over=0),
        choice(0, "B", "reach", limb=limb, to="A.right_hand", over=0),
        choice(0.1, "A", "reach", limb="right_hand", to=[ahead, height, 0.17], palm="up", over=0.3),
    ]
    take = Take({"seconds": 0.6, "fps": 60, "actors": {name: PAIR[name] for name in order}, "choices": choices})
    assert np.linalg.norm(np.diff(take.path("A_right_hand"), axis=0), axis=1).max() > 0.008
    assert gaps(take, "A_right_hand", f"B_{limb}").max() < 0.003


def test_a_hand_stays_on_the_shoulder_of_someone_who_walks_alongside():
    actors = {"A": {"body": "person"}, "B": {"body": "person", "position": [0.35, 0.5]}}
    choices = [choice(0, "A", "reach", limb="right_hand", to="B.leftUpperArm", over=0)]
    choices += [choice(0.2, who, "walk", to=[x + 1.5, z]) for who, x, z in (("A", 0, 0), ("B", 0.35, 0.5))]
    take = Take({"seconds": 2.5, "actors": actors, "choices": choices})
    assert messages(take) == []
    assert np.ptp(take.path("A_right_hand")[:, 0]) > 1.3


def test_two_dogs_meet_nose_to_nose():
    actors = {"A": {"body": "dog", "height": 0.45, "position": [-0.2, 0.2]}, "B": PAIR["B"]}
    choices = [choice(0, who, "reach", limb="muzzle", to=f"{to}.muzzle") for who, to in ("AB", "BA")]
    take = Take({"seconds": 2, "actors": actors, "choices": choices})
    assert messages(take) == []
    assert gaps(take, "A_muzzle", "B_muzzle")[-1] < 0.005


def test_a_hand_slides_down_a_sloping_rail_and_lets_go_at_its_end():
    floors = [{"x": [-3, end], "z": [-1, 1], "top": top} for end, top in ((3, 0), (0.9, 0.17), (0.6, 0.34))]
    reach = {"do": "reach", "limb": "left_hand", "along": [[-0.3, 1.27, -0.35], [0.5, 1.27, -0.35], [1.2, 0.92, -0.35]]}
    take = solo("person", reach, {"at": 0.5, "do": "walk", "to": [2, 0]}, seconds=4, stage={"floors": floors})
    (first,), (last,) = (take.times(on="rail", state=state) for state in ("grip", "release"))
    assert messages(take) == []
    assert take.path("person_left_hand")[[take.frame(first), take.frame(last) - 1], 1] == pytest.approx(
        [1.27, 0.92], abs=0.03
    )


def test_a_named_block_is_a_rail_along_its_top():
    stage = {"walls": [{"name": "fence", "x": [-1, 3], "y": [0, 0.95], "z": [0.38, 0.42]}]}
    reach = {"do": "reach", "limb": "right_hand", "along": "fence"}
    take = solo("person", reach, {"at": 0.5, "do": "walk", "to": [1, 0]}, seconds=2, stage=stage)
    assert messages(take) == []
    assert take.path("person_right_hand")[-1] == pytest.approx((1.2, 0.95, 0.4), abs=0.04)


def test_a_nudge_rolls_a_ball_and_the_next_choice_waits_for_the_touch():
    nudge = {"id": "nudge", "do": "reach", "limb": "muzzle", "to": "ball", "manner": "nudge"}
    ball = {"kind": "object", "shape": "ball", "size": [0.2, 0.2, 0.2], "position": [1, 0]}
    away = {"after": "nudge", "delay": 0.1, "do": "release", "limb": "muzzle"}
    take = solo("dog", nudge, away, seconds=3, props={"ball": ball})
    assert messages(take) == []
    assert np.ptp(take.path("ball")[: take.frame(take.times(on="ball", state="touch")[0]) - 1, 0]) == 0
    assert take.path("ball")[-1, 0] > 1.08


def test_a_person_bends_to_smell_something():
    take = solo("person", {"do": "reach", "limb": "muzzle", "to": [0.7, 1.25, 0.1], "manner": "sniff"}, seconds=3)
    assert messages(take) == []
    assert take.path("person_muzzle")[-1] == pytest.approx((0.7, 1.25, 0.1), abs=0.005)


def test_a_dog_jumps_onto_what_it_cannot_climb():
    floors = [{"x": [-2, 3], "z": [-1, 1]}, {"x": [0.8, 3], "z": [-1, 1], "top": 0.4}]
    take = solo("dog", {"do": "jump", "to": [1.3, 0]}, seconds=1.8, stage={"floors": floors})
    assert messages(take) == []
    assert take.path("dog_left_hind")[-1, 1] == pytest.approx(0.4, abs=1e-3)


def test_each_contact_has_its_events_its_sound_and_its_lane():
    take = performed("sniff")
    assert len(take.times(actor="B", part="muzzle", state="touch", on="A", sound="sniff")) > 2
    (lane,) = (lane for lane in body_lanes("B", (), by_owner(take.events)["B"], 80) if lane.name == "muzzle")
    assert sum(mark.end - mark.first for mark in lane.marks) > 24
    assert len(performed("stroke").times(sound="rustle")) == 2
    assert performed("paw").times(actor="B", state="touch", on="A", sound="pat")
    assert len(performed("kneel").times(state="bear_weight", sound="body")) == 1


@pytest.mark.parametrize("kind", ["sniff", "kneel", "jump"])
def test_a_state_in_the_middle_of_one_is_saved_whole(kind):
    states = []
    record(
        read_score(json.dumps(touching_score(kind, 0) | {"seconds": 3}).encode(), "s.json"),
        lambda *each: states.append(each[0]),
    )
    for state in states[::12]:
        assert load_state(state.scene, json.loads(json.dumps(save_state(state)))).actors == state.actors


@pytest.mark.parametrize(
    ("kind", "id", "node", "change"),
    [
        ("handshake", "touch", "B_hips", (0, 0.08, 0)),
        ("sniff", "touch", "B_hips", (0, 0.02, 0)),
        ("stroke", "touch", "B_hips", (0, -0.02, 0)),
        ("stroke", "touch", "B_hips", (0, 0.02, 0)),
        ("eat", "muzzle", "B_hips", (0, 0.02, 0)),
        ("rail", "rail", "A_hips", (0, 0.02, 0)),
        ("kneel", "kneel", "A_hips", (0, 0.03, 0)),
        ("jump", "jump", "A_hips", (0.3, 0, 0)),
        ("gestures", "point", "A_chest", "turned"),
        ("gestures", "wave", "A_hips", "frozen"),
        ("stroke", "stroke", "A_hips", "frozen"),
        ("jump", "jump", "A_hips", "frozen"),
        ("jump", "flight", "A_hips", "level"),
    ],
)
def test_a_fault_in_the_file_alone_fails_its_proof(kind, id, node, change):
    performance = performed(kind).result.performance
    index, clip = performance.scene.names.index(node), performance.clip
    translations, rotations = clip.translations.copy(), clip.rotations.copy()
    if change == "frozen":
        translations[:], rotations[:] = translations[0], rotations[0]
    elif change == "level":
        translations[:, index, 1] = translations[0, index, 1] + 0.2 * (np.arange(clip.frames) > 2)
        translations[:3, index, 1] += 0.2
    elif change == "turned":
        rotations[:, index] = multiply(rotations[:, index], from_axis_angle((0, 1, 0), 0.2))
    else:
        translations[:, index] += change
    spoiled = write_glb(performance.model, [replace(clip, translations=translations, rotations=rotations)])
    finding = next(each for each in prove(gather(performance, spoiled)) if each.id == id)
    assert finding.status == "fail"
    assert finding.cure


def test_a_hand_is_measured_against_a_cast_actors_mesh_and_not_its_capsules(monkeypatch):
    monkeypatch.setattr(dressing, "CLOSING_PASSES", 0)
    assert "touch" in Take(touching_score("stroke", 1, CAST)).failed


@pytest.mark.parametrize(
    ("asked", "id"),
    [
        (choice(0, "A", "reach", limb="left_hand", to="B.hips"), "touch"),
        (choice(0, "A", "stroke", limb="left_hand", to="B.hips", over=1.5), "stroke"),
        (choice(0, "B", "reach", limb="muzzle", to=[0.7, 1.4, 0.5]), "muzzle"),
        (choice(0, "A", "reach", limb="left_hand", along=[[-1, 1, -1.8], [1, 1, -1.8]]), "rail"),
        (choice(0, "B", "jump", to=[-2, 0.3]), "jump"),
    ],
)
def test_what_is_out_of_reach_fails(asked, id):
    assert id in Take({"seconds": 2, "actors": PAIR, "choices": [asked]}).failed


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ({"do": "reach", "limb": "left_hand"}, "either to or along"),
        ({"do": "reach", "limb": "left_hand", "along": "rale"}, 'wall or scenery called "rale"'),
        ({"do": "reach", "limb": "left_hand", "along": [[0, 1, 0]]}, "two points or more"),
        ({"do": "reach", "limb": "muzzle", "along": "rail"}, "along is for a hand"),
        ({"do": "reach", "limb": "left_hand", "to": "B", "manner": "eat"}, '"limb": "muzzle"'),
        ({"do": "reach", "limb": "left_hand", "to": "A.left_hand"}, "cannot reach for itself"),
        ({"do": "stroke", "limb": "left_hand", "to": "A"}, 'no other actor "A"'),
        ({"do": "wave", "limb": "muzzle"}, 'called "muzzle"'),
        ({"do": "sit", "side": "left"}, 'only for "kneel"'),
    ],
)
def test_a_mistake_is_named(asked, words):
    with pytest.raises(InputError, match=words):
        read_score(json.dumps({"seconds": 1, "actors": PAIR, "choices": [{"who": "A", **asked}]}).encode(), "s.json")


def test_a_wrist_is_at_ease_as_a_waving_hand_comes_down():
    take = solo("person", {"do": "wave", "limb": "right_hand"}, seconds=3.5)
    elbow, wrist, palm = (take.path(f"person_right{bone}") for bone in ("LowerArm", "Hand", "_hand"))
    fingers = -take.world[:, take.names.index("person_rightHand"), :3, 1]
    assert not take.failed
    assert np.ptp(palm[:, 1]) > 0.6
    assert np.sum(fingers * (wrist - elbow), axis=1).min() / 0.265 > np.cos(np.radians(65))


def test_an_elbow_does_not_flick_as_a_waving_arm_passes_the_ribs():
    elbow = solo("person", {"do": "wave", "limb": "left_hand"}, seconds=3.5).path("person_leftLowerArm")
    swerves = np.linalg.norm(np.diff(elbow, 2, axis=0), axis=1)
    assert swerves[:7].max() < 0.05  # on its way up, before the hand stops
    assert swerves[40:].max() < 0.04
