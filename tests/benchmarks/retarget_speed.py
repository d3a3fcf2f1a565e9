"""python tests/benchmarks/retarget_speed.py: retargeting beside three.js's SkeletonUtils.retargetClip, and its growth.

Both sides start from clips in memory and end with a clip for the character. Ours finds the contacts and solves them;
three.js solves none, and is given what its user would set up by hand: the bone map, each bone's offset between the
rest poses, and the scale. Each time is the least CPU time of several runs, taken in turn. The proofs judge both.
"""

import json
import subprocess
import sys
import time
import tracemalloc
from collections import defaultdict
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from rigproof.disk.input_file import read_input
from rigproof.formats.roster import Expected
from rigproof.jobs.check import examine
from rigproof.jobs.clip_files import Reading, open_clips
from rigproof.jobs.contacts import contacts
from rigproof.jobs.retarget import retarget
from rigproof.kinematics.hierarchy import lineage
from rigproof.maths.arrays import units
from rigproof.model import Clip
from rigproof.publish.runtime import programs
from rigproof.retarget.proofs import FINDING_IDS, prove
from rigproof.retarget.shape import measure_shape
from rigproof.retarget.source import analyse
from rigproof.retarget.target import prepare
from rigproof.retarget.transfer import retarget_clip
from rigproof.rig.measure_bones import measure_bones
from rigproof.rig.sidecar import Sidecar
from support.paths import TEST_DATA

CAPTURE = TEST_DATA / "samples/motion/cmu_01_01_jumps_turn.bvh"
LIBRARY = TEST_DATA / "samples/motion/quaternius_ual/AnimationLibrary_Godot_Standard.gltf"
CHARACTERS = [TEST_DATA / "corpus/characters" / name for name in ("m2m_human_female.glb", "kaykit_knight.glb")]
LENGTHS = (1_000, 10_000, 100_000)
TURNS = 5


def timed(run):
    start = time.process_time()
    result = run()
    return time.process_time() - start, result


class Library:
    def __init__(self, path):
        opened = open_clips(read_input(path, path.name), Reading())
        self.rig, self.clips = opened.rigs[0], [opened.clip(number) for number in range(len(opened.names))]
        self.bones, self.shape = (
            measure_bones(self.rig),
            measure_shape(self.rig, getattr(opened.document, "model", None)),
        )

    def analysed(self, clips=None):
        return [analyse(self.rig, clip, bones=self.bones).with_touches(self.shape) for clip in clips or self.clips]


def prepared(path):
    character = examine(read_input(path, path.name).gltf(), Sidecar(), Expected()).character
    return prepare(character.rig, character.rest)


def nodes_for_three(rig):
    skeleton = rig.skeleton
    kept = {node for joint in rig.nodes for node in lineage(skeleton.parents, joint)}
    rest = {"translation": skeleton.translations, "rotation": skeleton.rotations, "scale": skeleton.scales}
    return [
        {"name": f"n{node}", "parent": f"n{skeleton.parents[node]}"} | {key: rest[key][node].tolist() for key in rest}
        for node in skeleton.order
        if node in kept
    ]


def clip_for_three(clip, rig):
    paths = {
        "position": (clip.translations, rig.skeleton.translations),
        "quaternion": (clip.rotations, rig.skeleton.rotations),
    }
    tracks = [
        {"name": f"n{node}", "path": path, "values": values[:, node].ravel().tolist()}
        for path, (values, rest) in paths.items()
        for node in (int(each["name"][1:]) for each in nodes_for_three(rig))
        if np.abs(values[:, node] - rest[node]).max() > 1e-6
    ]
    return {"times": (np.arange(clip.frames) / clip.fps).tolist(), "tracks": tracks}


def job_for_three(library, target):
    def axes(bones, name):
        return bones[name].frame.T @ units(bones.rig.rest[bones[name].node, :3, :3].T).T

    source, shared = library.bones, [name for name in target.bones.by_name if name in library.bones]
    offsets = {name: np.eye(4) for name in shared}
    for name, offset in offsets.items():
        offset[:3, :3] = axes(source, name).T @ axes(target.bones, name)
    options = {
        "names": {f"n{target.bones[name].node}": f"n{source[name].node}" for name in shared},
        "localOffsets": {f"n{target.bones[name].node}": offsets[name].T.ravel().tolist() for name in shared},
        "hip": f"n{source['hips'].node}",
        "scale": target.rig.leg_length * target.rig.metre / (library.rig.leg_length * library.rig.metre),
    }
    clips = [clip_for_three(clip, library.rig) for clip in library.clips]
    return {
        "source": nodes_for_three(library.rig),
        "target": nodes_for_three(target.rig),
        "clips": clips,
        "options": options,
    }


