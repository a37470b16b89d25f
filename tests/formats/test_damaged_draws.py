"""However a draws file is damaged, its held-out text is refused or stays held out. DAMAGED_FILES sets how many."""

import json
import os
from itertools import count

import duckdb

from stamp_dagster.core.disk import Source
from stamp_dagster.core.errors import Problems
from stamp_dagster.core.table_options import TableOptions
from stamp_dagster.formats.draws import read_draws
from tests.formats.damaging import SECRET, damaged
from tests.support import judge_file, write_volume

FILES = int(os.environ.get("DAMAGED_FILES", "300"))
WHO = ("--by", "tester")
PLAN = """cap_usd = 5
criterion = "It is right."
[judges]
candidates = ["j"]
[intake]
reference = "ann"
resamples = 1000
steadiness_draws = 0
"""


def read(file):
    """The draws, or None if they are refused, and everything that may be shown of them."""
    problems, draws = Problems(), None
    with problems.gathering():
        draws = read_draws(Source(file.name, file.text.encode()), TableOptions(), problems)
    said = "\n".join(problems.found + problems.warnings)
    if problems.found:
        return None, said
    return draws, said + draws[~draws["held_out"]].to_csv() + draws[["draw_id", "item_id", "model"]].to_csv()


def test_held_out_text_reaches_no_message_public_row_id_model_or_header():
    shown = {seed: read(damaged(seed)) for seed in (*range(FILES), 39646, 109808)}  # Rare kinds of damage.
    assert [seed for seed, (_, text) in shown.items() if SECRET in text] == []
    assert FILES / 10 < sum(draws is not None for draws, _ in shown.values()) < FILES / 2


def test_files_that_survive_leak_nothing_in_a_real_run_and_bundle(root, stamp, server):
    judge_file(root, "j", server, terms="public-only")
    for name, sign in (("draws.csv", ",extra,"), ("draws.jsonl", '"metadata"')):
        file = next(one for one in map(damaged, count()) if one.name == name and sign in one.text and runs(one))
        draws, volume = read(file)[0], name.replace(".", "-")
        labels = [
            {"draw_id": draw, "labeller": "ann", "verdict": "FAIL" if i % 2 else "PASS", "note": SECRET * held_out}
            for i, (draw, held_out) in enumerate(zip(draws["draw_id"], draws["held_out"], strict=True))
        ]
        (write_volume(root, volume, plan=PLAN, labels=labels) / name).write_text(file.text)
        for command in (["seal", volume, *WHO], ["run", volume], ["publish", volume, *WHO]):
            said = stamp(*command)
            assert SECRET not in said.out + said.err

    sent = json.dumps([call.body for call in server.calls + server.lookups])
    assert "open answer" in sent and SECRET not in sent
    # The warehouse is the volume's own private copy. Dagster's databases are searched as they are stored.
    for folder in (root / "reports", root / "record" / "published", root / ".stamp" / "dagster"):
        stored = b"".join(contents(path) for path in folder.rglob("*") if path.is_file())
        assert b"open answer" in stored and SECRET.encode() not in stored, folder


def runs(file):
    draws = read(file)[0]
    return draws is not None and draws["held_out"].any() and draws["answer"].str.startswith("open answer").sum() > 3


def contents(path):
    return str(duckdb.read_parquet(str(path)).fetchall()).encode() if path.suffix == ".parquet" else path.read_bytes()
