"""Values and labels that fewer than five individuals have are planted, and looked for in all that is handed on."""

import re
from contextlib import suppress

import numpy as np
import onnx
import pandas as pd
import pytest
from onnx import numpy_helper
from support.files import all_text, contents

from mamcr_core import InputError, audit, load
from mamcr_core.models.registry import DEFAULT_CLASSES, MODEL_CLASSES, model_class
from mamcr_core.outlets.terminal import terminal_text

WORDS = ("zebulon", "NoRtH.", "quillon", "vantrix")
OUTCOME = 7_654.321  # of the individuals with the rare diagnosis, where the target is a quantity


def with_secrets(seed, repeats, task):
    """Gives a table, and the numbers in it that one to four individuals have."""
    rng = np.random.default_rng(seed)
    count, visits = (400, 1) if repeats == "none" else (int(rng.integers(30, 70)), int(rng.integers(6, 21)))

    def few():
        return rng.choice(count, rng.integers(1, 5), replace=False)

    people = pd.DataFrame(
        {
            "salary": (rng.lognormal(10.5, 0.4, count).round(1) + 0.07).round(2),
            "hired": pd.Timestamp("2010-01-01") + pd.to_timedelta(rng.integers(0, 4000, count), "D"),
            "grade": rng.choice([30_000, 40_000, 50_000], count),
            "severance": 0,
            "diagnosis": rng.choice(["flu", "cold", "sprain"], count),
            "region": rng.choice(["north", "south"], count),
            "doctor": rng.choice(["first", "second"], count),
        }
    )
    planted = {"grade": 91_337, "severance": 123_457, "diagnosis": WORDS[0], "region": WORDS[1], "doctor": WORDS[2]}
    for name, value in (planted | {"hired": pd.Timestamp("2023-10-23")}).items():
        people.loc[few(), name] = value
    frame = people.loc[people.index.repeat(visits)].reset_index(names="patient_id")
    frame["dose"] = rng.normal(size=count).repeat(visits) if repeats == "copies" else rng.normal(size=len(frame))
    is_rare = frame.diagnosis == WORDS[0]
    signal = 3 * np.log(frame.salary / 36_000) + np.where(frame.region == "south", 3, 1) * frame.dose + 3 * is_rare
    signal += rng.normal(size=len(frame)) * np.where(frame.doctor == WORDS[2], 4, 0.5)
    classes = np.where(frame.patient_id.isin(few()), WORDS[3], pd.qcut(signal, 3, ["low", "mid", "top"]))
    frame["y"] = {"binary": signal > 0, "multiclass": classes, "regression": (2000 * signal).mask(is_rare, OUTCOME)}[
        task
    ]
    days = (pd.Timestamp("2023-10-23") - pd.Timestamp(0)).days
    return frame, [*people.salary, 91_337, 123_457, days, OUTCOME]


def handed_on(result, folder):
    """Gives every text and every number in the files, the terminal's answer and the models' downloads."""
    result.export(folder)
    opened, numbers = load(folder / "audit.mamcr"), []
    texts = [*map(all_text, contents(folder).values()), terminal_text(result.findings).encode()]
    for name in ("diagnosis", "doctor", "salary", "grade", "hired"):
        with suppress(InputError):  # too few segments are large enough
            texts.append(result.by(name).to_csv().encode())
    for fit in opened.evidence.models.records:
        model = opened.model(fit.name)
        numbers += [array.ravel() for array in getattr(model.model, "model", model.model).to_arrays().values()]
        if fit.recipe.model_class in DEFAULT_CLASSES:
            texts.append(content := model.to_onnx())
            numbers += [
                numpy_helper.to_array(each).ravel() for each in onnx.load_from_string(content).graph.initializer
            ]
        if fit.recipe.model_class in ("logistic", "additive"):
            texts.append(model.scorecard().to_csv().encode())
    text = b" ".join(re.sub(rb"<script>/\*\*\n\* plotly\.js.*?</script>", b"", each, flags=re.S) for each in texts)
    numbers.append(np.array(re.findall(rb"\d+(?:\.\d+)?", re.sub(rb"(?<=\d),(?=\d{3})", b"", text) + text), float))
    return text, np.concatenate(numbers).astype(float)


