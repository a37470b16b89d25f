"""Time and memory to read large tables, and to refuse input past each limit, in 2 GB of address space.

Run as ``python -m benchmarks.limits [WORD...]``; the words choose cases. It needs 300 MB of scratch space.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

CAP_BYTES = 2_000_000_000
HEADER = "draw_id,answer\n"


def text(*parts):
    def write(path):
        with path.open("w", encoding="utf-8") as file:
            for part in parts:
                file.writelines(part() if callable(part) else [part])

    return write


def times(piece, count):
    return lambda: (piece * (count // 100) for _ in range(100))


def zipped(**members):
    def write(path):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, pieces in members.items():
                with archive.open(name, "w") as member:
                    member.writelines(piece.encode() for piece in pieces())

    return write


def stray_byte(path):
    text(HEADER, times(f"a,\U0001f600{1:993}\n", 240_000))(path)
    with path.open("ab") as file:
        file.write(b"b,\x92\n")


def stray_cell(path):
    import xlsxwriter

    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "draw_id")
        sheet.write("XFD1048576", "x")


def shared_text(path):
    import xlsxwriter

    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet().write_column("A1", ["x" * 32_000] * 100_000)


def full_workbook(path):
    import xlsxwriter

    with xlsxwriter.Workbook(path, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["draw_id", "answer"])
        for row in range(1, 100_001):
            sheet.write_row(row, 0, [row, f"{row} {'word ' * 200}"])


def draws():
    return (f"d{i},{i} \U0001f600 {'word ' * 200}\n" for i in range(100_000))


def gradings():
    return (f"d{i % 100_000},j{i // 500_000},PASS,{i // 100_000 % 5},0.{i % 9973},false\n" for i in range(2_500_000))


def json_gradings():
    keys = ("draw_id", "judge", "verdict", "repeat")
    return (json.dumps(dict(zip(keys, line.split(","), strict=False))) + "\n" for line in gradings())


CASES = {
    "read 100,000 draws of 1 kB": ("draws.csv", text(HEADER, draws)),
    "read 100,000 draws of 1 kB as xlsx": ("draws.xlsx", full_workbook),
    "read 2,500,000 gradings": ("gradings.csv", text("draw_id,judge,verdict,repeat,probability,truncated\n", gradings)),
    "read 2,500,000 gradings as JSONL": ("gradings.jsonl", text(json_gradings)),
    "read 249 MB": ("draws.csv", text(HEADER, lambda: (f"{i},\U0001f600{i:982}\n" for i in range(250_000)))),
    "a stray byte at the end of 240 MB": ("draws.csv", stray_byte),
    "a line of 400 MB": ("draws.csv", lambda path: (path.touch(), os.truncate(path, 400_000_000))),
    "a line of 240 MB": ("draws.csv", text(HEADER, "a,\U0001f600", times("x", 240_000_000))),
    "240,000,000 columns": ("draws.csv", text("draw_id", times(",", 240_000_000))),
    "5,000,000 columns": ("draws.csv", text("draw_id", times(",a", 4_900_000))),
    "200,000,000 empty rows": ("draws.csv", text(HEADER, times("\n", 200_000_000))),
    "200,000,000 empty cells": ("draws.csv", text(HEADER, times("," * 1_999 + "\n", 100_000))),
    "7,000,000 different values": (
        "draws.csv",
        text(
            "draw_id" + ",x" * 9 + "\n",
            lambda: (f"{i},{i}a,{i}b,{i}c,{i}d,{i}e,{i}f,{i}g,{i}h,{i}i\n" for i in range(700_000)),
        ),
    ),
    "100,000,000 empty JSONL rows": ("draws.jsonl", text(times("\n", 100_000_000))),
    "deep JSON": ("draws.jsonl", text('{"a":', times("[", 5_000_000))),
    "30,000,000 JSON lists": ("log.json", text("[", times("[],", 30_000_000), "[]]")),
    "deep TOML": ("volume.toml", text("a = ", times("[", 900_000))),
    "a long TOML key": ("volume.toml", text(times("a.", 400_000), "a = 1")),
    "a workbook with a cell at XFD1048576": ("draws.xlsx", stray_cell),
    "a workbook that shares 3 GB of text": ("draws.xlsx", shared_text),
    "a workbook that unpacks to 300 MB": (
        "draws.xlsx",
        zipped(**{"xl/worksheets/sheet1.xml": times(" ", 300_000_000)}),
    ),
    "a log that unpacks to 300 MB in one part": ("log.eval", zipped(**{"header.json": times(" ", 300_000_000)})),
}


def read(path):
    resource.setrlimit(resource.RLIMIT_AS, (CAP_BYTES, CAP_BYTES))
    from stamp_dagster.core.disk import Source
    from stamp_dagster.core.errors import InputError, Problems
    from stamp_dagster.core.plan import Plan
    from stamp_dagster.core.table_options import TableOptions
    from stamp_dagster.formats.draws import read_draws
    from stamp_dagster.formats.importers.request import ImportRequest
    from stamp_dagster.formats.importers.sources import gather
    from stamp_dagster.formats.toml import read_toml
    from stamp_dagster.formats.verdicts import read_gradings

    readers = {
        "draws": lambda: read_draws(Source.read(path), TableOptions(), Problems()),
        "gradings": lambda: read_gradings(Source.read(path), TableOptions(), None, Problems()),
        "volume": lambda: read_toml(Source.read(path), Plan),
        "log": lambda: gather([path], ImportRequest()),
    }
    started = time.process_time()
    try:
        outcome = f"{len(readers[path.stem]()):,} rows"
    except InputError as error:
        outcome = str(error).partition(": ")[2][:90]
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"{time.process_time() - started:5.1f} CPU s {peak_mb:5} MB  {outcome}")


def main(words):
    for name, (file, write) in CASES.items():
        if not words or any(word in name for word in words):
            with tempfile.TemporaryDirectory() as folder:
                write(Path(folder, file))
                print(f"{name:42}", end="", flush=True)
                command = [sys.executable, "-m", "benchmarks.limits", "--read", Path(folder, file)]
                subprocess.run(command, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"}, check=False)


if __name__ == "__main__":
    read(Path(sys.argv[2])) if sys.argv[1:2] == ["--read"] else main(sys.argv[1:])
