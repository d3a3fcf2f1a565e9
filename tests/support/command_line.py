"""Running the commands: in the test's own process, or in a new one where the process is what is tested."""

import gc
import io
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, redirect_stderr, redirect_stdout
from unittest.mock import patch

from rigproof.cli import main
from rigproof.disk.outputs import LEDGER

COMMAND = [sys.executable, "-P", "-m", "rigproof"]


def rigproof(*arguments, cwd=None, **environment):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


def start(*arguments):
    """A test run that was started in the background ignores Ctrl+C, and the command must not inherit that."""
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return subprocess.Popen(
            [*COMMAND, *map(str, arguments)], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
    finally:
        signal.signal(signal.SIGINT, inherited)


def in_process(*arguments, cwd="."):
    """As `rigproof`, without the wait for new interpreters: a build has a thread in place of its worker processes."""
    out, err, status = io.StringIO(), io.StringIO(), 0
    with patch.object(sys, "argv", ["rigproof", *map(str, arguments)]), redirect_stdout(out), redirect_stderr(err):
        try:
            with chdir(cwd), _in_a_thread("build"), _in_a_thread("retarget"):
                main()
        except SystemExit as stop:
            status = stop.code
        finally:
            gc.enable()  # `perform` turns it off
    assert "Traceback" not in err.getvalue(), err.getvalue()
    return subprocess.CompletedProcess(arguments, status, out.getvalue(), err.getvalue())


def _in_a_thread(command):
    return patch(f"rigproof.cli.run.{command}.worker_pool", lambda: ThreadPoolExecutor(1))


def wait_for_line(process, words):
    for line in process.stdout:
        if words in line:
            return line
    raise AssertionError(f"it ended without saying {words!r}")


def contents(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and path.name != LEDGER)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}
