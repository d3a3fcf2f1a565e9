"""Jobs that read the finished film. Each takes its bytes and returns plain data, so that any worker can do it."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

from PIL import Image

from rigproof.film.decoding import heard, pictures
from rigproof.film.proofs.audio import check_peak, check_sync, frame_levels_db, hear, levels_json
from rigproof.film.proofs.head_height import measure_head_height
from rigproof.film.proofs.onsets import Onset, measure_onset
from rigproof.film.proofs.regions import Regions
from rigproof.film.proofs.silhouettes import Skin
from rigproof.film.sound.track import Track
from rigproof.film.stills import image_of, sheet
from rigproof.findings import Finding
from rigproof.maths.arrays import Floats
from rigproof.perform.score.presentation import Cue

MAX_POSTER_BYTES = 80_000
SHEET_CELL_PX = 480


def watch_onset(film: bytes, cue: Cue, regions: Regions) -> Onset:
    return measure_onset(cue, regions, pictures(film, regions.frames, regions.fps, luma_only=True))


def watch_head_height(film: bytes, regions: Regions, skin: Skin | None = None) -> Floats:
    return measure_head_height(regions, pictures(film, regions.frames, regions.fps, luma_only=True), skin)


def listen(film: bytes, track: Track, title: str, cues: Sequence[Cue]) -> tuple[list[Finding], dict[str, Any], bytes]:
    """The sound's findings, its levels and its spectrogram."""
    from rigproof.film.charts.spectrogram import spectrogram

    sound = heard(film, track.length)
    starts = sorted(contact.start for contact in track.contacts)
    hearings = [hear(contact, sound, track.fps, starts) for contact in track.contacts]
    chart = spectrogram(title, sound, frame_levels_db(sound, track.fps), track, cues)
    return [check_sync(hearings, track.fps), check_peak(sound)], levels_json(track, sound, hearings), chart


def poster(film: bytes, frame: int, fps: float) -> bytes:
    """The best JPEG of a frame that is small enough for a page's first screen."""
    image = _image(film, frame, fps)
    while True:
        for quality in (86, 78, 68, 55):
            if len(jpeg := _jpeg(image, quality)) < MAX_POSTER_BYTES:
                return jpeg
        image = image.resize((image.width * 3 // 4, image.height * 3 // 4), Image.Resampling.LANCZOS)


def contact_sheet(film: bytes, labels: Mapping[int, str], fps: float) -> bytes:
    cells = []
    for frame in labels:
        cells.append(_image(film, frame, fps))
        cells[-1].thumbnail((SHEET_CELL_PX, SHEET_CELL_PX), Image.Resampling.HAMMING, reducing_gap=1.3)
    return _jpeg(sheet(cells, list(labels.values())), 88)


def _image(film: bytes, frame: int, fps: float) -> Image.Image:
    [(_, planes)] = pictures(film, range(frame, frame + 1), fps)
    return image_of(planes)


def _jpeg(image: Image.Image, quality: int) -> bytes:
    jpeg = io.BytesIO()
    image.save(jpeg, "JPEG", quality=quality, optimize=True)
    return jpeg.getvalue()
