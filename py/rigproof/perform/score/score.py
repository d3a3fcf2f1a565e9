"""A score: the stage, who and what is on it, and the choices they make. Metres, seconds and radians."""

import math
from dataclasses import dataclass, field
from typing import Literal

from rigproof.errors import ArgumentError
from rigproof.model.solids import Point
from rigproof.perform.score.actions import Choice, Play
from rigproof.perform.score.fields import MAX_SECONDS, Body, Direction, Position, Span, Spot, colour_key, key
from rigproof.perform.score.files import ScoreFiles, is_a_file
from rigproof.perform.score.presentation import Camera, Cue, Light, Picture, Voice
from rigproof.perform.score.props import Item, Seat, SetPiece, Sized

VERSION = 1
MAX_FRAMES = 100_000
MAX_RAIL_POINTS = 16
MAX_SLOPE = 0.25  # of a ramp: rise over run


@dataclass(frozen=True, kw_only=True)
class Floor:
    """A surface to walk on: level, a ramp, or a flight of stairs. One step is a floor with another top."""

    x: Span
    z: Span
    top: float = field(default=0.0, metadata=key("The height of its surface.", -100, 100))
    thickness: float = field(default=0.2, metadata=key("How far down it goes.", 0.005, 100))
    rises_to: float | None = field(default=None, metadata=key("The height of its far end, as a ramp.", -100, 100))
    towards: Literal["+x", "-x", "+z", "-z"] = field(default="+x", metadata=key("The way that it rises."))
    steps: int | None = field(default=None, metadata=key("Rise by this many stairs, in place of a ramp.", 1, 50))
    boards: float | None = field(default=None, metadata=key("Lay it as boards of this width, along X.", 0.05, 10))
    colour: str = field(default="#9a7b5a", metadata=colour_key("Its colour"))
    name: str = ""

    def __post_init__(self) -> None:
        _check_spans(x=self.x, z=self.z)
        if self.rises_to is None:
            if self.steps is not None:
                raise ArgumentError("steps need rises_to, the height of the last one")
            return
        low, high = self.x if "x" in self.towards else self.z
        if self.rises_to <= self.top:
            raise ArgumentError('rises_to must be above top. For a floor that falls, turn "towards" round')
        if self.steps is None and self.rises_to - self.top > MAX_SLOPE * (high - low) + 1e-9:
            raise ArgumentError(f'rises_to is steeper than {MAX_SLOPE:g} m in a metre. Lengthen it, or give it "steps"')


@dataclass(frozen=True, kw_only=True)
class Block:
    """A box along the axes."""

    x: Span
    y: Span
    z: Span
    boards: float | None = field(default=None, metadata=key("Clad it in level boards of this height.", 0.05, 10))
    slats: float | None = field(default=None, metadata=key("Draw it as a fence, with slats this far apart.", 0.05, 10))
    colour: str = field(default="#c9c2b4", metadata=colour_key("Its colour"))
    name: str = ""

    def __post_init__(self) -> None:
        _check_spans(x=self.x, y=self.y, z=self.z)


@dataclass(frozen=True, kw_only=True)
class Handrail:
    """A rail with a post at each of its points. A hand can slide along it."""

    points: tuple[Point, ...] = field(metadata=key("[x, y, z] along its top: two or more."))
    colour: str = field(default="#3f4448", metadata=colour_key("Its colour"))
    name: str = ""

    def __post_init__(self) -> None:
        if not 2 <= len({point[::2] for point in self.points}) == len(self.points) <= MAX_RAIL_POINTS:
            raise ArgumentError(f"points must be from 2 to {MAX_RAIL_POINTS}, and none straight above another")


@dataclass(frozen=True, kw_only=True)
class Stage:
    floors: tuple[Floor, ...] = field(default=(), metadata=key("With none, one floor lies under all of the action."))
    walls: tuple[Block, ...] = field(default=(), metadata=key("They stop actors. A door cuts its own opening."))
    scenery: tuple[Block, ...] = field(default=(), metadata=key("Only seen: nothing collides with it."))
    rails: tuple[Handrail, ...] = field(default=(), metadata=key("Handrails, which may slope and bend."))
    models: tuple[SetPiece, ...] = field(default=(), metadata=key("Scenery from model files."))


@dataclass(frozen=True, kw_only=True)
class Door:
    """A leaf on an upright hinge. Its angle is 0 when it is shut."""

    kind: Literal["door", "gate"] = field(default="door", metadata=key("A gate is made of slats."))
    hinge: Spot = field(metadata=key("[x, z]."))
    latch: Spot = field(metadata=key("[x, z] of its free edge when it is shut."))
    opens: Literal["+x", "-x", "+z", "-z"] = field(metadata=key("The way that its edge first moves."))
    height: float | None = field(default=None, metadata=key("2.05 for a door and 1.05 for a gate.", 0.3, 10))
    angle: float = field(default=0.0, metadata=key("How far open it starts.", 0, 3.1))
    stop: float = field(default=1.57, metadata=key("The angle of its stop, where it stays.", 0.05, 3.1))
    mass: float = field(default=20.0, metadata=key("Kilograms.", 1, 2000))
    static_friction: float = field(default=12.0, metadata=key("N·m that it takes to start it.", 0, 5000))
    sliding_friction: float = field(default=2.5, metadata=key("N·m that slow it.", 0, 5000))
    closing_bias: float = field(default=0.0, metadata=key("N·m that swing it towards shut.", 0, 5000))
    bias_between: Span = field(default=(0.0, 0.6), metadata=key("The angles between which the bias acts."))
    colour: str = field(default="#6f3f2e", metadata=colour_key("Its colour"))

    def __post_init__(self) -> None:
        width = math.dist(self.hinge, self.latch)
        if not 0.3 <= width <= 10:
            raise ArgumentError("latch must be from 0.3 to 10 m away from the hinge")
        along = 0 if "x" in self.opens else 1
        if abs(self.latch[along] - self.hinge[along]) > 0.95 * width:
            raise ArgumentError("opens must point across the shut door, not along it")
        if self.angle > self.stop:
            raise ArgumentError("angle must not be past the stop")
        if self.sliding_friction > self.static_friction:
            raise ArgumentError("sliding_friction must not be above static_friction")
        _check_spans(bias_between=self.bias_between)

    @property
    def spots(self) -> tuple[Spot, ...]:
        """Where it stands. The last is what an actor turns to who starts out facing it."""
        return self.hinge, self.latch


