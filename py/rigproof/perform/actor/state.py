"""Everything that changes from step to step. It is all numbers, text and tuples, so it can be saved as JSON."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, Self

from rigproof.maths.easing import Spring, Tween, smoothstep
from rigproof.maths.vectors import IDENTITY, ZERO, Quat, Vec, add
from rigproof.perform.actor.goals import Act
from rigproof.perform.score.fields import Spot

if TYPE_CHECKING:  # that package imports NumPy
    from rigproof.contacts.events import ContactState, Sound

TICK = 1 / 60  # seconds from one state to the next, whatever the frame rate: one frame of the live scene
AT_REST: Spring = (0.0, 0.0)
UNMOVED = Tween()


class Contact(NamedTuple):
    """An event of the last step. The recording adds its frame and position."""

    actor: str
    part: str
    state: "ContactState"
    on: str = ""
    sound: "Sound | None" = None
    strength: float = 0.0


class Copyable:
    def copy(self) -> Self:
        """Shallow, and several times faster than `copy.copy`."""
        twin = object.__new__(type(self))
        twin.__dict__ = self.__dict__.copy()
        return twin


@dataclass
class Foot(Copyable):
    """Points are metres in the world. The field names are those of saved states and pose links: do not rename them."""

    point: Vec  # where the contact point should be: its lock while it is planted
    yaw: float
    end: Vec = ZERO  # where the IK put it
    root: Vec = ZERO  # the hip or the shoulder
    planted: bool = True
    landed: bool = False  # true only in the step in which it lands
    held: bool = False  # held in the air by a goal
    take: int = 0  # of that goal
    start: Vec = ZERO  # of the swing or the reach
    landing: Vec = ZERO
    steps: int = 0  # ticks that the swing takes
    done: int = 0  # those of them that have passed
    drift: Spot = (0.0, 0.0)  # metres a second at which its home moves under the body
    support: float = 0.0  # the height of the floor that it stands on, or is passing between
    arc: float = 0.0  # metres above that
    stretch: float = 0.0  # from 0 to 1: how far the pastern of a held paw has come into line with its leg
    fading_arc: float = 0.0  # its arc when a goal took or released it, which then fades
    coast: Spot = (0.0, 0.0)  # metres along X and Z that it still moves in a tick, if its swing began in mid-air
    turn_left: float = 0.0  # radians from its yaw to that of its landing
    rock: int = 0  # the last ticks of the swing, in which the heel is down and the foot rolls flat
    toes_up: float = 0.0  # radians, as the heel strikes
    heel: float = 0.0  # radians that the heel is up, or was when the foot lifted
    rocked: Vec = ZERO  # how far raised toes take the contact point from `point`
    clears: bool = False  # it is on its way onto a hand or a prop, or off one, and so goes over the top
    on: str = ""  # what it touches while it is not planted: the floor with its heel, or an actor or a prop
    lies: bool = False  # it is off its sole, by a body that is down
    shrug: float = 0.0  # radians that the shoulder blade over it has turned, to keep its knee straight
    flare: float | None = None  # radians that its middle joint has swung about the leg, to stay off the floor
    lying: Tween = UNMOVED  # from 0 to 1: how far it has rolled onto its side, and `rocked` taken it to where it rests

    @property
    def is_down(self) -> bool:
        return self.planted or self.lies

    @property
    def air(self) -> int:
        """The ticks of the swing for which no part of the foot is down."""
        return self.steps - self.rock

    @property
    def target(self) -> Vec:
        """Where the contact point should be, with the roll of the foot."""
        return self.point if self.rocked == ZERO else add(self.point, self.rocked)


@dataclass
class Hand(Copyable):
    """Points are metres in the world, unless a field says otherwise. The field names are saved, as a foot's are."""

    arm: float  # metres from the shoulder to the wrist, at full stretch
    point: Vec = ZERO  # where the palm should be
    end: Vec = ZERO  # where the IK put it
    rotation: Quat = IDENTITY
    shoulder: Vec = ZERO
    move: Vec = ZERO  # the palm's motion in the last step, relative to the shoulder
    pivot: Vec = ZERO  # the shoulder plus the wrist-to-palm offset: the palm can be within `arm` of here
    reach: float = 10.0  # metres from the shoulder that the wrist may go in the next step
    asked: tuple[Act, int] = ("rest", 0)  # the goal's act and take
    act: Act = "rest"  # what it is doing: a hand that loses its prop rests
    elapsed: float = 1.0  # seconds into the act
    over: float = 1.0  # seconds that easing into the act takes
    start: Vec = ZERO  # the palm from the shoulder when the act began. This and the next five are in heading space.
    detour: Vec = ZERO  # the offset by which its path bows, to clear a prop that it leaves
    arch: Vec = ZERO  # and that by which it bows at its middle, to come down onto a surface or lift off one
    start_move: Vec = ZERO  # how far `start` still coasts in a step
    start_rotation: Quat = IDENTITY
    start_lean: Vec = ZERO
    lean: Vec = ZERO  # the rotation that it asks of the trunk, as a rotation vector
    swing: Spring = AT_REST  # radians back from hanging straight, against the leg of its side
    hangs: Spring = (1.0, 0.0)  # from 0 to 1: how far its elbow is on the side where it hangs
    pole: Vec = ZERO  # that side, when it last hung
    cramped: Spring = AT_REST  # from 0 to 1: how far it has slid past a knee that is too near to rest on
    dodge: Spring = AT_REST  # the tangent of the elbow's turn away from a wall
    spin: float = 0.0  # radians that a palm has turned on what it presses, to spare the wrist
    bracing: Spring = AT_REST  # from 0 to 1: how far its elbow has gone behind the heel of a palm that presses
    by_object: bool = False  # it is on its way to an object, or back from one
    flare: Spring = AT_REST  # from 0 to 1: how far its elbow has gone out and up, to clear a body that it lies on
    aside: Vec = ZERO  # by which a resting hand is held off a wall or a step
    giving: tuple[Vec, Vec] = (ZERO, ZERO)  # in heading space, its forearm's move and turn out of the way of furniture
    idle: Spring = (1.0, 0.0)  # from 0 to 1: how far its wrist has relaxed, with nothing to press or hold
    droop: Spring = AT_REST  # from 0 to 1: how far its elbow hangs by its own weight, as that of a raised arm does
    tuck: Spring = AT_REST  # from 0 to 1: how far its elbow has come in to the ribs
    led: bool = False  # see `LimbGoal.led`
    touching: bool = False
    on: str = ""  # the actor, the rail or the prop that a reach touches
    touched_at: float = -10.0  # the time at which it did so
    curl: Spring = AT_REST  # of a cast actor's fingers: 0 is flat, 1 closes round an edge, and -1 claws at a face
    hooked: bool = False  # its fingers are over the edge of what it grips

    prop: str = ""  # that it grips or pushes. The prop sets the fields below, and gives them their meaning.
    face: float = 1.0  # which face of a door: 1 for the one that leads as it opens
    height: float = 0.0  # of the palm on the prop
    on_edge: bool = False  # its palm is on the door's edge, and not on that face
    along: float | None = None  # metres from the hinge, if its goal says where; otherwise it is by the edge
    aim: Vec = ZERO  # the grip point when the hand set off
    on_door: Quat = IDENTITY  # its rotation in the prop's space
    wanted_angle: float = 0.0  # of a gripped door
    swings: bool = False  # it is swinging the door to an angle, not only holding it
    force: float = 0.0  # newtons of a push
    stroke: float | None = None  # metres from `aim` after which a push ends, unless its arm is straight first
    builds: float = 0.2  # seconds that it takes to build
    pressed: float = 0.0  # seconds since it touched the prop

    @property
    def progress(self) -> float:
        """From 0 to 1: how far it has eased into its act."""
        return smoothstep(self.elapsed / self.over + 1e-9)

    @property
    def touches(self) -> str:
        """What it is on, while it is `touching`."""
        return self.prop or self.on or "floor"

    @property
    def presses(self) -> bool:
        """Its palm is flat on something, or on its way there."""
        return bool(self.prop) or self.act == "bear_weight"


