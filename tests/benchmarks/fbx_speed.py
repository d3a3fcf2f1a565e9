"""`rigproof check` on FBX files against three.js's FBXLoader loading them, each with its start-up.

Run from the project's root: python tests/benchmarks/fbx_speed.py FOLDER_OF_FBX_FILES
"""

import os
import subprocess
import sys
from pathlib import Path

from rigproof.tools import fbx_parser, programs

RUNS = 5  # the least of them counts
CHECK = [sys.executable, "-m", "rigproof", "check", "--json"]
LOAD = """import { readFileSync } from "node:fs";
import { FBXLoader } from "three/addons/loaders/FBXLoader.js";
for (const path of process.argv.slice(1)) new FBXLoader().parse(new Uint8Array(readFileSync(path)).buffer, "");"""


def cost(command):
    """Processor seconds, with those of the processes that it started. None if it could not read the file."""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    failed = os.waitstatus_to_exitcode(status) > (command[0] == sys.executable)
    return None if failed else usage.ru_utime + usage.ru_stime


def compare(title, paths):
    commands = (CHECK, [*programs.node(), "--input-type=module", "-e", LOAD])
    runs = [[cost([*command, *paths]) for command in commands] for _ in range(RUNS)]
    if None in runs[0]:
        return False
    ours, theirs = map(min, zip(*runs, strict=True))
    print(f"{title}: {ours:.2f} s against {theirs:.2f} s, {ours / theirs:.2f}x", flush=True)
    return True


if __name__ == "__main__":
    fbx_parser.bundle()
    os.environ.pop("NODE_EXTRA_CA_CERTS", None)  # it slows the start of the loader, and our parser goes without it
    readable = [path for path in sorted(Path(sys.argv[1]).rglob("*.fbx")) if compare(path.name, [path])]
    compare(f"all {len(readable)} in one command", readable)
