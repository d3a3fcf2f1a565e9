"""Where a walker stops beside another actor: on free floor, on the side that its way arrives from."""

from math import atan2, dist, tau

from rigproof.maths.easing import beside
from rigproof.perform.direction.obstacles import Obstacle, Walker, actor_obstacles, prop_obstacles, stage_obstacles
from rigproof.perform.direction.wayfinding import find_way
from rigproof.perform.score.fields import Spot
from rigproof.perform.stage.terrain import NO_FLOOR
from rigproof.perform.stepper import State

TURNS = [tau * step / 24 for step in sorted(range(-11, 13), key=abs)]  # radians round the other, the least first


def arrival_heading(state: State, who: str, other: str, start: Spot, end: Spot) -> float:
    """Of the last stretch of the way to `other`, who is at `end`."""
    way = find_way(Walker.of(state.scene, who, [start, end]), _obstacles(state, who, other), start, end)
    x, z = start if way.blocker else [start, *way.spots][-2]
    return atan2(end[0] - x, end[1] - z)


def spot_beside(state: State, who: str, other: str, start: Spot, end: Spot, room: float) -> Spot:
    """`room` metres from `end`, with nothing between them. Where no such spot is free, the one straight ahead."""
    walker, obstacles = Walker.of(state.scene, who, [end]), _obstacles(state, who, other)
    if dist(start, end) <= room:
        return start

    def is_free(spot: Spot) -> bool:
        return walker.terrain.height(*spot) != NO_FLOOR and not any(
            walker.is_crowded(each, spot) or walker.meets(each, spot, end, 0.0) for each in obstacles
        )

    heading = arrival_heading(state, who, other, start, end)
    straight = beside(*end, atan2(end[0] - start[0], end[1] - start[1]), 0.0, -room)
    return next(filter(is_free, (beside(*end, heading + turn, 0.0, -room) for turn in TURNS)), straight)


def _obstacles(state: State, who: str, other: str) -> list[Obstacle]:
    """Without the other actor, and without the seat that it sits on."""
    own, theirs = state.actors[who], state.actors[other]
    actors = actor_obstacles(state, who, dist((own.x, own.z), (theirs.x, theirs.z)) + 1.0)
    everything = [*stage_obstacles(state.scene, who), *prop_obstacles(state), *actors]
    return [each for each in everything if each.name not in (other, theirs.seat)]
