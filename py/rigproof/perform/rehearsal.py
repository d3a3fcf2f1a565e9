"""Performs a score a frame at a time, and after an edit steps only from the last frame that the edit left alone.

The stepper gives the same state for the same state and goals. So the new score's directors are shown the states that
were kept, which is cheap, and every frame holds for as long as they ask what the old ones asked. No rule about which
edits affect which frames is needed, and the result is exactly that of `record`.
"""

from collections import deque
from dataclasses import fields, replace
from typing import NamedTuple

from rigproof.perform.performance import Performance
from rigproof.perform.recording import Asked, Direction, Recorder
from rigproof.perform.scene import Scene, build_scene
from rigproof.perform.score.score import Score
from rigproof.perform.stepper import State, next_frame

MOST_KEPT = 20_000  # actors times ticks, of about 6 kB each: nearly three minutes of two actors
_UNSTEPPED = ("title", "seconds", "choices", "picture", "cameras", "lights", "voices", "cues")  # no tick reads these


class Moment(NamedTuple):
    """A frame, and the snapshots that led to it."""

    state: State
    goals: Asked  # the latest
    ticks: list[tuple[State, Asked]]  # what the directors were shown, and what they asked


class Rehearsal:
    """`frames` are done, and `kept` holds the first of them. The first `reused` are those of `earlier`."""

    kept: list[Moment]

    def __init__(self, score: Score, earlier: "Rehearsal | None" = None) -> None:
        self.scene = build_scene(score)
        self._direction, self._recorder = Direction(self.scene), Recorder(self.scene)
        self._asked: deque[Asked] = deque()  # of the ticks of the next frame that have been directed already
        self.kept = self._unchanged(earlier.kept[: score.frames]) if earlier and self._steps_like(earlier) else []
        self.frames = self.reused = len(self.kept)
        self._unrecorded = [moment.state for moment in self.kept]
        self._room = MOST_KEPT // len(self.scene.plans) - sum(len(moment.ticks) for moment in self.kept)
        self._last = self.kept[-1]._replace(state=_in_scene(self.kept[-1].state, self.scene)) if self.kept else None

    @property
    def opening(self) -> State:
        """Before the pre-roll."""
        return self._direction.opening

    @property
    def goals(self) -> Asked:
        return {name: director.goals for name, director in self._direction.directors.items()}

    @property
    def is_done(self) -> bool:
        return self.frames == self.scene.score.frames

    def step(self) -> Moment:
        """Performs the next frame."""
        ticks: list[tuple[State, Asked]] = []

        def direct(now: State) -> Asked:
            ticks.append((now, self._asked.popleft() if self._asked else self._direction.direct(now)))
            return ticks[-1][1]

        state = next_frame(self._last.state, direct) if self._last else self._direction.first_frame(direct)
        self._last = Moment(state, self.goals, ticks)
        self.frames, self._room = self.frames + 1, self._room - len(ticks)
        self._unrecorded.append(state)
        if self._room >= 0:
            self.kept.append(self._last)
        else:
            self._record()
        return self._last

    def finish(self) -> Performance:
        """Steps through what is left. It can be called once."""
        while not self.is_done:
            self.step()
        self._record()
        return self._recorder.finish(self._direction)

    def _record(self) -> None:
        for state in self._unrecorded:
            self._recorder.add(state)
        self._unrecorded.clear()

    def _steps_like(self, earlier: "Rehearsal") -> bool:
        """Would a tick of its scene be a tick of this one? A default floor grows with the choices."""
        one, other = self.scene, earlier.scene
        keys = (each.name for each in fields(Score) if each.name not in _UNSTEPPED)  # loaded files by identity
        return (
            all(getattr(one.score, key) == getattr(other.score, key) for key in keys if key != "files")
            and (one.score.files is other.score.files or not (one.score.named_files or other.score.named_files))
            and (one.stage, self._direction.pre_roll) == (other.stage, earlier._direction.pre_roll)
        )

    def _unchanged(self, moments: list[Moment]) -> list[Moment]:
        direct = self._direction.direct
        for frame, moment in enumerate(moments):
            for state, asked in moment.ticks:
                self._asked.append(direct(state))
                if self._asked[-1] != asked:
                    return moments[:frame]
            self._asked.clear()
        return moments


def _in_scene(state: State, scene: Scene) -> State:
    ticks = state.ticks and (replace(state.ticks[0], scene=scene), replace(state.ticks[1], scene=scene))
    return replace(state, scene=scene, ticks=ticks)
