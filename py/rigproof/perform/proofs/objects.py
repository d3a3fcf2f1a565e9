"""Proofs of objects: one moves only while it is held, pushed or falling; does not slip; and rests on its support."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rigproof.findings import Finding
from rigproof.maths.arrays import Floats, lengths
from rigproof.perform.carry.falling import GRAVITY
from rigproof.perform.proofs.carried import object_clearance
from rigproof.perform.proofs.clearance import prop_distance
from rigproof.perform.proofs.evidence import Evidence
from rigproof.perform.proofs.wording import Proof, called
from rigproof.perform.stage.footprint import Footprint
from rigproof.perform.stage.furnishing import Furnishing, support_under
from rigproof.perform.stage.item import ItemProp

MAX_SLIP_M = 0.005
MAX_GAP_M = 0.01  # between a base and its support
HOLDS_WITHIN_M = 0.02  # of a palm or a mouth from the surface: a flat hand meets a rim at one point
PUSHES_WITHIN_M = 0.04  # of the middle of a nose, a paw or a palm
STILL_M = 2e-4  # in a frame: 32-bit rounding far from the origin
TIPPING_J_KG = 0.2  # the energy that sliding off an edge may seem to add
BOUNCES_SECONDS = 0.4  # for which an object may bounce too quickly for frames to show it fall
FALLING = 0.5  # of gravity: the least downward acceleration of what is in the air

Mask = NDArray[np.bool_]

OBJECT_CAUSES = Proof(
    "object_causes",
    "frames",
    "No object moves unless it is held, pushed or falling.",
    "{part} moves with nothing touching it, first at {when}.",
    "Perform the score again.",
)
GRIP_SLIP = Proof(
    "grip_slip",
    "m",
    "No object slips more than {amount} in a grip.",
    "{part} slips {amount} on {what}, at {when}.",
    "Ask less of the holder meanwhile, or make the object smaller.",
)
OBJECT_RESTS = Proof(
    "object_rests",
    "m",
    "Every object at rest is within {amount} of its support.",
    "{part} is {amount} from resting on anything, at {when}.",
    "Put it on a floor, a seat or another object.",
)


class Hold(NamedTuple):
    node: int  # of the palm or the mouth
    frames: slice


def objects(evidence: Evidence) -> list[Finding]:
    items = evidence.scene.items
    if not items:
        return []
    holds = {item.name: list(holds_of(evidence, item.name)) for item in items}
    held = {item.name: _held(evidence, item, holds[item.name]) for item in items}
    rests = {item.name: _gaps(evidence, item, held[item.name]) for item in items}
    uncaused = {item.node: _uncaused(evidence, item, held[item.name], rests[item.name][1]) for item in items}
    slips = [
        evidence.worst(GRIP_SLIP, {hold.node: _slip(evidence, item, hold)}, MAX_SLIP_M, what=what)
        for item in items
        for hold in holds[item.name]
        for what in called(evidence.scene, item.node)[:1]
    ]
    return [
        evidence.count(OBJECT_CAUSES, uncaused),
        *sorted(slips, key=lambda finding: finding.measured or 0.0)[-1:],
        *object_clearance(evidence, held),
        evidence.worst(OBJECT_RESTS, {item.node: rests[item.name][0] for item in items}, MAX_GAP_M),
    ]


def holds_of(evidence: Evidence, prop: str) -> Iterator[Hold]:
    """As the contacts claim them."""
    since, players = dict[int, int](), evidence.scene.players
    for event in evidence.performance.events:
        if event.on == prop and event.actor in players and event.state in ("grip", "release"):
            node = players[event.actor].roles[event.part]
            if event.state == "grip":
                since[node] = event.frame
            elif node in since and (first := since.pop(node)) < event.frame:
                yield Hold(node, slice(first, event.frame))
    yield from (Hold(node, slice(first, len(evidence.points))) for node, first in since.items())


def gaps_from(evidence: Evidence, prop: str, nodes: list[int]) -> Floats:
    """In each frame, metres from the nearest of some nodes to a prop's surface."""
    return np.asarray(np.abs(prop_distance(evidence, prop, evidence.points[:, nodes].T)).min(axis=0))


def _held(evidence: Evidence, item: ItemProp, holds: list[Hold]) -> Mask:
    """A claim counts only while the limb is seen to be on the object."""
    held = np.zeros(len(evidence.points), dtype=np.bool_)
    for node, frames in holds:
        gaps = prop_distance(evidence, item.name, evidence.points[frames, node].T[:, None], frames)[0]
        held[frames] |= gaps <= HOLDS_WITHIN_M
    return held


