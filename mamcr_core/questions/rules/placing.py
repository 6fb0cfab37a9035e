"""Where the rule charts put things: rules in clusters, conditions in order, and rules between their conditions."""

from collections.abc import Mapping, Sequence
from math import ceil

import numpy as np

from mamcr_core.facts.rules import ListedRule, RuleTest
from mamcr_core.questions.rules.answer import uses_of_tests

Point = Sequence[float]

MOST_GROUPS = 20


def clusters(rules: list[ListedRule]) -> list[list[ListedRule]]:
    """Groups rules by Ward's method, on the conditions that they share and on their lift for each class."""
    if len(rules) <= MOST_GROUPS:
        return [[rule] for rule in rules]
    from scipy.cluster.hierarchy import cut_tree, linkage

    conditions = _incidence(rules, list(uses_of_tests(rules)))
    codes = np.unique([rule.code for rule in rules])
    lifts = np.array([rule.lift * (codes == rule.code) for rule in rules])
    points = np.hstack([conditions / np.linalg.norm(conditions, axis=1, keepdims=True), lifts / lifts.max()])
    cluster = cut_tree(linkage(points, "ward"), MOST_GROUPS).ravel()
    return [[rules[i] for i in np.flatnonzero(cluster == k)] for k in range(MOST_GROUPS)]


def like_beside_like(rules: Sequence[ListedRule], conditions: list[RuleTest]) -> list[RuleTest]:
    """Orders conditions so that those which point to the same classes, or meet in rules, are neighbours."""
    if len(conditions) < 3:
        return conditions
    from scipy.cluster.hierarchy import leaves_list, linkage

    incidence = _incidence(rules, conditions).T
    labels = np.array([rule.code for rule in rules])
    parts = incidence, incidence @ (labels[:, None] == np.unique(labels))
    points = np.hstack([part / np.linalg.norm(part, axis=1, keepdims=True) for part in parts])
    return [conditions[i] for i in leaves_list(linkage(points, "average", optimal_ordering=True))]


def rule_points(rules: Sequence[ListedRule], places: Mapping[RuleTest, Point], per_side: int) -> list[list[float]]:
    """Gives each rule's (x, y): its own cell of a grid, as near as may be to the middle of its conditions."""
    from scipy.optimize import linear_sum_assignment
    from scipy.spatial.distance import cdist

    centre = [(0.5, (per_side - 1) / 2)]
    middles = np.array([np.mean([places[c] for c in rule.tests if c in places] or centre, 0) for rule in rules])
    wanted = np.column_stack([0.2 + 0.6 * middles[:, 0], (middles[:, 1] + 0.5) / per_side])
    across = max(9, ceil((2 * len(rules)) ** 0.5))
    steps = (np.arange(across) + 0.5) / across
    cells = np.array([(0.08 + 0.84 * x, y) for x in steps for y in steps])
    chosen = cells[linear_sum_assignment(cdist(wanted, cells, "sqeuclidean"))[1]]
    return (chosen * [1, per_side] - [0, 0.5]).round(3).tolist()


def _incidence(rules: Sequence[ListedRule], conditions: Sequence[RuleTest]) -> np.ndarray:
    """Marks which conditions each rule has, as (rules, conditions)."""
    return np.array([[condition in rule.tests for condition in conditions] for rule in rules], float)
