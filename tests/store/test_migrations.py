"""Files of earlier formats. The fixtures are never written again."""

import io
import json
import zipfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from mamcr_core import load
from mamcr_core.errors import Unrepeatable
from mamcr_core.models.linear.logistic import Linear
from mamcr_core.questions.good_models.downloads import held_out_predictions
from mamcr_core.questions.one_row.measure import collect_votes
from mamcr_core.run.refitting import SAME_OPTIMUM
from mamcr_core.store.migrations import EARLIER_RELEASE

FIXTURES = Path(__file__).parents[1] / "fixtures"
every_file = pytest.mark.parametrize("path", sorted(FIXTURES.glob("*.mamcr")), ids=lambda path: path.stem)


def leaves(content):
    """How often a file holds each number, text and array, wherever it lies."""
    with zipfile.ZipFile(io.BytesIO(content)) as packed:

        def walk(part):
            if isinstance(part, dict | list):
                return [leaf for each in (part.values() if isinstance(part, dict) else part) for leaf in walk(each)]
            return [packed.read(part) if str(part).startswith("arrays/") else part]

        return Counter(
            leaf for leaf in walk(json.loads(packed.read("audit.json"))) if leaf is not None and leaf == leaf
        )


@every_file
def test_it_gives_the_figures_that_it_gave_and_loses_nothing_when_saved_again(path):
    opened, expected = load(path), pd.read_csv(path.with_name(f"{path.stem}-ranges.csv"))
    expected = expected.drop(columns=["verdict", "supporting_splits"])  # these are today's rules' to say
    pd.testing.assert_frame_equal(opened.ranges[expected.columns], expected, check_dtype=False)
    assert (EARLIER_RELEASE in opened.summary["reliance"]) == path.stem.startswith("version-1")
    assert not leaves(path.read_bytes()) - leaves(opened.to_bytes(rows=opened.problem is not None))


def test_its_answers_to_each_question_are_there():
    own, mixed, rows = (load(FIXTURES / f"version-1-{name}.mamcr") for name in ("own-model", "mixed", "rows"))
    assert set(own.protected.attribute) == {"colour", "noise"} and len(own.own_model) == 4
    assert mixed.rules.model.nunique() > 1 and "inclusion" in mixed.charts
    assert len(rows.groups) and any(said.startswith("Possible leak") for said in rows.summary["reliance"])


@pytest.mark.parametrize("name", ["version-1-mixed", "version-1-rows", "version-2"])
def test_its_rows_give_its_models_again_but_for_a_class_that_has_changed(name):
    opened, refused = load(FIXTURES / f"{name}.mamcr"), set()
    for record in opened.evidence.models.records:
        try:
            assert len(held_out_predictions(opened.problem, opened.evidence, record))
        except Unrepeatable as error:
            assert "Audit the saved rows again" in str(error)
            refused.add(record.recipe.model_class)
    assert refused == ({"boosting"} if name == "version-1-mixed" else set())


def test_a_model_that_fits_to_another_score_is_never_shown_as_the_saved_one(monkeypatch):
    opened, fit = load(FIXTURES / "version-1-rows.mamcr"), Linear.fit
    monkeypatch.setattr(
        Linear, "fit", lambda self, rows, recipe: fit(self, rows, replace(recipe, settings={"C": 1e-3}))
    )
    for record in opened.evidence.models.records[::11]:
        with pytest.raises(Unrepeatable):
            held_out_predictions(opened.problem, opened.evidence, record)
    with pytest.raises(Unrepeatable):
        collect_votes(opened.problem, opened.evidence)


def test_a_leaning_witness_may_miss_its_saved_score_by_a_small_part_of_its_gap():
    opened = load(FIXTURES / "version-2.mamcr")
    record = max((each for each in opened.evidence.models.records if each.recipe.leaning), key=lambda each: each.gap)
    near, far = (replace(record, score=record.score * (1 + part * record.gap)) for part in (0.1, 0.3))
    assert near.score - record.score > SAME_OPTIMUM
    assert len(held_out_predictions(opened.problem, opened.evidence, near))
    with pytest.raises(Unrepeatable):
        held_out_predictions(opened.problem, opened.evidence, far)


@pytest.mark.parametrize("name", ["version-1-mixed", "version-2"])
def test_its_rows_can_be_audited_again(name):
    opened = load(FIXTURES / f"{name}.mamcr")
    again = opened.again(models=12, splits=1, jobs=1)
    assert again.summary["fingerprint"] == opened.summary["fingerprint"]
    assert (again.summary["metric"], again.verdicts["size"]) == ("skill", "essential")
    assert again.summary["split_by"] == opened.summary["split_by"]
