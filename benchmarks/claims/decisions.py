"""Checks the facts on whom the models select: the lists, one row, reversals and groups."""

from itertools import permutations

import numpy as np
import pandas as pd

from claims.asked import Asked, Checks, checks, near
from mamcr_core.facts.one_row import CasesCaught, DisputedRows, OwnList, SelectionRule, SharedList, SmallestChange, Vote
from mamcr_core.facts.own_model import MostReversed, ReversedDecisions
from mamcr_core.facts.protected import CommonRate, Disparity, GroupRate
from mamcr_core.facts.reliance import RivalLists

MODELS = 15  # whose held-out predictions are asked for
OTHER_ROWS = 0.06  # a share differs by so much where the audit asked the same models about other rows


def _selects(asked: Asked, model: object, rows: pd.DataFrame) -> np.ndarray:
    """Compares a model's chance of the rule's outcome, or its value, with its cut-off."""
    rule = asked.result.evidence.rule
    if rule.code is None:
        return rule.sign * (model.predict(rows) - model.cutoff) >= 0
    return model.predict_proba(rows)[:, rule.code] >= model.cutoff


def _lists(asked: Asked) -> np.ndarray:
    if "lists" not in asked.known:
        asked.known["lists"] = np.array([_selects(asked, each, asked.cells) for each in asked.models])
    return asked.known["lists"]


def _count(asked: Asked, found: float, said: float, rows: int) -> tuple[bool, str]:
    """Checks a count among all the rows against one among so many of them. A row at a cut-off may round either way."""
    share, total = found / len(asked.cells), len(asked.cells)
    return near(share * rows, said, 2 + 4 * (rows * share * (1 - rows / total)) ** 0.5)


def _top(
    asked: Asked, rows: np.ndarray, outputs: np.ndarray, rate: float | None = None, *, flip: bool = False
) -> np.ndarray:
    """Gives 1 for the rows that rank within the rate, 0 for the others, and a fraction for those tied at the edge."""
    rule, weights = asked.result.evidence.rule, pd.Series(asked.dataset.row_weights[rows])
    merit = (-1 if flip else 1) * rule.sign * outputs[:, rule.output].astype(float)
    masses = weights.groupby(-merit).sum()
    return (((rate or rule.rate) * masses.sum() - masses.cumsum() + masses) / masses).clip(0, 1)[-merit].to_numpy()


