"""What an explainer is, and the model that it is given, with the passes that several explainers share."""

from collections.abc import Callable
from dataclasses import dataclass, field
from operator import attrgetter

import numpy as np

from mamcr_core.evaluation.metrics import Metric, weighted_mean
from mamcr_core.evaluation.rows import Examples
from mamcr_core.explainers.draws import Draws
from mamcr_core.memo import Memoising
from mamcr_core.models.base import ModelClass, Recipe
from mamcr_core.models.fitted import Model


@dataclass(eq=False)
class Subject(Memoising):
    """A fitted model to explain."""

    model: Model
    model_class: ModelClass
    recipe: Recipe
    training: Examples  # the rows that this model was fitted on
    draws: Draws
    metric: Metric
    known_scores: dict[bytes, float] = field(default_factory=dict)  # of other recipes on the same rows, by their key

    @property
    def held_out(self) -> Examples:
        return self.draws.rows

    @property
    def is_regression(self) -> bool:
        return self.held_out.task == "regression"

    @property
    def predicted(self) -> np.ndarray:
        """Gives the model's predictions for the held-out rows."""
        return self.memoised("predicted", self.model.predict, self.held_out)

    @property
    def swapped(self) -> np.ndarray:
        """Gives its predictions for the perturbed rows of `draws.swaps`. Dalex and Skater share them."""
        return self.memoised("swapped", self.model.predict_swapped, self.held_out, self.draws.swaps)

    @property
    def coalition_means(self) -> np.ndarray:
        """Gives its mean prediction under each coalition of `draws.coalitions`. SHAP and SAGE share them."""
        return self.memoised("coalitions", self.model.predict_coalitions, self.draws.coalitions)

    def mean_losses(self, loss: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """Gives the mean of `loss(target, predicted)` on the rows as they are, and with each feature shuffled."""
        rows, swaps = self.held_out, self.draws.swaps
        before = weighted_mean(loss(rows.target, self.predicted), rows.weights)
        return before, swaps.means(loss(rows.target.take(swaps.rows), self.swapped))


@dataclass(frozen=True, eq=False)
class Moments:
    """The second moments of each feature's term in a model that was moved from a fit.

    The fit stands in for the truth. Each explainer's rough formula reads these.
    """

    variance: np.ndarray
    with_model: np.ndarray  # its covariance with the model's logit
    with_fit: np.ndarray  # its covariance with the fit's logit
    with_error: np.ndarray  # its covariance with what the move adds to the prediction
    worth: np.ndarray  # what the model would lose by being fitted again without it
    model_variance: np.ndarray
    model_with_fit: np.ndarray
    curvature: float  # of the loss
    noise: float | None  # for a quantity, the fit's mean squared error

    @property
    def spread(self) -> np.ndarray:
        """Gives each term's standard deviation, which is kept just above 0 so that it has a slope."""
        return np.sqrt(self.variance.clip(0) + 1e-5 * self.model_variance)

    @property
    def loss_when_shuffled(self) -> np.ndarray:
        """Gives the rise in the log loss, or in the root of the squared error, when a term is shuffled.

        To second order the loss rises by curvature × Var(term) - Cov(term, error).
        """
        rise = self.curvature * self.variance - self.with_error
        return rise if self.noise is None else np.sqrt((self.noise + 2 * rise).clip(0)) - self.noise**0.5


Method = Callable[..., np.ndarray | None]  # of a subject, and of its explainer's options as keywords


@dataclass(frozen=True)
class Explainer:
    """A way to measure reliance. Its methods give one importance a feature, or None where they do not apply."""

    name: str
    label: str
    question: str
    native: Method
    library: Method | None = None  # None where both engines use the native method
    package: str | None = None  # the module that `library` imports
    distribution: str | None = None  # the name under which that is installed, where it differs
    options: tuple[str, ...] = ()  # the settings that its methods take
    only_for: str = ""  # the models that it applies to, in words, where that is not all
    roughly: Callable[[Moments], np.ndarray] = attrgetter("spread")  # in proportion, to steer the search for ends
