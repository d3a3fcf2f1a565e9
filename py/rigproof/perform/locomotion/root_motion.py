"""Root motion: moves the middle of a body towards its goal, no faster than its legs can go, and not through things."""

from math import atan2, copysign, cos, hypot, inf, pi, sqrt

from rigproof.maths.easing import beside, clamp, follow, wrap
from rigproof.perform.actor.body_plan import Locomotion
from rigproof.perform.locomotion.context import StepContext
from rigproof.perform.locomotion.swing import RAMP_SECONDS
from rigproof.perform.score.fields import Spot
from rigproof.perform.stage.terrain import NO_FLOOR

TURN_RAMP_SECONDS = 0.11
FINAL_SECONDS = 0.09  # the last of a move closes with this time constant, which cannot overshoot
ARRIVED = 0.002  # metres or radians
STEERING_GAIN = 5.0  # radians a second, for each radian off course
PROBES = 4  # points tested along the way ahead, a bumper's radius apart
HEAD_ON = 0.8  # the cosine above which an obstacle stops a body; a more glancing one turns it aside
LEADING = 0.5  # radians left of a turn, above which the head is well out to its side
BACKING_GAIN = 8.0  # metres a second that it backs away, for each metre of room that its head lacks
STAIR_SLOWING = 2.2  # on a stair that rises half as fast as it runs, speed and stride are about halved
SHUFFLE_FRACTION = 0.7  # of the walking speed
SIDEWAYS_FRACTION = 0.55  # of the top speed: legs reach less far to the side and to the back


def top_speed(locomotion: Locomotion, gait: str = "walk") -> float:
    """Unless it runs, each foot must stay down for as long as the others swing."""
    if gait == "run":
        return locomotion.run.most
    return locomotion.stance[1] / locomotion.swing[0] / locomotion.speed_margin


def move_root(now: StepContext, freedom: float) -> None:
    """`freedom` scales its speed: 1 for a body on its feet, 0 for one that sits or lies."""
    actor, goals = now.actor, now.goals
    if goals.to is None and goals.heading is None and not actor.turn_rate and actor.velocity == (0.0, 0.0):
        actor.way_left = actor.turn_left = actor.pace = 0.0
        return
    freedom *= clamp(1.0 - 1.5 * (actor.strain - 1.15), 0.15, 1.0)  # wait for feet that have fallen behind
    to_x, to_z = (0.0, 0.0) if goals.to is None else (goals.to[0] - actor.x, goals.to[1] - actor.z)
    gap, bearing = hypot(to_x, to_z), atan2(to_x, to_z)
    actor.way_left = gap + goals.beyond
    steering = goals.heading is None and gap > 0.0
    if steering:
        near = clamp(actor.way_left / (0.15 * now.plan.scale) - 0.3, 0.0, 1.0)  # do not turn for the last centimetres
        actor.turn_left = wrap(bearing + pi * goals.backwards - actor.heading) * near
    else:
        actor.turn_left = 0.0 if goals.heading is None else wrap(goals.heading - actor.heading)
    _turn(now, freedom * _room_for_head(now, freedom), steering)
    if gap > ARRIVED:
        actor.way_left = min(actor.way_left, _clear_way(now, to_x / gap, to_z / gap))
    on_course = max(0.0, cos(actor.turn_left)) ** 2 if steering else 1.0
    _speed_up(now, to_x, to_z, freedom * on_course)
    _move(now)


def shuffle_clear(now: StepContext, spot: Spot, radius: float) -> None:
    """Move a body slowly until nothing is within `radius` of `spot`, which is metres left of and ahead of it."""
    actor = now.actor
    x, z = beside(actor.x, actor.z, actor.heading, *spot)
    move_x, move_z = (now.bump if now.plan.arms else now.push_out)(x, z, radius, *_bumper_span(now, 0.0))
    _shuffle(now, move_x, move_z)


