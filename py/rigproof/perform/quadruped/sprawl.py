"""A lying quadruped rolls onto one side. Its paws then bear no weight: they leave their soles, and lie over too."""

from math import cos, hypot, pi, sin, sqrt
from typing import NamedTuple

from rigproof.maths.easing import beside, clamp, mix, smoothstep, wrap
from rigproof.maths.vectors import ZERO, Quat, add, from_euler, multiply, rotate, slerp, sub
from rigproof.perform.locomotion.context import StepContext
from rigproof.perform.locomotion.footholds import foothold
from rigproof.perform.locomotion.limb_ik import Ankle
from rigproof.perform.locomotion.swing import home_after, lift
from rigproof.perform.quadruped.posture import FLAT, FORE, HIND, gathering_seconds, lying_girdle, rolled
from rigproof.perform.score.fields import Spot

ROLLS_FROM = 0.84  # of the way down, of the hips
FORES_WAIT = 0.65  # of the hips' roll: until then the forepaws bear the body
LEAST_ROLL = 0.06  # of one that has begun: by then its paws are clear of the floor, and can come back
ROLLING = 0.42  # of the time to lie down
QUICKEST_ROLL_SECONDS = 0.55
RETURN_SPEED = 0.7  # metres a second before `leg_scale`, that a new landing may add to a paw's way back
UNEVEN = 0.03  # metres before `leg_scale`: paws lie across a sill that is this high
SKIM = 0.065  # of a leg's length, that its paw rises on its way


class Repose(NamedTuple):
    """A leg along the floor. Angles are radians, towards the side to which the legs lie."""

    extension: float  # of its two bones
    aside: float  # from straight ahead, of the line from its root to its wrist
    pastern: float  # likewise
    paw: float  # by which the toes have come back from lying flat
    roll: float = pi / 2  # of the paw


# Of each kind, the upper leg and then the lower.
STIFLES = (Repose(0.77, 1.3, 0.55, 1.0), Repose(0.8, 0.95, 0.4, 1.0))
HOCKS = (Repose(0.85, 0.95, 0.6, 1.4), Repose(0.88, 0.75, 0.5, 1.4))
ELBOWS = (Repose(0.83, 0.35, 0.1, 0.8), Repose(0.83, 0.3, 0.1, 0.8))
KNEES = (Repose(0.88, 0.35, 0.3, 1.3), Repose(0.89, -0.2, 0.0, 1.3))
PAWS_OVER = 0.5  # radians: under a chest that rolls less, the forepaws do not go right over
HINGE_ROLLS = (1.25, 1.55)  # radians, of the hind legs


def choose_sprawl(now: StepContext) -> None:
    """As it starts to lie, its legs take the side that has more room, if the floor there is level and free."""
    actor, posture = now.actor, now.goals.posture
    is_up = not (actor.paws_out.value or actor.front.value or any(foot.lying.value for foot in actor.feet))
    if not (now.plan.lies_on_its_side and is_up and posture in ("lie", "sit")):
        return
    actor.sprawl_side = -actor.tail_side
    for aside in (1.0, 0.5, 0.0) if posture == "lie" else ():
        actor.fores_aside = aside
        if all(_has_room(now, leg) for leg in range(len(actor.feet))):
            return
    actor.sprawl_side = 0.0


def _has_room(now: StepContext, leg: int) -> bool:
    limb, floor = now.plan.legs[leg], now.actor.floors[1][0]
    wrist, paw, _ = _resting_place(now, leg, _repose(now, leg))
    radius, uneven = limb.paw_radius + 0.5 * limb.sole, UNEVEN * now.plan.leg_scale
    return all(
        abs(now.terrain.height(x, z) - floor) < uneven
        and now.terrain.height(x, z, radius) < floor + uneven
        and not any(now.bump(x, z, radius, floor + uneven, floor + now.plan.seat_height))
        for x, z in (wrist, paw)
    )


