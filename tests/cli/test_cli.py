import json

import pandas as pd
import pytest
from support.planted import mixed, oddly_named

from mamcr_core import audit, load
from mamcr_core.cli import main

COLUMNS = {
    "ranges.csv": "feature verdict lower upper sampled_lower sampled_upper median break_even",
    "models.csv": "model model_class origin score gap member",
    "importances.csv": "model explainer feature raw share similarity",
    "theta.csv": "model feature theta",
    "groups.csv": "group features break_even verdict",
}


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mixed().to_csv("t.csv", index=False)
    return lambda line: main(line.split())


def test_the_files_have_their_public_columns_and_agree_with_each_other(run, capsys, tmp_path):
    assert run("run t.csv --target 5 --out out --models 30 --epsilon 0.07 --seed 3 --splits 2") == 0
    printed = capsys.readouterr()
    assert "Every good model that we found needs size" in printed.out
    assert "Explaining" in printed.err
    assert {"needed", "break_even_low", "break_even_high"} <= set(pd.read_csv("out/ranges.csv"))
    files = {name: pd.read_csv(tmp_path / "out" / name) for name in COLUMNS}
    for name, columns in COLUMNS.items():
        assert list(files[name])[: len(columns.split())] == columns.split()
    summary = json.loads((tmp_path / "out/summary.json").read_text("utf-8"))
    expected = {
        "rows": 400,
        "task": "binary",
        "metric": "skill",
        "split_by": "row",
        "epsilon": 0.07,
        "seed": 3,
        "ignored": {},
    }
    assert {key: summary[key] for key in expected} == expected
    assert summary["baseline"] < summary["reference_score"]

    models, votes = files["models.csv"], files["importances.csv"].dropna()
    assert models.gap.tolist() == pytest.approx((1 - models.score / models.reference_score).tolist())
    assert models.member.equals(models.gap <= 0.07)
    sums = (
        votes.assign(weighted=votes.share * votes.similarity)
        .groupby(["model", "feature"])[["weighted", "similarity"]]
        .sum()
    )
    theta = files["theta.csv"].set_index(["model", "feature"]).theta.sort_index()
    assert theta.tolist() == pytest.approx((sums.weighted / sums.similarity).tolist())
    in_range = theta[models.model[models.member]].groupby("feature").agg(["min", "max"])
    assert files["ranges.csv"].set_index("feature").sort_index()[["lower", "upper"]].to_numpy() == pytest.approx(
        in_range.to_numpy()
    )
    from_python = audit(pd.read_csv("t.csv"), "y", models=30, epsilon=0.07, seed=3, splits=2)
    pd.testing.assert_frame_equal(load("out/audit.mamcr").ranges, from_python.ranges)
    assert "Needed" in (tmp_path / "out/report.html").read_text("utf-8")


def test_the_choices_of_the_data_page(run):
    choices = "--target size --cut 0 --ignore noise --rename y=Outcome --metric f1"
    assert run(f"run t.csv {choices} --splits 1 --models 10 --out o") == 0
    opened = load("o/audit.mamcr")
    assert set(opened.verdicts) == {"Outcome", "weight", "colour"}
    assert (opened.summary["classes"], opened.summary["metric"]) == (("< 0", ">= 0"), "f1")


def test_names_are_inert_in_spreadsheets_and_as_typed_elsewhere(run, capsys, tmp_path):
    oddly_named().to_csv("t.csv", index=False)
    assert run("run t.csv --target y --out out --models 10 --splits 1 --protected =1+1") == 0
    assert set(pd.read_csv("out/ranges.csv").feature) == {"<b>x</b>", "a*b*c", "'=1+1", "noise"}
    for path in (tmp_path / "out").glob("*.csv"):
        assert not pd.read_csv(path, dtype=str).map(lambda cell: str(cell).startswith("=")).any(axis=None)
    assert "\n=1+1 " in capsys.readouterr().out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run --out o", "either a FILE"),
        ("run t.csv --sample heart --out o", "either a FILE"),
        ("run t.csv --target y", "--out"),
        ("run t.csv --out o", "Choose the target"),
        ("run absent.csv --target y --out o", "absent.csv"),
        ("run --sample hart --out o", "no sample"),
        ("run t.csv --target sise --out o", "size"),
        ("run t.csv --target y --out t.csv/o", "not a writable folder"),
        *[
            (f"run t.csv --target y --out o {option}", message)
            for option, message in {
                "--epsilon 5": "0.05 is 5%",
                "--epsilon nan": "ε must be a number",
                "--epsilon 0.2 --max-epsilon 0.1": "widest",
                "--models 0": "whole number from 1 to 5,000",
                "--models many": "not 'many'",
                "--explainers shap,magic": "no 'magic'",
                "--model-class svm": "no 'svm'",
                "--metric r2": "binary target",
                "--task ranking": "no 'ranking'",
                "--engine fast": "no 'fast'",
                "--preset paper --model-class forest": "paper preset",
                "--seed -1": "Seed",
                "--entity colour": "only 3 different values",
                "--weight size": "is negative in",
                "--time weight": "is blank in",
                "--split-by period": "no date to go by",
                "--jobs 0": "jobs",
                "--sheet 2": "does not apply to 't.csv'",
                "--own-model absent.skops --held-out t.csv": "absent.skops",
                "--rename size": "COLUMN=VALUE",
            }.items()
        ],
        ("run --sample heart --out o --encoding cp1251", "no file is read"),
        ("t.csv", "not a saved audit"),
        ("--port 70000", "port"),
    ],
)
def test_bad_input_exits_with_2_and_one_message(run, capsys, tmp_path, line, message):
    assert run(line) == 2
    (said,) = capsys.readouterr().err.splitlines()
    assert message in said
    assert not (tmp_path / "o").exists()
