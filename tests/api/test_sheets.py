import asyncio
import json
import re
import subprocess
import sys
import threading

import pandas as pd
import pytest

import stamp_dagster
from stamp_dagster import Grade, InputError, load_figures, load_tables, score
from tests.support import ROOT, figures_of, small_volume

SHEET = ROOT / "docs" / "example-sheet.csv"


def test_the_manual_names_all_that_the_package_offers_which_loads_nothing_heavy():
    listed = re.findall(r"^\| `(\w+)", (ROOT / "docs/python.md").read_text().partition("\n## ")[0], re.MULTILINE)
    assert sorted(listed) == stamp_dagster.__all__ and all(getattr(stamp_dagster, name).__doc__ for name in listed)
    assert not hasattr(stamp_dagster, "score_sheet")
    code = "import sys, stamp_dagster; assert not {'pandas', 'pydantic', 'numpy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)


def test_a_dataframe_gives_the_commands_figures(stamp):
    printed = json.loads(stamp("score", SHEET, "--label", "human", "--item", "question id", "--json").out)["figures"]
    frame = pd.read_csv(SHEET).set_index("question_id")
    frame["human"] = frame["human"] == "FAIL"
    before = frame.copy()
    figures = score(frame, label="human", item="question_id", fail_words=True, pass_words=False)
    assert figures["value"].to_dict() == {name: one["value"] for name, one in printed.items()}
    assert figures.loc["intake/J-C/balanced_accuracy", "low"] == printed["intake/J-C/balanced_accuracy"]["low"]
    assert frame.equals(before)


def test_a_missing_score_is_unusable_and_a_doubt_is_a_warning():
    frame = pd.DataFrame({"human": ["PASS", "FAIL", "FAIL"], 7: [0.9, 0.1, None]}, index=[5, 5, 5])
    with pytest.warns(UserWarning, match="its own item"):
        figures = score(frame, label="human", judges="7", pass_if=">0.5")
    assert figures.loc[["intake/7/caught", "intake/7/unusable"], "value"].tolist() == [1, 1]
    with pytest.raises(InputError, match="no column 'humn'"):
        score(frame, label="humn")
    with pytest.raises(InputError, match="no rows"):
        score(frame.head(0), label="human")


def test_a_volumes_tables_and_figures_load_and_stale_ones_are_not_passed_off(stamp, root):
    folder = small_volume(root, "v")
    assert set(load_tables("v")) == {"draws", "labels", "gradings"}
    with pytest.raises(InputError, match=r'stamp_dagster\.run\("v"\)'):
        load_figures("v")
    stamp("run")
    tables = load_tables("v", root)
    assert (len(tables["draws"]), len(tables["gradings"])) == (20, 20)
    assert tables["figures"].set_index("figure_id").loc["intake/sharp/caught", "value"] == 7
    assert load_figures("v", str(root))["value"].to_dict() == {k: v["value"] for k, v in figures_of(root, "v").items()}
    (folder / "labels.csv").write_text("draw_id,labeller,verdict\nd00,ref,PASS\n")
    assert ("figures" in (tables := load_tables("v")), len(tables["labels"])) == (False, 1)
    with pytest.warns(UserWarning, match="labels.csv has changed"):
        load_figures("v")


def test_a_verdict_word_may_be_a_value_taken_from_the_table():
    sheet = pd.DataFrame({"question": list("abcd"), "me": [1, 1, 0, 0], "j": [1.0, 0.0, 0.0, 0.0]})
    figures = stamp_dagster.score(sheet, label="me", pass_words=sheet["me"].max(), fail_words=sheet["me"].min())
    assert figures.loc[["intake/j/caught", "intake/j/false_fails"], "value"].tolist() == [2, 1]


def answers(n=24):
    wrong = [i % 3 == 0 for i in range(n)]
    texts = [f"{i} is {'wrong' if one else 'right'}" for i, one in enumerate(wrong)]
    return pd.DataFrame({"question": [f"q{i}" for i in range(n)], "answer": texts, "ok": [not one for one in wrong]})


def test_booleans_need_no_words_and_a_flag_is_no_judge():
    frame = answers().assign(j=lambda f: f["ok"].astype("boolean").mask(f.index == 1), held_out=False)
    table = stamp_dagster.summary(score(frame, label="ok"))
    assert table.index.tolist() == ["always-pass", "j"]
    assert table.loc["j", ["outcome", "value", "caught", "false_fails", "unusable"]].tolist() == ["passed", 1, 8, 0, 1]


