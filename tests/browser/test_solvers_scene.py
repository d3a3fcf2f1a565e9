import math

import numpy as np
import pytest

from rigproof.browser.solvers.scene import (
    HIP_SWING,
    JOINT_STATES,
    KNEE_BEND,
    LOWER_M,
    STATUSES,
    UPPER_M,
    SolversScene,
)
from rigproof.errors import ArgumentError

UP_AND_FORWARD = (0.75, 0.25, 0.1)
DRAGS = 5


@pytest.fixture
def scene(monkeypatch):
    monkeypatch.setattr("rigproof.browser.solvers.scene.TIMED_FOR_S", 0.0)
    return SolversScene()


def drag(scene, to, steps=20):
    """Each solver's row of what the page is handed, once all have come to rest."""
    for target in np.linspace(scene.target, to, steps).tolist():
        scene.drag(tuple(target))
        scene.advance()
    assert not all(scene.advance() for _ in range(91))
    return np.reshape(scene.frame()[4:], (3, -1))


def statuses(rows):
    return [STATUSES[int(row[12])] for row in rows]


def angle(one, other):
    return math.acos(np.clip(one @ other / np.linalg.norm(one) / np.linalg.norm(other), -1, 1))


def test_all_three_reach_and_only_two_iterate(scene):
    rows = drag(scene, (-0.2, -0.6, 0.2))
    assert statuses(rows) == ["reached"] * 3
    assert rows[:, 3:6] == pytest.approx(np.tile((-0.2, -0.6, 0.2), (3, 1)), abs=1e-4)
    assert np.linalg.norm(rows[:, :3], axis=1) == pytest.approx([UPPER_M] * 3)
    assert (rows[:, 10] > 0).tolist() == [False, True, True]
    assert (rows[:, 11] > 0).all()


def test_too_far_is_short_by_the_same_gap_for_all(scene):
    rows = drag(scene, (0.5, -1.2, 0))
    assert statuses(rows) == ["short"] * 3
    assert rows[:, 9] == pytest.approx([1.3 - UPPER_M - LOWER_M] * 3, abs=1e-3)


def test_the_knee_limit_stops_all_three(scene):
    rows = drag(scene, (0, -0.3, 0))
    assert statuses(rows) == ["at a limit"] * 3
    assert [angle(row[:3], row[3:6] - row[:3]) for row in rows] == pytest.approx([KNEE_BEND] * 3, abs=3e-3)


def test_only_two_hold_the_hip_and_without_limits_all_reach(scene):
    rows = drag(scene, UP_AND_FORWARD)
    assert [angle(row[:3], np.array((0, -1, 0))) < HIP_SWING + 1e-3 for row in rows] == [False, True, True]
    assert [JOINT_STATES[int(row[13])] for row in rows] == ["past its limit", "at its limit", "at its limit"]
    assert statuses(rows) == ["reached", "at a limit", "at a limit"]
    scene.limit(False)
    assert statuses(drag(scene, UP_AND_FORWARD)) == ["reached"] * 3


def test_a_saved_pose_comes_back(scene):
    scene.limit(False)
    rows, other = drag(scene, UP_AND_FORWARD), SolversScene()
    other.restore(scene.save())
    assert not other.limited
    assert np.reshape(other.frame()[4:], (3, -1))[:, 3:6] == pytest.approx(rows[:, 3:6], abs=1e-4)


@pytest.mark.parametrize("limited", [True, False])
def test_a_saved_pose_has_the_knees_that_were_seen(scene, limited):
    scene.limit(limited)
    other = SolversScene()
    for target in np.random.default_rng(1).uniform((-0.9, -0.9, -0.3), (0.9, 0.5, 0.3), (DRAGS, 3)):
        rows = drag(scene, target, 4)
        other.restore(scene.save())
        assert np.reshape(other.frame()[4:], (3, -1))[:, :6] == pytest.approx(rows[:, :6], abs=2e-3)


def test_a_link_from_before_the_legs_were_saved_opens(scene):
    scene.restore('{"version": 1, "target": [0.0, -0.7, 0.0], "limits": true}')
    assert statuses(np.reshape(scene.frame()[4:], (3, -1))) == ["reached"] * 3


@pytest.mark.parametrize(
    ("old", "new"), [(": 1,", ": 2,"), ("0.06", "NaN"), ("0.06", '"a"'), ("true", "[]"), ("target", "t"), ("{", "")]
)
def test_a_damaged_pose_is_refused(scene, old, new):
    with pytest.raises(ArgumentError):
        scene.restore(scene.save().replace(old, new))
