"""`compare/`: one page for the site, and one small file for each film and clip. The browser compares any two."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from rigproof.findings import Finding
from rigproof.formats.text import write_json
from rigproof.jobs.compare_standings import standings
from rigproof.jobs.timeline import Timeline
from rigproof.publish.assets import digest
from rigproof.publish.subject import Subject

NO_TIMELINE = Timeline(24, 1, 0, 1, ())  # the page makes its own, of two


class Comparable:
    """The site's films and clips, gathered from their review rooms."""

    def __init__(self) -> None:
        self._listed: dict[str, dict[str, Any]] = {}

    def add(self, subject: Subject, room: Mapping[str, Any]) -> dict[str, bytes]:
        """`room` is the context of one of the subject's pages. Returns the files to publish, by address."""
        if "timeline" not in room:
            return {}
        timeline, clip = room["timeline"], room.get("clip")
        own = _clip(subject, clip, room["measures"]) if clip else _film(subject)
        lanes = [lane for lane in timeline.to_json()["lanes"] if _is_compared(lane, own["outline"])]
        data = write_json(own | {"first": timeline.first, "end": timeline.end, "lanes": lanes, "cut": subject.cut})
        name = f"data/compare{clip['number'] if clip else ''}.json"
        self._listed[subject.url + name] = {
            "kind": own["outline"]["kind"],
            "url": subject.url,
            "file": subject.file,
            "title": subject.title,
            "clip": clip["name"] if clip else "",
            "label": clip["label"] if clip and subject.facts["clips"][1:] else "",
            "data": f"{quote(subject.url)}{name}?v={digest(data)}",
        }
        return {subject.url + name: data}

    def listed(self) -> list[dict[str, Any]]:
        return list(self._listed.values())


def _is_compared(lane: Mapping[str, Any], outline: Mapping[str, Any]) -> bool:
    is_an_actors = lane["kind"] == "beats" and any(each["who"] == lane["name"] for each in outline["moments"])
    return bool(lane["kind"] == "contacts" or is_an_actors)


def _film(subject: Subject) -> dict[str, Any]:
    facts = subject.facts
    return {
        "outline": facts["outline"],
        "standings": standings(subject.findings),
        "aspect": facts["width"] / facts["height"],
        "video": _address(subject, "film.mp4"),
        "still": _address(subject, "poster.jpg"),
        "bodies": [_address(subject, f"data/bodies.{suffix}") for suffix in ("json", "bin")],
    }


def _clip(subject: Subject, clip: Mapping[str, Any], measures: Mapping[str, Any]) -> dict[str, Any]:
    motion = f"motion/{clip['number']}/"
    return {
        "outline": clip["outline"],
        "standings": standings(map(Finding.from_json, measures["findings"])),
        "motion": quote(subject.url) + motion if motion + "stage.json" in subject.files else None,
        "version": digest(*subject.files.values()),
        "model": None if subject.facts["scenery"] else _address(subject, subject.facts["model"] or ""),
        "still": _address(subject, f"pictures/{clip['number']}.jpg"),
        "bodies": [_address(subject, f"{motion}bodies.{suffix}") for suffix in ("json", "bin")],
    }


def _address(subject: Subject, name: str) -> str | None:
    """From the top of the site. None for a file that is withheld."""
    return f"{quote(subject.url + name)}?v={subject.files[name]}" if name in subject.files else None
