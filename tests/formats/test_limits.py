"""Input past a limit. ``benchmarks/limits.py`` has the same cases at full size, with their times."""

import io
import subprocess
import sys
import zipfile

import pytest
import xlsxwriter

from tests.support import ROOT

READ_EACH = """
import os, resource, sys
os.environ["OPENBLAS_NUM_THREADS"] = "1"
resource.setrlimit(resource.RLIMIT_AS, (2_000_000_000, 2_000_000_000))
from pathlib import Path
from stamp_dagster.core.plan import Plan
from stamp_dagster.core.errors import InputError
from stamp_dagster.core.disk import Source
from stamp_dagster.formats.toml import read_toml
from stamp_dagster.formats.importers.request import ImportRequest
from stamp_dagster.formats.importers.sources import gather

for path in map(Path, sys.argv[1:]):
    try:
        read_toml(Source.read(path), Plan) if path.suffix == ".toml" else gather([path], ImportRequest())
    except InputError as error:
        print(error)
"""


def workbook(cells):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        for place, text in cells.items():
            sheet.write(place, text)
    return file.getvalue()


def archive(name, declared):
    """A member of a million bytes that claims another size."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr(name, " " * 1_000_000)
        packed.getinfo(name).file_size = declared
    return file.getvalue()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on address space")
def test_input_past_each_limit_is_refused_in_two_gigabytes(tmp_path):
    cases = {
        "size.csv": (None, "the limit is 250,000,000"),
        "row.csv": (b"draw_id\n" + b"," * 10_000_001, "more than 10,000,000 characters"),
        "rows.csv": (b"draw_id\n" + b"\n" * 3_000_001, "more than 3,000,000 rows"),
        "rows.jsonl": (b"\n" * 3_000_001, "more than 3,000,000 rows"),
        "columns.csv": (b"draw_id" + b",a" * 2_000_000, "more than 2,000 columns"),
        "cells.csv": (b"draw_id\n" + (b"," * 1_999 + b"\n") * 15_001, "more than 30,000,000 cells"),
        "cell.jsonl": (b'{"draw_id": "' + b"x" * 2_000_001 + b'"}', "a cell has more than 2,000,000 characters"),
        "deep.jsonl": (b'{"a":' * 100_000, "nested too deeply"),
        "deep.json": (b"[" * 100_000, "nested too deeply"),
        "values.json": (b"[" + b"[]," * 4_000_001, "more than 8,000,000 commas"),
        "deep.toml": (b"a = " + b"[" * 100_000, "nested too deeply"),
        "key.toml": (b"a." * 400_000 + b"a = 1", "nested too deeply"),
        "stray.xlsx": (workbook({"A1": "draw_id", "XFD1048576": "x"}), "row 1,048,576, column 16,384"),
        "shared.xlsx": (workbook({f"A{i}": "x" * 32_000 for i in range(1, 9_000)}), "250,000,000 characters"),
        "bomb.xlsx": (archive("a.xml", 10**10), "more than 250,000,000 bytes once unpacked"),
        "bomb.eval": (archive("header.json", 10**10), "more than 2,000,000,000 bytes once unpacked"),
        "part.eval": (archive("header.json", 10**9), "more than 150,000,000 bytes once unpacked"),
        "false-size.eval": (archive("header.json", 100), "can't be opened"),
    }
    for name, (data, _) in cases.items():
        with (tmp_path / name).open("wb") as file:
            file.write(data) if data else file.truncate(400_000_000)
    command = [sys.executable, "-c", READ_EACH, *(tmp_path / name for name in cases)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for line, (name, (_, message)) in zip(done.stdout.splitlines(), cases.items(), strict=True):
        assert name in line
        assert message in line
