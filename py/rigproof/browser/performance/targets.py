"""What can be dragged in a scene, and what each thing is called."""

from typing import Literal, NamedTuple

from rigproof.perform.actor.body_plan import LimbPlan
from rigproof.perform.scene import Scene

POLE = "pole"  # one handle, for the limb that was last touched: one for each limb would clutter the picture

# The first two paws are a diagonal pair, so both can be lifted at once.
_ORDER = ("left_fore", "right_hind", "right_fore", "left_hind", "left_hand", "right_hand")
_ENDS = {"fore": "forepaw", "hind": "hind paw", "hand": "hand"}
_MIDDLES = {"fore": "elbow", "hind": "knee", "hand": "elbow"}


class Handling(NamedTuple):
    """How the scene offers one kind of body."""

    prefix: str  # of the names of its body and gaze targets
    body_handle: str  # the role at whose height its body is dragged
    down: Literal["lie", "sit"]  # the posture in which it rests


HANDLING = {"dog": Handling("", "spine", "lie"), "person": Handling("person_", "chest", "sit")}


class Target(NamedTuple):
    actor: str
    kind: Literal["paw", "hand", "body", "gaze", "muzzle"]
    part: str  # a limb's name, "body", "gaze" or "muzzle"
    label: str
    pole_label: str = ""
    limb: LimbPlan | None = None


def targets_of(scene: Scene) -> dict[str, Target]:
    """By name, dogs first. The first dog's and the first person's have the same names in every film."""
    targets: dict[str, Target] = {}
    for body, handling in HANDLING.items():
        actors = [name for name, plan in scene.plans.items() if plan.body == body]
        for actor in actors:
            for target in _own_targets(scene, actor, alone=len(actors) == 1):
                bare = target.part if target.limb else handling.prefix + target.part
                targets[bare if actor == actors[0] else f"{actor}.{target.part}"] = target
    return targets


def _own_targets(scene: Scene, actor: str, alone: bool) -> list[Target]:
    plan, owner = scene.plans[actor], f"{actor[:1].upper()}{actor[1:]}’s"
    targets = []
    for limb in sorted(plan.reaching_limbs, key=lambda limb: _ORDER.index(limb.name)):
        side, end = limb.name.split("_")
        which = side.capitalize() if alone else f"{owner} {side}"
        labels = f"{which} {_ENDS[end]}", f"{owner} {side} {_MIDDLES[end]}"
        targets.append(Target(actor, "hand" if plan.arms else "paw", limb.name, *labels, limb))
    nose = [Target(actor, "muzzle", "muzzle", f"{owner} nose")] if plan.neck_rise else []
    return [
        *targets,
        Target(actor, "body", "body", f"{owner} body"),
        Target(actor, "gaze", "gaze", f"{owner} gaze"),
        *nose,
    ]
