import json
import random

import pytest

from support.command_line import start, wait_for_line
from support.driving.room_driving import frame_of, luma_digests, picture_digest, place_of, press, touch, view_of

FILM = "films/threshold/"
RECORD_FRAMES = """() => {
  const timeline = document.querySelector("[data-timeline]");
  window.seen = [];
  new MutationObserver(() => seen.push(Number(timeline.dataset.frame))).observe(timeline, {
    attributeFilter: ["data-frame"],
  });
}"""


@pytest.fixture(scope="module")
def decoded(example_site):
    return luma_digests(example_site / FILM / "film.mp4")


@pytest.fixture(scope="module")
def data(example_site):
    return {path.stem: json.loads(path.read_bytes()) for path in (example_site / FILM / "data").glob("*.json")}


def test_fifty_random_scrubs_show_exactly_their_frames_on_a_host_without_range(visit, decoded):
    frames = random.Random(1).sample(range(1, len(decoded) - 1), 50)
    assert sum(decoded[frame] not in (decoded[frame - 1], decoded[frame + 1]) for frame in frames) >= 45
    page = visit(FILM, 600)
    (left, y), (next_left, _) = place_of(page, 0), place_of(page, 1)
    page.mouse.move(left, y)
    page.mouse.down()
    for frame in frames:
        page.mouse.move(left + frame * (next_left - left), y, steps=2)  # the second comes during the first one's seek
        assert (picture_digest(page), frame_of(page)) == (decoded[frame], frame)
    page.mouse.up()
    page.wait_for_url(f"**#frame={frames[-1]}")
    for key, frame in (("End", len(decoded) - 1), ("Home", 0)):
        press(page, key)
        assert (picture_digest(page), frame_of(page)) == (decoded[frame], frame)


def test_seeks_made_before_the_film_has_loaded_are_kept(visit, decoded):
    held, asked = [], []

    def hold_the_film(page):
        page.route("**/film.mp4*", lambda route: held.append(route))
        page.on("request", lambda request: asked.append(request.url))

    page = visit(f"{FILM}#frame=400", prepare=hold_the_film)
    press(page, "ArrowRight", "Shift+ArrowRight")
    assert (frame_of(page), page.inner_text(".film-state")) == (425, "Loading the film…")
    held[0].continue_()
    assert picture_digest(page) == decoded[425]
    page.wait_for_selector(".film-state:empty", state="attached")
    assert not [address for address in asked if "/runtime/" in address]


def test_a_host_with_range_is_sought_without_a_copy(visit, example_site, decoded):
    with start("serve", example_site, "--port", 0) as server:
        try:
            address = "http://" + wait_for_line(server, "http://").split("http://")[1].split()[0]
            page = visit(f"{FILM}#frame=601", site=address)
            assert picture_digest(page) == decoded[601]
            page.evaluate("location.hash = 'frame=97'")
            page.wait_for_selector('[data-frame="97"]')
            assert picture_digest(page) == decoded[97]
            assert page.evaluate("document.querySelector('video').currentSrc").startswith("http")
            page.close()
        finally:
            server.terminate()


def test_a_film_that_cannot_be_had_says_so_and_the_timeline_still_works(visit):
    page = visit(FILM, prepare=lambda page: page.route("**/film.mp4*", lambda r: r.abort()), errors_expected=True)
    page.wait_for_selector(".film-state:has-text('could not be loaded')")
    press(page, "ArrowRight")
    assert frame_of(page) == 1


def test_a_seek_that_fails_is_admitted_and_the_film_still_plays(visit):
    def promise_ranges(route):
        if route.request.headers.get("range") == "bytes=0-1":
            route.fulfill(status=206, body="..")
        else:
            route.continue_()

    page = visit(f"{FILM}#frame=700", prepare=lambda page: page.route("**/film.mp4*", promise_ranges))
    page.wait_for_selector(".film-state:has-text('cannot seek')")
    page.click("[data-action=play]")
    page.wait_for_function("document.querySelector('video').currentTime > 0.2")
    page.wait_for_function("document.querySelector('[data-timeline]').dataset.frame < 700")


