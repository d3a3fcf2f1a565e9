"""When each choice begins and ends. One that comes `after` another gets its time while the score is performed."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from heapq import heappop, heappush
from typing import Any, NamedTuple, TypeVar

from rigproof.perform.score.actions import Choice
from rigproof.perform.score.presentation import Camera, Cue, Voice
from rigproof.perform.score.score import Score

Entry = TypeVar("Entry", bound=Choice | Camera | Voice | Cue)
DEADLINES = ("until", "head_low_until")  # seconds of the film, which do not move with `after`


class Span(NamedTuple):
    """In seconds of the film."""

    begins: float
    ends: float | None = None  # None while it goes on


class Schedule:
    """Shared by a score's directors. A choice is known by its index in the score."""

    def __init__(self, score: Score) -> None:
        self.score, self.spans = score, dict[int, Span]()
        self._queues: dict[str, list[tuple[float, int]]] = {name: [] for name in score.actors}
        self._waiting = defaultdict[str, list[int]](list)  # by the id that they come after
        for index, choice in enumerate(score.choices):
            if choice.after:
                self._waiting[choice.after].append(index)
            elif getattr(choice, "over", None) != 0:
                self._queue(index, choice.at)

    def opening(self, who: str) -> list[tuple[int, Choice]]:
        """The choices with an `over` of 0, which set the opening pose."""
        own = ((index, choice) for index, choice in enumerate(self.score.choices) if choice.who in ("", who))
        return [(index, choice) for index, choice in own if getattr(choice, "over", None) == 0]

    def due(self, who: str, before: float) -> Iterator[tuple[int, Choice]]:
        """Each is given once, with its settled time as `at`."""
        queue = self._queues[who]
        while queue and queue[0][0] < before:
            at, index = heappop(queue)
            self.spans[index] = Span(at)
            yield index, settled(self.score.choices[index], at)

    def end(self, index: int, time: float) -> None:
        """`time` may be yet to come."""
        self.spans[index] = self.spans.get(index, Span(time))._replace(ends=time)
        for follower in self._waiting.pop(self.score.choices[index].id, ()):
            self._queue(follower, time + self.score.choices[follower].delay)

    def timing(self) -> "Timing":
        choices = self.score.choices
        ends = {choices[i].id: span.ends for i, span in self.spans.items() if choices[i].id and span.ends is not None}
        return Timing(dict(self.spans), ends)

    def _queue(self, index: int, at: float) -> None:
        heappush(self._queues[self.score.choices[index].who or next(iter(self._queues))], (round(at, 9), index))


@dataclass(frozen=True)
class Timing:
    """The times as they turned out."""

    spans: Mapping[int, Span]  # by index, of the choices that began
    ends: Mapping[str, float]  # by id

    def begins(self, entry: Choice | Camera | Voice | Cue) -> float | None:
        """It may be after the film's end. None if what it comes after never ended."""
        if not entry.after:
            return entry.at
        return round(self.ends[entry.after] + entry.delay, 9) if entry.after in self.ends else None

    def in_film(self, entry: Entry, score: Score) -> Entry | None:
        """With its settled time as `at`. None if the film ends first."""
        at = self.begins(entry)
        return None if at is None or at > score.seconds else settled(entry, at)

    def settle(self, score: Score) -> Score:
        """The score as if every time had been typed, without what the film ends before."""

        def kept(entries: Sequence[Entry]) -> tuple[Entry, ...]:
            return tuple(each for entry in entries if (each := self.in_film(entry, score)))

        lists: dict[str, Any] = {key: kept(getattr(score, key)) for key in TIMED_LISTS}
        return replace(score, **lists)


TIMED_LISTS = {"choices": "choice", "cameras": "camera", "voices": "voice", "cues": "cue"}


def settled(entry: Entry, at: float) -> Entry:
    """A deadline that has passed by then is dropped, and the proofs say so."""
    if not entry.after:
        return entry
    changes: dict[str, Any] = {"at": at, "after": "", "delay": 0.0} | dict.fromkeys(missed_deadlines(entry, at))
    return replace(entry, **changes)


def missed_deadlines(entry: object, at: float) -> list[str]:
    return [key for key in DEADLINES if (deadline := getattr(entry, key, None)) is not None and deadline <= at]
