"""Proofs that an actor pointed, waved, knelt and jumped."""

from typing import Any

import numpy as np

from rigproof.maths.arrays import dots, lengths, units
from rigproof.perform.direction.director import Demand
from rigproof.perform.direction.gestures import wave_times
from rigproof.perform.locomotion.jump import GRAVITY
from rigproof.perform.proofs.actions import GRACE_SECONDS, MAX_ARRIVAL_M, Check, Miss
from rigproof.perform.proofs.evidence import Evidence
from rigproof.perform.proofs.flight import flight_of
from rigproof.perform.proofs.gaps import place_path
from rigproof.perform.proofs.wording import Proof
from rigproof.perform.score import actions as do
from rigproof.perform.touch.claims import span

MAX_AIM = 0.1  # radians between an arm and the line to what it points at
MIN_WAVE = 0.15  # of the arm's length, that the hand travels in each wave
MAX_KNEE_GAP_M = 0.015
MAX_OFF_ARC_M = 0.04  # of the middle of the trunk from a parabola; it bends and pitches on the way
JUMP_SECONDS = 3.0  # in which an actor can stop or get up, and leave the floor

POINT = Proof(
    "point",
    "rad",
    "Every pointing arm aims within {amount} of its place.",
    "{part} aims {amount} from the place of the {choice}, at {when}.",
    "Turn towards it, or use the other hand.",
)
WAVE = Proof(
    "wave",
    "m",
    "A waving hand is raised, and travels {amount} or more in every wave.",
    "{part} travels only {amount} while raised in one wave of the {choice}, at {when}.",
    'Allow more time, or ask for fewer "times".',
    at_least=True,
)
KNEEL = Proof(
    "kneel",
    "m",
    "Every kneeling knee is within {amount} of the floor.",
    "{part} is {amount} from the floor in the {choice}, at {when}.",
    "Kneel on a level floor, with room for a step back and a step ahead.",
)
JUMP = Proof(
    "jump",
    "m",
    "Every jump leaves the floor, and lands within {amount} of its place.",
    "{who} ends {amount} from the place of the {choice}, or never leaves the floor.",
    "Jump from nearer, to a floor that is not so high, or clear the way.",
)
FLIGHT = Proof(
    "flight",
    "m",
    "In every jump the body keeps within {amount} of the arc that gravity gives it.",
    "{who} is {amount} from the arc that gravity gives in the {choice}, at {when}.",
    "Jump higher, or clear the way.",
)


def _point(evidence: Evidence, demand: Demand[do.PointAt]) -> Miss | None:
    frames = np.flatnonzero(span(evidence.performance, demand, demand.choice.over + GRACE_SECONDS))
    if not len(frames):
        return None
    arm = evidence.scene.players[demand.who].limbs[demand.choice.limb]
    shoulder, wrist = evidence.points[frames, arm.root], evidence.points[frames, arm.wrist]
    cosines = dots(units(wrist - shoulder), units(place_path(evidence, demand)[frames] - shoulder))
    return Miss(float(np.arccos(min(cosines.min(), 1.0))), MAX_AIM, int(frames[cosines.argmin()]), arm.end)


def _wave(evidence: Evidence, demand: Demand[do.Wave]) -> Miss | None:
    (lead, beat), player, performance = (
        wave_times(demand.choice),
        evidence.scene.players[demand.who],
        evidence.performance,
    )
    arm, misses = player.limbs[demand.choice.limb], []
    shoulder, elbow, hand = (evidence.points[:, node] for node in (arm.root, arm.middle, arm.end))
    own = np.einsum("fij,fi->fj", evidence.axes[:, player.roles["chest"]], hand - shoulder)
    limit = MIN_WAVE * float(lengths(elbow - shoulder)[0] + lengths(hand - elbow)[0])
    for count in range(demand.choice.times):
        after, later = (span(performance, demand, lead + beat * each) for each in (count, count + 1))
        if later.any():
            raised = own[after & ~later & (hand[:, 1] > elbow[:, 1])]
            way = float(lengths(np.ptp(raised, axis=0))) if len(raised) else 0.0
            misses.append(Miss(way, limit, int(after.argmax()), arm.end))
    return min(misses, default=None)


