"""Runs Python under Node in the very runtime that a site ships, with this package importable."""

import json
import subprocess
import tempfile
from pathlib import Path

from rigproof.publish.runtime import ensure_runtime
from rigproof.publish.runtime.package_zip import ON_FIRST_USE, library_zip, package_zip
from rigproof.tools import programs

# V8 would spend a third of each start on optimising parts of Python that a short run hardly uses again.
OPTIMISE_LATE = "--wasm-tiering-budget=200000000"


def run_in_pyodide(source, timeout=600, flags=()):
    """`source` ends in an expression that gives a JSON string. Returns it parsed."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "rigproof.zip").write_bytes(package_zip())
        for name in ON_FIRST_USE:
            Path(scratch, f"{name}.zip").write_bytes(library_zip(name))
        Path(scratch, "source.py").write_text(source, encoding="utf-8")
        command = [*programs.node(), *flags, Path(__file__).with_suffix(".mjs"), ensure_runtime(), scratch]
        done = subprocess.run(command, capture_output=True, text=True, timeout=timeout)
        assert done.returncode == 0, done.stderr[-4000:]
        return json.loads(Path(scratch, "result.json").read_bytes())
