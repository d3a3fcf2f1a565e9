"""The scenes, the editor, the review room and notes in Firefox or WebKitGTK, which the test suite does not drive.

xvfb-run -s "-screen 0 1400x1000x24" python tests/benchmarks/other_browsers.py firefox|webkit SITE [STEP...]

SITE is the built examples. It needs selenium, and geckodriver or WebKitWebDriver on PATH. Each step prints what it saw,
and leaves a screenshot in the working folder.
"""

import base64
import io
import math
import random
import shutil
import sys
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import av
import numpy as np
from PIL import Image
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from support.command_line import start, wait_for_line

FILM = "films/threshold/"
WATCH_ERRORS = """window.errors = [];
addEventListener("error", (event) => errors.push(event.message));
addEventListener("unhandledrejection", (event) => errors.push(String(event.reason)));"""
SHOWN = """const video = document.querySelector("video");
const canvas = Object.assign(document.createElement("canvas"), { width: video.videoWidth, height: video.videoHeight });
canvas.getContext("2d").drawImage(video, 0, 0);
return canvas.toDataURL().split(",")[1]"""
SETTLED = """const video = document.querySelector("video");
const { frame, fps } = document.querySelector("[data-timeline]").dataset;
return video.readyState >= 2 && !video.seeking && Math.floor(video.currentTime * fps) === Number(frame)"""


class Visit:
    def __init__(self, driver, site):
        self.driver, self.site = driver, site

    def open(self, url):
        self.driver.get("about:blank")
        self.driver.get(url)
        self.run(WATCH_ERRORS)

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def until(self, test, seconds=120):
        return WebDriverWait(self.driver, seconds, 0.2).until(lambda _: test())

    def find(self, selector):
        found = self.until(lambda: self.driver.find_elements("css selector", selector))[0]
        self.run("arguments[0].scrollIntoView({block: 'center', behavior: 'instant'})", found)
        return found

    def frame(self):
        return int(self.run("return document.querySelector('[data-timeline]').dataset.frame"))

    def started(self, kind):
        scene = f"[data-scene={kind}]"
        self.find(f"{scene} .stage")
        state = self.find(f"{scene}:is([data-state=ready], [data-state=failed])")
        assert state.get_attribute("data-state") == "ready", state.text
        return scene

    def lift(self, selector):
        """By the mouse, then by a key."""
        handle = self.find(selector)

        def end():
            return [float(each) for each in handle.get_attribute("data-end").split(",")]

        places = [end()]
        drag = ActionChains(self.driver).click_and_hold(handle).move_by_offset(0, -10).move_by_offset(0, -15).release()
        for move in (drag.perform, partial(handle.send_keys, Keys.ARROW_UP)):
            move()
            self.until(lambda: math.dist(end(), places[-1]) > 0.005, 20)
            places.append(end())
        return f"moved {math.dist(places[0], places[-1]):.3g}, residual {handle.get_attribute('data-residual')}"


def scene(visit, url):
    visit.open(f"{url}scene/")
    return visit.lift(f"{visit.started('dog')} [data-target=left_fore]")


def solvers(visit, url):
    visit.open(f"{url}scene/#solvers")
    return visit.lift(f"{visit.started('solvers')} [data-target]")


def character(visit, url):
    visit.open(f"{url}scene/#character")
    root = visit.started("character")
    visit.find(f"{root} [type=file]").send_keys(str(visit.site / "rigs/courier_toppled/model.glb"))
    visit.find(f"{root}[data-check=done][data-verdict=fixable]")
    visit.find(f"{root} [data-repair='']").click()
    visit.find(f"{root}[data-check=done][data-verdict=pass]")
    return "repaired, " + visit.lift(f"{root} [data-target=leftFoot]")


def cutout(visit, url):
    visit.open(f"{url}scene/#cutout")
    return visit.lift(f"{visit.started('cutout')} [data-target=left_hand]")


def frame_link(visit, url):
    visit.open(f"{url}{FILM}#frame=700")
    visit.until(lambda: visit.frame() == 700)
    visit.find("a[href*='scene/#']").click()
    height = float(visit.find(f"{visit.started('dog')} [data-target=body]").get_attribute("data-end").split(",")[1])
    assert height < 0.35, f"the dog should be lying down, and is at {height} m"
    return f"the dog lies, at {height:.2f} m"


def play(visit, url, path=FILM):
    visit.open(url + path)
    visit.find("[data-action=play]").click()
    visit.until(lambda: visit.frame() > 20, 30)
    return f"played to frame {visit.frame()}"


