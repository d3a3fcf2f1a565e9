"""`scene/`. Its source is the example cutout."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from rigproof import files
from rigproof.publish.kinds import cutouts
from rigproof.publish.kinds.order import Made, Order, Page
from rigproof.publish.sources import Source
from rigproof.publish.subject import Options, Subject


def settings(source: Source, options: Options) -> object:
    return ()


def make(order: Order) -> Made:
    from rigproof.publish.scene_still import scene_still

    files.write_files(
        order.folder, {"still.jpg": scene_still(), **cutouts.scene_files(order.read(), order.source.shown)}
    )
    return Made()


def pages(subject: Subject, folder: Path, site: Sequence[Subject]) -> Iterator[Page]:
    yield Page("scene", cutouts.live_context(subject, folder))
