"""Which of a mesh's vertices are the trunk, the head, and each bone of a limb."""

import numpy as np

from rigproof.kinematics.hierarchy import lineage
from rigproof.maths.arrays import Floats, lengths, units
from rigproof.maths.graph import Ints, Mask
from rigproof.model import Marker, Mesh, Model
from rigproof.rig.bones import limb_roles
from rigproof.rig.pads import BONELESS_END
from rigproof.rig.rest_pose import RestPose, measure_rest_pose
from rigproof.rig.rig import Limb, Rig
from rigproof.rig.roles import TRUNK

HAND_REACH = 0.2  # of the height: what a hand moves beyond this is something that it carries
FOOT_REACH = 0.5  # of a leg: what a bone outside the body carries this near an ankle, as a toe on a handle, is its foot
_ASTRAY = "astray"


def body_meshes(rig: Rig, model: Model, rest: RestPose | None) -> list[Mesh]:
    """Without props, but with a helmet. Of several bodies in a file, the rig's own."""
    if not model.meshes:
        return []
    body, head = (rest or measure_rest_pose(model, [rig.nodes])).body_meshes, rig.roles.get("head")
    lines = {mesh: lineage(rig.skeleton.parents, int(mesh.joint_nodes[0])) for mesh in model.meshes}
    own = [mesh for mesh in model.meshes if mesh in body or (mesh.rigid and head in lines[mesh])]
    own = [mesh for mesh in own if not {*rig.nodes}.isdisjoint([*lines[mesh], *mesh.joint_nodes.tolist()])]
    return [mesh for mesh in own if len(mesh.weighted_triangles)]


def vertices_by_part(rig: Rig, model: Model | None, points: Floats, owners: Ints, height: float) -> dict[str, Mask]:
    """Each part's vertices. Hair, capes and tails on bones of their own give way, and belong to none."""
    skeleton, roles = rig.skeleton, rig.roles
    names = {node: "trunk" for leg in rig.legs for node in lineage(skeleton.parents, leg.hip)[-2:-1]}
    names |= {roles[role]: "head" if role == "head" else "trunk" for role in TRUNK if role in roles}
    names |= {node: "" for role, node in roles.items() if role.endswith("Shoulder")}
    for limb in rig.limbs:
        joints = zip((limb.hip, limb.knee, limb.ankle), limb_roles(limb.role), strict=True)
        names |= {node: name for node, name in joints if node is not None}
    leading = {node for role in roles.values() for node in lineage(skeleton.parents, role)}
    weighted = set(owners.tolist())
    swinging = model.springs.driven if model else frozenset()
    for node in skeleton.order:
        inherited = names.get(skeleton.parents[node], _ASTRAY)
        is_chain = inherited in ("trunk", "head") and not weighted.isdisjoint(skeleton.children[node])
        names.setdefault(node, "" if node not in leading and (is_chain or node in swinging) else inherited)
    listed = sorted(set(names.values()))
    places = np.array([listed.index(names[node]) for node in range(len(names))])[owners]
    members = {name: places == place for place, name in enumerate(listed) if name}
    astray = np.flatnonzero(members.pop(_ASTRAY, []))
    for limb in rig.limbs:
        _divide(rig, limb, members, points, height)
    apart = np.array([lengths(points[astray] - rig.basis @ leg.end.placed(rig.rest)) for leg in rig.legs])
    for leg, own in zip(rig.legs, apart, strict=True):
        members[leg.role][astray[own <= np.minimum(apart.min(axis=0), FOOT_REACH * rig.leg_length)]] = True
    return members


def _divide(rig: Rig, limb: Limb, members: dict[str, Mask], points: Floats, height: float) -> None:
    """A limb that lacks a bone, or whose hand or foot carries no vertex, is divided by distance along it."""
    (upper, lower, last), none = limb_roles(limb.role), np.zeros(len(points), dtype=bool)
    top, end = (rig.basis @ marker.placed(rig.rest) for marker in (Marker(limb.hip), limb.end))
    if members.get(last, none).any():
        if not limb.bears_weight:
            members[last] = members[last] & (lengths(points - end) < HAND_REACH * height)
        return
    whole, along = members.get(upper, none) | members.get(lower, none), (points - top) @ units(end - top)
    beyond = whole & (along > BONELESS_END * along[whole].max(initial=0.0))
    members.update({last: beyond, upper: members.get(upper, none) & ~beyond, lower: members.get(lower, none) & ~beyond})
