"""A clip analysed once, for any number of characters."""

from dataclasses import dataclass

from rigproof.contacts.edits import Edits
from rigproof.contacts.footwork import Footwork, find_footwork
from rigproof.contacts.root_conversion import belt_path, root_path
from rigproof.maths.arrays import Floats
from rigproof.model import Clip
from rigproof.rig.bones import Bones, measure_bones
from rigproof.rig.motion import Motion, read_motion
from rigproof.rig.rig import Rig


@dataclass(frozen=True, eq=False)
class Source:
    """It can be pickled. Paths are (frames, 3), in body space: see `Bones`."""

    footwork: Footwork  # its plants, other contacts, ground and loop
    motion: Motion  # its pose by role
    root: Floats  # the root motion that is in `motion`
    belt: Floats  # the root motion that a clip in place leaves out

    @property
    def rig(self) -> Rig:
        return self.footwork.rig

    @property
    def clip(self) -> Clip:
        return self.footwork.clip


def analyse(rig: Rig, clip: Clip, edits: Edits | None = None, bones: Bones | None = None) -> Source:
    """`bones`, from `measure_bones(rig)`, saves measuring them again for each clip of a library."""
    bones, work = bones or measure_bones(rig), find_footwork(rig, clip, edits or Edits())
    motion = read_motion(bones, clip, work.start)
    return Source(work, motion, root_path(work) @ bones.heading, belt_path(work) @ bones.heading)
