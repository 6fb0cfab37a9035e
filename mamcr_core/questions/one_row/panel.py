"""The sampled good models, each with its cut-off, as they decide on any rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mamcr_core.catalogue import one_row as say
from mamcr_core.errors import Cancelled, InputError
from mamcr_core.evaluation.decisions import DecisionRule
from mamcr_core.evaluation.rows import Rows
from mamcr_core.findings.view import Findings
from mamcr_core.models import stored
from mamcr_core.models.fitted import Model
from mamcr_core.questions.one_row.evidence import LISTS, Lists, Voter
from mamcr_core.rashomon.fit import Fit
from mamcr_core.rashomon.problem import Problem
from mamcr_core.run.execution.control import Control, Progress
from mamcr_core.threads import one_thread

ROWS_AT_ONCE = 20_000


def good_voters(findings: Findings, lists: Lists) -> list[Voter]:
    """Picks the voters that are good models at this ε."""
    members, position = findings.members_of(findings.whole.models), findings.whole.position
    return [each for each in lists.voters if members[position[each.model]]]


@dataclass(frozen=True, eq=False)
class Panel:
    """The good models with their cut-offs. Each is the very fit that `Audit.model` gives."""

    findings: Findings
    problem: Problem | None
    rule: DecisionRule
    fits: Sequence[Fit]
    cutoffs: np.ndarray

    @classmethod
    def of(cls, findings: Findings, problem: Problem | None) -> "Panel":
        """Gathers the good models that were kept or can be fitted again, and raises `InputError` if there is none."""
        evidence, lists = findings.whole, findings.measured(LISTS)
        if not evidence.has_skill:
            raise InputError("No model beats guessing, so there are no decisions to compare.")
        if lists is None or evidence.rule is None:
            raise InputError("The good models' lists are not in this audit. Audit the table again.")
        voters = (
            (evidence.models.records[evidence.position[each.model]], each.cutoff)
            for each in good_voters(findings, lists)
        )
        usable = [(fit, cutoff) for fit, cutoff in voters if fit.stored or problem]
        if not usable:
            raise InputError("No sampled model is good at this ε, or the saved audit did not keep any.")
        return cls(findings, problem, evidence.rule, [fit for fit, _ in usable], np.array([each for _, each in usable]))

    def models(self, label: str = "", control: Control | None = None) -> Iterator[Model]:
        """Gives each fitted model in turn and reports progress. Raises `Cancelled` once `control.cancel` is set."""
        control = control or Control()
        for done, fit in enumerate(self.fits):
            control.on_progress(Progress(label, done / len(self.fits)))
            if control.cancel.is_set():
                raise Cancelled
            yield self.model(fit)

    @property
    def best(self) -> int:
        """Gives the position of the best model among the fits."""
        return next((place for place, fit in enumerate(self.fits) if fit.origin == "reference"), 0)

    def model(self, fit: Fit) -> Model:
        """Gives the fitted model of one of the fits."""
        return self.findings.whole.memoised(("model", fit.name), self._model, fit)

    def _model(self, fit: Fit) -> Model:
        if fit.stored:
            return stored.from_bytes(fit.stored, self.findings.whole.encoder_of(fit.recipe))
        assert self.problem
        return self.problem.fit(fit.recipe.in_fold(fit.recipe.fold))

    def margins(self, values: np.ndarray, control: Control | None = None) -> np.ndarray:
        """Gives how far each row lies past each model's cut-off, as (models, rows). From 0 up, it is selected."""
        found = np.empty((len(self.fits), len(values)), np.float32)
        encoder = self.findings.whole.encoder_of(self.fits[0].recipe)
        with one_thread():
            for start in range(0, len(values), ROWS_AT_ONCE):
                rows = Rows(values[start : start + ROWS_AT_ONCE], encoder)
                for margins, model, cutoff in zip(found, self.models(say.ASKING, control), self.cutoffs, strict=True):
                    margins[start : start + len(rows)] = self.rule.side * (
                        self.rule.level(model.predict(rows)) - cutoff
                    )
        return found
