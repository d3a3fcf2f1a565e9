"""Runs the proofs of picture and sound on the finished film, and writes what they measured."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

from rigproof.draw.framing import Shot
from rigproof.film.proofs import readback
from rigproof.film.proofs.audio import check_soft_voice, levels_json
from rigproof.film.proofs.head_height import HeadHeight, span_of
from rigproof.film.proofs.onsets import MAX_ERROR_S, SEARCH_S, label_json, search_of
from rigproof.film.proofs.regions import regions_of
from rigproof.film.proofs.silhouettes import skin_of
from rigproof.film.sound.track import Track
from rigproof.findings import Finding
from rigproof.formats.text import write_json
from rigproof.perform.performance import Performance
from rigproof.perform.score.presentation import Cue
from rigproof.perform.score.score import Score

FORMAT_VERSION = 1


@dataclass(frozen=True)
class FilmProofs:
    findings: tuple[Finding, ...]
    files: Mapping[str, bytes]


def prove_film(
    executor: Executor, film: bytes, performance: Performance, shots: Sequence[Shot], track: Track, title: str
) -> FilmProofs:
    """Measure `film` against the performance that it should show."""
    score, count, cues = performance.score, performance.clip.frames, _cues(performance.score)
    listening = executor.submit(readback.listen, film, track, title, cues)
    spans = {cue: span_of(cue, score.fps, count) for cue in cues if cue.head_low_until is not None}
    seen = {cue: (performance, shots, cue.actor, frames) for cue, frames in spans.items()}
    heights = {
        cue: executor.submit(readback.watch_head_height, film, regions_of(*own), skin_of(*own))
        for cue, own in seen.items()
    }
    searches = (regions_of(performance, shots, cue.actor, search_of(cue, score.fps, count)) for cue in cues)
    watching = [executor.submit(readback.watch_onset, film, *search) for search in zip(cues, searches, strict=True)]

    onsets = [onset.result() for onset in watching]
    heads = {cue: HeadHeight(cue, spans[cue], below.result()) for cue, below in heights.items()}
    sound_findings, levels, spectrogram = listening.result()
    findings = [onset.finding() for onset in onsets] or [Finding.skipped("onset", "The score has no cues.")]
    findings += [head.finding() for head in heads.values()] or [_no_head_low()]
    entries = [
        onset.to_json() | {"head_low": heads[onset.cue].to_json() if onset.cue in heads else None} for onset in onsets
    ]
    files = _data(score, shots, entries, levels) | {"spectrogram.png": spectrogram}
    return FilmProofs((*findings, *sound_findings, check_soft_voice(track)), files)


def skip_proofs(score: Score, shots: Sequence[Shot], track: Track, what: str) -> FilmProofs:
    """The findings that need no decoded film; the others are skipped. `what` is the reason, such as "a draft"."""
    why = f"Not measured: this is {what}."
    skipped = [Finding.skipped(name, why) for name in ("onset", "head_low", "sound_sync", "sound_peak")]
    entries = [label_json(cue) | {"head_low": None} for cue in _cues(score)]
    return FilmProofs((*skipped, check_soft_voice(track)), _data(score, shots, entries, levels_json(track, None, ())))


def _cues(score: Score) -> list[Cue]:
    return sorted(score.cues, key=lambda cue: cue.at)


def _no_head_low() -> Finding:
    return Finding.skipped("head_low", "No cue of the score has head_low_until.")


def _data(score: Score, shots: Sequence[Shot], cues: list[dict[str, Any]], levels: dict[str, Any]) -> dict[str, bytes]:
    trace = {
        "version": FORMAT_VERSION,
        "fps": score.fps,
        "search_s": SEARCH_S,
        "limit_s": MAX_ERROR_S,
        "cues": cues,
        "choices": [
            {"at_s": choice.at, "actor": choice.who, "do": choice.do, "note": choice.note}
            for choice in sorted(score.choices, key=lambda choice: choice.at)
        ],
        "shots": [
            {
                "name": shot.name,
                "first_frame": shot.frames[0],
                "last_frame": shot.frames[-1],
                "position": shot.lens.eye,
                "look_at": shot.lens.target,
                "fov_deg": shot.lens.fov_deg,
                "moving": [[*lens.eye, *lens.target, lens.fov_deg] for lens in shot.lenses],
            }
            for shot in shots
        ],
    }
    return {"data/trace.json": write_json(trace), "data/sound_levels.json": write_json(levels)}