def leaves_of(model, rows):
    """Gives for each tree, or for a rule list, the leaf that each row reaches."""
    model = getattr(model, "model", model)
    if model.kind == "rules":
        yield model.fired(rows)
    is_boosted = model.kind == "boosted"
    for trees in model.trees if is_boosted else [model._trees] if model.kind == "forest" else []:
        inputs = rows.coded(model.bins) if is_boosted else model._inputs(rows).T
        for root in trees.roots[trees.roots < len(trees.column)]:
            nodes = np.full(len(rows), root)
            while len(going := np.flatnonzero(nodes < len(trees.column))):
                cells, threshold = inputs[going, trees.column[nodes[going]]], trees.threshold[nodes[going]]
                is_left = threshold >> cells.astype(np.uint64) & 1 if is_boosted else cells <= threshold
                nodes[going] = trees.children[nodes[going], 1 - is_left.astype(int)]
            yield nodes


CASES = [
    ("entity", "regression"),
    ("entity", "binary"),
    ("entity", "multiclass"),
    ("copies", "regression"),
    ("none", "binary"),
]


@pytest.fixture(scope="module", params=enumerate(CASES), ids=lambda case: "-".join(case[1]))
def planted(request):
    seed, (repeats, task) = request.param
    frame, secrets = with_secrets(seed, repeats, task)
    result = audit(
        frame if repeats == "entity" else frame.drop(columns="patient_id"),
        "y",
        model_class=[name for name in MODEL_CLASSES if task in model_class(name).tasks],
        keep=["severance", *["salary"] * (repeats == "copies")],
        ignore=["doctor"],
        protected=["diagnosis", "salary"],
        by="region",
        explainers=["skater"],
        models=14,
        splits=2,
        max_epsilon=0.9,
        jobs=1,
    )
    assert len(result.evidence.features) == 7 and result.evidence.has_skill
    return result.at(0.9), secrets, frame.patient_id.to_numpy()[result.problem.dataset.source_rows]


def test_nothing_that_is_handed_on_holds_them(planted, tmp_path):
    result, secrets, _ = planted
    text, numbers = handed_on(result, tmp_path)
    assert b"sprain" in text and 40_000 in numbers  # what many share is there to be found
    assert [word for word in (*WORDS, "2023-10-23") if word.encode() in text] == []
    assert np.intersect1d(secrets, numbers).tolist() == []
    assert any("No model uses the values of 'severance'" in said for said in result.summary["notices"])


def test_each_leaf_and_rule_stands_for_five(planted):
    result, _, whose = planted
    problem, checked = result.problem, set()
    for fit in result.evidence.models.records:
        fold = problem.fold(fit.recipe.split)
        for leaves in leaves_of(result.model(fit.name).model, fold.training):
            assert pd.Series(whose[fold.training_index]).groupby(leaves).nunique().min() >= 5
            checked.add(fit.recipe.model_class)
    assert {"boosting", "forest"} <= checked


def test_each_observed_mean_group_and_segment_stands_for_five(planted):
    result, _, whose = planted
    dataset, held_out = result.problem.dataset, result.problem.plan.held_out_rows
    for axis in result.evidence.axes:
        rows = dataset.rows_where(axis.side) if axis.side else slice(None)
        points = axis.points_of(dataset.values[rows, axis.feature])
        told = [point for point, mean in enumerate(axis.observed[0]) if mean is not None]
        assert all(len(set(whose[rows][points == point])) >= 5 for point in told)
    five_individuals = 5 * np.bincount(whose[held_out])[whose[held_out]].min()
    assert all(result.alternatives.rows >= five_individuals) and all(result.weak_spots.rows >= five_individuals)
    assert all(result.segments.rows >= five_individuals)
