"""Our costliest pairs, beside their places by Friedman's H (its numerator, in logits) on a LightGBM model.

python benchmarks/pairs.py [SAMPLE | FILE=TARGET ...]
"""

import sys
import time
from itertools import combinations

import lightgbm
import numpy as np
from joblib import Parallel, delayed
from tables import named, spec_of
from timing import print_table

from mamcr_core import audit
from mamcr_core.data.dataset import Dataset

ROWS = 120
SHOWN = 3


def by_friedman(dataset: Dataset) -> list[set[str]]:
    """Ranks all pairs of features by how far their joint partial dependence differs from the sum of their own."""
    objective = {"objective": dataset.task, "num_class": len(dataset.classes) if dataset.task == "multiclass" else 1}
    labels = [j for j, feature in enumerate(dataset.features) if len(feature.levels) > 2]
    known = lightgbm.Dataset(dataset.values, dataset.target, categorical_feature=labels)
    model = lightgbm.train(objective | {"num_leaves": 12, "verbosity": -1, "num_threads": 1}, known, 150)
    rows = dataset.values[np.random.default_rng(0).choice(len(dataset.target), ROWS)]

    def dependence(*features: int) -> np.ndarray:
        made_up = np.tile(rows, (ROWS, 1, 1))
        made_up[..., features] = rows[:, None, features]
        logits = model.predict(made_up.reshape(ROWS**2, -1), raw_score=True, num_threads=1)
        means = logits.reshape(ROWS, ROWS, -1).mean(1)
        return means - means.mean(0)

    alone = list(map(dependence, range(len(dataset.features))))
    sizes = {
        (j, k): np.mean((dependence(j, k) - alone[j] - alone[k]) ** 2) for j, k in combinations(range(len(alone)), 2)
    }
    return [{dataset.features[j].name for j in pair} for pair in sorted(sizes, key=sizes.get, reverse=True)]


def measure(argument: str) -> list[str]:
    """Audits one table, and gives its line of the printed table."""
    spec, started = spec_of(argument), time.perf_counter()
    found = audit(spec.table, **spec.choices.given, jobs=1, cache=False)
    audited = time.perf_counter()
    ours = found.interactions.query("gap_low > 0")[:SHOWN]
    seconds, ranked = time.perf_counter() - audited, by_friedman(found.problem.dataset)
    places = []
    for line in ours.itertuples():
        own = {line.feature, line.other}
        place = next(n for n, pair in enumerate(ranked, 1) if pair <= own | set(line.near_copies.split("; ")))
        places.append(f"{line.feature} with {line.other} ({line.gap:.1%}): {place}")
    return [spec.table.name, str(len(ranked)), "; ".join(places) or "none", f"{seconds:.1f} of {audited - started:.1f}"]


if __name__ == "__main__":
    lines = Parallel(-1)(map(delayed(measure), named(sys.argv[1:])))
    print_table(["Table", "Pairs", "Ours, with the place by H", "Seconds, beside the audit's"], lines)
