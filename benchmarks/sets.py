"""Do the sets that are called enough hold on fresh rows? python benchmarks/sets.py [TABLES]"""

import sys

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from timing import print_table

from mamcr_core.data.choices import Choices
from mamcr_core.data.table import from_frame
from mamcr_core.evaluation.rows import Rows
from mamcr_core.findings.lens import Lens
from mamcr_core.findings.view import Findings
from mamcr_core.run.core_stages import FURTHER_SETS, SET_STAGES
from mamcr_core.run.execution.control import Control
from mamcr_core.run.pipeline import run_audit
from mamcr_core.run.spec import AuditSpec

FRESH_ROWS = 40_000
SIZES = (500, 1500, 5000)


def table(seed: int, rows: int) -> pd.DataFrame:
    """Eight features with effects of any size, two of which have a noisy copy. A third of the tables have a curve."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, 8))
    x[:, 6:] = x[:, :2] + rng.uniform(0.1, 0.8, 2) * x[:, 6:]
    signal = x[:, :5] @ (rng.exponential(0.7, 5) * rng.choice([-1, 1], 5)) + (seed % 3 == 0) * 0.5 * x[:, 2] ** 2
    y = signal + rng.normal(size=rows) if seed % 2 else (signal + rng.logistic(size=rows) > 0).astype(int)
    return pd.DataFrame(x).add_prefix("x").assign(y=y)


def fresh_gaps(seed: int, rows: int) -> list[tuple[int, bool, float, bool]]:
    frame = table(seed, rows + FRESH_ROWS)
    spec = AuditSpec(from_frame(frame[:rows]), Choices("y", positive=None if seed % 2 else "1"))
    run = run_audit(spec, Control(jobs=1, cache=False), (*SET_STAGES, FURTHER_SETS))
    evidence, problem = run.evidence, run.problem
    fresh, truth = Rows(frame[list(evidence.features)].to_numpy()[rows:], problem.encoder), frame.y.to_numpy()[rows:]

    def gain(name: str, without: tuple[int, ...]) -> float:
        recipes = [each for recipe in evidence.class_recipes[name] for each in problem.in_folds(recipe)][:5]
        losses = []
        for recipe in recipes:
            predicted = problem.fit(recipe.dropping(*without)).predict(fresh)
            guess = np.tile(problem.fold(recipe.split, recipe.fold).training.guess, (len(truth), 1))
            losses.append([problem.metric.function(truth, each, np.ones(len(truth))) for each in (predicted, guess)])
        return float(np.diff(np.mean(losses, 0))[0])

    sets = Findings(evidence, Lens()).all_sets
    best = gain(evidence.whole_fit.recipe.model_class, ()) if sets else 0
    return [
        (rows, each.is_sure, 1 - gain(each.fit.recipe.model_class, each.fit.without) / best, sets.is_complete)
        for each in (sets.enough if sets else ())
    ]


if __name__ == "__main__":
    seeds = range(int(sys.argv[1]) if sys.argv[1:] else 60)
    results = Parallel(-1)(delayed(fresh_gaps)(seed, SIZES[seed // 6 % len(SIZES)]) for seed in seeds)
    found = pd.DataFrame([row for rows in results for row in rows], columns=["rows", "sure", "gap", "complete"])
    parts = {f"{rows:,} rows": found[found.rows == rows] for rows in SIZES}
    parts |= {"All": found, "Sure": found[found.sure], "Close calls": found[~found.sure]}
    print_table(
        ["Sets called enough", "Sets", "Within ε on fresh rows", "Largest gap"],
        [
            [name, len(part), f"{(part.gap <= Lens.epsilon).mean():.0%}", f"{part.gap.max():.1%}"]
            for name, part in parts.items()
        ],
    )
    print(f"The search was complete on {sum(rows[0][3] for rows in results if rows)} of {len(results)} tables.")
