"""Starts the dashboard for the `mamcr` command."""

import os
import subprocess
import sys
import threading
import time
import webbrowser
from pathlib import Path

from mamcr_core.dashboard.server import environment
from mamcr_core.errors import InputError
from mamcr_core.paths import APP_ROOT


def serve(port: int | None, open_browser: bool, saved: Path | None, extra_flags: list[str]) -> int:
    """Serves until it is stopped, and gives the exit status. `extra_flags` are Streamlit's own."""
    threading.Thread(target=_warm_up, daemon=True).start()
    import click
    from streamlit.web.cli import main as streamlit

    # Bad settings are refused here, with a message, rather than on a page.
    for setting in (environment.keep_seconds, environment.memory_bytes, environment.most_runs):
        setting()
    if saved is not None:
        os.environ[environment.SAVED_AUDIT] = str(saved.resolve())
    if open_browser:
        threading.Thread(target=_open_browser, daemon=True).start()
    port_flags = [] if port is None else ["--server.port", str(port)]
    try:
        streamlit(["run", str(APP_ROOT / "app.py"), *port_flags, *extra_flags], standalone_mode=False)
    except click.ClickException as error:
        raise InputError(error.format_message()) from error
    except click.Abort:  # Ctrl-C is the usual way to stop
        return 0
    except SystemExit as ended:
        return int(ended.code or 0)
    return 0


def _warm_up() -> None:
    subprocess.run([sys.executable, "-P", "-m", "mamcr_core.run.warm_up"], capture_output=True, check=False)


def _open_browser() -> None:
    from streamlit import config, runtime

    while not runtime.exists():  # by then the port is bound, and the option holds the one that was free
        time.sleep(0.05)
    scheme = "https" if config.get_option("server.sslCertFile") else "http"
    path = config.get_option("server.baseUrlPath").strip("/")
    webbrowser.open(f"{scheme}://127.0.0.1:{config.get_option('server.port')}/{path}")
