"""python tests/benchmarks/touch_survey.py [CHARACTER...]: hand contacts and limbs in the body, over two clip libraries.

For each character it counts the clips that fail `hand_gap` and `intrusion`. It then checks the second finding's convex
blocks against the triangles themselves: a limb's vertex is inside if the skinned trunk and head wind round it. That is
slow, so it is done in the middle frame of each clip, for copied rotations and for the result.
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from rigproof.disk.input_file import read_input
from rigproof.formats.roster import Expected
from rigproof.jobs.check import examine_file
from rigproof.jobs.clip_files import Reading
from rigproof.jobs.parcel import Parcel
from rigproof.jobs.retarget_library import read_library
from rigproof.maths.triangles import enclosure
from rigproof.model.mesh import join
from rigproof.retarget.parts import body_meshes, vertices_by_part
from rigproof.retarget.proofs import prove
from rigproof.retarget.target import prepare
from rigproof.retarget.transfer import retarget_clip
from support.paths import TEST_DATA

LIBRARIES = ("quaternius_ual/AnimationLibrary_Godot_Standard.gltf", "m2m_human_addon.glb")
CHARACTERS = ("m2m_human_female.glb", "gdquest_mannequiny.glb", "quaternius_witch.glb", "godette.vrm")
CHARACTERS += (
    "quaternius_astronaut_draco.glb",
    "quaternius_robot.glb",
    "kaykit_knight.glb",
    "kenney_mini_female_a.glb",
)
VERTICES = 150  # of the limbs


def percent_enclosed(target):
    """A function of a pose's world matrices. Vertices that are inside at rest do not count."""
    rig, mesh = target.rig, join(body_meshes(target.rig, target.rest.model, target.rest))
    owners = mesh.joint_nodes[mesh.joints[np.arange(len(mesh.joints)), mesh.weights.argmax(axis=1)]]
    parts = vertices_by_part(rig, target.rest.model, mesh.blended(rig.rest) @ rig.basis.T, owners, target.shape.height)
    limbs = np.flatnonzero(
        np.any([own for name, own in parts.items() if name.endswith(("Arm", "Hand", "UpperLeg"))], 0)
    )
    limbs, body = limbs[:: len(limbs) // VERTICES + 1], parts["trunk"] | parts["head"]
    faces = mesh.triangles[body[mesh.triangles].all(axis=1)]

    def inside(world):
        points = mesh.blended(world)
        return enclosure(points[limbs], points[faces]) > 0.5

    outside = ~inside(rig.rest)
    return lambda world: 100 * np.mean(inside(world) & outside)


def survey(path, sources):
    character = examine_file(read_input(path, path.name), Expected()).character
    target, counts, enclosed = prepare(character.rig, character.rest), Counter(), []
    measure = percent_enclosed(target)
    for source in sources:
        copied, result = (retarget_clip(source, target, raw=raw) for raw in (True, False))
        counts.update((each.id, each.status) for each in prove(source, target, result.clip, result.belt))
        enclosed.append(
            [measure(each.clip.world(target.rig.skeleton, each.clip.frames // 2)) for each in (copied, result)]
        )
    passes = [
        f"{id} {counts[id, 'pass']} of {counts[id, 'pass'] + counts[id, 'fail']}" for id in ("hand_gap", "intrusion")
    ]
    before, after = np.mean(enclosed, axis=0)
    kind = "stylised" if target.shape.stylised else "human"
    print(
        f"{path.name} ({kind}): {', '.join(passes)} pass; enclosed {before:.1f}% copied, {after:.1f}% now", flush=True
    )


if __name__ == "__main__":
    files = [TEST_DATA / "samples" / "motion" / name for name in LIBRARIES]
    clips = [clip for file in files for clip in read_library(Parcel(read_input(file, file.name)), Reading()).clips]
    for each in [*map(Path, sys.argv[1:])] or [TEST_DATA / "corpus" / "characters" / name for name in CHARACTERS]:
        survey(each, [clip.source for clip in clips])
