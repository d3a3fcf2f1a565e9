"""The lanes of a clip's review room, from the JSON that measures.py writes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from rigproof.findings import Finding, quantity
from rigproof.jobs.timeline import Curve, Lane, Mark, Timeline, findings_lane, in_order

Entry = Mapping[str, Any]

_STATE_WORDS = {"plant": "holds", "fail": "slides", "free": "free"}


def clip_timeline(clip: Entry) -> Timeline:
    frames, start, feet = clip["frames"], clip["start"], clip["feet"]
    lanes, titles = list[Lane](), list[str]()
    for actor in dict.fromkeys(foot["actor"] for foot in feet):
        lanes += [Lane("beats", actor)] * bool(actor)
        for foot in (each for each in feet if each["actor"] == actor):
            lanes.append(Lane("contacts", foot["name"], actor, _steps(foot, start, frames), limb=True))
            titles.append(lanes[-1].title)
        for part in (each for each in clip["supports"] if each["actor"] == actor):
            lanes.append(Lane("contacts", part["name"], actor, [*map(_support_mark, part["plants"])], limb=True))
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


def _steps(foot: Entry, start: int, frames: int) -> list[Mark]:
    """The plants, and a swing or a drag in each gap."""
    marks = []
    for plant in foot["plants"]:
        state, drift = plant["state"], _drift(plant)
        said, label = _STATE_WORDS[state], {"plant": "", "fail": drift, "free": "free"}[state]
        marks.append(Mark(state, plant["first"], plant["last"] + 1, f"{said}: a drift of {drift}", label, brief=said))
    edges = [(start, start), *((mark.first, mark.end) for mark in marks), (frames, frames)]
    for (_, first), (end, _) in pairwise(edges):
        dragged = sum(max(min(last + 1, end) - max(begin, first), 0) for begin, last in foot["drags"])
        if first < end and 2 * dragged > end - first:
            marks.append(Mark("warn", first, end, "dragged along the ground", "dragged", brief="dragged"))
        elif first < end:
            marks.append(Mark("swing", first, end, "swing"))
    return in_order(marks)


def _support_mark(plant: Entry) -> Mark:
    return Mark("plant", plant["first"], plant["last"] + 1, f"bears: it moves {_drift(plant)}", brief="bears")


def _drift(plant: Entry) -> str:
    metres = plant["drift_m"]
    return quantity(round(1000 * metres, 1), "mm") if metres < 1 else quantity(metres, "m")


def _judged(plants: Sequence[Entry], frames: int) -> list[int] | None:
    """For each frame, 1 where the limit applies: not in a plant that is free to slide. None for all frames."""
    judged = [1] * frames
    for plant in plants:
        if plant["free"]:
            judged[plant["first"] : plant["last"] + 1] = [0] * (plant["last"] + 1 - plant["first"])
    return None if all(judged) else judged
