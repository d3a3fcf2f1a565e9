"""Reading a film back, as a player would."""

import io
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rigproof.draw.tiles import Bytes
from rigproof.film.sound.waves import RATE


def pictures(film: bytes, frames: range, fps: float, luma_only: bool = False) -> Iterator[tuple[int, Bytes]]:
    """Those of these frames that the film has, numbered by when they are shown: as yuv420p planes, or luma alone."""
    import av

    with av.open(io.BytesIO(film), "r") as container:
        stream = container.streams.video[0]
        stream.codec_context.thread_count = 1
        container.seek(int(frames.start / fps * av.time_base) + 1)
        for picture in container.decode(stream):
            frame = round((picture.time or 0.0) * fps)
            if frame in frames and luma_only:
                plane = picture.planes[0]
                yield frame, np.frombuffer(memoryview(plane), np.uint8).reshape(plane.height, -1)[:, : plane.width]
            elif frame in frames:
                yield frame, picture.to_ndarray().astype(np.uint8, copy=False)
            if frame >= frames[-1]:
                return


@dataclass(frozen=True, eq=False)
class Heard:
    samples: NDArray[np.float16]  # both channels' mean; sample 0 is played with frame 0
    peak: float  # of either channel


def heard(film: bytes, length: int) -> Heard:
    """The first `length` samples."""
    import av

    samples, peak = np.zeros(length, dtype=np.float16), 0.0
    with av.open(io.BytesIO(film), "r") as container:
        for frame in container.decode(audio=0):
            block, first = frame.to_ndarray(), round((frame.time or 0) * RATE)
            peak = max(peak, float(np.abs(block).max()))
            part = block.mean(axis=0)[max(-first, 0) : max(length - first, 0)]
            samples[max(first, 0) :][: len(part)] = part
    return Heard(samples, peak)
