"""Tables that break tools of this kind, each with its right result."""

import io

import numpy as np
import pandas as pd
import pytest

from mamcr_core.data.choices import Choices
from mamcr_core.data.prepare import describe_columns, prepare
from mamcr_core.data.reading import read_table
from mamcr_core.data.table import from_frame
from mamcr_core.errors import InputError
from mamcr_core.facts.table import Exclusion, NoticeKind
from mamcr_core.notices import columns_left_out

ROWS = 300
Y = np.random.default_rng(0).integers(0, 2, ROWS)
X = (Y + np.random.default_rng(1).normal(size=ROWS)).round(3)


@pytest.fixture
def rng():
    return np.random.default_rng(2)


def saved(**columns):
    return read_table(pd.DataFrame({"x": X, "y": Y, **columns}).to_csv(index=False).encode(), "t.csv")


def column(dataset, name):
    return dataset.values[:, dataset.feature_names.index(name)]


def info(table, name, choices):
    return next(entry for entry in describe_columns(table, choices) if entry.name == name)


def says(dataset, kind, *columns, rows=None, cell=""):
    """Tells whether a notice of this kind is about these columns, this many rows and this cell."""
    return any(
        each.kind == kind and set(columns) <= set(each.columns) and rows in (None, each.rows) and cell in each.cells
        for each in dataset.notices
    )


def reasons(dataset):
    return {fact.subject[0]: fact.reason for fact in columns_left_out(dataset.notices, dataset.ignored)}


@pytest.mark.parametrize(
    "labels",
    [
        ("0", "1"),
        ("no", "yes"),
        ("1", "2"),
        ("-1", "1"),
        ("False", "True"),
        ("N", "Y"),
        ("not spam", "a spam"),
        ("2", "10"),
    ],
)
def test_binary_spellings_give_the_same_codes_and_keep_their_labels(labels):
    dataset = prepare(saved(y=np.array(labels)[Y]), Choices("y"))
    assert (dataset.task, dataset.classes) == ("binary", labels)
    assert np.array_equal(dataset.target, Y)


def test_the_rarer_of_two_plain_labels_is_positive_unless_one_is_chosen():
    table = saved(y=["fraud"] * 6 + ["genuine"] * (ROWS - 6))
    assert prepare(table, Choices("y")).classes == ("genuine", "fraud")
    chosen = prepare(table, Choices("y", positive="Genuine"))
    assert (chosen.classes, chosen.target.sum()) == (("fraud", "genuine"), ROWS - 6)


def test_case_and_padding_make_one_category_with_a_notice():
    dataset = prepare(saved(c=["Yes", "yes", " yes ", "yes", "no", "no"] * 50), Choices("y"))
    assert dataset.features[1].levels == ("no", "yes")
    assert column(dataset, "c")[:6].tolist() == [1, 1, 1, 1, 0, 0]
    assert says(dataset, NoticeKind.CELLS, "c", cell="Yes")


def test_a_blank_among_labels_is_a_level_of_the_same_feature():
    dataset = prepare(saved(c=["red", "", "blue", "n/a", "None"] * 60), Choices("y"))
    assert dataset.feature_names == ("x", "c")
    assert dataset.features[1].levels == ("blue", "None", "red", "(blank)")
    assert column(dataset, "c")[:5].tolist() == [2, 3, 0, 3, 1]
    assert says(dataset, NoticeKind.BLANKS, "c")


def test_na_among_two_letter_codes_is_a_label():
    assert prepare(saved(c=["EU", "NA", "AS"] * 100), Choices("y")).features[1].levels == ("AS", "EU", "NA")


def test_a_few_missing_cells_leave_a_column_numeric():
    cells = [" ", "?", "n/a", "NULL", "-", "#DIV/0!", "1e308", *X[7:]]
    dataset = prepare(saved(x=cells), Choices("y"))
    np.testing.assert_array_equal(column(dataset, "x"), [np.nan] * 7 + list(X[7:]))
    assert says(dataset, NoticeKind.BLANKS, "x")


def test_a_mistyped_number_in_the_first_row_is_blank_and_named():
    dataset = prepare(saved(x=["about 3", *X[1:]]), Choices("y"))
    np.testing.assert_array_equal(column(dataset, "x"), [np.nan, *X[1:]])
    assert says(dataset, NoticeKind.CELLS, "x", rows=1, cell="about 3")


