"""Arms and thighs turned out of a wide torso or a large head, by the least smooth rotation that clears it."""

from dataclasses import dataclass

import numpy as np

from rigproof.contacts.findings import MAX_POP
from rigproof.contacts.grounding.body import Grounding
from rigproof.contacts.grounding.curves import Curves
from rigproof.contacts.measures import spikes
from rigproof.maths.arrays import Floats, crosses, dots, lengths, units
from rigproof.maths.graph import Ints
from rigproof.maths.series import Flags, flags_of, widened
from rigproof.retarget.blocks import depths, faces_of, obstacles
from rigproof.retarget.ducking import lean_head
from rigproof.retarget.leeway import Leeway
from rigproof.retarget.shape import Shape, from_core, pop_scale
from rigproof.retarget.skin import Placed, in_every_frame, sampled_frames
from rigproof.retarget.source import Source
from rigproof.retarget.turns import (
    FLOOR_COST,
    PRESS,
    SMOOTH_SECONDS,
    at_most,
    cost_of,
    deepest,
    filled,
    matrices,
    search,
)
from rigproof.rig.bones import limb_roles
from rigproof.rig.posed import Posed, turned
from rigproof.rig.rig import Limb

RATE, MORE_FRAMES = 7.0, 8  # that are solved, in each second and in any clip; the rotation is smooth between them
ROUNDS = 4
SETTLED = 0.007  # of the height: a limb that is nowhere deeper is left as it is
DAMPING = 0.08  # of a limb's length: a point with less leverage than this is not worth turning the limb for
LEAST_STEP_DEG, LONGEST_STEP_DEG = 0.5, 20.0  # in one round; a frame that changes less is done
MOST_DEG = (35.0, 65.0)  # in any frame: for human proportions, and for a stylised body
USUAL_DEG = (11.0, 33.0)  # likewise, of a bone from its source as a median: beyond it the pose is another one
NEAR_POP = 0.8 * MAX_POP  # of a leg: a turn that makes a joint jump this far is made smaller there
LEFT_INSIDE = (0.006, 0.3)  # of an arm's vertices, and of those that were inside: more than both call for a search
OWN_SIDE = 0.3  # how much the way out leans to the limb's own side, so that it never leaves through the other


@dataclass(frozen=True, eq=False)
class Body:
    """What limbs must clear, in some frames."""

    planes: Floats  # see `faces_of`
    cores: Floats  # (frames, blocks, 2, 3): of each block's part

    @classmethod
    def of(cls, shape: Shape, placed: Placed) -> "Body":
        cores = {name: placed.points(shape.parts[name].core) for name in {block.part for block in shape.blocks}}
        return cls(faces_of(shape.blocks, placed), np.stack([cores[block.part] for block in shape.blocks], axis=1))

    def within(self, frames: Ints, blocks: slice) -> "Body":
        return Body(self.planes[frames, :, blocks], self.cores[frames, blocks])

    def inside(self, points: Floats, least: float) -> tuple[Ints, Ints, Floats, Floats]:
        """Of those (frames, points, 3) that are deeper than `least`: frame, point, depth beyond it, and the way out."""
        table = depths(self.planes, points)
        frame, point = np.nonzero(table.max(axis=1) > least)
        own = table[frame, :, point]
        outward = from_core(points[frame, point], self.cores[frame, own.argmax(axis=1)])[0]
        return frame, point, own.max(axis=1).astype(np.float64) - least, units(outward)


