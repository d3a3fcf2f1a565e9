"""Keeps a goal on the body or the prop that it is attached to, within the tick in which that moves."""

from collections.abc import Mapping
from dataclasses import replace

from rigproof.maths.vectors import ZERO, Vec, add, along, distance, rotate
from rigproof.perform.actor.goals import MUZZLE, Attachment, LimbGoal
from rigproof.perform.locomotion.context import PARTED_M, TOUCH_M, StepContext
from rigproof.perform.sampling import place_of, put_end_at
from rigproof.perform.scene import Scene
from rigproof.perform.touch.meeting import meeting_point, shake
from rigproof.perform.touch.surface import on_surface, shapes_about

NEAR_M = 0.03  # between two that meet, of which one may have moved in this tick and the other not yet
FLAT_EARS = -1.45  # as `Goals.ears`: farther back than a dog pins them by itself
HIGH_FIVE = 0.4  # metres before `scale` above a handshake
SHAKE_AFTER_SECONDS = 0.1
LEVEL_PALMS = {"up": (0.0, -1.0, 0.0), "down": (0.0, 1.0, 0.0)}  # as `LimbGoal.normal`

Everyone = Mapping[str, StepContext]


def attach(scene: Scene, now: StepContext, everyone: Everyone) -> None:
    """Move the points of an actor's attached goals to where the others are now."""
    moved = {
        limb: _attached(scene, now, limb, goal, goal.on, everyone) for limb, goal in now.goals.limbs.items() if goal.on
    }
    if moved:
        now.goals = now.goals.but(limbs={**now.goals.limbs, **moved})


def follows_a_limb(now: StepContext, everyone: Everyone) -> bool:
    """Is one of its goals on another's arm, which is posed after every trunk? Two that meet follow neither."""
    ons = (goal.on for goal in now.goals.limbs.values() if goal.on and not goal.on.meets)
    return any(on.name in everyone and _is_on_an_arm(everyone[on.name], on.part) for on in ons)


def keep_paws(now: StepContext) -> None:
    """A leg is posed with its trunk, before what it touches has moved. Put a paw that had arrived back on that."""
    for limb, foot in zip(now.plan.legs, now.actor.feet, strict=True):
        goal, touches = now.goals.limbs.get(limb.name), ""
        if foot.held and foot.done == foot.steps and goal and goal.point and goal.take == foot.take:
            if goal.on and distance(foot.end, foot.point) < TOUCH_M and goal.point[1] > foot.support:
                put_end_at(now.plan, now.actor, limb, goal.point)
                foot.point, foot.end = goal.point, place_of(now.plan, now.actor, limb.nodes.end)
            touches = goal.touches if distance(foot.end, goal.point) < (PARTED_M if foot.on else TOUCH_M) else ""
        if touches != foot.on:  # a paw's "release" is a step that was forced on it
            now.report(limb.name, *(("touch", touches, "pat", 0.15) if touches else ("lift", foot.on)))
            foot.on = touches


def _is_on_an_arm(other: StepContext, part: str) -> bool:
    return any(arm.nodes.root < other.plan.roles[part] <= arm.nodes.end for arm in other.plan.arms)


def _attached(
    scene: Scene, now: StepContext, limb: str, goal: LimbGoal, on: Attachment, everyone: Everyone
) -> LimbGoal:
    if on.name in now.props:
        prop, state = now.props[on.name], now.prop_states[on.name]
        return replace(goal, point=add(prop.locate(state), rotate(prop.rotations(state)[0], on.offset)))
    other = everyone[on.name]
    if on.meets:
        return _meeting(now, limb, goal, other, on.part)
    if on.part in ("head", "neck") and on.on_skin:  # a dog lays its ears back under a hand
        other.goals = other.goals.but(ears=FLAT_EARS)
    node = other.plan.roles[on.part]
    turn = other.actor.rotations[node]
    point, way = add(place_of(other.plan, other.actor, node), rotate(turn, on.offset)), rotate(turn, on.way)
    if on.on_skin:
        point = on_surface(shapes_about(scene, on.name, other.actor, on.part), point, way, other.plan.scale)
    return replace(goal, point=along(point, way, on.lift), normal=None if way == ZERO else way)


def _meeting(now: StepContext, limb: str, goal: LimbGoal, other: StepContext, part: str) -> LimbGoal:
    """It touches only while the other is there too."""
    x, y, z = meeting_point(now, limb, other, part)
    hands = [each.actor.hands[name == "right_hand"] for each, name in ((now, limb), (other, part)) if "_hand" in name]
    answer = other.goals.limbs.get(part)
    is_answered = bool(answer and answer.on and answer.on.name == now.name)
    if len(hands) == 2 and goal.palm == "in":
        y += shake(now.time - max(hand.touched_at for hand in hands) - SHAKE_AFTER_SECONDS)
    if len(hands) == 2 and goal.palm == "forward":
        y += HIGH_FIVE * min(now.plan.scale, other.plan.scale)
    is_there = is_answered and distance(_end_of(other, part), _end_of(now, limb)) < NEAR_M
    return replace(goal, point=(x, y, z), normal=LEVEL_PALMS.get(goal.palm), touches=other.name if is_there else "")


def _end_of(now: StepContext, limb: str) -> Vec:
    if limb == MUZZLE:
        return now.actor.muzzle.end
    return place_of(now.plan, now.actor, now.plan.roles[limb])
