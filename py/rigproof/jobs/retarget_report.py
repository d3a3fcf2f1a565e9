"""What `retarget` gives back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from rigproof.errors import InputError
from rigproof.findings import WORST_FIRST, Finding, Status, overall

FORMAT_VERSION = 1


@dataclass(frozen=True)
class RetargetedClip:
    name: str  # in the written file
    source_file: str
    source_name: str  # it differs from `name` only where that was taken
    fps: float
    frames: int
    in_place: bool
    loop: bool
    speed_m_s: float  # over the ground: of its root motion or, in place, the speed to move the character at
    events: tuple[dict[str, Any], ...] = field(repr=False)  # as they are written in the file
    findings: tuple[Finding, ...] = ()

    @property
    def status(self) -> Status:
        return overall(self.findings)

    @property
    def faults(self) -> list[str]:
        """The ids of the findings that gave it its status."""
        return list(dict.fromkeys(each.id for each in self.findings if each.status == self.status != "pass"))

    @property
    def badness(self) -> tuple[int, float]:
        """Sorts the worst first: by status, and then by how near to its limit, or how far beyond, a measure is."""
        alike = (each for each in self.findings if each.status == self.status)
        return WORST_FIRST.index(self.status), -max(((f.measured or 0) / (f.limit or 1) for f in alike), default=0.0)

    def to_json(self) -> dict[str, Any]:
        listed = {"events": list(self.events), "findings": [each.to_json() for each in self.findings]}
        return vars(self) | {"status": self.status} | listed


@dataclass(frozen=True)
class RetargetReport:
    """Of one character. With no clips it has no `data`."""

    file: str
    clips: tuple[RetargetedClip, ...] = ()
    data: bytes = field(default=b"", repr=False)  # a .glb or .vrm that needs no other file
    refused: dict[str, InputError] = field(default_factory=dict)  # by each file of clips that is of another body
    unusable: tuple[InputError, ...] = ()  # for each file or clip that is left out because of a fault
    licences: Sequence[str] = ()  # a warning for each file whose own licence forbids changes
    losses: Sequence[str] = ()  # what could not be read of the character, such as a texture, and so is not in `data`

    @property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(finding for clip in self.clips for finding in clip.findings)

    @property
    def licence(self) -> str:
        return " ".join(self.licences)

    def to_json(self) -> dict[str, Any]:
        left_out = [Finding("read", "fail", str(error)) for error in self.unusable]
        left_out += [Finding.skipped("body", str(error)) for error in self.refused.values()]
        left_out += [Finding("read", "warn", message) for message in self.losses]
        return {
            "version": FORMAT_VERSION,
            "file": self.file,
            "licence": self.licence or None,
            "clips": [clip.to_json() for clip in self.clips],
            "findings": [each.to_json() for each in left_out],
        }
