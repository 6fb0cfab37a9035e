"""Time and memory of the default audit: each sample, each model class, and three large tables.

python benchmarks/scale.py [samples] [classes] [large]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from timing import Timed, explained_models, print_table, timed_run

from mamcr_core.data.samples import SAMPLES
from mamcr_core.models.registry import MODEL_CLASSES

JOBS = 2


def samples() -> dict[str, Timed]:
    return {name: timed_run("--sample", name, jobs=1) for name in SAMPLES}


def classes() -> dict[str, Timed]:
    return {
        f"wine, {name}, {JOBS} cores": timed_run("--sample", "wine", "--model-class", name, jobs=JOBS)
        for name in MODEL_CLASSES
    }


def large() -> dict[str, Timed]:
    rng = np.random.default_rng(0)
    adult = pd.concat([pd.read_csv(SAMPLES["adult"].path)] * 10, ignore_index=True)
    adult["fnlwgt"] += rng.integers(10_000, size=len(adult))  # or equal rows would collapse
    wide = pd.DataFrame(rng.normal(size=(5000, 200)).round(4)).add_prefix("x")
    wide["y"] = wide.iloc[:, :20] @ np.linspace(2, 0.1, 20) + rng.logistic(size=len(wide)) > 0
    long = pd.DataFrame(rng.normal(size=(1_000_000, 22)).round(6)).add_prefix("x")
    long["y"] = long.iloc[:, :5] @ np.linspace(2, 0.1, 5) + rng.logistic(size=len(long)) > 0
    tables = {"adult x 10": adult, "5,000 rows x 200 features": wide, "a million rows x 22 features": long}
    results = {}
    with tempfile.TemporaryDirectory() as folder:
        for name, table in tables.items():
            table.to_csv(path := Path(folder, "table.csv"), index=False)
            results[name] = timed_run(str(path), "--target", table.columns[-1], jobs=1)
    return results


if __name__ == "__main__":
    parts = {part.__name__: part for part in (samples, classes, large)}
    for part in sys.argv[1:] or parts:
        print_table(
            ["Audit", "Rows used", "Models explained", "Seconds", "Peak MB"],
            [
                [
                    name,
                    f"{run.audit.evidence.about.rows_used:,}",
                    explained_models(run.audit),
                    f"{run.wall:.1f}",
                    f"{run.peak_megabytes:.0f}",
                ]
                for name, run in parts[part]().items()
            ],
        )
