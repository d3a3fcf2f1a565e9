"""The one place that makes a `Rig`: of a character, of the bodies in a file of clips, or of a bare skeleton."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import compress

import numpy as np

from rigproof.formats.gltf import GltfDocument
from rigproof.maths.arrays import Floats, across, angle_deg, cross, length, unit
from rigproof.maths.axes import AXES, WORLD_UP, nearest_axis
from rigproof.maths.transforms import turn_onto
from rigproof.model import Clip, Marker, Model, Skeleton
from rigproof.rig.bone_map.by_name import spelt_roles
from rigproof.rig.bone_map.legs import BearingLeg, legs_by_role
from rigproof.rig.bone_map.name_hints import read_name
from rigproof.rig.bone_map.resolve import BoneMap, resolve_bare, resolve_roles
from rigproof.rig.hulls import body_parts, foot_hulls
from rigproof.rig.measure_limbs import measure_limbs, measure_neck
from rigproof.rig.rest_pose import RestPose, SkinVolume, measure_rest_pose
from rigproof.rig.rig import Limb, Rig
from rigproof.rig.roles import LEG, SIDES, BodyType
from rigproof.rig.sidecar import Sidecar
from rigproof.rig.size import extents, units_per_metre
from rigproof.rig.zero_pose import SAMPLES, is_a_pose, is_zero_pose, poses_to_judge, sketch_of

MAX_RIGS = 16  # in one file
STANDING = 0.75  # of a leg, from feet to hips
ON_THE_FLOOR = 0.05  # of a leg, from a height of zero


def measure_rig(rest: RestPose, bone_map: BoneMap, forward: str = "+Z", wanted_height_m: float | None = None) -> Rig:
    """A character's. `forward` stands in for a facing that could not be measured."""
    stance, sizes = bone_map.stance, extents(rest, bone_map.stance)
    axes = _axes(stance.upright, stance.facing, forward)
    rig = _measured(rest, bone_map.nodes, bone_map.body, bone_map.legs, axes, sizes)
    metre = units_per_metre(sizes, bone_map.body, wanted_height_m)
    return replace(in_metres(rig, 1 / metre, nearest_axis(rig.up)), metre=metre)


def in_metres(rig: Rig, metres: float, up: str) -> Rig:
    """A rig that was measured in its file's units, once it is known that one is `metres` long and which axis is up."""
    floor = rig.floor if rig.up @ AXES[up] > 0.99 else None

    def scaled(limb: Limb) -> Limb:
        rises, hulls = ((), ()) if floor is None else (tuple(rise * metres for rise in limb.rises), limb.hulls)
        return replace(limb, clearance=limb.clearance and limb.clearance * metres, rises=rises, hulls=hulls)

    return replace(
        rig,
        limbs=tuple(map(scaled, rig.limbs)),
        metre=1 / metres,
        basis=upright(up) * metres,
        leg_length=rig.leg_length * metres,
        floor=floor and floor * metres,
        parts=tuple(replace(part, reach=part.reach * metres) for part in rig.parts),
        stature=rig.stature * metres,
    )


def _measured(
    rest: RestPose, roles: Mapping[str, int], body: BodyType, bearing: Sequence[BearingLeg], axes: Floats, sizes: Floats
) -> Rig:
    """In the file's own units and axes. `sizes` are its height, and then its other extents."""
    up, height, extent = axes[1], float(sizes[0]), float(sizes.max()) or 1.0
    limbs = measure_limbs(rest, roles, bearing, axes, extent)
    legs, skeleton = [limb for limb in limbs if limb.bears_weight], replace(rest.skeleton, roles=roles)
    size = float(np.mean([_leg_length(rest, leg, len(legs) > 2) for leg in legs])) if legs else 0.0
    neck, eye = measure_neck(rest, roles, limbs)
    rig = Rig(skeleton, tuple(sorted(rest.joints)), body, limbs, neck, eye, axes, height, extent, 1.0, np.eye(3), size)
    if size <= 1e-6 * float(np.ptp(rest.at, axis=0).max()):  # no legs, or one joint each with an End Site at zero
        return replace(rig, leg_length=0.0)
    floor = _lowest_vertex(rest, legs, up)
    parts = body_parts(rest, roles, legs, up, floor, size)
    if floor is None:
        return replace(rig, parts=parts)
    stands = abs(floor) < ON_THE_FLOOR * size
    rises = {leg.role: tuple(float(each.placed(rest.world) @ up) - floor for each in leg.sole) for leg in legs}
    lowest = {leg.role: min(compress(rises[leg.role], leg.bearing)) for leg in legs}
    legs = [replace(leg, clearance=min(lowest[leg.role], lowest.get(leg.twin, np.inf))) for leg in legs]
    if stands:
        legs = [replace(leg, rises=rises[leg.role], hulls=foot_hulls(rest, leg, up, floor, size)) for leg in legs]
    limbs, stature = (*legs, *limbs[len(legs) :]), height if len(legs) <= 2 else 0.0
    return replace(rig, limbs=limbs, floor=floor if stands else None, parts=parts, stature=stature)


