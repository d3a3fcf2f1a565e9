"""What an actor is asked for at one moment. A score's director and a drag in the live scene both produce these."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from rigproof.maths.vectors import ZERO, Quat, Vec
from rigproof.model.solids import Point
from rigproof.perform.score.actions import Manner, Palm
from rigproof.perform.score.fields import Spot

Act = Literal["rest", "reach", "bear_weight", "pat", "grip", "push", "hold", "point", "wave", "beckon"]
MUZZLE = "muzzle"  # in `Goals.limbs`, the key of a reach with the muzzle or with the head


def slot_of(limb: str) -> str:
    """The key in `Goals.limbs` of what a score calls a limb."""
    return MUZZLE if limb == "head" else limb


class Attachment(NamedTuple):
    """A point that travels with a body or a prop. Vectors are in the space of the part."""

    name: str
    part: str  # a role or a limb; "" of a prop
    offset: Vec = ZERO  # metres from it
    way: Vec = ZERO  # out of the surface there, if a palm should lie on that
    on_skin: bool = False  # the point is where the surface is met, going that way from the offset
    lift: float = 0.0  # metres farther out
    meets: bool = False  # the part reaches back, and the two meet between the bodies


@dataclass(frozen=True)
class LimbGoal:
    """Where a hand or a paw should be, and what it does there.

    A limb eases into a new `act` or `take`. After that it follows `point` without delay.
    """

    point: Point | None = None  # metres in the world. Of a push: where on the prop; without it, the prop chooses.
    act: Act = "reach"  # a paw knows only "reach" and "rest"
    over: float = 0.15  # seconds of easing in
    take: int = 0  # change it to ease into the same act again
    palm: Palm = "down"  # the way that it faces in a reach
    prop: str = ""  # the name of what to grip or push
    angle: float | None = None  # radians open, to swing a gripped door to
    force: float = 150.0  # newtons of a push
    builds: float = 0.2  # seconds that it takes to build, as the cube of time
    times: int = 2  # pats or waves
    beat: float = 0.5  # seconds for each wave
    led: bool = False  # it is being dragged: the hand goes straight there, and does not avoid walls and props
    on: Attachment | None = None  # the stepper moves `point` and `normal` with it
    normal: Vec | None = None  # out of the surface on which a palm lies; it overrides `palm`
    fingers: Vec | None = None  # the way that they then point; without it, the way of the arm
    touches: str = ""  # the name of what is at `point`, for the events
    manner: Manner | Literal["stroke"] = "touch"
    brow: bool = False  # a reach of the muzzle is made with the forehead instead
    rotation: Quat | None = None  # of a hand that holds an object. `Goals.holds` asks for that.


@dataclass(frozen=True)
class HoldGoal:
    """Take an object, and then carry it or move it to a place. When the goal goes, the limbs let go."""

    prop: str
    limbs: tuple[str, ...]  # hands, or "muzzle"
    place: Point | None = None  # metres in the world, for the middle of its base
    over: float = 0.9  # seconds to reach it, and for each move
    take: int = 0  # change it to begin another move
    shared: bool = False  # it waits for a second holder, and is carried between the two
    at_once: bool = False  # before the film: the object comes to the limbs


class JumpGoal(NamedTuple):
    take: int  # it changes for each jump
    to: Spot | None  # where the middle of the body lands; None for on the spot
    height: float  # metres above the higher of the two floors


class ClipPose(NamedTuple):
    """One moment of a clip that begins at the origin, facing +Z, on a floor at 0."""

    path: Vec  # x, z and heading of the body's middle
    root: Vec
    rotations: tuple[Quat, ...]  # of each node
    feet: tuple[Vec, ...]  # the contact points
    down: tuple[bool, ...]
    curls: tuple[float, ...]  # of each hand's fingers; none for a body that has no fingers
    heels: tuple[bool, ...] = ()  # which feet have struck the floor with the heel, and are not yet `down`

    def is_low(self, standing: float) -> bool:
        """It sits, lies or crawls: its hips are well below their `standing` height."""
        return self.root[1] < 0.6 * standing


class ClipGoal(NamedTuple):
    take: int  # it changes when another clip begins
    whole: bool  # it moves the legs too, and overrides every other goal
    blend: float  # seconds, in and out
    origin: Vec  # x, z and heading of the clip's space in the world
    pose: ClipPose


@dataclass(frozen=True)
class Goals:
    """With the defaults an actor stands where it is. Each `..._over` is the seconds that a change takes."""

    to: Spot | None = None  # x and z, metres in the world: where the middle of the body should go
    beyond: float = 0.0  # metres of path after `to`, so that the body does not slow down for it
    speed: float | None = None  # metres a second; None for the gait's own
    trot: bool = False  # a body that has no such gait walks
    run: bool = False  # with flight, once it is fast enough. It overrides `trot`.
    backwards: bool = False
    heading: float | None = None  # radians from +Z towards +X; None to face along the way
    turn_rate: float | None = None  # radians a second; None for an easy pace
    keeps_clear: bool = True  # the other actors stop it, as a wall does

    posture: Literal["stand", "crouch", "sit", "lie", "kneel"] = "stand"
    knee: int = -1  # that a person kneels on: 1 is the left, -1 the right
    posture_over: float = 1.0
    seat: str = ""  # the prop to sit on, which must be just behind the body
    starts_at: Spot | None = None  # before the film: the body is put here, in order to sit on that seat
    holds: tuple[HoldGoal, ...] = ()
    lean: Point = (0.0, 0.0, 0.0)  # a person's trunk: radians forward, left, and twisted to the left
    lean_over: float = 0.5

    gaze: Point | None = None  # metres in the world: what to look at
    glances: bool = True  # with nothing to look at, it may glance about while it waits
    look_back: int = 0  # 1 over the left shoulder, -1 over the right
    bend: float = 0.3  # radians that the spine adds to a look back
    gaze_over: float = 0.4
    chin: bool = False  # rest it on the paws, once lying
    chin_over: float = 0.8

    head: float = 0.0  # a dog's head height: -1 hangs low, 1 is held high
    tail: float = 0.0  # -1 is tucked, 1 is held high
    ears: float = 0.0  # -1 is pinned back, 1 is pricked
    eyes: float = 1.0  # 0 is shut, 1 is open
    tilt: float = 0.0  # of the head: -1 to its right, 1 to its left
    wag: float = 0.0  # 0 is still, 1 is the widest
    carry_over: float = 0.5
    sighs: int = 0  # raise it by one for each sigh
    sigh_over: float = 1.6

    clip: ClipGoal | None = None
    jump: JumpGoal | None = None

    limbs: Mapping[str, LimbGoal] = field(default_factory=dict)  # by limb; the others walk or hang
    swivels: Mapping[str, float] = field(default_factory=dict)  # by limb: its pole angle, in radians

    @property
    def gait(self) -> str:
        return "run" if self.run else "trot" if self.trot else "walk"

    def halted(self) -> "Goals":
        """The same, with nowhere to go and no way to turn."""
        return self.but(
            to=None, beyond=0.0, speed=None, trot=False, run=False, backwards=False, heading=None, turn_rate=None
        )

    def but(self, **changes: Any) -> "Goals":
        """`dataclasses.replace`, at a fraction of its cost."""
        changed = object.__new__(Goals)
        changed.__dict__.update(self.__dict__, **changes)
        return changed


class FrameGoals(dict[str, Goals]):
    """By actor, the goals that led to a frame: those of its last tick. `ticks` has those of each."""

    def __init__(self, latest: Mapping[str, Goals], ticks: Sequence[Mapping[str, Goals]]) -> None:
        super().__init__(latest)
        self.ticks = ticks
