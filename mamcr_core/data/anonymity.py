"""The rule of five: whatever leaves an audit without its rows stands for at least five individuals.

An individual is an entity where the table has them, and otherwise a row together with its exact copies.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

FEWEST_INDIVIDUALS = 5


@dataclass(frozen=True, eq=False)
class Individuals:
    """Says whose each row is, and whether some rows belong to enough individuals to be reported."""

    codes: np.ndarray | None = None  # None where every row is an individual of its own

    def __getitem__(self, rows: np.ndarray | slice) -> "Individuals":
        return self if self.codes is None else Individuals(self.codes[rows])

    def count_in(self, groups: np.ndarray, n_groups: int = 0) -> np.ndarray:
        """Counts the individuals in each group. `groups` gives each row's group, numbered from 0."""
        groups = groups.astype(np.int64, copy=False)
        if self.codes is not None and len(groups):
            width = int(self.codes.max()) + 1
            groups = pd.unique(groups * width + self.codes) // width
        return np.bincount(groups, minlength=n_groups)

    def enough_in(self, groups: np.ndarray, n_groups: int = 0) -> np.ndarray:
        """Tells for each group whether it may be reported."""
        return self.count_in(groups, n_groups) >= FEWEST_INDIVIDUALS

    def enough(self, marks: np.ndarray) -> bool:
        """Tells whether the marked rows may be reported."""
        count = np.count_nonzero(marks) if self.codes is None else len(pd.unique(self.codes[marks]))
        return bool(count >= FEWEST_INDIVIDUALS)

    def tally(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Gives the distinct values in rising order, and how many individuals have each. None may be blank."""
        if self.codes is None:
            return np.unique(values, return_counts=True)
        distinct, groups = np.unique(values, return_inverse=True)
        return distinct, self.count_in(groups)

    def ranked(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Sorts the values that are not blank, and picks ranks of which any five in a row are five individuals."""
        known = ~np.isnan(values)
        if self.codes is None:
            return np.sort(values[known]), np.arange(known.sum())
        values, codes = values[known], self.codes[known]
        order = np.lexsort((codes, values))
        values, codes = values[order], codes[order]
        is_new = np.ones(len(values), bool)
        is_new[1:] = (values[1:] != values[:-1]) | (codes[1:] != codes[:-1])
        ranks, latest = [], list[int]()
        for rank, code in zip(np.flatnonzero(is_new).tolist(), codes[is_new].tolist(), strict=True):
            if code not in latest:
                ranks.append(rank)
                latest = [code, *latest[: FEWEST_INDIVIDUALS - 2]]
        return values, np.array(ranks, int)
