"""What the proofs measure: the forward kinematics of the written file, beside the contacts that it claims."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from rigproof.contacts import Plant, plants_of, slip
from rigproof.findings import Finding
from rigproof.formats.gltf import GltfDocument, read_gltf
from rigproof.maths.arrays import Floats
from rigproof.perform.actor.body_plan import LimbNodes, LimbPlan
from rigproof.perform.biped.arm import elbow_direction
from rigproof.perform.export import written_nodes
from rigproof.perform.performance import Performance
from rigproof.perform.proofs.wording import Proof
from rigproof.perform.scene import Scene

if TYPE_CHECKING:
    from rigproof.perform.cast.skin import Skin

BLOCK_FRAMES = 768  # measured at a time, which bounds the memory of a long film
KEY_ROUNDING_S = 5e-4  # a 32-bit time near an hour can be off by this much


@dataclass(frozen=True, eq=False)
class Chain:
    """One limb, frame by frame."""

    actor: str
    plan: LimbPlan
    nodes: LimbNodes
    plants: tuple[Plant, ...]
    planted: NDArray[np.bool_]
    residual: Floats  # metres from the contact point to its lock or target
    slip: Floats  # metres from where the plant began
    bend_side: Floats  # the cosine between the way that the middle joint bends and the way that it should


@dataclass(frozen=True, eq=False)
class Evidence:
    scene: Scene
    performance: Performance
    points: Floats  # (frames, nodes, 3)
    axes: NDArray[np.float32]  # (frames, nodes, 3, 3): each node's X, Y and Z are the columns
    chains: tuple[Chain, ...]
    door_angles: Mapping[str, Floats]
    document: GltfDocument
    skins: "Mapping[str, Skin]"  # of the cast, by actor
    opening: Floats | None  # the first block of `worlds`, kept where there is a cast
    excused: Mapping[int, Sequence[int]] = field(default_factory=dict)  # by node, frames that `count` passes over

    def outside_clips(self) -> "Evidence":
        """For the proofs of how the performer moves a body. A clip may jump, shuffle and twist as it likes."""
        return replace(self, excused=self.performance.played)

    def worlds(self) -> Iterator[tuple[slice, Floats]]:
        """The world matrices of the file's own nodes, a block of frames at a time."""
        return played(self.scene, self.document, self.opening)

    @property
    def legs(self) -> list[Chain]:
        return [chain for chain in self.chains if chain.nodes.walks]

    def worst(self, proof: Proof, series: Mapping[int, Floats], limit: float, **words: object) -> Finding:
        """A finding on the largest value of some series, which are given by node."""
        node = max(series, key=lambda node: np.nan_to_num(series[node].max(), nan=np.inf))
        frame = int(series[node].argmax())
        return proof.finding(self.scene, float(series[node][frame]), limit, frame, node, **words)

    def count(self, proof: Proof, faults: Mapping[int, NDArray[np.bool_]], **words: object) -> Finding:
        """A finding that allows no fault, and points at the first one."""
        faults = {
            node: own & ~np.isin(range(len(own)), self.excused[node]) if node in self.excused else own
            for node, own in faults.items()
        }
        firsts = [(int(frames.argmax()), node) for node, frames in faults.items() if frames.any()]
        frame, node = min(firsts) if firsts else (None, None)
        found = proof.finding(self.scene, sum(int(frames.sum()) for frames in faults.values()), 0, frame, node, **words)
        if self.excused.keys() & faults.keys() and not firsts:
            return replace(found, message=f"{found.message} What a played clip moves is not judged.")
        return found


def gather(performance: Performance, glb: bytes) -> Evidence:
    scene = performance.scene
    document = read_gltf(glb, "performance.glb")
    opening = next(played(scene, document))[1] if performance.placed else None
    points, axes = _traced(performance, played(scene, document, opening))
    plants = plants_of(performance.events, len(points))
    chains = [
        _chain(scene, performance, points, axes, actor, limb, plants)
        for actor, plan in scene.plans.items()
        for limb in plan.legs + plan.arms
    ]
    angles = {}
    for name, door in scene.doors.items():
        x, _, z = (points[:, door.handle] - points[:, door.node]).T
        angles[name] = (door.swing * (np.arctan2(x, z) - door.shut_yaw) + 1.0) % (2 * np.pi) - 1.0
    return Evidence(
        scene, performance, points, axes, tuple(chains), angles, document, _skins(performance, document), opening
    )


