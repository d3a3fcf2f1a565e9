"""A body's limbs, soles and neck, measured in its rest pose and in its file's units. Only `rig.measure` calls it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from rigproof.kinematics.hierarchy import lineage
from rigproof.maths.arrays import Floats, across, angle_deg, cross, length, unit
from rigproof.model import Marker
from rigproof.rig.bone_map.chains import TIP_DEPTH, far_end
from rigproof.rig.bone_map.legs import BearingLeg
from rigproof.rig.bone_map.orientation import between
from rigproof.rig.rest_pose import RestPose
from rigproof.rig.rig import CLEAR_BEND_DEG, Limb
from rigproof.rig.roles import ARM, LEG, SIDES

SURE_BEND_DEG = 25.0  # a knee bent this much at rest gives the side that a clip's knees are judged against
SHORTEST = 0.01  # of the body's extent: a shorter limb has no usable direction
PAW = 0.12  # of a leg: on an animal, the joints this near the lowest one are its paw
LONGEST_FOOT = 0.6  # of thigh and shin: a foot longer than this is stood on its toes alone


def measure_limbs(
    rest: RestPose, roles: Mapping[str, int], legs: Sequence[BearingLeg], axes: Floats, extent: float
) -> tuple[Limb, ...]:
    """The legs that bear weight, hind before fore, and then any other limb that has roles."""
    limbs, on_all_fours = dict[str, Limb](), len(legs) > 2
    for leg in sorted(legs, key=lambda leg: leg.name.endswith("Hand")):
        ankle = leg.ankle
        if ankle is None and leg.knee is not None:  # its last bone is the shin, which a joint may end
            ankle = next((child for child in rest.skeleton.children[leg.knee] if child in rest.joints), None)
        limb = _limb(rest, leg.name, leg.hip, leg.knee, ankle, axes[2], extent, on_all_fours)
        sole = _sole(rest, roles, axes[1], on_all_fours, leg.hip, leg.knee, ankle)
        if ankle is None and leg.knee is None:
            limb = replace(limb, end=sole[0], paw=sole[0])
        has_tip = len(sole) > 1 and rest.skeleton.parents[sole[1].node] in rest.below(sole[0].node)
        limbs[leg.name] = replace(limb, sole=sole, toe_tip=sole[1].node if has_tip and not on_all_fours else None)
    limbs = {role: replace(leg, knee_side=_knee_side(rest, leg, limbs)) for role, leg in limbs.items()}
    for side, parts in ((side, parts) for parts in (ARM, LEG) for side in SIDES):
        upper, lower, last = (roles.get(side + part) for part in parts)
        if upper is not None and (role := side + parts[-1]) not in limbs:
            limbs[role] = _limb(rest, role, upper, lower, last, axes[2], extent, False)
    return tuple(limbs.values())


def _limb(
    rest: RestPose,
    role: str,
    hip: int,
    knee: int | None,
    ankle: int | None,
    facing: Floats,
    extent: float,
    has_paw: bool,
) -> Limb:
    bottom = knee if knee is not None and hip in rest.above(knee) else hip
    last = ankle if ankle is not None and bottom in rest.above(ankle) else bottom
    line = lineage(rest.skeleton.parents, last)
    nodes, loose = line[line.index(hip) :], ankle is not None and ankle not in line

    def far() -> Marker:
        node = next(each for each in (ankle, knee, hip) if each is not None)
        return _marker(rest, last, far_end(rest.volume_of(rest.below(node)), rest.at[hip], rest.at[node]))

    end = _marker(rest, last, rest.at[ankle]) if loose else Marker(last) if last == ankle else far()
    point, usual = end.placed(rest.world), -facing if role.endswith("Hand") else facing
    bend = _marker(rest, hip, rest.at[hip] + _bend(rest.at[hip], rest.at[bottom], point, usual)).offset
    can_be_posed = length(point - rest.at[hip]) >= SHORTEST * extent and _invertible(rest.world[nodes])
    return Limb(role, hip, knee, ankle, tuple(nodes), end, far() if has_paw else end, bend, loose, can_be_posed)


def _bend(root: Floats, middle: Floats, end: Floats, usual: Floats) -> Floats:
    """The way that the middle joint points: as it is bent at rest, unless that may be an accident."""
    side = unit(across(middle - root, unit(end - root)))
    bent_deg = angle_deg(middle - root, end - middle)
    is_clear = bent_deg > CLEAR_BEND_DEG or (bent_deg > 1 and side @ usual > math.cos(math.radians(30)))
    return side if is_clear and side.any() else usual


def _knee_side(rest: RestPose, leg: Limb, legs: Mapping[str, Limb]) -> int:
    """As it is bent at rest; if it is straight, the way that the foot points."""
    if leg.knee is None or leg.ankle is None or leg.twin not in legs:
        return 0
    hip, knee, ankle = rest.at[[leg.hip, leg.knee, leg.ankle]]
    leftward = unit(hip - rest.at[legs[leg.twin].hip]) * (1 if leg.role.startswith("left") else -1)
    forward = cross(unit(ankle - knee), leftward)
    bend = float(forward @ unit(knee - hip))
    if abs(bend) > np.sin(np.radians(SURE_BEND_DEG)):
        return int(np.sign(bend))
    ahead = float(forward @ unit(rest.at[leg.sole[0].node] - ankle))
    return int(np.sign(ahead)) if abs(ahead) > 0.3 and len(legs) <= 2 else 0


def measure_neck(
    rest: RestPose, roles: Mapping[str, int], limbs: Sequence[Limb]
) -> tuple[tuple[int, ...], Marker | None]:
    """Its bones, and the point between the eyes. A bone that carries a limb is left out: a look must move no arm."""
    head = roles.get("head")
    if head is None or head == roles.get("hips"):
        return (), None
    line, neck = lineage(rest.skeleton.parents, head), roles.get("neck", head)
    carrying = {node for limb in limbs if limb.can_be_posed for node in (limb.hip, *rest.above(limb.hip))}
    nodes = [node for node in line[line.index(neck) if neck in line else -1 :] if node not in carrying]
    if not nodes or not _invertible(rest.world[nodes]):
        return (), None
    eye = between(rest, roles, "Eye")
    if eye is None:
        skull = rest.volume_of([head])
        eye = skull.centre if len(skull) else rest.at[head]
    return tuple(nodes), _marker(rest, head, eye)


def _invertible(matrices: Floats) -> bool:
    """Some files hide a bone by scaling it to zero."""
    return bool(np.linalg.det(matrices[:, :3, :3]).all())


def _marker(rest: RestPose, node: int, point: Floats) -> Marker:
    offset = np.linalg.lstsq(rest.world[node, :3, :3], point - rest.at[node], rcond=None)[0]
    return Marker(node, tuple(offset.tolist()))


def _sole(
    rest: RestPose,
    roles: Mapping[str, int],
    up: Floats,
    on_all_fours: bool,
    hip: int,
    knee: int | None,
    ankle: int | None,
) -> tuple[Marker, ...]:
    """The ball, the tip, any heel bone; and for a flat foot, the ankle and the ground under it."""
    at = rest.at
    if ankle is None:
        last = hip if knee is None else knee
        volume = rest.volume_of(rest.below(last))
        depths = (at[hip] - volume.points) @ up
        is_a_block = knee is None and not on_all_fours and rest.has_mesh and depths.max(initial=0.0) > 0
        # The far end of a leg and boot in one piece is its toe, and a foot with no leg lies all round its joint.
        tip = (
            volume.where(depths > (1 - TIP_DEPTH) * depths.max()).centre
            if is_a_block
            else far_end(volume, at[hip], at[last])
        )
        return (_marker(rest, last, tip),)
    leg = length(at[ankle] - at[hip])
    below = [node for node in rest.below(ankle) if node in rest.joints or rest.hints[node].tip]
    below = [node for node in below if not rest.hints[node].control or node == ankle] or [ankle]
    heights = {node: float(at[node] @ up) for node in below}
    real = [node for node in below if not rest.hints[node].tip or not rest.has_mesh] or [ankle]
    toes = [node for role, node in roles.items() if role.endswith("Toes") and node in real]
    if on_all_fours:
        lowest = min(real, key=heights.__getitem__)
        paw = [node for node in real if heights[node] < heights[lowest] + PAW * leg]
        nodes = [*(node for node in toes if node in paw), lowest, *paw[:3]]
    else:
        onward = sorted(real, key=lambda node: -length(at[node] - at[ankle]))
        heels = [node for node in real if (at[node] - at[ankle]) @ (at[onward[0]] - at[ankle]) < 0]
        nodes = [*toes, onward[0], *heels[:1]]
        nodes += [ankle] if length(at[nodes[0]] - at[ankle]) < LONGEST_FOOT * leg else []
    markers: list[Marker] = []
    for node in nodes:
        if all(length(at[node] - at[marker.node]) > 0.01 * leg for marker in markers):
            markers.append(Marker(node))
    depth = heights.get(ankle, 0.0) - min(heights[node] for node in real if node in heights)
    if Marker(ankle) in markers and not on_all_fours and depth > 0.02 * leg:
        markers.append(_marker(rest, ankle, at[ankle] - depth * up))
    return tuple(markers)
