from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rigproof.draw.camera import Lens
from rigproof.draw.lighting import Lamp, Lighting, sun_at
from rigproof.draw.render_setup import SKIES
from rigproof.draw.tiles import LOCAL_X, LOCAL_Y, Grid
from rigproof.draw.toon import backdrop
from rigproof.draw.toon.capsule_shadows import Receivers, Shade
from rigproof.draw.toon.capsules import Capsules, Projection
from rigproof.draw.toon.ink import ink_width_px
from rigproof.draw.toon.renderer import Renderer
from rigproof.draw.toon.subject import DrawnLimb, Subject
from rigproof.film.stills import image_of
from rigproof.maths.quaternions import from_axis_angle, to_matrix
from rigproof.model import Box, Capsule

FRONT = Lens((0, 0.5, 4), (0, 0.5, 0), 28, 320, 240)
ABOVE = Lens((1, 7, 0.5), (1, 0, 0), 28, 320, 240)
GREY = (0.5, 0.5, 0.5)
PLAIN = Lighting(zenith=GREY, horizon=GREY, haze=GREY, ambient=(0.6, 0.6, 0.6), fill=(0.2, 0.2, 0.2))
LAMPLIT = replace(PLAIN, ambient=(0.3, 0.3, 0.3), sources=(Lamp((-1, 1, 0), (0.6, 0.6, 0.6), 50),))
FLOOR = Box(0, (0, -0.1, 0), (8, 0.2, 8), "#ffffff")
RED, BLUE = "#ff2020", "#2020ff"


def pose(turn=0.0):
    """Node 0 is still, and node 1 turns about Y."""
    world = np.tile(np.eye(4), (2, 1, 1))
    world[1, :3, :3] = to_matrix(from_axis_angle((0, 1, 0), turn))
    return world


def paint(*solids, lens=FRONT, lighting=PLAIN, turn=0.0, **subject):
    planes = Renderer(Subject(solids, (0,), **subject), lens, lighting, pose(turn)).frame(pose(turn))
    return np.array(image_of(planes), dtype=int)


def at(image, point, lens=FRONT):
    x, y, _ = lens.project(np.array(point, dtype=float))
    return image[int(y), int(x)]


def is_red(pixel):
    return pixel[0] > pixel[2] + 45


def ball(centre, radius, colour, group=""):
    return Capsule(1, centre, centre, radius, radius, colour, group)


places = st.tuples(st.floats(-0.3, 0.3), st.floats(0.2, 0.8), st.floats(-0.4, 0.4))


@settings(max_examples=30)
@given(places, places, st.floats(0.02, 0.25), st.floats(0.02, 0.25))
def test_a_capsule_has_the_outline_and_depth_of_the_spheres_along_it(start, end, start_radius, end_radius):
    grid, ends, radii = Grid(320, 240), np.array([[start], [end]]), np.array([[start_radius], [end_radius]])
    cover, depth = np.zeros((grid.count, 64)), np.zeros((grid.count, 64))
    capsules = Capsules(ends, radii, np.ones((1, 3)), np.array([0]), np.zeros((2, 1, 0)))
    for surface in Projection(capsules, FRONT, grid).surfaces(np.ones(grid.count, dtype=bool)):
        cover[surface.tiles], depth[surface.tiles] = surface.cover, surface.distance
    x, y = grid.centres[0][:, None] + LOCAL_X, grid.centres[1][:, None] + LOCAL_Y
    outside, nearest = np.full(x.shape, np.inf), np.full(x.shape, np.inf)
    for t in np.linspace(0, 1, 40):
        centre = ends[0, 0] + t * (ends[1, 0] - ends[0, 0])
        u, v, z = FRONT.project(centre)
        radius, off = (start_radius + t * (end_radius - start_radius)) * FRONT.focal_px / z, np.hypot(x - u, y - v)
        outside = np.minimum(outside, off - radius)
        height = np.sqrt(np.maximum(radius**2 - off**2, 0)) * z / FRONT.focal_px
        nearest = np.minimum(nearest, np.where(off < radius, np.linalg.norm(centre - FRONT.eye) - height, np.inf))
    assert (cover[outside < -0.2] == 1).all()
    assert (cover[outside > ink_width_px(240) + 2] == 0).all()
    assert np.abs(depth - nearest)[outside < -3].max(initial=0) < 0.03


@pytest.mark.parametrize("order", [1, -1])
def test_capsules_that_cross_are_each_in_front_where_they_are_nearer(order):
    red = Capsule(1, (-0.6, 0.5, 0.4), (0.6, 0.5, -0.4), 0.1, 0.1, RED)
    blue = Capsule(1, (-0.6, 0.5, -0.4), (0.6, 0.5, 0.4), 0.1, 0.1, BLUE)
    image = paint(*[red, blue][::order])
    assert is_red(at(image, (-0.3, 0.5, 0)))
    assert is_red(at(image, (0.3, 0.5, 0))[::-1])


