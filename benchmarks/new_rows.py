"""Measures how the gate for new rows treats other mixes of a table's rows, and its numbers in other units.

    python benchmarks/new_rows.py [SAMPLE | FILE=TARGET ...]

The gate learns from 60% of a table's rows, and is given the others.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from tables import named, spec_of
from timing import print_table

from mamcr_core.data.choices import Choices
from mamcr_core.data.prepare import prepare
from mamcr_core.data.table import Table
from mamcr_core.evaluation.gate import check_rows
from mamcr_core.evaluation.preprocessing import learn_preprocessing

FACTORS = (100, 0.01, 12, 1 / 12, 2.2, 1 / 2.2)
COLUMNS_TRIED = 12


def outcomes(table: Table, choices: Choices) -> Iterator[tuple[str, str]]:
    """Gives each file with what became of it. A mix is the rows of one label, or an outer fifth of a number."""
    whole, rng = prepare(table, choices), np.random.default_rng(0)
    is_new = rng.random(len(whole.target)) > 0.6

    def part(marks: np.ndarray, **cells: np.ndarray) -> Table:
        return replace(table, frame=table.frame.iloc[whole.source_rows[marks]].reset_index(drop=True).assign(**cells))

    known = prepare(part(~is_new), choices)
    shared = learn_preprocessing(known)

    def outcome(rows: Table) -> str:
        checked = check_rows(rows, shared, id_columns=known.id_columns)
        return "refused" if checked.grave() else "warned" if checked.faults else "quiet"

    yield "another mix", outcome(part(is_new))
    for j in rng.permutation(len(whole.features))[:COLUMNS_TRIED]:
        feature, values = whole.features[j], whole.values[:, j]
        low, high = np.nanquantile(values, [0.2, 0.8])
        mixes = (
            [values == code for code in np.unique(values)] if feature.is_category else [values <= low, values >= high]
        )
        yield from (("another mix", outcome(part(is_new & mix))) for mix in mixes if mix.mean() >= 0.1)
        if feature.kind == "number" and len(np.unique(values)) >= 12 and feature.heading in shared.headings:
            for factor in FACTORS:
                yield f"times {factor:.3g}", outcome(part(is_new, **{feature.heading: factor * values[is_new]}))


if __name__ == "__main__":
    specs, kinds = map(spec_of, named(sys.argv[1:])), ("quiet", "warned", "refused")
    counts = Counter(each for spec in specs for each in outcomes(spec.table, spec.choices))
    files = dict.fromkeys(file for file, _ in counts)
    print_table(["File", *kinds], [[file, *(str(counts[file, kind]) for kind in kinds)] for file in files])
