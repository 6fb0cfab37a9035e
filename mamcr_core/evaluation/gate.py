"""The one gate for rows that an audit did not read itself: a new file, a held-out file or a typed row.

They are read as the table was, and then compared with it column by column. They may be another mix of the same
population, so a kind of odd cell counts only where no tenth of the table could have so many.
"""

import difflib
import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv

from mamcr_core.data.dataset import RARE, Feature
from mamcr_core.data.other_tables import matching_names
from mamcr_core.data.table import Table, factorized
from mamcr_core.errors import InputError, InputWarning
from mamcr_core.evaluation.new_rows import Reading, read_features
from mamcr_core.evaluation.preprocessing import Preprocessing
from mamcr_core.evaluation.profiles import WILD, Profile, ReadCells, odd_cells, ranks
from mamcr_core.notices import Notice, Severity
from mamcr_core.text import amount, counted, percent, quoted

ANOTHER_MIX = 10  # times the odds of a kind of cell in the table
CHANCE = 0.01
MOST_TOLD = 10
ANOTHER_UNIT = "Is it in another unit?"


class Kind(NamedTuple):
    """A kind of odd cell. `told` and `grave` are shares of the rows, beyond what another mix allows."""

    cause: str
    remark: str  # kinds with the same one, or the same cause, are told once for a column
    told: float  # a kind that the table never had is told from its first cell
    grave: float  # decisions are plainly wrong
    needs_a_shift: bool = False  # it counts only where the column's median has left the table's middle half


KINDS = {
    "unread": Kind("cannot be read as a {kind}", "", 0.01, 0.25),
    "blank": Kind("is blank", "", 0.01, 0.25),
    "new labels": Kind("has a label that the models do not know", "", 0.05, 0.25),
    "new label": Kind("has a label that the models do not know", "", 0.05, 0.1),  # the commonest of them
    "zero": Kind("is 0", "", 0.05, 0.25),
    "negative": Kind("is negative", "", 0.25, 0.5),
    "wild": Kind("is over {wild} in size", ANOTHER_UNIT, 0.05, 0.25),
    "large": Kind("is over {large} in size", ANOTHER_UNIT, 0.2, 0.5),
    "small": Kind("is under {small} in size", ANOTHER_UNIT, 0.2, 0.5),
    "fraction": Kind("is not a whole number", ANOTHER_UNIT, 0.2, 0.5, needs_a_shift=True),
    "at odds": Kind("does not fit the row's {partner}", ANOTHER_UNIT, 0.2, 0.25, needs_a_shift=True),
}


@dataclass(frozen=True)
class Fault:
    feature: Feature
    notice: Notice  # it names the column, the cause and the count
    is_grave: bool


@dataclass(frozen=True, eq=False)
class CheckedRows:
    values: np.ndarray  # (rows, features), with 0 for a feature that was not read and NaN for an unknown label
    faults: tuple[Fault, ...]  # the grave ones first
    remarks: tuple[Notice, ...] = ()  # on how the file was read

    @property
    def sentences(self) -> list[str]:
        told, rest = self.faults[:MOST_TOLD], len(self.faults[MOST_TOLD:])
        said = [notice.with_cells for notice in (*(fault.notice for fault in told), *self.remarks)]
        return [*said, f"There is more: {counted(rest, 'further difference')}."] if rest else said

    def grave(self, accepted: Collection[str] = ()) -> list[Fault]:
        """Gives the faults that would make decisions wrong, but for those in columns that the user vouches for."""
        faults = (fault for fault in self.faults if fault.is_grave)
        return [each for each in faults if {each.feature.name, *each.feature.headings}.isdisjoint(accepted)]

    def refusal(self, accepted: Collection[str] = ()) -> str:
        """Says what those faults are, or nothing where there are none."""
        return " ".join(fault.notice.with_cells for fault in self.grave(accepted)[:MOST_TOLD])

    def admit(self, accepted: Collection[str], stacklevel: int) -> None:
        """Raises `InputError` for a grave fault in a column that is not accepted, and else warns of each fault."""
        if refusal := self.refusal(accepted):
            names = list(dict.fromkeys(fault.feature.heading for fault in self.grave(accepted)))
            raise InputError(f"{refusal} Mend the rows, or if they are right, decide on them with accept={names!r}.")
        for sentence in self.sentences:
            warnings.warn(sentence, InputWarning, stacklevel=stacklevel + 1)


def check_rows(
    table: Table, shared: Preprocessing, used: Mapping[int, Feature] | None = None, id_columns: Sequence[str] = ()
) -> CheckedRows:
    """Reads a table's rows, and finds how they differ from the audited one's.

    Args:
        table: The rows.
        shared: What the audit learnt of its own table.
        used: The features to read, by position. By default all.
        id_columns: Those that name the rows. One individual's many rows are no more evidence than one row.
    """
    readings = read_features(table, shared, dict(enumerate(shared.features)) if used is None else used)
    values = np.zeros((len(table.frame), len(shared.features)))
    for j, reading in readings.items():
        values[:, j] = reading.cells.values
    ids = (factorized(table.frame[name])[1] for name in matching_names(table.columns, id_columns).values())
    individuals = min((len(texts) for texts in ids if "" not in texts), default=len(values))
    return CheckedRows(values, _faults_in(readings, shared, individuals), table.notices)


