"""A drag step of the Threshold scene in Chromium against the same step in native Python, and what a long drag keeps.

    python tests/benchmarks/drag_speed.py [SITE [PERSON DOG]]

SITE is a built site, `_site` by default. A step is one drag, one step of both actors and the door, and the hand-over
of the frame. The two sides take turns, so that they meet the same load.

With the character files PERSON and DOG, it compares a step of those two on the porch with one of the built-in bodies.
"""

import json
import math
import sys
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1]))
from rigproof.browser.character.porch_jobs import guest
from rigproof.browser.performance.driver import Driver
from support.driving.scene_driving import DOG, centre, wait_until_started
from support.driving.uploads import upload_from_disk
from support.install_tools import chromium_on_path

SOFTWARE_WEBGL = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
ROUNDS, STEPS_A_TARGET = 2, 120
LONG_DRAG, WARM_UP = 10_000, 1_000
LONG_DRAGS = 3  # compiled code and caches fill once, and a leak would show in each
CIRCLES = {  # the middle and the half-axes of each target's path
    "left_fore": ((1.7, 0.2, 0.1), (0.1, 0.15, 0.3)),
    "left_hand": ((0.0, 1.1, 0.0), (0.3, 0.1, 0.0)),
    "gaze": ((1.5, 0.8, 0.6), (0.5, 0.4, 0.0)),
    "body": ((2.8, 0.5, 0.0), (0.8, 0.0, 0.6)),
    "person_body": ((1.2, 1.2, 0.0), (0.4, 0.0, 0.5)),
}

IN_THE_PAGE = Path(__file__).with_suffix(".js")


class NativeView:
    """Takes the frame as the page does: one copy."""

    def build(self, _, length):
        self.floats = np.zeros(length, dtype=np.float32)
        return self

    def assign(self, numbers):
        self.floats[:] = memoryview(numbers)


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


def path_of(name):
    (x, y, z), (across, up, deep) = CIRCLES[name]
    turns = (math.tau * step / STEPS_A_TARGET for step in range(STEPS_A_TARGET))
    return [(name, x + across * math.cos(turn), y + up * math.sin(turn), z + deep * math.sin(turn)) for turn in turns]


def native_steps(driver, drags):
    times = []
    for drag in drags:
        began = time.perf_counter()
        driver.drag(*drag)
        driver.tick(1 / 60)
        times.append(1000 * (time.perf_counter() - began))
    return times


def time_steps(page, device, site):
    score = json.dumps(json.loads((site / "scene/live/set.json").read_bytes())["score"])
    bookmark, view = (site / "scene/live/0.json").read_text(), NativeView()
    driver = Driver(view, score, bookmark, 0)
    for key in ("plain", "throttled"):
        page.evaluate("(given) => bench.open(...given)", [key, score, bookmark])
    times = {"native": [], "plain": [], "throttled": []}
    for drags in [path_of(name) for name in CIRCLES] * (ROUNDS + 1):
        times["native"] += native_steps(driver, drags)
        for key, rate in (("plain", 1), ("throttled", 4)):
            device.send("Emulation.setCPUThrottlingRate", {"rate": rate})
            times[key] += page.evaluate("(given) => bench.steps(...given)", [key, drags])
        device.send("Emulation.setCPUThrottlingRate", {"rate": 1})
    apart = np.abs(page.evaluate("bench.floats('plain')") - view.floats).max()
    assert apart < 1e-4, f"the two did not take the same steps: their last frames are {apart} apart"
    return {key: np.array(own[len(CIRCLES) * STEPS_A_TARGET :]) for key, own in times.items()}  # the first round warms


def compare_cast(page, site, models):
    """In the browser, the two scenes taking turns."""
    score = json.dumps(json.loads((site / "scene/live/set.json").read_bytes())["score"])
    guests = [guest(upload_from_disk(path), path.name) for path in models]
    cast = json.dumps({own["body"]: {"casting": own["casting"], "guest": True} for own in guests})
    times = {"built-in": [], "cast": []}
    for key, own in zip(times, ("{}", cast), strict=True):
        page.evaluate("(given) => bench.open(...given)", [key, score, (site / "scene/live/0.json").read_text(), own])
    for drags in [path_of(name) for name in CIRCLES] * (ROUNDS + 1):
        for key, own in times.items():
            own += page.evaluate("(given) => bench.steps(...given)", [key, drags])
    plain, dressed = (own[len(CIRCLES) * STEPS_A_TARGET :] for own in times.values())
    report("Step with the built-in bodies", plain)
    report("Step with the cast", dressed)
    ratio, slow = np.median(dressed) / np.median(plain), np.percentile(dressed, 95) / (1000 / 60)
    print(f"Cast over built-in: {ratio:.2f}x (at most 2x). 95th percentile: {slow:.0%} of a 60 Hz frame.")


def heaps(page, device):
    python = page.evaluate("bench.pythonHeap()")
    for _ in range(3):
        device.send("HeapProfiler.collectGarbage")
    return python | {"JavaScript heap in use": device.send("Runtime.getHeapUsage")["usedSize"]}


def long_drag(page, device):
    """Through the page's own handle, clock and drawing code. Only WebGL's draw calls are left out."""
    page.mouse.move(*centre(page.locator(f"{DOG} [data-target=body]")))
    page.evaluate("bench.takeOverFrames()")
    page.mouse.down()
    page.evaluate("(steps) => bench.dragRound(steps)", WARM_UP)
    frames, sizes = [], [heaps(page, device)]
    for _ in range(LONG_DRAGS):
        frames += page.evaluate("(steps) => bench.dragRound(steps)", LONG_DRAG)
        sizes.append(heaps(page, device))
    return np.array(frames), sizes


def report(label, times):
    print(f"{label:44} median {np.median(times):5.2f} ms   95th percentile {np.percentile(times, 95):5.2f} ms")


def main(site, *models):
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=site))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_on_path(), args=SOFTWARE_WEBGL)
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        page.set_default_timeout(300_000)
        page.add_init_script(path=IN_THE_PAGE)
        page.goto(f"http://127.0.0.1:{server.server_port}/scene/")
        wait_until_started(page, DOG)
        if models:
            compare_cast(page, site, models)
            return
        device = page.context.new_cdp_session(page)
        times = time_steps(page, device, site)
        frames, sizes = long_drag(page, device)
        print(f"Chromium {browser.version}, Python {sys.version.split()[0]}, {len(times['native'])} steps")
        browser.close()
    report("Native step", times["native"])
    report("Step in the browser", times["plain"])
    report("The same with the CPU throttled 4x", times["throttled"])
    report("A whole frame's script, without draw calls", frames)
    ratio, slow = np.median(times["plain"]) / np.median(times["native"]), np.percentile(times["plain"], 95)
    print(
        f"Browser over native: {ratio:.2f}x (at most 4x). 95th percentile: {slow / (1000 / 60):.0%} of a 60 Hz frame."
    )
    for name, size in sizes[0].items():
        changes = ", ".join(f"{change:+,}" for change in np.diff([each[name] for each in sizes]))
        print(f"{name:28} {size:12,} bytes, then with each {LONG_DRAG:,} steps {changes}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:] or ["_site"]))
