"""The dashboard behind a real nginx, configured as docs/serving.md says, less TLS."""

import base64
import os
import re
import shutil
import subprocess
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from support import driver, planted

import mamcr_core

SERVING = (Path(__file__).parents[2] / "docs/serving.md").read_text(encoding="utf-8")
LOGIN = {"username": "auditor", "password": "secret"}


@pytest.fixture
def proxy(tmp_path, server_cache):
    nginx = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    if nginx is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("There is no nginx.")
    port, inner = driver.free_port(), driver.free_port()
    documented = re.sub(r"\n *ssl_.*", "", re.search(r"```nginx\n(.*?)```", SERVING, re.DOTALL)[1])
    for old, new in {
        "443 ssl": f"127.0.0.1:{port}",
        "mamcr.example.org": "localhost",
        "8501": str(inner),
        "/etc/nginx": str(tmp_path),
    }.items():
        documented = documented.replace(old, new)
    folders = "".join(f"{kind}_temp_path {tmp_path};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    main = f"daemon off; master_process off; pid {tmp_path}/pid; events {{}}"
    (tmp_path / "nginx.conf").write_text(f"{main} http {{ access_log off; {folders} {documented} }}")
    (tmp_path / "mamcr.htpasswd").write_text("{username}:{{PLAIN}}{password}\n".format(**LOGIN))
    flags = ["--server.allowedHosts=localhost", f"--server.corsAllowedOrigins=http://localhost:{port}"]
    with subprocess.Popen([nginx, "-e", "stderr", "-c", str(tmp_path / "nginx.conf")]) as process:
        try:
            with driver.serving(server_cache, *flags, port=inner):
                yield port
        finally:
            process.terminate()


def test_upload_run_and_download_work_and_another_host_is_refused(proxy, browser):
    context = browser.new_context(http_credentials=LOGIN)
    page, frame = context.new_page(), planted.planted(30_000)
    content = frame.to_csv(index=False).encode()
    assert len(content) > 2**20  # nginx's own limit
    driver.visit(page, f"http://localhost:{proxy}")
    driver.prepare_upload(page, "ours.csv", content, "y")
    driver.keep_linear_models_only(page)
    driver.set_more(page, {"Good models to sample": 12, "Splits": 1})
    driver.press(page, "Run the audit")
    page.wait_for_url("**/?audit=*")
    driver.settle(page)
    with page.expect_download() as started:
        driver.press(page, "Save audit")
    assert mamcr_core.load(started.value.path()).verdicts["strong"] == "essential"

    login = base64.b64encode("{username}:{password}".format(**LOGIN).encode()).decode()
    cookies = "; ".join(f"{cookie['name']}={cookie['value']}" for cookie in context.cookies())

    def status(path, host):
        connection = HTTPConnection("127.0.0.1", proxy)
        connection.request("GET", path, headers={"Host": host, "Authorization": f"Basic {login}", "Cookie": cookies})
        return connection.getresponse().status

    for path in ("/", urlsplit(started.value.url).path):
        assert [status(path, host) for host in (f"localhost:{proxy}", "other.example.org")] == [200, 400]
    context.close()