@dataclass(frozen=True, kw_only=True)
class Proportions:
    """Each is a multiple of the body plan's own."""

    legs: float = field(default=1.0, metadata=key("The length of the legs.", 0.8, 1.2))
    body: float = field(default=1.0, metadata=key("The length of the trunk.", 0.85, 1.25))
    girth: float = field(default=1.0, metadata=key("The thickness of the trunk.", 0.8, 1.2))
    head: float = field(default=1.0, metadata=key("The size of the head.", 0.8, 1.3))


@dataclass(frozen=True, kw_only=True)
class Actor:
    body: Body | None = field(default=None, metadata=key('A built-in body. It may be left out with a "model".'))
    model: str | None = field(default=None, metadata=key("A character file beside or below the score."))
    position: Spot = field(default=(0.0, 0.0), metadata=key("[x, z]: the floor there gives the height."))
    facing: Direction = "+x"
    height: float | None = field(
        default=None, metadata=key("Of a dog at the withers (0.64), or of a person (1.72).", 0.2, 2.5)
    )
    proportions: Proportions = Proportions()
    colour: str | None = field(default=None, metadata=colour_key("Of a dog's coat or a person's top"))

    def __post_init__(self) -> None:
        if self.body is None and self.model is None:
            raise ArgumentError('the key "body" is missing. Write "dog" or "person", or name a character as "model"')
        if self.model is not None and self.proportions != Proportions():
            raise ArgumentError("proportions are for a built-in body, and a model has its own")
        if self.model is not None and self.colour is not None:
            raise ArgumentError("colour is for a built-in body, and a model has its own")


@dataclass(frozen=True, kw_only=True)
class Score:
    """A film for Rigproof to perform and prove. Metres, seconds and radians; +Y is up."""

    version: int = field(default=VERSION, metadata=key("Of the score language.", 1, VERSION))
    title: str = ""
    seconds: float = field(metadata=key("The film's length in seconds.", 0.1, MAX_SECONDS))
    fps: int = field(default=24, metadata=key("Frames a second.", 12, 120))
    stage: Stage = Stage()
    props: dict[str, Door | Item | Seat] = field(default_factory=dict)
    targets: dict[str, Position] = field(default_factory=dict, metadata=key("Places with names."))
    actors: dict[str, Actor]
    choices: tuple[Choice, ...] = ()
    picture: Picture = field(default_factory=Picture)
    cameras: tuple[Camera, ...] = ()
    lights: tuple[Light, ...] = ()
    voices: tuple[Voice, ...] = ()
    cues: tuple[Cue, ...] = ()
    files: ScoreFiles = field(default_factory=ScoreFiles, compare=False, repr=False, metadata={"is_key": False})

    def __post_init__(self) -> None:
        if not self.actors:
            raise ArgumentError("actors must hold at least one actor")
        if self.frames > MAX_FRAMES:
            raise ArgumentError(f"seconds times fps must be at most {MAX_FRAMES:,} frames")

    @property
    def named_files(self) -> list[str]:
        """The models and the clips, as they are written."""
        models = (actor.model for actor in self.actors.values() if actor.model is not None)
        return list(
            dict.fromkeys(
                [
                    *models,
                    *(each.model or "" for each in self.modelled.values()),
                    *(play.clip for _, play in self.plays if is_a_file(play.clip)),
                ]
            )
        )

    @property
    def modelled(self) -> dict[str, Sized | SetPiece]:
        """The props and the scenery that are models. A full stop keeps scenery's name apart from any in the score."""
        props = {name: prop for name, prop in self.props.items() if isinstance(prop, Sized) and prop.model is not None}
        return {**props, **{f"stage.{number}": piece for number, piece in enumerate(self.stage.models)}}

    @property
    def plays(self) -> list[tuple[str, Play]]:
        """Each with its actor."""
        return [(each.who or next(iter(self.actors)), each) for each in self.choices if isinstance(each, Play)]

    @property
    def lacks_files(self) -> bool:
        """Does it name a file that has not been loaded?"""
        cast = (name in self.files.castings for name, actor in self.actors.items() if actor.model is not None)
        if not self.modelled.keys() <= self.files.placements.keys():
            return True
        return not (all(cast) and all((who, play.clip, play.name) in self.files.takes for who, play in self.plays))

    @property
    def frames(self) -> int:
        return max(2, round(self.seconds * self.fps))


def _check_spans(**spans: Span) -> None:
    for name, (low, high) in spans.items():
        if not low < high:
            raise ArgumentError(f"{name} must run from a lower number to a higher one")
