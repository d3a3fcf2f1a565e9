import numpy as np
import pytest

from rigproof.formats.fbx.takes import name_clips
from support.fbx.text_files import TextFile, world_at

STEP, CUBIC, NEXT, TCB, USER, BY_NEIGHBOURS, NO_OVERSHOOT = 0x2, 0x8, 0x100, 0x200, 0x400, 0x2000, 0x4000
WEIGHTED = 0x3000000


def sliding(times, values, span=(0, 0), settings=None, **curve):
    file = TextFile(**settings or {})
    file.keys(file.take(span=span), file.node("Hips"), "Lcl_Translation", times, X=values, **curve)
    return file


def path_of(document, number=0):
    return document.clips()[number].translations[:, 0, 0]


@pytest.mark.parametrize(
    ("flags", "numbers", "halfway"),
    [
        (STEP, (0, 0, 0, 0), 0),
        (STEP | NEXT, (0, 0, 0, 0), 1),
        (CUBIC | USER, (4, 0, 0, 0), 0.5 + 4 / 8),  # Hermite's: the mean, and an eighth of the slopes' difference
        (CUBIC | BY_NEIGHBOURS, (0, 0, 0, 0), 0.5 + (1 - 5) / 8),
        (CUBIC | BY_NEIGHBOURS | NO_OVERSHOOT, (0, 0, 0, 0), 0.5 + (0 - 3) / 8),
        (CUBIC | TCB, (0.5, 0, 0, 0), 0.5 + (0.5 - 2.5) / 8),
    ],
)
def test_a_curve_between_its_keys(flags, numbers, halfway):
    document = sliding((0, 1, 2), (0, 1, 10), flags=flags, numbers=numbers).opened()
    assert path_of(document)[[0, 15, 30, 60]] == pytest.approx([0, halfway, 1, 10], abs=1e-5)


def test_weighted_tangents_bend_time_too():
    document = sliding((0, 1), (0, 1), flags=CUBIC | USER | WEIGHTED, numbers=(0, 0, 9000 | 1000 << 16, 0)).opened()
    t = np.linspace(0, 1, 2001)
    seconds, values = 3 * (1 - t) * t * 0.9 + t**3, 3 * (1 - t) * t**2 + t**3
    assert path_of(document) == pytest.approx(np.interp(np.arange(31) / 30, seconds, values), abs=1e-4)


def test_a_turn_of_more_than_half_a_circle_between_two_keys_goes_the_long_way():
    file = TextFile()
    file.keys(file.take(), file.node("Top"), "Lcl_Rotation", (0, 1), Y=(0, 360))
    assert world_at(file.opened(), 0.5)[0, :3, 2] == pytest.approx([0, 0, -1], abs=1e-5)


@pytest.mark.parametrize(
    ("keyed_fps", "settings", "fps"),
    [
        (120, {"TimeMode": 11}, 120),
        (30, {"TimeMode": 3}, 30),
        (2, {"TimeMode": 11}, 24),
        (2, {"TimeMode": 14, "CustomFrameRate": 90}, 90),
    ],
)
def test_baked_keys_are_the_frames_and_sparse_ones_get_the_scenes_rate(keyed_fps, settings, fps):
    times = np.arange(keyed_fps + 1) / keyed_fps
    (clip,) = sliding(times, times, settings=settings).opened().clips()
    assert (clip.fps, clip.frames) == (fps, fps + 1)


def test_takes_on_one_timeline_each_start_at_zero_and_empty_ones_go():
    file = TextFile()
    hips = file.node("Hips")
    file.take("Take 001", (0, 3))
    file.keys(file.take("T-pose"), hips, "Lcl_Translation", (0, 1), X=(0, 0))
    for name, span in (("Walk", (0, 1)), ("Run", (1, 3))):
        file.keys(file.take(name, span), hips, "Lcl_Translation", (0, 3), X=(0, 3))
    document = file.opened()
    assert [(each.name, each.span) for each in document.animations] == [("Walk", (0, 1)), ("Run", (0, 2))]
    assert path_of(document, 1)[[0, -1]].tolist() == [1, 3]
    assert document.losses == ()


def test_a_held_pose_keeps_its_length():
    assert path_of(sliding((0, 1), (2, 2)).opened()).tolist() == [2] * 31


def test_a_generic_name_gives_way_to_the_files():
    takes = ["mixamo.com", "Armature|Walk", "Take 001", "Armature|mixamo.com|Layer0", "Take cover", "01_01|01_01"]
    named = ["Jog é", "Armature|Walk", "Jog é 2", "Jog é 3", "Take cover", "01_01|01_01"]
    assert name_clips(takes, "clips\\Jog é.fbx") == named


@pytest.mark.parametrize(("muted", "warnings"), [(0, 1), (1, 0)])
def test_a_second_layer_is_a_warning_unless_it_is_muted(muted, warnings):
    file = TextFile()
    hips, first = file.node("Hips"), file.take("Walk")
    file.keys(first, hips, "Lcl_Translation", (0, 1), X=(0, 1))
    file.keys(file.add("AnimationLayer", into=file.stack, Mute=muted), hips, "Lcl_Translation", (0, 1), X=(5, 5))
    file.add("AnimationLayer", "empty", into=file.stack)
    document = file.opened()
    assert ['layer of "Walk"' in each for each in document.losses] == [True] * warnings
    assert path_of(document)[-1] == 1


def test_keys_beyond_the_only_take_and_cycles_are_warnings():
    assert "outside its start and end" in sliding((0, 1, 2), (0, 1, 2), span=(0, 1)).opened().losses[0]
    cycle = "Post-Extrapolation:  {\nType: R\nRepetition: -1\n}\n"
    assert "past their last key" in sliding((0, 1), (0, 1), span=(0, 4), body=cycle).opened().losses[0]
    assert sliding((0, 1), (0, 1), span=(0, 1), body=cycle).opened().losses == ()


def test_constraints_visibility_and_nurbs_are_warnings():
    file = TextFile()
    cape = file.node("Cape", type="NurbsSurface")
    file.add("Geometry", "", "NurbsSurface", cape)
    file.add("Constraint", "LegIK", "Single Chain IK")
    file.keys(file.take(), cape, "Visibility", (0, 1), Visibility=(1, 0))
    said = " ".join(file.opened().losses)
    assert all(words in said for words in ('"Cape" is a NURBS', 'constraint "LegIK"', 'hide "Cape"'))
