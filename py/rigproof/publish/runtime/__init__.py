"""Pyodide, NumPy, PyScript and three.js: fetched once, packed for a quick start, and cached for each user."""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from rigproof.errors import SetupError
from rigproof.publish.assets import ASSETS, digest, digest_files, files_below
from rigproof.publish.runtime import downloads
from rigproof.tools import fbx_parser, programs
from rigproof.tools.cache import cache_folder, storing
from rigproof.tools.npm import npm_packages

_RECIPE = Path(__file__).with_name("recipe")
_CHECKSUM = ".contents"


def runtime_name() -> str:
    """Changes with any pin or packing step, so that a browser never mixes two runtimes."""
    pins = (ASSETS / "package-lock.json").read_bytes()
    return digest(pins, downloads.NUMPY_SHA256, fbx_parser.bundle_name(), digest_files(files_below(_RECIPE), _RECIPE))


def ensure_runtime(say: Callable[[str], None] = lambda _: None) -> Path:
    """The folder to copy into a site. Only the first call needs Node or the network."""
    cache = cache_folder()
    runtime = cache / f"runtime-{runtime_name()}"
    if _is_intact(runtime):
        return runtime
    with storing("The browser runtime", "runtime"):
        if not _is_intact(runtime):
            _make(runtime, cache / "downloads", say)
    return runtime


def _is_intact(runtime: Path) -> bool:
    checksum = runtime / _CHECKSUM
    return checksum.is_file() and checksum.read_text() == digest_files(files_below(runtime), runtime)


def _make(runtime: Path, store: Path, say: Callable[[str], None]) -> None:
    try:
        say("Fetching Pyodide, PyScript and three.js (once)")
        packages = npm_packages()
        say("Fetching NumPy for the browser (once)")
        wheel = downloads.numpy_wheel(store)
    except SetupError as error:
        error.add_note(f"Or copy the folder {runtime} from a machine that has built a site.")
        raise
    say("Packing the browser runtime (once)")
    with tempfile.TemporaryDirectory(dir=runtime.parent) as scratch:
        packed = Path(scratch, "runtime")
        if failure := programs.failure_of([*programs.node(), _RECIPE / "pack.mjs", packages, wheel, packed]):
            raise programs.failed(f"The browser runtime could not be packed. Delete {store} and try again.", failure)
        shutil.copyfile(fbx_parser.bundle(), packed / "three" / "fbx.js")
        (packed / _CHECKSUM).write_text(digest_files(files_below(packed), packed))
        shutil.rmtree(runtime, ignore_errors=True)
        packed.rename(runtime)
