"""The example biped in other builds, and clips in which its hands meet, for the tests of retargeting."""

from dataclasses import replace
from functools import cache

import numpy as np

from rigproof.examples.characters import biped
from rigproof.formats.gltf import write_glb
from rigproof.formats.input_file import InputFile
from rigproof.formats.roster import Expected
from rigproof.jobs.check import examine_file
from rigproof.maths.easing import smoothstep
from rigproof.model import Capsule, Model, mesh_of
from rigproof.retarget.source import analyse
from rigproof.retarget.target import prepare
from rigproof.rig.posed import ClipWriter, Posed
from rigproof.rig.reach import reach_limb

FRAMES, FPS = 31, 30.0
BUILDS = {
    "plain": {},
    "broad": {"shoulders": 0.07},
    "stout": {"belly": 0.28},
    "big head": {"head": 0.3},
    "short arms": {"shoulders": 0.16, "arms": 0.4},
}


@cache
def figure_file(build):
    return write_glb(_model(**BUILDS[build]))


@cache
def figure(build):
    return examine_file(InputFile(figure_file(build), "figure.glb"), Expected()).character


@cache
def target_of(build):
    return prepare(figure(build).rig, figure(build).rest)


def _model(shoulders=0.0, arms=1.0, belly=0.0, head=0.0):
    """`shoulders` is metres farther out, `arms` a factor, and `belly` and `head` are the radii of added balls."""
    model = biped("#3f8f8a")
    names, offsets, solids = model.skeleton.names, model.skeleton.translations.copy(), []
    for node, name in enumerate(names):
        offsets[node] *= arms if name.startswith(("LowerArm", "Hand")) else 1.0
        offsets[node, 0] += np.sign(offsets[node, 0]) * shoulders * name.startswith("UpperArm")
    for solid in model.solids:
        is_arm = names[solid.node].startswith(("UpperArm", "LowerArm"))
        solids.append(replace(solid, end=tuple(np.multiply(solid.end, arms))) if is_arm else solid)
    for name, centre, radius in (("Spine", (0, 0.02, 0), belly), ("Head", (0, head, 0), head)):
        solids += [Capsule(names.index(name), centre, centre, radius, radius, "#888888")] * bool(radius)
    skeleton = replace(model.skeleton, translations=offsets)
    return Model(skeleton, (mesh_of("Figure", solids, skeleton),))


# Where the left wrist goes, and whether the right one mirrors it.
GESTURES = {
    "clap": ((0.06, 1.22, 0.33), True),
    "high clap": ((0.06, 1.7, 0.22), True),
    "hand on hip": ((0.19, 1.09, 0.0), False),
    "arms down": ((0.25, 0.87, 0.0), True),
    "arms up": ((0.24, 1.85, 0.05), True),
}


@cache
def gesture_clip(name):
    """The plain figure stands, and takes its hands from rest to their place, holds them there, and back."""
    bones, (place, mirrored) = target_of("plain").bones, GESTURES[name]
    still = {each: np.tile(np.eye(3), (FRAMES, 1, 1)) for each in bones.by_name}
    posed = Posed(bones, still, np.tile((0.0, 0.89, 0.0), (FRAMES, 1)))
    weight = smoothstep(np.interp(np.arange(FRAMES), (0, 9, 21, 30), (0.0, 1.0, 1.0, 0.0)))[:, None]
    for role, side in (("leftHand", 1), ("rightHand", -1))[: 1 + mirrored]:
        rest, bow = posed.end(role), weight * (1 - weight) * (0.0, 0.0, 1.0 * (name == "arms up"))
        reach_limb(posed, role, rest + (np.multiply(place, (side, 1, 1)) - rest) * weight + bow)
        posed.put(role, posed.rotations[role.replace("Hand", "LowerArm")])
    return ClipWriter().write(posed, name, FPS)[0]


@cache
def gesture(name):
    plain = target_of("plain")
    return analyse(plain.rig, gesture_clip(name)).with_touches(plain.shape)
