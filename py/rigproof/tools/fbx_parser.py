"""three.js's FBX parser, bundled once, and the one Node process that runs it for every file."""

import atexit
import os
import subprocess
import threading
from contextlib import suppress
from pathlib import Path

from rigproof.tools import programs
from rigproof.tools.cache import ASSETS, cache_folder, digest, storing

HEAP_MB = 2048
TIMEOUT_S = 20.0  # for the smallest file, on a busy machine
TIMEOUT_S_PER_MB = 1.0  # about twenty times what parsing takes

_SOURCES = Path(__file__).with_name("fbx")


def bundle_name() -> str:
    """Changes with the pins and with our own part of the bundle."""
    sources = (path.read_bytes() for path in sorted(_SOURCES.glob("*js")))
    return f"fbx-{digest((ASSETS / 'package.json').read_bytes(), *sources)}.mjs"


def bundle() -> Path:
    """One module, for Node and for a page. Only the first call needs the network."""
    made = cache_folder() / bundle_name()
    if not made.is_file():
        from rigproof.tools.npm import npm_packages

        with storing("The FBX parser", "fbx"):
            packages, draft = npm_packages(), made.with_suffix(".draft")
            if failure := programs.failure_of([*programs.node(), _SOURCES / "bundle.mjs", packages, draft]):
                raise programs.failed(f"The FBX parser could not be packed. Delete {packages} and try again.", failure)
            draft.replace(made)
    return made


class Parser:
    """Its process starts with the first file, and again after a file that has brought it down."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._turn = threading.Lock()
        atexit.register(self.stop)

    def start(self) -> "subprocess.Popen[bytes]":
        if self._process is None or self._process.poll() is not None:
            self.stop()
            command = [*programs.node(), f"--max-old-space-size={HEAP_MB}", str(_SOURCES / "serve.mjs"), str(bundle())]
            pipe = subprocess.PIPE
            # A user's settings for Node could lift the cap on memory, and loading certificates would double its start.
            plain = {name: value for name, value in os.environ.items() if not name.startswith("NODE_")}
            self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=plain)
        return self._process

    def stop(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(OSError), process:
                process.kill()

    def __call__(self, data: bytes) -> bytes:
        """As `Decoders.fbx`."""
        with self._turn:
            process, seconds = self.start(), TIMEOUT_S + TIMEOUT_S_PER_MB * len(data) / 2**20
            overdue, answer = threading.Event(), b""

            def give_up() -> None:
                overdue.set()
                process.kill()

            timer = threading.Timer(seconds, give_up)
            timer.start()
            try:
                answer = _ask(process, data)
            finally:
                timer.cancel()
                if not answer:
                    self.stop()
        if overdue.is_set() and not answer:
            raise ValueError(f"the FBX parser had not finished with it after {seconds:.0f} s")
        if not answer:
            raise ValueError(f"the FBX parser crashed on it, or needed more than its {HEAP_MB // 1024} GB of memory")
        return answer


def _ask(process: "subprocess.Popen[bytes]", data: bytes) -> bytes:
    """Each message is its length in four bytes, and then itself. Returns nothing if the process has died."""
    assert process.stdin and process.stdout
    try:
        process.stdin.write(len(data).to_bytes(4, "little"))
        process.stdin.write(data)
        process.stdin.flush()
    except OSError:
        return b""
    size = int.from_bytes(process.stdout.read(4), "little")
    return answer if len(answer := process.stdout.read(size)) == size else b""


PARSER = Parser()
