"""Questions wait until they are asked, and models are kept."""

import html
import json

import pandas as pd
import pytest
from support.planted import mixed

from mamcr_core import InputError, audit, load
from mamcr_core.cli import main
from mamcr_core.models.base import ModelClass
from mamcr_core.outlets import files
from mamcr_core.questions.good_models.downloads import held_out_predictions
from mamcr_core.questions.registry import MEASUREMENTS
from mamcr_core.store import archive

FIVE_CHARTS = {"ranges", "rank_bars", "similarity", "coverage", "dispersion"}


def run(**options):
    return audit(mixed(), "y", models=18, jobs=1, cache=False, **options)


@pytest.fixture
def no_fitting(monkeypatch):
    def refuse(*_):
        raise AssertionError("A model was fitted.")

    return lambda: monkeypatch.setattr(ModelClass, "build", refuse)


def test_an_answer_is_worked_out_once_when_it_is_asked_for_and_is_the_same_whenever_that_is(no_fitting):
    lazy, full = run(), run(full=True)
    assert not lazy.answers.evidence.measured and set(full.evidence.measured) == {
        each.name for each in MEASUREMENTS
    } - {"protected", "reversals"}
    assert len(lazy.ranges) and len(lazy.effects) and not lazy.answers.evidence.measured
    lazy.using(["size", "noise"])
    assert lazy.at(0.02).sets.equals(full.at(0.02).sets) and set(lazy.answers.evidence.measured) == {"sets"}
    assert {name: each.figure for name, each in lazy.charts.items()} == {
        name: each.figure for name, each in full.charts.items()
    }
    no_fitting()
    assert lazy.sets.equals(full.sets) and lazy.charts and lazy.using(["size", "noise"]).gap > 0


def test_the_files_do_not_depend_on_what_was_asked_before():
    asked = run()
    assert asked.charts and asked.using(["size"])
    assert files.text_files(asked.findings) == files.text_files(run().findings)


def test_the_default_run_writes_every_file_and_full_adds_the_rest(tmp_path):
    mixed().to_csv(tmp_path / "table.csv", index=False)
    for folder, flags in (("usual", []), ("full", ["--full"])):
        assert (
            main(
                [
                    "run",
                    str(tmp_path / "table.csv"),
                    "--target=y",
                    "--models=18",
                    "--jobs=1",
                    f"--out={tmp_path / folder}",
                    *flags,
                ]
            )
            == 0
        )
        assert {path.name for path in (tmp_path / folder).iterdir()} == set(files.NAMES)
    usual, full = (load(tmp_path / folder / "audit.mamcr") for folder in ("usual", "full"))
    assert set(full.charts) - set(usual.charts) == {"inclusion"} and set(usual.charts) >= FIVE_CHARTS
    reports = [(tmp_path / folder / "report.html").read_text("utf-8") for folder in ("usual", "full")]
    assert ["(--full)" in report for report in reports] == [True, False]
    assert all(usual.charts[name].question in html.unescape(reports[0]) for name in FIVE_CHARTS)
    assert json.loads((tmp_path / "full/summary.json").read_text("utf-8"))["options"]["full"]


def test_a_saved_audit_with_rows_answers_later_questions_as_the_run_would_have():
    result = run()
    opened = load(result.to_bytes(rows=True))
    assert opened.charts["inclusion"].figure == result.charts["inclusion"].figure
    assert opened.using(["weight", "noise"]) == result.using(["weight", "noise"])


def test_every_model_that_is_named_predicts_and_exports_without_rows_and_without_fitting(no_fitting):
    result, rows = run(protected=["colour"], max_epsilon=0.3).at(0.3), mixed(seed=1, rows=50)
    asked = result.using(["noise", "colour"]).name
    opened, with_rows = load(result.to_bytes()), load(result.to_bytes(rows=True))
    names = {asked, *pd.concat([result.models.model, result.sets.model, result.alternatives.model])}
    assert {name.split("-")[0] for name in names} >= {"reference", "sampled", "without", "leaning", "alternative"}
    no_fitting()
    for name in names:
        assert (opened.model(name).predict_proba(rows) == result.model(name).predict_proba(rows)).all()
    assert opened.model(asked).to_onnx() == result.model(asked).to_onnx()
    assert opened.using(["noise", "colour"]) == result.using(["noise", "colour"])
    assert opened.decide(rows).equals(result.decide(rows))
    assert with_rows.decide().equals(result.decide()) and with_rows.reasons(7).equals(result.reasons(7))
    assert len(held_out_predictions(with_rows.problem, with_rows.evidence.models.records[-1])) == 400


def test_where_models_are_too_large_the_searched_ones_are_kept_and_the_file_says_so(monkeypatch):
    result = run()
    starts = {path.start for path in result.evidence.paths}
    searched = [fit for fit in result.evidence.models.records if fit.origin != "sampled" or fit.name in starts]
    monkeypatch.setattr(archive, "MODEL_BYTES", sum(len(fit.stored) for fit in searched))
    opened = load(result.to_bytes())
    assert any("To limit its size, the saved audit leaves out" in notice for notice in opened.summary["notices"])
    assert all(opened.model(fit.name) for fit in searched)
    with pytest.raises(InputError, match="saved without the model sampled-9, and without the rows"):
        opened.model("sampled-9")
    again = load(result.to_bytes(rows=True)).model("sampled-9")
    assert not again.note and again.predict_proba(mixed()) == pytest.approx(
        result.model("sampled-9").predict_proba(mixed())
    )
