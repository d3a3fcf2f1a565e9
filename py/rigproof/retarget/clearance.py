"""Arms and thighs turned out of a wide torso or a large head, by the least smooth rotation that clears it."""

from dataclasses import dataclass

import numpy as np

from rigproof.contacts.findings import MAX_POP
from rigproof.contacts.grounding.body import Grounding
from rigproof.contacts.grounding.curves import Curves
from rigproof.contacts.measures import spikes
from rigproof.maths.arrays import Floats, crosses, dots, lengths, units
from rigproof.maths.graph import Ints
from rigproof.maths.quaternions import from_axis_angle, to_matrix
from rigproof.maths.series import Flags, flags_of, median, widened
from rigproof.retarget.blocks import depths, faces_of, obstacles
from rigproof.retarget.shape import Shape, from_core, pop_scale
from rigproof.retarget.skin import Placed, in_every_frame, sampled_frames
from rigproof.retarget.source import Source
from rigproof.rig.bones import limb_roles
from rigproof.rig.posed import Posed, turned
from rigproof.rig.rig import Limb

RATE, MORE_FRAMES = 7.0, 8  # that are solved, in each second and in any clip; the rotation is smooth between them
ROUNDS = 4
SMOOTH_SECONDS = 0.1  # each way, of each round's change
PRESS = 0.002  # of the height: a limb may lie this deep, as flesh and cloth give way
SETTLED = 0.007  # of the height: a limb that is nowhere deeper is left as it is
DAMPING = 0.08  # of a limb's length: a point with less leverage than this is not worth turning the limb for
LEAST_STEP_DEG, LONGEST_STEP_DEG = 0.5, 20.0  # in one round; a frame that changes less is done
MOST_DEG = (35.0, 65.0)  # in any frame: for human proportions, and for a stylised body
USUAL_DEG = (11.0, 33.0)  # likewise, of a bone from its source as a median: beyond it the pose is another one
NEAR_POP = 0.8 * MAX_POP  # of a leg: a turn that makes a joint jump this far is made smaller there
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


def clear_limbs(scene: Grounding, shape: Shape, source: Source, arms: bool = True) -> None:
    """Changes `scene.posed`. A foot near the ground, or a hand that bears or touches, stays: its limb swivels."""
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
    for limb in limbs:
        held, fixed = _constraints(source, shape, limb)
        loose, free = (
            np.clip(1 - whole.above(flags.astype(float), 2 * SMOOTH_SECONDS), 0, 1) for flags in (held, fixed)
        )
        solver = _Solver(shape, limb, placed, body, loose[frames], free[frames], floor)
        if (turns := solver.solve(curves)).any():
            turns = whole.smooth(in_every_frame(turns, frames, np.arange(whole.frames)), 1 / RATE)
            _turn(posed, source, limb, turns * free[:, None], loose, USUAL_DEG[shape.stylised])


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
            before, turns = turns, _at_most(turns + _filled(curves, steps), MOST_DEG[self.shape.stylised])
            frames = np.flatnonzero((lengths(turns - before) > np.radians(LEAST_STEP_DEG)) & (self.free > 0))
        return turns

    def _step(self, frames: Ints, turns: Floats) -> Floats:
        line, loose, height = self.line[frames], self.loose[frames], self.shape.height
        arms = self.arms[frames]
        if turns.any():
            arms = arms @ _matrices(_allowed(turns * self.free[frames, None], line, loose)).mT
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
        return _at_most(steps, LONGEST_STEP_DEG) * deep[:, None]


def _filled(curves: Curves, steps: Floats) -> Floats:
    """Smoothed, but nearly as large at its peaks: a plain mean would leave a brief contact deep."""
    smooth, sizes = curves.smooth(steps, SMOOTH_SECONDS), lengths(steps)
    gain = curves.above(sizes, SMOOTH_SECONDS) / np.maximum(curves.smooth(sizes, SMOOTH_SECONDS), 1e-9)
    return np.asarray(smooth * np.minimum(curves.smooth(np.minimum(gain, 2.0), SMOOTH_SECONDS), 2.0)[:, None])


def _allowed(turns: Floats, line: Floats, loose: Floats) -> Floats:
    """Where a limb is not `loose`, only the part of a rotation that is about the line to its end."""
    swivel = dots(turns, line)[:, None] * line
    return np.asarray(swivel + (turns - swivel) * loose[:, None])


def _at_most(turns: Floats, degrees: float) -> Floats:
    return np.asarray(turns / np.maximum(lengths(turns) / np.radians(degrees), 1.0)[:, None])


def _matrices(turns: Floats) -> Floats:
    return to_matrix(from_axis_angle(units(turns), lengths(turns)))


def _turn(posed: Posed, source: Source, limb: Limb, turns: Floats, loose: Floats, usual_deg: float) -> None:
    """By as much of `turns` as makes no pop and keeps each bone near its source. A held end keeps its rotation."""
    names = [name for name in posed.bones.of_limb(limb.role) if name != limb.role]
    rig, joints = posed.bones.rig, np.array([*map(posed.joint, names), posed.end(limb.role)])
    turns = _allowed(turns, units(joints[-1] - joints[0]), loose)
    if limb.role in source.motion.ends and all(name in source.motion.joints for name in names):
        was = np.diff([*(source.motion.joints[name] for name in names), source.motion.ends[limb.role]], axis=0)
        turns = _within(turns, units(np.diff(joints, axis=0)), units(was), usual_deg)
    turns = _without_pops(turns, joints, source.bearings.curves, NEAR_POP * pop_scale(rig))
    rotation = _matrices(turns)
    for name in names:
        posed.put(name, rotation @ posed.rotations[name])
    if limb.role in posed.bones and loose.any():
        posed.turn(limb.role, rotation if loose.min() == 1 else _matrices(turns * loose[:, None]))


def _without_pops(turns: Floats, joints: Floats, curves: Curves, least: float) -> Floats:
    """`turns`, halved round any jump that they add to a limb's (joints, frames, 3), until there is none."""
    for _ in range(ROUNDS):
        if not (jumps := spikes(joints[0] + turned(_matrices(turns), joints[1:] - joints[0]), least)).any():
            break
        new = (jumps - spikes(joints[1:], least)).max(axis=0) > 0
        turns = turns * (1 - curves.above(widened(new, 1) / 2, 2 * SMOOTH_SECONDS))[:, None]
    return turns


def _within(turns: Floats, bones: Floats, sources: Floats, usual_deg: float) -> Floats:
    """`turns`, capped so that no bone, (bones, frames, 3), is farther than `usual_deg` from its source as a median."""
    some = slice(0, None, len(turns) // 128 + 1)
    caps = np.linspace(1.0, 0.0, 17) * lengths(turns).max() + 1e-9
    tried = turns[some] / np.maximum(lengths(turns[some]) / caps[:, None], 1.0)[..., None]
    cosines = dots(turned(_matrices(tried)[:, None], bones[:, some]), sources[:, some])
    usual = median(np.degrees(np.arccos(np.clip(cosines, -1.0, 1.0))).T)  # (bones, caps)
    fits = (usual <= np.maximum(usual[:, -1:], usual_deg)).all(axis=0)
    return _at_most(turns, float(np.degrees(caps[fits.argmax()])))
