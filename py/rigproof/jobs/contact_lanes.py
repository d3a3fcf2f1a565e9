"""A performance's contacts as lanes of a timeline, for a film's review room and for the editor."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from rigproof.contacts.events import is_heel_strike
from rigproof.jobs.timeline import Lane, Mark, in_order, words

Entry = Mapping[str, Any]

_HEAD = ("muzzle", "head")
_ENDS = ("lift", "release", "stop")
_HOLDS = ("plant", "grip", "bear_weight", "resist", "give")
_STATE_WORDS = {
    "plant": "planted",
    "grip": "grips",
    "bear_weight": "bears weight",
    "touch": "touches",
    "release": "lets go",
}
_STATE_WORDS |= {"resist": "resists", "give": "gives", "stop": "stops", "swing": "swing", "forced": "forced swing"}


def by_owner(events: Iterable[Entry]) -> dict[str, dict[str, list[Entry]]]:
    """The events of a contacts.json, by actor or prop, and then by part."""
    parts: dict[str, dict[str, list[Entry]]] = {}
    for event in events:
        parts.setdefault(event["actor"], {}).setdefault(event["part"], []).append(event)
    return parts


def contact_marks(events: Sequence[Entry], frames: int) -> list[Mark]:
    """One part's events as marks. A hold or a swing lasts until the next event; a lone event, one frame."""
    marks, before, events = [], "", list(_planted_from_the_heel(events))
    for event, end in zip(events, [*(later["frame"] for later in events[1:]), frames], strict=False):
        state, first = event["state"], event["frame"]
        if state == "lift" or (state, before) == ("release", "plant"):
            swing = "swing" if state == "lift" else "forced"
            marks.append(Mark(swing, first, end, _STATE_WORDS[swing]))
        elif state in _HOLDS or _is_held_touch(event):
            marks.append(
                Mark(state, first, max(end, first + 1), _STATE_WORDS[state], _STATE_WORDS[state], node=event["node"])
            )
        elif state == "stop" or not (before in _HOLDS and state in _ENDS):
            marks.append(
                Mark(state, first, first + 1, _STATE_WORDS[state], node=event["node"] if state == "touch" else "")
            )
        before = "grip" if _is_held_touch(event) else state
    return [replace(mark, label="") if mark.state == "plant" else mark for mark in marks if mark.first < mark.end]


def _planted_from_the_heel(events: Sequence[Entry]) -> Iterator[Entry]:
    """A foot's bar begins as its heel strikes, with the sound of the step."""
    has_struck = False
    for event in events:
        strikes = is_heel_strike(event.get("part", ""), event["state"])
        if not (has_struck and event["state"] == "plant"):
            yield {**event, "state": "plant"} if strikes else event
        has_struck = strikes


def _is_held_touch(event: Entry) -> bool:
    """A pat or a bounce is over at once. A limb on a body or a prop stays until its next event, as does a lying paw."""
    part = event.get("part", "")
    is_limb = part.startswith(("left", "right")) and event.get("on", "") not in ("", "thigh", "floor")
    return event["state"] == "touch" and (is_limb or part in _HEAD or part.endswith(("_fore", "_hind")))


def body_lanes(actor: str, limbs: Sequence[str], parts: Mapping[str, Sequence[Entry]], frames: int) -> Iterator[Lane]:
    """A lane for each limb, and one for the body's other contacts. Breaths go in the lane of sounds."""
    for limb in limbs:
        yield Lane("contacts", words(limb), actor, contact_marks(parts.get(limb, ()), frames), limb=True)
    for part in (part for part in _HEAD if part in parts):
        yield Lane("contacts", part, actor, contact_marks(parts[part], frames))
    others = [
        replace(mark, text=f"{words(part)}: {mark.text}", label="")
        for part, events in parts.items()
        if part not in (*limbs, *_HEAD, "breath")
        for mark in contact_marks(events, frames)
    ]
    if others:
        yield Lane("contacts", "body", actor, in_order(others))


def prop_lane(prop: str, parts: Mapping[str, Sequence[Entry]], frames: int) -> Lane:
    marks = [mark for events in parts.values() for mark in contact_marks(events, frames)]
    return Lane("contacts", prop, marks=in_order(marks))
