"""What the stepper, the director and the proofs ask of any prop. Positions are metres in the world."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import cos, sin
from typing import Generic, TypeVar

from rigproof.maths.easing import mix, smoothstep
from rigproof.maths.vectors import Quat, Vec, align, unit
from rigproof.model import Solid
from rigproof.perform.actor.body_plan import BodyPlan
from rigproof.perform.actor.goals import LimbGoal
from rigproof.perform.actor.state import ActorState, Contact, Copyable, Hand
from rigproof.perform.score.fields import Spot
from rigproof.perform.score.score import Block
from rigproof.perform.stage.footprint import Footprint

PropState = TypeVar("PropState", bound=Copyable)


@dataclass(frozen=True)
class Prop(ABC, Generic[PropState]):
    """A prop never changes. What does is in its state: a dataclass of plain values, saved with the actors'."""

    name: str
    node: int  # its first in the scene, which carries its solids
    handle: int  # the node that its name stands for as a place
    bounds: tuple[Vec, Vec]  # its collision box, in the space of `node`: the lowest corner and the highest
    outline: tuple[Vec, ...]  # the points that a camera keeps in frame

    @abstractmethod
    def nodes(self) -> list[tuple[str, int, Vec]]:
        """From `node` on: each one's name, its parent in the scene or -1, and its offset from that parent."""

    @abstractmethod
    def solids(self) -> Sequence[Solid]: ...

    def cut(self, wall: Block) -> list[Block]:
        """What is left of a wall once the prop has the opening that it needs."""
        return [wall]

    @abstractmethod
    def start(self) -> PropState: ...

    def step(self, state: PropState, hands: Sequence[Hand], dt: float) -> list[Contact]:
        """Advance `state` in place by `dt` seconds. `hands` are those that grip or push the prop."""
        return []

    def meet(self, state: PropState, before: PropState, bodies: Iterable[Footprint]) -> None:
        """Take back a `step` that, with no hand on the prop, has carried it into the parts of bodies."""
        return

    def nudge(self, state: PropState, velocity: Vec) -> list[Contact]:
        """A nose or a head bumps it, at this many metres a second."""
        return []

    def origin(self, state: PropState) -> Vec:
        """Where its first node is."""
        return self.nodes()[0][2]

    def footprint(self, state: PropState) -> Footprint | None:
        """Of a prop that stands on something."""
        return None

    def between(self, before: PropState, after: PropState, fraction: float) -> PropState:
        """Its state at a frame between two ticks. Numbers are blended, and the rest is as `before` has it."""
        state = before.copy()
        for name, value in vars(after).items():
            if isinstance(value, float):
                setattr(state, name, mix(getattr(before, name), value, fraction))
        return state

    @abstractmethod
    def rotations(self, state: PropState) -> list[Quat]:
        """Of each of its nodes, in the world."""

    @abstractmethod
    def locate(self, state: PropState) -> Vec:
        """Where its handle is."""

    @abstractmethod
    def approach(self, state: PropState) -> Spot:
        """The spot that an actor heads for when it walks to the prop."""

    @abstractmethod
    def push_out(self, state: PropState, x: float, z: float, radius: float, low: float, high: float) -> Spot:
        """The offset that takes an upright cylinder clear of the prop."""


@dataclass(frozen=True)
class Handled(Prop[PropState]):
    """A prop that hands grip and push where it stands."""

    @abstractmethod
    def choose_grip(self, state: PropState, hand: Hand, actor: ActorState, plan: BodyPlan, goal: LimbGoal) -> None:
        """Note in `hand` where and how it will take the prop."""

    @abstractmethod
    def move_grip(self, state: PropState, hand: Hand, point: Vec) -> None:
        """Move that grip as near to `point` as the prop allows."""

    @abstractmethod
    def grip_point(self, state: PropState, hand: Hand) -> Vec:
        """Where the palm lies in that grip."""

    @abstractmethod
    def grip_rotation(self, state: PropState, hand: Hand) -> Quat:
        """Of the hand in that grip."""

    @abstractmethod
    def hold(self, state: PropState, hand: Hand, goal: LimbGoal, actor: ActorState, plan: BodyPlan) -> None:
        """Note in `hand` what it asks of the next `step`. When it has only just arrived, it is not yet `touching`."""

    @abstractmethod
    def way_off(self, state: PropState, hand: Hand) -> Vec:
        """The direction in which a hand that lets go gets clear. Its length is at most 1."""


def fingers_on_upright(hand: Hand, height: float, aside: float = 0.0) -> Spot:
    """How far the fingers on a wall or a door point up, and aside: `aside` radians from up, or down if it is low."""
    angle = mix(aside, 2.6, smoothstep(((hand.shoulder[1] - height) / hand.arm - 0.4) / 0.35))
    return cos(angle), sin(angle)


def hand_rotation(fingers: Vec, palm: Vec) -> Quat:
    """Of a hand whose fingers point one way and whose palm faces, as nearly as it can, another."""
    down = (0.0, -1.0, 0.0)
    return align(down, (0.0, 0.0, -1.0), unit(fingers, down), palm)
