"""Directs `pick_up`, `put_down`, `give` and `drop`."""

from collections.abc import Iterator
from dataclasses import replace
from math import atan2, dist, hypot, pi
from typing import TYPE_CHECKING

from rigproof.maths.easing import beside, mix, wrap
from rigproof.maths.vectors import UP, ZERO, Vec, along, distance, from_euler, rotate
from rigproof.perform.actor.goals import MUZZLE, HoldGoal
from rigproof.perform.carry.grips import choose_grips, is_armed, limbs_for, overhang
from rigproof.perform.carry.stations import Station, ends_of, first_clear, place_on, resting_place, station_for
from rigproof.perform.carry.together import TOP_SPEED
from rigproof.perform.direction.approach import arrival_heading
from rigproof.perform.direction.errand import PATIENCE_SECONDS, Errand, let_go, together
from rigproof.perform.places import point_of
from rigproof.perform.score import actions as do
from rigproof.perform.stage.furnishing import Furnishing
from rigproof.perform.stage.item import Grip, ItemProp, ItemState
from rigproof.perform.stepper import crowd_of

if TYPE_CHECKING:
    from rigproof.perform.direction.director import Director

SETTLE_SECONDS = 0.15  # a hand stays on what it has put down
SET_DOWN_WITHIN = 0.009  # metres
DOG_STEPS_BACK = 0.3  # metres before `scale`, so that it does not stand over what it has put down
AT_FEET, BACKS_AWAY = 0.35, 0.5  # likewise: a dog that takes a thing so near to someone backs off, to have room to turn
ROLLS_SECONDS = 10.0  # the longest that it waits for an object to come to rest
HAND_OVER_ABOVE_HIPS = (0.16, 0.3)  # metres before `trunk_scale`: of someone who stands, and who sits
SIDES_TRIED = (0.0, 0.4, -0.4, 0.8, -0.8, 1.3, -1.3, 1.9, -1.9, pi)  # radians round the taker, for room to stand
HAND_OVER_REACH = 0.72  # of an arm's length


def pick_up(director: "Director", choice: do.PickUp) -> Iterator[None]:
    team = [Errand(each, choice) for each in _with(director, choice.partner)]
    errand, prop = team[0], _item(director, choice.prop)
    for each in team:
        yield from each.begin(prop.name)
    holds = [HoldGoal(prop.name, _limbs(each, prop), over=choice.over, shared=len(team) > 1) for each in team]
    if errand.is_opening:
        errand.hold(replace(holds[0], at_once=True))
    done = errand.is_opening or errand.holds(prop.name)
    if not done:
        yield from errand.until(lambda: _state(errand, prop).velocity == ZERO, ROLLS_SECONDS)
        base, sides = _state(errand, prop).position, _sides(team, prop)
        going = [
            each.go_to(station_for(director.state, each.who, prop, base, hold.limbs, side), prop.name)
            for each, hold, side in zip(team, holds, sides, strict=True)
        ]
        done = (yield from together(*going)) and (yield from together(*map(Errand.take, team, holds)))
        for each in team:
            each.demand.done = done
            each.glance(None)
        for holder in _holders(director, prop.name):  # whoever had it lets go, or else the team gives up
            if (holder.who in [each.who for each in team]) != done:
                let_go(holder, prop.name)
        if done and holds[0].limbs == (MUZZLE,) and _is_at_someones_feet(errand, prop):
            yield from errand.step_back(BACKS_AWAY * errand.plan.scale)
        else:
            yield from errand.pause(choice.over * done)
    for each in team:
        each.demand.done = done
        each.end()


def put_down(director: "Director", choice: do.PutDown) -> Iterator[None]:
    errand = Errand(director, choice)
    yield from errand.begin()
    if hold := errand.held(choice.prop):
        prop, demand = _item(director, hold.prop), errand.demand
        team = [errand, *(Errand(each, choice) for each in _holders(director, prop.name) if each is not director)]
        demand.prop = prop.name
        for each in team[1:]:
            each.director.halt()
        place = demand.place = _destination(errand, prop, hold, choice)
        if (yield from errand.go_to(_station(errand, prop, hold, place), place)):
            place = along(place, UP, overhang(_grip(errand, prop), errand.plan, prop))  # from there it falls
            for each in team:
                each.move(prop.name, place, choice.over)

            def is_there() -> bool:
                return distance(_state(errand, prop).position, place) < SET_DOWN_WITHIN

            arrived = yield from errand.until(is_there, choice.over + PATIENCE_SECONDS, choice.over)
            demand.done = arrived and (yield from errand.pause(SETTLE_SECONDS))
        for each in team:
            let_go(each.director, prop.name) if demand.done else each.move(prop.name, None, choice.over)
        errand.glance(None)
        yield from errand.until(lambda: not errand.actor.crouch.left, PATIENCE_SECONDS, 0.4)
        if demand.done and hold.limbs == (MUZZLE,):
            yield from errand.step_back(DOG_STEPS_BACK * errand.plan.scale)
    errand.end()


