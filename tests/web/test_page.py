"""The page of `examples/web`, served by its own command."""

import re
import subprocess
from collections.abc import Iterator
from urllib.parse import urlsplit

import pytest
from browser import ROOT
from playwright.sync_api import Browser, Page, expect

SERVE = ROOT / "examples/web/serve"
SITE = ROOT / "target/site"
# The same floor as for the program that trains in a terminal.
LEAST_ACCURACY = 0.967
TEST_DIGITS = 359

expect.set_options(timeout=120_000)


@pytest.fixture(scope="module")
def url() -> Iterator[str]:
    with subprocess.Popen([SERVE, "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout and (found := re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline()))
            yield found[0]
        finally:
            server.terminate()


@pytest.fixture
def page(browser: Browser) -> Iterator[Page]:
    with browser.new_page(viewport={"width": 320, "height": 700}) as page:
        yield page


def finish(page: Page) -> list[str]:
    """Lets the run end at full speed, and returns the points of its two curves."""
    page.get_by_label("Slow enough to watch").uncheck()
    expect(page.get_by_role("status")).to_have_text(re.compile("Done|Failed"))
    assert page.locator("#failure").is_hidden(), page.inner_text("#failure")
    return [line.get_attribute("points") or "" for line in page.locator("polyline").all()]


def test_the_module_is_under_one_mebibyte(url: str) -> None:
    size = (SITE / "shapegrad_web_bg.wasm").stat().st_size
    print(f"module: {size} bytes")
    assert size < 2**20


def test_it_trains_to_the_accuracy_and_shows_each_prediction(page: Page, url: str) -> None:
    page.goto(url)
    assert [len(points.split()) for points in finish(page)] == [61, 61]

    tiles = page.locator("#digits li")
    readings = tiles.evaluate_all("(tiles) => tiles.map((tile) => [tile.textContent, tile.dataset.label])")
    correct = sum(guess == label for guess, label in readings)
    print(f"test accuracy: {correct / len(readings):.4f}")
    assert len(readings) == TEST_DIGITS and correct / TEST_DIGITS >= LEAST_ACCURACY
    assert page.inner_text("#accuracy") == f"{correct / TEST_DIGITS:.1%}"

    page.get_by_label("Only mistakes").check()
    assert tiles.filter(visible=True).count() == TEST_DIGITS - correct
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_the_curve_grows_while_a_worker_trains(page: Page, url: str) -> None:
    page.add_init_script("""
        window.lengths = new Set();
        new MutationObserver(() => lengths.add(document.querySelector("polyline")?.points.length ?? 0))
            .observe(document, { childList: true, subtree: true });
    """)
    page.goto(url)
    finish(page)
    assert page.evaluate("[...lengths]") == list(range(62))
    assert len(page.workers) == 1


def test_a_seed_gives_one_run(page: Page, url: str) -> None:
    page.goto(url)
    runs = [finish(page)]
    for seed in ["4294967295", "0"]:
        page.get_by_label("Seed").fill(seed)
        page.get_by_role("button").click()
        runs.append(finish(page))
    assert runs[0] == runs[2] != runs[1]


@pytest.mark.parametrize("seed", ["", "-1", "0.5", "4294967296"])
def test_a_seed_that_would_be_altered_is_refused(page: Page, url: str, seed: str) -> None:
    page.goto(url)
    page.get_by_label("Seed").fill(seed)
    assert page.locator("form:invalid").count() == 1


@pytest.mark.parametrize(
    ("missing", "words"),
    [
        ("shapegrad_web_bg.wasm", "the module did not load"),
        ("shapegrad_web.js", "the worker's scripts did not load"),
        ("curve.js", "the page's scripts did not load"),
    ],
)
def test_a_missing_file_is_reported(page: Page, url: str, missing: str, words: str) -> None:
    page.route(f"**/{missing}", lambda route: route.fulfill(status=404))
    page.goto(url)
    expect(page.get_by_role("alert")).to_contain_text(words)


def test_a_failure_in_training_is_reported_as_text_and_the_next_run_is_sound(page: Page, url: str) -> None:
    broken = (SITE / "shapegrad_web.js").read_text() + "\nTraining.prototype.run_epoch = () => { throw Error('<b>') }"
    page.route("**/shapegrad_web.js", lambda route: route.fulfill(body=broken, content_type="text/javascript"))
    page.goto(url)
    expect(page.get_by_role("alert")).to_have_text("Training stopped: <b>")
    page.unroute_all()
    page.get_by_role("button").click()
    finish(page)


def test_a_port_in_use_is_reported(url: str) -> None:
    second = subprocess.run([SERVE, "--port", str(urlsplit(url).port)], capture_output=True, text=True)
    assert second.returncode == 1 and "choose another with --port" in second.stderr
