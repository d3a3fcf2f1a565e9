"""Raising, lowering and tilting a whole body, so that what bears on the ground is near it before any limb bends."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rigproof.contacts.grounding.bearings import Bearing, Bearings
from rigproof.maths.arrays import Floats, lengths, turn_between, units
from rigproof.maths.transforms import UP
from rigproof.rig.bones import PELVIS
from rigproof.rig.motion import blended
from rigproof.rig.pads import Pad
from rigproof.rig.posed import Posed

TRUNK_PARTS = ("seat", "trunk", "head", "leftKnee", "rightKnee")  # IK cannot lift these out of the floor
FIRM = 30.0  # the height of a part that no limb can place counts this many times as much as a hand's or a foot's
CHEST = 3.0  # likewise a chest's, which gives way to a large head
UPRIGHT = 0.15  # of a leg: contacts that lie nearer together than this do not tilt the body
STEEPEST_TILT = 0.5  # as a slope
CLOSE_ENOUGH, STRAINED = 0.006, 0.02  # of a leg, from where a part belongs
TILT_SECONDS = 0.15  # each way
REST_SECONDS = 0.4  # each way: a seat that is down for less only rolls over the floor
CLEAR_SECONDS = 0.08  # each way: a part that would go through the floor lifts the body over this long


@dataclass(frozen=True, eq=False)
class Grounding:
    """A posed body, and the contacts that it is to keep."""

    posed: Posed
    pads: Mapping[str, Pad]
    bearings: Bearings
    scale: float  # its leg over the source's
    ground: float
    slope: Floats  # (frames, 2): how far it has been tilted so far

    @property
    def size(self) -> float:
        return self.posed.bones.rig.leg_length

    @cached_property
    def bearing(self) -> dict[str, Bearing]:
        """The parts that it has, and that are ever on the ground."""
        parts = {**self.bearings.feet, **self.bearings.others}
        return {name: each for name, each in parts.items() if name in self.pads and each.down.any()}

    @cached_property
    def shares(self) -> Floats:
        """(parts, frames): how much each of them counts in placing the body."""
        return np.array([self._share(name, each.stance) for name, each in self.bearing.items()])

    def _share(self, name: str, stance: Floats) -> Floats:
        if name.endswith("Knee"):  # a level thigh can turn to put its knee down
            thigh = self.posed.joint(name.replace("Knee", "LowerLeg")) - self.posed.joint(
                name.replace("Knee", "UpperLeg")
            )
            return np.asarray(stance**3 * (1 + FIRM * units(thigh)[:, 1] ** 4))
        return stance**3 * FIRM if name == "seat" else stance * (CHEST if name == "trunk" else 1)

    def level(self, heights: Floats) -> Floats:
        """The source's heights, for this body."""
        return self.ground + self.scale * heights

    @property
    def may_tilt(self) -> bool:
        """It bears on more than two feet."""
        return bool(self.bearing) and (
            len(self.bearings.feet) > 2 or bool(self.bearing.keys() - self.bearings.feet.keys())
        )

    def lift(self, heights: Floats) -> None:
        self.posed.hips = self.posed.hips + np.outer(heights, UP)

    def rises(self) -> Floats:
        """(parts, frames)"""
        return np.array([self.rise(name, each) for name, each in self.bearing.items()])

    def rise(self, name: str, bearing: Bearing) -> Floats:
        """(frames,): how far a part is below where it should be."""
        return self.level(bearing.height) - self.pads[name].underside(self.posed)


def fit_height(scene: Grounding, shares: Floats) -> None:
    """To the weighted mean of what its contacts ask. Between contacts it flies as the source does."""
    if scene.bearing:
        curves, total = scene.bearings.curves, shares.sum(axis=0)
        rise = curves.bridged((shares * scene.rises()).sum(axis=0) / np.maximum(total, 1e-9), total > 0.5)
        scene.lift(curves.smooth(rise))


