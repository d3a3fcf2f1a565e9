"""Parts on their guide beside the puppet that they make. Moving or turning a part chooses its anchor again."""

import math
from dataclasses import replace
from typing import Any

from rigproof.cutout import affine
from rigproof.cutout.anchor import Bounds, on_guide
from rigproof.cutout.mounting import Mount, judge, mount_part
from rigproof.cutout.puppet import SPREAD_GUIDE, STANDING, on_screen, pose, view_box
from rigproof.formats.stk import Drawing, Part, Point
from rigproof.jobs.mount import mount_drawing
from rigproof.kinematics.rotations import Floats

PUPPET_SCALE = 0.62  # beside the guide, whose parts have to be big enough for a finger


class CutoutScene:
    """Points are in the picture's own pixels. `view` serves the page's first picture and every later one."""

    def __init__(self, drawing: Drawing) -> None:
        report = mount_drawing(drawing)
        self._guide, self._first = report.guide, report.mounts
        self._mounts = dict(report.mounts)
        self.bones, self._standing = pose(report.guide, SPREAD_GUIDE), pose(report.guide, STANDING)
        placed = [(mount.part, self._placed(mount)) for mount in self._mounts.values()]
        mounted = [
            (self._mounts[name].part, matrix) for name, matrix in on_screen(self._mounts, self._standing).items()
        ]
        left, top, width, height = view_box(placed, self.bones.values())
        puppet_left, puppet_top, puppet_width, puppet_height = view_box(mounted, self._standing.values())
        scale = min(PUPPET_SCALE, height / puppet_height)
        self._beside = (
            affine.shift(left + width, top + height - scale * puppet_height)
            @ affine.stretch(scale, scale)
            @ affine.shift(-puppet_left, -puppet_top)
        )
        self.box = (left, top, width + scale * puppet_width, height)

    def drag(self, name: str, x: float, y: float) -> None:
        """Put the part's centre at this point, or as near as stays in the picture."""
        left, top, width, height = self.box
        joint = self.bones[name].joint
        offset = (min(max(x, left), left + width) - joint[0], min(max(y, top), top + height) - joint[1])
        self._remount(replace(self._mounts[name].part, guide_offset=offset))

    def turn(self, name: str, degrees: float) -> None:
        part = self._placed_part(self._mounts[name])
        self._remount(replace(part, rotation=(part.rotation + degrees) % 360))

    def reset(self) -> None:
        self._mounts = dict(self._first)

    def view(self) -> dict[str, dict[str, Any]]:
        """By part, in the order in which to paint them."""
        mounted = on_screen(self._mounts, self._standing)
        return {name: self._part_view(self._mounts[name], self._beside @ matrix) for name, matrix in mounted.items()}

    def _remount(self, part: Part) -> None:
        self._mounts[part.name] = mount_part(part, self._guide[part.name])

    def _placed_part(self, mount: Mount) -> Part:
        """A part from an old file has no placement. It is shown centred on its bone, turned as the artist left it."""
        if mount.part.guide_offset is not None:
            return mount.part
        bounds = Bounds.of(mount.part)
        seat = affine.apply(affine.onto_y(self._guide[mount.part.name].direction).T, mount.joint_end)
        end = affine.apply(on_guide(mount.part, bounds), mount.anchor.joint_point)
        reach = math.hypot(*end)
        x, y = self._guide[mount.part.name].direction
        return replace(mount.part, guide_offset=(seat[0] + reach * x, seat[1] + reach * y))

    def _placed(self, mount: Mount) -> Floats:
        part = self._placed_part(mount)
        return affine.shift(*self.bones[part.name].joint) @ on_guide(part, Bounds.of(part))

    def _part_view(self, mount: Mount, mounted: Floats) -> dict[str, Any]:
        placed, finding = self._placed(mount), judge(mount)
        joint, end = self.bones[mount.part.name].joint, affine.apply(placed, mount.anchor.joint_point)
        return {
            "placed": affine.to_svg(placed),
            "mounted": affine.to_svg(mounted),
            "centre": _rounded(affine.apply(placed, Bounds.of(mount.part).centre)),
            "joint": _rounded(joint),
            "joint_end": _rounded(end),
            "end": mount.anchor.end,
            "residual": math.dist(end, joint),
            "status": finding.status,
            "message": finding.message,
        }


def _rounded(point: Point) -> Point:
    return round(point[0], 2), round(point[1], 2)
