"""The Python interface: `audit` and its result."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mamcr_core.catalogue.command_line import OUT_OF_MEMORY
from mamcr_core.catalogue.wording import paragraph
from mamcr_core.charts.chart import Chart
from mamcr_core.data.saved_rows import as_table
from mamcr_core.data.table import from_frame
from mamcr_core.document.blocks import figures_in
from mamcr_core.document.spreadsheets import to_csv
from mamcr_core.errors import InputError, InputWarning, RunFailed
from mamcr_core.evaluation.decisions import RULE_SETTINGS, rule_of
from mamcr_core.evaluation.gate import check_rows
from mamcr_core.facts.table import NoticeKind
from mamcr_core.findings.evidence import Evidence
from mamcr_core.findings.lens import Lens
from mamcr_core.findings.rivals import rivals
from mamcr_core.findings.view import Findings
from mamcr_core.keywords import Source, files_among, read_keywords, table_of, with_every_option
from mamcr_core.models import registry
from mamcr_core.notices import Severity
from mamcr_core.options import as_names
from mamcr_core.outlets import files
from mamcr_core.outlets.brief import notebook_html
from mamcr_core.outlets.memo import memo_bytes
from mamcr_core.outlets.plots import chart_named, titled
from mamcr_core.outlets.report import report_sections
from mamcr_core.outlets.slides import slides_bytes
from mamcr_core.questions.comparison.answer import compare
from mamcr_core.questions.enough.answer import Using, most_dropped, shapes_of
from mamcr_core.questions.good_models.answer import good_models
from mamcr_core.questions.good_models.downloads import file_test, model_of, with_models
from mamcr_core.questions.one_row.adverse import adverse_reasons, favouring_rule
from mamcr_core.questions.one_row.changes import smallest_changes
from mamcr_core.questions.one_row.evidence import LISTS
from mamcr_core.questions.one_row.limits import limits_of
from mamcr_core.questions.one_row.lists import Decided, decide, new_rows, read_new_file
from mamcr_core.questions.one_row.panel import Panel
from mamcr_core.questions.one_row.reasons import reasons_for
from mamcr_core.questions.one_row.rows import NEW_ROW, Row, find_rows
from mamcr_core.questions.registry import QUESTION_STAGES, TABLES
from mamcr_core.questions.reliance.conclusions import headline
from mamcr_core.questions.segments import answer as segments
from mamcr_core.questions.segments.evidence import SPLITS, Split
from mamcr_core.questions.segments.measure import split_by
from mamcr_core.rashomon.problem import Problem
from mamcr_core.run.answers import Answers
from mamcr_core.run.core_stages import PRESET_STAGES
from mamcr_core.run.execution.control import Control, Progress
from mamcr_core.run.pipeline import run_audit
from mamcr_core.run.problems import preprocessing_for
from mamcr_core.run.settings import GROUP_SETTINGS, UNIT_SETTINGS, Settings
from mamcr_core.run.spec import AuditSpec
from mamcr_core.run.stage import When
from mamcr_core.store import archive
from mamcr_core.store.atomic import check_spared, write_together

if TYPE_CHECKING:  # it brings scikit-learn, which a default audit does without
    from mamcr_core.export.estimator import AuditedModel


@dataclass(frozen=True, eq=False, repr=False)
class Audit:
    """A finished audit, seen at one ε. It never changes: `at` gives another view of it, without computing.

    Each CSV file of `export` is a DataFrame here, under its name: `ranges`, `groups`, `models` and so on. What the
    conclusions do not need is worked out when it is first asked for, and is the same whenever that is.
    """

    evidence: Evidence
    lens: Lens
    answers: Answers
    problem: Problem | None = None  # the rows and splits
    inputs: tuple[Path, ...] = ()  # the files that it was made from, which it never overwrites

    @classmethod
    def of(
        cls, evidence: Evidence, lens: Lens, problem: Problem | None = None, ids: dict[str, np.ndarray] | None = None
    ) -> "Audit":
        return cls(evidence, lens, Answers(evidence, problem, QUESTION_STAGES, ids), problem)

    def at(
        self,
        epsilon: float | None = None,
        *,
        explainers: Iterable[str] | None = None,
        rbo_p: float | None = None,
        materiality: float | None = None,
    ) -> "Audit":
        """The same audit, seen another way. Nothing is fitted again, and what is not given stays as it is.

        Args:
            epsilon: What a good model may give up, up to the audit's `max_epsilon`.
            explainers: Some of those that were computed.
            rbo_p: The lower it is, the more the top places count when two rankings are compared.
            materiality: The θ from which a model is said to rely on a feature.
        """
        names = None if explainers is None else as_names(explainers)
        changes: dict[str, Any] = {"epsilon": epsilon, "explainers": names, "rbo_p": rbo_p, "materiality": materiality}
        findings = self.findings.with_lens(**{name: value for name, value in changes.items() if value is not None})
        return replace(self, lens=findings.lens)

    @cached_property
    def findings(self) -> Findings:
        return Findings(self.evidence, self.lens, self.answers.ask)

    @property
    def verdicts(self) -> dict[str, str]:
        """Each feature's verdict, by its name."""
        return dict(self.findings.verdicts)

    @property
    def raw(self) -> np.ndarray:
        """`raw[model, explainer, feature]`, in the order of `models`, `evidence.explainers` and `evidence.features`."""
        return self.findings.evidence.models.raw

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name not in TABLES:
            return object.__getattribute__(self, name)  # raises as usual, also from within a property
        return TABLES[name](self.findings)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *TABLES]

    @property
    def summary(self) -> dict[str, Any]:
        """What summary.json holds."""
        return files.summary(self.findings)

    @property
    def charts(self) -> dict[str, Chart]:
        """Every chart of the full report, by name."""
        blocks = (block for section in report_sections(self.findings, in_full=True) for block in section.blocks)
        return {figure.name: figure.chart for figure in figures_in(blocks)}

    def plot(self, name: str = "ranges", feature: str | None = None) -> Any:
        """One of `charts` as a Plotly figure, with its title and sentence.

        Args:
            name: A key of `charts`, or "effect" for one feature's curve.
            feature: The feature of that curve.
        """
        return titled(chart_named(self.findings, name, feature))

    @property
    def rivals(self) -> tuple[str, ...]:
        """The names of the two good models that differ most in what they rely on. Yours is one, if you gave it."""
        return tuple(each.fit.name for each in rivals(self.findings) or ())

    def good_models(self, *, without: Iterable[str] = (), within: float | None = None) -> pd.DataFrame:
        """The lines of `models` that are good. Where none does without these features, one is searched for.

        Args:
            without: Features that the models were fitted without.
            within: The largest gap. By default it is ε.

        Raises:
            InputError: The search needs rows that were not saved.
        """
        absent = self.evidence.positions(as_names(without))
        found = good_models(self.findings, without=absent, within=within)
        if found.empty and 0 < len(absent) < len(self.evidence.features) and self.evidence.has_skill:
            return good_models(self.findings, within=within, among=[self.answers.cost(absent)])
        return found

    def using(
        self,
        features: Iterable[str] | None = None,
        monotone: Mapping[str, str] | None = None,
        *,
        without: Iterable[str] = (),
    ) -> Using:
        """The best model found with only these features: its `name`, `gap`, `gap_low`, `gap_high` and `in_units`.

        Args:
            features: Those that it may use. By default all.
            monotone: "rises" or "falls", by feature. The model then has that shape on every row.
            without: Those of them to leave out.
        """
        every = range(len(self.evidence.features))
        kept = every if features is None else self.evidence.positions(as_names(features))
        gone = tuple(sorted({*every} - {*kept} | {*self.evidence.positions(as_names(without))}))
        return Using.of(self.evidence, self.answers.shaped(gone, shapes_of(self.evidence, monotone or {}, gone)))

    def droppable(self, held: Iterable[str] = ()) -> Using:
        """The good model that does without the most features, as `using` gives it. Its `without` is the list to drop.

        Args:
            held: Features that you have anyway, which stay.
        """
        if not self.evidence.has_skill:
            raise InputError("No model beats guessing, with any features.")
        known = self.answers.keeping(self.evidence.positions(as_names(held)))
        return Using.of(self.evidence, most_dropped(known, self.lens.epsilon))

    def slides(self, path: str | PathLike[str]) -> None:
        """Write the findings as a PowerPoint file, whose charts can be edited.

        Args:
            path: By custom it ends in .pptx.
        """
        check_spared(self.inputs, [Path(path)])
        write_together({Path(path): slides_bytes(self.findings)})

    def memo(self, path: str | PathLike[str]) -> None:
        """Write the findings on your model as a Word file, with its tables, today's date and the hashes.

        Args:
            path: By custom it ends in .docx.
        """
        check_spared(self.inputs, [Path(path)])
        write_together({Path(path): memo_bytes(self.findings)})

    def test_rows(self, name: str) -> pd.DataFrame:
        """The rows on which a model's file is scored, by their number from 1, with its predictions and the outcomes.

        Args:
            name: As in `model`.
        """
        if self.problem is None:
            raise InputError("That needs the table's rows, and this audit was saved without them.")
        fit = self.answers.fit_named(name)
        return file_test(self.answers.evidence, self.problem, fit, self.answers.ids)[1]

    def model(self, name: str) -> "AuditedModel":
        """A fitted model that predicts from the table's own columns.

        One that a saved audit did not keep is fitted again from its rows, with a warning if its score then differs.

        Args:
            name: As `models`, `challengers`, `sets`, `alternatives` or `using` gave it.
        """
        from mamcr_core.export.estimator import AuditedModel

        fit = with_models(self.evidence, self.answers.fit_named(name))
        model, encoder, note = model_of(self.answers.evidence, self.problem, fit)
        if note:
            warnings.warn(note, stacklevel=2)
        lists = self.findings.measured(LISTS)
        cutoffs = {each.model: each.cutoff for each in lists.voters} if lists else {}
        usual = cutoffs.get(name, cutoffs.get(self.evidence.references[0].name))
        rule, cutoff = self.evidence.rule, usual if fit.cutoff is None else fit.cutoff
        return AuditedModel(
            name, model, encoder, self.evidence.about, fit.without, note, rule, cutoff, self.evidence.outcome_spread
        )

    def by(self, column: str) -> pd.DataFrame:
        """Each segment's score, and each leading feature's cost and reliance there. `differs` marks what surely does.

        Args:
            column: The one to split by. A number is cut into bands, and a date into periods.
        """
        return segments.frame(self.findings, self.split(column))

    def split(self, column: str, watcher: Control | None = None) -> Split:
        """What `by` shows, with the curves."""
        for saved in self.answers.evidence.measured.get(SPLITS.name, ()):
            if saved.column == column:
                return saved
        return self.answers.memoised(("split", column), partial(split_by, column), watcher)

    def decide(
        self, rows: Source | None = None, *, rate: float | None = None, accept: Iterable[str] = ()
    ) -> pd.DataFrame:
        """Who the good models select: a line a row, with its ids, `share`, `selected_by`, `own`, `score` and `rank`.

        New rows are compared with the table, and an `InputWarning` names each column in which they differ.

        Args:
            rows: A DataFrame or a file with the table's columns, which needs no target. By default the audit's own.
            rate: The share of these rows that each model selects. By default each keeps its cut-off.
            accept: Columns whose cells are right, however far they differ from the table's.

        Raises:
            InputError: A column differs so far that the decisions would be wrong.
        """
        found = self._decided(Panel.of(self.findings, self.problem), rows, rate, accept).frame()
        return found.set_axis(rows.index) if isinstance(rows, pd.DataFrame) else found

    def adverse_reasons(
        self,
        rows: Source | None = None,
        *,
        rate: float | None = None,
        favourable: str | None = None,
        accept: Iterable[str] = (),
    ) -> pd.DataFrame:
        """Up to four reasons for each row that your model, or else the best one, refuses. `protected` names any such.

        Args:
            rows: As in `decide`.
            rate: As in `decide`.
            favourable: The outcome that a person would want, unless the audit was told.
            accept: As in `decide`.
        """
        panel, yours = Panel.of(self.findings, self.problem), self.answers.yours
        favouring = favouring_rule(panel, yours, favourable)
        found = adverse_reasons(panel, self._decided(panel, rows, rate, accept), yours, favouring)
        if found.fact.with_protected:
            warnings.warn(paragraph([found.fact]), stacklevel=2)
        return (
            found.frame.set_axis(rows.index[found.frame["row"] - 1]) if isinstance(rows, pd.DataFrame) else found.frame
        )

    def _decided(self, panel: Panel, rows: Source | None, rate: float | None, accept: Iterable[str]) -> Decided:
        new = None
        if rows is not None:
            new = new_rows(self.evidence, table_of(rows, partial(read_new_file, self.evidence)))
            new.checked.admit(as_names(accept), stacklevel=3)
        return decide(panel, self.answers, new, rate=rate)

    def reasons(self, row: int | str | pd.DataFrame) -> pd.DataFrame:
        """One row's signed SHAP values: your model's (`own`), and the good models' `lower`, `median` and `upper`.

        Args:
            row: Its number from 1, its id as text, or a DataFrame of one new row. An id that several rows share
                gives the lines of them all, with a column `row`.
        """
        return self._about(row, lambda panel, each: reasons_for(panel, each, self.answers.yours).frame())

    def changes(
        self,
        row: int | str | pd.DataFrame,
        fixed: Iterable[str] = (),
        *,
        only: Mapping[str, Any] | None = None,
        ways: int = 1,
    ) -> pd.DataFrame:
        """The smallest realistic change that turns a row's decision: in your model, and in nine of ten that share it.

        Args:
            row: As in `reasons`.
            fixed: Features that cannot change. Protected ones never do.
            only: All that can change, and how: "any", "up", "down", a range such as (6, 24), or a list of labels.
            ways: The most different ways to give. With more than one, a column `way` numbers them.

        Returns:
            A line for each feature that changes, and none where no change was found.
        """
        if not isinstance(ways, int) or ways < 1:
            raise InputError(f"The number of ways must be 1 or more, not {ways}.")

        def ask(panel: Panel, each: Row) -> pd.DataFrame:
            assert self.problem
            limits = limits_of(self.evidence, self.problem.dataset.features, only, as_names(fixed))
            found = smallest_changes(panel, each, limits, self.answers.yours, ways=ways)
            frames = [it.frame if ways == 1 else it.frame.assign(way=it.fact.way) for it in found]
            return pd.concat(frames, ignore_index=True)

        return self._about(row, ask)

    def _about(self, wanted: int | str | pd.DataFrame, ask: Callable[[Panel, Row], pd.DataFrame]) -> pd.DataFrame:
        if self.problem is None:
            raise InputError("One row is compared with the table's others, and this audit was saved without them.")
        panel, dataset = Panel.of(self.findings, self.problem), self.problem.dataset
        if isinstance(wanted, pd.DataFrame):
            if len(wanted) != 1:
                raise InputError(f"Give one row, not {len(wanted):,}.")
            checked = check_rows(from_frame(wanted), self.problem.preprocessing, dict(enumerate(dataset.features)))
            if refusal := checked.refusal():
                raise InputError(refusal)
            checked.admit((), stacklevel=3)
            return ask(panel, Row(NEW_ROW, checked.values[0]))
        rows = find_rows(dataset, self.answers.ids, wanted)
        if len(rows) == 1:
            return ask(panel, rows[0])
        answers = [ask(panel, each) for each in rows]
        numbers = (dataset.source_rows[each.position] + 1 for each in rows)
        lines = [(number, *line) for number, each in zip(numbers, answers, strict=True) for line in each.to_numpy()]
        return pd.DataFrame(lines, columns=["row", *answers[0].columns])

    def compare(self, other: "Audit") -> pd.DataFrame:
        """The two audits side by side, with changed verdicts first.

        Args:
            other: Another audit, or another view of this one. Features are matched by name.
        """
        return compare(self.findings, other.findings)

    def again(self, **options: Any) -> "Audit":
        """A new audit of the same rows, with today's defaults.

        Args:
            **options: As `audit` takes them.

        Raises:
            InputError: The audit was saved without its rows.
        """
        spec = self.spec_of_rows()
        return audit(spec.table, **spec.choices.given | spec.settings.given | options)

    def spec_of_rows(self) -> AuditSpec:
        if self.problem is None:
            raise InputError("This audit was saved without its rows, so they cannot be audited again.")
        about = self.evidence.about
        kept = {
            name: about.options[name]
            for name in ("groups", "topics", "protected", *UNIT_SETTINGS)
            if about.options.get(name)
        }
        kept |= {name: about.options.get(name) for name in (*RULE_SETTINGS, *GROUP_SETTINGS * ("protected" in kept))}
        settings = Settings(explainers=self.evidence.explainers, max_epsilon=about.max_epsilon, seed=about.seed, **kept)
        return AuditSpec(*as_table(self.problem.dataset), settings)

    def to_bytes(self, *, rows: bool = False) -> bytes:
        """What `save` writes: all that the audit's files need, and whatever else was asked."""
        if rows and self.problem is None:
            raise InputError("This audit was saved without its rows, so it has none to save.")
        self.answers.work_out(self.answers.due(When.FOR_THE_FILES))
        problem = self.problem if rows else None
        saved_rows = (
            archive.SavedRows(problem.dataset, problem.plan, problem.own, self.answers.ids) if problem else None
        )
        return archive.pack(archive.Saved(self.answers.evidence, self.lens, saved_rows), self.answers.further_fits())

    def save(self, path: str | PathLike[str], *, rows: bool = False) -> None:
        """Write a file that `load` opens.

        Args:
            path: By custom it ends in .mamcr.
            rows: Whether to include the table, which new what-ifs and one row's reasons need.
        """
        check_spared(self.inputs, [Path(path)])
        write_together({Path(path): self.to_bytes(rows=rows)})

    def export(self, directory: str | PathLike[str], *, rows: bool = False) -> None:
        """Write the files that `mamcr run` writes: all of them, or none.

        Args:
            directory: It is made if need be.
            rows: Whether to add decisions.csv and adverse_reasons.csv, and the table to the saved audit.
        """
        folder = Path(directory)
        check_spared(
            self.inputs,
            (
                folder / name
                for name in ((*files.NAMES, files.DECISIONS, files.ADVERSE_REASONS) if rows else files.NAMES)
            ),
        )
        self.answers.work_out(self.answers.due(When.FOR_THE_FILES))
        contents = {name: text.encode() for name, text in files.text_files(self.findings).items()}
        contents[files.SAVED_AUDIT] = self.to_bytes(rows=rows)
        if rows and self.evidence.has_skill and self.findings.sampled.any():
            contents[files.DECISIONS] = to_csv(self.decide()).encode()
            with suppress(InputError):  # no outcome is named as favourable, or the model that decides is not at hand
                contents[files.ADVERSE_REASONS] = to_csv(self.adverse_reasons()).encode()
        folder.mkdir(parents=True, exist_ok=True)
        write_together({folder / name: content for name, content in contents.items()})

    def _repr_html_(self) -> str:
        return notebook_html(self.findings)

    def __repr__(self) -> str:
        said = paragraph(headline(self.findings))
        return f"<Audit({self.evidence.about.name!r}, epsilon={self.lens.epsilon:g}): {said}>"


