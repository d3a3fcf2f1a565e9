"""The handles of objects and seats. A drag sends an actor there: nothing moves but by a hand or a mouth."""

from math import atan2, dist
from typing import NamedTuple

from rigproof.browser.performance.handle_status import ARRIVED_M, Reading
from rigproof.maths.easing import beside, wrap
from rigproof.maths.vectors import Vec, distance, sub
from rigproof.perform.actor.goals import Goals, HoldGoal
from rigproof.perform.carry.grips import heaviest, limbs_for, widest
from rigproof.perform.carry.stations import Station, resting_place, seat_station, station_for
from rigproof.perform.scene import Scene
from rigproof.perform.stage.item import ItemProp
from rigproof.perform.stage.seat import SeatProp
from rigproof.perform.stepper import State

LAST_STEPS_M = 0.4  # are taken straight to a station, turning on the way
THERE = (0.04, 0.1)  # metres and radians from a station
IN_REACH_M = 0.09  # from the station for a place: nearer than this, it moves the object and not its feet
ON_THE_SUPPORT_M = 0.08  # an object that is left this near to one is put down
CARRIES, PLACES = -1, -2  # the `take` of each move of a hold; a score's takes count from 1
MOVE_S = 0.7


class Chore(NamedTuple):
    """What a drag has asked of an actor. Pose links hold it."""

    prop: str
    point: Vec  # where the handle was left
    station: Station  # where to stand next


def able(scene: Scene, prop: str) -> list[str]:
    """The actors who can use a prop."""
    own, plans = scene.props[prop], scene.plans.items()
    if isinstance(own, SeatProp):
        return [name for name, plan in plans if plan.body == "person"]
    if not isinstance(own, ItemProp):
        return []
    takers = ((name, plan) for name, plan in plans if plan.arms or plan.body == "dog")
    return [name for name, plan in takers if own.mass <= heaviest(plan) and min(own.size[::2]) <= widest(plan)]


def actor_for(state: State, prop: str) -> str:
    """Whoever holds it, or else the nearest who can: a person, if there is one."""
    if held := getattr(state.props[prop], "held", None):
        return str(held[0].actor)
    x, _, z = state.locate(prop, "")

    def rank(name: str) -> tuple[bool, float]:
        return not state.scene.plans[name].arms, dist((state.actors[name].x, state.actors[name].z), (x, z))

    return min(able(state.scene, prop), key=rank)


def chore_for(state: State, who: str, prop: str, point: Vec, before: Chore | None) -> Chore:
    own, is_same = state.scene.props[prop], before is not None and before.prop == prop
    if isinstance(own, SeatProp):
        return before if before and is_same else Chore(prop, point, seat_station(state, who, own, []))
    assert isinstance(own, ItemProp)
    if state.props[prop].is_held_by(who):
        limbs = tuple(grip.limb for grip in state.props[prop].held if grip.actor == who)
        return Chore(
            prop, point, station_for(state, who, own, _place(state, own, point), limbs, _bearing(state, who, point))
        )
    if before and is_same:
        return before._replace(point=point)
    limbs = limbs_for(state.scene.plans[who], own)
    return Chore(prop, point, station_for(state, who, own, state.props[prop].position, limbs))


def carried_on(chore: Chore, goals: Goals, state: State, who: str, is_dragged: bool) -> tuple[Chore | None, Goals]:
    """One step of it. It is None once it is done."""
    actor, prop, station = state.actors[who], state.scene.props[chore.prop], chore.station
    way, askew = dist((actor.x, actor.z), station[:2]), abs(wrap(station.heading - actor.heading))
    is_there = way < THERE[0] and askew < THERE[1] and not actor.rear.value
    going = goals.but(to=station[:2], heading=station.heading if way < LAST_STEPS_M else None, posture="stand")
    if not isinstance(prop, ItemProp):
        if actor.seat and actor.seat.prop == prop.name and goals.posture == "sit":
            return None, goals
        return (
            (None, goals.halted().but(posture="sit", seat=prop.name, posture_over=1.0)) if is_there else (chore, going)
        )
    own, hold = state.props[prop.name], next((hold for hold in goals.holds if hold.prop == prop.name), None)
    if hold is None:  # it drops whatever else it has
        taking = HoldGoal(prop.name, limbs_for(state.scene.plans[who], prop), over=MOVE_S)
        return chore, goals.halted().but(holds=(taking,)) if is_there else going
    if not own.is_held_by(who) or (hold.take == 0 and own.progress < 1.0):
        return chore, goals
    if hold.take == 0:
        return chore_for(state, who, prop.name, chore.point, None), _moving(goals, hold, None)
    place = _place(state, prop, chore.point)
    if way > IN_REACH_M * (1.0 if hold.place else 0.5) or askew > 0.5 or actor.rear.value:
        return chore, _moving(going if own.progress > 0.6 or not hold.place else goals, hold, None)
    rests = place == resting_place(state, prop, place[::2])
    if rests and not is_dragged and hold.place and distance(own.position, place) < ARRIVED_M / 4:
        return None, goals.halted().but(holds=tuple(each for each in goals.holds if each is not hold))
    return chore, _moving(goals.halted(), hold, place)


def read_prop(state: State, prop: str, chore: Chore | None) -> Reading:
    end = state.locate(prop, "")
    point = chore.point if chore and isinstance(state.scene.props[prop], ItemProp) else end
    is_there = distance(point, end) <= ARRIVED_M and (chore is None or point != end)
    return Reading(point, end, "reached" if is_there else "on its way")


def _moving(goals: Goals, hold: HoldGoal, place: Vec | None) -> Goals:
    moved = HoldGoal(hold.prop, hold.limbs, place, MOVE_S, PLACES if place else CARRIES, hold.shared)
    return goals.but(holds=tuple(moved if each is hold else each for each in goals.holds))


def _place(state: State, prop: ItemProp, handle: Vec) -> Vec:
    """Of its base."""
    base = sub(handle, (0.0, prop.handle_height, 0.0))
    under = resting_place(state, prop, base[::2])
    return under if base[1] < under[1] + ON_THE_SUPPORT_M else base


def _bearing(state: State, who: str, point: Vec) -> tuple[float, ...]:
    """It faces the point from where it is, or from either side of that."""
    actor = state.actors[who]
    x, z = beside(actor.x, actor.z, actor.heading, 0.0, -0.2)
    return tuple(atan2(point[0] - x, point[2] - z) + turn for turn in (0.0, 0.4, -0.4, 1.2, -1.2, 3.1))
