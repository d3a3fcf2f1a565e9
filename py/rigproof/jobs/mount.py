"""`rigproof mount`: mount each part of a cutout drawing on its bone."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from rigproof.cutout.anchor import has_length, is_drawn
from rigproof.cutout.guide import Bone, guide_with
from rigproof.cutout.mounting import Mount, judge, mount_part
from rigproof.errors import InputError
from rigproof.findings import Finding
from rigproof.formats.stk import Drawing, read_stk


@dataclass(frozen=True)
class MountReport:
    drawing: Drawing
    guide: Mapping[str, Bone]
    mounts: Mapping[str, Mount]
    findings: tuple[Finding, ...]

    def to_json(self) -> dict[str, Any]:
        parts = {
            name: {
                "end": each.anchor.end,
                "rule": each.anchor.rule,
                "distances": each.anchor.distances and _rounded(each.anchor.distances),
                "joint_end": _rounded(each.joint_end),
                "far_end": _rounded(each.far_end),
            }
            for name, each in self.mounts.items()
        }
        return {"version": 1, "parts": parts, "findings": [finding.to_json() for finding in self.findings]}


def _rounded(pair: tuple[float, float]) -> list[float]:
    return [round(number, 6) + 0.0 for number in pair]  # adding zero turns -0.0 into 0.0


def mount(data: bytes, file: str) -> MountReport:
    drawing = read_stk(data, file)
    if not any(map(is_drawn, drawing.parts.values())):
        raise InputError(file, "none of its parts has a point", "Draw at least one part and save again.")
    return mount_drawing(drawing)


def mount_drawing(drawing: Drawing) -> MountReport:
    guide, mounts, findings = guide_with(drawing.guide), {}, []
    for name, part in drawing.parts.items():
        label = name.replace("_", " ")
        if not is_drawn(part):
            findings.append(Finding("anchor", "skipped", f"The {label} is not drawn.", node=name))
        elif not has_length(part):
            message = f"The {label} has no length, so it cannot lie along its bone."
            findings.append(Finding("anchor", "fail", message, cure="Redraw it, or check its scale.", node=name))
        else:
            mounts[name] = mount_part(part, guide[name])
            findings.append(judge(mounts[name]))
    return MountReport(drawing, guide, mounts, tuple(findings))