def test_one_stray_count_does_not_make_the_counts_classes():
    claims = np.repeat([0, 1, 2, 3, 6], [200, 65, 24, 10, 1])
    dataset = prepare(saved(y=list(map(str, claims))), Choices("y"))
    assert dataset.task == "regression" and dataset.target.tolist() == claims.tolist()


def test_an_open_ended_count_is_a_category():
    assert prepare(saved(c=["0", "1", "2", "0", "1", "3+"] * 50), Choices("y")).features[1].levels[-1] == "3+"


def test_further_spellings_of_missing():
    table = saved(n=[-1, 3, 4] * 100, c=["a", "b", "Refused"] * 100)
    dataset = prepare(table, Choices("y", missing=("-1", "refused")))
    assert np.isnan(column(dataset, "n")).sum() == 100
    assert dataset.features[2].levels == ("a", "b", "(blank)")


def test_rows_with_a_blank_target_are_left_out_and_counted():
    dataset = prepare(saved(y=["", "NA", *Y[2:]]), Choices("y"))
    assert dataset.source_rows.tolist() == list(range(2, ROWS))
    assert np.array_equal(column(dataset, "x"), X[2:])
    assert says(dataset, NoticeKind.ROWS_LEFT_OUT, rows=2)


def test_a_marker_shared_by_columns_is_missing_in_the_target_too(rng):
    columns = {name: np.r_[[-200] * 4, rng.integers(300, 2000, ROWS - 4)] for name in ("a", "b", "y")}
    table = saved(**columns)
    dataset = prepare(table, Choices("y"))
    assert dataset.source_rows[0] == 4
    assert says(dataset, NoticeKind.MARKERS, "y")
    assert prepare(table, Choices("y", guess_markers=False)).target[0] == -200


@pytest.mark.parametrize(
    ("odd", "low", "high", "is_marker"),
    [(-999, 18, 90, True), (999, 18, 90, True), (-100, 0, 500, False), (99999, 0, 41000, False), (-99, -95, 95, False)],
)
def test_a_lone_marker_must_be_telltale_and_far_off(rng, odd, low, high, is_marker):
    dataset = prepare(saved(n=np.r_[[odd] * 9, rng.integers(low, high, ROWS - 9)]), Choices("y"))
    assert np.isnan(column(dataset, "n")).sum() == 9 * is_marker


def test_useless_columns_are_left_out_with_reasons_and_can_be_restored(rng):
    junk = {
        "row": (range(1, ROWS + 1), Exclusion.ROW_NUMBERS),
        "shuffled": (rng.permutation(ROWS) + 5000, Exclusion.ROW_NUMBERS),
        "CustomerId": (rng.integers(10**6, 10**7, ROWS), Exclusion.IDENTIFIER),
        "Sample Number": ([*range(1, 151)] * 2, Exclusion.IDENTIFIER),
        "who": ([f"Person {i % 290}" for i in range(ROWS)], Exclusion.ROLE),
        "story": ([f"The parcel came {i} days late again" for i in range(ROWS)], Exclusion.FREE_TEXT),
        "Comments": (
            ["Too little blood to test", "Nest was never seen full", "No sample could be had"] + [""] * 297,
            Exclusion.FREE_TEXT,
        ),
        "Surname": ([f"Family {i % 90}" for i in range(ROWS)], Exclusion.IDENTIFIER),
        "Unnamed: 0": (rng.choice(10**5, ROWS, replace=False), Exclusion.ROW_NUMBERS),
        "same": ("k", Exclusion.CONSTANT),
        "nothing": ("", Exclusion.EMPTY),
    }
    table = saved(**{name: cells for name, (cells, _) in junk.items()})
    dataset = prepare(table, Choices("y"))
    assert dataset.feature_names == ("x",)
    assert reasons(dataset) == {name: reason for name, (_, reason) in junk.items()}
    assert prepare(table, Choices("y", keep=tuple(junk))).feature_names == ("x", *junk)


def test_the_saved_index_of_sampled_rows_is_left_out(rng):
    frame = pd.DataFrame({"x": X, "y": Y}, index=rng.choice(10**5, ROWS, replace=False))
    dataset = prepare(read_table(frame.to_csv().encode(), "t.csv"), Choices("y"))
    assert reasons(dataset) == {"column 1": Exclusion.ROW_NUMBERS}


