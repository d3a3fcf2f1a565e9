"""What the worker keeps from one edit to the next."""

from array import array
from time import perf_counter
from typing import Any

from rigproof.browser.editor.describing import described_proof, described_scene, scene_key
from rigproof.browser.editor.kept_files import KeptFiles
from rigproof.browser.performance.scene import PerformanceScene
from rigproof.jobs.perform import write_and_prove
from rigproof.maths.vectors import Vec
from rigproof.perform.rehearsal import Rehearsal
from rigproof.perform.score.score import Score

TURN_S = 0.1  # of stepping, between two answers: the longest that a newer edit waits
FIRST_TURN_S = 0.3  # to get to the playhead with no answer on the way


class Session:
    """The page holds every frame that has been answered, so only those that an edit changed are sent again."""

    _rehearsal: Rehearsal
    _live: PerformanceScene  # packs a frame as the live scene's page reads it

    def __init__(self) -> None:
        self.files, self.written = KeptFiles(), dict[str, bytes]()
        self._described: object = None  # the key of the scene that the page has
        self._dragged: tuple[int, PerformanceScene] | None = None  # with the frame at which it began

    def begin(self, score: Score, playhead: int, afresh: bool) -> dict[str, Any]:
        earlier = None if afresh or self._described is None else self._rehearsal
        rehearsal, answer = Rehearsal(score, earlier), {"count": score.frames, "fps": score.fps}
        self._live = PerformanceScene.at(rehearsal.opening, rehearsal.goals)
        if (key := scene_key(rehearsal.scene)) != self._described or afresh:
            answer |= described_scene(score, self._live)
        self._rehearsal, self._described, self._dragged = rehearsal, key, None
        return answer | self._stepped(playhead + 1, FIRST_TURN_S)

    def more(self) -> dict[str, Any]:
        return self._stepped(self._rehearsal.scene.score.frames, TURN_S)

    def prove(self) -> dict[str, Any]:
        performed = write_and_prove(self._rehearsal.finish())
        self.written = performed.files
        return described_proof(performed)

    def follow(self, frame: int, target: str, point: Vec, seconds: float) -> dict[str, Any]:
        """While a target is held, the actor follows it as in the live scene. A drag begins with no `seconds`."""
        if self._described is None or frame >= len(self._rehearsal.kept):
            return {}
        if not seconds or not self._dragged or self._dragged[0] != frame:
            moment = self._rehearsal.kept[frame]
            self._dragged = frame, PerformanceScene.at(moment.state, moment.goals)
        scene = self._dragged[1]
        scene.drag(target, (point[0], point[1], point[2]))
        scene.advance(seconds)
        return {"frames": scene.frame().tobytes()}

    def _stepped(self, end: int, seconds: float) -> dict[str, Any]:
        rehearsal, frames, deadline = self._rehearsal, array("f"), perf_counter() + seconds
        first = rehearsal.frames
        while rehearsal.frames < end and not rehearsal.is_done and (not frames or perf_counter() < deadline):
            moment = rehearsal.step()
            frames += self._live.frame_of(moment.state, moment.goals)
        return {"first": first, "end": rehearsal.frames, "frames": frames.tobytes()}
