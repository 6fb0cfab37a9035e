"""The first screen: of the dashboard, of the report, of the brief and in a notebook. It is HTML without a script."""

from dataclasses import dataclass

import numpy as np

from mamcr_core.catalogue import first_screen as say
from mamcr_core.catalogue.effects import EffectCell, effect_cell
from mamcr_core.catalogue.wording import Said
from mamcr_core.charts.feature_rows import first_rows
from mamcr_core.facts.effects import Effect
from mamcr_core.facts.fact import Outcome
from mamcr_core.facts.topics import TopicWorth
from mamcr_core.findings.evidence import About
from mamcr_core.findings.placement import placement
from mamcr_core.findings.probes import missed_columns, probed_scores
from mamcr_core.findings.topics import TopicFinding, leading_column, leading_topics, topics_of
from mamcr_core.findings.view import Finding, Findings
from mamcr_core.outlets.sparks import HEIGHT, WIDTH, Spark, spark
from mamcr_core.outlets.templates import rendered
from mamcr_core.questions.reliance.conclusions import best_score, challenge, needs

FIRST_ROWS = 6
MOST_LEFT_OUT = 2  # that get a sentence each


@dataclass(frozen=True)
class FrontRow:
    """A topic, or one of its columns."""

    finding: Finding
    worth: TopicWorth
    own: float | None  # the θ of the user's model
    effect: Effect | None  # of its leading column
    cell: EffectCell | None
    spark: Spark | None
    columns: tuple["FrontRow", ...] = ()


def front_html(
    findings: Findings,
    *,
    most: int = FIRST_ROWS,
    shows_all: bool = False,
    highlight: str | None = None,
    is_live: bool = False,
) -> str:
    """Draws the answer and the leading topics. If it is live, topics open, and names and dots are buttons."""
    evidence, every = findings.evidence, topics_of(findings)
    lit = next((each.worth.name for each in every if highlight in each.worth.subject), None)
    places = first_rows([each.worth.name for each in every], lit, len(every) if shows_all else most)
    shown = [every[place] for place in places]
    rows = _rows(findings, shown, opens=is_live) if findings.sampled.any() else []
    reach = max([0.01, *(max(row.finding.upper, row.own or 0) for row in rows)])
    are_columns, about = all(len(each.columns) == 1 for each in every), evidence.about
    costs = [row.worth.estimate for row in rows if row.worth.estimate]
    return rendered(
        "front.html.j2",
        evidence,
        answer=filter(None, [challenge(findings), leading_topics(findings) or needs(findings)]),
        basis=say.basis(best_score(findings), about.split_by != "row" and about.split_sentence),
        doubts=[] if is_live else doubts(about),
        rows=rows,
        are_columns=are_columns,
        reach=np.ceil(reach * 10) / 10,
        box=(WIDTH, HEIGHT),
        loss=next((cost.in_units for cost in costs if cost.in_units), None),
        effect_heading=say.effect_heading(_shared_outcome(findings, shown), about.task == "multiclass"),
        highlight=highlight,
        shows_all=shows_all,
        is_live=is_live,
        key=say.key(
            evidence.metric.whole,
            findings.epsilon if costs else None,
            findings.good_models,
            has_own=any(row.own is not None for row in rows),
            left_out=len(every) - len(rows),
            are_columns=are_columns,
        ),
    )


def _shared_outcome(findings: Findings, topics: list[TopicFinding]) -> Outcome | None:
    """Gives the outcome that all these topics' effects are on. Among several classes there may be none."""
    effects = filter(None, (findings.effect(leading_column(findings, each)) for each in topics))
    outcomes = {each.outcome for each in effects if each.courses} or {findings.whole.about.outcome()}
    return outcomes.pop() if len(outcomes) == 1 else None


def _rows(findings: Findings, topics: list[TopicFinding], *, opens: bool) -> list[FrontRow]:
    placed, shared = placement(findings), _shared_outcome(findings, topics)
    leaders = [leading_column(findings, each) for each in topics]
    curves = [found.main for each in leaders if (found := findings.effects.get(each.features[0]))]

    def row(finding: Finding, worth: TopicWorth, leader: Finding, columns: tuple[FrontRow, ...] = ()) -> FrontRow:
        own, effect = placed.theta[list(finding.features)].sum() if placed else np.nan, findings.effect(leader)
        is_shared, is_other = leader is not finding, bool(effect and effect.outcome != shared)
        cell = effect_cell(effect, names_its_class=is_other, names_its_column=is_shared) if effect else None
        drawn = spark(findings.effects[leader.features[0]].main, curves) if cell and cell.levels else None
        return FrontRow(finding, worth, None if np.isnan(own) else own, effect, cell, drawn, columns)

    def within(topic: TopicFinding) -> tuple[FrontRow, ...]:
        needs = (each.need for each in topic.columns)
        worths = (TopicWorth(subject=it.subject, estimate=it.estimate, name=it.subject[0]) for it in needs)
        return tuple(map(row, topic.columns, worths, topic.columns)) if opens and len(topic.columns) > 1 else ()

    return [row(each.finding, each.worth, leader, within(each)) for each, leader in zip(topics, leaders, strict=True)]


def doubts(about: About) -> list[Said]:
    """Gives the probes that matter, and then the real columns that no model saw."""
    missed = missed_columns(about)
    told = [*{each.why: each for each in reversed(missed)}.values()][::-1][:MOST_LEFT_OUT]
    return [*probed_scores(about), *told, *say.also_left_out([each.subject[0] for each in missed if each not in told])]
