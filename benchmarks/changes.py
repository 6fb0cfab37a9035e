"""Do suggested changes hold in good models that took no part in finding them?

Those are the sampled good models of an audit with another seed. The cells are changed and decided as a user would.

python benchmarks/changes.py [SAMPLE | FILE=TARGET ...]
"""

import sys
import time

import numpy as np
from joblib import Parallel, delayed
from tables import named, spec_of
from timing import print_table

from mamcr_core import audit
from mamcr_core.data.table import Table

ROWS = 40


def measure(argument: str) -> list[str]:
    spec = spec_of(argument)
    asked, other = (audit(spec.table, **spec.choices.given, jobs=1, seed=seed) for seed in (0, 1))
    heading = {feature.name: feature.heading for feature in asked.problem.dataset.features}
    held, steps, seconds = [], [], []
    for line in asked.decide().sample(ROWS, random_state=0).itertuples():
        started = time.perf_counter()
        found = asked.changes(line.row)
        seconds.append(time.perf_counter() - started)
        if len(found):
            cells = spec.table.frame.iloc[[line.row - 1]].reset_index(drop=True)
            cells = cells.assign(**{heading[name]: to for name, to in zip(found.feature, found.to, strict=True)})
            share = other.decide(Table("changed", cells, options=spec.table.options)).share[0]
            held.append(1 - share if line.share > 0.5 else share)
            steps.append(len(found))
    figures = f"{np.mean(held):.1%}", f"{np.mean(np.array(held) >= 0.9):.0%}", f"{np.mean(steps):.1f}"
    return [spec.table.name, f"{len(held)} of {ROWS}", *figures, f"{np.median(seconds):.2f}"]


if __name__ == "__main__":
    headings = ["Table", "Rows with a change", "Other models turned", "Changes that turn 90%", "Columns", "Seconds"]
    print_table(headings, Parallel(-1)(map(delayed(measure), named(sys.argv[1:]))))
