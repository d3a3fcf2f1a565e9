"""Other people's word on a .glb: gltf-validator's errors, and vertices as three.js poses them."""

import json
import subprocess
import tempfile
from pathlib import Path

from rigproof.tools import programs


def ask_peers(files):
    """For each file, its `errors` and `warnings` by code and its `poses`: at rest and in two clips, unless Draco."""
    with tempfile.TemporaryDirectory() as scratch:
        distinct = {data: str(number) for number, data in enumerate(files)}
        for data, name in distinct.items():
            Path(scratch, name).write_bytes(data)
        command = [*programs.node(), Path(__file__).with_suffix(".mjs"), scratch]
        done = subprocess.run(command, capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, done.stderr[-4000:]
        results = json.loads(Path(scratch, "results.json").read_bytes())
        return [results[distinct[data]] for data in files]
