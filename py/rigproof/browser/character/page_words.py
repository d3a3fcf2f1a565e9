"""A finding speaks of the command line. On the page it names the control that does the same."""

import re
from functools import partial

_HEIGHT, _EDIT = "“Height in metres” below", "under “Edit the clip”"
_CONTROLS = {  # tried in this order; the page offers the button that a fix names
    r"[Rr]un `rigproof fix --grow-chains`": "{press} “Grow chains”",
    r"[Rr]un `rigproof fix --fit-colliders`": "{press} “Fit colliders”",
    r", or run `rigproof fix --rename-bones`": "",  # the page has no control for it
    r"Run `rigproof fix` with its real size as --height\..*": f"Give its real size as {_HEIGHT}, or this one if meant.",
    r"[Rr]un `rigproof fix( --height [^`]+)?`": "{press} “Repair”",
    r"`rigproof fix`": "“Repair”",
    r"[Rr]un `rigproof lock`": "{press} “Lock the feet”",
    **{
        rf"[Rr]un `rigproof convert --{edit}`": f"{{tick}} “{edit.capitalize()}” {_EDIT}"
        for edit in ("loop", "despike", "ground")
    },
    r"`rigproof check`": "“Roles”",
    r"--units or --height": f"“Unit” {_EDIT}",
    r"--(source-)?fps": f"“True rate” {_EDIT}",
    r"give --forward (\S\w)": r"choose \1 as “Facing” below",
    r"--height": _HEIGHT,
    r" If it is a fault, give --max-shift .*": "",
}


def on_the_page(text: str) -> str:
    for command, control in _CONTROLS.items():
        text = re.sub(command, partial(_worded, control), text)
    return text


def _worded(control: str, found: re.Match[str]) -> str:
    begins = found[0].startswith("R")
    return found.expand(control.format(press="Press" if begins else "press", tick="Tick" if begins else "tick"))
