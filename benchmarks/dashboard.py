"""The dashboard's waiting times, in a real browser: `python benchmarks/dashboard.py`.

A start runs from the `mamcr` command to the drawn first screen, with the browser already open. The first finds no
compiled code, no results and nothing in the browser's cache; later ones find all three.
A redraw runs from the key press to the last change that it makes to the page.
"""

import argparse
import os
import re
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import BrowserContext, Locator, Page, sync_playwright
from timing import compile_bytecode

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from conftest import CHROMIUM_FLAGS
from support import driver

OVERVIEW_SHOWN = "document.querySelector('.mamcr-whisker')?.checkVisibility()"
# Runs in the page, so that the time is the browser's own.
STOPWATCH = """() => {
    window.redraw = new Promise(resolve => addEventListener('keydown', event => {
        const changes = {subtree: true, childList: true, characterData: true};
        let last = event.timeStamp, quiet;
        const wait = () => quiet = setTimeout(() => (watcher.disconnect(), resolve(last - event.timeStamp)), 1500);
        const watcher = new MutationObserver(() => (last = performance.now(), clearTimeout(quiet), wait()));
        wait();
        watcher.observe(document.querySelector('[data-testid=stApp]'), changes);
    }, {capture: true, once: true}));
}"""
PAGES = ("Overview", "Enough", "Effects", "Explainers", "Stability", "Rashomon set", "List and one row")


def start_seconds(browser: BrowserContext, cache: Path, port: int) -> tuple[float, float]:
    """Until it says what is needed, and until the whole overview is drawn."""
    page = browser.new_page()
    began = time.perf_counter()
    with driver.serving(cache, port=port) as address:
        page.goto(address, wait_until="commit")
        page.get_by_text(re.compile("is needed|matters most")).first.wait_for(timeout=driver.PATIENCE_MS)
        need = time.perf_counter() - began
        page.wait_for_function(OVERVIEW_SHOWN, timeout=driver.PATIENCE_MS)
        seconds = time.perf_counter() - began
        page.close()
    return need, seconds


def redraw_seconds(page: Page, control: Locator, key: str) -> float:
    control.focus()
    page.evaluate(STOPWATCH)
    page.keyboard.press(key)
    milliseconds = page.evaluate("window.redraw")
    driver.settle(page)
    return milliseconds / 1000


def report(work: str, seconds: list[float]) -> None:
    spread = f"median of {len(seconds)}, {min(seconds):.2f} to {max(seconds):.2f}" if len(seconds) > 1 else "once"
    print(f"{work:<40}{statistics.median(seconds):6.2f} s  ({spread})", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", default="wine", help="the audit on which redraws are timed")
    sample = parser.parse_args().sample
    compile_bytecode()
    chromium = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        cache, port = Path(folder, "cache"), driver.free_port()
        browser = playwright.chromium.launch_persistent_context(
            Path(folder, "profile"),
            executable_path=chromium,
            args=CHROMIUM_FLAGS,
            viewport={"width": 1280, "height": 720},
        )
        os.environ["NUMBA_CACHE_DIR"] = str(Path(folder, "compiled"))
        need, whole = start_seconds(browser, cache, port)
        report("First start, to what is needed", [need])
        report("First start, to the whole overview", [whole])
        report("Later starts", [start_seconds(browser, cache, port)[1] for _ in range(3)])
        with driver.serving(cache) as address:
            page = browser.new_page()
            driver.visit(page, f"{address}/?sample={sample}")
            for title in PAGES:
                driver.go(page, title)
                slider, pill = driver.epsilon_slider(page), page.get_by_role("button", name="LOFO", exact=True).first
                report(
                    f"{title}: ε moved",
                    [redraw_seconds(page, slider, key) for key in ["ArrowRight"] * 2 + ["ArrowLeft"]],
                )
                report(f"{title}: an explainer changed", [redraw_seconds(page, pill, "Space") for _ in range(2)])
        browser.close()


if __name__ == "__main__":
    main()
