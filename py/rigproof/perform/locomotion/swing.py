"""A foot in the air: where it will land and the path there, or the place where a goal holds it."""

from math import copysign, cos, hypot, pi, sin, sqrt

from rigproof.maths.easing import beside, clamp, mix, relative, smoothstep, wrap
from rigproof.maths.vectors import add, distance, lerp
from rigproof.perform.actor.goals import LimbGoal
from rigproof.perform.actor.state import TICK, ActorState, Foot
from rigproof.perform.locomotion.context import StepContext
from rigproof.perform.locomotion.footholds import (
    CLIMB_STRETCH,
    LEVEL,
    foothold,
    on_its_own_side,
    on_the_next_stair,
    round_the_other,
)
from rigproof.perform.score.fields import Spot
from rigproof.perform.stage.terrain import NO_FLOOR

LOOK_AHEAD_SECONDS = 0.12
RAMP_SECONDS = 0.3  # that a body takes from standing to the speed asked for
QUICKEST_REACH_SECONDS = 0.08  # of a paw, to its goal
QUICKEST_RETURN_SECONDS = 0.17  # and home again
LOWEST_ARC = 0.018  # metres, at the top of a swing
CORRECTION_SPEED = 1.0  # of the body's speed: how fast a landing may move, for each tick that the swing has left
RUN_UP_SECONDS = 0.1  # that a swing looks ahead for a riser
QUICK_SWING_SECONDS = 0.2  # a shorter swing is eased less, or its middle would be a blur
BLURRED_SWING_SECONDS = 0.14  # with less time for it, a swing may be taken for a jump
ROCK_FRACTION = (0.175, 0.07)  # of a swing, for which the heel is already down: walking, and running
RUNNER_LAG = 0.22  # a runner's foot comes forward late, as one does that climbs this fraction of its highest step
COAST_KEPT = 0.65  # of a foot's own motion, from one tick to the next
TOES_UP_KEPT = 0.9  # from one tick to the next, once the body is to go no farther
ROCK_RATE = 4.8  # radians a second: a foot that came down any faster would slap
EASY_SOLE = 0.195  # metres before `leg_scale` from the heel to the ball: a longer foot tips up by less
TOES_FIRST = 0.5  # radians that a heel is up, at most, on the way down a stair
HEEL_SWEEP = 1.8  # metres a second: the fastest that a heel swings round its toes, and less as it lands
OPENING_SECONDS = 0.15  # by which the inner foot is ahead of a turn
LONGEST_WAIT = 1.6  # of the longest swing: by then a foot that is kept over a lower stair gives up
STEEPEST_LANDING = 3.0  # fall over run
EDGE_PROBES = 5  # each halves the doubt about where an edge is
EDGE_CLEARANCE = 0.012  # metres over an edge that a swing passes


def home_after(now: StepContext, leg: int, seconds: float) -> tuple[float, float, float]:
    """Where a home will be, and the way that it will face, if the body keeps on as it is until it reaches its goal."""
    actor = now.actor
    (left, ahead), drift = actor.homes[leg], actor.feet[leg].drift
    turn = actor.turn_rate * seconds
    if turn:
        ends = turn * actor.turn_left >= 0.0 and (now.goals.heading is not None or now.goals.to is None)
        most = min(abs(actor.turn_left), 1.2) if ends else 1.2
        turn = clamp(turn, -most, most)
    move_x, move_z = travel(actor, seconds)
    x, z = actor.x + move_x, actor.z + move_z
    drifting = min(seconds, LOOK_AHEAD_SECONDS)
    x, z = beside(x, z, actor.heading + turn, left + drift[0] * drifting, ahead + drift[1] * drifting)
    girdle = copysign(now.plan.locomotion.follows_bend, ahead) * actor.bend[0]
    return x, z, actor.heading + turn + girdle


