"""Files of every format. The fixtures are never written again."""

import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score

from mamcr_core import InputError, load
from mamcr_core.catalogue.saving import EARLIER_RELEASE
from mamcr_core.facts.condition import Condition
from mamcr_core.models.base import ModelClass
from mamcr_core.models.linear.logistic import Linear
from mamcr_core.notices import Notice, columns_left_out
from mamcr_core.questions.good_models.downloads import held_out_predictions
from mamcr_core.questions.pairs.answer import helping
from mamcr_core.questions.weak_spots.answer import spots
from mamcr_core.store.from_version_3 import _Old, from_version_3

FIXTURES = Path(__file__).parents[1] / "fixtures"
every_file = pytest.mark.parametrize("path", sorted(FIXTURES.glob("*.mamcr")), ids=lambda path: path.stem)


def leaves(content):
    """Each number and text that a file holds, wherever it lies."""
    with zipfile.ZipFile(io.BytesIO(content)) as packed:

        def walk(part):
            if isinstance(part, dict | list):
                return [leaf for each in (part.values() if isinstance(part, dict) else part) for leaf in walk(each)]
            return (
                np.load(io.BytesIO(packed.read(part))).ravel().tolist() if str(part).startswith("arrays/") else [part]
            )

        return {leaf for leaf in walk(json.loads(packed.read("audit.json"))) if leaf is not None and leaf == leaf}


def assert_as_written(table, expected):
    """Both pass through CSV, which has one kind of blank."""
    written = pd.read_csv(io.StringIO(table[list(expected)].to_csv(index=False)))
    pd.testing.assert_frame_equal(written, expected, check_dtype=False)


@every_file
def test_it_gives_the_figures_that_it_gave_and_loses_nothing_when_saved_again(path):
    opened, expected = load(path), pd.read_csv(path.with_name(f"{path.stem}-ranges.csv"))
    expected = expected.drop(
        columns=["verdict", "supporting_splits", "rows_to_settle", "direction", "effect", "agree", "reason"],
        errors="ignore",
    )  # these are today's rules' to say
    assert_as_written(opened.ranges, expected)
    assert (EARLIER_RELEASE in opened.summary["reliance"]) == path.stem.startswith(("version-1", "version-2"))
    assert not leaves(path.read_bytes()) - leaves(opened.to_bytes(rows=opened.problem is not None))


def test_a_row_counter_is_still_told_from_other_ids():
    dataset = {"ignored": {"n": "row numbers", "id": "an identifier, by its name and its many values"}, "notices": []}
    from_version_3({"evidence": {"features": [], "about": {"ignored": {}}}, "rows": {"dataset": dataset}}, None)
    notices = msgspec.convert(dataset["notices"], list[Notice])
    assert [fact.reason for fact in columns_left_out(notices, dataset["ignored"])] == ["row_numbers", "unknown"]


def test_its_answers_to_each_question_are_there():
    own, mixed, rows = (load(FIXTURES / f"version-1-{name}.mamcr") for name in ("own-model", "mixed", "rows"))
    assert set(own.protected.attribute) == {"colour", "noise"} and len(own.own_model) == 4
    assert mixed.rules.model.nunique() > 1 and "inclusion" in mixed.charts
    assert len(rows.groups) and any(said.startswith("Possible leak") for said in rows.summary["reliance"])


@pytest.mark.parametrize("table", ["sets", "alternatives"])
def test_its_sets_and_alternatives_are_as_they_were(table):
    expected = pd.read_csv(FIXTURES / f"version-2-alternatives-{table}.csv").rename(columns={"favourable": "selected"})
    assert_as_written(getattr(load(FIXTURES / "version-2-alternatives.mamcr"), table), expected)


@pytest.mark.parametrize(
    ("file", "tables"),
    [
        ("version-3-own-model", ["own_model", "reversals", "alternatives", "segments"]),
        ("version-3-pairs", ["interactions", "segments", "weak_spots"]),
    ],
)
def test_its_answers_and_its_decisions_on_new_rows_are_as_they_were(file, tables):
    opened, rows = load(FIXTURES / f"{file}.mamcr"), pd.read_csv(FIXTURES / f"{file}-predictions.csv")
    for table in tables:
        assert_as_written(getattr(opened, table), pd.read_csv(FIXTURES / f"{file}-{table}.csv"))
    assert opened.decide(rows).share.to_numpy() == pytest.approx(rows.share.to_numpy())
    for name in opened.models.model[:6]:
        model = opened.model(name)
        predicted = model.predict_proba(rows)[:, 1] if opened.evidence.about.classes else model.predict(rows)
        assert predicted == pytest.approx(rows[name].to_numpy(), abs=1e-6)


def test_its_topics_probes_and_challengers_are_as_they_were():
    file = "version-4-challengers"
    opened, rows = load(FIXTURES / f"{file}.mamcr"), pd.read_csv(FIXTURES / f"{file}-predictions.csv")
    for table in ("topics", "probes", "challengers", "calibration"):
        assert_as_written(getattr(opened, table), pd.read_csv(FIXTURES / f"{file}-{table}.csv"))
    for name in opened.challengers.model[1:]:
        assert opened.model(name).predict_proba(rows)[:, 1] == pytest.approx(rows[name].to_numpy(), abs=1e-6)


