"""What the stepper asks of the stage: how high is the floor, and what is in the way."""

from math import atan, hypot, inf

from rigproof.maths.easing import beside, clamp
from rigproof.maths.vectors import Vec, lerp
from rigproof.perform.score.fields import Spot
from rigproof.perform.score.score import Stage
from rigproof.perform.stage.slopes import Ramp, is_ramp, treads

NO_FLOOR = -inf
RAMP_SIDES = 0.1  # metres of rise in each of the blocks by which the side of a ramp stops a body


class Terrain:
    def __init__(self, stage: Stage) -> None:
        level = [tread for floor in stage.floors if not is_ramp(floor) for tread in treads(floor)]
        sides = [board for floor in stage.floors if is_ramp(floor) for board in treads(floor, RAMP_SIDES)]
        self.ramps = tuple(Ramp.of(floor) for floor in stage.floors if is_ramp(floor))
        highest_first = sorted(level, key=lambda floor: -floor.top)
        self.floors = tuple((*floor.x, *floor.z, floor.top) for floor in highest_first)
        self.walls = tuple((*wall.x, *wall.z, *wall.y) for wall in stage.walls)
        self.solids = self.walls + tuple((*floor[:4], -inf, floor[4]) for floor in self.floors)
        self.solids += tuple((*side.x, *side.z, -inf, side.top - RAMP_SIDES / 2) for side in sides)
        blocks = (block for block in (*stage.walls, *stage.scenery) if not block.slats)
        self.ledges = tuple((*block.x, *block.z, block.y[1]) for block in blocks)  # an object can rest on these
        self.land = min((floor.top - floor.thickness for floor in stage.floors), default=0.0)  # beyond the floors

    def height(self, x: float, z: float, margin: float = 0.0) -> float:
        """The top of the highest floor within `margin` of a spot, or `NO_FLOOR`."""
        ramps = NO_FLOOR
        for ramp in self.ramps:
            ramps = max(ramps, ramp.height(x, z)) if ramp.covers(x, z, margin) else ramps
        for west, east, north, south, top in self.floors:
            if west - margin <= x <= east + margin and north - margin <= z <= south + margin:
                return top if top > ramps else ramps
        return ramps

    def steepest(self, x: float, z: float, margin: float) -> float:
        """Rise over run, of the ramps within `margin` of a spot."""
        return max((ramp.slope for ramp in self.ramps if ramp.covers(x, z, margin)), default=0.0)

    def pitch(self, x: float, z: float, yaw: float, ahead: float) -> float:
        """Radians by which a ramp rises, in the direction `yaw`, between a spot and another ahead of or behind it."""
        if not self.ramps or not (most := self.steepest(x, z, abs(ahead))):
            return 0.0
        here, there = self.height(x, z), self.height(*beside(x, z, yaw, 0.0, ahead))
        return 0.0 if NO_FLOOR in (here, there) else atan(clamp((there - here) / ahead, -most, most))

    def is_level(self, x: float, z: float, margin: float) -> bool:
        """Does one floor lie under everything within `margin` of a spot?"""
        if self.ramps and self.steepest(x, z, margin):
            return False
        for west, east, north, south, _ in self.floors:
            if west - margin <= x <= east + margin and north - margin <= z <= south + margin:
                return west + margin <= x <= east - margin and north + margin <= z <= south - margin
        return False

    def push_out(self, x: float, z: float, radius: float, low: float, high: float) -> Spot:
        """The offset that takes an upright cylinder clear of the walls, and of floors that rise above its foot."""
        moved_x, moved_z = x, z
        for west, east, north, south, bottom, top in self.solids:
            if top <= low or bottom >= high:
                continue
            if not (west - radius < moved_x < east + radius and north - radius < moved_z < south + radius):
                continue
            out_x, out_z = moved_x - min(max(moved_x, west), east), moved_z - min(max(moved_z, north), south)
            gap = hypot(out_x, out_z)
            if gap == 0.0:
                exits = (
                    (moved_x - west, -1, 0),
                    (east - moved_x, 1, 0),
                    (moved_z - north, 0, -1),
                    (south - moved_z, 0, 1),
                )
                depth, way_x, way_z = min(exits)
                moved_x, moved_z = moved_x + way_x * (depth + radius), moved_z + way_z * (depth + radius)
            elif gap < radius:
                moved_x, moved_z = moved_x + out_x * (radius / gap - 1), moved_z + out_z * (radius / gap - 1)
        return moved_x - x, moved_z - z

    def stop_at_walls(self, start: Vec, end: Vec, margin: float) -> Vec:
        """As far from `start` towards `end` as a ball gets. A wall that it starts in does not stop it."""
        fraction = 1.0
        least_x, most_x = sorted((start[0], end[0]))
        least_z, most_z = sorted((start[2], end[2]))
        for west, east, north, south, bottom, top in self.walls:
            if least_x > east + margin or most_x < west - margin or least_z > south + margin or most_z < north - margin:
                continue
            enter, leave = -inf, inf
            for low, high, origin, goal in zip((west, bottom, north), (east, top, south), start, end, strict=True):
                if goal != origin:
                    first, second = (
                        (low - margin - origin) / (goal - origin),
                        (high + margin - origin) / (goal - origin),
                    )
                    enter, leave = max(enter, min(first, second)), min(leave, max(first, second))
                elif not low - margin < origin < high + margin:
                    leave = -inf
            if 0.0 <= enter < leave:
                fraction = min(fraction, enter)
        return end if fraction == 1.0 else lerp(start, end, fraction)
