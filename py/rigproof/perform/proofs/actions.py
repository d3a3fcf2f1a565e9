"""Proofs that the score was obeyed. A body does what it can; where that is not enough, one of these fails."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from rigproof.findings import Finding, quantity
from rigproof.maths.arrays import Floats
from rigproof.perform.direction.director import GETTING_UP_SECONDS, Demand
from rigproof.perform.direction.obstacles import gap_to_way
from rigproof.perform.locomotion.root_motion import top_speed
from rigproof.perform.places import moves
from rigproof.perform.proofs.evidence import Chain, Evidence
from rigproof.perform.proofs.gaps import limb_node, place_path, tip_path
from rigproof.perform.proofs.wording import Proof, with_article
from rigproof.perform.score import actions as do
from rigproof.perform.stage.door_grips import SWING_RATE
from rigproof.perform.touch.claims import claimed, span

MAX_MISS_M = 0.01  # of a hand or a paw
MAX_ARRIVAL_M = 0.15  # of a body's middle, which sways and leans about the place where it stands
MAX_HEADING = 0.15  # radians
MAX_DOOR_ANGLE = 0.05
GRACE_SECONDS = 0.25  # after a choice's own time is up
STALL_SECONDS = 1.5
STALL_FRACTION = 0.05  # of its speed: a walker who is slower than this for that long is stuck
MIN_GIVE = 0.01  # radians: a door that moves less has not opened
UNHURRIED = (1.3, 2.5)  # a move with no time of its own may take this many times its length over its pace, plus seconds
BLOCKED_CURE = "Move or open what is in the way, or send the walk to another place."

ARRIVAL = Proof(
    "arrival",
    "m",
    "Every walk that has time to finish ends within {amount} of its place.",
    "{who} is still {amount} from the end of the {choice}, at {when}.",
    "Allow more time, ask for less speed, or clear the way.",
)
TURN = Proof(
    "turn",
    "rad",
    "Every turn ends within {amount} of its heading.",
    "{who} is still {amount} from the heading of the {choice}, at {when}.",
    "Allow more time, or more room.",
)
REACH = Proof(
    "reach",
    "m",
    "Every hand or paw that is meant to arrive comes within {amount} of its target.",
    "{part} falls {amount} short in the {choice}.",
    'Move the actor closer, or declare it with "falls_short".',
)
DOOR_ANGLE = Proof(
    "door_angle",
    "rad",
    "Every gripped door comes within {amount} of its angle.",
    "{part} ends {amount} from the angle of the {choice}.",
    "Stand where the hand can follow its edge, or push it.",
)
DOOR_GIVES = Proof(
    "door_gives",
    "rad",
    "Every push moves its door, by {amount} or more.",
    "{part} does not give to the {choice}.",
    'Raise "force", lower "static_friction", or push from its other side.',
    at_least=True,
)
FALLS_SHORT = Proof(
    "falls_short",
    "m",
    "{part} stays {amount} short in the {choice}, as the score intends.",
    "{part} comes within {amount} in the {choice}, which is meant to fall {limit} short.",
    'Move the target away, or lower "falls_short".',
    at_least=True,
)


class Miss(NamedTuple):
    amount: float
    limit: float
    frame: int
    node: int


class Check(NamedTuple):
    proof: Proof
    actions: tuple[type, ...]
    measure: Callable[[Evidence, Demand[Any]], Miss | None]  # None if there is nothing, or no time, to measure
    only_warns: bool = False


def demands_met(evidence: Evidence, more: Sequence[Check] = ()) -> list[Finding]:
    """One finding for each check that has a demand to measure. It reports the worst, or the closest call."""
    findings = []
    for proof, actions, measure, only_warns in (*CHECKS, *more):
        asked = [demand for demand in evidence.performance.demands if isinstance(demand.choice, actions)]
        if misses := [(miss, demand) for demand in asked if (miss := measure(evidence, demand))]:
            worst = (min if proof.at_least else max)(misses, key=lambda each: _margin(each[0]))
            finding = _finding(evidence, proof, *worst)
            findings.append(replace(finding, status="warn") if only_warns and finding.status == "fail" else finding)
    return findings


def _margin(miss: Miss) -> tuple[float, float]:
    """The amount breaks the ties that rounding makes between tiny ones."""
    return miss.amount - miss.limit, miss.amount


def _finding(evidence: Evidence, proof: Proof, miss: Miss, demand: Demand[Any]) -> Finding:
    choice = f'"{demand.choice.do}" from {round(demand.choice.at, 2):g} s'
    if isinstance(walk := demand.choice, do.Walk):
        fastest = top_speed(evidence.scene.plans[demand.who].locomotion, walk.do)
        if (walk.speed or 0.0) > fastest:
            faster = "" if walk.do == "run" else ', or "run"'
            proof = replace(proof, cure=f"Ask for less speed{faster}: this body can {walk.do} at {fastest:.2f} m/s.")
        if demand.blocked_by:
            proof = replace(proof, fails=f"{proof.fails} The way is blocked by {{blocker}}.", cure=BLOCKED_CURE)
    if proof is REACH and miss.amount > miss.limit:
        proof = _with_cause(evidence, demand, miss.frame)
    is_named = demand.blocked_by in evidence.scene.score.actors | evidence.scene.score.props
    words = {"choice": choice, "blocker": with_article(demand.blocked_by) if is_named else demand.blocked_by}
    return proof.finding(evidence.scene, miss.amount, miss.limit, miss.frame, miss.node, **words)


def _with_cause(evidence: Evidence, demand: Demand[Any], frame: int) -> Proof:
    """`REACH`, for a hand whose place is too low or too high: no step nearer would mend that."""
    chain = _chain(evidence, demand)
    arm, shoulder = chain.plan, evidence.points[frame, chain.nodes.root]
    place = evidence.performance.tracks[demand.who, arm.name].targets[frame]
    drop, length = float(shoulder[1] - place[1]), arm.upper + arm.lower + arm.pastern
    if chain.nodes.walks or abs(drop) < length:
        return REACH
    apart = f"{quantity(abs(drop), 'm')} {'above' if drop > 0.0 else 'below'} that place"
    cause = f"Its shoulder stays {apart}, and its arm is {quantity(length, 'm')} long."
    cure = "Raise the place, or take a posture in which this body gets lower" if drop > 0.0 else "Lower the place"
    return replace(REACH, fails=f"{REACH.fails} {cause}", cure=f'{cure}; or declare it with "falls_short".')


def _due(evidence: Evidence, demand: Demand[Any], seconds: float, grace: float = GRACE_SECONDS) -> int | None:
    """The frame to measure. None if the film ends, or another choice takes over, before the time is up."""
    fps, end = evidence.scene.score.fps, len(evidence.points) - 1
    frame, last = demand.first + round(seconds * fps), end if demand.last is None else min(demand.last, end)
    return None if frame > last + 1 else min(frame + round(grace * fps), last)


def _walk(evidence: Evidence, demand: Demand[do.Walk]) -> Miss | None:
    walk, locomotion = demand.choice, evidence.scene.plans[demand.who].locomotion
    fastest = top_speed(locomotion, walk.do)
    speed = walk.speed or min(locomotion.gait(walk.do).speed, fastest)
    owed = 0.0  # metres of the way that are not yet due when it is measured
    if walk.until is not None:
        seconds = walk.until - walk.at
        speed = demand.length / seconds
    elif speed > fastest:
        last = len(evidence.points) - 1 if demand.last is None else demand.last
        seconds = min(demand.length / speed + GRACE_SECONDS, (last - demand.first) * evidence.scene.dt)
        owed = max(0.0, demand.length - speed * max(0.0, seconds - GRACE_SECONDS))
    else:
        seconds = demand.length / speed * UNHURRIED[0] + UNHURRIED[1] * (1 + len(walk.via))
    if (frame := _due(evidence, demand, seconds)) is None and (frame := _stalled(evidence, demand, speed)) is None:
        return None
    player = evidence.scene.players[demand.who]
    node = player.roles[evidence.scene.plans[demand.who].middle]
    x, _, z = np.mean(evidence.points[frame, [limb.wrist for limb in player.limbs.values() if limb.walks]], axis=0)
    spots = np.array([evidence.points[frame, node, ::2], (x, z)])  # the hips go back in a lean, and feet lag in a step
    gap = float(np.linalg.norm(spots - demand.place[::2], axis=-1).min())
    if _nose_is_on_something(evidence, demand.who, frame):  # a long body stops there, with the place under its front
        middle, nose = (evidence.points[frame, each, ::2].tolist() for each in (node, player.roles["muzzle"]))
        gap = min(gap, gap_to_way((demand.place[0], demand.place[2]), middle, nose))
    return Miss(max(0.0, gap - owed), MAX_ARRIVAL_M, frame, node)


def _nose_is_on_something(evidence: Evidence, who: str, frame: int) -> bool:
    """Or is on its way there, and gets there."""
    performance = evidence.performance
    return bool(evidence.scene.plans[who].neck_rise) and any(
        span(performance, each)[frame] and claimed(performance, each).any()
        for each in performance.demands
        if each.who == who and isinstance(each.choice, do.Reach) and each.choice.limb in do.HEAD_LIMBS
    )


def _stalled(evidence: Evidence, demand: Demand[Any], speed: float) -> int | None:
    """The last frame of a walk that is cut short, if the walker had come to a stand and would get no farther."""
    fps, end, roles = evidence.scene.score.fps, len(evidence.points) - 1, evidence.scene.players[demand.who].roles
    last, span = end if demand.last is None else min(demand.last, end), round(STALL_SECONDS * fps)
    if last - span < demand.first + GETTING_UP_SECONDS * fps:
        return None
    before, after = evidence.points[[last - span, last]][:, [roles["hips"], roles["chest"]], ::2]
    return last if np.linalg.norm(after - before, axis=-1).max() < STALL_FRACTION * speed * STALL_SECONDS else None


def _turn(evidence: Evidence, demand: Demand[do.Turn]) -> Miss | None:
    turn, player = demand.choice, evidence.scene.players[demand.who]
    plan = evidence.scene.plans[demand.who]
    unhurried = demand.length / plan.locomotion.turn_rate * UNHURRIED[0] + 2 * GETTING_UP_SECONDS
    if (frame := _due(evidence, demand, turn.over or unhurried)) is None:
        return None
    trunk = sorted({player.roles["hips"], player.roles[plan.middle]})
    x, _, z = evidence.axes[frame, trunk, :, 0].sum(axis=0)
    error = np.angle(complex(x, -z) * np.exp(-1j * demand.heading))
    return Miss(abs(float(error)), MAX_HEADING, frame, player.roles["hips"])


def _chain(evidence: Evidence, demand: Demand[Any]) -> Chain:
    wanted = demand.who, demand.choice.limb
    return next(chain for chain in evidence.chains if (chain.actor, chain.plan.name) == wanted)


def _held(evidence: Evidence, demand: Demand[Any], chain: Chain) -> slice | None:
    """The frames in which a limb should be on its target. A paw first waits for the others to come down."""
    first = _due(evidence, demand, demand.choice.over, 0.6 if chain.nodes.walks else GRACE_SECONDS)
    return None if first is None else slice(first, None if demand.last is None else demand.last + 1)


def _gaps(evidence: Evidence, demand: Demand[Any], chain: Chain) -> Floats:
    """Metres from a limb's end to the score's target. The residual would be 0 for a paw that never lifted."""
    to_place = np.linalg.norm(evidence.points[:, chain.nodes.end] - demand.place, axis=-1)
    if isinstance(demand.choice, do.Reach | do.BearWeight) and not moves(demand.choice.to, evidence.scene):
        return np.asarray(to_place)
    return np.where(chain.planted, to_place, chain.residual)


def _reach(evidence: Evidence, demand: Demand[do.Reach | do.BearWeight | do.Grip | do.Push]) -> Miss | None:
    if demand.choice.limb in do.HEAD_LIMBS or getattr(demand.choice, "along", None) is not None:
        return None  # proofs/touch.py measures these
    choice, chain = demand.choice, _chain(evidence, demand)
    if (held := _held(evidence, demand, chain)) is None or getattr(choice, "falls_short", None) is not None:
        return None
    gaps = _gaps(evidence, demand, chain)
    if isinstance(choice, do.Grip | do.Push):  # it must get there; the prop may then leave the hand
        arrives = min(demand.first + round(choice.over * evidence.scene.score.fps), held.start)
        frame = arrives + int(gaps[arrives : held.stop].argmin())
    else:
        frame = held.start + int(gaps[held].argmax())
    return Miss(float(gaps[frame]), MAX_MISS_M, frame, chain.nodes.end)


def _shortfall(evidence: Evidence, demand: Demand[do.Reach]) -> Miss | None:
    """A reach that is meant to fail must fail by as much as the score says."""
    if (limit := demand.choice.falls_short) is None:
        return None
    if demand.choice.limb in do.HEAD_LIMBS:
        gaps = np.linalg.norm(tip_path(evidence, demand) - place_path(evidence, demand), axis=-1)
        frame = int(np.where(span(evidence.performance, demand), gaps, np.inf).argmin())
        return Miss(float(gaps[frame]), limit, frame, limb_node(evidence, demand))
    chain = _chain(evidence, demand)
    if (held := _held(evidence, demand, chain)) is None:
        return None
    gaps = _gaps(evidence, demand, chain)
    frame = held.start + int(gaps[held].argmin())
    return Miss(float(gaps[frame]), limit, frame, chain.nodes.end)


def _swing(evidence: Evidence, demand: Demand[do.Grip]) -> Miss | None:
    grip = demand.choice
    if grip.angle is None:
        return None
    angles = evidence.door_angles[grip.prop]
    seconds = grip.over + abs(grip.angle - angles[demand.first]) / SWING_RATE + 2 * GRACE_SECONDS
    if (frame := _due(evidence, demand, seconds)) is None:
        return None
    return Miss(abs(float(angles[frame]) - grip.angle), MAX_DOOR_ANGLE, frame, evidence.scene.props[grip.prop].handle)


def _push(evidence: Evidence, demand: Demand[do.Push]) -> Miss | None:
    push, last = demand.choice, None if demand.last is None else demand.last + 1
    if not (due := _due(evidence, demand, push.over + push.builds)):
        return None
    swing = float(np.ptp(evidence.door_angles[push.prop][demand.first : last]))
    return Miss(swing, MIN_GIVE, due, evidence.scene.props[push.prop].handle)


CHECKS = (
    Check(ARRIVAL, (do.Walk,), _walk),
    Check(TURN, (do.Turn,), _turn),
    Check(REACH, (do.Reach, do.BearWeight, do.Grip, do.Push), _reach),
    Check(DOOR_ANGLE, (do.Grip,), _swing),
    Check(FALLS_SHORT, (do.Reach,), _shortfall),
    Check(DOOR_GIVES, (do.Push,), _push, only_warns=True),  # a door that holds may be what the score means
)
