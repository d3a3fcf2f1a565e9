"""`perform`."""

import gc
from pathlib import Path

from rigproof.cli import batch, terminal
from rigproof.disk import files
from rigproof.disk.outputs import guarding
from rigproof.findings import overall


def run_perform(path: Path, folder: Path, force: bool = False) -> int:
    gc.disable()  # the performer makes many small objects and no cycles, so the collector would only cost time
    from rigproof.decoders import DECODERS
    from rigproof.jobs.perform import perform
    from rigproof.perform.validation import read_score

    batch.require_fit("perform", path)
    with guarding([path], force=force) as outputs:
        with files.blaming(str(path)):
            result = perform(
                read_score(files.read_file(path, str(path)), str(path)),
                fetch=files.beside(path, str(path)),
                decoders=DECODERS,
            )
        outputs.write({folder / name: data for name, data in result.files.items()})
    terminal.print_status(overall(result.findings), str(path))
    terminal.print_findings(result.findings)
    terminal.say(f"Wrote {', '.join(result.files)} in {folder}.")
    return terminal.exit_status(result.findings)
