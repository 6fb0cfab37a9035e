"""Which unit a table suggests, and the plans that cannot be carried out."""

import numpy as np
import pandas as pd
import pytest
from support.planted import labels, mixed, patients, walks
from support.problems import dataset_of

from mamcr_core import InputError, audit
from mamcr_core.data.prepare import prepare
from mamcr_core.data.samples import SAMPLES, load_sample
from mamcr_core.facts.table import NoticeKind
from mamcr_core.notices import Severity
from mamcr_core.run.planning import choose_unit

RNG = np.random.default_rng(0)
DAYS = pd.date_range("2020-01-01", periods=1000)


def by(frame, asked=None, **choices):
    return choose_unit(dataset_of(frame, **choices), asked).by


@pytest.mark.parametrize(("sample", "copies"), [("compas", False), ("wine", True), ("heart", False)])
def test_copies_stay_together_only_where_chance_does_not_explain_them(sample, copies):
    dataset = prepare(load_sample(sample), SAMPLES[sample].choices)
    assert (choose_unit(dataset, None).of_row.max() + 1 < len(dataset.target)) == copies


@pytest.mark.parametrize("name", ["store_id", "Shop", "region code", "product"])
def test_a_shop_or_a_region_is_a_feature_however_much_it_decides(name):
    shop = RNG.integers(40, size=2000)
    frame = pd.DataFrame({name: [f"s{n}" for n in shop], "x": RNG.normal(size=2000)})
    dataset = dataset_of(frame.assign(y=10 * np.sin(shop * 7.0) + frame.x))
    assert dataset.entities is None and name in dataset.feature_names


def test_a_measurement_that_decides_the_target_is_no_entity():
    age = RNG.integers(18, 80, 2000)
    assert by(pd.DataFrame({"age": age, "x": RNG.normal(size=2000), "y": age**2 + RNG.normal(size=2000)})) == "row"


def test_an_entity_counts_though_it_is_left_out_and_not_once_it_is_made_a_feature():
    frame = patients(signal=True)
    assert (by(frame, ignore=["patient_id"]), by(frame, keep=["patient_id"])) == ("entity", "row")


def test_time_is_used_only_where_errors_run_in_streaks_and_never_by_the_files_order():
    frame = mixed(rows=1000)
    assert by(frame.assign(day=DAYS)) == by(frame.sort_values("y")) == by(walks().drop(columns="date")) == "row"
    assert by(frame.sort_values("y").assign(day=RNG.permutation(DAYS[:20].repeat(50)))) == "row"
    assert by(walks(), ignore=["date"]) == by(frame.assign(day=DAYS), time="day") == "period"


def test_year_month_and_day_columns_tell_the_time():
    frame = walks().drop(columns="date").assign(year=DAYS.year, month=DAYS.month_name(), day=DAYS.day)
    assert (
        "periods of 'year, month, day'" in choose_unit(dataset_of(frame.sample(frac=1, random_state=0)), None).sentence
    )


def test_rows_that_share_a_days_luck_are_split_by_period():
    day, x = RNG.integers(60, size=3000), RNG.normal(size=3000)
    frame = pd.DataFrame({"day": DAYS[day], "x": x, "y": labels(x + 1.5 * RNG.normal(size=60)[day], RNG)})
    unit = choose_unit(dataset_of(frame), None)
    assert unit.by == "period" and pd.Series(unit.of_row).groupby(day).nunique().max() == 1


def test_a_split_that_the_table_speaks_against_is_cautioned():
    for frame, column in ((walks(), "date"), (patients(), "patient_id")):
        (notice,) = choose_unit(dataset_of(frame), "row").notices
        assert (notice.kind, notice.severity, notice.columns) == (NoticeKind.SPLIT, Severity.CAUTION, (column,))


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (mixed(), {"entity": "colour"}, "'colour' has only 3 different values"),
        (mixed(), {"split_by": "entity"}, "name the column"),
        (mixed(), {"split_by": "future"}, "no date to go by"),
        (mixed(), {"time": "weight"}, r"'weight' is blank in \d+ rows"),
        (mixed(), {"time": "colour"}, "it holds labels"),
        (mixed().assign(year=np.arange(400) % 3), {"time": "year"}, "only 3 different times"),
        (mixed(), {"weight": "size"}, "'size' is negative in"),
        (mixed(), {"weight": "colour"}, "'colour' is not a number"),
        (mixed().assign(sample_weight=[np.nan, *[2] * 399]), {}, "is blank in 1 row, starting at row 1"),
        (mixed().assign(w=0), {"weight": "w"}, "is empty"),
        (mixed(), {"weight": "y"}, "both the target and the weight"),
        (mixed().assign(w=np.arange(400) % 3 + 1), {"weight": "w", "model_class": "cba"}, "cba cannot take"),
    ],
)
def test_a_plan_that_cannot_be_carried_out_names_the_cause(frame, options, message):
    with pytest.raises(InputError, match=message):
        audit(frame, "y", **options)


def test_rows_of_no_weight_are_left_out_and_counted():
    dataset = dataset_of(mixed().assign(sample_weight=np.arange(400) % 4))
    assert len(dataset.target) == 300 and dataset.row_weights.mean() == pytest.approx(1)
    assert (NoticeKind.ROWS_LEFT_OUT, 100) in [(notice.kind, notice.rows) for notice in dataset.notices]
    assert dataset_of(mixed()).weights is None  # `weight` alone is a measurement
