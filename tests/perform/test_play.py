"""The action "play": a clip, retargeted, from where the actor stands, with no slide as it blends in and out."""

import json
from dataclasses import replace

import numpy as np
import pytest

from rigproof.errors import InputError
from rigproof.examples.clips import as_centimetre_bvh, walk
from rigproof.formats.gltf import write_glb
from rigproof.jobs.score_files import load_files
from rigproof.model import Model
from rigproof.perform.recording import record
from rigproof.perform.snapshots import Snapshots, bare_score, resume, scene_of
from rigproof.perform.validation import read_score
from support.characters.generated_bodies import generated_body
from support.gltf.gltf_samples import Sample
from support.scores.casts import folder, made
from support.scores.performing import Take

BODIES = [{"body": "person"}, {"model": "ada.glb"}]


def score_of(actor, *choices, seconds=6):
    return {"seconds": seconds, "actors": {"A": {"position": [1, 2], "facing": "-x", **actor}}, "choices": choices}


def played(actor, *choices, seconds=6, files=None):
    take = Take(score_of(actor, *choices, seconds=seconds), folder(files or {}))
    assert [take.findings[id].message for id in take.failed] == []
    return take


def jumpiest(take):
    """The greatest change of velocity of the hips, the head or a hand between two frames, in metres a frame."""
    paths = [take.path(f"A_{part}") for part in ("hips", "muzzle", "left_hand", "right_hand")]
    return np.linalg.norm(np.diff(paths, 2, axis=1), axis=-1).max()


@pytest.mark.parametrize("actor", BODIES)
def test_a_walk_goes_on_from_where_the_actor_stands_and_leaves_it_standing(actor):
    take = played(actor, {"at": 0.5, "do": "play", "clip": "walk.bvh"})
    hips = take.path("A_hips")
    assert hips[take.frame(0.5), ::2] == pytest.approx((1, 2), abs=0.03)
    assert hips[-1, 0] < -2 < 1.9 < hips[-1, 2] < 2.1
    assert len(take.times(state="plant")) >= 8
    assert hips[-1, 1] == pytest.approx(hips[0, 1], abs=0.02)
    assert jumpiest(take) < 0.05


def test_a_clip_in_place_travels_so_that_its_feet_do_not_slide():
    files = {"in place.bvh": as_centimetre_bvh(*walk(cycles=2, travel=0))}
    assert (
        played(BODIES[0], {"do": "play", "clip": "in place.bvh"}, seconds=3, files=files).path("A_hips")[-1, 0] < -0.7
    )


@pytest.mark.parametrize("actor", BODIES)
def test_over_a_walk_it_moves_the_upper_body_and_leaves_the_feet_alone(actor):
    stroll = {"do": "walk", "to": [-2, 2]}
    plain, bowing = (
        played(actor, stroll, *more, seconds=3) for more in ([], [{"at": 0.5, "do": "play", "clip": "bow.bvh"}])
    )
    assert bowing.path("A_left_foot") == pytest.approx(plain.path("A_left_foot"), abs=1e-4)
    lower = (plain.path("A_muzzle") - bowing.path("A_muzzle"))[:, 1]
    assert lower.max() > 0.08
    assert np.abs(lower[[10, -1]]).max() < 1e-3


def test_a_walk_takes_the_legs_from_a_clip_and_a_sitter_gets_up_for_one():
    sit, whole = {"do": "sit", "over": 0}, {"at": 0.2, "do": "play", "clip": "walk.bvh", "part": "whole"}
    take = played(BODIES[0], sit, whole, {"at": 2, "do": "walk", "to": [-1, 4]})
    assert take.path("A_hips")[take.frame(2), 0] < 0.5
    assert take.findings["arrival"].status == "pass" if "arrival" in take.findings else take.path("A_hips")[-1, 2] > 3.8


def test_a_quadruped_plays_a_clip_of_its_own_model_by_name():
    body = generated_body(3, legs=4, wings=False, zero_pose="standing")
    files = {"beast.glb": body.glb()}
    take = Take(score_of({"model": "beast.glb"}, {"do": "play", "clip": body.clip.name}, seconds=2), folder(files))
    assert take.path("A_hips")[-1, 0] < 1 - 0.5 * body.leg_length
    assert take.findings["planted_drift"].status == "pass"


def test_a_snapshot_resumes_within_a_clip_with_no_file():
    score = load_files(
        read_score(json.dumps(score_of(BODIES[0], {"do": "play", "clip": "walk.bvh"}, seconds=1)).encode(), "a"), made
    )
    snapshots, states = Snapshots(), []
    record(score, lambda state, goals: (snapshots.note(state, goals), states.append(state)))
    state, _ = resume(scene_of(bare_score(score)), json.loads(json.dumps(snapshots.by_frame[0])), 20)
    assert state.actors == states[20].actors


