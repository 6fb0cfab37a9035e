"""What is written destroys nothing, and what is handed on without rows names nobody."""

import base64
import errno
import io
import os
import re
import zipfile
from pathlib import Path

import numpy as np
import onnx
import pandas as pd
import pytest
from onnx import numpy_helper
from support.planted import mixed
from support.problems import quick_audit

from mamcr_core import InputError, audit, load
from mamcr_core.cli import main
from mamcr_core.data.choices import Choices
from mamcr_core.data.prepare import prepare
from mamcr_core.data.reading import read_table
from mamcr_core.models.registry import DEFAULT_CLASSES, MODEL_CLASSES

MARKER = "zebulon"


@pytest.fixture(scope="module")
def audits():
    return [quick_audit(mixed(), models=12, seed=seed) for seed in (0, 1)]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def all_text(content):
    if content.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(content))
        return b"".join(map(archive.read, archive.namelist()))
    return content + b"".join(map(base64.b64decode, re.findall(rb"text/csv;charset=utf-8;base64,([^\"]+)", content)))


def test_a_marker_in_a_title_a_note_a_stray_cell_and_rare_labels_is_in_no_file(tmp_path, capsys):
    frame = mixed("multiclass").round(3).astype(object).assign(flag="no", day="01/02/2020")
    frame.loc[::2, "day"] = "03/04/2020"
    for row, name in enumerate(("size", "colour", "flag", "y")):
        frame.loc[20 + row, name] = f"{MARKER} in {name}"
    frame.loc[[30, 31], "colour"] = [f"{MARKER} twice", f"{MARKER.upper()} twice"]
    file = tmp_path / "people.csv"
    file.write_text(f"Kept by {MARKER}\n{frame.to_csv(index=False)}* {MARKER} left in May\n")
    on_the_data_page = [notice.with_cells for notice in prepare(read_table(file, "people"), Choices("y")).notices]
    assert sum(MARKER in text for text in on_the_data_page) == 5

    arguments = "--target y --models 24 --splits 1 --model-class logistic,additive,cba --protected colour,flag --jobs 1"
    assert main(["run", str(file), "--out", str(tmp_path / "out"), *arguments.split()]) == 0
    handed_on = contents(tmp_path / "out") | {"terminal": capsys.readouterr().out.encode()}
    assert b"Skipped 1 row above the table, starting at row 1." in handed_on["summary.json"]
    assert b"(a rare value)" in all_text(handed_on["audit.mamcr"])
    assert [name for name, content in handed_on.items() if MARKER.encode() in all_text(content).lower()] == []
    assert b"/2020" not in handed_on["summary.json"]


