"""Bytecode for what the first scene imports from us, which a browser would otherwise compile at each visit."""

import contextlib
import tempfile
from pathlib import Path

from rigproof.errors import SetupError
from rigproof.publish.assets import digest
from rigproof.tools import programs
from rigproof.tools.cache import cache_folder

KEPT = 16  # versions of the package, in the cache

_SCRIPT = Path(__file__).with_name("recipe") / "compile_package.mjs"


def with_bytecode(package: bytes, runtime: Path) -> bytes:
    """The package's zip with `__pycache__` folders added. Without Node it stays as it is, and starts a little later."""
    folder = cache_folder() / "packages"
    kept = folder / f"{digest(runtime.name, package)}.zip"
    with contextlib.suppress(OSError, SetupError):
        if not kept.is_file():
            _compile(package, runtime, kept)
            for old in sorted(folder.glob("*.zip"), key=lambda path: -path.stat().st_mtime)[KEPT:]:
                old.unlink()
        return kept.read_bytes()
    return package


def _compile(package: bytes, runtime: Path, target: Path) -> None:
    target.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        archive = Path(scratch, "package.zip")
        archive.write_bytes(package)
        if failure := programs.failure_of([*programs.node(install=False), _SCRIPT, runtime, archive]):
            raise SetupError(failure)
        archive.replace(target)
