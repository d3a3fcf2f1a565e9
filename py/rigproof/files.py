"""The desktop's rim: finding and reading users' files, and writing ours so that none is ever half there."""

import os
import unicodedata
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from pathlib import Path

from rigproof.errors import InputError, RigproofError, SetupError, suggest

MAX_FILE_BYTES = 2**30
SITE_MANIFEST = ".rigproof-site.json"  # marks a folder as a built site

CHARACTER_SUFFIXES = (".glb", ".gltf", ".vrm")
FOREIGN_MODEL_SUFFIXES = (".fbx", ".blend")  # picked up in a folder so that they are refused by name, not passed over
SIDECAR_SUFFIX = ".rig.json"

Fetch = Callable[[str], bytes]


def read_file(path: Path, shown: str) -> bytes:
    """`shown` is the name for messages: in a site it must not be a local path."""
    try:
        if not path.is_file():
            raise _not_a_file(path, shown)
        if (size := path.stat().st_size) > MAX_FILE_BYTES:
            cause = f"it is {size / 2**30:.1f} GB, and the limit is {MAX_FILE_BYTES >> 30} GB"
            raise InputError(shown, cause, "Export it with fewer or smaller textures and clips.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(shown, f"it cannot be read ({error.strerror})", "Check its name and permissions.") from None


def _not_a_file(path: Path, shown: str) -> InputError:
    if path.exists():
        return InputError(shown, "this is not an ordinary file", "Give the name of a file on disk.")
    return InputError(shown, "there is no such file", "Check the name.")


def require_existing(path: Path) -> None:
    if not os.path.lexists(path):
        raise InputError(str(path), "there is no such file", near_names(path) or "Check the name.")


def near_names(path: Path) -> str:
    """For the terminal only: it names the files beside a mistyped one, which a site must not reveal."""
    try:
        cure = suggest(path.name, sorted(entry.name for entry in path.parent.iterdir()))
    except OSError:
        return ""
    return cure if cure.startswith("Did") else ""


def beside(path: Path, shown: str) -> Fetch:
    """Reads what the file at `path` refers to: files beside or below it, also after following links."""

    def fetch(reference: str) -> bytes:
        folder = target = path.parent.resolve()
        for name in reference.replace("\\", "/").split("/"):
            target = _as_spelt_on_disk(target / name) if name else target
        outside = reference.startswith(("/", "\\")) or ":" in reference or "\0" in reference
        if outside or not Path(os.path.realpath(target)).is_relative_to(folder):
            raise InputError(shown, f'it refers to "{reference}", outside its folder', "Put that file beside it.")
        if not os.path.lexists(target):
            raise InputError(shown, f'it refers to "{reference}", which is missing', "Put that file beside it.")
        return read_file(target, f"{shown}, {reference}")

    return fetch


def _as_spelt_on_disk(path: Path) -> Path:
    """Windows and macOS ignore case, and macOS how an accent is composed, so files made there may disagree on both."""
    if os.path.lexists(path):
        return path
    try:
        matches = [entry for entry in path.parent.iterdir() if _folded(entry.name) == _folded(path.name)]
    except (OSError, ValueError):
        return path
    return matches[0] if len(matches) == 1 else path


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def sidecar_path(path: Path, suffix: str = SIDECAR_SUFFIX) -> Path:
    return _as_spelt_on_disk(path.parent / (path.stem + suffix))


def read_sidecar(path: Path, shown: str, suffix: str = SIDECAR_SUFFIX) -> bytes | None:
    sidecar = sidecar_path(path, suffix)
    return read_file(sidecar, shown.removesuffix(path.suffix) + suffix) if sidecar.is_file() else None


@contextmanager
def blaming(shown: str) -> Iterator[None]:
    """One file must not stop a batch, even by a fault of ours. With RIGPROOF_DEBUG set, the traceback comes through."""
    try:
        yield
    except (RigproofError, OSError, BrokenExecutor):
        raise
    except Exception as error:
        if os.environ.get("RIGPROOF_DEBUG"):
            raise
        cure = "That is a fault in Rigproof. Set RIGPROOF_DEBUG=1 to see where, and report it with the file."
        raise InputError(shown, f"Rigproof stumbled on this file ({type(error).__name__})", cure) from error


def walk(folder: Path, suffixes: Collection[str]) -> Iterator[Path]:
    """In name order, each linked folder once, passing over hidden entries, installed packages and built sites."""
    visited = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        if (real := os.path.realpath(parent)) in visited:
            folders.clear()
            continue
        visited.add(real)
        listed = (name for name in folders if not name.startswith((".", "node_modules", "__MACOSX")))
        folders[:] = sorted(name for name in listed if not os.path.lexists(Path(parent, name, SITE_MANIFEST)))
        for name in sorted(names):
            if not name.startswith(".") and Path(name).suffix.lower() in suffixes:
                yield Path(parent, name)


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """Each file appears whole, by rename, and none appears until all have been written."""
    drafts: dict[Path, Path] = {}
    try:
        for name, data in files.items():
            target = folder / name
            target.parent.mkdir(parents=True, exist_ok=True)
            drafts[target] = target.with_name(f".{target.name}.{os.getpid()}")
            drafts[target].write_bytes(data)
        for target, draft in drafts.items():
            draft.replace(target)
    except OSError as error:
        raise SetupError(f"Cannot write to {folder}: {error.strerror}. Choose another folder, or make room.") from error
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
