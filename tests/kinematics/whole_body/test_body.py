import math
import pickle

import numpy as np
import pytest

from rigproof.kinematics import Balance, Ball, Body, Floating, Hinge, Orient, Pin, Reach
from rigproof.maths import quaternions
from support.skeletons import (
    ARM,
    PERSON,
    Figure,
    X,
    Y,
    Z,
    follow,
    gaps,
    largest_step,
    random_rotations,
    turn_between,
    unit,
)

UNTURNED = (0, 0, 0, 1)
ARM_LENGTH = 0.65
ENDS = ("leftHand", "rightHand", "leftFoot", "rightFoot")
arm, person = Figure(ARM), Figure(PERSON)
STANDING = dict(zip(person.index, person.skeleton.world()[:, :3, 3], strict=True))
FEET = [goal for foot in ENDS[2:] for goal in (Pin(foot, STANDING[foot]), Orient(foot, UNTURNED, pinned=True))]
SOLES = np.array([STANDING[name] for name in ("leftFoot", "rightFoot", "leftToes", "rightToes")])


def rng():
    return np.random.default_rng(20)


def circle(centre, radius, first, second, frames=150):
    turn = np.linspace(0, math.tau, frames)[:, None]
    return np.add(centre, radius * (np.cos(turn) * first + np.sin(turn) * second))


def feet_slip(pose):
    return max(gaps(person.point(pose, foot), STANDING[foot]).max() for foot in ENDS[2:])


@pytest.mark.parametrize("scale", [(1, 1, 1), (-1, 1, 1), (0.01, -0.01, 0.01), (1.5, 0.7, -1)])
@pytest.mark.parametrize("scaled", [0, 2])
def test_reachable_targets_are_reached_inside_the_limits_under_any_rest_pose_and_scale(scaled, scale):
    scales = np.ones((5, 3))
    scales[scaled] = scale
    figure = Figure(ARM, random_rotations(rng(), 5), scales)
    targets = figure.skeleton.world(rotations=figure.random_pose(rng(), 200))[:, -1, :3, 3]
    pose = figure.body.solve([Reach("hand", targets)])
    assert pose.reached.mean() >= 0.99
    assert figure.worst_breach(pose) < 1e-9
    assert np.allclose(pose.points, figure.world(pose)[..., :3, 3], atol=1e-12)
    assert np.allclose(pose.residual, gaps(figure.point(pose, "hand"), targets), atol=1e-12)


@pytest.mark.parametrize("scale", [(1, 1, 1), (-2, 2, 2), (1, 1, -1)])
def test_position_and_orientation_are_met_together_at_an_offset(scale):
    figure = Figure(ARM, random_rotations(rng(), 5), np.array([scale, *[(1, 1, 1)] * 4]))
    wanted, offset = figure.skeleton.world(rotations=figure.random_pose(rng(), 200))[:, -1], (0.02, -0.05, 0.01)
    y, z = unit(wanted[:, :3, 1]), unit(wanted[:, :3, 2])
    facing = quaternions.from_matrix(np.stack([np.cross(y, z), y, z], axis=-1))
    pose = figure.body.solve([Reach("hand", (wanted @ (*offset, 1))[:, :3], offset=offset), Orient("hand", facing)])
    assert pose.reached.mean() >= 0.99
    assert np.abs(figure.world(pose)[:, -1] - wanted)[pose.reached].max() < 3e-4


def test_a_floating_body_meets_four_goals_far_from_where_it_rests():
    wanted = person.skeleton.world(rotations=person.random_pose(rng(), 100))[..., :3, 3] + (40, 0, -70)
    pose = person.body.solve([Reach(end, wanted[:, person.index[end]]) for end in ENDS])
    assert pose.reached.all()
    assert max(gaps(person.point(pose, end), wanted[:, person.index[end]]).max() for end in ENDS) < 1e-4
    assert person.worst_breach(pose) < 1e-9