def test_a_wall_hides_only_the_part_that_has_gone_behind_it():
    through = Capsule(1, (-0.6, 0.5, -0.6), (0.6, 0.5, 0.6), 0.08, 0.08, RED)
    image = paint(through, Box(0, (0, 0.5, 0), (3, 2, 0.1), "#ffffff"))
    assert not is_red(at(image, (-0.3, 0.5, -0.3)))
    assert is_red(at(image, (0.3, 0.5, 0.3)))


@pytest.mark.parametrize(("group", "inked"), [("body", False), ("leg", True)])
def test_ink_parts_two_volumes_but_not_one(group, inked):
    image = paint(ball((-0.1, 0.5, 0), 0.3, "#ffffff", "body"), ball((0.2, 0.5, 0.32), 0.2, "#ffffff", group))
    row = image[120, :, 0]
    assert (row[130:190].min() < 110) == inked
    assert row[:130].min() < 110


@pytest.mark.parametrize("x", [-1.5, 0, 1.5])
def test_a_marking_shows_at_the_edge_of_the_frame_as_in_its_middle(x):
    lens, centre = replace(FRONT, width=480), np.array([x, 0.5, 0])
    for across in (-0.7, 0.7):
        way = (lens.eye - centre) / np.linalg.norm(lens.eye - centre) + (across, 0, 0)
        spot = tuple(centre + 0.18 * way / np.linalg.norm(way))
        assert is_red(at(paint(ball(tuple(centre), 0.2, BLUE, "a"), ball(spot, 0.04, RED, "a"), lens=lens), spot, lens))


def test_a_limb_is_darker_on_the_far_side_of_its_body():
    bone, limb = Capsule(1, (0, 0.2, 0), (0, 0.8, 0), 0.1, 0.1, "#ffffff"), DrawnLimb((1,), (), body=1, side=1)
    near, far = (at(paint(bone, turn=turn, limbs=(limb,)), (0, 0.5, 0))[0] for turn in (-np.pi / 2, np.pi / 2))
    assert far < 0.8 * near


def test_a_bone_is_outlined_where_it_laps_over_the_next():
    bones = [
        Capsule(node, (0, 0.5, 0), (x, 0.5, 0), 0.1, r, "#ffffff") for node, x, r in ((0, -0.8, 0.14), (1, 0.8, 0.07))
    ]
    plain, limb = (paint(*bones, limbs=limbs)[120, 140:180] for limbs in ((), (DrawnLimb((0, 1), (), 0, 0),)))
    assert plain.min() > 140
    assert limb[:20].min() > 140 and limb[20:].min() < 110


def test_a_ring_is_drawn_at_a_joint():
    bone, lens = Capsule(1, (0, 0, 0), (0, 0.8, 0), 0.2, 0.2, "#ffffff"), replace(FRONT, target=(0, 0, 0))
    plain, ringed = (
        paint(bone, lens=lens, limbs=(DrawnLimb((1,), rings, 1, 1),))[120, 143:178] for rings in ((), (1,))
    )
    assert plain.min() > 140
    assert ringed[:17].min() < 110 and ringed[18:].min() < 110


def test_a_figure_throws_its_shadow_where_the_lamp_sends_it():
    image = paint(FLOOR, ball((0.5, 0.5, 0), 0.12, RED), lens=ABOVE, lighting=LAMPLIT)
    shadow, beside, before = (at(image, point, ABOVE)[1] for point in ((2, 0, 0), (2, 0, 0.6), (-0.3, 0, 0)))
    assert shadow < 0.5 * beside
    assert before >= beside


def test_the_floor_is_darkest_just_outside_a_foot_and_not_under_a_lifted_one():
    def floor_beside(height):
        return at(paint(FLOOR, ball((1, height, 0), 0.03, RED), lens=lens), (1.055, 0, 0), lens)[1]

    lens = replace(ABOVE, eye=(1, 2, 0.1))
    bare = at(paint(FLOOR, lens=lens), (1.055, 0, 0), lens)[1]
    assert floor_beside(0.03) < 0.65 * bare
    assert floor_beside(0.4) > 0.75 * bare


@pytest.mark.parametrize("unseen", [False, True])
def test_a_door_blocks_the_lamp_until_it_opens_even_when_it_is_cut_away(unseen):
    door = Box(1, (0, 1, 1), (0.04, 2, 2), RED)
    options = {"lens": ABOVE, "lighting": LAMPLIT, "unseen": frozenset([door] if unseen else [])}
    shut, opened = (paint(FLOOR, door, turn=turn, **options) for turn in (0, -np.pi / 2))
    assert at(shut, (1.5, 0, 0.6), ABOVE)[1] < 0.5 * at(opened, (1.5, 0, 0.6), ABOVE)[1]
    assert is_red(at(shut, (0.02, 1, 0.5), ABOVE)) != unseen


