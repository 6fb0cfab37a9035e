"""How new rows differ from the audited table."""

from mamcr_core.catalogue.table import with_example
from mamcr_core.catalogue.wording import joined, sentence
from mamcr_core.facts.new_rows import CellKind, OddCells
from mamcr_core.text import amount, counted, percent, quoted

VOUCH = "These cells are right. Use them as they are"
_HARDLY_ANY = 0.005
_CAUSES = {
    CellKind.UNREAD: "cannot be read as a {holds}",
    CellKind.BLANK: "is blank",
    CellKind.NEW_LABELS: "has a label that the models do not know",
    CellKind.NEW_LABEL: "has a label that the models do not know",
    CellKind.ZERO: "is 0",
    CellKind.NEGATIVE: "is negative",
    CellKind.WILD: "is over {limit} in size",
    CellKind.LARGE: "is over {limit} in size",
    CellKind.SMALL: "is under {limit} in size",
    CellKind.FRACTION: "is not a whole number",
    CellKind.AT_ODDS: "does not fit the row's {partner}",
}


@sentence.register
def _odd_cells(fact: OddCells) -> str:
    return with_example(finding(fact), example(fact))


def finding(fact: OddCells) -> str:
    """Words odd cells without quoting any, so that an audit may save the text."""
    name, where = quoted(fact.heading), _where(fact)
    if fact.cells == CellKind.OTHER_UNIT:
        return f"{name} is in {quoted(fact.found or '')} {where}, but the table has {quoted(fact.expected or '')}."
    cause = _CAUSES[fact.cells].format(
        holds=fact.holds, limit=amount(fact.limit or 0), partner=quoted(fact.partner or "")
    )
    if fact.usual >= _HARDLY_ANY:
        usually = f"In the table, that happens in {percent(fact.usual)} of the rows."
    else:
        usually = f"That {'hardly ever' if fact.usual else 'never'} happens in the table."
    return joined(
        f"{name} {cause} {where}.", usually, "Is it in another unit?" if fact.cells.suggests_another_unit else ""
    )


def example(fact: OddCells) -> str:
    """Quotes the commonest unknown text, with the table's nearest label if one is near."""
    if not fact.found or fact.cells == CellKind.OTHER_UNIT:
        return ""
    return f"{quoted(fact.found)}, where the table has {quoted(fact.expected)}" if fact.expected else quoted(fact.found)


def _where(fact: OddCells) -> str:
    rows = fact.rows or 0
    if fact.among_amounts:
        return f"in {fact.count:,} of the {counted(rows, 'row')} where it is not 0 or blank"
    return "in this row" if rows == 1 else f"in {fact.count:,} of {rows:,} rows"


def further_differences(count: int) -> str:
    return f"We found {counted(count, 'more difference')}."


def refused(consequence: str, file: str) -> str:
    return f"{consequence} from “{file}”, since its rows differ too far from the table's."
