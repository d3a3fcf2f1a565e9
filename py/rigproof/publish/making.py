"""Making one subject's files. The heavy packages are imported here, late: a build that keeps its work needs none."""

from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rigproof import files
from rigproof.findings import Finding
from rigproof.formats.stk import read_stk, write_stk
from rigproof.formats.text import write_json
from rigproof.publish.sources import Source
from rigproof.publish.subject import Options, Subject, digests_below, recording

DRAWING = "drawing.stk"
CARD_PX = 260  # twice its size on the operator page, which has to stay light for a phone


@dataclass(frozen=True)
class _Order:
    source: Source
    data: bytes
    fetch: files.Fetch
    options: Options
    folder: Path


@dataclass(frozen=True)
class _Made:
    findings: tuple[Finding, ...] = ()
    facts: Mapping[str, Any] = field(default_factory=dict)
    title: str = ""


def make_subject(
    source: Source,
    key: str,
    options: Options,
    folder: Path,
    executor: Executor | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Subject:
    """Fill `folder`. A film needs the executor; the other kinds run on it."""
    reads: dict[str, str] = {}
    fetch = recording(files.beside(source.path, source.shown), reads)
    order = _Order(source, files.read_file(source.path, source.shown), fetch, options, folder)
    folder.mkdir(parents=True)
    with files.blaming(source.shown):
        if executor:
            made = _film(order, executor, progress)
        else:
            made = {"rigs": _rig, "cutouts": _cutout, "scene": _scene}[source.kind](order)
    title = made.title or source.shown.rpartition(".")[0]
    return Subject(
        source.kind, source.url, source.shown, title, made.findings, made.facts, key, reads, digests_below(folder)
    )


def _film(order: _Order, executor: Executor, progress: Callable[[int, int], None] | None) -> _Made:
    from rigproof.film import make_film
    from rigproof.perform.validation import read_score

    file, options = order.source.shown, order.options
    score = read_score(order.data, file)
    report = make_film(
        score,
        order.folder,
        executor=executor,
        progress=progress,
        fetch=order.fetch,
        draft=options.draft,
        frames=options.frames,
        file=file,
    )
    _write_card(order.folder, "poster.jpg")
    facts = {
        "fps": report.fps,
        "frames": score.frames,
        "shown": [report.first_frame, report.first_frame + report.frames],
        "draft": options.draft,
        "width": report.width,
        "height": report.height,
        "captioned": report.captioned,
        "downloads": {each.path: each.title for each in report.files},
    }
    return _Made(report.findings, facts, score.title)


def _rig(order: _Order) -> _Made:
    from rigproof.draw.rig_view import rig_views
    from rigproof.gating import check_file

    report = check_file(order.source.path, order.source.shown, order.options.height, order.options.forward, order.fetch)
    assert report.model is not None  # only the report on an unreadable file has none, and that raises
    views = rig_views(report.model, up=report.up, facing=report.facing, forward=report.forward)
    pictures = {"front.png": views.front, "side.png": views.side}
    files.write_files(order.folder, {"report.json": write_json(report.to_json(), indent=1), **pictures})
    _write_card(order.folder, "front.png")
    return _Made(report.findings, report.to_json())


def _write_card(folder: Path, picture: str) -> None:
    from PIL import Image, ImageOps

    with Image.open(folder / picture) as full:
        ImageOps.fit(full.convert("RGB"), (CARD_PX, CARD_PX)).save(folder / "card.jpg", quality=80, optimize=True)


def _cutout(order: _Order) -> _Made:
    from rigproof.jobs.mount import mount

    report = mount(order.data, order.source.shown)
    files.write_files(
        order.folder, {"mount.json": write_json(report.to_json(), indent=1), DRAWING: write_stk(report.drawing)}
    )
    return _Made(report.findings)


def _scene(order: _Order) -> _Made:
    from rigproof.publish.scene_still import scene_still

    drawing = write_stk(read_stk(order.data, order.source.shown))
    files.write_files(order.folder, {"still.jpg": scene_still(), DRAWING: drawing})
    return _Made()
