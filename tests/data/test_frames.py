"""DataFrames, choices, held-out rows and the samples."""

import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from mamcr_core.catalogue import splitting
from mamcr_core.data.choices import Choices
from mamcr_core.data.columns import whole_table as typed
from mamcr_core.data.held_out import in_the_form_of, join_held_out
from mamcr_core.data.prepare import describe_columns, prepare
from mamcr_core.data.reading import read_table
from mamcr_core.data.samples import SAMPLES, load_sample
from mamcr_core.data.table import from_frame
from mamcr_core.errors import InputError
from mamcr_core.facts.table import NoticeKind

NAN = np.nan
DTYPES = {
    "flag": (pd.Series([True, False, True]), [1, 0, 1]),
    "maybe": (pd.Series([True, None, False], dtype="boolean"), [1, 2, 0]),
    "count": (pd.Series([4, None, 6], dtype="Int64"), [4, NAN, 6]),
    "ratio": (pd.Series([0.5, np.inf, -np.inf], dtype="float32"), [0.5, NAN, NAN]),
    "grade": (pd.Series(pd.Categorical(["b", None, "a"], categories=["z", "b", "a"])), [1, 2, 0]),
    "coded": (pd.Series([30, 4, None], dtype="category"), [1, 0, 2]),
    "text": (pd.Series(["b", pd.NA, "a"], dtype="string"), [1, 2, 0]),
    "when": (pd.Series(pd.to_datetime(["1970-01-02 12:00", None, "1970-01-04 00:00"])), [1.5, NAN, 3]),
    "zoned": (pd.Series(pd.to_datetime(["1970-01-02 06:00+06:00", None, "1970-01-04 06:00+06:00"])), [1, NAN, 3]),
    "wait": (pd.Series(pd.to_timedelta([24, None, 12], unit="h")), [1, NAN, 0.5]),
    "mixed": (pd.Series([1, "2.5", None], dtype=object), [1, 2.5, NAN]),
    "odd": (pd.Series([[1], {"a": 1}, b"x"], dtype=object), [0, 2, 1]),
    "arrow": (pd.Series([1.5, None, 2], dtype=pd.ArrowDtype(pa.float64())), [1.5, NAN, 2]),
}


@pytest.mark.parametrize("name", DTYPES)
def test_any_dtype_gives_its_values_and_leaves_the_frame_alone(name):
    cells, expected = DTYPES[name]
    frame = pd.concat([cells] * 4).to_frame(name).assign(y=[0, 1] * 6)
    before = frame.copy()
    table = from_frame(frame)
    np.testing.assert_array_equal(prepare(table, Choices("y")).values[:, 0], expected * 4)
    assert pa.Table.from_pandas(table.preview(3)).num_rows == 3
    pd.testing.assert_frame_equal(frame, before)


def test_any_column_labels_become_unique_names():
    assert from_frame(pd.DataFrame([[1, 2, 3, 4]], columns=[0, "a", "a", None])).columns == (
        "0",
        "a",
        "a (2)",
        "column 4",
    )
    assert from_frame(pd.DataFrame({("a", "x"): [1], ("b", ""): [2]})).columns == ("a x", "b")


def test_choices_survive_json():
    choices = Choices(3, "binary", cut=6, ignore=["a"], kinds={"b": "date"}, rename={"b": "B"}, missing=[-1])
    assert {choices: 1}[Choices(**json.loads(json.dumps(asdict(choices))))] == 1
    with pytest.raises(InputError, match="no 'nmber'"):
        Choices("y", kinds={"a": "nmber"})


def test_a_column_is_parsed_again_only_when_its_kind_changes(monkeypatch):
    parsed, parse = [], typed.parse_column
    monkeypatch.setattr(typed, "parse_column", lambda cells, *rest: parsed.append(cells.name) or parse(cells, *rest))
    table = from_frame(pd.DataFrame({"a": [1, 2, 3] * 4, "y": [0, 1] * 6}))
    describe_columns(table, Choices())
    prepare(table, Choices("y"))
    assert prepare(table, Choices("y", kinds={"a": "category"})).features[0].levels == ("1", "2", "3")
    assert parsed == ["a", "y", "a"]


