"""Where the actors are at one moment: who is near whom, and the room that each body takes."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from math import floor, hypot

from rigproof.maths.vectors import Vec, lerp
from rigproof.perform.actor.body_plan import BodyPlan
from rigproof.perform.actor.state import ActorState
from rigproof.perform.sampling import place_of
from rigproof.perform.stage.footprint import Footprint

CELL_M = 3.0  # of the grid in which neighbours are found, so that far actors cost nothing
SWING_ROOM = 0.06  # metres more round a body that walks at 1 m/s or faster, whose limbs swing
SPREAD = {"person": 0.95, "dog": 0.9}  # metres, before `scale`, from the middle to the farthest part of a body


class Crowd:
    """It works out nothing until it is asked."""

    def __init__(self, plans: Mapping[str, BodyPlan], actors: Mapping[str, ActorState]) -> None:
        self.plans, self.actors, self._parts = plans, actors, dict[str, list[Footprint]]()

    @cached_property
    def _cells(self) -> dict[tuple[int, int], list[tuple[str, float, float, float]]]:
        cells: dict[tuple[int, int], list[tuple[str, float, float, float]]] = {}
        for name, actor in self.actors.items():
            plan, cell = self.plans[name], (floor(actor.x / CELL_M), floor(actor.z / CELL_M))
            cells.setdefault(cell, []).append((name, actor.x, actor.z, SPREAD[plan.body] * plan.scale))
        return cells

    @cached_property
    def _widest(self) -> float:
        return max(spread for cell in self._cells.values() for *_, spread in cell)

    def near(self, who: str, x: float, z: float, radius: float) -> Iterator[str]:
        """The others who may have some part within `radius` of a spot."""
        if len(self.actors) == 1:
            return
        far = radius + self._widest
        for column in range(floor((x - far) / CELL_M), floor((x + far) / CELL_M) + 1):
            for row in range(floor((z - far) / CELL_M), floor((z + far) / CELL_M) + 1):
                for name, other_x, other_z, spread in self._cells.get((column, row), ()):
                    if name != who and hypot(other_x - x, other_z - z) < radius + spread:
                        yield name

    def parts(self, name: str) -> list[Footprint]:
        """Upright cylinders round the trunk, the head, the legs and the tail. Hands are left out: they may touch."""
        if name not in self._parts:
            swing = SWING_ROOM * min(1.0, hypot(*self.actors[name].velocity))
            balls = [(place, radius + swing) for place, radius in _balls(self.plans[name], self.actors[name])]
            self._parts[name] = [Footprint(x, z, 0.0, r, r, y - r, y + r, is_round=True) for (x, y, z), r in balls]
        return self._parts[name]


def half_width(plan: BodyPlan) -> float:
    return max(abs(left) + radius for left, _, radius in plan.locomotion.bumpers)


def _balls(plan: BodyPlan, actor: ActorState) -> Iterator[tuple[Vec, float]]:
    chest, head = (place_of(plan, actor, plan.roles[role]) for role in ("chest", "head"))
    trunk, limb = 1.15 * max(plan.pelvis_radius, plan.chest_radius), 0.06 * plan.scale
    yield from ((actor.root, trunk), (lerp(actor.root, chest, 0.5), trunk), (chest, trunk))
    yield head, 0.1 * plan.head_scale
    yield place_of(plan, actor, plan.roles["muzzle"]), 0.04 * plan.head_scale
    for leg, foot in zip(plan.legs, actor.feet, strict=True):
        knee = place_of(plan, actor, leg.nodes.middle)
        yield knee, limb
        if not foot.held:
            yield from ((foot.end, 1.3 * limb), (lerp(knee, foot.end, 0.5), limb))
    for hand in actor.hands:  # the shoulder, and the arm that hangs from it
        x, y, z = hand.shoulder
        yield from (((x, y, z), 1.5 * limb), ((x, y - hand.arm, z), 1.5 * limb))
    if links := plan.tail.links:
        for link in (links // 2, links - 1):
            yield place_of(plan, actor, plan.roles[f"tail{link}"]), plan.tail.link
