"""What doing without the protected attributes costs, what stands in for them, and what differences remain."""

from dataclasses import replace

from mamcr_core.document.blocks import Blocks, Field, PrintedTable, Prose, drawn, prose, text_table
from mamcr_core.findings.view import Findings
from mamcr_core.questions.protected import answer, measure
from mamcr_core.questions.protected.answer import (
    NOT_FAIRNESS,
    Disparity,
    attributes,
    cost_sentence,
    protection,
    without_all,
)
from mamcr_core.questions.protected.charts import alternatives_chart
from mamcr_core.questions.protected.evidence import Group, Treatment
from mamcr_core.questions.protected.fairer import (
    SMALL_GROUP,
    Fairer,
    alternatives,
    differs,
    fairer,
    group_name,
    ratio_in_words,
)
from mamcr_core.questions.question import Focus, Menu, Page, Question
from mamcr_core.text import amount, capitalised


def costs(findings: Findings) -> Blocks:
    found = attributes(findings)
    yield Prose(
        "plain",
        [cost_sentence(findings, without_all(findings))],
        "Is there a good model without them, and at what cost?",
    )
    if len(found) > 1:
        yield Prose("list", [cost_sentence(findings, attribute.finding) for attribute in found])


def disparity_table(findings: Findings) -> PrintedTable | None:
    regression = findings.evidence.about.task == "regression"
    items = [(attribute, found) for attribute in attributes(findings) for found in attribute.disparities]

    def figure(value: float) -> str:
        return amount(value) if regression else f"{100 * value:.1f}"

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
    if (found := fairer(findings)) and findings.evidence.about.task == "binary":
        footnote += f" What is given or refused is {found.comparison.outcome}."
    table = PrintedTable(
        "protected",
        "How far apart do the sampled good models put the groups?",
        fields,
        items,
        lambda: answer.protected(findings),
        footnote,
    )
    return table if items else None


def group_table(found: Fairer) -> PrintedTable:
    def share(value: float | None) -> str:
        return "–" if value is None else f"{value:.0%}"

    def reading(group: Group, treatment: Treatment) -> str:
        if group.role == "reference":
            return "the reference group"
        small = "; few rows, so uncertain" * (group.rows < SMALL_GROUP)
        return ("beyond chance" if differs(treatment) else "may be chance") + small

    items = [(model, *pair) for model in found.shown for pair in zip(found.groups, model.groups, strict=True)]
    fields = [
        Field("Group", lambda item: found.name(item[1]), "name"),
        Field("Ratio", lambda item: "1" if item[1].role == "reference" else ratio_in_words(item[2])),
        Field("Model", lambda item: found.title(item[0])),
        Field("Rows", lambda item: f"{item[1].rows:,}"),
        Field("Had it", lambda item: share(item[1].outcome_rate)),
        Field("Given it", lambda item: share(item[2].rate)),
        Field("Wrongly given", lambda item: share(item[2].wrongly_favoured)),
        Field("Wrongly refused", lambda item: share(item[2].wrongly_refused)),
        Field("Reading", lambda item: reading(item[1], item[2]), "sentence"),
    ]
    outcome, rule = found.comparison.outcome, found.findings.whole.rule
    has_own = found.findings.whole.own_model is not None
    stated = f"Every model decides {outcome} for {found.comparison.rate:.0%} of the rows."
    stated = rule.in_words(has_own=has_own) if rule and rule.outcome == outcome else stated
    footnote = (
        f"{stated} "
        "“Had it” is what really happened, and “given it” what the model decides. “Wrongly given” is a share of the "
        "rows with another outcome, and “wrongly refused” of those with this one. "
        "An attribute's intervals hold together with 95% confidence."
    )
    title = f"How often is each group decided as {outcome}?"
    return PrintedTable("alternatives", title, fields, items, lambda: alternatives(found.findings), footnote)


def stand_in_table(findings: Findings) -> PrintedTable | None:
    features = findings.evidence.features
    rows = [
        (
            group_name(findings, group),
            f"{group.together_auc:.2f}",
            "; ".join(f"{features[j]} ({auc:.2f})" for j, auc in group.alone[:4]) or "none beyond chance",
        )
        for group in protection(findings).stand_ins
    ]
    headings = ("Group", "All other columns", "Single columns")
    table = text_table("protected_stand_ins", "Which columns stand in for each group?", headings, rows)
    footnote = "Each figure is how well they tell the group from all other rows (AUC): 0.5 is guessing, 1 is certain."
    return replace(table, footnote=footnote) if rows else None


def section(findings: Findings, focus: Focus) -> Blocks:
    if not attributes(findings):
        return
    if found := fairer(findings):
        best, *more = found.alternative_sentences()
        yield Prose("lead", [*found.group_sentences(), best])
        yield prose("plain", more)
    yield Prose("caution", [NOT_FAIRNESS])
    if found:
        yield drawn("alternatives", alternatives_chart(found))
        yield group_table(found)
    yield stand_in_table(findings)
    yield from costs(findings)
    yield disparity_table(findings)


def brief(findings: Findings) -> Blocks:
    """It ends with what the answer does not mean."""
    if not attributes(findings):
        return
    found, features = fairer(findings), findings.evidence.features
    said = [*found.group_sentences(), *found.alternative_sentences()] if found else []
    strongest = [(group_name(findings, each), *each.alone[0]) for each in protection(findings).stand_ins if each.alone]
    said += [f"{features[j]} stands in for {name} (AUC {auc:.2f})." for name, j, auc in strongest]
    yield Prose("list", [cost_sentence(findings, without_all(findings)), *said, NOT_FAIRNESS])


QUESTION = Question(
    "Protected attributes",
    Page("protected", "Protected attributes", Menu.DECISIONS),
    section,
    brief,
    {"protected": answer.protected, "alternatives": alternatives},
    (measure.STAGE,),
)
