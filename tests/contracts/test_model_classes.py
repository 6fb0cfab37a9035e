"""What every registered model class must do, for each task that it takes."""

import json
from dataclasses import replace

import msgspec
import numpy as np
import pytest
from support.planted import mixed
from support.problems import CLASSES_AND_TASKS, held_out_score, inline, problem_of
from support.splits import exact_plan, mixed_split, recipe_for, sampled_plan

from mamcr_core import InputError
from mamcr_core.evaluation.encoding import Encoder
from mamcr_core.evaluation.metrics import METRICS
from mamcr_core.evaluation.preprocessing import Preprocessing
from mamcr_core.evaluation.rows import Rows
from mamcr_core.models import registry, stored
from mamcr_core.models.base import SMOOTHING, Recipe
from mamcr_core.models.description import Description
from mamcr_core.models.fitted import Model, Swap, Swaps
from mamcr_core.rashomon.reference import tune_classes


@pytest.fixture(params=CLASSES_AND_TASKS, ids="-".join)
def case(request):
    name, task = request.param
    model_class = registry.model_class(name)
    assert model_class.name == name
    return model_class, mixed_split(task)


def test_it_learns_a_strong_signal_and_gives_one_column_an_output(case):
    model_class, split = case
    rows = split.held_out
    predicted = model_class.build(split.training, recipe_for(model_class)).predict(rows)
    assert predicted.shape == (len(rows), rows.n_outputs)
    assert METRICS["r2" if rows.task == "regression" else "accuracy"].score(rows, predicted) > 0.6
    if rows.task != "regression":
        assert predicted.min() >= 0 and predicted.max() <= 1
    if rows.task == "multiclass":
        np.testing.assert_allclose(predicted.sum(1), 1, atol=1e-6)


def test_its_fast_paths_equal_the_general_forms(case):
    model_class, split = case
    model, rows = model_class.build(split.training, recipe_for(model_class)), split.held_out
    for count in (90, 3 * len(rows)):
        swaps = Swaps(
            [Swap(j, *np.random.default_rng(j).integers(len(rows), size=(2, count + j))) for j in (2, 0, 1, 3)]
        )
        general = Model.predict_swapped(model, rows, swaps)
        np.testing.assert_allclose(model.predict_swapped(rows, swaps), general, atol=1e-9)
    for plan in (exact_plan(split), sampled_plan(split)):
        np.testing.assert_allclose(model.predict_coalitions(plan), Model.predict_coalitions(model, plan), atol=2e-5)
    recipes = [recipe_for(model_class, without=(j,)) for j in range(4)]
    refitted = [model_class.build(split.training, recipe).predict(rows) for recipe in recipes]
    variants = list(model_class.predict_variants(model, split.training, recipe_for(model_class), recipes, rows))
    np.testing.assert_allclose(variants, refitted, atol=1e-3)


def test_its_model_is_plain_data(case):
    model_class, split = case
    recipe, rows = (
        Recipe(
            model_class.name,
            model_class.grid()[0] | ({SMOOTHING: 0.1} if model_class.can_be_certain else {}),
            without=(2,),
        ),
        split.held_out,
    )
    model = model_class.build(split.training, recipe)
    encoder = Encoder(msgspec.json.decode(msgspec.json.encode(split.encoder.preprocessing), type=Preprocessing))
    again = stored.from_bytes(stored.to_bytes(model), encoder)
    np.testing.assert_array_equal(again.predict(Rows(rows.values, encoder)), model.predict(rows))
    assert again.describe() == model.describe() and stored.to_bytes(again) == stored.to_bytes(model)
    np.testing.assert_array_equal(again.impurity_importances(), model.impurity_importances())


def test_damaged_arrays_are_refused_before_any_compiled_loop_meets_them(case):
    model_class, split = case
    model, refused = model_class.build(split.training, recipe_for(model_class)), 0
    arrays = model.to_arrays()
    for name, array in arrays.items():
        for damaged in (array[1:], array[..., 1:], np.full_like(array, 200), np.zeros_like(array)):
            model.to_arrays = lambda name=name, damaged=damaged: arrays | {name: damaged}
            try:
                opened = stored.from_bytes(stored.to_bytes(model), split.encoder)
            except InputError:
                refused += 1
            else:
                assert opened.predict(split.held_out).shape == (len(split.held_out), split.held_out.n_outputs)
    assert refused >= len(arrays)


def test_a_dropped_feature_has_no_effect(case):
    model_class, split = case
    model, order = model_class.build(split.training, recipe_for(model_class, without=(1,))), np.arange(100)
    swaps = Swaps([Swap(feature, order, order[::-1]) for feature in (0, 1)])
    kept, dropped = np.split(model.predict_swapped(split.held_out, swaps), 2)
    np.testing.assert_allclose(dropped, model.predict(split.held_out), atol=1e-12)
    assert np.abs(kept - dropped).max() > 0.5


def test_a_recipe_survives_json_and_gives_the_same_model_again(case):
    model_class, split = case
    settings = model_class.vary(model_class.grid()[-1], 0.5, np.random.default_rng(0))
    first, again = (
        model_class.build(mixed_split(split.training.task).training, Recipe(model_class.name, each, seed=7))
        for each in (settings, json.loads(json.dumps(settings)))
    )
    np.testing.assert_array_equal(first.predict(split.held_out), again.predict(split.held_out))
    described = json.dumps(msgspec.to_builtins(first.describe()), allow_nan=False)
    assert msgspec.convert(json.loads(described), Description) == again.describe()
    assert bool(first.describe().rules) == registry.MODEL_CLASSES[model_class.name].gives_rules


def test_a_few_rows_that_lack_a_class_give_finite_predictions(case):
    model_class, split = case
    training = split.training
    few = training.take(np.flatnonzero(training.target != training.target.max())[:12])
    for settings in model_class.grid():
        assert np.isfinite(model_class.build(few, Recipe(model_class.name, settings)).predict(split.held_out)).all()


def test_it_heeds_weights_if_it_says_so(case):
    model_class, split = case
    if not model_class.takes_weights:
        with pytest.raises(InputError, match="cannot take the sample weights in 'sample_weight'"):
            problem_of(mixed().assign(sample_weight=np.arange(400) % 3 + 1), model_classes=model_class.name)
        return
    # The rows that count hold the truth, and twice as many that hardly count hold other rows' targets.
    training, rows = split.training, split.held_out
    index = np.tile(np.arange(len(training)), 3)
    target = np.concatenate([training.target, training.target[::-1], np.roll(training.target, 7)])
    mixed_up = replace(training.take(index), target=target, patterns=np.arange(len(index)))
    weighted = replace(mixed_up, weights=np.repeat([2.98, 0.01, 0.01], len(training)))
    metric = METRICS["r2" if rows.task == "regression" else "skill"]
    blind, heeding = (
        metric.score(rows, model_class.build(each, Recipe(model_class.name, model_class.grid()[1])).predict(rows))
        for each in (mixed_up, weighted)
    )
    assert heeding > blind + 0.15


def test_its_tuned_model_has_skill_even_where_it_could_be_certain_and_wrong(case):
    name, task = case[0].name, case[1].training.task
    problem = problem_of(mixed(task, rows=600), model_classes=name)
    (recipe,), _ = tune_classes(problem, inline(problem), [name])[name]
    assert held_out_score(problem, recipe) > 0.1
