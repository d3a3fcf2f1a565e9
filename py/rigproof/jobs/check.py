"""The character check: a file's bytes in, a report out."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from rigproof.character.character import Character
from rigproof.character.checks.structure import Fault, find_faults
from rigproof.character.gate import DEEP_IDS, Severity, Verdict, judge, verdict_on
from rigproof.character.reading import read_character
from rigproof.errors import ArgumentError, InputError
from rigproof.findings import Finding
from rigproof.formats.gltf import Decoders, Fetch, GltfDocument
from rigproof.formats.gltf.vrm import Vrm
from rigproof.formats.input_file import InputFile
from rigproof.formats.roster import Expected
from rigproof.jobs.deep import run_deep
from rigproof.maths.axes import forward_axis, nearest_axis
from rigproof.model import Model
from rigproof.rig.bone_map.legs import BearingLeg
from rigproof.rig.bone_map.resolve import BoneMap
from rigproof.rig.rest_pose import RestPose
from rigproof.rig.roles import BodyType, Role, known_roles
from rigproof.rig.sidecar import Sidecar, read_sidecar, sidecar_file
from rigproof.rig.size import extents


@dataclass(frozen=True)
class CharacterReport:
    """What could not be measured is None."""

    file: str
    verdict: Verdict
    summary: str  # the verdict in a sentence or two
    findings: tuple[Finding, ...]
    body: BodyType | None = None
    up: str | None = None  # the nearest world axis, as "+Y"
    facing: str | None = None  # likewise, as the character lies in its file
    forward: str = "+Z"  # the way that it should face
    height_m: float | None = None  # along its own up
    roles: Mapping[str, Role] = field(default_factory=dict)
    legs: tuple[BearingLeg, ...] = ()  # every leg that it stands on
    model: Model | None = field(default=None, compare=False, repr=False)  # its skeleton carries the roles
    severity: Severity = field(default_factory=Severity, compare=False, repr=False)
    evidence: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)  # for pictures, by finding
    character: Character | None = field(default=None, compare=False, repr=False)  # what the evidence is about

    @classmethod
    def unreadable(cls, error: InputError, file: str | None = None) -> "CharacterReport":
        """A batch's entry for a file that could not be read. Give `file` where the error is in its sidecar."""
        message = str(InputError(error.file, error.cause, place=error.place))
        return cls(file or error.file, "unreadable", str(error), (Finding("read", "fail", message, cure=error.cure),))

    def with_findings(self, findings: Iterable[Finding]) -> "CharacterReport":
        """The report with other findings, such as waived ones, and the verdict and summary that follow from them."""
        findings = tuple(findings)
        if self.verdict == "unreadable":
            return replace(self, findings=findings)
        verdict, summary = verdict_on(findings, self.severity)
        return replace(self, verdict=verdict, summary=summary, findings=findings)

    def to_json(self) -> dict[str, Any]:
        return {
            "file": self.file,
            "verdict": self.verdict,
            "summary": self.summary,
            "body": self.body,
            "up": self.up,
            "facing": self.facing,
            "forward": self.forward,
            "height_m": None if self.height_m is None else float(f"{self.height_m:.6g}"),
            "roles": {name: asdict(role) for name, role in self.roles.items()},
            "findings": [finding.to_json() for finding in self.findings],
        }


def expect(height: float | None, forward: str | None, roles: Collection[str] = ()) -> Expected:
    """The arguments of `check` and `fix` that say what the character should be. Raises ArgumentError."""
    if height is not None and not 0 < height < math.inf:
        raise ArgumentError(f"height must be a positive number of metres, not {height}")
    return Expected(height, None if forward is None else forward_axis(forward), known_roles(roles))


@dataclass(frozen=True, eq=False)
class Examination:
    """A report, with what it was measured on."""

    report: CharacterReport
    document: GltfDocument
    rest: RestPose
    bone_map: BoneMap
    faults: list[Fault]
    character: Character

    def deepened(self, names: Collection[str] = DEEP_IDS) -> "Examination":
        """With these of the deep findings measured, and their evidence in the report."""
        outcomes = {name: run_deep(name, self.character) for name in DEEP_IDS if name in names}
        evidence = {name: each.evidence for name, each in outcomes.items() if each.evidence is not None}
        findings = (outcomes[each.id].finding if each.id in outcomes else each for each in self.report.findings)
        report = replace(self.report, character=self.character, evidence={**self.report.evidence, **evidence})
        return replace(self, report=report.with_findings(findings))


def check(
    data: bytes,
    file: str,
    *,
    fetch: Fetch | None = None,
    decoders: Decoders | None = None,
    sidecar: bytes | None = None,
    height: float | None = None,
    forward: str | None = None,
    required_roles: Collection[str] = (),
    deep: bool = False,
) -> CharacterReport:
    """Check a .glb, .gltf, .vrm or .fbx. Raises InputError where it or its sidecar cannot be read.

    data, file: its bytes, and its name for messages.
    fetch: gives the bytes of a buffer or texture by its relative path. decoders: for Draco, meshopt and FBX.
    sidecar: the bytes of its NAME.rig.json.
    height: the height that it should have, in metres along its own up.
    forward: the world axis that it should face: +Z unless given, and for a VRM always that of its version.
    required_roles: VRM 1.0 bone names that it must have.
    deep: also measure `hold`, `cloth` and `clipping`, which take seconds and never change the verdict.
    """
    expected = expect(height, forward, required_roles)
    examined = examine_file(InputFile(data, file, fetch, decoders, sidecar), expected)
    return (examined.deepened() if deep else examined).report


def examine_file(source: InputFile, expected: Expected) -> Examination:
    document = source.gltf()
    sidecar = read_sidecar(source.sidecar, sidecar_file(source.file), document.model.skeleton.names)
    return examine(document, sidecar, expected)


def examine(document: GltfDocument, sidecar: Sidecar, expected: Expected) -> Examination:
    file, model, vrm = document.file, document.model, document.vrm
    if not model.skeleton.names:
        raise InputError(
            file, "it has no nodes, so there is no character in it", "Export it with the character selected."
        )
    forward, note = _forward(vrm, expected.forward)
    rest, bone_map = read_character(document, sidecar, forward)
    faults, stance = find_faults(document, rest, bone_map), bone_map.stance
    roles = expected.required_roles or ()
    findings, severity = judge(document, rest, bone_map, faults, expected.height, forward, roles, note)
    verdict, summary = verdict_on(findings, severity)
    character = Character(document, rest, bone_map, sidecar, forward, expected)
    report = CharacterReport(
        file=file,
        verdict=verdict,
        summary=summary,
        findings=findings,
        body=bone_map.body,
        up=None if stance.up is None else nearest_axis(stance.up),
        facing=None if stance.facing is None else nearest_axis(stance.facing),
        forward=forward,
        height_m=float(extents(rest, stance)[0]),
        roles=bone_map.roles,
        legs=bone_map.legs,
        model=character.model,
        severity=severity,
    )
    return Examination(report, document, rest, bone_map, faults, character)


def _forward(vrm: Vrm | None, asked: str | None) -> tuple[str, str]:
    """A VRM faces the way of its version, whatever is asked; with a sentence that says so, where they differ."""
    if vrm is None or asked in (None, vrm.forward):
        return asked or (vrm.forward if vrm else "+Z"), ""
    version = "VRM 1.0" if vrm.version else "VRM 0.x"
    return vrm.forward, f"Facing {vrm.forward} is the convention of {version}, so it is not held to {asked}."
