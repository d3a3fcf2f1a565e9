"""An object that nobody holds: it falls, bounces, slides to rest, and rides on whatever it rests on."""

from collections.abc import Mapping
from math import hypot, sqrt
from typing import TYPE_CHECKING, Any

from rigproof.maths.vectors import ZERO, add, from_euler, inverse, multiply, rotate, slerp, sub, unrotate
from rigproof.perform.actor.state import TICK, Contact
from rigproof.perform.stage.furnishing import support_under, tops_of
from rigproof.perform.stage.item import RESTS_WITHIN, ItemProp, ItemState
from rigproof.perform.stage.prop import Prop
from rigproof.perform.stage.terrain import Terrain

if TYPE_CHECKING:  # that package imports NumPy
    from rigproof.contacts.events import ContactState

GRAVITY = 9.81
BOUNCES = {"ball": 0.55}  # the fraction of its speed that it keeps; any other shape has DULL_BOUNCE
DULL_BOUNCE = 0.15
LEAST_BOUNCE = 0.5  # metres a second: anything slower stays down
BRAKING = {"ball": 1.2}  # metres a second squared, on its support; any other shape has SLIDING
SLIDING = 6.0
LEVELLING = 0.25  # the fraction of its tilt that it loses in a tick
LOUD_SPEED = 4.0  # metres a second at which a landing is as loud as it gets


def fall(prop: ItemProp, terrain: Terrain, props: Mapping[str, Prop[Any]], states: Mapping[str, Any]) -> list[Contact]:
    """One tick."""
    state: ItemState = states[prop.name]
    if state.on and state.velocity == ZERO:
        if isinstance(under := states.get(state.on), ItemState):
            ride(state, under)
        return []
    (x, y, z), (speed_x, speed_y, speed_z) = state.position, state.velocity
    x, z = x + speed_x * TICK, z + speed_z * TICK
    tops = [(name, top) for name, top in tops_of(props, states, but=prop.name) if _is_apart(states, name, prop.name)]
    height, on = support_under(terrain, tops, x, z, y + RESTS_WITHIN)
    radius, low = min(prop.size[0], prop.size[2]) / 2, y + 2 * RESTS_WITHIN
    pushes = [terrain.push_out(x, z, radius, low, y + prop.size[1])]
    pushes += [top.push_out(x, z, radius) for _, top in tops if top.top > low and top.bottom < y + prop.size[1]]
    for push_x, push_z in pushes:
        if push := hypot(push_x, push_z):
            most = min(1.0, (hypot(speed_x, speed_z) + 0.5) * TICK / push)
            into = min(0.0, speed_x * push_x + speed_z * push_z) / push**2
            x, z = x + most * push_x, z + most * push_z
            speed_x, speed_z = speed_x - into * push_x, speed_z - into * push_z
    above, events = y - height, []
    y, speed_y = y + speed_y * TICK - 0.5 * GRAVITY * TICK**2, speed_y - GRAVITY * TICK
    if y <= height:
        impact = sqrt(state.velocity[1] ** 2 + 2.0 * GRAVITY * max(above, 0.0))
        y, speed_y = height, BOUNCES.get(prop.shape, DULL_BOUNCE) * impact
        speed_y *= speed_y >= LEAST_BOUNCE
        if not state.on:
            events.append(_landing(prop, on, impact, bounces=bool(speed_y)))
        slowing = BRAKING.get(prop.shape, SLIDING) * TICK + (0.0 if state.on else 0.1 * impact)
        kept = max(0.0, 1.0 - slowing / max(hypot(speed_x, speed_z), 1e-9))
        speed_x, speed_z = kept * speed_x, kept * speed_z
    elif state.on:
        events.append(Contact(prop.name, "base", "release", state.on))
    state.on, state.riding = on if y == height and not speed_y else "", None
    state.position, state.velocity = (x, y, z), (speed_x + 0.0, speed_y + 0.0, speed_z + 0.0)
    state.rotation = slerp(state.rotation, from_euler(state.yaw), 1.0 if state.on else LEVELLING)
    return events


def _landing(prop: ItemProp, on: str, impact: float, bounces: bool) -> Contact:
    state: ContactState = "touch" if bounces else "bear_weight"
    loudness = min(1.0, 0.2 + impact / LOUD_SPEED)
    return Contact(prop.name, "base", state, on, "bounce" if prop.shape == "ball" else "knock", loudness)


def _is_apart(states: Mapping[str, Any], name: str, other: str) -> bool:
    """The first does not rest on the second, nor on anything that does."""
    while isinstance(state := states.get(name), ItemState):
        if (name := state.on) == other:
            return False
    return True


def ride(state: ItemState, under: ItemState) -> None:
    """Keep an object where it is on another, which may be carried."""
    if state.riding is None:
        place = unrotate(under.rotation, sub(state.position, under.position))
        state.riding = place, multiply(inverse(under.rotation), state.rotation)
    state.position = add(under.position, rotate(under.rotation, state.riding[0]))
    state.rotation = multiply(under.rotation, state.riding[1])
