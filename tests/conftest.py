import os
import shutil
from collections import defaultdict
from itertools import count

import pytest

CHROMIUM_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def pytest_addoption(parser):
    parser.addoption("--sweep", action="store_true", help="run every case of the tests that are marked `usually`")


def unusual(items):
    """Gives the cases that their test's mark `usually` does not pick. It picks them by their positions."""
    positions = defaultdict(count)
    marked = ((item, mark) for item in items for mark in item.iter_markers("usually"))
    return {item for item, mark in marked if next(positions[item.function]) not in mark.args}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """Keeps each file on one worker, for its shared audits, and all the browser's on one, for their server."""
    waiting = set() if config.getoption("sweep") else unusual(items)
    config.hook.pytest_deselected(items=list(waiting))
    items[:] = (item for item in items if item not in waiting)
    for item in items:
        is_browser = item.path.parent.name == "browser"
        item.add_marker(
            pytest.mark.xdist_group("browser" if is_browser else f"{item.path.parent.name}-{item.path.stem}")
        )
    items.sort(key=lambda item: item.path.parent.name not in ("browser", "audits"))  # the longest first


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MAMCR_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        # Under xdist, each worker's folder lies in one that they share.
        base = tmp_path_factory.getbasetemp()
        patch.setenv("MAMCR_TEST_AUDITS", str(base.parent if "PYTEST_XDIST_WORKER" in os.environ else base))
        yield


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("There is no Chromium on PATH.")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    context = browser.new_context(viewport={"width": 1280, "height": 720})
    yield context.new_page()
    context.close()
