"""Drives the Threshold scene's view."""

from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray
from pyodide.ffi import to_js

from rigproof.browser.dog_scene import DogScene
from rigproof.formats.text import write_json


class Driver:
    """One array crosses to three.js each frame: a call for each bone would cost a hundred times as much."""

    def __init__(self, view: Any) -> None:
        self._view, self._scene = view, DogScene()
        view.build(write_json(self._scene.set_up()).decode(), *map(_typed_arrays, self._scene.surfaces()))
        self._frame = view.frame
        self._show()

    def drag(self, name: str, x: float, y: float, z: float) -> None:
        self._scene.drag(name, (x, y, z))

    def tick(self, seconds: float) -> bool:
        moving = self._scene.advance(seconds)
        self._show()
        return moving

    def reset(self) -> None:
        self._scene.reset()
        self._show()

    def _show(self) -> None:
        self._frame.assign(self._scene.frame())
        self._view.draw()


def _typed_arrays(arrays: Mapping[str, NDArray[Any]]) -> Any:
    return to_js({name: array.ravel() for name, array in arrays.items()})