def _room_for_head(now: StepContext, freedom: float) -> float:
    """A head on a level neck swings into a turn first. Step back from whoever is there, and say how freely to turn."""
    actor, bumpers = now.actor, now.plan.locomotion.bumpers
    if now.plan.neck_rise is None or abs(actor.turn_left) < LEADING:
        return 1.0
    (_, chest, _), (_, nose, radius) = bumpers[-2:]
    at = beside(actor.x, actor.z, actor.heading, 0.0, chest)
    at = beside(*at, actor.heading + clamp(actor.turn_left, -1.0, 1.0), 0.0, nose - chest)
    if not (depth := hypot(*now.make_way(*at, radius, _bumper_span(now, nose)[1]))):
        return 1.0
    back = min(depth, radius) * freedom * BACKING_GAIN * now.dt
    _shuffle(now, *beside(0.0, 0.0, atan2(at[0] - actor.x, at[1] - actor.z), 0.0, -back))
    return clamp(1.0 - depth / radius, 0.1, 1.0)


def _shuffle(now: StepContext, move_x: float, move_z: float) -> None:
    actor = now.actor
    fraction = min(1.0, SHUFFLE_FRACTION * now.plan.locomotion.walk_speed * now.dt / max(hypot(move_x, move_z), 1e-9))
    x, z = actor.x + fraction * move_x, actor.z + fraction * move_z
    if (move_x or move_z) and not _over_the_edge(now, x, z, actor.heading):
        actor.x, actor.z = x, z


def _clear_way(now: StepContext, way_x: float, way_z: float) -> float:
    """Metres to an obstacle straight ahead, so that the body brakes and no foot is put down in it."""
    actor, locomotion = now.actor, now.plan.locomotion
    _, ahead, radius = locomotion.bumpers[0 if now.goals.backwards else -1]
    (x, z), (low, high) = beside(actor.x, actor.z, actor.heading, 0.0, ahead), _bumper_span(now, ahead)
    stopping = hypot(*actor.velocity) ** 2 / (2.0 * locomotion.run.push) if actor.running else 0.0
    for probe in range(1, PROBES + 1 + int(stopping / radius)):
        gone = probe * radius
        move_x, move_z = now.bump(x + way_x * gone, z + way_z * gone, radius, low, high)
        if move_x or move_z:
            back = -move_x * way_x - move_z * way_z
            nearly_there = now.plan.neck_rise and actor.way_left < ahead  # a nose then stops at whoever it meets
            if nearly_there and any(now.make_way(x + way_x * gone, z + way_z * gone, radius, high)):
                return max(gone - 2.0 * hypot(move_x, move_z), 0.0) + 0.5 * radius * (probe > 1)
            return max(gone - back, 0.3 * radius) if back > HEAD_ON * hypot(move_x, move_z) else inf
    return inf


def _bumper_span(now: StepContext, ahead: float) -> tuple[float, float]:
    """The heights between which things stop a bumper. A nose passes over stairs that the paws have yet to climb."""
    floor, ((front, _), (rear, _)) = max([foot.support for foot in now.actor.feet]), now.actor.floors
    raised = 0.85 * ahead + max(0.0, front - rear) * (ahead > 0.0)
    return floor + max(now.plan.locomotion.climb, raised), floor + 1.8 * now.plan.hip_height


def _turn(now: StepContext, freedom: float, steering: bool) -> None:
    actor, locomotion = now.actor, now.plan.locomotion
    fastest = 0.85 * top_speed(locomotion) / locomotion.turn_radius
    pace = min(locomotion.turn_rate if now.goals.turn_rate is None else now.goals.turn_rate, fastest)
    closing = abs(actor.turn_left) * (STEERING_GAIN if steering else 1.0 / FINAL_SECONDS)
    wanted = copysign(min(pace * freedom, closing), actor.turn_left) if abs(actor.turn_left) > ARRIVED else 0.0
    acceleration = max(pace, abs(actor.turn_rate), locomotion.turn_rate) / TURN_RAMP_SECONDS
    most = acceleration * now.dt * (0.5 if steering else 1.0)
    actor.turn_rate += clamp(wanted - actor.turn_rate, -most, most)


