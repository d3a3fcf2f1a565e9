"""Each proof of a retargeted clip passes on a sound one, and fails once its fault is planted."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from rigproof.examples.clips import as_centimetre_bvh, walk
from rigproof.formats.input_file import InputFile
from rigproof.jobs import retarget as job
from rigproof.jobs.clip_files import Reading
from rigproof.jobs.parcel import Parcel
from rigproof.jobs.retarget_library import read_library
from rigproof.maths.quaternions import from_axis_angle, multiply
from rigproof.model import Clip
from rigproof.retarget.proofs import FINDING_IDS, prove
from rigproof.retarget.source import analyse
from rigproof.retarget.transfer import retarget_clip
from rigproof.rig.posed import ClipWriter, Posed
from rigproof.rig.reach import reach_limb
from support.characters.figures import FPS, FRAMES, figure_file, gesture, target_of

X, Y, Z = np.eye(3)


@cache
def walking(**options):
    data = as_centimetre_bvh(*walk(cycles=2.0, **options))
    return read_library(Parcel(InputFile(data, "walk.bvh")), Reading()).clips[0].source


@cache
def solved(source, build):
    return retarget_clip(source, target_of(build))


def findings(source, build="plain", *, move=None, turn=None, belt=1.0, raw=False):
    """After adding `move`, (frames, 3), to the root, and `turn`, (bone, axis, degrees), to a bone."""
    target = target_of(build)
    result, names = retarget_clip(source, target, raw=True) if raw else solved(source, build), target.rig.skeleton.names
    translations, rotations = result.clip.translations.copy(), result.clip.rotations.copy()
    if move is not None:
        translations[:, names.index("Root")] += move
    if turn is not None:
        node = names.index(turn[0])
        rotations[:, node] = multiply(from_axis_angle(turn[1], np.radians(turn[2])), rotations[:, node])
    clip = Clip("faulty", result.clip.fps, translations, rotations)
    return {each.id: each for each in prove(source, target, clip, result.belt * belt)}


def failed(found):
    return {id for id, each in found.items() if each.status == "fail"}


@pytest.mark.parametrize("options", [{}, {"travel": 0.0}, {"rise": 0.15}])
def test_a_sound_walk_passes(options):
    found = findings(walking(**options))
    assert list(found) == [id for id in FINDING_IDS if id != "hold"]
    assert not failed(found)
    assert {found[id].status for id in ("facing", "skate", "sole_height", "limb_angle", "pops", "knees")} == {"pass"}


@pytest.mark.parametrize(("build", "fraction"), [("plain", 0.015), ("big head", 0.03)])
def test_a_sole_above_or_below_the_floor_fails_at_its_bodys_limit(build, fraction):
    leg = target_of(build).rig.leg_length
    for sign in (1, -1):
        assert not failed(findings(walking(), build, move=sign * 0.7 * fraction * leg * Y))
        found = findings(walking(), build, move=sign * 1.3 * fraction * leg * Y)
        assert failed(found) == {"sole_height"}
        assert found["sole_height"].limit == pytest.approx(fraction * leg)


def test_a_sliding_sole_fails_with_its_frames():
    source = walking()
    start, stop = source.footwork.feet["rightFoot"].plants[1]
    middle = (start + stop) // 2
    found = findings(
        source, move=np.outer(np.interp(range(source.clip.frames), (middle - 2, middle + 2), (0, 0.03)), X)
    )
    assert failed(found) == {"skate"}
    assert found["skate"].measured == pytest.approx(0.03, abs=0.004)
    assert (found["skate"].node, middle < found["skate"].frame < stop) == ("Foot.R", True)


def test_a_wrong_speed_for_a_clip_in_place_is_skate():
    assert failed(findings(walking(travel=0.0), belt=1.1)) == {"skate"}


@pytest.mark.parametrize("options", [{}, {"travel": 0.0}])
def test_a_character_that_runs_backwards_fails(options):
    assert findings(walking(**options), turn=("Hips", Y, 180))["facing"].status == "fail"


def test_a_character_that_faces_ahead_but_is_carried_backwards_fails():
    assert findings(walking(travel=0.0), belt=-1.0)["facing"].measured > 150


def test_a_standing_character_turned_round_fails():
    assert findings(gesture("arms down"), turn=("Root", Y, 180))["facing"].status == "fail"


def test_one_bone_off_its_source_fails_on_a_person_before_a_stylised_body():
    found = findings(walking(), turn=("LowerArm.L", X, -25))["limb_angle"]
    assert (found.status, found.node, found.limit) == ("fail", "LowerArm.L", 12)
    assert findings(walking(), "big head", turn=("LowerArm.L", X, -25))["limb_angle"].status == "pass"
    assert findings(walking(), "big head", turn=("LowerArm.L", X, -55))["limb_angle"].status == "fail"


def test_an_arm_that_leaves_its_pose_to_keep_a_contact_only_warns():
    found = findings(gesture("hand on hip"), "short arms")
    assert (found["limb_angle"].status, found["hand_gap"].status) == ("warn", "pass")


@pytest.mark.parametrize("name", ["clap", "hand on hip"])
def test_a_hand_that_misses_fails(name):
    assert findings(gesture(name), "broad")["hand_gap"].status == "pass"
    found = findings(gesture(name), "broad", raw=True)["hand_gap"]
    assert (found.status, found.node) == ("fail", "Hand.L")
    assert found.limit == pytest.approx(0.02 * target_of("broad").rig.stature)


def test_arms_left_in_a_belly_fail_against_half_of_copying():
    assert findings(gesture("arms down"), "stout")["intrusion"].status == "pass"
    found = findings(gesture("arms down"), "stout", raw=True)["intrusion"]
    assert found.status == "fail"
    assert found.limit == pytest.approx(found.measured / 2)


def test_a_new_pop_fails_and_the_sources_own_does_not():
    source = walking()
    jump = 50.0 * (np.arange(source.clip.frames) == 20)
    found = findings(source, turn=("UpperArm.L", Z, jump))["pops"]
    assert (found.status, found.frame) == ("fail", 20)
    rotations, arm = source.clip.rotations.copy(), source.rig.roles["leftUpperArm"]
    rotations[:, arm] = multiply(from_axis_angle(Z, np.radians(jump)), rotations[:, arm])
    assert findings(analyse(source.rig, replace(source.clip, rotations=rotations)))["pops"].status == "pass"


def test_a_backward_knee_fails():
    found = findings(walking(), turn=("LowerLeg.R", X, -70))["knees"]
    assert (found.status, found.node) == ("fail", "LowerLeg.R")


def test_an_opened_seam_fails():
    source = gesture("arms down")
    assert findings(source)["seam"].status == "pass"
    assert "seam" in failed(findings(source, turn=("UpperArm.R", Z, np.linspace(0, -25, FRAMES))))


def test_a_seat_off_the_ground_fails():
    plain = target_of("plain")
    still = {name: np.tile(np.eye(3), (FRAMES, 1, 1)) for name in plain.bones.by_name}
    posed = Posed(plain.bones, still, np.tile((0.0, 0.1, 0.0), (FRAMES, 1)))
    for role in ("leftFoot", "rightFoot"):
        reach_limb(posed, role, np.tile(plain.bones.ends[role] + 0.6 * Z, (FRAMES, 1)))
    source = analyse(plain.rig, ClipWriter().write(posed, "sit", FPS)[0])
    assert findings(source)["supports"].status == "pass"
    assert findings(source, move=0.1 * Y)["supports"].status == "fail"


def test_a_fault_in_writing_the_file_is_found(monkeypatch):
    """The solver's clip is sound, so only reading the file back can show it."""
    write = job.add_animation

    def raised(draft, skeleton, clip, *rest):
        translations = clip.translations.copy()
        translations[:, skeleton.names.index("Hips"), 1] += 0.05
        return write(draft, skeleton, replace(clip, translations=translations), *rest)

    monkeypatch.setattr(job, "add_animation", raised)
    report = job.retarget(as_centimetre_bvh(*walk(cycles=1.0)), "walk.bvh", figure_file("plain"), "figure.glb")
    assert [each.id for each in report.clips[0].findings if each.status == "fail"] == ["sole_height"]


def test_a_written_mesh_that_differs_is_measured_again():
    target = target_of("plain")
    model = target.rest.model
    assert target.read_back(model) is target
    assert target.read_back(target_of("stout").rest.model).shape.parts["trunk"].girth > 0.27
