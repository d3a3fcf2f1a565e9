"""A cutout's puppet as the templates draw it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from rigproof.cutout import affine
from rigproof.cutout.puppet import STANDING, on_screen, pose, view_box
from rigproof.formats.stk import Drawing, Part, Point
from rigproof.jobs.mount import mount_drawing


@dataclass(frozen=True)
class FigurePart:
    part: Part
    transform: str
    joint_end: Point
    end: str


@dataclass(frozen=True)
class Figure:
    box: tuple[float, float, float, float]
    parts: Mapping[str, FigurePart]


def figure_of(drawing: Drawing) -> Figure:
    report = mount_drawing(drawing)
    bones = pose(report.guide, STANDING)
    placed = {name: (report.mounts[name], matrix) for name, matrix in on_screen(report.mounts, bones).items()}
    return Figure(
        view_box(((mount.part, matrix) for mount, matrix in placed.values()), bones.values()),
        {
            name: FigurePart(
                mount.part, affine.to_svg(matrix), affine.apply(matrix, mount.anchor.joint_point), mount.anchor.end
            )
            for name, (mount, matrix) in placed.items()
        },
    )


def unplaced(drawing: Drawing) -> Drawing:
    """The drawing as a program that ignores placements sees it."""
    return replace(drawing, parts={name: replace(part, guide_offset=None) for name, part in drawing.parts.items()})
