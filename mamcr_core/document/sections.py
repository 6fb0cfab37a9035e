"""What the report says, in order: conclusions, then the charts, then what was done and what it cannot say."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from mamcr_core.charts.chart import Chart
from mamcr_core.charts.labels import close_calls
from mamcr_core.charts.ranges import cost_chart, group_chart, range_chart
from mamcr_core.document import printed_tables
from mamcr_core.document.glossary import TERMS, TITLES
from mamcr_core.document.printed_tables import PrintedTable
from mamcr_core.explainers.registry import EXPLAINERS
from mamcr_core.findings import summary
from mamcr_core.findings.model_classes import by_class
from mamcr_core.findings.summary import cautions
from mamcr_core.findings.verdicts import MEANINGS, Verdict
from mamcr_core.findings.view import Findings
from mamcr_core.questions.agreement.charts import model_path, similarity_heatmap, top_half_heatmap
from mamcr_core.questions.agreement.rank_charts import merged_rank_bars, rank_bars
from mamcr_core.questions.checks.charts import coverage_chart, inclusion_chart
from mamcr_core.questions.dispersion.charts import dispersion_chart, set_size_chart
from mamcr_core.questions.good_models.charts import score_histogram
from mamcr_core.questions.own_model import answer as own_model
from mamcr_core.questions.protected import answer as protected
from mamcr_core.questions.protected.charts import disparity_chart, proxy_chart
from mamcr_core.questions.stability.charts import split_chart, spread_chart

BARS_ON_A_PAGE = 36


@dataclass(frozen=True)
class Prose:
    kind: str  # "lead", "plain", "list" or "caution"
    sentences: Sequence[str]
    title: str = ""


@dataclass(frozen=True)
class Terms:
    meanings: dict[str, str]


@dataclass(frozen=True)
class Tally:
    verdicts: list[tuple[Verdict, int, str]]  # each with its count of features, and its meaning


Block = Prose | Terms | Tally | PrintedTable | Chart


@dataclass(frozen=True)
class Section:
    title: str
    blocks: list[Block]


def sections(findings: Findings) -> list[Section]:
    """A section with nothing to say but its terms is left out."""
    drafts: dict[str, list[Block | None]] = {
        "Conclusions": _conclusions(findings),
        "Protected attributes": [
            _prose("list", protected.sentences(findings)[:-1]),
            _prose("caution", [protected.NOT_FAIRNESS] if findings.evidence.protected else []),
            printed_tables.disparities(findings),
        ],
        "Your own model": [_prose("list", own_model.sentences(findings)), printed_tables.own_model(findings)],
        "What the good models rely on": _reliance(findings),
        "Stand-ins and differences between groups": [
            chart(findings, attribute.name)
            for attribute in protected.attributes(findings)
            for chart in (proxy_chart, disparity_chart)
        ],
        "How sure the findings are": [
            dispersion_chart(findings),
            _terms("noise", "split"),
            split_chart(findings),
            coverage_chart(findings),
            spread_chart(findings),
            printed_tables.fragile_verdicts(findings),
        ],
        "The good models": [score_histogram(findings), _terms("baseline", "gap"), set_size_chart(findings)],
        "How the explainers were merged": _explainers(findings),
        "What was done": [
            printed_tables.settings(findings),
            printed_tables.left_out(findings),
            printed_tables.splits(findings),
            _prose("list", findings.evidence.about.notices, "Notes on the table and the run"),
        ],
        "What the audit cannot say": [_prose("list", summary.LIMITS)],
    }
    kept = [Section(title, [block for block in blocks if block]) for title, blocks in drafts.items()]
    return [section for section in kept if not all(isinstance(block, Terms) for block in section.blocks)]


def _conclusions(findings: Findings) -> list[Block | None]:
    counts = Counter(findings.verdicts.values())
    tally = Tally([(verdict, counts[verdict], meaning) for verdict, meaning in MEANINGS.items()])
    return [
        _prose("lead", summary.headline(findings)),
        _prose("caution", cautions(findings)),
        _prose("plain", [summary.good_model(findings)] if findings.evidence.has_skill else []),
        None if findings.obstacle else tally,
        printed_tables.verdicts(findings),
        _prose("plain", filter(None, [close_calls(findings)])),
        printed_tables.groups(findings),
        _terms("rashomon set", "reference", "epsilon", "theta", "break-even"),
    ]


def _reliance(findings: Findings) -> list[Block | None]:
    return [
        range_chart(findings),
        _terms("sampled", "witness", "materiality"),
        _by_class(range_chart, findings),
        cost_chart(findings),
        group_chart(findings),
    ]


def _explainers(findings: Findings) -> list[Block | None]:
    questions = {
        EXPLAINERS[name].label: EXPLAINERS[name].question for name in findings.explainers if name in EXPLAINERS
    }
    records = findings.evidence.models.records
    reference = next(
        (i for i, record in enumerate(records) if record.origin == "reference" and findings.members[i]), None
    )
    return [
        rank_bars(findings),
        Terms(_terms("explainer").meanings | questions),
        top_half_heatmap(findings),
        similarity_heatmap(findings),
        _terms("rbo", "share", "borda"),
        None if reference is None else model_path(findings, reference, most=12),
        merged_rank_bars(findings),
        _by_class(merged_rank_bars, findings),
        inclusion_chart(findings),
    ]


def _by_class(draw: Callable[..., Chart | None], findings: Findings) -> Chart | None:
    classes = sum(bool(found.sampled.any()) for found in by_class(findings))
    return draw(findings, by_class=True, most=max(3, BARS_ON_A_PAGE // classes)) if classes > 1 else None


def _prose(kind: str, sentences: Iterable[str], title: str = "") -> Prose | None:
    said = list(sentences)
    return Prose(kind, said, title) if said else None


def _terms(*keys: str) -> Terms:
    return Terms({TITLES[key]: TERMS[key] for key in keys})
