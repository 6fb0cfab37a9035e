"""Files of earlier formats. The fixtures are never written again."""

import io
import json
import zipfile
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

from mamcr_core import load
from mamcr_core.questions.good_models.downloads import held_out_predictions

FIXTURES = Path(__file__).parents[1] / "fixtures"
every_file = pytest.mark.parametrize("path", sorted(FIXTURES.glob("*.mamcr")), ids=lambda path: path.stem)


def leaves(content):
    """How often a file holds each number, text and array, wherever it lies."""
    with zipfile.ZipFile(io.BytesIO(content)) as packed:

        def walk(part):
            if isinstance(part, dict | list):
                return [leaf for each in (part.values() if isinstance(part, dict) else part) for leaf in walk(each)]
            return [packed.read(part) if str(part).startswith("arrays/") else part]

        return Counter(leaf for leaf in walk(json.loads(packed.read("audit.json"))) if leaf is not None)


@every_file
def test_it_gives_the_figures_that_it_gave_and_loses_nothing_when_saved_again(path):
    opened, expected = load(path), pd.read_csv(path.with_name(f"{path.stem}-ranges.csv"))
    pd.testing.assert_frame_equal(opened.ranges[expected.columns], expected, check_dtype=False)
    assert not leaves(path.read_bytes()) - leaves(opened.to_bytes(rows=opened.problem is not None))


def test_its_answers_to_each_question_are_there():
    own, mixed, rows = (load(FIXTURES / f"version-1-{name}.mamcr") for name in ("own-model", "mixed", "rows"))
    assert set(own.protected.attribute) == {"colour", "noise"} and len(own.own_model) == 4
    assert mixed.rules.model.nunique() > 1 and "inclusion" in mixed.charts
    assert len(rows.groups) and any(said.startswith("Possible leak") for said in rows.summary["reliance"])


def test_its_rows_give_its_models_again():
    opened = load(FIXTURES / "version-1-mixed.mamcr")
    for record in (record for record in opened.evidence.models.records if record.is_sampled):
        refitted = held_out_predictions(opened.problem, record)
        assert (refitted.actual == refitted.predicted).mean() == pytest.approx(record.score)
