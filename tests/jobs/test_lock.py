"""Every promise is measured by `motion_figures`, on the written file and apart from the code that locks."""

import json
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from rigproof.contacts.lock.proofs import prove_lock
from rigproof.contacts.lock.settings import Terms
from rigproof.decoders import DECODERS
from rigproof.errors import InputError
from rigproof.formats.bvh import read_bvh
from rigproof.formats.gltf import read_gltf
from rigproof.jobs.contacts import contacts
from rigproof.jobs.lock import lock
from rigproof.tools import programs
from support.accuracy.motion_figures import lock_figures, missed, read_clip, thinned, with_travel
from support.clips.clip_samples import (
    FEET,
    Z_UP,
    Motion,
    drifts,
    failed,
    keyed,
    measured,
    posed,
    skinned,
    spans,
    standing,
    swivelling,
    with_loose_feet,
)
from support.gltf.gltf_samples import Sample
from support.node.gltf_peers import ask_peers
from support.paths import NODE_MODULES, NODE_SCRIPTS

SLIDING = Motion.walk(travel=1.2)
LEG_JOINTS = {side + part for side in ("Left", "Right") for part in ("UpLeg", "Leg", "Foot")}
UNEVEN = np.outer(np.sin(np.arange(67) * 4 * np.pi / 33), (0, 0, 0.03))  # of two cycles

pytestmark = pytest.mark.filterwarnings("error")


def name_of(data):
    return "a.glb" if data[:4] == b"glTF" else "a.bvh"


def assert_kept(data, name=None):
    rigs = lock_figures(data, name_of(data), name)
    assert missed(rigs) == []
    assert [each.id for each in rigs["report"].findings if each.status == "fail"] == []
    assert rigs["drift"][0] > 0.015
    assert "slide" not in failed(measured(rigs["report"].data, clip=name, decoders=DECODERS))
    return rigs


def locked(motion):
    return Motion(*read_clip(lock(motion.glb(), "a.glb").data, "a.glb"))


def broken(report):
    return {each.id: each for each in report.findings if each.status == "fail"}


@pytest.mark.parametrize("fps", [24, 60, 120])
@pytest.mark.parametrize("travel", [0.8, 1.2])
def test_a_sliding_walk_is_pinned_and_then_passes(travel, fps):
    rigs = assert_kept(Motion.walk(travel=travel, fps=fps).bvh())
    assert failed(measured(rigs["report"].data)) == []


@pytest.mark.parametrize(
    "data",
    [
        SLIDING.bvh(0.0254, orders=("XYZ", "YZX", "ZYX"), axes=Z_UP),
        SLIDING.bvh(six=True),
        SLIDING.bvh(six=True, added=True),
        SLIDING.bvh(ends=("LeftToeBase", "RightToeBase")),
        SLIDING.bvh(ends=("LeftFoot", "RightFoot")),
        SLIDING.glb(),
        with_loose_feet(SLIDING).glb(),
        with_loose_feet(SLIDING).bvh(six=True),
        Motion.walk(travel=1.2, rise=0.17).bvh(),
    ],
    ids=["z up", "six", "added", "end toes", "end feet", "glb", "loose feet", "loose feet in bvh", "stairs"],
)
def test_each_kind_of_file_is_locked(data):
    assert_kept(data)


@pytest.mark.parametrize("factor", [1.0, 0.8, 1.2])
def test_captured_clips_keep_every_promise(corpus, factor):
    for path in sorted((corpus / "motion").glob("*.bvh")):
        assert_kept(with_travel(path.read_bytes(), factor))


def test_a_low_quick_step_is_not_locked_as_a_skate(corpus):
    assert_kept(thinned((corpus / "motion/cmu_131_03_hop_metres.bvh").read_bytes(), 2))


