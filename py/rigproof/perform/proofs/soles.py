"""Proofs of a cast actor's contacts, on its skinned mesh: soles hold still on the floor, and palms touch."""

import numpy as np
from numpy.typing import NDArray

from rigproof.findings import Finding
from rigproof.maths.arrays import Floats, dots, lengths
from rigproof.maths.graph import Ints
from rigproof.maths.triangles import cells
from rigproof.perform.cast.skin import Skin, gaps_to
from rigproof.perform.proofs.clearance import prop_distance
from rigproof.perform.proofs.evidence import Chain, Evidence
from rigproof.perform.proofs.wording import Proof

MAX_SKATE_M = 0.008  # in one plant
MAX_SOLE_GAP_M = 0.012
MAX_PALM_GAP_M = 0.01
SOLE_HEIGHT = 0.04  # of a leg's length: at rest, vertices this near to the lowest may touch the floor
TOUCHING_M = 0.003  # those this near to the floor do, or to the lowest if none reaches it
SPACING_M = 0.004  # closer vertices are measured as one
PIVOT_PASSES, STILL_M = 8, 1e-5  # of the search between vertices, which ends at a point that moves no more
PALM_VERTICES = 120  # those nearest to the contact point at rest
REWEIGHT = "Weight the skin of the palm to the bone of the hand alone."
FLAT_SOLE = "Give that foot a sole that lies flat at rest, and weight it to the bones of the foot alone."

SOLE_SKATE = Proof(
    "sole_skate",
    "m",
    "No planted sole of a cast actor's mesh skates more than {amount} in a plant.",
    "The sole of {part} skates {amount} in one plant, at {when}.",
    "If it pivots there, turn less on that foot, or put its toe joint over the skin that it stands on. "
    "If not, weight its sole to the bones of the foot alone.",
)
SOLE_HEIGHT_PROOF = Proof(
    "sole_height",
    "m",
    "Every planted sole of a cast actor's mesh lies within {amount} of the floor.",
    "The sole of {part} is {amount} off the floor's surface while it is planted, at {when}.",
    FLAT_SOLE,
)
PALM_CONTACT = Proof(
    "palm_contact",
    "m",
    "The skin of every cast palm is within {amount} of what it touches.",
    "The skin of {part} is {amount} from what it touches, at {when}.",
    REWEIGHT,
)


def mesh_contacts(evidence: Evidence) -> list[Finding]:
    cast = [chain for chain in evidence.chains if chain.actor in evidence.skins]
    soles = {leg.nodes.end: _sole(evidence, leg) for leg in cast if leg.nodes.walks}
    skates, gaps = ({node: each[place] for node, each in soles.items()} for place in (0, 1))
    findings = [
        evidence.worst(SOLE_SKATE, skates, MAX_SKATE_M),
        evidence.worst(SOLE_HEIGHT_PROOF, gaps, MAX_SOLE_GAP_M),
    ]
    touches = {arm: _touching(evidence, arm) for arm in cast if not arm.nodes.walks}
    palms = {arm.nodes.end: _palm(evidence, arm, frames) for arm, frames in touches.items() if any(frames)}
    return findings + ([evidence.worst(PALM_CONTACT, palms, MAX_PALM_GAP_M)] if palms else [])


def _lower_limb(skin: Skin, chain: Chain) -> Ints:
    """From the knee or the elbow down. A limb with no skin there is measured by the whole mesh."""
    own = skin.vertices(range(chain.plan.nodes.middle, chain.plan.nodes.end + 1))
    return own if len(own) else skin.drawn


