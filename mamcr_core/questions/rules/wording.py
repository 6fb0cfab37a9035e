"""The labels and hover text of the rule charts. Users' text is made inert here."""

from collections.abc import Sequence

from mamcr_core.charts.chart import literal
from mamcr_core.charts.labels import short_names
from mamcr_core.questions.rules.placing import NumberedRule, condition_uses, mean_of
from mamcr_core.text import counted

HOVERED_RULES = 5
LABEL_LENGTH = 36


def short_label(text: str) -> str:
    """Shortened in the middle, since a condition ends in its value."""
    return literal(short_names([text], LABEL_LENGTH)[0])


def group_label(group: list[NumberedRule]) -> str:
    if len(group) == 1:
        conditions = [short_label(condition) for condition in group[0].conditions]
        return " and ".join(conditions[:2]) + (f"<br>and {' and '.join(conditions[2:])}" if conditions[2:] else "")
    return "<br>".join(
        f"{short_label(condition)} ({uses} of {len(group)} rules)"
        for condition, uses in condition_uses(group).most_common(2)
    )


def rule_hover(rule: NumberedRule, classes: Sequence[str]) -> str:
    return (
        f"<b>Rule {rule.number}</b><br>if {'<br>and '.join(map(literal, rule.conditions))}"
        f"<br>then {literal(classes[rule.predicts])}"
        f"<br>support {rule.support:.1%}, confidence {rule.confidence:.0%}, lift {rule.lift:.2f}"
        f"<br>decides {counted(rule.captured, 'training row')}"
    )


def cell_hover(members: list[NumberedRule], classes: Sequence[str]) -> str:
    if len(members) == 1:
        return rule_hover(members[0], classes)
    lines = [
        f"<b>{len(members)} rules for {literal(classes[members[0].predicts])}</b>",
        f"mean support {mean_of(members, 'support'):.1%}, mean lift {mean_of(members, 'lift'):.2f}",
        *(f"{rule.number}. {literal(' and '.join(rule.conditions))}" for rule in members[:HOVERED_RULES]),
    ]
    if len(members) > HOVERED_RULES:
        lines.append(f"and {len(members) - HOVERED_RULES} more")
    return "<br>".join(lines)


def condition_hover(condition: str, uses: int) -> str:
    return f"{literal(condition)}<br>in {counted(uses, 'rule')}"