def _speed_up(now: StepContext, to_x: float, to_z: float, fraction: float) -> None:
    actor, goals, locomotion = now.actor, now.goals, now.plan.locomotion
    gap, (old_x, old_z) = hypot(to_x, to_z), actor.velocity
    ahead = max(0.0, cos(atan2(to_x, to_z) - actor.heading))
    spare = top_speed(locomotion, goals.gait) - 0.7 * abs(actor.turn_rate) * locomotion.turn_radius
    asked = locomotion.gait(goals.gait).speed if goals.speed is None else goals.speed
    actor.stride = follow(actor.stride, 1.0 / (1.0 + STAIR_SLOWING * _slope(now, to_x, to_z)), 0.35, now.dt)
    pace = min(asked, spare * (SIDEWAYS_FRACTION + (1.0 - SIDEWAYS_FRACTION) * ahead)) * actor.stride[0]
    most = max(pace, hypot(old_x, old_z), 0.4 * locomotion.walk_speed) / RAMP_SECONDS  # metres a second squared
    most = min(most, 3.5 * locomotion.walk_speed / 0.7)
    actor.push, actor.brake = min(most, locomotion.push), 0.5 * most
    if goals.run or actor.running:
        actor.push, actor.brake, most = locomotion.run.push, locomotion.run.push, 2.0 * locomotion.run.push
    braking = min(sqrt(2.0 * actor.brake * actor.way_left), actor.way_left / FINAL_SECONDS)
    actor.pace = min(pace * fraction, braking)
    factor = min(actor.pace, hypot(old_x, old_z) + actor.push * now.dt) / gap if gap > ARRIVED else 0.0
    change_x, change_z = to_x * factor - old_x, to_z * factor - old_z
    change = hypot(change_x, change_z)
    taken = 1.0 if change <= most * now.dt else most * now.dt / change
    actor.velocity = (old_x + change_x * taken, old_z + change_z * taken)


def _slope(now: StepContext, to_x: float, to_z: float) -> float:
    """Rise over run, up or down, from the lowest or highest foot to the floor a stride ahead."""
    actor, locomotion, gap = now.actor, now.plan.locomotion, hypot(to_x, to_z)
    run = locomotion.turn_radius + locomotion.stance[1]
    fraction = min(run, actor.way_left + locomotion.turn_radius) / gap if gap > ARRIVED else 0.0
    ahead = now.terrain.height(actor.x + to_x * fraction, actor.z + to_z * fraction)
    return (
        0.0
        if ahead == NO_FLOOR
        else min(0.6, max(abs(ahead - foot.support) for foot in actor.feet) / (run + locomotion.turn_radius))
    )


def _move(now: StepContext) -> None:
    actor, dt = now.actor, now.dt
    x, z = actor.x + actor.velocity[0] * dt, actor.z + actor.velocity[1] * dt
    heading = actor.heading + actor.turn_rate * dt
    push_x, push_z = _pushed_back(now, x, z, heading)
    push, most = hypot(push_x, push_z), (hypot(*actor.velocity) + now.plan.locomotion.walk_speed) * dt
    if push > most:  # a turn that swings the nose into a wall waits while the body backs away
        push_x, push_z, heading = push_x * most / push, push_z * most / push, actor.heading
        actor.turn_rate = 0.0
    x, z = x + push_x, z + push_z
    if (over := _over_the_edge(now, x, z, heading)) and over > _over_the_edge(now, actor.x, actor.z, heading):
        x, z = actor.x, actor.z
        actor.velocity, actor.pace = (0.0, 0.0), 0.0
    elif push:
        kept = min(
            1.0, hypot(*actor.velocity) * dt / max(hypot(x - actor.x, z - actor.z), 1e-12)
        )  # a shove adds no speed
        actor.velocity = (kept * (x - actor.x) / dt, kept * (z - actor.z) / dt)
        actor.pace = hypot(*actor.velocity)
    actor.x, actor.z, actor.heading = x, z, heading


def _pushed_back(now: StepContext, x: float, z: float, heading: float) -> tuple[float, float]:
    total_x, total_z = 0.0, 0.0
    for left, ahead, radius in now.plan.locomotion.bumpers:
        at_x, at_z = beside(x + total_x, z + total_z, heading, left, ahead)
        move_x, move_z = now.bump(at_x, at_z, radius, *_bumper_span(now, ahead))
        total_x, total_z = total_x + move_x, total_z + move_z
    return total_x, total_z


def _over_the_edge(now: StepContext, x: float, z: float, heading: float) -> int:
    """How many of the feet's homes have no floor within a step down."""
    lowest = min([foot.support for foot in now.actor.feet]) - now.plan.locomotion.climb
    return sum([now.terrain.height(*beside(x, z, heading, *home)) < lowest for home in now.actor.homes])
