"""What the stepper asks of the stage: how high is the floor, and what is in the way."""

from math import hypot, inf

from rigproof.maths.vectors import Vec, lerp
from rigproof.perform.score.fields import Spot
from rigproof.perform.score.score import Stage

NO_FLOOR = -inf


class Terrain:
    def __init__(self, stage: Stage) -> None:
        highest_first = sorted(stage.floors, key=lambda floor: -floor.top)
        self.floors = tuple((*floor.x, *floor.z, floor.top) for floor in highest_first)
        self.walls = tuple((*wall.x, *wall.z, *wall.y) for wall in stage.walls)
        self.solids = self.walls + tuple((*floor[:4], -inf, floor[4]) for floor in self.floors)
        blocks = (block for block in (*stage.walls, *stage.scenery) if not block.slats)
        self.ledges = tuple((*block.x, *block.z, block.y[1]) for block in blocks)  # an object can rest on these
        self.land = min((floor.top - floor.thickness for floor in stage.floors), default=0.0)  # beyond the floors

    def height(self, x: float, z: float, margin: float = 0.0) -> float:
        """The top of the highest floor within `margin` of a spot, or `NO_FLOOR`."""
        for west, east, north, south, top in self.floors:
            if west - margin <= x <= east + margin and north - margin <= z <= south + margin:
                return top
        return NO_FLOOR

    def is_level(self, x: float, z: float, margin: float) -> bool:
        """Does one floor lie under everything within `margin` of a spot?"""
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
