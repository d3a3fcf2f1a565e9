"""The primitives that a scene shows, each as a mesh bound to the skeleton."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from rigproof.formats.gltf.accessors import Accessors, Array
from rigproof.formats.gltf.compression import DRACO
from rigproof.formats.gltf.entry import Entry
from rigproof.formats.gltf.limits import MAX_PRIMITIVES, MAX_TRIANGLES, MAX_VERTICES
from rigproof.formats.gltf.materials import Materials, to_srgb
from rigproof.maths.arrays import Floats
from rigproof.model.mesh import Indices, Mesh

TRIANGLES, _STRIP, _FAN = 4, 5, 6


@dataclass(frozen=True, eq=False)
class Skin:
    joint_nodes: Indices
    inverse_binds: Floats


def read_skin(skin: Entry, accessors: Accessors) -> Skin:
    joints = np.array(skin.indices("joints", "nodes"), dtype=np.int32)
    if not len(joints):
        raise skin.error("a skin needs at least one joint", key="joints")
    if "inverseBindMatrices" not in skin:
        return Skin(joints, np.tile(np.eye(4), (len(joints), 1, 1)))
    matrices = accessors.floats(skin, "inverseBindMatrices", 16).reshape(-1, 4, 4).transpose(0, 2, 1)
    if len(matrices) < len(joints):
        raise skin.error(f"it has {len(joints)} joints but only {len(matrices)} inverse bind matrices")
    return Skin(joints, matrices[: len(joints)])


def read_meshes(shown: Iterable[int], skins: list[Skin], accessors: Accessors, materials: Materials) -> Iterator[Mesh]:
    parts = list(shown_parts(accessors.root, shown))
    for index, node, mesh, primitive in parts:
        skin = skins[node.index("skin", "skins")] if "skin" in node else None
        source = Primitive(primitive, accessors)
        rigid = skin is None or "JOINTS_0" not in source.attributes
        if skin is None or rigid:
            skin = Skin(np.array([index], dtype=np.int32), np.eye(4)[None])
            joints, weights, nan = np.zeros((source.count, 1), np.int32), np.ones((source.count, 1)), None
        else:
            joints, weights, nan = source.influences(len(skin.joint_nodes))
            accessors.spend(node, skin.inverse_binds.size)  # shared, but each mesh is posed through all of them
        colours = source.optional("COLOR_0", 3, 4)
        yield Mesh(
            name=node.name(mesh.name()),
            positions=source.morphed(node if "weights" in node else mesh),
            triangles=source.triangles(),
            joints=joints,
            weights=weights,
            joint_nodes=skin.joint_nodes,
            inverse_binds=skin.inverse_binds,
            normals=source.optional("NORMAL", 3),
            colours=None if colours is None else to_srgb(colours[:, :3]),
            surface=materials.surface(primitive, source.uv_set),
            rigid=rigid,
            nan_weights=nan,
            alphas=colours[:, 3] if colours is not None and colours.shape[1] == 4 else None,
        )


def shown_parts(root: Entry, shown: Iterable[int]) -> Iterator[tuple[int, Entry, Entry, Entry]]:
    """Each primitive, once for every node that shows it. Raises InputError once the totals pass the limits."""
    limits = {"primitives": MAX_PRIMITIVES, "vertices": MAX_VERTICES, "triangles": MAX_TRIANGLES}
    totals = dict.fromkeys(limits, 0)
    for index in shown:
        node = root.at("nodes", index)
        if "mesh" not in node:
            continue
        mesh = node.follow("mesh", "meshes")
        for primitive in mesh.children("primitives"):
            attributes = primitive.child("attributes")
            totals["primitives"] += 1
            if "POSITION" in attributes:
                totals["vertices"] += attributes.follow("POSITION", "accessors").integer("count")
                if "indices" in primitive:
                    totals["triangles"] += primitive.follow("indices", "accessors").integer("count") // 3
                yield index, node, mesh, primitive
            for what, limit in limits.items():
                if totals[what] > limit:
                    cause = f"the scene declares more than the limit of {limit:,} {what}"
                    raise primitive.error(cause, "Export the character alone, or decimate it.")


@dataclass
class Primitive:
    entry: Entry
    accessors: Accessors
    decoded: dict[str, Array] = field(default_factory=dict)
    decoded_triangles: Array | None = None

    def __post_init__(self) -> None:
        self.attributes = self.entry.child("attributes")
        if draco := self.entry.extension(DRACO):
            self.decoded_triangles, self.decoded = self.accessors.draco(draco)
        self.positions = self.accessors.floats(self.attributes, "POSITION", 3, decoded=self.decoded.get("POSITION"))
        self.count = len(self.positions)

    def optional(self, name: str, *widths: int) -> Floats | None:
        return self._floats(name, *widths) if name in self.attributes else None

    def uv_set(self, number: int) -> Floats | None:
        return self.optional(f"TEXCOORD_{number}", 2)

    def morphed(self, holder: Entry) -> Floats:
        """The positions under the default morph weights."""
        positions = self.positions
        weights = holder.numbers("weights", (0.0,) * len(holder.items("weights")))
        for weight, target in zip(weights, self.entry.children("targets") if any(weights) else (), strict=False):
            if weight and "POSITION" in target:
                offsets = self.accessors.floats(target, "POSITION", 3)
                self._match(target, "POSITION", offsets)
                self.accessors.spend(target, offsets.size)
                positions = positions + weight * offsets
        return positions

    def influences(self, joint_count: int) -> tuple[Indices, Floats, NDArray[np.bool_] | None]:
        """Joints, weights and, where there are any, the vertices with a weight that was NaN."""
        joint_sets, weight_sets, nan = list[Indices](), list[Floats](), np.zeros(self.count, bool)
        while (name := f"JOINTS_{len(joint_sets)}") in self.attributes:
            key = f"WEIGHTS_{len(joint_sets)}"
            weights, unsound = self.accessors.weights(self.attributes, key, self.decoded.get(key))
            self._match(self.attributes, key, weights)
            weight_sets.append(weights)
            nan |= unsound
            joint_sets.append(self.accessors.integers(self.attributes, name, 4, self.decoded.get(name)))
            self._match(self.attributes, name, joint_sets[-1])
        weights = np.concatenate(weight_sets, axis=1)
        joints = np.concatenate(joint_sets, axis=1)
        joints[weights == 0] = 0  # exporters leave any number in a slot that has no weight
        if joints.max() >= joint_count:
            cause = f"a vertex is weighted to joint {joints.max()}, but its skin has {joint_count} joints"
            raise self.attributes.error(cause, "Bind the mesh to its armature again, and export it.")
        return joints, weights, nan if nan.any() else None

    def triangles(self) -> Indices:
        """None for points and lines."""
        mode = self.entry.integer("mode", TRIANGLES)
        if self.decoded_triangles is not None:
            corners, mode = self.decoded_triangles.astype(np.int32).ravel(), TRIANGLES
        elif "indices" in self.entry:
            corners = self.accessors.integers(self.entry, "indices", 1).ravel()
        else:
            corners = np.arange(self.count, dtype=np.int32)
        if corners.max(initial=0) >= self.count:
            raise self.entry.error(f"it draws vertex {corners.max():,} of only {self.count:,}", key="indices")
        if mode == TRIANGLES:
            return corners[: len(corners) // 3 * 3].reshape(-1, 3)
        if mode not in (_STRIP, _FAN):
            return np.zeros((0, 3), np.int32)
        i = np.arange(len(corners) - 2)
        picks = (i, i + 1 + i % 2, i + 2 - i % 2) if mode == _STRIP else (i + 1, i + 2, 0 * i)
        return corners[np.stack(picks, axis=1)]

    def _floats(self, name: str, *widths: int) -> Floats:
        values = self.accessors.floats(self.attributes, name, *widths, decoded=self.decoded.get(name))
        self._match(self.attributes, name, values)
        return values

    def _match(self, owner: Entry, name: str, values: Array) -> None:
        if len(values) != self.count:
            raise owner.error(f"it has {len(values):,} items for {self.count:,} vertices", key=name)