class Seated(NamedTuple):
    prop: str
    top: float  # the height of its surface
    back: float  # metres from the body's middle to where the hips land
    dangles: bool = False  # the feet cannot stay on the floor


@dataclass(frozen=True)
class Muzzle:
    """A reach with the muzzle or the brow. Points are metres in the world."""

    weight: Tween = UNMOVED  # from 0 to 1: how far the neck has left its own pose
    sink: Spring = AT_REST  # metres that a dog's chest has come down, or radians that a person bows
    take: int = 0
    elapsed: float = 0.0  # seconds into that take
    brow: bool = False
    start: Vec | None = None  # where it was as the take began, if it was already reaching
    aim: Vec = ZERO  # its target from the base of the neck, in heading space
    end: Vec = ZERO  # where it is
    unaided: Vec = ZERO  # and would be, had the neck kept its own pose
    on: str = ""  # what it touches
    beats: float = 0.0  # sniffs, mouthfuls or nudges since it did so
    in_reach: bool = False  # a step more would take the body too near, so a walk that is nearly over ends here

    @property
    def touching(self) -> bool:
        return bool(self.on)


@dataclass(frozen=True)
class Jump:
    start: Vec  # on the floor under the body's middle, as is the next
    end: Vec
    soles: tuple[Vec, ...]  # where each foot leaves from
    landings: tuple[Vec, ...]
    speed: float  # metres a second upward, at take-off
    push: float  # seconds that the legs take to give it that
    flight: float  # seconds
    elapsed: float = 0.0
    has_landed: bool = False
    lift: float = 0.0  # metres of the trunk above its standing height
    arms: float = 0.0  # radians that hanging arms swing ahead
    pitch: float = 0.0  # radians that a body on four legs points up