def _slip(evidence: Evidence, item: ItemProp, hold: Hold) -> Floats:
    offsets = evidence.points[hold.frames, hold.node] - evidence.points[hold.frames, item.node]
    local, slips = (
        np.einsum("fij,fi->fj", evidence.axes[hold.frames, item.node], offsets),
        np.zeros(len(evidence.points)),
    )
    slips[hold.frames] = lengths(local - local[0])
    return slips


def _near(frames: Mask, before: int, after: int) -> Mask:
    """With this many frames before and after each."""
    return np.asarray(np.convolve(frames, np.ones(before + after + 1))[before : before + len(frames)] > 0)


def _gaps(evidence: Evidence, item: ItemProp, held: Mask) -> tuple[Floats, Mask]:
    """Metres from its support when it is neither held nor falling; and the frames in which that support moves."""
    path, dt, scene = evidence.points[:, item.node], evidence.scene.dt, evidence.scene
    pulled = np.diff(path[:, 1], 2) < -FALLING * GRAVITY * dt * dt
    bouncing = _near(np.pad(pulled, 1), 1, round(BOUNCES_SECONDS / dt)) & (np.gradient(path[:, 1]) != 0.0)
    let_go = _near(held, 0, 1) & (np.diff(path[:, 1], append=-np.inf) < 0.0)
    free = ~(held | bouncing | let_go | _near(np.pad(pulled, 1), 1, 1))
    others = [prop for prop in scene.props.values() if isinstance(prop, Furnishing) and prop is not item]
    moving = {prop.name: _steps(evidence, prop.node) > 0.0 for prop in (item, *others)}
    gaps, rides, on = np.zeros(len(path)), np.zeros_like(held), "floor"
    for frame in np.flatnonzero(~held).tolist():
        if frame and not held[frame - 1] and not any(moving[name][frame] for name in (item.name, on) if name in moving):
            gaps[frame] = gaps[frame - 1]
            continue
        x, y, z = path[frame].tolist()
        tops = ((prop.name, _top(evidence, prop, frame, path[frame])) for prop in others)
        height, on = support_under(scene.terrain, tops, x, z, y + item.size[1] / 2)
        gaps[frame], rides[frame] = abs(y - height), on in moving and moving[on][frame] and y < height + MAX_GAP_M
    return gaps * free, rides


def _steps(evidence: Evidence, node: int) -> Floats:
    """Metres that it moves into each frame, with a turn counted at 10 cm from its axis."""
    places = evidence.points[:, node], evidence.points[:, node] + 0.1 * evidence.axes[:, node, :, 2]
    return np.asarray(np.max([lengths(np.diff(each, axis=0, prepend=each[:1])) for each in places], axis=0))


def _top(evidence: Evidence, prop: Furnishing[Any], frame: int, over: Floats) -> Footprint:
    """Its height is that under the point `over`, since what is carried may tilt."""
    handle, axes = evidence.points[frame, prop.handle], evidence.axes[frame, prop.node]
    top = handle[1] - float((over - handle)[::2] @ axes[::2, 1]) / max(float(axes[1, 1]), 0.1)
    yaw, is_round = float(np.arctan2(axes[0, 2], axes[2, 2])), isinstance(prop, ItemProp) and prop.is_round
    return Footprint(handle[0], handle[2], yaw, prop.size[0] / 2, prop.size[2] / 2, top, top, is_round)


def _uncaused(evidence: Evidence, item: ItemProp, held: Mask, rides: Mask) -> Mask:
    """The frames in which it gains energy, or turns where it stands, with nothing to do that."""
    path, dt = evidence.points[:, item.node], evidence.scene.dt
    before = np.concatenate([path[:1], path[:-1]])
    moves = lengths(path - before)
    energy = 0.5 * (moves / dt) ** 2 + GRAVITY * (path[:, 1] + before[:, 1]) / 2
    padded = np.concatenate([np.repeat(energy[:1], 3), energy])
    had = np.max([padded[back : back + len(energy)] for back in range(3)], axis=0)  # a bounce hides some for a frame
    sinks = path[:, 1] < before[:, 1] - STILL_M
    rounding = 0.5 * (STILL_M / dt) ** 2 + GRAVITY * STILL_M * (path[:, 1] != before[:, 1])
    gains = energy - had > np.where(sinks, TIPPING_J_KG, rounding)
    spins = (_steps(evidence, item.node) > 10 * STILL_M) & ~_near(moves > 0.0, 0, 1)
    players = evidence.scene.players.values()
    ends = [player.roles[part] for player in players for part in ("muzzle", *player.limbs)]
    faults = (gains | spins) & ~_near(held | rides, 1, 2)
    if faults.any():
        faults &= ~_near(gaps_from(evidence, item.name, ends) <= PUSHES_WITHIN_M, 1, 2)
    return np.asarray(faults)
