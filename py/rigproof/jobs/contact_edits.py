"""NAME.contacts.json: a user's corrections to a file's plants, its ground and its units."""

import json
import posixpath
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Annotated, Any

from rigproof.contacts.edits import Edits, FootEdits, Frames
from rigproof.contacts.footwork import Footwork
from rigproof.errors import ArgumentError, suggest
from rigproof.formats.companions import CONTACTS_SUFFIX
from rigproof.formats.roster import READING_KEYS, ClipRule, Ground, Waiver
from rigproof.formats.schema import Dialect, Form, Version, refuse_newer, shown
from rigproof.formats.text import JsonFile, KeyPath, read_json
from rigproof.jobs.clip_files import ClipFile, Reading, find_clip
from rigproof.jobs.retarget_events import stated
from rigproof.rig.rig import Rig

VERSION = 1

_CLIP = ("ground", "loop", "in_place", "free", "feet", "notes")
_REPORTED = (  # keys of `contacts --json`, which are ignored
    "file",
    "name",
    "actor",
    "fps",
    "frames",
    "findings",
    "other_contacts",
    "ground_m",
    "node",
    "travel_speed_m_s",
    "travel_direction",
    "metres_per_unit",
    "up_axis",
    "mean_drift_m",
    "first_frame",
    "drift_m",
    "support_m",
)
_STRETCH = "Write [first, last], counting frames from 0."
_HELP = (
    "Each stretch is [first, last], counting frames from 0. Edit the plants, or delete that key to have them found "
    "again. `add` plants a foot, `trim` lifts it, and `free` lets it slide. `ground` is a height in metres."
)
_DIALECT = Dialect(largest=1e12, ignores=lambda key, *_: key in _REPORTED)


@dataclass(frozen=True)
class _Plant:
    """A stretch as `contacts --json` prints it."""

    first: int
    last: int
    free: Any = False


def _as_list(stretches: Any) -> Any:
    """One stretch needs no outer brackets."""
    is_one = isinstance(stretches, list) and {type(each) for each in stretches} <= {int, float}
    return [stretches] if stretches and is_one else stretches or []


_Flag = Annotated[bool, Form("true or false", "Write one without quotes, or null to have it found.")]
_Axis = Annotated[str, Form("an axis", 'Write it like "Y" or "-Z".')]
_Stretches = Annotated[
    tuple[Annotated[tuple[int, int] | _Plant, Form("a stretch of frames", _STRETCH)], ...],
    Form("a list of stretches of frames", "Write [[first, last], ...].", prepare=_as_list),
]


@dataclass(frozen=True)
class _Foot:
    plants: _Stretches | None = None
    add: _Stretches = ()
    trim: _Stretches = ()
    free: _Stretches = ()


def edits_file(file: str) -> str:
    return posixpath.splitext(file)[0] + CONTACTS_SUFFIX


def label(clip: str, actor: str) -> str:
    return f"{clip}/{actor}" if actor else clip


