"""Generated clips and characters for retargeting, and measures of the result that share no code with the solver."""

from dataclasses import replace
from functools import cache

import numpy as np

from rigproof.formats.gltf import read_gltf, write_glb
from rigproof.formats.input_file import InputFile
from rigproof.formats.roster import Expected
from rigproof.jobs.check import examine
from rigproof.jobs.clip_files import Reading, open_clips
from rigproof.maths.quaternions import from_matrix, normalize, to_matrix
from rigproof.model import Marker
from rigproof.model.mesh import join
from rigproof.retarget.source import analyse
from rigproof.retarget.target import prepare
from rigproof.rig.sidecar import Sidecar
from support.characters.rig_families import humanoid
from support.clips.clip_samples import Motion

LIMB_BONES = [
    (side + first, side + second)
    for side in ("left", "right")
    for first, second in (
        ("UpperArm", "LowerArm"),
        ("LowerArm", "Hand"),
        ("UpperLeg", "LowerLeg"),
        ("LowerLeg", "Foot"),
    )
]


def source_of(data):
    opened = open_clips(InputFile(data, "clip.glb" if data[:4] == b"glTF" else "clip.bvh"), Reading())
    return analyse(opened.rigs[0], opened.clip(0))


def target_of(model, springs=None):
    character = examine(read_gltf(write_glb(model), "body.glb"), Sidecar(), Expected()).character
    rest = (
        character.rest
        if springs is None
        else replace(character.rest, model=replace(character.rest.model, springs=springs))
    )
    return prepare(character.rig, rest)


@cache
def family(name, **options):
    return target_of(humanoid(name, **options).model)


@cache
def walking(**options):
    return source_of(Motion.walk(**{"cycles": 2.0} | options).bvh())


def rolled(model, seed):
    """The same character with every bone's axes turned at random."""
    skeleton = model.skeleton
    turns = to_matrix(normalize(np.random.default_rng(seed).normal(size=(len(skeleton.names), 4))))
    above = np.array([np.eye(3) if parent < 0 else turns[parent] for parent in skeleton.parents])
    offsets = (above.mT @ skeleton.translations[..., None])[..., 0]
    turned = replace(skeleton, translations=offsets, rotations=from_matrix(above.mT @ turns))
    binds = np.linalg.inv(turned.world())
    return replace(
        model,
        skeleton=turned,
        meshes=tuple(replace(each, inverse_binds=binds[each.joint_nodes]) for each in model.meshes),
    )


def path(rig, clip, role):
    """(frames, 3), in metres with Y up."""
    return rig.trace(clip, [Marker(rig.roles[role])])[0]


def limb_angles_deg(source, target, clip):
    """(bones, frames). Both bodies face +Z."""
    was, now = (
        np.array([path(rig, own, end) - path(rig, own, start) for start, end in LIMB_BONES])
        for rig, own in ((source.rig, source.clip), (target.rig, clip))
    )
    cosines = (was * now).sum(axis=-1) / np.linalg.norm(was, axis=-1) / np.linalg.norm(now, axis=-1)
    return np.degrees(np.arccos(np.clip(cosines, -1, 1)))


def vertices(target, clip, nodes=None):
    """(frames, vertices, 3), in metres with Y up: the skinned mesh, or what some nodes carry of it."""
    mesh = join(target.rest.body_meshes)
    if nodes is not None:
        own = np.isin(mesh.joint_nodes[mesh.joints[np.arange(len(mesh.joints)), mesh.weights.argmax(axis=1)]], nodes)
        mesh = replace(mesh, positions=mesh.positions[own], joints=mesh.joints[own], weights=mesh.weights[own])
    return np.array([mesh.blended(world) for world in clip.world(target.rig.skeleton)]) @ target.rig.basis.T


def sole_errors(source, target, result):
    """The worst skate in a plant and the worst height, as fractions of the leg."""
    skates, heights, size = [], [], target.rig.leg_length
    for leg in target.rig.legs:
        foot = source.footwork.feet[leg.role]
        sole = vertices(target, result.clip, target.rest.below(leg.hip if leg.ankle is None else leg.ankle))
        sole += result.belt[:, None]
        for (start, stop), support in zip(foot.plants, foot.supports - source.footwork.ground, strict=True):
            points, step = sole[start:stop], result.scale * support * (abs(support) > 0.05)
            lowest = points[..., 1].min(axis=1)
            moves = np.linalg.norm(np.diff(points[..., ::2], axis=0), axis=-1)
            touching = (points[..., 1] < lowest[:, None] + 0.005 * size)[1:]
            skates.append(np.where(touching, moves, np.inf).min(axis=1).sum())
            heights.append(np.abs(lowest - result.floor - step).max())
    return max(skates) / size, max(heights) / size
