"""Drives a cutout's view."""

from typing import Any

from rigproof.browser.cutout.scene import CutoutScene
from rigproof.errors import InputError
from rigproof.findings import Finding
from rigproof.formats.stk import read_stk
from rigproof.formats.text import write_json
from rigproof.jobs.mount import mount


class Driver:
    """`compared` says whether the page also shows the puppet by the family rule."""

    def __init__(self, view: Any, source: str, compared: bool = False) -> None:
        self._view, self._compared = view, compared
        self._scene, self._notes = CutoutScene(read_stk(source.encode(), "drawing.stk")), list[Finding]()
        self._show()

    def open(self, data: Any, file: str) -> str:
        """Returns why the file cannot be used, or nothing."""
        try:
            report = mount(data.to_bytes(), file)
        except InputError as error:
            return str(error)
        if not report.mounts:
            return f"{file}: {report.findings[0].message} {report.findings[0].cure}"
        self._scene = CutoutScene(report.drawing)
        self._notes = [finding for finding in report.findings if finding.id != "anchor"]
        self._view.replace(write_json(self._scene.pictures()).decode())
        self._show()
        return ""

    def findings(self) -> str:
        findings = (*self._scene.report().findings, *self._notes)
        return write_json([each.to_json() | {"shown": each.shown} for each in findings]).decode()

    def export(self, suffix: str, file: str) -> str:
        """Returns why it cannot be made, or nothing."""
        from pyodide.ffi import to_js

        try:
            self._view.deliver(to_js(self._scene.export(suffix, file)), suffix)
        except InputError as error:
            return str(error)
        return ""

    def drag(self, name: str, x: float, y: float) -> None:
        self._scene.drag(name, x, y)
        self._show(name)

    def turn(self, name: str, degrees: float) -> None:
        self._scene.turn(name, degrees)
        self._show()

    def reset(self) -> None:
        self._scene.reset()
        self._show()

    def save(self) -> str:
        return self._scene.save()

    def restore(self, text: str) -> None:
        self._scene.restore(text)
        self._show()

    def _show(self, changed: str = "") -> None:
        self._view.draw(write_json(self._scene.view(changed, self._compared)).decode())