@pytest.mark.parametrize(
    ("file", "name"),
    [("quaternius_cyberpunk", "CharacterArmature|Walk"), ("khronos_fox", "Walk"), ("cesium_man", None)],
)
def test_a_characters_clip_is_locked_and_all_else_in_its_file_is_kept(corpus, file, name):
    data = (corpus / f"characters/{file}.glb").read_bytes()
    old, new = (read_gltf(each, "a.glb", decoders=DECODERS) for each in (data, assert_kept(data, name)["report"].data))
    assert new.model.skeleton.names == old.model.skeleton.names
    assert np.array_equal(new.model.skeleton.world(), old.model.skeleton.world())
    assert all(
        np.array_equal(a.positions, b.positions) for a, b in zip(old.model.meshes, new.model.meshes, strict=True)
    )
    for was, now in zip(old.animations, new.animations, strict=True):
        assert (now.name, now.span) == (was.name, pytest.approx(was.span))
        same = all(np.array_equal(a.stored, b.stored) for a, b in zip(was.tracks, now.tracks, strict=False))
        assert same == (name not in (None, was.name))


def test_a_clip_that_holds_still_keeps_every_number():
    data = standing().bvh()
    assert read_bvh(lock(data, "a.bvh").data, "a.bvh").rows == read_bvh(data, "a.bvh").rows


def test_a_bvh_keeps_its_skeleton_rate_t_pose_and_every_number_but_the_legs_and_the_hips_height():
    opening = SLIDING.frames([40, *range(SLIDING.clip.frames)])
    data = opening.bvh(0.0254, orders=("YXZ", "ZXY", "XZY"), number="{:.4e}")
    old, new = read_bvh(data, "a.bvh"), read_bvh(lock(data, "a.bvh").data, "a.bvh")
    assert (new.joints, new.frame_time, new.rows[0]) == (old.joints, old.frame_time, old.rows[0])
    channels = [(joint.name, channel) for joint in old.joints for channel in joint.channels]
    differs = np.array([row.split() for row in old.rows]) != np.array([row.split() for row in new.rows])
    changed = {channel for channel, column in zip(channels, differs.T, strict=True) if column.any()}
    assert {(name, channel) for name, channel in changed if name not in LEG_JOINTS} == {("Hips", "Yposition")}


@pytest.mark.parametrize("order", ["ZXY", "YXZ"])
def test_euler_curves_stay_continuous_as_a_knee_passes_90_degrees(order):
    time = np.linspace(0, 1, 121)
    squat = standing(4, crouch=0.05 + 0.4 * np.sin(np.pi * time) ** 2).moved(np.outer(time, (0.06, 0, 0.05)))
    new = read_bvh(assert_kept(squat.bvh(orders=(order,)))["report"].data, "a.bvh")
    knee = [(joint.name, channel) for joint in new.joints for channel in joint.channels].index(("LeftLeg", "Xrotation"))
    assert new.values[:, knee].max() > 110
    assert np.abs(np.diff(new.values, axis=0)).max() < 10


def test_the_hips_come_down_rather_than_a_leg_overstretch_and_knees_stay_forward():
    after = locked(Motion.walk(travel=1.3))
    at = after.places()
    hip, knee, ankle = (at[:, after.node(name)] for name in ("LeftUpLeg", "LeftLeg", "LeftFoot"))
    assert 0.02 < (SLIDING.places()[:, 0, 1] - at[:, 0, 1]).max() < 0.1
    assert np.linalg.norm(ankle - hip, axis=1).max() < 0.85 * 0.9999
    assert (np.cross(knee - hip, ankle - knee)[:, 0] > 0).all()


def test_a_foot_keeps_its_roll():
    feet = [SLIDING.node(name) for name in ("LeftFoot", "LeftToeBase", "RightFoot", "RightToeBase")]
    was, now = (each.clip.world(each.skeleton)[:, feet][..., :3, :3] for each in (SLIDING, locked(SLIDING)))
    assert now == pytest.approx(was, abs=1e-4)


