"""The stage that divides the features into topics, and fits each topic's absence and each topic alone."""

from dataclasses import replace

import numpy as np

from mamcr_core.facts.thresholds import IDLE_TOPIC, LEADING_TOPICS
from mamcr_core.findings.evidence import Topic
from mamcr_core.rashomon.topics import find_topics
from mamcr_core.run.stage import Run


def with_topics(run: Run) -> Run:
    """Adds the topics to the evidence, and the cost of each to its costs."""
    problem, topics = run.problem, _topics(run)
    every, known = set(range(problem.n_features)), run.evidence.cost_of
    new = [each.key for each in topics if each.key not in known]
    costs = (*run.evidence.costs, *run.table.costs(new, in_every_split=True))
    gaps = {cost.without: cost.gap for cost in costs}
    by_cost = sorted(topics, key=lambda each: -gaps[each.key])
    leading = {*topics[:LEADING_TOPICS], *by_cost[:LEADING_TOPICS]}
    tried = [each for each in topics if each.name or each.is_rest or each in leading]
    others = {each: tuple(sorted(every - {*each.features})) for each in tried if len(topics) > 1}
    # Every row judges a topic alone once. A small table's further splits would only judge the same rows again.
    is_once = problem.n_splits == len(problem.plan.cv_repeat(0))
    alone = dict(zip(others, run.table.costs(others.values(), in_every_split=is_once), strict=True))
    return run.knowing(costs=costs, topics=tuple(replace(each, alone=alone.get(each)) for each in topics))


def _topics(run: Run) -> list[Topic]:
    """Gives the user's topics and those that are found, the most telling first. Idle ones become the rest."""
    evidence = run.evidence
    # A column that is left out, as an answer to a probe may have it, only leaves its topic.
    used = {name: [it for it in each if it in evidence.features] for name, each in run.settings.topics.items()}
    named = {name: evidence.positions(columns) for name, columns in used.items() if columns}
    taken = tuple(sorted(j for features in named.values() for j in features))
    ((found, alone),) = run.workers(find_topics, [(evidence.groups, taken)], lambda _: 0.0)
    strengths, singles = np.array(alone), [evidence.cost_of[j,] for j in range(len(alone))]
    merits = strengths / max(strengths.max(), 1e-300) + [max(each.low, 0) for each in singles]

    def topic(features: list[int] | tuple[int, ...], name: str = "", *, is_rest: bool = False) -> Topic:
        return Topic(tuple(sorted(features, key=lambda j: -merits[j])), name, is_rest)

    idle = [each for each in found if all(merits[j] < IDLE_TOPIC and singles[j].low <= 0 for j in each)]
    topics = [*(topic(each, name) for name, each in named.items()), *(topic(it) for it in found if it not in idle)]
    if len(idle) > 1 and any(len(each.features) > 1 for each in topics):
        rest = [topic([j for each in idle for j in each], is_rest=True)]
    else:
        topics, rest = [*topics, *map(topic, idle)], []
    return [*sorted(topics, key=lambda each: -merits[each.features[0]]), *rest]
