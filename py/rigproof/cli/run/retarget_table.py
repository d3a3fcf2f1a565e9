"""What `retarget` prints: one clip's findings, or a table of characters by clips with the worst first."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from rigproof.cli import terminal
from rigproof.findings import overall, quantity
from rigproof.jobs.retarget import RetargetedClip, RetargetReport

MAX_ROWS = 200  # hundreds by hundreds would bury the worst


def print_results(reports: Sequence[RetargetReport], written: Mapping[str, Path]) -> None:
    reports = sorted(reports, key=lambda report: min(clip.badness for clip in report.clips))
    for report in reports:
        count = f"{len(report.clips):,} clip{'s' * (len(report.clips) > 1)}"
        terminal.print_status(overall(report.findings), f"{report.file}: wrote {written[report.file]}, with {count}")
        for loss in report.losses:
            terminal.say(f"  {loss}")
    if refused := dict.fromkeys(file for report in reports for file in report.refused):
        terminal.say(f"  Not put on characters of another kind of body: {', '.join(refused)}.")
    for warning in dict.fromkeys(each for report in reports for each in report.licences):
        terminal.say(f"  {warning}")
    pairs = sorted(((each, clip) for each in reports for clip in each.clips), key=lambda pair: pair[1].badness)
    if len(pairs) == 1:
        [(_, clip)] = pairs
        frames = "1 frame" if clip.frames == 1 else f"{clip.frames:,} frames"
        terminal.say(f"  {clip.name}: {frames} at {clip.fps:.5g} fps. {_travel(clip)}".rstrip())
        terminal.print_findings(clip.findings)
    elif pairs:
        names = _short_names([each.file for each in reports])
        rows = [(c.status, names[each.file], c.name, _travel(c), _faults(c)) for each, c in pairs[:MAX_ROWS]]
        terminal.print_table(("status", "character", "clip", "speed", "faults"), rows, wrapping=("faults",))
        if more := len(pairs[MAX_ROWS:]):
            terminal.say(f"  And {more:,} more, none of them worse. --json lists them all.")
        terminal.say("  For a pair's findings in full, give one character and --clip NAME, or add --json.")


def _short_names(paths: Sequence[str]) -> dict[str, str]:
    """Without their folders, unless that would make two alike."""
    counts = Counter(Path(path).name for path in paths)
    return {path: Path(path).name if counts[Path(path).name] == 1 else path for path in paths}


def _travel(clip: RetargetedClip) -> str:
    speed = round(clip.speed_m_s, 2)
    return f"{quantity(speed, 'm/s')}{' in place' * clip.in_place}" if speed else ""


def _faults(clip: RetargetedClip) -> str:
    noted = (each for each in clip.findings if each.status in ("fail", "warn", "waived"))
    return ", ".join(
        f"{each.id} {each.shown[0]}".strip() + f" ({each.status})" * (each.status != clip.status) for each in noted
    )
