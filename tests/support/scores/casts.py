"""Generated characters to cast in a score, and a folder of them in memory."""

from dataclasses import replace
from functools import cache

import numpy as np

from rigproof.errors import InputError
from rigproof.examples.characters import example_characters
from rigproof.examples.clips import as_centimetre_bvh, walk
from rigproof.formats.gltf import write_glb
from support.characters.rig_families import creature, humanoid, rig_of

HOUND = """Hips - 0,.56,-.25:.09; Spine1 ^ 0,.57,-.08:.1; Spine2 ^ 0,.57,.08:.11; Chest ^ 0,.56,.2:.11
Neck ^ 0,.62,.3:.05; Head ^ 0,.74,.44:.06; Nose ^ 0,.7,.6:.03
Tail1 Hips 0,.6,-.35:.02; Tail2 ^ 0,.55,-.48:.02; Tail3 ^ 0,.47,-.6:.02; Tail4 ^ 0,.42,-.7:0 0
Thigh.{} Hips .07,.52,-.26:.04; Shin.{} ^ .07,.34,-.17:.03; Hock.{} ^ .07,.18,-.32:.02; Toes.{} ^ .07,.025,-.3:.025
Toes_end.{} ^ .07,.025,-.26:0 0
UpperArm.{} Chest .07,.5,.26:.035; Forearm.{} ^ .07,.33,.18:.025; Wrist.{} ^ .07,.11,.2:.02
Paw.{} ^ .07,.025,.21:.025; Paw_end.{} ^ .07,.025,.25:0 0"""
PONY = """Body - 0,.5,0:.15; Withers ^ 0,.52,.2:.13; Neck ^ 0,.6,.3:.06; Head ^ 0,.76,.44:.05; Nose ^ 0,.66,.58:.035
Rump Body 0,.52,-.2:.14; Tail1 ^ 0,.58,-.36:.025; Tail2 ^ 0,.5,-.46:.035; Tail3 ^ 0,.3,-.48:0 0
Thigh.{} Body .09,.43,-.22:.05; Shin.{} ^ .09,.25,-.28:.025; Foot.{} ^ .09,.035,-.25:.035
Foot_end.{} ^ .09,.035,-.23:0 0
UpperArm.{} Body .09,.39,.22:.04; Forearm.{} ^ .09,.21,.22:.025; Hand.{} ^ .09,.035,.22:.035
Hand_end.{} ^ .09,.035,.24:0 0"""  # one bone carries its legs, which bend at the knee and the hock
MASTIFF = """Hips - 0,.48,-.32:.15; Spine1 ^ 0,.48,-.1:.17; Spine2 ^ 0,.48,.1:.18; Chest ^ 0,.47,.28:.17
Neck ^ 0,.52,.4:.1; Head ^ 0,.6,.55:.11; Nose ^ 0,.55,.76:.05
Tail1 Hips 0,.58,-.44:.03; Tail2 ^ 0,.7,-.5:.03; Tail3 ^ 0,.8,-.45:.025; Tail4 ^ 0,.82,-.35:0 0
Thigh.{} Hips .13,.42,-.32:.06; Shin.{} ^ .13,.27,-.25:.04; Hock.{} ^ .13,.14,-.37:.03; Toes.{} ^ .13,.03,-.35:.03
Toes_end.{} ^ .13,.03,-.31:0 0
UpperArm.{} Chest .14,.42,.32:.05; Forearm.{} ^ .14,.26,.28:.035; Wrist.{} ^ .14,.09,.3:.03
Paw.{} ^ .14,.03,.31:.03; Paw_end.{} ^ .14,.03,.35:0 0"""  # long and wide, with a big head and a tail over its back
STIFF_ARMS = """Hips - 0,.9,0:.14; Chest ^ 0,1.2,0:.14; Head ^ 0,1.55,0:.11; Arm.{} Chest .2,1.35,0:.04
Arm_end.{} ^ .7,1.35,0:0 0; Thigh.{} Hips .1,.85,0:.07; Shin.{} ^ .1,.47,.02:.05; Foot.{} ^ .1,.04,0:.04
Foot_end.{} ^ .1,.04,.14:0 0"""
PEG_LEGS = """Hips - 0,.6,0:.15; Chest ^ 0,.9,0:.15; Head ^ 0,1.2,0:.12; UpperArm.{} Chest .2,1,0:.05
Leg.{} Hips .1,.55,0:.06; Leg_end.{} ^ .1,.06,0:0 0"""


def bow(frames=45):
    """A clip in which the walker of the examples stands still, and bows from the hips."""
    skeleton, clip = walk()
    rotations = np.tile(skeleton.rotations, (frames, 1, 1))
    half = 0.3 * np.sin(np.linspace(0, np.pi, frames)) ** 2
    rotations[:, skeleton.names.index("Spine"), ::3] = np.column_stack([np.sin(half), np.cos(half)])
    translations = np.tile(skeleton.translations, (frames, 1, 1))
    return as_centimetre_bvh(skeleton, replace(clip, translations=translations, rotations=rotations))


MADE = {
    "ada.glb": lambda: write_glb(humanoid("mixamo").model),
    "flat.glb": lambda: write_glb(humanoid("flat").model),
    "hound.glb": lambda: write_glb(rig_of(HOUND, "quadruped").model),
    "pony.glb": lambda: write_glb(rig_of(PONY, "quadruped").model),
    "mastiff.glb": lambda: write_glb(rig_of(MASTIFF, "quadruped").model),
    "stiff.glb": lambda: write_glb(rig_of(STIFF_ARMS).model),
    "pegs.glb": lambda: write_glb(rig_of(PEG_LEGS).model),
    "fish.glb": lambda: write_glb(creature("fish").model),
    "spider.glb": lambda: write_glb(creature("spider").model),
    "courier.glb": lambda: example_characters()["courier.glb"],
    "toppled.glb": lambda: example_characters()["courier_toppled.glb"],
    "walk.bvh": lambda: as_centimetre_bvh(*walk()),
    "bow.bvh": bow,
}


@cache
def made(path):
    if path not in MADE:
        raise InputError("score.json", f'it refers to "{path}", which is missing', "Put that file beside it.")
    return MADE[path]()


def folder(files):
    """A fetch of these files, by path, and of those that are `MADE`."""
    return lambda path: files[path] if path in files else made(path)
