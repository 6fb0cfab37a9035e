"""How often `needed` is right on seeded tables whose true costs are known.

python benchmarks/calibration.py [TABLES [FIRST_SEED]]
"""

import sys

import pandas as pd
from joblib import Parallel, delayed
from populations import EPSILON, planted
from timing import print_table

from mamcr_core.data.choices import Choices
from mamcr_core.data.table import from_frame
from mamcr_core.findings.lens import Lens
from mamcr_core.findings.view import Findings
from mamcr_core.run.core_stages import NEED_STAGES
from mamcr_core.run.execution.control import Control
from mamcr_core.run.pipeline import run_audit
from mamcr_core.run.spec import AuditSpec

LARGE_TABLE = 2000


def one_table(seed: int) -> pd.DataFrame:
    """Runs the default audit as far as need, which no later stage changes. Gives a row for each feature."""
    table = planted(seed)
    spec = AuditSpec(from_frame(table.frame), Choices("y")).with_settings(seed=seed)
    evidence = run_audit(spec, Control(jobs=1, cache=False), NEED_STAGES).evidence
    found = [
        (
            f.name,
            table.costs.get(f.name, 0.0),
            f.needed or "no skill",
            f.break_even,
            f.break_even_low,
            f.break_even_high,
        )
        for f in Findings(evidence, Lens(EPSILON)).features
    ]
    shape, structure, task = table.kind
    return pd.DataFrame(found, columns=["feature", "cost", "needed", "break_even", "low", "high"]).assign(
        table=seed,
        rows=len(table.frame),
        units=table.units,
        shape=shape,
        structure=structure,
        task=task,
        split_by=evidence.about.split_by,
    )


def shares(cases: pd.DataFrame, words: tuple[str, ...]) -> list[str]:
    return [f"{(cases.needed == word).mean():.1%} ({(cases.needed == word).sum()})" for word in words]


def report(cases: pd.DataFrame) -> None:
    cost, large = cases.cost / EPSILON, cases.units >= LARGE_TABLE
    under, over = (cost > 0) & (cost < 1), (cost > 1) & (cost < 1.3)
    groups = {
        "Noise": cost == 0,
        "Just under ε": under,
        "Just over ε": over,
        "Over 2ε": cost > 2,
        "Over 2ε, with 2,000 independent rows": (cost > 2) & large,
        "2ε to 4ε, with 2,000 independent rows": (cost > 2) & (cost < 4) & large,
    }
    print(f"{cases.table.nunique()} tables of {cases.rows.min():,} to {cases.rows.max():,} rows, ε = {EPSILON}\n")
    words = ("yes", "close", "no", "no skill")
    print_table(
        ["True cost", "Cases", *words],
        [[name, rows.sum(), *shares(cases[rows], words)] for name, rows in groups.items()],
    )
    kinds = {
        kind: cases[column] == kind for column in ("shape", "structure", "task") for kind in cases[column].unique()
    }
    print_table(
        ["Tables", "Just under ε, called needed", "Just over ε, called not needed", "Close calls, of all features"],
        [
            [
                kind,
                *shares(cases[rows & under], ("yes",)),
                *shares(cases[rows & over], ("no",)),
                *shares(cases[rows], ("close",)),
            ]
            for kind, rows in (kinds | {"all": cost >= 0}).items()
        ],
    )
    print(pd.crosstab(*(cases.drop_duplicates("table")[column] for column in ("structure", "split_by"))))


def measure(tables: int = 360, first_seed: int = 0) -> pd.DataFrame:
    return pd.concat(Parallel(-1)(map(delayed(one_table), range(first_seed, first_seed + tables))), ignore_index=True)


if __name__ == "__main__":
    report(measure(*map(int, sys.argv[1:])))
