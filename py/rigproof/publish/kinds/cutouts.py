"""`cutouts/NAME/`."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from rigproof import files
from rigproof.errors import InputError
from rigproof.findings import Finding
from rigproof.formats.stk import read_stk, write_stk
from rigproof.formats.text import write_json
from rigproof.publish.kinds.order import Made, Order, Page
from rigproof.publish.sources import Source
from rigproof.publish.subject import Options, Subject

DRAWING = "drawing.stk"
COMPARED = "pictures.json"  # in its place, where only pictures are published


def settings(source: Source, options: Options) -> object:
    return options.downloads


def make(order: Order) -> Made:
    from rigproof.browser.cutout_scene import CutoutScene
    from rigproof.cutout.pictures import pose_picture
    from rigproof.jobs.mount import mount

    report = mount(order.read(), order.source.shown)
    findings, downloads = report.findings, order.options.downloads
    made = {"mount.json": write_json(report.to_json(), indent=1)}
    if downloads:
        made[DRAWING] = write_stk(report.drawing, public=True)
    else:
        made[COMPARED] = write_json(CutoutScene(report.drawing).compared())
    made["puppet.svg"] = pose_picture({}, {}).encode()  # its card needs a picture even if no part can be mounted
    try:
        for suffix in (".svg", ".glb") if downloads else (".svg",):
            made[f"puppet{suffix}"] = report.export(suffix, order.source.shown)
    except InputError as error:
        findings += (Finding("drawing", "warn", f"There is no .glb: {error.cause}.", cure=error.cure, node="drawing"),)
    files.write_files(order.folder, made)
    return Made(findings)


def scene_files(drawing: bytes, shown: str) -> dict[str, bytes]:
    """What the cutout in `scene/` needs in that folder."""
    return {DRAWING: write_stk(read_stk(drawing, shown), public=True)}


def live_context(subject: Subject, folder: Path) -> dict[str, object]:
    """What the `cutout_scene` macro needs, on a cutout's page and in `scene/`."""
    from rigproof.browser.cutout_scene import CutoutScene

    scene = CutoutScene(read_stk((folder / DRAWING).read_bytes(), subject.file))
    name = subject.file.rpartition("/")[2]
    return {"cutout": {"file": name, "pictures": scene.pictures()} if scene.report().mounts else None}


def pages(subject: Subject, folder: Path, site: Sequence[Subject]) -> Iterator[Page]:
    if COMPARED in subject.files:
        yield Page("cutout", {"cutout": {"pictures": json.loads((folder / COMPARED).read_bytes())}})
    else:
        yield Page("cutout", live_context(subject, folder))
