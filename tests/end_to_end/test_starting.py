"""How a scene starts, fails to start, and starts again."""

import shutil

from support.driving.scene_driving import CUTOUT, DOG, picture, wait_until_started

LOSE_CONTEXT = """(canvas) => {
  window.losing = canvas.getContext("webgl2").getExtension("WEBGL_lose_context");
  losing.loseContext();
  return new Promise((lost) => canvas.addEventListener("webglcontextlost", lost));
}"""
COUNT_FRAMES = """() => {
  const ask = window.requestAnimationFrame;
  window.framesAsked = 0;
  window.requestAnimationFrame = (step) => { framesAsked += 1; return ask(step); };
}"""


def hold_back(pattern):
    return lambda page: page.route(pattern, lambda route: None)


def test_a_failed_download_is_named_a_retry_works_and_a_lost_context_recovers(visit):
    page = visit(
        "", 360, lambda page: page.route("**/python_stdlib.zip", lambda route: route.abort()), errors_expected=True
    )
    page.click(f"{DOG} [data-action=start]")
    wait_until_started(page, DOG, "failed")
    assert "python_stdlib.zip" in page.inner_text(f"{DOG} .notice")
    page.unroute("**/python_stdlib.zip")
    page.click("text=Try again")
    wait_until_started(page, DOG)

    before = picture(page)
    page.locator(f"{DOG} canvas").evaluate(LOSE_CONTEXT)
    wait_until_started(page, f"{DOG}:not([data-state=ready])", "failed")
    assert "graphics" in page.inner_text(f"{DOG} .notice")
    page.evaluate("losing.restoreContext()")
    page.wait_for_selector(f"{DOG}[data-state=ready]")
    assert abs(picture(page) - before).mean() < 2 < before.std()

    page.evaluate(COUNT_FRAMES)
    page.wait_for_timeout(500)
    assert page.evaluate("framesAsked") == 0


def test_the_first_scene_does_not_wait_for_numpy_and_the_others_can_try_again(visit):
    held = []
    page = visit("scene/", 360, lambda page: page.route("**/numpy.zip", lambda route: held.append(route)), True)
    wait_until_started(page, DOG)
    page.wait_for_selector(f"{CUTOUT} .notice:has-text('Loading NumPy')")
    while not held:
        page.wait_for_timeout(20)
    held[0].abort()
    wait_until_started(page, CUTOUT, "failed")
    assert "numpy.zip" in page.inner_text(f"{CUTOUT} .notice")
    page.unroute("**/numpy.zip")
    page.click(f"{CUTOUT} >> text=Try again")
    wait_until_started(page, CUTOUT)


def test_a_stalled_download_and_a_start_that_hangs_say_so(visit):
    for pattern, reached, words in (
        ("**/python_stdlib.zip", "%", "Could not download"),
        ("**/pyodide.mjs", "Starting", "too long"),
    ):
        page = visit("", prepare=lambda page, pattern=pattern: (page.clock.install(), hold_back(pattern)(page)))
        page.click(f"{DOG} [data-action=start]")
        page.wait_for_selector(f"{DOG} .notice:has-text('{reached}')")
        while page.get_attribute(DOG, "data-state") == "loading":
            page.clock.fast_forward(100_000)
        assert page.is_visible("text=Try again")
        assert words in page.inner_text(f"{DOG} .notice")


def test_without_webgl_the_dog_says_so_and_the_cutout_still_works(visit):
    page = visit(
        "scene/", prepare=lambda page: page.add_init_script("HTMLCanvasElement.prototype.getContext = () => null")
    )
    wait_until_started(page, DOG, "failed")
    assert "WebGL" in page.inner_text(f"{DOG} .notice")
    wait_until_started(page, CUTOUT)


def test_only_a_tab_that_died_while_starting_keeps_the_scene_from_starting_by_itself(visit, site_url):
    first = visit("scene/", prepare=lambda page: page.context.route("**/python_stdlib.zip", lambda route: None))
    first.wait_for_selector(f"{DOG}[data-state=loading]")
    first.reload()
    first.wait_for_selector(f"{DOG}[data-state=loading]")

    second = first.context.new_page()
    second.goto(f"{site_url}scene/")
    second.wait_for_selector(f"{DOG}[data-state=loading]")

    first.close()
    second.wait_for_function("localStorage.length > 0")
    second.evaluate("Storage.prototype.removeItem = () => {}")  # as in a crash, it gets no time to tidy up
    second.reload()
    wait_until_started(second, DOG, "failed")
    assert "memory" in second.inner_text(f"{DOG} .notice")
    second.click(f"{DOG} >> text=Try again")
    second.wait_for_selector(f"{DOG}[data-state=loading]")


def test_a_second_visit_needs_no_host_and_a_rebuilt_site_runs_its_new_code(visit, host, example_site, tmp_path):
    site = shutil.copytree(example_site, tmp_path / "host" / "site", ignore=shutil.ignore_patterns("*.mp4"))
    page = visit("scene/", 360, site=host(site), errors_expected=True)
    wait_until_started(page, DOG)
    page.wait_for_selector("[data-offline=ready]")

    page.context.new_cdp_session(page).send("Network.clearBrowserCache")
    host[site].reachable = False
    page.reload()
    wait_until_started(page, DOG)
    host[site].reachable = True

    shutil.rmtree(next(path for path in (site / "runtime").iterdir() if path.is_dir()))
    version = page.evaluate("JSON.parse(document.getElementById('runtime').textContent).version")
    (site / "scene/index.html").write_text((site / "scene/index.html").read_text().replace(version, "rebuilt"))
    with (site / "js/scenes/performance/view.js").open("a") as script:
        script.write("window.rebuilt = true;")
    address = page.url
    page.goto("about:blank")
    page.goto(address)
    wait_until_started(page, DOG)
    assert page.evaluate("window.rebuilt")
