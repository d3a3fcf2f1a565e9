"""How soon the editor answers an edit of Threshold, against `perform` on this machine.

python tests/benchmarks/editor_speed.py SITE     (SITE is the built examples)

Each edit moves a choice by one frame, with the playhead at that choice's end. Beside the clock's time is that of
the page's thread and the worker's, from Chromium's trace. On a busy machine only the second means anything.
Neither includes the graphics card's work, which is emulated here.
"""

import json
import statistics
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from playwright.sync_api import sync_playwright
from start_speed import SOFTWARE_WEBGL, served

from rigproof.jobs.perform import perform
from rigproof.perform.validation import read_score
from support.driving.editor_driving import performed
from support.install_tools import chromium_on_path

ROUNDS = 3
LATE_S = 26  # the first choice from here on is the late one
EDIT = """([block, key]) => new Promise((resolve) => {
  const editor = document.querySelector("[data-editor]");
  const when = (attribute, test, then) => new MutationObserver((_, watcher) => {
    if (!test(editor.getAttribute(attribute))) return;
    watcher.disconnect();
    then();
  }).observe(editor, {attributeFilter: [attribute]});
  const drawn = new Promise((go) => when("data-performed", (frame) => frame !== "", () => requestAnimationFrame(go)));
  const proved = new Promise((go) => when("data-state", (state) => state === "ready", go));
  const marked = Object.entries({drawn, proved}).map(([name, wait]) => wait.then(() => performance.mark(name)));
  Promise.all(marked).then(() => resolve());
  performance.mark("edited");
  document.querySelector(block).dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true, cancelable: true}));
})"""


def timed(browser, page, choice, key):
    """Seconds until the stage is drawn and until the proofs are shown: each by the clock, and of the processor."""
    block = f'[data-block="choices,{choice}"]'
    page.dispatch_event(block, "click")
    page.wait_for_timeout(1500)
    browser.start_tracing(page=page, categories=["toplevel", "blink.user_timing"])
    page.evaluate(EDIT, [block, key])
    events = json.loads(browser.stop_tracing())["traceEvents"]
    marks = {each["name"]: each for each in events if each["name"] in ("edited", "drawn", "proved")}
    own = [each for each in events if each["pid"] == marks["edited"]["pid"]]
    threads = {
        each["tid"] for each in own if each["name"] == "thread_name" and "DedicatedWorker" in each["args"]["name"]
    }
    threads.add(marks["edited"]["tid"])
    tasks = [each for each in own if each["name"] == "ThreadControllerImpl::RunTask" and each["tid"] in threads]

    def until(name):
        began, ended = marks["edited"]["ts"], marks[name]["ts"]
        within = (each for each in tasks if "tdur" in each and began < each["ts"] + each["dur"] and each["ts"] < ended)
        used = sum(each["tdur"] * min(1, (ended - each["ts"]) / max(each["dur"], 1)) for each in within)
        return (ended - began) / 1e6, used / 1e6

    return until("drawn"), until("proved")


def main(site):
    data = (Path(site) / "films/threshold/source/score.json").read_bytes()
    choices = list(enumerate(read_score(data, "threshold.json").choices))
    early, late = (min((own.at, index) for index, own in choices if own.at > since)[1] for since in (0, LATE_S))
    rows = {"late edit, to the stage": [], "first edit, to the proofs": [], "native perform": []}
    with served(site) as url, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_on_path(), args=SOFTWARE_WEBGL)
        page = browser.new_page(viewport={"width": 360, "height": 740})
        page.set_default_timeout(300_000)
        page.goto(f"{url}editor/#film=threshold")
        performed(page)
        for turn in range(ROUNDS):
            key = ("ArrowRight", "ArrowLeft")[turn % 2]
            rows["late edit, to the stage"].append(timed(browser, page, late, key)[0])
            rows["first edit, to the proofs"].append(timed(browser, page, early, key)[1])
            began = time.perf_counter(), time.process_time()
            perform(read_score(data, "threshold.json"))
            rows["native perform"].append((time.perf_counter() - began[0], time.process_time() - began[1]))
    medians = {name: [statistics.median(column) for column in zip(*row, strict=True)] for name, row in rows.items()}
    for name, (clock, processor) in medians.items():
        print(f"{name:28} {clock:6.3f} s by the clock, {processor:6.3f} s of the processor")
    print(f"whole film: {medians['first edit, to the proofs'][1] / medians['native perform'][1]:.2f}x native")


if __name__ == "__main__":
    main(sys.argv[1])