def test_no_file_model_or_scorecard_holds_one_persons_value(tmp_path):
    rng, rows = np.random.default_rng(0), 400
    frame = pd.DataFrame(
        {
            "salary": np.append([287_654.32, 7_123.45], rng.lognormal(10.8, 0.5, rows - 2).round(2)),
            "hired": pd.Timestamp("2010-01-01") + pd.to_timedelta([5043, -1111, *rng.integers(0, 4000, rows - 2)], "D"),
            "grade": [91_337, *rng.choice([30_000, 40_000, 50_000], rows - 1)],
            "bonus": np.append(rng.uniform(1e3, 9e4, 12).round(2), np.zeros(rows - 12)),
            "severance": [0] * (rows - 1) + [123_457],
            "illness": ["none known"] * (rows - 2) + [MARKER] * 2,
        }
    )
    signal = (
        3 * (np.log(frame.salary) - 10.8) + 0.4 * (frame.hired.dt.year - 2015) + frame.grade / 1e4 + frame.bonus / 2e4
    )
    frame["y"] = (signal + rng.normal(size=rows) > 4).astype(int)
    options = {"model_class": list(MODEL_CLASSES), "protected": ["salary"], "explainers": ["skater"], "split_by": "row"}
    result = audit(
        frame, "y", keep=["severance", "illness"], models=14, splits=1, max_epsilon=0.9, jobs=1, **options
    ).at(0.9)
    result.export(tmp_path)
    opened, texts, numbers = load(tmp_path / "audit.mamcr"), list(map(all_text, contents(tmp_path).values())), []
    assert len(opened.evidence.features) == 6 and set(opened.models.model_class) == set(MODEL_CLASSES)
    for fit in opened.evidence.models.records:
        model = opened.model(fit.name)
        numbers += [array.ravel() for array in getattr(model.model, "model", model.model).to_arrays().values()]
        if fit.recipe.model_class in DEFAULT_CLASSES:
            texts.append(content := model.to_onnx())
            numbers += [
                numpy_helper.to_array(each).ravel() for each in onnx.load_from_string(content).graph.initializer
            ]
        if fit.recipe.model_class in ("logistic", "additive"):
            texts.append(model.scorecard().to_csv().encode())
    texts = [text.partition(b"plotly.js")[0] if text.startswith(b"<!") else text for text in texts]
    numbers.append(np.array(re.findall(rb"\d+(?:\.\d+)?", b" ".join(texts)), float))
    days = (frame.hired[:2] - pd.Timestamp("1970-01-01")).dt.days
    secrets = [*frame.salary[frame.salary % 100 > 0], *frame.bonus[:12], 91_337, 123_457, *days]
    assert not np.isin(secrets, np.concatenate(numbers).astype(float)).any()
    assert not [word for word in (MARKER, *frame.hired[:2].astype(str)) if any(word.encode() in text for text in texts)]
    assert opened.evidence.preprocessing.numbers[opened.evidence.features.index("severance")].centre == 0


@pytest.mark.parametrize("arguments", ["groups.csv", "link.csv", "other.csv --held-out groups.csv"])
def test_an_input_is_never_overwritten(tmp_path, monkeypatch, capsys, arguments):
    monkeypatch.chdir(tmp_path)
    for name in ("groups.csv", "other.csv"):
        mixed().to_csv(name, index=False)
    Path("link.csv").symlink_to("groups.csv")
    before = contents(tmp_path)
    assert main(["run", *arguments.split(), "--target", "y", "--out", "."]) == 2
    assert capsys.readouterr().err.startswith("mamcr: groups.csv is an input")  # before any progress
    assert contents(tmp_path) == before


def test_python_spares_its_input_too(tmp_path):
    mixed().to_csv(tmp_path / "models.csv", index=False)
    result = audit(tmp_path / "models.csv", "y", model_class="logistic", models=12, splits=1, jobs=1).at(0.03)
    for write, place in ((result.export, tmp_path), (result.save, tmp_path / "models.csv")):
        with pytest.raises(InputError, match="is an input"):
            write(place)


@pytest.mark.parametrize("failing", ["fsync", "rename"])
@pytest.mark.parametrize("fresh", [False, True])
def test_a_failed_export_changes_nothing_and_names_the_file(audits, tmp_path, monkeypatch, failing, fresh):
    if not fresh:
        audits[0].export(tmp_path)
    before, calls = contents(tmp_path), iter(range(100))
    owner, name = (os, "fsync") if failing == "fsync" else (Path, "replace")
    real = getattr(owner, name)

    def fail_the_third(*arguments):
        if next(calls) == 2:
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(*arguments)

    monkeypatch.setattr(owner, name, fail_the_third)
    with pytest.raises(OSError, match=r"No space left on device. No file was changed: '.*\.csv'"):
        audits[1].export(tmp_path)
    assert contents(tmp_path) == before


def test_an_export_keeps_permissions_and_excel_can_read_it(audits, tmp_path):
    audits[0].export(tmp_path)
    before = contents(tmp_path)
    (tmp_path / "ranges.csv").chmod(0o600)
    audits[1].export(tmp_path)
    after = contents(tmp_path)
    assert after.keys() == before.keys() and after["theta.csv"] != before["theta.csv"]
    assert (tmp_path / "ranges.csv").stat().st_mode & 0o777 == 0o600
    assert after["ranges.csv"].startswith(b"\xef\xbb\xbffeature,") and after["theta.csv"].startswith(b"model,")
