"""The one gate for rows that an audit did not read itself: a new file, a held-out file or a typed row.

They are read as the table was, and then compared with it column by column. They may be another mix of the same
population, so a kind of odd cell counts only where no tenth of the table could have so many.
"""

import difflib
import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import betaincinv

from mamcr_core.catalogue import new_rows as say
from mamcr_core.catalogue.wording import paragraph, sentence
from mamcr_core.data.dataset import RARE, Feature
from mamcr_core.data.other_tables import matching_names
from mamcr_core.data.table import Table, factorized
from mamcr_core.errors import InputError, InputWarning
from mamcr_core.evaluation.new_rows import Reading, read_features
from mamcr_core.evaluation.preprocessing import Preprocessing
from mamcr_core.evaluation.profiles import Profile, ReadCells, odd_cells, ranks
from mamcr_core.facts.fact import Estimate
from mamcr_core.facts.new_rows import CellKind, OddCells
from mamcr_core.facts.thresholds import (
    CHANCE_OF_A_WRONG_REFUSAL,
    FACTOR_OF_A_WILD_SIZE,
    MOST_COLUMNS_TOLD,
    ODD_SHARES_TOLD_AND_REFUSED,
    ODDS_IN_ANOTHER_MIX,
)
from mamcr_core.notices import Notice

# These count only where the column's median has left the table's middle half.
_NEED_A_SHIFT = (CellKind.FRACTION, CellKind.AT_ODDS)
_UNKNOWN_LABELS = (CellKind.NEW_LABELS, CellKind.NEW_LABEL)


@dataclass(frozen=True, eq=False)
class CheckedRows:
    """New rows as the models take them, and the ways in which they differ from the table."""

    values: np.ndarray  # (rows, features), with 0 for a feature that was not read and NaN for an unknown label
    faults: tuple[OddCells, ...]  # the grave ones first
    remarks: tuple[Notice, ...] = ()  # on how the file was read

    @property
    def sentences(self) -> list[str]:
        """Words the first few faults, and how the file was read."""
        said = [*map(sentence, self.faults[:MOST_COLUMNS_TOLD]), *(notice.with_cells for notice in self.remarks)]
        rest = self.faults[MOST_COLUMNS_TOLD:]
        return [*said, say.further_differences(len(rest))] if rest else said

    def grave(self, accepted: Collection[str] = ()) -> list[OddCells]:
        """Gives the faults that would make decisions wrong, but for those in columns that the user vouches for."""
        faults = (fault for fault in self.faults if fault.is_grave)
        return [each for each in faults if {*each.subject, *each.headings}.isdisjoint(accepted)]

    def refusal(self, accepted: Collection[str] = ()) -> str:
        """Says what those faults are, or nothing where there are none."""
        return paragraph(self.grave(accepted)[:MOST_COLUMNS_TOLD])

    def admit(self, accepted: Collection[str], stacklevel: int) -> None:
        """Raises `InputError` for a grave fault in a column that is not accepted, and else warns of each fault."""
        if refusal := self.refusal(accepted):
            names = list(dict.fromkeys(fault.heading for fault in self.grave(accepted)))
            raise InputError(f"{refusal} Mend the rows, or if they are right, decide on them with accept={names!r}.")
        for said in self.sentences:
            warnings.warn(said, InputWarning, stacklevel=stacklevel + 1)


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


def _faults_in(readings: Mapping[int, Reading], shared: Preprocessing, individuals: int) -> tuple[OddCells, ...]:
    read, cuts, faults = {j: reading.cells for j, reading in readings.items()}, shared.cuts, list[OddCells]()
    for j, reading in readings.items():
        feature, profile = shared.features[j], shared.profiles[j]
        if len({unit.casefold().removesuffix("s") or unit for unit in (feature.unit, reading.unit) if unit}) > 1:
            fault = _fault(CellKind.OTHER_UNIT, ~np.isnan(reading.cells.values), j, reading, shared, is_grave=True)
            faults.append(replace(fault, found=reading.unit, expected=feature.unit))
            continue
        marks = odd_cells(j, feature, profile, read, cuts)
        if profile.sizes and not _has_shifted(reading.cells.values, profile, cuts[j]):
            marks = {kind: each for kind, each in marks.items() if kind not in _NEED_A_SHIFT}
        for kind, is_grave in _beyond_any_mix(marks, profile, individuals):
            faults.append(_fault(kind, marks[kind], j, reading, shared, is_grave=is_grave))
    return tuple(sorted(faults, key=lambda fault: (not fault.is_grave, fault.heading)))


