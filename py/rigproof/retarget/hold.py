"""The two-handed hold baked into a clip: the legs and hips play on, and the chest, head and arms keep the aim."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from rigproof.character.character import Character
from rigproof.character.hold.arms import CannotHoldError, stage_rig
from rigproof.character.hold.fitting import fit_hold
from rigproof.character.hold.hold import Holder
from rigproof.character.hold.prop import RIFLE
from rigproof.character.hold.sockets import described_prop
from rigproof.contacts.grounding.curves import Curves
from rigproof.errors import InputError, suggest
from rigproof.maths.arrays import Floats
from rigproof.maths.easing import smoothstep
from rigproof.maths.quaternions import from_axis_angle, to_matrix
from rigproof.maths.transforms import UP
from rigproof.retarget.source import Source
from rigproof.rig.bones import Bones
from rigproof.rig.motion import blended
from rigproof.rig.posed import Posed

AHEAD_DEG = 60.0  # a body that never turns farther from its front aims straight ahead, as a game expects
LEVEL_DEG = (55.0, 95.0)  # of the hips from upright: from where the aim is level to where it goes with the chest
STEADY_SECONDS = 0.4  # each way: the aim does not sway with the stride


@dataclass(frozen=True, eq=False)
class Hold:
    """Fitted to one character. It can be pickled."""

    holder: Holder
    rotations: Mapping[str, Floats]  # (3, 3), from rest, of the chest and every bone that it carries, aiming ahead


def fit_prop(character: Character, bones: Bones, name: str) -> Hold:
    """`name` is the rifle's, or that of the prop in the character's sidecar. Raises InputError."""
    file = character.document.file
    try:
        props = {each.name.casefold(): each for each in (RIFLE, described_prop(character, stage_rig(character)))}
        if (prop := props.get(name.strip().casefold())) is None:
            cure = f"{suggest(name, list(props))} Describe any other as `prop` in its NAME.rig.json."
            raise InputError(file, f'it has no prop called "{name}"', cure)
        holder = fit_hold(character, prop)
    except CannotHoldError as reason:
        raise InputError(file, f"it cannot hold the {name}", str(reason)) from None
    names = [each for each in bones.below(bones.chest) if each not in bones.twists]
    if bones.chest == "hips":
        names = [each for each in names if not each.endswith(("Leg", "Foot", "Toes"))]
    nodes, into_body = [bones[each].node for each in names], bones.to_body[:3, :3]
    now, rest = (into_body @ world[nodes, :3, :3] for world in (holder.pose(0.0, 0.0).world, bones.rig.rest))
    left, _, right = np.linalg.svd(now @ np.linalg.pinv(rest))
    return Hold(holder, dict(zip(names, left @ right, strict=True)))


def hands_taken(source: Source) -> Source:
    """Without the contacts of its hands, which are on the prop instead."""
    work, bearings = source.footwork, source.bearings
    work = replace(work, supports={name: each for name, each in work.supports.items() if not name.endswith("Hand")})
    bearings = replace(bearings, others={name: each for name, each in bearings.others.items() if name in work.supports})
    return replace(source, footwork=work, bearings=bearings, touches=())


def take_aim(posed: Posed, hold: Hold, curves: Curves) -> None:
    """The bones of the spine share the turn from the clip's chest to the hold's. Then the hands go on the prop."""
    bones, chest = posed.bones, posed.bones.chest
    trunk, hips = (posed.rotations[name] @ bones[name].frame for name in (chest, "hips"))
    left = curves.smooth(trunk[..., 0] + hips[..., 0], STEADY_SECONDS)
    yaw = np.arctan2(-left[:, 2], left[:, 0])
    level = to_matrix(from_axis_angle(UP, yaw * (np.degrees(np.abs(yaw)).max() > AHEAD_DEG)))
    tilt_deg = np.degrees(np.arccos(np.clip(hips[:, 1, 1], -1.0, 1.0)))
    follows = curves.above(smoothstep(np.interp(tilt_deg, LEVEL_DEG, (0.0, 1.0))), STEADY_SECONDS / 2)
    aim = blended(trunk, level, np.clip(1 - follows, 0.0, 1.0))
    change, spine = aim @ hold.rotations[chest] @ posed.rotations[chest].mT, bones.chains["spine"].names
    for count, name in enumerate(spine, 1):
        posed.put(name, blended(posed.rotations[name], change @ posed.rotations[name], count / len(spine)))
    grip(posed, hold)


def grip(posed: Posed, hold: Hold) -> None:
    """Head, arms and fingers as they are in the hold, wherever the chest is."""
    aim = posed.rotations[posed.bones.chest] @ hold.rotations[posed.bones.chest].T
    for name, rotation in hold.rotations.items():
        posed.put(name, aim @ rotation)
