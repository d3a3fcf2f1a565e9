"""`mount`."""

import sys
from pathlib import Path

import click

from rigproof.cli.commands.options import JSON, PATH


@click.command()
@click.argument("path", metavar="FILE", type=PATH)
@JSON
def mount(path: Path, as_json: bool) -> None:
    """Mount a cutout's parts by the ends placed on their joints.

    FILE is a .stk drawing, or a folder of them.
    """
    from rigproof.cli.mounting import run_mount

    sys.exit(run_mount(path, as_json))
