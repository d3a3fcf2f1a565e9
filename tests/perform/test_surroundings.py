"""The distances that `penetration` and a cast actor's corrections share, against the triangles of the written file."""

import json
from functools import cache

import numpy as np
import pytest

from rigproof.maths.triangles import enclosure, nearest_triangles
from rigproof.perform.cast.surroundings import Surroundings
from rigproof.perform.export import performance_glb
from rigproof.perform.proofs import gather
from rigproof.perform.proofs.clearance import box_distance, prop_distance, stage_boxes
from rigproof.perform.recording import record
from rigproof.perform.validation import read_score

PROPS = {
    "box": {"kind": "object", "size": [0.4, 0.3, 0.2], "position": [2, 0], "facing": 0.5},
    "table": {"kind": "object", "shape": "table", "size": [0.3, 0.3, 0.4], "position": [2, 2], "facing": -1.1},
    "bench": {"kind": "seat", "size": [0.4, 0.3, 0.3], "back": 0.2, "position": [0, 2], "facing": 2.0},
    "ball": {"kind": "object", "shape": "ball", "size": [0.1, 0.1, 0.1], "position": [-2, 2]},
    "bowl": {"kind": "object", "shape": "bowl", "size": [0.2, 0.08, 0.2], "position": [-2, 0]},
    "door": {"hinge": [-1, -2], "latch": [-1.9, -2], "opens": "-z", "angle": 0.7},
}
STAGE = {
    "floors": [{"x": [-4, 4], "z": [-4, 4]}],
    "walls": [{"x": [2, 2.4], "y": [0, 0.5], "z": [-2.2, -2]}],
}
DRAWN_TO_M = {"ball": 0.004, "bowl": 0.005, "door": 0.004}  # facets, hoops and panels; a box is exact
COUNT = 200


@cache
def staged():
    score = {"seconds": 0.1, "stage": STAGE, "props": PROPS, "actors": {"dog": {"body": "dog"}}}
    performance = record(read_score(json.dumps(score).encode(), "score.json"))
    return performance, gather(performance, performance_glb(performance))


def triangles_of(name):
    """(triangles, 3, 3) in the world. The stage's are those above its floor, which are the wall's."""
    evidence = staged()[1]
    mesh = next(mesh for mesh in evidence.document.model.meshes if mesh.name == f"{name}_mesh")
    corners = mesh.blended(next(evidence.worlds())[1][0])[mesh.triangles]
    in_wall = (np.abs(corners[..., ::2] - (2.2, -2.1)) < 0.21).all(axis=(1, 2))
    return corners[in_wall] if name == "stage" else corners


def from_mesh(points, corners):
    return np.linalg.norm(nearest_triangles(points, corners)[0], axis=1)


@pytest.mark.parametrize("name", [*PROPS, "stage"])
def test_distances_and_ways_out_agree_with_the_drawn_mesh(name):
    (performance, evidence), corners, random = staged(), triangles_of(name), np.random.default_rng(7)
    size, tolerance = np.ptp(corners, axis=(0, 1)).min(), DRAWN_TO_M.get(name, 1e-5)
    points = np.einsum("pc,pci->pi", random.dirichlet((1, 1, 1), COUNT), random.choice(corners, COUNT))
    points += random.normal(0, 0.06 * size, (COUNT, 3))
    if name == "bowl":  # a muzzle may go into the food
        points = points[(points[:, 1] > 0.06) | (np.hypot(points[:, 0] + 2, points[:, 2]) > 0.075)]
    away, is_inside = from_mesh(points, corners), enclosure(points, corners) > 0.5
    assert min(is_inside.sum(), (~is_inside).sum()) > 20

    if name == "stage":
        proved = box_distance(points.T, *stage_boxes(performance.scene)[-1][1:])
    else:
        proved = prop_distance(evidence, name, points.T[..., None], slice(1))[:, 0]
    assert proved[~is_inside] == pytest.approx(away[~is_inside], abs=tolerance)
    assert (proved[is_inside] <= tolerance - away[is_inside]).all()  # where parts overlap, a face within is nearer

    frames, floors = np.zeros(len(points), dtype=np.intp), np.full(len(points), -1.0)
    sunk = (proved < -tolerance) & (points[:, 1] > 0)
    depths, _, ways, _ = Surroundings(performance).deepest(points[..., None], frames, floors)
    assert depths[sunk] == pytest.approx(-proved[sunk], abs=1e-6)
    assert (depths[(proved > 0) & (points[:, 1] > 0)] <= 0).all()
    freed = (points + depths[:, None] * ways)[sunk]
    assert np.quantile(from_mesh(freed, corners), 0.95) < tolerance + 1e-4  # a few are as near to two faces
