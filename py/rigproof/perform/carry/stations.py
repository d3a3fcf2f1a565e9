"""Where to stand in order to take an object, to put one down, or to sit."""

from math import atan2, cos, dist, inf, pi, tau
from typing import NamedTuple

from rigproof.maths.easing import beside, clamp, mix, relative, smoothstep, wrap
from rigproof.maths.vectors import Vec, from_euler, rotate
from rigproof.perform.actor.goals import MUZZLE
from rigproof.perform.biped.sitting import perch_on
from rigproof.perform.carry.grips import KNEE_ROOM, choose_grips, squared_up
from rigproof.perform.score.fields import Spot
from rigproof.perform.stage.footprint import Footprint
from rigproof.perform.stage.furnishing import support_under, tops_of
from rigproof.perform.stage.item import RESTS_WITHIN, ItemProp
from rigproof.perform.stage.seat import SeatProp
from rigproof.perform.stepper import State

BEARINGS = 16  # tried round an object
STEP_BACK, STEPS_BACK = 0.04, 16  # metres farther off that are tried when something is in the way, and how often
EASY_REACH = 0.8  # of an arm's length: how far ahead a palm works
MUZZLE_AHEAD = 0.62  # of the neck and the head together: how far ahead of the neck's base a mouth meets the floor
SQUAT_BACK = 0.22  # metres, before `leg_scale`, that the hips go back
KNEES = (0.26, 0.12)  # likewise: how far ahead they come, and the room round them
SPARE = 0.015  # metres round each bumper
SITTER_WIDTH = 0.56  # metres, before `girth_scale`
COSTS = (8.0, 2.5, 6.0)  # as metres of walking: a metre of stretching, a radian askew, and a metre of height


class Station(NamedTuple):
    x: float
    z: float
    heading: float


def station_for(
    state: State, who: str, prop: ItemProp, base: Vec, limbs: tuple[str, ...], sides: tuple[float, ...] = ()
) -> Station:
    """The clear place, with the least walking and stretching, from which `limbs` reach `prop` when it is at `base`.

    `sides` are the only headings to try, if any are given.
    """
    actor, own = state.actors[who], state.props[prop.name]
    bearing = atan2(base[0] - actor.x, base[2] - actor.z)
    around = (actor.heading, bearing, *(own.yaw + tau * turn / BEARINGS for turn in range(BEARINGS)))
    held = next((grip.facing for grip in own.held if grip.actor == who), None)
    others, best = _obstacles(state, who, prop.name), (inf, Station(actor.x, actor.z, bearing))
    for heading in sides or [each for each in around if not _is_over_a_backrest(state, base, each)]:
        facing = heading - own.yaw if held is None else held
        left, ahead = _offset(state, who, prop, limbs, facing)
        side, half_width, half_depth = squared_up(prop, facing)
        awkward = abs(wrap(facing - side)) + 2.0 * max(0.0, half_width - max(half_depth, 0.3)) * (limbs != (MUZZLE,))
        for steps in range(STEPS_BACK):
            station = Station(*beside(base[0], base[2], heading, -left, -ahead - steps * STEP_BACK), heading)
            if _is_clear(state, who, station, others, base[1]):
                climb = abs(state.scene.terrain.height(*station[:2]) - actor.floors[0][0])
                cost = dist(station[:2], (actor.x, actor.z)) + 0.2 * abs(wrap(heading - actor.heading))
                cost += sum(a * b for a, b in zip(COSTS, (steps * STEP_BACK, awkward, climb), strict=True))
                best = min(best, (cost, station))
                break
    return best[1]


def _is_over_a_backrest(state: State, base: Vec, heading: float) -> bool:
    seats = (prop for prop in state.scene.props.values() if isinstance(prop, SeatProp) and prop.seat.back)
    return any(seat.ground.covers(base[0], base[2]) and cos(heading - seat.yaw) > -0.7 for seat in seats)


def first_clear(state: State, who: str, stations: list[Station]) -> Station:
    """Or else the first."""
    others, floor = _obstacles(state, who, ""), state.scene.terrain.height
    return next((each for each in stations if _is_clear(state, who, each, others, floor(*each[:2]))), stations[0])


def _offset(state: State, who: str, prop: ItemProp, limbs: tuple[str, ...], facing: float) -> Spot:
    """Left of and ahead of a body's middle: where an object's middle is easiest to reach."""
    plan, (side, _, half_depth) = state.scene.plans[who], squared_up(prop, facing)
    grip = next(choose_grips(who, plan, prop, limbs, facing))
    left, _, ahead = rotate(from_euler(-side), grip.point)
    if grip.limb == MUZZLE:
        neck = plan.spine / 2 + plan.offset("neck")[2]
        return 0.0, neck + MUZZLE_AHEAD * (plan.neck + plan.offset("muzzle")[2]) - ahead
    arm = next(arm for arm in plan.arms if arm.name == grip.limb)
    ahead = max(KNEE_ROOM * plan.leg_scale + half_depth, EASY_REACH * (arm.upper + arm.lower) - ahead)
    return (0.8 * plan.bones.offsets[arm.nodes.root][0] - left) * (len(limbs) == 1), ahead