def turned_out(now: StepContext, leg: int, heading: float) -> float:
    """The way that a foot points under a body with this heading. The one inside a turn leads it."""
    actor, side, usual = now.actor, now.plan.legs[leg].side, now.plan.locomotion.toes_out
    if not (usual and actor.turn_rate):
        return heading + side * usual
    most = min(OPENING_SECONDS * abs(actor.turn_rate), 2.0 * usual)
    return heading + side * (usual + clamp(side * (actor.heading + actor.turn_left - heading), 0.0, most))


def travel(actor: ActorState, seconds: float) -> Spot:
    """How far the body will go along X and Z, as it changes to its pace or brakes for its goal."""
    if not (speed := hypot(*actor.velocity)):
        return 0.0, 0.0
    rate = actor.push if actor.pace > speed else -2.0 * actor.brake
    change = clamp(actor.pace - speed, min(0.0, rate * seconds), max(0.0, rate * seconds))
    way = seconds * (speed + change) - (0.5 * change * change / rate if change else 0.0)
    left = max(0.0, sqrt(actor.way_left) - sqrt(0.5 * actor.brake) * seconds) ** 2 if actor.brake else 0.0
    shortest = min(seconds, 0.5 * speed / actor.brake) * 0.5 * speed if actor.brake else 0.0
    way = min(way, max(actor.way_left - left, shortest))
    return actor.velocity[0] * way / speed, actor.velocity[1] * way / speed


def lift(now: StepContext, leg: int, steps: int) -> None:
    begin_swing(now.actor.feet[leg], steps)
    now.report(now.plan.legs[leg].name, "lift", "floor")


def begin_swing(foot: Foot, steps: int) -> None:
    foot.start = foot.landing = foot.point
    foot.planted, foot.held, foot.steps, foot.done, foot.fading_arc = False, False, steps, 0, 0.0
    foot.rock, foot.toes_up, foot.coast, foot.turn_left, foot.lies = 0, 0.0, (0.0, 0.0), 0.0, False


def land_later(now: StepContext, foot: Foot) -> None:
    """Its landing is out of reach. Over a lower stair it waits a while for the body to sink; else it steps again."""
    quickest, longest = now.plan.locomotion.swing
    if foot.landing[1] < foot.start[1] - LEVEL and foot.steps * now.dt < LONGEST_WAIT * longest:
        foot.planted, foot.steps = False, foot.steps + 1
    else:
        begin_swing(foot, round(quickest / now.dt))


def swing(now: StepContext, leg: int) -> None:
    foot = now.actor.feet[leg]
    foot.done += 1
    foot.stretch *= (foot.steps - foot.done) / (foot.steps - foot.done + 2)
    if foot.done >= foot.air:
        foot.point, foot.support, foot.arc = foot.landing, foot.landing[1], 0.0
        foot.planted, foot.clears = foot.done >= foot.steps, False
        return
    yaw = _choose_landing(now, leg)
    climb = clamp((foot.landing[1] - foot.start[1]) / now.plan.locomotion.climb, -0.6, 0.6)
    if foot.done == 1:
        _time_swing(now, foot, climb)
    elif not now.actor.pace:  # the last step of a stop lands flatter
        foot.toes_up *= TOES_UP_KEPT
    fraction, travelling = foot.done / foot.air, _travelling_ticks(now, foot)
    gone, was = (
        _progress(foot, min(done / travelling, 1.0), climb + RUNNER_LAG * now.actor.flight[0])
        for done in (foot.done, foot.done - 1)
    )
    of_the_rest = (gone - was) / (1.0 - was) if was < 1.0 else 1.0
    foot.coast = COAST_KEPT * foot.coast[0], COAST_KEPT * foot.coast[1]
    x, _, z = lerp(add(foot.point, (foot.coast[0], 0.0, foot.coast[1])), foot.landing, of_the_rest)
    rate = max(HEEL_SWEEP / now.plan.locomotion.footprint[0], 4.0 * abs(now.actor.turn_rate))
    most = rate * now.dt * smoothstep(2.5 * (1.0 - fraction))
    foot.yaw += clamp((yaw - foot.yaw) * min(1.0, 1.3 * of_the_rest), -most, most)
    foot.turn_left = (yaw - foot.yaw) * (1.0 - fraction**4)  # at the last, it lands as it is
    if now.actor.turn_rate and now.plan.locomotion.passing:
        x, z = round_the_other(now, leg, x, z, sin(pi * fraction))
    foot.arc = _arc(now, foot) * (1.0 - 0.4 * abs(climb))
    foot.point = (x, max(_height(now, foot, x, z), _run_up(now, foot, climb)), z)
    foot.support += (foot.landing[1] - foot.support) / (foot.air - foot.done + 1)
    foot.arc = max(foot.arc, foot.fading_arc * (1.0 - smoothstep(fraction)))


