"""A body as data: its bones, limbs, sizes and gaits, and the functions that step and draw it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from math import inf
from typing import TYPE_CHECKING, Any, NamedTuple

from rigproof.maths.easing import smoothstep
from rigproof.maths.vectors import Vec, length, unit
from rigproof.model import Capsule
from rigproof.perform.score.fields import Body, Span, Spot

if TYPE_CHECKING:  # that package imports NumPy
    from rigproof.contacts.events import Sound

SIDES = (("left", 1.0), ("right", -1.0))  # a body faces +Z with its left at +X

HEAD_YAW = 1.25  # radians from the chest
HEAD_YAW_BACK = 2.35  # the same, while lying or looking back
WRIST_BEND = 1.55  # radians between a hand and its forearm: just short of square
SHOULDER_MIDDLE = unit((0.45, -0.25, 0.86))  # in the chest's space, the middle of a left upper arm's range
SHOULDER_SWING = 2.09  # radians from there: 120°, which lets an arm go 50° behind the back


def bowed_over(rise: Any, upright: Any) -> Any:
    """A chest that faces the floor has no heading of its own, so this much of its +Y is added to its +Z for one.

    `rise` is the height of that +Z, and `upright` that of its +Y. Past the level, its +Z points backwards.
    """
    return smoothstep((-0.8 - rise) / 0.15) + 3.0 * smoothstep(-2.0 * upright)


@dataclass
class Bones:
    """A skeleton under construction. Parents come first, and every rest rotation is the identity."""

    names: list[str] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)
    offsets: list[Vec] = field(default_factory=list)

    def add(self, name: str, parent: str | None, offset: Vec) -> int:
        self.names.append(name)
        self.parents.append(-1 if parent is None else self.names.index(parent))
        self.offsets.append(offset)
        return len(self.names) - 1

    def roles(self) -> dict[str, int]:
        return {name: node for node, name in enumerate(self.names)}


@dataclass(frozen=True)
class LimbNodes:
    """Two bones, then a pastern, foot or hand."""

    root: int  # shoulder or hip
    middle: int  # elbow, stifle or knee
    wrist: int  # wrist, hock or ankle
    end: int  # its origin is the contact point
    walks: bool  # a leg, not an arm


@dataclass(frozen=True)
class LimbPlan:
    """Each bone runs down its node's -Y, and the middle joint is a hinge about X. Lengths are metres."""

    name: str
    nodes: LimbNodes
    side: float  # 1 on the left, -1 on the right
    bends: float  # 1 for a knee, which points forward; -1 for an elbow
    upper: float
    lower: float
    pastern: float  # from the wrist to the middle of the paw, the ball of the foot or the palm
    sole: float  # from there to the contact point
    middle_radius: float
    wrist_radius: float
    rest_tilt: float = 0.0  # radians that the top of a leg's pastern leans forward when it stands
    lying_tip: float = 0.0  # radians that a paw with no pastern rocks back on its heel, to let the forearm down
    paw_radius: float = 0.0  # half the width of a paw, which is the height of its middle when it lies on its side
    root_aside: float = 0.0  # from the middle of the chest or the pelvis to the left, of a body that is down
    root_up: float = 0.0
    root_ahead: float = 0.0
    carried_bend: float = 0.0  # radians more that an elbow bends, where its hand would hang down to the floor
    home_aside: float = 0.0  # on four legs: where the paw stands, from the middle of the chest or the pelvis
    home_ahead: float = 0.0
    stride_sink: float = (
        0.0  # by which a leg that stands straight must bend to stride; below 0, what a bent one has spare
    )
    toe_pad: float = 0.0  # from under the ball ahead to the contact point, where skin stays down as the heel rises
    girth: float = 0.0  # the radius of a forearm where it is thickest, if that is not at the elbow
    bulk: tuple[Vec, ...] = ()  # in a hand's space: a few of the outermost points of it, and of a weapon in it

    @property
    def extent(self) -> float:
        """From the wrist to the farthest of its `bulk`."""
        return max(map(length, self.bulk), default=0.0)


