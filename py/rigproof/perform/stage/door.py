"""A door as a prop: inertia, static and sliding friction, a closing bias and a stop. Only a hand adds torque."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from math import atan2, ceil, copysign, cos, dist, hypot, sin
from typing import Self

from rigproof.maths.easing import clamp, relative
from rigproof.maths.vectors import (
    Quat,
    Vec,
    add,
    from_euler,
    lerp,
    multiply,
    rotate,
)
from rigproof.model import Box
from rigproof.perform.actor.body_plan import BodyPlan
from rigproof.perform.actor.goals import LimbGoal
from rigproof.perform.actor.state import TICK, ActorState, Contact, Copyable, Hand
from rigproof.perform.score.fields import AXES, Spot
from rigproof.perform.score.score import Block, Door
from rigproof.perform.stage import door_grips
from rigproof.perform.stage.footprint import Footprint
from rigproof.perform.stage.prop import Handled
from rigproof.perform.stage.solids import door_solids
from rigproof.perform.stage.terrain import NO_FLOOR, Terrain

THICKNESS = 0.04
HEIGHTS = {"door": 2.05, "gate": 1.05}
FLOOR_GAP = 0.008  # metres under the leaf
FRAME_GAP = 0.025  # metres between the opening and each end of the leaf: room for its thickness as it turns
HAND_INSET = 0.085  # metres from the free edge to the middle of a palm
HOLDER_ROOM = 1.6  # times the radius of its pelvis: a body draws a door no nearer
SUBSTEP = 1 / 480  # seconds: a shove is over in a tenth of a second
GRIP_STIFFNESS = 40.0  # radians a second: the natural frequency of a door held in a hand
GRIP_FORCE = 300.0  # newtons, at most
LOUD_RATE = 2.0  # radians a second at which a door is as loud as it gets


@dataclass
class DoorState(Copyable):
    angle: float  # radians open
    rate: float = 0.0
    stuck: bool = True  # held by static friction
    resisting: bool = False
    loose: bool = False  # it was last held, and not pushed: where its bias can move it, it does not stick


@dataclass(frozen=True)
class DoorProp(Handled[DoorState]):
    """Its node is at the foot of the hinge and turns about Y. The leaf runs along +Z, to the handle on its edge."""

    door: Door
    width: float
    height: float
    bottom: float
    shut_yaw: float
    swing: float  # 1 if it opens to its own left

    @classmethod
    def of(cls, name: str, door: Door, node: int, terrain: Terrain) -> Self:
        """A door of the score, stood on its floor."""
        (x, z), (latch_x, latch_z), (open_x, open_z) = door.hinge, door.latch, AXES[door.opens]
        floor = terrain.height((x + latch_x) / 2, (z + latch_z) / 2)
        low = (0.0 if floor == NO_FLOOR else floor) + FLOOR_GAP
        width, height = dist(door.hinge, door.latch), door.height or HEIGHTS[door.kind]
        bounds = (-THICKNESS / 2, 0.0, 0.0), (THICKNESS / 2, height, width)
        doorway = (x, low, z), (latch_x, low, latch_z), (latch_x, low + height, latch_z), (x, low + height, z)
        yaw, swing = atan2(latch_x - x, latch_z - z), copysign(1.0, open_x * (latch_z - z) - open_z * (latch_x - x))
        return cls(name, node, node + 1, bounds, doorway, door, width, height, low, yaw, swing)

    @property
    def inertia(self) -> float:
        return self.door.mass * self.width**2 / 3

    def yaw(self, angle: float) -> float:
        return self.shut_yaw + self.swing * angle

    def normal(self, angle: float) -> Vec:
        """The way that the leaf moves as it opens."""
        yaw = self.yaw(angle)
        return self.swing * cos(yaw), 0.0, -self.swing * sin(yaw)

    def lever(self, hand: Hand) -> float:
        return self.width - HAND_INSET if hand.along is None else hand.along

    def measure(self, angle: float, point: Vec) -> Spot:
        """How far a point is along the leaf from the hinge, and out from its middle in the way that it opens."""
        left, along = relative(point[0] - self.door.hinge[0], point[2] - self.door.hinge[1], self.yaw(angle))
        return along, self.swing * left

    def nodes(self) -> list[tuple[str, int, Vec]]:
        edge = 0.0, min(1.0, 0.85 * self.height), self.width
        return [(self.name, -1, self.outline[0]), (f"{self.name}_edge", self.node, edge)]

    def solids(self) -> list[Box]:
        return door_solids(self.door, (THICKNESS, self.height, self.width), self.node)

    def start(self) -> DoorState:
        return DoorState(self.door.angle)

    def between(self, before: DoorState, after: DoorState, fraction: float) -> DoorState:
        """Along a parabola, or a door that slows evenly would seem to do so in jerks."""
        state = super().between(before, after, fraction)
        if not (before.stuck or after.stuck):
            state.angle -= 0.5 * (after.rate - before.rate) * TICK * fraction * (1.0 - fraction)
        return state

    def rotations(self, state: DoorState) -> list[Quat]:
        return [from_euler(self.yaw(state.angle))] * 2

    def locate(self, state: DoorState) -> Vec:
        (_, _, hinge), (_, _, edge) = self.nodes()
        return add(hinge, rotate(from_euler(self.yaw(state.angle)), edge))

    def approach(self, state: DoorState) -> Spot:
        """A little in from the edge, where a hand will take it."""
        x, _, z = lerp(self.locate(state), self.outline[0], 0.3)
        return x, z

    def push_out(self, state: DoorState, x: float, z: float, radius: float, low: float, high: float) -> Spot:
        from_x, from_z, needed = x - self.door.hinge[0], z - self.door.hinge[1], radius + THICKNESS / 2
        if hypot(from_x, from_z) > self.width + needed or self.bottom >= high or self.bottom + self.height <= low:
            return 0.0, 0.0
        yaw = self.yaw(state.angle)
        along = clamp(from_x * sin(yaw) + from_z * cos(yaw), 0.0, self.width)
        out_x, out_z = from_x - along * sin(yaw), from_z - along * cos(yaw)
        gap = hypot(out_x, out_z)
        return (out_x * (needed / gap - 1), out_z * (needed / gap - 1)) if 0.0 < gap < needed else (0.0, 0.0)

    def cut(self, wall: Block) -> list[Block]:
        """Only a wall that the shut leaf stands in gets an opening."""
        (x, z), (latch_x, latch_z) = self.door.hinge, self.door.latch
        middle_x, middle_z, top = (x + latch_x) / 2, (z + latch_z) / 2, self.bottom + self.height + FLOOR_GAP
        within = all(
            low - THICKNESS <= at <= high + THICKNESS for at, (low, high) in ((middle_x, wall.x), (middle_z, wall.z))
        )
        if not within or wall.y[0] >= top:
            return [wall]
        along_x = abs(latch_x - x) > abs(latch_z - z)
        (first, last), ends = (wall.x, (x, latch_x)) if along_x else (wall.z, (z, latch_z))
        low, high = max(first, min(ends) - FRAME_GAP), min(last, max(ends) + FRAME_GAP)
        pieces = ((first, low), wall.y), ((high, last), wall.y), ((low, high), (top, wall.y[1]))
        return [
            replace(wall, x=span, y=y) if along_x else replace(wall, z=span, y=y)
            for span, y in pieces
            if span[0] < span[1] and y[0] < y[1]
        ]

    def choose_grip(self, state: DoorState, hand: Hand, actor: ActorState, plan: BodyPlan, goal: LimbGoal) -> None:
        door_grips.choose(self, state.angle, hand, actor, plan, goal)

    def move_grip(self, state: DoorState, hand: Hand, point: Vec) -> None:
        hand.along = clamp(self.measure(state.angle, point)[0], HAND_INSET, self.width - HAND_INSET)
        hand.height = self.on_leaf(point[1])

    def on_leaf(self, height: float) -> float:
        return clamp(height, self.bottom + 0.15, self.bottom + self.height - 0.08)

    def grip_point(self, state: DoorState, hand: Hand) -> Vec:
        return self.palm_at(state.angle, hand)

    def palm_at(self, angle: float, hand: Hand) -> Vec:
        yaw, out, along = self.yaw(angle), self.swing * hand.face * THICKNESS / 2, self.lever(hand)
        x, z = self.door.hinge
        return x + along * sin(yaw) + out * cos(yaw), hand.height, z + along * cos(yaw) - out * sin(yaw)

    def grip_rotation(self, state: DoorState, hand: Hand) -> Quat:
        on_door = door_grips.across_corner(self, state.angle, hand) if hand.on_edge else hand.on_door
        return multiply(from_euler(self.yaw(state.angle)), on_door)

    def hold(self, state: DoorState, hand: Hand, goal: LimbGoal, actor: ActorState, plan: BodyPlan) -> None:
        """A grip swings the door to its goal's angle. With no angle, it draws the door along to keep it in reach."""
        if not hand.touching:
            hand.wanted_angle, hand.swings = state.angle, goal.angle is not None
            return
        if goal.angle is not None:
            hand.wanted_angle += door_grips.swung(hand, goal.angle)
        elif hand.act == "grip":
            hand.wanted_angle += door_grips.drawn(self, hand, actor, HOLDER_ROOM * plan.pelvis_radius + THICKNESS / 2)
        hand.wanted_angle = clamp(hand.wanted_angle, 0.0, self.door.stop - 1e-3)

    def way_off(self, state: DoorState, hand: Hand) -> Vec:
        return door_grips.way_off(self, state.angle, hand)

    def meet(self, state: DoorState, before: DoorState, bodies: Iterable[Footprint]) -> None:
        """It comes to rest against a body, and goes on if its bias still acts once that has gone."""
        if state.angle == before.angle:
            return
        for body in bodies:
            room = body.x, body.z, body.half_width, body.bottom, body.top
            if hypot(*self.push_out(state, *room)) > hypot(*self.push_out(before, *room)):
                state.angle, state.rate = before.angle, 0.0
                return

    def step(self, state: DoorState, hands: Sequence[Hand], dt: float) -> list[Contact]:
        if state.stuck and not hands:
            state.resisting = False
            return []
        door, events = self.door, list[Contact]()
        substeps = ceil(dt / SUBSTEP)
        gripped = any(hand.act == "grip" for hand in hands)
        if hands:
            state.loose = any(hand.act == "grip" and not hand.swings for hand in hands)
            state.stuck &= not state.loose
        for substep in range(substeps):
            torque = sum(_torque(self, state, hand, dt * substep / substeps) for hand in hands)
            if state.stuck and not _breaks_free(self, state, torque, events):
                continue
            bias = door.closing_bias * (door.bias_between[0] < state.angle < door.bias_between[1])
            torque -= bias
            _slide(self, state, torque, dt / substeps)
            if not 0.0 <= state.angle <= door.stop:
                loudness = min(1.0, abs(state.rate) / LOUD_RATE + 0.2)
                events.append(Contact(self.name, "edge", "stop", sound="stop", strength=loudness))
                state.angle, state.rate, state.stuck = clamp(state.angle, 0.0, door.stop), 0.0, True
            elif state.rate == 0.0 and not gripped and not (state.loose and bias > door.sliding_friction):
                state.stuck = True
        return events


