"""One clip put on one character."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from rigproof.contacts.events import Event
from rigproof.contacts.grounding.footfalls import footfalls
from rigproof.contacts.grounding.limbs import keep_on_ground
from rigproof.contacts.grounding.placing import copied
from rigproof.contacts.root_conversion import carried, carriers
from rigproof.maths.arrays import Floats, lengths
from rigproof.model import Clip
from rigproof.retarget.clearance import clear_limbs
from rigproof.retarget.hands import keep_touches
from rigproof.retarget.hold import Hold, grip, hands_taken, take_aim
from rigproof.retarget.source import Source
from rigproof.retarget.target import Target
from rigproof.rig.rig import Rig
from rigproof.rig.stretch import stretch_from
from rigproof.rig.twist import share_twist

Travel = Literal["keep", "in_place", "root_motion"]


@dataclass(frozen=True, eq=False)
class Retargeted:
    clip: Clip  # on the target's whole skeleton, with the source's name, rate and frames
    rotated: tuple[int, ...]  # the nodes whose rotations are to be keyed
    translated: tuple[int, ...]  # and those whose translations are
    events: tuple[Event, ...]  # each plant and lift. Positions are in metres with Y up
    speed: float  # metres a second over the ground: the mean of its root motion, or what it leaves out in place
    belt: Floats  # (frames, 3), in metres with Y up: add it to any path to have that path over the ground
    scale: float  # the target's leg over the source's
    floor: float  # the height of the ground, in metres
    hold: Hold | None = None  # that is baked into it


def refusal(source: Rig, target: Rig) -> str:
    """Why no clip of that body can be put on this one; empty if it can."""
    for rig, which in ((source, "the clip's body"), (target, "the character")):
        if rig.body == "other" or not rig.leg_length or "hips" not in rig.roles:
            return f"{which} is neither a biped nor a quadruped"
    return "" if source.body == target.body else f"the clip is of a {source.body} and the character is a {target.body}"


def retarget_clip(
    source: Source, target: Target, travel: Travel = "keep", *, raw: bool = False, hold: Hold | None = None
) -> Retargeted:
    """For a pair with no `refusal`. `raw` only copies rotations and scales the path of the hips, as engines do."""
    rig, work, heading, stretch = target.rig, source.footwork, target.bones.heading, np.eye(4)
    if even := target.even:  # a stretch keeps a still foot still, a level floor level, and what touches touching
        target, heading, stretch = even, even.bones.heading, stretch_from(even.rig, rig)
    source = hands_taken(source) if hold else source
    scene = copied(source.motion, source.bearings, target.bones, target.pads)
    posed, scale = scene.posed, scene.scale
    if not raw:
        if hold:
            take_aim(posed, hold, source.bearings.curves)
        keep_on_ground(scene)
        if hold:
            grip(posed, hold)  # again, as an arm may have been lifted off the floor
        keep_touches(posed, target.shape, source)
        clear_limbs(scene, target.shape, source, heading.T @ stretch[:3, :3] @ heading, arms=not hold)
        share_twist(posed)
    clip, transfer = target.writer.write(posed, source.clip.name, source.clip.fps)
    onto = (stretch[:3, :3] @ heading).T * scale
    root, belt, translated = source.root @ onto, source.belt @ onto, transfer.translated
    seconds = max(clip.frames - 1 - work.start, 1) / clip.fps
    speed = float(lengths(np.diff(root + belt, axis=0)).sum() / seconds)
    offset = {"keep": np.zeros_like(belt), "in_place": -root, "root_motion": belt}[travel]
    if root.any() or offset.any():
        clip = carried(rig, clip, offset, root + offset)
        translated = list(dict.fromkeys(translated + carriers(rig, clip)))
    events = footfalls(scene, offset, stretch)
    return Retargeted(
        clip, tuple(transfer.nodes), tuple(translated), events, speed, belt - offset, scale, target.floor, hold
    )
