"""Each edit of `convert`, measured on the file that it wrote."""

import json

import numpy as np
import pytest

from rigproof.errors import ArgumentError, InputError
from rigproof.examples.characters import biped
from rigproof.formats.gltf import write_glb
from rigproof.jobs.contacts import contacts
from rigproof.jobs.convert import convert
from rigproof.maths.quaternions import from_matrix, normalize, to_matrix
from rigproof.model import Clip
from support.clips.clip_samples import Motion, failed, keyed, measured, standing, with_loose_feet
from support.clips.converting import converted, keys_of, motion_of, places, statuses, with_a_face_and_a_prop
from support.gltf.gltf_samples import Sample
from support.node.gltf_peers import ask_peers
from support.paths import FAULT_FILES

WALK = Motion.walk()
NAMES, FRAMES = WALK.skeleton.names, WALK.clip.frames
TWINS = [name.replace("Left", "?").replace("Right", "Left").replace("?", "Right") for name in NAMES]
WAVING = WALK.turned("LeftArm", "Z", np.linspace(0, 90, FRAMES)).turned("Head", "Y", 30.0).moved((0.4, 0, 0))
KINDS = pytest.mark.parametrize("kind", ["glb", "bvh"])


@KINDS
@pytest.mark.parametrize(
    ("trim", "kept"),
    [("10:40", slice(10, 40)), ("100:999", slice(100, None)), ("0.5s:1s", slice(15, 31)), (":1,5", slice(46))],
)
def test_a_trim_keeps_those_frames(kind, trim, kept):
    assert places(converted(WALK, kind, trim=trim)[0], NAMES) == pytest.approx(WALK.places()[kept], abs=1e-4)


@pytest.mark.parametrize(
    "options",
    [
        {"trim": "9:3"},
        {"trim": "ten"},
        {"fps": 0.0},
        {"fps": np.nan},
        {"to": "fbx"},
        {"in_place": True, "root_motion": True},
    ],
)
def test_a_senseless_option_is_refused(options):
    with pytest.raises(ArgumentError):
        convert(WALK.glb(), "walk.glb", **options)


def test_a_trim_beyond_the_end_says_how_long_the_clip_is():
    with pytest.raises(InputError, match="frames 0 to 112"):
        convert(WALK.glb(), "walk.glb", trim="200:")


@KINDS
def test_another_rate_keeps_the_timing(kind):
    faster, slower = (converted(WALK, kind, fps=fps)[0] for fps in (60, 15))
    assert (faster.clip.fps, slower.clip.fps) == (60, 15)
    assert places(faster, NAMES)[::2] == pytest.approx(WALK.places(), abs=1e-4)
    assert places(slower, NAMES) == pytest.approx(WALK.places()[::2], abs=1e-4)


def test_a_spline_is_resampled_on_its_curve():
    data = keyed(WALK, "CUBICSPLINE", 4)
    document = Sample(data).read()
    true = document.clips(100)[0].world(document.model.skeleton)[..., :3, 3]
    got = motion_of(convert(data, "a.glb", fps=100).data).places()
    assert got[:300] == pytest.approx(true[:300], abs=1e-3)


def rolled(motion):
    """Each joint has axes of its own, unlike its twin's, and rests in them."""
    frames = to_matrix(normalize(np.random.default_rng(1).normal(size=(len(NAMES), 4))))
    other = motion.in_frames(frames)
    other.skeleton.rotations[:] = from_matrix(
        np.array([np.eye(3) if up < 0 else frames[up] for up in other.skeleton.parents]).mT @ frames
    )
    return other


@pytest.mark.parametrize(
    ("motion", "kind"), [(WAVING, "bvh"), (rolled(WAVING), "glb"), (with_loose_feet(WAVING), "glb")]
)
def test_a_mirror_puts_each_joint_at_the_image_of_its_twin_and_twice_is_nothing(motion, kind):
    once, report = converted(motion, kind, mirror=True)
    assert places(once, NAMES) == pytest.approx(places(motion, TWINS) * (-1, 1, 1), abs=1e-4)
    assert statuses(report)["mirror"] == "pass"
    twice = motion_of(convert(report.data, f"walk.{kind}", mirror=True).data)
    assert places(twice, NAMES) == pytest.approx(places(motion, NAMES), abs=1e-4)


def test_a_mirror_warns_of_a_character_whose_sides_differ_and_changes_over_a_captures_bones():
    lopsided = Motion.walk()
    for each in (lopsided.skeleton, lopsided.clip):
        each.translations[..., WALK.node("LeftHand"), :] *= 1.5
    assert statuses(converted(lopsided, mirror=True)[1])["mirror"] == "warn"
    capture = converted(lopsided, "bvh", mirror=True)[0]
    assert places(capture, NAMES) == pytest.approx(places(lopsided, TWINS) * (-1, 1, 1), abs=1e-4)


