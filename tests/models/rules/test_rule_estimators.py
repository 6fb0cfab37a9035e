import json
from functools import cache
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from mamcr_core.errors import InputError
from mamcr_core.models.rules.estimators import CbaClassifier, CorelsClassifier

REFERENCE = Path(__file__).parents[2] / "reference"
CORELS, CBA = (json.loads((REFERENCE / f"{name}.json").read_text()) for name in ("corels", "cba"))


def recorded_table(recorded, run):
    dataset = recorded["datasets"][run["dataset"]]
    table = pd.read_csv(REFERENCE / dataset["file"])
    return table.drop(columns=dataset["target"]), table[dataset["target"]]


@pytest.mark.parametrize("run", CORELS["runs"], ids=lambda run: f"{run['dataset']}-{run['c']}-{run['max_card']}")
def test_corels_certifies_the_recorded_optimum(run):
    X, y = recorded_table(CORELS, run)
    model = CorelsClassifier(penalty=run["c"], max_length=run["max_card"]).fit(X, y)
    assert model.certified_
    assert model.n_antecedents_ == run["n_antecedents"]
    assert model.objective_ == pytest.approx(run["objective"], abs=1e-9)
    assert 1 - model.score(X, y) + run["c"] * (len(model.rules_) - 1) == pytest.approx(run["objective"], abs=1e-9)


def brute_force(X, y, penalty, max_length):
    """The best objective of all lists, with no bound: on any set of rows, stop or try every next rule."""
    literals = [frozenset(np.flatnonzero(column == value).tolist()) for column in X.T for value in (0, 1)]
    antecedents = {frozenset.intersection(*c) for k in range(1, max_length + 1) for c in combinations(literals, k)}
    positive = frozenset(np.flatnonzero(y).tolist())

    def errors(rows):
        return min(len(rows & positive), len(rows - positive)) / len(y)

    @cache
    def best(rows):
        return min([errors(rows), *(penalty + errors(rows & a) + best(rows - a) for a in antecedents if rows & a)])

    return best(frozenset(range(len(y))))


@pytest.mark.parametrize("seed", range(60))
def test_corels_equals_brute_force(seed):
    rng = np.random.default_rng(seed)
    columns, max_length = [(6, 1), (3, 2), (3, 3), (4, 2)][seed % 4]
    X = (rng.random((rng.integers(10, 150), columns)) < rng.uniform(0.15, 0.85, columns)).astype(int)
    y = rng.random(len(X)) < rng.beta(0.5, 0.5, 2**columns)[X @ 2 ** np.arange(columns)]
    y[:2] = False, True
    penalty = rng.choice([0, 0.002, 0.01, 0.03, 1 / len(y)])
    model = CorelsClassifier(penalty=penalty, max_length=max_length, min_support=0).fit(X, y)
    assert model.certified_
    assert model.objective_ == pytest.approx(brute_force(X, y, penalty, max_length), abs=1e-12)


@pytest.mark.parametrize("max_nodes", [1, 300, 5000])
def test_a_search_cut_short_is_repeatable_and_not_certified(max_nodes):
    X, y = recorded_table(CORELS, CORELS["runs"][5])
    first, second = (CorelsClassifier(penalty=0.001, max_nodes=max_nodes).fit(X, y) for _ in range(2))
    assert first.certified_ is False
    assert first.rules_ == second.rules_
    assert CORELS["runs"][5]["objective"] - 1e-9 <= first.objective_ <= y.mean() + 1e-9


def test_a_list_with_only_the_default_rule_predicts_the_majority():
    model = CorelsClassifier(penalty=0.9).fit([[0], [1], [1]], ["no", "yes", "yes"])
    assert model.predict([[0], [1]]).tolist() == ["yes", "yes"]


@pytest.mark.parametrize("run", CBA["runs"], ids=lambda run: f"{run['dataset']}-{run['support']}-{run['maxlen']}")
def test_cba_matches_the_recorded_run(run):
    X, y = recorded_table(CBA, run)
    model = CbaClassifier(
        min_support=run["support"],
        min_confidence=run["confidence"],
        max_length=run["maxlen"] - 1,
        categorical=range(X.shape[1]),
    ).fit(X, y)
    *rules, default = model.rules_
    assert (model.n_mined_, len(rules), str(default["class"])) == (run["n_mined"], run["n_rules"], run["default_class"])
    assert model.score(X, y) == pytest.approx(run["accuracy"], abs=1e-9)
    for measure in ("support", "confidence"):
        assert [rule[measure] for rule in rules] == pytest.approx([rule[measure] for rule in run["rules"]], abs=1e-9)
    if run["same_list_over_5_hash_seeds"]:
        expected = [({f"{name} is “{value}”" for name, value in r["if"].items()}, r["then"]) for r in run["rules"]]
        assert [(set(rule["conditions"]), str(rule["class"])) for rule in rules] == expected


def test_cba_on_three_classes_worked_by_hand():
    X = pd.DataFrame({"colour": ["red"] * 4 + ["green"] * 3 + ["blue"] * 3})
    model = CbaClassifier(categorical=[0]).fit(X, list("aaab" + "bbb" + "ccb"))
    # After green (3 of 3) and red (3 of 4), a rule for blue would make no fewer errors than the default.
    assert [(rule["conditions"], rule["class"], rule["captured"]) for rule in model.rules_] == [
        (["colour is “green”"], 1, 3),
        (["colour is “red”"], 0, 4),
        ([], 2, 3),
    ]
    assert [model.rules_[1][m] for m in ("support", "confidence", "lift")] == pytest.approx([0.3, 0.75, 2.5])
    assert model.predict(pd.DataFrame({"colour": ["red", "mauve"]})).tolist() == ["a", "c"]


def test_support_threshold_is_included_despite_rounding():
    X, y = np.repeat([1, 0], [7, 93])[:, None], np.repeat([1, 0], [7, 93])
    assert CbaClassifier(min_support=0.07).fit(X, y).n_mined_ == 3
    assert CorelsClassifier(min_support=0.07).fit(X, y).n_antecedents_ == 2


def test_categories_may_be_blank_or_change_their_number_type():
    model = CorelsClassifier(categorical=[0]).fit(np.tile([1, 2, np.nan], 9)[:, None], np.tile([0, 1, 1], 9))
    assert model.predict(np.array([[1], [2]])).tolist() == [0, 1]
    assert model.predict([[np.nan]]).tolist() == [1]


def test_bad_settings_and_oversized_mining_are_refused():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(60, 100)), np.arange(60) % 2
    with pytest.raises(ValueError, match="penalty"):
        CorelsClassifier(penalty=-1).fit(X, y)
    with pytest.raises(InputError, match="too many rules"):
        CbaClassifier(max_length=4, max_conditions=None).fit(X, y)


@parametrize_with_checks([CorelsClassifier(max_nodes=50_000), CbaClassifier(max_length=2)])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", [CorelsClassifier, CbaClassifier])
def test_outside_an_audit_a_cut_in_a_tail_is_exact(estimator):
    gain = np.arange(1000.0)[:, None]
    assert estimator().fit(gain, gain[:, 0] >= 950).score(gain, gain[:, 0] >= 950) == 1