def test_steps_and_taps_go_to_contacts_findings_and_notes(visit, data):
    page = visit(f"{FILM}#frame=360")
    contacts = [event["frame"] for event in data["contacts"]["events"] if event["frame"] > 360]
    page.click("[aria-label^='Next contact']")
    assert frame_of(page) == contacts[0]
    press(page, ".", ",")
    assert frame_of(page) == contacts[0]

    worst = {each["id"]: each["frame"] for each in data["assertions"]["findings"] if each["frame"] is not None}
    x, y = place_of(page, worst["penetration"], "findings")
    page.mouse.click(x + 4, y)
    assert frame_of(page) == worst["penetration"]
    assert page.inner_text(".room-says").startswith("Penetration, pass")
    press(page, "[", "]")
    assert frame_of(page) == worst["penetration"]
    page.click("[data-finding=falls_short] h3")
    frame = worst["falls_short"]
    assert frame_of(page) == frame
    assert page.get_attribute(".to-scene", "href").endswith(f"/scene/#film=threshold&frame={frame}")
    hand = next(chain for chain in data["residuals"]["chains"] if chain["part"] == "right_hand")
    assert f"{hand['residual_m'][frame]:.2f}\u00a0m" in page.inner_text(".inspector tr:has-text('right hand')")
    assert page.locator(".inspector .over").count() == 0  # it is meant to fall short

    page.click(".notes textarea")
    page.keyboard.type("jkl io ]")
    press(page, "ArrowLeft")
    assert (frame_of(page), page.input_value(".notes textarea")) == (frame, "jkl io ]")
    page.click("[data-action=add]")
    page.mouse.click(*place_of(page, 700))
    page.mouse.click(*place_of(page, frame + 3, "notes"))
    assert frame_of(page) == frame
    assert "jkl io" in page.evaluate("document.activeElement.textContent")


def test_playing_loops_a_range_either_way_and_stops_on_an_exact_frame(visit, decoded):
    page = visit(f"{FILM}#frame=380")
    press(page, "i", *["ArrowRight"] * 5, "o")
    page.evaluate(RECORD_FRAMES)
    for key, way in (("l", 1), ("j", -1)):
        press(page, key)
        page.evaluate("seen.length = 0")
        page.wait_for_function(
            "(way) => seen.filter((frame, n) => way * (frame - seen[n - 1]) < 0).length > 1", arg=way
        )
        press(page, "k")
        assert set(page.evaluate("seen")) <= set(range(380, 386))
        assert picture_digest(page) == decoded[frame_of(page)]
    page.click("[data-action=clear]")
    page.click("[data-action=slow]")
    press(page, "Space")
    page.wait_for_function("seen.at(-1) > 386")
    assert page.evaluate("document.querySelector('video').playbackRate") == 0.25
    press(page, "Space")
    assert picture_digest(page) == decoded[frame_of(page)]
    press(page, "s", "End", "ArrowLeft", "ArrowLeft", "Space")
    page.wait_for_selector(f'[data-frame="{len(decoded) - 1}"] [data-action=play]:text("Play")')

    x, y = place_of(page, 200)
    page.mouse.move(x, y)
    page.mouse.wheel(0, -480)
    page.wait_for_selector(f'[data-view-span="{len(decoded) // 4}"]')
    assert place_of(page, 200)[0] == pytest.approx(x, abs=4)
    start_before = view_of(page)[0]
    page.click("[data-action=later]")
    assert view_of(page)[0] == pytest.approx(start_before + len(decoded) / 8)
    press(page, "Home")
    assert view_of(page) == [0, len(decoded) / 4]


def test_a_phone_has_the_picture_and_every_lane_on_one_screen_and_scrubs_and_pinches(visit, decoded):
    page = visit(FILM, 360)
    page.set_viewport_size({"width": 360, "height": 640})
    lanes, whole = page.locator(".lanes").bounding_box(), page.locator("[data-timeline]").bounding_box()
    assert lanes["y"] + lanes["height"] <= 640
    page.eval_on_selector("[data-action=more]", "button => button.click()")
    sizes = page.eval_on_selector_all(
        ".timeline button, .chips button", "all => all.flatMap((each) => [each.offsetWidth, each.offsetHeight])"
    )
    assert min(sizes) >= 44
    y = whole["y"] + whole["height"] / 2
    touch(page, *([(x, y)] for x in (40, 80, 160, place_of(page, 500)[0])))
    page.wait_for_url("**#frame=*")
    frame = frame_of(page)
    assert frame == pytest.approx(500, abs=3)
    assert picture_digest(page) == decoded[frame]
    touch(page, *([(200 - apart, y), (200 + apart, y)] for apart in (25, 50, 75, 100)))
    page.wait_for_function("document.querySelector('[data-timeline]').dataset.viewSpan < 200")
    assert frame_of(page) == frame


def test_without_scripts_the_film_has_controls_and_the_timeline_is_text(visit, data):
    page = visit(FILM, 360, java_script_enabled=False)
    assert page.get_attribute("video", "controls") is not None
    assert not page.is_visible("[data-action=play]")
    page.click(".timeline-text summary")
    text = page.inner_text(".timeline-text")
    cue, lift = data["trace"]["cues"][2], next(each for each in data["contacts"]["events"] if each["state"] == "lift")
    assert f"{cue['label']}: seen {cue['onset_s']:.2f} s, due {cue['at_s']:.2f} s" in text
    assert f"0 to {lift['frame'] - 1} planted" in text
    assert all(words in text for words in ("door angle", "resists", "slip, limit 1 mm", "shot B", "Come here!"))
