"""`scene/`. Its source is the example cutout."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from rigproof import files
from rigproof.publish.kinds import cutouts
from rigproof.publish.kinds.order import Made, Order, Page
from rigproof.publish.overview import featured_first
from rigproof.publish.sources import Source
from rigproof.publish.subject import Options, Subject

EXAMPLE_CHARACTER = "courier_toppled.glb"


def settings(source: Source, options: Options) -> object:
    return ()


def make(order: Order) -> Made:
    from rigproof.examples.characters import example_characters
    from rigproof.publish.live_files import live_files
    from rigproof.publish.scene_still import opening_score, scene_still

    score = opening_score()
    threshold = {"still.jpg": scene_still(score), **live_files(score)}
    character = {EXAMPLE_CHARACTER: example_characters()[EXAMPLE_CHARACTER]}
    files.write_files(order.folder, threshold | character | cutouts.scene_files(order.read(), order.source.shown))
    return Made()


def pages(subject: Subject, folder: Path, site: Sequence[Subject]) -> Iterator[Page]:
    from rigproof.browser.solvers_scene import SolversScene

    own = {"films": _films(site), "solvers": SolversScene()}
    yield Page("scene", {**cutouts.live_context(subject, folder), **own})


def _films(site: Sequence[Subject]) -> list[dict[str, object]]:
    """The featured one first. A film whose motion is withheld has no `folder`."""
    return [
        {
            "name": film.url.split("/")[1],
            "title": film.title,
            "frames": film.facts["frames"],
            "folder": f"../{film.url}live/" if "live/set.json" in film.files else None,
            "version": film.key,
        }
        for film in featured_first(site)
    ]
