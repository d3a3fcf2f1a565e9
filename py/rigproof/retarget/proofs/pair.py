"""What the proofs are given: a source, and its clip on a character as that was written and read back."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rigproof.contacts.findings import stretches
from rigproof.contacts.footwork import Footwork
from rigproof.contacts.root_motion import measure_seam
from rigproof.findings import Finding
from rigproof.maths.arrays import Floats
from rigproof.maths.graph import Ints
from rigproof.model import Clip, Marker
from rigproof.retarget.shape import Shape
from rigproof.retarget.skin import Placed
from rigproof.retarget.source import Source
from rigproof.retarget.target import Target
from rigproof.rig.rig import Rig

SHORT = 300  # frames: below this, one pass over the whole skeleton is quicker than several over parts of it


@dataclass(frozen=True, eq=False)
class Pair:
    source: Source
    target: Target
    clip: Clip  # frame for frame with the source's
    belt: Floats  # (frames, 3), in metres: how far a game carries the character, by the speed that was reported
    holds: bool = False  # a prop, so its arms do not follow the source

    @property
    def shape(self) -> Shape:
        return self.target.shape

    @property
    def rig(self) -> Rig:
        return self.shape.rig

    @property
    def scale(self) -> float:
        return self.target.bones.leg / self.source.motion.bones.leg

    @property
    def floor(self) -> float:
        return self.target.floor if self.rig.floor is None else self.rig.floor

    @cached_property
    def placed(self) -> Placed:
        """The main joints, the limbs and the soles, in every frame. Of a short clip, all that `skinned` needs too."""
        bones, shape = self.target.bones, self.shape
        nodes = {bones[name].node for role in bones.ends for name in bones.of_limb(role)} | {*self.rig.main_joints}
        nodes |= {node for sole in shape.soles.values() for node in sole.nodes.tolist()}
        nodes |= {limb.end.node for limb in self.rig.limbs}
        return Placed.of(self.rig, self.clip, nodes | shape.nodes if self.clip.frames < SHORT else nodes)

    def skinned(self, frames: Ints) -> Placed:
        """Every node that carries the body's mesh, in some frames."""
        if self.clip.frames < SHORT:
            return self.placed.during(frames)
        return Placed.of(self.rig, self.clip, self.shape.nodes, frames)

    @cached_property
    def work(self) -> Footwork:
        """The character's joints in the source's place. Its feet and supports are still the source's."""
        was, rig = self.source.footwork, self.rig
        paths = np.array([self.placed.marker(Marker(node)) for node in rig.main_joints])
        work = replace(was, rig=rig, clip=self.clip, paths=paths)
        return replace(work, loop=was.loop and measure_seam(paths[:, was.start :], work.hips[was.start :]))


def worst_of(
    id: str, values: dict[str, Floats], limit: float, unit: str, passed: str, failed: str, cure: str
) -> Finding:
    """Of a measure in each frame, by the name of its bone. `failed` has a place for its {frames} and its {node}."""
    table = np.nan_to_num(np.array(list(values.values())), nan=np.inf)
    row, frame = divmod(int(table.argmax()), table.shape[1])
    node, over = list(values)[row], table.max(axis=0) > limit
    message = failed.format(frames=stretches(over), node=f'"{node}"') if over.any() else passed
    return Finding.at_most(id, table[row, frame], limit, message, unit=unit, cure=cure, frame=frame, node=node)