def test_impossible_demands_break_no_limit():
    wild = rng().normal(size=(4, 20, 3)) * 2
    goals = [*map(Reach, ENDS, wild), Orient("head", random_rotations(rng(), 20))]
    pose = person.body.solve(goals, restarts=0, max_iterations=20)
    assert not pose.reached.any()
    assert person.worst_breach(pose) < 1e-9
    assert np.allclose(pose.residuals[:, 0], gaps(person.point(pose, ENDS[0]), wild[0]))
    assert np.allclose(pose.residual, pose.residuals[:, :4].max(axis=-1))


def test_a_target_out_of_reach_gets_the_closest_pose():
    distances = np.geomspace(ARM_LENGTH + 1e-3, 1000, 60)
    pose = arm.body.solve([Reach("hand", unit(rng().normal(size=(60, 3)) * (1, 0.2, 1) - Y) * distances[:, None])])
    assert np.allclose(pose.residual, distances - ARM_LENGTH, rtol=1e-7, atol=1e-6)


def test_a_target_out_of_reach_is_followed_without_jitter():
    targets = circle((0, -0.5, 0), 1.0, X, Z)
    poses = follow(lambda target, last: arm.body.solve([Reach("hand", target)], previous=last), [*targets, targets[-1]])
    turns = np.array([pose.rotations for pose in poses])
    assert np.abs(np.diff(turns[:-1], 2, axis=0)).max() < 2e-3
    assert np.array_equal(turns[-1], turns[-2])


def test_weights_share_a_conflict_and_a_weight_of_zero_switches_a_goal_off():
    first, second = np.array([0.1, -0.3, 0.3]), np.array([-0.1, -0.3, 0.3])
    weights = np.array([0, 1 / 3, 1, 3, 1000])
    pose = arm.body.solve([Reach("hand", first), Reach("hand", second, weights)])
    assert np.allclose(arm.point(pose, "hand"), (first + weights[:, None] * second) / (1 + weights[:, None]), atol=1e-5)
    assert pose.reached.tolist() == [True, False, False, False, False]


@pytest.mark.parametrize("weight", [1, 1e9])
def test_pins_win_over_any_reach(weight):
    targets = np.array([(0, 1, 3), (2, 2, 0), (0.3, 1, -500)])
    pose = person.body.solve([Reach("leftHand", targets, weight), *FEET])
    assert feet_slip(pose) < 2e-5
    assert pose.residuals[:, 1:].max() <= 1e-4
    assert np.all(pose.residual < gaps(STANDING["leftHand"], targets) - 0.3)
    assert person.worst_breach(pose) < 1e-9


def test_pins_that_cannot_both_hold_still_win_over_a_reach():
    pins = [Pin("leftFoot", (1.5, 0, 0)), Pin("rightFoot", (-1.5, 0, 0))]
    alone, pulled = person.body.solve(pins), person.body.solve([*pins, Reach("head", (0, 9, 5))])
    assert not alone.reached
    assert np.allclose(pulled.residuals[:2], alone.residuals, atol=1e-3)


@pytest.mark.parametrize("warm", [False, True])
@pytest.mark.parametrize("drop", [0.002, 0.3])
def test_straight_legs_bend_when_the_hips_go_straight_down(drop, warm):
    goals = [Reach("hips", STANDING["hips"] - drop * Y), Orient("hips", UNTURNED), *FEET[::2]]
    pose = person.body.solve(goals, previous=person.body.pose() if warm else None)
    assert pose.reached
    assert person.point(pose, "leftLowerLeg")[2] > 0.01


def test_half_a_turn_and_a_target_on_the_root_are_no_trouble():
    ball = Body([-1, 0, 1], [0 * Y, Y, Y], {0: Ball(), 1: Ball()})
    assert ball.solve([Orient(0, (1, 0, 0, 0))]).reached
    for target in (0 * Y, -2 * Y, -Y):
        assert ball.solve([Reach(2, target)]).reached
    assert Body([-1, 0], np.zeros((2, 3)), {0: Hinge(X)}).solve([Reach(1, Y)]).residual == 1
    assert arm.body.solve([Reach("base", Y)]).residual == pytest.approx(1)