def _axes(up: Floats, facing: Floats | None, forward: str = "+Z") -> Floats:
    candidates = (*(() if facing is None else (facing,)), AXES[forward], AXES["+Y"])
    ahead = next(unit(level) for each in candidates if np.abs(level := across(each, up)).max() > 1e-3)
    return np.stack([cross(up, ahead), up, ahead])


def _leg_length(rest: RestPose, leg: Limb, to_paw: bool) -> float:
    joints = [rest.at[node] for node in (leg.hip, leg.knee, leg.ankle) if node is not None]
    if leg.ankle is None or to_paw:
        joints.append(leg.sole[0].placed(rest.world))
    return sum(map(length, np.diff(joints, axis=0)))


def _lowest_vertex(rest: RestPose, legs: Sequence[Limb], up: Floats) -> float | None:
    """The height of the lowest point of the legs' mesh, at rest."""
    chosen = np.zeros(len(rest.mass), dtype=bool)
    chosen[[node for leg in legs for top in (leg.hip, leg.ankle) if top is not None for node in rest.below(top)]] = True
    heights = rest.vertices[chosen[rest.vertex_owners]] @ up
    return float(heights.min()) if len(heights) else None


def _moving_rig(
    rest: RestPose,
    roles: Mapping[str, int],
    body: BodyType,
    legs: Sequence[BearingLeg],
    up: Floats,
    facing: Floats | None = None,
) -> Rig:
    """Of a body in a file of clips. Unless `facing` is known, it is read from which hip is the left one."""
    if facing is None and all(side + "UpperLeg" in roles for side in SIDES):
        facing = unit(cross(rest.at[roles["leftUpperLeg"]] - rest.at[roles["rightUpperLeg"]], up))
    axes, points = _axes(up, facing), rest.vertices if rest.has_mesh else rest.at[sorted(rest.joints)]
    return _measured(rest, roles, body, legs, axes, np.array([np.ptp(points @ axes[row]) for row in (1, 0, 2)]))


@cache
def upright(up: str) -> Floats:
    """The rotation that takes that axis to +Y."""
    return turn_onto(AXES[up], WORLD_UP, AXES["+X"]).round()


def rigs_in(document: GltfDocument, sidecar: Sidecar) -> list[Rig]:
    """One for each armature that has legs, in the file's units: see `in_metres`. The sidecar describes the first."""
    vrm = document.vrm or document.vrma
    if not document.model.skeleton.names:
        return []
    model = _in_a_pose(document)
    skins = [skin.joint_nodes.tolist() for skin in document.skins]
    rest_poses = [measure_rest_pose(model, skins)]
    if len(armatures := rest_poses[0].armatures) > 1:
        rest_poses = [_rest_pose_of(model, joints) for joints in armatures[:MAX_RIGS] if len(joints) > 2] or rest_poses
    rigs = []
    for rest in rest_poses:
        first = rest is rest_poses[0]
        bone_map = resolve_roles(
            rest,
            sidecar=sidecar if first else None,
            vrm=vrm.bones if vrm and first else None,
            forward=vrm.forward if vrm else "+Z",
            animations=document.animations,
        )
        jointed = len(bone_map.legs) > 2 or all(side + part in bone_map.roles for side in SIDES for part in LEG)
        if not jointed and not rest.has_mesh and not sidecar.roles and (roles := spelt_roles(rest)):
            legs = legs_by_role(rest, roles, "biped")  # with no mesh, only names can find a foot outside its leg
            rigs.append(_moving_rig(rest, roles, "biped", legs, _rest_up(rest, roles)))
            continue
        up = AXES[nearest_axis(bone_map.stance.upright)] if bone_map.stance.up_is_sure else WORLD_UP
        rigs.append(_moving_rig(rest, bone_map.nodes, bone_map.body, bone_map.legs, up, bone_map.stance.facing))
    return [rig for rig in rigs if rig.leg_length]


def _in_a_pose(document: GltfDocument) -> Model:
    """Posed by its first clip if its rest pose is unusable, as in a capture with every bone along one axis."""
    model = document.model
    if not document.animations or not is_zero_pose(model.skeleton):
        return model
    if is_a_pose(model.skeleton, clip := sketch_of(document.animations[0], model.skeleton)):
        return model
    return replace(model, skeleton=next(poses_to_judge(model.skeleton, clip)))


