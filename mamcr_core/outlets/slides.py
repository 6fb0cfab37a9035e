"""The findings as a few slides. Each title is a finding, and the method is in the notes."""

from collections.abc import Iterator

import numpy as np

from mamcr_core.catalogue import first_screen
from mamcr_core.catalogue import slides as say
from mamcr_core.catalogue.effects import step_by_step
from mamcr_core.catalogue.enough import what_can_go
from mamcr_core.catalogue.figures import outcome_words
from mamcr_core.catalogue.own_model import verdict_and_grounds
from mamcr_core.catalogue.reliance import score_and_guess
from mamcr_core.catalogue.topics import worth_in_a_line
from mamcr_core.catalogue.wording import paragraph, sentence
from mamcr_core.document.slides import Plot, PlotKind, Slide
from mamcr_core.document.words import words_of
from mamcr_core.facts.own_model import OwnStanding
from mamcr_core.findings.probes import probed_scores
from mamcr_core.findings.rivals import rival_reliance, rivals
from mamcr_core.findings.topics import TopicFinding, leading_column, leading_topics, topics_of
from mamcr_core.findings.view import Findings
from mamcr_core.outlets.front import FIRST_ROWS, doubts
from mamcr_core.outlets.sparks import is_line, points_shown
from mamcr_core.outlets.validation import checks, opening
from mamcr_core.questions.enough.answer import droppable
from mamcr_core.questions.reliance import conclusions

EFFECTS_SHOWN, MOST_POINTS, MOST_SIZES = 2, 4, 12
ROOM_FOR_NAMES, MOST_NAMES = 300, 5  # characters, past which so many names stand for a list that the notes hold


def slides_bytes(findings: Findings) -> bytes:
    """Gives the content of a PowerPoint file."""
    from mamcr_core.outlets.deck import deck_bytes  # python-pptx is slow to import, and most runs write no slides

    about = findings.evidence.about
    footer = first_screen.kicker(about.name, len(findings.evidence.features), about.rows)
    return deck_bytes(list(slides_of(findings)), footer, words_of(findings.whole))


def slides_of(findings: Findings) -> Iterator[Slide]:
    """Gives what matters, which way it acts, how far good models differ, what can go, and how sure that is."""
    if findings.whole.own_model:
        yield _of_the_model(findings)
    if findings.obstacle:
        title, *others = map(sentence, conclusions.headline(findings))
        yield Slide(title, others, paragraph(conclusions.basis(findings)))
        return
    topics = topics_of(findings)[:FIRST_ROWS]
    yield from _worth(findings, topics)
    if findings.sampled.any():
        yield from list(_effects(findings, topics))[: EFFECTS_SHOWN - bool(findings.whole.own_model)]
        yield _ranges(findings, topics)
    yield from _sets(findings)
    yield _how_sure(findings)


def _of_the_model(findings: Findings) -> Slide:
    standing, scores, *others = opening(findings)
    amiss = [each for each in checks(findings) if each.is_amiss]
    points = [scores, *(each.facts[0] for each in amiss)][: MOST_POINTS - 1]
    notes = paragraph([*others, *(fact for each in amiss for fact in each.facts)])
    assert isinstance(standing, OwnStanding)
    title, grounds = verdict_and_grounds(standing)
    return Slide(title, [grounds, *map(sentence, points)], notes)


def _how_sure(findings: Findings) -> Slide:
    score = conclusions.best_score(findings)
    warned = [*doubts(findings.evidence.about), *conclusions.cautions(findings)]
    points = [conclusions.held_out(findings), conclusions.good_models(findings), *warned[:MOST_POINTS]]
    notes = paragraph([*conclusions.basis(findings), *warned[MOST_POINTS:]])
    title, guess = score_and_guess(score)
    return Slide(title, [guess, *map(sentence, points), first_screen.LIMITS], notes)


def _worth(findings: Findings, topics: list[TopicFinding]) -> Iterator[Slide]:
    if (answer := leading_topics(findings)) is None:
        return
    worths = [each.worth for each in topics]
    series = {
        say.LOST: [max(each.estimate.value, 0) if each.estimate else None for each in worths],
        say.ALONE: [each.alone.value if each.alone else None for each in worths],
    }
    plot = Plot("bars", [each.name for each in worths], series, say.shares_of(findings.evidence.metric.whole))
    asked = [sentence(each) for each in probed_scores(findings.evidence.about)][:1]
    points = [*asked, *map(worth_in_a_line, worths[: MOST_POINTS - 2 * len(asked)]), say.needed_from(findings.epsilon)]
    members = (first_screen.made_of(each.name, each.subject) for each in worths)
    yield Slide(sentence(answer), points, paragraph([say.ON_WORTH, *worths, *members]), plot)


def _effects(findings: Findings, topics: list[TopicFinding]) -> Iterator[Slide]:
    about = findings.evidence.about
    for column in (leading_column(findings, each) for each in topics):
        effect, found = findings.effect(column), findings.effects.get(column.features[0])
        if not (effect and found and effect.courses) or effect.direction in ("disputed", "depends"):
            continue
        if (curve := found.main).levels is None:
            continue
        shown, axis = points_shown(curve), curve.axis
        mean = findings.evidence.outcome_means[findings.evidence.effect_outputs.index(curve.output)]
        series = {say.MODEL: curve.levels[shown].tolist(), say.OBSERVED: (curve.observed[shown] + mean).tolist()}
        is_scale = is_line(curve) and axis.kind == "number"
        labels = [axis.values[k] if is_scale else about.label(column.name, axis.labels[k]) for k in shown]
        kind: PlotKind = "curve" if is_scale else "line" if is_line(curve) else "columns"
        plot = Plot(kind, labels, series, outcome_words(effect.outcome), column.name, effect.outcome.is_chance)
        title, *points = step_by_step(effect)
        yield Slide(title, points, say.ON_EFFECTS, plot)


def _ranges(findings: Findings, topics: list[TopicFinding]) -> Slide:
    ends = np.array([(each.finding.lower, each.finding.median, each.finding.upper) for each in topics])
    series = dict(zip((say.LEAST, say.BELOW, say.ABOVE), np.diff(ends, prepend=0).T.tolist(), strict=True))
    plot = Plot("ranges", [each.worth.name for each in topics], series, first_screen.RELIANCE)
    first, pair = topics[0].finding.reliance, rivals(findings)
    assert first
    points = [conclusions.good_models(findings), *([rival_reliance(findings, pair)] if pair else [])]
    notes = paragraph([say.ON_RANGES, *(each.finding.reliance for each in topics)])
    return Slide(say.range_title(topics[0].worth.name, first), list(map(sentence, points)), notes, plot)


def _sets(findings: Findings) -> Iterator[Slide]:
    if (sets := findings.all_sets) and (fact := droppable(findings)).subject:
        steps = [*sets.by_size[:-1][: MOST_SIZES - 1], sets.by_size[-1]]
        labels, series = [str(len(it.features)) for it in steps], {say.GIVEN_UP: [max(it.fit.gap, 0) for it in steps]}
        plot = Plot("columns", labels, series, say.shares_of(findings.evidence.metric.whole), say.COLUMNS_KEPT)
        title, *points = what_can_go(fact, MOST_NAMES if len("".join(fact.subject)) > ROOM_FOR_NAMES else None)
        yield Slide(title, points, paragraph([say.ON_SETS, fact]), plot)
