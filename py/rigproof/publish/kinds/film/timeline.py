"""A film's data files as the lanes of its review room."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from rigproof.findings import Finding
from rigproof.jobs.contact_lanes import Entry, body_lanes, by_owner, prop_lane
from rigproof.jobs.timeline import Curve, Lane, Mark, Timeline, findings_lane, in_order, words
from rigproof.perform.proofs.footing import MAX_DRIFT_M, MAX_SHORTFALL_M


def film_timeline(folder: Path, shown: range, findings: Sequence[Finding]) -> Timeline:
    contacts, residuals, trace, levels = (
        json.loads((folder / "data" / f"{name}.json").read_bytes())
        for name in ("contacts", "residuals", "trace", "sound_levels")
    )
    fps, frames, chains = residuals["fps"], residuals["frames"], residuals["chains"]
    parts = by_owner(contacts["events"])
    lanes = [_cut(trace["shots"]), *([_cues(trace["cues"], fps, frames)] if trace["cues"] else [])]
    for actor in dict.fromkeys(chain["actor"] for chain in chains):
        choices = [choice for choice in trace.get("choices", ()) if choice["actor"] in ("", actor)]
        limbs = [chain["part"] for chain in chains if chain["actor"] == actor]
        lanes.append(Lane("beats", actor, marks=_choices(choices, fps, frames)))
        lanes += body_lanes(actor, limbs, parts.get(actor, {}), frames)
    for door, angles in residuals["door_angle_rad"].items():
        lanes.append(prop_lane(door, parts.get(door, {}), frames))
        degrees = Curve([round(math.degrees(angle), 1) for angle in angles])
        lanes.append(Lane("curves", "angle", door, curves=[degrees], unit="°"))
    lanes += [*_measures(chains), _sounds(contacts["events"], levels["voices"], fps), findings_lane(findings)]
    return Timeline(fps, frames, shown.start, shown.stop, lanes)


def _cut(shots: Iterable[Entry]) -> Lane:
    named = ((each, f"shot {each['name']}") for each in shots)
    marks = [Mark("shot", each["first_frame"], each["last_frame"] + 1, name, name) for each, name in named]
    return Lane("beats", "cut", marks=marks)


def _cues(cues: Iterable[Entry], fps: float, frames: int) -> Lane:
    marks = []
    for cue in cues:
        if cue["onset_s"] is not None:
            onset = f"seen {cue['onset_s']:.2f} s"
        else:
            onset = "not measured" if cue["search"] is None else "not seen"
        text = f"{cue['label']}: {onset}, due {cue['at_s']:.2f} s"
        state = "fail" if onset == "not seen" else "cue"
        marks.append(Mark(state, round(cue["at_s"] * fps), frames, text, cue["label"], cue["onset_frame"]))
    return Lane("beats", "choices", marks=_until_the_next(marks, frames))


def _choices(choices: Iterable[Entry], fps: float, frames: int) -> list[Mark]:
    """An actor's choices in one frame become one mark."""
    marks = []
    for frame, group in groupby(choices, key=lambda choice: round(choice["at_s"] * fps)):
        together = list(group)
        actions = ", ".join(dict.fromkeys(words(choice["do"]) for choice in together))
        notes = "; ".join(choice["note"] for choice in together if choice["note"])
        marks.append(Mark("choice", frame, frames, f"{actions} ({notes})" if notes else actions, actions))
    return _until_the_next(marks, frames)


def _until_the_next(marks: Sequence[Mark], frames: int) -> list[Mark]:
    marks = [mark for mark in marks if mark.first < frames]
    ends = [*(mark.first for mark in marks[1:]), frames]
    return [replace(mark, end=max(end, mark.first + 1)) for mark, end in zip(marks, ends, strict=False)]


def _measures(chains: Sequence[Entry]) -> Iterator[Lane]:
    """Only a planted limb must be on its target: a hand may be meant to fall short."""
    titles = [f"{chain['actor']} {words(chain['part'])}".strip() for chain in chains]
    misses = [Curve(chain["residual_m"], title, chain["planted"]) for chain, title in zip(chains, titles, strict=True)]
    slips = [Curve(chain["slip_m"], title) for chain, title in zip(chains, titles, strict=True)]
    yield Lane("curves", "residual", curves=misses, unit="m", limit=MAX_SHORTFALL_M)
    yield Lane("curves", "slip", curves=slips, unit="m", limit=MAX_DRIFT_M)


def _sounds(events: Iterable[Entry], voices: Iterable[Entry], fps: float) -> Lane:
    marks = [
        Mark("effect", event["frame"], event["frame"] + 1, f"{event['sound']} ({words(event['node'])})")
        for event in events
        if event["sound"]
    ]
    for voice in voices:
        first, end = int(voice["at_s"] * fps), math.ceil((voice["at_s"] + voice["seconds"]) * fps)
        marks.append(Mark("voice", first, max(end, first + 1), f"“{voice['text']}”", voice["text"]))
    return Lane("sounds", "sounds", marks=in_order(marks))