def test_a_lever_far_longer_than_the_body_is_no_trouble():
    pivot = Body([-1], [0 * Y], {0: Ball()})
    assert pivot.solve([Reach(0, 1e6 * X, offset=1e6 * unit(X + Y + Z))] * 2, tolerance=1e-3).reached
    assert pivot.solve([Reach(0, 2e6 * X, offset=1e6 * unit(X + Y + Z))]).residual == pytest.approx(1e6)


def test_a_cold_solve_out_of_reach_is_nearly_always_as_close_as_the_best_of_many_starts():
    goals = [Reach("hand", rng().normal(size=(100, 3)) * 0.5)]
    best = arm.body.solve(goals, previous=arm.body.pose(arm.random_pose(rng(), 8, 100))).residual.min(axis=0)
    assert np.mean(arm.body.solve(goals).residual < best + 1e-4) >= 0.95


def test_balance_keeps_the_centre_of_mass_over_the_feet_and_the_reach_gives_way():
    reach = Reach("leftHand", [(0.2, 1, 3), (3, 1, 0), (0, 1, -3), (0.3, 0.9, 0.75)])
    falling, balanced = (person.body.solve([reach, *FEET, *more]) for more in ([], [Balance(SOLES)]))

    def over_the_feet(pose):
        x, _, z = (person.body.masses @ person.world(pose)[..., :3, 3]).T
        return (np.abs(x) < 0.1) & (z > 0) & (z < 0.15)

    assert not over_the_feet(falling)[:3].any()
    assert over_the_feet(balanced).all()
    assert balanced.reached.tolist() == [False, False, False, True]
    assert feet_slip(balanced) < 2e-5


def test_balance_uses_the_masses_given_and_gives_way_to_pins():
    post = Body([-1, 0, 1], [0 * Y, Y, Y], {0: Ball()}, masses=[0, 0, 5])
    assert np.allclose(post.solve([Balance([(0.6, 0, 0)])]).points[2, [0, 2]], (0.6, 0), atol=1e-4)
    assert post.solve([Balance([(0.6, 0, 0)]), Pin(1, Y)]).residuals == pytest.approx((0.6, 0), abs=1e-4)
    assert post.solve([Balance([(0, 1, 0.5), (0, 1, -0.5)], up=X)]).points[2, 1] == pytest.approx(1, abs=1e-4)


def test_rest_bias_brings_the_pose_towards_rest_and_still_meets_the_goal():
    awkward = arm.body.pose(arm.random_pose(rng(), 20))
    goals = [Reach("hand", awkward.points[:, -1])]
    poses = [arm.body.solve(goals, previous=awkward, rest_bias=bias) for bias in (0, 0.5, 1)]
    strain = [(turn_between(pose.rotations, UNTURNED) ** 2).sum(axis=-1) for pose in poses]
    assert all(pose.reached.all() for pose in poses)
    assert np.all(strain[1] < strain[0])
    assert strain[2].mean() < 0.95 * strain[1].mean()


def test_with_full_bias_the_pose_forgets_its_past_and_the_rest_pose_can_be_chosen():
    relaxed = arm.body.pose(arm.random_pose(rng(), share=0.5))
    goals = [Reach("hand", relaxed.points[-1])]
    pose = arm.body.solve(goals, previous=arm.body.solve(goals), rest=relaxed, rest_bias=1)
    assert turn_between(pose.rotations, relaxed.rotations).max() < 1e-3


def test_a_stiff_joint_moves_less():
    def first_turn(stiffness):
        joints = {0: Hinge(Z, stiffness=stiffness), 1: Hinge(Z)}
        pose = Body([-1, 0], [0 * Y, Y], joints).solve([Orient(1, quaternions.from_axis_angle(Z, 0.4))])
        return turn_between(pose.rotations[0], UNTURNED)

    assert (first_turn(1), first_turn(9)) == pytest.approx((0.2, 0.04), abs=0.01)


def test_a_warm_start_is_quicker_and_a_long_track_does_not_wind_the_arm_up():
    lap = circle((0.1, -0.25, 0.3), 0.15, X, Y, 60)[1:]
    poses = follow(lambda target, last: arm.body.solve([Reach("hand", target)], previous=last), np.tile(lap, (20, 1)))
    assert all(pose.reached for pose in poses)
    assert np.mean([pose.iterations for pose in poses]) < arm.body.solve([Reach("hand", lap)]).iterations.mean() / 2
    assert turn_between(poses[-1].rotations, poses[-1 - len(lap)].rotations).max() < 1e-3


