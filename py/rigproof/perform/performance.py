"""A performed score: everything that the picture, the sound and the proofs are made from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from numpy import bool_
from numpy.typing import NDArray

from rigproof.contacts import Event
from rigproof.maths.arrays import Floats
from rigproof.model import Clip, Mesh, Model
from rigproof.perform.direction.director import Demand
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
    choice: Choice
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
    played: Mapping[int, Sequence[int]] = field(default_factory=dict)  # by node, the frames in which a clip moves it
    placed: "tuple[PlacedModel, ...]" = ()  # the score's models. Their nodes come after those of the scene.
    skins: tuple[Mesh, ...] = ()  # their meshes, which end `model.meshes`; the others are tessellated solids

    @property
    def score(self) -> Score:
        return self.scene.score

    def choice_frames(self) -> list[ChoiceFrames]:
        """When each choice was carried out, in the score's order. One that the film ends before is left out."""
        fps, final, found = self.score.fps, self.clip.frames - 1, []
        taken_over = {id(demand.choice): demand.last for demand in self.demands}
        for choice in self.score.choices:
            who, first = choice.who or next(iter(self.score.actors)), round(choice.at * fps)
            if (over := getattr(choice, "over", None)) is not None:
                last = first + round(over * fps)
            else:  # until the actor's last contact before another choice took over
                end = taken_over.get(id(choice)) or final
                last = max((each.frame for each in self.events if each.actor == who and each.frame <= end), default=0)
            if first <= final:
                found.append(ChoiceFrames(choice, who, first, min(max(first, last), final)))
        return found
