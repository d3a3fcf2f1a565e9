"""`compare`."""

import sys
from pathlib import Path
from typing import Any

import click

from rigproof.cli.commands.clips import FPS, UNITS, UP
from rigproof.cli.commands.options import HEIGHT, JSON, PATH


@click.command()
@click.argument("a", type=PATH)
@click.argument("b", type=PATH)
@click.option("--clip", metavar="NAME", multiple=True, help="The clip of both files; or, given twice, A's and B's.")
@click.option("--frame-for-frame", is_flag=True, help="Compare the bodies in frames of the same number.")
@JSON
@UNITS
@HEIGHT
@UP
@FPS
def compare(a: Path, b: Path, clip: tuple[str, ...], frame_for_frame: bool, as_json: bool, **reading: Any) -> None:
    """Line up two cuts by their choices or plants, and list what changed from A to B.

    They are two scores, or two clips: .bvh, .glb, .gltf, .vrm, .vrma or .fbx. The exit status is that of B's findings.
    """
    from rigproof.cli.run.compare import run_compare

    if len(clip) > 2:
        raise click.UsageError("give --clip once for both files, or twice: for A and then for B")
    sys.exit(run_compare(a, b, clip, reading, frame_for_frame, as_json))
