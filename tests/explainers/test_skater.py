"""Against values recorded from skater 1.1.2."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from support.problems import LINEAR, dataset_of

from mamcr_core.evaluation.encoding import Encoder
from mamcr_core.evaluation.metrics import choose_metric
from mamcr_core.evaluation.preprocessing import learn_preprocessing
from mamcr_core.evaluation.rows import examples_of
from mamcr_core.explainers.base import Subject
from mamcr_core.explainers.draws import Draws
from mamcr_core.explainers.registry import explain
from mamcr_core.models.linear.logistic import Linear
from mamcr_core.models.linear.terms import LinearModel

FOLDER = Path(__file__).parents[1] / "reference"
RECORDED = json.loads((FOLDER / "skater.json").read_text())
# Below 5,000 rows the package's result depends on their order, so only its shuffled runs are a target.
RUNS = [
    run
    for run in RECORDED["runs"]
    if (run["row_order"] == "shuffled" or run["dataset"] == "compas6") and run["scorer"] not in ("f1", "mse", "r2")
]


def importances(run):
    recorded = RECORDED["models"][run["dataset"]]
    dataset = dataset_of(pd.read_csv(FOLDER / f"{run['dataset']}.csv"), recorded["target"])
    encoder = Encoder(learn_preprocessing(dataset))
    rows = examples_of(dataset, encoder)
    slopes = np.array([recorded["coef"]]) * [column.scale for column in encoder.columns]
    model = LinearModel(
        encoder,
        slopes,
        recorded["intercept"] + np.array([piece.centre for _, piece in encoder.pieces]) @ np.c_[recorded["coef"]],
    )
    draws = Draws(rows, rows.collapsed, budget=0, seed=0)
    return explain(
        Subject(model, Linear(), LINEAR, rows, draws, choose_metric(dataset)), "skater", skater_method=run["method"]
    )


def test_every_table_has_a_run_of_each_method():
    assert len({(run["dataset"], run["method"]) for run in RUNS}) == 6


@pytest.mark.parametrize("run", RUNS, ids=lambda run: f"{run['dataset']}-{run['method']}")
def test_shares_match_the_recorded_runs(run):
    raw = importances(run)
    exact = np.array(run["independent_draw_raw"])
    assert_allclose(raw, np.maximum(exact, 0), atol=1e-6 if run["dataset"] == "compas6" else 0.03 * exact.max())
    allowed = 4 * np.array(run["sd"]) / run["n_seeds"] ** 0.5 + 0.005
    assert (np.abs(raw / raw.sum() - run["mean"]) < allowed).all()
