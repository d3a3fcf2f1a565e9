"""A clip's measures, as clips/measures.py writes them, as the lanes of its review room."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from rigproof.findings import Finding, quantity
from rigproof.publish.lanes import Curve, Lane, Mark, Timeline, findings_lane

Entry = Mapping[str, Any]

_SAID = {"plant": "holds", "fail": "slides", "free": "free"}


def clip_timeline(clip: Entry) -> Timeline:
    frames, start, feet = clip["frames"], clip["start"], clip["feet"]
    lanes, titles = list[Lane](), list[str]()
    for foot in feet:
        if foot["actor"] and all(lane.group != foot["actor"] for lane in lanes):
            lanes.append(Lane("beats", foot["actor"]))
        lanes.append(Lane("contacts", foot["name"], foot["actor"], _steps(foot["plants"], start, frames), limb=True))
        titles.append(lanes[-1].title)
    named = list(zip(titles, feet, strict=True))
    for take, name in enumerate(["slip", "locked"][: len(feet[0]["drift_m"])] if feet else ()):
        curves = [Curve(foot["drift_m"][take], title, _judged(foot["plants"], frames)) for title, foot in named]
        lanes.append(Lane("curves", name, curves=curves, unit="m", limit=clip["max_drift_m"]))
    if feet:
        lanes.append(
            Lane("curves", "height", curves=[Curve(foot["height_m"], title) for title, foot in named], unit="m")
        )
    failed = (Finding.from_json(each) for each in clip["lock"] if each["status"] == "fail")
    unlocked = [replace(each, message=f"In the locked file: {each.message}") for each in failed]
    lanes.append(findings_lane([*map(Finding.from_json, clip["findings"]), *unlocked]))
    # A last frame that repeats the first would be shown twice, and look like a hitch in the seam.
    loop = (start, start + clip["period"] - 1) if clip["period"] else None
    return Timeline(clip["fps"], frames, 0, frames, lanes, clip["name"], opens=start, loop=loop)


def _steps(plants: Sequence[Entry], start: int, frames: int) -> list[Mark]:
    """The plants, and a swing in each gap."""
    marks = []
    for plant in plants:
        state, metres = plant["state"], plant["drift_m"]
        drift = quantity(round(1000 * metres, 1), "mm") if metres < 1 else quantity(metres, "m")
        said, label = _SAID[state], {"plant": "", "fail": drift, "free": "free"}[state]
        marks.append(Mark(state, plant["first"], plant["last"] + 1, f"{said}: a drift of {drift}", label, brief=said))
    edges = [(start, start), *((mark.first, mark.end) for mark in marks), (frames, frames)]
    marks += [Mark("swing", end, first, "swing") for (_, end), (first, _) in pairwise(edges) if end < first]
    return sorted(marks, key=lambda mark: mark.first)


def _judged(plants: Sequence[Entry], frames: int) -> list[int] | None:
    """A plant that is free to slide breaks no limit."""
    judged = [1] * frames
    for plant in plants:
        if plant["free"]:
            judged[plant["first"] : plant["last"] + 1] = [0] * (plant["last"] + 1 - plant["first"])
    return None if all(judged) else judged
