"""`contacts`, `lock` and `convert`."""

import sys
from pathlib import Path
from typing import Any

import click

from rigproof.cli.commands.options import FORCE, HEIGHT, JSON, PATH

CLIP = click.option(
    "--clip",
    metavar="NAME",
    multiple=True,
    callback=lambda _context, _option, names: names or None,
    help="One of a glTF file's clips, instead of all. It may be repeated.",
)
UNITS = click.option("--units", metavar="UNIT", help="The file's unit: m, cm, mm, in, ft, or a number of metres.")
UP = click.option("--up", metavar="AXIS", help="The file's axis that points up, such as Y or Z.")
FPS = click.option("--fps", type=float, metavar="RATE", help="A BVH file's true frame rate.")


@click.command()
@click.argument("path", metavar="FILE", type=PATH)
@CLIP
@JSON
@click.option("--save", is_flag=True, help="Write the plants to NAME.contacts.json beside the file, to edit.")
@UNITS
@HEIGHT
@UP
@FPS
def contacts(path: Path, as_json: bool, save: bool, **options: Any) -> None:
    """Find each foot's plants in a clip, and measure how far they slide.

    FILE is a .bvh, .glb, .gltf, .vrm, .vrma or .fbx, or a folder of them.
    """
    from rigproof.cli.run.contacts import run_contacts

    sys.exit(run_contacts(path, options, save, as_json))


@click.command()
@click.argument("path", metavar="FILE", type=PATH)
@click.option("-o", "--output", type=PATH, metavar="OUT", required=True, help="A .glb, .bvh or .vrma, or a folder.")
@CLIP
@JSON
@UNITS
@HEIGHT
@UP
@FPS
@click.option(
    "--max-shift",
    type=float,
    default=0.25,
    metavar="LEGS",
    show_default=True,
    help="The farthest that a foot may be moved, as a fraction of the leg's length.",
)
@FORCE
def lock(path: Path, output: Path, max_shift: float, as_json: bool, force: bool, **options: Any) -> None:
    """Remove foot sliding, then check the written file as `contacts` would.

    FILE may be a folder, and OUT then is one.
    """
    from rigproof.cli.run.lock import run_lock

    sys.exit(run_lock(path, output, options, max_shift, as_json, force))


@click.command()
@click.argument("path", metavar="FILE", type=PATH)
@click.option(
    "-o", "--output", type=PATH, metavar="OUT", required=True, help="A .glb, .gltf, .bvh or .vrma, or a folder."
)
@click.option(
    "--to",
    type=click.Choice(["glb", "gltf", "bvh", "vrma"], case_sensitive=False),
    help="The format, where OUT is a folder.",
)
@CLIP
@click.option("--trim", metavar="A:B", help="Keep frames A up to, not including, B; or seconds, as 0.5s:3s.")
@click.option("--fps", type=float, metavar="RATE", help="Resample at this rate. It lasts as long as it did.")
@click.option("--mirror", is_flag=True, help="Change over left and right.")
@click.option("--in-place", is_flag=True, help="Take out its root motion.")
@click.option("--root-motion", is_flag=True, help="Make a clip that plays in place travel.")
@click.option("--loop", is_flag=True, help="Cut it to its best whole cycle, and close the seam.")
@click.option("--despike", is_flag=True, help="Remove pops, and a T-pose at the start.")
@click.option("--ground", is_flag=True, help="Put its floor at zero.")
@JSON
@UNITS
@HEIGHT
@UP
@click.option("--source-fps", type=float, metavar="RATE", help="A BVH file's true frame rate.")
@FORCE
def convert(path: Path, output: Path, to: str | None, as_json: bool, force: bool, **options: Any) -> None:
    """Change a file's format; trim, mirror, loop or despike its clips.

    FILE is any character or clip, or a folder of them. What is written is read back and measured.
    """
    from rigproof.cli.run.convert import run_convert

    sys.exit(run_convert(path, output, to, options, as_json, force))
