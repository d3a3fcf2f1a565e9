import os
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote

import pytest
from playwright.sync_api import Error, sync_playwright

from support.install_tools import chromium_on_path

# Left to itself, Chromium would also compose every page on that emulated GPU, which doubles what a test costs.
SOFTWARE_WEBGL = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-gpu-compositing"]
# Most of what V8 spends on optimising Python goes on inlining, which a short visit never repays.
QUICK_OPTIMISER = "--js-flags=--no-wasm-inlining --wasm-tiering-budget=30000000"
# A browser may ignore `antialias`, and in software it is a third of the drawing.
NO_ANTIALIASING = """{
  const get = HTMLCanvasElement.prototype.getContext;
  HTMLCanvasElement.prototype.getContext = function (kind, options) {
    return get.call(this, kind, { ...options, antialias: false });
  };
}"""


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class QuietServer(ThreadingHTTPServer):
    reachable = True

    def verify_request(self, *_):
        return self.reachable

    def handle_error(self, *_):
        """A browser hangs up on a film whenever it has seen enough."""


class Host(dict):
    """The least that a host offers: no Range and no headers, under a sub-path."""

    def __call__(self, site):
        root = site.parents[1]
        if site not in self:
            self[site] = QuietServer(("127.0.0.1", 0), partial(QuietHandler, directory=root))
            threading.Thread(target=self[site].serve_forever, args=[0.05], daemon=True).start()
        return f"http://127.0.0.1:{self[site].server_port}/{quote(site.relative_to(root).as_posix())}/"


@pytest.fixture(scope="session")
def host():
    """`host(folder)` gives its address, and `host[folder]` is its server."""
    servers = Host()
    yield servers
    for server in servers.values():
        server.shutdown()
        server.server_close()


@pytest.fixture(scope="session")
def site_url(host, example_site):
    return host(example_site)


@pytest.fixture(scope="session")
def chromium():
    with sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(
                executable_path=chromium_on_path(), args=[*SOFTWARE_WEBGL, QUICK_OPTIMISER]
            )
        except Error as error:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no Chromium would start: {error}")
        yield browser
        browser.close()


@pytest.fixture
def visit(chromium, request):
    """Opens pages of the example site, or of the one at `site`. An error or a request outside it fails the test."""
    yield from visits(chromium, request)


@pytest.fixture(scope="module")
def long_visit(chromium, request):
    """The same, for a page that several tests share because it is slow to start."""
    yield from visits(chromium, request)


def visits(chromium, request):
    contexts, faults = [], []

    def open_page(path, width=1280, prepare=None, errors_expected=False, site=None, **options):
        site_url = site or request.getfixturevalue("site_url")
        phone = width < 600
        size = {"width": width, "height": 740 if phone else 900}
        contexts.append(chromium.new_context(viewport=size, has_touch=phone, is_mobile=phone, **options))
        contexts[-1].add_init_script(NO_ANTIALIASING)
        page = contexts[-1].new_page()
        page.set_default_timeout(120_000)
        page.on("request", lambda asked: asked.url.startswith((site_url, "blob:", "data:")) or faults.append(asked.url))
        page.on("pageerror", lambda error: faults.append(str(error)))
        if not errors_expected:
            page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        if prepare:
            prepare(page)
        page.goto(site_url + path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
