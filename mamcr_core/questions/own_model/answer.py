"""The place of the user's own model, in sentences and as a data frame."""

import pandas as pd

from mamcr_core.findings.placement import Place, placement
from mamcr_core.findings.view import Findings
from mamcr_core.text import listing, percent


def sentences(findings: Findings) -> list[str]:
    """Empty where the audit has no model of the user's."""
    placed = placement(findings)
    if placed is None:
        return []
    record = placed.record
    said = [
        f"Your model ({record.recipe.model_class}) is {'in' if placed.member else 'outside'} the Rashomon set: its "
        f"{findings.evidence.metric.label} is {record.score:.3f}, which is {percent(abs(record.gap))} ± "
        f"{percent(placed.gap_error)} {'behind' if record.gap >= 0 else 'ahead of'} m*"
        f"{'' if record.beats_baseline else ' and no better than guessing'}."
    ]
    if record.gap < -findings.epsilon or (record.beats_baseline and not findings.evidence.has_skill):
        said.append(
            "It is well ahead of every model class that was searched. Check that it never saw the held-out rows, "
            "and add a class like it: the ranges describe weaker models."
        )
    for side, word in (((Place.ABOVE, Place.FAR_ABOVE), "more"), ((Place.BELOW, Place.FAR_BELOW), "less")):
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
        if placed
        else []
    )
    return pd.DataFrame(rows, columns=["feature", "theta", "place", "lower", "upper", "median"])