def give(director: "Director", choice: do.Give) -> Iterator[None]:
    giver, taker = (Errand(each, choice) for each in _with(director, choice.to))
    yield from giver.begin()
    if (hold := giver.held(choice.prop)) and not hold.shared:
        prop = _item(director, hold.prop)
        giver.demand.prop = prop.name
        taker.demand, taking = giver.demand, HoldGoal(prop.name, _limbs(taker, prop), over=choice.over)
        station, place = _meeting(giver, taker, prop, taking)
        going = [giver.go_to(station, taker.who)]
        if taker.director.goals.posture in ("stand", "crouch"):
            going.append(taker.go_to(Station(*taker.spot, station.heading + pi), giver.who))
        if (yield from together(*going)):
            if hold.limbs != (MUZZLE,):
                giver.move(prop.name, place, choice.over)
                yield from giver.pause(choice.over)
            giver.demand.done = (yield from taker.take(taking)) and (yield from giver.pause(SETTLE_SECONDS))
        let_go(director if giver.demand.done else taker.director, prop.name)
        giver.move(prop.name, None, choice.over)
        taker.glance(None)
        yield from giver.pause(choice.over)
    giver.end()


def drop(director: "Director", choice: do.Drop) -> Iterator[None]:
    """It does not wait for an errand, and a walker walks on."""
    errand = Errand(director, choice)
    hold = errand.held(choice.prop)
    director.open_demand("drop", choice, prop=hold.prop if hold else "", done=bool(hold))
    director.close("drop")
    if hold:
        for each in _holders(director, hold.prop):
            let_go(each, hold.prop)
        yield from errand.until(lambda: director.state.props[hold.prop].on, ROLLS_SECONDS, 0.1)


def open_hand(director: "Director", limb: str) -> None:
    """A hand that is released drops what it holds."""
    for hold in (hold for hold in director.goals.holds if limb in hold.limbs):
        for each in _holders(director, hold.prop):
            let_go(each, hold.prop)


def laden(director: "Director", walk: do.Walk) -> do.Walk:
    """Two who carry one thing go slowly."""
    is_slowed = walk.speed is None and walk.until is None and any(hold.shared for hold in director.goals.holds)
    return replace(walk, speed=TOP_SPEED) if is_slowed else walk


def _is_at_someones_feet(errand: Errand, prop: ItemProp) -> bool:
    crowd, (x, _, z), room = crowd_of(errand.director.state), _state(errand, prop).position, AT_FEET * errand.plan.scale
    return any(part.covers(x, z, room) for name in crowd.near(errand.who, x, z, room) for part in crowd.parts(name))


def _with(director: "Director", other: str | None) -> "list[Director]":
    return [director, director.company[other]] if other else [director]


def _holders(director: "Director", prop: str) -> "list[Director]":
    return [each for each in director.company.values() if any(hold.prop == prop for hold in each.goals.holds)]


def _item(director: "Director", name: str) -> ItemProp:
    prop = director.scene.props[name]
    assert isinstance(prop, ItemProp)
    return prop


def _state(errand: Errand, prop: ItemProp) -> ItemState:
    state: ItemState = errand.director.state.props[prop.name]
    return state


def _grip(errand: Errand, prop: ItemProp) -> Grip:
    return next(grip for grip in _state(errand, prop).held if grip.actor == errand.who)


def _limbs(errand: Errand, prop: ItemProp) -> tuple[str, ...]:
    """One hand is the right, unless that is busy or has a weapon in it."""
    named, director = getattr(errand.choice, "limb", None), errand.director
    if getattr(errand.choice, "partner", None) or named == "both":
        return tuple(arm.name for arm in errand.plan.arms)
    busy = {limb for hold in director.goals.holds for limb in hold.limbs} | set(director.open)
    armed = {arm.name for arm in errand.plan.arms if is_armed(errand.plan, arm)}
    free = min(("right_hand", "left_hand"), key=lambda hand: (hand in busy, hand in armed))
    return (named,) if named else limbs_for(errand.plan, prop, free)


