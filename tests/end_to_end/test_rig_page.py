import numpy as np

from support.driving.scene_driving import MODEL, picture, settle, wait_until_started


def test_a_character_is_shown_in_3d_on_request_as_given_and_repaired(visit):
    asked = []
    page = visit(
        "rigs/courier_backwards/", prepare=lambda page: page.on("request", lambda each: asked.append(each.url))
    )
    assert not [url for url in asked if ".glb" in url]
    page.click("text=View in 3D")
    wait_until_started(page, MODEL)
    given = picture(page, MODEL)
    with page.expect_response(lambda response: "repaired.glb" in response.url):
        page.select_option(f"{MODEL} [name=file]", label="Repaired")
    settle(page)
    assert (np.abs(picture(page, MODEL) - given) > 40).mean() > 0.003
    assert not [url for url in asked if "pyodide" in url]


def test_the_hold_is_drawn_with_every_measure_beside_its_limit(visit):
    page = visit("rigs/courier_toppled/")
    first = page.locator("#hold img").first
    first.scroll_into_view_if_needed()
    assert first.evaluate("image => image.decode().then(() => image.naturalWidth)") == 720
    assert page.locator("#hold tbody tr").count() == 12
    assert page.locator("#hold tbody tr:has-text('to the grip')").inner_text().split()[-4:] == ["0", "mm", "10", "mm"]


def test_the_repaired_file_is_beside_the_verdict_on_a_phones_first_screen(visit, example_site):
    page = visit("rigs/courier_toppled/", 360)
    link = page.get_by_text("Download the repaired file")
    assert link.bounding_box()["y"] < page.locator(".pair").first.bounding_box()["y"] < 640
    with page.expect_download() as saving:
        link.click()
    assert saving.value.suggested_filename == "courier_toppled-repaired.glb"
    assert saving.value.path().read_bytes() == (example_site / "rigs/courier_toppled/repaired.glb").read_bytes()
    assert page.inner_text("[data-finding=posture] .cure") == "The repaired file mends this."
