"""The feet of a body that a clip moves. One that is down stays where it is, and comes into line while it is up."""

from math import atan2, exp, hypot, pi, sin, sqrt

from rigproof.maths.easing import beside, clamp, smoothstep, wrap
from rigproof.maths.vectors import (
    LEFT,
    UP,
    ZERO,
    Quat,
    Vec,
    add,
    along,
    angle_between,
    from_euler,
    multiply,
    rotate,
    scale,
    sub,
)
from rigproof.perform.actor.goals import ClipPose
from rigproof.perform.actor.state import Foot, FootOffset
from rigproof.perform.locomotion.context import StepContext
from rigproof.perform.locomotion.footsteps import report_heel, report_plant

FAR = 0.13  # metres before `leg_scale`, as are the lengths below: a foot that is this far from the clip's takes a step
TWISTED = 0.7  # radians, likewise
STEP_SECONDS = 0.3
STEP_HEIGHT = 0.04
STRENGTH = 0.4  # of the sound of a step
CATCH_UP = 0.25  # of a foot's own travel, in which it makes up most of its offset
RISE_SECONDS = 0.06  # in which it takes the height of the floor under it
LAST_SWING_SECONDS = 0.22  # of a foot that is up as the clip ends
NEARLY_DOWN, STILL = 0.12, 0.8  # metres, and metres a second, of one that lands where it is
SHORTEST_FALL_SECONDS, FALL = (
    0.05,
    6.0,
)  # it takes this, and the root of its height over so many metres a second squared
TURNS_OVER = 7.0  # radians a second, at most, by which its toes come flat
COASTS = 1.5  # ticks of its own motion by which it goes on
LEADS_SECONDS = 0.3  # a foot that is ahead by a metre, at a metre a second, lands as if it were so many metres lower
LEFT_BEHIND = 0.02  # by that measure: such a foot has only just lifted, and goes on with its step


def follow_foot(now: StepContext, leg: int, wanted: Vec, pose: ClipPose, offset: FootOffset | None) -> FootOffset:
    """Moves the foot, and turns its nodes by the offset. `wanted` is the clip's contact point, over a floor at 0."""
    actor, limb, size = now.actor, now.plan.legs[leg], now.plan.leg_scale
    old, nodes = actor.feet[leg], range(limb.nodes.wrist, limb.nodes.end + 1)
    yaw, planted, down = _yaw(actor.rotations[limb.nodes.end]), old.planted, pose.down[leg]
    if offset is None or planted:
        twist = wrap(old.yaw - yaw) if offset is None else offset.twist
        offset = FootOffset(sub(old.end, wanted), twist, wanted)
    if down and _is_misplaced(offset, size) and _may_step(now, leg, pose):
        planted, offset = False, offset._replace(step=1e-9)  # in the tick that it lifts, it is still there
    elif planted and not down:
        planted = False
    elif not planted:
        offset = _drawn_in(now, offset, wanted)
        planted = down and not offset.step
    x, y, z = old.point if planted and old.planted else add(wanted, offset.place)
    floor = _floor(now, old, x, z)
    if not planted and offset.step:
        y += STEP_HEIGHT * size * sin(pi * offset.step / _step_seconds(now))
    point = (x, floor if planted else max(y, floor), z)
    swing = round(LAST_SWING_SECONDS * sqrt(size) / now.dt)
    new = Foot(point, old.yaw + wrap(yaw + offset.twist - old.yaw), point, old.root, planted, planted > old.planted)
    new.start, new.landing, new.steps, new.support, new.arc = point, point, swing, floor, point[1] - floor
    new.fading_arc, new.coast = max(new.arc, 1e-9), (point[0] - old.point[0], point[2] - old.point[2])
    new.on = old.on
    actor.feet = (*actor.feet[:leg], new, *actor.feet[leg + 1 :])
    for node in nodes:
        actor.rotations[node] = multiply(from_euler(offset.twist), actor.rotations[node])
    if new.landed:
        report_plant(now, limb, new, STRENGTH)
    elif old.planted and not planted:
        now.report(limb.name, "lift", "floor")
    elif not planted and pose.heels:
        report_heel(now, limb, new, pose.heels[leg] and not offset.step, STRENGTH)
    return offset


