"""Headless Chromium, and the module of `src/` inside it."""

import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, Route, sync_playwright

ROOT = Path(__file__).resolve().parents[2]
MODULE = ROOT / "target/web-tests"


@contextmanager
def chromium() -> Iterator[Browser]:
    path = shutil.which("chromium")
    if path is None:
        raise SystemExit("error: chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])


def build_module() -> None:
    subprocess.run([ROOT / "scripts/web-module", "shapegrad-web-tests", MODULE], check=True)


def module_page(browser: Browser) -> Page:
    """A page whose global `library` holds the module's exports. Its requests are answered here, with no server."""

    def answer(route: Route) -> None:
        if name := route.request.url.rpartition("/")[2]:
            route.fulfill(path=MODULE / name, content_type="application/wasm" if name.endswith(".wasm") else None)
        else:
            route.fulfill(body='<link rel="icon" href="data:,">', content_type="text/html")

    page = browser.new_page()
    page.route("**/*", answer)
    page.goto("http://localhost/")
    page.evaluate("async () => { window.library = await import('./shapegrad_web_tests.js'); await library.default() }")
    return page
