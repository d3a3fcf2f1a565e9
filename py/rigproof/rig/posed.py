"""A body posed by role in every frame of a clip, for solvers to change before it becomes local transforms."""

from collections.abc import Mapping

import numpy as np

from rigproof.maths.arrays import Floats, dots
from rigproof.model import Clip
from rigproof.rig.bones import PELVIS, Bones
from rigproof.rig.retarget import ROOT, PoseTransfer


def turned(rotations: Floats, vectors: Floats) -> Floats:
    """(frames, 3): one vector, or one for each frame, under (frames, 3, 3) rotations."""
    return np.asarray(np.einsum("...ij,...j->...i", rotations, vectors))


def between_thighs(joints: Mapping[str, Floats]) -> Floats:
    thighs = [joints[name] for name in ("leftUpperLeg", "rightUpperLeg") if name in joints] or [joints["hips"]]
    return (thighs[0] + thighs[-1]) / 2


class Posed:
    """In body space. Rotations are from the rest pose and in the world, so a bone keeps its own as its parent turns."""

    def __init__(self, bones: Bones, rotations: dict[str, Floats], hips: Floats) -> None:
        """`rotations` are (frames, 3, 3). `hips`, (frames, 3), is the path of the point between the thighs."""
        self.bones, self.rotations, self.hips = bones, rotations, hips
        self._pivot = between_thighs({name: bone.joint for name, bone in bones.by_name.items()})
        self._offsets: dict[str, Floats] = {}  # of joints from `hips`
        self._nudges: dict[str, Floats] = {}

    def joint(self, name: str) -> Floats:
        """(frames, 3)"""
        return self.hips + self._offset(name)

    def point(self, name: str, at_rest: Floats) -> Floats:
        """(frames, 3): where a bone takes a point of the rest pose, or another point in each frame."""
        return self.joint(name) + turned(self.rotation(name), at_rest - self.bones[name].joint)

    def rotation(self, name: str) -> Floats:
        """Also of a bone that is not posed, such as a finger that the source lacks."""
        return self.rotations[name] if name in self.rotations else self.rotation(self.bones[name].parent)

    def end(self, role: str) -> Floats:
        """(frames, 3): the wrist or ankle of a limb, or its tip if it has neither."""
        return (
            self.joint(role) if role in self.bones else self.point(self.bones.of_limb(role)[-1], self.bones.ends[role])
        )

    def span(self, role: str) -> Floats:
        """(frames, 3): from a limb's root to its end."""
        return self.end(role) - self.joint(self.bones.of_limb(role)[0])

    def put(self, name: str, rotation: Floats) -> None:
        """Set one bone's rotation. The bones below it move with it, and keep their own."""
        self.rotations[name] = rotation
        self._forget([*self._offsets] if name in (PELVIS, "hips") else self.bones.below(name)[1:])

    def turn(self, name: str, rotation: Floats) -> None:
        """Rotate a bone about its joint, with all the bones below it."""
        for each in self.below(name):
            self.rotations[each] = rotation @ self.rotations[each]
        self._forget(self.bones.below(name))

    def nudge(self, name: str, offset: Floats) -> None:
        """Move a joint off its place on its parent, as a leg with no knee must to shorten."""
        self._nudges[name] = self._nudges.get(name, 0.0) + offset
        self._forget(self.bones.below(name))

    @property
    def nudged(self) -> list[str]:
        return list(self._nudges)

    def below(self, name: str) -> list[str]:
        """The bone, and the posed ones that it carries."""
        return [each for each in self.bones.below(name) if each in self.rotations]

    def _forget(self, names: list[str]) -> None:
        for name in names:
            self._offsets.pop(name, None)

    def _offset(self, name: str) -> Floats:
        if name not in self._offsets:
            bone = self.bones[name]
            if name in (PELVIS, "hips"):
                offset = turned(self.rotations["hips"], bone.joint - self._pivot)
            else:
                offset = turned(self.rotation(bone.parent), bone.joint - self.bones[bone.parent].joint)
                offset += self._offset(bone.parent)
            self._offsets[name] = offset + self._nudges[name] if name in self._nudges else offset
        return self._offsets[name]


class ClipWriter:
    """Prepared once for a body, it makes clips of its poses."""

    def __init__(self) -> None:
        self._transfers: dict[tuple[tuple[str, ...], ...], PoseTransfer] = {}

    def write(self, posed: Posed, name: str, fps: float) -> tuple[Clip, PoseTransfer]:
        """The clip, and the transfer that made it, which lists the nodes that it changes."""
        bones = posed.bones
        turns = {each: posed.rotation(each) for each in (*posed.rotations, *bones.strays)}
        if (key := (tuple(turns), tuple(posed.nudged))) not in self._transfers:
            parents = {each: ROOT if each in posed.nudged else bones[each].parent for each in turns}
            nodes = {each: bones[each].node for each in turns}
            self._transfers[key] = PoseTransfer(bones.rig, bones.to_body, parents, nodes)
        translations, rotations = (transfer := self._transfers[key]).placed(turns, posed.joint)
        flips = np.where(dots(rotations[1:], rotations[:-1]) < 0, -1.0, 1.0).cumprod(axis=0)
        rotations[1:] *= flips[..., None]  # some players blend keys without looking for the shorter way
        return Clip(name, fps, translations, rotations), transfer
