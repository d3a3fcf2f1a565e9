"""A body's skinned volume, part by part: what hands touch, what limbs must clear, and what the proofs measure."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from rigproof.contacts.findings import PERSONS_LEG
from rigproof.maths.arrays import Floats, lengths, units
from rigproof.maths.graph import Ints, Mask
from rigproof.maths.triangles import cells, normals_of
from rigproof.model import Marker, Mesh, Model
from rigproof.model.mesh import Indices, join
from rigproof.retarget.blocks import SLICES, Block, depths, faces_of, fit_blocks, obstacles
from rigproof.retarget.mannequin import mannequin_mesh
from rigproof.retarget.parts import body_meshes, vertices_by_part
from rigproof.retarget.skin import Patch, Placed, joined
from rigproof.rig.bones import limb_roles
from rigproof.rig.hulls import outermost
from rigproof.rig.pads import BOOT
from rigproof.rig.rest_pose import RestPose
from rigproof.rig.rig import Limb, Rig

# Human proportions, as fractions of the height. Adults have legs of 0.48, arms of 0.3 and a head of 0.14.
HUMAN_LEG, HUMAN_ARM = (0.4, 0.58), (0.23, 0.38)  # from hip to ankle, and from shoulder to wrist
HUMAN_HEAD, HUMAN_TRUNK = 0.2, 0.27  # the greatest breadth of each

SPACING = 0.02  # of the height, between the points that stand for a surface
MOST_POINTS = 320  # on one part; a larger one has them farther apart
CREASE = 0.25  # of a limb: the skin this near its top folds against the body, as at an armpit
SOLE_DEPTH = 0.03  # of a leg, above the foot's lowest vertex at rest
SOLE_POINTS = 64
LIMB_VERTICES = 320  # of all the limbs together, each of which has its share
PROBES = 32  # of an arm's vertices, and as many points between them


@dataclass(frozen=True, eq=False)
class Part:
    """The trunk, the head, or what one bone of a limb carries."""

    surface: Patch  # evenly spread
    outline: Patch  # its outermost vertices
    core: Patch  # two points, the ends of the line that it lies about; for a hand or a head, its middle twice
    girth: float  # metres from that line to its farthest point


@dataclass(frozen=True, eq=False)
class Shape:
    """It can be pickled, and holds no mesh."""

    rig: Rig
    height: float  # metres
    has_mesh: bool  # or else its parts are a mannequin's
    parts: Mapping[str, Part]  # "trunk", "head", and each limb's three roles
    soles: Mapping[str, Patch]  # by the leg's role: the vertices that it can stand on
    vertices: Mapping[str, Patch]  # by the limb's role: some of an arm's or a thigh's, all outside the body at rest
    probes: Mapping[str, Patch]  # likewise, with points between the vertices, which may lie far apart
    blocks: tuple[Block, ...]  # the trunk, head and thighs as convex pieces; none on a mannequin
    unlike_a_person: str  # the measure that makes it stylised; empty for human proportions

    @property
    def stylised(self) -> bool:
        return bool(self.unlike_a_person)

    @cached_property
    def arms(self) -> tuple[Limb, ...]:
        """Those of a biped that have a mesh."""
        limbs = self.rig.limbs if len(self.rig.legs) == 2 else ()
        return tuple(each for each in limbs if not each.bears_weight and each.role in self.parts and each.can_be_posed)

    @cached_property
    def nodes(self) -> frozenset[int]:
        """All that carry any of it, with the limbs' own and their parents."""
        patches = [patch for part in self.parts.values() for patch in (part.surface, part.outline, part.core)]
        patches += [
            *self.soles.values(),
            *self.vertices.values(),
            *self.probes.values(),
            *(block.corners for block in self.blocks),
        ]
        nodes = {node for patch in patches for node in patch.nodes.tolist()} | {block.node for block in self.blocks}
        nodes |= {node for limb in self.rig.limbs for node in (*limb.nodes, limb.ankle) if node is not None}
        nodes |= {*self.rig.main_joints}
        return frozenset(nodes | {self.rig.skeleton.parents[node] for node in nodes} - {-1})