def clear_limbs(scene: Grounding, shape: Shape, source: Source, stretch: Floats, arms: bool = True) -> None:
    """Changes `scene.posed`. A foot near the ground, or a hand that bears or touches, stays: its limb swivels.

    `stretch`, (3, 3), is an uneven scale that the body will be seen under.
    """
    posed, floor = scene.posed, scene.bearings.floor
    limbs = [limb for limb in shape.rig.limbs if limb.role in shape.probes and limb.role in posed.bones.ends]
    limbs = [limb for limb in limbs if (limb.middle is not None if limb.bears_weight else arms)]
    if not limbs:
        return
    whole = source.bearings.curves
    frames = sampled_frames(source.clip, RATE / source.footwork.slowed, source.footwork.start, MORE_FRAMES)
    period = whole.period and max(len(frames) - (whole.period < whole.frames), 1)
    curves = Curves(len(frames), whole.fps * len(frames) / whole.frames, period)
    placed = Placed.of_posed(posed, shape.nodes, frames)
    body, floor = Body.of(shape, placed), None if floor is None else scene.level(floor[frames])
    stuck = False
    for limb in limbs:
        held, fixed = _constraints(source, shape, limb)
        loose, free = (
            np.clip(1 - whole.above(flags.astype(float), 2 * SMOOTH_SECONDS), 0, 1) for flags in (held, fixed)
        )
        solver = _Solver(shape, limb, placed, body, loose[frames], free[frames], floor)
        if (turns := solver.solve(curves)).any():
            leeway = Leeway.of(posed, source.motion, limb.role, stretch, USUAL_DEG[shape.stylised])
            if not limb.bears_weight:
                turns = solver.improve(turns, curves, leeway.during(frames), placed.points(shape.vertices[limb.role]))
            turns = whole.smooth(in_every_frame(turns, frames, np.arange(whole.frames)), 1 / RATE)
            _turn(posed, source, limb, turns * free[:, None], loose, leeway)
            stuck |= solver.stuck
    if stuck:
        lean_head(scene, shape, source, frames, curves)


def _constraints(source: Source, shape: Shape, limb: Limb) -> tuple[Flags, Flags]:
    """The frames in which its end must stay, and those in which all of it must: it is knelt on, or a hand is on it."""
    frames, others = source.clip.frames, source.bearings.others
    held, fixed = np.zeros((2, frames), dtype=bool)
    if limb.role in source.bearings.feet:
        held |= source.bearings.feet[limb.role].weight > 0
    for name, flags in ((limb.role, held), (limb.role.replace("Foot", "Knee") * limb.bears_weight, fixed)):
        if name in others:
            flags |= others[name].held
    if _end_turns_with_it(shape, limb):
        fixed |= held
    for touch in (each for each in source.touches if each.suits(shape)):
        during = flags_of(np.array([[touch.start, touch.start + len(touch.along)]]), frames)
        held |= during & (limb.role in touch.hands)
        fixed |= during & (touch.part in limb_roles(limb.role)[:2])
    return held, fixed


def _end_turns_with_it(shape: Shape, limb: Limb) -> bool:
    """It has no ankle or wrist, or its shin carries a part of its boot: a swivel would move what it stands on."""
    sole = shape.soles.get(limb.role)
    return limb.ankle is None or (sole is not None and bool((sole.rows[:, sole.nodes == limb.knee, 3] > 0.5).any()))


