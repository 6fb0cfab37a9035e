"""How many verdicts are the same under three seeds.

python benchmarks/seeds.py [SAMPLE | FILE=TARGET ...]
"""

import sys

import pandas as pd
from joblib import Parallel, delayed
from tables import named, spec_of
from timing import print_table

from mamcr_core.findings.lens import Lens
from mamcr_core.findings.view import Findings
from mamcr_core.questions.reliance.answer import ranges
from mamcr_core.run.core_stages import STAGES
from mamcr_core.run.execution.control import Control
from mamcr_core.run.pipeline import run_audit

SEEDS = (0, 1, 2)


def one_run(argument: str, seed: int) -> pd.DataFrame:
    """The default audit, less the ends of the ranges and the questions, which decide no verdict."""
    spec = spec_of(argument).with_settings(seed=seed)
    evidence = run_audit(spec, Control(jobs=1, cache=False), STAGES[:-1]).evidence
    return ranges(Findings(evidence, Lens())).assign(table=spec.table.name, seed=seed)


def line(name: str, runs: pd.DataFrame) -> list[object]:
    by_feature = runs.groupby(["table", "feature"])
    same, same_need = (by_feature[column].nunique() == 1 for column in ("verdict", "needed"))
    flips = by_feature.needed.agg(lambda words: {"yes", "no"} <= set(words)).sum()
    shares = [
        f"{share:.0%}"
        for share in (same_need.mean(), (runs.needed == "close").mean(), (runs.verdict == "contested").mean())
    ]
    return [name, len(same), f"{same.sum()} ({same.mean():.0%})", flips, *shares]


if __name__ == "__main__":
    runs = pd.concat(Parallel(-1)(delayed(one_run)(table, seed) for table in named(sys.argv[1:]) for seed in SEEDS))
    print_table(
        ["Table", "Features", "Same verdict", "Both needed and not", "Same need", "Close calls", "Contested"],
        [*(line(str(name), rows) for name, rows in runs.groupby("table", sort=False)), line("All", runs)],
    )
