"""A model's mesh as a glTF mesh, in metres."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rigproof.formats.fbx.geometry import Morph, Part, read_morphs, read_parts, read_weights
from rigproof.formats.fbx.materials import Materials
from rigproof.formats.fbx.nodes import Nodes, from_euler
from rigproof.formats.fbx.records import Record, Scene
from rigproof.formats.fbx.skins import Skins
from rigproof.formats.gltf.editor import INDICES, VERTICES
from rigproof.formats.gltf.write import Buffer, to_linear
from rigproof.maths.arrays import Floats
from rigproof.maths.graph import Ints
from rigproof.maths.quaternions import to_matrix
from rigproof.maths.transforms import moved, rigid

MAX_TRIANGLES = 5_000_000  # a mesh counts once for each node that shows it
MAX_MORPHED = 200_000_000  # vertices times morph targets, counted the same way

_UNWEIGHTED = "Vertices of {} have no skin weights, so they stay behind when the bones move. Paint their weights."
_DUAL_QUATERNION = "{} is skinned by dual quaternions, which glTF lacks. It is skinned linearly."
_STACKED = "{} has several skins, one on top of another, and only the first is read."
_CACHED = "The vertex cache of {} is left out."


class Binding(NamedTuple):
    skin: int
    joints: Ints  # (points, influences), into the skin's joints
    weights: Floats
    follows_node: bool  # some points have no weights in the file, and go with the mesh's own node


class Written(NamedTuple):
    mesh: dict[str, Any]
    morphs: list[Morph]
    binding: Binding | None


def shown_meshes(scene: Scene, nodes: Nodes) -> dict[int, Record]:
    """By node."""
    found = ((node, each) for node, model in enumerate(nodes.records) for each in model.below("Geometry", "Mesh"))
    shown = {node: each for node, each in found if len(each.array("Triangles"))}
    scene.limit(sum(len(each.array("Triangles")) for each in shown.values()) // 3, MAX_TRIANGLES, "triangles")
    sizes = (len(each.array("Vertices")) // 3 * (1 + len([*read_morphs(each)])) for each in shown.values())
    scene.limit(sum(sizes), MAX_MORPHED, "vertices, counted once for each morph target")
    return shown


@dataclass(frozen=True, eq=False)
class MeshWriter:
    scene: Scene
    nodes: Nodes
    skins: Skins
    materials: Materials
    buffer: Buffer

    def write(self, node: int, geometry: Record) -> Written:
        """A skinned mesh is stored as it was bound, in the world. Any other is in its node's space."""
        model, morphs = self.nodes.records[node], list(read_morphs(geometry))
        placing, binding = self._bound(node, geometry)
        positions = moved(placing, geometry.array("Vertices").reshape(-1, 3))
        parts, slots = read_parts(geometry, self.scene), model.below("Material")
        primitives = [self._primitive(part, positions, placing[:3, :3], binding) for part in parts]
        for part, primitive in zip(parts, primitives, strict=True):
            material = slots[part.material] if 0 <= part.material < len(slots) else None
            primitive["material"] = self.materials.number(material, "TEXCOORD_0" in part.attributes)
        for morph in morphs:
            offsets = self._offsets(morph, len(positions)) @ placing[:3, :3].T
            for part, primitive in zip(parts, primitives, strict=True):
                primitive.setdefault("targets", []).append({"POSITION": self._sparse(offsets[part.points])})
        mesh: dict[str, Any] = {"name": model.name, "primitives": primitives}
        if morphs:
            mesh |= {"weights": [each.weight for each in morphs]}
            mesh |= {"extras": {"targetNames": [each.name for each in morphs]}}
        return Written(mesh, morphs, binding)

    def _bound(self, node: int, geometry: Record) -> tuple[Floats, Binding | None]:
        """The (4, 4) transform for its vertices, and its weights if it has any."""
        model = self.nodes.records[node]
        in_node, clusters = _geometric(model), self._clusters(model, geometry)
        if not clusters:
            return self.nodes.to_gltf(node) @ in_node, None
        numbers, weights = read_weights(clusters, geometry, self.scene)
        to_world = rigid(self.nodes.basis * self.nodes.metres, np.zeros(3))
        placing = to_world @ clusters[0].matrix("TransformLink") @ clusters[0].matrix("Transform") @ in_node
        unplacing, bones = in_node @ np.linalg.inv(placing), [self.skins.bone_of[each] for each in clusters]
        matrices = {
            bone: self.nodes.to_gltf(bone) @ cluster.matrix("Transform") @ unplacing
            for bone, cluster in zip(bones, clusters, strict=True)
        }
        stored, is_loose = geometry.integers("PolygonVertexIndex"), weights[:, 0] == 0
        if follows_node := bool(is_loose[np.where(stored < 0, ~stored, stored)].any()):
            self.scene.lose(_UNWEIGHTED, model.name)
            matrices.setdefault(node, self.nodes.to_gltf(node) @ unplacing)
            numbers[is_loose, 0], weights[is_loose, 0], bones = len(bones), 1.0, [*bones, node]
        skin, joints = self.skins.share(matrices)
        slots = np.where(weights > 0, np.array([*map(joints.index, bones)])[numbers], 0)
        return placing, Binding(skin, slots, weights, follows_node)

    def _clusters(self, model: Record, geometry: Record) -> list[Record]:
        """Those that carry vertices. Each is one bone's weights."""
        skins = geometry.below("Deformer", "Skin")
        is_dual = any(
            skin.text("SkinningType") == "DualQuaternion" or skin.array("BlendWeights").any() for skin in skins
        )
        lost = {_STACKED: len(skins) > 1, _DUAL_QUATERNION: is_dual}
        for sentence in (each for each, is_so in lost.items() if is_so):
            self.scene.lose(sentence, model.name)
        if geometry.below("Deformer", "VertexCacheDeformer"):
            self.scene.lose(_CACHED, model.name)
        found = skins[0].below("Deformer", "Cluster") if skins else []
        clusters = [each for each in found if each in self.skins.bone_of and (each.array("Weights") > 0).any()]
        if any(each.text("Mode") == "Additive" for each in clusters):
            raise self.scene.error(
                "its skin is additive, which glTF cannot hold", "Bind it with a skin cluster.", model
            )
        if any(len(each.array(key)) != 16 for each in clusters for key in ("Transform", "TransformLink")):
            raise self.scene.error("its skin does not say in which pose it was bound", where=model)
        return clusters

    def _primitive(self, part: Part, positions: Floats, linear: Floats, binding: Binding | None) -> dict[str, Any]:
        values = dict(part.attributes)
        if "NORMAL" in values:
            normals = values.pop("NORMAL") @ np.linalg.pinv(linear)
            if (lengths := np.linalg.norm(normals, axis=1, keepdims=True)).any():
                values["NORMAL"] = np.where(lengths > 0, normals / np.where(lengths > 0, lengths, 1.0), (0, 1, 0))
        if "TEXCOORD_0" in values:
            values["TEXCOORD_0"] = values["TEXCOORD_0"] * (1, -1) + (0, 1)
        if "COLOR_0" in values:
            values["COLOR_0"] = to_linear(np.clip(values["COLOR_0"][:, :3], 0, 1))
        attributes = {"POSITION": self.buffer.add(positions[part.points], target=VERTICES, bounds=True)}
        attributes |= {name: self.buffer.add(each, target=VERTICES) for name, each in values.items()}
        for first in range(0, binding.joints.shape[1], 4) if binding else ():
            assert binding
            joints, weights = (each[part.points, first : first + 4] for each in (binding.joints, binding.weights))
            attributes[f"JOINTS_{first // 4}"] = self.buffer.add(joints, "<u2", VERTICES)
            attributes[f"WEIGHTS_{first // 4}"] = self.buffer.add(weights, target=VERTICES)
        triangles = part.triangles[:, ::-1] if np.linalg.det(linear) < 0 else part.triangles
        indices = self.buffer.add(triangles.ravel(), "<u2" if len(part.points) < 0xFFFF else "<u4", INDICES)
        return {"attributes": attributes, "indices": indices}

    def _offsets(self, morph: Morph, count: int) -> Floats:
        points, stored = morph.shape.integers("Indexes"), morph.shape.array("Vertices").reshape(-1, 3)
        if len(points) != len(stored) or ((points < 0) | (points >= count)).any():
            raise self.scene.error("this morph target does not fit its mesh", where=morph.shape)
        offsets = np.zeros((count, 3))
        offsets[points] = stored
        return offsets

    def _sparse(self, offsets: Floats) -> int:
        """An accessor that stores only the vertices that move."""
        values = offsets.astype("<f4")
        rows = np.flatnonzero(values.any(axis=1)) if values.any() else np.zeros(1, np.intp)
        sparse = {
            "count": len(rows),
            "indices": {"bufferView": self.buffer.add_bytes(rows.astype("<u4").tobytes()), "componentType": 5125},
            "values": {"bufferView": self.buffer.add_bytes(values[rows].tobytes())},
        }
        bounds = {"min": values.min(axis=0).tolist(), "max": values.max(axis=0).tolist()}
        self.buffer.accessors.append(
            {"componentType": 5126, "count": len(values), "type": "VEC3", "sparse": sparse} | bounds
        )
        return len(self.buffer.accessors) - 1


def _geometric(model: Record) -> Floats:
    """The mesh's place in its node, which the node's children do not inherit. 3ds Max keeps its pivots so."""
    linear = to_matrix(from_euler(np.array([model.vector("GeometricRotation")]))[0]) * model.vector(
        "GeometricScaling", 1
    )
    return rigid(linear, np.array(model.vector("GeometricTranslation")))