def test_a_limb_whose_goal_is_still_stays_still():
    body = Body.from_skeleton(
        person.skeleton, {f"{s}{b}Arm": Ball() for s in ("left", "right") for b in ("Upper", "Lower")}
    )
    right = Reach("rightHand", (-0.3, 1.3, 0.3))
    poses = follow(
        lambda to, last: body.solve([Reach("leftHand", to), right], previous=last), circle((0.3, 1.3, 0.3), 0.1, X, Y)
    )
    assert gaps(*(person.point(pose, "rightLowerArm") for pose in (poses[0], poses[-1]))) < 1e-4


@pytest.mark.parametrize(
    "targets",
    [circle((0.1, -0.3, 0.4), 0.3, Z, Y, 400), circle((0.05, 0, 0), 0.5, -Y, Z, 400), circle(0 * Y, 1, -Y, X, 400)],
    ids=["in and out of reach", "round the shoulder", "round it out of reach"],
)
def test_a_smooth_target_gives_a_smooth_arm(targets):
    poses = follow(lambda target, last: arm.body.solve([Reach("hand", target)], previous=last), targets)
    assert largest_step(np.array([pose.points for pose in poses])) < 8 * largest_step(targets)
    assert poses[-1].residual == pytest.approx(poses[0].residual, abs=1e-4)


def test_max_turn_slows_the_body_and_keeps_its_pins():
    goals = [Reach("leftHand", (0.2, 0.7, 0.6)), *FEET]
    poses = follow(lambda _, last: person.body.solve(goals, previous=last, max_turn=0.1), range(30))
    turns = np.array([person.skeleton.rotations, *(pose.rotations for pose in poses)])
    assert turn_between(turns[1:], turns[:-1]).max() < 0.16
    assert max(map(feet_slip, poses)) < 2e-5
    assert [poses[0].reached, poses[-1].reached] == [False, True]


def test_a_floating_root_can_turn_for_ever():
    body = Body([-1, 0], [0 * Y, Y], {0: Floating()})
    turns = quaternions.from_axis_angle(unit(np.ones(3)), np.arange(0, 30, 0.2))
    poses = follow(lambda turn, last: body.solve([Orient(0, turn), Pin(0, X)], previous=last), turns)
    assert turn_between(np.array([pose.rotations[0] for pose in poses]), turns).max() < 1e-4


@pytest.mark.parametrize("size", [1e-3, 1e3])
def test_moving_and_scaling_the_whole_problem_leaves_the_rotations_as_they_are(size):
    turn, place = random_rotations(rng()), np.array([1, 2, 3]) * size
    rows = [("base", None, place, None), *ARM[1:]]
    other = Figure(rows, np.array([turn, *[UNTURNED] * 4]), np.array([(size,) * 3, *[(1, 1, 1)] * 4]))
    targets = rng().normal(size=(40, 3)) * 0.3 + (0, -0.3, 0.2)
    pose = other.body.solve([Reach("hand", quaternions.rotate(turn, targets) * size + place)])
    assert np.allclose(pose.rotations[:, 1:], arm.body.solve([Reach("hand", targets)]).rotations[:, 1:], atol=1e-6)


@pytest.mark.parametrize("options", [{}, {"rest_bias": 0.3}], ids=str)
def test_a_batch_equals_its_single_solves_cold_and_warm(options):
    targets = rng().normal(size=(5, 8, 3)) * 0.35
    batch = arm.body.solve([Reach("hand", targets)], **options)
    later = arm.body.solve([Reach("hand", targets + 0.01)], previous=batch, **options)
    assert 0.2 < batch.reached.mean() < 0.9
    for row in np.ndindex(5, 8):
        one = arm.body.solve([Reach("hand", targets[row])], **options)
        two = arm.body.solve([Reach("hand", targets[row] + 0.01)], previous=one, **options)
        assert np.allclose([one.rotations, two.rotations], [batch.rotations[row], later.rotations[row]], atol=1e-9)
        assert (one.reached, one.iterations) == (batch.reached[row], batch.iterations[row])


