"""A clip set up to be watched: its figures over the ground, and where a camera that follows them looks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rigproof.contacts.figure import Mark, trace
from rigproof.contacts.playback import Playback
from rigproof.contacts.series import lengths, smoothed
from rigproof.formats.gltf import GltfDocument
from rigproof.jobs.clip_files import ClipFile
from rigproof.kinematics.rotations import Floats
from rigproof.model import Clip, Skeleton
from rigproof.publish.clips.study import StudiedClip

FOLLOW_S = 0.5  # the camera follows the hips' mean over this long each way
RISE_S = 1.0  # and the lowest foot's height, so that it climbs stairs and does not bob
SAMPLES = 2000  # of a long clip's frames, to find how much room it needs


@dataclass(frozen=True, eq=False)
class Take:
    """One version of a clip."""

    clip: Clip
    figures: Sequence[Playback]


@dataclass(frozen=True, eq=False)
class Staging:
    """In metres with Y up. A lone figure that runs on the spot is carried along, so that sound plants hold still."""

    skeleton: Skeleton
    basis: Floats  # (3, 3), from the file's space
    takes: Sequence[Take]  # as given, and locked if it is

    @property
    def lead(self) -> Playback:
        return self.takes[0].figures[0]

    @cached_property
    def carried(self) -> Floats:
        """(frames, 3): how far."""
        travel = self.lead.travel if len(self.takes[0].figures) == 1 else np.zeros(3)
        return np.asarray(np.arange(self.takes[0].clip.frames)[:, None] / self.lead.fps * travel)

    @cached_property
    def followed(self) -> Floats:
        """(frames, 3): the point on the ground that the camera keeps in view."""
        figures, fps, start = self.takes[0].figures, self.lead.fps, self.lead.start
        hips = np.mean([play.joints[:, play.roles.get("hips", 0)] for play in figures], axis=0)
        hips[0] = hips[start]
        point = smoothed(hips, round(FOLLOW_S * fps)) + self.carried
        heights = [foot.height for play in figures for foot in play.feet.values()] or [np.zeros(len(hips))]
        point[:, 1] = self.lead.ground + smoothed(np.maximum(np.min(heights, axis=0), 0.0), round(RISE_S * fps))
        return point

    @cached_property
    def room(self) -> tuple[float, float]:
        """How far from that point the joints go, upwards and sideways, in all but a few frames."""
        frames = slice(self.lead.start, None, math.ceil(len(self.followed) / SAMPLES))
        joints = np.concatenate([play.joints[frames] for play in self.takes[0].figures], axis=1)
        about = joints + (self.carried - self.followed)[frames, None]
        reaches = np.quantile([about[..., 1].max(axis=1), lengths(about[..., ::2]).max(axis=1)], 0.97, axis=1)
        return max(float(reaches[0]), self.lead.leg), max(float(reaches[1]), 0.5 * self.lead.leg)

    def heading(self, frame: int) -> float:
        """The way that the first figure faces, in radians from +Z toward +X."""
        roles, joints = self.lead.roles, self.lead.joints[frame]
        if "leftUpperLeg" not in roles or "rightUpperLeg" not in roles:
            return 0.0
        x, _, z = joints[roles["leftUpperLeg"]] - joints[roles["rightUpperLeg"]]
        return math.atan2(-z, x)

    def soles(self, take: Take) -> list[Floats]:
        """(frames, 3) for each foot."""
        return [foot.points + self.carried for play in take.figures for foot in play.feet.values()]


def stage(studied: StudiedClip, opened: ClipFile) -> Staging:
    if not opened.figures:
        return _legless(opened, opened.clip(opened.names.index(studied.name)))
    versions = filter(None, (studied.before, [each.after for each in studied.locks]))
    takes = [
        Take(reports[0].work.clip, [play for report in reports if (play := report.playback())])
        for reports in versions
        if reports[0].work
    ]
    return Staging(opened.skeleton, opened.figures[0].basis, takes)


def _legless(opened: ClipFile, clip: Clip) -> Staging:
    """There is nothing to measure, but it can still be watched. Half of its extent stands in for a leg."""
    skeleton, basis = opened.skeleton, opened.upright * opened.metres
    skins = opened.document.skins if isinstance(opened.document, GltfDocument) else ()
    skinned = {node for skin in skins for node in skin.joints}
    nodes = [node for node in skeleton.order if node in skinned or not skinned]
    place = {node: index for index, node in enumerate(nodes)}
    joints = trace(skeleton, clip, [*map(Mark, nodes)], basis).swapaxes(0, 1)
    play = Playback(
        fps=clip.fps,
        start=0,
        nodes=tuple(nodes),
        names=tuple(skeleton.names[node] for node in nodes),
        parents=tuple(place.get(skeleton.parents[node], -1) for node in nodes),
        roles={},
        joints=joints,
        feet={},
        ground=min(float(joints[..., 1].min()), 0.0),
        travel=np.zeros(3),
        leg=float(np.ptp(joints[0], axis=0).max()) / 2 or 1.0,
        max_drift=0.0,
    )
    return Staging(skeleton, basis, [Take(clip, [play])])
