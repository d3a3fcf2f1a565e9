"""`init`."""

import os
import shlex
from pathlib import Path

from rigproof.cli import terminal
from rigproof.cli.building import own_command
from rigproof.errors import SetupError
from rigproof.examples import example_files
from rigproof.files import write_files
from rigproof.formats.text import write_json
from rigproof.perform.validation import score_schema


def run_init(folder: Path) -> None:
    examples = example_files() | {"score.schema.json": write_json(score_schema(), indent=1)}
    if present := [name for name in examples if os.path.lexists(folder / name)]:
        raise SetupError(f"{folder} already holds {', '.join(present)}, and nothing was written. Give a new folder.")
    write_files(folder, examples)
    for name in examples:
        terminal.say(f"  {folder / name}")
    terminal.say(f"Edit these, then run: {own_command()} build {shlex.quote(str(folder))} --serve")
