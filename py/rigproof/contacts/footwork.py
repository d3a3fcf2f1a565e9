"""What the feet of one figure do in one clip."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rigproof.contacts.cycles import Loop, is_loop, measure_seam, travel_on_the_spot
from rigproof.contacts.detection import TOUCH, find_plants
from rigproof.contacts.edits import Edits, FootEdits
from rigproof.contacts.figure import Figure, Mark
from rigproof.contacts.series import Runs, flags_of, highest, lengths, median, medians, runs_of, smoothed, spans
from rigproof.contacts.soles import HORIZONTAL, Sole, soles_of
from rigproof.kinematics.rotations import Floats
from rigproof.model import Clip

POSE_JUMP = 0.08  # of a leg, over all joints: from a T-pose to the first frame of the motion
POSE_RATIO = 4.0  # against the steps that follow
WRAP_SECONDS = 2.0  # of a loop, played before and after it so that its ends are judged as its middle is
PACE_SECONDS = 0.05  # each way

_WATCHED = ("hips", "head", "leftLowerArm", "leftHand", "rightLowerArm", "rightHand")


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
    joints: dict[int, Floats]  # the paths of the main ones, by node
    start: int  # 1 where frame 0 is a T-pose and no part of the motion. Every path then has frame 1 in its place
    feet: dict[str, Foot]  # by role
    ground: float
    travel: Floats | None  # (3,) in metres a second, for a clip that runs on the spot
    loop: Loop | None

    @cached_property
    def hips(self) -> Floats:
        """(frames, 3): between the tops of the legs."""
        return _between_hips(self.figure, self.joints)

    @property
    def drifts(self) -> Floats:
        return np.concatenate([foot.drifts for foot in self.feet.values()])

    def replayed(self, figure: Figure, clip: Clip) -> "Footwork":
        """Another version of the clip, measured over these plants, this ground and this travel."""
        joints, paths = _paths(figure, clip)
        _hide_pose(joints, paths, self.start)
        feet, at = {}, 0
        for role, foot in self.feet.items():
            sole = foot.sole.on(paths[at : (at := at + len(foot.sole.points))])
            feet[role] = replace(foot, sole=sole if self.travel is None else sole.carried(self.travel))
        loop = self.loop and measure_seam(
            _stacked(joints)[:, self.start :], _between_hips(figure, joints)[self.start :]
        )
        return replace(self, figure=figure, clip=clip, joints=joints, feet=feet, loop=loop)


def find_footwork(figure: Figure, clip: Clip, edits: Edits) -> Footwork:
    joints, paths = _paths(figure, clip)
    start = int(_opens_with_a_pose(_stacked(joints, 8), figure.size))
    _hide_pose(joints, paths, start)
    soles, hips = soles_of(figure.legs, paths, clip.fps, figure.size), _between_hips(figure, joints)
    given = figure.floor if edits.ground is None else edits.ground
    if clip.frames - start < 3:
        ground = min(float(sole.height.min()) for sole in soles) if given is None else given
        feet = _edited(soles, [runs_of(sole.height < ground + TOUCH * figure.size) for sole in soles], edits, start)
        return Footwork(figure, clip, edits, joints, start, feet, ground, None, None)
    travel = None if edits.in_place is False else travel_on_the_spot(soles, hips)
    travel = np.zeros(3) if travel is None and edits.in_place else travel
    ends = [start, start + 1, -2, -1]
    seam = measure_seam(np.array([path[ends] for path in joints.values()]), hips[start:])
    loops = is_loop(seam, clip.name, travel is not None, clip.fps, figure.size) if edits.loop is None else edits.loop
    loop = seam if loops else None
    ground, plants = _plants(soles, hips, start, travel, loop, given)
    feet = _edited(soles, plants, edits, start)
    if travel is not None:
        travel = _holding_still(list(feet.values()), travel)
        feet = {role: replace(foot, sole=foot.sole.carried(travel)) for role, foot in feet.items()}
    return Footwork(figure, clip, edits, joints, start, feet, ground, travel, loop)


def _paths(figure: Figure, clip: Clip) -> tuple[dict[int, Floats], Floats]:
    """Of the main joints by node, and of each sole in turn."""
    roles, marks = figure.skeleton.roles, [mark for leg in figure.legs for mark in leg.sole]
    nodes = [node for leg in figure.legs for node in (leg.hip, leg.knee, leg.ankle) if node is not None]
    nodes += [roles[role] for role in _WATCHED if role in roles] + [mark.node for mark in marks if mark.is_joint]
    nodes = list(dict.fromkeys(nodes))
    paths = figure.trace(clip, [*map(Mark, nodes), *marks])
    return dict(zip(nodes, paths, strict=False)), paths[len(nodes) :]


def _stacked(joints: dict[int, Floats], frames: int | None = None) -> Floats:
    return np.array([path[:frames] for path in joints.values()])


def _between_hips(figure: Figure, joints: dict[int, Floats]) -> Floats:
    return np.asarray(sum(joints[leg.hip] for leg in figure.legs) / len(figure.legs))


def _opens_with_a_pose(joints: Floats, size: float) -> bool:
    moves = lengths(joints[:, 1:] - joints[:, :-1]).mean(axis=0)
    return len(moves) > 3 and bool(moves[0] > max(POSE_JUMP * size, POSE_RATIO * median(moves[1:])))


def _hide_pose(joints: dict[int, Floats], soles: Floats, start: int) -> None:
    for path in (*joints.values(), *soles):
        path[0] = path[start]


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
        held, freed = found, found[:0]
        if own := edits.feet.get(sole.leg.role):
            own = FootEdits(own.plants, own.add, own.trim + ((0, 0),) * start, own.free)
            held, freed = own.applied(found, sole.points.shape[1])
        feet[sole.leg.role] = Foot(sole, held, freed)
    return feet


def _holding_still(feet: list[Foot], guess: Floats) -> Floats:
    """The velocity that leaves the plants the least slide from first frame to last."""
    slides = []
    for foot in feet:
        within = flags_of(foot.plants - (0, 1), foot.sole.points.shape[1] - 1)
        sole = foot.sole.carried(guess)
        slides.append(sole.velocities[sole.pivots(foot.plants)[within], within] * sole.size)
    every = np.concatenate(slides)
    return guess - every.mean(axis=0) * HORIZONTAL if len(every) else guess
