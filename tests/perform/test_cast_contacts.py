"""Cast bipeds at seats, tables and dogs; and the proofs of their soles and seats, each with its fault planted."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from rigproof.formats.gltf import write_glb
from rigproof.jobs.perform import write_and_prove
from rigproof.maths.quaternions import from_axis_angle, multiply
from support.characters.rig_families import rig_of
from support.scores.casts import folder
from support.scores.performing import Take, in_turn

STUBBY = """Hips - 0,.55,0:.14; Spine ^ 0,.7,0:.12; Chest ^ 0,.9,0:.12; Neck ^ 0,1.1,0:.04; Head ^ 0,1.25,0:.12
Shoulder.{} Chest .04,1.05,0:.04; UpperArm.{} ^ .19,1.05,0:.04; Forearm.{} ^ .43,1.05,-.01:.03
Hand.{} ^ .65,1.05,0:.025; Hand_end.{} ^ .79,1.05,0:0 0
Thigh.{} Hips .1,.53,0:.08; Shin.{} ^ .1,.28,.02:.05; Foot.{} ^ .1,.04,0:.04; Foot_end.{} ^ .1,.04,.12:0 0"""
BENCH = {"kind": "seat", "size": [1.3, 0.45, 0.45], "position": [-0.5, 0], "facing": "+x"}
SIT = {"do": "sit", "on": "bench"}


def stubby(choices, seconds, **more):
    score = {"seconds": seconds, "actors": {"A": {"model": "a.glb"}}, "choices": choices, **more}
    return Take(score, folder({"a.glb": write_glb(rig_of(STUBBY).model)}))


def sound(take):
    assert [take.findings[id].message for id in take.failed] == []
    return take


def moved(take, by, turn=0.0):
    """The findings once the whole model has been moved and turned, in each frame or in all."""
    performance = take.result.performance
    clip, node = performance.clip, performance.model.skeleton.names.index("A_model")
    translations, rotations = clip.translations.copy(), clip.rotations.copy()
    translations[:, node] += by
    rotations[:, node] = multiply(from_axis_angle((0, 1, 0), turn), rotations[:, node])
    spoilt = replace(performance, clip=replace(clip, translations=translations, rotations=rotations))
    return {finding.id: finding for finding in write_and_prove(spoilt).findings}


@cache
def seated():
    return stubby([SIT | {"at": 0.1}, {"at": 4.2, "do": "stand"}], 5.5, props={"bench": BENCH})


def test_short_legs_hang_from_a_bench_and_come_down_again():
    take = sound(seated())
    hips, knee, foot = (take.path(f"A_{name}")[take.frame(4.1)] for name in ("hips", "Shin.L", "left_foot"))
    assert hips[0] < -0.5 + 0.45 / 2 - 0.1
    assert knee[1] > 0.45 > 0.1 < foot[1]
    assert take.path("A_left_foot")[-1, 1] == pytest.approx(0, abs=1e-4)


def test_a_cast_sitter_who_hovers_fails():
    finding = moved(seated(), (0, 0.015, 0))["on_the_seat"]
    assert finding.status == "fail"
    assert finding.measured == pytest.approx(0.015, abs=0.004)


def test_feet_that_slide_once_the_sitter_is_up_still_fail_support():
    take = seated()
    seconds = np.arange(len(take.world)) / take.fps
    assert moved(take, np.outer(np.clip(seconds - 5.3, 0, 1), (0.3, 0, 0)))["support"].status == "fail"


@pytest.mark.parametrize("fps", [12, 24, 60])
def test_a_sole_that_slides_is_caught_at_any_frame_rate_whether_or_not_it_turns(fps):
    take = sound(stubby([], 0.5, fps=fps))
    ramp = np.linspace(0, 1, len(take.world))
    assert moved(take, np.outer(ramp, (0.01, 0, 0)))["sole_skate"].measured == pytest.approx(0.01, abs=5e-4)
    turning = moved(take, np.outer(ramp, (0.01, 0, 0)), 0.17 * ramp)["sole_skate"]
    assert turning.status == "fail"
    assert turning.measured == pytest.approx(0.01 + 0.17 * 0.09, abs=0.006)


def test_a_pivot_on_the_ball_of_a_real_foot_does_not_skate(corpus):
    files = {"a.glb": "characters/m2m_human_female.glb", "hop.bvh": "motion/cmu_131_03_hop_metres.bvh"}
    choices = [{"at": 0.5, "do": "play", "clip": "hop.bvh"}]
    score = {"seconds": 2.6, "fps": 12, "actors": {"A": {"model": "a.glb"}}, "choices": choices}
    take = Take(score, folder({name: (corpus / path).read_bytes() for name, path in files.items()}))
    assert take.findings["sole_skate"].measured < 0.004


def test_a_short_body_lifts_its_load_over_a_table_and_keeps_its_hands_out_of_it():
    props = {
        "crate": {"kind": "object", "size": [0.3, 0.25, 0.25], "position": [0.5, 0]},
        "table": {"kind": "object", "shape": "table", "size": [0.7, 0.65, 1.0], "position": [1.6, 0]},
    }
    choices = in_turn({"do": "pick_up", "prop": "crate"}, {"do": "put_down", "to": "table"})
    take = sound(stubby(choices, 7, props=props))
    assert take.path("crate")[-1, 1] == pytest.approx(0.65)


@pytest.mark.parametrize(("place", "is_too_high"), [([0.2, 2.0, 0.2], True), ([2.0, 1.0, 0.2], False)])
def test_a_reach_says_when_no_step_nearer_would_help(place, is_too_high):
    finding = stubby([{"do": "reach", "limb": "right_hand", "to": place}], 1.5).findings["reach"]
    assert finding.status == "fail"
    assert ("below that place" in finding.message) == is_too_high


def test_long_fingers_come_over_a_dog_on_their_way_to_a_stroke(corpus):
    actors = {"A": {"model": "a.glb", "height": 1.72}, "Rex": {"body": "dog", "position": [0.6, 0], "facing": "+z"}}
    choices = [{"at": 0.5, "who": "A", "do": "stroke", "limb": "right_hand", "to": "Rex", "over": 1.5}]
    witch = (corpus / "characters/quaternius_witch.glb").read_bytes()
    sound(Take({"seconds": 2.1, "actors": actors, "choices": choices}, folder({"a.glb": witch})))


def test_a_palm_that_is_beside_its_wrist_gets_down_to_a_low_thing():
    props = {"box": {"kind": "object", "size": [0.11, 0.094, 0.105], "position": [0.5, 0]}}
    actors, choices = {"A": {"model": "courier.glb"}}, [{"do": "pick_up", "prop": "box"}]
    take = sound(Take({"seconds": 3.5, "actors": actors, "props": props, "choices": choices}))
    assert take.path("box")[-1, 1] > 0.5
