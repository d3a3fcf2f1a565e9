"""What the feet of one figure do in one clip."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from rigproof.contacts.cycles import CLOSED, Loop, is_loop, measure_seam, travel_on_the_spot
from rigproof.contacts.detection import TOUCH, find_plants
from rigproof.contacts.edits import Edits, FootEdits
from rigproof.contacts.figure import Figure, Mark
from rigproof.contacts.series import Runs, flags_of, highest, lengths, median, medians, runs_of, smoothed, spans
from rigproof.contacts.soles import HORIZONTAL, Sole
from rigproof.contacts.swivels import split_at_swivels
from rigproof.kinematics.rotations import Floats
from rigproof.model import Clip

POSE_JUMP = 0.08  # of a leg, over all joints: from a T-pose to the first frame of the motion
POSE_RATIO = 4.0  # against the steps that follow
WRAP_SECONDS = 2.0  # of a loop, played before and after it so that its ends are judged as its middle is
PACE_SECONDS = 0.05  # each way


class MeasuredPlant(NamedTuple):
    first: int
    last: int
    drift_m: float
    support_m: float  # the height of what it stands on
    free: bool  # it is meant to slide


@dataclass(frozen=True, eq=False)
class Foot:
    """`sole` moves over the ground: in a clip that runs on the spot, it is carried along at the travel velocity."""

    sole: Sole
    plants: Runs  # of frames
    freed: Runs  # plants that are meant to slide
    swivels: Runs  # frames beside a plant in which it turns on its heel

    @property
    def stances(self) -> Runs:
        """What a lock holds: the plants, joined by their swivels."""
        return runs_of(flags_of(np.concatenate([self.plants, self.swivels]), self.sole.points.shape[1]))

    @cached_property
    def drift(self) -> Floats:
        """(frames,): metres from where the plant began, and 0 between plants."""
        return lengths(self.sole.slips(self.contacts))

    @cached_property
    def contacts(self) -> Runs:
        both = np.concatenate([self.plants, self.freed])
        return both[both[:, 0].argsort()]

    @cached_property
    def drifts(self) -> Floats:
        """The most of each plant."""
        return highest(self.drift, self.plants)

    @cached_property
    def supports(self) -> Floats:
        """The height of what each plant stands on."""
        return medians(self.sole.height, self.plants)

    def listed(self) -> list[MeasuredPlant]:
        runs, free = self.contacts, set(self.freed[:, 0].tolist())
        measures = np.round([highest(self.drift, runs), medians(self.sole.height, runs)], 5) + 0.0
        return [
            MeasuredPlant(start, stop - 1, drift, support, start in free)
            for (start, stop), drift, support in zip(runs.tolist(), *measures.tolist(), strict=True)
        ]


@dataclass(frozen=True, eq=False)
class Footwork:
    figure: Figure
    clip: Clip
    edits: Edits
    paths: Floats  # (nodes, frames, 3), of the figure's main joints
    start: int  # 1 where frame 0 is a T-pose and no part of the motion. Every path then has frame 1 in its place
    feet: dict[str, Foot]  # by role
    ground: float
    travel: Floats | None  # (3,) in metres a second, for a clip that runs on the spot
    loop: Loop | None

    @property
    def nodes(self) -> tuple[int, ...]:
        return self.figure.main_joints

    @cached_property
    def joints(self) -> dict[int, Floats]:
        return dict(zip(self.nodes, self.paths, strict=True))

    @cached_property
    def accelerations(self) -> Floats:
        """(joints, frames - start - 2): of each of `figure.all_joints`, in metres a second squared."""
        paths = self.figure.trace(self.clip, [*map(Mark, self.figure.all_joints)])[:, self.start :]
        return lengths(np.diff(paths, 2, axis=1)) * self.clip.fps**2

    @cached_property
    def hips(self) -> Floats:
        """(frames, 3): between the tops of the legs."""
        return _between_hips(self.figure, self.paths)

    @property
    def drifts(self) -> Floats:
        return np.concatenate([foot.drifts for foot in self.feet.values()])

    def replayed(self, figure: Figure, clip: Clip) -> "Footwork":
        """Another version of the clip, measured over these plants, this ground and this travel."""
        paths, soles = _paths(figure, clip, self.start)
        feet = {}
        for (role, foot), points in zip(self.feet.items(), soles, strict=True):
            sole = foot.sole.on(points)
            feet[role] = replace(foot, sole=sole if self.travel is None else sole.carried(self.travel))
        loop = self.loop and measure_seam(paths[:, self.start :], _between_hips(figure, paths)[self.start :])
        return replace(self, figure=figure, clip=clip, paths=paths, feet=feet, loop=loop)


def find_footwork(figure: Figure, clip: Clip, edits: Edits) -> Footwork:
    paths, points = _paths(figure, clip, 0)
    if start := int(_opens_with_a_pose(paths[:, :8], figure.size)):
        for each in (paths, *points):
            each[:, 0] = each[:, 1]
    soles = [Sole.measured(leg, own, clip.fps, figure.size) for leg, own in zip(figure.legs, points, strict=True)]
    hips, given = _between_hips(figure, paths), figure.floor if edits.ground is None else edits.ground
    if clip.frames - start < 3:
        ground = min(float(sole.height.min()) for sole in soles) if given is None else given
        feet = _edited(soles, [runs_of(sole.height < ground + TOUCH * figure.size) for sole in soles], edits, start)
        return Footwork(figure, clip, edits, paths, start, feet, ground, None, None)
    travel = None if edits.in_place is False else travel_on_the_spot(soles, hips, bool(edits.in_place))
    seam = measure_seam(paths[:, start:], hips[start:])
    if (loops := edits.loop) is None:
        loops = is_loop(seam, paths[:, start:], clip.name, travel is not None, clip.fps, figure.size)
    loop = seam if loops else None
    ground, plants = _plants(soles, hips, start, travel, loop, given)
    stepless = any(spans(runs).sum() == clip.frames - start for runs in plants)
    if stepless and not edits.loop and lengths(seam.advance) > CLOSED / 10 * figure.size:
        loop = None  # it ends in its first pose, but only by having slid there
    feet = _edited(soles if travel is None else [sole.carried(travel) for sole in soles], plants, edits, start)
    if travel is not None:
        feet = {role: replace(foot, sole=sole) for (role, foot), sole in zip(feet.items(), soles, strict=True)}
        travel = _holding_still(list(feet.values()), travel)
        feet = {role: replace(foot, sole=foot.sole.carried(travel)) for role, foot in feet.items()}
    return Footwork(figure, clip, edits, paths, start, feet, ground, travel, loop)


def _paths(figure: Figure, clip: Clip, start: int) -> tuple[Floats, list[Floats]]:
    """Of the main joints, and of each sole."""
    groups = [tuple(map(Mark, figure.main_joints)), *(leg.sole for leg in figure.legs)]
    paths = figure.trace(clip, [mark for group in groups for mark in group])
    paths[:, 0] = paths[:, start]
    joints, *soles = (paths[begin:end] for begin, end in pairwise(accumulate(map(len, groups), initial=0)))
    return joints, soles


def _between_hips(figure: Figure, paths: Floats) -> Floats:
    return np.asarray(sum(paths[figure.main_joints.index(leg.hip)] for leg in figure.legs) / len(figure.legs))


def _opens_with_a_pose(paths: Floats, size: float) -> bool:
    moves = lengths(paths[:, 1:] - paths[:, :-1]).mean(axis=0)
    return len(moves) > 3 and bool(moves[0] > max(POSE_JUMP * size, POSE_RATIO * median(moves[1:])))


def _plants(
    soles: list[Sole], hips: Floats, start: int, travel: Floats | None, loop: Loop | None, ground: float | None
) -> tuple[float, list[Runs]]:
    fps, frames = soles[0].fps, len(hips)
    margin = min(round(WRAP_SECONDS * fps), loop.period) if loop else 0

    def played(paths: Floats) -> Floats:
        paths = loop.wrapped(paths[:, start:], margin, margin, loop.advance) if loop else paths[:, start:]
        return paths if travel is None else paths + np.arange(paths.shape[1])[:, None] * (travel / fps)

    pace = smoothed(np.diff(played(hips[None])[0], axis=0) * (fps / soles[0].size), round(PACE_SECONDS * fps))
    unchanged = not start and not loop and travel is None
    ground, plants = find_plants(soles if unchanged else [sole.on(played(sole.points)) for sole in soles], pace, ground)
    plants = [np.clip(runs + (start - margin), start, frames) for runs in plants]
    return ground, [runs[spans(runs) > 0] for runs in plants]


def _edited(soles: list[Sole], plants: list[Runs], edits: Edits, start: int) -> dict[str, Foot]:
    feet = {}
    for sole, found in zip(soles, plants, strict=True):
        (held, swivels), freed = split_at_swivels(sole, found), found[:0]
        if own := edits.feet.get(sole.leg.role):
            own = FootEdits(own.plants, own.add, own.trim + ((0, 0),) * start, own.free)
            held, freed = own.applied(held, sole.points.shape[1])
            swivels = own.spared(swivels, held, sole.points.shape[1])
        feet[sole.leg.role] = Foot(sole, held, freed, swivels)
    return feet


def _holding_still(feet: list[Foot], guess: Floats) -> Floats:
    """The velocity at which planted feet are stillest, less the extremes: a foot that lands or leaves."""
    slides = []
    for foot in feet:
        within = flags_of(foot.plants - (0, 1), foot.sole.points.shape[1] - 1)
        sole = foot.sole.carried(guess)
        slides.append(sole.velocities[sole.pivots(foot.plants)[within], within] * sole.size)
    every = np.concatenate(slides)
    spare = len(every) // 4
    return guess - np.sort(every, axis=0)[spare : len(every) - spare].mean(axis=0) * HORIZONTAL if len(every) else guess