def measure_shape(rig: Rig, model: Model | None, rest_pose: RestPose | None = None) -> Shape:
    """`model` is the file's that the rig was measured in. Without a mesh, the body is a mannequin.

    `rest_pose` saves measuring the model's again.
    """
    meshes = body_meshes(rig, model, rest_pose) if model else []
    mesh = join(meshes or [mannequin_mesh(rig)])
    points = mesh.blended(rig.rest) @ rig.basis.T
    owners = mesh.joint_nodes[np.take_along_axis(mesh.joints, mesh.weights.argmax(axis=1)[:, None], axis=1)[:, 0]]
    height = rig.stature if meshes and rig.stature else rig.leg_length / PERSONS_LEG
    found = vertices_by_part(rig, model, points, owners.astype(np.intp), height)
    drawn = np.bincount(mesh.triangles.ravel(), minlength=len(points)) > 0
    members = {name: own & drawn for name, own in found.items() if (own & drawn).any()}
    parts = _parts(rig, mesh, points, members, height)
    legs = [leg for leg in rig.legs if leg.role in members]
    soles = {leg.role: Patch.of_vertices(mesh, _sole(points, members, leg, rig.leg_length)) for leg in legs}
    soles = soles if meshes else {leg.role: Patch.of_markers(leg.sole) for leg in rig.legs}
    clouds = {name: joined([parts[name].surface, parts[name].outline]) for name in SLICES if name in parts}
    blocks = fit_blocks(rig, clouds, height) if meshes and len(rig.legs) == 2 else ()
    vertices, probes = _limb_points(rig, mesh, members, parts, blocks) if blocks else ({}, {})
    return Shape(
        rig, height, bool(meshes), parts, soles, vertices, probes, blocks, _unlike_a_person(rig, parts, height)
    )


def pop_scale(rig: Rig) -> float:
    """Metres: a leg, but on stubby legs a jump is judged beside the body's height, as `contacts` does."""
    return max(rig.leg_length, PERSONS_LEG * rig.stature)


def from_core(points: Floats, core: Floats) -> tuple[Floats, Floats]:
    """The offset to each point from the nearest place on a line, (..., 2, 3); and how far along it that is."""
    start, span = core[..., 0, :], core[..., 1, :] - core[..., 0, :]
    along = np.clip(((points - start) * span).sum(axis=-1) / np.maximum((span * span).sum(axis=-1), 1e-12), 0, 1)
    return points - start - along[..., None] * span, along


def _parts(rig: Rig, mesh: Mesh, points: Floats, members: Mapping[str, Mask], height: float) -> dict[str, Part]:
    """A face belongs to the part that has two of its corners."""
    rest, parts, places = Placed.at_rest(rig), {}, np.full(len(points), -1, np.int8)
    for place, own in enumerate(members.values()):
        places[own] = place
    first, second, third = places[mesh.triangles.T]
    by_face = np.where(first == second, first, np.where((first == third) | (second == third), third, -1))
    for place, (name, own) in enumerate(members.items()):
        outline = Patch.of_vertices(mesh, _outermost(points, np.flatnonzero(own)))
        surface = (
            _spread(
                mesh,
                points,
                mesh.triangles[by_face == place],
                SPACING * height * (0.6 if name.endswith("Hand") else 1.0),
            )
            or outline
        )
        core = _core(rig, name) or surface.middle().chosen(np.zeros(2, np.intp))
        girth = lengths(from_core(rest.points(outline), rest.points(core)[:, None])[0]).max()
        parts[name] = Part(surface, outline, core, float(girth))
    return parts


