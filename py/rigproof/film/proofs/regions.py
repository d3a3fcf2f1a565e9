"""Where in the picture to look for an actor's trunk, head and muzzle. What happens there is read from the pixels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rigproof.draw.camera import NEAREST_M
from rigproof.draw.framing import Shot, lenses_of
from rigproof.maths.arrays import Floats, lengths
from rigproof.model import Capsule
from rigproof.perform.performance import Performance

DISCS_PER_CAPSULE = 7
TRUNK = ("hips", "spine", "chest")


@dataclass(frozen=True, eq=False)
class Regions:
    """Each region is (frames, discs, 3): x, y and radius in pixels."""

    frames: range
    fps: float
    shots: NDArray[np.intp]  # (frames,): the number of cuts so far
    metres_per_px: Floats  # (frames,), at the actor, and as if it were of its body plan's own size
    scale: float
    trunk: Floats
    skull: Floats  # one disc
    muzzle: Floats
    head: Floats  # skull and muzzle, as they are drawn
    whole: Floats
    back: Floats  # two discs: the hips, then the chest
    drift: Floats  # (frames, 4, 2): pixels by which the camera moves trunk, skull, muzzle and head, to the next frame
    swing: Floats  # (frames,): how far the camera goes by then, over its distance from the actor


def regions_of(performance: Performance, shots: Sequence[Shot], actor: str, frames: range) -> Regions:
    player, model = performance.scene.players[actor], performance.model
    world = performance.clip.world(model.skeleton, slice(frames.start, frames.stop))
    shot_of = np.searchsorted([shot.frames.start for shot in shots[1:] if shot.is_cut], frames, side="right")
    capsules = [solid for solid in model.solids if isinstance(solid, Capsule) and solid.node in player.nodes]

    def on(*roles: str) -> list[Capsule]:
        return [capsule for capsule in capsules if capsule.node in {player.roles.get(role) for role in roles}]

    def discs(spheres: Floats) -> Floats:
        seen = np.empty((*spheres.shape[:2], 3))
        for lens, run in lenses_of(shots, frames):
            during = slice(run.start - frames.start, run.stop - frames.start)
            seen[during] = lens.project(spheres[during, :, :3])
            seen[during, :, 2] = spheres[during, :, 3] * lens.focal_px / np.maximum(seen[during, :, 2], 0.05)
        return seen

    def largest(role: str) -> Floats:
        spheres = _spheres(on(role), world)
        return spheres[:, [spheres[0, :, 3].argmax()]]

    skull = largest("head")
    tip = np.concatenate([world[:, None, player.roles["muzzle"], :3, 3], skull[..., 3:] * 0.4], axis=-1)
    base = np.concatenate([skull[..., :3], skull[..., 3:] * 0.6], axis=-1)
    muzzle = base + (tip - base) * np.array([0.7, 0.8, 0.9, 1.0])[:, None]
    metres_per_px = skull[:, 0, 3] / discs(skull)[:, 0, 2] / player.scale
    parts = [_spheres(on(*TRUNK), world), skull, muzzle, _spheres(on("head"), world)]
    parts += [_spheres(capsules, world), np.hstack([largest("hips"), largest("chest")])]
    middles = np.stack([part[..., :3].mean(axis=1) for part in parts[:4]], axis=1)
    middles = np.concatenate([middles, np.zeros((*middles.shape[:2], 1))], axis=-1)
    drift = np.roll(discs(np.roll(middles, 1, axis=0)), -1, axis=0)[..., :2] - discs(middles)[..., :2]
    eyes = np.array([lens.eye for lens, run in lenses_of(shots, frames) for _ in run])
    swing = lengths(np.roll(eyes, -1, axis=0) - eyes) / np.maximum(lengths(middles[:, 0, :3] - eyes), NEAREST_M)
    trunk, skull, muzzle, head, whole, back = map(discs, parts)
    fps, scale = performance.clip.fps, player.scale
    return Regions(frames, fps, shot_of, metres_per_px, scale, trunk, skull, muzzle, head, whole, back, drift, swing)


def _spheres(capsules: Sequence[Capsule], world: Floats) -> Floats:
    """(frames, spheres, 4): centres and radii along the capsules."""
    ends = np.array([[(*c.start, c.start_radius), (*c.end, c.end_radius)] for c in capsules])
    along = np.linspace(0, 1, DISCS_PER_CAPSULE)[:, None]
    local = ends[:, :1] + (ends[:, 1:] - ends[:, :1]) * along
    matrices = world[:, [capsule.node for capsule in capsules]]
    centres = local[..., :3] @ matrices[..., :3, :3].swapaxes(-1, -2) + matrices[:, :, None, :3, 3]
    radii = np.broadcast_to(local[..., 3:], (*centres.shape[:-1], 1))
    return np.concatenate([centres, radii], axis=-1).reshape(len(world), -1, 4)
