"""NumPy for the browser. A file put in its place by hand is used as it is."""

import hashlib
import sys
import tempfile
from pathlib import Path

from rigproof.errors import SetupError
from rigproof.tools import programs

# NumPy's own wheel for the pinned Pyodide. npm's Pyodide comes with no packages.
NUMPY_WHEEL = "numpy-2.6.0rc1-cp314-cp314-pyemscripten_2026_0_wasm32.whl"
NUMPY_SHA256 = "e716de8a724cf127b8a0accf200d13cc1f985021dfa99894085ea60c16755da8"


def numpy_wheel(store: Path) -> Path:
    wheel = store / NUMPY_WHEEL
    if not wheel.is_file():
        _, version, _, _, platform = wheel.stem.split("-")
        download = ["download", f"numpy=={version}", "--no-deps", "--only-binary", ":all:", "--platform", platform]
        download += ["--python-version", "3.14"]
        store.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=store) as scratch:
            if failure := programs.failure_of([sys.executable, "-m", "pip", *download, "--retries=1", "-d", scratch]):
                raise programs.failed(
                    f"Could not download {NUMPY_WHEEL}. "
                    f"To supply it by hand, run `pip {' '.join(download)}` on a connected machine "
                    f"and put the file in {store}.",
                    failure,
                )
            Path(scratch, NUMPY_WHEEL).rename(wheel)
    if hashlib.sha256(wheel.read_bytes()).hexdigest() != NUMPY_SHA256:
        raise SetupError(f"{wheel} is not the pinned file (SHA-256 {NUMPY_SHA256}). Delete it and build again.")
    return wheel
