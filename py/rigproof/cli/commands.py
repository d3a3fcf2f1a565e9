"""The commands and their options. This is click and not typer, whose import of pydantic outweighs a whole `check`."""

import math
import re
import sys
from pathlib import Path
from typing import Literal

import click

from rigproof.errors import ArgumentError
from rigproof.formats.roster import Expected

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
    from rigproof.character.directions import forward_axis

    try:
        return forward_axis(axis)
    except ArgumentError:
        raise click.BadParameter("use +Z, -Z, +X or -X (+Y is up)") from None


def _frames(_context: click.Context, _option: click.Parameter, text: str | None) -> range | None:
    if text is None:
        return None
    match = re.fullmatch(r"(\d{1,9}):(\d{1,9})", text.strip())
    if not match or int(match[1]) >= int(match[2]):
        raise click.BadParameter("write it as 120:240, for frames 120 to 239")
    return range(int(match[1]), int(match[2]))


HEIGHT = click.option(
    "--height", type=float, metavar="M", callback=_height, help="A character's true height in metres."
)
FORWARD = click.option(
    "--forward", metavar="AXIS", callback=_forward, help="Where it should face: +Z (-Z for VRM 0.x)."
)
JSON = click.option("--json", "as_json", is_flag=True, help="Print JSON and nothing else.")
HOST = click.option("--host", metavar="H", default="127.0.0.1", help="0.0.0.0 lets a phone on your network see it.")
PORT = click.option(
    "--port", type=click.IntRange(0, 65535), metavar="N", default=8000, help="8000; 0 takes a free one."
)


@click.group(
    epilog="Exit status: 0 nothing failed, 1 a finding failed, 2 bad usage or an unreadable input.",
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="rigproof")
def app() -> None:
    """Prove that characters and their motion are right, and publish the proof as a static site."""


@app.command()
@click.argument("inputs", metavar="[INPUT]...", nargs=-1, type=PATH)
@click.option("-o", "--output", type=PATH, metavar="DIR", default="_site", help="The site's folder: _site.")
@HEIGHT
@FORWARD
@click.option("--strict", is_flag=True, help="Exit with 1 if a finding failed.")
@click.option("--draft", is_flag=True, help="Render films small and quickly.")
@click.option("--frames", metavar="A:B", callback=_frames, help="Render only frames A up to, not including, B.")
@click.option("--watch", is_flag=True, help="Build again whenever an input changes.")
@click.option("--downloads/--no-downloads", default=True, help="Publish models and motion too, or only their pictures.")
@click.option("--serve", is_flag=True, help="Serve the site once it is built.")
@HOST
@PORT
def build(
    inputs: tuple[Path, ...],
    output: Path,
    height: float | None,
    forward: str | None,
    strict: bool,
    draft: bool,
    frames: range | None,
    watch: bool,
    downloads: bool,
    serve: bool,
    host: str,
    port: int,
) -> None:
    """Build a site from scores, characters and cutouts.

    Each INPUT is a file or a folder. With none, the examples are built.
    """
    from rigproof.cli.building import run_build
    from rigproof.publish.subject import Options

    options = Options(Expected(height, forward), draft, frames, downloads)
    sys.exit(run_build(inputs, output, options, strict, watch, (host, port) if serve else None))


@app.command()
@click.argument("folder", metavar="[DIR]", type=PATH, default="_site")
@HOST
@PORT
def serve(folder: Path, host: str, port: int) -> None:
    """Preview a built site."""
    from rigproof.cli.building import run_serve

    run_serve(folder, host, port)


@app.command()
@click.argument("folder", metavar="DIR", type=PATH)
def init(folder: Path) -> None:
    """Write the examples into a folder, as a project to edit."""
    from rigproof.cli.project import run_init

    run_init(folder)


@app.command()
@click.argument("score", type=PATH)
@click.option("-o", "--output", type=PATH, metavar="DIR", required=True, help="For performance.glb and data/.")
def perform(score: Path, output: Path) -> None:
    """Solve and prove a score, with no picture or sound."""
    from rigproof.cli.proving import run_perform

    sys.exit(run_perform(score, output))


@app.command()
@click.argument("paths", metavar="FILE...", nargs=-1, required=True, type=PATH)
@JSON
@click.option("--deep", is_flag=True, expose_value=False, help="Include slow findings; none is slow enough to need it.")
@HEIGHT
@FORWARD
@click.option("--junit", type=PATH, metavar="FILE.xml", help="Also write the findings as JUnit XML.")
def check(
    paths: tuple[Path, ...], as_json: bool, height: float | None, forward: str | None, junit: Path | None
) -> None:
    """Say whether characters are right.

    Each FILE is a .glb, .gltf or .vrm, or a folder of them.
    """
    from rigproof.cli.characters import run_check

    sys.exit(run_check(paths, Expected(height, forward), as_json, junit))


@app.command()
@click.argument("path", metavar="FILE", type=PATH)
@click.option(
    "-o", "--output", type=PATH, metavar="OUT", required=True, help="The repaired file, or a folder for them."
)
@JSON
@HEIGHT
@FORWARD
@click.option(
    "--rename-bones", type=click.Choice(["godot", "mixamo"], case_sensitive=False), help="Give role bones these names."
)
def fix(
    path: Path,
    output: Path,
    as_json: bool,
    height: float | None,
    forward: str | None,
    rename_bones: Literal["godot", "mixamo"] | None,
) -> None:
    """Repair a character, then check what was written.

    FILE may be a folder, and OUT then is one.
    """
    from rigproof.cli.characters import run_fix

    sys.exit(run_fix(path, output, Expected(height, forward), rename_bones, as_json))


@app.command()
@click.argument("path", metavar="FILE", type=PATH)
@JSON
def mount(path: Path, as_json: bool) -> None:
    """Mount a cutout's parts by the ends placed on their joints.

    FILE is a .stk drawing, or a folder of them.
    """
    from rigproof.cli.proving import run_mount

    sys.exit(run_mount(path, as_json))
