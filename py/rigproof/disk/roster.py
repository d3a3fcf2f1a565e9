"""Finding the rigproof.toml that applies to a file: the nearest one, in its folder or above."""

import os
from collections.abc import Collection, Iterable
from functools import lru_cache
from pathlib import Path

from rigproof.disk import files
from rigproof.errors import InputError
from rigproof.formats.roster import FILE_NAME, Expected, Rule, Vocabulary, covers, read_roster
from rigproof.formats.suffixes import CLIP_SUFFIXES


def expected_of(path: Path, shown: str, flags: Expected) -> Expected:
    """A later rule overrides an earlier one, and the command line overrides them all."""
    expected = Expected()
    if roster := roster_of(path):
        named = Path(shown).parent / os.path.relpath(roster, _absolute(path).parent)  # reveals no more than `shown`
        for rule in _rules(roster, os.path.normpath(named)):
            if rule.covers(_below(roster, path)):
                expected = expected.overridden_by(rule.expected)
    return expected.overridden_by(flags)


def is_covered(path: Path, globs: Collection[str], beside: Path) -> bool:
    """Whether globs in the roster of `beside` match `path`."""
    roster = roster_of(beside)
    return bool(roster and _absolute(path).is_relative_to(roster.parent) and covers(globs, _below(roster, path)))


def roster_of(path: Path) -> Path | None:
    candidates = (folder / FILE_NAME for folder in _absolute(path).parents)
    return next((roster for roster in candidates if os.path.isfile(roster)), None)  # noqa: PTH113 - never raises


def idle_rules(characters: Iterable[Path]) -> list[str]:
    """A sentence for each rule that covers no file: a typo in its glob would silently skip a check."""
    try:
        return _idle_rules(characters)
    except InputError:  # a roster that cannot be read is reported with its characters
        return []


def _idle_rules(characters: Iterable[Path]) -> list[str]:
    sentences = []
    for roster in dict.fromkeys(filter(None, map(roster_of, characters))):
        idle = list(_rules(roster, FILE_NAME))
        for path in files.walk(roster.parent, CLIP_SUFFIXES):
            if not (idle := [rule for rule in idle if not rule.covers(_below(roster, path))]):
                break
        sentences += [f"{FILE_NAME}, line {rule.line}: no file matches {' or '.join(rule.globs)}." for rule in idle]
    return sentences


def _absolute(path: Path) -> Path:
    """Links are not followed: a character belongs to the roster where it is listed."""
    return Path(os.path.normpath(path.absolute()))


def _below(roster: Path, path: Path) -> str:
    return _absolute(path).relative_to(roster.parent).as_posix()


def _rules(roster: Path, shown: str) -> tuple[Rule, ...]:
    return _parsed(files.read_file(roster, shown), shown)


@lru_cache(maxsize=16)
def _parsed(data: bytes, shown: str) -> tuple[Rule, ...]:
    from rigproof.character.gate import FINDING_IDS
    from rigproof.contacts.findings import FINDING_IDS as CLIP_FINDING_IDS
    from rigproof.jobs.clip_files import Reading
    from rigproof.maths.axes import forward_axis  # late: a fully cached build needs no NumPy
    from rigproof.retarget.proofs import FINDING_IDS as RETARGET_FINDING_IDS
    from rigproof.rig.roles import ROLES

    of_clips = (*dict.fromkeys(CLIP_FINDING_IDS + RETARGET_FINDING_IDS), "scale", "read")
    return read_roster(data, shown, Vocabulary(ROLES, FINDING_IDS, forward_axis, of_clips, Reading.checked))
