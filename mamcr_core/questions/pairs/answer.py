"""Whether any interaction is needed, and which pairs are, in sentences and as a data frame."""

import pandas as pd

from mamcr_core.findings.parts import term_name
from mamcr_core.findings.view import Findings
from mamcr_core.findings.wording import given_up
from mamcr_core.models.base import Term
from mamcr_core.questions.pairs.evidence import PAIRS, Pair
from mamcr_core.text import capitalised, counted, in_one_cell, listing, percent

COLUMNS = ["feature", "other", "gap", "gap_low", "gap_high", "needed", "near_copies"]
NEED = {"yes": "is needed", "close": "may be needed", "no": "helps, but is not needed"}


def helping(findings: Findings) -> list[Pair]:
    found = findings.measured(PAIRS)
    return [pair for pair in found.pairs if pair.cost.low > 0] if found else []


def pair_sentence(findings: Findings, pair: Pair) -> str:
    names = (term_name(findings.whole, term) for term in (pair.along, pair.other))
    cost, need = given_up(pair.cost, findings.epsilon), NEED[pair.cost.need(findings.epsilon)]
    copies = listing([term_name(findings.whole, term) for term in pair.near_copies])
    also = f", and also their near-copies ({copies})," if copies else ""
    return f"The interaction of {' with '.join(names)} {need}: a model that keeps them apart{also} {cost}."


def sentences(findings: Findings) -> list[str]:
    if (found := findings.measured(PAIRS)) is None:
        return []
    need, adding = found.cost.need(findings.epsilon), "a model that only adds up each feature's own effect"
    cost = f"{adding} {given_up(found.cost, findings.epsilon)}"
    if found.cost.low <= 0:
        sure = "No interaction is needed" if need == "no" else "We found no interaction that surely helps"
        return [f"{sure}: {cost}."]
    opening = {"yes": "some interaction is needed", "close": "some interaction may be needed"}
    said = [capitalised(f"{opening.get(need, 'interactions help, but none is needed')}: {cost}.")]
    said += [pair_sentence(findings, pair) for pair in helping(findings)]
    if len(said) == 1:
        said.append("No single pair surely helps. The gain is spread over many, or they stand in for each other.")
    if found.lead > findings.epsilon / 2:
        said.append(
            f"A model that is given these pairs beats the audit's best by {percent(found.lead)}. These costs are "
            "measured from it, and the audit's other findings understate the pairs' features."
        )
    return said


def scope(findings: Findings) -> str:
    found, features = findings.measured(PAIRS), len(findings.whole.features)
    if found is None:
        return ""
    said = [f"We priced {counted(len(found.pairs), 'pair')} that stood out."] if found.pairs else []
    if left_out := features - found.screened:
        said.append(f"We screened only the {found.screened} foremost features, and left out the other {left_out}.")
    return " ".join(said)


def interactions(findings: Findings) -> pd.DataFrame:
    def name(term: Term) -> str:
        return ": ".join(filter(None, [findings.whole.features[term.feature], term.part]))

    found, rows = findings.measured(PAIRS), []
    for pair in found.pairs if found else ():
        cost = pair.cost.gap, pair.cost.low, pair.cost.high, pair.cost.need(findings.epsilon)
        rows.append((name(pair.along), name(pair.other), *cost, in_one_cell(map(name, pair.near_copies))))
    return pd.DataFrame(rows, columns=COLUMNS)
