"""The timed choices of a score: what an actor can be told to do."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

from rigproof.errors import ArgumentError
from rigproof.model.solids import Point
from rigproof.perform.score.fields import MAX_SECONDS, Body, Direction, Place, Rail, Waypoint, after_key, delay_key, key

FLOOR = "floor"  # as what to sit on

Side = Literal["left", "right"]
Palm = Literal["down", "up", "in", "forward"]
Manner = Literal["touch", "sniff", "eat", "nudge"]
HEAD_LIMBS = ("muzzle", "head")


def _over(seconds: float) -> Any:
    return field(
        default=seconds,
        metadata=key("Seconds that the change takes. At time 0 it may be 0: already so.", 0, MAX_SECONDS),
    )


def _level(description: str, low: float = -1.0, high: float = 1.0) -> Any:
    return field(default=None, metadata=key(description, low, high))


@dataclass(frozen=True, kw_only=True)
class Timed:
    noun: ClassVar[str] = "action"
    instead: ClassVar[dict[str, str]] = dict.fromkeys(
        ("throw", "toss"), 'Use "drop", which lets an object fall with the speed that it has.'
    )
    only_for: ClassVar[dict[str, Body]] = {}  # by `do`: the one body that may take it. Any body may take the others.

    at: float = field(default=0.0, metadata=key("Seconds from the start of the film.", 0, MAX_SECONDS))
    id: str = field(default="", metadata=key("A name, by which others can come after it."))
    after: str = after_key()
    delay: float = delay_key()
    who: str = field(default="", metadata=key("The actor. It may be left out when there is only one."))
    note: str = field(default="", metadata=key("Your own words. They change nothing."))


@dataclass(frozen=True, kw_only=True)
class Walk(Timed):
    """Go to a place, along a smooth curve through any places on the way. A dog's run is a gallop."""

    only_for: ClassVar = {"trot": "dog"}
    do: Literal["walk", "trot", "run"]
    to: Place
    via: tuple[Waypoint, ...] = ()
    speed: float | None = field(default=None, metadata=key("Metres a second.", 0.02, 20))
    until: float | None = field(default=None, metadata=key("When to arrive, in place of a speed.", 0, MAX_SECONDS))
    backwards: bool = False
    facing: Direction | None = field(default=None, metadata=key("Keep facing this way, and step sideways if need be."))

    def __post_init__(self) -> None:
        if self.until is not None and self.speed is not None:
            raise ArgumentError("until cannot be given together with speed")
        if self.until is not None and self.until <= self.at:
            raise ArgumentError("until must come after at")
        if self.backwards and self.facing is not None:
            raise ArgumentError("facing cannot be given together with backwards")
        if self.do == "run" and (self.backwards or self.facing is not None):
            raise ArgumentError("a run goes forwards, so backwards and facing cannot be given")


@dataclass(frozen=True, kw_only=True)
class Turn(Timed):
    """Turn in place, head first."""

    do: Literal["turn"]
    to: Direction
    side: Side | None = field(default=None, metadata=key("Which way round. Without it, the shorter way."))
    over: float | None = field(default=None, metadata=key("Seconds. Without it, an easy pace.", 0, MAX_SECONDS))


@dataclass(frozen=True, kw_only=True)
class Posture(Timed):
    """Stand, crouch, kneel, sit, or lie down. A person walks to a seat first."""

    only_for: ClassVar = {"lie": "dog", "kneel": "person"}
    do: Literal["stand", "crouch", "sit", "lie", "kneel"]
    on: str | None = field(
        default=None, metadata=key('Of "sit": a seat, or "floor". Without it, a seat that is near, or else the floor.')
    )
    side: Side | None = field(default=None, metadata=key('Of "kneel": the knee that goes down. Without it, the right.'))
    over: float = _over(1.0)

    def __post_init__(self) -> None:
        if self.side is not None and self.do != "kneel":
            raise ArgumentError('side is only for "kneel"')
        if self.on is not None and self.do != "sit":
            raise ArgumentError('on is only for "sit"')


@dataclass(frozen=True, kw_only=True)
class Look(Timed):
    """Look at a place and follow it, as far as the neck allows. Without a place, look ahead."""

    do: Literal["look"]
    to: Place | None = None
    over: float = _over(0.4)


@dataclass(frozen=True, kw_only=True)
class LookBack(Timed):
    """Look back over a shoulder, at the neck's limit."""

    only_for: ClassVar = {"look_back": "dog"}
    do: Literal["look_back"]
    side: Side = "left"
    bend: float = field(default=0.3, metadata=key("Radians that the spine bends to help.", 0, 0.6))
    over: float = _over(0.4)


