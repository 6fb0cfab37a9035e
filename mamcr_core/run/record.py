"""How an audit was made: written into its evidence, and read back for the report and for Compare."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from mamcr_core.data.dataset import Dataset
from mamcr_core.data.value_names import value_names
from mamcr_core.evaluation.metrics import familiar_metric
from mamcr_core.facts.table import NoticeKind
from mamcr_core.findings.evidence import About, Probe
from mamcr_core.findings.lens import Lens
from mamcr_core.findings.view import Findings
from mamcr_core.options import options_of
from mamcr_core.rashomon.problem import Problem
from mamcr_core.run.execution.control import Control
from mamcr_core.run.spec import RECORDS, AuditSpec
from mamcr_core.run.versions import versions


def about(spec: AuditSpec, dataset: Dataset, problem: Problem, probes: Sequence[Probe] = ()) -> About:
    """Records what a spec audits, and how. `dataset` is the whole table, of which the problem may hold a sample."""
    settings = spec.settings.resolved()
    records = (spec.reading, spec.choices, settings, spec.brought)
    options = {name: getattr(record, name) for record in records for name in options_of(type(record))}
    shown = {spec.table.find(column): name for column, name in spec.choices.rename.items()}
    named = {spec.table.find(column): text for column, text in spec.choices.value_names.items()}
    # A probe asks with both scores what a leak's notice can only ask.
    probed = {name for each in probes if each.kind == "given away" and each.matters for name in each.columns}
    notices = (
        each for each in problem.dataset.notices if each.kind != NoticeKind.LEAK or probed.isdisjoint(each.columns)
    )
    sources = {"table": spec.table, "held_out": spec.brought.held_out, "model": spec.brought.model}
    return About(
        name=dataset.name,
        fingerprint=dataset.fingerprint,
        rows=len(dataset.target),
        rows_used=len(problem.dataset.target),
        target=dataset.target_name,
        task=dataset.task,
        classes=dataset.classes,
        metric=problem.metric_name,
        model_classes=tuple(problem.model_classes),
        max_epsilon=settings.max_epsilon,
        seed=settings.seed,
        split_by=problem.plan.by,
        split_sentence=problem.plan.sentence,
        weight=problem.dataset.weights.name if problem.dataset.weights else None,
        familiar_metric=familiar_metric(problem.dataset).name if dataset.classes else None,
        options={name: _plain(value) for name, value in options.items()},
        ignored=dict(dataset.ignored),
        notices=tuple(notices),
        probes=tuple(probes),
        id_columns=dataset.id_columns,
        titles=dict(spec.table.titles),
        topic_names=dict(spec.table.topic_names),
        nouns=dict(spec.table.nouns),
        value_names=value_names(dataset, {shown.get(name, name): text for name, text in named.items()}),
        rows_given=len(problem.dataset.target) - problem.plan.rows_split,
        hashes={name: each.sha256 for name, each in sources.items() if getattr(each, "sha256", "")},
        versions=dict(versions(settings.engine)),
    )


class RecordedOption(NamedTuple):
    """One option of an audit, as it is shown."""

    label: str
    value: str | None  # None where it is not in this audit
    worth_saying: bool  # False for an option that was left alone


def made_with(findings: Findings) -> list[RecordedOption]:
    """Lists each option that bears on the result. Where one was left open, this gives what the run settled on."""
    evidence, about = findings.evidence, findings.evidence.about
    settled = {
        "target": about.target,
        "task": about.task,
        "metric": about.metric,
        "model_classes": about.model_classes,
        "explainers": evidence.explainers,
        "split_by": about.split_by,
        **({"weight": about.weight} if about.weight else {}),
        "splits": len(evidence.splits),
        "max_epsilon": about.max_epsilon,
        "seed": about.seed,
        **({"positive": about.classes[1]} if about.task == "binary" else {}),
        **{name: getattr(findings.lens, name) for name in options_of(Lens)},
    }
    values, listed = about.options | settled, []
    for record in (record for record in RECORDS if record is not Control):
        for name, declared in options_of(record).items():
            words = declared.in_words(values[name]) if name in values else None
            usual = words in (None, declared.in_words(declared.default))
            listed.append(RecordedOption(declared.label, words, name in settled or not usual))
    is_a_choice = findings.explainers != evidence.explainers
    return [*listed, RecordedOption("Explainers merged", ", ".join(findings.explainers), is_a_choice)]


def _plain(value: Any) -> Any:
    """Gives an option's value as JSON. A table or a file is recorded by its name, and an estimator by its type's."""
    if isinstance(value, tuple):
        return [_plain(part) for part in value]
    if isinstance(value, dict):
        return {name: _plain(part) for name, part in value.items()}
    if isinstance(value, str | int | float | None):
        return value
    return str(getattr(value, "name", getattr(value, "__name__", type(value).__name__)))
