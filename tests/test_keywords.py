"""Each option is declared once, and takes effect or is refused."""

import inspect
import json

import numpy as np
import pandas as pd
import pytest
from support.planted import labels, mixed
from support.problems import quick_audit

from mamcr_core import InputError, audit, load
from mamcr_core.cli import main
from mamcr_core.cli.parser import run_parser
from mamcr_core.data.reading import ReadOptions, read_table
from mamcr_core.explainers.registry import EXPLAINERS
from mamcr_core.keywords import DECLARED
from mamcr_core.models.registry import MODEL_CLASSES

QUICK = {"model_class": "logistic", "models": 12, "explainers": ["shap"], "jobs": 1}


def test_every_option_is_in_the_signature_and_in_both_helps():
    parameters, flags = inspect.signature(audit).parameters, run_parser().format_help()
    for keyword, declared in DECLARED.items():
        assert keyword in parameters and f"\n    {keyword} (" in audit.__doc__ and declared.flag in flags
    for name in [*MODEL_CLASSES, *EXPLAINERS]:
        assert name in audit.__doc__ and name in flags
    with pytest.raises(TypeError, match="modles"):
        audit(mixed(), "y", modles=10)


def test_whole_numbers_may_come_as_floats_and_none_is_the_default():
    given = quick_audit(mixed(), "y", **QUICK | {"models": 12.0, "seed": np.int64(1), "splits": 2.0, "epsilon": None})
    assert given.to_bytes() == quick_audit(mixed(), "y", **QUICK, seed=1, splits=2).to_bytes()


def test_the_presets_epsilon_gives_way_to_the_widest():
    assert quick_audit(mixed(), "y", preset="paper", max_epsilon=0.05, **QUICK).summary["epsilon"] == 0.05


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"groups": ["size", "weight"]}, "holds only 'size'"),
        ({"groups": [["size", 1]]}, "at least two features"),
        ({"groups": [["size", "weight"]], "preset": "paper"}, "Groups of features cannot be chosen: the paper preset"),
        ({"protected": ["size"], "preset": "paper"}, "Protected attributes cannot be chosen"),
        ({"weight": "noise", "preset": "paper"}, "takes no weight"),
        ({"split_by": "entity", "preset": "paper"}, "Split by cannot be chosen"),
        ({"skater_method": "prediction-variance"}, "Skater is not among the explainers"),
        ({"engine": "libraries", "explainers": ["skater"]}, "none of the explainers has a library"),
        ({"scheduler": "tcp://127.0.0.1:1"}, "no effect with a scheduler"),
        ({"encoding": "cp1251"}, "no file is read"),
        ({"keep": ["noise"], "ignore": ["noise"]}, "'noise' cannot be kept"),
        ({"models": 20.5}, "whole number"),
        ({"seed": "soon"}, "whole number"),
        ({"cut": "high"}, "Cut must be a number"),
        ({"kinds": {"size": "colour"}}, "there is no 'colour'"),
        ({"rename": ["size"]}, "must be a dict"),
        ({"cache": "no"}, "True or False"),
    ],
)
def test_an_option_that_cannot_take_effect_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        quick_audit(mixed(), "y", **QUICK | options)


def towns(rows, seed):
    rng = np.random.default_rng(seed)
    town = rng.choice(["Ош", "Уфа"], rows)
    size = rng.integers(1000, 9000, rows) / 1000
    return pd.DataFrame({"town": town, "size": size, "y": labels(4 * (town == "Ош") - 2 + size - 5, rng)})


def as_text(frame, path):
    text = frame.to_csv(index=False, sep="|", decimal=",", float_format="%.3f")
    path.write_bytes(f"a|b|c\n{text}".encode("cp1251"))


def as_workbook(frame, path):
    with pd.ExcelWriter(path, engine="openpyxl") as writer:
        towns(300, 9).assign(y=np.arange(300) % 2).to_excel(writer, sheet_name="old", index=False)
        frame.to_excel(writer, sheet_name="new", index=False)


@pytest.mark.parametrize(
    ("save", "reading"),
    [(as_text, {"encoding": "cp1251", "delimiter": "|", "decimal": ",", "header": 2}), (as_workbook, {"sheet": "new"})],
)
def test_the_held_out_file_is_read_with_the_same_options(tmp_path, save, reading):
    first, second = tmp_path / "a.xlsx", tmp_path / "b.xlsx"
    save(towns(600, 0), first)
    save(towns(300, 1), second)
    expected = quick_audit(towns(600, 0), "y", held_out=towns(300, 1), **QUICK)
    assert expected.verdicts["size"] == "essential"

    flags = [
        f"--{name.replace('_', '-')}={value}"
        for name, value in (reading | QUICK | {"explainers": "shap", "splits": 1}).items()
    ]
    assert main(["run", str(first), "--held-out", str(second), "--target=y", f"--out={tmp_path}", *flags]) == 0
    table = read_table(first, "a", ReadOptions(**reading))
    for found in (load(tmp_path / "audit.mamcr"), quick_audit(table, "y", held_out=second, **QUICK)):
        pd.testing.assert_frame_equal(found.ranges, expected.ranges)
    assert reading.items() <= json.loads((tmp_path / "summary.json").read_text("utf-8"))["options"].items()


def test_an_option_that_fits_only_the_held_out_file_is_used_for_it(tmp_path):
    as_workbook(towns(300, 1), tmp_path / "b.xlsx")
    found = quick_audit(towns(600, 0), "y", held_out=tmp_path / "b.xlsx", sheet="new", **QUICK)
    assert found.ranges.equals(quick_audit(towns(600, 0), "y", held_out=towns(300, 1), **QUICK).ranges)
