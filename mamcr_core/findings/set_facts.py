"""The facts on sets of columns that the first screen, a feature's story and their own page share."""

from mamcr_core.facts.enough import Replacement, Replacements, SmallestSet
from mamcr_core.facts.fact import Status
from mamcr_core.findings.sets import FeatureSet, Sets
from mamcr_core.findings.view import Findings

MOST_WAYS = 3


def names_in(findings: Findings, found: FeatureSet) -> tuple[str, ...]:
    """Names a set's columns, the most relied on first."""
    return tuple(findings.evidence.features[j] for j in findings.order if j in found.features)


def smallest_set(findings: Findings, sets: Sets | None) -> SmallestSet | None:
    """States the fewest columns that are enough. None where there was no search, or there is only one column."""
    if sets is None or len(findings.evidence.features) == 1:
        return None
    best, sure = sets.enough[0], sets.surely_enough
    # A column of noise can make a set sure by luck. So each one that is added must gain more than a standard error.
    helps = best.fit.gap - sure.fit.gap > best.fit.error * len(set(sure.features) - set(best.features))
    return SmallestSet(
        subject=names_in(findings, best),
        status=Status.FOUND if best.is_sure and best.fit.without else Status.NOT_FOUND,
        estimate=findings.cost(best.fit),
        rows=findings.evidence.rows_behind(best.fit),
        columns=len(findings.evidence.features),
        safer=names_in(findings, sure) if helps and not best.is_sure else (),
    )


def replacements(findings: Findings, sets: Sets) -> list[Replacements]:
    """States for each column of the smallest set what can take its place. Empty where that set is all of them."""
    best, evidence = sets.enough[0], findings.evidence

    def of(feature: int) -> Replacements:
        ways = tuple(
            Replacement(
                names_in(findings, each),
                tuple(evidence.features[j] for j in best.features if j != feature and j in each.fit.without),
                findings.cost(each.fit),
            )
            for each in sets.stand_ins(feature)[:MOST_WAYS]
        )
        needed = evidence.cost_of[feature,].need(findings.epsilon)
        return Replacements(
            subject=(evidence.features[feature],),
            status=Status.FOUND if ways else Status.RULED_OUT if needed == "yes" else Status.NOT_FOUND,
            estimate=ways[0].cost if ways else None,
            ways=ways,
            needed=needed,
            is_in_every_set=feature in sets.in_every_set,
        )

    return [of(j) for j in findings.order if j in best.features] if best.fit.without else []