@pytest.mark.parametrize(
    ("actor", "keys", "words"),
    [
        ({"body": "dog"}, {"clip": "walk.bvh"}, "the clip is of a biped and the character is a quadruped"),
        (BODIES[0], {"clip": "ada.glb"}, "has no clip"),
        (BODIES[0], {"clip": "two.glb"}, 'Choose one with "name"'),
        (BODIES[0], {"clip": "two.glb", "name": "wall"}, 'Did you mean "walk"'),
        (BODIES[0], {"clip": "../walk.bvh"}, "above the file's own folder"),
        (BODIES[0], {"clip": "wave"}, "is not a kind of file that goes here"),
    ],
)
def test_a_clip_that_cannot_be_played_is_refused_at_its_line(actor, keys, words):
    skeleton, clip = walk(cycles=1)
    two = Sample(write_glb(Model(skeleton), [clip, clip]))
    two.json["animations"][1]["name"] = "run"
    with pytest.raises(InputError, match=r"choices\[0\].clip") as error:
        Take(score_of(actor, {"do": "play", **keys}), folder({"two.glb": two.glb()}))
    assert words in str(error.value)


def lying(frames=40):
    """A clip of the walker face down on the floor."""
    skeleton, clip = walk()
    rotations, translations = (np.tile(each, (frames, 1, 1)) for each in (skeleton.rotations, skeleton.translations))
    hips = skeleton.names.index("Hips")
    rotations[:, hips], translations[:, hips, 1] = (np.sqrt(0.5), 0, 0, np.sqrt(0.5)), 0.15
    return as_centimetre_bvh(skeleton, replace(clip, translations=translations, rotations=rotations))


def test_getting_down_for_a_clip_and_up_again_takes_longer_and_drags_no_foot():
    take = played(BODIES[0], {"at": 0.2, "do": "play", "clip": "a.bvh"}, seconds=3.2, files={"a.bvh": lying()})
    heights = take.path("A_hips")[:, 1]
    assert heights.min() < 0.25 < 0.85 < heights[-1]
    assert np.abs(np.diff(heights)).max() * take.fps < 1.6
    assert take.findings["joint_limits"].message.endswith("What a played clip moves is not judged.")
    assert "not judged" not in take.findings["pops"].message


def test_a_clip_sets_off_from_rest_and_may_end_at_any_point_of_a_stride():
    skeleton, clip = walk(cycles=2)
    for stop in range(clip.frames - 15, clip.frames, 5):
        cut = replace(clip, translations=clip.translations[:stop], rotations=clip.rotations[:stop])
        files = {"a.bvh": as_centimetre_bvh(skeleton, cut)}
        take = played(BODIES[0], {"at": 0.25, "do": "play", "clip": "a.bvh"}, seconds=3.2, files=files)
        assert np.linalg.norm(np.diff(take.path("A_hips")[6:8], axis=0)) < 0.01


@pytest.mark.parametrize(
    ("model", "file", "name", "seconds"),
    [
        ("quaternius_wolf.glb", "samples/motion/m2m_fox.glb", "Walk", 1.6),  # it ends on a leg that leans
        ("m2m_dog.glb", "corpus/characters/khronos_fox.glb", "Run", 0.8),  # a hind paw holds the body back
        ("m2m_dog.glb", "samples/motion/m2m_fox.glb", "Sit", 2.4),  # each paw must step into place
    ],
)
def test_a_real_quadruped_blends_into_a_real_clip_and_out_of_it(corpus, samples, model, file, name, seconds):
    files = {"a.glb": (corpus / "characters" / model).read_bytes(), "b.glb": (samples.parent / file).read_bytes()}
    choice = {"at": 0.25, "do": "play", "clip": "b.glb", "name": name}
    take = played({"model": "a.glb", "height": 0.64}, choice, seconds=seconds, files=files)
    assert take.findings["forced_releases"].measured == 0


def test_a_body_that_a_fast_clip_leaves_does_not_slide_back():
    skeleton, clip = walk(cycles=4)
    files = {"a.bvh": as_centimetre_bvh(skeleton, replace(clip, fps=4 * clip.fps))}
    take = Take(score_of(BODIES[0], {"do": "play", "clip": "a.bvh"}, seconds=2.2), folder(files))
    gone = -take.path("A_hips")[:, 0]
    assert gone.max() - gone[-1] < 0.02
