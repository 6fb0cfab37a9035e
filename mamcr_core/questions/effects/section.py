"""A small chart and a sentence for each feature."""

import numpy as np

from mamcr_core.charts.feature_rows import first_rows
from mamcr_core.document.blocks import Blocks, Figure, Gallery, Hint, prose
from mamcr_core.findings.claims import Curve
from mamcr_core.findings.effects import Effect
from mamcr_core.findings.view import Findings
from mamcr_core.questions.effects import answer
from mamcr_core.questions.effects.charts import effect_chart
from mamcr_core.questions.question import Focus, Menu, Page, Question

AT_A_GLANCE = 9
SENTENCES_IN_BRIEF = 6
ROOM_FOR_THE_BAND = 1.6


def how_to_read(findings: Findings) -> str:
    about, own = findings.evidence.about, findings.evidence.own_model
    unit = f"the units of {about.target}" if about.task == "regression" else "percentage points"
    further = ", and reaches as far as we estimate that one could go at each point" * bool(findings.whole.reaches)
    return (
        f"Each chart shows how the prediction differs from its average, in {unit}, all on one scale. The line or dot "
        f"is the typical good model. The band holds every good model found{further}. Rings "
        "show the observed outcome, and grey bars where the rows lie. Sizes in the sentences are the typical model's."
        + " Green is your model."
        * bool(own and own.model.effects is not None)
    )


def gallery(findings: Findings, highlight: str | None, most: int, output: int | None = None) -> Blocks:
    """Among several classes, each feature is drawn for `output`, or else for the class that it moves most."""
    if not findings.effects:
        yield Hint(
            "There are no curves: no good model was explained at this ε, or an earlier release saved this audit."
        )
        return
    ranked = [finding for finding in findings.features if finding.features[0] in findings.effects]
    shown = [ranked[place] for place in first_rows([finding.name for finding in ranked], highlight, most)]
    shown += [each for each in ranked if each not in shown and findings.direction(each) == "disputed"][:3]
    curves = [(each, curve) for each in shown for curve in _curves(findings.effects[each.features[0]], output)]
    reach = _reach([curve for _, curve in curves])
    left_out = f"Shown: {len(shown)} of {len(ranked)} features." if len(shown) < len(ranked) else ""
    yield prose("plain", [answer.disputes(findings)])
    yield prose("quiet", [how_to_read(findings), left_out])
    figures: dict[str, Figure] = {}
    for each, curve in curves:
        name = f"effect_{each.features[0]}{curve.axis.part}"
        name += "_other_side" * (name in figures)
        figures[name] = Figure(name, effect_chart(findings, each, curve, reach))
    yield Gallery(list(figures.values()))


def curves_of(findings: Findings, feature: str) -> Blocks:
    """One feature's, on a scale of their own. The one that its claim is about comes first."""
    finding = next(each for each in findings.features if each.name == feature)
    if effect := findings.effects.get(finding.features[0]):
        curves = sorted(_curves(effect, None), key=lambda curve: curve is not effect.main)
        reach = _reach(curves)
        for number, curve in enumerate(curves):
            yield Figure(f"effect_{number}", effect_chart(findings, finding, curve, reach))


def _reach(curves: list[Curve]) -> tuple[float, float]:
    low, high = min(curve.lower.min() for curve in curves), max(curve.upper.max() for curve in curves)
    # A model that was pushed to lean on one feature must not flatten all the other curves.
    typical = ROOM_FOR_THE_BAND * max(abs(curve.median).max() for curve in curves)
    own = [curve.own for curve in curves if curve.own is not None]
    own += [np.nan_to_num(curve.observed).clip(-typical, typical) for curve in curves]
    low, high = min([max(low, -typical), *map(min, own)]), max([min(high, typical), *map(max, own)])
    margin = 0.04 * (high - low) or 1.0
    return float(low - margin), float(high + margin)


def _curves(effect: Effect, output: int | None) -> list[Curve]:
    """Where it depends on another feature, the curve of all the rows is a mere mixture."""
    shown = [curve for curve in effect.curves if bool(curve.axis.side) == bool(effect.main.axis.side)]
    return [curve for curve in shown if curve.output == (effect.main.output if output is None else output)]


def section(findings: Findings, focus: Focus) -> Blocks:
    return gallery(findings, focus.highlight, min(focus.most, AT_A_GLANCE + 3))


def brief(findings: Findings) -> Blocks:
    if findings.effects:
        yield prose("list", [*answer.sentences(findings)[:SENTENCES_IN_BRIEF], answer.disputes(findings)])


QUESTION = Question(
    "Which way each feature acts", Page("effects", "Effects", Menu.TOP), section, brief, {"effects": answer.effects}
)
