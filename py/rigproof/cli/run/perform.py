"""`perform`."""

import gc
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from rigproof.cli import batch, terminal
from rigproof.disk import files
from rigproof.disk.outputs import guarding
from rigproof.disk.roster import expected_of
from rigproof.errors import InputError, suggest
from rigproof.findings import overall
from rigproof.formats.roster import Expected

if TYPE_CHECKING:
    from rigproof.perform.score.score import Score

MAX_NAME = 60  # letters of an actor's name that go into a file's


def run_perform(path: Path, out: Path, force: bool = False, actor: str | None = None) -> int:
    """`out` is a folder; or, for one `actor`, it may be the file."""
    gc.disable()  # the performer makes many small objects and no cycles, so the collector would only cost time
    from rigproof.decoders import DECODERS
    from rigproof.jobs.perform import perform
    from rigproof.perform.validation import read_score

    batch.require_fit("perform", path)
    named = out if actor is not None and out.suffix.lower() in (".glb", ".vrm") and not files.is_folder(out) else None
    with guarding([path], named=named, force=force) as outputs:
        with files.blaming(str(path)):
            score = read_score(files.read_file(path, str(path)), str(path))
            if actor is not None and actor not in score.actors:
                raise InputError(str(path), f'there is no actor "{actor}"', suggest(actor, score.actors))
            result = perform(score, fetch=files.beside(path, str(path)), decoders=DECODERS)
            written, warnings = result.files, [*_licence_warnings(result.performance.score, path)]
            if actor is not None:
                from rigproof.jobs.actor_file import actor_glb

                name = named.name if named else re.sub(r'[\\/:*?"<>|]', "_", actor)[:MAX_NAME] + ".glb"
                written, out = {name: actor_glb(result.performance, actor, DECODERS)}, named.parent if named else out
        outputs.write({out / name: data for name, data in written.items()})
    terminal.print_status(overall(result.findings), str(path))
    terminal.print_findings(result.findings)
    for warning in warnings:
        terminal.say(warning)
    terminal.say(f"Wrote {', '.join(written)} in {out}.")
    return terminal.exit_status(result.findings)


def _licence_warnings(score: "Score", path: Path) -> Iterator[str]:
    """A performance is a changed copy of each model and clip in it."""
    for reference, licence in score.files.licences.items():
        if (
            licence.against_changing
            and not expected_of(file := path.parent / reference, str(file), Expected()).owner_allows
        ):
            yield f"{file}: {licence.against_changing}"
