"""A character prepared once, for any number of clips."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from rigproof.model import Model
from rigproof.retarget.shape import Shape, measure_shape
from rigproof.rig.bones import Bones
from rigproof.rig.measure_bones import measure_bones
from rigproof.rig.mirrored import unmirrored
from rigproof.rig.pads import Pad, floor_of, measure_pads
from rigproof.rig.posed import ClipWriter
from rigproof.rig.rest_pose import RestPose, measure_rest_pose
from rigproof.rig.rig import Rig
from rigproof.rig.stretch import stretched_nodes, unstretched


@dataclass(frozen=True, eq=False)
class Target:
    """It can be pickled."""

    rig: Rig
    rest: RestPose  # its mesh
    bones: Bones
    pads: Mapping[str, Pad]  # the parts of its mesh that may bear on the ground
    floor: float  # the height that it stands on, in metres
    even: "Target | None" = None  # of a character under an uneven scale: the same without it, which is what is posed
    writer: ClipWriter = field(default_factory=ClipWriter)

    @cached_property
    def shape(self) -> Shape:
        return measure_shape(self.rig, self.rest.model, self.rest)

    def read_back(self, written: Model) -> "Target":
        """The same character with the meshes of a written file. Its shape is measured again if they differ at all."""
        own, fields = (
            self.rest.model.meshes,
            ("positions", "triangles", "joints", "weights", "joint_nodes", "inverse_binds"),
        )
        pairs = (
            (getattr(old, name), getattr(new, name))
            for old, new in zip(own, written.meshes, strict=True)
            for name in fields
        )
        if len(own) == len(written.meshes) and all(np.array_equal(*each) for each in pairs):
            return self
        return replace(self, rest=measure_rest_pose(replace(written, skeleton=self.rest.skeleton), [self.rest.joints]))


def prepare(rig: Rig, rest: RestPose) -> Target:
    """Of a biped or a quadruped, as `Character.rig` and `Character.rest` give it."""
    rig = unmirrored(rig)
    bones = measure_bones(rig, rest)
    pads = measure_pads(bones, rest)
    return Target(rig, rest, bones, pads, floor_of(pads, bones), _even(rig, rest) if stretched_nodes(rig) else None)


def _even(rig: Rig, rest: RestPose) -> Target:
    even = unstretched(rig)
    skeleton = replace(rest.skeleton, scales=even.skeleton.scales)
    return prepare(even, measure_rest_pose(replace(rest.model, skeleton=skeleton), [rest.joints]))
