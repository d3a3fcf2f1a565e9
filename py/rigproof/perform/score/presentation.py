"""What a score says about its picture and sound: cameras, lights, voices and the cues that a viewer must see."""

import math
import re
from dataclasses import dataclass, field
from typing import Literal

from rigproof.errors import ArgumentError
from rigproof.model.solids import Point
from rigproof.perform.score.fields import after_key, delay_key, key

Sky = Literal["day", "dusk", "night"]
Tone = Literal["call", "speak", "soft"]
Sign = Literal["body_travels", "body_lowers", "body_rises", "head_rises", "head_lowers", "head_turns"]

MIN_SIDE_PX, MAX_SIDE_PX = 64, 4096  # the upper end is what H.264 players commonly decode
MAX_CAPTION_CHARACTERS = 500


@dataclass(frozen=True)
class Picture:
    """The frame, and the time of day."""

    width: int = 1280
    height: int = 720
    sky: Sky = "day"
    poster_at: float | None = None  # seconds; without it, the frame that shows most of the actors

    def __post_init__(self) -> None:
        for name, side in (("width", self.width), ("height", self.height)):
            if side % 2 or not MIN_SIDE_PX <= side <= MAX_SIDE_PX:
                raise ArgumentError(f"{name} must be an even number of pixels from {MIN_SIDE_PX} to {MAX_SIDE_PX}")
        if self.poster_at is not None:
            _check_time("poster_at", self.poster_at)


@dataclass(frozen=True)
class Camera:
    """A camera that the film cuts or moves to. What is left out is chosen so that the shot holds all of the action."""

    at: float = 0.0  # seconds
    name: str = ""
    position: Point | None = None
    look_at: Point | None = None
    fov_deg: float = 28.0  # from the top of the frame to its bottom
    cutaway: float = 0.0  # metres: walls, doors and scenery whose middles are nearer are unseen, but still block light
    after: str = after_key()
    delay: float = delay_key()
    follow: str = field(default="", metadata=key("An actor. With a position it pans; without, it travels alongside."))
    move: float = field(default=0.0, metadata=key("Seconds to move here from the camera before; 0 is a cut.", 0, 3600))

    def __post_init__(self) -> None:
        _check_time("at", self.at)
        if self.follow and self.look_at is not None:
            raise ArgumentError("look_at cannot be given together with follow")
        if not 1 <= self.fov_deg <= 120:
            raise ArgumentError("fov_deg must be from 1 to 120")
        if not 0 <= self.cutaway < math.inf:
            raise ArgumentError("cutaway must be a distance in metres, from 0 up")
        if self.position is not None and self.look_at is not None and math.dist(self.position, self.look_at) < 1e-3:
            raise ArgumentError("position and look_at must be different points")


@dataclass(frozen=True)
class Light:
    """A lamp. Walls and doors block it, and actors throw its shadows."""

    position: Point
    colour: str = "#ffc27d"
    strength: float = 1.0  # at dusk, 1 makes a nearby surface about as bright as day
    reach: float = 4.0  # metres at which it has fallen to half

    def __post_init__(self) -> None:
        if not re.fullmatch(r"#[0-9a-fA-F]{6}", self.colour):
            raise ArgumentError('colour must be written as "#rrggbb"')
        if not 0 <= self.strength <= 10:
            raise ArgumentError("strength must be from 0 to 10")
        if not 0 < self.reach < math.inf:
            raise ArgumentError("reach must be above 0 metres")


@dataclass(frozen=True, kw_only=True)
class Voice:
    """Words that are captioned, and either synthesised or played from a WAV file beside the score."""

    at: float = 0.0  # seconds
    text: str
    actor: str = ""  # who speaks: named in the caption, and heard from their side of the picture
    tone: Tone = "speak"
    wav: str | None = None
    pitch_hz: float = 150.0  # of the synthesised voice at rest
    gain_db: float = 0.0
    after: str = after_key()
    delay: float = delay_key()

    def __post_init__(self) -> None:
        _check_time("at", self.at)
        if not self.text.strip() or len(self.text) > MAX_CAPTION_CHARACTERS:
            raise ArgumentError(f"text must hold from 1 to {MAX_CAPTION_CHARACTERS} characters")
        if not 60 <= self.pitch_hz <= 500:
            raise ArgumentError("pitch_hz must be from 60 to 500")
        if not -60 <= self.gain_db <= 24:
            raise ArgumentError("gain_db must be from -60 to 24")


@dataclass(frozen=True, kw_only=True)
class Cue:
    """A choice that a viewer must be able to see begin. Its onset is measured on the decoded video."""

    at: float = 0.0  # seconds
    actor: str
    label: str
    shows: Sign
    head_low_until: float | None = None  # seconds; from `at` until then the head stays below the line of the back
    after: str = after_key()
    delay: float = delay_key()

    def __post_init__(self) -> None:
        _check_time("at", self.at)
        if self.head_low_until is not None and not self.at < self.head_low_until < math.inf:
            raise ArgumentError("head_low_until must come after at")


def _check_time(name: str, seconds: float) -> None:
    if not 0 <= seconds < math.inf:
        raise ArgumentError(f"{name} must be a time in seconds, from 0 up")
