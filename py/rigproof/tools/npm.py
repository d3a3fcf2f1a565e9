"""The pinned npm packages. A folder of them that was put in place by hand is used as it is."""

import json
import shutil
from pathlib import Path

from rigproof.tools import programs
from rigproof.tools.cache import ASSETS, cache_folder, digest, storing

_NPM_CI = ("ci", "--omit=dev", "--ignore-scripts")


def npm_packages() -> Path:
    """A folder whose node_modules holds them. npm checks each against the lock file's hash."""
    folder = cache_folder() / "downloads" / f"npm-{digest((ASSETS / 'package-lock.json').read_bytes())}"
    with storing("The npm packages", "npm"):
        if not (folder / "node_modules" / ".package-lock.json").is_file():  # npm writes this last
            _install(folder)
    return folder


def _install(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("package.json", "package-lock.json"):
        shutil.copyfile(ASSETS / name, folder / name)
    quickly = ("--no-audit", "--no-fund", "--no-update-notifier", "--fetch-retries=1", "--fetch-retry-mintimeout=1000")
    if failure := programs.failure_of([*programs.npm(), *_NPM_CI, *quickly], folder):
        pins = json.loads((folder / "package.json").read_bytes())["dependencies"]
        wanted = ", ".join(f"{name}@{version}" for name, version in pins.items())
        raise programs.failed(
            f"Could not download the npm packages {wanted}. "
            f"To supply them by hand, take the folder {folder} to a connected machine of the same kind, "
            f"run `npm {' '.join(_NPM_CI)}` in it, and bring it back.",
            failure,
        )
