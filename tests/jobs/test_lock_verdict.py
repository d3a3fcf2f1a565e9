"""A lock's verdict is what `contacts` says of the written bytes, and it writes nothing worse than its input."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from rigproof.contacts.lock import search
from rigproof.contacts.lock.retry import amended
from rigproof.contacts.lock.settings import Terms
from rigproof.contacts.lock.verdict import verdict
from rigproof.errors import ArgumentError
from rigproof.findings import Finding, overall
from rigproof.formats.bvh import read_bvh
from rigproof.jobs.contacts import contacts
from rigproof.jobs.lock import lock
from rigproof.jobs.lock_companions import Companions
from support.accuracy.motion_figures import largest_shift, like_a_capture, read_clip, thinned
from support.characters.generated_bodies import generated_body
from support.clips.clip_samples import Motion, drifts, failed, measured, standing
from support.paths import FAULT_FILES

SLIDING = Motion.walk(travel=1.2)
LEG = 0.85

pytestmark = pytest.mark.filterwarnings("error")


def statuses(findings):
    return {each.id: each.status for each in findings}


def assert_no_worse(data, file, **options):
    """Returns the report, and the written file's clips as a stranger finds them."""
    report, clip = lock(data, file, **options), options.get("clip")
    edits, sidecar = report.companions
    name = f"{Path(file).stem}.{report.format}"
    fresh = contacts(report.data, name, clip=clip, edits=edits, sidecar=sidecar).clips
    for was, now, own in zip(contacts(data, file, clip=clip).clips, fresh, report.clips, strict=True):
        before, after = statuses(was.findings), statuses(now.findings)
        assert [name for name in after if after[name] == "fail" != before[name]] == []
        assert now.to_json() == own.after.to_json()
        assert statuses(own.findings)["slide"] == after["slide"]
        assert now.work.drifts.max(initial=0) / now.work.rig.leg_length < max(
            was.work.drifts.max(initial=0) / was.work.rig.leg_length + 0.003, 0.025
        )
    return report, fresh


def assert_clean(data, file, **options):
    report, fresh = assert_no_worse(data, file, **options)
    assert [each.message for each in report.findings if each.status == "fail"] == []
    assert {statuses(each.findings)["slide"] for each in fresh} == {"pass"}
    return report, fresh


def test_a_hop_whose_low_step_a_lock_could_press_flat_is_clean(corpus):
    assert_clean((corpus / "motion/cmu_131_03_hop_metres.bvh").read_bytes(), "a.bvh")


@pytest.mark.parametrize("step", [1, 4])
def test_a_captured_dance_locks_clean(samples, step):
    data = thinned((samples / "motion/cmu_05_03_dance.bvh").read_bytes(), step)
    assert "slide" in failed(measured(data))
    assert_clean(data, "a.bvh")


def test_keyed_dances_lock_clean(samples):
    data = (samples / "motion/m2m_human_addon.glb").read_bytes()
    report, _ = assert_no_worse(data, "a.glb", clip=["Dance Body Roll", "Dance Charleston", "Dance Reach Hip"])
    slides = [statuses(each.before.findings)["slide"] for each in report.clips]
    assert slides == ["fail", "pass", "fail"]  # in the Charleston a foot's joints move, but its mesh only turns
    assert overall(report.findings) != "fail"
    assert [overall(each.findings) for each in report.clips[1:]] == ["pass", "pass"]


@pytest.mark.parametrize("seed", range(3))
def test_a_dog_with_the_noise_and_the_zero_pose_of_a_capture_locks_clean(seed):
    data = like_a_capture(generated_body(seed, legs=4, wings=False, zero_pose="along x", slide=0.08).bvh(), seed)
    assert "slide" in failed(measured(data))
    assert len(assert_clean(data, "a.bvh")[1][0].work.feet) == 4


def test_a_captured_dog_keeps_its_four_feet_as_gltf():
    _, [fresh] = assert_clean((FAULT_FILES / "dog_bones_along_x.bvh").read_bytes(), "a.bvh", to="glb")
    assert len(fresh.work.feet) == 4


