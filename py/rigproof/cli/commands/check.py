"""`check`."""

import sys
from pathlib import Path

import click

from rigproof.cli.commands.options import FORWARD, HEIGHT, JSON, PATH
from rigproof.formats.roster import Expected


@click.command()
@click.argument("paths", metavar="FILE...", nargs=-1, required=True, type=PATH)
@JSON
@click.option("--deep", is_flag=True, help="Also measure it in motion: hold, cloth and clipping.")
@HEIGHT
@FORWARD
@click.option("--junit", type=PATH, metavar="FILE.xml", help="Also write the findings as JUnit XML.")
def check(
    paths: tuple[Path, ...], as_json: bool, deep: bool, height: float | None, forward: str | None, junit: Path | None
) -> None:
    """Say whether characters are right.

    Each FILE is a .glb, .gltf, .vrm or .fbx, or a folder of them.
    """
    from rigproof.cli.run.check import run_check

    sys.exit(run_check(paths, Expected(height, forward), as_json, junit, deep))
