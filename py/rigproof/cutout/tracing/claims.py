"""A layer whose name makes it a part, or a piece of one."""

from dataclasses import dataclass, field

from rigproof.cutout.tracing.names import Name
from rigproof.formats.svg.read import Layer


@dataclass(eq=False)
class Claim:
    name: Name  # with what the layers around it add
    layer: Layer
    above: "Claim | None"
    pieces: list[list[Layer]] = field(default_factory=list)  # what is in it under no other claim, group by group
    holds_parts: bool = False
    part: str = ""

    @property
    def layers(self) -> list[Layer]:
        return [layer for piece in self.pieces for layer in piece]

    @property
    def rides(self) -> bool:
        """A hand, a foot or a neck goes along with its part, and says nothing of that part's axis."""
        return self.name.level == "end" or self.name.trunk in ("neck", "chest")


def kind_of(name: Name) -> str:
    return f"{name.level}_{name.limb}" if name.limb else "head" if name.trunk == "head" else "torso"
