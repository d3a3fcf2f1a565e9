#!/usr/bin/env python3
"""Build the Rigproof site from a bare clone: `python3 build_site.py [INPUT...]`.

This makes .venv beside itself, installs what is missing, and hands its arguments to `rigproof build`.
It uses the standard library alone, and syntax that an old Python can read far enough to say that it is too old.
"""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

MIN_PYTHON = (3, 11)
MIN_NODE = 20

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
LIBRARIES_TESTS = r"site-packages.*[/\\]tests[/\\]"  # a fifth of their code, which is never imported
STAMP = VENV / "rigproof-installed"  # a digest of what was asked for, then the extras that are there


def install(*extras: str) -> None:
    """Bring .venv up to date. When it already is, this needs no network and takes no time."""
    if sys.version_info < MIN_PYTHON:
        stop(f"Rigproof needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)).hexdigest()
    stamp = STAMP.read_text().split() if STAMP.is_file() and PYTHON.is_file() else []
    needed = {*extras, *stamp[1:]}
    if stamp == [wanted, *sorted(needed)] and ("node" in needed or shutil.which("npm")):
        return
    if not has_node():
        needed.add("node")
    print("Installing Python packages into .venv (once)", file=sys.stderr, flush=True)
    target = f".[{','.join(sorted(needed))}]" if needed else "."
    command = [*pip(), "install", "--disable-pip-version-check", "--no-compile", "-e", target]
    if subprocess.call(command, cwd=ROOT, stdout=sys.stderr):
        stop(
            "pip could not install the packages that pyproject.toml lists; its message above names the one it wanted.\n"
            f'To supply them by hand, run `pip download -d wheels hatchling editables "{target}"` in a clone on a '
            "connected machine of the same kind, bring that folder here, and run this again with "
            "PIP_NO_INDEX=1 and PIP_FIND_LINKS set to it."
        )
    # Where Python may not cache bytecode, every start would compile. pip uses one core, and leaves out our own package.
    succeeds([str(PYTHON), "-m", "compileall", "-q", "-j0", "-x", LIBRARIES_TESTS, str(VENV), str(ROOT / "py")])
    STAMP.write_text(" ".join([wanted, *sorted(needed)]))


def pip() -> list[str]:
    """A pip for .venv, which is made if need be. Debian's Python cannot put a pip in it, but may have its own."""
    own = [str(PYTHON), "-m", "pip"]
    if succeeds([*own, "--version"]) or succeeds([sys.executable, "-m", "venv", str(VENV)]):
        return own
    borrowed = [sys.executable, "-m", "pip", "--python", str(PYTHON)]
    if not (succeeds([sys.executable, "-m", "venv", "--without-pip", str(VENV)]) and succeeds([*borrowed, "list"])):
        stop(f"Python could not make {VENV}. Is the folder writable? On Debian or Ubuntu, install python3-venv.")
    return borrowed


def has_node() -> bool:
    node, new_enough = shutil.which("node"), f"process.exit(parseInt(process.versions.node) < {MIN_NODE} ? 1 : 0)"
    return bool(node and shutil.which("npm") and succeeds([node, "-e", new_enough]))


def succeeds(command: list[str]) -> bool:
    try:
        return subprocess.run(command, capture_output=True).returncode == 0
    except OSError:
        return False


def stop(message: str) -> None:
    print(message, file=sys.stderr)
    sys.exit(2)


def main() -> None:
    install()
    command = [str(PYTHON), "-P", "-m", "rigproof", "build", *sys.argv[1:]]
    if os.name == "nt":  # exec there returns to the prompt at once
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
