"""Where a foot can be put down: clear of walls and risers, and not on an edge."""

from math import hypot

from rigproof.maths.easing import beside, clamp, mix, relative, smoothstep
from rigproof.maths.vectors import Vec, distance
from rigproof.perform.locomotion.context import StepContext
from rigproof.perform.score.fields import Spot

LEVEL = 0.004  # metres: floors that differ by less are one floor to a foot
SIDE_BY_SIDE = 2.3  # times a wrist's radius: the least distance between a pair of feet
PAW_BY_PAW = 3.4  # likewise, in a turn on the spot, of a character's paws, which are much wider than its wrists
SWERVE = 2.5  # of the walking speed, at most
LOWEST_STAIR = 0.2  # of the highest step: a lower one is taken in stride
STAIR_PROBES = 10
ON_TIPTOE = 0.7  # of a biped's foot: a tread that is too short for all of it will do, with the heel up
SEARCH_RINGS = 16
CLIMB_STRETCH = 1.5  # times the usual climb: a foot may pass one stair and land on the next


def foothold(now: StepContext, x: float, z: float, yaw: float, near: Vec) -> Vec:
    """The spot itself, or one close by where the whole foot has room. Of several, the nearest to `near`."""
    terrain, locomotion, shin_room = now.terrain, now.plan.locomotion, now.plan.locomotion.shin_room
    if terrain.walls or now.props:
        above = near[1] + CLIMB_STRETCH * locomotion.climb
        move_x, move_z = now.push_out(x, z, 1.2 * locomotion.footprint[1], above, above + locomotion.climb)
        x, z = x + move_x, z + move_z
    floor = terrain.height(x, z)
    if terrain.is_level(x, z, max(shin_room)) and abs(floor - near[1]) <= CLIMB_STRETCH * locomotion.climb:
        return x, floor, z
    for ring in range(SEARCH_RINGS):
        away = 0.4 * locomotion.footprint[1] * ring
        shifts = ((0.0, away), (0.0, -away), (away, 0.0), (-away, 0.0)) if ring else ((0.0, 0.0),)
        spots = [beside(x, z, yaw, left, ahead) for left, ahead in shifts]
        points = [(at_x, terrain.height(at_x, at_z), at_z) for at_x, at_z in spots]
        if found := [point for point in points if _has_room(now, point, yaw, near[1])]:
            best = min(found, key=lambda point: distance(point, near))
            close_call = ring and best[1] != near[1] and hypot(near[0] - x, near[2] - z) < 1.5 * sum(shin_room)
            return near if close_call and _has_room(now, near, yaw, near[1]) else best  # no dithering over an edge
    return x, floor if abs(floor - near[1]) <= 2.5 * locomotion.climb else near[1], z


def on_its_own_side(now: StepContext, leg: int, x: float, z: float, heading: float) -> Spot:
    """In a turn or a side step a foot closes up to the other of its pair, and does not cross it."""
    feet, limb = now.actor.feet, now.plan.legs[leg]
    other = feet[(leg + len(feet) // 2) % len(feet)]
    other_x, _, other_z = other.point if other.planted or other.held or not other.done else other.landing
    left, ahead = relative(x - other_x, z - other_z, heading)
    apart = abs(now.actor.homes[leg][0] - now.actor.homes[(leg + len(feet) // 2) % len(feet)][0])
    has_paws = now.plan.lies_on_its_side and not now.plan.has_fore_knees
    least = (PAW_BY_PAW if has_paws and now.goals.turn_rate else SIDE_BY_SIDE) * limb.wrist_radius
    crossed = min(least, 0.8 * apart) - limb.side * left  # thick ankles must still get home
    if crossed <= 0.0 or now.actor.running:
        return x, z
    abreast = 1.0 - smoothstep(2.0 * abs(ahead) / now.plan.locomotion.stance[1] - 1.0)
    return beside(x, z, heading, limb.side * crossed * abreast, 0.0)


def round_the_other(now: StepContext, leg: int, x: float, z: float, freedom: float) -> Spot:
    """On a bend a biped's foot swings wide of the other ankle, where its straight way would be through it."""
    actor, limb, behind = now.actor, now.plan.legs[leg], -now.plan.instep[1]
    other = actor.feet[1 - leg]
    own_x, own_z = beside(x, z, actor.feet[leg].yaw, 0.0, behind)
    other_x, other_z = beside(other.point[0], other.point[2], other.yaw, 0.0, behind)
    left, ahead = relative(own_x - other_x, own_z - other_z, actor.heading)
    crossed = clamp(1.0 - limb.side * left / now.plan.locomotion.passing, 0.0, 1.0)
    abreast = 1.0 - smoothstep(abs(ahead) / now.plan.locomotion.stance[0] - 0.3)
    swerve = SWERVE * now.plan.locomotion.walk_speed * now.dt * crossed * abreast * freedom
    return beside(x, z, actor.heading, limb.side * swerve, 0.0)


def on_the_next_stair(now: StepContext, leg: int, x: float, z: float, heading: float) -> Spot:
    """Someone on two legs takes stairs one at a time, and passes the other foot to get under the rising body."""
    terrain, (from_x, floor, from_z) = now.terrain, now.actor.feet[1 - leg].point
    if (slowed := 1.0 - now.actor.stride[0]) < 0.01 or not now.actor.stepping or terrain.steepest(x, z, 0.0):
        return x, z
    if terrain.height(x, z) < floor:  # on the way down the feet stay under the body
        slowed *= 0.3
    speed = max(hypot(*now.actor.velocity), 1e-9)
    reach = min(now.plan.locomotion.stair_lead * slowed, 0.5 * now.actor.way_left) / speed
    x, z = x + now.actor.velocity[0] * reach, z + now.actor.velocity[1] * reach
    from_x, from_z = beside(x, z, heading, 0.0, relative(from_x - x, from_z - z, heading)[1])
    spot, stairs = (from_x, from_z), 0
    for probe in range(1, STAIR_PROBES + 1):
        ahead = mix(from_x, x, probe / STAIR_PROBES), mix(from_z, z, probe / STAIR_PROBES)
        if abs(terrain.height(*ahead) - floor) > LOWEST_STAIR * now.plan.locomotion.climb:
            floor, stairs = terrain.height(*ahead), stairs + 1
        if stairs > 1:
            break
        spot = ahead
    return spot


def _has_room(now: StepContext, point: Vec, yaw: float, from_height: float) -> bool:
    """Nothing rises under the foot, nothing tall stands by the shin, and the contact point is not on an edge."""
    (x, y, z), locomotion, climb, height = point, now.plan.locomotion, now.plan.locomotion.climb, now.terrain.height
    if abs(y - from_height) > CLIMB_STRETCH * climb:
        return False
    margin, edge = 0.6 * locomotion.footprint[1], 0.2 * locomotion.footprint[1]
    slope = now.terrain.steepest(x, z, max(locomotion.shin_room))  # a foot lies along a ramp
    at_nose = locomotion.toes_up and not slope and height(*beside(x, z, yaw, 0.0, 1.25 * margin)) < y - LEVEL
    for (behind, ahead), top in ((locomotion.footprint, y + LEVEL), (locomotion.shin_room, y + 0.25 * climb)):
        ends = margin - behind * (ON_TIPTOE if at_nose else 1.0), 1.2 * ahead - margin
        if any(height(*beside(x, z, yaw, 0.0, along), margin) > top + slope * abs(along) for along in ends):
            return False
    return min(height(x + edge, z + edge), height(x - edge, z - edge)) > y - LEVEL - slope * edge
