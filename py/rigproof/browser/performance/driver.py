"""Drives the view of a film's live scene."""

import json
from typing import Any

from rigproof.browser.performance.scene import PerformanceScene


class Driver:
    """One array crosses to the page each frame: a call for each bone would cost a hundred times as much."""

    def __init__(self, view: Any, score: str, snapshot: str, frames_on: int, cast: str = "{}") -> None:
        self._scene = PerformanceScene(json.loads(score), json.loads(snapshot), frames_on, json.loads(cast))
        self._frame = view.build(json.dumps(self._scene.set_up()), len(self._scene.frame()))
        self._hand_over()

    def drag(self, name: str, x: float, y: float, z: float) -> None:
        self._scene.drag(name, (x, y, z))

    def hold(self, name: str, held: bool) -> None:
        self._scene.hold(name, held)

    def lay_down(self, body: str, down: bool) -> None:
        self._scene.lay_down(body, down)

    def tick(self, seconds: float) -> bool:
        moving = self._scene.advance(seconds)
        self._hand_over()
        return moving

    def save(self) -> str:
        return self._scene.save()

    def restore(self, text: str) -> None:
        self._scene.restore(text)
        self._hand_over()

    def _hand_over(self) -> None:
        self._frame.assign(self._scene.frame())
