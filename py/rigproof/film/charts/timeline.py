"""A lane for each paw, foot, hand and door: when it holds, and what happens to it."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from rigproof.contacts.events import ContactState, Event, is_heel_strike
from rigproof.film.charts.page import LEFT_PX, PAPER, RIGHT_PX, SERIES, TEXT, WIDTH_PX, Page, shortened
from rigproof.findings import in_words
from rigproof.maths.arrays import Floats
from rigproof.perform.score.presentation import Cue

LANE_PX = 34
MAX_PANELS = 12

_HOLDS = ("plant", "grip", "bear_weight")
_LETS_GO = ("lift", "release")
_MARKS: dict[ContactState, str] = {
    "touch": "o",
    "grip": "D",
    "bear_weight": "v",
    "resist": "X",
    "give": ">",
    "stop": "s",
}
_LEGEND = (
    "Bar: planted or holding. Gap: in the air.    ● touch    ◆ grip    ▼ bears weight    ✖ resists    ▶ gives"
    "    ■ stops    ○ lets go"
)


def contact_timeline(
    title: str,
    events: Sequence[Event],
    angles: Mapping[str, Sequence[float]],
    cues: Sequence[Cue],
    frames: int,
    fps: float,
) -> bytes:
    lanes: dict[str, dict[str, list[Event]]] = {}
    for event in events:
        lanes.setdefault(event.actor, {}).setdefault("" if event.actor in angles else event.part, []).append(event)
    names = [*(name for name in lanes if name not in angles), *angles][:MAX_PANELS]
    heights = [3 * LANE_PX if name in angles else LANE_PX * len(lanes[name]) for name in names]
    page = Page(f"{title}: contacts", _LEGEND, frames / fps, heights or [LANE_PX], cues)
    for number, (name, axes) in enumerate(zip(names, page.panels, strict=False)):
        page.heading(axes, name)
        colour = SERIES[number % len(SERIES)]
        if name in angles:
            _door(axes, np.degrees(angles[name]), lanes.get(name, {}).get("", []), colour, fps)
        else:
            _actor(axes, lanes[name], colour, frames, fps)
    return page.png()


def _actor(axes: Axes, parts: Mapping[str, list[Event]], colour: str, frames: int, fps: float) -> None:
    bars, marks = [], []
    for lane, events in enumerate(parts.values()):
        since = None
        for event in events:
            strikes = is_heel_strike(event.part, event.state)
            if (event.state in _MARKS and not strikes) or (event.state == "release" and since is None):
                marks.append((event, float(lane)))
            if (event.state in _HOLDS or strikes) and since is None:
                since = event.frame
            elif event.state in _LETS_GO and since is not None:
                bars.append((since, event.frame, lane))
                since = None
        if since is not None:
            bars.append((since, frames, lane))
    shapes = [[(a / fps, y - 0.3), (b / fps, y - 0.3), (b / fps, y + 0.3), (a / fps, y + 0.3)] for a, b, y in bars]
    axes.add_collection(PolyCollection(shapes, facecolors=colour, linewidths=0, zorder=2), autolim=False)
    _mark(axes, marks, fps)
    axes.set_ylim(len(parts) - 0.5, -0.5)
    axes.set_yticks(range(len(parts)), [shortened(in_words(part), 18) for part in parts], parse_math=False)


def _door(axes: Axes, degrees: Floats, events: Sequence[Event], colour: str, fps: float) -> None:
    chosen = np.unique(np.linspace(0, len(degrees) - 1, 2 * (WIDTH_PX - LEFT_PX - RIGHT_PX)).astype(int))
    axes.fill_between(chosen / fps, degrees[chosen], color=colour, alpha=0.18, linewidth=0)
    axes.plot(chosen / fps, degrees[chosen], color=colour, linewidth=2)
    widest = max(10, round(degrees.max()))
    above = {
        "resist": 0.22 * widest
    }  # apart, since a door gives within a few frames of resisting and one mark would hide the other
    _mark(
        axes, [(each, degrees[each.frame] + above.get(each.state, 0)) for each in events if each.state in _MARKS], fps
    )
    axes.set_ylim(-0.1 * widest, 1.1 * widest)
    axes.set_yticks([0, widest], ["shut", f"open {widest}°"])


def _mark(axes: Axes, marks: Sequence[tuple[Event, float]], fps: float) -> None:
    for state in dict.fromkeys(event.state for event, _ in marks):
        x, y = zip(*((event.frame / fps, y) for event, y in marks if event.state == state), strict=True)
        face, edge = (TEXT, PAPER) if state in _MARKS else (PAPER, TEXT)
        axes.plot(x, y, _MARKS.get(state, "o"), markersize=9, mfc=face, mec=edge, zorder=4, clip_on=False)
