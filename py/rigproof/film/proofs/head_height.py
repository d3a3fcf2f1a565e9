"""Is the head carried below the line of the back, as a viewer sees it?"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from rigproof.draw.tiles import RGB_TO_YUV, Bytes
from rigproof.draw.toon.ink import INK, ink_width_px
from rigproof.film.proofs.regions import Regions
from rigproof.film.proofs.silhouettes import Edge, Skin, of_capsules
from rigproof.findings import Finding
from rigproof.maths.arrays import Floats
from rigproof.perform.score.presentation import Cue

SEARCH_M = 0.10  # above and below where an outline is expected
COLUMNS = 20  # in which an outline is looked for
CLEAR_LINE = 0.35  # how much of the way from its surroundings to pure ink an outline must go, on average
INK_LUMA = 16 + float(RGB_TO_YUV[0] @ INK)


@dataclass(frozen=True, eq=False)
class HeadHeight:
    cue: Cue
    frames: range
    below_m: Floats  # per frame: the top of the skull under the line of the back; NaN where either was not found

    def finding(self) -> Finding:
        lost, high = int(np.isnan(self.below_m).sum()), int((self.below_m <= 0).sum())
        count = len(self.frames)
        message = (
            f'"{self.cue.label}": the head is below the line of the back in {count - lost - high} of {count} frames'
        )
        if lost:
            message += f"; in {lost} the head or the back cannot be made out from the side."
        else:
            message += "." if high else f", by at least {self.below_m.min() * 100:.1f} cm."
        cure = "Lower the head sooner or further, and keep the actor in view from the side."
        worst = self.frames[int(np.nan_to_num(self.below_m, nan=-np.inf).argmin())]
        return Finding.at_most(
            "head_low", lost + high, 0, message, unit="frames", cure=cure, frame=worst, node=self.cue.actor
        )

    def to_json(self) -> dict[str, Any]:
        below = [None if np.isnan(metres) else round(float(metres), 3) + 0.0 for metres in self.below_m]
        return {"first_frame": self.frames.start, "below_back_m": below}


def span_of(cue: Cue, fps: float, count: int) -> range:
    """Never empty."""
    first = min(round(cue.at * fps), count - 1)
    return range(first, max(first + 1, min(round((cue.head_low_until or 0) * fps), count)))


def measure_head_height(regions: Regions, lumas: Iterable[tuple[int, Bytes]], skin: Skin | None = None) -> Floats:
    """Find the outlines of the croup, the withers and the head in each decoded frame; see `HeadHeight.below_m`."""
    below = np.full(len(regions.frames), np.nan)
    for frame, luma in lumas:
        at = frame - regions.frames.start
        back = regions.back[at]
        reach_px = SEARCH_M / regions.metres_per_px[at]
        if abs(back[1, 0] - back[0, 0]) < back[1, 2]:
            continue  # seen end on, a back has no line
        trunk, head, whole, across, crown = skin.at(at, regions.skull[at, 0]) if skin else of_capsules(regions, at)
        tops = [
            trunk(np.array([x]), -1)[0] + _outline_offset(luma, whole, trunk, (x - radius, x + radius), (-1,), reach_px)
            for x, _, radius in back
        ]
        x = regions.skull[at, 0, 0]
        crown += _outline_offset(luma, whole, head, across, (-1, 1), reach_px)
        line = tops[0] + (tops[1] - tops[0]) * (x - back[0, 0]) / (back[1, 0] - back[0, 0])
        # A shepherd's back slopes: carried on past the withers, its line would clear even a head that is held high.
        below[at] = (crown - np.maximum(line, tops[1])) * regions.metres_per_px[at] * regions.scale
    return below


def _outline_offset(
    luma: Bytes, whole: Edge, part: Edge, across: tuple[float, float], sides: tuple[int, ...], reach_px: float
) -> float:
    """How far below its expected place a part's inked outline is found; NaN where it is not."""
    height, width = luma.shape
    ink_px = ink_width_px(height)
    columns = np.floor(np.linspace(*across, COLUMNS + 2)[1:-1]) + 0.5
    columns = columns[(columns > 0) & (columns < width)]
    offsets = np.arange(-int(reach_px), int(reach_px) + 1)
    inkiness = []
    for side in sides:
        edge = part(columns, side)
        with np.errstate(invalid="ignore"):
            bare = np.abs(edge - whole(columns, side)) < 0.5  # not under an ear or a neck
        bare &= (edge > 0) & (edge < height)
        steps = side * np.array([ink_px / 2, ink_px / 2 + 1, 2 * ink_px + 2])[:, None, None]
        rows = np.clip(edge[bare, None] + offsets + steps, 0, height - 1).astype(np.intp)
        inner, outer, beyond = luma[rows, columns[bare, None].astype(np.intp)].astype(np.float64)
        inkiness.append(np.clip((beyond - np.minimum(inner, outer)) / np.maximum(beyond - INK_LUMA, 12), 0, 1))
    found = np.concatenate(inkiness)
    if len(found) < 3:
        return np.nan
    fit = found.mean(axis=0)
    return float(offsets[fit.argmax()]) if fit.max() >= CLEAR_LINE else np.nan
