"""From a score to a folder: the film, its proofs, its data and its charts."""

import json
import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from rigproof.contacts import Event
from rigproof.decoders import DECODERS
from rigproof.disk.files import write_files
from rigproof.draw.framing import Shot, resized, shots_of
from rigproof.errors import InputError, SetupError
from rigproof.film.encoding import encode_sound, join
from rigproof.film.overlay import overlay_json
from rigproof.film.proofs import readback
from rigproof.film.proofs.run import prove_film, skip_proofs
from rigproof.film.segments import ONE_OF_EACH_SOLID, load_renderer, render_segment, segments_of
from rigproof.film.sound.captions import captions
from rigproof.film.sound.track import Track, mix, sample_of, track_of, voice_waves
from rigproof.film.thumbnails import poster_frame, sheet_labels
from rigproof.findings import Finding
from rigproof.formats.text import write_json
from rigproof.jobs.perform import with_files, write_and_prove
from rigproof.perform.performance import Performance
from rigproof.perform.proofs.data_files import FORMAT_VERSION
from rigproof.perform.recording import Watch, record
from rigproof.perform.score.presentation import Cue
from rigproof.perform.score.score import Score

DRAFT_WIDTH_PX = 480

TITLES = {
    "film.mp4": "The film",
    "poster.jpg": "Poster",
    "captions.vtt": "Captions",
    "performance.glb": "The performance, as glTF",
    "contact_sheet.jpg": "Contact sheet",
    "contact_timeline.png": "Contact timeline",
    "residuals.png": "Residual curves",
    "spectrogram.png": "Spectrogram",
    "data/assertions.json": "Every proof",
    "data/contacts.json": "Contacts",
    "data/overlay.json": "Joints and targets in the picture",
    "data/residuals.json": "Residuals, frame by frame",
    "data/solver_compare.json": "Two-bone against FABRIK",
    "data/sound_levels.json": "Sound levels",
    "data/trace.json": "Choices, and their measured onsets",
}

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


@dataclass(frozen=True)
class FilmFile:
    path: str  # below the film's folder
    title: str


@dataclass(frozen=True)
class FilmReport:
    findings: tuple[Finding, ...]  # of the motion, then of the picture and the sound
    fps: int
    frames: int  # in film.mp4
    first_frame: int  # the score's frame with which film.mp4 begins
    width: int
    height: int
    captioned: bool
    files: tuple[FilmFile, ...]
    performance: Performance = field(repr=False, compare=False)  # what was filmed


def make_film(
    score: Score,
    folder: Path,
    *,
    executor: Executor,
    progress: Callable[[int, int], None] | None = None,
    fetch: Callable[[str], bytes] | None = None,
    draft: bool = False,
    frames: range | None = None,
    file: str = "the score",
    watch: Watch | None = None,
) -> FilmReport:
    """Perform a score, film it into `folder`, and prove what was written.

    If anything fails, the folder keeps the files that it had.

    Args:
        executor: Draws, encodes and measures the film. Its workers need no access to `folder`.
        progress: Is told the frames done and their total.
        fetch: Gives the bytes of a model, a clip or a WAV file that the score names.
        draft: Film at no more than 480 px wide, and skip the proofs of picture and sound.
        frames: Film only these of the score's frames, counted from 0, and skip the same proofs.
        file: The score's name in messages.
        watch: Is shown the stepper's state at each frame, with the goals that led to it.
    """
    shown = _shown(score, frames, file)
    with _Jobs(executor) as jobs:
        waves = voice_waves(score.voices, jobs, fetch, file)
        for solid in ONE_OF_EACH_SOLID:  # while the workers have nothing else to do
            jobs.submit(load_renderer, solid)
        performance = record(with_files(score, fetch, DECODERS), watch)
        heard = (performance.timing.in_film(voice, score) for voice in score.voices)
        waves = compress(waves, heard)
        shots = shots_of(performance)
        if draft:
            shots = [resized(shot, min(DRAFT_WIDTH_PX, shot.lens.width)) for shot in shots]
        title, track = score.title or Path(file).stem, track_of(performance, shots, waves)
        with _written_atomically(folder / "film.mp4") as film:
            findings, files = _produce(_FilmPlan(title, performance, shots, track, shown, draft), jobs, film, progress)
            write_files(folder, files)
    lens, captioned = shots[0].lens, b"-->" in files["captions.vtt"]
    listed = _listed(folder, files)
    return FilmReport(
        findings, score.fps, len(shown), shown.start, lens.width, lens.height, captioned, listed, performance
    )


@dataclass(frozen=True, eq=False)
class _FilmPlan:
    title: str
    performance: Performance
    shots: Sequence[Shot]
    track: Track
    shown: range  # frames
    draft: bool