def test_the_heel_holds_through_a_swivel():
    motion = swivelling().moved(np.outer(np.arange(61) / 60, (0, 0, 0.08)))
    at = locked(motion).places()
    heel, ball = at[:, motion.node("LeftFoot"), ::2], at[:, motion.node("LeftToeBase"), ::2]
    assert np.ptp(heel, axis=0).max() < 0.002
    assert np.linalg.norm(ball[-1] - ball[0]) > 0.1


@pytest.mark.parametrize("travel", [0.0, 1.2])
@pytest.mark.parametrize("first", [0, 9])
def test_a_loop_keeps_its_seam(travel, first):
    cycle = Motion.walk(cycles=3, travel=travel).frames(slice(first, first + 67)).moved(UNEVEN)
    after = Motion(*read_clip(assert_kept(cycle.glb())["report"].data, "a.glb"))
    at = after.places() - after.places()[:, :1] * (1, 0, 1)
    assert at[-1] == pytest.approx(at[0], abs=1e-4)
    assert at[-1] - at[-2] == pytest.approx(at[33] - at[32], abs=2e-3)
    assert at[1] - at[0] == pytest.approx(at[34] - at[33], abs=2e-3)


def test_a_slide_beyond_the_legs_reach_is_reported_with_its_frames():
    report = lock(standing().moved(np.outer(np.arange(61) / 30, (0, 0, 1.5))).bvh(), "a.bvh")
    assert {"drift", "unlocked"} <= set(broken(report))
    assert "leftFoot still slides in frames 0–60: the leg cannot reach" in broken(report)["unlocked"].message


def test_a_leg_without_a_knee_is_reported(corpus):
    data = (corpus / "characters/kenney_mini_female_a.glb").read_bytes()
    edits = b'{"feet": {"leftFoot": {"plants": [[8, 14]]}}}'.join([b'{"clips": {"walk": ', b"}}"])
    assert "no knee" in broken(lock(data, "a.glb", clip="walk", edits=edits))["unlocked"].message


def test_a_leg_that_a_lock_would_fold_flat_or_sink_is_left_to_slide(corpus):
    feet = {"rightFoot": {"plants": [[21, 79]]}}
    edits = json.dumps({"clips": {"lay_to_idle": {"feet": feet}}}).encode()
    data = (corpus / "characters/m2m_horse.glb").read_bytes()
    [clip] = lock(data, "a.glb", clip="lay_to_idle", edits=edits, max_shift=0.6).clips
    assert set(broken(clip)) == {"slide", "drift", "unlocked"}
    was, now = (each.work.feet["rightFoot"].sole.points[:, 21:80] for each in (clip.before, clip.after))
    assert now == pytest.approx(was, abs=1e-4)


def test_a_plant_beyond_reach_is_left_alone_and_the_others_are_locked():
    dragged = SLIDING.moved(np.outer(np.clip((np.arange(SLIDING.clip.frames) - 38) / 10, 0, 1), (0, 0, 1.6)))
    plants = {foot: {"plants": spans(measured(SLIDING.glb()), foot)} for foot in FEET}
    [clip] = lock(dragged.glb(), "a.glb", edits=json.dumps({"feet": plants}).encode()).clips
    was, now = clip.before.work.drifts, clip.after.work.drifts
    assert set(broken(clip)) == {"slide", "drift", "unlocked"}
    assert (was > 1).sum() == 1
    assert now == pytest.approx(np.where(was > 1, was, 0.0), abs=0.004)


WAG = np.sin(np.arange(16) * 0.9)
LEFT_PLANTED = b'{"feet": {"leftFoot": {"plants": [[0, 15]]}}, "loop": false}'


def test_a_trembling_toe_is_held_by_turning_the_foot_and_not_by_shaking_the_leg():
    motion = standing(0.5, crouch=0.15).turned("LeftFoot", "Y", 15 * WAG)
    report = lock(motion.glb(), "a.glb", edits=LEFT_PLANTED)
    at = Motion(*read_clip(report.data, "a.glb")).places()
    assert not broken(report)
    assert np.ptp(motion.places()[:, motion.node("LeftToeBase")], axis=0).max() > 0.06
    assert np.ptp(at[:, motion.node("LeftToeBase"), ::2], axis=0).max() < 0.002
    assert np.abs(np.diff(at[:, motion.node("LeftLeg")], 2, axis=0)).max() < 0.004


