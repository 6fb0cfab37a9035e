"""Time and memory of the default audit: with each model class, on large tables, and on two cores.

python benchmarks/scale.py [classes] [wide] [widest] [many_classes] [tall] [long] [cores]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from timing import Timed, explained_models, print_table, timed_run

from mamcr_core.models.registry import MODEL_CLASSES

JOBS = 2


def classes() -> dict[str, Timed]:
    return {
        f"wine, {name}, {JOBS} cores": timed_run("--sample", "wine", "--model-class", name, jobs=JOBS)
        for name in MODEL_CLASSES
    }


def timed_table(table: pd.DataFrame, *arguments: str) -> Timed:
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(path := Path(folder, "table.csv"), index=False)
        return timed_run(str(path), "--target", table.columns[-1], *arguments)


def planted(rows: int, features: int, signals: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(rows, features)).round(6)).add_prefix("x")
    return table.assign(y=table.iloc[:, :signals] @ np.linspace(2, 0.1, signals) + rng.logistic(size=rows) > 0)


def wide() -> dict[str, Timed]:
    table = planted(5000, 200, 20)
    flipped = table.assign(y=table.y ^ (table.x0 > 1) ^ (table.x20 * table.x1 > 1))  # only boosted models are good
    return {"5,000 x 200, linear": timed_table(table), "5,000 x 200, interacting": timed_table(flipped)}


def widest() -> dict[str, Timed]:
    return {"2,000 rows x 1,000 columns": timed_table(planted(2000, 999, 20))}


def many_classes() -> dict[str, Timed]:
    rng, table = np.random.default_rng(1), planted(5000, 10, 5)
    codes = (table.iloc[:, :5].to_numpy() @ rng.normal(size=(5, 50)) + rng.gumbel(size=(5000, 50))).argmax(1)
    labelled = table.assign(y=[f"kind {code}" for code in codes])
    return {"5,000 x 10, binary": timed_table(table), "5,000 x 10, 50 classes": timed_table(labelled)}


def tall() -> dict[str, Timed]:
    table = planted(200_000, 10, 5)
    flipped = table.assign(y=table.y ^ (table.x5 * table.x1 > 1))
    return {"200,000 x 10, linear": timed_table(table), "200,000 x 10, interacting": timed_table(flipped)}


def long() -> dict[str, Timed]:
    return {"a million rows x 22 features": timed_table(planted(1_000_000, 22, 5))}


def cores() -> dict[str, Timed]:
    return {f"adult, --jobs {jobs}": timed_run("--sample", "adult", jobs=jobs) for jobs in (1, JOBS)}


if __name__ == "__main__":
    parts = {part.__name__: part for part in (classes, wide, widest, many_classes, tall, long, cores)}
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