@dataclass(frozen=True)
class EditsFile:
    source: JsonFile = field(default_factory=lambda: JsonFile("", {}, ""))
    rules: Sequence[ClipRule] = ()  # of rigproof.toml, which it overrides

    @classmethod
    def read(cls, data: bytes | None, file: str) -> "EditsFile":
        """`file` is the clip's. What `contacts --json` prints is read too, and its measurements are ignored."""
        if data is None:
            return cls()
        source = read_json(data, edits_file(file))
        if not isinstance(source.value, dict):
            raise source.error((), "it must be a JSON object", "`rigproof contacts --save` writes one to start from.")
        refuse_newer(source.value, source.error, "contacts file", VERSION)
        _DIALECT.read(Version, source.value.get("version", VERSION), source.error, ["version"])
        _check_keys(source, (), source.value, ("version", "clips", *READING_KEYS, *_CLIP))
        return cls(source)

    def is_for(self, is_bvh: bool) -> bool | None:
        """Whether its `file` key names a file of this format, whatever the stem. None if it has no such key."""
        named = self.source.value.get("file")
        return named.lower().endswith(".bvh") == is_bvh if isinstance(named, str) and named else None

    def reading(self) -> Reading:
        ruled = Reading()
        for rule in self.rules:
            ruled = Reading.checked(**{key: rule.options.get(key) for key in READING_KEYS}).over(ruled)
        return self.own_reading().over(ruled)

    def waivers(self, clip: str) -> list[Waiver]:
        return [rule.waiver for rule in self.rules if rule.waiver and rule.covers(clip)]

    def for_a_lock(self) -> "EditsFile":
        """A lock leaves a waived slide as it is. It judges its own work without waivers."""
        slides = [rule for rule in self.rules if rule.waiver and rule.waiver.finding == "slide"]
        options = [rule for rule in self.rules if rule.waiver is None]
        return replace(self, rules=[*options, *(ClipRule(rule.patterns, {"free": True}) for rule in slides)])

    def with_rules_written(self, opened: ClipFile) -> bytes | None:
        """The contacts file with the roster's options written in, for use away from the roster. None if it has none."""
        ruled = {name: self._ruled(name) for name in opened.names}
        if not any(ruled.values()):
            return None
        top, clips = self.source.value, {name: dict(entry) for name, (_, entry) in self.entries(opened).items()}
        for name, options in ruled.items():
            own = {key: value for key, value in clips.get(name, {}).items() if value is not None}
            if merged := {key: value for key, value in options.items() if top.get(key) is None} | own:
                clips[name] = merged
        return _as_text({"version": VERSION, **top, "clips": clips})

    def _ruled(self, clip: str) -> dict[str, Any]:
        rules = [rule for rule in self.rules if rule.covers(clip)]
        return {key: value for rule in rules for key, value in rule.options.items() if key not in READING_KEYS}

    def own_reading(self) -> Reading:
        given: dict[str, Any] = {}
        for key, kind in zip(READING_KEYS, (Any, float, _Axis, float), strict=True):
            if (value := self.source.value.get(key)) is not None:
                _DIALECT.read(kind, value, self.source.error, [key])
                try:
                    Reading.checked(**(given := given | {key: value}))
                except ArgumentError as error:
                    raise self.source.error([key], str(error)) from None
        return Reading.checked(**given)

    def entries(self, opened: ClipFile) -> dict[str, tuple[KeyPath, Mapping[str, Any]]]:
        """Each clip's key path and entry, by the clip's name or by `label`."""
        source, clips = self.source, self.source.value.get("clips") or {}
        labels = [label(name, rig.name) for name in opened.names for rig in opened.rigs]
        if source.value.get("feet") and len(labels) > 1:
            cure = f'Move it into "clips": {{"{labels[0]}": {{...}}}}.'
            raise source.error(["feet"], "the file has several clips, and this does not say which it means", cure)
        if not isinstance(clips, dict | list):
            raise source.error(["clips"], "clips must be an object", 'Write {"NAME OF THE CLIP": {...}}.')
        known, found = list(dict.fromkeys((*opened.names, *labels))), dict[str, tuple[KeyPath, Mapping[str, Any]]]()
        for key, entry in clips.items() if isinstance(clips, dict) else enumerate(clips):
            path: KeyPath = ("clips", key)
            _check_keys(source, path, entry, _CLIP)
            name = key if isinstance(key, str) else label(str(entry.get("name")), str(entry.get("actor") or ""))
            renamed = len(known) == len(clips) == 1  # a BVH file's clip is named after the file
            number = 0 if renamed else find_clip(name, known, partial(source.error, path))
            found[known[number]] = (path, entry)
        return found

    def edits(self, opened: ClipFile, name: str, rig: Rig, frames: int) -> Edits:
        entries, source = self.entries(opened), self.source
        given: dict[str, tuple[KeyPath, Any]] = {key: ((), value) for key, value in self._ruled(name).items()}
        for path, entry in filter(None, (((), source.value), entries.get(name), entries.get(label(name, rig.name)))):
            given |= {
                key.removesuffix("_m"): ((*path, key), value) for key, value in entry.items() if value is not None
            }

        def read(key: str, kind: Any) -> Any:
            return _DIALECT.read(kind, given[key][1], source.error, given[key][0]) if key in given else None

        loop, in_place, free = (read(key, _Flag) for key in ("loop", "in_place", "free"))
        ground, *steps = read("ground", Ground) or [None]
        feet = _feet(source, *given["feet"], rig, frames) if "feet" in given else {}
        if free:
            feet = {leg.role: replace(feet.get(leg.role, FootEdits()), free=((0, frames - 1),)) for leg in rig.legs}
        adrift, speed = stated(opened, name)
        return Edits(ground, tuple(step or 0.0 for step in steps), loop, in_place, feet, adrift, speed)


