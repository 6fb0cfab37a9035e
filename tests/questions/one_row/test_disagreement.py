"""Hand-worked votes."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from mamcr_core.data.dataset import Dataset, Feature
from mamcr_core.errors import InputError
from mamcr_core.models.rules.conditions import AT_MOST, Condition
from mamcr_core.questions.one_row.answer import Disagreement, SplitVotes, Votes, cells, locate
from mamcr_core.questions.one_row.charts import disagreement_sentence

FEATURES = (Feature("age"), Feature("town", ("Ely", "Rye")))
VALUES = np.array([[30, 0], [40, 1], [40, 1], [np.nan, 0], [60, 1.0]])
SOURCE_ROWS = np.array([0, 2, 3, 7, 9])
CLASSIFIED = Dataset(FEATURES, VALUES, np.array([0, 1, 1, 2, 0]), "y", "multiclass", ("a", "b", "c"), SOURCE_ROWS)
MEASURED = Dataset(FEATURES, VALUES, np.array([10.0, 20, 20, 30, 40]), "y", "regression", (), SOURCE_ROWS)


def seen(dataset, members):
    """Models 0 to 3 vote on the first three rows, and models 4 and 5 on the other two."""
    dtype = np.float32 if dataset.task == "regression" else np.uint8
    first = SplitVotes(np.arange(3), np.arange(4), np.array([[0, 1, 1], [0, 1, 1], [0, 1, 1], [0, 2, 2]], dtype))
    second = SplitVotes(np.array([3, 4]), np.array([4, 5]), np.array([[2, 1], [0, 1]], dtype))
    return Disagreement(Votes(dataset, (first, second)), SimpleNamespace(members=np.isin(np.arange(6), members)))


def test_rows_are_listed_by_dissent_under_their_own_numbers_and_equal_rows_once():
    found = seen(CLASSIFIED, range(6))
    assert found.flip_share == 3 / 5
    assert found.table(10).values.tolist() == [[8, 0.5, "(a tie)", "c", 2, 1], [3, 0.25, "b", "b", 4, 2]]
    assert found.table(1).row.tolist() == [8]
    assert "decides 20% of the 5 held-out rows otherwise" in disagreement_sentence(found)


def test_only_members_vote_and_a_lone_voter_settles_nothing():
    assert seen(CLASSIFIED, [0, 1, 2, 4, 5]).flip_share == 1 / 5
    assert seen(CLASSIFIED, [0, 3, 4]).flip_share == 2 / 3
    assert "agree on all 3" in disagreement_sentence(seen(CLASSIFIED, [0, 1]))
    for dataset in (CLASSIFIED, MEASURED):
        alone = seen(dataset, [0])
        assert alone.table(10).empty
        assert "No held-out row has two good models" in disagreement_sentence(alone)


def test_regression_rows_are_listed_by_spread():
    found = seen(MEASURED, range(6))
    assert found.median_spread == 1
    assert found.table(10).values.tolist() == [[8, 2, 30, 32, 30, 2, 1], [3, 1, 21, 22, 20, 4, 2]]


def test_cells_are_the_users_own():
    frame = cells(CLASSIFIED, np.array([3, 1]), [1, 0])
    assert frame.fillna({"age": -1}).to_dict("list") == {"town": ["Ely", "Rye"], "age": [-1, 40]}


def test_a_row_is_found_by_its_number_or_the_reason_is_given():
    assert locate(CLASSIFIED, 8) == 3
    for number in (-4, 0, 2):
        with pytest.raises(InputError, match=r"not among the audit's rows.* is 1\."):
            locate(CLASSIFIED, number)


def test_a_date_reads_as_a_date_in_a_row_and_in_a_rule():
    day = Feature("day", is_date=True)
    dated = replace(MEASURED, features=(day,), values=np.array([[16047], [16047.75], [-1], [np.nan], [0]]))
    expected = ["2013-12-08", "2013-12-08 18:00:00", "1969-12-31", "(blank)", "1970-01-01"]
    assert cells(dated, np.arange(5), [0]).day.tolist() == expected
    assert Condition(0, AT_MOST, 16047.0).text(day) == "day ≤ 2013-12-08"
