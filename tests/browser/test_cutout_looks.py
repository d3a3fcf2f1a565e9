"""What is written looks like what was drawn, by Chromium's picture of the artist's own file."""

import io

import numpy as np
import pytest
from PIL import Image, ImageDraw

from rigproof.examples import FOLDER
from rigproof.formats.gltf import read_gltf
from rigproof.jobs.mount import mount
from svg_figures import STYLED

SIZE = 300


def trimmed(picture):
    ink = np.asarray(picture.convert("RGB")).min(axis=2) < 240
    box = Image.fromarray(ink).getbbox()
    return np.asarray(picture.convert("RGB").crop(box).resize((SIZE, SIZE), Image.Resampling.BOX), dtype=int)


def by_chromium(page, data):
    page.set_content(f"<style>svg {{ width: 880px; height: 880px }}</style>{data.decode().split('?>')[-1]}")
    return trimmed(Image.open(io.BytesIO(page.screenshot())))


def by_depth(glb):
    """Skinned, and painted from the farthest triangle to the nearest."""
    model, faces = read_gltf(glb, "x.glb").model, []
    for mesh in model.meshes:
        points = mesh.skinned(model.skeleton.world())
        for corners in mesh.triangles:
            colour = (*mesh.colours[corners[0]], mesh.surface.tint[3])
            faces.append((points[corners[0], 2], tuple(round(255 * each) for each in colour), points[corners, :2]))
    picture = Image.new("RGB", (3000, 3000), "white")
    pen = ImageDraw.Draw(picture, "RGBA")
    for _, colour, corners in sorted(faces, key=lambda face: face[0]):
        pen.polygon((corners * (1500, -1500) + (1500, 2800)).ravel().tolist(), colour)
    return trimmed(picture)


@pytest.mark.parametrize("data", [STYLED, (FOLDER / "gardener.svg").read_bytes()], ids=["styled", "gardener"])
def test_the_svg_and_the_glb_look_like_the_drawing(chromium, data):
    report = mount(data, "x.svg")
    with chromium.new_page(viewport={"width": 900, "height": 900}) as page:
        drawn, written = (by_chromium(page, each) for each in (data, report.export(".svg", "x")))
    around = [np.roll(drawn, (x, y), axis=(0, 1)) for x in (-1, 0, 1) for y in (-1, 0, 1)]
    darkest, lightest = np.min(around, axis=0), np.max(around, axis=0)  # an edge may fall anywhere within a pixel
    for picture in (written, by_depth(report.export(".glb", "x"))):
        wrong = np.maximum(darkest - picture, picture - lightest).max(axis=2) > 48
        assert wrong.sum() < 30  # an eye is about 50 pixels
