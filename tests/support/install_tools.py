"""What the tests need beyond Python packages: the npm tools, the browser runtime and a Chromium."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from rigproof.errors import SetupError
from rigproof.publish.assets import digest
from rigproof.publish.runtime import ensure_runtime
from rigproof.tools import programs
from support.paths import NODE_MODULES, PROJECT


def chromium_on_path():
    """The headless shell first: the whole browser spends a second on its own window for each visit."""
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    return os.environ.get("RIGPROOF_CHROMIUM") or next(filter(None, map(shutil.which, names)), None)


def install_npm_tools():
    stamp, wanted = NODE_MODULES / ".installed", digest((PROJECT / "package-lock.json").read_bytes())
    if not stamp.is_file() or stamp.read_text() != wanted:
        subprocess.run([*programs.npm(), "ci", "--ignore-scripts", "--no-audit", "--no-fund"], cwd=PROJECT, check=True)
        stamp.write_text(wanted)


def install_chromium():
    """The system's own where we may install it, or else Playwright's. Without either, the browser tests say so."""
    if not chromium_on_path() and shutil.which("apt-get") and os.geteuid() == 0:
        print("Installing Chromium", flush=True)
        quiet = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
        packages = ("chromium-headless-shell", "fonts-dejavu-core")
        for command in (["update"], ["install", "-y", "--no-install-recommends", *packages]):
            subprocess.run(["apt-get", "-qq", *command], env=quiet, stdout=subprocess.DEVNULL)
    if not chromium_on_path():
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"])


if __name__ == "__main__":
    with ThreadPoolExecutor() as meanwhile:
        chromium = meanwhile.submit(install_chromium)
        install_npm_tools()
        try:
            ensure_runtime(print)
        except SetupError as error:
            sys.exit(str(error))
        chromium.result()
