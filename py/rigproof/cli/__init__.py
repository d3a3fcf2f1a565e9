"""The command line. Each command imports its work late, so that `check` does not wait for MkDocs or the encoder."""

import io
import sys

from rigproof.cli import terminal
from rigproof.cli.commands import app
from rigproof.errors import RigproofError
from rigproof.workers import limit_blas_threads


def main() -> None:
    limit_blas_threads()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="rigproof")
    except RigproofError as error:
        terminal.complain(str(error))
        sys.exit(terminal.UNUSABLE)