@dataclass(frozen=True, kw_only=True)
class Carry(Timed):
    """How a dog carries itself. What is left out stays as it is."""

    only_for: ClassVar = {"carry": "dog"}
    do: Literal["carry"]
    head: float | None = _level("-1 hangs low, 0 is at ease, 1 is held high.")
    tail: float | None = _level("-1 is tucked, 0 hangs at ease, 1 is held high.")
    ears: float | None = _level("-1 is pinned back, 0 is at ease, 1 is pricked.")
    eyes: float | None = _level("1 is open, 0 is shut.", 0.0)
    tilt: float | None = _level("The head cocked: 1 to its left, -1 to its right.")
    wag: float | None = _level("0 is still, 1 is the widest wag.", 0.0)
    over: float = _over(0.5)


@dataclass(frozen=True, kw_only=True)
class RestChin(Timed):
    """A lying dog lays its chin on its paws, until it looks somewhere, carries its head or gets up."""

    only_for: ClassVar = {"rest_chin": "dog"}
    do: Literal["rest_chin"]
    over: float = _over(0.8)


@dataclass(frozen=True, kw_only=True)
class Sigh(Timed):
    """One deep breath in, and a long one out."""

    only_for: ClassVar = {"sigh": "dog"}
    do: Literal["sigh"]
    over: float = _over(1.6)


@dataclass(frozen=True, kw_only=True)
class Lean(Timed):
    """A person bends and twists at the waist, and the hips move to keep the balance. All zero is upright."""

    only_for: ClassVar = {"lean": "person"}
    do: Literal["lean"]
    forward: float = field(default=0.0, metadata=key("Radians; below 0 leans back.", -0.3, 1.2))
    left: float = field(default=0.0, metadata=key("Radians; below 0 leans right.", -0.6, 0.6))
    twist: float = field(default=0.0, metadata=key("Radians to the left; below 0 twists right.", -1.2, 1.2))
    over: float = _over(0.5)


@dataclass(frozen=True, kw_only=True)
class OfLimb(Timed):
    limb: str = field(
        metadata=key("left_hand, right_hand; a dog's left_fore, right_fore, left_hind, right_hind; muzzle or head.")
    )


@dataclass(frozen=True, kw_only=True)
class Reach(OfLimb):
    """Put a hand, a paw, the muzzle or the head at a place and hold it there, or slide a hand along a rail."""

    do: Literal["reach"]
    to: Place | None = None
    along: Rail | None = field(
        default=None, metadata=key("In place of to: a named rail, wall or scenery, or some points.")
    )
    offset: Point = field(
        default=(0.0, 0.0, 0.0), metadata=key("Metres left of, above and ahead of it. On a body, the side to touch.")
    )
    palm: Palm = "down"
    manner: Manner = field(default="touch", metadata=key("What a muzzle or a head does there."))
    falls_short: float | None = field(
        default=None, metadata=key("The reach is meant to fail, by at least this many metres.", 0, 1000)
    )
    over: float = _over(0.5)

    def __post_init__(self) -> None:
        if (self.to is None) == (self.along is None):
            raise ArgumentError("a reach needs either to or along")
        if self.along is not None and (not self.limb.endswith("_hand") or self.falls_short is not None):
            raise ArgumentError("along is for a hand, and cannot be given together with falls_short")
        if self.along is not None and not isinstance(self.along, str) and len({each[::2] for each in self.along}) < 2:
            raise ArgumentError("along needs two points or more, which are not one above the other")
        if self.manner != "touch" and self.limb not in (HEAD_LIMBS if self.manner == "nudge" else ("muzzle",)):
            raise ArgumentError(f'manner "{self.manner}" needs "limb": "muzzle"')


@dataclass(frozen=True, kw_only=True)
class Stroke(OfLimb):
    """Stroke another actor, and leave the hand there."""

    only_for: ClassVar = {"stroke": "person"}
    do: Literal["stroke"]
    to: str = field(metadata=key('An actor, for its back; or a part of one, such as "Rex.head".'))
    times: int = field(default=3, metadata=key("How many strokes.", 1, 100))
    over: float = field(default=3.2, metadata=key("Seconds for getting there and all the strokes.", 0.5, MAX_SECONDS))


@dataclass(frozen=True, kw_only=True)
class BearWeight(OfLimb):
    """Put a hand flat on a place and lean on it."""

    only_for: ClassVar = {"bear_weight": "person"}
    do: Literal["bear_weight"]
    to: Place
    over: float = _over(0.5)


@dataclass(frozen=True, kw_only=True)
class Pat(OfLimb):
    """Pat the thigh."""

    only_for: ClassVar = {"pat": "person"}
    do: Literal["pat"]
    times: int = field(default=2, metadata=key("How many pats.", 1, 100))
    over: float = _over(0.7)


@dataclass(frozen=True, kw_only=True)
class PointAt(OfLimb):
    """Point at a place and follow it, until the hand is released."""

    only_for: ClassVar = {"point": "person"}
    do: Literal["point"]
    to: Place
    over: float = _over(0.5)


