"""The director's side of a clip: which of its poses is due, and where in the world it began."""

from dataclasses import dataclass
from functools import reduce
from math import hypot
from typing import TYPE_CHECKING

from rigproof.maths.easing import clamp, smoothstep
from rigproof.maths.vectors import ZERO, Vec, add, along, dot, from_euler, rotate, scale, sub, unit
from rigproof.perform.actor.goals import ClipGoal
from rigproof.perform.actor.state import TICK, ActorState
from rigproof.perform.score.actions import Play

if TYPE_CHECKING:  # that module imports NumPy
    from rigproof.perform.play.take import Take

QUICKEST_BLEND = 0.3  # seconds
SLACK = 0.01  # of the height of the hips, by which the legs may pull the body before the origin follows
FOLLOWED = 0.67  # of the rest, in a tick
SHIFT_BLENDS = 1.5  # the origin moves for this many times the blend, or a walker would first be carried backwards


@dataclass
class Playback:
    play: Play
    take: "Take"
    number: int
    whole: bool
    tick: int = 0
    origin: Vec | None = None
    shift: Vec = ZERO  # as `origin`, which it is added to as the clip blends in
    has_ended: bool = False

    def goal(self, actor: ActorState) -> ClipGoal | None:
        """For the next tick. A clip for the whole body waits for an actor who is getting up."""
        self.has_ended |= self.tick >= self.take.ticks
        if self.has_ended or (self.whole and not self.tick and max(actor.front.value, actor.rear.value) > 0.0):
            return None
        if self.origin is None:
            self.origin, self.shift = (actor.x, actor.z, actor.heading), self._shift(actor)
            if self.take.pose(0).is_low(self.take.standing):  # its feet step to their places as it gets down
                self.origin, self.shift = add(self.origin, self.shift), ZERO
        taken = smoothstep(self.tick * TICK / (SHIFT_BLENDS * self._blend(0)))
        self.tick += 1
        self.origin = add(self.origin, self._towards_the_feet(actor))
        origin = along(self.origin, self.shift, taken)
        return ClipGoal(self.number, self.whole, self._blend(self.tick - 1), origin, self.take.pose(self.tick - 1))

    def _blend(self, tick: int) -> float:
        return self.play.blend or max(QUICKEST_BLEND, self.take.getting_down(tick) * self.whole)

    def _shift(self, actor: ActorState) -> Vec:
        """Of the origin, to put the feet that first carry the clip where the actor has them."""
        pose = self.take.pose(min(round(0.5 * self._blend(0) / TICK), self.take.ticks - 1))
        gaps = [
            sub(foot.point, add((actor.x, 0.0, actor.z), rotate(from_euler(actor.heading), wanted)))
            for foot, wanted, down in zip(actor.feet, pose.feet, pose.down, strict=True)
            if down
        ]
        x, _, z = reduce(add, gaps, ZERO)
        return x / max(len(gaps), 1), z / max(len(gaps), 1), 0.0

    def _towards_the_feet(self, actor: ActorState) -> Vec:
        """A body that a foot holds back goes on from there. If it caught up as that foot lifts, it would jerk."""
        x, _, z = actor.playing.pulled if actor.playing else ZERO
        if not actor.playing or (excess := hypot(x, z) - SLACK * self.take.standing) <= 0.0:
            return ZERO
        way = unit((x, 0.0, z))
        astray = max([dot(offset.place, way) for offset in actor.playing.feet], default=0.0)  # no more would help
        return scale((way[0], way[2], 0.0), FOLLOWED * clamp(astray, 0.0, excess))

    def free_legs(self) -> None:
        """Another choice needs them. The clip goes on in the upper body, unless it was meant for the whole."""
        self.has_ended |= self.play.part == "whole"
        self.whole = False