def _obstacles(state: State, who: str, but: str) -> list[Footprint]:
    scene = state.scene
    found = [own for name, prop in scene.props.items() if name != but and (own := prop.footprint(state.props[name]))]
    for name, actor in state.actors.items():
        for left, ahead, radius in scene.plans[name].locomotion.bumpers * (name != who):
            x, z = beside(actor.x, actor.z, actor.heading, left, ahead)
            found.append(Footprint(x, z, 0.0, radius, radius, -inf, inf, is_round=True))
    return found


def _is_clear(state: State, who: str, station: Station, others: list[Footprint], height: float) -> bool:
    plan, terrain = state.scene.plans[who], state.scene.terrain
    floor, circles = terrain.height(*station[:2]), plan.locomotion.bumpers
    if not -0.1 * plan.leg_scale <= height - floor <= 2.0 * plan.hip_height:
        return False
    if plan.arms:
        low = 1.0 - smoothstep((height - floor) / plan.hip_height)
        circles += ((0.0, -SQUAT_BACK * plan.leg_scale * low, circles[0][2]),)
        if low > 0.3 and height > floor + RESTS_WITHIN:  # it squats to a seat or a low table
            circles += ((0.0, KNEES[0] * plan.leg_scale, KNEES[1] * plan.leg_scale),)
    for left, ahead, radius in circles:
        x, z = beside(*station, left, ahead)
        rise = abs(terrain.height(x, z, 0.5 * radius) - floor) + abs(terrain.height(x, z) - floor)
        walled = any(terrain.push_out(x, z, radius + SPARE, floor + plan.locomotion.climb, floor + plan.hip_height))
        uneven = rise > 0.4 * plan.locomotion.climb and (plan.arms or ahead < plan.spine)
        if walled or uneven or any(each.top > floor and each.covers(x, z, radius + SPARE) for each in others):
            return False
    return True


def resting_place(state: State, prop: ItemProp, point: Spot | Vec) -> Vec:
    """On what is under a point. A point in the air stays there."""
    tops = tops_of(state.scene.props, state.props, but=prop.name)
    below = point[1] + RESTS_WITHIN if len(point) == 3 else None
    height = support_under(state.scene.terrain, tops, point[0], point[-1], below).height
    return point[0], point[1] if len(point) == 3 and point[1] > height + RESTS_WITHIN else height, point[-1]


def place_on(state: State, who: str, prop: ItemProp, top: Footprint) -> Vec:
    """The free part of a top that is nearest to an actor, with the whole object on it if it fits."""
    actor, radius = state.actors[who], max(prop.size[0], prop.size[2]) / 2
    others = [each for each in _obstacles(state, who, prop.name) + _sitters(state) if each.top > top.top + RESTS_WITHIN]
    left, ahead = relative(actor.x - top.x, actor.z - top.z, top.yaw)
    wide, deep = (max(0.0, half - radius - 0.04) * (not top.is_round) for half in (top.half_width, top.half_depth))
    grid = [(mix(-wide, wide, x / 8), mix(-deep, deep, z / 4)) for x in range(9) for z in range(5)]
    spots = [beside(*top[:3], *each) for each in ((clamp(left, -wide, wide), clamp(ahead, -deep, deep)), *grid)]
    x, z = min(
        spots,
        key=lambda at: (any(each.covers(at[0], at[1], radius + 0.06) for each in others), dist(at, (actor.x, actor.z))),
    )
    return x, top.top, z


def _sitters(state: State) -> list[Footprint]:
    return [
        Footprint(actor.root[0], actor.root[2], 0.0, 0.25, 0.25, -inf, inf, is_round=True)
        for actor in state.actors.values()
        if actor.seat
    ]


def seat_station(state: State, who: str, seat: SeatProp, taken: list[Station]) -> Station:
    """Before the free place on a seat that is nearest to its middle. Others are on their way to `taken`."""
    plan = state.scene.plans[who]
    half, perch = SITTER_WIDTH * plan.girth_scale / 2, perch_on(plan, seat)
    others = [each for each in _obstacles(state, who, seat.name) if each.top > seat.ground.top]
    others += [Footprint(x, z, 0.0, half, half, -inf, inf, is_round=True) for x, z, _ in taken]
    room, front, actor = max(0.0, seat.size[0] / 2 - 0.8 * half), seat.size[2] / 2, state.actors[who]
    shared = seat.size[0] > 3.5 * half and sum(each.body == "person" for each in state.scene.plans.values()) > 1

    def cost(left: float) -> tuple[bool, float]:
        spots = [beside(*seat.ground[:3], left, front + ahead) for ahead in (perch.stands, -perch.sits)]
        blocked = any(each.covers(*spot, 0.95 * half) for each in others for spot in spots)
        return blocked, abs(abs(left) - shared * 1.05 * half) + 0.05 * dist(spots[0], (actor.x, actor.z))

    left = min((room * step / 12 for step in range(-12, 13)), key=cost)
    return Station(*beside(*seat.ground[:3], left, front + perch.stands), seat.yaw)


def ends_of(prop: ItemProp, yaw: float) -> tuple[float, float]:
    """The headings of two who face each other along an object's length."""
    along = yaw + pi / 2 * (prop.size[0] > prop.size[2])
    return along, along + pi
