"""File access on the desktop: finding and reading users' files, and writing ours atomically."""

import errno
import os
import unicodedata
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from rigproof.errors import InputError, RigproofError, SetupError, suggest
from rigproof.formats import companions, fbx
from rigproof.formats.suffixes import is_fbx

MAX_FILE_BYTES = 2**30
SITE_MANIFEST = ".rigproof-site.json"  # marks a folder as a built site

SIDECAR_SUFFIX = companions.SIDECAR_SUFFIX
COMPANION_SUFFIXES = (SIDECAR_SUFFIX, companions.CONTACTS_SUFFIX)  # of files that describe a model with the same stem

Fetch = Callable[[str], bytes]
Identity = tuple[int, int] | Path

_reads: ContextVar[set[Identity] | None] = ContextVar("reads", default=None)
_bounds: ContextVar[Collection[Path]] = ContextVar("bounds", default=())


def real(path: Path) -> Path:
    """The path with its symlinks resolved. Unlike `Path.resolve`, it does not raise on a loop."""
    return Path(os.path.realpath(path))


def is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 - `Path.is_dir` raises on an overlong name


def is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 - as for `is_folder`


def identity(path: Path) -> Identity | None:
    """A key that all paths to one file share: symlinks, hard links, other letter case. None if it does not exist."""
    try:
        stat = path.stat()
    except OSError:
        return None
    return (stat.st_dev, stat.st_ino) if stat.st_ino else real(path)  # some network drives have no inode numbers


@contextmanager
def noting_reads(noted: set[Identity]) -> Iterator[set[Identity]]:
    """Inside the `with`, each file that `read_file` reads is added to `noted`."""
    token = _reads.set(noted)
    try:
        yield noted
    finally:
        _reads.reset(token)


def read_file(path: Path, shown: str) -> bytes:
    """`shown` is the name for messages: in a site it must not be a local path."""
    try:
        if not path.is_file():
            raise _not_a_file(path, shown)
        if (size := path.stat().st_size) > (most := fbx.MAX_BYTES if is_fbx(path.name) else MAX_FILE_BYTES):
            cause = f"it is {size / 2**30:.1f} GB, and the limit is {most / 2**30:g} GB"
            raise InputError(shown, cause, "Export it with fewer or smaller textures and clips.")
        if (noted := _reads.get()) is not None and (known := identity(path)):
            noted.add(known)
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
    """A reader for the files that `path` refers to. It refuses any outside that folder, also through a symlink."""

    def fetch(reference: str) -> bytes:
        folder = target = real(path.parent)
        for name in reference.replace("\\", "/").split("/"):
            target = as_spelt_on_disk(target / name) if name else target
        outside = reference.startswith(("/", "\\")) or ":" in reference or "\0" in reference
        if outside or not real(target).is_relative_to(folder):
            from rigproof.formats.gltf.uris import shortened  # late: it brings NumPy

            cause = f'it refers to "{shortened(reference)}", outside its folder'
            raise InputError(shown, cause, "Put that file beside it.")
        if not os.path.lexists(target):
            raise InputError(shown, f'it refers to "{reference}", which is missing', "Put that file beside it.")
        return read_file(target, f"{shown}, {reference}")

    return fetch


def as_spelt_on_disk(path: Path) -> Path:
    """The existing name that differs only in case or Unicode composition, as Windows and macOS would find it."""
    if os.path.lexists(path):
        return path
    try:
        matches = [entry for entry in path.parent.iterdir() if folded(entry.name) == folded(path.name)]
    except (OSError, ValueError):
        return path
    return matches[0] if len(matches) == 1 else path


def folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def sidecar_path(path: Path, suffix: str = SIDECAR_SUFFIX) -> Path:
    """`walk.glb.rig.json` if it exists, else `walk.rig.json`. The first lets files of one stem each have their own."""
    own = as_spelt_on_disk(path.parent / (path.name + suffix))
    return own if os.path.lexists(own) else as_spelt_on_disk(path.parent / (path.stem + suffix))