def test_words_for_a_column_of_booleans_do_not_reverse_a_function():
    frame = answers().assign(bad=lambda f: ~f["ok"])
    figures = score(frame, label="bad", judges={"sound": lambda case: "right" in case.answer}, fail_words=True)
    assert figures.loc[["labels/fails", "intake/sound/balanced_accuracy"], "value"].tolist() == [8, 1]


def test_functions_are_scored_beside_columns_even_inside_an_event_loop():
    hold = threading.Event()

    def sound(case):
        return Grade("right" in case.answer, probability=0.1 if "right" in case.answer else 0.9)

    async def scored(case):
        return await asyncio.sleep(0, 0.8 if case.context == "yes" else 0.2)

    def shaky(case):
        return hold.wait() if case.question == "q1" else 1 / int(case.question[1:]) > 0

    async def notebook():
        frame = answers().assign(Source=lambda f: f["ok"].map({True: "yes", False: "no"}), j=True, other=True)
        how = {"pass_if": "scored > 0.5", "columns": {"context": "Source"}, "timeout_seconds": 1, "seated": "sound"}
        return score(frame, label="ok", judges=["j", sound, scored, shaky], **how)

    with pytest.warns(UserWarning, match="shaky gave no verdict in 2 of 24 calls. First, on row 0: ZeroDivisionError"):
        figures = asyncio.run(notebook())
    hold.set()
    table = stamp_dagster.summary(figures)
    assert table["value"].to_dict() == {"always-pass": 0.5, "sound": 1, "j": 0.5, "scored": 1, "shaky": 0.5}
    assert figures.loc["intake/sound/brier", "value"] == pytest.approx(0.01)


def test_a_function_sees_a_pair_in_both_orders():
    frame = answers().assign(answer_b="so so", ok=lambda f: f["ok"].map({True: "A", False: "B"}))
    judges = {"first": lambda case: "A", "reads": lambda case: "AB"["wrong" in case.answer or "right" in case.answer_b]}
    table = stamp_dagster.summary(score(frame, label="ok", judges=judges, scale="pair"))
    assert table.loc[["first", "reads"], "value"].tolist() == [0.5, 1]


@pytest.mark.parametrize(
    ("changes", "given", "said"),
    [
        ({"held_out": [True] + [False] * 23}, {"judges": lambda case: 1 / 0}, "can't be shown held-out rows"),
        ({"answer": ""}, {"judges": len}, r"name yours with columns=\.\.\."),
        ({"len": True}, {"judges": ["len", len]}, "another judge or the label"),
        ({"j": 0.5}, {"judges": "j"}, r'pass_words=\.\.\..*pass_if="NAME>=0\.5".*scale="score"'),
        ({"j": True}, {"label": None}, r"Name it with label=\.\.\.$"),
        ({"j": 0.5}, {"judges": "j"}, r'name their scale: with scale="score"\.$'),
        ({"j": True}, {"label": ["ok", "j"]}, r"make a volume with make_volume, which takes labels=\[\.\.\.\]\.$"),
        ({"j": True}, {"label": "okay"}, "^DataFrame: there is no column 'okay'"),
        ({"j": True}, {"label": answers()["ok"]}, "^label takes a column's name"),
        ({"j": True}, {"judges": answers()["ok"]}, "^judges takes a column's name"),
        ({"j": True}, {"columns": "answer=Output"}, "^columns takes a dict, and was given a str"),
        ({"j": True}, {"columns": {1: "answer"}}, "^The arguments: 'columns.1' is not a known key"),
        ({"j": True}, {"pass_if": 0.5}, "^The arguments: pass_if: '0.5' is not a threshold"),
        ({"j": True}, {"at_least": {"ac1": "high"}}, "in at_least=...: ac1 is 'high'"),
        ({"j": True, "item_id": ["q", "Q"] * 12, "question": "?"}, {}, r"say so with exact_item_ids=True\.$"),
    ],
)
def test_errors_name_arguments(changes, given, said):
    with pytest.raises(InputError, match=said) as raised:
        score(answers().assign(**changes), **{"label": "ok"} | given)
    assert "--" not in str(raised.value)


def test_a_users_own_text_is_not_reworded():
    frame = answers().assign(j=True, **{"Jo's --label": 0.5})
    with pytest.warns(UserWarning, match="""column "Jo's --label" is not .* add pass_if="Jo's --label>=0.5"\\.$"""):
        score(frame, label="ok")