def test_a_plant_whose_lock_would_jolt_the_leg_is_left_alone_and_reported():
    """A foot grows and shrinks: to hold its ball would shake the whole leg."""
    motion = standing(0.5, crouch=0.15)
    translations = motion.clip.translations.copy()
    translations[:, motion.node("LeftToeBase"), 2] += 0.05 * WAG
    data = motion.edited(translations=translations).bvh(six=True)
    report = lock(data, "a.bvh", edits=LEFT_PLANTED)
    assert set(broken(report)) == {"slide", "drift", "unlocked"}
    assert broken(report)["unlocked"].message == "leftFoot still slides in frames 0–15: holding it would jolt the leg."
    assert read_bvh(report.data, "a.bvh").rows == read_bvh(data, "a.bvh").rows


@pytest.mark.parametrize(("file", "name"), [("quaternius_wolf", "AnimalArmature|Walk"), ("m2m_horse", "Trot")])
def test_an_animals_straight_or_folded_leg_is_locked_without_a_jolt(corpus, file, name):
    [clip] = assert_kept((corpus / f"characters/{file}.glb").read_bytes(), name)["report"].clips
    balls = [leg.sole[0].node for leg in clip.before.work.rig.legs]
    was, now = (each.work.clip.world(each.work.rig.skeleton)[:, balls] for each in (clip.before, clip.after))
    assert now[..., :3, :3] == pytest.approx(was[..., :3, :3], abs=1e-4 * np.abs(was[..., :3, :3]).max())
    assert "pops" not in broken(clip.after)


def test_bones_keep_their_lengths_under_a_thigh_that_is_scaled_along_one_axis():
    scales = np.ones_like(SLIDING.clip.translations)
    scales[:, [SLIDING.node("LeftUpLeg"), SLIDING.node("RightUpLeg")], 2] = 1.15
    assert assert_kept(SLIDING.edited(scales=scales).glb())["bones"] < 1e-4


def test_a_foot_holds_in_a_last_frame_that_only_nearly_repeats_the_first():
    swaying = standing().moved(np.outer(np.sin(np.arange(61) * 2 * np.pi / 60.8), (0.0, 0.0, 0.06)))
    assert assert_kept(swaying.edited(name="idle loop").glb())["drift"][1] < 1e-4


WORK = contacts(SLIDING.glb(), "a.glb").clips[0].work
LOCKED = locked(SLIDING)


def stretched(motion):
    translations = motion.clip.translations.copy()
    translations[:, motion.node("LeftLeg")] *= 0.98
    return motion.edited(translations=translations)


@pytest.mark.parametrize(
    ("promise", "faulty"),
    [
        ("drift", SLIDING),
        ("unlocked", SLIDING),
        ("shift", LOCKED.turned("LeftUpLeg", "Z", 20.0)),
        ("hips", LOCKED.moved((0, -0.2, 0))),
        ("path", LOCKED.moved((0.01, 0, 0))),
        ("acceleration", LOCKED.turned("LeftLeg", "X", 15.0, [28])),
        ("acceleration", LOCKED.turned("Spine", "X", 6.0, [28]).turned("Chest", "X", -6.0, [28])),
        ("penetration", LOCKED.moved((0, -0.01, 0))),
        ("bones", stretched(LOCKED)),
        ("knees", LOCKED.turned("LeftLeg", "X", -50.0)),
        ("upper_body", LOCKED.turned("Chest", "Y", 2.0)),
    ],
)
def test_each_proof_fails_on_its_fault(promise, faulty):
    def status(motion):
        proofs = prove_lock(WORK, WORK.replayed(WORK.rig, motion.clip), Terms())
        return next(each.status for each in proofs if each.id == promise)

    assert (status(LOCKED), status(faulty)) == ("pass", "fail")


