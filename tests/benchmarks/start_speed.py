"""Cold start to the Threshold scene's first solve, against a stock Pyodide and NumPy page, in one Chromium.

python tests/benchmarks/start_speed.py [SITE] [--rounds N] [--4g]     (the examples are built if no site is given)

Both pages come from `rigproof serve`, gzipped, on this machine, and each visit has a browser of its own. The stock
page is Pyodide as npm ships it and NumPy's wheel as it is published; it imports NumPy and multiplies two matrices.
"""

import argparse
import shutil
import statistics
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from playwright.sync_api import sync_playwright

from rigproof.publish.runtime import downloads
from rigproof.tools.cache import cache_folder
from rigproof.tools.npm import npm_packages
from support.command_line import rigproof, start, wait_for_line
from support.install_tools import chromium_on_path

MOBILE_4G = {
    "offline": False,
    "latency": 170,
    "downloadThroughput": 9e6 / 8,
    "uploadThroughput": 1.5e6 / 8,
}  # ms, bytes/s
SOFTWARE_WEBGL = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
STOCK_PAGE = """<!doctype html><title>Stock</title><script type="module">
import {{ loadPyodide }} from "./pyodide/pyodide.mjs";
const python = await loadPyodide();
await python.loadPackage(new URL("{wheel}", location.href).href);
python.runPython("import numpy; numpy.eye(3) @ numpy.eye(3)");
window.solvedAt = performance.now();
</script>"""
WATCH = """new MutationObserver(() => {
  const solved = document.querySelector("[data-scene=dog][data-state=ready] [data-residual]");
  if (solved) window.solvedAt ??= performance.now();
}).observe(document, {subtree: true, attributeFilter: ["data-state"]});
performance.setResourceTimingBufferSize(1000)"""
FETCHED = """performance.getEntries().filter((each) => each.responseStart <= solvedAt && each.transferSize)
  .map((each) => [each.name, each.transferSize])"""


def write_stock_page(folder):
    store = cache_folder() / "downloads"
    wheel = downloads.numpy_wheel(store)
    shutil.copytree(npm_packages() / "node_modules" / "pyodide", folder / "pyodide")
    shutil.copy(wheel, folder)
    (folder / "index.html").write_text(STOCK_PAGE.format(wheel=wheel.name))


@contextmanager
def served(folder):
    server = start("serve", folder, "--port", 0)
    try:
        yield wait_for_line(server, "Serving").split(" at ")[1].split()[0]
    finally:
        server.terminate()


def visit(page, url):
    page.goto(url)
    page.wait_for_function("window.solvedAt", polling=500, timeout=300_000)
    return page.evaluate("solvedAt") / 1000, dict(page.evaluate(FETCHED))


@contextmanager
def fresh_page(playwright, throttled):
    with tempfile.TemporaryDirectory() as profile:
        browser = playwright.chromium.launch_persistent_context(
            profile, executable_path=chromium_on_path(), args=SOFTWARE_WEBGL, viewport={"width": 360, "height": 740}
        )
        browser.add_init_script(WATCH)
        if throttled:
            network = browser.new_cdp_session(browser.pages[0])
            network.send("Network.enable")
            network.send("Network.emulateNetworkConditions", MOBILE_4G)
        yield browser.pages[0]
        browser.close()


def read_options():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("site", nargs="?", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--4g", dest="throttled", action="store_true", help="at 9 Mbit/s, with a round trip of 170 ms")
    return parser.parse_args()


def main():
    options = read_options()
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        site = options.site or Path(scratch, "site")
        if not options.site:
            rigproof("build", "-o", site)
        write_stock_page(Path(scratch, "stock"))
        seconds = {"stock": [], "ours": [], "ours, again": []}
        with served(site) as ours, served(Path(scratch, "stock")) as stock:
            for _ in range(options.rounds):
                with fresh_page(playwright, options.throttled) as page:
                    theirs, whole = visit(page, stock)
                with fresh_page(playwright, options.throttled) as page:
                    cold, fetched = visit(page, f"{ours}scene/")
                    page.wait_for_selector("[data-offline=ready]")
                    warm, again = visit(page, f"{ours}scene/index.html")
                seconds["stock"].append(theirs)
                seconds["ours"].append(cold)
                seconds["ours, again"].append(warm)
    for name, times in seconds.items():
        ratio = statistics.median(times) / statistics.median(seconds["stock"])
        print(f"{name:12} {statistics.median(times):5.2f} s  {ratio:.2f}x  ({min(times):.2f} to {max(times):.2f})")
    print(f"the stock page fetches {sum(whole.values()) / 1e6:.2f} MB")
    print(f"fetched before the first solve: {sum(fetched.values()) / 1e6:.2f} MB")
    print(
        f"runtime fetched on the second visit: {sum(size for url, size in again.items() if '/runtime/' in url)} bytes"
    )


if __name__ == "__main__":
    main()