def _skins(performance: Performance, document: GltfDocument) -> "dict[str, Skin]":
    skins = {}
    for placed in (each for each in performance.placed if each.name in performance.scene.players):
        if casting := performance.scene.players[placed.name].casting:
            from rigproof.perform.cast.skin import Skin  # late: a score with no cast is proved sooner

            skins[placed.name] = Skin(document.model, written_nodes(performance)[placed.first], placed.file, casting)
    return skins


def played(scene: Scene, document: GltfDocument, opening: Floats | None = None) -> Iterator[tuple[slice, Floats]]:
    """The file's one animation at the score's frames, a block at a time, as the world matrices of its nodes."""
    (animation,), skeleton, frames = document.animations, document.model.skeleton, scene.score.frames
    for first in range(0, frames, BLOCK_FRAMES):
        block = slice(first, min(first + BLOCK_FRAMES, frames))
        times = np.arange(first, block.stop, dtype=np.float64) * scene.dt
        known = None if first else opening
        yield block, skeleton.world(*animation.poses(skeleton, times, KEY_ROUNDING_S)) if known is None else known


def _traced(performance: Performance, worlds: Iterator[tuple[slice, Floats]]) -> tuple[Floats, NDArray[np.float32]]:
    """The scene's nodes. Those of a stand-in are not in the file: they are read from the character's own bones."""
    scene, numbers = performance.scene, written_nodes(performance)
    frames, nodes = scene.score.frames, len(scene.names)
    carriers, within = [numbers.get(node, 0) for node in range(nodes)], np.tile(np.eye(4), (nodes, 1, 1))
    for placed in (each for each in performance.placed if each.name in scene.players):
        player = scene.players[placed.name]
        for role, anchor in player.casting.anchors.items() if player.casting else ():
            carriers[player.roles[role]] = numbers[placed.first + anchor.node]
            within[player.roles[role], :3] = np.transpose(anchor.frame)
    points, axes = np.empty((frames, nodes, 3)), np.empty((frames, nodes, 3, 3), dtype=np.float32)
    for block, world in worlds:
        own = world[:, carriers] @ within if performance.placed else world[:, :nodes]
        points[block], axes[block] = own[..., :3, 3], own[..., :3, :3]
    return points, axes


def _chain(
    scene: Scene,
    performance: Performance,
    points: Floats,
    axes: NDArray[Any],
    actor: str,
    limb: LimbPlan,
    plants: list[Plant],
) -> Chain:
    player = scene.players[actor]
    nodes = player.limbs[limb.name]
    own = tuple(plant for plant in plants if plant.node == scene.names[nodes.end])
    planted = np.zeros(len(points), dtype=np.bool_)
    for plant in own:
        planted[plant.first : plant.last + 1] = True
    residual = np.linalg.norm(points[:, nodes.end] - performance.tracks[actor, limb.name].targets, axis=-1)
    girdle = axes[:, player.roles["hips" if limb.name.endswith(("foot", "hind")) else "chest"]]
    upper, lower = points[:, nodes.middle] - points[:, nodes.root], points[:, nodes.wrist] - points[:, nodes.middle]
    hinge = np.cross(upper, lower)
    if nodes.walks:  # a knee's hinge points to the body's left and an elbow's to its right, however the leg is swung
        bent, wanted = hinge, limb.bends * girdle[..., 0]
    else:
        arm = (upper + lower) / np.linalg.norm(upper + lower, axis=-1, keepdims=True)
        x, y, z = np.einsum("fij,fi->jf", girdle, arm)
        bent, wanted = np.cross(arm, hinge), np.einsum("fij,jf->fi", girdle, elbow_direction((x, y, z), limb.side))
    sizes = np.linalg.norm(bent, axis=-1) * np.linalg.norm(wanted, axis=-1)
    side = np.sum(bent * wanted, axis=-1) / np.maximum(sizes, 1e-30)
    return Chain(actor, limb, nodes, own, planted, residual, slip(points[:, nodes.end], own), side)
