"""A cast actor's own clip, from a recording of its stand-in."""

from dataclasses import replace
from typing import Any

import numpy as np

from rigproof.maths.arrays import Floats
from rigproof.maths.quaternions import from_matrix, normalize
from rigproof.model import Clip, Model, Skeleton
from rigproof.perform.cast.casting import Casting
from rigproof.perform.cast.chin import ChinRest
from rigproof.perform.cast.grounding import Grounding, Poses
from rigproof.perform.cast.model_file import ModelFile
from rigproof.perform.cast.puppet import Puppet, pose_puppet
from rigproof.perform.cast.secondary import add_secondary_motion
from rigproof.perform.cast.skin import Skin
from rigproof.perform.performance import Performance

BLOCK_FRAMES = 768  # posed at a time, which bounds the memory of a long film
PASSES = 3  # of raising skin out of the floor


def own_clip(bare: Performance, actor: str, file: ModelFile, skeleton: Skeleton, details: Floats) -> Clip:
    """On a `placed_skeleton`. Each row of `details` has how far the chin is rested, then the curl of each hand."""
    player, plan, frames = bare.scene.players[actor], bare.scene.plans[actor], bare.clip.frames
    assert player.casting
    puppet, skin = player.casting.puppet, _body_skin(file, skeleton, player.casting)
    grounding, chin = Grounding(skin, plan, bare.scene.terrain), ChinRest(skin, plan, player.casting)
    rest = (np.tile(each, (frames, 1, 1)) for each in (skeleton.translations, skeleton.rotations))
    clip = Clip("", bare.clip.fps, *rest)

    def world(chosen: Any) -> Floats:
        return skeleton.world(clip.translations[chosen], clip.rotations[chosen])

    for first in range(0, frames, BLOCK_FRAMES):
        block = np.arange(first, min(first + BLOCK_FRAMES, frames))
        poses, todo = _stand_in(bare, actor, slice(first, first + BLOCK_FRAMES), details[block, 1:]), block
        _write(puppet, poses, clip, block)
        for _ in range(PASSES):
            some = poses.only(todo - first)
            changed = grounding.correct(some, world(todo))
            poses.places[todo - first], poses.rotations[todo - first] = some.places, some.rotations
            if not len(todo := todo[changed]):
                break
            _write(puppet, poses.only(todo - first), clip, todo)
        if len(resting := block[details[block, 0] > 0.0]):
            chin.correct(some := poses.only(resting - first), world(resting), details[resting, 0])
            _write(puppet, some, clip, resting)
    own = slice(1, 1 + len(file.model.skeleton.names))
    add_secondary_motion(
        file.model, replace(clip, translations=clip.translations[:, own], rotations=clip.rotations[:, own])
    )
    return clip


def _body_skin(file: ModelFile, skeleton: Skeleton, casting: Casting) -> Skin:
    """Without what it carries or what swings on springs: the body does not rest on a sword or a skirt."""
    meshes = [part.mesh for part in file.graft.moved(1).parts]
    skin = Skin(Model(skeleton, tuple([mesh for mesh in meshes if not mesh.rigid] or meshes)), 1, file, casting)
    swinging = [1 + node for chain in file.model.springs.chains for node in chain.nodes]
    still = skin.drawn[skeleton.nearest_above(swinging)[skin.owners[skin.drawn]] < 0]
    skin.drawn = still if len(still) else skin.drawn
    return skin


def _stand_in(bare: Performance, actor: str, block: slice, curls: Floats) -> Poses:
    world = bare.clip.world(bare.model.skeleton, block)[:, bare.scene.players[actor].nodes]
    feet = world[..., :3, 3][:, [leg.nodes.end for leg in bare.scene.plans[actor].legs]].tolist()
    floors = [min(bare.scene.terrain.height(x, z, 1e-4) for x, _, z in each) for each in feet]
    return Poses(world[..., :3, 3].copy(), from_matrix(world[..., :3, :3]), curls, np.maximum(floors, -1e6))


def _write(puppet: Puppet, poses: Poses, clip: Clip, frames: Any) -> None:
    pose = pose_puppet(puppet, _batches(poses.places), _batches(poses.rotations), list(poses.curls.T))
    for node, rotation in pose.rotations.items():
        clip.rotations[frames, 1 + node] = normalize(np.stack(np.broadcast_arrays(*rotation), axis=-1))
    for node, translation in pose.translations.items():
        clip.translations[frames, 1 + node] = np.stack(np.broadcast_arrays(*translation), axis=-1)


def _batches(values: Floats) -> list[Any]:
    """From (frames, nodes, components): for each node, a tuple with an array for each component."""
    return [tuple(node) for node in np.ascontiguousarray(values.transpose(1, 2, 0))]
