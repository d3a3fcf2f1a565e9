"""The site's own files, and digests of files."""

from collections.abc import Iterable
from pathlib import Path

from rigproof.tools.cache import ASSETS, PACKAGE, digest

__all__ = ["ASSETS", "PACKAGE", "digest", "digest_files", "files_below"]


def files_below(folder: Path) -> list[Path]:
    """Sorted the same on every system, without Python's caches and editors' hidden files."""
    found = (path for path in folder.rglob("*") if path.is_file() and not path.name.startswith("."))
    return sorted((path for path in found if path.parent.name != "__pycache__"), key=Path.as_posix)


def digest_files(paths: Iterable[Path], root: Path) -> str:
    return digest(*(digest(path.relative_to(root).as_posix(), path.read_bytes()) for path in paths))
