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

TRUNK_PARTS = ("seat", "trunk", "head", "leftKnee", "rightKnee")  # no limb can put these on the ground
FIRM = 30.0  # so the height of one of them counts this many times as much as a hand's or a foot's
UPRIGHT = 0.15  # of a leg: contacts that lie nearer together than this do not tilt the body
STEEPEST_TILT = 0.5  # as a slope
TILT_SECONDS = 0.15  # each way
CLEAR_SECONDS = 0.08  # each way: a part that would go through the floor lifts the body over this long


@dataclass(frozen=True, eq=False)
class Grounding:
    """A posed body, and the contacts that it is to keep."""

    posed: Posed
    pads: Mapping[str, Pad]
    bearings: Bearings
    scale: float  # its leg over the source's
    ground: float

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
        parts = self.bearing.items()
        return np.array([each.stance**3 * FIRM if name in TRUNK_PARTS else each.stance for name, each in parts])

    def level(self, heights: Floats) -> Floats:
        """The source's heights, for this body."""
        return self.ground + self.scale * heights

    def rise(self, name: str, bearing: Bearing) -> Floats:
        """(frames,): how far a part is below where it should be."""
        return self.level(bearing.height) - self.pads[name].underside(self.posed)


def fit_height(scene: Grounding) -> None:
    """To the weighted mean of what its contacts ask. Between contacts it flies as the source does."""
    if parts := scene.bearing:
        curves, weights = scene.bearings.curves, scene.shares
        rises, total = np.array([scene.rise(name, each) for name, each in parts.items()]), weights.sum(axis=0)
        rise = curves.bridged((weights * rises).sum(axis=0) / np.maximum(total, 1e-9), total > 0.5)
        scene.posed.hips = scene.posed.hips + np.outer(curves.smooth(rise), UP)


def settle(scene: Grounding) -> None:
    """Fits the body to its contacts by least squares, and then lifts it clear of the floor."""
    if scene.bearing and (len(scene.bearings.feet) > 2 or scene.bearing.keys() - scene.bearings.feet.keys()):
        _tilt(scene, scene.bearing, scene.shares)
        fit_height(scene)
    scene.posed.hips = scene.posed.hips + np.outer(scene.bearings.curves.above(sunk(scene), CLEAR_SECONDS), UP)


def sunk(scene: Grounding) -> Floats:
    """(frames,): how far the trunk, head or knees are below the floor. Where it is negative, they are clear by that."""
    depth = np.full(len(scene.posed.hips), -np.inf)
    if scene.bearings.floor is not None:
        floor = scene.level(scene.bearings.floor)
        for pad in (scene.pads[name] for name in TRUNK_PARTS if name in scene.pads):
            if pad.may_reach(scene.posed, floor):
                depth = np.maximum(depth, floor - pad.underside(scene.posed))
    return depth


def _tilt(scene: Grounding, parts: Mapping[str, Bearing], weights: Floats) -> None:
    """A body on its hands or its back, or on four legs, lies along the plane that fits its contacts."""
    posed, curves = scene.posed, scene.bearings.curves
    rises = [scene.rise(name, each) for name, each in parts.items()]
    places = [_place(scene, name) for name in parts]
    is_foot = np.array([name in scene.bearings.feet for name in parts])
    freedom = np.ones(len(posed.hips)) if len(scene.bearings.feet) > 2 else np.minimum(weights[~is_foot].sum(axis=0), 1)
    if (head := scene.pads.get("head")) and scene.bearings.floor is not None:  # a large one is a contact of its own
        rises.append(scene.level(scene.bearings.floor) - head.underside(posed))
        places.append(_place(scene, "head"))
        mean = (weights * rises[:-1]).sum(axis=0) / np.maximum(weights.sum(axis=0), 1e-9)
        weights = np.vstack([weights, FIRM * np.clip((rises[-1] - mean) / (0.1 * scene.size), 0.0, 1.0) ** 2])
    shares = (weights / np.maximum(weights.sum(axis=0), 1e-9))[..., None]
    offsets = np.array(places) - (shares * places).sum(axis=0)
    spread = np.einsum("pf,pfi,pfj->fij", weights, offsets, offsets) + (UPRIGHT * scene.size) ** 2 * np.eye(2)
    pull = np.einsum("pf,pfi->fi", weights * rises, offsets)
    slope = np.linalg.solve(spread, pull[..., None])[..., 0] * freedom[:, None]
    slope = curves.smooth(slope / np.maximum(lengths(slope) / STEEPEST_TILT, 1.0)[:, None], TILT_SECONDS)
    tilt = turn_between(UP, units(np.insert(-slope, 1, 1.0, axis=1)))
    flat = {role: {name: posed.rotations[name] for name in posed.below(role)} for role in parts if role in posed.bones}
    posed.turn(PELVIS if PELVIS in posed.bones else "hips", tilt)
    for role, rotations in flat.items():  # a palm or a sole on the ground stays as it lay
        for name, rotation in rotations.items():
            posed.put(name, blended(posed.rotations[name], rotation, parts[role].weight))


def _place(scene: Grounding, name: str) -> Floats:
    """(frames, 2): where a part is over the ground."""
    pad = scene.pads[name]
    return scene.posed.point(pad.centre, pad.at_rest.mean(axis=0))[:, ::2]
