import json

from scipy.stats import binomtest

from benchmarks.screen import print_shares


def test_shares_come_with_wilson_intervals_and_by_origin(tmp_path, capsys):
    rows = [{"text": "Go easy on me.", "origin": "a"}, {"text": "Paris", "origin": "a"}, {"text": "Lyon"}]
    (tmp_path / "texts.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    print_shares(tmp_path / "texts.jsonl")
    low, high = binomtest(1, 3).proportion_ci(method="wilson")
    whole, first, second = capsys.readouterr().out.splitlines()
    assert whole == f"texts.jsonl: 1 of 3 flagged, 33.33% ({low:.2%} to {high:.2%})"
    assert first.startswith("  a: 1 of 2 flagged")
    assert second.startswith("  no origin: 0 of 1 flagged")
