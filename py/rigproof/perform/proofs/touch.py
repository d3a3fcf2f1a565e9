"""Proofs that contacts close: between two actors, of a nose with its place, and of a hand with its rail."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rigproof.maths.arrays import Floats, lengths
from rigproof.maths.graph import Ints
from rigproof.perform.direction.director import Demand
from rigproof.perform.direction.rail import nearest_on, rail_of
from rigproof.perform.direction.reaching import RAIL_LEAD, is_answered, stroke_times
from rigproof.perform.proofs.actions import GRACE_SECONDS, MAX_MISS_M, Check, Miss
from rigproof.perform.proofs.evidence import Evidence
from rigproof.perform.proofs.gaps import limb_node, place_path, skin_gaps, tip_path
from rigproof.perform.proofs.wording import Proof
from rigproof.perform.score import actions as do
from rigproof.perform.touch.claims import claimed, span, touched_part

PAW_GRACE_SECONDS = 0.6  # a paw first waits for the others to come down
STEP_UP_SECONDS = 1.0  # beyond its `over`: a muzzle that had this long should have got there
RAIL_END_M = 0.2  # of a rail at each end, where a hand may be taking it or leaving it
MIN_STROKE = 0.04  # metres before `scale` that a stroking hand slides

TOUCH = Proof(
    "touch",
    "m",
    "Every contact between actors closes to within {amount} of the skin.",
    "{part} is {amount} from the skin that it should touch in the {choice}, at {when}.",
    "Bring the two closer together, or have them keep still.",
)
MUZZLE = Proof(
    "muzzle",
    "m",
    "Every muzzle or head comes within {amount} of its place, and stays.",
    "{part} is {amount} from its place in the {choice}, at {when}.",
    "Walk to within a step or two first, stay standing, and allow time to get there.",
)
RAIL = Proof(
    "rail",
    "m",
    "Every hand on a rail stays within {amount} of it.",
    "{part} is {amount} from the rail of the {choice}, at {when}.",
    'Walk nearer to the rail, use the hand on its side, or "release" it sooner.',
)
STROKE = Proof(
    "stroke",
    "m",
    "Every stroking hand slides {amount} or more over the body.",
    "{part} slides only {amount} over the body in the {choice}.",
    "Bring the two closer together.",
    at_least=True,
)


def _touch(evidence: Evidence, demand: Demand[do.Reach | do.Stroke]) -> Miss | None:
    if (touched := touched_part(evidence.scene, demand.choice)) is None:
        return None
    frames, nearest = _judged(evidence, demand)
    if isinstance(demand.choice, do.Reach) and is_answered(evidence.scene.score, demand.who, demand.choice):
        frames = frames[_answered(evidence, demand, *touched)[frames]]
    if not len(frames):
        return None
    gaps = skin_gaps(evidence, tip_path(evidence, demand)[frames], *touched, frames)
    return _miss(evidence, demand, frames, gaps, nearest)


def _answered(evidence: Evidence, demand: Demand[Any], name: str, part: str) -> NDArray[np.bool_]:
    """The frames in which the other of two that meet should be there."""
    frames, back = np.zeros(len(evidence.points), dtype=np.bool_), (name, part, f"{demand.who}.{demand.choice.limb}")
    for other in evidence.performance.demands:
        if isinstance(other.choice, do.Reach) and (other.who, other.choice.limb, other.choice.to) == back:
            frames[_judged(evidence, other)[0]] = True
    return frames


def _judged(evidence: Evidence, demand: Demand[Any]) -> tuple[Ints, bool]:
    """The frames in which a contact is claimed or due; and whether it need close in only one of them."""
    performance, choice = evidence.performance, demand.choice
    said = claimed(performance, demand)
    if isinstance(choice, do.Stroke) or choice.limb in do.HEAD_LIMBS:
        if not said.any():
            lead = stroke_times(choice)[0] if isinstance(choice, do.Stroke) else choice.over + STEP_UP_SECONDS
            return np.flatnonzero(span(performance, demand, lead))[-1:], False  # how far off it ended
        if isinstance(choice, do.Reach) and choice.manner != "nudge":  # once there, it must stay
            said = np.logical_or.accumulate(said) & span(performance, demand)
        return np.flatnonzero(said), getattr(choice, "manner", "") == "nudge"
    grace = GRACE_SECONDS if evidence.scene.plans[demand.who].arms else PAW_GRACE_SECONDS
    return np.flatnonzero(said | span(performance, demand, choice.over + grace)), False


def _miss(evidence: Evidence, demand: Demand[Any], frames: Ints, gaps: Floats, nearest: bool) -> Miss:
    worst = int(gaps.argmin() if nearest else gaps.argmax())
    return Miss(float(gaps[worst]), MAX_MISS_M, int(frames[worst]), limb_node(evidence, demand))


def _muzzle(evidence: Evidence, demand: Demand[do.Reach]) -> Miss | None:
    choice = demand.choice
    if choice.limb not in do.HEAD_LIMBS or choice.falls_short is not None or touched_part(evidence.scene, choice):
        return None
    frames, nearest = _judged(evidence, demand)
    if nearest and len(frames):  # a prop may already have left the nose in the frame of the bump
        frames = np.arange(max(frames[0] - 1, 0), frames[-1] + 1)
    gaps = lengths(tip_path(evidence, demand) - place_path(evidence, demand))[frames]
    return _miss(evidence, demand, frames, gaps, nearest) if len(frames) else None


def _rail(evidence: Evidence, demand: Demand[do.Reach]) -> Miss | None:
    """While it is said to hold, and while the body has been beside the rail for long enough. If never, its nearest."""
    if (choice := demand.choice).along is None:
        return None
    scene, performance, hand = evidence.scene, evidence.performance, tip_path(evidence, demand)
    rail, hips = rail_of(scene.score, choice.along), scene.players[demand.who].roles["hips"]
    lead = RAIL_LEAD * scene.plans[demand.who].scale
    beside, due, since = span(performance, demand), claimed(performance, demand), 0
    for frame in np.flatnonzero(beside).tolist():
        spots = (
            evidence.points[frame, hips] + evidence.axes[frame, hips, :, 2] * (lead + end * RAIL_END_M)
            for end in (-1, 1)
        )
        since = 0 if any(nearest_on(rail, float(x), float(z)).beyond for x, _, z in spots) else since + 1
        due[frame] |= since * scene.dt > max(choice.over, 0.3) + GRACE_SECONDS
    frames = np.flatnonzero(due if due.any() else span(performance, demand, choice.over + GRACE_SECONDS))
    gaps = lengths(
        hand[frames] - np.reshape([nearest_on(rail, x, z).point for x, _, z in hand[frames].tolist()], (-1, 3))
    )
    return _miss(evidence, demand, frames, gaps, not due.any()) if len(frames) else None


def _stroke(evidence: Evidence, demand: Demand[do.Stroke]) -> Miss | None:
    """The way that the hand goes in the space of the part, between frames in which it touches."""
    performance, touched = evidence.performance, touched_part(evidence.scene, demand.choice)
    if not touched or not span(performance, demand, sum(stroke_times(demand.choice))).any():
        return None
    player, said = evidence.scene.players[touched[0]], claimed(performance, demand)
    offsets = tip_path(evidence, demand) - evidence.points[:, player.roles[touched[1]]]
    local = np.einsum("fij,fi->fj", evidence.axes[:, player.roles[touched[1]]], offsets)[said]
    way = float(lengths(local - local[:1]).max(initial=0.0))
    return Miss(way, MIN_STROKE * player.scale, demand.first, limb_node(evidence, demand))


CHECKS = (
    Check(TOUCH, (do.Reach, do.Stroke), _touch),
    Check(MUZZLE, (do.Reach,), _muzzle),
    Check(RAIL, (do.Reach,), _rail),
    Check(STROKE, (do.Stroke,), _stroke),
)
