"""A performed score: everything that the picture, the sound and the proofs are made from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from numpy import bool_
from numpy.typing import NDArray

from rigproof.contacts import Event
from rigproof.maths.arrays import Floats
from rigproof.model import Clip, Mesh, Model
from rigproof.perform.direction.director import Demand
from rigproof.perform.direction.schedule import Timing
from rigproof.perform.scene import Scene
from rigproof.perform.score.actions import Choice
from rigproof.perform.score.score import Score

if TYPE_CHECKING:
    from rigproof.perform.cast.model_file import PlacedModel


@dataclass(frozen=True, eq=False)
class LimbTrack:
    """What a limb was asked to do. What it did is in the clip."""

    targets: Floats  # (frames, 3): where its end should be
    planted: NDArray[bool_]  # (frames,)


class ChoiceFrames(NamedTuple):
    choice: Choice  # as it was written
    who: str  # never empty
    first: int
    last: int  # included


@dataclass(frozen=True, eq=False)
class Performance:
    """Node 0 of the model is the stage: its solids are the floors, walls and scenery, and they never move."""

    scene: Scene
    model: Model
    clip: Clip
    events: tuple[Event, ...]  # in order of frame
    tracks: Mapping[tuple[str, str], LimbTrack]  # by actor and limb
    demands: tuple[Demand[Any], ...]
    timing: Timing
    played: Mapping[int, Sequence[int]] = field(default_factory=dict)  # by node, the frames in which a clip moves it
    placed: "tuple[PlacedModel, ...]" = ()  # the score's models. Their nodes come after those of the scene.
    skins: tuple[Mesh, ...] = ()  # their meshes, which end `model.meshes`; the others are tessellated solids

    @cached_property
    def score(self) -> Score:
        """With every time settled, and without what the film ends before. `scene.score` is as it was written."""
        return self.timing.settle(self.scene.score)

    def choice_frames(self) -> list[ChoiceFrames]:
        """When each choice was carried out, in the score's order. One that the film ends before is left out."""
        score, final, found = self.scene.score, self.clip.frames - 1, []
        for index, (begins, ends) in sorted(self.timing.spans.items()):
            choice, first = score.choices[index], round(begins * score.fps)
            last = final if ends is None else min(round(ends * score.fps), final)
            if first <= final:
                found.append(ChoiceFrames(choice, choice.who or next(iter(score.actors)), first, last))
        return found
