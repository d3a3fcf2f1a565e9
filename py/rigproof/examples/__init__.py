"""What `rigproof build` publishes when given nothing, and what `rigproof init` hands out."""

from pathlib import Path

FOLDER = Path(__file__).parent
CUTOUT_FILE = FOLDER / "fisher.stk"


def example_files() -> dict[str, bytes]:
    from rigproof.examples.characters import example_characters
    from rigproof.examples.clips import example_clips
    from rigproof.examples.skirted import skirted_files

    stored = sorted(path for path in FOLDER.iterdir() if path.suffix in (".json", ".stk", ".svg", ".toml"))
    return {path.name: path.read_bytes() for path in stored} | example_characters() | skirted_files() | example_clips()