class FootOffset(NamedTuple):
    """Of a foot from where a clip has it."""

    place: Vec
    twist: float
    wanted: Vec  # where the clip had it
    step: float = 0.0  # seconds into a step that takes it there


@dataclass(frozen=True)
class Fade:
    """A pose that is giving way to another. It is in heading space."""

    nodes: tuple[int, ...]
    over: float
    elapsed: float
    root: Vec
    drift: Vec  # of the root in the last tick before the fade
    rotations: tuple[Quat, ...]
    spins: tuple[Quat, ...]  # likewise
    place: Vec | None = None  # the x, z and heading of that space, if it does not go along with the actor

    @property
    def shown(self) -> float:
        """How much of the new pose is, from 0 to 1."""
        return smoothstep(self.elapsed / self.over)


@dataclass(frozen=True)
class Playing:
    take: int = 0  # of the `ClipGoal`; 0 once it has ended
    whole: bool = False
    nodes: tuple[int, ...] = ()  # that the clip moves
    blend: float = 0.0
    fade: Fade | None = None
    feet: tuple[FootOffset, ...] = ()
    before: tuple[Vec, tuple[Quat, ...], Vec] | None = None  # a tick ago: the root, the rotations, and x, z and heading
    pulled: Vec = ZERO  # by which the legs have drawn the body from where the clip has it

    @property
    def moves_legs(self) -> bool:
        return self.whole or bool(self.fade and 0 in self.fade.nodes)


