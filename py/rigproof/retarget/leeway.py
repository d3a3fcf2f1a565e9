"""How far a limb may be turned before its pose is no longer its source's."""

from dataclasses import dataclass, replace

import numpy as np

from rigproof.maths.arrays import Floats, dots, lengths, units
from rigproof.maths.graph import Ints
from rigproof.maths.series import median
from rigproof.retarget.turns import at_most, matrices
from rigproof.rig.motion import Motion
from rigproof.rig.posed import Posed, turned

NEAR_DEG = 3.0  # a frame in which a bone is no farther than this above its median may come to set that median


@dataclass(frozen=True, eq=False)
class Leeway:
    bones: Floats  # (bones, frames, 3); none if the source has no such limb
    sources: Floats  # likewise, unit
    stretch: Floats  # (3, 3): an uneven scale that the body is seen under
    usual_deg: float  # of a bone from its source, as a median

    @classmethod
    def of(cls, posed: Posed, motion: Motion, role: str, stretch: Floats, usual_deg: float) -> "Leeway":
        names = [name for name in posed.bones.of_limb(role) if name != role]
        if role not in motion.ends or any(name not in motion.joints for name in names):
            return cls(none := np.zeros((0, *posed.hips.shape)), none, stretch, usual_deg)
        now = np.diff([*map(posed.joint, names), posed.end(role)], axis=0)
        was = np.diff([*(motion.joints[name] for name in names), motion.ends[role]], axis=0)
        return cls(now, units(was), stretch, usual_deg)

    def during(self, frames: Ints | slice) -> "Leeway":
        return replace(self, bones=self.bones[:, frames], sources=self.sources[:, frames])

    def capped(self, turns: Floats) -> Floats:
        """So that no bone's median is over `usual_deg`, or if it is already, any farther over."""
        if not len(self.bones):
            return turns
        some = slice(0, None, len(turns) // 128 + 1)
        caps = np.linspace(1.0, 0.0, 17) * lengths(turns).max() + 1e-9
        tried = turns[some] / np.maximum(lengths(turns[some]) / caps[:, None], 1.0)[..., None]
        usual = median(self.during(some)._angles_deg(tried).T)  # (bones, caps)
        fits = (usual <= np.maximum(usual[:, -1:], self.usual_deg)).all(axis=0)
        return at_most(turns, float(np.degrees(caps[fits.argmax()])))

    def excess(self, tried: Floats) -> Floats:
        """(tries, frames), in radians: by how much each goes beyond that in the frames that set the first's median."""
        angles = self._angles_deg(tried)
        usual = np.median(angles[0], axis=-1, keepdims=True)
        counts = angles[0] <= np.maximum(usual + NEAR_DEG, self.usual_deg)
        return np.asarray(np.radians((np.maximum(angles - np.maximum(usual, self.usual_deg), 0) * counts).sum(axis=1)))

    def _angles_deg(self, tried: Floats) -> Floats:
        """(tries, bones, frames)"""
        cosines = dots(units(turned(matrices(tried)[:, None], self.bones) @ self.stretch.T), self.sources)
        return np.asarray(np.degrees(np.arccos(np.clip(cosines, -1.0, 1.0))))
