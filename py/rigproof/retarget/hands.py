"""Hands brought to what they touch in the source, on this body's own mesh."""

from collections.abc import Callable, Sequence

import numpy as np

from rigproof.maths.arrays import Floats, dots, lengths, units
from rigproof.maths.series import smoothed
from rigproof.retarget.clearance import SETTLED, Body
from rigproof.retarget.shape import Shape, from_core
from rigproof.retarget.skin import BATCH, Placed, in_every_frame, nearest_pairs
from rigproof.retarget.source import Source
from rigproof.retarget.touches import RATE, Touch, approach_gap, hand_points
from rigproof.rig.bones import limb_roles
from rigproof.rig.posed import Posed
from rigproof.rig.reach import limb_length, reach_limb

STRAIGHTEST = 0.98  # of an arm's length: a straighter elbow snaps
SLACK = (0.012, 0.025)  # of the height, for human proportions and for a stylised body: a gap that is left alone
GIVE = (0.2, 0.35)  # likewise, of a part's length: how far a hand may rest from the source's place, to keep its pose
SAME_POSE = 0.07  # of a person's arm: a hand that rests for most of a clip moves no farther, unless it must to touch
HOPELESS = (1.6, 2.4)  # times the slack: hands that stay this far apart are not pulled back into the chest for it
FOLLOWS = 1.3  # so that all of a hand moves with its wrist
DEEPEST = (0.0, -0.8)  # radii of the hand: into the body, and into the other hand, round which it may close
ROUNDS = 6  # of moving both hands out of the body, and of bringing them within reach

_Step = Callable[["_Contact"], list[Floats]]


def keep_touches(posed: Posed, shape: Shape, source: Source) -> None:
    """Changes `posed`. A hand keeps its rotation. Where it cannot reach its place, it goes as near as it can."""
    touches = [each for each in source.touches if each.suits(shape)]
    turning = any(
        role not in posed.bones for each in touches for role in each.hands
    )  # it has no wrist to keep it level
    for step in (*[_Contact.place] * (1 + turning), _Contact.close, _Contact.close) if touches else ():
        if not _move_hands(posed, shape, source, touches, step):
            break


