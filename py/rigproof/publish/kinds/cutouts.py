"""`cutouts/NAME/`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from rigproof import files
from rigproof.formats.stk import read_stk, write_stk
from rigproof.formats.text import write_json
from rigproof.publish.kinds.order import Made, Order, Page
from rigproof.publish.sources import Source
from rigproof.publish.subject import Options, Subject

DRAWING = "drawing.stk"


def settings(source: Source, options: Options) -> object:
    return ()


def make(order: Order) -> Made:
    from rigproof.jobs.mount import mount

    report = mount(order.read(), order.source.shown)
    files.write_files(
        order.folder, {"mount.json": write_json(report.to_json(), indent=1), DRAWING: write_stk(report.drawing)}
    )
    return Made(report.findings)


def scene_files(drawing: bytes, shown: str) -> dict[str, bytes]:
    """What the cutout in `scene/` needs in that folder."""
    return {DRAWING: write_stk(read_stk(drawing, shown))}


def live_context(subject: Subject, folder: Path) -> dict[str, object]:
    """What the `cutout_scene` macro needs, on a cutout's page and in `scene/`."""
    from rigproof.browser.cutout_scene import CutoutScene

    drawing = read_stk((folder / DRAWING).read_bytes(), subject.file)
    return {"drawing": drawing, "cutout": CutoutScene(drawing)}


def pages(subject: Subject, folder: Path, site: Sequence[Subject]) -> Iterator[Page]:
    from rigproof.publish.figures import figure_of, unplaced

    drawing = read_stk((folder / DRAWING).read_bytes(), subject.file)
    figure = figure_of(drawing)
    yield Page("cutout", {"figure": figure, "by_family": figure_of(unplaced(drawing)), **live_context(subject, folder)})
    yield Page("puppet", {"figure": figure}, "puppet.svg")
