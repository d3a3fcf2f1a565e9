import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rigproof.cutout import affine
from rigproof.cutout.guide import DEFAULT_GUIDE
from rigproof.jobs.mount import mount

LYING = [[100, 40], [300, 40], [300, 60], [100, 60]]  # 200 long, about (200, 50)
UPRIGHT = [[40, 100], [60, 100], [60, 300], [40, 300]]


def mounted(name, points=LYING, guide=None, **keys):
    drawing = {"version": 1, "parts": {name: {"shapes": [{"points": points}], **keys}}, "guide": guide}
    report = mount(json.dumps(drawing).encode(), "test.stk")
    return report.to_json()["parts"].get(name), report


@pytest.mark.parametrize(
    ("name", "end", "distances"),
    [
        ("left_lower_leg", "min_x", (11, 199)),
        ("right_lower_arm", "max_x", (2, 204)),
        ("left_lower_arm", "max_x", (4, 204)),
        ("right_lower_leg", "min_x", (6, 199)),
        ("right_upper_arm", "max_x", (7, 178)),
        ("torso", "max_y", (5, 400)),
        ("head", "max_y", (43, 191)),
    ],
)
def test_placement_finds_each_joint_of_the_mixed_drawing(cutouts, name, end, distances):
    part = mount((cutouts / "mixed-sides.stk").read_bytes(), "x").to_json()["parts"][name]
    assert (part["end"], part["rule"]) == (end, "placement")
    assert part["distances"] == pytest.approx(distances, abs=1)


def test_every_limb_of_the_mixed_drawing_lies_along_its_bone(cutouts):
    parts = mount((cutouts / "mixed-sides.stk").read_bytes(), "x").to_json()["parts"]
    for part in (parts[name] for name in DEFAULT_GUIDE if name not in ("head", "torso")):
        assert math.hypot(*part["joint_end"]) < 12
        assert np.subtract(part["far_end"], part["joint_end"]) == pytest.approx([0, 200])


def test_an_unplaced_drawing_keeps_its_old_mistakes_and_is_warned_about(cutouts):
    report = mount((cutouts / "mixed-sides-unplaced.stk").read_bytes(), "x")
    parts = report.to_json()["parts"]
    assert (parts["left_lower_leg"]["end"], parts["right_lower_arm"]["end"]) == ("max_x", "min_x")
    assert {name for name, part in parts.items() if part["rule"] == "flip"} == {"right_upper_arm", "torso"}
    assert parts["head"]["joint_end"] == [0, 28]
    assert all(finding.status == "warn" and "guess" in finding.message for finding in report.findings)


@pytest.mark.parametrize(
    ("name", "points", "rotation", "end", "rule"),
    [
        ("left_upper_arm", LYING, 0, "max_x", "family"),
        ("right_upper_arm", LYING, 134, "min_x", "family"),
        ("right_upper_arm", LYING, 135, "max_x", "flip"),
        ("right_upper_arm", LYING, -135, "max_x", "flip"),
        ("right_upper_arm", LYING, 540, "max_x", "flip"),
        ("left_lower_leg", UPRIGHT, 0, "min_y", "family"),
        ("head", LYING, 0, "max_y", "family"),
        ("torso", LYING, 0, "min_y", "family"),
    ],
)
def test_without_a_placement_the_family_decides(name, points, rotation, end, rule):
    part, _ = mounted(name, points, rotation=rotation)
    assert (part["end"], part["rule"], part["distances"]) == (end, rule, None)


@pytest.mark.parametrize("rotation", [0, 33, 180, -180])
def test_a_zero_offset_is_a_placement_whose_tie_the_family_wins_with_a_warning(rotation):
    part, report = mounted("left_upper_arm", rotation=rotation, guide_offset=[0, 0])
    assert (part["end"], part["rule"]) == ("max_x", "placement")
    assert report.findings[0].status == "warn"
    assert report.findings[0].message.count("100 px") == 2


def test_a_part_placed_far_off_is_warned_about_with_both_distances():
    _, report = mounted("left_upper_arm", guide_offset=[-900, 0])
    assert report.findings[0].status == "warn"
    assert "max_x at 800 px and the other at 1000 px" in report.findings[0].message


scales = st.floats(0.3, 3) | st.floats(-3, -0.3)
nudges = st.floats(-10, 10)


@pytest.mark.parametrize("name", DEFAULT_GUIDE)
@given(
    st.booleans(),
    st.booleans(),
    st.floats(-720, 720),
    scales,
    scales,
    nudges,
    nudges,
)
def test_whatever_the_convention_the_placed_end_is_the_joint(name, upright, at_max, rotation, sx, sy, dx, dy):
    upright |= name in ("head", "torso")
    reach = 100 if at_max else -100
    x, y = (0, reach * sy) if upright else (reach * sx, 0)
    cos, sin = math.cos(math.radians(rotation)), math.sin(math.radians(rotation))
    offset = [dx - (cos * x - sin * y), dy - (sin * x + cos * y)]
    part, report = mounted(name, UPRIGHT if upright else LYING, rotation=rotation, scale=[sx, sy], guide_offset=offset)

    assert part["end"] == ("max" if at_max else "min") + ("_y" if upright else "_x")
    bone = DEFAULT_GUIDE[name]
    along, across = np.dot(bone.direction, (dx, dy)), bone.direction[1] * dx - bone.direction[0] * dy
    assert part["joint_end"] == pytest.approx([across, along], abs=1e-5)
    length = bone.length or 200 * abs(sy)
    assert part["far_end"] == pytest.approx([across, along + length], abs=1e-5)
    assert (np.linalg.det(report.mounts[name].matrix) < 0) == (sx * sy < 0)


def test_a_part_is_stretched_along_its_bone_and_keeps_its_width():
    _, report = mounted("torso", UPRIGHT, guide_offset=[0, 100])
    corners = np.array([affine.apply(report.mounts["torso"].matrix, point) for point in UPRIGHT])
    assert np.ptp(corners, axis=0) == pytest.approx([20, 400])


def test_a_guide_overrides_a_bones_length_and_direction():
    guide = {"right_upper_arm": {"direction": [0, 5], "length": 120}}
    part, _ = mounted("right_upper_arm", guide=guide, guide_offset=[107, 0])
    assert (part["joint_end"], part["far_end"]) == ([7, 0], [7, 120])


@pytest.mark.parametrize("keys", [{"points": [[5, 5]]}, {"scale": [0, 1]}])
def test_a_part_with_no_length_fails(keys):
    part, report = mounted("left_upper_arm", **keys)
    assert part is None
    assert [finding.status for finding in report.findings] == ["fail"]
