"""Why each good model, and the user's, predicts what it does for one row."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from mamcr_core.catalogue.rules import antecedent_words
from mamcr_core.evaluation.rows import Examples, examples_of
from mamcr_core.explainers.draws import BLOCK, MOST_ROUNDS, Draws, ShapleyPlan
from mamcr_core.explainers.lime.surrogates import Surrogates
from mamcr_core.facts.fact import Outcome
from mamcr_core.facts.one_row import Cell
from mamcr_core.facts.thresholds import GENERAL_USE
from mamcr_core.models.description import Rule
from mamcr_core.models.fitted import Model
from mamcr_core.questions.one_row.panel import Panel
from mamcr_core.questions.one_row.rows import Row, cell_of, value_text
from mamcr_core.rashomon.problem import Problem
from mamcr_core.run.execution.control import Control
from mamcr_core.run.stage import Yours
from mamcr_core.threads import one_thread

MADE_UP_ROWS = 100_000  # for one model's SHAP values; a problem that fits in this many is enumerated
MOST_PLANS = 8
ROUNDING_ERROR = 1e-6  # of the largest value


@dataclass(frozen=True, eq=False)
class Reasons:
    """The models' predictions for one row, and each feature's part in them.

    Arrays have a line for each good model. What they explain is `outcome`.
    """

    panel: Panel
    row: Row
    predicted: np.ndarray  # (models, outputs)
    shap: np.ndarray  # (models, features)
    background_mean: np.ndarray  # the SHAP values sum to the prediction less this
    lime: np.ndarray | None
    fired: tuple[tuple[int, Rule] | None, ...]  # for a rule list, the rule that decides the row and its position
    own: np.ndarray | None  # (outputs,): what the user's model predicts
    own_shap: np.ndarray | None

    @property
    def nbytes(self) -> int:
        return 2 * self.shap.nbytes

    @property
    def outcome(self) -> Outcome:
        return self.panel.findings.whole.about.outcome(self.panel.rule.output)

    @property
    def selected(self) -> np.ndarray:
        """Marks the good models that select the row."""
        rule = self.panel.rule
        return rule.side * (rule.level(self.predicted) - self.panel.cutoffs) >= 0

    @cached_property
    def order(self) -> list[int]:
        """Lists the features by the size of the SHAP values of the user's model, or else of the typical ones."""
        typical = np.abs(np.median(self.shap, 0))
        return np.lexsort([-typical, -(typical if self.own_shap is None else np.abs(self.own_shap))]).tolist()

    @property
    def shared(self) -> list[int]:
        """Lists the features that push one way in nine good models of ten, the strongest first."""
        agree = np.maximum((self.shap > 0).mean(0), (self.shap < 0).mean(0)) >= GENERAL_USE
        return [j for j in np.argsort(-np.abs(np.median(self.shap, 0)), kind="stable").tolist() if agree[j]]

    @property
    def cells(self) -> list[Cell]:
        """Gives the row's values as they are shown."""
        assert self.panel.problem
        about, features = self.panel.findings.whole.about, self.panel.problem.dataset.features
        return [cell_of(about, feature, value) for feature, value in zip(features, self.row.values, strict=True)]

    @property
    def values(self) -> list[str]:
        """Gives the row's values as the table writes them."""
        assert self.panel.problem
        return list(map(value_text, self.panel.problem.dataset.features, self.row.values))

    def frame(self) -> pd.DataFrame:
        """Gives a line for each feature, with the SHAP value of the user's model and the good models' range."""
        lower, median, upper = np.quantile(self.shap, [0, 0.5, 1], 0)
        own = np.full(len(median), np.nan) if self.own_shap is None else self.own_shap
        columns = {"own": own, "lower": lower, "median": median, "upper": upper, "value": self.values}
        return (
            pd.DataFrame({"feature": self.panel.findings.whole.features, **columns})
            .iloc[self.order]
            .reset_index(drop=True)
        )

    def by_model(self) -> pd.DataFrame:
        """Gives a line for each good model and feature, with its SHAP value and its LIME weight."""
        models, d = self.shap.shape
        return pd.DataFrame(
            {
                "model": np.repeat([fit.name for fit in self.panel.fits], d),
                "prediction": np.repeat(self.predicted[:, self.panel.rule.output], d),
                "background_mean": np.repeat(self.background_mean, d),
                "feature": self.panel.findings.whole.features * models,
                "value": self.values * models,
                "shap": self.shap.ravel(),
                "lime": np.nan if self.lime is None else self.lime.ravel(),
            }
        )

    def fired_rules(self) -> pd.DataFrame:
        """Gives the rule that decides the row in each good rule list. `rule` counts from 1."""
        lines, classes = [], self.panel.findings.whole.about.classes
        for fit, decided in zip(self.panel.fits, self.fired, strict=True):
            if decided is not None:
                position, rule = decided
                tests = antecedent_words(fit.details.tests_of(rule, self.panel.findings.whole.about.label))
                lines.append((fit.name, position + 1, tests, classes[rule.predicts], rule.support, rule.confidence))
        return pd.DataFrame(lines, columns=["model", "rule", "conditions", "predicts", "support", "confidence"])


