"""A file's springs as three-vrm plays them, under Node."""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from rigproof.character.clipping.evaluate import read_take
from rigproof.character.clipping.stress_clips import unsprung
from rigproof.decoders import DECODERS
from rigproof.formats.gltf import read_gltf
from rigproof.rig.springs.simulate import Swung, swing
from rigproof.tools import programs


def play_in_three_vrm(jobs):
    """World matrices, (frames, nodes, 4, 4), for each (bytes, clip, whether bone lengths are kept exact)."""
    with tempfile.TemporaryDirectory() as scratch:
        listed = []
        for number, (data, clip, exact) in enumerate(jobs):
            rest = read_gltf(data, "a.glb", decoders=DECODERS).model.skeleton.scales
            scales = np.broadcast_to(rest if clip.scales is None else clip.scales, clip.translations.shape)
            Path(scratch, f"{number}.glb").write_bytes(data)
            np.concatenate([clip.translations, clip.rotations, scales], axis=-1).tofile(Path(scratch, str(number)))
            listed.append({"file": f"{number}.glb", "poses": str(number), "exactLengths": exact})
        Path(scratch, "jobs.json").write_text(json.dumps(listed))
        command = [*programs.node(), Path(__file__).with_suffix(".mjs"), scratch]
        done = subprocess.run(command, capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, done.stderr[-4000:]
        return [
            np.fromfile(Path(scratch, f"{number}.out")).reshape(clip.frames, -1, 4, 4).swapaxes(2, 3)
            for number, (_, clip, _) in enumerate(jobs)
        ]


def joint_gaps(data, clip, theirs):
    """How far each joint of each chain is from where we put it, (frames, joints)."""
    model = read_gltf(data, "a.glb", decoders=DECODERS).model
    (swung,) = swing(model.skeleton, model.springs, [unsprung(model, clip)])
    ours = np.stack([swung.world(frame) for frame in range(clip.frames)])
    nodes = [node for chain in model.springs.chains for node in chain.nodes[1:]]
    return np.linalg.norm((ours - theirs)[..., :3, 3][:, nodes], axis=-1)


def read_in_three_vrm(data, trial):
    """The trial's takes again, with three-vrm moving the springs."""
    takes = [result.take for result in trial.results]
    results = []
    for take, worlds in zip(takes, play_in_three_vrm([(data, take.clip, False) for take in takes]), strict=True):
        played = Swung(worlds, np.tile(np.eye(4), (len(worlds), 1, 1, 1)), np.zeros(worlds.shape[1], np.intp))
        results.append(read_take(trial.gauge, take, played, 1, bool(take.animation)))
    return results
