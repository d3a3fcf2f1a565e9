"""The built-in person. Lengths are metres for someone 1.72 m tall."""

from math import atan2, hypot, sqrt

from rigproof.perform.actor.body_plan import SIDES, BodyPlan, Bones, Gait, LimbNodes, LimbPlan, Locomotion, Run, Scales
from rigproof.perform.biped.feet import homes
from rigproof.perform.biped.hands import pose_arms
from rigproof.perform.biped.person_solids import person_solids
from rigproof.perform.biped.step import step_biped
from rigproof.perform.score.score import Actor

HEIGHT = 1.72
THIGH, SHIN = 0.42, 0.41
SOLE = 0.03  # from the middle of the ball of the foot down to the floor
INSTEP = (0.05, 0.13)  # the ankle is this far above and behind the ball
HEEL = (0.165, 0.038)  # it meets the floor this far behind the ball, and is rounded with this radius
HIP_HEIGHT = 0.904  # standing, with the knees just unlocked
WAIST, RIBS, COLLAR = 0.12, 0.20, 0.20  # hips to spine, spine to chest, chest to neck
CROWN = 0.303  # from the base of the neck to the top of the head
TRUNK_RADIUS = 0.11
PALM = (0.07, 0.02)  # the palm's surface is this far along the hand, and off its bone
HAND_LENGTH = 0.17
HAND_OUTLINE = ((-0.045, 0.09), (0.0, HAND_LENGTH), (0.045, 0.09))  # across and along it
HOUSE_STAIR = 0.19  # a riser that short legs still manage, as those of a child do


def person_plan(actor: Actor) -> BodyPlan:
    shape = actor.proportions
    own_height = HIP_HEIGHT * shape.legs + (WAIST + RIBS + COLLAR) * shape.body + CROWN * shape.head
    scale = (actor.height or HEIGHT) / own_height
    return person_sized(
        Scales(scale, *(scale * factor for factor in (shape.legs, shape.body, shape.girth, shape.head)))
    )


def person_sized(scales: Scales) -> BodyPlan:
    scale, leg, trunk, girth, head = scales
    bones = Bones()
    bones.add("hips", None, (0.0, 0.0, 0.0))
    bones.add("spine", "hips", (0.0, WAIST * trunk, 0.0))
    bones.add("chest", "spine", (0.0, RIBS * trunk, 0.0))
    bones.add("neck", "chest", (0.0, COLLAR * trunk, 0.0))
    bones.add("head", "neck", (0.0, 0.09 * head, 0.01 * head))
    bones.add("muzzle", "head", (0.0, 0.085 * head, 0.115 * head))
    bones.add("chin", "head", (0.0, -0.005 * head, 0.07 * head))
    legs = tuple(_leg(bones, side, sign, scale, leg, girth) for side, sign in SIDES)
    arms = tuple(_arm(bones, side, sign, scale, trunk, girth) for side, sign in SIDES)
    return BodyPlan(
        body="person",
        step=step_biped,
        step_arms=pose_arms,
        homes=homes,
        solids=person_solids,
        scale=scale,
        leg_scale=leg,
        trunk_scale=trunk,
        girth_scale=girth,
        head_scale=head,
        bones=bones,
        roles=bones.roles(),
        middle="hips",
        legs=legs,
        arms=arms,
        locomotion=_locomotion(leg, girth),
        hip_height=HIP_HEIGHT * leg,
        seat_height=(TRUNK_RADIUS + 0.004) * girth,
        chest_height=HIP_HEIGHT * leg + (WAIST + RIBS) * trunk,
        pelvis_radius=TRUNK_RADIUS * girth,
        chest_radius=TRUNK_RADIUS * girth,
        spine=(WAIST + RIBS) * trunk,
        neck=0.09 * head,
        instep=(INSTEP[0] * leg, INSTEP[1] * leg),
        heel=(HEEL[0] * leg, HEEL[1] * leg),
        hand_length=HAND_LENGTH,
        kneecap=legs[0].middle_radius,
        thigh_radius=0.076 * girth,
    )


