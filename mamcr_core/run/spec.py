"""The one record of what to audit. The library, the command line and the dashboard each fill it in."""

from dataclasses import dataclass, field, replace
from functools import reduce
from typing import TYPE_CHECKING, Any

from mamcr_core.catalogue.splitting import of_held_out
from mamcr_core.data.choices import Choices
from mamcr_core.data.read_options import ReadOptions
from mamcr_core.errors import InputError
from mamcr_core.facts.table import Answer
from mamcr_core.findings.lens import Lens
from mamcr_core.options import Record, option, options_of
from mamcr_core.run.execution.control import Control
from mamcr_core.run.settings import Settings

if TYPE_CHECKING:  # `mamcr --help` lists the options, and needs no pandas
    from mamcr_core.data.table import Table


@dataclass(frozen=True)
class Brought(Record):
    """Your own model"""

    model: Any = option(
        None,
        "Your model",
        "A skops, ONNX, LightGBM, XGBoost or CatBoost file, or a scorecard or coefficients as CSV. In Python, also a "
        "fitted model or a function of a DataFrame. It needs held-out rows.",
        flag="--own-model",
        metavar="FILE",
        unset="none",
    )
    held_out: Any = option(
        None,
        "Held-out rows",
        "A second table with the same columns, read with the same options. Its rows judge your model and the "
        "challengers. No model is trained or chosen on them.",
        metavar="FILE",
        unset="none",
    )


# Every option lies in one of these. Each one's docstring is its heading.
RECORDS: tuple[type[Record], ...] = (ReadOptions, Choices, Settings, Brought, Lens, Control)


@dataclass(frozen=True)
class AuditSpec:
    """All that decides a result. An option that could not take effect is refused here."""

    table: "Table"
    choices: Choices
    settings: Settings = field(default_factory=Settings)
    brought: Brought = field(default_factory=Brought)  # its held-out rows as a `Table`

    def __post_init__(self) -> None:
        if self.brought.model is not None and self.brought.held_out is None:
            raise InputError(
                "Give `held_out` (--held-out) too: rows that your model was not trained on, with the table's columns."
            )
        if self.brought.model is not None and self.choices.scores is not None:
            raise InputError("Give either your model or a column of its scores, not both.")
        for name, reason in self.settings.without_effect().items():
            raise InputError(f"{options_of(Settings)[name].label} cannot be chosen: {reason}.")
        for role in self.settings.procedure.refused_roles:
            if role in self.choices.given:
                raise InputError(f"The paper preset splits plain rows at random, so it takes no {role}.")

    @property
    def reading(self) -> ReadOptions:
        """Gives the options that were asked for in reading either table."""
        held_out = self.brought.held_out
        return ReadOptions(**(held_out.asked.given if held_out else {}) | self.table.asked.given)

    def joined(self) -> "Table":
        """Gives the table with its held-out rows."""
        from mamcr_core.data.held_out import join_held_out
        from mamcr_core.evaluation.held_out_rows import checked_held_out

        table, held_out = self.table, self.brought.held_out
        if held_out is None:
            return table
        held_out, checked = checked_held_out(table, self.choices, held_out)
        if refusal := checked.refusal(set(map(table.find, self.choices.keep))):
            raise InputError(of_held_out(f"{refusal} Mend them, or keep a column that is right as it is (--keep)."))
        return join_held_out(table, held_out)

    def answering(self, answer: Answer) -> "AuditSpec":
        """Gives this spec as it is after a click on this answer."""
        if answer.option == "split_by":
            changed = self.with_settings(split_by=answer.kind)
        else:
            changed = replace(self, choices=self.choices.answering(answer))
        return reduce(AuditSpec.answering, answer.then, changed)

    def with_settings(self, **changes: Any) -> "AuditSpec":
        return replace(self, settings=replace(self.settings, **changes))
