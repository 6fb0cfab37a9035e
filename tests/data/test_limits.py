"""Input past a limit is refused before it is unpacked."""

import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from mamcr_core.data import limits
from mamcr_core.data.reading import read_table
from mamcr_core.data.table import from_frame
from mamcr_core.errors import InputError


def small_workbook(edit=lambda sheet: None):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in (["a", "y"], [1, 0], [2, 1]):
        book.active.append(row)
    edit(book.active)
    book.save(file)
    return file.getvalue()


def with_members(data, members):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new:
        for name, content in ({name: old.read(name) for name in old.namelist()} | members).items():
            new.writestr(name, content)
    return file.getvalue()


def test_an_oversized_file_is_refused(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    with pytest.raises(InputError, match="limit is 250 MB"):
        read_table(tmp_path / "big.csv", "big.csv")


def test_too_many_rows_or_columns_are_refused_in_every_form(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 300)
    assert len(read_table(b"a,b\n" + b"1,2\n" * 300, "t").frame) == 300
    for shape, cause in (((301, 2), "300 rows"), ((3, 1001), "1,000 columns.*without looking at the target")):
        frame = pd.DataFrame(np.ones(shape, dtype=int)).add_prefix("c")
        for data in (frame.to_csv(index=False).encode(), frame.to_parquet()):
            with pytest.raises(InputError, match=cause):
                read_table(data, "t")
        with pytest.raises(InputError, match=cause):
            from_frame(frame)


def test_a_far_cell_is_refused_but_far_formatting_is_not():
    with pytest.raises(InputError, match="reaches row 50,000 and column 900"):
        read_table(small_workbook(lambda sheet: sheet.cell(50_000, 900, "x")), "t")
    formatted = small_workbook(lambda sheet: setattr(sheet.cell(50_000, 900), "number_format", "0.00"))
    assert read_table(formatted, "t").frame.shape == (2, 2)


def test_a_workbook_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 10**6)
    rows = "".join(f'<row r="{i}"><c r="A{i}" t="s"><v>0</v></c></row>' for i in range(1, 200))
    repeated_text = {
        "xl/sharedStrings.xml": f"<sst><si><t>{'x' * 30_000}</t></si></sst>",
        "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
    }
    for members in ({"xl/padding.xml": " " * 10**6}, repeated_text):
        with pytest.raises(InputError, match="Unpacked"):
            read_table(with_members(small_workbook(), members), "t")


def test_a_parquet_file_that_unpacks_past_the_limit_is_refused():
    file = io.BytesIO()
    text = pa.DictionaryArray.from_arrays(np.zeros(20_000, np.int8), ["x" * 60_000])
    pq.write_table(pa.table({"text": text}), file, store_schema=False)
    with pytest.raises(InputError, match="Unpacked"):
        read_table(file.getvalue(), "t")
