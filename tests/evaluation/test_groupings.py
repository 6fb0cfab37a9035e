import numpy as np
import pytest

from mamcr_core.data.dataset import BLANK, Dataset, Feature
from mamcr_core.evaluation.groupings import combinations_of, grouping_of
from mamcr_core.facts.condition import Condition

RNG, ROWS = np.random.default_rng(0), 600
FEATURES = Feature("age"), Feature("sex", ("f", "m", BLANK)), Feature("flag"), Feature("hired", is_date=True)
AGES = np.where(RNG.random(ROWS) < 0.1, np.nan, RNG.integers(18, 80, ROWS))
VALUES = np.column_stack([AGES, *(RNG.integers(*ends, ROWS) for ends in [(0, 3), (0, 2), (18_000, 19_000)])])
DATASET = Dataset(FEATURES, VALUES, np.arange(ROWS) % 2, "y", "binary", ("0", "1"), np.arange(ROWS))


def test_each_named_group_holds_the_rows_that_meet_its_conditions():
    singles = [grouping_of(DATASET, j) for j in range(len(FEATURES))]
    crossed = list(combinations_of(DATASET, singles))
    assert len(crossed) == 6
    for grouping in (*singles, *crossed):
        assert len(grouping.conditions) == len(grouping.spans) == len(grouping.labels) - 2
        for group, conditions in enumerate(grouping.conditions):
            assert (DATASET.rows_where(*conditions) == (grouping.of(VALUES) == group)).all()


@pytest.mark.parametrize("typed", ["over 25 and up to 60", "Over 25 up to 60"])
def test_a_band_is_named_as_the_reference_by_its_label(typed):
    grouping = grouping_of(DATASET, 0, "25,60", typed)
    assert grouping.conditions[grouping.reference] == (Condition("age", above=25, up_to=60),)
