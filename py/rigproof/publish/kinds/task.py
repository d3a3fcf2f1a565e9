"""The input and output of building one subject."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rigproof.disk import files
from rigproof.findings import Finding
from rigproof.publish.sources import Source
from rigproof.publish.subject import Options

if TYPE_CHECKING:
    from rigproof.jobs.parcel import Parcel
    from rigproof.jobs.retarget_library import Library

CARD_PX = 260  # twice its size on the operator page, which has to stay light for a phone


@dataclass(frozen=True)
class BuildTask:
    source: Source
    parcel: "Parcel"  # all that it may read: it may run on another machine
    options: Options
    folder: Path
    executor: Executor | None = None  # a film spreads its frames over it; the other kinds run on it
    progress: Callable[[int, int], None] | None = None
    libraries: Sequence["Library"] = ()  # one for each of the source's pairings

    @property
    def fetch(self) -> files.Fetch | None:
        return self.parcel.source.fetch

    def read(self) -> bytes:
        return self.parcel.source.data

    def write_card(self, picture: str) -> None:
        """`card.jpg`, for the operator page, from a picture in the folder."""
        from PIL import Image, ImageOps

        with Image.open(self.folder / picture) as full:
            card = ImageOps.fit(full.convert("RGB"), (CARD_PX, CARD_PX))
        card.save(self.folder / "card.jpg", quality=80, optimize=True)


@dataclass(frozen=True)
class BuildResult:
    findings: tuple[Finding, ...] = ()
    facts: Mapping[str, Any] = field(default_factory=dict)
    title: str = ""
    seen: str = ""  # a digest of derived data that a critic sees: a change makes a new cut


@dataclass(frozen=True)
class Page:
    template: str  # in templates/pages/, without its suffix; it also gets `subject`
    context: Mapping[str, Any] = field(default_factory=dict)
    name: str = "index.html"  # within the subject's folder
