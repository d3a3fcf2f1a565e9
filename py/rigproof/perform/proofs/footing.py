"""Proofs of the feet: a planted one holds still, on a floor, and enough of them are down."""

from itertools import pairwise
from math import ceil

import numpy as np
from numpy.typing import NDArray

from rigproof.findings import Finding
from rigproof.maths.series import runs_of
from rigproof.perform.proofs.evidence import Chain, Evidence
from rigproof.perform.proofs.flight import flight_of
from rigproof.perform.proofs.seats import seated_frames
from rigproof.perform.proofs.wording import Proof

MAX_DRIFT_M = 0.001
MAX_SHORTFALL_M = 0.01
MAX_FLOAT_M = 0.01
MIN_CLEARANCE_M = 0.01
MAX_FLIGHT = 0.6  # of a run's cycle: any longer with no foot down, and the body seems to float
MAX_FORCED_FRACTION = 0.1
BRIEF_STEP_FRAMES = 3  # from the last frame of a plant to the first of the next
SLOW_DOWN = "Give that move more time, or make its step lower."

PLANTED_DRIFT = Proof(
    "planted_drift",
    "m",
    "No planted paw or foot strays more than {amount}, over {plants:,} whole plants.",
    "{part} slides {amount} while it is planted, at {when}.",
    SLOW_DOWN,
)
PLANTED_REACH = Proof(
    "planted_reach",
    "frames",
    "No planted limb is ever 1 cm short of its lock.",
    "{part} is over 1 cm from where it is planted, first at {when}.",
    SLOW_DOWN,
)
FOOTING = Proof(
    "footing",
    "m",
    "Every plant is on a floor, to within {amount}.",
    "{part} is planted {amount} from any floor, at {when}.",
    "Keep the actor farther from the floor's edge.",
)
SWING_CLEARANCE = Proof(
    "swing_clearance",
    "",
    "All {swings:,} steps clear the floor by 1 cm or more.",
    "{part} scuffs the floor in a step, first at {when}.",
    SLOW_DOWN,
)
SUPPORT = Proof(
    "support",
    "frames",
    "No one chooses to lift both legs of a side, both fores or both hinds at once, but in a run or a jump.",
    "{part} is in the air together with a leg that should carry it, first at {when}.",
    SLOW_DOWN,
)
FORCED_RELEASES = Proof(
    "forced_releases",
    "",
    "{forced:,} of {steps:,} steps began because a leg could no longer hold its foot.",
    "{forced:,} of {steps:,} steps are forced by a leg at full stretch, the first by {part} at {when}.",
    SLOW_DOWN,
)


def planted_drift(evidence: Evidence) -> Finding:
    slips = {leg.nodes.end: leg.slip for leg in evidence.legs}
    plants = sum(len(leg.plants) for leg in evidence.legs)
    return evidence.worst(PLANTED_DRIFT, slips, MAX_DRIFT_M, plants=plants)


def planted_reach(evidence: Evidence) -> Finding:
    short = {leg.nodes.end: leg.planted & ~(leg.residual <= MAX_SHORTFALL_M) for leg in evidence.legs}
    return evidence.count(PLANTED_REACH, short)


def on_a_floor(evidence: Evidence) -> Finding:
    gaps = {}
    for leg in evidence.legs:
        gaps[leg.nodes.end] = np.zeros(len(leg.planted))
        for plant in leg.plants:
            x, y, z = evidence.points[plant.first, leg.nodes.end].tolist()
            gaps[leg.nodes.end][plant.first] = min(abs(y - evidence.scene.terrain.height(x, z, 1e-4)), 1000.0)
    return evidence.worst(FOOTING, gaps, MAX_FLOAT_M)


def swing_clearance(evidence: Evidence) -> Finding:
    scuffs, swings = {}, 0
    for leg in evidence.legs:
        scuffs[leg.nodes.end], heights = np.zeros_like(leg.planted), evidence.points[:, leg.nodes.end, 1]
        for before, after in pairwise(leg.plants):
            if after.first - before.last <= BRIEF_STEP_FRAMES:  # no frame need be near the top of its arc
                continue
            swings += 1
            top = heights[before.last : after.first + 1].max()
            scuffs[leg.nodes.end][before.last + 1] = top < max(heights[[before.last, after.first]]) + MIN_CLEARANCE_M
    return evidence.count(SWING_CLEARANCE, scuffs, swings=swings)


