"""rigproof.toml: what each character should be and how each clip is read, by glob, and which findings are accepted."""

import math
import unicodedata
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Annotated, Any

from rigproof.errors import ArgumentError, suggest
from rigproof.formats.schema import Dialect, Form, SchemaError, plain, refuse_newer
from rigproof.formats.toml import read_toml

VERSION = 1
FILE_NAME = "rigproof.toml"
READING_KEYS = ("units", "height", "up", "fps")  # of a whole file of clips


@dataclass(frozen=True)
class Vocabulary:
    """The names and values that a roster may use. They are handed in, because they belong to higher layers."""

    roles: Collection[str]
    findings: Collection[str]
    forward_axis: Callable[[str], str]  # raises ArgumentError
    clip_findings: Collection[str]
    check_reading: Callable[..., object]  # takes any of READING_KEYS, and raises ArgumentError


@dataclass(frozen=True)
class Waiver:
    finding: str
    measured: float  # the worst that is accepted
    reason: str
    status: str = "fail"  # or "warn": accepting a warning must never cover a failure


@dataclass(frozen=True)
class ClipRule:
    """Options or a waiver for the clips whose names match."""

    patterns: tuple[str, ...] = ("*",)
    options: Mapping[str, Any] = field(default_factory=dict)  # under the keys of a contacts file
    waiver: Waiver | None = None

    def covers(self, clip: str) -> bool:
        return any(is_named(clip, pattern) for pattern in self.patterns)


def is_named(clip: str, pattern: str) -> bool:
    """Case is ignored, and Blender's "Armature|Walk" answers to "walk" too."""
    name, pattern = (unicodedata.normalize("NFC", each).casefold() for each in (clip, pattern))
    return any(each == pattern or fnmatchcase(each, pattern) for each in (name, name.rpartition("|")[2]))


@dataclass(frozen=True)
class RetargetRule:
    """Clips that `build` puts on a character."""

    motions: tuple[str, ...]  # globs
    clips: tuple[str, ...] | None = None  # names or globs, in place of all
    in_place: bool = False
    root_motion: bool = False
    hold: str | None = None


@dataclass(frozen=True)
class Expected:
    """What one file should be, by the roster, the command line or a job's arguments. None leaves the default."""

    height: float | None = None
    forward: str | None = None
    required_roles: tuple[str, ...] | None = None
    waivers: tuple[Waiver, ...] = ()
    owner_allows: bool | None = None  # the owner permits publishing and changing it, though its licence does not
    clips: tuple[ClipRule, ...] = ()  # a later one overrides an earlier
    retargets: tuple[RetargetRule, ...] = ()

    def overridden_by(self, later: "Expected") -> "Expected":
        waivers = {waiver.finding: waiver for waiver in (*self.waivers, *later.waivers)}
        roles = self.required_roles if later.required_roles is None else later.required_roles
        owner_allows = self.owner_allows if later.owner_allows is None else later.owner_allows
        height, forward = later.height or self.height, later.forward or self.forward
        clips, retargets = self.clips + later.clips, self.retargets + later.retargets
        return Expected(height, forward, roles, tuple(waivers.values()), owner_allows, clips, retargets)


@dataclass(frozen=True)
class Rule:
    globs: tuple[str, ...]
    expected: Expected
    line: int

    def covers(self, path: str) -> bool:
        return covers(self.globs, path)


def covers(globs: Collection[str], path: str) -> bool:
    """`path` is below the roster's folder, with forward slashes."""
    return any(_matches(_segments(glob if "/" in glob else f"**/{glob}"), _segments(path)) for glob in globs)


def _segments(path: str) -> list[str]:
    folded = unicodedata.normalize("NFC", path).casefold()
    return [segment for segment in folded.split("/") if segment not in ("", ".")]


def _matches(glob: list[str], path: list[str]) -> bool:
    """As in .gitignore: * stays within a name, ** crosses folders, and a folder covers all that is in it."""
    reached = {0}
    for pattern in glob:
        if pattern == "**":
            reached = set(range(min(reached, default=len(path) + 1), len(path) + 1))
        else:
            reached = {
                at + 1 for at in reached if at < len(path) and (path[at] == pattern or fnmatchcase(path[at], pattern))
            }
    return bool(reached)


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _joined(value: Any) -> Any:
    return " ".join(value) if isinstance(value, list) and all(isinstance(word, str) for word in value) else value


def _filled(value: Any) -> Any:
    return None if value == [] or (isinstance(value, str) and not value.strip()) else value


def _tables(name: str) -> Form:
    """[name] does as well as [[name]]."""
    return Form("a table", f"Start each with a line [[{name}]].", prepare=_listed)


def _are_heights(heights: tuple[float, ...]) -> bool:
    return max(map(abs, heights), default=math.inf) < 1e12


_Text = Annotated[str, Form(prepare=_joined)]
_Texts = Annotated[tuple[str, ...], Form(prepare=_listed)]
_Globs = Annotated[_Texts, Form("a glob", 'Say which files it is for, such as glob = "*.glb".', prepare=_filled)]
_Height = Annotated[float, Form("a number above zero", "Give metres, like 1.75, with no quotes.", lambda m: m > 0)]
_Measured = Annotated[float, Form("a number", "Copy the finding's `measured` from `--json`; any worse fails again.")]
Ground = Annotated[  # as in a contacts file
    tuple[float, ...],
    Form("a height in metres", "Write a number, or a list: the ground, then each step.", _are_heights, _listed),
]


