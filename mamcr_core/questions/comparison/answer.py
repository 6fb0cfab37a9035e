"""Two audits side by side. Features are matched by name."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mamcr_core.catalogue.comparison import ABSENT
from mamcr_core.facts.comparison import Divergence, NeedChange
from mamcr_core.facts.fact import Estimate, Status
from mamcr_core.facts.thresholds import RELIANCE_SHOWN
from mamcr_core.findings.view import Finding, Findings
from mamcr_core.run.record import made_with

_FIGURES = ("median", "sampled_lower", "sampled_upper", "lower", "upper", "break_even")


class MatchedFeature(NamedTuple):
    """One feature, with what each audit found of it. An audit that lacks it has None."""

    name: str
    title: str
    first: Finding | None
    second: Finding | None

    @property
    def answers(self) -> list[str]:
        """Lists the answers on its need, from the audits that tested it."""
        return [each.needed for each in (self.first, self.second) if each and each.needed]

    @property
    def move(self) -> float:
        """Gives how far its median θ moved, or 0 unless both audits have one."""
        return float(np.nan_to_num(abs(self.second.median - self.first.median))) if self.first and self.second else 0


def matched(first: Findings, second: Findings) -> list[MatchedFeature]:
    """Matches the features: first those whose answer on need changed, then by how far the median moved."""
    a, b = ({finding.name: finding for finding in side.features} for side in (first, second))
    features = [
        MatchedFeature(
            name, (first if name in a else second).whole.about.titles.get(name, name), a.get(name), b.get(name)
        )
        for name in a | b
    ]
    return sorted(features, key=lambda each: (len(set(each.answers)) < 2, -each.move))


def need_change(features: list[MatchedFeature]) -> NeedChange:
    changed = tuple(each.name for each in features if len(set(each.answers)) > 1)
    shared = sum(bool(each.first and each.second) for each in features)
    return NeedChange(
        subject=changed,
        status=Status.FOUND if changed else Status.NOT_FOUND,
        shared=shared,
        tested=sum(len(each.answers) == 2 for each in features),
        unmatched=len(features) - shared,
    )


def largest_move(features: list[MatchedFeature]) -> Divergence | None:
    """States the feature whose median θ moved most. None where no move would show."""
    most = max(features, key=lambda each: each.move)
    if not (most.first and most.second) or most.move < 2 * RELIANCE_SHOWN:
        return None
    medians = most.first.median, most.second.median
    return Divergence(subject=(most.name,), estimate=Estimate.exactly(most.move), medians=medians)


def compare(first: Findings, second: Findings) -> pd.DataFrame:
    """Gives a line for each feature: changed verdicts first, then by how far the median moved."""
    frame = pd.DataFrame(
        {"feature": each.name, **_side("first", each.first), **_side("second", each.second)}
        for each in matched(first, second)
    )
    frame.insert(1, "changed", frame.first_verdict != frame.second_verdict)
    frame["median_change"] = frame.second_median - frame.first_median
    order = np.lexsort([-frame.median_change.abs().fillna(0), ~frame.changed])
    return frame.iloc[order].reset_index(drop=True)


def differences(first: Findings, second: Findings) -> dict[str, tuple[str, str]]:
    """Gives both values of the data and of each option in which two audits are known to differ, by its label."""
    a, b = _settings(first), _settings(second)
    return {name: (one, other) for name in a if (one := a[name]) and (other := b[name]) and one != other}


def unrecorded(first: Findings, second: Findings) -> tuple[str, ...]:
    """Gives the labels of the options that are not in both audits."""
    a, b = _settings(first), _settings(second)
    return tuple(name for name in a if None in (a[name], b[name]))


def _settings(findings: Findings) -> dict[str, str | None]:
    about = findings.evidence.about
    data = {"Table": f"{about.name} ({about.fingerprint[:8]})", "Rows": f"{about.rows:,}"}
    return {**data, **{option.label: option.value for option in made_with(findings)}}


def _side(prefix: str, finding: Finding | None) -> dict[str, object]:
    figures = {f"{prefix}_{name}": getattr(finding, name, np.nan) for name in _FIGURES}
    return {f"{prefix}_verdict": finding.verdict if finding else ABSENT, **figures}