def _beyond_any_mix(
    marks: Mapping[CellKind, np.ndarray], profile: Profile, individuals: int
) -> list[tuple[CellKind, bool]]:
    """Gives the kinds of cell that are too common to be explained by the table, each with whether that is grave.

    A kind with share u in the table may have share k u / (1 + (k - 1) u) in another mix, which is k times its odds.
    Of the kinds that point to one cause, another unit or unknown labels, only the worst is given.
    """
    by_cause: dict[CellKind, list[tuple[bool, float, CellKind]]] = {}
    for kind in (kind for kind in marks if kind in profile.shares and marks[kind].any()):
        share, usual, count = float(marks[kind].mean()), profile.shares[kind], min(individuals, len(marks[kind]))
        allowed = ODDS_IN_ANOTHER_MIX * usual / (1 + (ODDS_IN_ANOTHER_MIX - 1) * usual)
        told, refused = ODD_SHARES_TOLD_AND_REFUSED[kind]
        # Clopper and Pearson's lower bound, so that a few odd rows are told but not refused.
        least = betaincinv(share * count, (1 - share) * count + 1, CHANCE_OF_A_WRONG_REFUSAL)
        if share > allowed + (told if usual else 0) and least >= usual:  # what the table never had is told at once
            cause = CellKind.NEW_LABELS if kind in _UNKNOWN_LABELS else kind
            cause = CellKind.OTHER_UNIT if kind.suggests_another_unit else cause
            by_cause.setdefault(cause, []).append((bool(least > allowed + refused), share, kind))
    return [(kind, is_grave) for is_grave, _, kind in map(max, by_cause.values())]


def _has_shifted(values: np.ndarray, profile: Profile, cuts: tuple[float, ...]) -> bool:
    """Tells whether the median of these values lies outside the table's middle half."""
    known = values[~np.isnan(values)]
    return bool(len(known)) and not profile.middle[0] <= np.median(ranks(known, cuts)).round(4) <= profile.middle[1]


def _fault(
    kind: CellKind, marks: np.ndarray, j: int, reading: Reading, shared: Preprocessing, *, is_grave: bool
) -> OddCells:
    """Makes the fact that the marked cells of feature `j` are of this kind."""
    feature, profile = shared.features[j], shared.profiles[j]
    small, large = profile.sizes or (0.0, 0.0)
    limits = {CellKind.SMALL: small, CellKind.LARGE: large, CellKind.WILD: FACTOR_OF_A_WILD_SIZE * large}
    found, nearest = (
        _commonest_unknown(reading, feature) if kind in (CellKind.UNREAD, *_UNKNOWN_LABELS) else (None, None)
    )
    return OddCells(
        subject=(feature.name,),
        estimate=Estimate.exactly(marks.mean()),
        rows=len(marks),
        heading=feature.heading,
        headings=tuple(feature.headings),
        cells=kind,
        count=int(marks.sum()),
        is_grave=is_grave,
        usual=profile.shares.get(kind, 0.0),
        among_amounts=len(marks) < len(reading.cells.values),
        holds=feature.kind.partition("-")[0] or "number",
        limit=limits.get(kind),
        partner=shared.features[profile.partner or 0].heading if kind == CellKind.AT_ODDS else None,
        found=found,
        expected=nearest,
    )


def _commonest_unknown(reading: Reading, feature: Feature) -> tuple[str | None, str | None]:
    """Gives the commonest unknown text, and the table's nearest label if one is near."""
    unknown = reading.cells.unknown
    text = reading.texts[np.bincount(unknown[unknown >= 0]).argmax()]
    near = difflib.get_close_matches(text, [label for label in feature.levels if label != RARE], 1)
    return text or None, near[0] if near else None