def seek(visit, url):
    """The picture must be nearer to its own frame than to either neighbour, where those differ enough to tell."""
    with av.open(visit.site / FILM / "film.mp4") as film:
        frames = [np.asarray(frame.to_image().convert("L"))[::2, ::2].copy() for frame in film.decode(video=0)]
    moving = [n for n in range(1, len(frames) - 1) if np.mean(abs(frames[n] - frames[n + 1].astype(int)) > 20) > 0.002]
    first, *others = random.Random(1).sample(moving, 20)
    visit.open(f"{url}{FILM}#frame={first}")

    def shows(wanted):
        shown = np.asarray(Image.open(io.BytesIO(base64.b64decode(visit.run(SHOWN)))).convert("L"), float)[::2, ::2]
        before, own, after = (np.std(frames[wanted + step] - shown) for step in (-1, 0, 1))
        return own < 0.8 * min(before, after)

    for wanted in (first, *others):
        visit.run(f"location.hash = 'frame={wanted}'")
        visit.until(lambda wanted=wanted: visit.frame() == wanted and visit.run(SETTLED), 30)
        visit.until(partial(shows, wanted), 10)
    return "20 of 20 links show their frame"


def notes(visit, url):
    visit.open(f"{url}{FILM}#frame=300")
    visit.find("[data-notes] [name=text]").send_keys("<b>Lands early</b>")
    visit.find("[data-notes] [data-action=add]").click()
    visit.open(url + FILM)
    assert visit.find(".note [data-field=text]").text == "<b>Lands early</b>"
    visit.find(".note [data-field=where]").click()
    visit.until(lambda: visit.frame() == 300, 10)
    return "a note outlives a reload, and leads to its frame"


def clip(visit, url):
    return play(visit, url, f"clips/{min(visit.site.glob('clips/*/index.html')).parent.name}/")


def editor(visit, url):
    """A drag, a menu, a block, typing, a cast character and a reload."""

    def performed(choices):
        visit.find(f"[data-editor][data-state=ready][data-choices='{choices}']")

    def pull(selector, *by):
        moves = ActionChains(visit.driver).click_and_hold(visit.find(selector))
        moves.move_by_offset(*by).move_by_offset(*by).release().perform()

    def text():
        return visit.find(".cm-content").text

    def start():
        visit.open(f"{url}editor/")
        visit.until(lambda: visit.run("return document.querySelector('[data-editor][data-state=ready]')"), 300)

    start()
    pull("[data-target=person_body]", -20, 10)
    performed(1)
    visit.find("[data-target=body]").click()
    visit.find("[data-do=sit]").click()
    performed(2)
    before = text()
    pull("[data-block='choices,1']", 15, 0)
    visit.until(lambda: text() != before)
    visit.find("[data-action=close]").click()
    visit.find(".cm-content").send_keys("?")
    visit.find("[data-editor][data-state=broken] .cm-lintRange")
    visit.find("[data-action=undo]").click()
    visit.find("[data-open-score]").send_keys(str(visit.site / "rigs/courier/model.glb"))
    visit.find("[data-editor][data-state=ready] [data-dressed=model]")
    before = text()
    assert not visit.run("return window.errors"), visit.run("return window.errors")
    start()
    visit.find("[data-dressed=model]")
    assert text() == before and '"do": "walk"' in before, before
    return f"two choices and a cast character outlive a reload; proofs: {visit.find('[data-action=proofs]').text}"


@contextmanager
def host_with_range(site):
    server = start("serve", site, "--port", 0)
    try:
        yield wait_for_line(server, "Serving").split(" at ")[1].split()[0]
    finally:
        server.terminate()


@contextmanager
def plain_host(site):
    quiet = type("Quiet", (SimpleHTTPRequestHandler,), {"log_message": lambda *_: None})
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(quiet, directory=site)) as server:
        server.handle_error = lambda *_: None  # a browser hangs up on a film whenever it has seen enough
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def open_browser(name):
    if name == "firefox":
        options = webdriver.FirefoxOptions()
        options.binary_location = shutil.which("firefox") or shutil.which("firefox-esr")
        options.set_preference("webgl.force-enabled", value=True)
        return webdriver.Firefox(options, webdriver.FirefoxService(shutil.which("geckodriver")))
    options = webdriver.WebKitGTKOptions()
    options.binary_location = str(next(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser")))
    options.add_argument("--automation")
    return webdriver.WebKitGTK(options, webdriver.WebKitGTKService(shutil.which("WebKitWebDriver")))


def main(browser, folder, *only):
    site, failed = Path(folder).resolve(), False
    with host_with_range(site) as ranged, plain_host(site) as plain, open_browser(browser) as driver:
        print(browser, driver.capabilities["browserVersion"])
        driver.set_window_size(1280, 960)
        visit = Visit(driver, site)
        steps = [
            (step, ranged, "")
            for step in (scene, solvers, character, cutout, frame_link, play, seek, notes, clip, editor)
        ]
        for step, url, suffix in [*steps, (play, plain, "_without_range"), (seek, plain, "_without_range")]:
            name = step.__name__ + suffix
            if only and name not in only:
                continue
            try:
                seen = step(visit, url)
                assert not visit.run("return window.errors"), visit.run("return window.errors")
            except Exception as error:
                seen, failed = f"FAILED: {type(error).__name__} {str(error)[:300].strip()}", True
            print(f"{name:20} {seen}", flush=True)
            driver.save_screenshot(f"{browser}-{name}.png")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
