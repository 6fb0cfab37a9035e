"""CORELS and CBA from training rows to a rule list. The estimators and the model classes both call these."""

import numpy as np

from mamcr_core.models.rules.binning import Training, candidate_conditions
from mamcr_core.models.rules.bits import bit_table
from mamcr_core.models.rules.conditions import combinable, matches
from mamcr_core.models.rules.mining import mine, rows_needed
from mamcr_core.models.rules.pruning import prune, ranked_rules
from mamcr_core.models.rules.rule_list import RuleList
from mamcr_core.models.rules.search import equivalence_table, search


def learn_corels(
    training: Training,
    *,
    penalty: float,
    max_length: int,
    min_support: float,
    max_nodes: int,
    bins: int,
    max_conditions: int | None,
) -> tuple[RuleList, int]:
    """Gives the list that minimises error rate + penalty × rules, and how many antecedents it was chosen from.

    The antecedents are the conjunctions that match between `min_support` and 1 - `min_support` of the rows.
    """
    rows = len(training.target)
    conditions = candidate_conditions(training, bins=bins, most=max_conditions, unequal=True)
    table = equivalence_table(matches(conditions, training.values), training.target)
    fewest = rows_needed(min_support, rows)
    mined, counts = mine(table, combinable(conditions), max_length=max_length, fewest_rows=fewest, in_one_group=False)
    antecedents = mined[counts.sum(1) <= rows - fewest]

    # The padding, -1, picks this last column of all rows.
    words = np.column_stack([table.words, table.everyone])
    matched = words.take(antecedents[:, 0], axis=1)
    for place in antecedents.T[1:]:
        matched &= words.take(place, axis=1)
    found = search(table._replace(words=matched), price=float(penalty * rows), max_nodes=max_nodes)
    rule_list = RuleList.learnt(training, conditions, antecedents[found.antecedents], certified=found.certified)
    return rule_list, len(antecedents)


def learn_cba(
    training: Training,
    *,
    min_support: float,
    min_confidence: float,
    max_length: int,
    bins: int,
    max_conditions: int | None,
) -> tuple[RuleList, int]:
    """Mines class association rules, ranks them and prunes them. Gives the list, and how many rules were mined."""
    conditions = candidate_conditions(training, bins=bins, most=max_conditions, unequal=False)
    table = bit_table(matches(conditions, training.values), training.target, training.n_classes)
    fewest = rows_needed(min_support, len(training.target))
    mined, counts = mine(table, combinable(conditions), max_length=max_length, fewest_rows=fewest, in_one_group=True)
    ranked, labels = ranked_rules(counts, fewest_rows=fewest, min_confidence=min_confidence)
    kept = prune(table, mined[ranked], labels)
    kept = kept[mined[ranked[kept], 0] >= 0]  # a rule with no condition is the default rule
    chosen = ranked[kept]
    return RuleList.learnt(training, conditions, mined[chosen], mined=(labels[kept], counts[chosen])), len(ranked)