class Gait(NamedTuple):
    """A footfall pattern. Legs are numbered as in `BodyPlan.legs`, which is the order in which they lift."""

    speed: float  # metres a second, unless the goals give one
    phases: tuple[float, ...]  # when each leg lifts, as a fraction of the cycle: rising from 0 to at most 1
    duty: Span  # the fraction of the cycle that a foot is down: when slow, and when fast


class Run(NamedTuple):
    """A gait with flight. Its own speed is that of the `Gait` "run", by which the body steps until it takes off."""

    least: float  # metres a second at which it takes off
    most: float  # and its top speed
    push: float  # metres a second squared, speeding up or slowing down
    landings: tuple[float, ...]  # when each leg lands, as a fraction of the cycle
    cycle: float  # seconds, at its own speed
    stance: float  # metres that the body passes over a planted foot, likewise
    lead: float  # the fraction of that by which a foot lands past its home
    lift: float  # metres that a foot rises
    run_up: float = inf  # metres a second: until it takes off, it times its steps for no more, so as not to patter
    tiptoe: float = 0.0  # the fraction of a long foot that adds to the reach of its leg, which lifts at the end of that


@dataclass(frozen=True)
class Locomotion:
    """How a body steps, and the room that it needs to do so."""

    gaits: Mapping[str, Gait]  # by `Goals.gait`. Every body has "walk", and uses it for a gait that it lacks.
    run: Run
    clashes: tuple[tuple[int, ...], ...]  # for each leg, those that must be down while it swings, unless it runs
    walk_speed: float  # metres a second: the scale against which other speeds are judged
    speed_margin: float  # the legs' fastest possible speed over the top speed allowed; the rest is for accelerating
    turn_rate: float  # radians a second, unhurried
    stance: Span  # metres that the body passes over a planted foot: when creeping, and at most
    full_stride: float  # metres a second at which the stance is longest
    lead: float  # the fraction of the stance by which a foot lands past its home
    push: float  # metres a second squared: the most by which a walker speeds up
    swing: Span  # seconds: when turning, and at most
    lift: float  # metres that the shortest step rises
    lift_per_metre: float  # a long step rises higher
    toes_up: float  # radians, at the heel strike of a long step; 0 for a body that walks on its toes
    slack: float  # metres that a foot may stand from its home
    footprint: Span  # metres behind and ahead of the contact point
    shin_room: Span  # the same, for obstacles that are taller than the foot
    climb: float  # the highest step, metres
    turn_radius: float  # metres from the body's middle to its farthest home
    bumpers: tuple[Vec, ...]  # collision circles: metres left of and ahead of the middle, and radius; front last
    sounds: tuple["Sound", "Sound"]  # of a footfall: usually, and when backing or spinning
    haste: float = 0.35  # how far a step of the slowest turn is quickened: 1 is to the quickest swing
    toes_out: float = 0.0  # radians by which each foot points away from the other
    passing: float = 0.0  # metres between ankles that pass on a bend: any nearer, and the one in the air swerves
    stair_lead: float = 0.0  # metres farther that a foot reaches, if it takes one stair at a time
    follows_bend: float = 0.0  # the fraction of the back's bend by which the feet at each end of it turn

    @property
    def lifts_one_foot(self) -> bool:
        """Each foot waits for all the others, so the body cannot make up for a late step with two at once."""
        return len(self.clashes[0]) == len(self.clashes) - 1

    @property
    def trail(self) -> float:
        """Metres that a walker's foot should ever be behind its home."""
        return (0.98 - self.lead) * self.stance[1]

    def gait(self, name: str) -> Gait:
        return self.gaits.get(name) or self.gaits["walk"]


class Scales(NamedTuple):
    """Of a body and its parts, against the built-in body of its kind."""

    whole: float
    leg: float
    trunk: float
    girth: float
    head: float


class Tail(NamedTuple):
    links: int = 0
    link: float = 0.0  # metres
    radius: float = 0.0  # metres, at its thickest
    at_ease: tuple[float, ...] = ()  # radians above straight back, link by link


class NeckRise(NamedTuple):
    """Limits on the height of the head above the base of the neck, over the neck's length."""

    lowest: float
    highest: float
    lowest_lying: float


