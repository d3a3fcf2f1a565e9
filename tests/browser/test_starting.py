from scene_driving import CUTOUT, DOG, wait_until_started


def test_a_failed_download_is_named_and_a_retry_works(visit):
    page = visit("", prepare=lambda page: page.route("**/numpy.zip", lambda route: route.abort()), errors_expected=True)
    page.click(f"{DOG} [data-action=start]")
    wait_until_started(page, DOG, "failed")
    assert "numpy.zip" in page.inner_text(f"{DOG} .notice")
    page.unroute("**/numpy.zip")
    page.click("text=Try again")
    wait_until_started(page, DOG)


def test_without_webgl_the_dog_says_so_and_the_cutout_still_works(visit):
    page = visit(
        "scene/", prepare=lambda page: page.add_init_script("HTMLCanvasElement.prototype.getContext = () => null")
    )
    wait_until_started(page, DOG, "failed")
    assert "WebGL" in page.inner_text(f"{DOG} .notice")
    wait_until_started(page, CUTOUT)
