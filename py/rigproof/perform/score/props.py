"""The props of a score that stand on something: objects and seats. Also scenery that is a model."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from rigproof.errors import ArgumentError
from rigproof.formats.schema import Form
from rigproof.model.solids import Point
from rigproof.perform.score.fields import Spot, colour_key, key

SIZES_M = (0.02, 20.0)

Shape = Literal["box", "bowl", "ball", "table"]
Size = Annotated[
    Point,
    Form(
        "a size",
        f"Write [width, height, depth], each from {SIZES_M[0]:g} to {SIZES_M[1]:g} m.",
        lambda size: all(SIZES_M[0] <= each <= SIZES_M[1] for each in size),
    ),
]
Base = Annotated[Spot | Point, Form("a place", "Write [x, z] or [x, y, z].")]
Facing = Annotated[
    Literal["+x", "-x", "+z", "-z"] | float | Spot,
    Form("a direction", 'Write "+x", "-x", "+z", "-z", radians, or a place to face as [x, z].'),
]


@dataclass(frozen=True, kw_only=True)
class Standing:
    position: Base = field(metadata=key("The middle of its base: [x, z] on whatever is there, or [x, y, z]."))
    facing: Facing = "+z"
    height: float | None = field(default=None, metadata=key("Scale its model to this height.", *SIZES_M))

    @property
    def spots(self) -> tuple[Spot, ...]:
        return ((self.position[0], self.position[-1]),)


@dataclass(frozen=True, kw_only=True)
class SetPiece(Standing):
    """Scenery that is a model. It is only seen."""

    model: str = field(metadata=key("A model file beside or below the score."))


@dataclass(frozen=True, kw_only=True)
class Sized(Standing):
    size: Size | None = field(default=None, metadata=key("[width, height, depth]. A model is scaled to fit in it."))
    model: str | None = field(default=None, metadata=key("A model file beside or below the score."))
    colour: str | None = field(default=None, metadata=colour_key("Of a built-in shape"))

    def __post_init__(self) -> None:
        if self.size is None and self.model is None:
            raise ArgumentError('the key "size" is missing. Write [width, height, depth], or name a "model"')
        if self.height is not None and self.size is not None:
            raise ArgumentError("height is for a model, and cannot be given together with size")


@dataclass(frozen=True, kw_only=True)
class Item(Sized):
    """A thing that can be carried, and that other things can stand on."""

    kind: Literal["object"]
    shape: Shape | None = field(default=None, metadata=key("Without it, a box, or whichever its model is most like."))
    mass: float | None = field(default=None, metadata=key("Kilograms. Without it, light for its size.", 0.001, 10_000))

    def __post_init__(self) -> None:
        super().__post_init__()
        width, height, depth = self.size if self.size and not self.model else (0.0, 0.0, 0.0)
        if self.shape == "ball" and not width == height == depth:
            raise ArgumentError("size of a ball must be the same three times")
        if self.shape == "bowl" and width != depth:
            raise ArgumentError("size of a bowl must be as wide as it is deep")


@dataclass(frozen=True, kw_only=True)
class Seat(Sized):
    """A stool, a chair or a bench. Its height is that of its sitting surface, and a sitter faces as it does."""

    kind: Literal["seat"]
    back: float = field(default=0.0, metadata=key("How far a backrest rises above the seat.", 0, 20))
    back_depth: float = field(default=0.04, metadata=key("How much of the depth the backrest takes.", 0.005, 20))