def _sole(evidence: Evidence, leg: Chain) -> tuple[Floats, Floats]:
    """For each planted frame: metres that the sole has skated in this plant, and from its lowest point to the floor.

    It skates as far as the stillest point of what touches, so a foot may roll or pivot.
    """
    skin, frames = evidence.skins[leg.actor], len(leg.planted)
    own = _lower_limb(skin, leg)
    own = own[skin.rest[own, 1] <= skin.rest[own, 1].min() + SOLE_HEIGHT * (leg.plan.upper + leg.plan.lower)]
    patch = skin.patch(own[np.union1d(cells(skin.rest[own], SPACING_M)[0], skin.rest[own, 1].argmin())])
    lowest, steps, last = np.empty(frames), np.empty((frames, 2)), None
    floors = np.zeros(frames)
    for plant in leg.plants:
        x, _, z = evidence.points[plant.first, leg.nodes.end].tolist()
        floors[plant.first : plant.last + 1] = evidence.scene.terrain.height(x, z, 1e-4)
    for block, world in evidence.worlds():
        now = patch.at(world)
        before, last = np.concatenate([now[:1] if last is None else last, now[:-1]]), now[-1:]
        heights, moves = np.maximum(now[:, 1], before[:, 1]), (now - before)[:, ::2].transpose(0, 2, 1)
        touching = heights <= np.maximum(heights.min(axis=1), floors[block])[:, None] + TOUCHING_M
        lowest[block], steps[block] = now[:, 1].min(axis=1), _stillest(moves, touching)
    skate = np.zeros(frames)
    for plant in leg.plants:
        skate[plant.first + 1 : plant.last + 1] = lengths(steps[plant.first + 1 : plant.last + 1].cumsum(axis=0))
    return skate, np.minimum(np.abs(lowest - floors), 1000.0) * leg.planted


def _stillest(moves: Floats, touching: NDArray[np.bool_]) -> Floats:
    """The least move of any point among the vertices that touch: a coarse sole has none where it pivots."""
    least = moves[np.arange(len(moves)), np.where(touching, lengths(moves), np.inf).argmin(axis=1)]
    for _ in range(PIVOT_PASSES):
        rows = np.flatnonzero(lengths(least) > STILL_M)
        against = np.where(touching[rows], dots(moves[rows], least[rows, None]), np.inf).argmin(axis=1)
        way = moves[rows, against] - least[rows]
        least[rows] += way * np.clip(-dots(least[rows], way) / np.maximum(dots(way, way), 1e-30), 0.0, 1.0)[:, None]
    return np.asarray(least)


def _touching(evidence: Evidence, arm: Chain) -> NDArray[np.str_]:
    """What the contacts say that the hand is on in each frame: "floor", a prop's name, or ""."""
    frames, name = np.full(len(arm.planted), "", dtype=object), evidence.scene.names[arm.nodes.end]
    for event in evidence.performance.events:
        if event.node == name and event.on != "thigh":
            frames[event.frame :] = "" if event.state == "release" else event.on
    return frames


def _palm(evidence: Evidence, arm: Chain, touching: NDArray[np.str_]) -> Floats:
    """Metres from the contact point to the skin of the palm; or, if more, from the hand to the prop that it is on."""
    skin, gaps = evidence.skins[arm.actor], np.zeros(len(touching))
    own = _lower_limb(skin, arm)
    away = lengths(skin.rest[own] - skin.joints[arm.plan.name])
    (palm, triangles), hand = (
        skin.surface(own[np.argsort(away, kind="stable")[:PALM_VERTICES]]),
        skin.patch(skin.outline(own)),
    )
    for block, world in evidence.worlds():
        for name in set(touching[block]) - {""}:
            now = np.flatnonzero(touching[block] == name)
            frames = now + block.start
            gaps[frames] = gaps_to(evidence.points[frames, arm.nodes.end], palm.at(world[now]), triangles)
            if name in evidence.scene.props:
                off = prop_distance(evidence, name, hand.at(world[now]).transpose(1, 2, 0), frames).min(axis=0)
                point = prop_distance(evidence, name, evidence.points[frames, arm.nodes.end].T[:, None], frames)[0]
                off = np.minimum(off, gaps[frames] + np.abs(point))  # an edge touches between vertices
                gaps[frames] = np.maximum(gaps[frames], off)
    return gaps