class RunStatus:
    """What `progress` is called with."""

    def __init__(self, progress: Progress, lens: Lens) -> None:
        self.stage, self.fraction, self.estimate = progress.stage, progress.fraction, progress.estimate
        self._evidence, self._lens = progress.evidence, lens

    @cached_property
    def so_far(self) -> Audit | None:
        """None until it is known what is needed. That answer is final; the ranges then fill in."""
        return Audit.of(self._evidence(), self._lens) if self._evidence else None


@with_every_option
def audit(frame: Source, target: str | int, **options: Any) -> Audit:
    """Audit a table: which features do its good models rely on?

    `frame` is a DataFrame, a file's path or what `read_table` gives. `progress` is called with an object that has
    `stage`, `fraction`, `estimate` and `so_far`. None stands for an option's default. Bad input raises `InputError`,
    whose message names the cause.
    """
    result = audit_until(When.AT_ONCE, frame, options | {"target": target})
    for notice in result.evidence.about.notices:
        if notice.kind == NoticeKind.HELD_OUT and notice.severity == Severity.CAUTION:
            warnings.warn(notice.text, InputWarning, stacklevel=2)
    return result


def audit_until(when: When, frame: Source, options: dict[str, Any]) -> Audit:
    """`audit`, with the questions that are due by then answered in the same run."""
    spec, lens, control = read_keywords(frame, options)
    if progress := options.get("progress"):
        control = replace(control, on_progress=lambda made: progress(RunStatus(made, lens)))
    return replace(run_spec(spec, control, when), lens=lens, inputs=files_among(frame, options))


