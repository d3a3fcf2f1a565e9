"""What one actor has to hand during one step."""

from collections.abc import Mapping
from dataclasses import dataclass

from rigproof.contacts.events import ContactState, Sound
from rigproof.perform.door import Leaf
from rigproof.perform.goals import Goals
from rigproof.perform.plan import BodyPlan
from rigproof.perform.state import ActorState, Contact, DoorState
from rigproof.perform.terrain import Terrain


@dataclass(slots=True)
class Moment:
    name: str
    plan: BodyPlan
    actor: ActorState  # the new state, which the step is filling in
    goals: Goals
    terrain: Terrain
    leaves: Mapping[str, Leaf]
    doors: Mapping[str, DoorState]
    time: float  # seconds
    dt: float
    events: list[Contact]

    def report(
        self, part: str, state: ContactState, on: str = "", sound: Sound | None = None, strength: float = 0.0
    ) -> None:
        self.events.append(Contact(self.name, part, state, on, sound, strength))
