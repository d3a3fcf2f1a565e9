import os
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote

import pytest
from playwright.sync_api import Error, sync_playwright

from install_tools import chromium_on_path

SOFTWARE_WEBGL = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class QuietServer(ThreadingHTTPServer):
    def handle_error(self, *_):
        """A browser hangs up on a film whenever it has seen enough."""


@pytest.fixture(scope="session")
def site_url(example_site):
    """The least that a host offers: `python -m http.server`, with no Range and no headers, under a sub-path."""
    root = example_site.parents[1]
    with QuietServer(("127.0.0.1", 0), partial(QuietHandler, directory=root)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{quote(example_site.relative_to(root).as_posix())}/"
        server.shutdown()


@pytest.fixture(scope="session")
def chromium():
    with sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(executable_path=chromium_on_path(), args=SOFTWARE_WEBGL)
        except Error as error:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no Chromium would start: {error}")
        yield browser
        browser.close()


@pytest.fixture
def visit(chromium, site_url):
    """Opens pages. The test fails if one logs an error or asks for anything outside the site."""
    contexts, faults = [], []

    def open_page(path, width=1280, prepare=None, errors_expected=False, **options):
        phone = width < 600
        size = {"width": width, "height": 740 if phone else 900}
        contexts.append(chromium.new_context(viewport=size, has_touch=phone, is_mobile=phone, **options))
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