def _torque(leaf: DoorProp, state: DoorState, hand: Hand, since_step: float) -> float:
    if dist(hand.pivot, leaf.grip_point(state, hand)) > hand.arm:
        return 0.0
    lever = leaf.lever(hand)
    if hand.act == "push":
        return -hand.face * lever * hand.force * min(1.0, (hand.pressed + since_step) / hand.builds) ** 3
    speeding = GRIP_STIFFNESS * (GRIP_STIFFNESS * (hand.wanted_angle - state.angle) - 2.0 * state.rate)
    return clamp(leaf.inertia * speeding, -GRIP_FORCE * lever, GRIP_FORCE * lever)


def _breaks_free(leaf: DoorProp, state: DoorState, torque: float, events: list[Contact]) -> bool:
    blocked = state.angle >= leaf.door.stop if torque > 0.0 else state.angle <= 0.0
    if abs(torque) > leaf.door.static_friction and not blocked:
        state.stuck = state.resisting = False
        events.append(Contact(leaf.name, "edge", "give", sound="hinge", strength=0.8))
    elif torque and not state.resisting:
        state.resisting = True
        events.append(Contact(leaf.name, "edge", "resist"))
    return not state.stuck


def _slide(leaf: DoorProp, state: DoorState, torque: float, dt: float) -> None:
    """Friction takes speed away and never reverses it."""
    rate = state.rate + torque / leaf.inertia * dt
    state.rate = copysign(max(0.0, abs(rate) - leaf.door.sliding_friction / leaf.inertia * dt), rate) + 0.0
    state.angle += state.rate * dt
