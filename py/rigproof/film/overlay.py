"""Where each joint and target is in the picture, frame by frame, for the review room to draw over the film."""

import base64
from collections.abc import Iterator, Sequence

import numpy as np

from rigproof.draw.camera import NEAREST_M, Lens
from rigproof.draw.framing import Shot, lenses_of
from rigproof.formats.text import write_json
from rigproof.maths.arrays import Floats
from rigproof.perform.performance import Performance

FORMAT_VERSION = 1
STEPS = 8192  # across the picture, and down it: 16 bits then reach three pictures past its edges
UNSEEN = -32768  # behind the lens, or farther out than that
BLOCK_FRAMES = 768  # projected at a time, which bounds the memory of a long film


def overlay_json(performance: Performance, shots: Sequence[Shot], shown: range) -> bytes:
    """A frame's points are the nodes that are shown, and then each limb's target."""
    names, players = performance.model.skeleton.names, performance.scene.players
    nodes, bones = _shown(performance)
    place, named = {node: at for at, node in enumerate(nodes)}, {names[node]: at for at, node in enumerate(nodes)}
    ends = [players[actor].limbs[limb].end for actor, limb in performance.tracks]
    ends = [place[end] if end in place else named[names[end]] for end in ends]
    overlay = {
        "version": FORMAT_VERSION,
        "first_frame": shown.start,
        "frames": len(shown),
        "cuts": [shot.frames.start for shot in shots[1:] if shot.is_cut],
        "nodes": [names[node] for node in nodes],
        "bones": [[place[upper], place[lower]] for upper, lower in bones],
        "limbs": [{"end": end, "target": len(nodes) + number} for number, end in enumerate(ends)],
        "steps": STEPS,
        "unseen": UNSEEN,
        "points": base64.b64encode(b"".join(_blocks(performance, nodes, shots, shown))).decode(),
    }
    if any(shot.lenses for shot in shots):
        overlay["moving"] = _trails(performance, [nodes[end] for end in ends], shots, shown)
    return write_json(overlay)


def _shown(performance: Performance) -> tuple[list[int], list[tuple[int, int]]]:
    """Nodes, and the bones between them. A cast actor shows its own joints and contact points, not its stand-in's."""
    skeleton, scene = performance.model.skeleton, performance.scene
    placed = {each.name: each for each in performance.placed}
    nodes, bones = set(range(len(scene.names))), []
    for name, player in scene.players.items():
        if not player.casting:
            bones += [(int(skeleton.parents[node]), node) for node in player.nodes[1:]]
            continue
        own, joints = placed[name], player.casting.puppet.joints
        bones += [(own.first + joints[j.carrier].node, own.first + j.node) for j in joints if j.carrier >= 0]
        markers = own.nodes[1 + len(own.file.model.skeleton.names) :]
        bones += [(int(skeleton.parents[node]), node) for node in markers[: len(player.limbs)]]
        nodes = nodes - set(player.nodes) | set(markers)
    return sorted(nodes.union(*bones)), bones


def _blocks(performance: Performance, nodes: list[int], shots: Sequence[Shot], shown: range) -> Iterator[bytes]:
    for block, places in _places(performance, nodes, shown):
        targets = [track.targets[block.start : block.stop, None] for track in performance.tracks.values()]
        points = np.concatenate([places, *targets], axis=1)
        for lens, run in lenses_of(shots, block):
            yield _packed(lens, points[run.start - block.start : run.stop - block.start])


def _places(performance: Performance, nodes: list[int], shown: range) -> Iterator[tuple[range, Floats]]:
    for first in range(0, len(shown), BLOCK_FRAMES):
        block = shown[first : first + BLOCK_FRAMES]
        world = performance.clip.world(performance.model.skeleton, slice(block.start, block.stop))
        yield block, world[..., :3, 3][:, nodes]


def _trails(performance: Performance, ends: list[int], shots: Sequence[Shot], shown: range) -> dict[str, str]:
    """Under a camera that moves, a trail is put through the lens of the frame on show. Both are 32-bit floats.

    `ends` has each limb's end in the world. `views` has the 3 by 4 matrix from there to (x, y, 1) times the depth,
    with x and y as fractions of the picture.
    """
    views = []
    for lens, run in lenses_of(shots, shown):
        to_picture = np.linalg.inv(lens.rays) / [[lens.width], [lens.height], [1]]
        views += [np.column_stack([to_picture, -to_picture @ lens.eye])] * len(run)
    arrays = {"ends": np.concatenate([own for _, own in _places(performance, ends, shown)]), "views": np.array(views)}
    return {name: base64.b64encode(own.astype("<f4").tobytes()).decode() for name, own in arrays.items()}


def _packed(lens: Lens, points: Floats) -> bytes:
    seen = lens.project(points)
    steps = np.round(seen[..., :2] * STEPS / (lens.width, lens.height))
    in_reach = (seen[..., 2:] > NEAREST_M) & (np.abs(steps) < -UNSEEN).all(axis=-1, keepdims=True)
    return np.where(in_reach, steps, UNSEEN).astype("<i2").tobytes()
