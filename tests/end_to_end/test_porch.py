"""From "Your character" to the porch of the Threshold scene."""

import numpy as np

from support.driving.scene_driving import DOG, drag, limb_end, picture, settle, wait_until_started
from support.scores.casts import made

OWN = '[data-scene="character"]'
ONLY_THESE = """new MutationObserver(() => {
  const others = document.querySelectorAll('[data-scene="solvers"], [data-scene="cutout"]');
  for (const other of others) other.dataset.start = "tap";
}).observe(document, {childList: true, subtree: true})"""


def test_one_tap_puts_a_character_on_the_porch_and_nothing_leaves_the_device(visit):
    requests = []

    def prepare(page):
        page.add_init_script(ONLY_THESE)
        page.context.on("request", lambda request: requests.append((request.method, request.url)))

    page = visit("scene/", 360, prepare=prepare, reduced_motion="reduce")
    wait_until_started(page, DOG)
    original = picture(page)
    page.set_input_files(
        f"{OWN} [type=file]", [{"name": "my secret.glb", "mimeType": "", "buffer": made("courier.glb")}]
    )
    page.locator(f"{OWN} .stage").scroll_into_view_if_needed()
    page.wait_for_selector(f"{OWN}[data-showing=pose]:not([data-check=working])")
    page.get_by_role("button", name="Put it on the porch").tap()
    page.wait_for_selector(f"{DOG}[data-dressed=person]")
    assert page.inner_text(f"{DOG} output").startswith("my secret.glb is on the porch")
    assert page.locator(f"{DOG} .stage").bounding_box()["y"] >= 0
    assert page.is_hidden(f"{DOG} [data-action=link]")

    body = page.locator(f"{DOG} [data-target=person_body]")
    stood, standing = limb_end(body), picture(page)
    drag(page, body, (45, 0))
    settle(page)
    assert np.linalg.norm(np.subtract(limb_end(body), stood)) > 0.25
    assert (np.abs(picture(page) - standing) > 20).mean() > 0.01  # the mesh went with its handle

    page.get_by_role("button", name="Original actors").tap()
    page.wait_for_selector(f'{DOG}[data-dressed=""]')
    assert (np.abs(picture(page) - original) > 20).mean() < 0.005
    assert {method for method, _ in requests} == {"GET"}
    assert not [url for _, url in requests if "secret" in url]
