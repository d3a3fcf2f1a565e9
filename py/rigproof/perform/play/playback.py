"""The director's side of a clip: which of its poses is due, and where in the world it began."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from rigproof.maths.vectors import Vec
from rigproof.perform.actor.goals import ClipGoal
from rigproof.perform.actor.state import ActorState
from rigproof.perform.score.actions import Play

if TYPE_CHECKING:  # that module imports NumPy
    from rigproof.perform.play.take import Take


@dataclass
class Playback:
    play: Play
    take: "Take"
    number: int
    whole: bool
    tick: int = 0
    origin: Vec | None = None
    has_ended: bool = False

    def goal(self, actor: ActorState) -> ClipGoal | None:
        """For the next tick. A clip for the whole body waits for an actor who is getting up."""
        self.has_ended |= self.tick >= self.take.ticks
        if self.has_ended or (self.whole and not self.tick and max(actor.front.value, actor.rear.value) > 0.0):
            return None
        self.origin = self.origin or (actor.x, actor.z, actor.heading)
        self.tick += 1
        return ClipGoal(self.number, self.whole, self.play.blend, self.origin, self.take.pose(self.tick - 1))

    def free_legs(self) -> None:
        """Another choice needs them. The clip goes on in the upper body, unless it was meant for the whole."""
        self.has_ended |= self.play.part == "whole"
        self.whole = False