def _move_hands(posed: Posed, shape: Shape, source: Source, touches: Sequence[Touch], step: _Step) -> bool:
    """Returns whether any had to move."""
    curves, offsets, given = source.bearings.curves, dict[str, Floats](), dict[str, np.ndarray]()
    for touch in touches:
        rows = np.unique(
            np.append(np.arange(0, len(touch.along), max(round(curves.fps / RATE), 1)), len(touch.along) - 1)
        )
        batches = np.array_split(rows, len(rows) // (2 * BATCH) + 1)
        moves = np.concatenate([step(_Contact(posed, shape, touch, some)) for some in batches], axis=1)
        for role, move in zip(touch.hands, moves, strict=True):
            own = offsets.setdefault(role, np.zeros((curves.frames, 3)))
            own[touch.frames] = in_every_frame(smoothed(move, 1), touch.frames[rows], touch.frames)
            given.setdefault(role, np.zeros(curves.frames, dtype=bool))[touch.frames] = True
    moved = [role for role, own in offsets.items() if own.any()]
    for role in moved:
        own, flags, start = offsets[role], given[role], source.footwork.start
        if curves.period == curves.frames - 1 and flags[-1] and not flags[0]:
            own[0] = own[-1]
        own = curves.eased(own, curves.closed(flags), 1 / RATE)
        own[:start] = own[start]
        if bearing := source.bearings.others.get(role):  # a hand on the ground stays there
            own *= np.maximum(1 - curves.above(bearing.held.astype(float)), flags)[:, None]
        reach_limb(posed, role, _within_reach(posed, role, posed.end(role) + own, slice(None)))
    return bool(moved)


def _within_reach(posed: Posed, role: str, goal: Floats, frames: slice | np.ndarray) -> Floats:
    """An arm with no elbow reaches only as far as it does, and no less."""
    top, *lower = (name for name in posed.bones.of_limb(role) if name != role)
    root = posed.joint(top)[frames]
    now, wanted = lengths(posed.end(role)[frames] - root), np.maximum(lengths(goal - root), 1e-12)
    reach = np.minimum(wanted, np.maximum(now, STRAIGHTEST * limb_length(posed, role))) if lower else now
    return np.asarray(root + (goal - root) * (reach / wanted)[:, None])


class _Contact:
    """Some frames of one touch. Each step gives an offset, (frames, 3), for each of its hands."""

    def __init__(self, posed: Posed, shape: Shape, touch: Touch, rows: np.ndarray) -> None:
        self.posed, self.shape, self.touch, self.rows, self.frames = posed, shape, touch, rows, touch.frames[rows]
        self.placed = Placed.of_posed(posed, shape.nodes, self.frames)
        self.hand = self.placed.points(hand_points(shape, touch.hand))
        self.part = self.placed.points(shape.parts[touch.part].surface)
        self.hopeless = np.zeros((len(rows), 1))  # from 0 to 1: the hands cannot meet, by the last try

    def place(self) -> list[Floats]:
        """At about the source's place on the part; then in or out until they touch, and clear of the rest."""
        shape, touch, hand = self.shape, self.touch, self.shape.parts[self.touch.hand]
        palm = self.placed.points(hand.core)[:, 0]
        anchor, way = self._aim(palm)
        offset, wanted = anchor - palm, np.clip(touch.gap[self.rows], DEEPEST[len(touch.hands) - 1], 0.0) * hand.girth
        offset += (wanted - approach_gap(self.hand + offset[:, None], self.part, way, shape.height))[:, None] * way
        offset /= len(touch.hands)
        if not shape.stylised and 2 * len(touch.along) > len(self.posed.hips):
            offset /= np.maximum(lengths(offset) / (SAME_POSE * limb_length(self.posed, touch.hand)), 1.0)[:, None]
        offsets = self._reachable([offset, -offset][: len(touch.hands)])
        return self._out_of_the_body(offsets) if shape.blocks else offsets

    def close(self) -> list[Floats]:
        """Across whatever gap is left."""
        gap, slack = nearest_pairs(self.hand, self.part), SLACK[self.shape.stylised] * self.shape.height
        gap *= (1 - slack / np.maximum(lengths(gap), slack))[:, None]
        offsets = [gap] if len(self.touch.hands) == 1 else [gap / 2, -gap / 2]
        return [each * (1 - self.hopeless) for each in self._reachable(offsets, 1.0)] if gap.any() else offsets

    def _aim(self, palm: Floats) -> tuple[Floats, Floats]:
        """A place on the part's core, and the way from there to the hand. Both give a little to where the hand is."""
        touch, core = self.touch, self.placed.points(self.shape.parts[self.touch.part].core)
        (own_way, own_along), along, way = from_core(palm, core), touch.along[self.rows], touch.way[self.rows]
        give = GIVE[self.shape.stylised] / len(touch.hands) ** 2
        along, lean = np.clip(own_along, along - give, along + give), own_way / self.shape.parts[touch.part].girth
        lean -= dots(lean, way)[:, None] * way
        lean /= np.maximum(lengths(lean) / (2 * give), 1.0)[:, None]
        return core[:, 0] + along[:, None] * (core[:, 1] - core[:, 0]), units(way + lean)

    def _out_of_the_body(self, offsets: list[Floats]) -> list[Floats]:
        """The hands, with their forearms, moved together out of the trunk, the head and the thighs."""
        shape, hands, body = self.shape, self.touch.hands, Body.of(self.shape, self.placed)
        points, follows = zip(*map(self._arm, hands), strict=True)
        for _ in range(ROUNDS):
            moved = [
                own + follow * offset[:, None] for own, follow, offset in zip(points, follows, offsets, strict=True)
            ]
            frame, point, depth, way = body.inside(np.concatenate(moved, axis=1), SETTLED * shape.height)
            if not len(frame):
                break
            push, shares = np.zeros_like(offsets[0]), np.concatenate(follows)[point, 0] * depth
            depth = depth + SETTLED / 2 * shape.height  # so that it ends outside, and does not only near the surface
            np.add.at(push, frame, way * (depth * shares / np.bincount(frame, shares + 1e-12)[frame])[:, None])
            offsets = self._reachable([offset + push for offset in offsets])
        return offsets

    def _arm(self, role: str) -> tuple[Floats, Floats]:
        """Its points, and the fraction of the hand's offset that each follows, (points, 1)."""
        points = self.placed.points(self.shape.probes.get(role, self.shape.parts[role].outline))
        top, end = (each[self.frames[0]] for each in (self.posed.joint(limb_roles(role)[0]), self.posed.end(role)))
        near, far = lengths(points[0] - top), lengths(points[0] - end)
        return points, np.minimum(FOLLOWS * near / (near + far), 1.0)[:, None]

    def _reachable(self, offsets: list[Floats], slacks: float = 0.0) -> list[Floats]:
        """Two hands that meet go together to where both arms reach. If there is no such place, each only stretches.

        `slacks` is the gap that the offsets leave by themselves.
        """
        hands = self.touch.hands
        ends = np.array([self.posed.end(role)[self.frames] for role in hands])

        def reached(goals: Floats) -> Floats:
            return np.array([_within_reach(self.posed, *each, self.frames) for each in zip(hands, goals, strict=True)])

        goals = ends + offsets
        stretched = near = reached(goals)
        if len(hands) == 1 or np.abs(near - goals).max() < 1e-9:
            return list(near - ends)
        for _ in range(ROUNDS):
            near = reached(goals := goals + (near - goals).mean(axis=0))
        missed = lengths(np.subtract(*(near - goals))) / (SLACK[self.shape.stylised] * self.shape.height)
        self.hopeless = np.interp(missed + slacks, HOPELESS, (0.0, 1.0))[:, None]
        return list(near + (stretched - near) * self.hopeless - ends)