@pytest.mark.parametrize("seed", range(21))
def test_a_lock_never_adds_a_failure_to_any_body(seed):
    """Each count of legs with little slide, much slide, and more than a lock may take out."""
    slide = (0.015, 0.1, 0.6)[seed // 7]
    body, kind = generated_body(seed, legs=2 + seed % 7, slide=slide), ("bvh", "glb")[seed % 2]
    data = getattr(body, kind)()
    report, [fresh] = (assert_clean if slide < 0.5 else assert_no_worse)(data, f"a.{kind}")
    assert len(fresh.work.feet) == len(body.legs), body
    assert largest_shift(data, report) <= 0.25, body


def test_pointed_feet_are_left_as_they_are():
    data = (FAULT_FILES / "pointed_feet.bvh").read_bytes()
    assert read_bvh(assert_clean(data, "a.bvh")[0].data, "a.bvh").rows == read_bvh(data, "a.bvh").rows


def test_the_ground_stays_where_it_was():
    data = (FAULT_FILES / "ground_moves_after_lock.bvh").read_bytes()
    assert assert_clean(data, "a.bvh")[1][0].work.ground == pytest.approx(measured(data)["ground_m"], abs=0.005)


def test_a_sunk_stretch_does_not_become_a_skate():
    assert_clean((FAULT_FILES / "sunk_stretch.bvh").read_bytes(), "a.bvh")


@pytest.mark.parametrize("name", ["cut.bvh", "no_rate.bvh"])
def test_a_warning_on_reading_the_input_is_repeated(name):
    data = (FAULT_FILES / name).read_bytes()
    [warning] = [each for each in contacts(data, name).findings if each.id == "read"]
    assert warning.status == "warn"
    assert warning in lock(data, name).findings


@pytest.mark.parametrize(("shift", "frames"), [((0, 0.06, 0), slice(38, 52)), ((0, 0, 0.3), slice(40, None))])
def test_a_lock_that_makes_the_clip_worse_is_not_written(monkeypatch, shift, frames):
    """The fault is planted where the lock's own promises do not look, so only the fresh measure can find it."""
    spoilt, solve = SLIDING.moved(shift, frames).clip, search.lock_clip
    monkeypatch.setattr(search, "harms", lambda *_: ())
    monkeypatch.setattr(
        search, "lock_clip", lambda work, plan: spoilt if solve(work, plan) is not work.clip else work.clip
    )
    report, _ = assert_no_worse(SLIDING.glb(), "a.glb")
    assert Motion(*read_clip(report.data, "a.glb")).places() == pytest.approx(SLIDING.places(), abs=1e-6)
    assert (statuses(report.findings)["slide"], statuses(report.findings)["harm"]) == ("fail", "pass")


def relocked(input_says, written_says):
    """The left ball's path in a first lock and in the next, where detection is made to differ between the files."""
    work, fresh = (
        lock(SLIDING.glb(), "a.glb", edits=json.dumps({"feet": {"leftFoot": said}}).encode()).clips[0].before.work
        for said in (input_says, written_says)
    )
    first = search.best_lock(work, Terms())
    second = search.best_lock(work, amended(work, first, fresh.replayed(fresh.rig, first.clip), []))
    return (Motion(SLIDING.skeleton, each.clip).places()[:, SLIDING.node("LeftToeBase")] for each in (first, second))


def test_a_skate_that_only_the_written_file_shows_is_held_and_not_lifted_out_of_sight():
    first, second = relocked({"trim": [[33, 53]]}, {})
    assert np.ptp(first[40:52, 2]) > 0.05
    assert np.ptp(second[40:52, 2]) < 0.002
    assert second[40:52, 1] == pytest.approx(first[40:52, 1], abs=0.005)


def test_a_swing_that_the_written_file_takes_for_a_skate_is_raised_and_keeps_its_length():
    first, second = relocked({}, {"add": [[53, 66]]})
    assert (second - first)[60] == pytest.approx((0, 0.02 * LEG, 0), abs=0.002)
    assert second[[*range(33, 54), *range(66, 87)]] == pytest.approx(first[[*range(33, 54), *range(66, 87)]], abs=1e-3)


def test_a_failure_that_a_contacts_file_beside_the_output_brings_fails_the_lock():
    theirs = b'{"version": 1, "loop": true}'
    report = lock(SLIDING.bvh(), "walk.bvh", output="out.bvh", present=Companions(theirs))
    assert "seam" in [
        each.id for each in contacts(report.data, "out.bvh", edits=theirs).findings if each.status == "fail"
    ]
    assert report.clips[0].finding("harm").status == "fail"
    assert "`seam`" in report.clips[0].finding("harm").message


@pytest.mark.parametrize(
    ("was", "now", "harm"),
    [
        (("pass", 0.03), ("pass", 0.04), "pass"),
        (("pass", 0.03), ("fail", 0.05), "fail"),
        (("skipped", None), ("fail", 0.05), "fail"),
        (("pass", 0.03), ("warn", 0.05), "warn"),
        (("fail", 0.08), ("fail", 0.081), "pass"),
        (("fail", 0.08), ("fail", 0.12), "fail"),
        (("waived", 0.08), ("fail", 0.08), "pass"),
    ],
)
def test_harm_is_a_new_fault_or_one_that_has_grown(was, now, harm):
    slide = Finding("slide", "pass", "")
    before, after = ([slide, Finding("floating", status, "", size, 0.045, "m")] for status, size in (was, now))
    assert statuses(verdict(before, after, []))["harm"] == harm


def test_plants_that_vanish_are_no_pass():
    slide = Finding("slide", "fail", "", 0.1, 0.02)
    assert statuses(verdict([slide], [replace(slide, status="skipped")], []))["slide"] == "fail"


def test_no_foot_moves_more_than_a_quarter_of_a_leg_unless_that_is_allowed():
    data = standing(4, crouch=0.15).moved(np.outer(np.linspace(0, 0.6, 121), (0, 0, 1))).glb()
    said = json.dumps({"in_place": False, "feet": {foot: {"plants": [[0, 120]]} for foot in ("leftFoot", "rightFoot")}})
    refused, allowed = (lock(data, "a.glb", edits=said.encode(), **more) for more in ({}, {"max_shift": 0.4}))
    unlocked = refused.clips[0].finding("unlocked")
    assert (unlocked.status, overall(allowed.findings)) == ("fail", "pass")
    assert "--max-shift" in unlocked.cure
    assert largest_shift(data, refused) == 0
    assert 0.35 < largest_shift(data, allowed) <= 0.4
    assert allowed.clips[0].finding("shift").measured == pytest.approx(largest_shift(data, allowed) * LEG, abs=1e-3)


@pytest.mark.parametrize("max_shift", [0.03, 0.06, 0.075])
def test_a_smaller_limit_is_kept_in_the_air_too(max_shift):
    data = SLIDING.glb()
    assert largest_shift(data, assert_no_worse(data, "a.glb", max_shift=max_shift)[0]) <= max_shift


@pytest.mark.parametrize("max_shift", [0, -1, float("nan"), float("inf")])
def test_a_limit_that_is_no_length_is_refused(max_shift):
    with pytest.raises(ArgumentError, match="fraction of a leg"):
        lock(b"", "a.bvh", max_shift=max_shift)


@pytest.mark.parametrize(
    "motion",
    [Motion.walk(travel=1.02), standing(crouch=0.0001).moved(np.outer(np.linspace(0, 0.018, 61), (0, 0, 1)))],
    ids=["walk", "straight legs"],
)
def test_plants_that_pass_are_held_without_lowering_the_hips(motion):
    data = motion.glb()
    report, _ = assert_clean(data, "a.glb")
    assert failed(measured(data)) == []
    assert max(drifts(measured(report.data))) < max(drifts(measured(data))) / 4
    assert np.array_equal(*(read_clip(each, "a.glb")[1].translations for each in (data, report.data)))


def test_the_hips_come_down_only_about_the_plant_that_fails():
    walk = Motion.walk(cycles=6, travel=1.02)
    slipped = walk.moved(np.outer(np.clip((np.arange(walk.clip.frames) - 38) / 10, 0, 1), (0, 0, 0.2)))
    after = Motion(*read_clip(assert_clean(slipped.glb(), "a.glb")[0].data, "a.glb"))
    drop = (slipped.places() - after.places())[:, 0, 1]
    assert drop[25:65].max() > 0.005
    assert np.abs(drop[90:]).max() < 1e-6


@pytest.mark.parametrize("first", [0, 5, 11])
def test_a_short_cycle_in_place_that_passes_stays_on_the_ground(first):
    cycle = Motion.walk(cycles=2, travel=0.0, fps=15).frames(slice(first, first + 18))
    after = Motion(*read_clip(assert_no_worse(cycle.glb(), "a.glb")[0].data, "a.glb"))
    nodes = [cycle.node(name) for name in ("Hips", "LeftFoot", "LeftToeBase", "RightFoot", "RightToeBase")]
    assert np.abs(after.places() - cycle.places())[:, nodes, 1].max() < 0.005


def test_a_wrong_frame_time_does_not_change_the_lock(corpus):
    data = (corpus / "motion/cmu_02_01_walk.bvh").read_bytes()
    head, _, rest = data.partition(b"Frame Time:")
    slow = head + b"Frame Time: 0.04\n" + rest.partition(b"\n")[2]
    (right, _), (wrong, _) = assert_clean(data, "a.bvh"), assert_clean(slow, "a.bvh")
    assert "likely rate" in wrong.clips[0].finding("read").message
    assert read_bvh(wrong.data, "a.bvh").frame_time == "0.04"
    assert largest_shift(slow, wrong) == pytest.approx(largest_shift(data, right), abs=0.005)
