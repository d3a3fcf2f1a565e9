"""Down on one knee: one foot steps back onto its toes, the other ahead, and the hips sink between them."""

from math import hypot, sqrt

from rigproof.maths.easing import mix
from rigproof.maths.vectors import Vec, add, rotate
from rigproof.perform.biped.feet import homes
from rigproof.perform.locomotion.context import StepContext

FEET_FIRST = 0.15  # the fraction of the time for which the hips wait for the feet to step
RISEN = 0.3  # of the way down: above it, the feet of someone who gets up come together again
KNEE_DOWN = 0.97


def take_knee(now: StepContext, over: float) -> None:
    actor, kneels = now.actor, now.goals.posture == "kneel"
    if not (kneels or actor.knee):
        return
    was = actor.knee
    is_up = not (actor.rear.value or actor.paws_out.value)
    if kneels and not was and is_up:
        actor.knee = now.goals.knee
    down = kneels and actor.knee == now.goals.knee and is_up
    wait = FEET_FIRST * over * down
    actor.kneel = actor.kneel.towards(float(down), over - wait if down else 0.8 * over, now.dt, wait)
    part = "leftLowerLeg" if was > 0 else "rightLowerLeg"
    now.report_weight(part, actor.kneel.value * (actor.kneel.value > KNEE_DOWN), over)
    apart = down or (actor.apart and actor.kneel.value > RISEN)
    if apart != actor.apart:  # the homes jump, so that each foot takes one whole step
        actor.apart = apart
        actor.homes = homes(now)
    if not (down or actor.kneel.value):
        actor.knee = 0


def kneeling_height(now: StepContext, x: float, z: float, standing: float, ankles: list[Vec]) -> float:
    """Of hips at x, z, on their way to where a thigh and a shin put the knee on the floor."""
    actor, leg = now.actor, int(now.actor.knee < 0)
    limb, ankle = now.plan.legs[leg], ankles[leg]
    hip = add((x, 0.0, z), rotate(actor.rotations[0], now.plan.bones.offsets[limb.nodes.root]))
    knee = actor.feet[leg].support + now.plan.kneecap
    shin = sqrt(max(limb.lower**2 - (ankle[1] - knee) ** 2, 0.0))
    thigh = min(abs(hypot(hip[0] - ankle[0], hip[2] - ankle[2]) - shin), 0.85 * limb.upper)
    return mix(standing, knee + sqrt(limb.upper**2 - thigh**2) - hip[1], actor.kneel.value)