def test_its_sides_segments_and_spots_become_conditions_and_are_still_drawn():
    opened = load(FIXTURES / "version-3-pairs.mamcr")
    left, right = (Condition("side", values=(code,), labels=(name,)) for code, name in enumerate(["left", "right"]))
    assert {left, right, Condition("dose", up_to=0.1)} < {axis.side for axis in opened.evidence.axes}
    assert [side.where for side in helping(opened.findings)[0].sides] == [left, right]
    assert [segment.where for segment in opened.split("side").segments] == [left, right]
    assert spots(opened.findings)[0].where == (Condition("site", above=0.8),)
    assert opened.ranges.set_index("feature").depends_on["dose"] == "side"
    assert {"pair_1", "split_1_2_0"} <= set(opened.charts)


@pytest.mark.parametrize(
    ("words", "conditions"),
    [
        ("pay is over 1,500 up to 20,000", [Condition("pay", 1500, 20_000)]),
        (
            "pay is up to -0.5 and it is new is “a and b is c”",
            [Condition("pay", up_to=-0.5), Condition("it is new", labels=("a and b is c",))],
        ),
        (
            "day is after 1970-01-11 and pay is blank",
            [Condition("day", above=10, is_date=True), Condition("pay", is_blank=True)],
        ),
        (
            "day is in 2020 Q1 and pay is 3",
            [Condition("day", labels=("2020 Q1",), is_date=True), Condition("pay", values=(3,))],
        ),
    ],
)
def test_the_words_of_an_old_weak_spot_are_read(words, conditions):
    old = _Old({"features": ["pay", "it is new"], "about": {"ignored": {"day": ""}}})
    assert msgspec.convert(old.spot(words), list[Condition]) == conditions


@every_file
def test_every_file_can_be_written_from_it(path, tmp_path):
    load(path).export(tmp_path)
    assert load(tmp_path / "audit.mamcr").ranges.equals(load(path).ranges)


@pytest.mark.filterwarnings("ignore:The model")
@pytest.mark.parametrize(
    "name", ["1-mixed", "1-rows", "2", "2-classes", "2-alternatives", "2-own-model", "3-own-model"]
)
def test_its_rows_give_each_of_its_models_again_and_what_ifs(name):
    opened = load(FIXTURES / f"version-{name}.mamcr")
    for model in {*opened.models.model, *opened.sets.model, *opened.alternatives.query("origin != 'own'").model}:
        assert opened.model(model).feature_names_in_.size
    assert {"every", "none"} <= set(opened.decide().selected_by)
    assert opened.using(opened.ranges.feature[-1:]).gap > opened.using(opened.ranges.feature[:-1]).gap


def test_a_model_that_fits_to_another_score_says_so_with_the_new_score(monkeypatch):
    opened, fit = load(FIXTURES / "version-1-rows.mamcr"), Linear.fit
    record = opened.evidence.references[0]
    assert opened.model(record.name).note == ""
    monkeypatch.setattr(
        Linear, "fit", lambda self, rows, recipe: fit(self, rows, replace(recipe, settings={"C": 1e-5}))
    )
    predicted = held_out_predictions(opened.problem, record)
    now = r2_score(predicted.actual, predicted.predicted)
    with pytest.warns(UserWarning, match=f"now has R² {now:.4f} .* where the audit has {record.score:.4f}"):
        assert "fitted again with today's code" in opened.model(record.name).note


def test_without_rows_it_says_that_it_has_no_models():
    with pytest.raises(InputError, match="saved without the model reference-1, and without the rows"):
        load(FIXTURES / "version-2-no-rows.mamcr").model("reference-1")


@pytest.mark.parametrize(
    ("file", "classes"),
    [
        ("version-3", {"logistic", "additive", "boosting", "forest", "mlp", "corels", "cba"}),
        ("version-3-boosted", {"boosting"}),
    ],
)
@pytest.mark.filterwarnings("ignore::mamcr_core.InputWarning")
def test_a_kept_model_predicts_what_it_predicted_whatever_the_fitters_do_now(monkeypatch, file, classes):
    monkeypatch.setattr(ModelClass, "build", None)
    opened, rows = load(FIXTURES / f"{file}.mamcr"), pd.read_csv(FIXTURES / f"{file}-predictions.csv")
    assert set(opened.models.model_class) == classes and "leaning" in set(opened.models.origin)
    for name in opened.models.model:
        assert opened.model(name).predict_proba(rows)[:, 1] == pytest.approx(rows[name].to_numpy(), abs=1e-6)


@pytest.mark.parametrize("name", ["version-1-mixed", "version-2"])
def test_its_rows_can_be_audited_again(name):
    opened = load(FIXTURES / f"{name}.mamcr")
    again = opened.again(models=12, splits=1, jobs=1)
    assert again.summary["fingerprint"] == opened.summary["fingerprint"]
    assert (again.summary["metric"], again.verdicts["size"]) == ("skill", "essential")
    assert again.summary["split_by"] == opened.summary["split_by"]