def run_spec(spec: AuditSpec, control: Control, when: When = When.AT_ONCE) -> Audit:
    """The one way to run an audit."""
    due = [stage for stage in QUESTION_STAGES if stage.when <= when or spec.settings.full]
    try:
        run = run_audit(spec, control, (*PRESET_STAGES[spec.settings.preset], *due))
    except MemoryError as error:
        raise RunFailed(OUT_OF_MEMORY) from error
    return Audit(run.evidence, spec.settings.first_lens, Answers.after(run, QUESTION_STAGES), run.problem)


def load(source: str | PathLike[str] | bytes) -> Audit:
    """Open a saved audit of any release. No code in it is run.

    Args:
        source: Its path, or its bytes.

    Raises:
        InputError: The file is damaged, or from a newer release.
    """
    saved = archive.read(source if isinstance(source, bytes) else Path(source))
    evidence, about, rows = saved.evidence, saved.evidence.about, saved.rows
    if rows is None:
        return Audit.of(evidence, saved.lens)
    classes = {name: registry.model_class(name) for name in about.model_classes if name in registry.MODEL_CLASSES}
    preprocessing = evidence.preprocessing or preprocessing_for(rows.dataset, rows.plan)
    problem = Problem(
        rows.dataset,
        rows.plan,
        preprocessing,
        about.seed,
        about.metric,
        classes,
        rows.own,
        label_scores=evidence.label_scores,
    )
    rule = evidence.rule or rule_of(rows.dataset, about.options.get("favourable"), about.options.get("rate"))
    if evidence.rule is None and rows.own is not None:
        compared = rows.plan.compared_rows
        rule = replace(rule, own_cutoff=rule.cutoff_for(rows.own[compared], rows.dataset.row_weights[compared]))
    return Audit.of(replace(evidence, preprocessing=preprocessing, rule=rule), saved.lens, problem, rows.ids)
