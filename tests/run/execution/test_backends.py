import multiprocessing
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial

import pytest
from support.driver import free_port
from support.planted import mixed, planted
from support.problems import held_out_score, inline, problem_of, quick_audit
from threadpoolctl import threadpool_info

from mamcr_core import InputError, audit
from mamcr_core.api import run_spec
from mamcr_core.data.choices import Choices
from mamcr_core.data.table import from_frame
from mamcr_core.errors import Cancelled
from mamcr_core.models.base import Recipe
from mamcr_core.rashomon.fitting import fit_variants, score_all
from mamcr_core.run.execution import cluster, workers
from mamcr_core.run.execution.backends import Processes, Threads
from mamcr_core.run.execution.control import Control
from mamcr_core.run.spec import AuditSpec
from mamcr_core.threads import one_thread

OPTIONS = {"splits": 3, "models": 40, "cache": False}


@pytest.fixture(autouse=True)
def many_batches(monkeypatch):
    monkeypatch.setattr(workers, "BATCH_SECONDS", 0.01)


def test_boosted_refits_that_one_worker_made_reach_the_others():
    problem = problem_of(mixed(), model_classes="boosting")
    recipe = Recipe("boosting", {"leaves": 4, "rounds": 5, "rate": 0.2, "column_share": 1.0})
    (base,) = score_all(problem, inline(problem), [recipe])
    with closing(Processes(problem, 1)) as first:
        list(first.run([(fit_variants, ((base, [recipe.dropping(0)]),))], threading.Event()))
    expected = {recipe.dropping(0).key: pytest.approx(held_out_score(problem, recipe.dropping(0)))}
    assert problem.known_scores == expected
    with closing(Processes(problem, 1)) as second:
        assert list(second.run([(lambda theirs: theirs.known_scores, ())], threading.Event())) == [(0, expected)]


def test_threads_that_take_turns_very_often_give_the_result_of_one(request):
    request.addfinalizer(partial(sys.setswitchinterval, sys.getswitchinterval()))
    alone, names = audit(mixed(), "y", jobs=1, cache=False).to_bytes(), set()
    sys.setswitchinterval(1e-5)

    def watch(_):
        names.update(thread.name for thread in threading.enumerate())

    assert audit(mixed(), "y", jobs=2, cache=False, progress=watch).to_bytes() == alone
    assert {"mamcr-worker_0", "mamcr-worker_1"} <= names


@pytest.mark.parametrize("jobs", [2, 3], ids=["threads", "processes"])
@pytest.mark.usually(0)
def test_cancelling_one_run_leaves_another_alone_and_no_worker_behind(jobs):
    cancel, fractions = threading.Event(), []
    control = Control(
        jobs, cache=False, cancel=cancel, on_progress=lambda progress: progress.fraction > 0.2 and cancel.set()
    )
    with ThreadPoolExecutor(2) as threads:
        cancelled = threads.submit(run_spec, AuditSpec(from_frame(planted()), Choices("y")), control)
        other = threads.submit(
            quick_audit, mixed(), "y", jobs=jobs, progress=lambda p: fractions.append(p.fraction), **OPTIONS
        )
    assert isinstance(cancelled.exception(), Cancelled)
    assert other.result().to_bytes() == quick_audit(mixed(), "y", jobs=1, **OPTIONS).to_bytes()
    assert fractions == pytest.approx(sorted(fractions))
    assert not multiprocessing.active_children()
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("mamcr-worker")]


@pytest.fixture
def dask_cluster(tmp_path):
    """A real scheduler and two worker processes on loopback."""
    distributed = pytest.importorskip("distributed")
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    commands = [
        ["scheduler", "--port", str(port), *local],
        *[["worker", address, "--nthreads", "1", "--no-nanny", *local]] * 2,
    ]
    with ExitStack() as stack:
        processes = []
        for command in commands:
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *command], cwd=tmp_path, stderr=subprocess.DEVNULL
            )
            stack.callback(process.wait)
            stack.callback(process.kill)
            processes.append(process)
        client = stack.enter_context(distributed.Client(address, timeout=90, set_as_default=False))
        client.wait_for_workers(2, timeout=90)
        yield address, client, processes


def test_a_cluster_gives_the_local_result_also_when_a_worker_is_killed(dask_cluster):
    address, client, (scheduler, victim, _) = dask_cluster
    local = quick_audit(mixed(), "y", jobs=1, **OPTIONS).to_bytes()
    assert quick_audit(mixed(), "y", scheduler=address, jobs=None, **OPTIONS).to_bytes() == local
    executed = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert min(executed.values()) > 0

    def killing(process):
        return lambda progress: progress.fraction > 0.2 and process.kill()

    assert (
        quick_audit(mixed(), "y", scheduler=address, jobs=None, progress=killing(victim), **OPTIONS).to_bytes() == local
    )
    assert victim.poll() is not None
    client.close()
    with pytest.raises(InputError, match="Run again to resume"):
        quick_audit(mixed(), "y", scheduler=address, jobs=None, progress=killing(scheduler), **OPTIONS)


def test_an_unreachable_scheduler_gives_a_clear_error(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.5)
    with pytest.raises(InputError, match="cannot be reached"):
        quick_audit(mixed(), "y", scheduler=f"tcp://127.0.0.1:{free_port()}", jobs=None, **OPTIONS)


def test_a_pools_threads_are_held_to_one_thread_and_the_limit_is_lifted_afterwards():
    import sklearn.cluster  # noqa: F401  # it loads OpenMP, whose limit is each thread's own

    def limits(_=None):
        return {each["num_threads"] for each in threadpool_info()}

    before = limits()
    with one_thread(), closing(Threads(None, 2)) as pool:
        assert [found for _, found in pool.run([(limits, ())] * 4, threading.Event())] == [{1}] * 4
    assert limits() == before
