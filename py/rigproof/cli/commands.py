"""The commands and their options."""

import math
import re
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(
    help="Prove that characters and their motion are right, and publish the proof as a static site.",
    epilog="Exit status: 0 nothing failed, 1 a finding failed, 2 bad usage or an unreadable input.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8000


def _height(metres: float | None) -> float | None:
    if metres is not None and not (math.isfinite(metres) and metres > 0):
        raise typer.BadParameter("give a height in metres, such as 1.75")
    return metres


def _forward(axis: str | None) -> str | None:
    if axis is None:
        return None
    if not (match := re.fullmatch(r"([+-]?)([XZ])", axis.strip().upper().replace("−", "-"))):
        raise typer.BadParameter("use +Z, -Z, +X or -X (+Y is up)")
    return (match[1] or "+") + match[2]


def _frames(text: str) -> range:
    match = re.fullmatch(r"(\d{1,9}):(\d{1,9})", text.strip())
    if not match or int(match[1]) >= int(match[2]):
        raise typer.BadParameter("write it as 120:240, for frames 120 to 239")
    return range(int(match[1]), int(match[2]))


Height = Annotated[
    float | None, typer.Option(metavar="M", callback=_height, help="A character's true height in metres.")
]
Forward = Annotated[
    str | None, typer.Option(metavar="AXIS", callback=_forward, help="Where it should face: +Z, or -Z for VRM 0.x.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON and nothing else.")]
Host = Annotated[str, typer.Option(metavar="H", help="0.0.0.0 lets a phone on your network see the site.")]
Port = Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any free port.")]


@app.command()
def build(
    inputs: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[INPUT]...", readable=False, help="Files or folders. With none, the examples."),
    ] = None,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The site's folder.")] = Path("_site"),
    height: Height = None,
    forward: Forward = None,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 1 if a finding failed.")] = False,
    draft: Annotated[bool, typer.Option("--draft", help="Render films small and quickly.")] = False,
    frames: Annotated[
        range | None, typer.Option(metavar="A:B", parser=_frames, help="Render only frames A up to, not including, B.")
    ] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Build again whenever an input changes.")] = False,
    serve: Annotated[bool, typer.Option("--serve", help="Serve the site once it is built.")] = False,
    host: Host = DEFAULT_HOST,
    port: Port = DEFAULT_PORT,
) -> None:
    """Build a site from scores, characters and cutouts."""
    from rigproof.cli.building import run_build
    from rigproof.publish.subject import Options

    options = Options(height, forward, draft, frames)
    raise typer.Exit(run_build(inputs or [], output, options, strict, watch, (host, port) if serve else None))


@app.command()
def serve(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A built site.")] = Path("_site"),
    host: Host = DEFAULT_HOST,
    port: Port = DEFAULT_PORT,
) -> None:
    """Preview a built site."""
    from rigproof.cli.building import run_serve

    run_serve(folder, host, port)


@app.command()
def init(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Write the examples into a folder, as a project to edit."""
    from rigproof.cli.project import run_init

    run_init(folder)


@app.command()
def perform(
    score: Annotated[Path, typer.Argument(metavar="SCORE", readable=False)],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="For performance.glb and data/.")],
) -> None:
    """Solve and prove a score, with no picture or sound."""
    from rigproof.cli.proving import run_perform

    raise typer.Exit(run_perform(score, output))


@app.command()
def check(
    paths: Annotated[list[Path], typer.Argument(metavar="FILE...", readable=False, help="Characters, or folders.")],
    as_json: Json = False,
    deep: Annotated[bool, typer.Option("--deep", help="Also run the slow findings. None of today's is slow.")] = False,
    height: Height = None,
    forward: Forward = None,
) -> None:
    """Say whether .glb, .gltf and .vrm characters are right."""
    from rigproof.cli.proving import run_check

    raise typer.Exit(run_check(paths, as_json, height, forward))


@app.command()
def mount(
    path: Annotated[Path, typer.Argument(metavar="FILE", readable=False, help="A .stk drawing, or a folder.")],
    as_json: Json = False,
) -> None:
    """Mount a cutout's parts by the ends where their joints were placed."""
    from rigproof.cli.proving import run_mount

    raise typer.Exit(run_mount(path, as_json))
