"""Casts a character: measures its body, fits a stand-in to it, and wires the two together."""

from dataclasses import replace

import numpy as np

from rigproof.maths.arrays import Floats
from rigproof.maths.quaternions import inverse, rotate, to_matrix
from rigproof.maths.transforms import plain
from rigproof.maths.vectors import Vec
from rigproof.model import Capsule
from rigproof.perform.actor.body_plan import BodyPlan, Tail
from rigproof.perform.cast.casting import SIZED_BODIES, Casting, cast_plan
from rigproof.perform.cast.fit_biped import fit_biped
from rigproof.perform.cast.fit_quadruped import fit_quadruped, quadruped_bumpers, withers
from rigproof.perform.cast.limbs import for_acting
from rigproof.perform.cast.puppet import Puppet
from rigproof.perform.cast.size import default_height
from rigproof.perform.cast.standing import CannotActError, Fit, Standing
from rigproof.perform.cast.wiring import all_seats, anchors_of, puppet_of
from rigproof.perform.score.fields import Body
from rigproof.rig.capsule_fit import fit_capsule
from rigproof.rig.mirrored import unmirrored
from rigproof.rig.rest_pose import RestPose
from rigproof.rig.rig import Rig
from rigproof.rig.stretch import stretched_nodes

BODIES: dict[str, Body] = {"biped": "person", "quadruped": "dog"}
IN_SIDECAR = "If it has such bones, give them their roles in its sidecar."
BUMPER_RADIUS = 0.17  # metres before `scale`, at most
BULKIEST = 0.42  # likewise, from the middle: what stands out more, such as a wing, would keep it out of every doorway
TRUNK = ("hips", "spine", "chest", "leftUpperLeg", "rightUpperLeg")
PROXY_COLOUR = "#808080"


def cast(rest: RestPose, rig: Rig, height: float | None = None) -> Casting:
    """`height` is in metres: a biped's whole, a quadruped's at the withers. Raises CannotActError."""
    _refuse(rest, rig)
    rig = for_acting(rest, unmirrored(rig))
    kind, body = BODIES[rig.body], Standing.of(rest, rig, 1 / rig.metre)
    own = float(body.vertices[:, 1].max()) if kind == "person" else withers(body)
    if (wanted := height or default_height(kind, own)) != own:
        body = Standing.of(rest, rig, wanted / own / rig.metre)
    fit, tail, instep, heel = Fit(body), Tail(), (0.0, 0.0), 0.0
    if kind == "person":
        scales, foot = fit_biped(fit)
        instep, footprint, heel = foot
    else:
        scales, tail, footprint = fit_quadruped(fit)
    fit.seat_riders()
    base = SIZED_BODIES[kind](scales)
    casting = Casting(
        body=kind,
        placement=body.placement,
        scales=scales,
        sizes=fit.sizes,
        limbs={name: limb.sizes for name, limb in fit.limbs.items()},
        bulks=fit.bulks,
        offsets=_offsets(fit, base) | fit.offsets,
        instep=instep,
        heel=heel,
        tail=tail,
        footprint=footprint,
        bumpers=_bumpers(fit, base),
        capsules=(),
        anchors={},
        puppet=Puppet((), (), (), ()),
        unasked_height=None if height else own,
    )
    plan = cast_plan(casting)
    return replace(casting, capsules=_capsules(fit, plan), anchors=anchors_of(fit, plan), puppet=puppet_of(fit, plan))


