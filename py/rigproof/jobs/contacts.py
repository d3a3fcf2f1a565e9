"""`rigproof contacts`: a BVH or glTF file's bytes in; each clip's plants, their drift and the findings out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from rigproof.character.waivers import waive
from rigproof.contacts.findings import judge, root_velocity_of
from rigproof.contacts.footwork import Foot, Footwork, find_footwork
from rigproof.contacts.other_contacts import Support
from rigproof.findings import Finding
from rigproof.formats.bvh import BvhDocument
from rigproof.formats.gltf import Decoders, Fetch
from rigproof.formats.input_file import InputFile
from rigproof.formats.roster import ClipRule
from rigproof.jobs.clip_files import ClipFile, Reading, clip_names
from rigproof.jobs.clip_opening import open_as_said
from rigproof.jobs.contact_edits import EditsFile, label, write_edits
from rigproof.maths.arrays import lengths

__all__ = ["ClipReport", "ContactsReport", "clip_names", "contacts"]

FORMAT_VERSION = 1
NO_LEGS = Finding(
    "slide", "skipped", "No legs were found.", cure="If it has some, name their bones in a NAME.rig.json beside it."
)


@dataclass(frozen=True)
class ClipReport:
    """One figure in one clip."""

    name: str
    fps: float
    frames: int
    findings: tuple[Finding, ...]
    actor: str = ""  # where the file has several figures
    work: Footwork | None = field(default=None, compare=False, repr=False)  # None where there are no legs

    @property
    def label(self) -> str:
        return label(self.name, self.actor)

    @property
    def mean_drift_m(self) -> float | None:
        return float(self.work.drifts.mean()) if self.work and len(self.work.drifts) else None

    def to_json(self) -> dict[str, Any]:
        entry: dict[str, Any] = {"name": self.name, "actor": self.actor, "fps": self.fps, "frames": self.frames}
        if work := self.work:
            velocity = root_velocity_of(work)
            speed = float(lengths(velocity))
            entry |= {
                "first_frame": work.start,
                "ground_m": _tidy(work.ground),
                "in_place": work.root_velocity is not None,
                "travel_speed_m_s": _tidy(speed),
                "travel_direction": [_tidy(part) for part in velocity / (speed or 1.0)],
                "loop": work.loop is not None,
                "mean_drift_m": None if self.mean_drift_m is None else _tidy(self.mean_drift_m),
            }
        feet = (
            {role: _contact_json(work, foot.sole.leg.sole[0].node, foot) for role, foot in work.feet.items()}
            if work
            else {}
        )
        others = {name: _contact_json(work, each.node, each) for name, each in work.supports.items()} if work else {}
        findings = [finding.to_json() for finding in self.findings]
        return entry | {"feet": feet, "other_contacts": others, "findings": findings}


@dataclass(frozen=True)
class ContactsReport:
    file: str
    clips: tuple[ClipReport, ...]
    metres_per_unit: float = 1.0
    up: str = "+Y"
    reading: Reading = field(default_factory=Reading, repr=False)
    edited: bool = False  # it has a contacts file of its own

    @property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(finding for clip in self.clips for finding in clip.findings)

    def to_json(self) -> dict[str, Any]:
        space = {"metres_per_unit": float(f"{self.metres_per_unit:.6g}"), "up_axis": self.up}
        return {"version": FORMAT_VERSION, "file": self.file, **space, "clips": [clip.to_json() for clip in self.clips]}

    def edits_bytes(self) -> bytes:
        """A NAME.contacts.json that holds these plants, to edit."""
        return write_edits((clip.work for clip in self.clips if clip.work), self.reading, self.file)


def contacts(
    data: bytes,
    file: str,
    *,
    clip: str | Sequence[str] | None = None,
    edits: bytes | None = None,
    sidecar: bytes | None = None,
    rules: Sequence[ClipRule] = (),
    fetch: Fetch | None = None,
    decoders: Decoders | None = None,
    units: str | float | None = None,
    height: float | None = None,
    up: str | None = None,
    fps: float | None = None,
) -> ContactsReport:
    """Find the contacts and foot sliding in a .bvh, .glb, .gltf or .vrm. Raises InputError for an unusable file.

    data, file, fetch, decoders, sidecar: as for `check`.
    clip: the names of the clips to measure, in place of all.
    edits: the bytes of its NAME.contacts.json. rules: what rigproof.toml says of it.
    units: "m", "cm", "mm", "in", "ft", or the metres in one unit. height: the body's, in metres, in place of `units`.
    up: the file's axis that points up, as "+Z". fps: a BVH file's true frames a second.
    The last four override the contacts file, the rules and what the file suggests.
    """
    options = Reading.checked(units, height, up, fps)
    source = InputFile(data, file, fetch, decoders, sidecar)
    opened, said, reading = open_as_said(source, options, edits, rules)
    clips = tuple(report for number in opened.chosen(clip) for report in measure(opened, number, said, whole=False))
    return ContactsReport(file, clips, opened.metres, opened.up, reading, bool(said.source.file))


def measure(opened: ClipFile, number: int, said: EditsFile, whole: bool = True) -> Iterator[ClipReport]:
    """Only a report on a `whole` clip can be locked."""
    clip = opened.clip(number, whole)
    for rig in opened.rigs:
        report = report_on(opened, find_footwork(rig, clip, said.edits(opened, clip.name, rig, clip.frames)))
        yield replace(report, findings=waive(report.findings, said.waivers(clip.name)))
    if not opened.rigs:
        yield ClipReport(clip.name, clip.fps, clip.frames, (NO_LEGS,))


def report_on(opened: ClipFile, work: Footwork) -> ClipReport:
    findings = (*judge(work), opened.scale, read_finding(opened, work))
    return ClipReport(work.clip.name, work.clip.fps, work.clip.frames, findings, work.rig.name, work)


def read_finding(opened: ClipFile, work: Footwork) -> Finding:
    notes = [*opened.notes, *filter(None, [_pace(opened, work)])]
    first = "Frame 0 is" if work.start == 1 else f"Frames 0–{work.start - 1} are"
    pose = [f"{first} a T-pose or the like, and not measured."] * bool(work.start)
    return Finding("read", "warn" if notes else "pass", " ".join([*notes, *pose]) or "It is read as it is written.")


def _pace(opened: ClipFile, work: Footwork) -> str:
    if work.slowed == 1 or opened.rate_is_given:
        return ""
    fps, natural = work.clip.fps, work.clip.fps * work.slowed
    pace = f"{work.slowed:.2g} times too slowly" if natural > fps else f"{1 / work.slowed:.2g} times too fast"
    told = f"At {fps:.5g} fps it moves {pace} for its size: the likely rate is {natural:.4g} fps"
    cure = "Mend its Frame Time, or give --fps." if isinstance(opened.document, BvhDocument) else "Retime it if so."
    return f"{told}, at which its plants are found. {cure}"


def _contact_json(work: Footwork, node: int, contact: Foot | Support) -> dict[str, Any]:
    return {"node": work.rig.label(node), "plants": [each._asdict() for each in contact.listed()]}


def _tidy(number: float) -> float:
    return round(float(number), 5) + 0.0