def check_typed_row(values: np.ndarray, shared: Preprocessing, typed: Collection[int]) -> CheckedRows:
    """Finds how the typed features of one row differ from the table."""
    cells = {j: ReadCells(values[[j]], np.isnan(values[[j]]), np.array([-1])) for j in typed}
    return CheckedRows(values[None], _faults_in({j: Reading(each) for j, each in cells.items()}, shared, 1))


def _faults_in(readings: Mapping[int, Reading], shared: Preprocessing, individuals: int) -> tuple[Fault, ...]:
    read, cuts, faults = {j: reading.cells for j, reading in readings.items()}, shared.cuts, list[Fault]()
    for j, reading in readings.items():
        feature, profile = shared.features[j], shared.profiles[j]
        if other_unit := _unit_fault(feature, reading):
            faults.append(other_unit)
            continue
        marks = odd_cells(j, feature, profile, read, cuts)
        if profile.sizes and not _has_shifted(reading.cells.values, profile, cuts[j]):
            marks = {name: each for name, each in marks.items() if not KINDS[name].needs_a_shift}
        for name, is_grave in _beyond_any_mix(marks, profile, individuals):
            faults.append(Fault(feature, _notice(name, marks[name], feature, profile, reading, shared), is_grave))
    return tuple(sorted(faults, key=lambda fault: (not fault.is_grave, fault.feature.heading)))


def _unit_fault(feature: Feature, reading: Reading) -> Fault | None:
    units = {unit.casefold().removesuffix("s") or unit for unit in (feature.unit, reading.unit) if unit}
    if len(units) < 2:
        return None
    where = _in_rows(~np.isnan(reading.cells.values), reading)
    said = f"{quoted(feature.heading)} is in {quoted(reading.unit)} {where}, and the table has {quoted(feature.unit)}."
    return Fault(feature, Notice(said, Severity.CAUTION), is_grave=True)


def _beyond_any_mix(marks: Mapping[str, np.ndarray], profile: Profile, individuals: int) -> list[tuple[str, bool]]:
    """Gives the kinds of cell that are too common to be explained by the table, each with whether that is grave."""
    found: dict[str, list[tuple[bool, float, str]]] = {}
    for name in (name for name in marks if name in profile.shares and marks[name].any()):
        kind, usual, count = KINDS[name], profile.shares[name], min(individuals, len(marks[name]))
        share, allowed = float(marks[name].mean()), ANOTHER_MIX * usual / (1 + (ANOTHER_MIX - 1) * usual)
        # Clopper and Pearson's lower bound, so that a few odd rows are told but not refused.
        least = betaincinv(share * count, (1 - share) * count + 1, CHANCE)
        if share > allowed + (kind.told if usual else 0) and least >= usual:
            found.setdefault(kind.remark or kind.cause, []).append((bool(least > allowed + kind.grave), share, name))
    return [(name, is_grave) for is_grave, _, name in map(max, found.values())]


def _has_shifted(values: np.ndarray, profile: Profile, cuts: tuple[float, ...]) -> bool:
    known = values[~np.isnan(values)]
    return bool(len(known)) and not profile.middle[0] <= np.median(ranks(known, cuts)).round(4) <= profile.middle[1]


def _notice(
    name: str, marks: np.ndarray, feature: Feature, profile: Profile, reading: Reading, shared: Preprocessing
) -> Notice:
    (small, large), usual = profile.sizes or (0, 0), profile.shares[name]
    cause = KINDS[name].cause.format(
        kind=feature.kind.partition("-")[0] or "number",
        small=amount(small),
        large=amount(large),
        wild=amount(WILD * large),
        partner=quoted(shared.features[profile.partner or 0].heading),
    )
    in_the_table = "hardly any" if 0 < usual < 0.005 else percent(usual) if usual else "none"
    said = f"{quoted(feature.heading)} {cause} {_in_rows(marks, reading)}, against {in_the_table} in the table."
    example = _commonest_unknown(reading, feature) if name in ("unread", "new labels", "new label") else ""
    return Notice(f"{said} {KINDS[name].remark}".strip(), Severity.CAUTION, example)


def _commonest_unknown(reading: Reading, feature: Feature) -> str:
    """Quotes the commonest unknown text, with the table's nearest label if one is near."""
    unknown = reading.cells.unknown
    text = reading.texts[np.bincount(unknown[unknown >= 0]).argmax()]
    near = difflib.get_close_matches(text, [label for label in feature.levels if label != RARE], 1)
    return f"{quoted(text)}, where the table has {quoted(near[0])}" if near else text and quoted(text)


def _in_rows(marks: np.ndarray, reading: Reading) -> str:
    if len(marks) < len(reading.cells.values):
        return f"in {marks.sum():,} of the {counted(len(marks), 'row')} in which it is not 0 or blank"
    return "in this row" if len(marks) == 1 else f"in {marks.sum():,} of {len(marks):,} rows"
