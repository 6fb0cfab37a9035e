"""The options of `mamcr run`. Each has the name of an argument of `audit`, or of a way to read the file."""

import argparse
import csv
from pathlib import Path
from typing import Any, NoReturn

from mamcr_core.errors import InputError


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See {self.prog} --help.")


def run_parser() -> argparse.ArgumentParser:
    # Options that are not given stay out of the result, so that `audit` alone holds the defaults.
    parser = Parser(
        prog="mamcr run",
        description="Audit a table: what do its good models rely on? A COLUMN is a name or a position from 1.",
        argument_default=argparse.SUPPRESS,
    )
    listed: dict[str, Any] = {"type": _list, "action": "extend"}
    paired: dict[str, Any] = {"type": _pair, "action": "append"}

    add = parser.add_argument_group("what to audit").add_argument
    add(
        "file", nargs="?", type=Path, default=None, metavar="FILE", help="CSV or other delimited text, Excel or Parquet"
    )
    add("--sample", metavar="NAME", help="compas, adult, wine, heart, sonar, diabetes or cultivars")
    add("--target", metavar="COLUMN", help="the column to predict")
    add("--out", type=Path, required=True, metavar="DIR", help="where to write the results")
    add("--save-rows", action="store_true", help="put the table's rows into audit.mamcr")

    add = parser.add_argument_group("reading the file (each is guessed by default)").add_argument
    add("--sheet", help="a workbook's sheet, by name or position")
    add("--encoding")
    add("--delimiter", type=lambda text: "\t" if text in ("tab", r"\t") else text, help="one character, or tab")
    add("--header", type=lambda text: int(text) or False, metavar="ROW", help="the header's row from 1, or 0 for none")
    add("--decimal", help="the decimal mark: . or ,")
    add("--missing", **listed, metavar="A,B", help="further spellings of missing")
    add(
        "--keep-markers",
        dest="guess_markers",
        action="store_false",
        help="never take a number such as -999 for missing",
    )

    add = parser.add_argument_group("columns").add_argument
    add("--task", help="binary, multiclass or regression")
    add("--positive", metavar="CLASS", help="the positive class")
    add("--cut", type=float, metavar="X", help="make the target binary: positive from X up")
    add("--ignore", **listed, metavar="A,B", help="columns to leave out")
    add("--keep", **listed, metavar="A,B", help="columns to restore that would be left out")
    add("--kind", dest="kinds", **paired, metavar="COLUMN=KIND", help="number, category, date, ...; may be repeated")
    add("--rename", **paired, metavar="COLUMN=NAME", help="a name for display; may be repeated")
    add(
        "--group",
        dest="groups",
        type=_list,
        action="append",
        metavar="A,B",
        help="replaces the groups found; may be repeated",
    )
    add("--protected", **listed, metavar="A,B", help="protected attributes, such as race or sex")

    add = parser.add_argument_group("the audit").add_argument
    add("--epsilon", type=float, metavar="E", help="how far behind the reference a good model may be (0.05)")
    add("--max-epsilon", type=float, metavar="E", help="the widest ε that can be chosen afterwards (0.10)")
    add("--models", type=int, metavar="N", help="good models to sample (200 for logistic)")
    add("--explainers", **listed, metavar="A,B", help="lofo,dalex,skater,shap,sage by default; also mdi, lime")
    add("--model-class", **listed, metavar="A,B", help="logistic by default; also forest, boosting, mlp, corels, cba")
    add("--metric", metavar="M", help="accuracy, roc_auc, balanced_accuracy, f1, precision, recall, log_loss or r2")
    add("--splits", type=int, metavar="N", help="1, or 5 where the held-out part would be small")
    add("--materiality", type=float, metavar="T", help="the θ from which a model relies on a feature (0.05)")
    add("--rbo-p", type=float, metavar="P", help="RBO's weight (0.9)")
    add("--skater-method", metavar="M", help="model-scoring or prediction-variance")
    add("--preset", help="paper: the paper's literal recipe")
    add("--own-model", type=Path, metavar="FILE.skops", help="your fitted model; it needs --held-out")
    add("--held-out", type=Path, metavar="FILE", help="the rows to hold out")
    add("--seed", type=int, metavar="S")

    add = parser.add_argument_group("where it runs").add_argument
    add("--engine", help="native or libraries")
    add("--jobs", type=int, metavar="J", help="worker processes (one a core for long runs)")
    add("--scheduler", metavar="ADDRESS", help="a Dask scheduler to run on")
    add("--no-cache", dest="cache", action="store_false")
    return parser


def _list(text: str) -> list[str]:
    """Split at commas, except within double quotes."""
    return [item.strip() for item in next(csv.reader([text], skipinitialspace=True), []) if item.strip()]


def _pair(text: str) -> tuple[str, str]:
    column, equals, value = text.rpartition("=")
    if not (column and equals and value):
        raise argparse.ArgumentTypeError(f"expected COLUMN=VALUE, not {text!r}")
    return column, value
