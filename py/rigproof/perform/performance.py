"""A performed score: everything that the picture, the sound and the proofs are made from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from numpy import bool_
from numpy.typing import NDArray

from rigproof.contacts import Event
from rigproof.maths.arrays import Floats
from rigproof.model import Clip, Mesh, Model
from rigproof.perform.direction.director import Demand
from rigproof.perform.scene import Scene
from rigproof.perform.score.score import Score

if TYPE_CHECKING:
    from rigproof.perform.cast.model_file import PlacedModel


@dataclass(frozen=True, eq=False)
class LimbTrack:
    """What a limb was asked to do. What it did is in the clip."""

    targets: Floats  # (frames, 3): where its end should be
    planted: NDArray[bool_]  # (frames,)


@dataclass(frozen=True, eq=False)
class Performance:
    """Node 0 of the model is the stage: its solids are the floors, walls and scenery, and they never move."""

    scene: Scene
    model: Model
    clip: Clip
    events: tuple[Event, ...]  # in order of frame
    tracks: Mapping[tuple[str, str], LimbTrack]  # by actor and limb
    demands: tuple[Demand[Any], ...]
    played: Mapping[int, Sequence[int]] = field(default_factory=dict)  # by node, the frames in which a clip moves it
    placed: "tuple[PlacedModel, ...]" = ()  # the score's models. Their nodes come after those of the scene.
    skins: tuple[Mesh, ...] = ()  # their meshes, which end `model.meshes`; the others are tessellated solids

    @property
    def score(self) -> Score:
        return self.scene.score
