"""`mount`."""

from pathlib import Path
from typing import Any

from rigproof import files
from rigproof.cli import batch, terminal
from rigproof.errors import InputError
from rigproof.findings import Finding, overall


def run_mount(given: Path, as_json: bool) -> int:
    from rigproof.jobs.mount import mount

    paths = batch.expand([given], (".stk",))
    entries, findings, unreadable = list[dict[str, Any]](), list[Finding](), False
    for path, outcome in batch.each("mount", paths, lambda path: mount(files.read_file(path, str(path)), str(path))):
        if isinstance(outcome, InputError):
            unreadable, problem = True, Finding("read", "fail", str(outcome))
            entries.append({"file": str(path), "version": 1, "parts": {}, "findings": [problem.to_json()]})
            continue
        entries.append(({"file": str(path)} if given.is_dir() else {}) | outcome.to_json())
        findings += outcome.findings
        if not as_json:
            terminal.print_status(overall(outcome.findings), str(path))
            terminal.print_findings(outcome.findings)
    if as_json:
        terminal.print_json(entries if given.is_dir() else entries[0])
    return terminal.exit_status(findings, unreadable)
