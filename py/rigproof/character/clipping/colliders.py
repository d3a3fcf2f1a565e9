"""Colliders fitted to the skinned volume of a body's parts.

A player collides only a chain's joints, so a limb slips between two chains however well its capsule fits. A broad
collider has the same surface where it faces its one chain, but a far larger radius, sunk into the body behind.
The chain cannot slide round it, and carries the cloth over the limb.
"""

from dataclasses import dataclass

import numpy as np

from rigproof.character.character import Character
from rigproof.character.clipping.garment_split import PARTS, Outfit
from rigproof.maths.arrays import Floats, dots, lengths, units
from rigproof.model.springs import Collider, Point
from rigproof.rig.capsule_fit import fit_capsule, fitted_line, slices

_NEXT = {"UpperLeg": "LowerLeg", "LowerLeg": "Foot", "UpperArm": "LowerArm", "LowerArm": "Hand"}


@dataclass(frozen=True, eq=False)
class Part:
    """The skinned volume that one role carries, at rest in the world."""

    role: str
    node: int
    axis: Floats
    points: Floats


@dataclass(frozen=True, eq=False)
class Rod:
    """A capsule at rest in the world."""

    ends: Floats  # (2, 3)
    radius: float

    def gaps(self, points: Floats) -> tuple[Floats, Floats]:
        """How far outside it each point is, and how far along it, from 0 to 1."""
        span = self.ends[1] - self.ends[0]
        along = np.clip((points - self.ends[0]) @ span / max(float(span @ span), 1e-30), 0, 1)
        return lengths(points - self.ends[0] - along[:, None] * span) - self.radius, along

    def on(self, node: int, world: Floats, hit_radius: float) -> Collider:
        """A player adds the joint's hit radius, so that is taken off."""
        start, end = (_point(np.linalg.solve(world[node], (*end, 1.0))) for end in self.ends)
        return Collider(node, round(max(self.radius - hit_radius, 0.0), 6), start, None if start == end else end)


def parts_of(character: Character, outfit: Outfit) -> list[Part]:
    corners, found = outfit.rest[outfit.body], []
    for number, role in enumerate(PARTS):
        own = corners[outfit.parts[outfit.body[:, 0]] == number]
        if len(own) and abs(np.linalg.det(character.rest.world[character.roles[role]])) > 1e-30:
            thirds = [(2 * own + np.roll(own, turn, axis=1)) / 3 for turn in (1, 2)]  # a limb may be one long quad
            points = np.concatenate([own, *thirds]).reshape(-1, 3)
            found.append(Part(role, character.roles[role], _axis(character, role, points), points))
    return found


def fitted(part: Part, margin: float) -> Rod:
    """Through the middle of the skinned volume, and as thick as most of it."""
    ends, radius = fit_capsule(part.points, part.axis)
    return Rod(ends, radius + margin)


def broad(part: Part, facing: Floats, radius: float, margin: float) -> Rod:
    """As near as it can lie on the side `facing`, while it holds all the skinned volume."""
    snug = fitted(part, 0.0)
    facing = units(facing - (facing @ part.axis) * part.axis)
    along, offsets, reach = part.points @ part.axis, part.points - snug.ends.mean(axis=0), snug.ends @ part.axis
    aside = offsets @ np.cross(part.axis, facing)
    radius = max(radius, 1.3 * float(np.abs(aside).max()))
    least = offsets @ facing - np.sqrt(radius**2 - aside**2)  # where the middle must be, to hold each point
    peaks = np.array([own[least[own].argmax()] for own in slices(np.clip(along, *reach))])
    rise = fitted_line(along[peaks], least[peaks, None], np.array([0.0, 1.0]))[:, 0] @ (-1.0, 1.0)
    slope = float(np.clip(rise, -0.2, 0.2))
    out = (least - slope * np.clip(along, *reach)).max() + slope * reach
    ends = snug.ends.mean(axis=0) + (reach - reach.mean())[:, None] * part.axis + out[:, None] * facing
    return Rod(ends, radius + margin)


def clear_of(rod: Rod, joints: Floats, facing: Floats | None = None) -> Rod:
    """Moved back from `facing`, or else made thinner, until it leaves the joints where they rest."""
    if facing is None:
        return Rod(rod.ends, rod.radius + min(float(rod.gaps(joints)[0].min()), 0.0))
    for _ in range(24):
        gaps, along = rod.gaps(joints)
        worst = int(gaps.argmin())
        if gaps[worst] >= 0:
            return rod
        weights = np.array([1 - along[worst], along[worst]])
        rod = Rod(rod.ends + (1.02 * gaps[worst] * weights / dots(weights, weights))[:, None] * facing, rod.radius)
    return clear_of(rod, joints)


def _axis(character: Character, role: str, points: Floats) -> Floats:
    """A limb's is its bone; a hand's or foot's is its greatest extent; the trunk's is up."""
    at, roles = character.rest.at, character.roles
    for name, following in _NEXT.items():
        if role.endswith(name) and (end := role.replace(name, following)) in roles:
            bone = at[roles[end]] - at[roles[role]]
            if bone.any():
                return units(bone)
    if role.endswith(("Foot", "Hand")):
        return np.asarray(np.linalg.eigh(np.cov(points.T))[1][:, -1])
    return character.rig.up


def _point(values: Floats) -> Point:
    x, y, z = values[:3].round(6).tolist()
    return x, y, z
