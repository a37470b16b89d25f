import re
import sys

from stamp_dagster.core.terminal import say
from stamp_dagster.publishing.pages import print_results
from stamp_dagster.report.tables import Table
from stamp_dagster.report.terminal import print_table
from tests.report.builders import made_up

LONG_NAME = "anthropic-judge-with-a-long-name-v2-2026"


def on_a_terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)


def test_results_fit_80_columns_with_each_name_outcome_and_score_on_one_line(capsys, monkeypatch):
    on_a_terminal(monkeypatch)
    results, _ = made_up(judges=("j", LONG_NAME))
    print_results(results)
    printed = re.sub(r"\x1b\[\d+m", "", capsys.readouterr().out)
    assert max(map(len, printed.splitlines())) <= 80
    for judge in ("j", LONG_NAME):
        outcome, score = (results.of(judge, name).value for name in ("outcome", "balanced_accuracy"))
        assert re.search(rf"^{judge} +{outcome} +{score:.3f}", printed, re.MULTILINE)


def test_a_wide_table_is_printed_in_parts_that_each_name_the_rows_and_lose_no_cell(capsys):
    cells = [f"cell-{n:02}" for n in range(30)]
    print_table(Table.of("t", "T", ["Name", *map(str, range(30))], [["row", *cells]]))
    lines = capsys.readouterr().out.splitlines()
    assert max(map(len, lines)) <= 80
    assert [cell for line in lines if line.startswith("row ") for cell in line.split()[1:]] == cells


def test_a_sentence_is_wrapped_for_a_person_alone_and_never_inside_a_command(capsys, monkeypatch):
    sentence = "- " + "Word " * 13 + "then run `stamp seat keep j --volume v` again."
    say(sentence)
    assert capsys.readouterr().out == f"{sentence}\n"
    on_a_terminal(monkeypatch)
    say(sentence)
    assert capsys.readouterr().out.splitlines()[1:] == ["  `stamp seat keep j --volume v` again."]
