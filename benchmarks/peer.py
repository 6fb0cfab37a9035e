"""The default audit beside an expert's one-model notebook, in CPU seconds on one core.

python benchmarks/peer.py [SAMPLE | FILE=TARGET ...]
"""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
from tables import named, spec_of
from timing import explained_models, print_table, timed_run

from mamcr_core.data.prepare import prepare
from mamcr_core.threads import ONE_THREAD

UNTIL_NEED = """
import os, sys
from mamcr_core import audit
from mamcr_core.data.samples import SAMPLES
file, _, target = sys.argv[1].partition("=")
source, options = (SAMPLES[file].path, SAMPLES[file].choices.given) if file in SAMPLES else (file, {"target": target})
audit(source, **options, jobs=1, cache=False, progress=lambda status: status.so_far and os._exit(0))
"""


def cpu_seconds(*arguments: object) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, *map(str, arguments)], env=os.environ | ONE_THREAD, capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def notebook_seconds(argument: str) -> float:
    """It is given the rows and features that the audit uses, already clean."""
    spec = spec_of(argument)
    dataset = prepare(spec.table, spec.choices)
    table = pd.DataFrame(dataset.values).add_prefix("x")
    for name, feature in zip(table, dataset.features, strict=True):
        if len(feature.levels) > 2:
            table[name] = table[name].astype(str).astype("category")
    with tempfile.TemporaryDirectory() as folder:
        table.assign(y=dataset.target).to_parquet(path := Path(folder, "table.parquet"))
        return cpu_seconds(Path(__file__).with_name("notebook.py"), path, dataset.task)


def line(argument: str) -> list[object]:
    file, _, target = argument.partition("=")
    run = timed_run(*([file, "--target", target] if target else ["--sample", file]))
    peer, need, evidence = notebook_seconds(argument), cpu_seconds("-c", UNTIL_NEED, argument), run.audit.evidence
    return [
        Path(file).stem,
        f"{evidence.about.rows_used:,} × {len(evidence.features)}",
        explained_models(run.audit),
        f"{peer:.1f}",
        *(f"{seconds:.1f} ({seconds / peer:.2f})" for seconds in (need, run.cpu)),
        f"{run.peak_megabytes:,.0f}",
    ]


if __name__ == "__main__":
    header = [
        "Table",
        "Rows × features",
        "Models explained",
        "Notebook",
        "Until need is known",
        "Whole audit",
        "Peak MB",
    ]
    print_table(header, [line(argument) for argument in named(sys.argv[1:])])
