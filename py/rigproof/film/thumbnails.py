"""Which frames stand for the film: on its poster, and on its contact sheet."""

from collections.abc import Sequence

import numpy as np

from rigproof.draw.framing import Shot
from rigproof.film.proofs.regions import regions_of
from rigproof.perform.performance import Performance

SHEET_FRAMES = 16
AFTER_CUE_S = 0.7  # by then a choice can be read from one frame
POSTER_CANDIDATES = 12


def poster_frame(performance: Performance, shots: Sequence[Shot], frames: range) -> int:
    """The score's choice, or else the frame in which the actors are largest and most side-on."""
    at = performance.score.picture.poster_at
    if at is not None and (chosen := min(round(at * performance.clip.fps), performance.clip.frames - 1)) in frames:
        return chosen
    size = (shots[0].lens.width, shots[0].lens.height)

    def shown(frame: int) -> float:
        total = 0.0
        for actor in performance.scene.players:
            centres = regions_of(performance, shots, actor, range(frame, frame + 1)).whole[0, :, :2]
            total += float(np.prod(np.ptp(centres.clip(0, size), axis=0)))
        return total

    return max((frames[len(frames) * n // (POSTER_CANDIDATES + 1)] for n in range(1, POSTER_CANDIDATES + 1)), key=shown)


def sheet_labels(performance: Performance, frames: range) -> dict[int, str]:
    """A frame just after each cue, and then frames in the middle of the longest gaps."""
    cues = sorted(performance.score.cues, key=lambda cue: cue.at)
    cues = cues[:: len(cues) // SHEET_FRAMES + 1]
    labels = {min(round((cue.at + AFTER_CUE_S) * performance.clip.fps), frames[-1]): cue.label for cue in cues}
    labels = {frame: label for frame, label in labels.items() if frame in frames}
    for end in (frames[0], frames[-1])[: SHEET_FRAMES - len(labels)]:
        labels.setdefault(end, "")
    while len(labels) < min(SHEET_FRAMES, len(frames)):
        chosen = sorted(labels)
        widest = int(np.argmax(np.diff(chosen)))
        labels[(chosen[widest] + chosen[widest + 1]) // 2] = ""
    return dict(sorted(labels.items()))
