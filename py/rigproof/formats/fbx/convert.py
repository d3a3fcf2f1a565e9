"""An FBX file as one .glb."""

from typing import Any

import numpy as np

from rigproof.errors import InputError
from rigproof.formats.fbx.animations import write_animation
from rigproof.formats.fbx.geometry import Morph
from rigproof.formats.fbx.materials import Materials
from rigproof.formats.fbx.meshes import MeshWriter, Written, shown_meshes
from rigproof.formats.fbx.nodes import SCALING, Nodes
from rigproof.formats.fbx.records import EXPORT_AGAIN, EXPORT_LESS, Scene, read_scene, refuse_unfit
from rigproof.formats.fbx.skins import Skins
from rigproof.formats.fbx.takes import name_clips, read_takes
from rigproof.formats.gltf import Decoders, Fetch
from rigproof.formats.gltf.read import LOSSES
from rigproof.formats.gltf.write import Buffer, node_entry, pack_glb

MAX_NAMED = 3  # in one warning

_SURFACES = "{} is a NURBS, patch or subdivision surface, and is left out. Convert it to polygons."
_CONSTRAINTS = "The constraint {} is not solved. Unless the animation was baked, bake it and export it again."


def fbx_to_glb(data: bytes, file: str, fetch: Fetch | None, decoders: Decoders | None) -> bytes:
    """Raises InputError for a file that cannot be read right. What it leaves out becomes `GltfDocument.losses`."""
    refuse_unfit(data, file)
    if decoders is None or decoders.fbx is None:
        raise InputError(file, "an FBX file needs the FBX parser", "Give `decoders=rigproof.decoders.DECODERS`.")
    try:
        with np.errstate(all="ignore"):  # numbers that are not finite are refused at the end
            return _packed(read_scene(data, file, decoders.fbx), fetch, decoders)
    except MemoryError:
        raise InputError(file, "it needs more memory than there is", EXPORT_LESS) from None
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(file, "it is damaged: a record does not hold what its kind must", EXPORT_AGAIN) from error


def _packed(scene: Scene, fetch: Fetch | None, decoders: Decoders) -> bytes:
    nodes, buffer = Nodes(scene), Buffer()
    takes = read_takes(scene, nodes)
    nodes.compensate([take.values[SCALING] for take in takes if SCALING in take.values])
    skins, materials = Skins(scene, nodes), Materials(scene, buffer, fetch, decoders.png)
    writer = MeshWriter(scene, nodes, skins, materials, buffer)
    meshes = {node: writer.write(node, geometry) for node, geometry in shown_meshes(scene, nodes).items()}
    tree = _Tree(nodes, meshes, skins)
    written = (write_animation(take, nodes, tree.lifted, tree.morphs, buffer) for take in takes)
    animations = [each for each in written if each]
    for animation, name in zip(animations, name_clips([each["name"] for each in animations], scene.file), strict=True):
        animation["name"] = name
    skin_entries = list(skins.write(buffer))
    document = {
        "asset": {"version": "2.0", "generator": "Rigproof"} | _losses(scene),
        "scenes": [{"nodes": tree.roots(skin_entries)}],
        "nodes": tree.entries,
        "meshes": [each.mesh for each in meshes.values()],
        "skins": skin_entries,
        "animations": animations,
        **materials.content,
        "accessors": buffer.accessors,
        "bufferViews": buffer.views,
        "buffers": [{"byteLength": len(buffer.data)}] if buffer.data else [],
    }
    _refuse_infinite(scene, nodes, buffer)
    return pack_glb({"scene": 0} | {key: value for key, value in document.items() if value}, bytes(buffer.data))


class _Tree:
    """glTF's nodes, with the meshes on them. glTF wants a skinned mesh on a root that has no transform."""

    def __init__(self, nodes: Nodes, meshes: dict[int, Written], skins: Skins) -> None:
        self._skeleton = skeleton = nodes.skeleton
        self.entries = [node_entry(skeleton, node) for node in range(len(skeleton.names))]
        self.morphs: dict[int, list[Morph]] = {}
        self.lifted: set[int] = set()  # nodes that only held a skinned mesh, and have become such roots
        self._holders: list[int] = []
        for number, (node, (_, morphs, binding)) in enumerate(meshes.items()):
            holder = node
            if binding:
                is_needed = binding.follows_node or bool(skeleton.children[node]) or skins.is_bone(node)
                holder = self._new_holder(node) if is_needed else self._lift(node)
                self.entries[holder]["skin"] = binding.skin
                self._holders.append(holder)
            self.entries[holder]["mesh"] = number
            self.morphs |= {holder: morphs} if morphs else {}

    def _new_holder(self, node: int) -> int:
        self.entries.append({"name": f"{self._skeleton.names[node]}_mesh"})
        return len(self.entries) - 1

    def _lift(self, node: int) -> int:
        if (parent := self._skeleton.parents[node]) >= 0:
            self.entries[parent]["children"].remove(node)
            if not self.entries[parent]["children"]:
                del self.entries[parent]["children"]
        self.entries[node] = {"name": self._skeleton.names[node]}
        self.lifted.add(node)
        return node

    def roots(self, skins: list[dict[str, Any]]) -> list[int]:
        """A skin's joints must share a root, so they are given one if they have none."""
        roots = [node for node, parent in enumerate(self._skeleton.parents) if parent < 0 and node not in self.lifted]
        root_of = self._skeleton.nearest_above(roots)
        if any(np.ptp(root_of[skin["joints"]]) for skin in skins):
            self.entries.append({"name": "Scene", "children": roots})
            roots = [len(self.entries) - 1]
        return roots + self._holders


def _losses(scene: Scene) -> dict[str, Any]:
    for model in scene.objects["Model"]:
        if any(each.type not in ("Mesh", "NurbsCurve", "Line") for each in model.below("Geometry")):
            scene.lose(_SURFACES, model.name)
    for constraint in scene.objects["Constraint"]:
        if constraint.type != "Character" and constraint.number("Active", 1):
            scene.lose(_CONSTRAINTS, constraint.name)
    sentences = [sentence.format(_listed(names)) for sentence, names in scene.losses.items()]
    return {"extras": {LOSSES: sentences}} if sentences else {}


def _listed(names: list[str]) -> str:
    first, *others = (f'"{name[:80]}"' for name in dict.fromkeys(names))
    told = others if len(others) < MAX_NAMED else [*others[: MAX_NAMED - 2], f"{len(others) - MAX_NAMED + 2} more"]
    return f"{first} (and {' and '.join(told)})" if told else first


def _refuse_infinite(scene: Scene, nodes: Nodes, buffer: Buffer) -> None:
    skeleton, is_float = nodes.skeleton, np.zeros(len(buffer.data) // 4, bool)
    for accessor in (each for each in buffer.accessors if each["componentType"] == 5126):
        view = buffer.views[(accessor["sparse"]["values"] if "sparse" in accessor else accessor)["bufferView"]]
        is_float[view["byteOffset"] // 4 : (view["byteOffset"] + view["byteLength"]) // 4] = True
    stored = np.frombuffer(buffer.data, "<f4")[is_float]
    if not (np.isfinite(stored).all() and np.isfinite(skeleton.world()).all()):
        raise scene.error("a transform, a vertex or a key in it is not a finite number")
