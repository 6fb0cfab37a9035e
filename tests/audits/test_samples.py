"""The default audit of each sample, from the command line."""

import json

import pandas as pd
import pytest

from mamcr_core.cli import main
from mamcr_core.data.samples import SAMPLES


@pytest.mark.parametrize("sample", SAMPLES)
def test_the_default_audit(sample, tmp_path):
    assert main(["run", "--sample", sample, "--out", str(tmp_path), "--jobs", "1"]) == 0
    order = pd.read_csv(tmp_path / "ranges.csv").feature.tolist()
    models, summary = pd.read_csv(tmp_path / "models.csv"), json.loads((tmp_path / "summary.json").read_text("utf-8"))
    assert models.origin.isin(["reference", "sampled"]).sum() == 200
    assert (summary["failures"], summary["ignored"], len(summary["explainers"])) == ([], {}, 5)
    if sample == "compas":
        assert set(order[:2]) == {"no_prior_offenses", "no_juvenile_offenses"}
    elif sample == "wine":
        assert order[0] == "alcohol"
    elif sample == "adult":
        assert "marital-status" in order[:2]
        assert "race" in order[-3:]
