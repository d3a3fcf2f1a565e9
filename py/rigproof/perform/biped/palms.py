"""A palm that lies on a body or a rail."""

from rigproof.maths.vectors import FORWARD, Quat, along, distance, from_euler, reject, rotate, scale, sub, unit
from rigproof.perform.actor.body_plan import LimbPlan
from rigproof.perform.actor.goals import LimbGoal
from rigproof.perform.actor.state import Hand
from rigproof.perform.locomotion.context import PARTED_M, TOUCH_M, StepContext
from rigproof.perform.stage.prop import hand_rotation


def laid_on(now: StepContext, hand: Hand, goal: LimbGoal) -> Quat:
    """The fingers go on in the way of the forearm, as far as the surface allows; or up, on one that faces the arm."""
    assert goal.point
    assert goal.normal
    arm, ahead = unit(sub(goal.point, hand.shoulder)), rotate(from_euler(now.actor.heading), FORWARD)
    forearm = along(along(arm, ahead, 0.4), (0.0, 1.0, 0.0), 0.6)
    fingers = along(goal.fingers, forearm, 0.35) if goal.fingers else forearm
    return hand_rotation(unit(reject(fingers, goal.normal), ahead), scale(goal.normal, -1.0))


def keep_touch(now: StepContext, limb: LimbPlan, hand: Hand) -> None:
    """Begin or end the contact of a reach with what its goal names, and report that."""
    goal = now.goals.limbs[limb.name]
    on = goal.touches if distance(hand.end, hand.point) < (PARTED_M if hand.on else TOUCH_M) else ""
    if on == hand.on:
        return
    if hand.on:
        now.report(limb.name, "release", hand.on)
    if on and goal.fingers:
        now.report(limb.name, "grip", on, "hand", 0.3)
    elif on:
        now.report(limb.name, "touch", on, "rustle" if goal.manner == "stroke" else "pat", 0.25)
    hand.on, hand.touching, hand.touched_at = on, bool(on), now.time if on else hand.touched_at
