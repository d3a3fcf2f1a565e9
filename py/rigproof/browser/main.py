"""What PyScript runs: it hands the page a way to open scenes, and drives their views."""

from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray
from pyodide.ffi import create_proxy, to_js
from pyscript.js_modules import page

from rigproof.browser.cutout_scene import CutoutScene
from rigproof.browser.dog_scene import DogScene
from rigproof.formats.stk import read_stk
from rigproof.formats.text import write_json


class DogDriver:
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


class CutoutDriver:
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


def _typed_arrays(arrays: Mapping[str, NDArray[Any]]) -> Any:
    return to_js({name: array.ravel() for name, array in arrays.items()})


def open_scene(kind: str, view: Any, source: str) -> DogDriver | CutoutDriver:
    return DogDriver(view) if kind == "dog" else CutoutDriver(view, source)


page.ready(create_proxy(open_scene))
