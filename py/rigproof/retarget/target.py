"""A character prepared once, for any number of clips."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from rigproof.retarget.shape import Shape, measure_shape
from rigproof.rig.bones import Bones
from rigproof.rig.measure_bones import measure_bones
from rigproof.rig.pads import Pad, floor_of, measure_pads
from rigproof.rig.posed import ClipWriter
from rigproof.rig.rest_pose import RestPose
from rigproof.rig.rig import Rig


@dataclass(frozen=True, eq=False)
class Target:
    """It can be pickled."""

    rig: Rig
    rest: RestPose  # its mesh
    bones: Bones
    pads: Mapping[str, Pad]  # the parts of its mesh that may bear on the ground
    floor: float  # the height that it stands on, in metres
    writer: ClipWriter = field(default_factory=ClipWriter)

    @cached_property
    def shape(self) -> Shape:
        return measure_shape(self.rig, self.rest.model)


def prepare(rig: Rig, rest: RestPose) -> Target:
    """Of a biped or a quadruped, as `Character.rig` and `Character.rest` give it."""
    bones = measure_bones(rig, rest)
    pads = measure_pads(bones, rest)
    return Target(rig, rest, bones, pads, floor_of(pads, bones))
