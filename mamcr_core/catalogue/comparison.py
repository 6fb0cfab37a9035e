"""Saving an audit, and how two audits differ."""

from mamcr_core.catalogue.wording import joined, sentence
from mamcr_core.facts.comparison import Divergence, NeedChange, SameSettings
from mamcr_core.text import counted, listing, lower_first, out_of

HEADING = "Two audits"
TITLE = "Save and compare", "Audits stay on the server only for a while. Save one to keep it or to hand it on."
OPEN, SAVE, REMOVE = "Open a saved audit", "Save this audit", "Remove from the list"
WHERE_TO_SAVE = "Save audit and Report are in the sidebar, on every page."
COMPARE, COMPARE_WITH = "Compare two audits", "Compare the audit in the sidebar with"
SAME_LENS = "See both at the sidebar's ε and explainers"
NO_SECOND = "A comparison needs a second audit. Open a saved one, or run one with other settings."
CHART, CHANGED_MOST = "What changed between the two audits?", "those that changed most"
NO_RANGES = "Neither audit has a range to draw. Widen ε, or choose two audits with good models."
FEATURE_TABLE, SETTINGS_TABLE = "Feature by feature", "How were they made differently?"
ABSENT, COST, RELIANCE = "not audited", "Cost to drop it", "Typical reliance"


def which_is_which(first: str, second: str) -> str:
    return f"The first is {first}, and the second is {second}."


def may_differ(settings: tuple[str, ...]) -> str:
    """Names the settings that one of two audits lacks, if there are any."""
    return f"These settings are not in both audits, so they may differ: {'; '.join(settings)}." if settings else ""


@sentence.register
def _need_change(fact: NeedChange) -> str:
    if not fact.shared:
        return "The two audits have no feature in common."
    if not fact.tested:
        answer = "Need was not tested in both audits."
    elif fact.subject:
        changed = out_of(len(fact.subject), fact.tested, "feature")
        answer = f"The answer on need changed for {changed}: {listing(fact.subject)}."
    else:
        answer = f"The answer on need is the same for {out_of(fact.tested, fact.tested, 'feature')}."
    verb = "is" if fact.unmatched == 1 else "are"
    return joined(answer, f"{counted(fact.unmatched, 'feature')} {verb} in one audit only." if fact.unmatched else None)


@sentence.register
def _divergence(fact: Divergence) -> str:
    (name,), (first, second) = fact.subject, fact.medians
    if not fact.classes:
        return f"The typical reliance moved most for {name}, from {first:.0%} to {second:.0%}."
    one, other = map(lower_first, fact.classes)
    return (
        f"The classes differ most on {name}. The typical {one} model gives it {first:.0%} of its reliance, and the "
        f"typical {other} model {second:.0%}."
    )


@sentence.register
def _same_settings(fact: SameSettings) -> str:
    if fact.unknown:
        return f"They differ in nothing that both record. {may_differ(fact.unknown)}"
    return "They have the same data and settings."
