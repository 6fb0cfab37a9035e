"""CORELS and CBA as scikit-learn classifiers. docs/rule-lists.md explains their parameters."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, Self

import msgspec
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.preprocessing import OrdinalEncoder
from sklearn.utils import Tags, check_array, check_scalar
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from mamcr_core.data.dataset import Feature
from mamcr_core.errors import InputError
from mamcr_core.models.rules.binning import Training
from mamcr_core.models.rules.learners import learn_cba, learn_corels
from mamcr_core.models.rules.rule_list import RuleList

# parameter: (type, lowest, highest)
LIMITS = {
    "penalty": (Real, 0, 1),
    "min_support": (Real, 0, 1),
    "min_confidence": (Real, 0, 1),
    "max_length": (Integral, 1, None),
    "max_nodes": (Integral, 1, None),
    "bins": (Integral, 2, None),
    "max_conditions": (Integral, 2, None),
}


class _RuleListClassifier(ClassifierMixin, BaseEstimator, ABC):
    """Checks the settings and the data, and codes the categories, for either learner."""

    categorical: Sequence[int]

    @abstractmethod
    def _learn(self, training: Training, settings: dict[str, Any]) -> RuleList: ...

    def fit(self, X: Any, y: Any) -> Self:
        """Learns the list from a table of numbers, blanks and the `categorical` columns."""
        settings = {name: value for name, value in self.get_params().items() if name in LIMITS}
        for name, value in settings.items():
            kind, lowest, highest = LIMITS[name]
            if (name, value) != ("max_conditions", None):
                check_scalar(value, name, kind, min_val=lowest, max_val=highest)
        X, y = validate_data(self, X, y, dtype=None, ensure_all_finite=False)
        check_classification_targets(y)
        self.classes_, target = np.unique(y, return_inverse=True)

        self._encoders = {
            j: OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1).fit(X[:, [j]])
            for j in np.arange(X.shape[1])[list(self.categorical)]
        }
        names = getattr(self, "feature_names_in_", [f"x{j}" for j in range(X.shape[1])])
        levels = {j: tuple(map(str, encoder.categories_[0])) for j, encoder in self._encoders.items()}
        features = tuple(Feature(name, levels.get(j, ())) for j, name in enumerate(names))
        self.rule_list_ = self._learn(Training(self._values(X), target, len(self.classes_), features), settings)
        self.rules_ = msgspec.to_builtins(list(self.rule_list_.describe().rules))
        return self

    def apply(self, X: Any) -> np.ndarray:
        """Gives for each row the position in `rules_` of the rule that fires."""
        check_is_fitted(self)
        X = validate_data(self, X, dtype=None, ensure_all_finite=False, reset=False)
        return self.rule_list_.fired_by(self._values(X))

    def predict(self, X: Any) -> np.ndarray:
        """Gives for each row the class of the rule that fires."""
        fired = self.apply(X)
        return self.classes_[self.rule_list_.labels[fired]]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Gives for each row the smoothed class shares of the rule that fires, as (rows, classes)."""
        fired = self.apply(X)
        return self.rule_list_.probabilities[fired]

    def _values(self, X: np.ndarray) -> np.ndarray:
        columns = [self._codes(X, j) if j in self._encoders else X[:, [j]].astype(float) for j in range(X.shape[1])]
        return check_array(np.hstack(columns), ensure_all_finite="allow-nan")

    def _codes(self, X: np.ndarray, column: int) -> np.ndarray:
        encoder = self._encoders[column]
        # The encoder lists a blank as the last level, but passes it through.
        return np.nan_to_num(encoder.transform(X[:, [column]]), nan=len(encoder.categories_[0]) - 1)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class CorelsClassifier(_RuleListClassifier):
    """The rule list that minimises the error rate plus `penalty` for each rule. For two classes.

    After `fit`: `rules_`, `objective_`, `n_antecedents_`, and `certified_`, which says whether the search proved that
    no list of those antecedents is better, or stopped at `max_nodes`.
    """

    def __init__(
        self,
        *,
        penalty: float = 0.01,
        max_length: int = 2,
        min_support: float = 0.01,
        max_nodes: int = 20_000_000,
        bins: int = 4,
        max_conditions: int | None = 128,
        categorical: Sequence[int] = (),
    ) -> None:
        self.penalty = penalty
        self.max_length = max_length
        self.min_support = min_support
        self.max_nodes = max_nodes
        self.bins = bins
        self.max_conditions = max_conditions
        self.categorical = categorical

    def _learn(self, training: Training, settings: dict[str, Any]) -> RuleList:
        if training.n_classes > 2:
            raise InputError("Only binary classification is supported. For more classes, use CbaClassifier.")
        rule_list, self.n_antecedents_ = learn_corels(training, **settings)
        error_rate = 1 - rule_list.captured.max(1).sum() / len(training.target)
        self.objective_ = float(error_rate + self.penalty * (len(rule_list.labels) - 1))
        self.certified_ = rule_list.certified
        return rule_list

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class CbaClassifier(_RuleListClassifier):
    """Classification based on associations: class association rules, pruned by M1.

    After `fit`: `rules_`, and `n_mined_`, the number of rules before pruning.
    """

    def __init__(
        self,
        *,
        min_support: float = 0.01,
        min_confidence: float = 0.5,
        max_length: int = 3,
        bins: int = 4,
        max_conditions: int | None = 128,
        categorical: Sequence[int] = (),
    ) -> None:
        self.min_support = min_support
        self.min_confidence = min_confidence
        self.max_length = max_length
        self.bins = bins
        self.max_conditions = max_conditions
        self.categorical = categorical

    def _learn(self, training: Training, settings: dict[str, Any]) -> RuleList:
        rule_list, self.n_mined_ = learn_cba(training, **settings)
        return rule_list
