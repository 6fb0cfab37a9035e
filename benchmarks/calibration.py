"""How often verdicts are right on seeded tables whose truth is known, beside a literal reading of the paper.

python benchmarks/calibration.py [TABLES [JOBS]]
"""

import sys

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.optimize import brentq
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer
from timing import print_table

from mamcr_core import audit

EPSILON = 0.05
POPULATION = 100_000
LARGE_TABLE = 2000


def population(seed: int) -> tuple[pd.DataFrame, int]:
    """A population with a logistic truth, and the number of its rows that the audit may see."""
    rng = np.random.default_rng(seed)
    rows = round(200 * 100 ** rng.random())
    columns = {f"signal_{i}": rng.normal(size=POPULATION) for i in range(rng.integers(2, 4))}
    logit = sum(rng.uniform(0.3, 2.5) * column for column in columns.values())
    if seed % 2:
        shared = rng.normal(size=POPULATION)
        columns |= {f"copy_{i}": shared + 0.15 * rng.normal(size=POPULATION) for i in range(2)}
        logit += rng.uniform(0.5, 2) * shared
    columns |= {"noise_0": rng.normal(size=POPULATION), "noise_1": rng.integers(2, size=POPULATION)}
    columns["noise_2"] = rng.choice(list("abcde"), POPULATION)
    share = max(rng.uniform(0.02, 0.06), 15 / rows) if seed % 3 == 0 else rng.uniform(0.35, 0.5)
    intercept = brentq(lambda b: expit(logit + b).mean() - share, -30, 30)
    return pd.DataFrame(columns).assign(y=(rng.random(POPULATION) < expit(logit + intercept)).astype(int)), rows


def true_costs(people: pd.DataFrame, metric: str) -> dict[str, float]:
    """The share of the score that the best logistic model loses without each informative column."""
    informative = [name for name in people if name.startswith(("signal", "copy"))]

    def score(columns: list[str]) -> float:
        return get_scorer(metric)(LogisticRegression().fit(people[columns], people.y), people[columns], people.y)

    best = score(informative)
    return {name: 1 - score([other for other in informative if other != name]) / best for name in informative}


def one_table(seed: int) -> pd.DataFrame:
    people, rows = population(seed)
    options = {"epsilon": EPSILON, "seed": seed, "jobs": 1, "cache": False}
    ours, paper = audit(people[:rows], "y", **options), audit(people[:rows], "y", preset="paper", **options)
    ranges = paper.ranges.set_index("feature")
    literal = np.select([ranges.lower > 0, ranges.upper < paper.lens.materiality], ["essential", "minor"], "neither")
    costs = true_costs(people, ours.summary["metric"])
    frame = pd.DataFrame({"ours": ours.verdicts, "paper": pd.Series(literal, ranges.index), "cost": costs})
    return frame.rename_axis("feature").reset_index().assign(table=seed, rows=rows, rare=seed % 3 == 0)


def report(cases: pd.DataFrame) -> None:
    noise, copies = (cases[cases.feature.str.startswith(kind)] for kind in ("noise", "copy"))
    needed = cases[cases.cost > 2 * EPSILON]
    large = needed[needed.rows >= LARGE_TABLE]
    questions = [
        ("Pure noise called essential", noise, "essential"),
        ("Pure noise called minor", noise, "minor"),
        ("A near-copy called essential", copies, "essential"),
        ("True cost under ε / 2 (noise aside), called essential", cases[cases.cost < EPSILON / 2], "essential"),
        ("True cost over 2ε, 2,000 rows or more, called essential", large, "essential"),
        ("The same, rare positives only", large[large.rare], "essential"),
        ("True cost over 2ε, under 2,000 rows, called essential", needed[needed.rows < LARGE_TABLE], "essential"),
        ("True cost over 2ε, any size, called minor", needed, "minor"),
    ]
    print(f"{cases.table.nunique()} tables of {cases.rows.min():,} to {cases.rows.max():,} rows, ε = {EPSILON}\n")
    print_table(
        ["", "Cases", "MAMCR", "The paper, literally"],
        [
            [
                label,
                len(found),
                *(f"{(found[side] == v).mean():.1%} ({(found[side] == v).sum()})" for side in ("ours", "paper")),
            ]
            for label, found, v in questions
        ],
    )


if __name__ == "__main__":
    tables, jobs = (int(given) for given in [*sys.argv[1:], *("240", "-1")[len(sys.argv) - 1 :]])
    report(pd.concat(Parallel(jobs)(map(delayed(one_table), range(tables)))))
