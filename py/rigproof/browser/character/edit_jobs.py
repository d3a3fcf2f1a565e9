"""The worker's jobs that edit a clip, and that write it in another format."""

from typing import Any

from rigproof.browser.character.to_json import shown_findings
from rigproof.browser.upload import Upload
from rigproof.formats.bvh import is_bvh
from rigproof.formats.companions import CONTACTS_SUFFIX
from rigproof.jobs.convert import convert
from rigproof.jobs.convert_writing import Target

NOTHING_SAID = b"{}"  # a contacts file that takes the place of the one which spoke of the clip before its edits


def edit(upload: Upload, file: str, clip: str | None = None, **options: Any) -> dict[str, Any]:
    """`options` are those of `convert`. The file keeps its kind and its other clips."""
    source, said = upload.open(file), upload.companion(file, CONTACTS_SUFFIX)
    output = file if is_bvh(source.data, file) else None  # its clip is named after it
    report = convert(**vars(source), edits=said, clip=clip, keep_others=True, output=output, **options)
    own = [finding for each in report.clips for finding in each.findings]
    return {
        "data": report.data,
        "contacts": report.companions.edits or (said and NOTHING_SAID),
        "sidecar": report.companions.sidecar,
        "changes": [each.message for each in own if each.id not in ("pose", "harm")]
        + [report.licence] * bool(report.licence),
        "findings": shown_findings(each for each in own if each.status in ("warn", "fail")),
    }


def save(upload: Upload, file: str, to: Target, clip: str | None = None) -> dict[str, Any]:
    """A .bvh or a .vrma holds the one clip, and a glTF file all of them."""
    chosen, said = clip if to in ("bvh", "vrma") else None, upload.companion(file, CONTACTS_SUFFIX)
    report = convert(**vars(upload.open(file)), edits=said, to=to, clip=chosen)
    told = [each.message for each in report.findings if each.id in ("lost", "pose", "mesh") and each.status != "pass"]
    return {"data": report.data, "changes": told}