def _locomotion(leg: float, girth: float) -> Locomotion:
    """A plant lasts from when the foot is flat until the toes lift, so it is little over half of a walk's cycle."""
    pendulum = sqrt(leg)  # speeds and times scale with the square root of the leg's length
    walk = Gait(1.1 * pendulum, phases=(0.0, 0.5), duty=(0.51, 0.51))
    return Locomotion(
        gaits={"walk": walk, "run": walk._replace(speed=3.5 * pendulum)},
        run=Run(
            least=1.5 * pendulum,
            most=6.5 * pendulum,
            push=3.2,
            landings=(0.0, 0.5),
            cycle=0.71 * pendulum,
            stance=0.76 * leg,
            lead=0.28,
            lift=0.21 * leg,
            run_up=1.4 * walk.speed,
            tiptoe=0.88,
        ),
        clashes=((1,), (0,)),
        walk_speed=walk.speed,
        speed_margin=1.6,
        turn_rate=2.4,
        stance=(0.36 * leg, 0.83 * leg),
        full_stride=1.6 * pendulum,
        lead=0.345,
        push=2.4,
        swing=(0.24, 0.58 * pendulum),
        lift=max(0.035 * leg, 0.016),
        lift_per_metre=0.014,
        toes_up=0.4,
        toes_out=0.12,
        passing=0.14 * girth,
        stair_lead=0.22 * leg,
        haste=0.1,
        slack=0.07 * leg,
        footprint=(0.215 * leg, 0.08 * leg),
        shin_room=(0.225 * leg, 0.09 * leg),
        climb=max(0.30 * leg, min(0.42 * leg, HOUSE_STAIR)),
        turn_radius=0.22 * leg,
        bumpers=((0.12 * girth, 0.0, 0.17 * girth), (-0.12 * girth, 0.0, 0.17 * girth), (0.0, 0.15 * leg, 0.15 * leg)),
        sounds=("shoe", "shoe"),
    )


def _leg(bones: Bones, side: str, sign: float, scale: float, leg: float, girth: float) -> LimbPlan:
    upper, lower, instep, sole = THIGH * leg, SHIN * leg, hypot(*INSTEP) * leg, SOLE * leg
    root = bones.add(f"{side}UpperLeg", "hips", (sign * 0.085 * girth, 0.0, 0.0))
    middle = bones.add(f"{side}LowerLeg", f"{side}UpperLeg", (0.0, -upper, 0.0))
    wrist = bones.add(f"{side}Foot", f"{side}LowerLeg", (0.0, -lower, 0.0))
    bones.add(f"{side}Toes", f"{side}Foot", (0.0, -instep, 0.0))
    end = bones.add(f"{side}_foot", f"{side}Toes", (0.0, -sole, 0.0))
    nodes = LimbNodes(root, middle, wrist, end, walks=True)
    tilt = -atan2(INSTEP[1], INSTEP[0])
    return LimbPlan(f"{side}_foot", nodes, sign, 1.0, upper, lower, instep, sole, 0.056 * scale, 0.04 * scale, tilt)


def _arm(bones: Bones, side: str, sign: float, scale: float, trunk: float, girth: float) -> LimbPlan:
    """The palm faces the hand's -Z."""
    upper, lower, palm, skin = 0.30 * trunk, 0.265 * trunk, PALM[0] * scale, PALM[1] * scale
    root = bones.add(f"{side}UpperArm", "chest", (sign * 0.175 * girth, 0.145 * trunk, 0.0))
    middle = bones.add(f"{side}LowerArm", f"{side}UpperArm", (0.0, -upper, 0.0))
    wrist = bones.add(f"{side}Hand", f"{side}LowerArm", (0.0, -lower, 0.0))
    end = bones.add(f"{side}_hand", f"{side}Hand", (0.0, -palm, -skin))
    nodes = LimbNodes(root, middle, wrist, end, walks=False)
    radii, bulk = (0.04 * scale, 0.024 * scale), tuple((x * scale, -y * scale, -skin) for x, y in HAND_OUTLINE)
    return LimbPlan(f"{side}_hand", nodes, sign, -1.0, upper, lower, palm, skin, *radii, bulk=bulk)
