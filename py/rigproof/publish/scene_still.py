"""The picture that stands for the live scene until it starts: the same dog through the same camera."""

import io
from dataclasses import replace

from rigproof.browser.dog_scene import CAMERA, SCORE
from rigproof.film.stills import stills
from rigproof.perform import build_scene
from rigproof.perform.recording import record
from rigproof.perform.shots import Picture


def scene_still() -> bytes:
    performance, _ = record(build_scene(replace(SCORE, seconds=0.1, picture=Picture(width=960, height=720, sky="day"))))
    jpeg = io.BytesIO()
    stills(performance, [0], CAMERA)[0].save(jpeg, "JPEG", quality=82, optimize=True)
    return jpeg.getvalue()
