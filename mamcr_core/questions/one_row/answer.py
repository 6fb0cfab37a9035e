"""The list, one row's reasons and its smallest change, in sentences."""

import numpy as np

from mamcr_core.findings.directions import change, outcome
from mamcr_core.findings.view import Findings
from mamcr_core.questions.one_row.changes import MOST_MOVES, Change
from mamcr_core.questions.one_row.evidence import LISTS, Tally
from mamcr_core.questions.one_row.panel import good_voters
from mamcr_core.questions.one_row.reasons import Reasons
from mamcr_core.text import amount, capitalised, counted, listing, number_label, percent

REASONS_NAMED = 3


def rule_sentence(findings: Findings) -> str:
    rule = findings.whole.rule
    return rule.in_words(has_own=findings.whole.own_model is not None) if rule else ""


def list_sentences(findings: Findings, tally: Tally | None = None, *, is_new: bool = False) -> list[str]:
    """Of some rows that were decided, or else of those that the audit measured."""
    lists = findings.measured(LISTS)
    voters = good_voters(findings, lists) if lists else []
    if lists is None or len(voters) < 2:
        return []
    part = "" if tally or lists.tallies[0].rows == findings.whole.about.rows_used else " drawn at random"
    tally = tally or lists.tallies[len(voters) - 1]
    said = [
        f"Of {counted(tally.rows, 'row')}{part}, a good model selects about {tally.length:,}. All {len(voters)} "
        f"that we sampled select the same {tally.every:,}. Another {tally.some:,} are on some of their lists, and "
        f"{tally.rows - tally.every - tally.some:,} are on none.",
        f"Two equally good models typically differ on {tally.swapped:,} of the names on a list.",
    ]
    if not is_new and (caught := [each.caught for each in voters if each.caught is not None]):
        cases = lists.cases * tally.rows
        low, typical, high = (min(round(cases * share), tally.length) for share in np.quantile(caught, [0.1, 0.5, 0.9]))
        own = "" if lists.own_caught is None else f" Your model's catches about {round(cases * lists.own_caught):,}."
        said.append(
            f"A list catches about {typical:,} of the {round(cases):,} true cases, judged on rows that its model "
            f"never saw. Four lists in five catch between {low:,} and {high:,}.{own}"
        )
    rate = findings.whole.rule.rate if findings.whole.rule else 0
    if not is_new and any(abs(each / tally.rows - rate) > rate / 5 for each in filter(None, (tally.length, tally.own))):
        said.append("Rows with equal scores are selected together, so a list can hold more or less than its share.")
    if tally.own is not None:
        said.append(
            f"Your model selects {tally.own:,}. Every good model selects {tally.own_in_every:,} of those too, "
            f"and {tally.own_in_none:,} of them are on no good model's list."
        )
    return said


def subject(reasons: Reasons) -> str:
    about = reasons.panel.findings.whole.about
    return outcome(about, reasons.panel.rule.output) if about.classes else f"the predicted {about.target}"


def level(reasons: Reasons, predicted: float) -> str:
    return percent(predicted) if reasons.panel.findings.whole.about.classes else amount(predicted, 4)


def push(reasons: Reasons, value: float) -> str:
    return f"{'−' if value < 0 else '+'}{change(reasons.panel.findings.whole.about, abs(value))}"


def vote_sentence(reasons: Reasons) -> str:
    panel, row, predicted = reasons.panel, reasons.row, reasons.predicted[:, reasons.panel.rule.output]
    said = (
        f"{reasons.selected.sum()} of {counted(len(predicted), 'good model')} select it for {panel.rule.outcome}. "
        f"They put {subject(reasons)} at {level(reasons, predicted.min())} to {level(reasons, predicted.max())}."
    )
    if reasons.own is not None:
        verb = "selects" if panel.rule.own_selects(reasons.own) else "does not select"
        said += f" Your model gives {level(reasons, reasons.own[panel.rule.output])}, and {verb} it."
    if row.position is not None and panel.problem:
        dataset = panel.problem.dataset
        truth = dataset.target[row.position]
        said += f" The true outcome is {f'“{dataset.classes[truth]}”' if dataset.classes else amount(truth, 4)}."
    return said


def reason_sentences(reasons: Reasons) -> list[str]:
    names, values, said = reasons.panel.findings.whole.features, reasons.values, []

    def named(features: list[int], sizes: np.ndarray) -> str:
        return listing([f"{names[j]} = {values[j]} ({push(reasons, sizes[j])})" for j in features[:REASONS_NAMED]])

    if reasons.own_shap is not None and (moving := [j for j in reasons.order if reasons.own_shap[j]]):
        said.append(f"In your model, {subject(reasons)} is moved most by {named(moving, reasons.own_shap)}.")
    if shared := reasons.shared:
        moved = "it" if said else subject(reasons)
        listed = named(shared, np.median(reasons.shap, 0))
        said.append(f"Nine good models in ten agree on which way these move {moved}: {listed}.")
    return said or ["The good models share no reason for this row."]


def change_sentence(found: Change, *, has_own: bool) -> str:
    where = f"{'your model and ' * has_own}nine good models in ten"
    aim = "take it off the list" if found.is_selected else "put it on the list"
    if found.frame.empty:
        return f"We found no realistic change of up to {MOST_MOVES} steps that would {aim} in {where}."

    def cell(value: str | float) -> str:
        return f"“{value}”" if isinstance(value, str) else "blank" if np.isnan(value) else number_label(value)

    steps = [f"{name} from {cell(old)} to {cell(new)}" for name, old, new, _ in found.frame.itertuples(index=False)]
    models = f"{'your model and in ' * has_own}{percent(round(found.frame.share[0], 2))} of the good models"
    return capitalised(
        f"changing {listing(steps, 10)} would {aim}, in {models}. That describes the models, not causes."
    )
