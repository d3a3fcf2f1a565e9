"""The command line. Each command imports its work late, so that `check` does not wait for MkDocs or the encoder."""

import io
import sys

import click

from rigproof.cli import terminal
from rigproof.cli.commands import app
from rigproof.errors import RigproofError
from rigproof.workers import limit_blas_threads

INTERRUPTED = 130


def main() -> None:
    limit_blas_threads()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="rigproof", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        sys.exit(terminal.UNUSABLE)
    except click.Abort:  # click would exit with 1, which here means a failed finding
        sys.exit(INTERRUPTED)
    except RigproofError as error:
        terminal.complain(str(error))
        sys.exit(terminal.UNUSABLE)
