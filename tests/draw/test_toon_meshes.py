import io
import pickle
import subprocess
import sys
from dataclasses import replace

import numba.core.caching
import numpy as np
import pytest
from PIL import Image

from rigproof.draw.camera import Lens
from rigproof.draw.lighting import Lamp, Lighting
from rigproof.draw.toon.compiled import compiled
from rigproof.draw.toon.meshes.figure import Figure
from rigproof.draw.toon.renderer import Renderer
from rigproof.draw.toon.subject import Subject
from rigproof.film.stills import image_of
from rigproof.maths.quaternions import from_axis_angle, to_matrix
from rigproof.model import Box, Capsule, Mesh
from rigproof.model.mesh import Surface

FRONT = Lens((0, 0.5, 4), (0, 0.5, 0), 28, 160, 120)
ABOVE = Lens((1, 7, 0.5), (1, 0, 0), 28, 320, 240)
GREY = (0.5, 0.5, 0.5)
PLAIN = Lighting(zenith=GREY, horizon=GREY, haze=GREY, ambient=(0.7, 0.7, 0.7), fill=(0.2, 0.2, 0.2))
LAMPLIT = replace(PLAIN, ambient=(0.3, 0.3, 0.3), sources=(Lamp((-1, 1, 0), (0.6, 0.6, 0.6), 50),))
FLOOR = Box(0, (0, -0.1, 0), (8, 0.2, 8), "#ffffff")
RED, BLUE, CLEAR = (255, 0, 0, 255), (0, 0, 255, 255), (0, 255, 0, 0)
UPRIGHT = [(-0.8, 0, 0), (0.8, 0, 0), (0.8, 1, 0), (-0.8, 1, 0)]
CROSSING = [(-0.8, 0, -0.8), (0.8, 0, 0.8), (0.8, 1, 0.8), (-0.8, 1, -0.8)]
UVS = np.array([(0.0, 1), (1, 1), (1, 0), (0, 0)])
STILL_OR_MOVING = pytest.mark.parametrize("node", [0, 1])


def png(*rows):
    file = io.BytesIO()
    Image.fromarray(np.array(rows, np.uint8)).save(file, "PNG")
    return file.getvalue()


def card(corners=UPRIGHT, node=1, colours=None, **surface):
    """Two triangles, anticlockwise from the front. Red, unless it has a texture or vertex colours."""
    plain = {} if "image" in surface or colours is not None else {"tint": (1, 0, 0, 1)}
    skin = np.zeros((4, 1), np.int32), np.ones((4, 1)), np.array([node], np.int32), np.eye(4)[None]
    triangles = np.array([(0, 1, 2), (0, 2, 3)], np.int32)
    surface = Surface(**{"uvs": UVS} | plain | surface)
    return Mesh("card", np.array(corners, float), triangles, *skin, colours=colours, surface=surface)


def level(x, y, half, **options):
    corners = [(x - half, y, half), (x + half, y, half), (x + half, y, -half), (x - half, y, -half)]
    return card(corners, **options)


def pose(turn=0.0, scale=(1, 1, 1)):
    """Node 0 is still, and node 1 turns about Y."""
    world = np.tile(np.eye(4), (2, 1, 1))
    world[1, :3, :3] = to_matrix(from_axis_angle((0, 1, 0), turn)) * scale
    return world


def subject(*things):
    figures = tuple(Figure.of([thing]) for thing in things if isinstance(thing, Mesh))
    return Subject(tuple(thing for thing in things if not isinstance(thing, Mesh)), (0,), figures=figures)


def paint(*things, lens=FRONT, lighting=PLAIN, **posed):
    """A function from a point of the world to the colour of its pixel."""
    world = pose(**posed)
    image = np.array(image_of(Renderer(subject(*things), lens, lighting, world).frame(world)), dtype=int)

    def at(*point):
        x, y, _ = lens.project(np.array(point, dtype=float))
        return image[int(y), int(x)]

    at.image = image
    return at


def hue(pixel):
    return "rgb"[pixel.argmax()] if np.ptp(pixel) > 45 else "grey"


@STILL_OR_MOVING
def test_a_texture_is_laid_on_in_perspective(node):
    """Blended on the screen instead, the join would lie 30 cm along the card."""
    receding = [(-0.8, 0, 2), (0.8, 0, -2), (0.8, 1, -2), (-0.8, 1, 2)]
    at = paint(card(receding, node, image=png([RED, BLUE]), nearest=True))
    assert [hue(at(0.8 * t, 0.5, -2 * t)) for t in (-0.1, 0.1)] == ["r", "b"]