def strained_shares(scene: Grounding) -> Floats | None:
    """Once limbs have bent, one that still misses the ground counts as firm. None if every part is in its place."""
    if not scene.bearing:
        return None
    misses = np.abs(scene.rises()) * [each.down for each in scene.bearing.values()] / scene.size
    if misses.max() < CLOSE_ENOUGH:
        return None
    is_limb = np.array([[name not in TRUNK_PARTS] for name in scene.bearing])
    strains = [scene.bearings.curves.above(np.minimum(each / STRAINED, 1.0)) for each in misses * is_limb]
    return np.asarray(scene.shares * (1 + FIRM * np.array(strains)))


def clear_floor(scene: Grounding) -> None:
    """Lifts the body out of the floor: gently, unless its seat or its back is meant to be there."""
    depth = sunk(scene)
    lift = scene.bearings.curves.above(depth, CLEAR_SECONDS)
    if lift.any() and (lying := [scene.bearing[name].weight for name in ("seat", "trunk") if name in scene.bearing]):
        lift += (np.maximum(depth, 0.0) - lift) * scene.bearings.curves.smooth(np.max(lying, axis=0), REST_SECONDS) ** 4
    scene.lift(lift)


def sunk(scene: Grounding) -> Floats:
    """(frames,): how far the trunk, head or knees are below the floor. Where it is negative, they are clear by that."""
    depth = np.full(len(scene.posed.hips), -np.inf)
    if scene.bearings.floor is not None:
        floor = scene.level(scene.bearings.floor)
        for pad in (scene.pads[name] for name in TRUNK_PARTS if name in scene.pads):
            if pad.may_reach(scene.posed, floor):
                depth = np.maximum(depth, floor - pad.underside(scene.posed))
    return depth


def tilt(scene: Grounding, shares: Floats) -> None:
    """A body on its hands or its back, or on four legs, lies along the plane that fits its contacts."""
    posed, parts = scene.posed, scene.bearing
    slope = _slope(scene, shares)
    if len(scene.bearings.feet) <= 2:  # on its feet alone, a biped stays upright
        slope *= np.minimum(shares[[name not in scene.bearings.feet for name in parts]].sum(axis=0), 1.0)[:, None]
    whole = scene.slope + slope
    slope = whole / np.maximum(lengths(whole) / STEEPEST_TILT, 1.0)[:, None] - scene.slope
    scene.slope[:] += (slope := scene.bearings.curves.smooth(slope, TILT_SECONDS))
    flat = {role: {name: posed.rotations[name] for name in posed.below(role)} for role in parts if role in posed.bones}
    posed.turn(PELVIS if PELVIS in posed.bones else "hips", turn_between(UP, units(np.insert(-slope, 1, 1.0, axis=1))))
    for role, rotations in flat.items():  # a palm or a sole on the ground stays as it lay
        for name, lying in rotations.items():
            posed.put(name, blended(posed.rotations[name], lying, parts[role].weight))


def _slope(scene: Grounding, weights: Floats) -> Floats:
    """(frames, 2), by least squares. A head or a chest that would be in the floor is a firm contact of its own."""
    names, rises = list(scene.bearing), scene.rises()
    mean = (weights * rises).sum(axis=0) / np.maximum(weights.sum(axis=0), 1e-9)
    for name in ("head", "trunk"):
        if name in scene.pads and scene.bearings.floor is not None:
            depth = scene.level(scene.bearings.floor) - scene.pads[name].underside(scene.posed)
            weight = FIRM * np.clip((depth - mean) / (2 * STRAINED * scene.size), 0.0, 1.0)
            names, rises, weights = [*names, name], np.vstack([rises, depth]), np.vstack([weights, weight])
    places = np.array([_place(scene, name) for name in names])
    offsets = places - np.einsum("pf,pfi->fi", weights / np.maximum(weights.sum(axis=0), 1e-9), places)
    spread = np.einsum("pf,pfi,pfj->fij", weights, offsets, offsets) + (UPRIGHT * scene.size) ** 2 * np.eye(2)
    return np.asarray(np.linalg.solve(spread, np.einsum("pf,pfi->fi", weights * rises, offsets)[..., None])[..., 0])


def _place(scene: Grounding, name: str) -> Floats:
    """(frames, 2): where a part is over the ground."""
    pad = scene.pads[name]
    return scene.posed.point(pad.centre, pad.at_rest.mean(axis=0))[:, ::2]
