"""Making one subject's files. The heavy packages are imported here, late: a build that keeps its work needs none."""

from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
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
    fetch: files.Fetch
    options: Options
    folder: Path

    def read(self) -> bytes:
        return files.read_file(self.source.path, self.source.shown)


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
    order = _Order(source, fetch, options, folder)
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
    score = read_score(order.read(), file)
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
    if not options.downloads:
        (order.folder / "performance.glb").unlink()
    facts = {
        "fps": report.fps,
        "frames": score.frames,
        "shown": [report.first_frame, report.first_frame + report.frames],
        "draft": options.draft,
        "width": report.width,
        "height": report.height,
        "captioned": report.captioned,
        "downloads": {each.path: each.title for each in report.files if (order.folder / each.path).exists()},
    }
    return _Made(report.findings, facts, score.title)


def _rig(order: _Order) -> _Made:
    from rigproof.gating import Character
    from rigproof.publish.rig_files import rig_files

    character = replace(Character.read(order.source.path, order.source.shown, order.options.flags), fetch=order.fetch)
    written, facts = rig_files(character, order.options.downloads)
    files.write_files(order.folder, written)
    upright_biped = character.report.body == "biped" and character.report.up == "+Y"
    _write_card(order.folder, "front.png" if upright_biped else "side.png")
    return _Made(character.report.findings, facts)


def _write_card(folder: Path, picture: str) -> None:
    from PIL import Image, ImageOps

    with Image.open(folder / picture) as full:
        ImageOps.fit(full.convert("RGB"), (CARD_PX, CARD_PX)).save(folder / "card.jpg", quality=80, optimize=True)


def _cutout(order: _Order) -> _Made:
    from rigproof.jobs.mount import mount

    report = mount(order.read(), order.source.shown)
    files.write_files(
        order.folder, {"mount.json": write_json(report.to_json(), indent=1), DRAWING: write_stk(report.drawing)}
    )
    return _Made(report.findings)


def _scene(order: _Order) -> _Made:
    from rigproof.publish.scene_still import scene_still

    drawing = write_stk(read_stk(order.read(), order.source.shown))
    files.write_files(order.folder, {"still.jpg": scene_still(), DRAWING: drawing})
    return _Made()
