"""A cast actor's mesh, in patches that are small enough to skin in every frame."""

from collections.abc import Collection, Iterator
from copy import copy
from dataclasses import dataclass

import numpy as np

from rigproof.maths.arrays import Floats, dots, lengths
from rigproof.maths.graph import Ints
from rigproof.maths.transforms import moved
from rigproof.maths.triangles import cells, from_triangle
from rigproof.model import Model
from rigproof.model.mesh import join
from rigproof.perform.cast.casting import Casting
from rigproof.perform.cast.model_file import ModelFile, placed_skeleton
from rigproof.perform.cast.puppet import TRAVEL
from rigproof.rig.hulls import outermost

SPACING = 0.025  # metres, at the built-in size, between the vertices that stand for a part
NEAREST = 24  # triangles, by their middles, among which the one nearest to a point is sought


@dataclass(frozen=True, eq=False)
class Patch:
    """Some vertices, skinned by one matrix product."""

    nodes: Ints
    columns: Floats  # (nodes * 4, vertices): each vertex in each node's space, times its weight

    def at(self, world: Floats) -> Floats:
        """(frames, 3, vertices), under (frames, nodes, 4, 4) world matrices."""
        rows = world[:, self.nodes, :3].transpose(0, 2, 1, 3).reshape(len(world) * 3, -1)
        return np.asarray(rows @ self.columns).reshape(len(world), 3, -1)


class Skin:
    """`first` is the number, in the written model, of node 0 of the actor's own file."""

    def __init__(self, written: Model, first: int, file: ModelFile, casting: Casting) -> None:
        own, skeleton = range(first, first + len(file.model.skeleton.names)), file.model.skeleton
        self.mesh = join([mesh for mesh in written.meshes if int(mesh.joint_nodes[0]) in own])
        world = np.tile(np.eye(4), (len(written.skeleton.names), 1, 1))
        world[own] = placed_skeleton("", file, casting.placement, ()).world()[1:]
        self.rest, self.scale = self.mesh.blended(world), casting.scales.whole  # standing, in metres
        self.owners, joints = self.mesh.strongest, casting.puppet.joints
        drivers = skeleton.nearest_above([joint.node for joint in joints])[self.owners - first]
        self.parts = np.array([0 if joint.follows == TRAVEL else joint.follows for joint in joints] + [0])[drivers]
        anchors = casting.anchors.items()
        self.joints = {role: moved(world[first + each.node], np.array(each.frame[3])) for role, each in anchors}
        rigid = [int(mesh.joint_nodes[0]) for mesh in file.model.meshes if mesh.rigid]
        loose = set(rigid) - {joint.node for joint in joints} if len(rigid) < len(file.model.meshes) else ()
        self.carried = {first + node: skeleton.names[node] for node in loose}  # the names of rigid parts, by node
        swinging = skeleton.nearest_above([node for chain in file.model.springs.chains for node in chain.nodes]) >= 0
        self.swinging = (first + np.flatnonzero(swinging)).tolist()  # the nodes that springs move
        self.drawn = np.unique(self.mesh.triangles).astype(np.intp)

    def without(self, nodes: Collection[int]) -> "Skin":
        """But for the vertices that these nodes of the written model move most, unless those are all."""
        skin, kept = copy(self), self.drawn[~np.isin(self.owners[self.drawn], list(nodes))]
        skin.drawn = kept if len(kept) else self.drawn
        return skin

    def vertices(self, parts: Collection[int]) -> Ints:
        """Those that these nodes of the stand-in move most."""
        return np.asarray(self.drawn[np.isin(self.parts[self.drawn], list(parts))], dtype=np.intp)

    def pieces(self) -> Iterator[tuple[int, Ints, str]]:
        """Each node of the stand-in with its vertices: of the body, and then of each rigid part, with its name."""
        things = np.where(np.isin(self.owners, list(self.carried)), self.owners, -1)
        for part in np.unique(self.parts[self.drawn]).tolist():
            own = self.vertices([part])
            for thing in np.unique(things[own]).tolist():
                yield part, own[things[own] == thing], self.carried.get(thing, "")

    def extremes(self) -> Ints:
        """The outermost of those that each bone moves most, which are all that can touch a floor."""
        groups = (self.drawn[self.owners[self.drawn] == node] for node in np.unique(self.owners[self.drawn]))
        return np.concatenate([own[outermost(self.rest[own])] for own in groups])

    def outline(self, vertices: Ints) -> Ints:
        """The outermost of them, and an even sample of the rest."""
        points = self.rest[vertices]
        return vertices[np.union1d(outermost(points), cells(points, SPACING * self.scale)[0])]

    def surface(self, vertices: Ints) -> tuple[Patch, Ints]:
        """The triangles that have one of these vertices, as a patch and as (triangles, 3) places in it."""
        triangles = self.mesh.triangles[np.isin(self.mesh.triangles, vertices).any(axis=1)]
        used, corners = np.unique(triangles, return_inverse=True)
        return self.patch(used.astype(np.intp)), corners.reshape(-1, 3)

    def ways_to(self, parts: Collection[int], points: Floats, world: Floats) -> Floats:
        """From a point in each frame to the nearest of the skin that these nodes of the stand-in move most."""
        own = self.vertices(parts)
        patch, triangles = self.surface(own if len(own) else self.drawn)
        return _ways_to(points, patch.at(world), triangles)

    def patch(self, vertices: Ints) -> Patch:
        mesh = self.mesh
        joints, weights = mesh.joints[vertices], mesh.weights[vertices]
        used = np.unique(joints[weights > 0])
        columns = np.ones((len(used), 4, len(vertices)))
        for column, joint in zip(columns, used, strict=True):
            column[:3] = moved(mesh.inverse_binds[joint], mesh.positions[vertices]).T
            column *= (weights * (joints == joint)).sum(axis=1)
        return Patch(mesh.joint_nodes[used].astype(np.intp), columns.reshape(-1, len(vertices)))


def gaps_to(points: Floats, vertices: Floats, triangles: Ints) -> Floats:
    """Metres from a point to a surface in each frame. `vertices` are (frames, 3, vertices)."""
    return lengths(_ways_to(points, vertices, triangles))


def _ways_to(points: Floats, vertices: Floats, triangles: Ints) -> Floats:
    offsets = (vertices - points[..., None]).transpose(0, 2, 1)
    middles = offsets[:, triangles[:, 0]] + offsets[:, triangles[:, 1]] + offsets[:, triangles[:, 2]]
    count = min(NEAREST, len(triangles))
    near = triangles[np.argpartition(dots(middles, middles), count - 1, axis=1)[:, :count]]
    corners = offsets[np.arange(len(points))[:, None, None], near].reshape(-1, 3, 3)
    ways = -from_triangle(np.zeros((len(corners), 3)), corners).reshape(-1, count, 3)
    return np.asarray(ways[np.arange(len(ways)), lengths(ways).argmin(axis=1)])