def test_real_features_are_not_taken_for_identifiers_or_leaks(rng):
    rows = 3000
    frame = pd.DataFrame(
        {
            "measure": rng.normal(size=rows),
            "amount paid": rng.choice(10**7, rows, replace=False),
            "odometer": np.cumsum(rng.integers(1, 40, rows)),
            "sorted": np.sort(rng.normal(size=rows)),
            "branch": [f"b{i}" for i in rng.integers(0, 200, rows)],
            "number of visits": rng.integers(0, 400, rows),
            "store_id": rng.integers(1, 9, rows),
        }
    )
    for target in (rng.integers(0, 2, rows), rng.normal(size=rows)):
        dataset = prepare(from_frame(frame.assign(y=target)), Choices("y"))
        assert dataset.feature_names == tuple(frame)
        assert [feature.name for feature in dataset.features if feature.is_category] == ["branch", "store_id"]
        assert not says(dataset, NoticeKind.LEAK)


@pytest.mark.parametrize(
    "leak", [np.array(["no", "yes"])[Y], 1 - Y, np.array(["", "x"])[Y], ["", *np.array(["a", "b"])[Y[1:]]]]
)
def test_a_recoded_target_is_left_out_as_a_leak(leak):
    assert reasons(prepare(saved(alive=leak), Choices("y"))) == {"alive": Exclusion.COPY_OF_THE_TARGET}


def test_a_numeric_target_in_other_units_is_a_leak_before_and_after_a_cut():
    table = saved(y=X, x=Y, fahrenheit=X * 1.8 + 32)
    assert list(prepare(table, Choices("y")).ignored) == ["fahrenheit"]
    assert list(prepare(table, Choices("y", cut=0.5)).ignored) == ["fahrenheit"]


def test_near_perfect_predictors_stay(rng):
    table = saved(almost=np.r_[1 - Y[:6], Y[6:]], separates=Y * 10 + rng.random(ROWS))
    assert prepare(table, Choices("y")).feature_names == ("x", "almost", "separates")


@pytest.mark.parametrize(
    "layout",
    ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d %b %Y", "%B %d, %Y", "%a, %d-%b-%y", "%Y-%m-%dT%H:%M:%SZ"],
)
def test_a_date_is_one_number_in_any_spelling(rng, layout):
    days = rng.integers(19000, 19700, ROWS)
    dataset = prepare(saved(when=pd.to_datetime(days, unit="D").strftime(layout)), Choices("y"))
    assert np.array_equal(column(dataset, "when"), days)


def test_day_and_month_are_never_guessed():
    table = saved(when=["01/02/1970", "02/03/1970", "01/01/1970"] * 100)
    assert reasons(prepare(table, Choices("y"))) == {"when": Exclusion.UNREADABLE}
    with pytest.raises(InputError, match=r"cannot be kept.*day first or month first"):
        prepare(table, Choices("y", keep=("when",)))
    for kind, days in (("date-day-first", [31, 60, 0]), ("date-month-first", [1, 33, 0])):
        assert column(prepare(table, Choices("y", kinds={"when": kind})), "when")[:3].tolist() == days


@pytest.mark.parametrize("times", [("18.30.00", "00.00.00", "09.15.00"), ("6:30 PM", "12:00 am", "9:15 AM")])
def test_a_time_is_hours_since_midnight(times):
    assert column(prepare(saved(at=times * 100), Choices("y")), "at")[:3].tolist() == [18.5, 0, 9.25]


def test_names_stay_as_typed_and_become_unique():
    body = "\n".join(",".join(map(str, row)) for row in np.random.default_rng(3).random((20, 8)))
    table = read_table(f"a,a,2019,a*b*c,<b>x</b>,=1+1,a (2),y\n{body}".encode(), "t.csv")
    assert table.columns == ("a", "a (3)", "2019", "a*b*c", "<b>x</b>", "=1+1", "a (2)", "y")
    assert prepare(table, Choices(2019)).target_name == "2019"
    assert prepare(table, Choices("8")).target_name == "y"


