"""The facts on the good models' lists, on their vote on one row, and on their reasons."""

from collections.abc import Iterator

import numpy as np

from mamcr_core.facts.fact import Estimate, Fact, Status
from mamcr_core.facts.one_row import CasesCaught, Cell, DisputedRows, OwnList, RowReasons, SharedList, Vote
from mamcr_core.facts.reliance import RivalLists
from mamcr_core.facts.thresholds import ODD_LIST_LENGTH
from mamcr_core.findings.rivals import Rival, rivals
from mamcr_core.findings.rule_facts import only_some_asked, selection_rule
from mamcr_core.findings.view import Findings
from mamcr_core.questions.one_row.evidence import LISTS, Lists, Tally
from mamcr_core.questions.one_row.lists import Decided
from mamcr_core.questions.one_row.panel import good_voters
from mamcr_core.questions.one_row.reasons import Reasons
from mamcr_core.text import amount

REASONS_NAMED = 3


def facts(findings: Findings) -> Iterator[Fact]:
    """Lists the rule, the facts on the lists, and how the two default rivals' lists differ."""
    if on_lists := list_facts(findings):
        yield from filter(None, [selection_rule(findings), *on_lists])
    if not findings.obstacle and (pair := rivals(findings)) and (differing := rival_lists(findings, pair)):
        yield differing


def list_facts(findings: Findings, decided: Decided | None = None, *, is_new: bool = False) -> list[Fact]:
    """States how far the good models' lists agree. It takes two models to say anything.

    Args:
        findings: The audit, at the ε that decides which models are good.
        decided: The rows to count. By default they are those that the audit measured.
        is_new: Whether those rows come from another table, whose outcomes and share are unknown.
    """
    lists, rule = findings.measured(LISTS), findings.whole.rule
    if lists is None or rule is None:
        return []
    models = len(decided.selected if decided else good_voters(findings, lists))
    if models < 2:
        return []
    tally = decided.tally if decided else lists.tallies[models - 1]
    is_odd = (abs(each / tally.rows / rule.rate - 1) > ODD_LIST_LENGTH for each in (tally.length, tally.own) if each)
    shared = SharedList(
        estimate=Estimate.exactly(tally.every),
        rows=tally.rows,
        models=models,
        length=tally.length,
        on_none=tally.none,
        is_sample=decided is None and tally.rows < findings.whole.about.rows_used,
        has_ties=not is_new and any(is_odd),
    )
    disputed = DisputedRows(
        estimate=Estimate.exactly(tally.some), rows=tally.rows, models=models, swapped=tally.swapped
    )
    is_asked_for = rule.code is not None or findings.whole.has_list
    caught = None if is_new or not is_asked_for else _cases_caught(findings, lists, tally)
    return [
        each for each in (shared, disputed, caught, _own_list(tally, models), only_some_asked(findings, models)) if each
    ]


def _cases_caught(findings: Findings, lists: Lists, tally: Tally) -> CasesCaught | None:
    shares = [each.caught for each in good_voters(findings, lists) if each.caught is not None]
    if not shares:
        return None
    cases = lists.cases * tally.rows
    typical, low, high = (min(round(cases * share), tally.length) for share in np.quantile(shares, [0.5, 0.1, 0.9]))
    own = None if lists.own_caught is None else round(cases * lists.own_caught)
    return CasesCaught(
        estimate=Estimate(typical, low, high), rows=tally.rows, models=len(shares), cases=round(cases), own=own
    )


def _own_list(tally: Tally, models: int) -> OwnList | None:
    if tally.own is None:
        return None
    return OwnList(
        estimate=Estimate.exactly(tally.own),
        rows=tally.rows,
        models=models,
        on_every=tally.own_in_every or 0,
        on_none=tally.own_in_none or 0,
    )


def rival_lists(findings: Findings, pair: tuple[Rival, Rival]) -> RivalLists | None:
    """States on how many rows two rivals decide otherwise, where their lists were compared."""
    lists, rule, names = findings.measured(LISTS), findings.whole.rule, tuple(each.fit.name for each in pair)
    if not (lists and rule and (differing := lists.differing(*names)) is not None):
        return None
    return RivalLists(
        subject=names,
        estimate=Estimate.exactly(differing),
        rows=lists.tallies[0].rows,
        models=2,
        outcome=findings.whole.about.outcome(rule.output),
        picks_highest=rule.sign > 0,
    )


def vote(reasons: Reasons) -> Vote:
    """States how many good models select a row, what they and the user's model predict, and what really happened."""
    panel, position, about = reasons.panel, reasons.row.position, reasons.panel.findings.whole.about
    predicted, truth = reasons.predicted[:, panel.rule.output], None
    if position is not None and panel.problem:
        value = panel.problem.dataset.target[position]
        text = about.label(about.target, about.classes[value]) if about.classes else amount(value, 4)
        truth = Cell(about.target, text, is_label=bool(about.classes))
    return Vote(
        estimate=Estimate(*np.quantile(predicted, [0.5, 0, 1]).tolist()),
        rows=1,
        models=len(predicted),
        selecting=int(reasons.selected.sum()),
        outcome=reasons.outcome,
        is_every_model=len(predicted) == panel.findings.good_models,
        own=None if reasons.own is None else float(reasons.own[panel.rule.output]),
        own_selects=reasons.own is not None and bool(panel.rule.own_selects(reasons.own)),
        truth=truth,
    )


def row_reasons(reasons: Reasons) -> list[RowReasons]:
    """States the main reasons of the user's model, if it has any, and then those that the good models share."""
    cells = reasons.cells

    def stated(features: list[int], sizes: np.ndarray, *, is_own: bool) -> RowReasons:
        named = features[:REASONS_NAMED]
        return RowReasons(
            subject=tuple(cells[j].column for j in named),
            status=Status.FOUND if named else Status.NOT_FOUND,
            rows=1,
            models=1 if is_own else len(reasons.shap),
            reasons=tuple((cells[j], float(sizes[j])) for j in named),
            outcome=reasons.outcome,
            is_own=is_own,
        )

    shared, own = stated(reasons.shared, np.median(reasons.shap, 0), is_own=False), reasons.own_shap
    if own is None or not own.any():
        return [shared]
    return [stated([j for j in reasons.order if own[j]], own, is_own=True), shared]
