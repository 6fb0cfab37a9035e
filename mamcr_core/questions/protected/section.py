"""What doing without the protected attributes costs, what stands in for them, and what differences remain."""

from mamcr_core.document.blocks import Blocks, Field, PrintedTable, Prose, drawn
from mamcr_core.findings.view import Findings
from mamcr_core.questions.protected import answer, measure
from mamcr_core.questions.protected.answer import (
    NOT_FAIRNESS,
    Attribute,
    Disparity,
    attributes,
    cost_sentence,
    disparity_sentence,
    proxy_sentence,
    without_all,
)
from mamcr_core.questions.protected.charts import disparity_chart, proxy_chart
from mamcr_core.questions.question import Focus, Menu, Page, Question
from mamcr_core.text import capitalised


def costs(findings: Findings) -> Blocks:
    found = attributes(findings)
    yield Prose(
        "lead",
        [cost_sentence(findings, without_all(findings))],
        "Is there a good model without them, and at what cost?",
    )
    if len(found) > 1:
        yield Prose("list", [cost_sentence(findings, attribute.finding) for attribute in found])


def closer(findings: Findings, attribute: Attribute) -> Blocks:
    proxies = drawn(f"proxies_{attribute.finding.features[0]}", proxy_chart(findings, attribute.name))
    yield proxies or Prose("plain", [proxy_sentence(attribute)])
    disparities = drawn(f"disparities_{attribute.finding.features[0]}", disparity_chart(findings, attribute.name))
    yield disparities or Prose("plain", [disparity_sentence(findings, attribute)])


def disparity_table(findings: Findings) -> PrintedTable | None:
    regression = findings.evidence.about.task == "regression"
    items = [(attribute, found) for attribute in attributes(findings) for found in attribute.disparities]

    def figure(value: float) -> str:
        return f"{value:.3g}" if regression else f"{100 * value:.1f}"

    def extreme(found: Disparity, sign: int) -> str:
        group, rate = max(found.typical_rates.items(), key=lambda item: sign * item[1])
        return f"{group} ({figure(rate)}{'' if regression else '%'})"

    fields = [
        Field("Attribute", lambda item: item[0].name, "name"),
        Field("Measure", lambda item: capitalised(item[1].measure)),
        Field("Protected columns", lambda item: "allowed" if item[1].may_use_protected else "dropped"),
        Field("Typical difference", lambda item: figure(item[1].spread[1])),
        Field("Highest group", lambda item: extreme(item[1], 1)),
        Field("Lowest group", lambda item: extreme(item[1], -1)),
    ]
    unit = "the target's units" if regression else "percentage points"
    footnote = f"Differences are in {unit}. Each figure is a median over the good models."
    table = PrintedTable(
        "protected", "Differences between groups", fields, items, lambda: answer.protected(findings), footnote
    )
    return table if items else None


def section(findings: Findings, focus: Focus) -> Blocks:
    if found := attributes(findings):
        yield Prose("caution", [NOT_FAIRNESS])
        yield from costs(findings)
        for attribute in found:
            yield from closer(findings, attribute)
        yield disparity_table(findings)


def brief(findings: Findings) -> Blocks:
    """It ends with what the answer does not mean."""
    if found := attributes(findings):
        each = [said for one in found for said in (proxy_sentence(one), disparity_sentence(findings, one))]
        yield Prose("list", [cost_sentence(findings, without_all(findings)), *each, NOT_FAIRNESS])


QUESTION = Question(
    "Protected attributes",
    Page("protected", "Protected attributes", Menu.DECISIONS),
    section,
    brief,
    {"protected": answer.protected},
    (measure.STAGE,),
)
