"""Puts a measure into a sentence that says what happened, and to whom."""

import re
from dataclasses import dataclass

from rigproof.findings import Finding, quantity
from rigproof.perform.scene import Scene

CHAINS = {"dog": "dog leg chains", "person": "chains of a person"}
_SHARED = {"LowerArm": "elbow", "Hand": "wrist", "UpperLeg": "thigh"}
JOINTS = {  # by body: the everyday word for a role, where it is not the role's own name
    "dog": _SHARED
    | {"UpperArm": "upper foreleg", "Fingers": "forepaw", "_fore": "forepaw"}
    | {"LowerLeg": "stifle", "Foot": "hock", "Toes": "hind paw", "_hind": "hind paw"},
    "person": _SHARED | {"UpperArm": "upper arm", "LowerLeg": "knee", "Foot": "ankle", "Toes": "foot"},
}


@dataclass(frozen=True)
class Proof:
    """Its sentences may use {amount}, {limit}, {when}, {who} and {part}, and whatever else the proof supplies."""

    id: str
    unit: str
    passes: str
    fails: str
    cure: str
    at_least: bool = False  # the measure must be above its limit

    def finding(
        self, scene: Scene, measured: float, limit: float, frame: int | None, node: int | None, **words: object
    ) -> Finding:
        passed = measured > limit if self.at_least else measured <= limit
        who, part = ("", "") if node is None else called(scene, node)
        words |= {
            "amount": quantity(measured, self.unit, None if passed else limit),
            "limit": quantity(limit, self.unit),
        }
        words |= {"when": f"{(frame or 0) * scene.dt:.2f} s", "who": who, "part": part}
        message = (self.passes if passed else self.fails).format_map(words)
        return Finding(
            self.id,
            "pass" if passed else "fail",
            message[0].upper() + message[1:],
            float(measured),
            float(limit),
            self.unit,
            "" if passed else self.cure,
            frame,
            None if node is None else scene.names[node],
        )


def called(scene: Scene, node: int) -> tuple[str, str]:
    """A node's owner and the node itself in words: "the dog", "the dog's left elbow"."""
    for name, player in scene.players.items():
        if node in player.nodes:
            role = scene.plans[name].bones.names[node - player.nodes[0]]
            side, joint = re.findall(r"^(left|right|)(\D*)", role)[0]
            words = JOINTS[player.body].get(joint, joint.strip("_").lower())
            return with_article(name), f"{with_article(name)}'s {side} {words}".replace("  ", " ")
    name = next(name for name, prop in scene.props.items() if node in (prop.node, prop.handle))
    return with_article(name), with_article(name)


def with_article(name: str) -> str:
    return f"the {name}" if name.islower() else name