@dataclass(frozen=True, kw_only=True)
class Wave(OfLimb):
    """Raise a hand, wave it, and let it hang."""

    only_for: ClassVar = {"wave": "person"}
    do: Literal["wave"]
    to: Place | None = field(default=None, metadata=key("Turn to face this place first."))
    beckons: bool = field(default=False, metadata=key("Wave towards oneself: come here."))
    times: int = field(default=3, metadata=key("How many waves.", 1, 100))
    over: float = field(default=1.8, metadata=key("Seconds for raising the hand and all the waves.", 0.4, MAX_SECONDS))


@dataclass(frozen=True, kw_only=True)
class Jump(Timed):
    """Jump from a stand: on the spot, or to a place, which may be on a higher or a lower floor."""

    do: Literal["jump"]
    to: Place | None = None
    height: float | None = field(default=None, metadata=key("Metres above the higher of the two floors.", 0.05, 1))


@dataclass(frozen=True, kw_only=True)
class Grip(OfLimb):
    """Take a door by its edge. It follows the hand until the hand is released."""

    only_for: ClassVar = {"grip": "person"}
    do: Literal["grip"]
    prop: str
    angle: float | None = field(default=None, metadata=key("Then swing it to this many radians open.", 0, 3.1))
    over: float = _over(0.4)


@dataclass(frozen=True, kw_only=True)
class Push(OfLimb):
    """Touch a door near its edge after `over` seconds, and shove until it is out of reach."""

    only_for: ClassVar = {"push": "person"}
    do: Literal["push"]
    prop: str
    force: float = field(default=150.0, metadata=key("Newtons.", 0, 2000))
    builds: float = field(default=0.2, metadata=key("Seconds that the force takes to build.", 0.05, 10))
    over: float = _over(0.4)


@dataclass(frozen=True, kw_only=True)
class Release(OfLimb):
    """Let go: a hand returns to rest, a paw to the floor."""

    do: Literal["release"]
    over: float = _over(0.5)


@dataclass(frozen=True, kw_only=True)
class Play(Timed):
    """Perform a clip once, from where the actor stands and the way that it faces."""

    do: Literal["play"]
    clip: str = field(metadata=key("A file beside or below the score, or the name of a clip in the actor's model."))
    name: str | None = field(default=None, metadata=key("Which clip, of a file that has several."))
    part: Literal["whole", "upper"] | None = field(
        default=None, metadata=key("Of the body. Without it, the upper body if it walks or sits, and else the whole.")
    )
    blend: float | None = field(
        default=None, metadata=key("Seconds to blend in, and out. Without it, 0.3; or more, to get down or up.", 0.1, 5)
    )


def _held() -> Any:
    return field(default=None, metadata=key("Which object, if it holds two. Without it, the last that it took."))


@dataclass(frozen=True, kw_only=True)
class PickUp(Timed):
    """Go to an object, take it in one hand, two hands or the mouth, and carry it from then on."""

    do: Literal["pick_up"]
    prop: str = field(metadata=key("An object."))
    limb: Literal["left_hand", "right_hand", "both"] | None = field(
        default=None, metadata=key("Without it, the object's size and mass decide.")
    )
    partner: str | None = field(default=None, metadata=key("Another person, who takes its other end."))
    over: float = field(
        default=0.9, metadata=key("Seconds to reach for it, and again to lift it. At time 0, 0: already held.", 0, 60)
    )


@dataclass(frozen=True, kw_only=True)
class PutDown(Timed):
    """Go to a place, and set down what is held."""

    do: Literal["put_down"]
    to: Place | None = field(default=None, metadata=key("A place, or a prop to put it on. Without it, just ahead."))
    prop: str | None = _held()
    over: float = field(default=1.0, metadata=key("Seconds to lower it.", 0.2, 60))


@dataclass(frozen=True, kw_only=True)
class Give(Timed):
    """Go to another actor and hold out what is held, until the other has taken it."""

    do: Literal["give"]
    to: str = field(metadata=key("The actor who takes it."))
    prop: str | None = _held()
    over: float = field(default=0.7, metadata=key("Seconds to hold it out, and again to take it.", 0.2, 60))


@dataclass(frozen=True, kw_only=True)
class Drop(Timed):
    """Let what is held fall."""

    do: Literal["drop"]
    prop: str | None = _held()


Handling = PickUp | PutDown | Give | Drop
Choice = (
    Walk | Turn | Posture | Look | LookBack | Carry | RestChin | Sigh | Lean
    | Reach | Stroke | BearWeight | Pat | Grip | Push | Release | Play
    | PickUp | PutDown | Give | Drop | PointAt | Wave | Jump
)  # fmt: skip
