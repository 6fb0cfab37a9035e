"""Which draft the Data page shows, and what it would run."""

from dataclasses import dataclass, replace

from mamcr_core.catalogue import options as say
from mamcr_core.dashboard import state
from mamcr_core.dashboard.server.drafts import Draft, Upload
from mamcr_core.data.choices import Choices
from mamcr_core.data.dataset import Task
from mamcr_core.data.prepare import prepare
from mamcr_core.data.samples import FIRST_SAMPLE, SAMPLES
from mamcr_core.data.table import Table, unique_names
from mamcr_core.evaluation.decisions import SIDES
from mamcr_core.evaluation.metrics import metrics_for
from mamcr_core.notices import Notice
from mamcr_core.options import options_of
from mamcr_core.run.execution.forecast import Forecast
from mamcr_core.run.problems import make_problem, named_features
from mamcr_core.run.settings import GROUP_SETTINGS, Settings
from mamcr_core.run.spec import AuditSpec
from mamcr_core.run.timing import forecast as forecast_of


@dataclass(frozen=True)
class Outline:
    """What the choices make of a table."""

    task: Task
    classes: tuple[str, ...]
    rows: int
    features: tuple[str, ...]
    notices: tuple[Notice, ...]


def sources() -> dict[str, str]:
    """Gives the tables to choose from, each under a title of its own."""
    own = {upload.source: upload.name for upload in state.workspace().uploads() if upload.source not in SAMPLES}
    ordered = sorted(own, key=lambda source: (own[source], source))
    titles, _ = unique_names(f"Upload: {own[source]}" for source in ordered)
    return dict(zip(ordered, titles, strict=True)) | {key: f"Sample: {s.title}" for key, s in SAMPLES.items()}


def current() -> Draft:
    """Gives the draft of the table last chosen here, which is the audit's own on turning to an audit."""
    entry, source = state.current_entry(), state.detail("table")
    if source is None or source not in sources():
        source = entry.upload.source if entry.upload else FIRST_SAMPLE
    return state.workspace().draft(source, entry)


def receive(name: str, content: bytes) -> None:
    """Makes a draft of an uploaded file, and turns to it."""
    draft = Draft(Upload(name, content))
    state.workspace().keep_draft(draft)
    state.change_detail("table", draft.upload.source)


def outline(read: Table, choices: Choices) -> Outline:
    def work_out() -> Outline:
        dataset = prepare(read, choices)
        return Outline(dataset.task, dataset.classes, len(dataset.target), dataset.feature_names, dataset.notices)

    return read.remember("outline", choices, work_out)


def runnable(draft: Draft, read: Table) -> tuple[AuditSpec, list[str]]:
    """Gives the draft's spec without the settings that it no longer fits, and a sentence for each of those."""
    choices, settings, brought = draft.choices, draft.settings, draft.brought
    if choices.scores is not None:
        brought = replace(brought, model=None)
    shape, reasons = outline(read, choices), settings.without_effect()
    if settings.metric not in (None, *metrics_for(shape.task)):
        reasons["metric"] = say.other_task(shape.task)
    for name, features in named_features(settings).items():
        if absent := [feature for feature in features if feature not in shape.features]:
            reasons[name] = say.feature_gone(absent[0])
    if "protected" in reasons:
        reasons |= {name: reasons["protected"] for name in GROUP_SETTINGS if name in settings.given}
    for name in ("select", "favourable"):
        if getattr(settings, name) not in (None, *(shape.classes or SIDES)):
            reasons[name] = say.NO_SUCH_CLASS
    if settings.cutoff is not None and shape.classes and not 0 < settings.cutoff < 1:
        reasons["cutoff"] = say.NO_CHANCE
    declared = options_of(Settings)
    said = [
        say.set_aside(declared[name].label, declared[name].in_words(getattr(settings, name)), reason)
        for name, reason in reasons.items()
    ]
    return AuditSpec(read, choices, replace(settings, **dict.fromkeys(reasons)), brought), said  # type: ignore[arg-type]


def forecast(wanted: AuditSpec) -> tuple[str, Forecast]:
    """Says how the rows would be split, and estimates what the run would take."""

    def estimate() -> tuple[str, Forecast]:
        settings = wanted.settings.resolved()
        table = wanted.joined()
        problem = make_problem(
            prepare(table, wanted.choices, has_clumps=settings.split_by == "clump"), settings, table.given_rows
        )
        return problem.plan.sentence, forecast_of(problem, settings)

    return wanted.table.remember("estimate", (wanted.choices, wanted.settings, wanted.brought.held_out), estimate)
