"""The repair of a character: a file's bytes in; the repaired file, its sidecar and the check of both out."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import Any

import numpy as np

from rigproof.character.gate import FINDING_IDS, Severity
from rigproof.character.hold.finding import hand_sockets
from rigproof.character.hold.sockets import carry_sockets
from rigproof.character.reading import rest_pose_of
from rigproof.character.repair import cleanup
from rigproof.character.repair.bake import bake
from rigproof.character.repair.harm import harms
from rigproof.character.repair.plan import plan_move
from rigproof.character.repair.rename_bones import TITLES, Naming, new_names, unique_names
from rigproof.character.repair.rest_pose import rest_pose_correction
from rigproof.errors import ArgumentError, suggest
from rigproof.formats.gltf import Decoders, Fetch, GltfDocument
from rigproof.formats.gltf.editor import Draft
from rigproof.formats.gltf.licence import read_licence
from rigproof.formats.gltf.packing import WHITE_PIXEL, as_text, is_one_file
from rigproof.formats.input_file import InputFile
from rigproof.formats.roster import Expected
from rigproof.jobs.check import CharacterReport, Examination, examine, expect
from rigproof.maths.arrays import Floats
from rigproof.rig.sidecar import Sidecar, own_sockets, read_sidecar, sidecar_file, write_sidecar

NAMINGS = tuple(TITLES)
REPAIRS = ("posture", "scale", "facing", "mirror", "roles", "structure")
_ROTATING = ("posture", "facing", "mirror")
MAX_ROUNDS = 4  # one fault can hide another, and mending, the rest pose and the move each take a round


@dataclass(frozen=True)
class FixReport:
    """A rejected character has no `after`, `model_bytes` or `sidecar`."""

    before: CharacterReport
    after: CharacterReport | None = None  # the check of `model_bytes` and `sidecar`
    changes: tuple[str, ...] = ()
    model_bytes: bytes | None = field(default=None, repr=False)  # a .glb or .vrm that needs no other file
    sidecar: bytes | None = field(default=None, repr=False)
    licence: str = ""  # a warning, where the file's own licence forbids changes

    def gltf_bytes(self) -> bytes | None:
        """The same model as a .gltf that needs no other file."""
        return None if self.model_bytes is None else as_text(self.model_bytes, self.before.file)

    def to_json(self) -> dict[str, Any]:
        return {
            "file": self.before.file,
            "verdict": (self.after or self.before).verdict,
            "written": self.model_bytes is not None,
            "changes": list(self.changes),
            "licence": self.licence or None,
            "before": self.before.to_json(),
            "after": None if self.after is None else self.after.to_json(),
        }


def fix(
    data: bytes,
    file: str,
    *,
    fetch: Fetch | None = None,
    decoders: Decoders | None = None,
    sidecar: bytes | None = None,
    previous: bytes | None = None,
    height: float | None = None,
    forward: str | None = None,
    rename_bones: Naming | None = None,
    required_roles: Collection[str] = (),
    leave: Collection[str] = (),
    only: Collection[str] | None = None,
    grow_chains: bool = False,
    fit_colliders: bool = False,
) -> FixReport:
    """Repair what `check` fails with the same arguments. Raises InputError where the file cannot be read.

    previous: the sidecar that an earlier repair left beside the output. A user's corrections in it are kept.
    rename_bones: the naming scheme to give the bones, one of `NAMINGS`.
    leave: findings that are neither repaired nor held against the character. only: the only findings to repair.
    grow_chains: rig hair and garments that have no bones. `after` then has the finding `cloth`.
    fit_colliders: keep the body inside garments that swing. `after` then has `cloth` and `clipping`.
    """
    if rename_bones is not None and rename_bones not in NAMINGS:
        raise ArgumentError(f'"{rename_bones}" is not a way to rename bones. {suggest(str(rename_bones), NAMINGS)}')
    if unknown := [name for name in leave if name not in FINDING_IDS]:
        raise ArgumentError(f'"{unknown[0]}" is not a finding to leave. {suggest(unknown[0], FINDING_IDS)}')
    only = (only,) if isinstance(only, str) else only
    if unknown := [name for name in only or () if name not in REPAIRS]:
        raise ArgumentError(f'"{unknown[0]}" is not a finding that is repaired. {suggest(unknown[0], REPAIRS)}')
    expected = expect(height, forward, required_roles)
    source = InputFile(data, file, fetch, decoders, sidecar)
    data, document = source.data, source.gltf()
    own = read_sidecar(sidecar, sidecar_file(file), document.model.skeleton.names)  # no repair renumbers a node
    given = _given(replace(own, source=own.source or sha256(data).hexdigest()[:16]), previous, document, leave)
    first = examine(document, given, expected)
    before = first.report
    if _is_rejected(before, leave):
        return FixReport(before)
    job = _Job(source, expected, leave, set(REPAIRS if only is None else only) - set(leave))
    data, now, changes = _repaired_without_harm(data, first, job)
    document, given = now.document, now.character.sidecar
    if _is_rejected(now.report, leave):
        reason = " ".join(finding.message for finding in now.report.findings if finding.status == "fail")
        severity = Severity(dict.fromkeys(FINDING_IDS, f"A repair would leave this: {reason}"))
        return FixReport(replace(before, severity=severity).with_findings(before.findings))
    if grow_chains:
        from rigproof.jobs.grow import grow

        data, done = grow(
            now.character,
            source.holding(data),
            lambda grown: examine(source.holding(grown).gltf(), given, expected).character,
        )
        now, changes = examine(document := source.holding(data).gltf(), given, expected), changes + done
    if fit_colliders:
        from rigproof.character.clipping import fitting

        data, done = fitting.fit_colliders(now.character, source.holding(data))
        now, changes = examine(document := source.holding(data).gltf(), given, expected), changes + done
    names = document.model.skeleton.names
    renamed = new_names(names, now.bone_map.nodes, rename_bones) if rename_bones else {}
    if renamed and rename_bones:
        data = _renamed(source.holding(data).editor(), renamed)
        document = source.holding(data).gltf()
        changes.append(f"Renamed {len(renamed)} nodes for {TITLES[rename_bones]}; the sidecar keeps the old names.")
    given = carry_sockets(given, own_sockets(own), first.character, now.character)
    written = write_sidecar(given, now.bone_map.body, now.bone_map.roles, names, renamed, hand_sockets(now.character))
    after = examine(document, read_sidecar(written, sidecar_file(file), document.model.skeleton.names), expected)
    if grow_chains or fit_colliders:
        after = after.deepened(("cloth", "clipping") if fit_colliders else ("cloth",))
    return FixReport(before, after.report, tuple(changes), data, written, read_licence(document.json).against_changing)


def pack(data: bytes, file: str, *, fetch: Fetch | None = None, decoders: Decoders | None = None) -> bytes:
    """Any readable input as one .glb for a viewer, with nothing moved. A texture that cannot be had becomes white."""
    return packed(InputFile(data, file, fetch, decoders))


def packed(source: InputFile) -> bytes:
    draft = source.editor()
    return source.data if is_one_file(source.data, draft.root) else draft.pack(WHITE_PIXEL)


def _given(own: Sidecar, previous: bytes | None, document: GltfDocument, leave: Collection[str]) -> Sidecar:
    file, names = document.file, document.model.skeleton.names
    if previous is None or previous == own.data:
        return own
    repaired = names if "structure" in leave else unique_names(document)
    first_names = [own.old_names.get(node, name) for node, name in enumerate(repaired)]
    return own.over(read_sidecar(previous, f"the sidecar beside the output of {file}", first_names, True))


def _renamed(draft: Draft, names: Mapping[int, str]) -> bytes:
    for node, name in names.items():
        draft.root.at("nodes", node).value["name"] = name
    return draft.pack()


def _is_rejected(report: CharacterReport, leave: Collection[str]) -> bool:
    findings = [replace(finding, status="waived") if finding.id in leave else finding for finding in report.findings]
    return report.with_findings(findings).verdict == "rejected"


@dataclass(frozen=True)
class _Job:
    source: InputFile
    expected: Expected
    leave: Collection[str]
    repairs: set[str]  # the findings to repair


def _repaired_without_harm(data: bytes, first: Examination, job: _Job) -> tuple[bytes, Examination, list[str]]:
    """The result is read back and judged afresh. If a rotation has made it worse, it is repaired again with none."""
    result, now, changes = _repaired(data, first, job)
    is_turned = not np.allclose(first.character.sidecar.turn, now.character.sidecar.turn)
    if is_turned and (
        harm := next(harms(first.character, now.character, first.report.findings, now.report.findings), "")
    ):
        result, now, changes = _repaired(data, first, replace(job, repairs=job.repairs - set(_ROTATING)))
        changes.append(f'Did not turn it, as it would {harm}. Give "up" and "facing" in its sidecar to settle it.')
    return result, now, changes


def _repaired(data: bytes, now: Examination, job: _Job) -> tuple[bytes, Examination, list[str]]:
    changes: list[str] = []
    for _ in range(MAX_ROUNDS):
        draft = job.source.holding(data).editor()
        done, turn = _mend(draft, now, job), np.eye(3)
        if not done:  # the move is measured on what the mending leaves
            done, turn = _move(draft, now, job)
        if done or not is_one_file(data, draft.root):
            data, changes = draft.pack(), changes + done
            document = job.source.holding(data).gltf()
            now = examine(document, now.character.sidecar.turned(turn), job.expected)
        if not done:
            break
    return data, now, changes


def _failed(now: Examination, job: _Job) -> set[str]:
    return {finding.id for finding in now.report.findings if finding.status == "fail"} & job.repairs


def _mend(draft: Draft, now: Examination, job: _Job) -> list[str]:
    document = now.document
    repairs = {fault.repair for fault in now.faults} if "structure" in job.repairs else set()
    changes = cleanup.repair_weights(draft, document) if "weights" in repairs else []
    changes += cleanup.rename_repeated(draft, document) if "names" in repairs else []
    changes += cleanup.free_cloth(draft, document) if "cloth keys" in repairs else []
    changes += cleanup.complete_vrm_map(draft, document, now.bone_map.nodes) if "roles" in _failed(now, job) else []
    return changes


def _move(draft: Draft, now: Examination, job: _Job) -> tuple[list[str], Floats]:
    """What was done, and by what it has rotated the rest pose."""
    document, rest, bone_map, height = now.document, now.rest, now.bone_map, job.expected.height
    failed, at_rest = _failed(now, job), bone_map.stance.clip is None
    if "posture" in failed:  # a body that is stood up gets a new facing, and its height is measured again
        failed |= ({"facing", "scale"} if height else {"facing"}) & job.repairs
    may_shift = at_rest and "structure" not in job.leave and ("structure" in job.repairs or "posture" in failed)
    move = plan_move(rest, bone_map, failed, height, now.report.forward, may_shift)
    if not move.changes:
        return [], np.eye(3)
    if at_rest and (correction := rest_pose_correction(document, rest, bone_map, move)):
        return correction.write(draft, rest), correction.turn
    notes = bake(draft, document, rest if at_rest else rest_pose_of(document), bone_map, move)
    return [*move.changes, *notes], move.turn
