"""`compare`."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from rigproof.cli import batch, terminal
from rigproof.disk import files
from rigproof.disk.parcel import read_parcel
from rigproof.errors import InputError
from rigproof.findings import Finding, in_words, overall, quantity
from rigproof.formats.roster import Expected
from rigproof.formats.suffixes import CLIP_SUFFIXES
from rigproof.jobs.clip_files import Reading
from rigproof.jobs.clip_opening import Opened, open_as_said
from rigproof.jobs.compare import Comparison, clip_cut, compare, film_cut
from rigproof.jobs.compare_changes import Change
from rigproof.jobs.compare_cuts import Cut
from rigproof.jobs.contacts import measure

LISTED = 40  # changes of choices or plants, in the terminal

Named = tuple[str, Cut]  # a clip's name; a film has none


def run_compare(
    a: Path, b: Path, clips: Sequence[str], reading: Mapping[str, Any], frame_for_frame: bool, as_json: bool
) -> int:
    options = Reading.checked(**reading)
    for path in (a, b):
        if files.is_folder(path):
            raise InputError(str(path), "this is a folder", "Give two scores, or two clips.")
        batch.require_fit("compare", path)
    if (are_scores := _is_score(a)) != _is_score(b):
        score, other = (a, b) if are_scores else (b, a)
        raise InputError(str(other), f"this is not a score, and {score} is", "Give two scores, or two clips.")
    if are_scores and (clips or any(value is not None for value in reading.values())):
        raise InputError(str(a), "this is a score", "--clip, --units, --height, --up and --fps are for clips.")
    cuts = [(_film(a), _film(b))] if are_scores else _clips(a, b, clips, options)
    entries, findings = [], list[Finding]()
    for (old_name, old), (new_name, new) in cuts:
        comparison = compare(old, new, frame_for_frame)
        sides = {"a": {"file": str(a), "clip": old_name}, "b": {"file": str(b), "clip": new_name}}
        entries.append(comparison.to_json() | sides)
        findings += new.findings
        if not as_json:
            _print(comparison, _title(a, old_name), _title(b, new_name))
    if as_json:
        terminal.print_json(entries[0] | {"other_clips": entries[1:]})
    return terminal.exit_status(findings)


def _is_score(path: Path) -> bool:
    return path.suffix.lower() == ".json" or (
        path.suffix.lower() not in CLIP_SUFFIXES and b'"actors"' in files.read_file(path, str(path))
    )


def _film(path: Path) -> Named:
    from rigproof.decoders import DECODERS
    from rigproof.jobs.perform import perform
    from rigproof.perform.validation import read_score

    with files.blaming(str(path)):
        score = read_score(files.read_file(path, str(path)), str(path))
        return "", film_cut(perform(score, fetch=files.beside(path, str(path)), decoders=DECODERS))


def _clips(a: Path, b: Path, names: Sequence[str], options: Reading) -> Iterator[tuple[Named, Named]]:
    old, new = _open(a, options), _open(b, options)
    for i, j in _chosen(old, new, names):
        yield _clip(a, old, i), _clip(b, new, j)


def _open(path: Path, options: Reading) -> Opened:
    with files.blaming(str(path)):
        parcel = read_parcel(path, str(path), Expected())
        opened = open_as_said(parcel.source, options, parcel.edits, parcel.expected.clips)
    if not opened.clips.names:
        raise InputError(str(path), "it has no animation", "Give a file that has a clip.")
    return opened


def _chosen(old: Opened, new: Opened, names: Sequence[str]) -> list[tuple[int, int]]:
    """The numbers of the clips: those that are named, a file's only one, or else all that have one name in both."""
    if names:
        sides = (old.clips, new.clips)
        is_of_one = len(names) == 1 and any(each.names[1:] for each in sides)  # a lone clip may then have any name
        given = zip(sides, (names[0], names[-1]), strict=True)
        i, j = (0 if is_of_one and not each.names[1:] else each.chosen(name)[0] for each, name in given)
        return [(i, j)]
    if len(old.clips.names) == len(new.clips.names) == 1:
        return [(0, 0)]
    for plain in (str, lambda name: name.rpartition("|")[2].casefold()):
        theirs = {plain(name): j for j, name in enumerate(new.clips.names)}
        if shared := [(i, theirs[plain(name)]) for i, name in enumerate(old.clips.names) if plain(name) in theirs]:
            return shared
    several = (new if len(new.clips.names) > 1 else old).clips
    cure = f"Say which to compare with --clip, once or for each file. It has: {', '.join(several.names[:20])}."
    raise InputError(several.document.file, "none of its clips has the name of one in the other file", cure)


def _clip(path: Path, opened: Opened, number: int) -> Named:
    with files.blaming(str(path)):
        return opened.clips.names[number], clip_cut(list(measure(opened.clips, number, opened.said)))


def _title(path: Path, clip: str) -> str:
    return str(path) if clip in ("", path.stem) else f"{path} ({clip})"


def _print(comparison: Comparison, a: str, b: str) -> None:
    noun = "choice" if comparison.a.outline["kind"] == "film" else "plant"
    shared, choices = len(comparison.frames), comparison.choices
    terminal.print_status(overall(comparison.b.findings), f"{a} → {b}: {shared} {noun}{'s' * (shared != 1)} in common")
    if choices:
        first = sorted(choices, key=lambda each: each["change"] == "moved")[:LISTED]
        terminal.print_table(("change", noun, "frame of A", "frame of B", ""), map(_choice_row, first), ("",))
    if choices[LISTED:]:
        terminal.say(f"  and {len(choices) - LISTED:,} more, which --json lists")
    if comparison.findings:
        terminal.print_table(("change", "finding", "A", "B", ""), map(_finding_row, comparison.findings), ("",))
    if comparison.bodies:
        terminal.print_table(("change", "part", "frame of A", "frame of B", ""), map(_body_row, comparison.bodies), ())
    if not (choices or comparison.findings or comparison.bodies):
        terminal.say(f"  The {noun}s, the findings and the bodies are the same.")
    if failed := [each.id for each in comparison.b.findings if each.status == "fail"]:
        terminal.say(f"  B fails: {', '.join(dict.fromkeys(failed))}.")


def _choice_row(change: Change) -> list[str]:
    keys = "; ".join(f"{each['key']}: {each['a'] or 'default'} → {each['b'] or 'default'}" for each in change["keys"])
    name = f"{change['who']} {in_words(change['do'])}" + f" ({change['id']})" * bool(change["id"])
    return [change["change"], name, *("" if change[side] is None else str(change[side]) for side in "ab"), keys]


def _finding_row(change: Change) -> list[str]:
    words = (change[side]["words"] if change[side] else "none" for side in "ab")
    return [change["change"], change["id"], *words, (change["b"] or change["a"])["finding"]["message"]]


def _body_row(change: Change) -> list[str]:
    name = f"{change['who']} {change['part']}"
    return ["differs", name, *map(str, change["frames"]), f"by {quantity(change['apart_m'], 'm')}"]
