"""The events of a foot that comes down. A step is heard once, as the first part of the foot meets the floor."""

from rigproof.perform.actor.body_plan import LimbPlan
from rigproof.perform.actor.state import Foot
from rigproof.perform.locomotion.context import StepContext


def report_heel(now: StepContext, limb: LimbPlan, foot: Foot, is_down: bool, strength: float) -> None:
    """Of a foot that is not planted."""
    if is_down and not foot.on:
        now.report(limb.name, "touch", "floor", now.plan.locomotion.sounds[0], strength)
        foot.on = "floor"
    elif foot.on == "floor" and not is_down:
        now.report(limb.name, "lift", "floor")
        foot.on = ""


def report_plant(now: StepContext, limb: LimbPlan, foot: Foot, strength: float, scrabbles: bool = False) -> None:
    if foot.on:
        now.report(limb.name, "plant", "floor")
    else:
        now.report(limb.name, "plant", "floor", now.plan.locomotion.sounds[scrabbles], strength)
    foot.on = ""