FIRST = pd.DataFrame({"a": np.arange(20) / 4, "c": ["u", "v", "w", "u"] * 5, "y": [0, 1] * 10})


def test_new_held_out_rows_are_appended_by_column_name():
    held_out = read_table(b"Y;c;a;more\n1;v;1,125;x\n0;u;0;x\n", "held.csv")
    joined = join_held_out(table := from_frame(FIRST), in_the_form_of(table, held_out))
    dataset = prepare(joined, Choices("y"))
    assert joined.given_rows.tolist() == [20, 21]
    assert dataset.values[joined.given_rows].tolist() == [[1.125, 1], [0, 0]]
    assert dataset.target[joined.given_rows].tolist() == [1, 0]


def test_held_out_rows_that_the_table_holds_are_found_in_it():
    held_out = read_table(FIRST.iloc[[7, 2, 12]].to_csv(index=False).encode(), "held.csv")
    joined = join_held_out(from_frame(FIRST), held_out)
    assert (len(joined.frame), joined.given_rows.tolist()) == (20, [7, 2, 12])
    assert joined.notices[-1].kind == NoticeKind.HELD_OUT and joined.notices[-1].rows
    assert join_held_out(from_frame(FIRST), from_frame(FIRST.iloc[[7, 7]])).given_rows.tolist()[0] == 7


@pytest.mark.parametrize("seed", range(5))
def test_where_rows_repeat_anyway_a_part_of_the_table_is_told_from_further_rows(seed):
    whole = pd.read_csv(SAMPLES["compas"].path)
    held_out = whole.sample(1804, random_state=seed)
    for first in (whole, whole.drop(held_out.index)):
        joined = join_held_out(from_frame(first), from_frame(held_out))
        assert len(joined.frame) == 7214 and len(set(joined.given_rows)) == 1804


def test_a_held_out_row_with_a_corrected_cell_takes_the_place_of_its_twin():
    whole = pd.read_csv(SAMPLES["heart"].path)
    held_out = whole[::4].copy()
    held_out.loc[8, "age"] += 1
    joined = join_held_out(from_frame(whole), from_frame(held_out))
    assert (len(joined.frame), joined.given_rows[2], joined.frame.age[8]) == (303, 8, whole.age[8] + 1)
    assert joined.notices[-1].text == splitting.overlap(76, found=76, table_rows=303)


@pytest.mark.parametrize(("rows", "cause"), [(FIRST[["a", "y"]], "lack 'c'"), (FIRST, "none to train on")])
def test_unusable_held_out_rows_name_their_cause(rows, cause):
    with pytest.raises(InputError, match=cause):
        join_held_out(table := from_frame(FIRST), in_the_form_of(table, from_frame(rows)))


@pytest.mark.parametrize(
    ("key", "shape", "task", "target_sum"),
    [
        ("compas", (7214, 6), "binary", 3471),
        ("adult", (48842, 14), "binary", 11687),
        ("wine", (1599, 11), "binary", 855),
        ("heart", (303, 13), "binary", 139),
        ("sonar", (208, 60), "binary", 111),
        ("diabetes", (442, 10), "regression", 67243),
        ("cultivars", (178, 13), "multiclass", 71 + 2 * 48),
    ],
)
def test_samples_keep_every_row_and_feature(key, shape, task, target_sum):
    sample = SAMPLES[key]
    dataset = prepare(load_sample(key), sample.choices)
    assert (dataset.values.shape, dataset.task, dataset.target.sum()) == (shape, task, target_sum)
    assert set(sample.protected) <= set(dataset.feature_names)
    assert prepare(read_table(sample.path, key), sample.choices).fingerprint == dataset.fingerprint