def clip_from_three(tracks, like, skeleton):
    posed = {"position": skeleton.translations, "quaternion": skeleton.rotations}
    posed = {path: np.tile(rest, (like.frames, 1, 1)) for path, rest in posed.items()}
    for track in tracks:
        node, path = track["name"].removeprefix(".bones[n").split("].")
        values = np.reshape(track["values"], (-1, posed[path].shape[2]))
        posed[path][:, int(node)] = values[np.linspace(0, len(values) - 1, like.frames).round().astype(int)]
    return Clip(like.name, like.fps, posed["position"], posed["quaternion"])


def print_proofs(label, sources, target, clips, belts):
    """For each finding: the median of its measure as a multiple of its limit, and the clips that fail."""
    ratios, failed = defaultdict(list), defaultdict(int)
    for source, clip, belt in zip(sources, clips, belts, strict=True):
        for finding in prove(source, target, clip, belt):
            failed[finding.id] += finding.status == "fail"
            ratios[finding.id] += (
                [finding.measured / finding.limit] if finding.limit and finding.measured is not None else []
            )
    cells = [
        f"{id} " + (f"{np.median(ratios[id]):.2f}" if ratios[id] else "-") + f" ({failed[id]})" for id in FINDING_IDS
    ]
    print(f"    {label:<9}", "  ".join(cells))


def beside_three(name, library, path):
    target, best = prepared(path), defaultdict(lambda: np.inf)
    command = [*programs.node(), Path(__file__).with_name("retarget_three.mjs")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as three:
        for line in (json.dumps(job_for_three(library, target)), *[""] * (TURNS - 2), "keys"):
            print(line, file=three.stdin, flush=True)
            answer = json.loads(three.stdout.readline())
            analysis, sources = timed(library.analysed)
            solve, results = timed(lambda sources=sources: [retarget_clip(source, target) for source in sources])
            for key, seconds in {"three.js": answer["seconds"], "analysis": analysis, "solve": solve}.items():
                best[key] = min(best[key], seconds)
    ratio, times = (
        (best["analysis"] + best["solve"]) / best["three.js"],
        (f"{key} {1000 * best[key]:.0f} ms" for key in best),
    )
    print(
        f"{name} on {path.stem}: {ratio:.2f}x three.js's time, {best['solve'] / best['three.js']:.2f}x once analysed  ",
        *times,
    )
    belts = [result.belt for result in results]
    theirs = [clip_from_three(*each, target.rig.skeleton) for each in zip(answer["clips"], library.clips, strict=True)]
    print_proofs("rigproof", sources, target, [result.clip for result in results], belts)
    print_proofs("three.js", sources, target, theirs, belts)


def whole_job():
    """From bytes to bytes, with the proofs. The release's `lock` takes 6 times as long as `contacts` on the library."""
    source, onto = read_input(LIBRARY, LIBRARY.name), CHARACTERS[0]
    runs = {
        "contacts": lambda: contacts(source.data, source.file, fetch=source.fetch),
        "retarget": lambda: retarget(source.data, source.file, onto.read_bytes(), onto.name, fetch=source.fetch),
    }
    best = np.min([[timed(run)[0] for run in runs.values()] for _ in range(3)], axis=0)
    print(f"the library, written and proved: {best[1]:.2f} s, {best[1] / best[0]:.1f}x `contacts`")


def growth(library, target):
    """The capture is played forwards and backwards in turn, so that it stays one smooth clip."""
    [clip] = library.clips
    there_and_back = np.r_[1 : clip.frames, clip.frames - 2 : 1 : -1]
    for frames in LENGTHS:
        order = np.resize(there_and_back, frames)
        long = [Clip(clip.name, clip.fps, clip.translations[order], clip.rotations[order])]
        seconds = min(timed(lambda long=long: retarget_clip(*library.analysed(long), target))[0] for _ in range(2))
        tracemalloc.start()
        retarget_clip(*library.analysed(long), target)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"{frames:>7,} frames: a frame takes {1e6 * seconds / frames:.0f} µs and {peak / frames / 1e3:.1f} kB")


if __name__ == "__main__":
    libraries = {"the capture": Library(CAPTURE), "the library": Library(LIBRARY)}
    print("Each finding's median as a multiple of its limit, and in brackets the clips that fail it.")
    for name, library in libraries.items():
        for path in CHARACTERS:
            beside_three(name, library, path)
    whole_job()
    if "--no-growth" not in sys.argv:
        growth(libraries["the capture"], prepared(CHARACTERS[0]))