def _choose_landing(now: StepContext, leg: int) -> float:
    """A little past where home will be. Returns the way that the foot should face there."""
    actor, locomotion, foot = now.actor, now.plan.locomotion, now.actor.feet[leg]
    lead = locomotion.run.lead * actor.stance
    if not actor.running:  # `actor.stance` is still too long if the body has only just set off
        lead = locomotion.lead * min(actor.stance, locomotion.stance[1] / max(hypot(*actor.velocity), actor.pace, 1e-6))
    x, z, heading = home_after(now, leg, (foot.steps - foot.done) * now.dt + lead)
    x, z = on_its_own_side(now, leg, x, z, heading)
    yaw = turned_out(now, leg, heading)
    if actor.turn_rate:  # it opens about its ankle, or the heels would meet
        x, z = beside(x, z, heading, now.plan.instep[1] * sin(yaw - heading), 0.0)
    if locomotion.stair_lead and not actor.running:
        x, z = on_the_next_stair(now, leg, x, z, heading)
    yaw, near = foot.yaw + wrap(yaw - foot.yaw), (x, foot.support, z)
    if foot.done > 1:
        (x, z), near = _limit_correction(now, foot, x, z), foot.landing
    foot.landing = foothold(now, x, z, yaw, near)
    return yaw


def _time_swing(now: StepContext, foot: Foot, climb: float) -> None:
    """A stair takes longer. A stride ahead on the level ends on the heel."""
    locomotion, running = now.plan.locomotion, now.actor.running
    if abs(climb) > 0.1:
        if not running:
            slower = 0.6 + (0.55 if locomotion.toes_up else 0.8) * abs(climb)
            foot.steps = max(foot.steps, round(locomotion.swing[1] * slower / now.dt))
    elif locomotion.toes_up and now.actor.crouch.value < 0.3:
        ahead = relative(foot.landing[0] - foot.start[0], foot.landing[2] - foot.start[2], foot.yaw)[1]
        if stride := smoothstep(ahead / locomotion.stance[1] - 0.2):
            foot.rock = max(2 if running else 4, round(ROCK_FRACTION[running] * foot.steps))
            nimble = min(1.0, EASY_SOLE * now.plan.leg_scale / now.plan.heel[0])
            foot.toes_up = nimble * min(locomotion.toes_up * stride, ROCK_RATE * foot.rock * now.dt)


def _limit_correction(now: StepContext, foot: Foot, x: float, z: float) -> Spot:
    """Move the landing spot towards x, z: by less as the foot nears it, so that a new goal causes no pop."""
    old_x, _, old_z = foot.landing
    fraction = 1.0 - smoothstep((foot.done - 1) / foot.air)
    speed = max(now.plan.locomotion.walk_speed, hypot(*now.actor.velocity))
    most = CORRECTION_SPEED * speed * now.dt * (foot.air - foot.done) * (1.0 - _haste(foot))
    fraction = min(fraction, most / max(hypot(x - old_x, z - old_z), 1e-9))
    return mix(old_x, x, fraction), mix(old_z, z, fraction)


def _travelling_ticks(now: StepContext, foot: Foot) -> int:
    """A hasty or a galloping paw would scuff in. With a tick to spare, it arrives first and then lands."""
    if now.plan.locomotion.toes_up or not (now.actor.running or _haste(foot)):
        return foot.air
    return foot.air - (foot.air * TICK > BLURRED_SWING_SECONDS)