def test_a_frame_does_not_depend_on_the_frames_before_it():
    subject = Subject((FLOOR, Box(1, (0, 0.5, 0.5), (0.04, 1, 1), RED), ball((0.5, 0.3, 0), 0.2, BLUE)), (0,))
    used = Renderer(subject, FRONT, LAMPLIT, pose())
    for turn in (0.5, 2.0, -1.0):
        last = used.frame(pose(turn))
    assert np.array_equal(last, Renderer(subject, FRONT, LAMPLIT, pose(-1.0)).frame(pose(-1.0)))


@pytest.mark.parametrize(("step", "levels"), [(0.3, 3), (0.001, 70)])
def test_a_run_of_frames_leaves_no_trail_and_a_slow_figure_never_falls_behind(step, levels):
    still = Capsule(0, (0.6, 0.1, -0.3), (0.9, 0.3, 0.4), 0.1, 0.05, RED)
    subject = Subject((FLOOR, still, ball((0, 0.4, 0.7), 0.2, BLUE)), (0,))
    renderer, poses = Renderer(subject, FRONT, LAMPLIT, pose()), [pose(step * frame) for frame in range(24)]
    run = np.array(list(renderer.frames(poses)), dtype=int)
    assert np.abs(run - [renderer.frame(each) for each in poses]).max() <= levels
    assert np.abs(run[0] - run[-1]).max() > levels


@pytest.mark.parametrize("source", [sun_at(1.0, 0.7, GREY), Lamp((-1.5, 2, 0.3), GREY, 4)])
def test_leaving_shadows_out_early_does_not_change_the_darkest(source):
    random, grid = np.random.default_rng(3), Grid(320, 240)
    probe_x, probe_y = np.meshgrid((-3.5, -1.5, 1.5, 3.5), (-3.5, -1.5, 1.5, 3.5))
    x, z = grid.centres[0][:, None] + probe_x.ravel(), grid.centres[1][:, None] + probe_y.ravel()
    receivers = Receivers(source, grid)
    receivers.place(np.arange(grid.count), np.dstack([x / 80 - 2, 0 * x, z / 80 - 1.5]).astype(np.float32), x > 0)
    ends = random.uniform((-0.5, 0.1, -0.5), (0.5, 0.7, 0.5), (2, 12, 3))
    radii = random.uniform(0.02, 0.12, (2, 12))

    def darkness(chosen):
        shade = Shade(receivers, radii[:, chosen])
        shade.cast(ends[:, chosen], np.ones(12, dtype=bool)[chosen])
        return np.where(shade.falls[:, None], shade.dark, 0)

    together = darkness(slice(None))
    assert together.max() == 1
    assert np.abs(together - np.max([darkness([one]) for one in range(12)], axis=0)).max() < 0.05


@pytest.mark.parametrize("size", [(64, 64), (70, 66), (202, 114)])
def test_any_even_size_is_drawn_with_the_target_in_its_middle(size):
    image = paint(FLOOR, ball((0, 0.5, 0), 0.3, RED), lens=replace(FRONT, width=size[0], height=size[1]))
    assert image.shape == (size[1], size[0], 3)
    assert is_red(image[size[1] // 2, size[0] // 2])


def test_what_is_behind_the_camera_is_not_drawn():
    assert np.array_equal(paint(ball((0, 0.5, 6), 0.5, RED), Box(0, (0, 0, 9), (1, 1, 1), RED)), paint())


def test_a_camera_may_look_straight_down():
    lens = Lens((0, 4, 0), (0, 0, 0), 28, 64, 64)
    assert is_red(paint(FLOOR, ball((0, 0.5, 0), 0.3, RED), lens=lens, lighting=LAMPLIT)[32, 32])


@pytest.mark.parametrize("target", [(0, 0.5, 0), (3, 2.5, 0), (-9, -1, 4)])
@pytest.mark.parametrize("fov_deg", [5, 28, 110])
def test_no_treetop_is_lost_where_the_backdrop_is_taken_for_sky_or_haze(target, fov_deg, monkeypatch):
    lens, centres = replace(FRONT, target=target, fov_deg=fov_deg), Grid(320, 240).centres
    quick = backdrop.backdrop(lens, SKIES["dusk"], centres)
    monkeypatch.setattr(backdrop, "TREES", (-1e9, 1e9))
    assert np.abs(quick - backdrop.backdrop(lens, SKIES["dusk"], centres)).max() < 1e-3
