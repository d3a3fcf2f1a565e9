"""When a viewer sees each choice begin."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from rigproof.draw.tiles import Bytes
from rigproof.film.proofs.optical_flow import flow
from rigproof.film.proofs.regions import Regions
from rigproof.findings import Finding
from rigproof.maths.arrays import Floats
from rigproof.perform.score.presentation import Cue, Sign

SEARCH_S = 1.5  # on each side of the cue
MAX_ERROR_S = 0.25
STILL_M_S = 0.025  # breath and the encoder's noise are slower than this
BEGUN = 0.15  # of a movement's top speed
SMALLEST_M = 0.015  # a movement that goes less far is not a choice
MINOR = 0.25  # nor is one whose top speed is under this fraction of the fastest in the search
PARALLAX_M = 0.15  # for each radian that the camera goes round it, a still body may seem to move this far
REST_S = 0.12  # a movement begins out of at least this much stillness

WORDS: dict[Sign, str] = {
    "body_travels": "the body starts to travel",
    "body_lowers": "the body starts down",
    "body_rises": "the body starts up",
    "head_rises": "the head starts up",
    "head_lowers": "the head starts down",
    "head_turns": "the head starts to turn",
}


@dataclass(frozen=True, eq=False)
class Onset:
    cue: Cue
    fps: float
    first_frame: int
    speeds: Floats  # m/s on the screen in the way that the cue names, from each frame of the search to the next
    frame: int | None  # the last before the movement shows; None where no movement was seen

    def finding(self) -> Finding:
        cue, what = self.cue, f'"{self.cue.label}": in the film {WORDS[self.cue.shows]}'
        if self.frame is None:
            message = f"{what} nowhere within {SEARCH_S} s of {cue.at:.2f} s."
            cure = "Make the movement larger, show it to the camera, or name another sign in the cue."
            frame = round(cue.at * self.fps)
            return Finding("onset", "fail", message, None, MAX_ERROR_S, "s", cure, frame, cue.actor)
        seen_s = self.frame / self.fps
        message = f"{what} at {seen_s:.2f} s; the score says {cue.at:.2f} s."
        cure = "Move the choice or its cue, or start the movement more clearly."
        error_s = round(abs(seen_s - cue.at), 6)
        return Finding.at_most(
            "onset", error_s, MAX_ERROR_S, message, unit="s", cure=cure, frame=self.frame, node=cue.actor
        )

    def to_json(self) -> dict[str, Any]:
        seen_s = None if self.frame is None else self.frame / self.fps
        return label_json(self.cue) | {
            "onset_frame": self.frame,
            "onset_s": None if seen_s is None else round(seen_s, 4),
            "error_s": None if seen_s is None else round(seen_s - self.cue.at, 4) + 0.0,
            "search": {"first_frame": self.first_frame, "speed_m_s": (self.speeds.round(3) + 0.0).tolist()},
        }


def label_json(cue: Cue) -> dict[str, Any]:
    unmeasured = {"onset_frame": None, "onset_s": None, "error_s": None, "search": None}
    return {"label": cue.label, "actor": cue.actor, "shows": cue.shows, "at_s": cue.at} | unmeasured


def search_of(cue: Cue, fps: float, count: int) -> range:
    first = min(max(0, round((cue.at - SEARCH_S) * fps)), count - 2)
    return range(first, min(count, round((cue.at + SEARCH_S) * fps) + 1))


def measure_onset(cue: Cue, regions: Regions, lumas: Iterable[tuple[int, Bytes]]) -> Onset:
    """`lumas` are the decoded frames of the search. Of the movements in it, the one nearest to the cue is taken."""
    speeds, first = np.zeros(len(regions.frames) - 1), regions.frames.start
    for (frame, before), (_, after) in itertools.pairwise(lumas):
        at = frame - first
        if regions.shots[at] == regions.shots[at + 1]:
            speeds[at] = _moved_px(cue.shows, before, after, regions, at) * regions.metres_per_px[at] * regions.fps
            doubt = PARALLAX_M * regions.swing[at] * regions.fps
            speeds[at] -= np.clip(speeds[at], -doubt, doubt)
        elif at:
            speeds[at] = speeds[at - 1]  # nothing can be followed across a cut
    speeds = np.median(np.lib.stride_tricks.sliding_window_view(np.pad(speeds, 1, "edge"), 3), axis=1)
    if cue.shows in ("body_travels", "head_turns"):
        speeds = np.abs(speeds)
    starts = [first + start for start in movement_starts(speeds, regions.fps, still_before=first == 0)]
    nearest = min(starts, key=lambda frame: abs(frame - cue.at * regions.fps), default=None)
    return Onset(cue, regions.fps, first, speeds, nearest)


def _moved_px(sign: Sign, before: Bytes, after: Bytes, regions: Regions, at: int) -> float:
    """Less what the camera's own move accounts for."""

    def moved(part: str) -> Floats:
        discs, drift = getattr(regions, part), regions.drift[at, ("trunk", "skull", "muzzle", "head").index(part)]
        return flow(before, after, discs[at], drift)

    if sign == "head_turns":
        return float(moved("muzzle")[0] - moved("skull")[0])
    right, down = moved("trunk" if sign.startswith("body") else "head")
    return float(right if sign == "body_travels" else down if sign.endswith("lowers") else -down)


def movement_starts(speeds: Floats, fps: float, still_before: bool) -> list[int]:
    """Each place where the speed climbs out of stillness to a peak that matters."""
    rest, starts = max(1, round(REST_S * fps)), set()
    padded = np.pad(speeds, 1)
    peaks = (speeds >= padded[:-2]) & (speeds >= padded[2:]) & (speeds > max(2 * STILL_M_S, MINOR * speeds.max()))
    for peak in np.flatnonzero(peaks):
        moving = speeds > max(STILL_M_S, BEGUN * speeds[peak])
        start = end = int(peak)
        while moving[max(start - rest, 0) : start].any():
            start -= 1
        while end < len(speeds) and moving[end]:
            end += 1
        if (start or still_before) and speeds[start:end].sum() / fps >= SMALLEST_M:
            starts.add(start)
    return sorted(starts)