def _produce(
    plan: _FilmPlan, jobs: Executor, film: Path, progress: Callable[[int, int], None] | None
) -> tuple[tuple[Finding, ...], dict[str, bytes]]:
    """Write `film`, and give the findings and every other file. The motion is proved while the workers draw."""
    performance, score = plan.performance, plan.performance.score
    samples = range(sample_of(plan.shown.start, score.fps), sample_of(plan.shown.stop, score.fps))
    sound = jobs.submit(_soundtrack, plan.track, samples)
    planned = segments_of(performance, plan.shots, plan.shown, plan.draft)
    segments = deque((jobs.submit(render_segment, segment), segment.clip.frames) for segment in planned)
    motion = write_and_prove(performance)
    residuals = motion.files["data/residuals.json"]
    charts = jobs.submit(_charts, plan.title, performance.events, score.cues, residuals, plan.draft)
    overlay = overlay_json(performance, plan.shots, plan.shown)
    join(film, _in_order(segments, len(plan.shown), progress), sound.result)

    written = film.read_bytes()
    stills = _stills(jobs, written, performance, plan.shots, plan.shown, plan.draft)
    if plan.draft or len(plan.shown) < score.frames:
        seen = skip_proofs(score, plan.shots, plan.track, "a draft" if plan.draft else "only a part of the film")
    else:
        seen = prove_film(jobs, written, performance, plan.shots, plan.track, plan.title)
    findings = (*motion.findings, *seen.findings)
    assertions = {"version": FORMAT_VERSION, "findings": [finding.to_json() for finding in findings]}
    files = {**motion.files, **seen.files, **charts.result(), **{name: job.result() for name, job in stills.items()}}
    return findings, files | {
        "captions.vtt": captions(plan.track, samples),
        "data/assertions.json": write_json(assertions, indent=2),
        "data/overlay.json": overlay,
    }


def _shown(score: Score, frames: range | None, file: str) -> range:
    if frames is None:
        return range(score.frames)
    shown = range(frames.start, min(frames.stop, score.frames))
    if frames.step != 1 or frames.start < 0 or not shown:
        cause = f"frames {frames.start}:{frames.stop} are not a stretch of this film, which has {score.frames}"
        raise InputError(file, cause, f"Choose frames within 0:{score.frames}.")
    return shown


class _Jobs(Executor):
    """Wraps the caller's executor. On exit it cancels its own pending jobs, and does not shut the executor down."""

    def __init__(self, executor: Executor) -> None:
        self._executor, self._pending = executor, set[Future[Any]]()

    def submit(
        self, fn: Callable[Arguments, Result], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Future[Result]:
        future = self._executor.submit(fn, *args, **kwargs)
        self._pending.add(future)
        future.add_done_callback(self._pending.discard)
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        for future in self._pending.copy():
            future.cancel()


@contextmanager
def _written_atomically(target: Path) -> Iterator[Path]:
    """A hidden name to write under, which becomes `target` if all goes well."""
    path = target.with_name(f".{target.name}.{os.getpid()}").absolute()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield path
            path.replace(target)
        finally:
            path.unlink(missing_ok=True)
    except OSError as error:
        cure = "Choose another folder, or make room."
        raise SetupError(f"Cannot write to {target.parent}: {error.strerror}. {cure}") from error


def _soundtrack(track: Track, samples: range) -> bytes:
    return encode_sound(mix(track, samples))


def _charts(
    title: str, events: Sequence[Event], cues: Sequence[Cue], residuals: bytes, draft: bool
) -> dict[str, bytes]:
    from rigproof.film.charts.residuals import residual_curves
    from rigproof.film.charts.timeline import contact_timeline

    data = json.loads(residuals)
    charts = {
        "contact_timeline.png": contact_timeline(
            title, events, data["door_angle_rad"], cues, data["frames"], data["fps"]
        )
    }
    return charts if draft else charts | {"residuals.png": residual_curves(title, data, cues)}


def _in_order(
    segments: deque[tuple[Future[bytes], int]], total: int, progress: Callable[[int, int], None] | None
) -> Iterator[bytes]:
    """Each segment is forgotten once it is written, so that a long film is never in memory."""
    done = 0
    if progress:
        progress(done, total)
    while segments:
        segment, frames = segments.popleft()
        yield segment.result()
        done += frames
        if progress:
            progress(done, total)


def _stills(
    jobs: Executor, film: bytes, performance: Performance, shots: Sequence[Shot], shown: range, draft: bool
) -> dict[str, Future[bytes]]:
    fps = performance.score.fps
    stills = {
        "poster.jpg": jobs.submit(readback.poster, film, poster_frame(performance, shots, shown) - shown.start, fps)
    }
    if not draft:
        chosen = sheet_labels(performance, shown).items()
        labels = {frame - shown.start: f"{frame / fps:.2f} s · {label}".rstrip(" ·") for frame, label in chosen}
        stills["contact_sheet.jpg"] = jobs.submit(readback.contact_sheet, film, labels, fps)
    return stills


def _listed(folder: Path, files: dict[str, bytes]) -> tuple[FilmFile, ...]:
    """What was written. A chart left by an earlier, fuller run would be of another film, and is removed."""
    written = {"film.mp4", *files}
    for name in TITLES.keys() - written:
        (folder / name).unlink(missing_ok=True)
    return tuple(FilmFile(name, TITLES.get(name, name)) for name in dict.fromkeys([*TITLES, *files]) if name in written)
