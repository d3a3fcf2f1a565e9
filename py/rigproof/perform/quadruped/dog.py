"""The built-in dog, a shepherd. Lengths are metres for a dog 0.64 m at the withers."""

from dataclasses import replace
from math import cos, sin, sqrt

from rigproof.perform.actor.body_plan import (
    SIDES,
    BodyPlan,
    Bones,
    Gait,
    LimbNodes,
    LimbPlan,
    Locomotion,
    NeckRise,
    Run,
    Scales,
    Tail,
)
from rigproof.perform.quadruped.dog_solids import dog_solids
from rigproof.perform.quadruped.posture import homes
from rigproof.perform.quadruped.shoulder import BLADE_AT_REST
from rigproof.perform.quadruped.step import step_quadruped
from rigproof.perform.score.score import Actor

HEIGHT = 0.64
SPINE_HEIGHT = 0.505  # of the chest's middle
CHEST_RADIUS = 0.135
PELVIS_RADIUS = 0.10
SPINE = 0.425  # from the pelvis' middle to the chest's
SCAPULA = 0.11
NECK = 0.19
PAW_RADIUS = 0.026
GALLOP = (0.0, 0.58, 0.12, 0.45)  # when each leg lands: left hind, right hind, right fore, left fore, a rotary gallop
QUICKEST_CAST_STEP = 0.15  # seconds
TAIL_LINKS = 7
TAIL_LINK = 0.058
TAIL_RADIUS = 0.036  # at its thickest
TAIL_AT_EASE = (-0.55, -0.9, -1.1, -1.12, -1.0, -0.75, -0.45)
NECK_AT_EASE = 0.45


def dog_plan(actor: Actor) -> BodyPlan:
    shape = actor.proportions
    scale = (actor.height or HEIGHT) / (SPINE_HEIGHT * shape.legs + CHEST_RADIUS * shape.girth)
    return dog_sized(Scales(scale, *(scale * factor for factor in (shape.legs, shape.body, shape.girth, shape.head))))


def dog_sized(scales: Scales) -> BodyPlan:
    scale, leg, trunk, girth, head = scales
    bones = Bones()
    bones.add("hips", None, (0.0, 0.0, 0.0))
    bones.add("spine", "hips", (0.0, 0.0, SPINE / 2 * trunk))
    bones.add("chest", "spine", (0.0, 0.0, SPINE / 2 * trunk))
    bones.add("neck", "chest", (0.0, 0.045 * girth, 0.06 * girth))
    bones.add("head", "neck", (0.0, 0.0, NECK * scale))
    bones.add("muzzle", "head", (0.0, -0.025 * head, 0.225 * head))
    bones.add("chin", "head", (0.0, -0.063 * head, 0.135 * head))
    for side, sign in SIDES:
        bones.add(f"{side}Ear", "head", (sign * 0.043 * head, 0.05 * head, 0.005 * head))
    bones.add("eyelids", "head", (0.0, 0.026 * head, 0.08 * head))
    bones.add("tail0", "hips", (0.0, 0.04 * girth, -0.08 * girth))
    for link in range(1, TAIL_LINKS):
        bones.add(f"tail{link}", f"tail{link - 1}", (0.0, 0.0, -TAIL_LINK * scale))
    legs = []
    for side, sign in SIDES:
        legs += [_hind_leg(bones, side, sign, scale, leg, girth), _fore_leg(bones, side, sign, scale, leg, girth)]
    return BodyPlan(
        body="dog",
        step=step_quadruped,
        homes=homes,
        solids=dog_solids,
        scale=scale,
        leg_scale=leg,
        trunk_scale=trunk,
        girth_scale=girth,
        head_scale=head,
        bones=bones,
        roles=bones.roles(),
        middle="spine",
        legs=tuple(legs),
        locomotion=_locomotion(scale, leg, trunk, nose=0.06 * girth + NECK * scale + 0.235 * head),
        hip_height=(SPINE_HEIGHT - 0.02) * leg,
        seat_height=(PELVIS_RADIUS + 0.012) * girth,
        chest_height=SPINE_HEIGHT * leg,
        pelvis_radius=PELVIS_RADIUS * girth,
        chest_radius=CHEST_RADIUS * girth,
        spine=SPINE * trunk,
        neck=NECK * scale,
        neck_rise=NeckRise(-0.80, 0.74, lowest_lying=-0.94),
        neck_at_ease=NECK_AT_EASE,
        head_radius=0.08 * head,
        shoulder_blade=SCAPULA * girth,
        shoulder_up=(0.085 - SCAPULA * cos(BLADE_AT_REST)) * girth,
        shoulder_ahead=SCAPULA * sin(BLADE_AT_REST) * girth,
        propped=0.012 * leg,
        lying_fores=0.06 * girth + NECK * scale + 0.115 * head,  # under the chin
        lying_hinds=0.125 * leg,
        tail=Tail(TAIL_LINKS, TAIL_LINK * scale, TAIL_RADIUS * scale, TAIL_AT_EASE),
    )