@dataclass(frozen=True, kw_only=True)
class BodyPlan:
    """Lengths are metres, at the actor's size. The step functions take a `StepContext`, which holds this plan."""

    body: Body
    step: Callable[[Any], None]  # moves and poses everything but the arms
    step_arms: Callable[[Any], None] | None = None  # runs once every actor has had its `step`
    homes: Callable[[Any], tuple[Spot, ...]]  # where each foot belongs: left of and ahead of the body's middle
    solids: Callable[["BodyPlan", str | None], list[Capsule]]  # its shapes, in a colour or its own

    scale: float  # against the default size of this kind of body
    leg_scale: float  # each of these has `scale` in it
    trunk_scale: float
    girth_scale: float
    head_scale: float

    bones: Bones
    roles: Mapping[str, int]
    middle: str  # the role of the node over the body's middle
    legs: tuple[LimbPlan, ...]
    arms: tuple[LimbPlan, ...] = ()
    locomotion: Locomotion

    hip_height: float  # standing
    seat_height: float  # of the hips, sitting or lying
    floor_sink: float = 0.0  # by which a biped's hips are lower than that on a floor, where its knees are up
    chest_height: float  # of its middle, standing
    pelvis_radius: float
    chest_radius: float
    spine: float  # from the middle of the pelvis to that of the chest
    neck: float
    neck_rise: NeckRise | None = None  # of a neck that is carried level, as on four legs
    neck_at_ease: float = 0.0  # its rise
    head_radius: float = 0.0  # half the width of a head on such a neck, with its ears
    flex: float = 1.0  # of the back between four legs: 0 where one bone carries them all
    shoulder_blade: float = 0.0
    blade_swing: float = 1.0  # less for one that lies along the ribs, which would lift the shoulder and not advance it
    shoulder_up: float = 0.0  # from the chest's middle to the root of a foreleg
    shoulder_ahead: float = 0.0
    propped: float = 0.0  # how far a lying body raises its chest on its elbows: less once it rests its chin
    lying_fores: float = 0.0  # how far ahead of the chest the forepaws lie
    lying_hinds: float = 0.0  # and the hind paws ahead of the hips
    flank: float = 0.0  # the height of the pelvis of a body that lies on one side; 0 if it lies on its belly
    hip_roll: float = 0.0  # radians by which that pelvis has gone over
    chest_roll: float = 0.0
    instep: Span = (0.0, 0.0)  # of a foot that stands flat: its ankle is this far above and behind its ball
    heel: Span = (0.0, 0.0)  # how far behind the contact point it meets the floor, and the radius of its rounding
    hand_length: float = 0.0  # from the wrist to the fingertips, before `scale`
    hand_edge: float = 0.0  # from the contact point to the little finger's side, if it is wider than the built-in
    hand_back: float = 0.0  # likewise, to the back of a hand and its cuff
    knuckles: float | None = None  # beyond the palm's contact point, of a hand whose fingers can curl
    back_lean: float = 0.0  # radians, for a hand that could not reach otherwise
    holding: float = 1.0  # the fraction of an arm that counts while it holds a prop; the rest is slack
    reach_lacking: float = 0.0  # by which its arms are shorter than the built-in's; a squat or a lean makes that up
    arm_spread: float = 0.1  # radians by which an arm hangs out from the body
    kneecap: float = 0.0  # from a knee's joint to its front, where a hand rests and a kneeler meets the floor
    thigh_radius: float = 0.0  # where a hand pats it
    legs_out: float = 1.0  # of the usual way, by which its feet slide out as it sits on a floor
    nod: float = 0.7  # radians that a biped's head pitches down from its chest: less where a long face would hit that
    tail: Tail = field(default_factory=Tail)

    @property
    def reaching_limbs(self) -> tuple[LimbPlan, ...]:
        """Those that a goal may place: the arms, or the legs of a body that has none."""
        return self.arms or self.legs

    @property
    def lies_on_its_side(self) -> bool:
        return self.flank > 0.0

    @property
    def has_fore_knees(self) -> bool:
        """On four legs, of which the front two bend forward, as a horse's do."""
        return len(self.legs) > 2 and self.legs[1].bends > 0.0

    def offset(self, role: str) -> Vec:
        """Of a node from its parent."""
        return self.bones.offsets[self.roles[role]]