def _progress(foot: Foot, fraction: float, climb: float) -> float:
    """The fraction of the horizontal distance covered: later going up a step, sooner going down one."""
    fraction **= 1.0 + 0.6 * climb
    return mix(smoothstep(fraction), fraction, _haste(foot))


def _haste(foot: Foot) -> float:
    """From 0 to a half: how far a swing is too short to be eased."""
    return clamp(2.0 * (1.0 - foot.air * TICK / QUICK_SWING_SECONDS), 0.0, 0.5)


def _arc(now: StepContext, foot: Foot) -> float:
    """Metres of lift. A quick step is low. A slow one is highest early, and a runner's leaves the floor at once."""
    locomotion, seconds, flight = now.plan.locomotion, foot.air * now.dt, now.actor.flight[0]
    usual = locomotion.lift + locomotion.lift_per_metre * distance(foot.start, foot.landing)
    height = max(LOWEST_ARC, usual * min(1.0, seconds / locomotion.swing[1]))
    if flight:
        effort = clamp(hypot(*now.actor.velocity) / locomotion.gait("run").speed, 0.5, 1.0)
        height = mix(height, locomotion.run.lift * effort, flight)
    skew = clamp(1.4 - 1.5 * seconds, 0.72, 1.0)
    turned = (foot.done / foot.air) ** skew
    lands_on_heel = foot.rock and turned > 0.5  # which must not skid in
    arc = height * sin(pi * turned) ** (1.0 if lands_on_heel else mix(2.0, 1.4, max(flight, 2.0 * _haste(foot))))
    if not foot.rock:
        return float(arc)
    unhurried = smoothstep(3.0 * seconds / locomotion.swing[1] - 1.0)  # from a stand or in haste, a kick would jerk
    kick = usual * _heel_kick(foot.done / foot.air)
    return mix(arc, kick, unhurried * now.actor.striding[0] ** 2 * (1.0 - flight))


def _heel_kick(fraction: float) -> float:
    """A walker's foot is thrown up behind as the knee folds, and skims the floor on its way forward."""
    return fraction * (1.0 - fraction) * (1.0 + 13.0 * sqrt(1.0 - fraction) ** 5)


def _height(now: StepContext, foot: Foot, x: float, z: float) -> float:
    locomotion, fraction, rise = now.plan.locomotion, foot.done / foot.air, foot.landing[1] - foot.start[1]
    base = foot.start[1] + rise * smoothstep(fraction if foot.fading_arc else 1.8 * fraction - 0.8 * (rise < 0.0))
    if foot.clears and foot.fading_arc:  # back, then down
        base = foot.start[1] + rise * smoothstep(1.6 * fraction - 0.6)
    under = now.terrain.height(x, z, locomotion.footprint[1])
    if rise < 0.0:  # on the way down the heel must be past the edge too
        under = max(under, min(_over_the_nosing(now, foot, x, z), foot.start[1]))
        if locomotion.toes_up and under <= foot.start[1]:  # a foot that is too long for its tread must still get there
            under = min(under, foot.landing[1] + STEEPEST_LANDING * hypot(x - foot.landing[0], z - foot.landing[2]))
    if under > foot.support + CLIMB_STRETCH * locomotion.climb:
        under = base
    elif under > max(foot.start[1], foot.landing[1]) + LEVEL:
        under += EDGE_CLEARANCE
    if rise < -LEVEL and not foot.fading_arc:  # once past the edge, it takes the ticks that are left to come down
        base = max(base, mix(foot.point[1], foot.landing[1], 1.5 / (foot.air - foot.done + 1.5)) - foot.arc)
    return max(base + foot.arc, under + 0.5 * foot.arc)


def toes_first(now: StepContext, foot: Foot) -> float:
    """Radians that a biped's heel is up as its foot lands on a lower stair."""
    if now.terrain.ramps and now.terrain.steepest(foot.landing[0], foot.landing[2], 0.0):
        return 0.0
    return clamp((foot.start[1] - foot.fading_arc - foot.landing[1]) / now.plan.locomotion.climb, 0.0, TOES_FIRST)