def _limb_points(
    rig: Rig, mesh: Mesh, members: Mapping[str, Mask], parts: Mapping[str, Part], blocks: tuple[Block, ...]
) -> tuple[dict[str, Patch], dict[str, Patch]]:
    """`Shape.vertices` and `Shape.probes`."""
    named = {limb: limb_roles(limb.role)[: 1 if limb.bears_weight else 3] for limb in rig.limbs}
    named = {limb: own for limb, names in named.items() if (own := tuple(name for name in names if name in members))}
    every = {limb: np.flatnonzero(np.any([members[name] for name in own], axis=0)) for limb, own in named.items()}
    fraction, vertices, probes = LIMB_VERTICES / max(sum(map(len, every.values())), 1), {}, {}
    for limb, whole in every.items():
        chosen = Patch.of_vertices(mesh, _some(whole, int(np.ceil(fraction * len(whole)))))
        if len(clear := _clear_at_rest(rig, limb, chosen, blocks)):
            spread = joined([parts[name].surface.chosen(slice(0, None, 3)) for name in named[limb]])
            spread = _clear_at_rest(rig, limb, spread, blocks)
            both = [
                each.chosen(_some(np.arange(len(each)), PROBES // (1 + limb.bears_weight))) for each in (clear, spread)
            ]
            vertices[limb.role], probes[limb.role] = clear, joined(both)
    return vertices, probes


def _clear_at_rest(rig: Rig, limb: Limb, patch: Patch, blocks: tuple[Block, ...]) -> Patch:
    """Without the points that lie in the body at rest, or in the crease where the limb joins it."""
    rest = Placed.at_rest(rig)
    points, top = rest.points(patch), rest.origin(limb.hip)
    deepest = depths(faces_of(blocks, rest)[:, :, obstacles(blocks, limb)], points)[0].max(axis=0, initial=-1.0)
    beyond = (points[0] - top) @ (span := (rest.marker(limb.end) - top)[0]) > CREASE * span @ span
    return patch.chosen(np.flatnonzero(beyond & (deepest < 0)))


def _core(rig: Rig, name: str) -> Patch | None:
    if name == "trunk":
        tops = [limb.hip for limb in rig.limbs if limb.role.endswith("Hand")]
        ends = ([leg.hip for leg in rig.legs[:2]], tops or [rig.roles.get("head", rig.legs[0].hip)])
        return joined([Patch.of_markers([*map(Marker, nodes)]).middle() for nodes in ends])
    for limb in rig.limbs:
        joints = [Marker(limb.hip), *([] if limb.knee is None else [Marker(limb.knee)]), limb.end]
        if bone := dict(zip(limb_roles(limb.role), pairwise(joints), strict=False)).get(name):
            return Patch.of_markers(bone)
    return None


def _outermost(points: Floats, vertices: Ints) -> Ints:
    own = points[vertices] - points[vertices].mean(axis=0)
    return vertices[outermost(own / np.maximum(np.ptp(own, axis=0), 1e-9))]


def _some(vertices: Ints, most: int) -> Ints:
    return vertices[np.linspace(0, len(vertices) - 1, min(most, len(vertices))).astype(np.intp)]


def _sole(points: Floats, members: Mapping[str, Mask], leg: Limb, size: float) -> Ints:
    """Its underside, and the outline that it rolls on to. The shin may carry some of a boot."""
    foot = members[leg.role]
    whole = np.any([members.get(name, foot) for name in limb_roles(leg.role)], axis=0)
    boot = whole & (points[:, 1] < points[whole, 1].min() + BOOT * size)
    vertices = np.flatnonzero(foot | boot)
    low = vertices[points[vertices, 1] < points[vertices, 1].min() + SOLE_DEPTH * size]
    side = max(float(np.ptp(points[low], axis=0).max()) / 16, 1e-9)
    spread = _some(low[cells(points[low], side)[0]], SOLE_POINTS)
    return np.unique(np.concatenate([spread, _outermost(points, low), _outermost(points, vertices)]))


def _spread(mesh: Mesh, points: Floats, faces: Indices, spacing: float) -> Patch | None:
    """Points about `spacing` apart over a part's faces, however large or small those are."""
    areas = (lengths(normals_of(points[faces])) / 2).cumsum()
    if not len(faces) or not areas[-1] > 0:
        return None
    spacing = max(spacing, float(np.sqrt(areas[-1] / MOST_POINTS)))
    steps = np.arange(int(4 * areas[-1] / spacing**2) + 8) + 0.5
    faces = faces[np.searchsorted(areas, steps / len(steps) * areas[-1])]
    shares = np.diff(np.sort(steps[:, None] * (0.7548777, 0.5698403) % 1), prepend=0.0, append=1.0)  # never in step
    kept = cells(np.einsum("pc,pci->pi", shares, points[faces]), spacing)[0]
    corners = Patch.of_vertices(mesh, faces[kept].ravel().astype(np.intp))
    return Patch(corners.nodes, np.einsum("pc,pcnk->pnk", shares[kept], corners.rows.reshape(len(kept), 3, -1, 4)))


def _unlike_a_person(rig: Rig, parts: Mapping[str, Part], height: float) -> str:
    if len(rig.legs) != 2:
        return f"it stands on {len(rig.legs)} legs"
    if any(limb.knee is None or limb.ankle is None for limb in rig.limbs):
        return "a limb has fewer than three joints"
    rest, left = Placed.at_rest(rig), units(rig.basis @ rig.axes[0])
    measures = [("a leg", rig.leg_length, HUMAN_LEG)]
    for arm in (limb for limb in rig.limbs if not limb.bears_weight):
        joints = np.array([rest.origin(node)[0] for node in (arm.hip, arm.knee, arm.ankle) if node is not None])
        measures.append(("an arm", float(lengths(np.diff(joints, axis=0)).sum()), HUMAN_ARM))
    for name, most, spare in (("head", HUMAN_HEAD, 0.05), ("trunk", HUMAN_TRUNK, 0.02)):
        if name in parts:  # between quantiles, so that a hat's brim or a holster does not count
            low, high = np.quantile(rest.points(parts[name].surface)[0] @ left, (spare, 1 - spare))
            measures.append((f"the breadth of its {name}", float(high - low), (0.0, most)))
    odd = (
        f"{what} is {size / height:.0%} of its height"
        for what, size, (low, high) in measures
        if not low <= size / height <= high
    )
    return next(odd, "")
