"""A clip analysed once, for any number of characters."""

from dataclasses import dataclass, replace

from rigproof.contacts.edits import Edits
from rigproof.contacts.footwork import Footwork, find_footwork
from rigproof.contacts.grounding.bearings import Bearings, find_bearings
from rigproof.contacts.grounding.feet import with_true_feet
from rigproof.contacts.root_conversion import root_path
from rigproof.maths.arrays import Floats
from rigproof.model import Clip
from rigproof.retarget.shape import Shape
from rigproof.retarget.touches import Touch, find_touches
from rigproof.rig.bones import Bones
from rigproof.rig.measure_bones import measure_bones
from rigproof.rig.motion import Motion, read_motion
from rigproof.rig.rig import Rig


@dataclass(frozen=True, eq=False)
class Source:
    """It can be pickled. Paths are (frames, 3), in body space: see `Bones`."""

    footwork: Footwork  # its plants, other contacts, ground and loop
    motion: Motion  # its pose by role
    bearings: Bearings  # what its ground contacts ask of any body
    root: Floats  # the root motion that is in `motion`
    touches: tuple[Touch, ...] = ()  # of its hands on each other and on its body

    @property
    def belt(self) -> Floats:
        """The root motion that a clip in place leaves out."""
        return self.bearings.belt

    @property
    def rig(self) -> Rig:
        return self.footwork.rig

    @property
    def clip(self) -> Clip:
        return self.footwork.clip

    def with_touches(self, shape: Shape) -> "Source":
        """With those that its own body's `shape` shows."""
        return replace(self, touches=find_touches(self.footwork, self.motion, shape))


def analyse(rig: Rig, clip: Clip, edits: Edits | None = None, bones: Bones | None = None) -> Source:
    """`bones`, from `measure_bones(rig)`, saves measuring them again for each clip of a library."""
    bones, work = bones or measure_bones(rig), find_footwork(rig, clip, edits or Edits())
    motion = read_motion(bones, clip, work.start)
    bearings = find_bearings(work, motion)
    return Source(work, with_true_feet(motion, work, bearings), bearings, root_path(work) @ bones.heading)
