"""What the checks work with: an audit's rows, and the predictions of its models."""

from collections.abc import Iterator
from functools import cached_property, singledispatch

import numpy as np
import pandas as pd

from mamcr_core import Audit
from mamcr_core.facts.condition import Condition
from mamcr_core.facts.fact import Fact, Outcome
from mamcr_core.questions.good_models.downloads import held_out_predictions

EXACT = 1e-4

Checks = Iterator[tuple[bool, str]]  # whether a part of a fact is true, and what was found


class Asked:
    """An audit whose models are asked. `cells` is its table, and `row` the position of the row that facts are about."""

    def __init__(self, result: Audit, cells: pd.DataFrame, row: int | None = None) -> None:
        self.result, self.dataset, self.rng = result, result.problem.dataset, np.random.default_rng(7)
        self.about, self.epsilon, self.row = result.evidence.about, result.lens.epsilon, row
        self.cells = cells.iloc[self.dataset.source_rows].reset_index(drop=True)
        self.values = pd.DataFrame(self.dataset.values, columns=self.dataset.feature_names)
        self.features = {feature.name: feature for feature in self.dataset.features}
        for name, feature in self.features.items():
            if not feature.is_category and not feature.is_date:
                self.cells[feature.heading] = self.values[name]
        self.good = result.models.query("member and origin in ('reference', 'sampled')")
        self.known: dict = {}

    def date_part(self, name: str, part: str) -> pd.Series:
        """Gives each row's month, weekday or hour, as it is shown."""
        dates = pd.to_datetime(self.values[name], unit="D").dt.round("s").dt
        return {"month": dates.month_name(), "weekday": dates.day_name(), "hour": dates.hour.astype(str)}[part]

    def where(self, *conditions: Condition) -> np.ndarray:
        """Marks the rows that meet all the conditions."""
        marks = np.ones(len(self.values), bool)
        for each in conditions:
            column = self.values[each.column]
            if each.part:
                marks &= self.date_part(each.column, each.part).isin(each.labels) != each.is_negated
                continue
            if each.is_blank:
                inside = column.isna()
            elif each.values:
                inside = column.isin(each.values)
            else:
                ends = -np.inf if each.above is None else each.above, np.inf if each.up_to is None else each.up_to
                inside = column.between(*ends, inclusive="right")
            marks &= (inside != each.is_negated) & (column.notna() | each.is_blank)
        return np.asarray(marks)

    @cached_property
    def models(self) -> list:
        """Gives the good models."""
        return [self.result.model(name) for name in self.good.model]

    def predicted(self, model: object, rows: pd.DataFrame, outcome: Outcome | None = None) -> np.ndarray:
        """Gives a quantity, or the chance of one class."""
        if not self.dataset.classes:
            return model.predict(rows)
        shown = [self.about.label(self.about.target, each) for each in self.dataset.classes]
        return model.predict_proba(rows)[:, shown.index(outcome.label) if outcome else -1]

    def outputs_of(self, name: str, rows: np.ndarray) -> np.ndarray:
        """Gives one model's predictions for the rows at these positions, as `outputs` does."""
        if name == "your model":
            return self.result.problem.own[rows].astype(float)
        model, cells = self.result.model(name), self.cells.iloc[rows]
        if not self.dataset.classes:
            return model.predict(cells)[:, None]
        return model.predict_proba(cells)[:, 1 if len(self.dataset.classes) == 2 else 0 :]

    def held_out(self, name: str) -> pd.DataFrame:
        """Gives a model's held-out predictions, indexed by the rows' positions."""
        found = held_out_predictions(self.result.problem, self.result.answers.fit_named(name))
        places = pd.Index(self.dataset.source_rows + 1).get_indexer(found.row)
        return found.assign(weight=self.dataset.row_weights[places]).set_axis(places)

    @cached_property
    def best(self) -> pd.DataFrame:
        """Gives the best model's prediction for each held-out row, from the first split that holds it out."""
        every = pd.concat([self.held_out(fit.name) for fit in self.result.evidence.references])
        return every[~every.index.duplicated()].sort_index()

    def outputs(self, rows: pd.DataFrame) -> np.ndarray:
        """Gives held-out predictions as (rows, outputs): a quantity, the last of two chances, or all of several."""
        return (rows.filter(like="probability of ") if self.dataset.classes else rows[["predicted"]]).to_numpy(float)

    def losses(self, rows: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        """Gives each row's squared error, or its log loss."""
        truth = self.dataset.target[rows]
        if not self.dataset.classes:
            return (outputs[:, 0] - truth) ** 2
        chances = np.hstack([1 - outputs, outputs]) if outputs.shape[1] == 1 else outputs
        return -np.log(chances[np.arange(len(truth)), truth].clip(1e-12))

    def losses_of_guessing(self, rows: np.ndarray) -> np.ndarray:
        """Gives the losses of always predicting these rows' mean outcome."""
        truth = self.dataset.target[rows]
        outcomes = np.eye(len(self.dataset.classes))[truth] if self.dataset.classes else truth[:, None]
        return self.losses(rows, np.tile(np.average(outcomes, 0, self.dataset.row_weights[rows]), (len(rows), 1)))

    def mean(self, rows: np.ndarray, values: np.ndarray, inside: np.ndarray | slice = slice(None)) -> float:
        """Gives the weighted mean of some rows' values, or of those `inside`."""
        return float(np.average(values[inside], weights=self.dataset.row_weights[rows][inside]))


@singledispatch
def checks(fact: Fact, asked: Asked) -> Checks:
    """Works a fact's figures out again. It gives nothing for a kind that predictions cannot settle."""
    return iter(())


def near(found: float, said: float, slack: float = EXACT) -> tuple[bool, str]:
    """Checks one figure."""
    return bool(abs(found - said) <= slack), f"{found:.4g} and not {said:.4g}"