def sprawl(now: StepContext) -> None:
    """Both paws of an end leave their soles once it is down. They come back to get up, or for one of them to reach."""
    actor, goals = now.actor, now.goals
    if not actor.sprawl_side:
        return
    front, rear = actor.front.value == 1.0, min(actor.rear.value, 1.5 * actor.paws_out.value) > ROLLS_FROM
    follows = actor.feet[FORE[0]].lies or actor.feet[HIND[0]].lying.value > FORES_WAIT
    ends = ((HIND, rear), (FORE, front and follows)) if now.plan.flex else ((HIND + FORE, front and rear),)
    for legs, is_down in ends:
        feet = [actor.feet[leg] for leg in legs]
        rests = goals.posture == "lie" and is_down and not any(_is_asked_for(now, leg) for leg in legs)
        if rests and all(foot.planted for foot in feet):
            for leg, foot in zip(legs, feet, strict=True):
                lift(now, leg, 1)
                foot.lies = True
        rests = all(foot.lies for foot in feet) and (rests or feet[0].lying.value < LEAST_ROLL * feet[0].lying.goal)
        quickest = QUICKEST_ROLL_SECONDS * sqrt(max(now.plan.scale, 1.0))
        back = gathering_seconds(now) * mix(0.55, 1.0, min(1.0, 2.0 * feet[0].lying.value))
        over = max(ROLLING * goals.posture_over, quickest) if rests else back
        for leg, foot in zip(legs, feet, strict=True):
            was_over = foot.lying.value == 1.0
            foot.lying = foot.lying.towards(float(rests), over, now.dt, now.dt * rests)  # after the tick of its lift
            if was_over != (foot.lying.value == 1.0):
                now.report(now.plan.legs[leg].name, "lift" if was_over else "touch", "floor")
            if not foot.lying.value:
                foot.rocked = ZERO
            if foot.lies and not rests:
                _come_home(now, leg)


def _is_asked_for(now: StepContext, leg: int) -> bool:
    return (goal := now.goals.limbs.get(now.plan.legs[leg].name)) is not None and goal.act == "reach"


def _come_home(now: StepContext, leg: int) -> None:
    """Its landing moves freely while it lies over, and slowly when it is nearly there, or it would jump."""
    actor, foot = now.actor, now.actor.feet[leg]
    x, z, yaw = home_after(now, leg, 0.0)
    if leg in FORE:  # as far out as needs no step afterwards, which leaves the elbow room
        x, z = beside(x, z, yaw, 0.0, 0.7 * now.plan.locomotion.slack)
    most = RETURN_SPEED * now.plan.leg_scale * now.dt / max(1.0 - foot.lying.value, 1e-6)
    far = max(hypot(x - foot.point[0], z - foot.point[2]), 1e-9)
    near_enough = 0.7 * now.plan.locomotion.slack * (1.0 - actor.gathers.value) * (1.0 - foot.lying.value) ** 2
    share = clamp(far - near_enough, 0.0, most) / far
    foot.yaw += wrap(yaw - foot.yaw) * min(share, 0.2 + foot.lying.value)
    x, z = mix(foot.point[0], x, share), mix(foot.point[2], z, share)
    foot.point = foot.start = foothold(now, x, z, foot.yaw, foot.point)
    foot.support = foot.point[1]
    if not foot.lying.value:
        foot.lies, foot.planted, foot.done = False, True, 1


def _repose(now: StepContext, leg: int) -> Repose:
    limb = now.plan.legs[leg]
    kind = ((HOCKS, STIFLES), (ELBOWS, KNEES))[leg in FORE][limb.bends > 0.0]
    repose = kind[limb.side != now.actor.sprawl_side]
    if kind is ELBOWS and (over := now.plan.chest_roll / PAWS_OVER) < 1.0:
        return repose._replace(paw=mix(0.6 * limb.lying_tip, repose.paw, over**2), roll=repose.roll * over**2)
    return repose


