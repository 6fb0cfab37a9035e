"""Each sample from the command line. The slow ones sample fewer models; benchmarks/scale.py runs them in full."""

import json

import pandas as pd
import pytest

from mamcr_core.cli import main
from mamcr_core.data.samples import SAMPLES

IN_FULL = ("compas", "diabetes")


@pytest.mark.parametrize("sample", SAMPLES)
@pytest.mark.usually(0)
def test_the_audit(sample, tmp_path):
    shorter = [] if sample in IN_FULL else ["--models", "18", "--splits", "1", "--explainers", "dalex,shap"]
    assert main(["run", "--sample", sample, "--out", str(tmp_path), "--jobs", "1", *shorter]) == 0
    ranges = pd.read_csv(tmp_path / "ranges.csv").set_index("feature")
    order, needed = ranges.index.tolist(), set(ranges.index[ranges.needed == "yes"])
    summary = json.loads((tmp_path / "summary.json").read_text("utf-8"))
    assert (summary["failures"], summary["split_by"]) == ([], "row") and set(summary["ignored"]) <= {"customerID"}
    assert summary["model_classes"] == ["logistic", "additive", "boosting"]
    if sample == "compas":
        assert order[:2] == ["no_prior_offenses", "no_juvenile_offenses"] and set(order[:2]) <= needed
        assert ranges.break_even.no_prior_offenses == pytest.approx(0.29, abs=0.03)
        assert summary["sampled_members"] >= 20
    elif sample == "churn":
        assert {"Contract", "tenure"} <= set(order[:4]) and "months as a customer" in (
            tmp_path / "brief.html"
        ).read_text("utf-8")
    elif sample == "wine":
        assert order[0] == "alcohol" and "copies" in summary["split_sentence"]
    elif sample == "adult":
        assert needed == {"capital-gain"} and "race" in order[-4:]
        assert summary["reference_score"] > 0.49
    elif sample == "diabetes":
        assert "bmi" in needed
