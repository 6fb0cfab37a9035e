"""Where the rule charts put things: rules in clusters, conditions in order, and rules between their conditions."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import ceil
from statistics import fmean

import numpy as np
from msgspec.structs import asdict

from mamcr_core.models.description import Rule

Point = Sequence[float]

MOST_GROUPS = 20


class NumberedRule(Rule, frozen=True):
    number: int  # its place in its list, from 1


def numbered(rules: Sequence[Rule]) -> list[NumberedRule]:
    return [NumberedRule(**asdict(rule), number=number) for number, rule in enumerate(rules, 1) if rule.conditions]


def condition_uses(rules: Sequence[NumberedRule]) -> Counter[str]:
    return Counter(condition for rule in rules for condition in rule.conditions)


def mean_of(rules: Sequence[NumberedRule], measure: str) -> float:
    return fmean(getattr(rule, measure) for rule in rules)


def clusters(rules: list[NumberedRule], n_classes: int) -> list[list[NumberedRule]]:
    """Ward's clusters of rules, by the conditions that they share and by their lift for each class."""
    if len(rules) <= MOST_GROUPS:
        return [[rule] for rule in rules]
    from scipy.cluster.hierarchy import cut_tree, linkage

    conditions = _incidence(rules, list(condition_uses(rules)))
    lifts = np.array([rule.lift * (np.arange(n_classes) == rule.predicts) for rule in rules])
    points = np.hstack([conditions / np.linalg.norm(conditions, axis=1, keepdims=True), lifts / lifts.max()])
    cluster = cut_tree(linkage(points, "ward"), MOST_GROUPS).ravel()
    return [[rules[i] for i in np.flatnonzero(cluster == k)] for k in range(MOST_GROUPS)]


def like_beside_like(rules: Sequence[NumberedRule], conditions: list[str]) -> list[str]:
    """Conditions that point to the same classes, and then those that meet in rules, become neighbours."""
    if len(conditions) < 3:
        return conditions
    from scipy.cluster.hierarchy import leaves_list, linkage

    incidence = _incidence(rules, conditions).T
    labels = np.array([rule.predicts for rule in rules])
    parts = incidence, incidence @ (labels[:, None] == np.unique(labels))
    points = np.hstack([part / np.linalg.norm(part, axis=1, keepdims=True) for part in parts])
    return [conditions[i] for i in leaves_list(linkage(points, "average", optimal_ordering=True))]


def rule_points(rules: Sequence[NumberedRule], places: Mapping[str, Point], per_side: int) -> list[list[float]]:
    """Each rule gets its own cell of a grid, as near as may be to the middle of its conditions."""
    from scipy.optimize import linear_sum_assignment
    from scipy.spatial.distance import cdist

    centre = [(0.5, (per_side - 1) / 2)]
    middles = np.array([np.mean([places[c] for c in rule.conditions if c in places] or centre, 0) for rule in rules])
    wanted = np.column_stack([0.2 + 0.6 * middles[:, 0], (middles[:, 1] + 0.5) / per_side])
    across = max(9, ceil((2 * len(rules)) ** 0.5))
    steps = (np.arange(across) + 0.5) / across
    cells = np.array([(0.08 + 0.84 * x, y) for x in steps for y in steps])
    chosen = cells[linear_sum_assignment(cdist(wanted, cells, "sqeuclidean"))[1]]
    return (chosen * [1, per_side] - [0, 0.5]).round(3).tolist()


def _incidence(rules: Sequence[NumberedRule], conditions: Sequence[str]) -> np.ndarray:
    return np.array([[condition in rule.conditions for condition in conditions] for rule in rules], float)