@pytest.mark.parametrize(("wrap", "hues"), [("repeat", "rbrb"), ("clamp", "rbbb"), ("mirror", "rbbr")])
def test_a_texture_wraps_as_its_sampler_says(wrap, hues):
    at = paint(card(image=png([RED, BLUE]), uvs=UVS * 2, wrap=(wrap, "repeat")))
    assert "".join(hue(at(x, 0.5, 0)) for x in (-0.6, -0.2, 0.2, 0.6)) == hues


def test_a_palette_gives_its_own_colour_to_a_far_mesh():
    palette = np.full((64, 64, 4), BLUE)
    palette[10, 20] = RED
    at = paint(card(image=png(*palette), uvs=np.tile((20.5 / 64, 10.5 / 64), (4, 1))), scale=(0.1, 0.1, 0.1))
    assert at(0, 0.05, 0)[2] < 40 < 150 < at(0, 0.05, 0)[0]


def test_a_fine_texture_is_averaged_and_does_not_shimmer():
    noise = np.random.default_rng(1).choice([0, 255], (512, 512, 1)) * np.ones(3)
    assert paint(card(image=png(*noise))).image[40:80, 50:110, 1].std() < 20


def test_vertex_colours_blend_across_a_triangle():
    at = paint(card(colours=np.array([(1.0, 0, 0), (0, 0, 1), (0, 0, 1), (1, 0, 0)])))
    assert (hue(at(-0.7, 0.5, 0)), hue(at(0.7, 0.5, 0))) == ("r", "b")
    assert abs(at(0, 0.5, 0)[0] - at(0, 0.5, 0)[2]) < 10


def test_a_texture_that_cannot_be_decoded_leaves_the_materials_colour():
    assert hue(paint(card(image=png([BLUE])[:40], tint=(1, 0, 0, 1)))(0, 0.5, 0)) == "r"


def test_alpha_cuts_out_only_where_the_material_asks():
    cut, whole = (paint(card(image=png([RED, CLEAR]), nearest=True, cutoff=cutoff)) for cutoff in (0.5, 0))
    assert [hue(at(x, 0.5, 0)) for at in (cut, whole) for x in (-0.4, 0.4)] == ["r", "grey", "r", "g"]


@pytest.mark.parametrize("order", [1, -1])
def test_blended_surfaces_show_what_is_behind_them_in_either_order(order):
    far, near = (
        card(np.add(UPRIGHT, (0, 0, z)), tint=tint, blended=True)
        for z, tint in ((0, (1, 0, 0, 0.6)), (1, (0, 0, 1, 0.6)))
    )
    red, green, blue = paint(*[far, near][::order])(0.1, 0.5, 0)
    assert green + 30 < red < blue - 45


def test_see_through_scenery_is_lit_against_the_sky():
    red, green, _ = paint(card(node=0, tint=(1, 0, 0, 0.4), blended=True))(0.1, 0.5, 0)
    assert red > green + 45


def test_a_back_shows_only_if_the_material_is_double_sided_and_is_lit_as_a_front():
    assert hue(paint(card(), turn=np.pi)(0, 0.5, 0)) == "grey"
    assert np.array_equal(paint(card(double_sided=True), turn=np.pi)(0, 0.5, 0), paint(card())(0, 0.5, 0))


def test_a_mirrored_mesh_is_not_inside_out():
    assert np.array_equal(paint(card(), scale=(-1, 1, 1))(0, 0.5, 0), paint(card())(0, 0.5, 0))


def test_unlit_and_toon_materials_are_shaded_less():
    def contrast(shading):
        left, right = (paint(card(shading=shading), turn=turn)(0, 0.5, 0)[0] for turn in (-1.1, 1.1))
        return right - left

    assert contrast("lit") > contrast("toon") > contrast("unlit") >= 0