def test_a_class_of_five_stays_and_a_rarer_one_is_named():
    dataset = prepare(saved(y=["a"] * 4 + ["b"] * 5 + ["c"] * 91 + ["d"] * 200), Choices("y"))
    assert (dataset.task, dataset.classes) == ("multiclass", ("b", "c", "d"))
    assert np.bincount(dataset.target).tolist() == [5, 91, 200]
    assert says(dataset, NoticeKind.ROWS_LEFT_OUT, rows=4, cell="'a'")


def test_a_few_whole_numbers_are_classes_until_the_user_says_otherwise():
    table = saved(y=[4, 5, 6, 7] * 75)
    assert says(prepare(table, Choices("y")), NoticeKind.TASK, "y")
    assert prepare(table, Choices("y", task="regression")).target[:4].tolist() == [4, 5, 6, 7]
    cut = prepare(table, Choices("y", cut=6))
    assert (cut.classes, cut.target[:4].tolist()) == (("< 6", ">= 6"), [0, 0, 1, 1])
    assert prepare(table, Choices("y", positive="5.0")).target[:4].tolist() == [0, 1, 0, 0]


@pytest.mark.parametrize(
    ("target", "choices", "cause"),
    [
        ("yes", {}, "only one value"),
        ("", {}, "is empty"),
        (["a"] * 4 + ["b"] * 296, {}, "4 rows of class 'a'"),
        ([f"c{i}" for i in range(60)] * 5, {}, "60 classes"),
        (["a", "b", "c"] * 100, {"task": "binary"}, "name the positive class"),
        (["a", "b"] * 150, {"task": "regression"}, "needs numbers"),
        (["a", "b"] * 150, {"positive": "z"}, "no class 'z'"),
        (X, {"cut": 99}, "0 rows of class '>= 99'"),
        (["2024-01-15", "2024-02-15"] * 150, {}, "holds dates"),
    ],
)
def test_an_unusable_target_names_its_cause_and_still_lets_columns_be_described(target, choices, cause):
    table = saved(y=target)
    with pytest.raises(InputError, match=cause):
        prepare(table, Choices("y", **choices))
    assert [entry.role for entry in describe_columns(table, Choices("y", **choices))] == ["feature", "target"]


def test_one_feature_is_enough_and_none_is_a_message():
    assert prepare(saved(), Choices("y")).values.shape == (ROWS, 1)
    with pytest.raises(InputError, match="no column to predict 'y' from"):
        prepare(saved(), Choices("y", ignore=("x",)))


def test_a_workbook_column_of_numbers_and_words_previews_and_shows_its_kind():
    file = io.BytesIO()
    pd.DataFrame({"mixed": [10.0, "OK", 12.5] * 10, "y": [0, 1] * 15}).to_excel(file, index=False)
    table = read_table(file.getvalue(), "t.xlsx")
    assert table.preview(3)["mixed"].tolist() == ["10", "OK", "12.5"]
    assert info(table, "mixed", Choices()).kind == "category"
    assert info(table, "mixed", Choices(kinds={"mixed": "number"})).missing_share == pytest.approx(1 / 3)


def test_twin_columns_stay_and_are_named():
    dataset = prepare(saved(code=[1, 2, 3] * 100, label=["z", "a", "m"] * 100), Choices("y"))
    assert dataset.feature_names == ("x", "code", "label")
    assert says(dataset, NoticeKind.TWINS, "code", "label")


def test_row_order_does_not_change_the_codes(rng):
    frame = pd.DataFrame({"c": rng.choice(["b", "B", "a", "", "C"], ROWS), "y": np.array(["u", "v"])[Y]})
    forward, backward = (prepare(from_frame(rows), Choices("y")) for rows in (frame, frame[::-1]))
    assert forward.fingerprint == backward.take(np.arange(ROWS)[::-1]).fingerprint


def test_an_unknown_column_gets_its_near_matches():
    with pytest.raises(InputError, match="Near matches: 'income'"):
        prepare(saved(income=X), Choices("y", ignore=("incme",)))


def test_renaming_changes_only_the_names_shown():
    dataset = prepare(saved(), Choices("y", rename={"x": "Signal", "y": "Outcome"}))
    assert (dataset.feature_names, dataset.target_name) == (("Signal",), "Outcome")
    with pytest.raises(InputError, match="shown as 'y'"):
        prepare(saved(), Choices("y", rename={"x": "y"}))