def _refuse(rest: RestPose, rig: Rig) -> None:
    if not rest.has_mesh:
        raise CannotActError("it has no mesh", 'Export the character with its skin. A clip alone is for "play".')
    if not rig.legs:
        raise CannotActError("it has no legs", IN_SIDECAR)
    fores = sum(leg.role.endswith("Hand") for leg in rig.legs)
    if (rig.body, len(rig.legs), fores) not in (("biped", 2, 0), ("quadruped", 4, 2)):
        cause = (
            f"it stands on {len(rig.legs)} leg{'s' * (len(rig.legs) > 1)}, and is not read as a biped or a quadruped"
        )
        raise CannotActError(cause, "If it is one, name its limbs in its sidecar.")
    if any(leg.knee is None for leg in rig.legs):
        raise CannotActError("it has no knees", IN_SIDECAR)
    if not all(leg.can_be_posed for leg in rig.legs) or not rig.height:
        raise CannotActError("a leg has no length, or a scale of zero", "Run `rigproof check` on it.")
    if "hips" in rig.roles and (stretched := stretched_nodes(rig)):
        cause = f'"{rig.label(stretched[0])}" is scaled unevenly, so its bones would change length as they turn'
        raise CannotActError(cause, "Apply that scale to the mesh and the bones, and export it again.")


def _offsets(fit: Fit, plan: BodyPlan) -> dict[str, Vec]:
    offsets = {}
    for role, seat in fit.seats.items():
        parent = plan.bones.parents[plan.roles[role]]
        if parent >= 0 and (above := fit.seats.get(plan.bones.names[parent])):
            offsets[role] = plain(rotate(inverse(above.rotation), seat.at - above.at))
    return offsets


def _bumpers(fit: Fit, plan: BodyPlan) -> tuple[Vec, ...]:
    """On two legs, round its shoulders, the arms that hang from them, its trunk and its thighs."""
    if plan.body == "dog":
        return quadruped_bumpers(fit, plan)
    (_, _, radius), _, (_, ahead, front) = plan.locomotion.bumpers
    radius, skin = min(radius, BUMPER_RADIUS * plan.scale), _trunk_skin(fit)
    half, _, deep = np.minimum(skin.max(axis=0, initial=0.0), BULKIEST * plan.scale).tolist()
    if arm := fit.limbs.get("left_hand"):
        elbow = max(1.5 * arm.sizes["middle_radius"], arm.sizes["girth"])
        half = max(half, abs(float(fit.seats["leftUpperArm"].at[0])) + elbow)
    sides = ((side * max(half - radius, 0.4 * radius), 0.0, radius) for side in (1.0, -1.0))
    return (*sides, (0.0, max(ahead, deep / 2), max(front, deep / 2)))


def _trunk_skin(fit: Fit) -> Floats:
    """With its thighs and what it wears, but for what swings on springs. Its right side is mirrored onto its left."""
    body, nearest_above = fit.body, fit.body.rest.skeleton.nearest_above
    swings = nearest_above([node for chain in body.rest.model.springs.chains for node in chain.nodes]) >= 0
    roles = np.array([*(drive.role for drive in fit.drives.values()), ""])[nearest_above(list(fit.drives))]
    skin = body.laden(np.flatnonzero(np.isin(roles, TRUNK) & ~swings).tolist())
    return np.column_stack([np.abs(skin[:, 0]), skin[:, 1:]])


def _capsules(fit: Fit, plan: BodyPlan) -> tuple[Capsule, ...]:
    """One round the skin that each node of the stand-in moves. The hips, the chest and the head always have one."""
    body, seats, driven = fit.body, all_seats(fit, plan), list(fit.drives)
    roles = np.array([*(drive.role for drive in fit.drives.values()), ""])
    owners = roles[body.rest.skeleton.nearest_above(driven)[body.rest.vertex_owners]]
    capsules = []
    for role, node in plan.roles.items():
        points: Floats = (body.vertices[owners == role] - seats[role].at) @ to_matrix(seats[role].rotation)
        if role.startswith("tail"):
            ends, radius = np.array([[0.0, 0.0, 0.0], [0.0, 0.0, -plan.tail.link]]), plan.tail.radius
        elif len(points) > 3:
            ends, radius = fit_capsule(points, np.eye(3)[np.ptp(points, axis=0).argmax()])
        elif role in ("hips", "chest", "head"):
            ends, radius = np.zeros((2, 3)), plan.pelvis_radius
        else:
            continue
        radius = max(radius, 0.005 * plan.scale)
        capsules.append(Capsule(node, plain(ends[0]), plain(ends[1]), radius, radius, PROXY_COLOUR, role))
    return tuple(capsules)
