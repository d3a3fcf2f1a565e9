"""The character gate for a file on disk: with its buffers, its sidecar and the desktop's decoders."""

from pathlib import Path

from rigproof import files
from rigproof.decoders import DECODERS
from rigproof.jobs.check import CharacterReport, check


def check_file(
    path: Path, shown: str, height: float | None, forward: str | None, fetch: files.Fetch | None = None
) -> CharacterReport:
    return check(
        files.read_file(path, shown),
        shown,
        fetch=fetch or files.beside(path, shown),
        decoders=DECODERS,
        sidecar=files.read_sidecar(path, shown),
        height=height,
        forward=forward,
    )
