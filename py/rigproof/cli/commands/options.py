"""Options that several commands take."""

import math
from pathlib import Path

import click

from rigproof.errors import ArgumentError

SUSPECT_HEIGHT_M = 50
PATH = click.Path(readable=False, path_type=Path)  # a file that cannot be read is reported, and stops no batch


def _height(_context: click.Context, _option: click.Parameter, metres: float | None) -> float | None:
    if metres is not None and not (math.isfinite(metres) and metres > 0):
        raise click.BadParameter("give a height in metres, such as 1.75")
    if metres and metres > SUSPECT_HEIGHT_M:
        click.echo(f"--height is in metres. If you meant {metres:g} cm, give {metres / 100:g}.", err=True)
    return metres


def _forward(_context: click.Context, _option: click.Parameter, axis: str | None) -> str | None:
    if axis is None:
        return None
    from rigproof.maths.axes import forward_axis

    try:
        return forward_axis(axis)
    except ArgumentError:
        raise click.BadParameter("use +Z, -Z, +X or -X (+Y is up)") from None


HEIGHT = click.option(
    "--height", type=float, metavar="M", callback=_height, help="A character's true height in metres."
)
FORWARD = click.option(
    "--forward", metavar="AXIS", callback=_forward, help="Where it should face: +Z (-Z for VRM 0.x)."
)
FORCE = click.option("--force", is_flag=True, help="Also replace files that Rigproof did not write. Never an input.")
CLUSTER = click.option("--cluster", metavar="ADDRESS", help="Do the work on this Dask scheduler's workers.")
JSON = click.option("--json", "as_json", is_flag=True, help="Print JSON and nothing else.")