@KINDS
def test_a_loop_is_one_cycle_whose_last_frame_repeats_its_first(kind):
    drifting = WALK.turned("LeftArm", "Z", np.linspace(0, 40, FRAMES)).turned("Spine", "X", np.linspace(0, 15, FRAMES))
    looped, report = converted(drifting, kind, loop=True)
    at, found = places(looped, NAMES), measured(report.data)
    assert len(at) == 34
    assert at[-1] - at[0] == pytest.approx(
        np.tile(WALK.places()[33, 0] - WALK.places()[0, 0], (len(NAMES), 1)), abs=1e-3
    )
    assert (found["loop"], failed(found), statuses(report)["loop"]) == (True, [], "pass")


def test_the_cure_of_a_seam_closes_it_and_a_closed_loop_is_left_alone():
    broken = WALK.frames(slice(34)).turned("LeftArm", "Z", np.linspace(0, 20, 34)).edited(name="walk_loop")
    assert "rigproof convert --loop" in measured(broken.glb())["findings"]["seam"]["cure"]
    closed, report = converted(broken, loop=True)
    assert measured(report.data)["findings"]["seam"]["status"] == "pass"
    assert np.array_equal(motion_of(convert(report.data, "a.glb", loop=True).data).places(), closed.places())


def test_what_never_comes_back_is_not_looped():
    sinking = standing(crouch=np.linspace(0.05, 0.7, 61))
    same, report = converted(sinking, loop=True)
    assert statuses(report)["loop"] == "fail"
    assert same.places() == pytest.approx(sinking.places(), abs=1e-5)


@KINDS
@pytest.mark.parametrize(
    "faulty",
    [
        WALK.turned("LeftLeg", "X", 25.0, [59]),
        WALK.turned("LeftArm", "Z", 178.0, [1]),
        WALK.turned("RightArm", "Z", 40.0, [70, 71]),
        WALK.turned("LeftArm", "Z", 40.0, [-1]),
        WALK.moved((0, 0.2, 0), [30]),
    ],
)
def test_a_pop_is_put_back_on_its_course_and_no_other_frame_changes(kind, faulty):
    mended, report = converted(faulty, kind, despike=True)
    off = np.abs(places(mended, NAMES) - WALK.places()).max(axis=(1, 2))
    assert off.max() < 0.015
    assert off[(faulty.places() == WALK.places()).all(axis=(1, 2))].max() < 1e-4
    assert statuses(report)["despike"] == "pass"


@pytest.mark.parametrize(
    "faulty", [WALK.turned("RightArm", "Z", 30.0, slice(90, None)), WALK.moved((0.15, 0, 0), slice(40, None))]
)
def test_the_cure_of_a_jump_that_stays_spreads_it(faulty):
    assert "rigproof convert --despike" in measured(faulty.glb())["findings"]["pops"]["cure"]
    assert "pops" not in failed(measured(converted(faulty, despike=True)[1].data))


def test_a_burst_of_jitter_in_a_capture_is_smoothed():
    capture = Motion.walk(cycles=1.2, fps=120)
    shaken = capture.turned("LeftArm", "Z", np.array([12.0, 11, 7, 4, 2, 1]), slice(63, 69))
    assert "pops" in failed(measured(shaken.glb()))
    assert "pops" not in failed(measured(converted(shaken, despike=True)[1].data))


def test_a_spike_that_moves_no_main_joint_is_removed_too():
    mended = converted(WALK.turned("LeftHand", "Y", 60.0, [20]), despike=True)[0]
    assert abs(mended.clip.rotations[20, WALK.node("LeftHand"), 3]) == pytest.approx(1)


def test_a_bounce_and_a_dead_stop_are_impacts_and_are_left():
    frames = np.arange(61)
    bouncing = standing().moved(np.outer(0.08 * np.minimum(np.abs(frames - 20), 8), (0, 1, 0)))
    striking = bouncing.turned("LeftArm", "X", -(np.clip(frames - 40, 0, 3) ** 2) * 12.0)
    assert converted(striking, despike=True)[0].places() == pytest.approx(striking.places(), abs=1e-5)


@pytest.mark.parametrize("blended", [1, 4, 8])
def test_a_t_pose_is_cut_off_with_the_frames_that_blend_it(blended):
    t_pose = standing(crouch=0.0001).turned("LeftArm", "Z", 85.0).turned("RightArm", "Z", -85.0).clip
    share = np.minimum(np.arange(FRAMES) / blended, 1)[:, None, None]
    mixed = {
        key: getattr(t_pose, key)[0] * (1 - share) + getattr(WALK.clip, key) * share
        for key in ("translations", "rotations")
    }
    opening = WALK.edited(translations=mixed["translations"], rotations=normalize(mixed["rotations"]))
    kept = places(converted(opening, "bvh", despike=True)[0], NAMES)
    assert FRAMES - len(kept) in (blended, blended + 1)
    assert kept == pytest.approx(WALK.places()[-len(kept) :], abs=1e-4)


@KINDS
@pytest.mark.parametrize("height", [-0.07, 0.3])
def test_the_ground_goes_to_zero(kind, height):
    report = converted(WALK.moved((0, height, 0)), kind, ground=True)[1]
    assert measured(report.data)["ground_m"] == pytest.approx(0, abs=1e-3)
    assert statuses(report)["ground"] == "pass"


