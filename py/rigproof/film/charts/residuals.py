"""How far each limb's end is from where it was sent, and how far it slips while it is planted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from rigproof.film.charts.page import FAIL, SERIES, Page, shortened
from rigproof.findings import in_words, quantity
from rigproof.maths.arrays import Floats
from rigproof.perform.proofs.footing import MAX_DRIFT_M
from rigproof.perform.score.presentation import Cue

PANEL_PX = 150
MAX_PANELS = 12
DASHES = ("solid", (0, (5, 2)))


@dataclass(frozen=True, eq=False)
class _Curves:
    """One panel: a distance in metres per frame, for each of some limbs."""

    heading: str
    limit_m: float | None
    limbs: Mapping[str, Floats]


def residual_curves(title: str, residuals: Mapping[str, Any], cues: Sequence[Cue]) -> bytes:
    """`residuals` is the content of residuals.json."""
    panels, frames, fps = _panels(residuals["chains"])[:MAX_PANELS], residuals["frames"], residuals["fps"]
    legend = "Read back from performance.glb. A red line is a limit."
    page = Page(f"{title}: residuals", legend, frames / fps, [PANEL_PX] * len(panels), cues)
    for curves, axes in zip(panels, page.panels, strict=True):
        highest = max(float(values.max()) for values in curves.limbs.values())
        page.heading(axes, f"{curves.heading} (at most {quantity(highest, 'm')})")
        _draw(axes, curves, max(highest, curves.limit_m or 0.01), fps)
    return page.png()


def _panels(chains: Sequence[Mapping[str, Any]]) -> list[_Curves]:
    panels = []
    for actor in dict.fromkeys(chain["actor"] for chain in chains):
        own = {chain["part"]: chain for chain in chains if chain["actor"] == actor}
        misses = {part: np.array(chain["residual_m"]) for part, chain in own.items()}
        slips = {part: np.array(chain["slip_m"]) for part, chain in own.items()}
        panels.append(_Curves(f"{shortened(actor, 16)}: distance from the target", None, misses))
        panels.append(_Curves(f"{shortened(actor, 16)}: slip while planted", MAX_DRIFT_M, slips))
    return panels


def _draw(axes: Axes, curves: _Curves, top_m: float, fps: float) -> None:
    for number, (name, values) in enumerate(curves.limbs.items()):
        colour, dashes = SERIES[number % len(SERIES)], DASHES[number % 2]
        axes.plot(np.arange(len(values)) / fps, values, color=colour, linestyle=dashes, lw=1.8, label=in_words(name))
    if curves.limit_m is not None:
        axes.axhline(curves.limit_m, color=FAIL, linewidth=1.3)
    ticks = [0, top_m] if curves.limit_m is None or curves.limit_m < 0.2 * top_m else [0, curves.limit_m]
    axes.set_ylim(-0.06 * top_m, 1.12 * top_m)
    axes.set_yticks(ticks, [quantity(tick, "m") for tick in ticks])
    legend = axes.legend(loc="lower right", bbox_to_anchor=(1, 0.96), ncols=6, frameon=False, fontsize=11, borderpad=0)
    for text in legend.get_texts():
        text.set_parse_math(False)