class _Solver:
    """A rotation vector for each frame, about the limb's top joint, by damped least squares on the points inside."""

    def __init__(
        self, shape: Shape, limb: Limb, placed: Placed, body: Body, loose: Floats, free: Floats, floor: Floats | None
    ) -> None:
        self.shape, self.body, self.blocks = shape, body, obstacles(shape.blocks, limb)
        self.top, self.loose, self.free = placed.origin(limb.hip), loose, free
        self.arms = placed.points(shape.probes[limb.role]) - self.top[:, None]
        self.line = units(placed.marker(limb.end) - self.top)
        twin = next((each.hip for each in shape.rig.limbs if each.role == limb.twin), limb.hip)
        self.side = units(self.top - placed.origin(twin))
        self.stuck = False  # least squares left too much of it inside
        self.size = float(lengths(self.arms[0]).max())
        lowest = self.arms[..., 1].min(axis=1)
        self.lowest = np.full(len(lowest), -np.inf) if floor is None else np.minimum(floor - self.top[:, 1], lowest)

    def solve(self, curves: Curves) -> Floats:
        turns, frames = np.zeros_like(self.top), np.flatnonzero(self.free > 0)
        for _ in range(ROUNDS):
            steps = np.zeros_like(turns)
            for some in np.array_split(frames, len(frames) // 256 + 1) if len(frames) else ():
                steps[some] = self._step(some, turns[some])
            if not steps.any():
                break
            before, turns = turns, at_most(turns + filled(curves, steps), MOST_DEG[self.shape.stylised])
            frames = np.flatnonzero((lengths(turns - before) > np.radians(LEAST_STEP_DEG)) & (self.free > 0))
        return turns

    def improve(self, turns: Floats, curves: Curves, leeway: Leeway, vertices: Floats) -> Floats:
        """A search, if too many of the limb's (frames, vertices, 3) are still inside."""
        points, planes = vertices[:, ::2] - self.top[:, None], self.body.planes[:, :, self.blocks]

        def allowed(tried: Floats) -> Floats:
            return _allowed(at_most(tried, MOST_DEG[self.shape.stylised]), self.line, self.loose)

        def inside(tried: Floats) -> Floats:
            arms = points @ matrices(allowed(tried) * self.free[:, None]).mT
            sunk = FLOOR_COST * (self.lowest[:, None] - arms[..., 1])
            return cost_of(np.maximum(deepest(planes, arms + self.top[:, None]), sunk) / self.shape.height)

        def cost(tried: Floats) -> Floats:
            return inside(tried) + leeway.excess(allowed(tried) * self.free[:, None])

        def fit(tried: Floats) -> Floats:
            return leeway.capped(allowed(tried))

        was, left = inside(np.array([np.zeros_like(turns), fitted := fit(turns)])).mean(axis=1)
        self.stuck = left > max(LEFT_INSIDE[0], LEFT_INSIDE[1] * was)
        return search(fitted, curves, cost, fit) if self.stuck else turns

    def _step(self, frames: Ints, turns: Floats) -> Floats:
        line, loose, height = self.line[frames], self.loose[frames], self.shape.height
        arms = self.arms[frames]
        if turns.any():
            arms = arms @ matrices(_allowed(turns * self.free[frames, None], line, loose)).mT
        frame, point, depth, way = self.body.within(frames, self.blocks).inside(
            arms + self.top[frames, None], PRESS * height
        )
        way = units(way + OWN_SIDE * self.side[frames[frame]])
        under = self.lowest[frames, None] - arms[..., 1] - PRESS * height
        low_frame, low_point = np.nonzero(under > 0)
        frame, point = np.append(frame, low_frame), np.append(point, low_point)
        depth = np.append(depth, under[under > 0])
        deep = np.bincount(frame[depth > (SETTLED - PRESS) * height], minlength=len(frames)) > 0
        if not deep.any():
            return np.zeros_like(turns)
        levers = crosses(arms[frame, point], np.concatenate([way, np.tile((0.0, 1.0, 0.0), (len(low_frame), 1))]))
        levers = _allowed(levers, line[frame], loose[frame])
        weights = depth / np.bincount(frame, depth, len(frames))[frame]  # the deepest count most
        rows = np.einsum("p,pi,pj->ijp", weights, levers, np.column_stack([levers, depth])).reshape(12, -1)
        sums = np.array([np.bincount(frame, row, len(frames)) for row in rows]).T.reshape(-1, 3, 4)
        steps = np.linalg.solve(sums[..., :3] + (DAMPING * self.size) ** 2 * np.eye(3), sums[..., 3:])[..., 0]
        return at_most(steps, LONGEST_STEP_DEG) * deep[:, None]


def _allowed(turns: Floats, line: Floats, loose: Floats) -> Floats:
    """Where a limb is not `loose`, only the part of a rotation that is about the line to its end."""
    swivel = dots(turns, line)[..., None] * line
    return np.asarray(swivel + (turns - swivel) * loose[:, None])


def _turn(posed: Posed, source: Source, limb: Limb, turns: Floats, loose: Floats, leeway: Leeway) -> None:
    """By as much of `turns` as makes no pop and keeps each bone near its source. A held end keeps its rotation."""
    names = [name for name in posed.bones.of_limb(limb.role) if name != limb.role]
    rig, joints = posed.bones.rig, np.array([*map(posed.joint, names), posed.end(limb.role)])
    turns = _allowed(turns, units(joints[-1] - joints[0]), loose)
    turns = leeway.capped(turns)
    turns = _without_pops(turns, joints, source.bearings.curves, NEAR_POP * pop_scale(rig))
    rotation = matrices(turns)
    for name in names:
        posed.put(name, rotation @ posed.rotations[name])
    if limb.role in posed.bones and loose.any():
        posed.turn(limb.role, rotation if loose.min() == 1 else matrices(turns * loose[:, None]))


def _without_pops(turns: Floats, joints: Floats, curves: Curves, least: float) -> Floats:
    """`turns`, halved round any jump that they add to a limb's (joints, frames, 3), until there is none."""
    for _ in range(ROUNDS):
        if not (jumps := spikes(joints[0] + turned(matrices(turns), joints[1:] - joints[0]), least)).any():
            break
        new = (jumps - spikes(joints[1:], least)).max(axis=0) > 0
        turns = turns * (1 - curves.above(widened(new, 1) / 2, 2 * SMOOTH_SECONDS))[:, None]
    return turns