@dataclass(frozen=True)
class _CharactersTable:
    glob: _Globs
    height: _Height | None = None
    forward: _Text | None = None
    required_roles: _Texts | None = None
    owner_allows: bool | None = None


@dataclass(frozen=True)
class _ClipsTable:
    glob: _Globs
    clip: _Texts | None = None
    units: float | str | None = None
    height: float | None = None
    up: _Text | None = None
    fps: float | None = None
    loop: bool | None = None
    in_place: bool | None = None
    free: bool | None = None
    ground: Ground | None = None


@dataclass(frozen=True)
class _WaiversTable:
    glob: _Globs
    reason: Annotated[_Text, Form("a reason", "Say why the finding is accepted.", prepare=_filled)]
    measured: _Measured
    finding: _Text = ""
    clip: _Texts = ()
    status: Annotated[_Text, Form(prepare=lambda given: Waiver.status if given == [] else given)] = Waiver.status


@dataclass(frozen=True)
class _RetargetTable:
    motion: Annotated[_Texts, Form("a glob", 'Say which clips, such as motion = "clips/*.bvh".', prepare=_filled)]
    onto: Annotated[_Texts, Form("a glob", 'Say which characters, such as onto = "*.glb".', prepare=_filled)]
    clip: _Texts | None = None
    in_place: bool = False
    root_motion: bool = False
    hold: _Text | None = None

    @property
    def glob(self) -> tuple[str, ...]:
        return self.onto


@dataclass(frozen=True)
class _Roster:
    version: float = VERSION
    project: Any = None  # read by `publish`
    characters: Annotated[tuple[_CharactersTable, ...], _tables("characters")] = ()
    clips: Annotated[tuple[_ClipsTable, ...], _tables("clips")] = ()
    waivers: Annotated[tuple[_WaiversTable, ...], _tables("waivers")] = ()
    retarget: Annotated[tuple[_RetargetTable, ...], _tables("retarget")] = ()


def read_roster(data: bytes, file: str, vocabulary: Vocabulary) -> tuple[Rule, ...]:
    """The rules, in the order in which they apply."""
    source = read_toml(data, file)
    refuse_newer(source.value, source.error, "roster", VERSION)
    roster, rules = Dialect(largest=1e300).read(_Roster, source.value, source.error), []
    readers: dict[str, Callable[[Any, Vocabulary], Expected]]
    readers = {"characters": _characters, "clips": _clips, "waivers": _waiver, "retarget": _retarget}
    for name, expected_by in readers.items():
        for index, table in enumerate(getattr(roster, name)):
            try:
                expected = expected_by(table, vocabulary)
            except SchemaError as error:
                raise source.error((name, index, *error.path), error.cause, error.cure) from None
            globs = tuple(glob.replace("\\", "/") for glob in table.glob)
            rules.append(Rule(globs, expected, source.line_of((name, index))))
    return tuple(rules)


def _characters(table: _CharactersTable, vocabulary: Vocabulary) -> Expected:
    for role in table.required_roles or ():
        if role not in vocabulary.roles:
            raise SchemaError(f'there is no role "{role}"', suggest(role, vocabulary.roles), "required_roles")
    try:
        forward = None if table.forward is None else vocabulary.forward_axis(table.forward)
    except ArgumentError:
        raise SchemaError("this is not a level axis", 'Use "+Z", "-Z", "+X" or "-X".', "forward") from None
    return Expected(table.height, forward, table.required_roles, owner_allows=table.owner_allows)


def _clips(table: _ClipsTable, vocabulary: Vocabulary) -> Expected:
    options = {key: value for key, value in plain(table).items() if key not in ("glob", "clip")}
    reading = {}
    for key in filter(options.__contains__, READING_KEYS):
        if table.clip is not None:
            raise SchemaError("this is of a whole file, not of one clip", "Put it in a [[clips]] with no `clip`.", key)
        reading[key] = options[key]
        try:
            vocabulary.check_reading(**reading)
        except ArgumentError as error:
            raise SchemaError(str(error), "", key) from None
    return Expected(clips=(ClipRule(table.clip or ("*",), options),))


def _retarget(table: _RetargetTable, _: Vocabulary) -> Expected:
    if table.in_place and table.root_motion:
        raise SchemaError("a clip is either in place or has root motion", "Keep one of the two keys.", "root_motion")
    motions = tuple(glob.replace("\\", "/") for glob in table.motion)
    return Expected(
        retargets=(RetargetRule(motions, table.clip or None, table.in_place, table.root_motion, table.hold),)
    )


def _waiver(table: _WaiversTable, vocabulary: Vocabulary) -> Expected:
    known = dict.fromkeys((*(() if table.clip else vocabulary.findings), *vocabulary.clip_findings))
    if table.finding not in known:
        cause = f'{"a clip has" if table.clip else "there is"} no finding "{table.finding}"'
        raise SchemaError(cause if table.finding else "this is missing", suggest(table.finding, known), "finding")
    if table.status not in ("fail", "warn"):
        raise SchemaError("only a failure or a warning can be waived", 'Use "fail" or "warn".', "status")
    waiver = Waiver(table.finding, table.measured, table.reason.strip(), table.status)
    if table.clip or table.finding not in vocabulary.findings:
        return Expected(clips=(ClipRule(table.clip or ("*",), waiver=waiver),))
    return Expected(waivers=(waiver,))
