"""The solver's Jacobians and Hessian against central differences."""

import numpy as np
import pytest

from rigproof.kinematics import Balance, Orient, Reach
from rigproof.kinematics.whole_body.goals import LEVER
from rigproof.maths import quaternions
from support.skeletons import PERSON, Figure, random_rotations

STEP = 1e-6
SCALES = {"plain": (1, 1, 1), "mirrored": (2, -2, 2), "uneven": (1.4, 0.8, -1)}


def problem(goals, scale):
    rng = np.random.default_rng(30)
    scales = np.ones((len(PERSON), 3))
    scales[[0, 3]] = scale
    figure = Figure(PERSON, random_rotations(rng, len(PERSON)), scales)
    values = np.array(figure.body.pose(figure.random_pose(rng))._scalars())
    request = np.array([scalar for goal in goals for scalar in goal.scalars] + [0.0, 0.0])
    steps = STEP * np.eye(len(values))
    return figure.body, figure.body._solver(goals), values, steps, np.tile(request, (len(values), 1))


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize(
    "goal",
    [Reach("leftHand", (1, 2, 3), offset=(0.1, 0, 0.2)), Balance([(9, 0, 9)]), Balance([(9, 0, 90), (9, 0, -90)])],
    ids=["point", "centre of mass to a corner", "centre of mass to an edge"],
)
def test_a_point_s_jacobian_matches_finite_differences(goal, scale):
    _, solver, values, steps, request = problem([goal], SCALES[scale])
    _, velocities, directions, _ = (item[0] for item in solver.best_fit.measure(values[None], request[:1]))
    after, before = (solver.best_fit.measure(values + sign * steps, request)[0][:, 0] for sign in (1, -1))
    assert np.abs(velocities).max() > 0.1
    assert np.allclose(velocities[0] @ directions[0].T @ directions[0], (before - after) / (2 * STEP), atol=1e-7)


@pytest.mark.parametrize("scale", SCALES)
def test_an_orientation_s_jacobian_matches_finite_differences(scale):
    body, solver, values, steps, request = problem([Orient("leftHand", (0, 0, 0, 1))], SCALES[scale])

    def orientations(rows):
        return np.array([body._linkage.place(row.tolist())[7].orientation() for row in rows])

    spins = (
        quaternions.multiply(orientations(values + steps), quaternions.inverse(orientations(values - steps)))[:, :3]
        / STEP
    )
    assert np.allclose(solver.best_fit.measure(values[None], request[:1])[1][0, 0], LEVER * spins, atol=1e-7)


def test_the_unrolled_sparse_jacobian_matches_finite_differences():
    _, solver, values, steps, request = problem(
        [Reach("leftHand", (1, 2, 3)), Reach("rightToes", (0, 0, 0))], (1, 1, 1)
    )
    kernels = solver.kernels
    after, before = (kernels.linearize.many(values + sign * steps, request)[3][:, 1:7] for sign in (1, -1))
    jacobian = np.zeros((6, len(values)))
    jacobian[tuple(np.transpose(kernels.entries))] = kernels.linearize.one(values.tolist(), request[0].tolist())[3][7:]
    assert np.allclose(jacobian.T, (before - after) / (2 * STEP), atol=1e-7)


@pytest.mark.parametrize("scale", ["plain", "mirrored"])
def test_the_gradient_and_hessian_of_the_cost_match_finite_differences(scale):
    goals = [Reach("leftHand", (1, 2, 3)), Reach("rightToes", (0, -1, 0)), Balance([(3, 0, 3)])]
    _, solver, values, steps, request = problem(goals, SCALES[scale])
    given = request, np.tile((1.0, 0.3, 2.0), (len(values), 1)), 0 * steps, 0.01
    here, after, before = (solver.best_fit.model(values + sign * steps, *given) for sign in (0, 1, -1))
    assert np.allclose(here.downhill[0], (before.cost - after.cost) / (2 * STEP), atol=1e-7)
    differences = (before.downhill - after.downhill) / (2 * STEP)
    assert np.allclose(here.hessian[0], differences, atol=1e-6)
