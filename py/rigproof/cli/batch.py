"""Runs a job on each file that was named or is in a named folder. An error is printed and stops nothing."""

from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from rigproof.cli import terminal
from rigproof.disk import files
from rigproof.errors import InputError
from rigproof.formats.suffixes import written_name
from rigproof.formats.unsupported import refuse_other_kind

Report = TypeVar("Report")


def expand(paths: Sequence[Path], suffixes: Collection[str]) -> list[Path]:
    """A folder with no such file stays in the list, so that it is reported in its turn."""
    return [path for given in paths for path in list(files.walk(given, suffixes)) or [given]]


def targets(given: Path, paths: Sequence[Path], out: Path) -> dict[Path, Path]:
    """Each input's output path: a folder's tree is mirrored below `out`; a file goes into `out`, or becomes it."""
    if files.is_folder(given):
        mirrored = {path: out / path.relative_to(given).with_name(_name(path)) for path in paths if path != given}
        return mirrored or {given: out / given.name}
    return {given: out / _name(given) if files.is_folder(out) or not out.suffix else out}


def _name(path: Path) -> str:
    """Of its output. Where walk.glb lies beside walk.fbx, the FBX file's is walk.fbx.glb."""
    name = written_name(path.name)
    is_taken = name != path.name and files.is_file(files.as_spelt_on_disk(path.with_name(name)))
    return f"{path.name}.glb" if is_taken else name


def each(
    command: str, paths: Sequence[Path], job: Callable[[Path], Report]
) -> Iterator[tuple[Path, Report | InputError]]:
    told = set()  # a bad rigproof.toml would repeat for every file below it
    for path in paths:
        try:
            require_fit(command, path)
            with files.blaming(str(path)):
                outcome: Report | InputError = job(path)
        except InputError as error:
            if str(error) not in told:
                terminal.complain(str(error))
            told.add(str(error))
            outcome = error
        yield path, outcome


def require_fit(command: str, path: Path) -> None:
    files.require_existing(path)
    if path.is_dir() and command == "perform":
        raise InputError(str(path), "this is a folder", "Give one score, or use `rigproof build`.")
    if path.is_dir():
        raise InputError(str(path), "this folder holds no file that this command reads", "Check its name.")
    refuse_other_kind(command, str(path))
