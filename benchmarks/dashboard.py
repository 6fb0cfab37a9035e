"""The dashboard's waiting times, in a real browser: `python benchmarks/dashboard.py`.

A start runs from the `mamcr` command to the drawn COMPAS overview, with the browser already open. The first finds the
result cache and the browser's cache empty; later ones find both filled.
A redraw runs from the key press to the first frame that shows the new ranges.
"""

import argparse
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

OVERVIEW_SHOWN = "document.querySelector('[class*=st-key-ranges] .point')?.checkVisibility({visibilityProperty: true})"
# Runs in the page, so that the time is the browser's own.
STOPWATCH = """() => {
    const plot = () => document.querySelector('[class*=st-key-ranges] .js-plotly-plot');
    const visible = () => plot()?.querySelector('.point')?.checkVisibility({visibilityProperty: true});
    const drawn = () => visible() && JSON.stringify(plot()._fullData.map(trace => trace.x));
    const before = drawn();
    window.redraw = new Promise(resolve => {
        addEventListener('keydown', event => {
            const look = () => drawn() && drawn() !== before
                ? setTimeout(() => resolve(performance.now() - event.timeStamp))
                : requestAnimationFrame(look);
            look();
        }, {capture: true, once: true});
    });
}"""


def start_seconds(browser: BrowserContext, cache: Path, port: int) -> float:
    page = browser.new_page()
    began = time.perf_counter()
    with driver.serving(cache, port=port) as address:
        page.goto(address, wait_until="commit")
        page.wait_for_function(OVERVIEW_SHOWN, timeout=driver.PATIENCE_MS)
        seconds = time.perf_counter() - began
        page.close()
    return seconds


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
    parser.add_argument("--sample", default="adult", help="the audit on which redraws are timed")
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
        report("First start to the COMPAS overview", [start_seconds(browser, cache, port)])
        report("Later starts", [start_seconds(browser, cache, port) for _ in range(3)])
        with driver.serving(cache) as address:
            page = browser.new_page()
            driver.visit(page, f"{address}/?sample={sample}")
            driver.whisker_ends(page)
            slider = driver.epsilon_slider(page)
            report(f"ε moved, {sample}", [redraw_seconds(page, slider, key) for key in ["End", "Home"] * 4])
            slider.press("End")
            driver.settle(page)
            pills = [page.get_by_role("button", name=name, exact=True) for name in ("LOFO", "Dalex", "SHAP", "SAGE")]
            report(f"An explainer changed, {sample}", [redraw_seconds(page, pill, "Space") for pill in pills * 2])
        browser.close()


if __name__ == "__main__":
    main()