def swaying(frames, bodies):
    """The ends of a person, and where they are in each frame while each of `bodies` moves from one pose to another."""
    ends = [node for node in range(len(person.skeleton.names)) if node not in person.skeleton.parents]
    first, last = person.random_pose(rng(), 2, bodies, share=0.5)
    turns = np.linspace(first, last, frames)
    turns /= np.linalg.norm(turns, axis=-1, keepdims=True)
    return ends, person.skeleton.world(rotations=turns)[..., :3, 3][..., ends, :]


def track(ends, frames):
    poses = [None]
    for targets in frames:
        goals = list(map(Reach, ends, np.moveaxis(targets, -2, 0)))
        poses.append(person.body.solve(goals, previous=poses[-1], tolerance=1e-3))
    return poses[1:]


def test_a_body_that_looks_ahead_tracks_alike_alone_and_in_a_batch():
    ends, frames = swaying(5, 3)
    together = track(ends, frames)[-1]
    for body in range(3):
        assert np.allclose(track(ends, frames[:, body])[-1].rotations, together.rotations[body], atol=1e-7)


def test_looking_ahead_saves_iterations_and_a_body_stops_with_its_goals():
    ends, frames = swaying(12, 1)
    *moving, stopped = track(ends, [*frames[:, 0], frames[-1, 0]])
    assert all(pose.reached for pose in moving)
    assert moving[1].iterations > 1.25 > np.mean([pose.iterations for pose in moving[2:]])
    assert (stopped.rotations == moving[-1].rotations).all()


def test_batches_may_be_empty_or_longer_than_a_chunk():
    assert arm.body.solve([Reach("hand", np.zeros((0, 3)))]).rotations.shape == (0, 5, 4)
    assert arm.body.solve([Reach("hand", np.tile((0, -0.3, 0.3), (5000, 1)))]).reached.sum() == 5000


def test_more_goals_than_are_unrolled_are_met_too():
    wanted = person.skeleton.world(rotations=person.random_pose(rng(), share=0.5))[:, :3, 3]
    assert person.body.solve(list(map(Reach, range(len(wanted)), wanted))).reached


def test_a_given_pose_is_kept_inside_the_limits_and_clamped_outside():
    turns, translations = person.random_pose(rng(), 30), person.skeleton.translations.copy()
    translations[person.index["hips"]] = 1, 2, 3
    pose = person.body.pose(turns, translations)
    assert turn_between(pose.rotations, turns).max() < 1e-9
    assert np.allclose(pose.translations, translations)
    assert person.worst_breach(person.body.pose(random_rotations(rng(), 30, len(translations)))) < 1e-9


def test_a_body_and_its_poses_survive_pickling():
    first = arm.body.solve([Reach("hand", (0, -0.3, 0.3))])
    body, pose = pickle.loads(pickle.dumps(arm.body)), pickle.loads(pickle.dumps(first))
    assert np.array_equal(pose.residuals, first.residuals)
    assert body.solve([Reach("hand", (0, -0.3, 0.3))], previous=pose).iterations == 0


def test_setting_out_along_an_arc_saves_a_cold_arm_iterations(monkeypatch):
    goals = [Reach("hand", arm.skeleton.world(rotations=arm.random_pose(rng(), 500))[:, -1, :3, 3])]
    by_arc = arm.body.solve(goals)
    monkeypatch.setattr("rigproof.kinematics.whole_body.kernels._arc", lambda lever, error: error)
    by_chord = Figure(ARM).body.solve(goals)
    assert by_arc.reached.all() and by_arc.iterations.mean() < 0.95 * by_chord.iterations.mean()


def test_a_cold_solve_owes_nothing_to_the_one_before():
    bent, goals = arm.body.pose(arm.random_pose(rng())), [Reach("hand", (0.2, -0.3, 0.3))]
    for rest in (None, bent, bent, None):
        fresh = Figure(ARM).body.solve(goals, rest=rest)
        assert np.array_equal(arm.body.solve(goals, rest=rest).rotations, fresh.rotations)