@dataclass
class ActorState(Copyable):
    """Metres, radians and seconds. The field names are saved, as a foot's are."""

    x: float  # of the body's middle, as is z
    z: float
    heading: float
    velocity: Spot = (0.0, 0.0)
    turn_rate: float = 0.0
    pace: float = 0.0  # metres a second that it is speeding up to, or slowing down to
    push: float = 0.0  # metres a second squared by which it speeds up
    brake: float = 0.0  # and by which it will slow down at the end of its way
    way_left: float = 0.0  # metres to where it is going
    turn_left: float = 0.0  # radians to where it will face

    feet: tuple[Foot, ...] = ()
    homes: tuple[Spot, ...] = ()  # of the feet: left of and ahead of the body's middle
    next_leg: int = 0
    beat: float = 0.0  # the fraction of a gait cycle since the last leg was due to lift
    stance: float = 0.0  # seconds that a foot stays down at this pace
    stride: Spring = (1.0, 0.0)  # as a fraction of the stride on a level floor
    stepping: bool = False  # it is travelling, so its legs lift in order
    strain: float = 0.0  # of the worst-placed foot: 1 at the end of a full stride
    running: bool = False  # its gait has flight
    flight: Spring = AT_REST  # from 0 to 1: how far it has taken up a runner's posture
    cycle: float = 0.0  # from 0 to 1: the clock of a run
    striding: Spring = AT_REST  # from 0 to 1: its speed ahead, as a fraction of its walking speed
    shifting: float = 0.0  # seconds for which it has been moving its weight off the foot that steps first
    waited: float = 0.0  # seconds with nothing to do
    hands: tuple[Hand, ...] = ()

    jump: Jump | None = None
    jumped: int = 0  # the take of the last one that began

    kneel: Tween = UNMOVED  # how far the knee has come down, from 0 to 1
    knee: int = 0  # which: 1 is the left, -1 the right, and 0 neither
    apart: bool = False  # its feet are placed for that
    crouch: Tween = UNMOVED
    down: tuple[str, ...] = ()  # the parts of the trunk that bear weight
    front: Tween = UNMOVED  # how far the chest is lowered to the floor, from 0 to 1
    rear: Tween = UNMOVED  # the same, for the hips
    seat: Seated | None = None  # what `rear` lowers the hips to, if it is not the floor
    slouch: Spring = AT_REST  # from 0 to 1: how far one who idles on the floor has rounded their back
    propped: Tween = UNMOVED  # how far a free hand has gone to the floor, to ease the hips down or push them up
    gathers: Tween = UNMOVED  # from 0 to 1: how far the homes of a body that leaves its side are those of standing
    paws_out: Tween = UNMOVED  # how far the forepaws, or a sitter's feet, have moved forward
    floors: tuple[Spring, Spring] = (AT_REST, AT_REST)  # the height of the floor under the front and the rear
    dips: Spot = (0.0, 0.0)  # metres that each has sunk to keep its feet in reach
    heights: Spot = (0.0, 0.0)  # of each, after that
    dip: Spring = AT_REST  # metres that a biped's hips have sunk
    bob: Spring = AT_REST  # metres that a walker's hips are below the top of their step
    unlocked: Spring = AT_REST  # from 0 to 1: how far it has bent its knees to shuffle or turn
    stoop: Spring = AT_REST  # with speed: metres that a quadruped lowers, or radians that a biped leans
    hurry: Spring = AT_REST  # from 0 to 1: how far a horse has stopped keeping its knees straight
    bend: Spring = AT_REST  # radians that the spine turns to the left
    lean: tuple[Tween, Tween, Tween] = (UNMOVED, UNMOVED, UNMOVED)
    balance: tuple[Spring, Spring] = (AT_REST, AT_REST)  # the hips' offset to the left and ahead
    over_feet: Spring = AT_REST  # metres that the hips go ahead, to stay over the feet on stairs
    sway: Spring = AT_REST  # metres that the hips shift to the left, over the planted feet

    muzzle: Muzzle = Muzzle()
    head_yaw: Spring = AT_REST
    head_pitch: Spring = AT_REST
    looking_back: Tween = UNMOVED
    shying: Vec = ZERO  # the rotation vector by which a trunk leans away from walls
    chin: Tween = UNMOVED
    head: Tween = UNMOVED
    tail: Tween = UNMOVED
    ears: Tween = UNMOVED
    wag: Tween = UNMOVED
    tilt: Tween = UNMOVED
    tail_trail: tuple[float, ...] = ()  # each link's yaw in the world, which lags behind a turn
    crowding: tuple[Spring, Spring] = (AT_REST, AT_REST)  # how near the tail is to a wall: behind, and any side
    tail_side: float = 0.0  # 1 or -1: the way that it lies along a wall
    sprawl_side: float = 0.0  # 1 or -1: its hind legs lie out to its left or its right. With 0 they fold under it.
    fores_aside: float = 1.0  # less, where the forelegs have no room on that side and lie straighter
    head_side: float = 0.0  # 1 or -1: a lying body curves to its left or its right, and rests its chin on that paw
    jaw: float = 0.0  # from 0 to 1: how far a mouth that was made open is shut
    eyes: Tween = UNMOVED  # shut, from 0 to 1
    blink: float = 1.0  # seconds since the last one began
    ear_lag: Spring = AT_REST
    sighs: int = 0
    sigh: float = 1.0  # the fraction of the last one that has passed

    playing: Playing | None = None  # a clip, or the blend out of one

    root: Vec = ZERO  # of the hips
    rotations: list[Quat] = field(default_factory=list)  # of each node, in the world

    @property
    def curls(self) -> list[float]:
        """Of each hand; or, with none, of the jaw."""
        return [hand.curl[0] for hand in self.hands] or [self.jaw]

    def copy(self) -> Self:
        twin = super().copy()
        twin.feet = tuple([foot.copy() for foot in self.feet])
        twin.hands = tuple([hand.copy() for hand in self.hands])
        twin.rotations = self.rotations.copy()
        return twin
