"""Single frames, and sheets of them."""

from collections.abc import Iterable, Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from rigproof.draw.framing import resized, shot_of, shots_of
from rigproof.draw.render_setup import lighting_of, subject_of
from rigproof.draw.tiles import RGB_TO_YUV, Bytes
from rigproof.errors import ArgumentError
from rigproof.perform.performance import Performance
from rigproof.perform.score.presentation import Camera

SHEET_COLOUR, LABEL_COLOUR = "#17161c", "#e8e4dc"
GAP_PX = 8


def stills(
    performance: Performance, frames: Iterable[int], camera: Camera | None = None, width: int | None = None
) -> list[Image.Image]:
    """Frames as the film shows them, or through another camera."""
    from rigproof.draw.toon.renderer import Renderer  # late: only a process that draws waits for Numba

    frames, count = list(frames), performance.clip.frames
    if outside := [frame for frame in frames if not 0 <= frame < count]:
        raise ArgumentError(f"frames must be from 0 to {count - 1}, and {outside[0]} is not")
    shots = shots_of(performance)
    lighting = lighting_of(performance.score, shots[0].lens)
    if camera is not None and frames:
        span = range(min(frames), max(frames) + 1)
        shots = [shot_of(camera, performance, span, camera.name)]
    pictures = {}
    for shot in shots:
        sized = shot if width is None else resized(shot, width + width % 2)
        renderer, lens = None, None
        for frame in sorted({frame for frame in frames if frame in shot.frames}):
            world = performance.clip.world(performance.model.skeleton, frame)
            if renderer is None or lens != sized.lens_at(frame):
                lens = sized.lens_at(frame)
                renderer = Renderer(subject_of(performance, shot), lens, lighting, world)
            pictures[frame] = image_of(renderer.frame(world))
    return [pictures[frame] for frame in frames]


def image_of(planes: Bytes) -> Image.Image:
    """From yuv420p, BT.709."""
    height, width = planes.shape[0] * 2 // 3, planes.shape[1]
    chromas = planes.ravel()[height * width :].reshape(2, height // 2, width // 2)
    full = [Image.fromarray(plane).resize((width, height), Image.Resampling.BILINEAR) for plane in chromas]
    to_rgb = 255 * np.linalg.inv(RGB_TO_YUV)
    matrix = np.column_stack([to_rgb, -to_rgb @ (16, 128, 128)])
    return Image.merge("RGB", [Image.fromarray(planes[:height]), *full]).convert("RGB", tuple(matrix.ravel()))


def sheet(pictures: Sequence[Image.Image], labels: Sequence[str], columns: int = 4) -> Image.Image:
    """Pictures of one size in rows, each over its label."""
    width, height = pictures[0].size
    size = max(12, width // 30)
    font, columns = ImageFont.load_default(size), min(columns, len(pictures))
    step_x, step_y = width + GAP_PX, height + 2 * size
    page = Image.new("RGB", (columns * step_x + GAP_PX, -(-len(pictures) // columns) * step_y + GAP_PX), SHEET_COLOUR)
    for number, (picture, label) in enumerate(zip(pictures, labels, strict=True)):
        cell = Image.new("RGB", (width, step_y), SHEET_COLOUR)
        cell.paste(picture)
        ImageDraw.Draw(cell).text((2, height + size // 4), " ".join(label.split()), LABEL_COLOUR, font)
        page.paste(cell, (GAP_PX + number % columns * step_x, GAP_PX + number // columns * step_y))
    return page
