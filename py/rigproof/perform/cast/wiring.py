"""From a fitted stand-in to the `Puppet` that poses the file's nodes, and to the anchors that read them back."""

import numpy as np

from rigproof.maths.affine import Affine
from rigproof.maths.arrays import Floats
from rigproof.maths.quaternions import to_matrix
from rigproof.maths.transforms import plain, rigid
from rigproof.maths.vectors import IDENTITY, inverse, multiply
from rigproof.perform.actor.body_plan import BodyPlan
from rigproof.perform.cast.casting import Anchor
from rigproof.perform.cast.puppet import TRAVEL, Joint, Puppet, PuppetLimb
from rigproof.perform.cast.standing import Drive, Fit, Seat, Standing, rotation_of

MARKED = ("hips", "chest", "muzzle", "chin")  # with the limbs' ends, the roles that events and findings name


def puppet_of(fit: Fit, plan: BodyPlan) -> Puppet:
    body, drives = fit.body, fit.drives | dict.fromkeys(_travellers(fit), Drive("", IDENTITY, None))
    index = {node: place for place, node in enumerate(drives)}
    limbs = []
    for limb in plan.legs + plan.arms:
        nodes, own = fit.limbs[limb.name].nodes, limb.nodes
        contact = plain(fit.seats[limb.name].at - body.at[nodes[-1]])
        limbs.append(
            PuppetLimb(tuple(map(index.__getitem__, nodes)), contact, own.root, own.end, limb.bends, own.walks)
        )
    joints = tuple(_joint(body, node, drive, index, plan) for node, drive in drives.items())
    back = tuple(index[node] for node in fit.back) if len(fit.back) > 1 else ()
    fingers = tuple(each for each in fit.fingers if each.node not in drives)
    return Puppet(joints, back, tuple(limbs), fingers, tuple(index[node] for node in fit.riders))


def _travellers(fit: Fit) -> list[int]:
    """The top joints above the hips, which get the root motion, and whatever else would leave some skin behind."""
    rest, tops = fit.body.rest, []
    carrying = {node for mesh in rest.model.meshes for node in mesh.joint_nodes[mesh.joints[mesh.weights > 0]].tolist()}
    for node in sorted(carrying | set(fit.drives)):
        line = [node, *rest.above(node)]
        top = next(each for each in reversed(line) if each in rest.joints or each in carrying or each in fit.drives)
        if not fit.drives.keys() & line[line.index(top) :]:
            tops.append(top)
    return tops


def _joint(body: Standing, node: int, drive: Drive, index: dict[int, int], plan: BodyPlan) -> Joint:
    skeleton = body.rest.skeleton
    above = next((each for each in body.rest.above(node) if each in index), None)
    parent = body.world[skeleton.parents[node]] if skeleton.parents[node] >= 0 else body.matrix
    axes, into_parent = rotation_of(parent), None
    if drive.carrier is None or drive.carrier != above:
        into_parent = _affine(
            np.linalg.pinv(parent) @ rigid(np.eye(3), body.matrix[:3, 3] if above is None else body.at[above])
        )
    return Joint(
        node=node,
        follows=plan.roles[drive.role] if drive.role else TRAVEL,
        bind=inverse(drive.rotation),
        carrier=-1 if drive.carrier is None else index[drive.carrier],
        offset=plain(body.at[node] - (0.0 if drive.carrier is None else body.at[drive.carrier])),
        above=-1 if above is None else index[above],
        before=inverse(axes),
        after=multiply(axes, body.local(node)),
        into_parent=into_parent,
    )


def _affine(matrix: Floats) -> Affine:
    x, y, z, origin = map(plain, matrix[:3].T)
    return x, y, z, origin


def all_seats(fit: Fit, plan: BodyPlan) -> dict[str, Seat]:
    """A node that the character has nothing for rides on its parent."""
    seats, bones = dict(fit.seats), plan.bones
    for role, parent, offset in zip(bones.names, bones.parents, bones.offsets, strict=True):
        if role not in seats:
            node, at, rotation = seats[bones.names[parent]]
            seats[role] = Seat(node, at + to_matrix(rotation) @ offset, rotation)
    return seats


def anchors_of(fit: Fit, plan: BodyPlan) -> dict[str, Anchor]:
    """One that lies on a bone has that bone's name. A marked one gets a node of its own, with a name that is free."""
    body, anchors = fit.body, {}
    taken = set(map(body.rig.label, range(len(body.at))))
    for role, (node, at, rotation) in all_seats(fit, plan).items():
        label = role
        while label in taken:
            label += "_contact"
        if role not in (*MARKED, *fit.limbs) and np.array_equal(at, body.at[node]):
            label = body.rig.label(node)
        anchors[role] = Anchor(label, node, _affine(np.linalg.pinv(body.world[node]) @ rigid(to_matrix(rotation), at)))
    return anchors
