"""`build`, `serve`, `init` and `perform`."""

import re
import sys
from pathlib import Path

import click

from rigproof.cli.commands.options import CLUSTER, FORCE, FORWARD, HEIGHT, PATH
from rigproof.formats.roster import Expected


def _frames(_context: click.Context, _option: click.Parameter, text: str | None) -> range | None:
    if text is None:
        return None
    match = re.fullmatch(r"(\d{1,9}):(\d{1,9})", text.strip())
    if not match or int(match[1]) >= int(match[2]):
        raise click.BadParameter("write it as 120:240, for frames 120 to 239")
    return range(int(match[1]), int(match[2]))


HOST = click.option("--host", metavar="H", default="127.0.0.1", help="0.0.0.0 lets a phone on your network see it.")
PORT = click.option(
    "--port", type=click.IntRange(0, 65535), metavar="N", default=8000, help="8000; 0 takes a free one."
)


@click.command()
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
@FORCE
@CLUSTER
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
    force: bool,
    cluster: str | None,
) -> None:
    """Build a site from scores, characters and cutouts.

    Each INPUT is a file or a folder. With none, the examples are built.
    """
    from rigproof.cli.run.build import run_build
    from rigproof.publish.subject import Options

    options = Options(Expected(height, forward), draft, frames, downloads)
    sys.exit(run_build(inputs, output, options, strict, watch, (host, port) if serve else None, force, cluster))


@click.command()
@click.argument("folder", metavar="[DIR]", type=PATH, default="_site")
@HOST
@PORT
def serve(folder: Path, host: str, port: int) -> None:
    """Preview a built site."""
    from rigproof.cli.run.build import run_serve

    run_serve(folder, host, port)


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
def init(folder: Path) -> None:
    """Write the examples into a folder, as a project to edit."""
    from rigproof.cli.run.init import run_init

    run_init(folder)


@click.command()
@click.argument("score", type=PATH)
@click.option("-o", "--output", type=PATH, metavar="DIR", required=True, help="For performance.glb and data/.")
@click.option("--actor", metavar="NAME", help="Write only this actor, with the performance as a clip, as NAME.glb.")
@FORCE
def perform(score: Path, output: Path, actor: str | None, force: bool) -> None:
    """Solve and prove a score, with no picture or sound."""
    from rigproof.cli.run.perform import run_perform

    sys.exit(run_perform(score, output, force, actor))
