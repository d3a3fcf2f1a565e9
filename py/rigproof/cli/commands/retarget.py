"""`retarget`."""

import sys
from pathlib import Path
from typing import Any

import click

from rigproof.cli.commands.clips import CLIP, FPS, UNITS, UP
from rigproof.cli.commands.options import CLUSTER, FORCE, HEIGHT, JSON, PATH


@click.command()
@click.argument("motions", metavar="MOTION...", nargs=-1, required=True, type=PATH)
@click.option(
    "--onto", type=PATH, metavar="CHARACTER", required=True, multiple=True, help="A character, or a folder of them."
)
@click.option(
    "-o", "--output", type=PATH, metavar="OUT", required=True, help="A .glb, .gltf, .vrm, .vrma or .bvh, or a folder."
)
@CLIP
@click.option("--in-place", is_flag=True, help="Take the root motion out, and report its speed.")
@click.option("--root-motion", is_flag=True, help="Put the root motion on the root bone, also of a clip in place.")
@click.option(
    "--hold", metavar="PROP", help="Bake the two-handed hold of the rifle, or of the sidecar's prop, by name."
)
@JSON
@UNITS
@HEIGHT
@UP
@FPS
@FORCE
@CLUSTER
def retarget(
    motions: tuple[Path, ...],
    onto: tuple[Path, ...],
    output: Path,
    clip: tuple[str, ...] | None,
    in_place: bool,
    root_motion: bool,
    hold: str | None,
    as_json: bool,
    force: bool,
    cluster: str | None,
    **reading: Any,
) -> None:
    """Put clips on a character, keep their contacts, and prove the written file.

    Each MOTION is a .bvh, .glb, .gltf, .vrm, .vrma or .fbx, or a folder of them. OUT is the character with the clips
    added or, as a .vrma or .bvh, one clip alone. --units, --height, --up and --fps are of the motion.
    """
    from rigproof.cli.run.retarget import Request, run_retarget
    from rigproof.jobs.clip_files import Reading
    from rigproof.jobs.retarget import Treatment

    request = Request(clip, Reading.checked(**reading), Treatment.checked(in_place, root_motion, hold))
    sys.exit(run_retarget(motions, onto, output, request, as_json, force, cluster))
