import csv

import numpy as np
import pandas as pd
import pytest

from mamcr_core import InputError, audit

A, B, C, NOISE = np.random.default_rng(0).normal(size=(4, 400))
FRAME = pd.DataFrame({"a": A, "b": B, "c": C, "y": 2 * A + B + NOISE})


@pytest.mark.parametrize(("column", "unit"), [("y", 1e29), ("y", 1e-30), ("a", 1e90), ("a", 1e-300)])
@pytest.mark.usually(0)
def test_the_unit_changes_no_finding(column, unit):
    result = audit(FRAME.assign(**{column: FRAME[column] * unit}), "y", jobs=1, models=30)
    assert result.verdicts == {"a": "essential", "b": "essential", "c": "minor"}
    rise = 2 * 4 * (unit if column == "y" else 1)  # a slope of 2, from -2 to 2
    assert result.ranges.effect[0] == pytest.approx(rise, rel=0.15, abs=0)
    first = result.by("b").query("feature == 'a'").iloc[0]
    assert first.needed == "yes" and 0.7 < first.break_even_low < first.break_even <= 1


def test_a_shape_for_a_column_that_counts_as_constant_costs_nothing():
    result = audit(FRAME.assign(flag=[1] * 3 + [0] * 397), "y", model_class="additive", models=3, jobs=1)
    assert result.using(monotone={"flag": "rises"}).gap == pytest.approx(0, abs=0.005)


@pytest.mark.parametrize("unit", [1e40, 1e300, 1e-200])
def test_a_target_beyond_the_limits_is_refused_for_its_size(unit):
    with pytest.raises(InputError, match=r"'y'.*(another|a larger) unit"):
        audit(FRAME.assign(y=FRAME.y * unit), "y")


def test_a_feature_beyond_the_limit_is_left_out_for_its_size(tmp_path):
    FRAME.assign(a=A * 1e300).to_csv(path := tmp_path / "table.csv", index=False, float_format="%.10g")
    assert "beyond 1e+100" in audit(path, "y", jobs=1).problem.dataset.ignored["a"]


def test_a_list_of_names_can_be_read_back_whatever_they_hold():
    names = {"a": "a; c", "b": '"b"'}
    sets = audit(FRAME.rename(columns=names), "y", jobs=1).sets
    (listed,) = csv.reader(sets.query("kind == 'enough'").features, delimiter=";", skipinitialspace=True)
    assert listed == list(names.values())
