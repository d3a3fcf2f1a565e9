"""Directs `sit` on a seat."""

from collections.abc import Iterator
from math import dist
from typing import TYPE_CHECKING

from rigproof.perform.carry.stations import seat_station
from rigproof.perform.direction.errand import Errand
from rigproof.perform.score import actions as do
from rigproof.perform.stage.seat import SeatProp

if TYPE_CHECKING:
    from rigproof.perform.direction.director import Director

SEAT_NEARBY = 0.9  # metres: a plain `sit` this near to a seat means that seat


def seat_meant(director: "Director", posture: do.Posture) -> SeatProp | None:
    """The seat that a `sit` names, or that it is next to; or None, for the floor."""
    if posture.do != "sit" or director.plan.body != "person":
        return None
    actor = director.state.actors[director.who]
    seats = [prop for prop in director.scene.props.values() if isinstance(prop, SeatProp)]
    if posture.on:
        return next((seat for seat in seats if seat.name == posture.on), None)
    near = [seat for seat in seats if seat.ground.covers(actor.x, actor.z, SEAT_NEARBY)]
    return min(near, key=lambda seat: dist(seat.base[::2], (actor.x, actor.z)), default=None)


def sit_on(director: "Director", choice: do.Posture, seat: SeatProp) -> Iterator[None]:
    errand = Errand(director, choice)
    yield from errand.begin(seat.name)
    is_there = (director.goals.posture, director.goals.seat) == ("sit", seat.name)
    if not is_there:
        others = (each for other in director.company.values() for each in other.errands[:1])
        station = seat_station(director.state, errand.who, seat, [each.station for each in others if each.station])
        if is_there := errand.is_opening:
            errand.station = station
            errand.change(starts_at=station[:2])
        else:
            is_there = yield from errand.go_to(station, None, backs_in=True)
    if is_there:
        errand.change(posture="sit", posture_over=choice.over, seat=seat.name)
        errand.demand.done = True
        yield from errand.pause(choice.over)
        errand.change(starts_at=None)
    errand.end()