def _over_the_nosing(now: StepContext, foot: Foot, x: float, z: float) -> float:
    """The least height at which the sole clears the edge behind it. One that points down slides past that edge."""
    terrain, behind = now.terrain, now.plan.locomotion.footprint[0]
    pitch = (
        toes_first(now, foot) * smoothstep(1.25 * foot.done / foot.air - 0.1) if now.plan.locomotion.toes_up else 0.0
    )
    near, far = 0.0, behind * cos(pitch)
    top = terrain.height(*beside(x, z, foot.yaw, 0.0, -far))
    if not pitch or top < foot.landing[1] + LEVEL:
        return top - (behind * terrain.steepest(x, z, behind) if terrain.ramps else 0.0)
    for _ in range(EDGE_PROBES):
        middle = 0.5 * (near + far)
        near, far = (middle, far) if terrain.height(*beside(x, z, foot.yaw, 0.0, -middle)) < top else (near, middle)
    return top - 0.8 * near * pitch


def _run_up(now: StepContext, foot: Foot, climb: float) -> float:
    """The height that keeps a climb even, if the toes are about to meet a riser."""
    if foot.landing[1] - foot.start[1] > LEVEL and not foot.fading_arc:
        for ticks in range(1, round(RUN_UP_SECONDS / now.dt) + 1):
            fraction = min(1.0, (foot.done + ticks) / foot.air)
            x, _, z = lerp(foot.start, foot.landing, _progress(foot, fraction, climb))
            riser = min(now.terrain.height(x, z, now.plan.locomotion.footprint[1]), foot.landing[1])
            if riser > foot.point[1]:
                return mix(foot.point[1], riser, 1.0 / (ticks + 1))
    return NO_FLOOR


def hold(now: StepContext, leg: int, goal: LimbGoal | None) -> None:
    """Keep a paw on its goal's point, or send it home once the goal lets go."""
    foot, actor, locomotion = now.actor.feet[leg], now.actor, now.plan.locomotion
    if goal is None or goal.act != "reach" or goal.point is None:
        foot.point = foot.end
        begin_swing(foot, round(max(goal.over if goal else 0.25, QUICKEST_RETURN_SECONDS) / now.dt))
        foot.fading_arc = max(foot.arc, 1e-9)
        return
    foot.done = min(foot.done + 1, foot.steps)
    fraction, (x, y, z), foot.clears = (
        foot.done / foot.steps,
        goal.point,
        bool(goal.touches or (goal.on and goal.on.meets)),
    )
    target = x, max(y, min(now.terrain.height(x, z), foot.support + locomotion.climb)), z
    limb = now.plan.legs[leg]
    pivot, full = (foot.root[0], foot.root[1] - limb.sole, foot.root[2]), limb.upper + limb.lower + limb.pastern
    stretch = smoothstep((distance(pivot, target) / full - 0.7) / 0.28)
    foot.stretch = mix(foot.stretch, stretch, fraction**3)
    if fraction < 1.0:  # aim no farther than the leg reaches, or a distant target would jerk the paw
        near = lerp(pivot, target, min(1.0, 1.05 * full / max(distance(pivot, target), 1e-9)))
        x, y, z = lerp(foot.start, near, smoothstep(fraction))
        if foot.clears:  # up, then out, then down
            x, _, z = lerp(foot.start, near, smoothstep(1.12 * fraction - 0.12))
            y = mix(foot.start[1], near[1], smoothstep(1.45 * fraction))
        target = x, y + locomotion.lift * sin(pi * fraction) ** 2, z
    foot.point, foot.yaw = target, foot.yaw + 8.0 * now.dt * wrap(actor.heading - foot.yaw)
    raised = clamp((goal.point[1] - foot.support) / (3.0 * locomotion.lift), 0.0, 1.0)
    foot.arc = mix(foot.fading_arc, 2.5 * locomotion.lift * raised, smoothstep(fraction))