def for_a_character(locomotion: Locomotion, scale: float) -> Locomotion:
    """A character's legs stand straighter than the built-in's, and would snap in its quickest steps."""
    quickest = max(locomotion.swing[0], QUICKEST_CAST_STEP * scale**0.3)
    turn_rate = locomotion.turn_rate / sqrt(max(scale, 1.0))
    return replace(locomotion, swing=(quickest, locomotion.swing[1]), turn_rate=turn_rate)


def _fore_leg(bones: Bones, side: str, sign: float, scale: float, leg: float, girth: float) -> LimbPlan:
    upper, lower, pastern, sole = 0.17 * leg, 0.245 * leg, 0.093 * leg, PAW_RADIUS * scale
    bones.add(f"{side}Shoulder", "chest", (sign * 0.078 * girth, 0.085 * girth, 0.0))
    root = bones.add(f"{side}UpperArm", f"{side}Shoulder", (0.0, -SCAPULA * girth, 0.0))
    middle = bones.add(f"{side}LowerArm", f"{side}UpperArm", (0.0, -upper, 0.0))
    wrist = bones.add(f"{side}Hand", f"{side}LowerArm", (0.0, -lower, 0.0))
    bones.add(f"{side}Fingers", f"{side}Hand", (0.0, -pastern, 0.0))
    end = bones.add(f"{side}_fore", f"{side}Fingers", (0.0, -sole, 0.0))
    nodes = LimbNodes(root, middle, wrist, end, walks=True)
    limb = LimbPlan(f"{side}_fore", nodes, sign, -1.0, upper, lower, pastern, sole, 0.036 * scale, 0.025 * scale, -0.14)
    return replace(limb, home_aside=0.07 * girth, home_ahead=-0.02 * leg)


def _hind_leg(bones: Bones, side: str, sign: float, scale: float, leg: float, girth: float) -> LimbPlan:
    upper, lower, pastern, sole = 0.195 * leg, 0.205 * leg, 0.14 * leg, PAW_RADIUS * scale
    root = bones.add(f"{side}UpperLeg", "hips", (sign * 0.062 * girth, 0.0, 0.0))
    middle = bones.add(f"{side}LowerLeg", f"{side}UpperLeg", (0.0, -upper, 0.0))
    wrist = bones.add(f"{side}Foot", f"{side}LowerLeg", (0.0, -lower, 0.0))
    bones.add(f"{side}Toes", f"{side}Foot", (0.0, -pastern, 0.0))
    end = bones.add(f"{side}_hind", f"{side}Toes", (0.0, -sole, 0.0))
    nodes = LimbNodes(root, middle, wrist, end, walks=True)
    limb = LimbPlan(f"{side}_hind", nodes, sign, 1.0, upper, lower, pastern, sole, 0.042 * scale, 0.025 * scale, -0.06)
    return replace(limb, home_aside=0.072 * girth, home_ahead=-0.075 * leg)


def _locomotion(scale: float, leg: float, trunk: float, nose: float) -> Locomotion:
    """Left hind, left fore, right hind, right fore: the lateral sequence. Only diagonal pairs swing together."""
    pendulum = sqrt(leg)  # speeds and times scale with the square root of the leg's length
    half = SPINE / 2 * trunk
    trot = Gait(1.5 * pendulum, phases=(0.0, 0.5, 0.5, 1.0), duty=(1 / 1.9, 1 / 1.9))
    return Locomotion(
        gaits={
            "walk": Gait(0.7 * pendulum, phases=(0.0, 0.25, 0.5, 0.75), duty=(1 / 1.33, 1 / 1.7)),
            "trot": trot,
            "run": trot._replace(speed=4.0 * pendulum),
        },
        run=Run(
            least=1.7 * pendulum,
            most=7.0 * pendulum,
            push=4.5,
            landings=GALLOP,
            cycle=0.42 * pendulum,
            stance=0.40 * leg,
            lead=0.45,
            lift=0.13 * leg,
        ),
        clashes=((1, 2), (0, 3), (0, 3), (1, 2)),
        walk_speed=0.7 * pendulum,
        speed_margin=1.15,
        turn_rate=2.6,
        stance=(0.24 * leg, 0.42 * leg),
        full_stride=0.8 * pendulum,
        lead=0.45,
        push=3.5 * pendulum,
        swing=(0.13, 0.30 * pendulum),
        lift=max(0.028 * leg, 0.016),
        lift_per_metre=0.075,
        toes_up=0.0,
        follows_bend=0.5,
        slack=0.04 * leg,
        footprint=(0.035 * scale, 0.06 * scale),
        shin_room=(0.13 * leg, 0.125 * leg),
        climb=0.27 * leg,
        turn_radius=half + 0.07 * leg,
        bumpers=(
            (0.0, -half, 0.17 * scale),
            (0.0, half, 0.17 * scale),
            (0.0, half + nose - 0.11 * scale, 0.12 * scale),
        ),
        sounds=("paw", "claws"),
    )
