"""FBX has a skin for each mesh. In glTF, the meshes of one skeleton share a skin that lists all its bones."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from rigproof.formats.fbx.nodes import Nodes
from rigproof.formats.fbx.records import Record, Scene
from rigproof.formats.gltf.write import Buffer
from rigproof.maths.arrays import Floats

SAME_BIND = 1e-5  # two meshes whose inverse bind matrices differ by no more were bound in one pose
MAX_SKINNED_JOINTS = 65_535  # over all skins; a vertex numbers its joints in 16 bits

_BONES = ("LimbNode", "Limb", "Root")


@dataclass(frozen=True, eq=False)
class _Skin:
    armatures: set[int]
    joints: list[int]
    inverse_binds: dict[int, Floats]  # of those that carry vertices

    def takes(self, armatures: set[int], inverse_binds: Mapping[int, Floats]) -> bool:
        gaps = (np.abs(self.inverse_binds.get(node, matrix) - matrix).max() for node, matrix in inverse_binds.items())
        return armatures == self.armatures and all(gap <= SAME_BIND for gap in gaps)


class Skins:
    def __init__(self, scene: Scene, nodes: Nodes) -> None:
        self._scene, self._nodes, self._skins = scene, nodes, list[_Skin]()
        clusters = {each for each in scene.objects["Deformer"] if each.type == "Cluster"}
        self.bone_of: dict[Record, int] = {
            cluster: nodes.numbers[bone] for cluster in clusters for bone in cluster.below("Model")[:1]
        }
        bones = {node for node, each in enumerate(nodes.records) if each.type in _BONES} | {*self.bone_of.values()}
        self._armatures: dict[int, int] = {}  # for each bone, the node above its topmost bone, or else that bone
        above: dict[int, int] = {}
        for node, parent in enumerate(nodes.parents):
            if parent in above or node in bones:
                above[node] = above.get(parent, parent if parent >= 0 else node)
            if node in bones:
                self._armatures[node] = above[node]

    def is_bone(self, node: int) -> bool:
        return node in self._armatures

    def share(self, inverse_binds: Mapping[int, Floats]) -> tuple[int, list[int]]:
        """The number and the joints of a skin with these matrices, by node."""
        armatures = {self._armatures[node] for node in inverse_binds if self.is_bone(node)}
        fitting = (number for number, skin in enumerate(self._skins) if skin.takes(armatures, inverse_binds))
        if (number := next(fitting, len(self._skins))) == len(self._skins):
            bones = [node for node, each in self._armatures.items() if each in armatures]
            self._skins.append(_Skin(armatures, bones, {}))
        skin = self._skins[number]
        skin.joints.extend(sorted(inverse_binds.keys() - set(skin.joints)))
        skin.inverse_binds.update({**inverse_binds, **skin.inverse_binds})
        self._scene.limit(sum(len(each.joints) for each in self._skins), MAX_SKINNED_JOINTS, "joints in its skins")
        return number, skin.joints

    def write(self, buffer: Buffer) -> Iterator[dict[str, Any]]:
        """A file with no skin gets one for each skeleton, by which an importer knows its nodes for bones."""
        world, bare = self._nodes.skeleton.world(), dict[int, list[int]]()
        for node, armature in () if self._skins else self._armatures.items():
            bare.setdefault(armature, []).append(node)
        for skin in self._skins or [_Skin({armature}, joints, {}) for armature, joints in bare.items()]:
            matrices = self._completed(skin, world)
            matrices[:, 3] = (0, 0, 0, 1)
            columns = matrices.transpose(0, 2, 1).reshape(-1, 16)
            yield {"joints": skin.joints, "inverseBindMatrices": buffer.add(columns)}

    def _completed(self, skin: _Skin, world: Floats) -> Floats:
        """A joint that carries no vertex is bound as it rests on its parent."""
        known = dict(skin.inverse_binds)
        for node, inverse in zip(skin.joints, np.linalg.pinv(world[skin.joints]), strict=True):
            parent = self._nodes.parents[node]
            known.setdefault(node, inverse @ world[parent] @ known[parent] if parent in known else inverse)
        return np.array([known[node] for node in skin.joints])