def read_sidecar(path: Path, shown: str, suffix: str = SIDECAR_SUFFIX) -> bytes | None:
    sidecar = sidecar_path(path, suffix)
    if not is_file(sidecar) or leads_out(sidecar, _bounds.get()):
        return None
    is_own = folded(sidecar.name) == folded(path.name + suffix)
    return read_file(sidecar, (shown if is_own else shown.removesuffix(path.suffix)) + suffix)


def leads_out(path: Path, bounds: Collection[Path]) -> bool:
    """Whether `path`, with symlinks resolved, is outside every folder in `bounds`. False if `bounds` is empty."""
    return bool(bounds) and not any(map(real(path).is_relative_to, bounds))


@contextmanager
def confined_to(bounds: Collection[Path]) -> Iterator[None]:
    """Inside the `with`, `read_sidecar` ignores a companion file that links outside `bounds`."""
    token = _bounds.set(bounds)
    try:
        yield
    finally:
        _bounds.reset(token)


@contextmanager
def blaming(shown: str) -> Iterator[None]:
    """Turns a bug of ours into an InputError, so that one file cannot stop a batch. RIGPROOF_DEBUG turns this off."""
    try:
        yield
    except (RigproofError, OSError, BrokenExecutor):
        raise
    except MemoryError:
        raise InputError(shown, "it needs more memory than there is", "Export a smaller part of it.") from None
    except Exception as error:
        if os.environ.get("RIGPROOF_DEBUG"):
            raise
        cure = "That is a fault in Rigproof. Set RIGPROOF_DEBUG=1 to see where, and report it with the file."
        raise InputError(shown, f"Rigproof stumbled on this file ({type(error).__name__})", cure) from error


def walk(folder: Path, suffixes: Collection[str], enters: Callable[[Path], bool] | None = None) -> Iterator[Path]:
    """The files with these suffixes, sorted. Skips hidden entries, node_modules, built sites and symlink loops."""
    visited = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        if (place := os.path.realpath(parent)) in visited:
            folders.clear()
            continue
        visited.add(place)
        listed = (name for name in folders if not name.startswith((".", "node_modules", "__MACOSX")))
        folders[:] = sorted(name for name in listed if not os.path.lexists(Path(parent, name, SITE_MANIFEST)))
        folders[:] = (name for name in list(folders) if enters is None or enters(Path(parent, name)))
        for name in sorted(names):
            if not name.startswith(".") and Path(name).suffix.lower() in suffixes:
                yield Path(parent, name)


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """For a folder that is Rigproof's own. What a command writes among a user's files goes through `outputs`."""
    write_paths({folder / name: data for name, data in files.items()})


def write_paths(contents: Mapping[Path, bytes]) -> None:
    """Writes every file under a temporary name, then renames them all, so that a failure leaves none half written."""
    drafts: dict[Path, Path] = {}
    new_folders: list[Path] = []
    try:
        for target, data in contents.items():
            new_folders += [folder for folder in reversed(target.parents) if not os.path.lexists(folder)]
            target.parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileNotFoundError):
                target.lstat()  # a name that is too long fails here, and not after others have been renamed
            drafts[target] = target.with_name(f".rigproof-{os.urandom(6).hex()}")
            drafts[target].write_bytes(data)
        for target, draft in drafts.items():
            draft.replace(target)
    except OSError as error:
        raise SetupError(f"Cannot write {target}: {error.strerror}. {cure_for(error)}") from error
    finally:
        for remove in (*(draft.unlink for draft in drafts.values()), *(each.rmdir for each in reversed(new_folders))):
            with suppress(OSError):  # after a success, the temporary files are gone and the folders are not empty
                remove()


def cure_for(error: OSError) -> str:
    if error.errno == errno.ENAMETOOLONG:
        return "Use a shorter name."
    return "Make room, or choose another folder." if error.errno == errno.ENOSPC else "Choose another folder."
