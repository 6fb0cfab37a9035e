"""Use the installed wheel as a new user would. The argument is a folder holding the wheel and its `venv`."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
import zipfile
from pathlib import Path

from playwright.sync_api import sync_playwright

scratch = Path(sys.argv[1])
mamcr = str(scratch / "venv/bin/mamcr")
there = {"cwd": scratch, "env": os.environ | {"XDG_CACHE_HOME": str(scratch / "user-cache")}}

names = zipfile.ZipFile(next(scratch.glob("*.whl"))).namelist()
strays = [name for name in names if not name.startswith(("mamcr_core/", "mamcr-")) or "cache.db" in name]
assert not strays, strays

subprocess.run([mamcr, "run", "--sample", "heart", "--out", "heart", "--slides", "--memo"], check=True, **there)
assert all((scratch / "heart" / name).is_file() for name in ("report.html", "slides.pptx", "memo.docx"))
assert any((scratch / "user-cache/mamcr").iterdir())
refusal = subprocess.run([mamcr, "run", "--sample", "heart", "--out", "x", "--engine", "libraries"], **there)
assert refusal.returncode == 2

with socket.socket() as probe:
    probe.bind(("127.0.0.1", 0))
    port = probe.getsockname()[1]
server = subprocess.Popen([mamcr, "--no-browser", "--port", str(port)], **there)
try:
    for _ in range(120):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                break
        time.sleep(0.5)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page()
        page.goto(f"http://127.0.0.1:{port}")
        page.get_by_text("What matters most").wait_for(timeout=90_000)
        page.goto(f"http://127.0.0.1:{port}/effects")
        page.locator(".js-plotly-plot").first.wait_for()
finally:
    server.send_signal(signal.SIGTERM)
    server.wait(30)
print("The wheel works.")
