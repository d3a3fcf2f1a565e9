"""Proofs of the feet: a planted one holds still, on a floor, and enough of them are down."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from rigproof.findings import Finding
from rigproof.perform.proofs.evidence import Chain, Evidence

MAX_DRIFT_M = 0.001
MAX_SHORTFALL_M = 0.01
MAX_FLOAT_M = 0.01
MIN_CLEARANCE_M = 0.01
MAX_FORCED_SHARE = 0.1
SLOW_DOWN = "Give that move more time, or make its step lower."


def planted_drift(evidence: Evidence) -> Finding:
    slips = {leg.nodes.end: leg.slip for leg in evidence.legs}
    plants = sum(len(leg.plants) for leg in evidence.legs)
    message = f"The farthest that a planted paw or foot strays, over {plants:,} whole plants."
    return evidence.worst("planted_drift", slips, MAX_DRIFT_M, message, SLOW_DOWN)


def planted_reach(evidence: Evidence) -> Finding:
    short = {leg.nodes.end: leg.planted & ~(leg.residual <= MAX_SHORTFALL_M) for leg in evidence.legs}
    message = "Frames in which a planted limb is over 1 cm short of its lock."
    return evidence.count("planted_reach", short, message, SLOW_DOWN, "frames")


def on_a_floor(evidence: Evidence) -> Finding:
    gaps = {}
    for leg in evidence.legs:
        gaps[leg.nodes.end] = np.zeros(len(leg.planted))
        for plant in leg.plants:
            x, y, z = evidence.points[plant.first, leg.nodes.end].tolist()
            gaps[leg.nodes.end][plant.first] = min(abs(y - evidence.scene.terrain.height(x, z, 1e-4)), 1000.0)
    message = "The farthest that a paw or foot is planted from the floor under it."
    return evidence.worst("footing", gaps, MAX_FLOAT_M, message, "Keep the actor farther from the floor's edge.")


def swing_clearance(evidence: Evidence) -> Finding:
    scuffs, swings = {}, 0
    for leg in evidence.legs:
        scuffs[leg.nodes.end], heights = np.zeros_like(leg.planted), evidence.points[:, leg.nodes.end, 1]
        for before, after in pairwise(leg.plants):
            swings += 1
            top = heights[before.last : after.first + 1].max()
            scuffs[leg.nodes.end][before.last + 1] = top < max(heights[[before.last, after.first]]) + MIN_CLEARANCE_M
    message = f"Steps, of {swings:,}, that clear the floor by less than 1 cm."
    return evidence.count("swing_clearance", scuffs, message, SLOW_DOWN)


def support(evidence: Evidence) -> Finding:
    """A leg is in the air when the contacts say so, or when it is seen to move."""
    faults = {}
    for actor, plan in evidence.scene.plans.items():
        legs = [leg for leg in evidence.legs if leg.actor == actor]
        by_choice = [(~leg.planted | (leg.slip > MAX_SHORTFALL_M)) & ~_forced(evidence, leg) for leg in legs]
        for index, clashes in enumerate(plan.gait.clashes):
            others = [by_choice[other] for other in clashes if other > index]
            faults[legs[index].nodes.end] = by_choice[index] & np.any(others, axis=0)
    message = "Frames with both legs of a side, both fores or both hinds in the air, forced releases aside."
    return evidence.count("support", faults, message, SLOW_DOWN, "frames")


def forced_releases(evidence: Evidence) -> Finding:
    feet = {evidence.scene.names[leg.nodes.end] for leg in evidence.legs}
    steps = [
        event for event in evidence.performance.events if event.node in feet and event.state in ("lift", "release")
    ]
    forced = [event for event in steps if event.state == "release"]
    message = (
        f"The share of steps, {len(forced):,} of {len(steps):,}, that began because a leg could not hold its foot."
    )
    frame, node = (forced[0].frame, forced[0].node) if forced else (None, None)
    share = len(forced) / max(len(steps), 1)
    return Finding.at_most("forced_releases", share, MAX_FORCED_SHARE, message, cure=SLOW_DOWN, frame=frame, node=node)


def _forced(evidence: Evidence, leg: Chain) -> NDArray[np.bool_]:
    """The frames of the swings that began with a release."""
    name, frames = evidence.scene.names[leg.nodes.end], np.zeros_like(leg.planted)
    released = {event.frame for event in evidence.performance.events if event.state == "release" and event.node == name}
    landings = [plant.first for plant in leg.plants[1:]] + [len(frames)]
    for plant, landing in zip(leg.plants, landings, strict=False):
        frames[plant.last + 1 : landing] = plant.last + 1 in released
    return frames
