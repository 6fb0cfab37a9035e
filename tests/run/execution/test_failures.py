"""A machine that fails, or that lacks something, gives one message or simply works."""

import os
import signal
import subprocess
import sys
import threading
import time

import psutil
import pytest
from support.planted import mixed
from support.problems import problem_of, quick_audit

from mamcr_core.cli import main
from mamcr_core.errors import RunFailed
from mamcr_core.run import explaining
from mamcr_core.run.execution import cache
from mamcr_core.run.execution.backends import Processes


def python(code, **environment):
    return subprocess.run([sys.executable, "-c", code], env=os.environ | environment, capture_output=True, check=True)


def test_a_killed_worker_gives_a_message():
    backend = Processes(problem_of(mixed()), 1)
    with pytest.raises(RunFailed, match=r"killed.*--jobs 1"):
        list(backend.run([(lambda _: os.kill(os.getpid(), signal.SIGKILL), ())], threading.Event()))
    backend.close()


def test_too_little_memory_is_a_message_and_no_failed_explainer(monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(explaining, "explain", lambda *_, **__: bytearray(2**60))
    with pytest.raises(RunFailed, match="too little memory"):
        quick_audit(mixed(), models=12, cache=False)
    arguments = "run --sample heart --model-class logistic --splits 1 --jobs 1 --no-cache --out"
    assert main([*arguments.split(), str(tmp_path)]) == 2
    assert capsys.readouterr().err.splitlines()[-1].startswith("mamcr: There is too little memory.")


def test_compiled_code_runs_where_nothing_can_be_written():
    code = """
import tempfile
def refuse(*_, **__): raise PermissionError
tempfile.TemporaryFile = refuse  # how numba tries each folder, and root could write to any
from mamcr_core.models.rules.conditions import ABOVE, Item, matches
import numpy
print(matches([Item(0, ABOVE, 1.0)], numpy.array([[0.0], [2.0]])).ravel().tolist())
"""
    assert python(code).stdout.strip() == b"[False, True]"


def test_workers_end_with_a_killed_run():
    code = """
import os, threading, types
from mamcr_core.run.execution.backends import Processes
backend = Processes(types.SimpleNamespace(known_scores={}), 1)
print(next(backend.run([(lambda _: os.getpid(), ())], threading.Event()))[1], flush=True)
input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as run:
        worker = psutil.Process(int(run.stdout.readline()))
        run.kill()
        deadline = time.monotonic() + 60
        while worker.is_running() and worker.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.1)


def test_epsilon_is_printed_under_a_windows_code_page():
    code = "from mamcr_core.cli import main; main(['run', '--help'])"
    assert "ε".encode() in python(code, PYTHONIOENCODING="cp1252").stdout


def test_a_cache_folder_with_a_tilde_is_private_and_can_be_forgotten(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("MAMCR_CACHE_DIR", "~/x")
    cache.Cache("scope").set("key", 1)
    (database,) = tmp_path.rglob("cache.db")
    assert database.parent.parent == tmp_path / "home/x" and database.parent.stat().st_mode & 0o777 == 0o700
    cache.forget("scope")
    assert not database.exists()


def test_the_folders_of_a_killed_server_expire(monkeypatch, tmp_path):
    monkeypatch.setenv("MAMCR_CACHE_DIR", str(tmp_path))
    gone, recent, present = map(cache.visitor_scope, "abc")
    for scope in (gone, recent, present, "a table"):
        cache.Cache(scope).close()
        os.utime(cache.folder_of(scope), None if scope == recent else (0, 0))
    cache.expire_visitors(3600, [present])
    assert set(tmp_path.iterdir()) == set(map(cache.folder_of, (recent, present, "a table")))
