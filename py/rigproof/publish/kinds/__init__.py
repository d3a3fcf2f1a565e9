"""One module for each kind of subject: what goes into its folder, and which pages it gets.

They import the heavy packages late, because a fully cached build needs none of them.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Protocol

from rigproof.publish.kinds import cutouts
from rigproof.publish.kinds.clip import pages as clips
from rigproof.publish.kinds.film import pages as films
from rigproof.publish.kinds.retarget import pages as retargets
from rigproof.publish.kinds.rig import pages as rigs
from rigproof.publish.kinds.scene import pages as scene
from rigproof.publish.kinds.task import BuildResult, BuildTask, Page
from rigproof.publish.sources import Kind, Source
from rigproof.publish.subject import Options, Subject


class Maker(Protocol):
    def settings(self, source: Source, options: Options) -> object:
        """The cache key's settings: whatever affects the result besides the source files. Its `repr` is compared."""

    def make(self, task: BuildTask) -> BuildResult:
        """Fill the task's folder."""

    def pages(self, subject: Subject, folder: Path, site: Sequence[Subject]) -> Iterator[Page]:
        """`folder` holds what `make` wrote."""


MAKERS: dict[Kind, Maker] = {
    "films": films,
    "rigs": rigs,
    "clips": clips,
    "retargets": retargets,
    "cutouts": cutouts,
    "scene": scene,
}
