"""The proof that no joint jumps. It looks at the motion at 24 to 60 frames a second, whatever the film's own rate."""

from dataclasses import replace
from math import ceil

import numpy as np
from numpy.typing import NDArray

from rigproof.contacts import pops
from rigproof.findings import Finding
from rigproof.maths.arrays import lengths
from rigproof.perform.actor.state import TICK
from rigproof.perform.export import performance_glb
from rigproof.perform.proofs.evidence import Evidence, gather
from rigproof.perform.proofs.wording import Proof
from rigproof.perform.recording import record

SMOOTH_FPS = 24  # from this rate up, the quickest step takes over three frames
SAME_PLACE_M = 0.001

POPS = Proof(
    "pops",
    "",
    "No joint jumps from one frame to the next.",
    "{part} jumps in a single frame, first at {when}.",
    "Give the move at that time a little longer.",
)


def no_pops(evidence: Evidence) -> Finding:
    popped = _popped(evidence)
    if evidence.scene.score.fps < SMOOTH_FPS and popped.any():
        popped &= ~_smooth_in_between(evidence)
    return evidence.count(POPS, dict(enumerate(popped.T)))


def _popped(evidence: Evidence) -> NDArray[np.bool_]:
    """By frame and node. Frames that are shorter than a tick share a jump, so they are taken a tick apart."""
    apart, popped = ceil(evidence.scene.score.fps * TICK - 1e-9), np.zeros(evidence.points.shape[:2], dtype=np.bool_)
    for first in range(apart):
        popped[first::apart] = pops(evidence.points[first::apart])
    for event in (event for event in evidence.performance.events if event.part == "base" and event.sound):
        prop = evidence.scene.props[event.actor]  # a landing is sudden
        popped[max(0, event.frame - 2 * apart) : event.frame + 2 * apart, [prop.node, prop.handle]] = False
    return popped


def _smooth_in_between(evidence: Evidence) -> NDArray[np.bool_]:
    """At a low rate a quick step looks like a jump. So the score is written again, with frames between the film's.

    A move is smooth if that file has it between the same two places, and with no pop on the way.
    """
    score, points = evidence.scene.score, evidence.points
    each = ceil(SMOOTH_FPS / score.fps)
    performance = record(replace(score, fps=each * score.fps))
    finer = gather(performance, performance_glb(performance))
    same = lengths(finer.points[::each][: len(points)] - points) < SAME_PLACE_M
    on_the_way = _popped(finer)[1 : each * (len(points) - 1) + 1].reshape(len(points) - 1, each, -1).any(axis=1)
    return np.concatenate([same[:1], same[:-1] & same[1:] & ~on_the_way])
