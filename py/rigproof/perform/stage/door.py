"""A door as a prop: inertia, static and sliding friction, a closing bias and a stop. Only a hand adds torque."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import atan2, ceil, copysign, cos, dist, hypot, sin
from typing import Self

from rigproof.maths.easing import clamp, relative, smoothstep
from rigproof.maths.vectors import (
    FORWARD,
    Quat,
    Vec,
    add,
    distance,
    dot,
    from_euler,
    lerp,
    multiply,
    rotate,
    scale,
    sub,
    unit,
    unrotate,
)
from rigproof.model import Box
from rigproof.perform.actor.goals import LimbGoal
from rigproof.perform.actor.state import TICK, ActorState, Contact, Copyable, Hand
from rigproof.perform.score.fields import AXES, Spot
from rigproof.perform.score.score import Block, Door
from rigproof.perform.stage.prop import Handled, fingers_on_upright, hand_rotation
from rigproof.perform.stage.solids import door_solids
from rigproof.perform.stage.terrain import NO_FLOOR, Terrain

THICKNESS = 0.04
HEIGHTS = {"door": 2.05, "gate": 1.05}
FLOOR_GAP = 0.008  # metres under the leaf
FRAME_GAP = 0.025  # metres between the opening and each end of the leaf: room for its thickness as it turns
HAND_INSET = 0.085  # metres from the free edge to the middle of a palm
AJAR = 0.15  # radians open at which fingers fit round the edge
OVERHANG = 0.008  # metres by which their knuckles then pass it
BELOW_SHOULDER = (0.1, 0.24, 0.345)  # metres: where a hand takes a door that it pushes, pulls, or has behind its back
GRIP_COMFORT = 0.92  # of the arm's length: a gripped door is drawn along to keep its edge this near
SWING_RATE = 1.2  # radians a second at which a gripped door is moved to its angle
SWING_EASE = 6.0  # a second: the fraction of the way left by which a gripped door nears its angle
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

    def choose_grip(self, state: DoorState, hand: Hand, actor: ActorState, size: float) -> None:
        """By the edge, on the actor's side of the leaf."""
        normal, (x, z) = self.normal(state.angle), self.door.hinge
        hand.face = 1.0 if (actor.root[0] - x) * normal[0] + (actor.root[2] - z) * normal[2] > 0.0 else -1.0
        ahead = unrotate(from_euler(actor.heading), scale(normal, -hand.face))[2] > -0.3
        pulls = hand.act == "grip" and hand.face > 0.0
        hand.height = self._on_leaf(hand.shoulder[1] - BELOW_SHOULDER[pulls if ahead else 2] * size)
        up, aside = fingers_on_upright(hand, hand.height, 0.85 if hand.act == "grip" else 0.2)
        fingers = (0.0, up, aside) if ahead else (0.0, -1.0, 0.6 if hand.act == "grip" else -0.35)
        hand.on_door = hand_rotation(fingers, (-hand.face * self.swing, 0.0, 0.0))

    def hook(self, state: DoorState, hand: Hand, actor: ActorState, goal: LimbGoal, knuckles: float) -> None:
        """Not while the edge is in its frame, nor behind the back, nor with an arm that comes from beyond the edge."""
        arm = unit(sub(self.grip_point(state, hand), hand.shoulder))
        outward, ahead = (rotate(from_euler(yaw), FORWARD) for yaw in (self.yaw(state.angle), actor.heading))
        is_ajar = min(state.angle, state.angle if goal.angle is None else goal.angle) > AJAR
        if is_ajar and min(dot(arm, outward), dot(arm, ahead)) > -0.3:
            hand.along, hand.hooked = self.width + OVERHANG - max(knuckles, 2.0 * OVERHANG), True
            hand.on_door = hand_rotation((0.0, 0.15, 1.0), (-hand.face * self.swing, 0.0, 0.0))

    def move_grip(self, state: DoorState, hand: Hand, point: Vec) -> None:
        hand.along = clamp(self.measure(state.angle, point)[0], HAND_INSET, self.width - HAND_INSET)
        hand.height = self._on_leaf(point[1])

    def _on_leaf(self, height: float) -> float:
        return clamp(height, self.bottom + 0.15, self.bottom + self.height - 0.08)

    def grip_point(self, state: DoorState, hand: Hand) -> Vec:
        return self._palm_at(state.angle, hand)

    def _palm_at(self, angle: float, hand: Hand) -> Vec:
        yaw, out, along = self.yaw(angle), self.swing * hand.face * THICKNESS / 2, self.lever(hand)
        x, z = self.door.hinge
        return x + along * sin(yaw) + out * cos(yaw), hand.height, z + along * cos(yaw) - out * sin(yaw)

    def grip_rotation(self, state: DoorState, hand: Hand) -> Quat:
        return multiply(from_euler(self.yaw(state.angle)), hand.on_door)

    def hold(self, state: DoorState, hand: Hand, goal: LimbGoal, arm_length: float, dt: float) -> None:
        """A grip swings the door to its goal's angle. With no angle, it draws the door along to keep it in reach."""
        if not hand.touching:
            hand.wanted_angle, hand.swings = state.angle, goal.angle is not None
            return
        if goal.angle is not None:
            most = SWING_RATE * dt * smoothstep(hand.pressed / 0.3)
            hand.wanted_angle += clamp(SWING_EASE * dt * (goal.angle - hand.wanted_angle), -most, most)
        elif hand.act == "grip":
            edge = self._palm_at(hand.wanted_angle, hand)
            (x, _, z), (normal_x, _, normal_z) = unit(sub(edge, hand.pivot)), self.normal(hand.wanted_angle)
            excess = distance(edge, hand.pivot) - GRIP_COMFORT * arm_length
            hand.wanted_angle -= max(excess, 0.0) * (x * normal_x + z * normal_z) / self.width
        hand.wanted_angle = clamp(hand.wanted_angle, 0.0, self.door.stop - 1e-3)

    def way_off(self, state: DoorState, hand: Hand) -> Vec:
        """Round the edge, if the arm is hooked over it; otherwise back out of the doorway."""
        hooked = 1.0 - smoothstep(dot(unit(sub(hand.shoulder, hand.end)), self.normal(state.angle)) * hand.face / 0.5)
        back = scale(self.normal(0.0 if hand.face < 0.0 else state.angle), hand.face)
        return lerp(back, rotate(from_euler(self.yaw(state.angle)), FORWARD), hooked)

    def step(self, state: DoorState, hands: Sequence[Hand], dt: float) -> list[Contact]:
        if state.stuck and not hands:
            state.resisting = False
            return []
        door, events = self.door, list[Contact]()
        substeps = ceil(dt / SUBSTEP)
        gripped = any(hand.act == "grip" for hand in hands)
        if any(hand.act == "grip" and not hand.swings for hand in hands):
            state.stuck = False
        for substep in range(substeps):
            torque = sum(_torque(self, state, hand, dt * substep / substeps) for hand in hands)
            if state.stuck and not _breaks_free(self, state, torque, events):
                continue
            if door.bias_between[0] < state.angle < door.bias_between[1]:
                torque -= door.closing_bias
            _slide(self, state, torque, dt / substeps)
            if not 0.0 <= state.angle <= door.stop:
                loudness = min(1.0, abs(state.rate) / LOUD_RATE + 0.2)
                events.append(Contact(self.name, "edge", "stop", sound="stop", strength=loudness))
                state.angle, state.rate, state.stuck = clamp(state.angle, 0.0, door.stop), 0.0, True
            elif state.rate == 0.0 and not gripped:  # a gripped door never sticks, so it can drift when released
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
