"""What the commands print. Names from users' files stay text: no markup, escape code or line end gets through."""

import re
import sys
from collections.abc import Collection, Iterable, Sequence
from typing import Any, Literal

import click

from rigproof.findings import Finding, any_failed
from rigproof.formats.text import write_json

FAILED, UNUSABLE = 1, 2  # exit statuses: a finding failed; bad usage or an unreadable input

PIPED_COLUMNS = 160

_NUMBERS = ("measured", "limit", "height")
_COLOURS = {"pass": "green", "warn": "yellow", "waived": "yellow", "skipped": "bright_black"}
_COLOURS |= {"better": "green", **dict.fromkeys(("added", "removed", "moved", "changed", "differs"), "cyan")}
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def exit_status(findings: Iterable[Finding], unreadable: bool = False) -> int:
    return UNUSABLE if unreadable else FAILED if any_failed(findings) else 0


def plain(text: str) -> str:
    return _CONTROL.sub(lambda match: match.group().encode("unicode_escape").decode(), text)


def say(text: str) -> None:
    print(plain(text), flush=True)


def complain(text: str) -> None:
    print(plain(text), file=sys.stderr, flush=True)


def complain_of(error: Exception) -> None:
    """Prints the error's line. Its notes, such as another program's output, are indented and marked."""
    complain(str(error))
    for note in getattr(error, "__notes__", ()):
        for line in note.splitlines():
            complain(f"  | {line}")


def print_json(value: Any) -> None:
    sys.stdout.write(write_json(value, indent=1).decode())


def print_status(status: str, text: str) -> None:
    click.echo(f"{click.style(f'{status:<10}', fg=_colour(status))} {plain(text)}")


def _colour(status: str) -> str:
    return _COLOURS.get(status, "red")


def print_findings(findings: Iterable[Finding]) -> None:
    rows = [
        (each.status, each.id, each.shown[0], each.shown[1].removeprefix("limit "), f"{each.message} {each.cure}")
        for each in findings
    ]
    print_table(("status", "finding", "measured", "limit", ""), rows, wrapping=("",))


def print_table(titles: Sequence[str], rows: Iterable[Sequence[str]], wrapping: Collection[str]) -> None:
    """The first cell of each row is a status."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, padding=(0, 0, 0, 2), header_style="dim")
    for title in titles:
        side: Literal["left", "right"] = "right" if title in _NUMBERS else "left"
        table.add_column(title, no_wrap=title not in wrapping, overflow="fold", justify=side)
    for status, *cells in rows:
        table.add_row(Text(status, _colour(status)), *(Text(plain(cell.strip())) for cell in cells))
    Console(highlight=False, width=None if sys.stdout.isatty() else PIPED_COLUMNS).print(table)