def _held_out_lists(asked: Asked) -> list[pd.Series]:
    every = map(asked.held_out, asked.good.model[:: -(-len(asked.good) // MODELS)])
    return [pd.Series(_top(asked, rows.index.to_numpy(), asked.outputs(rows)), rows.index) for rows in every]


def _own_list(asked: Asked) -> np.ndarray:
    own, rule = asked.result.problem.own, asked.result.evidence.rule
    if rule.own_cutoff is None:
        return own.argmax(1) == rule.code
    level = 1 - own[:, 0] if rule.code == 0 and own.shape[1] == 1 else own[:, rule.output]
    return (rule.sign if rule.code is None else 1) * (level - rule.own_cutoff) >= 0


@checks.register
def _(fact: SelectionRule, asked: Asked) -> Checks:
    predicted = asked.predicted(asked.models[0], asked.cells, fact.outcome)
    largest_tie = np.unique(predicted, return_counts=True)[1].max() / len(predicted)
    share = asked.mean(np.arange(len(predicted)), _lists(asked)[0])
    yield near(share, fact.estimate.value, 0.02 + largest_tie)


@checks.register
def _(fact: SharedList, asked: Asked) -> Checks:
    lists = _lists(asked)
    yield near(len(lists), fact.models)
    yield _count(asked, lists.all(0).sum(), fact.estimate.value, fact.rows)
    yield _count(asked, (~lists.any(0)).sum(), fact.on_none, fact.rows)
    yield _count(asked, np.median(lists.sum(1)), fact.length, fact.rows)


@checks.register
def _(fact: DisputedRows, asked: Asked) -> Checks:
    lists = _lists(asked)
    yield _count(asked, (lists.any(0) & ~lists.all(0)).sum(), fact.estimate.value, fact.rows)
    yield _count(asked, np.median([(a & ~b).sum() for a, b in permutations(lists, 2)]), fact.swapped, fact.rows)


@checks.register
def _(fact: RivalLists, asked: Asked) -> Checks:
    names = asked.good.model.tolist()
    first, second = (_lists(asked)[names.index(name)] if name in names else _own_list(asked) for name in fact.subject)
    yield _count(asked, (first != second).sum(), fact.estimate.value, fact.rows)


@checks.register
def _(fact: OwnList, asked: Asked) -> Checks:
    own, lists = _own_list(asked), _lists(asked)
    for found, said in ((own, fact.estimate.value), (own & lists.all(0), fact.on_every)):
        yield _count(asked, found.sum(), said, fact.rows)
    yield _count(asked, (own & ~lists.any(0)).sum(), fact.on_none, fact.rows)


@checks.register
def _(fact: CasesCaught, asked: Asked) -> Checks:
    code, target, every = asked.result.evidence.rule.code, asked.dataset.target, np.arange(len(asked.cells))
    cases = _top(asked, every, target[:, None]) if code is None else 1.0 * (target == code)
    weighted = cases * asked.dataset.row_weights
    shares = [each @ weighted[each.index] / weighted[each.index].sum() for each in _held_out_lists(asked)]
    yield _count(asked, cases.sum(), fact.cases, fact.rows)
    yield near(np.median(shares), fact.estimate.value / fact.cases, OTHER_ROWS)


@checks.register
def _(fact: MostReversed, asked: Asked) -> Checks:
    for each in fact.segments:
        yield from checks(each, asked)


@checks.register
def _(fact: ReversedDecisions, asked: Asked) -> Checks:
    rows, rule = asked.result.problem.plan.compared_rows, asked.result.evidence.rule
    if isinstance(fact.segment, str) or rule.own_cutoff is None:
        return
    is_its_own = rule.source in ("own", "cutoff")
    own = pd.Series(
        1.0 * _own_list(asked)[rows] if is_its_own else _top(asked, rows, asked.result.problem.own[rows]), rows
    )
    own = own[asked.where(fact.segment)[rows]] if fact.segment else own
    on_given_rows = (pd.Series(_top(asked, rows, asked.outputs_of(name, rows)), rows) for name in asked.good.model)
    shares = [
        (each - own).abs().mean() for each in (on_given_rows if asked.about.rows_given else _held_out_lists(asked))
    ]
    yield near(np.nanmedian(shares), fact.estimate.value, OTHER_ROWS + 1 / len(own) ** 0.5 / 2)
    if fact.segment:
        yield near(len(own), fact.rows)


@checks.register
def _(fact: Vote, asked: Asked) -> Checks:
    row = asked.cells.iloc[[asked.row]]
    predicted = [asked.predicted(each, row, fact.outcome)[0] for each in asked.models]
    said = fact.estimate.value, fact.estimate.low, fact.estimate.high
    yield near(_lists(asked)[:, asked.row].sum(), fact.selecting)
    yield np.allclose(np.quantile(predicted, [0.5, 0, 1]), said, 1e-4), f"they predict {np.median(predicted)}"


@checks.register
def _(fact: SmallestChange, asked: Asked) -> Checks:
    stands = _lists(asked)[:, asked.row] == fact.is_selected
    yield near(stands.sum(), fact.models)
    if fact.steps:
        cells = {to.column: to.text if to.is_label else float(to.text.replace(",", "")) for _, to in fact.steps}
        changed = asked.cells.iloc[[asked.row]].assign(**cells)
        after = np.array([_selects(asked, each, changed)[0] for each in asked.models])
        yield near((stands & (after != fact.is_selected)).sum(), fact.turned)


def _given(asked: Asked, rows: np.ndarray, outputs: np.ndarray) -> np.ndarray:
    """Gives 1 for the rows that get the outcome on which groups are compared. It may be the rule's opposite."""
    rule, comparison = asked.result.evidence.rule, asked.result.evidence.measured["protected"].comparison
    return _top(asked, rows, outputs, comparison.rate, flip=comparison.outcome != rule.outcome)


@checks.register
def _(fact: CommonRate, asked: Asked) -> Checks:
    rate = asked.result.evidence.rule.rate
    yield min(abs(fact.estimate.value - each) for each in (rate, 1 - rate)) < 1e-9, f"the rule's is {rate}"


@checks.register
def _(fact: GroupRate, asked: Asked) -> Checks:
    compared = asked.result.problem.plan.compared_rows
    if fact.origin == "own" or asked.about.rows_given:
        rows, outputs = compared, asked.outputs_of(fact.model, compared)
    else:
        held_out = asked.best if fact.origin == "reference" else asked.held_out(fact.model)
        held_out = held_out[held_out.index.isin(compared)]
        rows, outputs = held_out.index.to_numpy(), asked.outputs(held_out)
    given = _given(asked, rows, outputs)
    for group, said in ((fact.group, fact.rate), (fact.reference, fact.reference_rate)):
        if group and group.conditions and (inside := asked.where(*group.conditions)[rows]).any():
            # The audit takes the mean over all splits, and this one split.
            yield near(asked.mean(rows, given, inside), said, 0.01 + 1 / inside.sum() ** 0.5)
    if fact.group.conditions:
        yield near(asked.where(*fact.group.conditions)[compared].sum(), fact.rows)
    if fact.estimate and fact.reference_rate:
        yield near(fact.rate / fact.reference_rate, fact.estimate.value)


@checks.register
def _(fact: Disparity, asked: Asked) -> Checks:
    """The best model is one of those that may use the attribute, so its difference lies in their range."""
    groups = [group for group, _ in (fact.highest, fact.lowest)]
    if fact.may_use_protected and fact.measure in ("selection rate", "mean prediction"):
        best = asked.held_out(asked.result.evidence.references[0].name)
        rows, outputs = best.index.to_numpy(), asked.outputs(best)
        values = _given(asked, rows, outputs) if fact.is_rate else outputs[:, 0]
        if all(group.conditions for group in groups):
            high, low = (asked.mean(rows, values, asked.where(*group.conditions)[rows]) for group in groups)
            yield high - low <= fact.estimate.high + OTHER_ROWS * np.std(values), f"they differ by {high - low}"
