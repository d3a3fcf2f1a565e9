"""The proof that everything which the score has an actor pick up, put down, give or sit on is so."""

from typing import Any

import numpy as np

from rigproof.findings import Finding, quantity
from rigproof.perform.direction.director import Demand
from rigproof.perform.proofs.evidence import Evidence
from rigproof.perform.proofs.objects import HOLDS_WITHIN_M, gaps_from
from rigproof.perform.proofs.wording import Proof, called
from rigproof.perform.score import actions as do

MAX_PLACE_M = 0.02  # between an object and where it was to be put

ERRANDS = Proof(
    "props_used",
    "times",
    "Everything is picked up, put down, given or sat on as the score says.",
    "{who} {fault} in the {choice}.",
    "",
)
CURES = {
    "empty": 'Have it "pick_up" first, and begin this choice "after" that one.',
    "late": 'Raise "seconds", or begin sooner.',
    "short": 'Begin the next move "after" this one. If it has time, give it room to stand, and free hands.',
}


def errands(evidence: Evidence) -> list[Finding]:
    kinds = (do.PickUp, do.PutDown, do.Give, do.Drop, do.Posture)
    asked = [demand for demand in evidence.performance.demands if isinstance(demand.choice, kinds)]
    asked = [demand for demand in asked if demand.choice.do != "kneel"]
    faults = sorted(((d.first, n, fault) for n, d in enumerate(asked) if (fault := _fault(evidence, d))))
    if not faults:
        return [ERRANDS.finding(evidence.scene, 0, 0, None, None)] if asked else []
    frame, number, (what, cure) = faults[0]
    choice, hips = asked[number].choice, evidence.scene.players[asked[number].who].roles["hips"]
    proof = Proof(ERRANDS.id, ERRANDS.unit, ERRANDS.passes, ERRANDS.fails, CURES[cure])
    words = {"fault": what, "choice": f'"{choice.do}" from {choice.at:.3g} s'}
    return [proof.finding(evidence.scene, len(faults), 0, min(frame, len(evidence.points) - 1), hips, **words)]


def _fault(evidence: Evidence, demand: Demand[Any]) -> tuple[str, str] | None:
    choice, scene, end = demand.choice, evidence.scene, len(evidence.points) - 1
    if not demand.prop:
        return (f'does not hold "{choice.prop}"' if choice.prop else "holds nothing"), "empty"
    if isinstance(choice, do.Drop):
        return None
    prop, last = scene.props[demand.prop], end if demand.last is None else min(max(demand.last, 0), end)
    what, frames = called(scene, prop.node)[0], slice(min(max(demand.first, 0), last), last + 1)
    if isinstance(choice, do.PutDown):
        gap = float(np.linalg.norm(evidence.points[frames, prop.node] - demand.place, axis=-1).min())
        limit, fault = MAX_PLACE_M, f"gets {what} no nearer than {{}} to its place"
    elif isinstance(choice, do.Posture):
        hips = scene.players[demand.who].roles["hips"]
        gap = float(gaps_from(evidence, prop.name, [hips])[frames].min()) - scene.plans[demand.who].seat_height
        limit, fault = np.inf, f"gets no nearer than {{}} to {what}"  # `on_the_seat` measures one who does sit
    else:
        player = scene.players[choice.to if isinstance(choice, do.Give) else demand.who]
        ends = [limb.end for limb in player.limbs.values() if not limb.walks] or [player.roles["muzzle"]]
        gap, limit = float(gaps_from(evidence, prop.name, ends)[frames].min()), HOLDS_WITHIN_M
        fault = f"does not hand {what} over: it stays {{}} off" if isinstance(choice, do.Give) else ""
        fault = fault or f"does not get hold of {what}, from {{}} away"
    if demand.done and gap <= limit:
        return None
    return fault.replace("{}", quantity(max(gap, 0.0), "m")), "late" if demand.last is None else "short"