def laid_over(now: StepContext, leg: int, standing: Ankle) -> Ankle:
    """On the way from its sole to its side, a paw turns out and rolls about its pastern."""
    foot, limb, side = now.actor.feet[leg], now.plan.legs[leg], now.actor.sprawl_side
    repose, gone = _repose(now, leg), foot.lying.value
    _, (x, z), yaw = _resting_place(now, leg, repose)
    rolling = from_euler(foot.yaw + gone * wrap(yaw - foot.yaw), 0.0, side * gone * repose.roll)
    turn = multiply(rolling, from_euler(-foot.yaw))
    early = gone * (2.0 - gone)
    pastern = multiply(turn, slerp(standing[1], from_euler(foot.yaw, -FLAT), early))
    paw = multiply(turn, slerp(standing[2], from_euler(foot.yaw, repose.paw), gone))
    floor, uneven = now.actor.floors[leg in HIND][0], UNEVEN * now.plan.leg_scale
    floor = clamp(now.terrain.height(x, z, limb.paw_radius), floor - uneven, floor + uneven)
    x, y, z = sub((x, floor + limb.paw_radius * sin(repose.roll), z), foot.point)
    # It rises before it travels, and has arrived as it comes down. An elbow has no room to fold until the chest is up.
    out = smoothstep((early - 0.12) / 0.88) if leg in FORE else smoothstep(gone)
    skim = SKIM * (limb.upper + limb.lower + limb.pastern + limb.sole)
    foot.rocked = out * x, y * sin(gone * pi / 2) + skim * sqrt(max(sin(pi * gone), 0.0)), out * z
    middle = add(foot.target, rotate(paw, (0.0, limb.sole, 0.0)))
    return add(middle, rotate(pastern, (0.0, limb.pastern, 0.0))), pastern, paw


def leg_plane(now: StepContext, leg: int, pelvis: Quat, splay: float) -> tuple[Quat, float]:
    """A rotation whose X is a hind leg's hinge, and its splay. The legs lie over before the pelvis does."""
    side, gone = now.actor.sprawl_side, smoothstep(1.3 * now.actor.feet[leg].lying.value)
    roll = side * HINGE_ROLLS[now.plan.legs[leg].side != side] - rolled(now, HIND)
    return multiply(pelvis, from_euler(0.0, 0.0, roll * gone)), splay * (1.0 - gone)


def _resting_place(now: StepContext, leg: int, repose: Repose) -> tuple[Spot, Spot, float]:
    """Where on the floor the wrist and the contact point are, and the way that the pastern runs."""
    actor, plan, side, limb = now.actor, now.plan, now.actor.sprawl_side, now.plan.legs[leg]
    way = side * (actor.fores_aside if leg in FORE else 1.0)
    left, ahead, yaw = lying_girdle(now, leg in FORE)
    roll = side * (plan.chest_roll if leg in FORE else plan.hip_roll)
    root_x, root_y = beside(0.0, 0.0, -roll, limb.root_aside, limb.root_up)
    girdle = plan.chest_radius + 0.5 * plan.propped * (not plan.has_fore_knees) if leg in FORE else plan.flank
    drop = girdle + root_y - limb.paw_radius
    out = sqrt(max((repose.extension * (limb.upper + limb.lower)) ** 2 - drop**2, 0.0))
    wrist = beside(
        left, ahead, yaw, root_x + out * sin(way * repose.aside), limb.root_ahead + out * cos(way * repose.aside)
    )
    yaw += way * repose.pastern
    paw = beside(
        *wrist, yaw, side * limb.sole * cos(repose.paw) * sin(repose.roll), limb.pastern + limb.sole * sin(repose.paw)
    )
    wrist, paw = (beside(actor.x, actor.z, actor.heading, *spot) for spot in (wrist, paw))
    return wrist, paw, actor.heading + yaw
