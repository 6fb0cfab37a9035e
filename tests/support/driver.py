"""Starts the dashboard on loopback, and does in a browser what a person would."""

import os
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.request import Request, urlopen

from playwright.sync_api import TimeoutError as BrowserTimeout
from playwright.sync_api import expect

from mamcr_core.catalogue.app import MENUS
from mamcr_core.questions.registry import QUESTIONS

PATIENCE_MS = int(os.environ.get("MAMCR_TEST_PATIENCE_MS", 90_000))
PAGES = {question.page.title: MENUS[question.page.menu] for question in QUESTIONS.values()}
CHARTED = (
    "rashomon_set?tab=ranges",
    "enough",
    "effects",
    "stability",
    "one_row",
    "rashomon_set",
    "explainers",
    "explainers?tab=agreement",
    "explainers?tab=merging",
    "stability?tab=epsilon",
    "stability?tab=coverage",
)
expect.set_options(timeout=PATIENCE_MS)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(cache, *arguments, port=None):
    """Runs `mamcr`, and gives its address."""
    port = port or free_port()
    command = [sys.executable, "-c", "from mamcr_core.cli import main; raise SystemExit(main())"]
    server = subprocess.Popen(
        [*command, *arguments, "--port", str(port), "--no-browser"],
        env=os.environ | {"MAMCR_CACHE_DIR": str(cache)},
        stdout=subprocess.DEVNULL,
    )
    try:
        address = f"http://127.0.0.1:{port}"
        _wait_until_up(server, address)
        yield address
    finally:
        server.terminate()
        try:
            server.wait(20)
        except subprocess.TimeoutExpired:
            server.kill()


def _wait_until_up(server, address):
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while server.poll() is None and time.monotonic() < deadline:
        try:
            with urlopen(Request(f"{address}/_stcore/health", headers={"Host": "localhost"}), timeout=5):
                return
        except OSError:
            time.sleep(0.02)
    raise RuntimeError("The dashboard did not start.")


def settle(page):
    """Wait until the page is drawn and nothing runs in the background, and check that it shows no crash."""
    page.wait_for_function(
        """() => {
            const idle = document.querySelector('.stApp[data-test-script-state=notRunning] [data-testid=stSidebar]')
                && !document.querySelector('.stProgress, [data-testid=stSkeleton], [data-stale=true]');
            window.calm = idle ? (window.calm ?? performance.now()) : undefined;
            if (!idle || performance.now() - window.calm < 300) return false;
            window.calm = undefined;
            return true;
        }""",
        polling=30,
        timeout=PATIENCE_MS,
    )
    assert "could not be drawn" not in page.inner_text("body")


def visit(page, address):
    page.set_default_timeout(PATIENCE_MS)
    page.goto(address)
    settle(page)


def go(page, title):
    """Switch page through the navigation, which keeps the session."""
    if PAGES[title]:
        page.get_by_test_id("stHeader").get_by_text(PAGES[title], exact=True).locator("visible=true").first.click()
    page.locator("a[data-testid*=TopNav]:visible").get_by_text(title, exact=True).first.click()
    expect(page).to_have_title(f"{title} · MAMCR")
    settle(page)


def choose(page, label, option):
    box = page.get_by_role("combobox", name=re.compile(re.escape(label)))
    box.scroll_into_view_if_needed()
    wanted, deadline = page.get_by_role("option", name=option, exact=True), time.monotonic() + PATIENCE_MS / 1000
    while True:  # a list that opens while the page still moves closes again
        page.wait_for_timeout(200)
        box.click()
        box.fill(option)
        try:
            return wanted.click(timeout=10_000)
        except BrowserTimeout:
            if time.monotonic() > deadline:
                raise
            box.blur()


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def upload(page, name, content, position=0):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.locator("input[type=file]").nth(position).set_input_files(file)


def download(page, name):
    with page.expect_download() as started:
        press(page, name)
    return started.value.path().read_bytes()


def prepare_upload(page, name, content, target):
    go(page, "Data")
    upload(page, name, content)
    expect(page.get_by_text("Choose the target to go on.")).to_be_visible()
    settle(page)
    choose(page, "Target: the column to predict", target)
    expect(page.get_by_text("It should take")).to_be_visible()
    settle(page)


def keep_linear_models_only(page):
    for name in ("Additive", "Gradient boosting"):
        press(page, name)
        settle(page)


def set_more(page, numbers):
    page.get_by_text("More settings").click()
    for label, number in numbers.items():
        page.get_by_role("textbox", name=label).fill(str(number))
        page.keyboard.press("Enter")
        settle(page)


def set_role(page, row, role):
    """In the Data page's table of columns, which is drawn on a canvas."""
    grid = page.get_by_test_id("stDataFrame").last
    grid.scroll_into_view_if_needed()
    grid.click(position={"x": 20, "y": 52 + 35 * row}, delay=100)
    for key in ("ArrowRight", "ArrowRight", "Enter"):
        page.wait_for_timeout(150)
        page.keyboard.press(key)
    page.get_by_role("option", name=role).click()


def run_upload(page, name, content, target):
    prepare_upload(page, name, content, target)
    press(page, "Run the audit")
    expect(page.get_by_role("heading", level=1)).to_contain_text(name)
    settle(page)


def epsilon_slider(page):
    return page.get_by_test_id("stSidebar").get_by_role("slider")


def whisker_ends(page):
    """Each column's lower and upper bound, as the first screen draws them."""
    cells = page.locator("tr:has([data-story]) [data-ends]")
    cells.first.wait_for(state="attached")
    return [
        float(end) for ends in cells.evaluate_all("all => all.map(it => it.dataset.ends)") for end in ends.split(",")
    ]


def upper_end(page, row):
    """Where the whisker in this row of the chart of ranges ends, from 0."""
    chart = page.locator("[class*=st-key-ranges] .js-plotly-plot")
    chart.scroll_into_view_if_needed()
    x, y = chart.evaluate(
        """(plot, row) => {
            const {xaxis, yaxis} = plot._fullLayout, end = plot.data.find(trace => trace.customdata).x[2 * row + 1];
            return [xaxis._offset + xaxis.l2p(end), yaxis._offset + yaxis.l2p(row)];
        }""",
        row,
    )
    corner = chart.bounding_box()
    return corner["x"] + x, corner["y"] + y


def click_upper_end(page, row):
    place = upper_end(page, row)
    page.mouse.move(*place, steps=3)
    expect(page.locator(".hovertext")).to_contain_text("Highest reliance")
    page.mouse.click(*place)
