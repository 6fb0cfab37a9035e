"""The place of the user's own model, in sentences and as a data frame."""

import numpy as np
import pandas as pd

from mamcr_core.findings.placement import PlaceInRange, placement
from mamcr_core.findings.view import Findings
from mamcr_core.questions.own_model.evidence import REVERSALS, Reversals, Reversed
from mamcr_core.text import amount, listing, percent


def standing(findings: Findings) -> list[str]:
    """In a board's words. Empty where the audit has no model of the user's."""
    if (placed := placement(findings)) is None:
        return []
    gap, whole = placed.record.gap, findings.evidence.metric.whole
    figure = f"it gives up {percent(gap)} of {whole}" if gap >= 0 else f"it is {percent(-gap)} ahead of our best"
    return [
        f"Your model is {'' if placed.member else 'not '}one of the good ones: {figure}.",
        *reversal_sentences(findings)[:1],
    ]


def sentences(findings: Findings) -> list[str]:
    """Empty where the audit has no model of the user's."""
    placed = placement(findings)
    if placed is None:
        return []
    record, own = placed.record, findings.evidence.own_model
    same_rows = f"{record.reference_score:.3f}" == f"{findings.evidence.reference_score:.3f}"
    there = "" if same_rows else f" on the same held-out rows ({record.reference_score:.3f})"
    figures = (
        f"its {findings.evidence.metric.label} is {record.score:.3f}, which is {percent(abs(record.gap))} ± "
        f"{percent(record.error)} {'behind' if record.gap >= 0 else 'ahead of'} our best model{there}"
        f"{'' if record.beats_baseline else ' and no better than guessing'}"
    )
    subject, mended = f"Your model ({record.recipe.model_class})", own.recalibrated_gap if own else None
    if not placed.member and mended is not None and mended < record.gap / 2:
        intercepts = "an intercept for each class" if findings.evidence.about.task == "multiclass" else "intercept"
        good = mended <= findings.epsilon
        said = [
            f"{subject} {'ranks rows as well as a good model' if good else 'ranks rows better than it scores'}, "
            f"but is badly calibrated: {figures}.",
            f"With one slope and {intercepts} fitted to its predictions, it would be {percent(abs(mended))} "
            f"{'behind' if mended >= 0 else 'ahead'}, and so {'in' if good else 'still outside'} the Rashomon set.",
        ]
    else:
        said = [f"{subject} is {'in' if placed.member else 'outside'} the Rashomon set: {figures}."]
    if own and own.usual_scores:
        scores = [
            f"{name} {amount(its, 4)} against {amount(ours, 4)}" for name, (its, ours) in own.usual_scores.items()
        ]
        said.append(f"Beside our best model, on the same rows, it has {listing(scores)}.")
    said += reversal_sentences(findings)
    well_ahead = record.gap < -findings.epsilon and record.high < 0
    if well_ahead or (record.beats_baseline and not findings.evidence.has_skill):
        said.append(
            "It is well ahead of every model class that was searched. Check that it never saw the held-out rows, "
            "and add a class like it: the ranges describe weaker models."
        )
    for side, word in (
        ((PlaceInRange.ABOVE, PlaceInRange.FAR_ABOVE), "more"),
        ((PlaceInRange.BELOW, PlaceInRange.FAR_BELOW), "less"),
    ):
        if names := [finding.name for finding in findings.features if placed.place(finding) in side]:
            said.append(f"It relies {word} on {listing(names)} than any good model that we sampled.")
    return [*said, *placed.notes]


def own_model(findings: Findings) -> pd.DataFrame:
    """Where the reliance of the user's own model lies in each range."""
    placed = placement(findings)
    rows = (
        [
            (
                finding.name,
                placed.theta[finding.features[0]],
                placed.place(finding).value,
                finding.lower,
                finding.upper,
                finding.median,
            )
            for finding in findings.features
        ]
        if placed and not np.isnan(placed.theta).all()
        else []
    )
    return pd.DataFrame(rows, columns=["feature", "theta", "place", "lower", "upper", "median"])


def _of_good_models(findings: Findings) -> tuple[Reversals | None, list[Reversed]]:
    found, position = findings.measured(REVERSALS), findings.evidence.position
    return found, [each for each in (found.models if found else ()) if findings.members[position[each.model]]]


def reversals(findings: Findings) -> pd.DataFrame:
    """The share of its decisions that the typical good model would reverse: in all, and in each part of the rows."""
    (found, models), names = _of_good_models(findings), findings.evidence.features
    rows: list[tuple[str, str, float, float]] = []
    if found and models:
        shares = pd.DataFrame([each.by_segment for each in models], dtype=float).median().tolist()
        parts = zip(found.segments, shares, strict=True)
        rows = [(names[part.feature], part.label, part.rows, share) for part, share in parts if share >= 0]
        rows.sort(key=lambda row: -row[3])
        rows.insert(0, ("", "(all rows)", np.nan, float(np.median([each.share for each in models]))))
    return pd.DataFrame(rows, columns=["feature", "group", "rows", "reversed"]).astype({"rows": "Int64"})


def reversal_sentences(findings: Findings) -> list[str]:
    found, models = _of_good_models(findings)
    if found is None or not models:
        return []
    table, shares = reversals(findings), [each.share for each in models]
    at = f", where each decides {found.outcome} for {found.rate:.0%} of the rows" if found.outcome else ""
    said = [
        f"A typical good model would reverse {percent(table.reversed[0])} of its decisions{at}. Over "
        f"the good models that we compared, that runs from {percent(min(shares))} to {percent(max(shares))}."
    ]
    most = [f"{row.feature} is {row.group} ({row.reversed:.0%})" for row in table[1:4].itertuples() if row.reversed]
    return [*said, f"It would do so most often where {listing(most)}."] if most else said