def test_the_seams_proof_fails_on_a_seam():
    cycle = Motion.walk(cycles=1)
    work, opened = contacts(cycle.glb(), "a.glb").clips[0].work, cycle.turned("LeftLeg", "X", np.linspace(0, 9, 34))
    assert "seam" in [
        each.id for each in prove_lock(work, work.replayed(work.rig, opened.clip), Terms()) if each.status == "fail"
    ]


def test_the_supports_proof_fails_on_a_seat_that_is_pressed_into_its_chair():
    feet = np.tile((0.0, 0.0, 0.43), (61, 1))
    sitter = posed(np.array([0.0, 0.5, 0.0]), feet, feet)
    work = lock(skinned(sitter), "a.glb").clips[0].before.work
    lowered = work.clip.translations.copy()
    lowered[:, sitter.node("Hips"), 1] -= 0.06
    for clip, status in ((work.clip, "pass"), (replace(work.clip, translations=lowered), "fail")):
        proofs = prove_lock(work, work.replayed(work.rig, clip), Terms())
        assert [each.status for each in proofs if each.id == "supports"] == [status]


def test_a_spline_with_few_keys_holds_between_them():
    data = keyed(SLIDING, "CUBICSPLINE", 2)
    [clip] = (report := lock(data, "a.glb")).clips
    skeleton, fine = read_clip(report.data, "a.glb", fps=120)
    ball = fine.world(skeleton)[:, SLIDING.node("LeftToeBase"), (0, 2), 3]
    first, last = clip.before.work.feet["leftFoot"].plants[1] + (4, -2)
    step = round(120 / clip.before.fps)
    assert clip.before.fps == 30
    assert np.ptp(ball[first * step : last * step], axis=0).max() < 0.004


def test_other_clips_and_stepped_keys_are_kept():
    sample = Sample(SLIDING.glb(replace(SLIDING, clip=replace(SLIDING.clip, name="other"))))
    for sampler in sample.json["animations"][0]["samplers"]:
        sampler["interpolation"] = "STEP"
    data = lock(sample.glb(), "a.glb", clip="walk").data
    assert max(drifts(measured(data, clip="walk"))) < 0.01
    assert measured(data, clip="other") == measured(sample.glb(), clip="other")
    assert {track.interpolation for track in read_gltf(data, "a.glb").animations[0].tracks} == {"STEP"}
    with pytest.raises(InputError, match="Choose one with --clip: walk, other"):
        lock(sample.glb(), "a.glb", to="bvh")


@pytest.mark.parametrize(
    ("data", "to", "scale"),
    [
        (SLIDING.bvh(), "bvh", 100),
        (SLIDING.bvh(axes=Z_UP), "glb", 1),
        (SLIDING.glb(), "glb", 1),
        (SLIDING.glb(), "bvh", 1),
    ],
    ids=["bvh", "bvh to glb", "glb", "glb to bvh"],
)
def test_three_js_plays_what_is_written(data, to, scale):
    if not (NODE_MODULES / "three").is_dir():
        pytest.skip("three.js is not installed; tests/run installs it")
    if to == "bvh" and name_of(data).endswith(".bvh"):  # its loader adds a root's OFFSET to the position channels
        data = data.replace(b"OFFSET 0.00000 93.00000", b"OFFSET 0 0")
    written, frame = lock(data, name_of(data), to=to).data, 50
    player = NODE_SCRIPTS / ("play_bvh_in_three.mjs" if to == "bvh" else "play_in_three.mjs")
    done = subprocess.run([*programs.node(), player, str(frame / 30)], input=written, capture_output=True, check=True)
    played = json.loads(done.stdout)
    assert played["seconds"] == pytest.approx(112 / 30, abs=1e-4)
    for name in ("LeftToeBase", "RightFoot", "Head"):
        expected = LOCKED.places()[frame, LOCKED.node(name)]
        assert np.array(played["places"][name]) / scale == pytest.approx(expected, abs=1e-3)
    assert to == "bvh" or ask_peers([written])[0]["errors"] == []