def _rest_pose_of(model: Model, joints: frozenset[int]) -> RestPose:
    meshes = tuple(mesh for mesh in model.meshes if int(mesh.joint_nodes[0]) in joints)
    return measure_rest_pose(Model(model.skeleton, meshes), [joints])


def rigs_of_clip(skeleton: Skeleton, clip: Clip, sidecar: Sidecar) -> list[Rig]:
    """As `rigs_in`, for a bare skeleton. Its rest pose may be unusable: some lay every bone along one axis."""
    tops = [top for node, parent in enumerate(skeleton.parents) if parent < 0 for top in _tops(skeleton, clip, node)]
    rigs = []
    for top in tops[:MAX_RIGS]:
        rest_poses = (_bare_rest_pose(pose, top) for pose in poses_to_judge(skeleton, clip))
        if found := resolve_bare(rest_poses, sidecar if top == tops[0] else Sidecar()):
            up = _rest_up(found.rest, found.nodes) if found.up is None else _squared(found.up)
            rigs.append(_moving_rig(found.rest, found.nodes, found.body, found.legs, up))
    return [rig for rig in rigs if rig.leg_length]


def _tops(skeleton: Skeleton, clip: Clip, root: int) -> list[int]:
    """The top joint of each body: the root, unless that is a motionless parent of several bodies."""

    def moves(node: int) -> bool:
        return bool(np.ptp(clip.translations[:, node], axis=0).any() or np.ptp(clip.rotations[:, node], axis=0).any())

    def forks(node: int) -> bool:
        """Into legs and a spine."""
        while len(limbs := _limbs(skeleton, node)) == 1:
            node = limbs[0]
        return len(limbs) > 2

    bodies = [child for child in skeleton.children[root] if forks(child)]
    is_group = len(bodies) > 1 and len(bodies) == len(_limbs(skeleton, root)) and not moves(root)
    return bodies if is_group else [root]


def _bare_rest_pose(skeleton: Skeleton, root: int) -> RestPose:
    """From the first fork down: the way from a root on the ground to the hips is no bone."""
    while len(limbs := _limbs(skeleton, root)) == 1:
        root = limbs[0]
    nodes = [root]
    for node in nodes:
        nodes += skeleton.children[node]
    joints, points, owners = frozenset(nodes), np.zeros((0, 3)), np.zeros(0, np.intp)
    volume, mass = SkinVolume(points, np.zeros(0), owners), np.zeros(len(skeleton.names))
    return RestPose(Model(skeleton), skeleton.world(), joints, (joints,), (), points, owners, volume, mass, 0.0)


def _limbs(skeleton: Skeleton, node: int) -> list[int]:
    """Its children that have children and are no controls."""
    children = skeleton.children
    return [child for child in children[node] if children[child] and not read_name(skeleton.names[child]).control]


def _rest_up(rest: RestPose, roles: Mapping[str, int]) -> Floats:
    rise = np.zeros(3)
    for side in SIDES:
        if (hip := roles.get(side + "UpperLeg")) is not None:
            rise += rest.at[hip] - rest.at[roles.get(side + "Foot", rest.below(hip)[-1])]
    return _squared(rise)


def _squared(rise: Floats) -> Floats:
    """The direction, snapped to a world axis if it is near one."""
    axis = AXES[nearest_axis(rise)]
    return axis if angle_deg(rise, axis) < 20 or not rise.any() else unit(rise)


def up_in(rig: Rig, clips: Sequence[Clip]) -> str:
    """The axis along which the legs carry a rig that is still in its file's units. +Y, unless clearly another."""
    markers = [marker for leg in rig.legs for marker in (Marker(leg.hip), leg.sole[0])]
    paths = np.concatenate([rig.trace(_sampled(clip), markers) for clip in clips], axis=1)
    hips, size = paths[::2].mean(axis=0), rig.leg_length
    rises, at_rest = hips - paths[1::2].mean(axis=0), nearest_axis(rig.up)
    if np.mean(rises @ AXES[at_rest] > STANDING * size) > 0.1:  # for some of the time it stands as it does at rest
        return at_rest
    rise = rises.mean(axis=0)
    if (axis := nearest_axis(rise)) == "+Y":
        return axis
    lying = rig.up[1] > 0.9 and (hips[:, 1] > 0.02 * size).all() and (hips[:, 1] < 0.4 * size).all()
    lying &= abs(np.sort(paths[1::2] @ AXES[axis], axis=None)[0]) > 0.15 * size
    return "+Y" if lying or np.abs(rise).max() < max(0.5 * size, 2.5 * rise[1]) else axis


def _sampled(clip: Clip) -> Clip:
    frames = slice(0, None, max(clip.frames // SAMPLES, 1))
    scales = None if clip.scales is None else clip.scales[frames]
    return replace(clip, translations=clip.translations[frames], rotations=clip.rotations[frames], scales=scales)
