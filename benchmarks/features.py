"""Seconds for each thing that follows or goes with an audit: from Python, from the terminal and in a browser.

python benchmarks/features.py FILE=TARGET=PROTECTED ...
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
from playwright.sync_api import Page, sync_playwright
from timing import compile_bytecode, print_table

import mamcr_core
from mamcr_core import Audit
from mamcr_core.data.reading import read_table
from mamcr_core.outlets.report import report_html

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from conftest import CHROMIUM_FLAGS
from support import driver

CALM_SECONDS = 0.3  # for which the driver waits once a page is drawn
Stopwatch = Callable[..., Any]


def from_python(file: str, target: str, protected: str, folder: Path, timing: Stopwatch) -> None:
    with timing("Read the file"):
        table = read_table(Path(file), Path(file).name)
    with timing("Audit"):
        found = mamcr_core.audit(table, target)
    with timing("Alternatives, added to a cached audit"):
        mamcr_core.audit(table, target, protected=[protected])
    with timing("Another ε"):
        print(len(found.at(0.03).ranges), file=sys.stderr)
    with timing("Effects"):
        print(len(found.at(0.04).effects), file=sys.stderr)
    with timing("What if"):
        found.using(found.evidence.features[1::2])
    decisions(found, table.frame, timing)
    with timing("Report"):
        report_html(found.findings)
    with timing("Save, with rows"):
        found.save(folder / "saved.mamcr", rows=True)
    with timing("Open"):
        print(len(mamcr_core.load(folder / "saved.mamcr").ranges), file=sys.stderr)
    with timing("A model as ONNX"):
        found.model("reference-1").to_onnx()


def decisions(found: Audit, cells: pd.DataFrame, timing: Stopwatch) -> None:
    with timing("The list"):
        row = int(found.decide().sort_values("share").row.iloc[-1])
    with timing("One row's reasons"):
        found.reasons(row)
    with timing("Its smallest change"):
        found.changes(row)
    new = cells.sample(100_000, replace=True, random_state=0)
    with timing("The list for 100,000 new rows"):
        found.decide(new)


def in_a_browser(page: Page, address: str, file: str, target: str, folder: Path, timing: Stopwatch) -> None:
    driver.visit(page, address)
    driver.go(page, "Data")
    with timing("Browser: upload"):
        driver.upload(page, Path(file).name, Path(file).read_bytes())
        page.get_by_text("Choose the target to go on.").wait_for()
    driver.settle(page)
    with timing("Browser: choose the target"):
        driver.choose(page, "Target: the column to predict", target)
        page.get_by_text("It should take").wait_for()
    driver.go(page, "Save and compare")
    with timing("Browser: open", CALM_SECONDS):
        driver.upload(page, "saved.mamcr", (folder / "saved.mamcr").read_bytes())
        page.get_by_role("combobox", name=Path(file).stem).or_(page.get_by_text(Path(file).stem)).first.wait_for()
        driver.settle(page)
    for title in ("Overview", "Enough", "Effects", "List and one row"):
        with timing(f"Browser: {title}", CALM_SECONDS):
            driver.go(page, title)
    for button in ("Report", "Save audit"):
        with timing(f"Browser: {button}"):
            driver.download(page, button)


def measure(argument: str) -> dict[str, float]:
    (file, target, protected), seconds = argument.split("="), {}

    @contextmanager
    def timing(work: str, idle: float = 0.0) -> Iterator[None]:
        started = time.perf_counter()
        yield
        seconds[work] = time.perf_counter() - started - idle
        print(f"{work}: {seconds[work]:.2f}", file=sys.stderr)

    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        os.environ["MAMCR_CACHE_DIR"] = str(cache := Path(name, "cache"))
        from_python(file, target, protected, Path(name), timing)
        with timing("Terminal: a cached audit, with all its files"):
            subprocess.run(
                [sys.executable, "-m", "mamcr_core", "run", file, "--target", target, "--out", name],
                check=True,
                capture_output=True,
            )
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS)
        with driver.serving(cache) as address:
            in_a_browser(browser.new_page(), address, file, target, Path(name), timing)
        browser.close()
    return seconds


if __name__ == "__main__":
    compile_bytecode()
    tables = {Path(argument.partition("=")[0]).stem: measure(argument) for argument in sys.argv[1:]}
    works = next(iter(tables.values()))
    print_table(["Work", *tables], [[work, *(f"{each[work]:.2f}" for each in tables.values())] for work in works])
