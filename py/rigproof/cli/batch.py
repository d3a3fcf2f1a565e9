"""One job on each file that was named, and on each file of each folder. An error is told at once and stops nothing."""

from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from rigproof import files
from rigproof.cli import terminal
from rigproof.errors import InputError

Report = TypeVar("Report")


def expand(paths: Sequence[Path], suffixes: Collection[str]) -> list[Path]:
    """A folder with nothing in it stays in the list, to be complained about in its turn."""
    return [path for given in paths for path in (given.is_dir() and list(files.walk(given, suffixes))) or [given]]


def each(paths: Sequence[Path], job: Callable[[Path], Report]) -> Iterator[tuple[Path, Report | InputError]]:
    for path in paths:
        try:
            files.require_existing(path)
            if path.is_dir():
                raise InputError(str(path), "this folder holds no file that this command reads", "Check its name.")
            with files.blaming(str(path)):
                outcome: Report | InputError = job(path)
        except InputError as error:
            terminal.complain(str(error))
            outcome = error
        yield path, outcome
