"""The output folder: whose it is, what the last build left in it, and its replacement in one step.

The last site is also the cache. Its manifest says what each part was made from, so deleting the folder resets
everything, and no copy of a user's work is kept anywhere else.
"""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout

from rigproof.errors import SetupError
from rigproof.files import SITE_MANIFEST
from rigproof.formats.text import write_json
from rigproof.publish.assets import digest
from rigproof.publish.subject import Subject, digests_below
from rigproof.publish.swap import restore, swap

MANIFEST_VERSION = 1
_LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")  # a folder that holds only these is empty to its owner


@dataclass(frozen=True)
class Manifest:
    key: str = ""  # of everything that the site was made from
    subjects: Mapping[str, Subject] = field(default_factory=dict)  # by URL
    files: Mapping[str, str] = field(default_factory=dict)  # all that the build wrote, with digests


@dataclass(frozen=True)
class Output:
    folder: Path
    scratch: Path  # beside the folder, because a rename cannot cross file systems
    last: Manifest

    def replace_with(self, site: Path, key: str, subjects: Sequence[Subject]) -> None:
        written = digests_below(site)
        manifest = {"version": MANIFEST_VERSION, "key": key, "subjects": [each.to_json() for each in subjects]}
        (site / SITE_MANIFEST).write_bytes(write_json(manifest | {"files": written}))
        self._carry_over_additions(site)
        swap(site, self.folder, self.scratch / "last")

    def _carry_over_additions(self, site: Path) -> None:
        """What someone added to the site (a CNAME, a .git) is not ours to delete."""
        for parent, folders, names in os.walk(self.folder):
            for name in (*folders, *names):
                old = Path(parent, name)
                relative = old.relative_to(self.folder)
                new = site / relative
                if relative.as_posix() in self.last.files or os.path.lexists(new):
                    continue
                if old.is_symlink() or old.is_file():
                    new.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy2(old, new, follow_symlinks=False)
                elif old.is_dir() and not any(old.iterdir()):
                    new.mkdir(parents=True)


@contextmanager
def claim(given: Path) -> Iterator[Output]:
    """Hold the folder for one build. Until `replace_with`, nothing in it is touched."""
    folder = given.resolve()
    scratch = folder.parent / f".{folder.name}.rigproof-build"
    try:
        with _lock(folder):
            restore(folder, scratch / "last")
            last = _read_manifest(folder, given)
            shutil.rmtree(scratch, ignore_errors=True)  # a killed build's
            scratch.mkdir(parents=True)
            try:
                yield Output(folder, scratch, last)
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
    except Timeout:
        raise SetupError(f"Another build is writing {given}. Wait for it, or choose another folder with -o.") from None
    except OSError as error:
        cause = f"{error.strerror}: {error.filename}" if error.filename else error.strerror or str(error)
        raise SetupError(f"Cannot build {given} ({cause}). Make room, or choose another folder with -o.") from error


def _lock(folder: Path) -> FileLock:
    return FileLock(Path(tempfile.gettempdir(), f"rigproof-{digest(str(folder))}.lock"), timeout=0)


def _read_manifest(folder: Path, given: Path) -> Manifest:
    if Path.cwd().is_relative_to(folder):
        raise SetupError(f"A build replaces {folder}, and you are inside it. Give -o a folder below this one.")
    if folder.is_file():
        raise SetupError(f"{given} is a file. Give a folder for the site with -o.")
    if not (folder / SITE_MANIFEST).is_file():
        if folder.exists() and any(entry.name not in _LITTER for entry in folder.iterdir()):
            raise SetupError(f"{given} is not empty, and Rigproof did not make it. Give a new or empty folder with -o.")
        return Manifest()
    try:
        stored = json.loads((folder / SITE_MANIFEST).read_bytes())
        if stored["version"] > MANIFEST_VERSION:
            raise SetupError(f"{given} was built by a newer Rigproof. Update, or choose another folder with -o.")
        subjects = {entry["url"]: Subject.from_json(entry) for entry in stored["subjects"]}
        return Manifest(stored["key"], subjects, dict(stored["files"]))
    except (ValueError, KeyError, TypeError):
        raise SetupError(
            f"{given / SITE_MANIFEST} is damaged. Delete {given}, or choose another folder with -o."
        ) from None