def reasons_for(
    panel: Panel, row: Row, yours: Yours | None, control: Control | None = None, *, lime: bool = False
) -> Reasons:
    """Explains one row in each good model and in the user's. All of them meet the same perturbed rows."""
    problem, output = panel.problem, panel.rule.output
    assert problem
    example, training, found, fired = _as_example(problem, row.values), problem.fold(0).training, [], []
    with one_thread():
        plans = shapley_plans(problem, training, example)
        surrogates = (
            Surrogates(Draws(training, example, budget=MADE_UP_ROWS, seed=problem.seed), example.values)
            if lime
            else None
        )
        for model in panel.models(f"Explaining {row.name}", control):
            shap, mean = local_shap(model, plans)
            weights = surrogates.weights(model)[0] if surrogates else shap
            found.append((model.predict(example)[0], shap[:, output], mean[output], weights[:, output]))
            rule = model.fired(example)
            fired.append(None if rule is None else (int(rule[0]), model.describe().rules[rule[0]]))
    predicted, shap, means, weights = (np.array(each, float) for each in zip(*found, strict=True))
    own, own_shap = yours.ask(_own_reasons, row.values, output) if yours else (None, None)
    if problem.own is not None and row.position is not None and not np.isnan(problem.own[row.position]).any():
        own = problem.own[row.position]
    return Reasons(panel, row, predicted, shap, means, weights if lime else None, tuple(fired), own, own_shap)


def _as_example(problem: Problem, values: np.ndarray) -> Examples:
    return examples_of(replace(problem.dataset.take(np.zeros(1, int)), values=values[None]), problem.encoder)


def _own_reasons(problem: Problem, model: Model, values: np.ndarray, output: int) -> tuple[np.ndarray, np.ndarray]:
    example = _as_example(problem, values)
    shap, _ = local_shap(model, shapley_plans(problem, problem.fold(0).training, example))
    return model.predict(example)[0], shap[:, output]


def shapley_plans(problem: Problem, training: Examples, row: Examples) -> list[ShapleyPlan]:
    """Draws the coalitions for one row's Shapley values: all of them if that is affordable, or else several samples.

    One sample would not do, since a single row has no other rows to average its sampling error away.
    """
    one_plan = 2 * problem.n_features * BLOCK * MOST_ROUNDS
    affordable = min(model_class.coalition_budget for model_class in problem.model_classes.values())
    budget = min(max(MADE_UP_ROWS, one_plan), affordable)
    seeds = problem.rng("one row").integers(2**31, size=np.clip(budget // one_plan, 1, MOST_PLANS))
    plans = []
    for seed in seeds:
        plans.append(Draws(training, row, budget=budget * row.n_outputs, seed=seed).coalitions)
        if plans[-1].exact:
            break
    return plans


def local_shap(model: Model, plans: list[ShapleyPlan]) -> tuple[np.ndarray, np.ndarray]:
    """Gives the row's Shapley values as (features, outputs), and the mean prediction over the background.

    φ_j is the mean of v(S + {j}) - v(S) over orders of the features, where S is those before j, and v(S) is the mean
    prediction with the row's values in S and the background's elsewhere.
    """
    values, means = [], []
    for plan in plans:
        coalition_means = model.predict_coalitions(plan)
        values.append(plan.per_row(coalition_means)[0])
        means.append(coalition_means[~plan.masks.any(2)].mean(0, dtype=float)[0])
    shares = np.mean(values, 0)
    return np.where(np.abs(shares) > ROUNDING_ERROR * np.abs(shares).max(), shares, 0), np.mean(means, 0)
