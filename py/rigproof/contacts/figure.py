"""A body as the measures of contact see it: legs, the points that each foot stands on, and the space they are in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from rigproof.kinematics import frames
from rigproof.kinematics.rotations import Floats
from rigproof.model import Clip, Skeleton

BLOCK = 2**15  # transforms posed at once, so that they stay in the cache


class Mark(NamedTuple):
    """A point that a node carries."""

    node: int
    offset: tuple[float, ...] = (0.0, 0.0, 0.0)  # in the node's frame

    @property
    def is_joint(self) -> bool:
        return not any(self.offset)


@dataclass(frozen=True)
class Leg:
    role: str  # of its foot: "leftFoot", or "leftHand" for a foreleg
    twin: str  # likewise, of the leg across from it
    hip: int
    knee: int | None
    ankle: int | None  # it may hang outside the leg
    sole: tuple[Mark, ...]  # the ball of the foot first
    tip: int | None = None  # the joint among those that lies beyond the ball
    clearance: float | None = None  # metres from the lowest of those to the ground, where a mesh shows it
    knee_side: int = 0  # +1 where the knee points forward, -1 backward; 0 where only the clip can say

    @property
    def bearing(self) -> list[bool]:
        """Which points of the sole show its height: joints, but not a tip, which capture sends through the floor."""
        return [not index or (mark.is_joint and mark.node != self.tip) for index, mark in enumerate(self.sole)]


@dataclass(frozen=True, eq=False)
class Figure:
    name: str  # "" for the only one in its file
    skeleton: Skeleton  # the whole file's, with this figure's roles
    nodes: tuple[int, ...]  # its own joints
    legs: tuple[Leg, ...]
    basis: Floats  # (3, 3), from the file's space to metres with Y up
    size: float  # the length of a leg in metres. Every limit is a share of it
    floor: float | None = None  # the height that it stands on at rest, where that is sure

    def label(self, node: int) -> str:
        return self.skeleton.names[node] or f"node {node}"

    def renumbered(self, skeleton: Skeleton, numbers: Mapping[int, int], basis: Floats, frames: Floats) -> "Figure":
        """The same body in another file. `frames` take each node's old frame to its new one."""

        def moved(leg: Leg) -> Leg:
            knee, ankle, tip = (None if node is None else numbers[node] for node in (leg.knee, leg.ankle, leg.tip))
            sole = tuple(Mark(numbers[node], tuple((frames[node] @ offset).tolist())) for node, offset in leg.sole)
            return replace(leg, hip=numbers[leg.hip], knee=knee, ankle=ankle, sole=sole, tip=tip)

        roles = {role: numbers[node] for role, node in self.skeleton.roles.items() if node in numbers}
        nodes, legs = tuple(numbers[node] for node in self.nodes), tuple(map(moved, self.legs))
        return replace(self, skeleton=replace(skeleton, roles=roles), nodes=nodes, legs=legs, basis=basis)

    def trace(self, clip: Clip, marks: Sequence[Mark]) -> Floats:
        """Paths, (marks, frames, 3), in metres with Y up."""
        return trace(self.skeleton, clip, marks, self.basis)


def trace(skeleton: Skeleton, clip: Clip, marks: Sequence[Mark], basis: Floats) -> Floats:
    """Forward kinematics of only the nodes that carry `marks`, a generation at a time and along the frames."""
    generations = _generations(skeleton, {mark.node for mark in marks})
    nodes = [node for generation in generations for node in generation]
    place = {node: index for index, node in enumerate(nodes)}
    above = np.array([place.get(skeleton.parents[node], 0) for node in nodes], dtype=np.intp)
    carriers = [place[mark.node] for mark in marks]
    apart = [index for index, mark in enumerate(marks) if not mark.is_joint]
    paths, step = np.empty((3, len(marks), clip.frames)), max(BLOCK // len(nodes), 16)
    for start in range(0, clip.frames, step):
        block = slice(start, start + step)
        scales = skeleton.scales.T[:, nodes, None] if clip.scales is None else clip.scales[block].T[:, nodes]
        local: Any = (clip.translations[block].T[:, nodes], clip.rotations[block].T[:, nodes], scales)
        posed: Floats = np.array(frames.from_transform(*local))  # (4 columns, 3, nodes, frames)
        done = len(generations[0])
        posed[:, :, :done] = np.einsum("ij,cjnf->cinf", basis, posed[:, :, :done])
        for generation in generations[1:]:
            own, done = slice(done, done + len(generation)), done + len(generation)
            outer = posed[:, :, above[own]]
            posed[:, :, own] = np.einsum("jinf,cjnf->cinf", outer[:3], posed[:, :, own])
            posed[3, :, own] += outer[3]
        paths[:, :, block] = posed[3][:, carriers]
        for index in apart:
            paths[:, index, block] += np.einsum("c,cif->if", marks[index].offset, posed[:3, :, carriers[index]])
    return paths.transpose(1, 2, 0)


def _generations(skeleton: Skeleton, wanted: set[int]) -> list[list[int]]:
    """The wanted nodes and their ancestors, by depth."""
    needed = set(wanted)
    for node in reversed(skeleton.order):
        if node in needed:
            needed.add(skeleton.parents[node])
    generations = [[node for node in sorted(needed - {-1}) if skeleton.parents[node] < 0]]
    while below := [child for node in generations[-1] for child in skeleton.children[node] if child in needed]:
        generations.append(below)
    return generations