def test_an_edge_is_antialiased_and_inked_and_a_seam_is_not_seen():
    image = paint(card([(-0.8, 0, 0), (0.8, 0, 0), (0.8, 1, 0), (-0.8, 0.93, 0)], tint=(0.9, 0.9, 0.9, 1))).image[
        ..., 1
    ]
    assert np.ptp(image[45:80, 40:120]) <= 1
    assert max(len(np.unique(row[40:120] // 8)) for row in image[25:40]) >= 4
    assert image[25:40, 40:120].min(axis=0).max() < 90


@STILL_OR_MOVING
def test_a_mesh_that_passes_behind_the_eye_is_drawn_up_to_it(node):
    at = paint(level(0, 0.3, 20, node=node))
    assert {hue(pixel) for pixel in at.image[70:].reshape(-1, 3)} == {"r"}
    assert {hue(pixel) for pixel in at.image[:55].reshape(-1, 3)} == {"grey"}


@STILL_OR_MOVING
@pytest.mark.parametrize(
    "other",
    [
        Box(0, (0, 0.5, 0), (3, 2, 0.02), "#0000ff"),
        Box(1, (0, 0.5, 0), (3, 2, 0.02), "#0000ff"),
        Capsule(1, (-1, 0.5, 0), (1, 0.5, 0), 0.1, 0.1, "#0000ff"),
        card(node=0, tint=(0, 0, 1, 1)),
    ],
    ids=["wall", "door", "capsule", "scenery"],
)
def test_a_mesh_is_hidden_only_where_it_has_gone_behind(other, node):
    at = paint(card(CROSSING, node), other)
    assert (hue(at(-0.5, 0.5, -0.5)), hue(at(0.5, 0.5, 0.5))) == ("b", "r")


@STILL_OR_MOVING
def test_a_mesh_throws_its_shadow_where_the_lamp_sends_it_but_not_from_its_holes(node):
    leaf = level(0.25, 0.5, 0.25, node=node, image=png([RED], [CLEAR]), nearest=True, cutoff=0.5)
    at = paint(FLOOR, leaf, lens=ABOVE, lighting=LAMPLIT)
    assert at(1.5, 0, -0.25)[1] < 0.5 * at(1.5, 0, 0.25)[1]
    assert abs(at(1.5, 0, 0.25)[1] - at(1.5, 0, 0.9)[1]) < 5


def test_scenery_takes_an_actors_shadow_and_not_its_own():
    ground = level(1, 0, 3, node=0, tint=(0.9, 0.9, 0.9, 1))
    at = paint(ground, level(0.25, 0.5, 0.15), lens=ABOVE, lighting=LAMPLIT)
    assert at(1.5, 0, 0)[1] < 0.5 * at(1.5, 0, 0.9)[1]


def test_the_sets_shadow_falls_on_a_mesh():
    wall = Box(0, (0, 1, 0), (0.1, 2, 4), "#ffffff")
    lit, shaded = (
        paint(level(1, 0.3, 0.3), *more, lens=ABOVE, lighting=LAMPLIT)(1, 0.3, 0)[0] for more in ((), [wall])
    )
    assert shaded < 0.7 * lit


def test_the_floor_is_dark_round_a_sole_and_not_under_a_lifted_one():
    lens = replace(ABOVE, eye=(1, 2, 0.1))
    down, up = (paint(FLOOR, level(1, y, 0.06), lens=lens)(1.08, 0, 0)[1] for y in (0.002, 0.25))
    assert down < 0.7 * up


def test_a_run_of_frames_leaves_no_trail():
    swinging = card(np.add(UPRIGHT, (0.5, 0, 0.3)) * 0.6, double_sided=True)
    still = Capsule(0, (0.3, 0.1, -0.3), (0.5, 0.3, 0.4), 0.1, 0.05, "#0000ff")
    renderer = Renderer(subject(FLOOR, still, swinging, level(-0.5, 0.2, 0.2, node=0)), FRONT, LAMPLIT, pose())
    poses = [pose(0.4 * frame) for frame in range(12)]
    run = np.array(list(renderer.frames(poses)), dtype=int)
    assert np.abs(run - [renderer.frame(each) for each in poses]).max() <= 3
    assert np.abs(run[0] - run[-1]).max() > 50


@pytest.mark.parametrize("scale", [0, 1e30, np.nan])
def test_a_mesh_with_no_sane_size_spoils_nothing_else(scale):
    at = paint(FLOOR, card(), card(node=0, tint=(0, 0, 1, 1)), lighting=LAMPLIT, scale=(scale,) * 3)
    assert hue(at(0, 0.5, 0)) == "b"


def test_a_workers_copy_of_a_subject_equals_it_and_no_other():
    own = subject(card())
    assert pickle.loads(pickle.dumps(own)) == own != subject(card(CROSSING))


def test_a_loop_is_compiled_where_no_cache_can_be_written(monkeypatch):
    def refuse(locator):
        raise PermissionError

    monkeypatch.setattr(numba.core.caching._CacheLocator, "ensure_cache_path", refuse)
    assert compiled(lambda value: value + 1)(1) == 2


def test_numba_is_not_imported_before_a_frame_is_drawn_or_for_a_report():
    code = "import sys, rigproof.film.make, rigproof.draw.reports.rig; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
