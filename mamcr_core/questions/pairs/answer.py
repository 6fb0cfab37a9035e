"""Whether any interaction helps, and which pairs do, as facts and as a data frame."""

import pandas as pd

from mamcr_core.facts.fact import Estimate, Fact, Status
from mamcr_core.facts.pairs import Interaction, Interactions, InteractionsLead, NoPair, UnscreenedFeatures
from mamcr_core.facts.thresholds import TELLING_LEAD
from mamcr_core.findings.pairs import PAIRS, Pair
from mamcr_core.findings.view import Findings
from mamcr_core.models.base import Term
from mamcr_core.text import in_one_cell

COLUMNS = ["feature", "other", "gap", "gap_low", "gap_high", "needed", "near_copies"]


def helping(findings: Findings) -> list[Pair]:
    """Gives the pairs that surely help, the costliest first."""
    found = findings.measured(PAIRS)
    return found.helping if found else []


def pair_fact(findings: Findings, pair: Pair) -> Interaction:
    """States what it costs to keep a pair apart."""
    names = findings.whole.features
    return Interaction(
        subject=tuple(names[j] for j in pair.features),
        status=Status.FOUND if pair.helps else Status.NOT_FOUND,
        estimate=findings.cost(pair.cost),
        rows=findings.whole.held_out_rows,
        parts=(pair.along.part, pair.other.part),
        near_copies=tuple((names[term.feature], term.part) for term in pair.near_copies),
    )


def conclusions(findings: Findings) -> list[Fact]:
    """States what all interactions are worth, each pair that helps, and what limits that answer."""
    if (found := findings.measured(PAIRS)) is None:
        return []
    rows, pairs = findings.whole.held_out_rows, [pair_fact(findings, pair) for pair in found.helping]
    status, cost = Status.FOUND if found.cost.low > 0 else Status.NOT_FOUND, findings.cost(found.cost)
    trace = tuple((findings.whole.features[j], part) for both in found.traces[:1] for j, part in both)
    said: list[Fact] = [Interactions(status=status, estimate=cost, rows=rows, pairs=len(pairs), trace=trace), *pairs]
    if found.lead > TELLING_LEAD * findings.epsilon:
        said.append(InteractionsLead(estimate=Estimate.exactly(found.lead), rows=rows))
    return [*said, *_unscreened(findings)]


def facts(findings: Findings) -> list[Fact]:
    """Lists the conclusions, and the pairs that were priced but do not surely help."""
    found = findings.measured(PAIRS)
    return [
        *conclusions(findings),
        *(pair_fact(findings, pair) for pair in (found.pairs if found else ()) if not pair.helps),
    ]


def of_feature(findings: Findings, feature: int) -> list[Fact]:
    """States the helping pairs that hold a feature, or that none was found. It is empty if none was looked for."""
    if findings.measured(PAIRS) is None:
        return []
    own: list[Fact] = [pair_fact(findings, pair) for pair in helping(findings) if feature in pair.features]
    subject, rows = (findings.whole.features[feature],), findings.whole.held_out_rows
    return own or [NoPair(subject=subject, status=Status.NOT_FOUND, rows=rows), *_unscreened(findings)]


def _unscreened(findings: Findings) -> list[Fact]:
    found = findings.measured(PAIRS)
    if not found or not (left_out := len(findings.whole.features) - found.screened):
        return []
    return [UnscreenedFeatures(status=Status.NOT_FOUND, screened=found.screened, left_out=left_out)]


def interactions(findings: Findings) -> pd.DataFrame:
    """Gives a line for each pair that was priced."""

    def name(term: Term) -> str:
        return ": ".join(filter(None, [findings.whole.features[term.feature], term.part]))

    found, rows = findings.measured(PAIRS), []
    for pair in found.pairs if found else ():
        cost = pair.cost.gap, pair.cost.low, pair.cost.high, pair.cost.need(findings.epsilon)
        rows.append((name(pair.along), name(pair.other), *cost, in_one_cell(map(name, pair.near_copies))))
    return pd.DataFrame(rows, columns=COLUMNS)
