"""When a jump is in the air."""

from typing import Any

import numpy as np

from rigproof.perform.direction.director import Demand
from rigproof.perform.locomotion.jump import GATHER_SECONDS
from rigproof.perform.proofs.evidence import Evidence

LONGEST_PUSH_SECONDS = 0.6
MIN_RISE_M = 0.02  # of the lowest foot


def flight_of(evidence: Evidence, demand: Demand[Any]) -> slice | None:
    """The first frames of a choice in which no foot is planted, if the feet are then seen to rise."""
    legs = [leg for leg in evidence.legs if leg.actor == demand.who]
    down = np.any([leg.planted for leg in legs], axis=0)
    begun = round((GATHER_SECONDS + LONGEST_PUSH_SECONDS) / evidence.scene.dt)  # a jump that has begun goes on
    together = np.all([leg.planted[:-1] & ~leg.planted[1:] for leg in legs], axis=0)
    lifts = np.flatnonzero(together[demand.first : None if demand.last is None else demand.last + begun])
    if not len(lifts):
        return None
    first = demand.first + int(lifts[0]) + 1
    flight = slice(first, first + int(np.append(down[first:], True).argmax()))
    lowest = evidence.points[first - 1 : flight.stop, [leg.nodes.end for leg in legs], 1].min(axis=1)
    return flight if lowest.max() > lowest[0] + MIN_RISE_M or flight.stop == len(down) else None
