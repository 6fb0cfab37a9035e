"""Short ways from a frame to the engine's own objects."""

from mamcr_core import audit
from mamcr_core.data.choices import Choices
from mamcr_core.data.prepare import prepare
from mamcr_core.data.table import from_frame
from mamcr_core.findings.lens import Lens
from mamcr_core.findings.view import Findings
from mamcr_core.models.base import Recipe
from mamcr_core.models.registry import MODEL_CLASSES, model_class
from mamcr_core.questions.one_row.changes import smallest_changes
from mamcr_core.questions.one_row.limits import limits_of
from mamcr_core.questions.one_row.panel import Panel
from mamcr_core.questions.one_row.rows import find_rows
from mamcr_core.run.core_stages import NEED_STAGES
from mamcr_core.run.execution.control import Control
from mamcr_core.run.pipeline import run_audit
from mamcr_core.run.problems import make_problem
from mamcr_core.run.settings import Settings
from mamcr_core.run.spec import AuditSpec

TASKS = ["binary", "multiclass", "regression"]
CLASSES_AND_TASKS = [(name, task) for name in MODEL_CLASSES for task in model_class(name).tasks]
LINEAR = Recipe("logistic", {"C": 1.0})


def dataset_of(frame, target="y", **choices):
    return prepare(from_frame(frame), Choices(target, **choices))


def problem_of(frame, target="y", **settings):
    return make_problem(dataset_of(frame, target), Settings(**{"splits": 1, "model_classes": "logistic"} | settings))


def held_out_score(problem, recipe):
    return problem.score(recipe.split, problem.predictions(recipe.split, problem.models(recipe)))


def inline(problem):
    """A runner without workers or a cache."""
    return lambda task, items, seconds: [task(problem, item) for item in items]


def quick_audit(frame, target="y", **options):
    """Linear models and one split, for the tests of something else."""
    return audit(frame, target, **{"model_class": "logistic", "splits": 1, "jobs": 1} | options)


def need_in(frame, target="y", seed=0, split_by=None, stages=NEED_STAGES, **choices):
    """The default audit as far as need, which calls no explainer."""
    spec = AuditSpec(from_frame(frame), Choices(target, **choices), Settings(seed=seed, split_by=split_by))
    return Findings(run_audit(spec, Control(jobs=1, cache=False), stages).evidence, Lens())


def asked_about(result, row):
    """The good models, and one of the table's rows."""
    return Panel.of(result.findings, result.problem), find_rows(result.problem.dataset, result.answers.ids, row)[0]


def smallest_change(result, row):
    """The smallest change to one of the table's rows, where all but the protected columns can change."""
    limits = limits_of(result.evidence, result.problem.dataset.features, None)
    return smallest_changes(*asked_about(result, row), limits, None)[0]
