"""What a run keeps of the challengers. It holds every candidate, since ε decides which is the simplest or fairer."""

from dataclasses import dataclass

from mamcr_core.evaluation.encoding import LabelScores
from mamcr_core.facts.challengers import Figures
from mamcr_core.findings.evidence import Evidence, Measurement
from mamcr_core.findings.protection import Group, Treatment
from mamcr_core.rashomon.fit import Fit


@dataclass(frozen=True)
class Band:
    """Some rows that a model gives like predictions."""

    rows: int
    predicted: float
    observed: float
    reach: float  # how far luck can put the two apart


@dataclass(frozen=True)
class Entrant:
    """One model on the test rows. Its fit is judged there, against the best challenger."""

    fit: Fit
    kind: str  # "own", "best", "simpler", "monotone", or the name of the alternative that it was fitted again from
    gap_in_folds: float  # by which it is chosen
    figures: Figures
    bands: tuple[Band, ...]  # from the lowest predictions
    groups: tuple[Treatment, ...] = ()  # as `Challengers.groups`


@dataclass(frozen=True, eq=False)
class Challengers:
    """The candidates, with the rows that judged them."""

    rows: int
    cases: int | None  # None where no list was asked for
    is_given: bool
    helped_to_choose: bool
    candidates: tuple[Entrant, ...]  # the user's model, the best, and then the others, the simplest first
    groups: tuple[Group, ...] = ()
    label_scores: LabelScores | None = None  # that their models read

    def of_kind(self, kind: str) -> list[Entrant]:
        return [each for each in self.candidates if each.kind == kind]

    def fits(self) -> list[Fit]:
        """Lists the models that a user can take home."""
        return [each.fit for each in self.candidates if each.kind != "own"]

    def belongs_to(self, evidence: Evidence) -> bool:
        """Tells whether a record that was read from a file fits the rest of the audit."""
        return (
            len(self.of_kind("best")) == 1
            and evidence.rule is not None
            and evidence.has_features(j for each in self.groups for j in each.attributes)
            and all(len(each.groups) == len(self.groups) for each in self.candidates)
        )


CHALLENGERS: Measurement[Challengers] = Measurement(
    "challengers", Challengers, Challengers.fits, Challengers.belongs_to
)