def _kneel(evidence: Evidence, demand: Demand[do.Posture]) -> Miss | None:
    """The knee's own surface: of a cast actor, the lowest skin of its thigh and its shin."""
    if demand.choice.do != "kneel":
        return None
    player, first = evidence.scene.players[demand.who], min(demand.first, len(evidence.points) - 1)
    hips, foot = evidence.points[first, [player.nodes[0], player.limbs["left_foot"].end], 1]
    moves = 1 + (hips - foot < 0.7 * evidence.scene.plans[demand.who].hip_height)  # one who is down gets up first
    frames = np.flatnonzero(
        span(evidence.performance, demand, moves * max(demand.choice.over, 1.0) + 2 * GRACE_SECONDS)
    )
    if not len(frames):
        return None
    leg = evidence.scene.plans[demand.who].legs[demand.choice.side != "left"]
    node = evidence.scene.players[demand.who].limbs[leg.name].middle
    lowest = evidence.points[:, node, 1] - leg.middle_radius
    if skin := evidence.skins.get(demand.who):
        own = skin.vertices([leg.nodes.root, leg.nodes.middle])
        own = own[
            lengths(skin.rest[own] - skin.joints[evidence.scene.plans[demand.who].bones.names[leg.nodes.middle]])
            < leg.lower / 2
        ]
        for block, world in evidence.worlds() if len(own) else ():
            lowest[block] = skin.patch(own).at(world)[:, 1].min(axis=1)
    floors = [evidence.scene.terrain.height(x, z) for x, _, z in evidence.points[frames, node].tolist()]
    gaps = np.minimum(np.abs(lowest[frames] - floors), 1000.0)
    return Miss(float(gaps.max()), MAX_KNEE_GAP_M, int(frames[gaps.argmax()]), node)


def _landing(evidence: Evidence, demand: Demand[do.Jump]) -> Miss | None:
    """The feet go as far as from where the body stood to its place."""
    player, flight = evidence.scene.players[demand.who], flight_of(evidence, demand)
    if flight is None:
        late = span(evidence.performance, demand, JUMP_SECONDS)
        return Miss(MAX_ARRIVAL_M + demand.length, MAX_ARRIVAL_M, demand.first, player.nodes[0]) if late.any() else None
    if flight.stop >= len(evidence.points):
        return None
    feet = evidence.points[flight.stop, [limb.wrist for limb in player.limbs.values() if limb.walks]]
    gap = float(lengths(feet.mean(axis=0)[::2] - demand.place[::2]))
    return Miss(gap, MAX_ARRIVAL_M, flight.stop, player.nodes[0])


def _arc(evidence: Evidence, demand: Demand[Any]) -> Miss | None:
    if (flight := flight_of(evidence, demand)) is None or flight.stop - flight.start < 3:
        return None
    node = evidence.scene.players[demand.who].roles[evidence.scene.plans[demand.who].middle]
    times = np.arange(flight.stop - flight.start) * evidence.scene.dt
    unfallen = evidence.points[flight, node, 1] + 0.5 * GRAVITY * times**2
    off = np.abs(unfallen - np.polyval(np.polyfit(times, unfallen, 1), times))
    return Miss(float(off.max()), MAX_OFF_ARC_M, flight.start + int(off.argmax()), node)


CHECKS = (
    Check(POINT, (do.PointAt,), _point),
    Check(WAVE, (do.Wave,), _wave),
    Check(KNEEL, (do.Posture,), _kneel),
    Check(JUMP, (do.Jump,), _landing),
    Check(FLIGHT, (do.Jump,), _arc),
)
