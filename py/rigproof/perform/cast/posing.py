"""A cast actor's own clip, from a recording of its stand-in."""

from dataclasses import replace
from typing import Any

import numpy as np

from rigproof.maths.arrays import Floats
from rigproof.maths.graph import Ints
from rigproof.maths.quaternions import from_matrix, normalize
from rigproof.model import Clip, Model, Skeleton
from rigproof.perform.cast.chin import ChinRest
from rigproof.perform.cast.clearing import FootClearing, HandClearing
from rigproof.perform.cast.draping import Draping
from rigproof.perform.cast.grounding import Grounding, Poses
from rigproof.perform.cast.model_file import ModelFile
from rigproof.perform.cast.puppet import Puppet, pose_puppet
from rigproof.perform.cast.secondary import add_secondary_motion
from rigproof.perform.cast.settling import Settling, even_out, settlings
from rigproof.perform.cast.skin import Skin
from rigproof.perform.cast.surroundings import Surroundings
from rigproof.perform.performance import Performance

BLOCK_FRAMES = 768  # posed at a time, which bounds the memory of a long film
OVERLAP_SECONDS = 1.0  # that are posed on either side of a block, since a correction is spread over its neighbours
EASE_SECONDS = 0.08  # either side of a frame, over which the raising of a trunk is evened out
PASSES = 6  # of moving skin out of what it is in
GROUNDING_PASSES = 3  # of them, that raise the skin of a quadruped


def own_clip(bare: Performance, actor: str, file: ModelFile, skeleton: Skeleton, details: Floats) -> Clip:
    """On a `placed_skeleton`. Each row of `details` has how far the chin is rested, then `ActorState.curls`."""
    poser, count = _Poser(bare, actor, file, skeleton), bare.clip.frames
    clip, overlap = _at_rest(skeleton, bare.clip.fps, count), round(OVERLAP_SECONDS * bare.clip.fps)
    for first in range(0, count, BLOCK_FRAMES):
        frames = np.arange(max(first - overlap, 0), min(first + BLOCK_FRAMES + overlap, count))
        posed, kept = poser.posed(frames, details[frames]), slice(first - frames[0], None)
        clip.translations[frames[kept]], clip.rotations[frames[kept]] = posed.translations[kept], posed.rotations[kept]
    own = slice(1, 1 + len(file.model.skeleton.names))
    add_secondary_motion(
        file.model, replace(clip, translations=clip.translations[:, own], rotations=clip.rotations[:, own])
    )
    for first in range(0, count if poser.draping.tiers else 0, BLOCK_FRAMES):
        frames = np.arange(first, min(first + BLOCK_FRAMES, count))
        poser.draping.correct(clip, frames, _stand_in(bare, actor, frames, details[frames, 1:]), poser.around)
    return clip


def _at_rest(skeleton: Skeleton, fps: float, frames: int) -> Clip:
    return Clip("", fps, *(np.tile(each, (frames, 1, 1)) for each in (skeleton.translations, skeleton.rotations)))


class _Poser:
    def __init__(self, bare: Performance, actor: str, file: ModelFile, skeleton: Skeleton) -> None:
        casting, plan = bare.scene.players[actor].casting, bare.scene.plans[actor]
        assert casting
        self.bare, self.actor, self.plan, self.skeleton, self.puppet = bare, actor, plan, skeleton, casting.puppet
        whole = Skin(Model(skeleton, tuple(part.mesh for part in file.graft.moved(1).parts)), 1, file, casting)
        self.around, self.draping = Surroundings(bare), Draping(whole, file, skeleton, casting, plan)
        skin = whole.without(self.draping.nodes)  # the body does not rest on a cape or a skirt
        self.grounding, self.chin = Grounding(skin, plan, bare.scene.terrain), ChinRest(skin, plan, casting)
        self.corrections: list[Settling | FootClearing] = [*settlings(self.around, actor, skin)]
        self.corrections += (FootClearing(bare, actor, skin, leg, self.around) for leg in plan.legs)
        self.corrections += (HandClearing(bare, actor, skin, arm, self.around) for arm in plan.arms)

    def posed(self, frames: Ints, details: Floats) -> Clip:
        """Of frames that follow one another."""
        clip, rows = _at_rest(self.skeleton, self.bare.clip.fps, len(frames)), np.arange(len(frames))
        poses = _stand_in(self.bare, self.actor, frames, details[:, 1:])

        heights, world = poses.places[..., 1].copy(), self._shown(poses, clip, rows)
        for done in range(PASSES):
            changed, now = np.zeros(len(frames), dtype=np.bool_), world[rows]
            if len(rows) and (done < GROUNDING_PASSES or self.plan.body == "person"):
                changed[rows] = self.grounding.correct(some := poses.only(rows), now)
                poses.places[rows], poses.rotations[rows] = some.places, some.rotations
            if done == 1:  # the others begin with what the first pass has left, in every frame
                rows, now = np.arange(len(frames)), world
            for correction in self.corrections if done else ():
                changed |= correction.correct(poses, frames, rows, now)
            if done:
                changed |= even_out(poses, self.plan, heights, round(EASE_SECONDS * self.bare.clip.fps))
            if len(rows := np.flatnonzero(changed)):
                world[rows] = self._shown(poses.only(rows), clip, rows)
            elif done:
                break
        if len(resting := np.flatnonzero(details[:, 0] > 0.0)):
            self.chin.correct(some := poses.only(resting), world[resting], details[resting, 0])
            _write(self.puppet, some, clip, resting)
        return clip

    def _shown(self, poses: Poses, clip: Clip, rows: Ints) -> Floats:
        """Writes these rows of the clip, and returns their world matrices."""
        _write(self.puppet, poses, clip, rows)
        return self.skeleton.world(clip.translations[rows], clip.rotations[rows])


def _stand_in(bare: Performance, actor: str, frames: Ints, curls: Floats) -> Poses:
    world = bare.clip.world(bare.model.skeleton, slice(frames[0], frames[-1] + 1))[:, bare.scene.players[actor].nodes]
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
