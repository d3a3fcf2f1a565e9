"""The outside of each part that a body may stand, kneel, sit or lie on, as a few points that its bones carry."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product

import numpy as np

from rigproof.maths.arrays import Floats, length
from rigproof.rig.rest_pose import RestPose
from rigproof.rig.rig import BodyPart, Hull, Limb
from rigproof.rig.roles import SIDES

# All in legs.
ON_THE_SOLE = 0.03  # a foot's own mesh comes this near the floor at rest, or else other bones carry its sole
MESH_REACH = 0.06  # a part whose mesh is this near the ground rests on it
JOINT_REACH = {"Hand": 0.1, "Knee": 0.11, "seat": 0.2, "trunk": 0.2}  # likewise its joint, where there is no mesh
LOWERED = 0.4  # a fraction of its height at rest: a low belly does not rest on the ground by being low
AROUND_THE_JOINT = 0.3  # how much of a thigh belongs to the knee, and how much to the seat

_DIRECTIONS = np.array([each for each in product((-2, -1, 0, 1, 2), repeat=3) if max(map(abs, each)) == 2], float)


def foot_hulls(rest: RestPose, leg: Limb, up: Floats, floor: float, size: float) -> tuple[Hull, ...]:
    """`floor` and `size`, the length of a leg, are in the file's units."""
    nodes = rest.below(leg.sole[0].node if leg.ankle is None else leg.ankle)
    hulls = _hulls(rest, nodes)
    return hulls if hulls and _underside(rest, hulls, up) < floor + ON_THE_SOLE * size else ()


def body_parts(
    rest: RestPose,
    roles: Mapping[str, int],
    legs: Sequence[Limb],
    up: Floats,
    floor: float | None,
    size: float,
) -> tuple[BodyPart, ...]:
    """A biped's hands and knees, and any body's seat and trunk. `floor` is None where there is no mesh."""
    parts = []

    def add(name: str, node: int | None, carriers: Iterable[int | None], near: float = np.inf) -> None:
        if node is None:
            return
        nodes = [each for each in carriers if each is not None]
        hulls = () if floor is None else _hulls(rest, nodes, rest.at[node], near * size)
        if floor is not None and hulls:
            reach = min(MESH_REACH * size, LOWERED * (_underside(rest, hulls, up) - floor))
        else:
            height = float((rest.at[node] - rest.at[legs[0].sole[0].node]) @ up)
            reach = next(value for kind, value in JOINT_REACH.items() if name.endswith(kind)) * size
            reach = min(reach, LOWERED * height) if len(legs) > 2 else reach
        if reach > 0.01 * size:
            parts.append(BodyPart(name, node, hulls, reach))

    if len(legs) <= 2:
        for side in SIDES:
            hand = roles.get(side + "Hand")
            add(side + "Hand", hand, () if hand is None else rest.below(hand))
        for leg in legs:
            add(leg.role.replace("Foot", "Knee"), leg.knee, (leg.hip, leg.knee), AROUND_THE_JOINT)
    hips, hind = roles.get("hips"), [leg for leg in legs if leg.role.endswith("Foot")]
    width = max((length(rest.at[leg.hip] - rest.at[hips]) for leg in hind if hips is not None), default=0.0)
    add("seat", hips, (hips, *(leg.hip for leg in hind)), width / size + AROUND_THE_JOINT)
    trunk = [roles[role] for role in ("upperChest", "chest", "spine") if role in roles]
    if not trunk and all(side + "UpperArm" in roles for side in SIDES):
        left, right = (rest.above(roles[side + "UpperArm"]) for side in SIDES)
        trunk = [node for node in left if node in right][:1]
    add("trunk", next(iter(trunk), None), trunk)
    return tuple(parts)


def outermost(points: Floats, coarse: bool = False) -> list[int]:
    """The indices of those that lie farthest in some direction: of 98, or if `coarse` of 26."""
    directions = _DIRECTIONS[(np.abs(_DIRECTIONS) != 1).all(axis=1)] if coarse else _DIRECTIONS
    return sorted(set((directions @ points.T).argmax(axis=1).tolist()))


def _hulls(
    rest: RestPose, nodes: Iterable[int], centre: Floats | None = None, radius: float = np.inf
) -> tuple[Hull, ...]:
    hulls = []
    for node in nodes:
        points = rest.vertices[rest.vertex_owners == node]
        if centre is not None:
            points = points[np.linalg.norm(points - centre, axis=1) < radius]
        if len(points):
            local = np.linalg.lstsq(
                rest.world[node, :3, :3], (points[outermost(points)] - rest.at[node]).T, rcond=None
            )[0]
            hulls.append(Hull(node, local.T))
    return tuple(hulls)


def _underside(rest: RestPose, hulls: Iterable[Hull], up: Floats) -> float:
    return min(
        float(((hull.points @ rest.world[hull.node, :3, :3].T + rest.at[hull.node]) @ up).min()) for hull in hulls
    )
