"""The one list of questions. It drives the run, the navigation, the report, the output files and the terminal."""

from importlib import import_module

from mamcr_core.questions.question import Question

# Each is a folder here, whose section.py holds its QUESTION.
_FOLDERS = (
    "reliance",
    "enough",
    "effects",
    "pairs",
    "own_model",
    "protected",
    "one_row",
    "segments",
    "weak_spots",
    "stability",
    "good_models",
    "rules",
    "agreement",
    "dispersion",
    "checks",
    "record",
    "comparison",
)
QUESTIONS: dict[str, Question] = {
    name: import_module(f"mamcr_core.questions.{name}.section").QUESTION for name in _FOLDERS
}
PAGES = list(dict.fromkeys(question.page for question in QUESTIONS.values()))  # two questions may share one
TABLES = {name: table for question in QUESTIONS.values() for name, table in question.tables.items()}
QUESTION_STAGES = tuple(stage for question in QUESTIONS.values() for stage in question.stages)
MEASUREMENTS = tuple(stage.gives for stage in QUESTION_STAGES if stage.gives)
