"""What VRM 0.x, 1.0 and VRMA add to glTF: which node is which bone, and which nodes swing on springs."""

from collections.abc import Mapping
from dataclasses import dataclass

from rigproof.formats.gltf.entry import Entry
from rigproof.model import Skeleton

VRMA = "VRMC_vrm_animation"

_THUMBS_OF_VERSION_0 = {"ThumbProximal": "ThumbMetacarpal", "ThumbIntermediate": "ThumbProximal"}


@dataclass(frozen=True)
class Vrm:
    version: int  # 0 or 1
    bones: Mapping[str, int]  # by VRM 1.0 name, whatever the version

    @property
    def forward(self) -> str:
        return "+Z" if self.version else "-Z"


@dataclass(frozen=True)
class Vrma(Vrm):
    """A VRM animation. An expression's weight is the X of its node's translation; the gaze is a node's rotation."""

    expressions: Mapping[str, int]
    look_at: int | None

    @property
    def face_nodes(self) -> frozenset[int]:
        """They hold numbers, and are no places in the scene."""
        return frozenset((*self.expressions.values(), *(() if self.look_at is None else (self.look_at,))))


def read_vrma(root: Entry) -> Vrma | None:
    if not (extension := root.extension(VRMA)):
        return None
    if (version := extension.text("specVersion", "1.0")).partition(".")[0] != "1":
        raise extension.error(f"it is a VRM animation of version {version[:20]}", "Export it as version 1.0.")
    expressions, look_at = extension.child("expressions"), extension.child("lookAt")
    return Vrma(
        1,
        _table(extension.child("humanoid").child("humanBones")),
        _table(expressions.child("custom")) | _table(expressions.child("preset")),
        look_at.index("node", "nodes") if _has_node(look_at) else None,
    )


def read_vrm(root: Entry) -> Vrm | None:
    if extension := root.extension("VRMC_vrm"):
        return Vrm(1, _table(extension.child("humanoid").child("humanBones")))
    if extension := root.extension("VRM"):
        entries = extension.child("humanoid").children("humanBones")
        return Vrm(0, _mapped({_modern(entry.text("bone", "")): entry for entry in entries}))
    return None


def spring_nodes(root: Entry, skeleton: Skeleton) -> frozenset[int]:
    """In VRM 0.x a spring is named by its root and includes every node below."""
    nodes = set[int]()
    if extension := root.extension("VRM"):
        for group in extension.child("secondaryAnimation").children("boneGroups"):
            nodes.update(node for node in group.items("bones") if type(node) is int and 0 <= node < len(skeleton.names))
        for node in skeleton.order:
            if skeleton.parents[node] in nodes:
                nodes.add(node)
    if extension := root.extension("VRMC_springBone"):
        joints = (joint for spring in extension.children("springs") for joint in spring.children("joints"))
        nodes.update(joint.index("node", "nodes") for joint in joints if _has_node(joint))
    return frozenset(nodes)


def _table(table: Entry) -> dict[str, int]:
    return _mapped({name: table.child(name) for name in table.value})


def _mapped(entries: Mapping[str, Entry]) -> dict[str, int]:
    return {name: entry.index("node", "nodes") for name, entry in entries.items() if _has_node(entry)}


def _has_node(entry: Entry) -> bool:
    """Unity's exporter writes -1 for a bone that is not there."""
    return "node" in entry and entry.value["node"] != -1


def _modern(name: str) -> str:
    for old, new in _THUMBS_OF_VERSION_0.items():
        if name.endswith(old):
            return name.removesuffix(old) + new
    return name
