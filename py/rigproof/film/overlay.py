"""Where each joint and target is in the picture, frame by frame, for the review room to draw over the film."""

import base64
from collections.abc import Iterator, Sequence

import numpy as np

from rigproof.draw.camera import NEAREST_M, Lens
from rigproof.draw.framing import Shot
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
        "cuts": [shot.frames.start for shot in shots[1:]],
        "nodes": [names[node] for node in nodes],
        "bones": [[place[upper], place[lower]] for upper, lower in bones],
        "limbs": [{"end": end, "target": len(nodes) + number} for number, end in enumerate(ends)],
        "steps": STEPS,
        "unseen": UNSEEN,
        "points": base64.b64encode(b"".join(_blocks(performance, nodes, shots, shown))).decode(),
    }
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
    for shot in shots:
        stop = min(shot.frames.stop, shown.stop)
        for first in range(max(shot.frames.start, shown.start), stop, BLOCK_FRAMES):
            block = slice(first, min(first + BLOCK_FRAMES, stop))
            places = performance.clip.world(performance.model.skeleton, block)[..., :3, 3][:, nodes]
            targets = [track.targets[block, None] for track in performance.tracks.values()]
            yield _packed(shot.lens, np.concatenate([places, *targets], axis=1))


def _packed(lens: Lens, points: Floats) -> bytes:
    seen = lens.project(points)
    steps = np.round(seen[..., :2] * STEPS / (lens.width, lens.height))
    in_reach = (seen[..., 2:] > NEAREST_M) & (np.abs(steps) < -UNSEEN).all(axis=-1, keepdims=True)
    return np.where(in_reach, steps, UNSEEN).astype("<i2").tobytes()