def _check_keys(source: JsonFile, path: KeyPath, value: Any, keys: Collection[str]) -> None:
    """Values are read later, and only for the clip that is measured: a mistake in one clip does not stop another."""
    for key in _DIALECT.read(dict[str, Any], value, source.error, path):
        if key not in keys and key not in _REPORTED:
            raise source.error((*path, key), f"there is no key {shown(key)} here", suggest(key[:60], keys))


def _feet(source: JsonFile, path: KeyPath, value: Any, rig: Rig, frames: int) -> dict[str, FootEdits]:
    def checked(role: str, key: str, stretches: Sequence[tuple[int, int] | _Plant]) -> Frames:
        ends = tuple((each.first, each.last) if isinstance(each, _Plant) else each for each in stretches)
        for index, (first, last) in enumerate(ends):
            at = (*path, role, key, index)
            if first > last:
                raise source.error(at, f"this stretch ends at frame {last}, before it begins at {first}", _STRETCH)
            if first < 0 or last >= frames:
                raise source.error(at, f"the clip has frames 0 to {frames - 1}, not {first} to {last}", _STRETCH)
        return ends

    _check_keys(source, path, value, [leg.role for leg in rig.legs])
    feet = {}
    for role, foot in _DIALECT.read(dict[str, _Foot], value, source.error, path).items():
        own = {key: checked(role, key, given) for key, given in vars(foot).items() if given is not None}
        freed = tuple((each.first, each.last) for each in foot.plants or () if isinstance(each, _Plant) and each.free)
        feet[role] = FootEdits(own.get("plants"), own["add"], own["trim"], own["free"] + freed)
    return feet


def write_edits(works: Iterable[Footwork], reading: Reading, file: str) -> bytes:
    """A contacts file of the detected plants, laid out for editing."""

    def listed(runs: Sequence[Sequence[int]]) -> list[list[int]]:
        return [[start, stop - 1] for start, stop in runs]

    clips = {
        label(work.clip.name, work.rig.name): {
            "ground": None if work.edits.ground is None else [work.edits.ground, *work.edits.steps],
            "loop": work.edits.loop,
            "in_place": work.edits.in_place,
            "feet": {
                role: {
                    "plants": listed(foot.contacts.tolist()),
                    "add": [],
                    "trim": [],
                    "free": listed(foot.freed.tolist()),
                }
                for role, foot in work.feet.items()
            },
        }
        for work in works
    }
    given = {key: value for key in READING_KEYS if (value := getattr(reading, key)) is not None}
    return _as_text({"version": VERSION, "file": base_name(file), "notes": _HELP, **given, "clips": clips})


def base_name(file: str) -> str:
    return posixpath.basename(file.replace("\\", "/"))


def editable_json(value: Mapping[str, Any]) -> bytes:
    return (json.dumps(value, indent=2, ensure_ascii=False) + "\n").encode(errors="backslashreplace")


def _as_text(value: Mapping[str, Any]) -> bytes:
    """With each stretch of frames on one line."""
    return re.sub(rb"\[\n\s+(\d+),\n\s+(\d+)\n\s+\]", rb"[\1, \2]", editable_json(value))
