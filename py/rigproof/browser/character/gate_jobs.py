"""The worker's jobs on a character: the character check, the findings in motion, a corrected role and the repair."""

import pickle
from dataclasses import replace
from functools import lru_cache
from typing import Any

from rigproof.browser.character.evidence import EXHIBITS
from rigproof.browser.character.page_words import on_the_page
from rigproof.browser.character.to_json import bounds, shown_findings, shown_skeleton
from rigproof.browser.upload import Upload
from rigproof.character.gate import DEEP_IDS
from rigproof.errors import InputError
from rigproof.findings import quantity
from rigproof.formats.unsupported import refuse_other_kind
from rigproof.jobs.check import Examination, examine, examine_file, expect
from rigproof.jobs.clip_files import clip_names
from rigproof.jobs.fix import fix, packed
from rigproof.rig.roles import ROLES, known_roles
from rigproof.rig.sidecar import Sidecar, write_sidecar


@lru_cache(maxsize=1)
def examined(upload: Upload, file: str, height: float | None, forward: str | None) -> Examination:
    refuse_other_kind("check", file)
    return examine_file(upload.open(file), expect(height, forward))


def inspect(upload: Upload, file: str, height: float | None = None, forward: str | None = None) -> dict[str, Any]:
    """The quick check, and all that the page needs to show the character and pose it."""
    now = examined(upload, file, height, forward)
    report, character, source = now.report, now.character, upload.open(file)
    return {
        "verdict": report.verdict,
        "summary": on_the_page(report.summary),
        "facts": {
            "Body": report.body,
            "Height": quantity(report.height_m, "m"),
            "Up": report.up,
            "Facing": report.facing,
        },
        "findings": shown_findings(report.findings),
        "in_motion": DEEP_IDS,
        "forward": report.forward,
        "roles": report.to_json()["roles"],
        "known_roles": ROLES,
        "skeleton": shown_skeleton(character.model.skeleton, now.rest.joints),
        "bounds": bounds(now.rest.vertices if now.rest.has_mesh else now.rest.at),
        "clips": clip_names(source.data, file),
        "has_mesh": now.rest.has_mesh,
        "rig": pickle.dumps(character.rig),
        "sidecar": _sidecar_of(now, character.sidecar),
        "model": packed(source),
    }


def deepen(
    upload: Upload, file: str, finding: str, height: float | None = None, forward: str | None = None
) -> dict[str, Any]:
    """One of the findings that take seconds, with what the page needs to show its evidence."""
    now = examined(upload, file, height, forward).deepened([finding])
    (shown,) = shown_findings(each for each in now.report.findings if each.id == finding)
    evidence = now.report.evidence.get(finding)
    if evidence is None:
        return {"finding": shown}
    if finding in EXHIBITS:
        return {"finding": shown, **EXHIBITS[finding](now.character, evidence)}
    from rigproof.character.hold.finding import hand_sockets

    sidecar = _sidecar_of(now, now.character.sidecar, hand_sockets(now.character))
    return {"finding": shown, "holder": pickle.dumps(evidence.holder), "sidecar": sidecar}


def correct(
    upload: Upload, file: str, role: str, node: int | None, height: float | None = None, forward: str | None = None
) -> dict[str, Any]:
    """The sidecar that gives `role` to `node`, or to no bone."""
    now = examined(upload, file, height, forward)
    if node is not None and node not in now.rest.joints:
        raise InputError(file, f"node {node} is not one of its bones", "Choose the file that this link was made with.")
    known_roles(role)
    given = now.character.sidecar
    corrected = replace(given, roles={role: node}, stored={"roles": {role: node}}, data=None).over(given)
    return {"sidecar": _sidecar_of(examine(now.document, corrected, expect(height, forward)), corrected)}


def repair(
    upload: Upload, file: str, height: float | None = None, forward: str | None = None, **extras: Any
) -> dict[str, Any]:
    """`extras` are `fix`'s own options."""
    fixed = fix(**vars(upload.open(file)), height=height, forward=forward, **extras)
    if fixed.model_bytes is None:
        return {"error": fixed.before.summary}
    changes = [*map(on_the_page, fixed.changes), *filter(None, [fixed.licence])]
    return {"changes": changes, "model": fixed.model_bytes, "sidecar": fixed.sidecar}


def _sidecar_of(now: Examination, given: Sidecar, sockets: dict[str, Any] | None = None) -> bytes:
    return write_sidecar(given, now.bone_map.body, now.bone_map.roles, now.rest.skeleton.names, {}, sockets)
