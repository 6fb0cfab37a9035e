"""How an audit goes about its work: in our way, or by the paper's literal recipe."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from mamcr_core.catalogue.splitting import AS_IN_THE_PAPER
from mamcr_core.catalogue.table import weights_unused
from mamcr_core.data.choices import ROLE_OPTIONS
from mamcr_core.data.dataset import Dataset
from mamcr_core.errors import InputError
from mamcr_core.findings.lens import Lens
from mamcr_core.notices import Notice
from mamcr_core.rashomon.fit import Fit
from mamcr_core.rashomon.sampling import PaperSampler, Sampler
from mamcr_core.run.planning import Unit, choose_unit


class Procedure:
    """Our way to audit. A subclass overrides whatever a preset does otherwise."""

    epsilon = Lens.epsilon
    sampler = Sampler()
    searches = True  # for flaws in the score, for what is needed, for sets and for the ends of the ranges
    fixed: Mapping[str, Any] = {}  # settings that it overrules
    refused_roles: tuple[str, ...] = ()

    def accepted(self, dataset: Dataset) -> Dataset:
        """Gives the data set as this procedure uses it, or raises `InputError`."""
        return dataset

    def unit(self, dataset: Dataset, split_by: str | None) -> Unit:
        return choose_unit(dataset, split_by)

    def has_skill(self, reference: Fit, beyond_luck: bool) -> bool:
        """Tells whether the reference model is good enough for the audit to go on."""
        return beyond_luck


class PaperProcedure(Procedure):
    """The paper's literal recipe."""

    epsilon = 0.10
    sampler = PaperSampler()
    searches = False
    fixed: Mapping[str, Any] = {
        "model_classes": ("logistic",),
        "metric": "accuracy",
        "split_by": "row",
        "splits": 1,
        "groups": (),
        "topics": {},
        "protected": (),
    }
    refused_roles = tuple(ROLE_OPTIONS)

    def accepted(self, dataset: Dataset) -> Dataset:
        if dataset.task == "regression":
            raise InputError("The paper preset scores by accuracy, so it needs a target with classes.")
        if not dataset.weights:
            return dataset
        unused = Notice(weights_unused(dataset.weights.name), columns=(dataset.weights.name,))
        return replace(dataset, weights=None, notices=(*dataset.notices, unused))

    def unit(self, dataset: Dataset, split_by: str | None) -> Unit:
        return Unit("row", None, AS_IN_THE_PAPER)

    def has_skill(self, reference: Fit, beyond_luck: bool) -> bool:
        return reference.beats_baseline


PROCEDURES = {None: Procedure(), "paper": PaperProcedure()}  # by preset
