"""Do suggested changes hold in good models that took no part in finding them?

Those are the good models of an audit with another seed. Only those that decided the other way before the change are
counted. The cells are changed as a user would change them.

python benchmarks/changes.py [SAMPLE | FILE=TARGET ...]
"""

import sys
import time

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from tables import named, spec_of
from timing import print_table

from mamcr_core import audit
from mamcr_core.data.table import Table
from mamcr_core.questions.one_row.lists import decide, new_rows
from mamcr_core.questions.one_row.panel import Panel

ROWS = 40


def measure(argument: str) -> list[str]:
    """Gives one table's line: how often a change was found, and how many of the other audit's models it turns."""
    spec = spec_of(argument)
    asked, other = (audit(spec.table, **spec.choices.given, jobs=1, seed=seed) for seed in (0, 1))
    heading = {feature.name: feature.heading for feature in asked.problem.dataset.features}
    panel, held, steps, seconds = Panel.of(other.findings, other.problem), [], [], []

    def selecting(cells: pd.DataFrame) -> np.ndarray:
        table = Table("one row", cells.reset_index(drop=True), options=spec.table.options)
        return decide(panel, other.answers, new_rows(other.evidence, table)).selected[:, 0]

    for line in asked.decide().sample(ROWS, random_state=0).itertuples():
        started = time.perf_counter()
        found = asked.changes(line.row)
        seconds.append(time.perf_counter() - started)
        if len(found):
            cells = spec.table.frame.iloc[[line.row - 1]]
            changed = cells.assign(**{heading[name]: to for name, to in zip(found.feature, found.to, strict=True)})
            before, after = (selecting(each) for each in (cells, changed))
            if (to_turn := before == (line.share > 0.5)).any():
                held.append((after != before)[to_turn].mean())
            steps.append(len(found))
    figures = f"{np.mean(held):.1%}", f"{np.mean(np.array(held) >= 0.9):.0%}", f"{np.mean(steps):.1f}"
    return [spec.table.name, f"{len(steps)} of {ROWS}", *figures, f"{np.median(seconds):.2f}"]


if __name__ == "__main__":
    headings = ["Table", "Rows with a change", "Other models turned", "Changes that turn 90%", "Columns", "Seconds"]
    print_table(headings, Parallel(-1)(map(delayed(measure), named(sys.argv[1:]))))