def _sides(team: list[Errand], prop: ItemProp) -> list[tuple[float, ...]]:
    """The headings that each may take. Two go to its ends, each to the nearer."""
    if len(team) == 1:
        return [()]
    (x, z), (other_x, other_z) = (each.spot for each in team)
    ends = ends_of(prop, _state(team[0], prop).yaw)
    return [(end,) for end in sorted(ends, key=lambda end: abs(wrap(end - atan2(other_x - x, other_z - z))))]


def _station(errand: Errand, prop: ItemProp, hold: HoldGoal, place: Vec) -> Station:
    if hold.shared:
        heading = errand.actor.heading
        return Station(*beside(place[0], place[2], heading, 0.0, -_grip(errand, prop).ahead), heading)
    return station_for(errand.director.state, errand.who, prop, place, hold.limbs)


def _destination(errand: Errand, prop: ItemProp, hold: HoldGoal, choice: do.PutDown) -> Vec:
    state, scene, to = errand.director.state, errand.director.scene, choice.to
    if to is None:
        x, _, z = _state(errand, prop).position
        ahead = 0.0 if hold.shared or hold.limbs == (MUZZLE,) else 0.12 * errand.plan.leg_scale
        return resting_place(state, prop, beside(x, z, errand.actor.heading, 0.0, ahead))
    under = scene.props.get(to) if isinstance(to, str) else None
    if isinstance(under, Furnishing) and (top := under.top(state.props[under.name])):
        return place_on(state, errand.who, prop, top)
    typed = scene.score.targets.get(to) if isinstance(to, str) else to
    if typed is None:  # at the feet of an actor, or by a door
        x, _, z = point_of(to, scene, state.locate, "spine")
        typed = beside(x, z, atan2(errand.spot[0] - x, errand.spot[1] - z), 0.0, 0.7 + max(prop.size) / 2)
    return resting_place(state, prop, typed)


def _meeting(giver: Errand, taker: Errand, prop: ItemProp, taking: HoldGoal) -> tuple[Station, Vec]:
    """Where the giver stands, facing the taker, and where the object's base is as it changes hands."""
    (x, z), grip = taker.spot, _grip(giver, prop)
    is_up = taker.director.goals.posture in ("stand", "crouch")
    heading = taker.actor.heading + pi
    if is_up:
        heading = arrival_heading(giver.director.state, giver.who, taker.who, giver.spot, taker.spot)
    other = next(choose_grips(taker.who, taker.plan, prop, taking.limbs, grip.facing + pi))
    own_reach, own_height = _offering(giver, grip, 0.0)
    reach, height = _offering(taker, other, taker.actor.rear.value)
    headings = [heading + turn for turn in (SIDES_TRIED if is_up else SIDES_TRIED[:3])]
    stations = [Station(*beside(x, z, each, 0.0, -reach - own_reach), each) for each in headings]
    station = first_clear(giver.director.state, giver.who, stations)
    place_x, place_z = beside(*station, 0.0, own_reach)
    return station, (place_x, height if other.limb == MUZZLE else (height + own_height) / 2, place_z)


def _offering(errand: Errand, grip: Grip, seated: float) -> tuple[float, float]:
    """How far ahead of a body an object's middle is easily handed over, and the height of its base there."""
    plan, actor = errand.plan, errand.actor
    _, up, ahead = rotate(from_euler(-grip.facing), grip.point)
    if grip.limb == MUZZLE:
        x, y, z = errand.director.state.locate(errand.who, "neck")
        reach = (1.1 - 0.2 * seated) * (plan.neck + plan.offset(MUZZLE)[2])  # one that stands steps up to it
        return hypot(x - actor.x, z - actor.z) + reach - ahead, y + 0.04 * plan.scale - up
    reach = max(HAND_OVER_REACH * (plan.arms[0].upper + plan.arms[0].lower) - ahead, grip.ahead + 0.08)
    hips = actor.root[1] if seated else actor.floors[0][0] + plan.hip_height
    back = 0.6 * seated * dist(actor.root[::2], errand.spot)
    return reach - back, hips + mix(*HAND_OVER_ABOVE_HIPS, seated) * plan.trunk_scale - up