def support(evidence: Evidence) -> Finding:
    """A leg is in the air when the contacts say so, or when it is seen to move. A run may fly, but not for long."""
    faults = {}
    for actor, plan in evidence.scene.plans.items():
        legs = [leg for leg in evidence.legs if leg.actor == actor]
        by_choice = [(~leg.planted | (leg.slip > MAX_SHORTFALL_M)) & ~_forced(evidence, leg) for leg in legs]
        for demand in evidence.performance.demands:
            if (demand.who, demand.choice.do) == (actor, "jump") and (flight := flight_of(evidence, demand)):
                for each in by_choice:
                    each[flight] = False  # its own proof holds it to gravity
        seated = seated_frames(evidence, actor)
        for first, stop in runs_of(np.all(by_choice, axis=0)).tolist():
            for each in by_choice:
                each[first:stop] &= not seated[first:stop].any()  # feet may hang from a seat
        for leg, each in zip(legs, by_choice, strict=True):
            each &= ~_is_unloaded(evidence, leg)
        running = _running(evidence, actor)
        floating = _lasting(np.all(by_choice, axis=0), MAX_FLIGHT * plan.locomotion.run.cycle / evidence.scene.dt)
        for index, clashes in enumerate(plan.locomotion.clashes):
            others = [by_choice[other] for other in clashes if other > index]
            faults[legs[index].nodes.end] = np.where(running, floating, by_choice[index] & np.any(others, axis=0))
    return evidence.count(SUPPORT, faults)


def _is_unloaded(evidence: Evidence, leg: Chain) -> NDArray[np.bool_]:
    """The frames in which one of four legs has nothing to carry: its end of the trunk is over halfway to the floor."""
    plan, low = evidence.scene.plans[leg.actor], np.zeros_like(leg.planted)
    role, halfway = "hips", (plan.hip_height + plan.seat_height) / 2
    if leg.plan.name.endswith("fore"):
        role, halfway = "chest", (plan.chest_height + plan.chest_radius + plan.propped) / 2
    for frame in np.flatnonzero(~leg.planted) if plan.neck_rise else ():
        x, y, z = evidence.points[frame, evidence.scene.players[leg.actor].roles[role]].tolist()
        low[frame] = y - evidence.scene.terrain.height(x, z) < halfway
    return low


def _running(evidence: Evidence, actor: str) -> NDArray[np.bool_]:
    """The frames in which the score has an actor run, and those that it then needs to slow down."""
    frames, run = np.zeros(len(evidence.points), dtype=np.bool_), evidence.scene.plans[actor].locomotion.run
    slowing = ceil((run.most / run.push / 2 + run.cycle) / evidence.scene.dt)
    for demand in evidence.performance.demands:
        if demand.who == actor and demand.choice.do == "run":
            frames[demand.first : None if demand.last is None else demand.last + slowing] = True
    return frames


def _lasting(frames: NDArray[np.bool_], most: float) -> NDArray[np.bool_]:
    """Those of the frames that come over `most` frames after the first of an unbroken stretch."""
    index = np.arange(len(frames))
    return np.asarray(index - np.maximum.accumulate(np.where(frames, -1, index)) - 1 > most)


def forced_releases(evidence: Evidence) -> Finding:
    feet = {evidence.scene.names[leg.nodes.end] for leg in evidence.legs}
    steps = [
        event for event in evidence.performance.events if event.node in feet and event.state in ("lift", "release")
    ]
    forced = [event for event in steps if event.state == "release"]
    frame, node = (forced[0].frame, evidence.scene.names.index(forced[0].node)) if forced else (None, None)
    fraction = len(forced) / max(len(steps), 1)
    return FORCED_RELEASES.finding(
        evidence.scene, fraction, MAX_FORCED_FRACTION, frame, node, forced=len(forced), steps=len(steps)
    )


def _forced(evidence: Evidence, leg: Chain) -> NDArray[np.bool_]:
    """The frames of the swings that began with a release."""
    name, frames = evidence.scene.names[leg.nodes.end], np.zeros_like(leg.planted)
    released = {event.frame for event in evidence.performance.events if event.state == "release" and event.node == name}
    landings = [plant.first for plant in leg.plants[1:]] + [len(frames)]
    for plant, landing in zip(leg.plants, landings, strict=False):
        frames[plant.last + 1 : landing] = plant.last + 1 in released
    return frames