def come_down(now: StepContext) -> None:
    """As a clip ends, the feet that must carry the body land where they are, and so do those that are nearly down."""
    actor, feet, size, (x, z) = now.actor, now.actor.feet, now.plan.leg_scale, now.actor.velocity
    ahead = [((foot.point[0] - actor.x) * x + (foot.point[2] - actor.z) * z) * LEADS_SECONDS for foot in feet]
    next_down = min(range(len(feet)), key=lambda leg: (not feet[leg].planted, feet[leg].arc - ahead[leg]))
    for leg, foot in enumerate(feet):
        is_landing = hypot(*foot.coast) < STILL * size * now.dt and ahead[leg] > -LEFT_BEHIND * size
        carries = leg not in now.plan.locomotion.clashes[next_down]
        if not foot.planted and (carries or (is_landing and foot.arc < NEARLY_DOWN * size)):
            tipped = angle_between(rotate(actor.rotations[now.plan.legs[leg].nodes.end], UP), UP)
            seconds = max(SHORTEST_FALL_SECONDS + sqrt(foot.arc / FALL), tipped / TURNS_OVER)
            foot.done, foot.steps = 1, 1 + round(seconds / now.dt)
            at_x, at_z = (at + COASTS * move for at, move in zip(foot.point[::2], foot.coast, strict=True))
            foot.landing = at_x, _floor(now, foot, at_x, at_z), at_z


def stand_over_feet(now: StepContext) -> None:
    """A body that a clip leaves on the floor gets up where its feet are."""
    actor, count = now.actor, len(now.actor.feet)
    homes = [beside(actor.x, actor.z, actor.heading, *home) for home in actor.homes]
    x, z = (
        sum(foot.landing[2 * axis] - home[axis] for foot, home in zip(actor.feet, homes, strict=True)) / count
        for axis in (0, 1)
    )
    lying = smoothstep(2.0 * (1.0 - (actor.root[1] - actor.floors[0][0]) / now.plan.hip_height) - 0.3)
    actor.x, actor.z = actor.x + lying * x, actor.z + lying * z


def _yaw(rotation: Quat) -> float:
    x, _, z = rotate(rotation, LEFT)
    return atan2(-z, x)


def _is_misplaced(offset: FootOffset, size: float) -> bool:
    return hypot(offset.place[0], offset.place[2]) > FAR * size or abs(offset.twist) > TWISTED


def _may_step(now: StepContext, leg: int, pose: ClipPose) -> bool:
    """The others must carry the body, which has blended in, or is getting down and will leave its legs no room."""
    fade, feet = now.actor.playing and now.actor.playing.fade, now.actor.feet
    if fade and not pose.is_low(now.plan.hip_height):
        return False
    return all(feet[each].planted and not feet[each].landed for each in (leg, *now.plan.locomotion.clashes[leg]))


def _step_seconds(now: StepContext) -> float:
    return STEP_SECONDS * sqrt(now.plan.leg_scale)


def _floor(now: StepContext, foot: Foot, x: float, z: float) -> float:
    """Past an edge, or over what it cannot climb, it keeps the floor that it had."""
    height = now.terrain.height(x, z, 1e-4)
    return height if abs(height - foot.support) <= now.plan.locomotion.climb else foot.support


def _drawn_in(now: StepContext, offset: FootOffset, wanted: Vec) -> FootOffset:
    """The offset of a foot that is up. It shrinks only as the foot travels, or in a step of its own."""
    moved, step = sub(wanted, offset.wanted) if offset.wanted != ZERO else ZERO, offset.step
    fade = now.actor.playing and now.actor.playing.fade
    if fade and offset.wanted != ZERO:  # it gathers speed as the body does
        offset = offset._replace(place=along(offset.place, (moved[0], max(moved[1], 0.0), moved[2]), fade.shown - 1.0))
        moved = scale(moved, fade.shown)
    kept = exp(-hypot(*moved) / (CATCH_UP * now.plan.leg_scale))
    if step:
        was, step = (clamp(each / _step_seconds(now), 0.0, 1.0) for each in (step, step + now.dt))
        kept, step = (1.0 - smoothstep(step)) / (1.0 - smoothstep(was)), (offset.step + now.dt) * (step < 1.0)
    x, _, z = scale(offset.place, kept)
    floor = now.actor.floors[0][0]
    under = now.terrain.height(wanted[0] + x, wanted[2] + z)
    under = under if abs(under - floor) <= 2.0 * now.plan.locomotion.climb else floor
    y = under + (offset.place[1] - under) * exp(-now.dt * (fade.shown if fade else 1.0) / RISE_SECONDS)
    if fade:  # a foot that the clip is bringing down is not dragged along the floor meanwhile
        y = max(y, under - (1.0 - fade.shown) * wanted[1])
    return FootOffset((x, y, z), offset.twist * kept, wanted, step)
