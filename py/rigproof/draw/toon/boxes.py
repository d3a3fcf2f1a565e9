"""Boxes in the world."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from rigproof.maths.arrays import Floats
from rigproof.model.solids import Box, srgb

FARTHEST_M = 1e4
SAME_PLACE_M = 1e-6

SUBPIXELS = np.array([(-0.125, -0.375), (0.375, -0.125), (0.125, 0.375), (-0.375, 0.125)], dtype=np.float32)
_NORMALS = np.concatenate([np.eye(3), -np.eye(3)])
_ACROSS = np.roll(_NORMALS, 1, axis=1)
_ALONG = np.cross(_NORMALS, _ACROSS)
_CORNERS = np.stack([_NORMALS + a * _ACROSS + b * _ALONG for a, b in ((-1, -1), (1, -1), (1, 1), (-1, 1))], axis=1)


@dataclass(frozen=True, eq=False)
class Boxes:
    centres: Floats  # (boxes, 3)
    axes: Floats  # (boxes, 3, 3): each box's own axes, as rows
    halves: Floats  # (boxes, 3)
    colours: Floats  # (boxes, 3)

    @classmethod
    def posed(cls, boxes: Sequence[Box], world: Floats) -> "Boxes":
        matrices = world[np.array([box.node for box in boxes], dtype=np.intp)]
        local, sizes, colours = (
            np.array(rows, dtype=np.float64).reshape(-1, 3)
            for rows in ([b.centre for b in boxes], [b.size for b in boxes], [srgb(b.colour) for b in boxes])
        )
        centres = np.einsum("bij,bj->bi", matrices[:, :3, :3], local) + matrices[:, :3, 3]
        return cls(centres, matrices[:, :3, :3].transpose(0, 2, 1), sizes / 2, colours)

    def joined(self, other: "Boxes") -> "Boxes":
        return Boxes(*(np.concatenate([getattr(self, part.name), getattr(other, part.name)]) for part in fields(self)))

    def fused(self) -> "Boxes":
        """The same volume in fewer boxes: each run of boards that lie side by side becomes one."""
        kept: list[int] = []
        centres, halves = self.centres.copy(), self.halves.copy()
        for box in range(len(centres)):
            if kept and np.array_equal(self.axes[box], self.axes[last := kept[-1]]):
                apart = self.axes[box] @ (centres[box] - centres[last])
                along = np.abs(apart) > SAME_PLACE_M
                wanted = np.where(along, np.abs(apart) - halves[last], halves[last])
                if along.sum() == 1 and np.abs(wanted - halves[box]).max() < SAME_PLACE_M:
                    centres[last] += (np.sign(apart) * along * halves[box]) @ self.axes[box]
                    halves[last] += along * halves[box]
                    continue
            kept.append(box)
        return Boxes(centres[kept], self.axes[kept], halves[kept], self.colours[kept])

    @cached_property
    def normals(self) -> Floats:
        """(boxes, 6, 3)."""
        return _NORMALS @ self.axes

    @cached_property
    def corners(self) -> Floats:
        """(boxes, 6, 4, 3), anticlockwise round each face as seen from outside."""
        return np.asarray((_CORNERS * self.halves[:, None, None]) @ self.axes[:, None] + self.centres[:, None, None])
