"""Small tables with known structure, and coalition plans, for the tests of model classes."""

import itertools

import numpy as np

from mamcr_core.data.dataset import Dataset, Feature
from mamcr_core.evaluation.encoding import Encoder
from mamcr_core.evaluation.plan import Fold
from mamcr_core.evaluation.preprocessing import learn_preprocessing
from mamcr_core.evaluation.rows import FoldRows
from mamcr_core.models.base import Recipe
from mamcr_core.models.compiled import CompiledModel
from mamcr_core.models.fitted import Coalitions
from mamcr_core.models.label_scores import training_examples


def split_of(features, values, target, task):
    classes = () if task == "regression" else tuple(map(str, range(target.max() + 1)))
    rows = np.arange(len(target))
    dataset = Dataset(features, values, target, "target", task, classes, rows)
    fold = Fold(*np.split(rows, [len(rows) * 4 // 5]))
    training = dataset.take(fold.training)
    return FoldRows(dataset, fold, training_examples(training, fold.training, Encoder(learn_preprocessing(training))))


def keep_estimators(monkeypatch):
    """A forest or a network keeps only arrays. This gives it the estimator that they came from too."""
    fitted = CompiledModel.fitted.__func__

    def with_estimator(cls, estimator, training, recipe):
        model = fitted(cls, estimator, training, recipe)
        model.estimator = estimator
        return model

    monkeypatch.setattr(CompiledModel, "fitted", classmethod(with_estimator))


def mixed_split(task, rows=500):
    """A strong number, a category of four levels, a number with blanks and a flag. The last two are noise."""
    rng = np.random.default_rng(0)
    size, colour, flag = rng.normal(size=rows), rng.integers(4, size=rows), rng.integers(2, size=rows)
    patchy = np.where(rng.random(rows) < 0.2, np.nan, rng.normal(size=rows).round(1))
    signal = 2 * size + (colour == 2) + 0.3 * rng.normal(size=rows)
    target = {"binary": np.digitize(signal, [0]), "multiclass": np.digitize(signal, [-1, 0, 1.5]), "regression": signal}
    features = (Feature("size"), Feature("colour", tuple("rgby")), Feature("patchy"), Feature("flag", ("no", "yes")))
    return split_of(features, np.column_stack([size, colour, patchy, flag]), target[task], task)


def recipe_for(model_class, **fields):
    return Recipe(model_class.name, model_class.grid()[0], **fields)


def sampled_plan(split, rows=64, background_rows=64, blocks=2):
    rng = np.random.default_rng(1)
    features = len(split.encoder.features)
    prefixes = np.array([rng.permutation(features) < np.arange(features + 1)[:, None] for _ in range(blocks)])
    return Coalitions(
        split.held_out,
        split.training,
        rng.integers(len(split.held_out), size=(blocks, rows)),
        rng.integers(len(split.training), size=(blocks, background_rows)),
        np.full(background_rows, 1 / background_rows),
        np.concatenate([prefixes, ~prefixes[:, 1:-1]], axis=1),
        exact=False,
    )


def exact_plan(split, rows=70, background_rows=131):
    masks = np.array([list(itertools.product([False, True], repeat=len(split.encoder.features)))])
    weights = np.random.default_rng(2).dirichlet(np.ones(background_rows))
    return Coalitions(
        split.held_out,
        split.training,
        np.arange(rows)[None],
        np.arange(background_rows)[None],
        weights,
        masks,
        exact=True,
    )
