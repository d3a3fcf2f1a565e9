"""What goes into a character's folder: its report and pictures, and for one that can be repaired, the result."""

from typing import Any

from rigproof.draw.rig_view import rig_views
from rigproof.errors import InputError
from rigproof.files import blaming
from rigproof.formats.text import write_json
from rigproof.gating import Character
from rigproof.jobs.check import CharacterReport


def rig_files(character: Character, downloads: bool) -> tuple[dict[str, bytes], dict[str, Any]]:
    """The files by name, and the facts for its page."""
    report, repair, fixed, trouble = character.report, None, None, ""
    written = {"report.json": write_json(report.to_json(), indent=1), **_pictures(report, "")}
    try:
        with blaming(character.shown):
            written |= {"model.glb": character.packed()} if downloads else {}
            fixed = character.fix() if report.verdict == "fixable" else None
    except InputError as error:  # writing reads more of a file than the gate does, and the report still stands
        trouble = str(error)
    if fixed and fixed.after and fixed.model_bytes and fixed.sidecar:
        name = "repaired.vrm" if character.shown.lower().endswith(".vrm") else "repaired.glb"
        repair = {"file": name, "changes": list(fixed.changes), "after": fixed.after.to_json()}
        written |= _pictures(fixed.after, "after-")
        if downloads:
            written |= {name: fixed.model_bytes, "repaired.rig.json": fixed.sidecar}
    return written, {"before": report.to_json(), "repair": repair, "trouble": trouble}


def _pictures(report: CharacterReport, prefix: str) -> dict[str, bytes]:
    assert report.model is not None  # only the report on an unreadable file has none
    views = rig_views(report.model, up=report.up, facing=report.facing, forward=report.forward)
    return {f"{prefix}front.png": views.front, f"{prefix}side.png": views.side}