@pytest.mark.parametrize(("height", "fault"), [(-0.1, "penetration"), (0.1, "floating")])
def test_a_character_whose_clip_is_off_its_floor_is_told_the_edit_that_mends_it(height, fault):
    model = biped("#3f8f8a")
    still = (np.tile(each, (30, 1, 1)) for each in (model.skeleton.translations, model.skeleton.rotations))
    data = write_glb(model, [Motion(model.skeleton, Clip("idle", 30, *still)).moved((0, height, 0)).clip])
    assert "rigproof convert --ground" in measured(data)["findings"][fault]["cure"]
    mended = convert(data, "a.glb", ground=True).data
    assert failed(measured(mended)) == []
    assert motion_of(mended).places()[0, 0] == pytest.approx(model.skeleton.world()[0, :3, 3], abs=0.005)


def test_the_cure_of_a_ground_below_zero_names_the_edit_that_mends_it():
    data = (FAULT_FILES / "walk_below_zero.bvh").read_bytes()
    assert "rigproof convert --ground" in measured(data)["findings"]["penetration"]["cure"]
    assert measured(convert(data, "a.bvh", ground=True).data)["findings"]["penetration"]["status"] == "pass"


@KINDS
def test_root_motion_is_taken_out_and_put_back(kind):
    still, report = converted(WALK, kind, in_place=True)
    assert np.ptp(places(still, ["Hips"])[:, 0, 2]) < 0.05
    assert measured(report.data)["in_place"]
    again = convert(report.data, f"walk.{kind}", root_motion=True).data
    assert places(motion_of(again), NAMES) == pytest.approx(WALK.places(), abs=0.02)
    assert measured(again)["findings"]["slide"]["status"] == "pass"


def test_edits_reach_morph_weights_scales_and_other_nodes():
    data, end = with_a_face_and_a_prop(WALK), (FRAMES - 1) / 30
    out = convert(data, "a.glb", trim="0.5s:2s", fps=20, mirror=True, in_place=True).data
    times, weights = keys_of(out, "Face", "weights")
    assert times == pytest.approx(np.arange(31) / 20)
    assert weights == pytest.approx(np.outer((times + 0.5) / end, (0, 1)), abs=1e-5)
    assert keys_of(out, "Head", "scale")[1][:, 0] == pytest.approx(1 + (times + 0.5) / end)
    assert keys_of(out, "Ball", "scale")[1][:, 0].tolist() == [1] * 10 + [0] * 21
    ball = keys_of(out, "Ball", "translation")[1]
    assert (ball[0, 0], np.ptp(ball[:, 2])) == pytest.approx((-0.5, 0), abs=0.03)
    looped = convert(data, "a.glb", loop=True, despike=True, ground=True).data
    for name, path in (("Face", "weights"), ("Head", "scale")):
        assert np.array_equal(*keys_of(looped, name, path)[1][[0, -1]])
    one = convert(WALK.glb(WAVING.edited(name="wave")), "a.glb", clip="wave", to="glb").data
    assert [each["errors"] for each in ask_peers([out, looped, one])] == [[], [], []]


@KINDS
def test_every_edit_at_once_gives_a_clean_loop_in_place(kind):
    rough = WALK.turned("LeftLeg", "X", 25.0, [59]).moved((0, -0.1, 0))
    edits = dict.fromkeys(("despike", "mirror", "loop", "in_place", "ground"), True)
    report = converted(rough, kind, trim="30:100", fps=24, **edits)[1]
    found = measured(report.data)
    assert (found["loop"], found["in_place"], found["fps"], failed(found)) == (True, True, 24, [])
    assert set(statuses(report).values()) == {"pass"}


def test_a_contacts_file_follows_its_frames_and_feet():
    said = json.dumps({"feet": {"leftFoot": {"free": [[33, 53]]}}}).encode()
    report = converted(WALK, trim="30:", mirror=True, edits=said)[1]
    [clip] = contacts(report.data, "walk.glb", edits=report.companions.edits).to_json()["clips"]
    assert [(each["first"], each["last"]) for each in clip["feet"]["rightFoot"]["plants"] if each["free"]] == [(3, 23)]


def test_a_thing_with_no_legs_is_trimmed_and_looped_but_not_mirrored():
    sample, times = Sample(), np.arange(50) / 30
    sample.append("nodes", {"name": "Buoy"})
    data = sample.animate(0, "translation", times, np.outer(np.sin(times * 5), (0, 1, 0))).glb()
    bob = motion_of(convert(data, "a.glb", trim="2:", loop=True).data).places()
    assert (len(bob), bob[-1].tolist()) == (39, bob[0].tolist())
    with pytest.raises(InputError, match="no legs"):
        convert(data, "a.glb", mirror=True)


def test_a_captured_toe_stops_flickering_though_the_hips_and_spine_jitter_against_each_other(samples):
    report = convert((samples / "motion/cmu_05_03_dance.bvh").read_bytes(), "a.bvh", trim="380:", despike=True)
    assert "Pops are taken out" in report.findings[0].message + report.findings[1].message
    assert statuses(report)["despike"] == "pass"
