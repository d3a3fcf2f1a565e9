"""Where a head points: at what it watches, into a turn, back over a shoulder, or idly about."""

from math import atan2, copysign, hypot

from rigproof.maths.easing import clamp, follow, wrap
from rigproof.maths.vectors import Vec
from rigproof.perform.locomotion.context import StepContext
from rigproof.perform.locomotion.idle import glance

BEHIND = 2.6  # radians: a place farther round than this is watched over the shoulder that the head is already at
TURN_LEAD = 0.9  # the fraction of the rest of a turn by which the head leads it
GLANCE_OVER = 0.5  # seconds
QUICKEST_SECONDS = 0.16  # of any turn of the head
TURN_OVER = 0.22  # seconds that the head takes to lead a quick turn


def turn_head(
    now: StepContext, eye: Vec, chest_yaw: float, most_yaw: float, rest_pitch: float, widest_glance: float
) -> None:
    """Move the head's yaw (from the chest) and its pitch (from level), and keep them within the neck's limits."""
    actor, goals = now.actor, now.goals
    yaw, pitch, over = TURN_LEAD * actor.turn_left, rest_pitch, goals.gaze_over
    if goals.look_back:
        yaw, pitch = goals.look_back * (most_yaw + 0.05), 0.08
    elif goals.gaze is not None:
        x, y, z = goals.gaze[0] - eye[0], goals.gaze[1] - eye[1], goals.gaze[2] - eye[2]
        yaw, pitch = wrap(atan2(x, z) - chest_yaw), clamp(atan2(y, hypot(x, z)), -0.95, 0.8)
        if abs(yaw) > BEHIND and abs(actor.head_yaw[0]) > 0.3:
            yaw = copysign(yaw, actor.head_yaw[0])
    elif abs(actor.turn_left) > 0.3 or abs(actor.turn_rate) > 0.5:
        over = min(over, TURN_OVER)
        yaw -= clamp(actor.turn_rate * 0.4 * over, -abs(yaw), abs(yaw))  # or the head would overshoot
    elif actor.waited:
        left, up = glance(now)
        yaw, pitch, over = widest_glance * left, pitch + 0.3 * widest_glance * up, GLANCE_OVER
    over = max(over, QUICKEST_SECONDS)
    angle, rate = follow(actor.head_yaw, clamp(yaw, -most_yaw - 0.05, most_yaw + 0.05), over, now.dt)
    actor.head_yaw = (angle, rate) if abs(angle) <= most_yaw else (copysign(most_yaw, angle), 0.0)
    actor.head_pitch = follow(actor.head_pitch, pitch, over, now.dt)
