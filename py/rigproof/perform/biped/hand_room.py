"""Keeps a hand out of floors, walls and props. Each function takes a wrist's place, and returns a better one."""

from rigproof.maths.vectors import ZERO, Quat, Vec, add, along, length, lerp, rotate
from rigproof.perform.actor.body_plan import LimbPlan
from rigproof.perform.actor.state import Hand
from rigproof.perform.locomotion.context import StepContext

LOW = 0.6  # metres before `scale`: no floor that a body could step onto is in the way of a higher wrist
FORESIGHT_SECONDS = 0.15  # by which a hanging hand looks ahead of a walker
ASIDE_RATE = 12.0  # a second: how quickly it gives way, and comes back


def above_the_floor(now: StepContext, limb: LimbPlan, hand: Hand, wrist: Vec, rotation: Quat) -> Vec:
    """At once. So for a resting hand it is only the floor under the body, and `held_aside` sees to steps."""
    if wrist[1] > now.actor.floors[0][0] + LOW * now.plan.scale:
        return wrist
    tip_x, tip_y, tip_z = _fingers(now, rotation)
    floor = now.actor.floors[0][0]
    if hand.act != "rest":
        floor = now.terrain.height(wrist[0] + 0.4 * tip_x, wrist[2] + 0.4 * tip_z)
        floor = min(floor, now.actor.root[1] + now.plan.locomotion.climb)
    lift = max(0.0, floor + limb.sole - min(tip_y, 0.0) - wrist[1])
    if hand.act == "hold":  # a grip is chosen with room for the hand's own edge, and the palm must get there
        lift *= 1.0 - hand.progress
    return wrist[0], wrist[1] + lift, wrist[2]


def held_aside(now: StepContext, limb: LimbPlan, hand: Hand, wrist: Vec, rotation: Quat) -> Vec:
    """A resting hand rises over a step, and comes in from a wall, in good time."""
    actor, terrain, is_low = now.actor, now.terrain, wrist[1] < now.actor.floors[0][0] + LOW * now.plan.scale
    if not (is_low or terrain.walls) and hand.aside == ZERO:
        return wrist
    (tip_x, tip_y, tip_z), room = _fingers(now, rotation), 2.0 * limb.wrist_radius
    ahead_x, ahead_z = (FORESIGHT_SECONDS * speed for speed in actor.velocity)
    x, y, z = wrist[0] + 0.6 * tip_x + ahead_x, wrist[1] + tip_y, wrist[2] + 0.6 * tip_z + ahead_z
    stop_x, _, stop_z = terrain.stop_at_walls((actor.x + ahead_x, y, actor.z + ahead_z), (x, y, z), room)
    up = 0.0
    if is_low:
        floor = terrain.height(x - ahead_x / 2, z - ahead_z / 2, room + length((ahead_x, 0.0, ahead_z)) / 2)
        up = max(0.0, min(floor, actor.root[1] + now.plan.locomotion.climb) + limb.sole - min(y, wrist[1]))
    wanted = stop_x - x, up, stop_z - z
    aside = lerp(hand.aside, wanted, 1.0 if hand.end == ZERO else ASIDE_RATE * now.dt)
    hand.aside = aside if length(aside) > 1e-5 else ZERO
    return add(wrist, hand.aside)


def clear_of_walls(now: StepContext, hand: Hand, room: float, wrist: Vec, rotation: Quat) -> Vec:
    """A travelling hand passes a wall or a prop with `room` to spare. It slides straight off an edge."""
    push_out = now.terrain.push_out if hand.on_edge and not hand.prop else now.push_out
    fingers = _fingers(now, rotation)
    for fraction in (0.9, 0.0):
        x, y, z = along(wrist, fingers, fraction)
        move_x, move_z = push_out(x, z, room, y, y)
        wrist = wrist[0] + move_x, wrist[1], wrist[2] + move_z
    return wrist


def _fingers(now: StepContext, rotation: Quat) -> Vec:
    """From the wrist to their tips."""
    return rotate(rotation, (0.0, -now.plan.hand_length * now.plan.scale, 0.0))
