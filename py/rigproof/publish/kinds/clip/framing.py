"""How a clip is framed on its page: how much room its figures need, and which way they face."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rigproof.contacts.playback import Playback
from rigproof.formats.gltf import GltfDocument
from rigproof.jobs.clip_files import ClipFile
from rigproof.jobs.playback import Motion, Take, take_of
from rigproof.maths.arrays import lengths
from rigproof.model import Clip, Marker, Model
from rigproof.publish.kinds.clip.analysis import AnalysedClip
from rigproof.rig.rig import Rig

HEADROOM = 0.2  # of a leg: the headroom that a bare skeleton needs above its highest joint
SAMPLES = 2000  # of a long clip's frames or a large mesh's vertices, to find how much room it needs
SCENERY = 2.0  # times a skeleton's extent: no part of a body is farther from its nearest joint


@dataclass(frozen=True)
class MeshExtent:
    """How far a file's meshes reach beyond its joints, in metres. A cartoon's head may be half of its height."""

    above: float = 0.0
    beside: float = 0.0
    scenery: bool = False  # the meshes include scenery, which would hide the figures


@dataclass(frozen=True, eq=False)
class Staging(Motion):
    """A clip with the room that a camera must leave for it."""

    bulk: MeshExtent = MeshExtent()

    @cached_property
    def room(self) -> tuple[float, float]:
        """How far from the followed point the bodies go, upwards and sideways, in all but a few frames."""
        frames = slice(self.lead.start, None, math.ceil(len(self.followed) / SAMPLES))
        joints = np.concatenate([play.joints[frames] for play in self.takes[0].rigs], axis=1)
        about = joints + (self.carried - self.followed)[frames, None]
        reaches = np.quantile([about[..., 1].max(axis=1), lengths(about[..., ::2]).max(axis=1)], 0.97, axis=1)
        tall, leg = float(reaches[0]) + max(self.bulk.above, HEADROOM * self.lead.leg), self.lead.leg
        return max(tall, leg), max(float(reaches[1]) + self.bulk.beside, 0.5 * leg, 0.35 * tall)

    def heading(self, frame: int) -> float:
        """The way that the first figure faces, in radians from +Z toward +X."""
        roles, joints = self.lead.roles, self.lead.joints[frame]
        if "leftUpperLeg" not in roles or "rightUpperLeg" not in roles:
            return 0.0
        x, _, z = joints[roles["leftUpperLeg"]] - joints[roles["rightUpperLeg"]]
        return math.atan2(-z, x)


def stage(analysed: AnalysedClip, opened: ClipFile, bulk: MeshExtent) -> Staging:
    if not opened.rigs:
        return _legless(opened, opened.clip(opened.names.index(analysed.name)))
    versions = filter(None, (analysed.before, [each.after for each in analysed.locks]))
    takes = [take_of([report.work for report in reports if report.work]) for reports in versions]
    return Staging(opened.skeleton, opened.rigs[0].basis, takes, bulk)


def mesh_extent(model: Model, rigs: Sequence[Rig]) -> MeshExtent:
    if not rigs:
        return MeshExtent()
    world, basis = model.skeleton.world(), rigs[0].basis
    bodies = [world[list(rig.nodes), :3, 3] @ basis.T for rig in rigs]
    joints, extent = np.concatenate(bodies), max(float(np.ptp(body, axis=0).max()) for body in bodies)
    above, beside, scenery = 0.0, 0.0, False
    for mesh in model.meshes:
        points = mesh.skinned(world) @ basis.T
        if not len(points):
            continue
        offsets = points[:: math.ceil(len(points) / SAMPLES), None] - joints
        if lengths(offsets).min(axis=1).max() > SCENERY * extent:
            scenery = True
        else:
            above = max(above, float(points[:, 1].max() - joints[:, 1].max()))
            beside = max(beside, float(np.median(lengths(offsets[..., ::2]).min(axis=1))))
    return MeshExtent(scenery=True) if scenery else MeshExtent(above, beside)


def _legless(opened: ClipFile, clip: Clip) -> Staging:
    """A clip with no legs to measure can still be played. Half of its extent stands in for the leg length."""
    skeleton, basis = opened.skeleton, opened.upright * opened.metres
    skins = opened.document.skins if isinstance(opened.document, GltfDocument) else ()
    skinned = {node for skin in skins for node in skin.joint_nodes.tolist()}
    nodes = [node for node in skeleton.order if node in skinned or not skinned]
    place = {node: index for index, node in enumerate(nodes)}
    joints = clip.trace(skeleton, [*map(Marker, nodes)], basis).swapaxes(0, 1)
    play = Playback(
        fps=clip.fps,
        start=0,
        nodes=tuple(nodes),
        names=tuple(skeleton.names[node] for node in nodes),
        parents=tuple(place.get(skeleton.parents[node], -1) for node in nodes),
        roles={},
        joints=joints,
        feet={},
        ground=min(float(joints[..., 1].min()), 0.0),
        root_velocity=np.zeros(3),
        leg=float(np.ptp(joints[0], axis=0).max()) / 2 or 1.0,
        max_drift=0.0,
    )
    return Staging(skeleton, basis, [Take(clip, [play])])
