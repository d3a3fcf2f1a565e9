"""Closes contacts on the cast's own skin and with their own noses, which a stand-in knows only roughly.

What is left open in the dressed performance is measured, and the stand-in's limb or neck is moved by that much.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from rigproof.kinematics import two_bone
from rigproof.maths.arrays import Floats, lengths, turn_between, units
from rigproof.maths.graph import Ints
from rigproof.maths.quaternions import from_matrix, inverse, multiply
from rigproof.perform.cast.skin import Skin
from rigproof.perform.direction.director import Demand
from rigproof.perform.direction.reaching import is_answered
from rigproof.perform.locomotion.muzzle import tip_of
from rigproof.perform.performance import Performance
from rigproof.perform.score import actions as do
from rigproof.perform.touch.claims import claimed, touched_part
from rigproof.perform.touch.surface import nodes_about

CLOSED_M = 0.003
FADE_SECONDS = 0.5  # before a contact and after it. A correction comes in, or goes out, in the outer half of that.
SMOOTHING = 2  # frames each way, since the nearest skin can jump from one fold to another
BLOCK_FRAMES = 256  # measured at a time, which bounds the memory of a long contact
INSIDE_LIMIT = 0.01  # of the neck's rise


class Opening(NamedTuple):
    """By how much one limb misses, in the frames in which it should touch."""

    who: str
    limb: str
    frames: Ints
    ways: Floats
    smoothing: int


def openings(bare: Performance, dressed: Performance, is_first: bool) -> Iterator[Opening]:
    """`bare` is the performance as it was recorded. The first correction is smoothed, and later ones are small."""
    scene = bare.scene
    for demand in bare.demands:
        if not isinstance(choice := demand.choice, do.Reach | do.Stroke):
            continue
        touched = touched_part(scene, choice)
        if touched and (
            not scene.players[touched[0]].casting
            or touched[1] in scene.players[touched[0]].limbs  # those ends are exactly where the stand-in's are
            or (isinstance(choice, do.Reach) and is_answered(scene.score, demand.who, choice))
        ):
            touched = None
        if touched or (choice.limb in do.HEAD_LIMBS and scene.players[demand.who].casting):
            frames = np.flatnonzero(claimed(bare, demand))
            blocks = np.split(frames, range(BLOCK_FRAMES, len(frames), BLOCK_FRAMES)) if len(frames) else []
            ways = [_ways(bare, dressed, demand, touched, block, is_first) for block in blocks]
            if ways and lengths(np.concatenate(ways)).max() > CLOSED_M:
                yield Opening(demand.who, choice.limb, frames, np.concatenate(ways), SMOOTHING * is_first)


def _ways(
    bare: Performance,
    dressed: Performance,
    demand: Demand[Any],
    touched: tuple[str, str] | None,
    frames: Ints,
    is_first: bool,
) -> Floats:
    scene, limb, world = bare.scene, demand.choice.limb, _world(dressed, frames)
    firsts, player = {each.name: each for each in dressed.placed}, scene.players[demand.who]
    tip = (*(tip_of(scene.plans[demand.who], True) if limb == "head" else (0.0, 0.0, 0.0)), 1.0)
    wanted, shown = (each[:, player.roles[limb], :3] @ tip for each in (_world(bare, frames), world))
    if player.casting:
        anchor = player.casting.anchors[limb]
        shown = world[:, firsts[demand.who].first + anchor.node, :3] @ (*(tip @ np.array(anchor.frame)), 1.0)
    if touched and (casting := scene.players[touched[0]].casting):
        placed = firsts[touched[0]]
        skin = Skin(replace(dressed.model, meshes=dressed.skins), placed.first, placed.file, casting)
        wanted = wanted if is_first else shown
        wanted = wanted + skin.ways_to(nodes_about(scene.plans[touched[0]], touched[1]), wanted, world)
    return np.asarray(wanted - shown)


def _world(performance: Performance, frames: Ints) -> Floats:
    return performance.model.skeleton.world(performance.clip.translations[frames], performance.clip.rotations[frames])


def closed(bare: Performance, opening: Opening) -> Performance:
    """With one stand-in's limb or neck moved, and the limb's targets with it."""
    who, limb, player = opening.who, opening.limb, bare.scene.players[opening.who]
    frames, ways = _faded(opening, round(FADE_SECONDS * bare.score.fps), bare.clip.frames)
    world, rotations, tracks = _world(bare, frames), bare.clip.rotations.copy(), dict(bare.tracks)
    limits = None
    if own := player.limbs.get(limb):
        nodes, end = [own.root, own.middle, own.wrist], world[:, own.wrist, :3, 3]
        targets = tracks[who, limb].targets.copy()
        targets[frames] += ways
        tracks[who, limb] = replace(tracks[who, limb], targets=targets)
    else:
        nodes, plan = [player.roles["neck"], player.roles["head"]], bare.scene.plans[who]
        end, limits = world[:, nodes[1], :3] @ (*tip_of(plan, limb == "head"), 1.0), plan.neck_rise
    root, middle = (world[:, node, :3, 3] for node in nodes[:2])
    upper, pole = lengths(middle - root), units(middle - root) - units(end - middle)
    way = units(two_bone(root, end + ways, pole, upper, lengths(end - middle)).middle - root)
    if limits:
        was = units(middle - root)[:, 1:2]
        rise = np.clip(
            way[:, 1:2], np.minimum(was, limits.lowest + INSIDE_LIMIT), np.maximum(was, limits.highest - INSIDE_LIMIT)
        )
        way = units(way * (1, 0, 1)) * np.sqrt(1.0 - rise**2) + rise * (0, 1, 0)
    lower = units(end + ways - root - way * upper[:, None])
    turns = [turn_between(units(middle - root), way), turn_between(units(end - middle), lower), np.eye(3)]
    above = from_matrix(world[:, bare.scene.parents[nodes[0]], :3, :3])
    for node, turn in zip(nodes, turns, strict=False):
        turned = from_matrix(turn @ world[:, node, :3, :3])
        rotations[frames, node], above = multiply(inverse(above), turned), turned
    return replace(bare, clip=replace(bare.clip, rotations=rotations), tracks=tracks)


def _faded(opening: Opening, fade: int, count: int) -> tuple[Ints, Floats]:
    """The frames of the contact with those round it, and the correction in each."""
    frames = np.arange(max(opening.frames[0] - fade, 0), min(opening.frames[-1] + fade + 1, count))
    weights = np.interp(
        frames, opening.frames[[0, 0, -1, -1]] + (-fade, -fade / 2, fade / 2, fade), (0.0, 1.0, 1.0, 0.0)
    )
    near = frames[:, None] + np.arange(-opening.smoothing, opening.smoothing + 1)
    ways = np.column_stack([np.interp(near, opening.frames, axis).mean(axis=1) for axis in opening.ways.T])
    return frames, ways * weights[:, None]
