import csv
import io
import json
from contextlib import suppress

import openpyxl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from stamp_dagster.core.disk import Source
from stamp_dagster.core.errors import InputError
from stamp_dagster.formats.limits import MAX_CELL_CHARS
from stamp_dagster.formats.table_files import read_sheet

ROWS = [["007", "NA"], ["1e5", "café, €5; null"]]
CLEAN = 'draw_id,answer\n007,NA\n1e5,"café, €5; null"\n'


def read(data, name="t.csv", **options):
    source = Source(name, data.encode() if isinstance(data, str) else data)
    return read_sheet(source, ["draw_id", "answer"], **options).cells


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        f"```csv\n{CLEAN}```",
        'sep=;\ndraw_id;answer\n007;NA\n1e5;"café, €5; null"\n',
        "draw_id\tanswer\n007\tNA\n1e5\tcafé, €5; null\n",
        "Answer\nMade on 5 October, by the team, for review\n\n" + CLEAN,
        ',draw_id,answer,\n,007,NA,\n,,,\n  \n,1e5,"café, €5; null",\n',
        'draw_id, answer\n007, NA\ndraw_id, answer\n1e5, "café, €5; null"\n',
    ],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(data):
    assert read(data).to_numpy().tolist() == ROWS


def test_a_workbook_is_read_from_the_sheet_that_has_the_columns():
    data = workbook(Notes=[["Read me"]], Data=[["Title"], [], ["draw_id", "answer"], *ROWS, [7, True]])
    cells = read(data, "t.xlsx")
    assert cells.to_numpy().tolist() == [*ROWS, ["7", "true"]]
    assert cells.index.tolist() == [4, 5, 6]


def test_two_sheets_that_fit_need_a_choice():
    data = workbook(May=[["draw_id"], ["a"]], June=[["draw_id"], ["b"]])
    with pytest.raises(InputError, match=r"several sheets.*--sheet"):
        read(data, "t.xlsx")
    assert read(data, "t.xlsx", sheet="june")["draw_id"].tolist() == ["b"]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("t.csv", "", "it is empty"),
        ("t.csv", "draw_id,answer\na,one, two\n", "row 2: there are more cells than headers"),
        ("t.csv", 'draw_id,answer\na,ok\nb,"never ends\nc,lost\n', "row 3: a quoted cell never closes"),
        ("t.csv", "draw_id,answer\na,ok\nb", "row 3: the file stops in the middle"),
        ("t.csv", "draw_id,answer\na," + "x" * (MAX_CELL_CHARS + 1), "row 2: a cell has more than"),
        ("t.jsonl", '{"draw_id": "a"}\n{"draw_', "row 2: this is not JSON"),
        ("t.csv", CLEAN.encode() + b"a,\x92\n", "line 4: the byte 0x92 is not UTF-8, as the rest is"),
        ("t.csv", CLEAN.encode("cp1252") + b"a,\x81\n", "line 4: the byte 0x81 is neither"),
        ("t.csv", CLEAN.encode("utf-16-le"), "UTF-16 with no byte-order mark"),
        ("t.jsonl", "[" * 100_000, "nested too deeply"),
        ("t.xlsx", workbook(A=[["draw_id"]])[:900], "can't be opened as a workbook"),
    ],
    ids=lambda value: repr(value)[:30] if isinstance(value, str) else "workbook",
)
def test_a_broken_file_is_refused_with_its_row(name, data, message):
    with pytest.raises(InputError, match=message):
        read(data, name)


@given(st.lists(st.text(), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_any_text_survives_csv_and_jsonl(texts, separator):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([["draw_id", "answer"], *enumerate(texts)])
    lines = [json.dumps({"draw_id": i, "answer": text}, ensure_ascii=False) for i, text in enumerate(texts)]
    assert read(file.getvalue())["answer"].tolist() == texts
    assert read("\n".join(lines), "t.jsonl")["answer"].tolist() == texts


def test_spaces_that_begin_an_answer_are_kept():
    assert read("draw_id,answer\na,   indented\n")["answer"].tolist() == ["   indented"]


def test_half_a_surrogate_pair_is_replaced():
    assert read('{"draw_id": "a", "answer": "x\\ud83d"}', "t.jsonl")["answer"].tolist() == ["x\ufffd"]


def test_a_short_file_with_a_euro_sign_is_utf_8_and_german_quotes_are_windows_1252():
    assert read("draw_id,answer\na,€5")["answer"].tolist() == ["€5"]
    assert read("draw_id,answer\na,„groß“ für".encode("cp1252"))["answer"].tolist() == ["„groß“ für"]


def test_a_markdown_table_is_read():
    cells = read("| draw_id | answer |\n| --- | :---: |\n| 007 | NA |\n", "t.txt")
    assert cells.map(str.strip).to_numpy().tolist() == [["007", "NA"]]


def test_a_workbooks_error_is_never_a_blank_and_a_merged_cell_fills_its_rows():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in [["draw_id", "answer"], ["a", "both"], ["b"], ["c", "#N/A"], ["d", "=A2"]]:
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.save(file)
    assert read(file.getvalue(), "t.xlsx")["answer"].tolist() == ["both", "both", "#N/A", "#NOT CALCULATED"]


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\ufffe\uffff")), min_size=1, max_size=5))
def test_any_text_survives_a_workbook(texts):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["draw_id", "answer"])
        for row, text in enumerate(texts, 1):
            sheet.write_number(row, 0, row)
            sheet.write_string(row, 1, text)
    assert read(file.getvalue(), "t.xlsx")["answer"].tolist() == texts


BOOK = workbook(A=[["draw_id", "answer"], *ROWS])


@given(st.binary(max_size=30), st.integers(0, len(BOOK)), st.sampled_from(["t.csv", "t.jsonl", "t.json", "t.xlsx"]))
def test_any_bytes_give_a_table_or_a_message(junk, place, name):
    whole = {"t.csv": CLEAN.encode(), "t.xlsx": BOOK}.get(name, b'{"draw_id": "a", "answer": [1.0]}\n')
    place %= len(whole)
    for data in (junk, whole[:place] + junk + whole[place + len(junk) :]):
        with suppress(InputError):
            assert read(data, name).notna().all(axis=None)


def test_a_sheet_with_more_optional_columns_is_not_chosen_unasked():
    data = workbook(May=[["draw_id"], ["a"]], June=[["draw_id", "answer"], ["b", "x"]])
    with pytest.raises(InputError, match="several sheets"):
        read(data, "t.xlsx", enough=["draw_id"])
