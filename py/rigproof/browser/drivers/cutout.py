"""Drives a cutout's view."""

from typing import Any

from rigproof.browser.cutout_scene import CutoutScene
from rigproof.formats.stk import read_stk
from rigproof.formats.text import write_json


class Driver:
    def __init__(self, view: Any, source: str) -> None:
        self._view, self._scene = view, CutoutScene(read_stk(source.encode(), "drawing.stk"))
        self._show()

    def drag(self, name: str, x: float, y: float) -> None:
        self._scene.drag(name, x, y)
        self._show()

    def turn(self, name: str, degrees: float) -> None:
        self._scene.turn(name, degrees)
        self._show()

    def reset(self) -> None:
        self._scene.reset()
        self._show()

    def _show(self) -> None:
        self._view.draw(write_json(self._scene.view()).decode())
