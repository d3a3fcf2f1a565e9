"""Everything that the step code of one actor reads and writes during one tick."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from rigproof.maths.easing import clamp
from rigproof.maths.vectors import IDENTITY, ZERO, Quat, Vec
from rigproof.perform.actor.body_plan import BodyPlan
from rigproof.perform.actor.goals import Goals
from rigproof.perform.actor.state import ActorState, Contact
from rigproof.perform.score.fields import Spot
from rigproof.perform.stage.prop import Handled, Prop
from rigproof.perform.stage.terrain import Terrain

if TYPE_CHECKING:  # that package imports NumPy
    from rigproof.contacts.events import ContactState, Sound
    from rigproof.perform.locomotion.crowd import Crowd

BUMPER_SLACK = 0.03  # metres, before `scale`, of a bumper that another body may take: they can touch
ON_THE_FLOOR = 0.97  # the fraction of the way down at which fur or cloth first touches the floor
TOUCH_M, PARTED_M = 0.004, 0.009  # between a limb and a body or a prop: where a contact begins, and where it ends


@dataclass(slots=True)
class StepContext:
    name: str
    plan: BodyPlan
    actor: ActorState  # the new state, which the step is filling in
    goals: Goals
    terrain: Terrain
    props: Mapping[str, Prop[Any]]
    prop_states: Mapping[str, Any]
    time: float  # seconds
    dt: float  # always `TICK`
    events: list[Contact]
    crowd: "Crowd | None" = None  # as it was a tick ago
    chest: tuple[Vec, Quat] = (ZERO, IDENTITY)  # its position and rotation, which `BodyPlan.step` leaves for the arms
    thighs: tuple[tuple[Vec, Vec], ...] = ()  # likewise: the hip and the knee on each arm's side
    squat: tuple[float, float] | None = None  # the depth of the crouch that an object needs, and the seconds to take

    def prop(self, name: str) -> tuple[Handled[Any], Any]:
        """A prop that hands grip or push, and its state."""
        prop = self.props[name]
        assert isinstance(prop, Handled)
        return prop, self.prop_states[name]

    def push_out(self, x: float, z: float, radius: float, low: float, high: float) -> Spot:
        """The offset that takes an upright cylinder clear of walls, props, and floors that rise above its foot."""
        move_x, move_z = self.terrain.push_out(x, z, radius, low, high)
        for name, prop in self.props.items():
            more_x, more_z = prop.push_out(self.prop_states[name], x + move_x, z + move_z, radius, low, high)
            move_x, move_z = move_x + more_x, move_z + more_z
        return move_x, move_z

    def bump(self, x: float, z: float, radius: float, low: float, high: float) -> Spot:
        """`push_out` for a travelling body, which other bodies stop too. They cannot press it into a wall."""
        move_x, move_z = self.make_way(x, z, radius - BUMPER_SLACK * self.plan.scale, high)
        more_x, more_z = self.push_out(x + move_x, z + move_z, radius, low, high)
        return move_x + more_x, move_z + more_z

    def make_way(self, x: float, z: float, radius: float, high: float) -> Spot:
        """The offset that takes an upright cylinder clear of the other bodies."""
        move_x = move_z = 0.0
        if self.crowd and self.goals.keeps_clear:
            for name in self.crowd.near(self.name, x, z, radius):
                for part in self.crowd.parts(name):
                    if part.bottom < high:
                        more_x, more_z = part.push_out(x + move_x, z + move_z, radius)
                        move_x, move_z = move_x + more_x, move_z + more_z
        return move_x, move_z

    def report(
        self, part: str, state: "ContactState", on: str = "", sound: "Sound | None" = None, strength: float = 0.0
    ) -> None:
        self.events.append(Contact(self.name, part, state, on, sound, strength))

    def report_weight(self, part: str, lowered: float, over: float) -> None:
        """Report when a part of the trunk comes down on the floor, in a move of `over` seconds, and when it leaves."""
        if (lowered >= ON_THE_FLOOR) == (part in self.actor.down):
            return
        on = self.actor.seat.prop if self.actor.seat else "floor"
        if lowered >= ON_THE_FLOOR:
            self.actor.down += (part,)
            self.report(part, "bear_weight", on, "body" if on == "floor" else "seat", clamp(0.6 / over, 0.3, 1.0))
        else:
            self.actor.down = tuple(other for other in self.actor.down if other != part)
            self.report(part, "release", on)
