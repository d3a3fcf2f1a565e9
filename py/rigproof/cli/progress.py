"""A build's progress on standard error: a line for each step, and a bar for a film's frames."""

import sys

from rigproof.cli.terminal import complain

BAR_CELLS = 30
LINES_WHEN_PIPED = 4  # a log gets a few lines in place of a bar


class StepPrinter:
    def __init__(self) -> None:
        self._shown = 0
        self._bar_open = False

    def say(self, step: str) -> None:
        self.close()
        self._shown = 0
        complain(step)

    def count(self, done: int, total: int) -> None:
        if sys.stderr.isatty():
            filled = BAR_CELLS * done // total
            print(f"\r  [{'#' * filled:<{BAR_CELLS}}] {done}/{total} frames", end="", file=sys.stderr, flush=True)
            self._bar_open = True
        elif (share := LINES_WHEN_PIPED * done // total) > self._shown:
            self._shown = share
            complain(f"  {done}/{total} frames")

    def close(self) -> None:
        if self._bar_open:
            print(file=sys.stderr)
        self._bar_open = False
