"""What is written destroys nothing, and what is handed on without rows names nobody."""

import errno
import os
from pathlib import Path

import pytest
from support.files import all_text, contents
from support.planted import mixed
from support.problems import quick_audit

from mamcr_core import InputError, audit
from mamcr_core.cli import main
from mamcr_core.data.choices import Choices
from mamcr_core.data.prepare import prepare
from mamcr_core.data.reading import read_table

MARKER = "zebulon"


@pytest.fixture(scope="module")
def audits():
    return [quick_audit(mixed(), models=12, seed=seed) for seed in (0, 1)]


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
    assert after["facts.csv"].startswith(b"\xef\xbb\xbfkind,") and after["theta.csv"].startswith(b"model,")
