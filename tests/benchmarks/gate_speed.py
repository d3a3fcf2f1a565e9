"""`rigproof check` against gltf-validator on the same files, and its memory on a million vertices.

Run from the project's root: python tests/benchmarks/gate_speed.py FOLDER_OF_CHARACTERS
"""

import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from rigproof.examples.characters import biped
from rigproof.formats.gltf import write_glb
from rigproof.tools import programs

VALIDATE = """(async () => { for (const path of process.argv.slice(1))
    await require('gltf-validator').validateBytes(new Uint8Array(fs.readFileSync(path))) })()"""
CHECK = [sys.executable, "-m", "rigproof", "check", "--json"]


def cost(command):
    """Processor seconds, start-up included, and peak memory in MB."""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) in (0, 1)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def million_vertices():
    model = biped("#3f8f8a")
    mesh = model.meshes[0]
    copies = -(-1_000_000 // len(mesh.positions))
    rows = {
        key: np.tile(getattr(mesh, key), (copies, 1))
        for key in ("positions", "normals", "colours", "joints", "weights")
    }
    triangles = np.concatenate([mesh.triangles + copy * len(mesh.positions) for copy in range(copies)])
    return write_glb(replace(model, meshes=(replace(mesh, triangles=triangles, **rows),)))


if __name__ == "__main__":
    paths = sorted(path for path in Path(sys.argv[1]).rglob("*") if path.suffix in (".glb", ".vrm"))
    for title, batches in (("in one command", [paths]), ("one command each", [[path] for path in paths])):
        ours, theirs = (
            sum(min(cost([*command, *batch])[0] for _ in range(2)) for batch in batches)
            for command in (CHECK, [*programs.node(), "-e", VALIDATE])
        )
        print(f"{len(paths)} files, {title}: {ours:.2f} s against {theirs:.2f} s, {ours / theirs:.2f}x")
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "dense.glb").write_bytes(million_vertices())
        print("a million vertices: {:.1f} s, {:.0f} MB".format(*cost([*CHECK, Path(scratch, "dense.glb")])))
        repair = [*CHECK[:3], "fix", Path(scratch, "dense.glb"), "-o", Path(scratch, "fixed.glb"), "--forward", "X"]
        print("and their repair: {:.1f} s, {:.0f} MB".format(*cost(repair)))
