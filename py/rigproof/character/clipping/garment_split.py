"""A character's meshes as one surface, divided into the garment that swings and the body that does not."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rigproof.character.character import Character
from rigproof.maths.arrays import Floats, lengths
from rigproof.maths.graph import Ints, Mask, components, edges_of
from rigproof.maths.triangles import normals_of
from rigproof.model import Mesh, Model
from rigproof.model.mesh import join, weld
from rigproof.rig.roles import ARM, LEG, SIDES, TRUNK
from rigproof.rig.springs.simulate import bones_of

MIN_SWING = 0.05  # of a vertex's weight, on bones that swing: with less it is body
LOOSE_FRACTION = 0.4  # of an island's area: where this much swings, its fixed waistband or scalp is garment too
STRAY_FRACTION = 0.01  # likewise: where less swings, it is a stray weight and not a garment
WELD = 1e-5  # of the height: vertices this close are one, as at a texture seam

PARTS = (*TRUNK, *(side + part for side in SIDES for part in (*LEG, *ARM)))


@dataclass(frozen=True, eq=False)
class Outfit:
    """Arrays are by vertex of `mesh`, which holds every mesh of `sources` in turn."""

    sources: tuple[Mesh, ...]
    mesh: Mesh  # its triangles join welded vertices, and its weights add up to 1
    rest: Floats  # (vertices, 3), in the world
    islands: Ints
    owners: Ints  # the node with the most weight
    parts: Ints  # into PARTS: the role that carries it; -1 for none
    swing: Floats  # the fraction of its weight that swings
    loose: Mask  # whether it is garment
    measured: Mask  # the garment, or the part of it that is being measured

    @cached_property
    def garment(self) -> Ints:
        """The garment's triangles."""
        return self.mesh.triangles[self.measured[self.mesh.triangles].any(axis=1)].astype(np.intp)

    @cached_property
    def body(self) -> Ints:
        return self.mesh.triangles[~self.loose[self.mesh.triangles].any(axis=1)].astype(np.intp)

    def reweighted(self, old: Model, new: Model) -> "Outfit":
        """With the weights of `new`, whose meshes match those of `old`. The garment's vertices stay the same."""
        twins = dict(zip(old.meshes, new.meshes, strict=True))
        sources = tuple(twins[mesh] for mesh in self.sources)
        return replace(self, sources=sources, mesh=replace(join(sources), triangles=self.mesh.triangles))

    def only(self, vertices: Ints) -> Mesh:
        """A mesh of just these vertices, for skinning."""
        mesh = self.mesh
        used = mesh.weights[vertices].any(axis=0)
        joints, weights = mesh.joints[vertices][:, used], mesh.weights[vertices][:, used]
        return replace(mesh, positions=mesh.positions[vertices], joints=joints, weights=weights)


def outfit_of(character: Character) -> Outfit | None:
    """None where there is no mesh. Props are left out, unless they hang from a spring or the body is made of them."""
    model, skeleton = character.model, character.model.skeleton
    swings = skeleton.nearest_above([bone.joint.node for bone in bones_of(model.springs, skeleton)]) >= 0
    worn = set(character.rest.body_meshes)
    sources = tuple(mesh for mesh in model.meshes if mesh in worn or swings[mesh.joint_nodes].any())
    outfit = _divided(character, sources, swings)
    if outfit and not len(outfit.body) and len(sources) < len(model.meshes):
        return _divided(character, model.meshes, swings)
    return outfit


def _divided(character: Character, sources: tuple[Mesh, ...], swings: Mask) -> Outfit | None:
    skeleton = character.model.skeleton
    if not any(len(mesh.triangles) for mesh in sources):
        return None
    mesh = join(sources)
    rest, nodes = mesh.skinned(character.rest.world), mesh.joint_nodes[mesh.joints]
    swing = (mesh.weights * swings[nodes]).sum(axis=1)
    welds = weld(rest, WELD * (character.rig.height or 1.0))
    mesh = replace(mesh, triangles=welds[mesh.triangles].astype(np.int32))
    owners = nodes[np.arange(len(nodes)), mesh.weights.argmax(axis=1)].astype(np.intp)
    present = [role for role in PARTS if role in character.roles]
    carrying = skeleton.nearest_above([character.roles[role] for role in present])
    parts = np.array([*map(PARTS.index, present), -1])[carrying[owners]]
    labels = components(len(rest), edges_of(mesh.triangles.astype(np.intp)))[welds]
    loose = _loose(swing >= MIN_SWING, _areas(rest, mesh), labels, parts)
    return Outfit(sources, mesh, rest, labels, owners, parts, swing, loose, loose)


def is_part(parts: Ints, names: tuple[str, ...]) -> Mask:
    """Which have one of these roles, on either side of the body."""
    return np.asarray(np.array([role.endswith(names) for role in PARTS] + [False])[parts])


def _areas(points: Floats, mesh: Mesh) -> Floats:
    thirds = np.repeat(lengths(normals_of(points[mesh.triangles])) / 6, 3)
    return np.bincount(mesh.triangles.ravel(), thirds, len(points)).astype(np.float64)


def _loose(swinging: Mask, areas: Floats, labels: Ints, parts: Ints) -> Mask:
    """Which vertices are garment: those that swing, and the fixed top of an island that mostly swings."""
    fraction = (np.bincount(labels, areas * swinging) / np.maximum(np.bincount(labels, areas), 1e-30))[labels]
    swinging = swinging & (fraction > STRAY_FRACTION)
    on_thigh, below_knee = (is_part(parts, names) for names in (LEG[:1], LEG[1:]))
    has_legs = np.isin(labels, labels[below_knee & ~swinging])
    as_hips = (on_thigh & ~has_legs) | ((on_thigh | below_knee) & swinging)
    kinds = labels * (len(PARTS) + 1) + np.where(as_hips, PARTS.index("hips"), parts) + 1
    return np.asarray(swinging | ((fraction > LOOSE_FRACTION) & np.isin(kinds, kinds[swinging])))
